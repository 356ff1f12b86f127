// Package dump reads Kubernetes objects from files as people save them, one object at a time, and writes snapshots.
package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/watcher/kinds"
)

// Object is one object of a file.
type Object struct {
	// TypeMeta is the object's own, or what its list implies.
	metav1.TypeMeta
	// Typed is the decoded object, in the current version of its API. It is nil for a kind that a View does not hold.
	Typed runtime.Object
	// JSON is the object as it was written, unknown fields included, and converted if it was YAML.
	JSON     []byte
	Position Position
	// list is where the document that holds it starts.
	list Position
}

// Position is where an object starts.
type Position struct {
	File string
	Line int
	// Item counts from 1 within a list, and is zero outside one.
	Item int
}

// String gives pods.yaml:120 (item 3).
func (p Position) String() string {
	if p.Item == 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d (item %d)", p.File, p.Line, p.Item)
}

// decode fills in Typed, if the object is of a known kind.
func (o *Object) decode() error {
	kind, known := kinds.ForType(o.TypeMeta)
	if !known {
		return o.checkSpelling()
	}
	if kind.Ignores(o.JSON) {
		return nil
	}
	typed, err := kind.DecodeJSON(o.JSON)
	if err != nil {
		var named metav1.PartialObjectMetadata
		_ = json.Unmarshal(o.JSON, &named) // The message is still of use without a name.
		return &invalidError{parsed: true, error: fmt.Errorf("%s: %s %q is not valid: %w%s", o.Position, o.Kind, named.Name, inPlainWords(err), refusedValue(o.JSON, err))}
	}
	o.Typed = typed
	return nil
}

// checkSpelling keeps a mistyped kind or apiVersion from passing for an unknown one. A custom resource may be
// called anything, but its group has a dot.
func (o *Object) checkSpelling() error {
	group, spelled := o.GroupVersionKind().Group, strings.Trim(norm.NFKC.String(o.Kind), " .")
	for _, kind := range kinds.InFiles() {
		sameGroup := group == kind.Group || !strings.Contains(group, ".")
		if !kind.Custom && !kind.Exclusive && sameGroup && strings.EqualFold(spelled, kind.Name) {
			return fmt.Errorf("%s: there is no kind %q in %q; write kind: %s and apiVersion: %s",
				o.Position, o.Kind, o.APIVersion, kind.Name, kind.GroupVersion())
		}
	}
	return nil
}

// inPlainWords rewords a decoding error that names Go types.
func inPlainWords(err error) error {
	var mismatch *json.UnmarshalTypeError
	if !errors.As(err, &mismatch) {
		return err
	}
	found, _, _ := strings.Cut(mismatch.Value, " ")
	wanted := map[string]string{
		"string": "a string (put it in quotes)", "bool": "true or false",
		"slice": "a list", "map": "a mapping", "struct": "a mapping",
	}[mismatch.Type.Kind().String()]
	return fmt.Errorf("%s must be %s, but is of type %s",
		cmp.Or(mismatch.Field, "it"), cmp.Or(wanted, "a whole number in range"), found)
}

// lastScalar ends where a decoder has stopped.
var lastScalar = regexp.MustCompile(`:\s*("(?:[^"\\]|\\.){0,80}"|[-+.\w]{1,80})$`)

// refusedValue gives the end of a sentence that quotes a value of the wrong type. It is empty for a list or a mapping.
func refusedValue(text []byte, err error) string {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Offset <= int64(len(text)) {
		if found := lastScalar.FindSubmatch(text[max(0, mismatch.Offset-200):mismatch.Offset]); found != nil {
			return ": " + string(found[1])
		}
	}
	return ""
}

// maxTypeLength is more than the longest legal apiVersion. A list hands its type on to each of its items.
const maxTypeLength = 512

// typeOf reads apiVersion and kind, and no further: they come first in all that kubectl prints.
func typeOf(text []byte) (metav1.TypeMeta, error) {
	var meta metav1.TypeMeta
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return meta, errNoObject
	}
	var skipped json.RawMessage
	for decoder.More() && (meta.Kind == "" || meta.APIVersion == "") {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "kind":
			err = decoder.Decode(&meta.Kind)
		case key == "apiVersion":
			err = decoder.Decode(&meta.APIVersion)
		default:
			err = decoder.Decode(&skipped)
		}
		if err != nil {
			return meta, fmt.Errorf("%v: %w", key, inPlainWords(err))
		}
	}
	if max(len(meta.Kind), len(meta.APIVersion)) > maxTypeLength {
		return metav1.TypeMeta{}, fmt.Errorf("its kind or apiVersion is over the limit of %d characters", maxTypeLength)
	}
	return meta, nil
}
