package history

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
)

const (
	maxGroups  = 50
	maxChanged = 10
	dayLayout  = "2 Jan 2006"
)

func length(seconds int64) string { return message.Elapsed(time.Duration(seconds) * time.Second) }

// addTable takes the header first.
func addTable(doc *message.Document, rows ...[]string) {
	table := message.Block{Kind: message.Table}
	for i, row := range rows {
		var cells []message.Cell
		var facts []string
		for column, text := range row {
			cells, facts = append(cells, message.Cell{Text: text}), append(facts, strings.ToLower(rows[0][column])+" "+text)
		}
		if table.Rows = append(table.Rows, cells); i > 0 {
			table.Narrow.Add(message.Block{Kind: message.Bullet, Indent: 1, Line: message.Line{{Text: row[0] + ": " + strings.Join(facts[1:], ", ")}}})
		}
	}
	doc.Add(table)
}

// Document has the report's tables.
func (r Report) Document() (doc message.Document) {
	if r.Total.Incidents == 0 {
		doc.Heading(message.ToneNone, "No incident has ended since "+r.From.Format(dayLayout))
		return doc
	}
	doc.Heading(message.ToneNone, fmt.Sprintf("%s ended since %s, stuck for %s in all",
		words.Count(r.Total.Incidents, "incident"), r.From.Format(dayLayout), length(r.Total.StuckSeconds)))
	rows := [][]string{{words.Capitalize(r.By), "Incidents", "Alerted", "Time stuck", "Median recovery", "90th percentile"}}
	for _, g := range r.Groups[:min(len(r.Groups), maxGroups)] {
		median, p90 := "-", "-"
		if g.Recovered > 0 {
			median, p90 = length(g.MedianRecoverySeconds), length(g.P90RecoverySeconds)
		}
		rows = append(rows, []string{cmp.Or(g.Key, "(none)"), strconv.Itoa(g.Incidents), strconv.Itoa(g.Alerted), length(g.StuckSeconds), median, p90})
	}
	if addTable(&doc, rows...); len(r.Groups) > maxGroups {
		doc.Paragraph(message.ToneMuted, 1, words.AndMore(len(r.Groups)-maxGroups)+", which `unpend report -o csv` lists")
	}
	if len(r.Repeats) > 0 {
		doc.Heading(message.ToneNone, "Stuck most often")
		rows = [][]string{{"Workload", "Incidents", "Time stuck", "Last cause"}}
		for _, repeat := range r.Repeats {
			rows = append(rows, []string{repeat.name(), strconv.Itoa(repeat.Incidents), length(repeat.StuckSeconds), string(repeat.Cause)})
		}
		addTable(&doc, rows...)
	}
	return doc
}

// Document is for a finished backtest.
func (b *Backtest) Document() (doc message.Document) {
	if b.Incidents == 0 {
		doc.Heading(message.ToneNone, "No incident has ended since "+b.From.Format(dayLayout)+", so there is nothing to play")
		return doc
	}
	doc.Heading(message.ToneNone, fmt.Sprintf("The proposed config gives %s, and the current one %d, for the %s since %s",
		words.Count(b.Proposed.Alerts, "alert"), b.Current.Alerts, words.Count(b.Incidents, "incident"), b.From.Format(dayLayout)))
	rows := [][]string{{"Channel", "Alerts now", "Proposed", "Mentions now", "Proposed"}}
	for i, now := range b.Current.Channels {
		then := b.Proposed.Channels[i]
		rows = append(rows, []string{now.Channel, strconv.Itoa(now.Alerts), strconv.Itoa(then.Alerts), strconv.Itoa(now.Mentions), strconv.Itoa(then.Mentions)})
	}
	if len(rows) > 1 {
		addTable(&doc, rows...)
	}
	b.Later.addTo(&doc, "later")
	b.Sooner.addTo(&doc, "sooner")
	addChanged(&doc, message.ToneWarning, "Would no longer alert", b.Missed)
	addChanged(&doc, message.ToneNone, "Would newly alert", b.New)

	doc.Heading(message.ToneNone, "To choose pendingFor from")
	rows = [][]string{{"Within", "Ended by themselves", "Ended in all"}}
	share := func(count int) string {
		return fmt.Sprintf("%d (%d%%)", count, (200*count+b.Incidents)/(2*b.Incidents))
	}
	for _, ending := range b.Endings {
		rows = append(rows, []string{length(ending.WithinSeconds), share(ending.ByThemselves), share(ending.Incidents)})
	}
	addTable(&doc, rows...)
	doc.List(message.ToneNone, "What this cannot know", b.limits())
	return doc
}

func (s Shift) addTo(doc *message.Document, direction string) {
	if s.Incidents > 0 {
		doc.Paragraph(message.ToneNone, 1, fmt.Sprintf("%s would alert %s: by a median of %s, and at most %s.",
			words.Count(s.Incidents, "incident"), direction, length(s.MedianSeconds), length(s.MostSeconds)))
	}
}

func addChanged(doc *message.Document, tone message.Tone, heading string, all []Changed) {
	var lines []string
	for _, c := range all[:min(len(all), maxChanged)] {
		lines = append(lines, fmt.Sprintf("%s: %s, stuck for %s on %s", Name(c.Cluster, c.Namespace, c.Workload),
			words.Sentences(string(c.Severity), string(c.Cause)), length(c.StuckSeconds), c.Since.Format(dayLayout)))
	}
	if len(all) > maxChanged {
		lines = append(lines, words.AndMore(len(all)-maxChanged)+", which -o json lists")
	}
	doc.List(tone, fmt.Sprintf("%s: %d", heading, len(all)), lines)
}

func (b *Backtest) limits() []string {
	limits := []string{
		"An incident that someone ended after its alert would have lasted longer without one.",
		"Replies in an alert's thread do not count, nor does what pods that have nodes and are not Ready would add.",
		"Namespaces that were excluded have no incidents, and open incidents are left out.",
	}
	if b.Current.config.Noise.ResolveAfter != b.Proposed.config.Noise.ResolveAfter {
		limits = append(limits, "Another resolveAfter would join or split the incidents of a workload that flaps. They are played as they were.")
	}
	if b.Estimated > 0 {
		limits = append(limits, "For "+words.Count(b.Estimated, "incident")+", no record shows annotations or a node on its way, so the alerts may be too many.")
	}
	if b.Differing > 0 {
		limits = append(limits, "For "+words.Count(b.Differing, "incident")+", the current config decides otherwise than the daemon did. It may have run with another.")
	}
	return limits
}
