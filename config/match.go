package config

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Match selects incidents. Every field that is set must hold; within a list, one entry is enough.
type Match struct {
	Clusters   []string          `koanf:"clusters"`
	Namespaces []string          `koanf:"namespaces"`
	Causes     []string          `koanf:"causes"`
	Labels     map[string]string `koanf:"labels"`

	Severities      []string `koanf:"severities"`
	Kinds           []string `koanf:"kinds"`
	PriorityClasses []string `koanf:"priorityClasses"`
	Pools           []string `koanf:"pools"`
}

// Subject is the attributes of an incident that a Match tests.
type Subject struct {
	Cluster   string
	Namespace string
	Cause     string
	Labels    map[string]string

	Severity, Kind, PriorityClass, Pool string
}

// Matches reports whether the subject is selected.
func (m Match) Matches(s Subject) bool {
	for key, want := range m.Labels {
		if got, ok := s.Labels[key]; !ok || got != want {
			return false
		}
	}
	return (len(m.Clusters) == 0 || matchesAny(m.Clusters, s.Cluster)) &&
		(len(m.Namespaces) == 0 || matchesAny(m.Namespaces, s.Namespace)) &&
		(len(m.Causes) == 0 || slices.Contains(m.Causes, s.Cause)) &&
		(len(m.Severities) == 0 || slices.Contains(m.Severities, s.Severity)) &&
		(len(m.Kinds) == 0 || slices.Contains(m.Kinds, s.Kind)) &&
		(len(m.PriorityClasses) == 0 || s.PriorityClass != "" && matchesAny(m.PriorityClasses, s.PriorityClass)) &&
		(len(m.Pools) == 0 || s.Pool != "" && matchesAny(m.Pools, s.Pool))
}

// Allows reports whether the namespace's workloads become incidents.
func (n Namespaces) Allows(namespace string) bool {
	return (len(n.Include) == 0 || matchesAny(n.Include, namespace)) && !matchesAny(n.Exclude, namespace)
}

// Matches reports whether the entry is about a taint.
func (k KnownTaint) Matches(key, value string) bool {
	prefix, isPrefix := strings.CutSuffix(k.Key, "*")
	return (key == k.Key || isPrefix && strings.HasPrefix(key, prefix)) && (k.Value == "" || k.Value == value)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, err := path.Match(pattern, name)
		return err == nil && matched
	})
}

// Thresholds is the noise settings of one workload.
type Thresholds struct {
	PendingFor      time.Duration
	AutoscalerGrace time.Duration
	ResolveAfter    time.Duration
	StalledAfter    time.Duration
	RemindEvery     time.Duration
	// Mute is nil when no override sets it.
	Mute *bool
	// ChangesAt is when a matching override next begins or ends. It is zero for never.
	ChangesAt time.Time
}

// For applies the overrides that hold at a time: for each key, the first matching override that sets it wins.
func (n Noise) For(s Subject, now time.Time) Thresholds {
	t := Thresholds{
		PendingFor: n.PendingFor, AutoscalerGrace: n.AutoscalerGrace, ResolveAfter: n.ResolveAfter,
		StalledAfter: n.StalledAfter, RemindEvery: n.RemindEvery,
	}
	for _, o := range slices.Backward(n.Overrides) {
		if !o.Match.Matches(s) {
			continue
		}
		applies, changesAt := o.at(now)
		if t.ChangesAt = sooner(t.ChangesAt, changesAt); !applies {
			continue
		}
		overlay(&t.PendingFor, o.PendingFor)
		overlay(&t.AutoscalerGrace, o.AutoscalerGrace)
		overlay(&t.ResolveAfter, o.ResolveAfter)
		overlay(&t.StalledAfter, o.StalledAfter)
		overlay(&t.RemindEvery, o.RemindEvery)
		if o.Mute != nil {
			t.Mute = o.Mute
		}
	}
	return t
}

func overlay(target, value *time.Duration) {
	if value != nil {
		*target = *value
	}
}
