package print

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
)

// maxInDetail is the most workloads that are shown in full without having been named.
const maxInDetail = 3

// section is a part of the summary: the workloads of one severity behind one obstacle.
type section struct {
	severity event.Severity
	groupKey string
}

func sectionOf(d event.Diagnosis) section { return section{d.Severity, d.GroupKey} }

func compareSeverity(a, b event.Severity) int {
	mildestFirst := []event.Severity{event.SeverityInfo, event.SeverityWarning, event.SeverityCritical}
	return cmp.Compare(slices.Index(mildestFirst, a), slices.Index(mildestFirst, b))
}

// worstFirst sorts by severity and then by obstacle, the one that holds the most workloads first.
func worstFirst(diagnoses []event.Diagnosis) []event.Diagnosis {
	size := map[section]int{}
	for _, d := range diagnoses {
		size[sectionOf(d)]++
	}
	return slices.SortedStableFunc(slices.Values(diagnoses), func(a, b event.Diagnosis) int {
		return cmp.Or(
			compareSeverity(b.Severity, a.Severity),
			cmp.Compare(size[sectionOf(b)], size[sectionOf(a)]),
			cmp.Compare(a.GroupKey, b.GroupKey),
		)
	})
}

// addSummary gives each workload one line, with its first fix. The diagnoses are in the order of worstFirst.
func addSummary(doc *message.Document, diagnoses []event.Diagnosis) {
	obstacles := map[string]bool{}
	for _, d := range diagnoses {
		obstacles[d.GroupKey] = true
	}
	doc.Heading(message.ToneBad, fmt.Sprintf("%s %s stuck behind %s", words.Count(len(diagnoses), "workload"),
		words.Pick(len(diagnoses), "is", "are"), words.Count(len(obstacles), "obstacle")))
	for i, d := range diagnoses {
		if i == 0 || sectionOf(d) != sectionOf(diagnoses[i-1]) {
			doc.Heading(message.ToneNone, words.Sentences(severityTag(d), "Behind", cmp.Or(d.Obstacle, string(d.Cause))))
		}
		line := fmt.Sprintf("%s in %s, %s.", d.Workload, d.Namespace, words.Count(d.PendingPods, "pod"))
		if len(d.Fixes) > 0 {
			fix := d.Fixes[0]
			line += fmt.Sprintf(" %s: %s (%s)", message.FixLabel(fix), fix.Title, message.Qualifier(fix)) + rivalsNote(fix)
		}
		doc.Add(message.Block{Kind: message.Bullet, Indent: 1, Line: message.Line{{Text: line}}})
	}
}

// rivalsNote says whether the numbers of nodes on several lines add up, or are the same nodes.
func rivalsNote(fix event.Fix) string {
	others := words.Count(fix.Rivals, "other Pending pod")
	switch {
	case fix.Capacity == nil || fix.Rivals == 0:
		return ""
	case fix.Capacity.WithoutRivals:
		return ". That does not allow for " + others + "."
	default:
		return ". That allows for " + others + " too."
	}
}

func addHowToGetDetail(doc *message.Document, example event.Diagnosis) {
	doc.Gap()
	doc.Paragraph(message.ToneNone, 0, "For a workload's cause, commands and workarounds, run this again with its name:")
	doc.Commands(shellescape.QuoteCommand([]string{"unpend", "explain", "-n", example.Namespace, example.Workload.String()}))
}
