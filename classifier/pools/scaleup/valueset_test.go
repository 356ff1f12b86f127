package scaleup

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAnIntersectionHasTheValuesOfBoth(t *testing.T) {
	var sets []valueSet
	for _, text := range []string{"In 1 2 a", "In 3", "NotIn 2", "NotIn a 4", "Exists", "DoesNotExist", "Gt 1", "Lt 3", "Gte 3", "Lte 3", "Gt x", "Lt"} {
		fields := strings.Fields(text)
		sets = append(sets, newValueSet(corev1.NodeSelectorRequirement{Operator: corev1.NodeSelectorOperator(fields[0]), Values: fields[1:]}))
	}
	for _, a := range sets {
		for _, b := range sets {
			both := a.intersect(b)
			for _, value := range []string{"0", "1", "2", "3", "4", "a", "b"} {
				if both.has(value) != (a.has(value) && b.has(value)) {
					t.Errorf("%+v and %+v give %+v, which is wrong about %s", a, b, both, value)
				}
			}
			if !both.within(a) || !both.within(b) {
				t.Errorf("%+v is not within both %+v and %+v", both, a, b)
			}
			if !both.empty() && !both.has(both.pick("")) {
				t.Errorf("%+v lacks its own pick %q", both, both.pick(""))
			}
		}
	}
}

func TestRangesHaveTheirBounds(t *testing.T) {
	for operator, want := range map[corev1.NodeSelectorOperator]string{"Gt": "4", "Gte": "34", "Lt": "2", "Lte": "23"} {
		set, got := newValueSet(corev1.NodeSelectorRequirement{Operator: operator, Values: []string{"3"}}), ""
		for _, value := range []string{"2", "3", "4", "x"} {
			if set.has(value) {
				got += value
			}
		}
		if got != want {
			t.Errorf("%s 3 has %q, want %q", operator, got, want)
		}
	}
}
