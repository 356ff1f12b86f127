package message

import (
	"strings"
	"time"
)

// Document is the body of a message, or the output of a command.
type Document []Block

// Block is a paragraph, a bullet, a piece of code or the like.
type Block struct {
	Kind Kind `json:"kind,omitempty"`
	// Line is the block's text or, in a block with a Body, its caption.
	Line Line   `json:"line,omitempty"`
	Body string `json:"body,omitempty"`
	// DropPriority says which blocks a message that is too long drops first: the highest. Zero is never dropped.
	DropPriority int `json:"spare,omitempty"`
	// Instead takes the place of the block when it is dropped.
	Instead Line `json:"instead,omitempty"`

	// Tone colours the Line.
	Tone Tone `json:"tone,omitempty"`
	// Indent is how many levels deep the block is nested.
	Indent int `json:"indent,omitempty"`
	// Label is a Field's name, and LabelWidth the width of the column that it stands in.
	Label      string `json:"label,omitempty"`
	LabelWidth int    `json:"labelWidth,omitempty"`
	// Rows are a Table's rows, the header first. All have the same length.
	Rows [][]Cell `json:"rows,omitempty"`
	// Narrow says the same as a Table, for where the table is too wide.
	Narrow Document `json:"narrow,omitempty"`
}

// Kind is a block's layout.
type Kind string

// The kinds that every sink can show.
const (
	Paragraph Kind = ""
	// Heading is a paragraph that starts a new section.
	Heading Kind = "heading"
	Bullet  Kind = "bullet"
	Quote   Kind = "quote"
	// Code is never wrapped, cut or silently altered.
	Code Kind = "code"
)

// The kinds that only the commands' output has. Slack has no layout for them.
const (
	// Command is Code that holds one shell command.
	Command Kind = "command"
	// Field is a paragraph with a label beside it.
	Field Kind = "field"
	Table Kind = "table"
	// Gap is space between two blocks, and Rule a line between them. Neither shows at the start of a document.
	Gap  Kind = "gap"
	Rule Kind = "rule"
)

// Tone says whether a message or a block is good or bad news.
type Tone string

// The tones. Stored messages hold these values.
const (
	ToneNone Tone = ""
	// ToneBad, ToneWarning and ToneInfo are the severities of an alert.
	ToneBad     Tone = "stuck"
	ToneWarning Tone = "warning"
	ToneInfo    Tone = "info"
	ToneCaution Tone = "waiting"
	ToneGood    Tone = "recovered"
	ToneNeutral Tone = "neutral"
	// ToneMuted is for a block of little importance. No whole message has it.
	ToneMuted Tone = "muted"
)

// Cell is one cell of a Table.
type Cell struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone,omitempty"`
}

// Line is a run of spans with no line break.
type Line []Span

// String gives the line without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.Text)
	}
	return out.String()
}

// Span is text in one style. A command within a sentence stands between backticks, and is not wrapped.
type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitempty"`
	// URL is a Link's target, which comes from the config or from a sink.
	URL string `json:"url,omitempty"`
	// At is a Time's instant. Text has it in UTC.
	At time.Time `json:"at,omitzero"`
}

// Style is how a span is shown.
type Style string

// The styles.
const (
	Plain     Style = ""
	Bold      Style = "bold"
	Monospace Style = "monospace"
	Link      Style = "link"
	Time      Style = "time"
	// Person is a Slack user's ID.
	Person Style = "person"
)

// Add appends a block. The methods below are shorthands for it.
func (d *Document) Add(block Block) { *d = append(*d, block) }

// Heading starts a section.
func (d *Document) Heading(tone Tone, text string) {
	d.Add(Block{Kind: Heading, Tone: tone, Line: Line{{Text: text, Style: Bold}}})
}

// Paragraph adds text, nested indent levels deep. Empty text adds nothing.
func (d *Document) Paragraph(tone Tone, indent int, text string) {
	if text != "" {
		d.Add(Block{Tone: tone, Indent: indent, Line: Line{{Text: text}}})
	}
}

// List adds a section with a bullet for each item, or nothing if there are no items.
func (d *Document) List(tone Tone, heading string, items []string) {
	if len(items) > 0 {
		d.Heading(ToneNone, heading)
	}
	for _, item := range items {
		d.Add(Block{Kind: Bullet, Tone: tone, Indent: 1, Line: Line{{Text: item}}})
	}
}

// Commands adds shell commands to paste.
func (d *Document) Commands(commands ...string) {
	for _, command := range commands {
		d.Add(Block{Kind: Command, Body: command})
	}
}

// Gap adds space before the next block.
func (d *Document) Gap() { d.Add(Block{Kind: Gap}) }
