package incident

import (
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// stuckPhase has all that reasonToWait goes by, so that Replay can come to the same decision.
func (e *evaluation) stuckPhase(current event.Data) event.Phase {
	phase, memory := current.Phase(e.clock.now), &e.record.Memory
	// A workload whose pods each wait briefly, and then become Ready, is starting up and is not stuck.
	phase.WaitFrom = later(later(phase.WaitFrom, earlier(memory.Progress.At, e.seen.stuck.Since)), memory.UngatedAt)
	annotated, _ := annotationsOf(e.seen.view, e.seen.workload)
	phase.FitsSince, phase.Mute, phase.PendingFor = memory.FitsSince, annotated.mute, annotated.pendingFor
	return phase
}

// notePhase keeps none of an incident whose start it did not see, as half of them would mislead.
func (e *evaluation) notePhase(phase event.Phase) {
	if memory := &e.record.Memory; e.record.Incident.Sequence == 0 || len(memory.Phases) > 0 {
		memory.Phases = event.AppendPhase(memory.Phases, phase)
	}
}

// Replay gives when an ended incident would have been opened under some settings, and in which of its phases.
// Of the diagnosis it needs only the namespace, the workload and the priority.
func Replay(settings *config.Config, ended event.Data) (at time.Time, phase event.Phase, opened bool) {
	if !settings.Namespaces.Allows(ended.Diagnosis.Namespace) {
		return time.Time{}, event.Phase{}, false
	}
	phases := ended.Incident.Phases
	for i, phase := range phases {
		until := ended.Incident.EndedAt
		if i+1 < len(phases) {
			until = phases[i+1].At
		}
		data := ended
		data.Incident.State = event.StateStuck
		data.Diagnosis.Cause, data.Diagnosis.Severity, data.Diagnosis.Pool = phase.Cause, phase.Severity, phase.Pool
		// The daemon decides as a phase begins, and then whenever it has asked to.
		for now := phase.At; phase.Stuck; {
			c := &clock{now: now}
			limits := noiseAnnotations{phase.Mute, phase.PendingFor}.over(settings.Noise.For(subjectOf(data.Incident.Cluster, data), now))
			if c.wakeAt(limits.ChangesAt); reasonToWait(phase, data.Diagnosis.Priority, limits, c) == "" {
				return now, phase, true
			}
			if now = c.requeueAt; now.IsZero() || !now.Before(until) {
				break
			}
		}
	}
	return time.Time{}, event.Phase{}, false
}
