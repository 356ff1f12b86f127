package print

import (
	"fmt"
	"io"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
)

// maxSafeRows is the most rows with which the table also has those that are safe.
const maxSafeRows = 10

// Survey prints the result of each-node or each-zone. The unit is "node" or "zone".
func Survey(out io.Writer, format Format, unit string, s *whatif.Survey) error {
	if format != Text {
		return format.Encode(out, s)
	}
	var doc message.Document
	doc.Heading(verdictTones[s.Verdict], surveyLine(unit, s))
	rows, safe := s.Rows, countOf(s.Rows, func(row whatif.Row) bool { return row.Verdict == whatif.Safe })
	if len(rows) > maxSafeRows {
		rows = rows[:len(rows)-safe]
	}
	if len(rows) > 0 {
		addSurveyTable(&doc, unit, rows[:min(len(rows), maxListed)])
	}
	if len(rows) > maxListed {
		doc.Paragraph(message.ToneMuted, 1, words.AndMore(len(rows)-maxListed)+", which -o yaml lists")
	}
	if len(s.Rows) > maxSafeRows && len(rows) > 0 && safe > 0 {
		doc.Paragraph(message.ToneGood, 1, words.Capitalize(words.Count(safe, "other "+unit))+" can be lost safely.")
	}
	doc.List(message.ToneNone, "Not checked", s.Unchecked)
	if s.Verdict != whatif.Safe {
		worst := []string{"unpend", "whatif", "lose", s.Rows[0].Name}
		if unit == "zone" {
			worst = append(worst[:3], "-l", corev1.LabelTopologyZone+"="+s.Rows[0].Name)
		}
		doc.Gap()
		doc.Paragraph(message.ToneNone, 0, "For the causes and the fixes, ask about one:")
		doc.Commands(shellescape.QuoteCommand(worst))
	}
	return terminal.Print(out, doc)
}

func surveyLine(unit string, s *whatif.Survey) string {
	with := func(verdict whatif.Verdict) int {
		return countOf(s.Rows, func(row whatif.Row) bool { return row.Verdict == verdict })
	}
	all := words.Count(len(s.Rows), unit)
	switch fails, may := with(whatif.Fails), with(whatif.MayFail); {
	case fails > 0 && may > 0:
		return fmt.Sprintf("Not safe: of %s, %d would leave pods Pending if lost, and %d more may", all, fails, may)
	case fails+may > 0:
		return fmt.Sprintf("Not safe: of %s, %d %s leave pods Pending if lost", all, fails+may, modal(may > 0))
	case s.Verdict == whatif.Caution:
		return fmt.Sprintf("Losing any one of %s leaves nothing Pending, but %d %s a closer look", all, with(whatif.Caution), words.Pick(with(whatif.Caution), "needs", "need"))
	default:
		return "Safe: any one of " + all + " can be lost"
	}
}

func addSurveyTable(doc *message.Document, unit string, rows []whatif.Row) {
	table := [][]message.Cell{{{Text: words.Capitalize(unit)}, {Text: "Displaced"}, {Text: "Pending"}, {Text: "Outcome"}}}
	var narrow message.Document
	for _, row := range rows {
		outcome, tone := rowOutcome(row), verdictTones[row.Verdict]
		table = append(table, []message.Cell{
			{Text: row.Name}, {Text: strconv.Itoa(row.Displaced)}, {Text: strconv.Itoa(row.PendingPods)}, {Text: outcome, Tone: tone},
		})
		line := fmt.Sprintf("%s: %d of %s Pending. %s", row.Name, row.PendingPods, words.Count(row.Displaced, "pod"), words.Capitalize(outcome))
		narrow.Add(message.Block{Kind: message.Bullet, Indent: 1, Tone: tone, Line: message.Line{{Text: line}}})
	}
	doc.Add(message.Block{Kind: message.Table, Rows: table, Narrow: narrow})
}

func rowOutcome(row whatif.Row) string {
	switch {
	case len(row.Pending) > 0:
		first := row.Pending[0]
		outcome := words.List([]string{fmt.Sprintf("%s (%s)", first.Workload, first.Cause)}, len(row.Pending), 1)
		if first.May {
			return "may strand " + outcome
		}
		return "strands " + outcome
	case len(row.UntilDeleted) > 0:
		return words.List([]string{row.UntilDeleted[0].String()}, len(row.UntilDeleted), 1) + " Pending while only NotReady"
	case row.Lost > 0:
		return "nothing recreates " + words.Count(row.Lost, "pod")
	case row.Preempted > 0:
		return "preempts " + words.Count(row.Preempted, "pod")
	case row.Verdict != whatif.Safe:
		return "not fully checked"
	case len(row.Pools) > 0:
		return "safe, as " + words.List(row.Pools, len(row.Pools), 1) + " can grow"
	default:
		return "safe"
	}
}
