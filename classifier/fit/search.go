package fit

import (
	"iter"

	"github.com/unpend/unpend/classifier/cluster"
)

// Order is a way to choose among nodes that fit. The scheduler's scores are not modelled, so where the choice can
// matter, a caller tries them all.
type Order int

// The orders.
const (
	RoundRobin Order = iota
	FirstFit
	LastFit
)

// nodeSearch finds the nodes that fit. It skips those that it can rule out, so that placing many replicas does not
// take a full pass for each.
type nodeSearch struct {
	snapshot *Snapshot
	filters  *pipeline
	// cursor is where RoundRobin goes on.
	cursor int
	// classVerdicts has, during one pass, the verdict on each equivalence class that is ruled out.
	classVerdicts []verdict
	// ruledOut counts, for each order, the nodes at its start that fail until a pod is removed. It is valid while the
	// number of pods that the Snapshot has removed is ruledOutAt.
	ruledOut   [LastFit + 1]int
	ruledOutAt int
	// preemptions is by node. A node that changes is another copy.
	preemptions map[*cluster.NodeInfo]*Preemption
}

// next gives the node for the next replica, or nil.
func (s *nodeSearch) next(order Order, pinnedNode string) *cluster.NodeInfo {
	for node := range s.fitting(order, pinnedNode) {
		s.cursor = node.Position() + 1
		return node
	}
	return nil
}

// start gives the position of the first node to evaluate, the direction from there, and the number of nodes to go.
func (s *nodeSearch) start(order Order, pinnedNode string) (at, step, count int) {
	if removed := len(s.snapshot.removed); s.ruledOutAt != removed {
		s.ruledOut, s.ruledOutAt = [len(s.ruledOut)]int{}, removed
	}
	first, count := s.snapshot.span(pinnedNode)
	switch {
	case count <= 1:
		return first, 1, count
	case order == RoundRobin:
		return s.cursor, 1, count
	case order == LastFit:
		return count - 1 - s.ruledOut[order], -1, count - s.ruledOut[order]
	default:
		return s.ruledOut[order], 1, count - s.ruledOut[order]
	}
}

// fitting yields the nodes that would take the pod. The Snapshot must not change meanwhile.
func (s *nodeSearch) fitting(order Order, pinnedNode string) iter.Seq[*cluster.NodeInfo] {
	return func(yield func(*cluster.NodeInfo) bool) {
		snapshot, budget, classes := s.snapshot, s.snapshot.budget, s.filters.static.classes
		at, step, count := s.start(order, pinnedNode)
		s.classVerdicts = append(s.classVerdicts[:0], make([]verdict, len(classes.Samples))...)
		budget.Spend(len(s.classVerdicts) / (scannedPerStep * scannedPerStep))
		openClasses := len(s.classVerdicts)
		// allRuledOut holds while every node since the order's start fails until a pod is removed.
		allRuledOut := pinnedNode == "" && order != RoundRobin
		for ; count > 0 && (openClasses > 0 || snapshot.edited != nil); at, count = at+step, count-1 {
			if at == len(snapshot.nodes) {
				at = 0
			}
			if count%scannedPerStep == 0 {
				budget.Spend(1)
			}
			// An edited node no longer belongs to its class.
			edited := snapshot.edited != nil && snapshot.edited[at]
			found := s.classVerdicts[classes.At(at)]
			if edited || found == fitsNode {
				if budget.Exhausted() {
					return
				}
				node := snapshot.at(at)
				found = failsUntilRemoval
				var wholeClass bool
				if budget.Spend(s.filters.contentSteps) && !s.filters.resources.lacks(node) {
					found, wholeClass = s.filters.fits(node)
				}
				if found == fitsNode && !yield(node) {
					return
				}
				if wholeClass && !edited {
					s.classVerdicts[classes.At(at)] = found
					openClasses--
				}
			}
			allRuledOut = allRuledOut && found == failsUntilRemoval
			if allRuledOut {
				s.ruledOut[order]++
			}
		}
	}
}
