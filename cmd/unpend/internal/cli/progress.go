package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/unpend/unpend/classifier/plan/whatif"
)

// progressInterval is how long work goes on before its progress shows, and how often that is redrawn.
const progressInterval = 200 * time.Millisecond

// WithProgress does work that reports to progress, and stops it on Ctrl-C. On a terminal, one line shows how far it is.
func WithProgress(cmd *cobra.Command, progress *whatif.Progress, work func()) error {
	line := progressLine{drawn: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		// The command's own writer would escape the carriage return.
		line.out = os.Stderr
	}
	*progress = func(step string, done, total int) bool {
		line.show(fmt.Sprintf("%s: %d of %d", step, done, total), time.Now())
		return cmd.Context().Err() == nil
	}
	work()
	line.clear()
	return context.Cause(cmd.Context())
}

// progressLine draws nothing while out is nil.
type progressLine struct {
	out   io.Writer
	drawn time.Time
	width int
}

func (l *progressLine) show(text string, now time.Time) {
	if l.out != nil && now.Sub(l.drawn) >= progressInterval {
		l.drawn, l.width = now, max(l.width, len(text))
		fmt.Fprintf(l.out, "\r%-*s", l.width, text)
	}
}

func (l *progressLine) clear() {
	if l.width > 0 {
		fmt.Fprintf(l.out, "\r%*s\r", l.width, "")
	}
}
