package dump

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

var (
	errorLine    = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	tagDirective = regexp.MustCompile(`(?:^|[\n\x{85}\x{2028}\x{2029}\x{feff}])%TAG[ \t]`)
)

// toJSON converts one YAML document, unless its aliases would go over the budget.
func toJSON(text []byte, aliases *aliasBudget) ([]byte, error) {
	if err := checkYAMLText(text); err != nil {
		return nil, err
	}
	if err := aliases.charge(text); err != nil {
		return nil, err
	}
	converted, err := yaml.YAMLToJSON(text)
	// Such a key is valid YAML, and Kubernetes would ignore it with all that is below it.
	if bytes.Contains(converted, []byte(noBreakSpace)) && keyAfterNoBreakSpace.Match(converted) {
		return nil, errors.New("a key starts with a no-break space")
	}
	return converted, err
}

// checkYAMLText refuses two ways around the alias budget: UTF-16, in which mayDefineAnchor finds no anchor, and a
// %TAG directive, whose prefix the library copies to every use.
func checkYAMLText(text []byte) error {
	if !utf8.Valid(text) {
		return errors.New("this is not UTF-8 text")
	}
	if !bytes.Contains(text, []byte("%TAG")) {
		return nil
	}
	if found := tagDirective.FindIndex(text); found != nil {
		line := 1 + bytes.Count(text[:found[1]], []byte("\n"))
		return &refusedYAML{line, errors.New("a %TAG directive has no use in a Kubernetes object; remove it")}
	}
	return nil
}

// refusedYAML is valid YAML that is past a limit. Its line counts from the start of the converted text.
type refusedYAML struct {
	line int
	error
}

// yamlError moves the line number, which counts from the converted text, into the position.
// The library gives that number only in its message.
func yamlError(start Position, err error) error {
	if refused, ok := errors.AsType[*refusedYAML](err); ok {
		start.Line += refused.line - 1
		return fmt.Errorf("%s: %w", start, refused.error)
	}
	message := err.Error()
	if match := errorLine.FindStringSubmatch(message); match != nil {
		if line, err := strconv.Atoi(match[1]); err == nil {
			start.Line += line - 1
		}
		message = message[len(match[0]):]
	}
	return &invalidError{error: fmt.Errorf("%s: not valid YAML: %s", start, message)}
}
