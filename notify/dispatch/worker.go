package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

const (
	// batchDelay lets changes that come together be planned together.
	batchDelay = 100 * time.Millisecond
	idleWait   = time.Hour
)

// A failing job waits longer than its worker does, so that the destination's other jobs get their turn.
var (
	jobBackoff    = wait.Backoff{Duration: 2 * time.Second, Factor: 2, Cap: time.Minute, Steps: math.MaxInt}
	workerBackoff = wait.Backoff{Duration: time.Second, Factor: 2, Cap: 10 * time.Second, Steps: math.MaxInt}
)

// worker decides what one destination is sent next, and when. A crash may lose its state without harm.
type worker struct {
	to        route.Destination
	store     *state.Store
	sinks     sink.Set
	telemetry *telemetry.Recorder
	// planStages make the decisions that need all of the destination's entries. They run before each job.
	planStages []func(context.Context) error
	sender     *sender

	// wakeAt is the earliest time that due has been asked about since planning last began.
	wakeAt time.Time
	// planning and steps count the failures in a row of planning, and of each kind of step.
	planning backoff
	steps    [state.StepNone]backoff
	retries  map[job]*retryState
}

// job is the pending step of one thread.
type job struct {
	state.Address
	step state.Step
}

// retryState says when and how to try a failed job again.
type retryState struct {
	backoff
	// plain is set once the sink has refused the message's layout.
	plain bool
}

// backoff holds something back after failures in a row. The zero value has had none.
type backoff struct {
	failures int
	until    time.Time
	delays   wait.Backoff
}

func (b *backoff) fail(policy wait.Backoff) {
	if b.failures == 0 {
		b.delays = policy
	}
	b.failures++
	b.until = time.Now().Add(b.delays.Step())
}

// notBefore is the error that puts a job off without counting as a failure.
type notBefore struct{ time.Time }

func (notBefore) Error() string { return "not due yet" }

// run works until ctx ends or the destination has no entries left.
func (w *worker) run(ctx context.Context, changed <-chan struct{}) {
	for ctx.Err() == nil {
		w.wakeAt = time.Now().Add(idleWait)
		w.plan(ctx)
		if next, e := w.nextJob(); e != nil {
			w.attempt(ctx, next, e.SendsTo)
			continue
		}
		if w.store.Index().RemoveIfEmpty(w.to) {
			return
		}
		w.idle(ctx, changed)
	}
}

// idle returns at wakeAt, or batchDelay after a change if that is sooner.
func (w *worker) idle(ctx context.Context, changed <-chan struct{}) {
	ctx, cancel := context.WithDeadline(ctx, w.wakeAt)
	defer cancel()
	select {
	case <-ctx.Done():
		return
	case <-changed:
	}
	select {
	case <-ctx.Done():
	case <-time.After(batchDelay):
	}
}

// due reports whether the time has come. If not, the worker will wake then.
func (w *worker) due(at time.Time) bool {
	if !at.After(time.Now()) {
		return true
	}
	if at.Before(w.wakeAt) {
		w.wakeAt = at
	}
	return false
}

func (w *worker) plan(ctx context.Context) {
	if !w.due(w.planning.until) {
		return
	}
	for _, stage := range w.planStages {
		if err := stage(ctx); err != nil {
			w.planning.fail(workerBackoff)
			w.due(w.planning.until)
			w.telemetry.Retrying(ctx, w.to, "planning", err, w.planning.failures)
			return
		}
	}
	w.planning = backoff{}
}

// nextJob gives the job to do now, if any, with its entry: the most urgent kind of step, and of those the
// oldest. It also forgets the retries of jobs that are no longer pending.
func (w *worker) nextJob() (chosen job, best *state.Entry) {
	retried := map[job]bool{}
	for _, e := range w.store.Index().At(w.to) {
		j := job{e.Address, e.Pending}
		if e.IsStorm() {
			j.step = w.store.PendingStep(e.Address, e.StormRecord)
		}
		// After a failure in planning, a storm may still lack members that it is about to get.
		if j.step == state.StepNone || e.IsStorm() && w.planning.failures > 0 {
			continue
		}
		if retry := w.retries[j]; retry != nil {
			retried[j] = true
			if !w.due(retry.until) {
				continue
			}
		}
		if best != nil && cmp.Or(
			cmp.Compare(j.step, chosen.step), e.PendingSince.Compare(best.PendingSince), cmp.Compare(e.Key, best.Key),
		) >= 0 {
			continue
		}
		if w.due(w.steps[j.step].until) && w.due(w.sinks.Pacer(e.SendsTo).ReadyAt(j.step.Call(), e.SendsTo)) {
			best, chosen = e, j
		}
	}
	maps.DeleteFunc(w.retries, func(j job, _ *retryState) bool { return !retried[j] })
	return chosen, best
}

func (w *worker) attempt(ctx context.Context, j job, sendsTo route.Destination) {
	retry := cmp.Or(w.retries[j], &retryState{})
	err := w.sender.deliver(ctx, j, retry.plain)
	if err == nil {
		w.steps[j.step] = backoff{}
		delete(w.retries, j)
		return
	}
	w.retries[j] = retry
	if later, ok := errors.AsType[notBefore](err); ok {
		retry.until = later.Time
		return
	}
	_, isPaced := w.sinks.For(sendsTo).Sink.(sink.Pacer)
	switch failure := sink.FailureOf(err); {
	case failure == sink.RateLimited && isPaced:
		// The sink's pacer now holds back every call that the limit covers.
	case failure == sink.Payload && !retry.plain:
		retry.plain = true
	default:
		retry.fail(jobBackoff)
		w.steps[j.step].fail(workerBackoff)
	}
	w.telemetry.Retrying(ctx, w.to, j.Key, err, max(w.steps[j.step].failures, 1))
}
