package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// Format is the value of an -o flag.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	YAML Format = "yaml"
)

// String implements pflag.Value.
func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (f *Format) Type() string { return "format" }

// Set implements pflag.Value.
func (f *Format) Set(name string) error {
	if format := Format(name); format != Text && format != JSON && format != YAML {
		return errors.New("use text, json or yaml")
	}
	*f = Format(name)
	return nil
}

// Encode writes a result as YAML if that is the format, and else as JSON.
func (f *Format) Encode(out io.Writer, result any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		return err
	}
	encoded := EscapeInvisible(text.String())
	if *f == YAML {
		var err error
		if encoded, err = yaml.JSONToYAML(encoded); err != nil {
			return err
		}
	}
	_, err := out.Write(encoded)
	return err
}

// EscapeInvisible finishes what encoding/json starts: it escapes only the control codes of ASCII.
func EscapeInvisible(text string) []byte {
	escaped := make([]byte, 0, len(text))
	for _, r := range text {
		if r != '\n' && !unicode.IsGraphic(r) && utf16.RuneLen(r) == 1 {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
