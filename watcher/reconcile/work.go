package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
)

const (
	// minInterval is the least time between two reconciles of an incident, however fast its pods change.
	minInterval = 250 * time.Millisecond
	// longestTimer bounds how long the queue remembers a workload whose incident has ended meanwhile.
	longestTimer = 5 * time.Minute
	// longestRetry bounds the queue's back-off, so that alerts follow soon after an outage.
	longestRetry  = 5 * time.Second
	setAsideRetry = time.Minute
)

// process handles one key from the queue.
func (r *Reconciler) process(ctx context.Context, key cluster.WorkloadKey) {
	if ctx.Err() != nil {
		return
	}
	e := r.cache.get(key)
	if remaining := r.slots.interval(key) - time.Since(e.reconciledAt); remaining > 0 {
		r.queue.AddAfter(key, remaining)
		return
	}
	// Following first leaves no gap in which a change after the reconcile could go unreported.
	r.watcher.Follow(key)
	requeueAt, err := r.reconcile(ctx, key, &e)
	r.slots.endReconcile(key)
	if isPermanent(err) {
		r.reporter.setAside(key, &e, err)
		e.reconciledAt = time.Now()
	} else if err == nil {
		e.setAside = false
	}
	r.watcher.AwaitNode(key, e.quiet == incident.ReasonAutoscaler)
	if !r.cache.put(key, e) {
		r.forget(key)
	}
	if ctx.Err() == nil {
		r.requeue(key, err, requeueAt, e.flushOutboxAt)
	}
}

// requeue schedules the next reconcile: a retry after an error, and otherwise one at each time that is set.
func (r *Reconciler) requeue(key cluster.WorkloadKey, err error, times ...time.Time) {
	switch {
	case errors.Is(err, errNoSlot):
		// A released slot enqueues one waiting workload. This is in case that one never takes a slot, and so wakes no other.
		r.queue.AddAfter(key, longestRetry)
	case isPermanent(err):
		r.queue.AddAfter(key, setAsideRetry)
	case err != nil:
		r.reporter.retry(key, err)
		r.queue.AddRateLimited(key)
		r.queue.AddAfter(key, longestRetry)
	default:
		r.queue.Forget(key)
		for _, at := range times {
			if !at.IsZero() {
				r.queue.AddAfter(key, min(time.Until(at), longestTimer))
			}
		}
	}
}

// reconcile decides, stores and publishes. It gives the time at which the decision could change by itself.
func (r *Reconciler) reconcile(ctx context.Context, key cluster.WorkloadKey, e *entry) (time.Time, error) {
	if e.dirty {
		if err := r.outbox.reload(ctx, key, e); err != nil {
			return time.Time{}, err
		}
	}
	decision, err := r.decider.decide(incident.Input{Key: key, Record: e.record})
	if err == nil && e.record == nil && decision.Record != nil {
		decision, err = r.resumeIfPublished(ctx, key, decision)
	}
	if err != nil {
		return time.Time{}, err
	}
	r.reporter.decision(key, e, decision)
	if decision.Quiet != incident.ReasonStaleView {
		e.reconciledAt = time.Now()
	}
	flushDue := !e.flushOutboxAt.IsZero() && !e.flushOutboxAt.After(time.Now())
	if decision.Store || flushDue {
		return decision.RequeueAt, r.outbox.commit(ctx, key, e, *decision.Record)
	}
	e.record = decision.Record
	return decision.RequeueAt, nil
}

// resumeIfPublished checks that an incident which seems new is not in the stream, as it is if its record was lost.
// Starting it afresh would repeat its events, and subscribers would drop the later ones as seen.
func (r *Reconciler) resumeIfPublished(
	ctx context.Context, key cluster.WorkloadKey, decision incident.Decision,
) (incident.Decision, error) {
	for decision.Record != nil {
		latest, err := r.outbox.latestEvent(ctx, decision.Record)
		if err != nil || latest.ID == "" {
			return decision, err
		}
		if latest.Kind() != event.Resolved {
			record := incident.Resume(latest)
			decision, err = r.decider.decide(incident.Input{Key: key, Record: &record})
			decision.Store = true
			return decision, err
		}
		// The id is that of a resolved incident. A later start gives another.
		next := latest.Data.Incident.EndedAt.Truncate(time.Second)
		if since := decision.Record.Incident.Since; !next.After(since) {
			next = since.Add(time.Second)
		}
		decision, err = r.decider.decide(incident.Input{Key: key, NotBefore: next})
		if err != nil {
			return decision, err
		}
	}
	return decision, nil
}
