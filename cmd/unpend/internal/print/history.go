package print

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"

	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/notify/terminal"
	"github.com/unpend/unpend/notify/terminal/escape"
)

// Report prints the result of unpend report. As CSV, it has the groups alone.
func Report(out io.Writer, format Format, r history.Report) error {
	switch format {
	case Text:
		return terminal.Print(out, r.Document())
	case CSV:
		rows := [][]string{{asText(r.By), "incidents", "alerted", "stuckSeconds", "recovered", "medianRecoverySeconds", "p90RecoverySeconds"}}
		for _, g := range r.Groups {
			median, p90 := "", ""
			if g.Recovered > 0 {
				median, p90 = fmt.Sprint(g.MedianRecoverySeconds), fmt.Sprint(g.P90RecoverySeconds)
			}
			rows = append(rows, []string{asText(g.Key), fmt.Sprint(g.Incidents), fmt.Sprint(g.Alerted), fmt.Sprint(g.StuckSeconds), fmt.Sprint(g.Recovered), median, p90})
		}
		return csv.NewWriter(out).WriteAll(rows)
	default:
		return format.Encode(out, r)
	}
}

// notText matches what a spreadsheet would take for a formula, a number, a date or a truth value: 1e5, 007, mar-1.
var notText = regexp.MustCompile(`(?i)^([^a-z#]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]?\d[-./ \d]*$)`)

func asText(name string) string {
	if name = escape.Line(name); notText.MatchString(name) {
		return "'" + name
	}
	return name
}

// Backtest prints the result of unpend config backtest.
func Backtest(out io.Writer, format Format, b *history.Backtest) error {
	if format != Text {
		return format.Encode(out, b)
	}
	return terminal.Print(out, b.Document())
}
