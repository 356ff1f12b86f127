// Package words holds the small pieces of English that diagnoses and fixes share.
package words

import (
	"strconv"
	"strings"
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

// Some is And for a list that may be long: it gives the first few of total items, and counts the rest.
func Some(items []string, total, few int) string {
	if total <= few && total == len(items) {
		return And(items)
	}
	items = items[:min(few, len(items))]
	return strings.Join(items, ", ") + " and " + strconv.Itoa(total-len(items)) + " more"
}

// Domain words what a topology key divides the cluster into.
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
