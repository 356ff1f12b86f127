package incident

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/config"
)

// evaluation takes an incident from one state to the next, and fills its record's outbox.
type evaluation struct {
	config *config.Config
	seen   observation
	clock  *clock

	// record is nil without an incident.
	record *Record
	// diagnosis is nil if nothing is stuck.
	diagnosis      *event.Diagnosis
	quiet          Reason
	badAnnotations BadAnnotations
}

// start begins an incident, if the workload is stuck.
func (e *evaluation) start(diagnose func() *event.Diagnosis, notBefore time.Time) {
	key, pods := e.seen.workload.Key, e.seen.pods
	switch {
	case e.seen.stuck.Count() == 0:
	case !e.config.Namespaces.Allows(key.Namespace):
		e.quiet = ReasonExcluded
	case e.seen.awaitsOwner(e.clock):
		e.quiet = ReasonOwnerMissing
	default:
		e.diagnosis = diagnose()
	}
	if e.diagnosis == nil {
		return
	}
	since := e.seen.stuck.Since
	if since.IsZero() || since.After(e.clock.now) {
		since = e.clock.now.Truncate(time.Second)
	}
	since = later(since, notBefore)
	e.record = &Record{}
	e.record.Incident = event.Incident{
		ID: newID(e.config.Cluster, key, since), Cluster: e.config.Cluster, ClusterID: clusterID(e.seen.view),
		State: event.StateStuck, Since: since,
	}
	e.record.Memory.Progress = progress{Revision: pods.revision, Ready: pods.upToDate}
	e.record.Memory.Baseline.Earlier = pods.earlierRevisions(e.seen.workload.Owners)
	e.whileStuck()
}

// resume goes on with an open incident.
func (e *evaluation) resume(record Record, diagnose func() *event.Diagnosis) {
	e.record = &record
	if !e.config.Namespaces.Allows(e.seen.workload.Key.Namespace) {
		e.resolve(removed(endUnwatched), e.clock.now)
		return
	}
	if e.seen.stuck.Count() > 0 && !e.seen.deleted() {
		e.diagnosis = diagnose()
	}
	if e.diagnosis != nil {
		e.whileStuck()
	} else {
		e.whileNotStuck()
	}
}

// whileStuck announces a new cause, opens the incident when it is time, and then sends updates and reminders.
func (e *evaluation) whileStuck() {
	record, memory := e.record, &e.record.Memory
	previous, stuckAgain := record.Diagnosis.Cause, record.Incident.State != event.StateStuck
	current, limits := e.stuckData()
	causeChanged := current.Diagnosis.Cause != previous
	e.rememberStuck(current, causeChanged)
	phase := e.stuckPhase(current)
	e.notePhase(phase)
	if autoscaler := current.Diagnosis.Autoscaler; autoscaler != nil {
		e.clock.wakeAt(autoscaler.ExpectedBy)
	}
	// The record keeps what was last announced, so it takes the current data only with an event.
	announce := func(kind event.Kind, previous event.Cause) {
		current.Incident.Sequence, current.Incident.OpenedAt = record.Incident.Sequence, record.Incident.OpenedAt
		record.Data = current
		e.announce(kind, previous)
	}

	if causeChanged {
		record.changedAt = time.Time{}
		announce(event.Classified, previous)
	}
	if !record.opened() {
		e.quiet = reasonToWait(phase, current.Diagnosis.Priority, limits, e.clock)
		if e.quiet == "" {
			record.Incident.OpenedAt, memory.RemindedAt = e.clock.now, e.clock.now
			announce(event.Opened, "")
			e.clock.wakeAt(e.clock.now.Add(limits.RemindEvery))
		} else if stuckAgain && !causeChanged {
			announce(event.Updated, "")
		}
		return
	}
	remind, latest := e.reminderDue(limits), fingerprintOf(current)
	if record.updateDue(latest, e.clock) || remind && latest != memory.Told {
		announce(event.Updated, memory.Told.Cause)
	}
	if remind {
		announce(event.Reminder, "")
	}
}

// stuckData gives what an event about the stuck workload would hold now, and the thresholds that apply to it.
func (e *evaluation) stuckData() (event.Data, config.Thresholds) {
	data := event.Data{
		Incident:  e.record.Incident,
		Diagnosis: e.record.steadyDiagnosis(*e.diagnosis, e.clock),
		Routing:   routingOf(e.seen.view, e.seen.workload),
	}
	data.Incident.State, data.Incident.Pods = event.StateStuck, e.counts()
	data.Incident.Fault, data.Incident.FixedBy = nil, nil
	limits := e.thresholds(data)
	data.Diagnosis.Notes = slices.Concat(data.Diagnosis.Notes, e.badAnnotations.Sentences())
	return data, limits
}

// rememberStuck notes what later evaluations need to know of the stuck workload.
func (e *evaluation) rememberStuck(current event.Data, causeChanged bool) {
	record, memory := e.record, &e.record.Memory
	memory.Told = memory.Told.upgraded(record.Data, current)
	memory.PlacedAt, memory.Ending, memory.EndingSeen = time.Time{}, ending{}, time.Time{}
	if causeChanged && record.Diagnosis.Cause == event.CauseGated {
		memory.UngatedAt = e.clock.now
	}
	memory.Progress.update(e.seen.pods, record.Incident.Since, e.clock.now)
	memory.Baseline.update(e.seen, e.clock.now)
	if causeChanged || len(memory.Evidence.Blockers) == 0 {
		stuck := rules.Stuck{View: e.seen.view, Workload: e.seen.workload, Diagnosis: current.Diagnosis}
		if len(e.seen.stuck.Pods) > 0 {
			stuck.Pod = e.seen.stuck.Pods[0]
		}
		memory.Evidence = memory.Evidence.With(stuck)
	}
}

// whileNotStuck follows a workload that has no stuck pod, until it is Ready, finished or gone.
func (e *evaluation) whileNotStuck() {
	record, memory, now := e.record, &e.record.Memory, e.clock.now
	limits, since := e.thresholds(record.Data), record.Incident.Since
	memory.FitsSince, record.changedAt = time.Time{}, time.Time{}
	memory.Progress.update(e.seen.pods, since, now)
	e.notePhase(event.Phase{At: now})

	end, at := endingDetector{seen: e.seen, baseline: memory.Baseline, since: since, state: record.Incident.State}.find()
	if end.Outcome == event.OutcomeCompleted {
		e.resolve(end, timeBetween(at, since, now))
		return
	}
	if end == (ending{}) {
		memory.Ending, memory.EndingSeen = end, time.Time{}
		e.whileStarting(limits)
		return
	}
	// Every other ending must last for ResolveAfter. That goes for a deletion too: a fix may be to create the object again.
	if end != memory.Ending {
		memory.Ending, memory.EndingSeen = end, now
	}
	// A pod may have flapped between two evaluations. A time in the future only shows that its node's clock is off.
	heldSince := memory.EndingSeen
	if !at.Time().After(now) {
		heldSince = later(heldSince, at.Time())
	}
	if e.clock.reached(heldSince.Add(limits.ResolveAfter)) {
		e.resolve(end, timeBetween(at, since, heldSince))
	}
}

// whileStarting follows pods that have nodes and are not Ready.
func (e *evaluation) whileStarting(limits config.Thresholds) {
	incident, memory, pods := &e.record.Incident, &e.record.Memory, e.seen.pods
	// A stuck pod that was deleted is not yet a success: its replacement may be stuck too.
	scheduled := len(pods.placed) >= pods.wanted || memory.Baseline.placedSince(pods)
	if pods.waiting > 0 || pods.wanted == 0 || !scheduled || memory.Baseline.scaledDown(pods) {
		return
	}
	worst := e.seen.worstFault(e.clock)
	if worst == nil {
		return
	}
	if memory.PlacedAt.IsZero() {
		memory.PlacedAt = timeBetween(pods.lastPlaced, incident.Since, e.clock.now)
	}
	stalled := e.clock.reached(later(memory.PlacedAt, memory.Progress.At).Add(limits.StalledAfter))
	if incident.State == event.StateStuck {
		incident.State, memory.Faults = event.StateScheduled, nil
		e.noteFixedBy()
		e.announce(event.Scheduled, "")
	}
	if stalled && (incident.State != event.StateStalled || worst.IsNews(memory.Faults)) {
		incident.State, incident.Fault = event.StateStalled, &worst.Fault
		memory.Faults, memory.RemindedAt = slices.Concat(memory.Faults, worst.Reasons()), e.clock.now
		e.announce(event.Stalled, "")
	}
	if incident.State == event.StateStalled && e.record.opened() && e.reminderDue(limits) {
		e.announce(event.Reminder, "")
	}
}

func (e *evaluation) resolve(end ending, at time.Time) {
	incident := &e.record.Incident
	incident.State, incident.Outcome, incident.Ending = event.StateResolved, end.Outcome, end.How
	incident.EndedAt, incident.Fault = later(at, incident.Since), nil
	incident.Phases, e.record.Memory.Phases = e.record.Memory.Phases, nil
	if end.Outcome == event.OutcomeRemoved {
		incident.FixedBy = nil
	} else {
		e.noteFixedBy()
	}
	e.announce(event.Resolved, "")
	if !e.record.opened() {
		e.quiet = cmp.Or(silenced(e.record.Diagnosis, e.thresholds(e.record.Data)), ReasonShortLived)
	}
}

// noteFixedBy fills in FixedBy. If no change can be seen any more, it keeps those that were seen before.
func (e *evaluation) noteFixedBy() {
	changes := e.record.Memory.Evidence.FixedBy(rules.Scheduled{
		View: e.seen.view, Workload: e.seen.workload,
		StuckSince: e.record.Incident.Since, TaintValuesHidden: e.config.Taints.HideValues,
	})
	if len(changes) > 0 {
		e.record.Incident.FixedBy = changes
	}
}

func (e *evaluation) announce(kind event.Kind, previous event.Cause) {
	e.record.Incident.Pods = e.counts()
	e.record.addStep(kind, previous, e.clock.now)
}

func (e *evaluation) counts() event.PodCounts {
	counts := event.PodCounts{Wanted: e.seen.pods.wanted, Ready: e.seen.pods.ready}
	if e.diagnosis != nil {
		counts.Stuck = e.seen.stuck.Count()
	}
	return counts
}

// thresholds also notes the annotations that it had to ignore, and asks for an evaluation when an override begins or ends.
func (e *evaluation) thresholds(data event.Data) (limits config.Thresholds) {
	limits, e.badAnnotations = thresholdsOf(e.config, e.seen.view, e.seen.workload, data, e.clock.now)
	e.clock.wakeAt(limits.ChangesAt)
	return limits
}

// reminderDue also notes why an opened incident gets no reminders.
func (e *evaluation) reminderDue(limits config.Thresholds) bool {
	e.quiet = silenced(e.record.Diagnosis, limits)
	return e.quiet == "" && e.record.takeReminder(limits.RemindEvery, e.clock)
}
