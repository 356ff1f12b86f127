package dump

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const noBreakSpace = "\u00a0"

var keyAfterNoBreakSpace = regexp.MustCompile(`[{,]" *\x{a0}[^"]*":`)

// invalidError is for text that does not parse, or an object that does not decode.
type invalidError struct {
	error
	// parsed means that the text is valid YAML, and the error names a field.
	parsed bool
}

func (e *invalidError) Unwrap() error { return e.error }

var (
	errTab          = errors.New("is indented with a tab, and YAML allows only spaces")
	errNoBreakSpace = errors.New("has a no-break space (U+00A0), as text from a web page or a chat may; type an ordinary space")
	errUnrendered   = errors.New("has a {{ }} that was never filled in; render the template first, as with `helm template`")
)

// slips are what people leave in YAML, and what a parser reports only as some later confusion.
var slips = []struct {
	pattern *regexp.Regexp
	cause   error
}{
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), errTab},
	{regexp.MustCompile(`^[ -]*\x{a0}|^[^#"']*:\x{a0}`), errNoBreakSpace},
	{regexp.MustCompile(`^[ -]*([\w./-]+: +["']?)?\{\{`), errUnrendered},
}

// explainSlip names the line to blame in the place of an error, if the document has a slip that could have caused it.
func explainSlip(err error, document []byte, at Position) error {
	invalid, isInvalid := errors.AsType[*invalidError](err)
	if !isInvalid && !errors.Is(err, errNoObject) {
		return err
	}
	blockIndent := -1
	for line := range strings.Lines(string(document)) {
		line = strings.TrimSuffix(line, "\n")
		indent := indentOf([]byte(line))
		// A block scalar may hold anything.
		if inBlock := blockIndent >= 0 && (indent > blockIndent || strings.TrimSpace(line) == ""); !inBlock {
			if blockIndent = -1; blockScalar.MatchString(line) {
				blockIndent = indent
			}
			for _, slip := range slips {
				// A {{ }} or a tab in quotes is ordinary text, unless that is the value at fault. If the document parsed, it was in quotes.
				quoted := (quotedTemplate.MatchString(line) || isInvalid && invalid.parsed && !errors.Is(slip.cause, errNoBreakSpace)) &&
					(!isInvalid || !strings.Contains(invalid.Error(), "{{"))
				if slip.pattern.MatchString(line) && !quoted {
					return fmt.Errorf("%s: the line %.60q %w", Position{File: at.File, Line: at.Line}, strings.TrimLeft(line, " "), slip.cause)
				}
			}
		}
		at.Line++
	}
	return err
}

var (
	blockScalar    = regexp.MustCompile(`[:-] +[|>][-+0-9]*\s*$`)
	quotedTemplate = regexp.MustCompile(`["']\{\{`)
)
