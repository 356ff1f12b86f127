package words

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Meant gives the one candidate that text is probably a misspelling of.
func Meant(text string, candidates []string) (string, bool) {
	var meant []string
	for _, candidate := range candidates {
		if candidate == text {
			return "", false
		}
		if IsTypo(text, candidate) && !slices.Contains(meant, candidate) {
			meant = append(meant, candidate)
		}
	}
	if len(meant) != 1 {
		return "", false
	}
	return meant[0], true
}

// IsTypo reports whether two names differ as by a slip of the hand. Names that differ in a digit or in their first or
// last letter are siblings and not typos: worker-1 and worker-2, cpu and gpu, eu-west-1a and eu-west-1b.
func IsTypo(a, b string) bool {
	if a == b {
		return false
	}
	a, b = fold(a), fold(b)
	if a == b {
		return a != ""
	}
	shorter := min(len(a), len(b))
	if shorter < 3 || max(len(a), len(b))-shorter > 2 || a[0] != b[0] || digits(a) != digits(b) ||
		a[:len(a)-1] == b[:len(b)-1] {
		return false
	}
	distance := levenshtein.ComputeDistance(a, b)
	sameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
	// Two substitutions turn east into west, so two edits count only as a swap, or as letters left out of a long name.
	return distance == 1 || distance == 2 && (sameLetters || shorter >= 8 && len(a) != len(b))
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
