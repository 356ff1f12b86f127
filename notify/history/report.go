package history

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// maxRepeats is how many repeat offenders a report names.
const maxRepeats = 10

// Grouping is what a report has a row for each value of.
type Grouping struct {
	Name  string
	keyOf func(*Subject) string
}

// Groupings names those that need no label's key.
func Groupings() []string { return []string{"cause", "namespace", "pool", "channel", "cluster"} }

// ParseGrouping takes one of Groupings, or label:KEY.
func ParseGrouping(name string) (Grouping, error) {
	keyOf := map[string]func(*Subject) string{
		"cause":     func(s *Subject) string { return string(s.Cause) },
		"namespace": func(s *Subject) string { return s.Namespace },
		"pool":      func(s *Subject) string { return s.Pool },
		"channel":   func(s *Subject) string { return s.Channel },
		"cluster":   func(s *Subject) string { return s.Cluster },
	}[name]
	if key, isLabel := strings.CutPrefix(name, "label:"); isLabel && key != "" && !strings.ContainsAny(key, "= ") {
		keyOf = func(s *Subject) string { return s.label(key) }
	}
	if keyOf == nil {
		return Grouping{}, fmt.Errorf("cannot group by %.80q; use %s or label:KEY", name, strings.Join(Groupings(), ", "))
	}
	return Grouping{name, keyOf}, nil
}

// Filter selects incidents. Each list that is not empty must have a pattern that matches.
type Filter struct {
	// From is the earliest end.
	From                 time.Time
	Clusters, Namespaces []string
}

func (f Filter) selects(cluster, namespace string, endedAt time.Time) bool {
	return !endedAt.Before(f.From) && matches(f.Clusters, cluster) && matches(f.Namespaces, namespace)
}

func matches(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // One that is no pattern matches nothing.
		return matched
	})
}

// Selects reports whether an entry passes.
func (f Filter) Selects(e *Entry) bool {
	return f.selects(e.Cluster, e.Namespace, time.Unix(e.EndedAt, 0))
}

// Report is what the incidents of some time have cost.
type Report struct {
	From time.Time `json:"from"`
	By   string    `json:"by"`
	// Total has an empty key.
	Total Group `json:"total"`
	// Groups has the most time stuck first, and Repeats the workloads with the most incidents.
	Groups  event.List[Group]  `json:"groups"`
	Repeats event.List[Repeat] `json:"repeats"`
}

// Group is the incidents with one key, which is empty for those that have no such pool or label.
type Group struct {
	Key          string `json:"key"`
	Incidents    int    `json:"incidents"`
	Alerted      int    `json:"alerted"`
	StuckSeconds int64  `json:"stuckSeconds"`
	// Recovered counts those that became Ready or completed. Only they have a time to recovery.
	Recovered             int   `json:"recovered"`
	MedianRecoverySeconds int64 `json:"medianRecoverySeconds"`
	P90RecoverySeconds    int64 `json:"p90RecoverySeconds"`

	stuck      time.Duration
	recoveries []int64
}

// Repeat is a workload with more than one incident. Cause is that of its last.
type Repeat struct {
	Cluster      string         `json:"cluster"`
	Namespace    string         `json:"namespace"`
	Workload     event.Workload `json:"workload"`
	Incidents    int            `json:"incidents"`
	StuckSeconds int64          `json:"stuckSeconds"`
	Cause        event.Cause    `json:"cause"`
}

// NewReport sums up the entries that a filter selects.
func NewReport(entries []Entry, filter Filter, by Grouping) Report {
	r := Report{From: filter.From.UTC().Truncate(time.Second), By: by.Name}
	positions := map[string]int{}
	for i := range entries {
		if e := &entries[i]; filter.Selects(e) {
			key := by.keyOf(e.Subject)
			if _, known := positions[key]; !known {
				positions[key], r.Groups = len(r.Groups), append(r.Groups, Group{Key: key})
			}
			r.Groups[positions[key]].add(e)
			r.Total.add(e)
		}
	}
	r.Total.finish()
	for i := range r.Groups {
		r.Groups[i].finish()
	}
	slices.SortFunc(r.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.StuckSeconds, a.StuckSeconds), cmp.Compare(a.Key, b.Key))
	})
	r.Repeats = repeats(entries, filter)
	return r
}

func (g *Group) add(e *Entry) {
	g.Incidents++
	if g.stuck += e.Stuck; e.Alerted {
		g.Alerted++
	}
	if e.Outcome != event.OutcomeRemoved {
		g.recoveries = append(g.recoveries, e.EndedAt-e.Since)
	}
}

// finish takes percentiles by the nearest rank.
func (g *Group) finish() {
	slices.Sort(g.recoveries)
	g.StuckSeconds, g.Recovered = seconds(g.stuck), len(g.recoveries)
	if n := g.Recovered; n > 0 {
		g.MedianRecoverySeconds, g.P90RecoverySeconds = g.recoveries[(n+1)/2-1], g.recoveries[(9*n+9)/10-1]
	}
	g.stuck, g.recoveries = 0, nil
}

func seconds(d time.Duration) int64 { return int64(d.Round(time.Second) / time.Second) }

func repeats(entries []Entry, filter Filter) (all []Repeat) {
	type name struct {
		cluster, namespace string
		workload           event.Workload
	}
	type tally struct {
		incidents int
		stuck     time.Duration
		cause     event.Cause
	}
	tallies := map[name]tally{}
	for i := range entries {
		if e := &entries[i]; filter.Selects(e) {
			key := name{e.Cluster, e.Namespace, e.Workload}
			tallies[key] = tally{tallies[key].incidents + 1, tallies[key].stuck + e.Stuck, e.Cause}
		}
	}
	for key, t := range tallies {
		if t.incidents > 1 {
			all = append(all, Repeat{key.cluster, key.namespace, key.workload, t.incidents, seconds(t.stuck), t.cause})
		}
	}
	slices.SortFunc(all, func(a, b Repeat) int {
		if order := cmp.Or(b.Incidents-a.Incidents, cmp.Compare(b.StuckSeconds, a.StuckSeconds)); order != 0 {
			return order
		}
		return cmp.Compare(a.name(), b.name())
	})
	return all[:min(len(all), maxRepeats)]
}

func (r Repeat) name() string { return Name(r.Cluster, r.Namespace, r.Workload) }

// Name gives "shop/Deployment/web in prod".
func Name(cluster, namespace string, workload event.Workload) string {
	return namespace + "/" + workload.String() + " in " + cluster
}
