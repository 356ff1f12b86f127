package parsereport

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/unpend/unpend/classifier/message"
)

const (
	width = 100
	// maxQuoted keeps a page of unknown text from burying the advice. The JSON has all of it.
	maxQuoted = 400
)

// WriteText prints each clause with its meaning and the next step.
func WriteText(w io.Writer, messages []message.Message) error {
	var p page
	failed := false
	for i, m := range messages {
		heading := headline(m)
		if len(messages) > 1 {
			heading = fmt.Sprintf("Message %d of %d. %s", i+1, len(messages), heading)
		}
		p.paragraph("", heading)
		p.message(m)
		p.WriteByte('\n')
		failed = failed || !m.NoFailure
	}
	if failed {
		p.paragraph("", "A message shows only the first obstacle on each node. For all of them, and a fix to paste:")
		p.paragraph("  ", "unpend explain POD -n NAMESPACE")
	}
	_, err := io.WriteString(w, strings.TrimRight(p.String(), "\n")+"\n")
	return err
}

func headline(m message.Message) string {
	switch {
	case m.NodeComing:
		return fmt.Sprintf("No failure: %s is adding a node for the pod. Give it a few minutes.", m.Author)
	case m.NoFailure:
		return "No failure: the pod has a node already, or was deleted."
	case m.Author == message.AuthorUnknown:
		return "This is no scheduling message that unpend knows."
	case m.Author == message.AuthorAdmission:
		return "The API server refused to create the pod, so no scheduler has seen it."
	case m.Author == message.AuthorKarpenter, m.Author == message.AuthorClusterAutoscaler:
		return fmt.Sprintf("%s will not add a node. These reasons are about its node pools, not about existing nodes.", m.Author)
	case m.TotalNodes > 0:
		return fmt.Sprintf("%s found no place for the pod on %s.", m.Author, counted(m.TotalNodes, "node"))
	default:
		return fmt.Sprintf("%s could not place the pod.", m.Author)
	}
}

type page struct{ strings.Builder }

func (p *page) message(m message.Message) {
	if m.NoFailure {
		p.paragraph("  ", shorten(m.Text))
	}
	unit := "node"
	if m.Author == message.AuthorClusterAutoscaler {
		unit = "node group"
	}
	for _, c := range m.Clauses {
		label := string(c.Cause)
		if c.NodeCount > 0 {
			label += ", " + counted(c.NodeCount, unit)
		} else if m.Author == message.AuthorKarpenter && c.Name != "" {
			label += ", pool " + c.Name
		}
		p.WriteByte('\n')
		p.paragraph("  ", label+": "+shorten(c.Text))
		for _, use := range c.Quota {
			if use.Requested != "" {
				p.paragraph("    ", fmt.Sprintf("%s: the pod needs %s, and %s of %s is in use.",
					use.Resource, use.Requested, cmp.Or(use.Used, "?"), cmp.Or(use.Limited, "?")))
			}
		}
		advice := adviceFor(c)
		p.paragraph("    ", advice.meaning)
		p.paragraph("    ", "Next: "+advice.next)
	}
	if verdict := preemptionMeanings[m.Preemption]; verdict != "" {
		p.WriteByte('\n')
		p.paragraph("  ", verdict)
	}
	if m.Transient {
		p.WriteByte('\n')
		p.paragraph("  ", "This is often gone at the next try. Act on it if it lasts for more than a minute.")
	}
}

// paragraph is the only way that text reaches the page, so that no control code in the input reaches the terminal.
func (p *page) paragraph(indent, text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
	line := indent
	for word := range strings.FieldsSeq(text) {
		switch {
		case line == indent:
			line += word
		case len(line)+1+len(word) > width:
			p.WriteString(line + "\n")
			line = indent + word
		default:
			line += " " + word
		}
	}
	p.WriteString(line + "\n")
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > maxQuoted {
		return string(runes[:maxQuoted]) + " ..."
	}
	return text
}

func counted(n int, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}
