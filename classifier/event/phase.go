package event

import (
	"slices"
	"strings"
	"time"
)

// MaxPhases is the most that an incident has. Where it changes more often, short ones are folded into their neighbours.
const MaxPhases = 20

// Phase is a stretch of an incident in which nothing changed that decides whether, when and where it alerts.
// It lasts until the next one. In a phase that is not Stuck, only At is set.
type Phase struct {
	At    time.Time `json:"at"`
	Stuck bool      `json:"stuck,omitempty"`
	Cause Cause     `json:"cause,omitempty"`
	// GroupKey is cut to 200 bytes.
	GroupKey string   `json:"groupKey,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Pool     string   `json:"pool,omitempty"`
	MustAct  Role     `json:"mustAct,omitempty"`
	// WaitFrom is when the wait before an alert began. A rollout's progress, or the end of a gate, starts it again.
	WaitFrom time.Time `json:"waitFrom,omitzero"`
	// FitsSince is set while the pods fit, and wait for the scheduler's next try.
	FitsSince  time.Time `json:"fitsSince,omitzero"`
	NodeComing bool      `json:"nodeComing,omitempty"`
	Preempting bool      `json:"preempting,omitempty"`
	// Mute and PendingFor are the values of the annotations in force.
	Mute       string `json:"mute,omitempty"`
	PendingFor string `json:"pendingFor,omitempty"`
}

// Phase gives as much of the current one as an event shows.
func (d Data) Phase(at time.Time) Phase {
	if d.Incident.State != StateStuck {
		return Phase{At: at}
	}
	diagnosis := d.Diagnosis
	return Phase{
		At: at, Stuck: true, Cause: diagnosis.Cause, Severity: d.Severity(), Pool: diagnosis.Pool, MustAct: d.MustAct(), WaitFrom: d.Incident.Since,
		GroupKey:   strings.ToValidUTF8(diagnosis.GroupKey[:min(len(diagnosis.GroupKey), 200)], ""),
		NodeComing: diagnosis.Autoscaler != nil && diagnosis.Autoscaler.NodeComing, Preempting: diagnosis.Preempting,
	}
}

// AppendPhase adds a phase if it differs from the last, within MaxPhases. It does not change the list that it is given.
func AppendPhase(phases []Phase, next Phase) []Phase {
	if len(phases) > 0 && phases[len(phases)-1].facts() == next.facts() {
		return phases
	}
	if phases = append(slices.Clip(phases), next); len(phases) <= MaxPhases {
		return phases
	}
	// The first and the last stay. Two that differ only in WaitFrom, as in a rollout, lose the least as one.
	length := func(i int) time.Duration { return phases[i+1].At.Sub(phases[i].At) }
	continues := func(i int) bool {
		before := phases[i-1]
		before.WaitFrom = phases[i].WaitFrom
		return before.facts() == phases[i].facts()
	}
	drop := 1
	for i := 2; i < len(phases)-1; i++ {
		if continues(i) && !continues(drop) || continues(i) == continues(drop) && length(i) < length(drop) {
			drop = i
		}
	}
	if before, dropped := &phases[drop-1], phases[drop]; continues(drop) && dropped.Stuck {
		// The longer of their waits is what a threshold is held against.
		end := phases[drop+1].At
		before.WaitFrom = end.Add(-max(dropped.At.Sub(before.WaitFrom), end.Sub(dropped.WaitFrom)))
	}
	return slices.Delete(phases, drop, drop+1)
}

// facts gives a phase in a form that == can compare.
func (p Phase) facts() Phase {
	p.At, p.WaitFrom, p.FitsSince = time.Time{}, p.WaitFrom.UTC(), p.FitsSince.UTC()
	return p
}
