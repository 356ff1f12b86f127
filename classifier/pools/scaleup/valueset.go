package scaleup

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// valueSet is the values that a label may have. The empty set means that the label is absent.
type valueSet struct {
	// values are those in the set or, in an open one, those left out.
	values []string
	open   bool
	// bounded limits an open set to the integers from least to most.
	bounded     bool
	least, most int64
}

var anyValue = valueSet{open: true}

func oneOf(values ...string) valueSet { return valueSet{values: values} }

func newValueSet(r corev1.NodeSelectorRequirement) valueSet {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return oneOf(r.Values...)
	case corev1.NodeSelectorOpNotIn:
		return valueSet{values: r.Values, open: true}
	case corev1.NodeSelectorOpExists:
		return anyValue
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt, "Gte", "Lte":
		return newRange(r)
	default:
		return valueSet{}
	}
}

func newRange(r corev1.NodeSelectorRequirement) valueSet {
	if len(r.Values) != 1 {
		return valueSet{}
	}
	bound, err := strconv.ParseInt(r.Values[0], 10, 62)
	if err != nil {
		return valueSet{}
	}
	s := valueSet{open: true, bounded: true, least: math.MinInt64, most: math.MaxInt64}
	switch r.Operator {
	case corev1.NodeSelectorOpGt:
		s.least = bound + 1
	case corev1.NodeSelectorOpLt:
		s.most = bound - 1
	case "Gte":
		s.least = bound
	default:
		s.most = bound
	}
	return s
}

func (s valueSet) empty() bool { return !s.open && len(s.values) == 0 }

// allowsAbsence is true of NotIn and DoesNotExist.
func (s valueSet) allowsAbsence() bool { return s.empty() || s.open && len(s.values) > 0 && !s.bounded }

// readAsOptional is true of what Karpenter calls NotIn and DoesNotExist. It overlooks an Exists or a bound beside a NotIn.
func (s valueSet) readAsOptional() bool { return s.empty() || s.open && len(s.values) > 0 }

func (s valueSet) has(value string) bool {
	if s.bounded {
		if number, err := strconv.ParseInt(value, 10, 64); err != nil || number < s.least || number > s.most {
			return false
		}
	}
	return slices.Contains(s.values, value) != s.open
}

// admits takes a node's label.
func (s valueSet) admits(value string, present bool) bool {
	return present && s.has(value) || !present && s.allowsAbsence()
}

func (s valueSet) intersect(other valueSet) valueSet {
	if s.open && !s.bounded && s.values == nil {
		return other
	}
	if s.open && !other.open {
		s, other = other, s
	}
	if !s.open {
		lacks := func(value string) bool { return !other.has(value) }
		switch {
		case !slices.ContainsFunc(s.values, lacks):
			return s
		case len(s.values) == 1:
			return valueSet{}
		default:
			return oneOf(slices.DeleteFunc(slices.Clone(s.values), lacks)...)
		}
	}
	if !s.bounded {
		s, other = other, s
	}
	s.values = slices.Concat(s.values, other.values)
	if other.bounded {
		s.least, s.most = max(s.least, other.least), min(s.most, other.most)
	}
	if s.least > s.most {
		return valueSet{}
	}
	return s
}

// within reports whether the other set takes nothing away from this one.
func (s valueSet) within(other valueSet) bool {
	if !s.open {
		return !slices.ContainsFunc(s.values, func(value string) bool { return !other.has(value) })
	}
	return other.open && !slices.ContainsFunc(other.values, s.has) &&
		(!other.bounded || s.bounded && other.least <= s.least && s.most <= other.most)
}

// pick gives one value of a set that is not empty, the preferred one if it can.
func (s valueSet) pick(preferred string) string {
	switch {
	case preferred != "" && s.has(preferred):
		return preferred
	case !s.open:
		return s.values[0]
	}
	number, step := max(s.least, min(s.most, 1)), int64(1)
	if !s.bounded {
		number = 1
	} else if number == s.most {
		step = -1
	}
	for slices.Contains(s.values, strconv.FormatInt(number, 10)) {
		number += step
	}
	return strconv.FormatInt(number, 10)
}

// labelSets is what is left to choose of a node's labels. It is short, and in the order in which the keys came up.
type labelSets []labelSet

type labelSet struct {
	key string
	valueSet
}

func (all labelSets) get(key string) (valueSet, bool) {
	for i := range all {
		if all[i].key == key {
			return all[i].valueSet, true
		}
	}
	return anyValue, false
}

// with leaves the receiver as it is.
func (all labelSets) with(key string, set valueSet) labelSets {
	changed := append(make(labelSets, 0, len(all)+1), all...)
	for i := range changed {
		if changed[i].key == key {
			changed[i].valueSet = set
			return changed
		}
	}
	return append(changed, labelSet{key, set})
}
