package message

import (
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
)

// Summary is an incident as plain text, for a service that has fields and no layout.
type Summary struct {
	// Headline is one line, and Description the rest of what and why.
	Headline, Description string
	// Fix is the one thing to do, with its warning and its commands. It is empty while the pods start.
	Fix string
}

// SummaryOf takes an open incident.
func SummaryOf(data event.Data) Summary {
	switch data.Incident.State {
	case event.StateScheduled:
		return Summary{Headline: startingHeadline(data).Headline.String(), Description: status(data).text()}
	case event.StateStalled:
		return Summary{Headline: stalledHeadline(data).Headline.String(), Description: status(data).text(), Fix: fault(data).text()}
	default:
	}
	d := data.Diagnosis
	headline, why := stuckHeadline(data, shortNameOf(data)+" is "+condition(data))
	var first draft
	if len(d.Fixes) > 0 {
		advice{Diagnosis: d}.addFirst(&first, d.Fixes[0])
	}
	var fix Message
	for _, s := range first.sections {
		fix.Blocks = append(fix.Blocks, s.blocks...)
	}
	// Longer code gives way to a pointer to unpend explain.
	const maxFixBytes = 4000
	return Summary{
		Headline:    headline.Headline.String(),
		Description: slices.Concat(status(data), line(plain(why)), changeOf(d)).text(),
		Fix:         fix.Fit(func(m Message) bool { return len(m.Blocks.text()) <= maxFixBytes }).Blocks.text(),
	}
}

// PastSummaryOf is for an alert that is resolved. Its incident may go on as another.
func PastSummaryOf(data event.Data) string {
	if data.Incident.State == event.StateResolved {
		return Ending(data).Headline.String()
	}
	return shortNameOf(data) + " has not recovered, and goes on as another alert"
}

func (d Document) text() string {
	var lines []string
	for _, block := range d {
		lines = append(lines, block.Line.String(), block.Body)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
