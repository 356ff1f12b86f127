package trigger

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/unpend/unpend/classifier/cluster"
)

// changesScaling reports whether a change bears on which nodes are coming, or could.
func changesScaling(before, after cluster.Object, now time.Time) bool {
	for _, record := range []cluster.Object{before, after} {
		switch record := record.(type) {
		case *cluster.Node, *cluster.NodePool:
			return true
		case *cluster.NodeClaim:
			// Once a claim is initialized, its node speaks for it.
			if !record.Initialized {
				return true
			}
		case *cluster.Event:
			// An event that expires says nothing new.
			return after != nil && slices.Contains(scalingReasons, record.Reason)
		case *cluster.AutoscalerStatus:
			status, _ := after.(*cluster.AutoscalerStatus)
			return before == nil || after == nil || statusDiffers(record, status, now)
		}
	}
	return false
}

// scalingReasons are those of the events that bear on other workloads than their target's.
var scalingReasons = []string{cluster.ReasonTriggeredScaleUp, cluster.ReasonInsufficientCapacity, cluster.ReasonNoCompatibleTypes}

// statusDiffers is false for the rewrite that comes every ten seconds.
func statusDiffers(before, after *cluster.AutoscalerStatus, now time.Time) bool {
	return before.Stale(now) && !after.Stale(now) ||
		before.Halted != after.Halted || before.Unreadable != after.Unreadable || !slices.Equal(before.Groups, after.Groups)
}

// nodeWaiters are the workloads whose alert is held back because a node is coming. If it no longer is, their alert is
// late, so they do not wait behind the workloads whose advice is merely out of date.
type nodeWaiters struct {
	waiting map[cluster.WorkloadKey]bool
	due     backlog
	pace    *rate.Limiter
}

func newNodeWaiters() nodeWaiters {
	return nodeWaiters{waiting: map[cluster.WorkloadKey]bool{}, due: newBacklog(), pace: rate.NewLimiter(5, 100)}
}

// next gives a workload that is due, if the pace allows one.
func (w *nodeWaiters) next() (cluster.WorkloadKey, bool) {
	if w.pace.Tokens() < 1 {
		return cluster.WorkloadKey{}, false
	}
	key, found := w.due.next()
	return key, found && w.pace.Allow()
}

func (w *nodeWaiters) remove(key cluster.WorkloadKey) {
	delete(w.waiting, key)
	w.due.remove(key)
}

// AwaitNode says whether a followed workload's alert is held back because a node is coming.
func (e *Enqueuer) AwaitNode(key cluster.WorkloadKey, waiting bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case !waiting || !e.follows(key):
		e.waiters.remove(key)
	case !e.waiters.waiting[key]:
		e.waiters.waiting[key] = true
		// What it waits for may have failed during its diagnosis.
		if e.backlog.wanted[key] {
			e.waiters.due.add(key)
		}
	}
}
