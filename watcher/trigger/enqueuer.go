// Package trigger decides which workloads to enqueue when the view changes, and how soon.
package trigger

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
)

const (
	// FlushInterval is how long changes are gathered before they are matched against the followed workloads.
	FlushInterval = 100 * time.Millisecond
	// ownerWait is how long a stuck pod waits for its owners to reach the view, so that it is not reported under the
	// wrong workload.
	ownerWait = 2 * time.Second
	// verdictWait spares a check of nearly every new pod, which has a node or a scheduler's verdict by then.
	verdictWait = time.Second
)

// Enqueuer turns changes to the view into workloads on a queue. A workload that gets stuck or unstuck is enqueued at
// once. One whose diagnosis may merely have changed waits in the backlog.
//
// A method that takes a view needs the latest one, with writers kept out. It is safe for concurrent use.
type Enqueuer struct {
	queue *queue

	mu sync.Mutex
	// synced and paused keep the queue empty before the view is complete, and on a standby.
	synced, paused bool
	// followed has nil for a workload whose dependencies have to be worked out again.
	followed map[cluster.WorkloadKey]*dependencies
	// deferred holds the pods and owners of which it is too early to say whether they are stuck.
	deferred map[cluster.Key]deferral
	changes  changes
	backlog  backlog
	waiters  nodeWaiters
	// minorChanges limits how often small changes to workloads that stay stuck go ahead of the backlog.
	minorChanges *rate.Limiter
}

// deferral is when a record was first put off, and when to check it again.
type deferral struct{ since, until time.Time }

// New gives an Enqueuer that enqueues nothing until the first Resync.
func New() *Enqueuer {
	return &Enqueuer{
		queue:        newQueue(),
		followed:     map[cluster.WorkloadKey]*dependencies{},
		deferred:     map[cluster.Key]deferral{},
		backlog:      newBacklog(),
		waiters:      newNodeWaiters(),
		minorChanges: rate.NewLimiter(10, 100),
	}
}

// Queue holds the workloads to reconcile.
func (e *Enqueuer) Queue() workqueue.TypedRateLimitingInterface[cluster.WorkloadKey] { return e.queue }

// SetPaused stops or resumes enqueuing. Changes during a pause are not remembered, so call Resync after it.
func (e *Enqueuer) SetPaused(paused bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.paused = paused
}

// Follow has a workload enqueued for every change that could matter to it, and not only as it gets stuck.
func (e *Enqueuer) Follow(key cluster.WorkloadKey) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.follows(key) {
		e.followed[key] = nil
	}
}

// Forget undoes Follow.
func (e *Enqueuer) Forget(key cluster.WorkloadKey) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.followed, key)
	e.waiters.remove(key)
}

// Resync enqueues every workload that is stuck or followed.
func (e *Enqueuer) Resync(view *cluster.View) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.synced = true
	if e.paused {
		return
	}
	now := time.Now()
	for _, key := range classifier.Candidates(view) {
		if !e.follows(key) && classifier.Stuck(view, key, now).Count() > 0 {
			e.enqueue(key)
		}
	}
	for pod := range view.Unscheduled() {
		if !classifier.HasVerdict(view, pod) {
			e.enqueueIfStuck(view, pod, now)
		}
	}
	for key := range e.followed {
		e.enqueue(key)
	}
}

// Flush must be called every FlushInterval. It checks the deferred records that are due, and enqueues the followed
// workloads that depend on what has changed.
func (e *Enqueuer) Flush(view *cluster.View) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.paused {
		return
	}
	e.checkDeferred(view, time.Now())
	if !e.changes.none() {
		e.matchChanges(view)
	}
	for key, due := e.waiters.next(); due; key, due = e.waiters.next() {
		e.enqueue(key)
	}
}

func (e *Enqueuer) matchChanges(view *cluster.View) {
	if e.changes.scaling {
		for key := range e.waiters.waiting {
			e.waiters.due.add(key)
		}
	}
	for key := range e.followed {
		needs := e.dependenciesOf(view, key)
		switch {
		case e.changes.affectsDirectly(key, needs):
			e.enqueueRateLimited(key)
		case e.changes.mayAlterDiagnosis(key, needs):
			e.backlog.add(key)
		}
	}
	e.changes = changes{}
}

func (e *Enqueuer) checkDeferred(view *cluster.View, now time.Time) {
	// Checking a pod costs a pass over its workload's pods, so replicas without a verdict share one result.
	nextCheck := map[*cluster.PodInfo]time.Time{}
	for key, deferred := range e.deferred {
		if now.Before(deferred.until) {
			continue
		}
		switch record := view.Get(key).(type) {
		case nil:
			delete(e.deferred, key)
		case *cluster.Pod:
			until, shared := nextCheck[record.PodInfo]
			if shared && unscheduled(record) && !classifier.HasVerdict(view, record) {
				e.deferred[key] = deferral{deferred.since, until}
				continue
			}
			e.enqueueIfStuck(view, record, now)
			if again, found := e.deferred[key]; found {
				nextCheck[record.PodInfo] = again.until
			}
		default:
			e.enqueueIfStuck(view, record, now)
		}
	}
}

// enqueueIfStuck enqueues the workload of a pod or an owner if it is stuck, and defers the record if it is too early
// to say.
func (e *Enqueuer) enqueueIfStuck(view *cluster.View, record cluster.Object, now time.Time) {
	deferred, wasDeferred := e.deferred[record.Key()]
	delete(e.deferred, record.Key())
	pod, isPod := record.(*cluster.Pod)
	if isPod && !unscheduled(pod) && !awaitsVolumes(pod) {
		return
	}
	if !wasDeferred {
		deferred.since = now
	}
	deferUntil := func(until time.Time) { e.deferred[record.Key()] = deferral{deferred.since, until} }
	key, ownersKnown := workloadOf(view, record)
	switch {
	case !ownersKnown && now.Sub(deferred.since) < ownerWait:
		deferUntil(now)
	case unscheduled(pod) && classifier.HasVerdict(view, pod):
		e.enqueue(key)
	case isPod && !wasDeferred:
		deferUntil(now.Add(verdictWait))
	default:
		state := classifier.Stuck(view, key, now)
		if state.Count() > 0 {
			e.enqueue(key)
		}
		if isPod && !state.RequeueAt.IsZero() {
			deferUntil(state.RequeueAt)
		}
	}
}

// enqueue puts a workload on the queue, ahead of the backlog.
func (e *Enqueuer) enqueue(key cluster.WorkloadKey) {
	if e.follows(key) {
		e.followed[key] = nil
	}
	e.backlog.remove(key)
	e.waiters.due.remove(key)
	e.queue.Add(key)
}

// enqueueRateLimited enqueues a workload at once while that is rare, and else adds it to the backlog.
func (e *Enqueuer) enqueueRateLimited(key cluster.WorkloadKey) {
	if e.minorChanges.Allow() {
		e.enqueue(key)
	} else {
		e.backlog.add(key)
	}
}

func (e *Enqueuer) follows(key cluster.WorkloadKey) bool {
	_, followed := e.followed[key]
	return followed
}

func (e *Enqueuer) dependenciesOf(view *cluster.View, key cluster.WorkloadKey) *dependencies {
	if e.followed[key] == nil {
		e.followed[key] = newDependencies(view, key)
	}
	return e.followed[key]
}
