package event

import "time"

// MaxPhases is the most that an incident has. Of one that changes more often, the last tells only whether it was stuck.
const MaxPhases = 20

// Phase is a stretch of an incident in which nothing changed that decides whether, when and where it alerts.
// It lasts until the next one. In a phase that is not Stuck, only At is set.
type Phase struct {
	At       time.Time `json:"at"`
	Stuck    bool      `json:"stuck,omitempty"`
	Cause    Cause     `json:"cause,omitempty"`
	Severity Severity  `json:"severity,omitempty"`
	Pool     string    `json:"pool,omitempty"`
	MustAct  Role      `json:"mustAct,omitempty"`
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
		NodeComing: diagnosis.Autoscaler != nil && diagnosis.Autoscaler.NodeComing, Preempting: diagnosis.Preempting,
	}
}

// AppendPhase adds a phase if it differs from the last, within MaxPhases. It does not change the list that it is given.
func AppendPhase(phases []Phase, next Phase) []Phase {
	count := len(phases)
	if count > 0 {
		last := phases[count-1]
		if last.facts() == next.facts() || count >= MaxPhases && last.Stuck == next.Stuck {
			return phases
		}
	}
	kept := min(count, MaxPhases-1)
	return append(phases[:kept:kept], next)
}

// facts gives a phase in a form that == can compare.
func (p Phase) facts() Phase {
	p.At, p.WaitFrom, p.FitsSince = time.Time{}, p.WaitFrom.UTC(), p.FitsSince.UTC()
	return p
}
