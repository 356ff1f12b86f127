package message

import (
	"slices"
	"unicode/utf8"
)

// What fits a phone, in characters. Both leave room for the mark of the severity and for a mention.
const (
	maxHeadline = 144
	// maxBrief is for all the text outside code blocks.
	maxBrief = 570
	// maxBriefCode is for all the code.
	maxBriefCode = 1200
)

// Alert is what is said of one moment, in two messages.
type Alert struct {
	// Brief says what, how bad, why, and one thing to do.
	Brief Message
	// Details has everything else, and mentions nobody.
	Details Message
	// over means that nothing in Details calls for action any more.
	over bool
}

// Whole gives both as one message, for where there is no thread.
func (a Alert) Whole() Message {
	m := a.Brief
	if !a.over && len(a.Details.Blocks) > 0 {
		m.Blocks = slices.Concat(m.Blocks, Document{{Kind: Heading, Line: a.Details.Headline, DropPriority: dropLeadBlocker}}, a.Details.Blocks)
	}
	return m
}

// rank says which sections leave a brief that is too long: the highest first.
type rank int

const (
	stays rank = iota
	rankMeans
	rankWhy
	rankLinks
	rankChange
	rankDetail
	rankWorkaround
)

// section is blocks that stay in the brief together, or move to Details together.
type section struct {
	rank   rank
	blocks Document
	// instead is what the brief says once they have moved.
	instead Document
	// inDetails means that Details say the same anyway.
	inDetails bool
}

// draft is an alert before it is cut to size.
type draft struct {
	headline Message
	sections []section
	details  Document
	hosts    hostNames
}

func (d *draft) add(r rank, blocks Document) {
	d.sections = append(d.sections, section{rank: r, blocks: blocks})
}

// line gives a paragraph, or nothing for no text.
func line(spans ...Span) Document {
	if Line(spans).String() == "" {
		return nil
	}
	return Document{{Line: spans}}
}

// finish moves sections to the top of Details, until the brief fits.
func (d *draft) finish() Alert {
	moved := make([]bool, len(d.sections))
	brief := func() Message {
		m := d.headline
		for i, s := range d.sections {
			if moved[i] {
				s.blocks = s.instead
			}
			m.Blocks = slices.Concat(m.Blocks, d.hosts.shortenAll(s.blocks))
		}
		return m
	}
	for i, s := range d.sections {
		moved[i] = s.rank != stays && s.blocks.codeLength() > maxBriefCode
	}
	for r := rankWorkaround; r > stays && brief().proseLength() > maxBrief; r-- {
		for i, s := range d.sections {
			moved[i] = moved[i] || s.rank == r
		}
	}
	details := Message{Headline: Line{bold("Details")}}
	for i, s := range d.sections {
		if moved[i] && !s.inDetails {
			details.Blocks = append(details.Blocks, s.blocks...)
		}
	}
	details.Blocks = append(details.Blocks, d.details...)
	return Alert{Brief: brief(), Details: details}
}

func (m Message) proseLength() int {
	length := utf8.RuneCountInString(m.Headline.String())
	for _, block := range m.Blocks {
		length += utf8.RuneCountInString(block.Line.String()) + len("\n\n")
		if block.Kind != Code {
			length += utf8.RuneCountInString(block.Body)
		}
	}
	return length
}

func (d Document) codeLength() (length int) {
	for _, block := range d {
		if block.Kind == Code {
			length += utf8.RuneCountInString(block.Body)
		}
	}
	return length
}
