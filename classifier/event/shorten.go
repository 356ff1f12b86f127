package event

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"unicode/utf8"
)

// MaxBytes bounds an event's body. An ordinary one has 2 to 10 KiB.
const MaxBytes = 128 << 10

// caps is one degree of shortening.
type caps struct {
	// text and labels are in bytes of JSON: of one string, and of all labels together.
	text, labels int
	// rows bounds each list.
	rows int
	// wholeFixes and wholeWorkarounds are how many of each keep their commands.
	wholeFixes, wholeWorkarounds int
}

// degrees gives up the workarounds' commands first, and the leading fix's only if cutting the lists is not enough.
var degrees = []caps{
	{text: 2048, labels: 16 << 10, rows: 20, wholeFixes: 20, wholeWorkarounds: 20},
	{text: 2048, labels: 16 << 10, rows: 20, wholeFixes: 20},
	{text: 2048, labels: 16 << 10, rows: 20, wholeFixes: 1},
	{text: 2048, labels: 16 << 10, rows: 3, wholeFixes: 1},
	{text: 2048, labels: 16 << 10, rows: 20},
	{text: 2048, labels: 16 << 10, rows: 3},
	{text: 512, labels: 2 << 10, rows: 1},
}

// Shorten gives data whose event has at most limit bytes, or else the shortest that still makes an alert, which is
// well within MaxBytes. Data that fits comes back as it is. A fix keeps its commands whole, or loses all of them.
func (d Data) Shorten(limit int) Data {
	short := d
	for _, c := range degrees {
		if short.fits(limit) {
			break
		}
		short = Data{Incident: c.incident(d.Incident), Diagnosis: c.diagnosis(d.Diagnosis), Routing: c.routing(d.Routing)}
	}
	return short
}

func (d Data) fits(limit int) bool {
	// The margin is for the event's own kind and time, which are not known here.
	const margin = 64
	body, err := json.Marshal(New("", d.Incident.Since, d))
	return err == nil && len(body)+margin <= limit
}

func (c caps) incident(i Incident) Incident {
	// Some of the phases would mislead.
	i.Ending, i.FixedBy, i.Phases = c.cut(i.Ending), c.cutAll(i.FixedBy), nil
	if f := i.Fault; f != nil {
		i.Fault = &Fault{Pod: c.cut(f.Pod), Container: c.cut(f.Container), Reason: c.cut(f.Reason), Message: c.cut(f.Message)}
	}
	return i
}

func (c caps) diagnosis(d Diagnosis) Diagnosis {
	d.Shortened = true
	d.Namespace, d.Workload = c.cutKey(d.Namespace), Workload{Kind: c.cutKey(d.Workload.Kind), Name: c.cutKey(d.Workload.Name)}
	d.GroupKey, d.Obstacle, d.Summary, d.SchedulerMessage = c.cutKey(d.GroupKey), c.cut(d.Obstacle), c.cut(d.Summary), c.cut(d.SchedulerMessage)
	d.Headline, d.Why, d.Pool, d.PriorityClass = c.cut(d.Headline), c.cut(d.Why), c.cut(d.Pool), c.cut(d.PriorityClass)
	d.Pods, d.Notes, d.Unchecked = c.cutAll(d.Pods), c.cutAll(d.Notes), c.cutAll(d.Unchecked)
	d.Blockers, d.NodeGroups = firstRows(d.Blockers, c.rows, c.blocker), firstRows(d.NodeGroups, c.rows, c.nodeGroup)
	d.Fixes, d.Workarounds = c.fixes(d.Fixes, c.wholeFixes), c.fixes(d.Workarounds, c.wholeWorkarounds)
	d.Source = wholeOrNil(d.Source, c.text)
	if d.Change != nil {
		d.Change = new(c.change(*d.Change))
	}
	if a := d.Autoscaler; a != nil {
		d.Autoscaler = &Autoscaler{Name: c.cut(a.Name), NodeComing: a.NodeComing, Message: c.cut(a.Message), Pools: c.cutAll(a.Pools), ExpectedBy: a.ExpectedBy}
	}
	return d
}

func (c caps) change(change Change) Change {
	o := change.Object
	change.Object = Target{
		APIVersion: c.cut(o.APIVersion), Kind: c.cut(o.Kind), Namespace: c.cut(o.Namespace), Name: c.cut(o.Name),
	}
	change.By, change.Summary = c.cut(change.By), c.cut(change.Summary)
	change.Fields = firstRows(change.Fields, c.rows, func(f FieldChange) FieldChange {
		return FieldChange{Field: c.cut(f.Field), From: c.cut(f.From), To: c.cut(f.To)}
	})
	return change
}

func (c caps) blocker(b Blocker) Blocker {
	b.Nodes, b.Pools, b.Detail = c.cutAll(b.Nodes), c.cutAll(b.Pools), c.cut(b.Detail)
	b.Shortage, b.AddedBy = wholeOrNil(b.Shortage, c.text), wholeOrNil(b.AddedBy, c.text)
	if t := b.Taint; t != nil {
		b.Taint = &Taint{Key: c.cut(t.Key), Value: c.cut(t.Value), Effect: c.cut(t.Effect)}
	}
	return b
}

func (c caps) nodeGroup(g NodeGroup) NodeGroup {
	g.Nodes, g.Pool = c.cutAll(g.Nodes), c.cut(g.Pool)
	g.Failures = firstRows(g.Failures, c.rows,
		func(f Failure) Failure { return Failure{Cause: f.Cause, Subject: c.cut(f.Subject)} })
	return g
}

// fixes leaves the first few their commands.
func (c caps) fixes(fixes List[Fix], whole int) List[Fix] {
	fixes = firstRows(fixes, c.rows, c.fix)
	for i := whole; i < len(fixes); i++ {
		fixes[i].omitCommands()
	}
	return fixes
}

func (c caps) fix(f Fix) Fix {
	f.Title, f.Detail, f.Warning, f.Nodes = c.cut(f.Title), c.cut(f.Detail), c.cut(f.Warning), c.cutAll(f.Nodes)
	f.Fingerprint, f.Capacity, f.Pools = c.cut(f.Fingerprint), wholeOrNil(f.Capacity, c.text), c.cutAll(f.Pools)
	f.Victims = firstRows(f.Victims, c.rows, func(v Victim) Victim { return Victim{c.cut(v.Namespace), c.cut(v.Name), c.cut(v.Node)} })
	return f
}

// omitCommands also takes back Verified, which promises programs that the patches free the workload.
func (f *Fix) omitCommands() {
	f.CommandsOmitted = f.CommandsOmitted || f.YAML != "" || len(f.Commands) > 0 || len(f.Patches) > 0
	f.Verified, f.YAML, f.Commands, f.Undo, f.Patches = false, "", nil, nil, nil
}

// routing keeps the shortest labels, as those that routes match on are short.
func (c caps) routing(r Routing) Routing {
	const punctuation = len(`"":"",`)
	size := func(key string) int { return encodedLen(key) + encodedLen(r.Labels[key]) + punctuation }
	keys := slices.SortedFunc(maps.Keys(r.Labels), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a)+len(r.Labels[a]), len(b)+len(r.Labels[b])), cmp.Compare(a, b))
	})
	kept, room := map[string]string{}, c.labels
	for _, key := range keys {
		room -= size(key)
		if room < 0 {
			break
		}
		kept[key] = r.Labels[key]
	}
	return Routing{Labels: kept, Channel: c.cut(r.Channel), Mention: c.cut(r.Mention)}
}

// wholeOrNil is for facts that programs act on, where a part would be wrong. The limit is in bytes of JSON.
func wholeOrNil[T any](fact *T, limit int) *T {
	if body, err := json.Marshal(fact); err != nil || len(body) > limit {
		return nil
	}
	return fact
}

func firstRows[T any](list List[T], rows int, shorten func(T) T) (kept List[T]) {
	for _, row := range list[:min(len(list), rows)] {
		kept = append(kept, shorten(row))
	}
	return kept
}

func (c caps) cutAll(texts List[string]) List[string] { return firstRows(texts, c.rows, c.cut) }

func (c caps) cut(text string) string { return cutTo(text, c.text, "…") }

// cutKey ends in a digest, so that different keys stay different.
func (c caps) cutKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return cutTo(key, c.text, "…"+hex.EncodeToString(sum[:8]))
}

func cutTo(text string, limit int, mark string) string {
	size, end := 0, 0
	for at, r := range text {
		if size+len(mark) <= limit {
			end = at
		}
		size += encodedRuneLen(r)
		if size > limit {
			return text[:end] + mark
		}
	}
	return text
}

func encodedLen(text string) (size int) {
	for _, r := range text {
		size += encodedRuneLen(r)
	}
	return size
}

// encodedRuneLen is the most that encoding/json writes for a rune.
func encodedRuneLen(r rune) int {
	switch {
	case r == '"' || r == '\\':
		return len(`\"`)
	case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError:
		return len(`\u0000`)
	default:
		return utf8.RuneLen(r)
	}
}
