package trigger

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
)

// Observe must be told of every change to the view. Before is nil for a new record, and after for a deleted one.
func (e *Enqueuer) Observe(view *cluster.View, before, after cluster.Object) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.synced || e.paused {
		return
	}
	e.changes.add(before, after)
	switch record := cmp.Or(after, before).(type) {
	case *cluster.Pod:
		old, _ := before.(*cluster.Pod)
		pod, _ := after.(*cluster.Pod)
		e.onPod(view, old, pod)
	case *cluster.Owner:
		e.onOwner(view, before, after)
	case *cluster.Claim:
		if before == nil && !record.Bound {
			e.onNewClaim(view, record)
		}
	case *cluster.Event:
		// An event that expires says nothing new.
		if after != nil {
			e.onEvent(view, record)
		}
	}
}

func (e *Enqueuer) onPod(view *cluster.View, before, after *cluster.Pod) {
	// A pod that is adopted or orphaned leaves one workload for another.
	if before != nil && after != nil && before.Owner != after.Owner {
		e.onPod(view, before, nil)
		before = nil
	}
	key, _ := view.WorkloadOf(cmp.Or(after, before))
	if !e.follows(key) {
		if unscheduled(after) || awaitsVolumes(after) {
			e.enqueueIfStuck(view, after, time.Now())
		}
		return
	}
	stage := stageOf(view, after)
	switch {
	case stage != stageOf(view, before):
		e.enqueue(key)
		if stage == awaitingVerdict {
			e.enqueueIfStuck(view, after, time.Now())
		}
	case !e.dependenciesOf(view, key).stuck:
		// Its pods are starting. Reconciling it takes no diagnosis, so there is no need to limit the rate.
		e.queue.Add(key)
	default:
		e.enqueueRateLimited(key)
	}
}

func (e *Enqueuer) onOwner(view *cluster.View, before, after cluster.Object) {
	// An owner that is adopted or orphaned leaves one workload for another.
	for _, owner := range []cluster.Object{before, after} {
		if owner == nil {
			continue
		}
		if key, _ := workloadOf(view, owner); e.follows(key) {
			e.enqueue(key)
		} else if owner == after {
			e.enqueueIfStuck(view, owner, time.Now())
		}
	}
}

// onNewClaim is for the pods that were put on a node before their claim existed.
func (e *Enqueuer) onNewClaim(view *cluster.View, claim *cluster.Claim) {
	for group := range view.ReplicaGroupsIn(claim.Namespace) {
		if !slices.Contains(group.Claims, claim.Name) {
			continue
		}
		for _, pod := range group.Pods {
			if awaitsVolumes(pod) {
				e.enqueueIfStuck(view, pod, time.Now())
			}
		}
	}
}

func (e *Enqueuer) onEvent(view *cluster.View, event *cluster.Event) {
	target := view.Get(event.Target)
	if key, _ := workloadOf(view, target); e.follows(key) {
		e.enqueueRateLimited(key)
		return
	}
	// A deferred pod may be waiting for this very event: some schedulers write no condition.
	_, deferred := e.deferred[event.Target]
	if _, isOwner := target.(*cluster.Owner); isOwner || deferred && target != nil {
		e.enqueueIfStuck(view, target, time.Now())
	}
}

// stage is how far a pod has come with its scheduler.
type stage int

const (
	notWaiting stage = iota
	awaitingVerdict
	unschedulable
)

func stageOf(view *cluster.View, pod *cluster.Pod) stage {
	switch {
	case !unscheduled(pod):
		return notWaiting
	case classifier.HasVerdict(view, pod):
		return unschedulable
	default:
		return awaitingVerdict
	}
}

func unscheduled(pod *cluster.Pod) bool { return pod != nil && pod.Waiting != nil && pod.Active() }

// awaitsVolumes is for a pod that may have been put on its node without the scheduler, which alone binds some claims.
func awaitsVolumes(pod *cluster.Pod) bool { return pod != nil && pod.AwaitsVolumes() }

// workloadOf gives the zero key for a record that is neither a pod nor an owner.
func workloadOf(view *cluster.View, record cluster.Object) (key cluster.WorkloadKey, ownersKnown bool) {
	switch record := record.(type) {
	case *cluster.Pod:
		return view.WorkloadOf(record)
	case *cluster.Owner:
		return view.WorkloadAbove(record)
	default:
		return cluster.WorkloadKey{}, false
	}
}
