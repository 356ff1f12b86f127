// Package words holds the plurals, lists and other small pieces of English that all of unpend's text shares.
package words

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Pick chooses between the forms for one and for several.
func Pick(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Count gives "1 pod" or "2 pods".
func Count(n int, unit string) string { return strconv.Itoa(n) + " " + Pick(n, unit, unit+"s") }

// And gives "a", "a and b" or "a, b and c".
func And(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Some is And for a list that may be long. It gives the first few of total items, and counts the rest.
func Some(items []string, total, few int) string {
	if total <= few && total == len(items) {
		return And(items)
	}
	return List(items, total, few)
}

// List is Some for labels and table cells, which need no "and" before the last item: "a, b" or "a, b and 3 more".
func List(items []string, total, few int) string {
	shown := items[:min(few, len(items))]
	text := strings.Join(shown, ", ")
	if len(shown) > 0 && total > len(shown) {
		text += " " + AndMore(total-len(shown))
	}
	return text
}

// AndMore gives "and 3 more", which ends a list that was cut short.
func AndMore(n int) string { return "and " + strconv.Itoa(n) + " more" }

// Domain names the topology domain of a topology key, such as "zone".
func Domain(topologyKey string) string {
	switch topologyKey {
	case "kubernetes.io/hostname":
		return "node"
	case "topology.kubernetes.io/zone":
		return "zone"
	default:
		return "value of " + topologyKey
	}
}

// Capitalize puts the first letter in upper case.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// AsSentence ends a clause with a full stop. It capitalizes only our own opening words, as the first may be a name.
func AsSentence(clause string) string {
	first, _, _ := strings.Cut(clause, " ")
	if slices.Contains(openingWords, first) {
		clause = Capitalize(clause)
	}
	return strings.TrimSuffix(clause, ".") + "."
}

var openingWords = []string{"the", "a", "an", "no", "it", "its", "also", "but", "by", "another", "until", "probably", "what", "there"}

// Uncapitalize puts the first letter in lower case.
func Uncapitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToLower(text[:size]) + text[size:]
}

// Sentences joins those of its arguments that are not empty.
func Sentences(sentences ...string) string {
	var kept []string
	for _, sentence := range sentences {
		if sentence != "" {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}
