// Package message is the document model that the sinks and the commands share, and the wording of every alert.
// A document holds literal text. Each writer lays it out, and escapes it as its medium needs.
package message

import "slices"

// Message is one post to a sink. Messages are stored, and a digest of the JSON tells whether a post needs an edit,
// so a new field anywhere in a message must be omitted from the JSON when it is empty.
type Message struct {
	Tone Tone `json:"tone"`
	// Headline stands alone in a notification.
	Headline Line `json:"headline"`
	// Mentions holds user IDs, user group IDs, "here" or "channel".
	Mentions []string `json:"mentions,omitempty"`
	Blocks   Document `json:"blocks,omitempty"`
	Buttons  []Button `json:"buttons,omitempty"`
}

// The values of Block.DropPriority. A message that is too long drops the highest first.
// Queued replies store the numbers, so they must not change.
const (
	keep            = 0
	dropCommands    = 1
	dropLeadBlocker = 2
	dropQuote       = 3
	dropYAML        = 5
	dropUndo        = 6
	dropListed      = 7
	dropNote        = 8
	dropAlternative = 9
)

// Button acts on the thread that Value names.
type Button struct {
	Action Action `json:"action"`
	Label  string `json:"label"`
	Value  string `json:"value"`
}

// Action is what a button does.
type Action string

// The actions.
const (
	Acknowledge Action = "acknowledge"
	Snooze      Action = "snooze"
)

// newMessage starts a message whose headline is a bold subject, and then the rest if there is any.
func newMessage(tone Tone, subject, rest string) Message {
	m := Message{Tone: tone, Headline: Line{bold(subject)}}
	if rest != "" {
		m.Headline = append(m.Headline, plain(rest))
	}
	return m
}

// Fit drops whole blocks, the least needed first, until fits accepts the message or no block may be dropped.
func (m Message) Fit(fits func(Message) bool) Message {
	m.Blocks = slices.Clone(m.Blocks)
	// Code that is too long by itself goes first, so that no other block is dropped to make room for it.
	for i, block := range slices.Backward(m.Blocks) {
		if block.Kind == Code && !fits(Message{Headline: m.Headline, Blocks: Document{block}}) {
			m.Blocks = drop(m.Blocks, i)
		}
	}
	for !fits(m) {
		next, highest := -1, keep+1
		for i, block := range m.Blocks {
			if block.DropPriority >= highest {
				next, highest = i, block.DropPriority
			}
		}
		if next < 0 {
			break
		}
		m.Blocks = drop(m.Blocks, next)
	}
	return m
}

// drop removes a block, or replaces it with its Instead.
func drop(blocks Document, index int) Document {
	if instead := blocks[index].Instead; instead != nil {
		blocks[index] = Block{Line: instead}
		return blocks
	}
	return slices.Delete(blocks, index, index+1)
}

func (m *Message) addParagraph(line ...Span) {
	m.Blocks.add(Paragraph, keep, line...)
}

// WithNotes gives the message with a line added for each note.
func (m Message) WithNotes(notes []string) Message {
	m.Blocks = slices.Clip(m.Blocks)
	for _, note := range notes {
		m.addParagraph(plain(note))
	}
	return m
}
