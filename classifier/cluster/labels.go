package cluster

import (
	"slices"
	"strings"
	"unique"
)

// Labels is a set of labels or annotations, sorted by key. It takes a fraction of a map's memory, and
// implements the interface that label selectors match against.
type Labels []Label

// Label is one key and its value.
type Label struct{ Key, Value string }

// NewLabels copies a map.
func NewLabels(from map[string]string) Labels {
	return selectLabels(from, func(string) bool { return true })
}

func selectLabels(from map[string]string, keep func(key string) bool) Labels {
	var kept Labels
	for key, value := range from {
		if keep(key) {
			if kept == nil {
				kept = make(Labels, 0, len(from))
			}
			kept = append(kept, Label{key, value})
		}
	}
	slices.SortFunc(kept, func(a, b Label) int { return strings.Compare(a.Key, b.Key) })
	return kept
}

// The annotations in which admission says what it did to a pod's requests.
const (
	AnnotationLimitRanger = "kubernetes.io/limit-ranger"
	AnnotationVPAUpdates  = "vpaUpdates"
)

// KeepsAnnotation reports whether the view keeps an annotation of a pod, a workload or a namespace. Others can be
// large, and can hold secrets.
func KeepsAnnotation(key string) bool {
	switch key {
	case "meta.helm.sh/release-name", "argocd.argoproj.io/tracking-id", AnnotationLimitRanger, AnnotationVPAUpdates,
		annotationNodeSelector, annotationProjectSelector, AnnotationScaleUpDelay:
		return true
	default:
		return strings.HasPrefix(key, "unpend.dev/")
	}
}

func keptAnnotations(from map[string]string) Labels { return selectLabels(from, KeepsAnnotation) }

// Lookup gives a key's value, and whether the key is there.
func (l Labels) Lookup(key string) (string, bool) {
	for _, label := range l {
		if label.Key == key {
			return label.Value, true
		}
	}
	return "", false
}

// Has reports whether the key is there.
func (l Labels) Has(key string) bool {
	_, found := l.Lookup(key)
	return found
}

// Get gives a key's value, or the empty string.
func (l Labels) Get(key string) string {
	value, _ := l.Lookup(key)
	return value
}

// Map copies the labels into a new map.
func (l Labels) Map() map[string]string {
	copied := make(map[string]string, len(l))
	for _, label := range l {
		copied[label.Key] = label.Value
	}
	return copied
}

func (l Labels) interned() Labels {
	for i, label := range l {
		l[i] = Label{intern(label.Key), intern(label.Value)}
	}
	return l
}

// intern lets equal strings that were decoded close in time share their bytes.
func intern(text string) string { return unique.Make(text).Value() }
