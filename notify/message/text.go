package message

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// maxProse bounds one span. It leaves room for the longest legal names.
const maxProse = 700

func plain(text string) Span     { return Span{Text: clean(text, maxProse)} }
func bold(text string) Span      { return Span{Text: clean(text, maxProse), Style: Bold} }
func monospace(text string) Span { return Span{Text: clean(text, maxProse), Style: Monospace} }
func person(id string) Span      { return Span{Text: clean(id, maxProse), Style: Person} }

func plainf(format string, args ...any) Span { return plain(fmt.Sprintf(format, args...)) }

func instant(at time.Time) Span {
	return Span{Text: at.UTC().Format("2 Jan 15:04 UTC"), Style: Time, At: at.UTC()}
}

// isInvisible reports whether a rune is a control code, or can disguise the text around it.
func isInvisible(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
}

// clean makes text one visible line of at most limit runes.
func clean(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case isInvisible(r):
			return utf8.RuneError
		default:
			return r
		}
	}, text)
	if utf8.RuneCountInString(text) > limit {
		return string([]rune(text)[:limit-1]) + "…"
	}
	return text
}

func (d *Document) add(kind Kind, dropPriority int, line ...Span) {
	d.Add(Block{Kind: kind, Line: line, DropPriority: dropPriority})
}

// addCode never alters code. Code that cannot be shown as it is gets replaced by block.Instead.
func (d *Document) addCode(block Block) {
	block.Kind, block.Body = Code, strings.TrimRight(block.Body, "\n")
	if block.Body == "" {
		return
	}
	d.Add(block)
	hasInvisible := strings.ContainsFunc(block.Body, func(r rune) bool { return r != '\n' && isInvisible(r) })
	if hasInvisible || !utf8.ValidString(block.Body) {
		*d = drop(*d, len(*d)-1)
	}
}

// The most of a quotation that Details show, and that any other message does.
const (
	longQuote  = 1000
	shortQuote = 240
)

func (d *Document) addQuote(label, text string, limit int) {
	if text = strings.TrimSpace(clean(text, limit)); text != "" {
		d.Add(Block{Kind: Quote, Line: Line{bold(label)}, Body: text, DropPriority: dropQuote})
	}
}

// name gives "Deployment shop/web", with the cluster when it has been given a name.
func name(cluster, namespace string, workload event.Workload) string {
	return workload.Kind + " " + namespace + "/" + workload.Name + inCluster(cluster)
}

func inCluster(cluster string) string {
	if cluster == "" || cluster == "default" {
		return ""
	}
	return " in " + cluster
}

func nameOf(data event.Data) string {
	return name(data.Incident.Cluster, data.Diagnosis.Namespace, data.Diagnosis.Workload)
}

func explainCommand(d event.Diagnosis) Span {
	return monospace(shellescape.QuoteCommand([]string{"unpend", "explain", "-n", d.Namespace, d.Workload.String()}))
}

// Elapsed gives a duration in its two largest units.
func Elapsed(d time.Duration) string {
	seconds := int(max(d, 0).Round(time.Second).Seconds())
	pair := func(large int, largeUnit string, small int, smallUnit string) string {
		if small == 0 {
			return fmt.Sprintf("%d%s", large, largeUnit)
		}
		return fmt.Sprintf("%d%s %d%s", large, largeUnit, small, smallUnit)
	}
	const minute, hour, day = 60, 3600, 86400
	switch {
	case seconds < minute:
		return pair(seconds, "s", 0, "")
	case seconds < hour:
		return pair(seconds/minute, "m", seconds%minute, "s")
	case seconds < 2*day:
		return pair(seconds/hour, "h", seconds%hour/minute, "m")
	default:
		return pair(seconds/day, "d", seconds%day/hour, "h")
	}
}

// someOf gives "a, b, c and 4997 more", with fewer names where they are long.
func someOf(names []string, total int) string {
	const mostNames, mostBytes = 3, 100
	shown, length := 0, 0
	for shown < min(len(names), mostNames) && length < mostBytes {
		length += len(names[shown])
		shown++
	}
	return words.List(names, total, shown)
}

func firstOf[T any](list []T, n int) []T { return list[:min(len(list), n)] }
