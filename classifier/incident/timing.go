package incident

import (
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

const (
	// schedulerRetry is the longest that kube-scheduler leaves an unschedulable pod before it tries again.
	schedulerRetry = 5 * time.Minute
	// coalesceFor gathers the changes of a rollout or a scale-up into one update.
	coalesceFor = 5 * time.Second
	// refreshCommandsAfter paces updates in which only the amounts or names in a fix changed. They must come in the
	// end, or people would paste a command that no longer works.
	refreshCommandsAfter = 10 * time.Minute
)

// steadyDiagnosis keeps the incident's cause while the pods fit and only wait for the scheduler's next try, and
// while an autoscaler tries a failing pool again.
func (r *Record) steadyDiagnosis(diagnosis event.Diagnosis, c *clock) event.Diagnosis {
	if a, last := diagnosis.Autoscaler, r.Diagnosis; a != nil && a.NodeComing && r.opened() && last.Cause == event.CausePoolUnhealthy {
		diagnosis.Cause, diagnosis.GroupKey, diagnosis.Obstacle, diagnosis.Summary = last.Cause, last.GroupKey, last.Obstacle, last.Summary
		diagnosis.Headline, diagnosis.Why, diagnosis.Pool = last.Headline, last.Why, last.Pool
		diagnosis.Blockers, diagnosis.Fixes, diagnosis.Workarounds, diagnosis.Autoscaler = last.Blockers, last.Fixes, last.Workarounds, last.Autoscaler
	}
	if !diagnosis.FitsNow {
		r.Memory.FitsSince = time.Time{}
		return diagnosis
	}
	if r.Memory.FitsSince.IsZero() {
		r.Memory.FitsSince = c.now
	}
	last := r.Diagnosis
	if last.Cause == "" || c.reached(r.Memory.FitsSince.Add(schedulerRetry)) {
		return diagnosis
	}
	diagnosis.Cause, diagnosis.GroupKey, diagnosis.Obstacle, diagnosis.Pool = last.Cause, last.GroupKey, last.Obstacle, last.Pool
	return diagnosis
}

// reasonToWait gives the reason not to open an incident now, or nothing.
func reasonToWait(phase event.Phase, priority int32, limits config.Thresholds, c *clock) Reason {
	if reason := silenced(event.Diagnosis{Cause: phase.Cause, Priority: priority}, limits); reason != "" {
		return reason
	}
	switch start := phase.WaitFrom; {
	case !c.reached(start.Add(limits.PendingFor)):
		return ReasonPendingFor
	case !phase.FitsSince.IsZero() && !c.reached(phase.FitsSince.Add(schedulerRetry)):
		return ReasonFitsNow
	case phase.NodeComing && !c.reached(start.Add(limits.AutoscalerGrace)):
		return ReasonAutoscaler
	case phase.Preempting && !c.reached(start.Add(limits.AutoscalerGrace)):
		return ReasonPreemption
	default:
		return ""
	}
}

// updateDue reports whether the incident has differed for long enough from what people were told.
func (r *Record) updateDue(current fingerprint, c *clock) bool {
	told := r.Memory.Told
	commandsChanged := current.Commands != told.Commands
	current.Commands = told.Commands
	if current == told {
		r.changedAt = time.Time{}
		return commandsChanged && c.reached(r.Memory.ToldAt.Add(refreshCommandsAfter))
	}
	if r.changedAt.IsZero() {
		r.changedAt = c.now
	}
	return c.reached(r.changedAt.Add(coalesceFor))
}

// takeReminder reports whether a reminder is due, and then starts the wait for the next one.
func (r *Record) takeReminder(every time.Duration, c *clock) bool {
	if every <= 0 || !c.reached(r.Memory.RemindedAt.Add(every)) {
		return false
	}
	r.Memory.RemindedAt = c.now
	c.wakeAt(c.now.Add(every))
	return true
}
