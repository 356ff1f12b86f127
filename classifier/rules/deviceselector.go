package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/words"
)

// attributeRead matches where a selector reads an attribute or a capacity, and the text that it compares that with.
var attributeRead = regexp.MustCompile(`device\.(?:attributes|capacity)\[["']([^"']+)["']\](?:\.(\w+)|\[["']([^"']+)["']\])(?:\s*==\s*["']([^"'\\]*)["'])?`)

// span is a part of a selector.
type span struct{ from, to int }

// read is one match of attributeRead. value is empty if there is no such comparison.
type read struct{ domain, name, value span }

func readsIn(selector string) (reads []read) {
	for _, at := range attributeRead.FindAllStringSubmatchIndex(selector, MaxRows) {
		reads = append(reads, read{span{at[2], at[3]}, span{max(at[4], at[6]), max(at[5], at[7])}, span{max(at[8], 0), max(at[9], 0)}})
	}
	return reads
}

func (s span) of(text string) string { return text[s.from:s.to] }

func (s span) replace(text, with string) string { return text[:s.from] + with + text[s.to:] }

// valuesRead gives what the devices have for each attribute that a selector reads, or else their attributes' names.
func valuesRead(selector string, values fit.DeviceValues) string {
	var parts []string
	for _, r := range readsIn(selector) {
		name := r.name.of(selector)
		if part := listValues(name, values.Attributes[r.domain.of(selector)+"/"+name]); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if parts != nil {
		return words.Some(parts, len(parts), 3)
	}
	names := slices.Sorted(maps.Keys(values.Attributes))
	return cmp.Or(words.Some(names, len(names), 6), "no attributes")
}

func listValues(name string, values []string) string {
	if values == nil {
		return "no " + name
	}
	return name + " " + words.List(values, len(values), 6)
}

// correctSelector mends the first misspelt attribute or value.
func correctSelector(selector string, values fit.DeviceValues) (corrected, from, to string) {
	for _, r := range readsIn(selector) {
		domain := r.domain.of(selector) + "/"
		wrong, known := r.value, values.Attributes[domain+r.name.of(selector)]
		if known == nil {
			wrong = r.name
			for _, full := range slices.Sorted(maps.Keys(values.Attributes)) {
				if name, found := strings.CutPrefix(full, domain); found {
					known = append(known, name)
				}
			}
		}
		from := wrong.of(selector)
		if meant, typo := words.Meant(from, known[:min(len(known), maxListed)]); typo && from != "" && !slices.Contains(known, from) && !strings.ContainsAny(meant, `"'\`) {
			return wrong.replace(selector, meant), from, meant
		}
	}
	return selector, "", ""
}
