// Package terminal lays out documents as text: the output of the commands, and alerts when there is no Slack.
// Whatever a document holds, no control code but this package's own colours reaches the output.
package terminal

import (
	"context"
	"io"
	"time"

	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/terminal/escape"
)

// Print writes a command's output, laid out for out.
func Print(out io.Writer, doc message.Document) error {
	_, err := io.WriteString(escape.Unwrap(out), Detect(out).Render(doc))
	return err
}

// Render lays out a command's output, wrapped to the screen's width.
func (s Screen) Render(doc message.Document) string {
	r := renderer{colour: s.Colour, width: max(s.Width, minWidth), bullet: "- "}
	r.document(doc)
	return r.out.String()
}

// Printer is the sink that writes to a terminal, a file or a pipe.
type Printer struct {
	out    io.Writer
	colour bool
}

// New gives a sink that writes to out.
func New(out io.Writer) *Printer {
	return &Printer{out: escape.Unwrap(out), colour: Detect(out).Colour}
}

// Post prints the message in one write, so that log lines cannot land inside it.
func (p *Printer) Post(_ context.Context, post sink.Post) (sink.Receipt, error) {
	if _, err := io.WriteString(p.out, p.render(post.Message, time.Now())); err != nil {
		return sink.Receipt{}, &sink.Error{Failure: sink.Unavailable, Err: err}
	}
	return sink.Receipt{}, nil
}

var marks = map[message.Tone]string{
	message.ToneBad: "✗", message.ToneWarning: "!", message.ToneInfo: "i",
	message.ToneCaution: "…", message.ToneGood: "✓", message.ToneNeutral: "–",
}

// render does not wrap, since alerts often go to a log in which people search for a whole sentence.
func (p *Printer) render(m message.Message, now time.Time) string {
	r := renderer{colour: p.colour, margin: indent, bullet: "• "}
	lead := []run{
		{now.Format(time.TimeOnly), faint}, {" ", ""}, {marks[m.Tone], bold.with(colours[m.Tone])}, {" ", ""},
	}
	r.line("")
	r.line(r.paint(lead...) + r.paint(runsOf(m.Headline, message.ToneNone)...))
	r.document(m.Blocks)
	return r.out.String()
}
