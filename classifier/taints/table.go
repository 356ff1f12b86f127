// Package taints knows what well-known taints mean, which may be tolerated, and how tolerations miss them.
package taints

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Table is the built-in knowledge, extended by the config.
type Table struct {
	config config.Taints
	// startup has the keys of the pools' start-up taints.
	startup map[string]bool
}

// NewTable gives the table for a config.
func NewTable(settings config.Taints) Table { return Table{config: settings} }

// WithStartup gives a table that also knows the start-up taints which pools declare.
func (t Table) WithStartup(declared []corev1.Taint) Table {
	t.startup = map[string]bool{}
	for i := range declared {
		t.startup[declared[i].Key] = true
	}
	return t
}

// Lookup gives what is known of a taint. One that is not known may be tolerated freely, and has no meaning.
func (t Table) Lookup(taint *corev1.Taint) Known {
	known := lookupBuiltIn(taint)
	if known.Unknown() && t.startup[taint.Key] {
		known = agentTaint(taint.Key)
	}
	for _, entry := range t.config.Known {
		if entry.Matches(taint.Key, taint.Value) {
			return override(known, entry)
		}
	}
	return known
}

func override(known Known, entry config.KnownTaint) Known {
	own := Known{
		Key: entry.Key, ByValue: entry.Value != "", Meaning: cmp.Or(entry.Meaning, known.Meaning),
		listed: true, transient: known.transient, virtual: known.virtual, startsUp: known.startsUp, needsAgent: known.needsAgent,
	}
	// No setting makes it right to put a pod on a node that is down or going away.
	switch {
	case entry.Tolerate == "never" || known.Policy == Never:
		own.Policy, own.Instead = Never, cmp.Or(configuredAdvice(entry.Advice), known.Instead)
	case entry.Tolerate == "warn":
		own.Policy, own.Warning = WithWarning, cmp.Or(entry.Advice, known.Warning)
	}
	return own
}

// configuredAdvice takes the first sentence of an admin's text for the step.
func configuredAdvice(text string) Advice {
	if text == "" {
		return Advice{}
	}
	step, more, _ := strings.Cut(strings.TrimSuffix(text, "."), ". ")
	if more != "" {
		more += "."
	}
	return Advice{Step: step, More: more, Action: event.ActionInvestigate}
}

// HidesValues reports whether taint values must stay out of all output.
func (t Table) HidesValues() bool { return t.config.HideValues }

// Show gives a taint as it may be shown.
func (t Table) Show(taint *corev1.Taint) event.Taint {
	shown := event.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)}
	if t.HidesValues() {
		shown.Value = ""
	}
	return shown
}
