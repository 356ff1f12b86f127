package config

import (
	"iter"
	"reflect"
	"strings"

	"github.com/agnivade/levenshtein"
)

// fields gives the fields of a settings struct by key. Secrets have no key.
func fields(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for field := range t.Fields() {
			if key := field.Tag.Get("koanf"); key != "-" && !yield(key, field) {
				return
			}
		}
	}
}

// eachLeaf visits every key outside a list, such as noise.storm.window, in the struct's order.
func eachLeaf(c *Config, visit func(path string, value reflect.Value)) {
	var walk func(path string, value reflect.Value)
	walk = func(path string, value reflect.Value) {
		if value.Kind() != reflect.Struct {
			visit(path, value)
			return
		}
		for key, field := range fields(value.Type()) {
			walk(join(path, key), value.FieldByIndex(field.Index))
		}
	}
	walk("", reflect.ValueOf(c).Elem())
}

// leaves gives the type of every key outside a list.
func leaves() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	eachLeaf(&Config{}, func(path string, value reflect.Value) { types[path] = value.Type() })
	return types
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// nearest gives the candidate that word is most likely a misspelling of, or nothing.
func nearest(word string, candidates []string, maxEdits int) string {
	fold := strings.NewReplacer("_", "", "-", "")
	word = strings.ToLower(fold.Replace(word))
	best := ""
	for _, candidate := range candidates {
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(fold.Replace(candidate))); edits <= maxEdits {
			best, maxEdits = candidate, edits-1
		}
	}
	return best
}
