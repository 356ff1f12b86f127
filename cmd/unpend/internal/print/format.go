package print

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/notify/terminal/escape"
)

// Format is the value of an -o flag.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	YAML Format = "yaml"
	// Patch is only for an ExplainFormat.
	Patch Format = "patch"
	// GitHub is only for a CheckFormat.
	GitHub Format = "github"
	// CSV is only for a ReportFormat.
	CSV Format = "csv"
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

// ExplainFormat is the value of explain's -o flag, which also takes Patch.
type ExplainFormat struct{ Format }

// Set implements pflag.Value.
func (f *ExplainFormat) Set(name string) error { return f.setOr(Patch, name) }

// CheckFormat is the value of check's -o flag, which also takes GitHub.
type CheckFormat struct{ Format }

// Set implements pflag.Value.
func (f *CheckFormat) Set(name string) error { return f.setOr(GitHub, name) }

// ReportFormat is the value of report's -o flag, which also takes CSV.
type ReportFormat struct{ Format }

// Set implements pflag.Value.
func (f *ReportFormat) Set(name string) error { return f.setOr(CSV, name) }

func (f *Format) setOr(also Format, name string) error {
	if Format(name) == also {
		*f = also
	} else if f.Set(name) != nil {
		return errors.New("use text, json, yaml or " + string(also))
	}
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
	if *f != YAML {
		_, err := io.WriteString(out, escape.Text(text.String()))
		return err
	}
	encoded, err := toYAML(text.String())
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, encoded)
	return err
}

// toYAML converts JSON. The library parses it as YAML, which rejects raw control codes and escaped
// surrogate pairs, so it escapes only what fits in one UTF-16 unit.
func toYAML(text string) (string, error) {
	var readable bytes.Buffer
	for _, r := range text {
		if utf16.RuneLen(r) == 1 && r != '\n' && !unicode.IsGraphic(r) {
			fmt.Fprintf(&readable, `\u%04x`, r)
		} else {
			readable.WriteRune(r)
		}
	}
	converted, err := yaml.JSONToYAML(readable.Bytes())
	if err != nil {
		return "", err
	}
	return escape.YAML(string(converted))
}
