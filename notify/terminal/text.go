package terminal

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal/escape"
)

// sgr is the parameters of an ANSI Select Graphic Rendition code. It is empty for plain text.
type sgr string

const (
	bold  sgr = "1"
	faint sgr = "2"
	cyan  sgr = "36"
)

var colours = map[message.Tone]sgr{
	message.ToneBad: "31", message.ToneWarning: "33", message.ToneInfo: "34",
	message.ToneGood: "32", message.ToneCaution: "33", message.ToneMuted: faint,
}

func (s sgr) with(other sgr) sgr {
	if s == "" || other == "" {
		return s + other
	}
	return s + ";" + other
}

// run is text that is already escaped, with its style.
type run struct {
	text  string
	style sgr
}

func runsOf(line message.Line, tone message.Tone) []run {
	var runs []run
	for _, span := range line {
		next := run{escape.Line(span.Text), colours[tone]}
		switch span.Style {
		case message.Bold:
			next.style = bold.with(next.style)
		case message.Monospace:
			next.style = cyan
		case message.Link:
			next.text += ": " + escape.Line(span.URL)
		default:
		}
		runs = append(runs, next)
	}
	return runs
}

// unbreakable matches a word, or a command between backticks with the punctuation around it.
var unbreakable = regexp.MustCompile("[^ `]*`[^`]*`[^ ]*|[^ ]+")

// wrap breaks text into lines of at most room columns. It never breaks a word, as a long name has to be copied whole.
func wrap(runs []run, room int) [][]run {
	var whole strings.Builder
	for _, run := range runs {
		whole.WriteString(run.text)
	}
	text := whole.String()

	var lines [][]run
	used := 0
	for _, word := range unbreakable.FindAllStringIndex(text, -1) {
		start, end := word[0], word[1]
		needed := Width(text[start:end])
		if len(lines) > 0 && used+1+needed <= room {
			// The word brings the space before it along.
			start--
			used += 1 + needed
		} else {
			lines = append(lines, nil)
			used = needed
		}
		lines[len(lines)-1] = appendRange(lines[len(lines)-1], runs, start, end)
	}
	return lines
}

// appendRange adds to a line the bytes from start to end of the runs' text, and joins neighbours of one style.
func appendRange(line, runs []run, start, end int) []run {
	for _, from := range runs {
		size := len(from.text)
		part := from.text[min(max(start, 0), size):min(max(end, 0), size)]
		start, end = start-size, end-size
		switch last := len(line) - 1; {
		case part == "":
		case last >= 0 && line[last].style == from.style:
			line[last].text += part
		default:
			line = append(line, run{part, from.style})
		}
	}
	return line
}

// Width gives the number of columns that text takes on a terminal.
func Width(text string) int {
	total := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		case !unicode.Is(unicode.Mn, r):
			total++
		}
	}
	return total
}

// padding gives the spaces that fill a column after text.
func padding(text string, columns int) string {
	return strings.Repeat(" ", max(0, columns-Width(text)))
}
