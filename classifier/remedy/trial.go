package remedy

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
)

// trials simulates plans, alone and against the rivals.
type trials struct {
	workload *simulate.Workload
	tenant   home.Tenant
	scaler   *scaleup.Scaler
	// found is the cache of rivals.
	found *rivals
}

func (t *trials) rivals() *rivals {
	if t.found == nil {
		t.found = findRivals(t.workload, t.tenant)
	}
	return t.found
}

// change gives what a plan does to the cluster.
func (t *trials) change(p Plan) simulate.Change {
	change := simulate.Change{
		Nodes: p.editedNodes(t.workload.View), Rollout: p.Get(ChangeRollout).Rollout,
		LiftQuota: p.Has(RaiseQuota), ReplaceStuck: needsPodsDeleted(t.workload, p),
	}
	if p.editsSpec() {
		change.Edit = p.editSpec
	}
	for _, c := range p {
		if c.Simulate != nil {
			c.Simulate(&change)
		}
	}
	return change
}

// with simulates a change after the rivals have taken their nodes.
func (t *trials) with(change simulate.Change, c contest) simulate.Outcome {
	change.Put = slices.Concat(change.Put, c.placed)
	return t.workload.Run(change)
}

// competition is how a plan that works alone fares against the rivals.
type competition struct {
	// rivals counts the pods that wait for the same room. crowded means that it will not hold them and ours.
	rivals  int
	crowded bool
	// lost is set if some of our pods are then left without a node.
	lost *simulate.Outcome
	// midRollout means that some fit as soon as one of our old pods has stopped. Where they land then cannot be foreseen.
	midRollout bool
	// pools start nodes for those of our pods whose room the rivals take.
	pools []string
}

// compete lets the rivals go first. Those that would need a fix of their own go first only if they have waited longer,
// so that the same room is not promised twice, and yet is promised to somebody.
func (t *trials) compete(p Plan, alone simulate.Outcome) competition {
	same := concession{tolerated: p.Get(Tolerate).Taints, lowered: p.Get(LowerRequests).Amounts}
	change := t.change(p)
	opensRoom := len(change.Nodes) > 0 || same.tolerated != nil || same.lowered != nil || p.Has(ChangeRollout) || alone.Restarts > 0
	if !opensRoom || t.rivals().pods == 0 {
		return competition{}
	}
	slots := t.slots(slices.DeleteFunc(alone.Room(t.rivals().pods), scaleup.Simulated), change)
	if len(slots) == 0 {
		return competition{}
	}
	all := t.rivals().contest(slots, same, false)
	if all.waiting == 0 {
		return competition{}
	}
	// Pending pods of an old template can take nodes that the change opens, and then a rollout needs more than its replicas.
	oldPodsCompete := len(change.Nodes) > 0 && (change.Edit != nil || slices.ContainsFunc(t.workload.Unscheduled(), t.workload.Outdated))
	if !oldPodsCompete && t.amplyHolds(all, alone) {
		return competition{rivals: all.waiting, crowded: all.unplaced > 0}
	}
	crowded := change
	crowded.Put = slices.Concat(change.Put, all.placed)
	growth, outcome := t.grow(p, crowded)
	if !outcome.Placed && growth.Outcome.Placed && growth.Doubt == nil {
		return competition{rivals: all.waiting, pools: growth.Pools}
	}
	result := competition{rivals: all.waiting, crowded: all.unplaced > 0 || !outcome.Placed}
	result.midRollout = alone.Restarts > 0 && len(change.Nodes) == 0 && t.rivals().contest(slots, concession{}, false).waiting > 0
	if outcome.Placed {
		return result
	}
	if ahead := t.rivals().contest(slots, same, true); ahead.waiting < all.waiting {
		outcome = t.with(change, ahead)
	}
	if !outcome.Placed {
		result.lost = &outcome
	}
	return result
}

// amplyHolds spares a simulation where only requests matter, and the rivals leave room for every replica at once. Room
// that old pods must first give up does not count, as the rollout may stall before they do.
func (t *trials) amplyHolds(c contest, alone simulate.Outcome) bool {
	pod, plain := alone.PlainPod()
	return plain && alone.Restarts == 0 && c.holds(pod.Requests) >= alone.Wanted && !slices.ContainsFunc(c.placed, func(rival cluster.Object) bool {
		return rival.(*cluster.Pod).MayAvoid(t.workload.Namespace)
	})
}

// slots gives the named nodes as they are after a change, with those that it edits first.
func (t *trials) slots(names []string, change simulate.Change) []slot {
	var edited, others []slot
	for _, name := range names {
		node := t.workload.View.Node(name)
		room := node.Room()
		s := slot{node: node.Node, free: room, before: node.Node, freeBefore: room}
		if change.Rollout != nil || change.Edit != nil || change.Rollback != nil {
			// Old pods may then stop before new ones start, and anyone may take their place.
			for _, pod := range node.Pods {
				if pod.Namespace == t.workload.Namespace && t.workload.Objects.Has(pod) {
					s.free = slices.Clone(s.free).Add(pod.Requests, 1)
				}
			}
		}
		if at := slices.IndexFunc(change.Nodes, func(n *cluster.Node) bool { return n.Name == name }); at >= 0 {
			s.node = change.Nodes[at]
			edited = append(edited, s)
		} else {
			others = append(others, s)
		}
	}
	return append(edited, others...)
}
