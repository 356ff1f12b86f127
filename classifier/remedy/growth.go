package remedy

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// grow simulates a change, and lets the autoscalers start nodes for the pods that it leaves without one. It also gives
// the outcome without those nodes.
func (t *trials) grow(p Plan, change simulate.Change) (scaleup.Growth, simulate.Outcome) {
	plain := t.workload.Run(change)
	return t.scaler.With(p.Get(ChangePool).Pool, p.Get(RaisePoolLimit).Pool).Grow(t.workload, change, plain), plain
}

// attempt keeps simulated nodes out of a failed one, as no further change can be about them.
func (t *trials) attempt(cause event.Cause, p Plan) Attempt {
	growth, plain := t.grow(p, t.change(p))
	a := Attempt{Cause: cause, Plan: p, Outcome: growth.Outcome, Growth: growth}
	if growth.Outcome.Stuck != nil {
		a.Outcome = plain
	}
	return a
}

// nodes names some that exist and would take the pods. Where new ones are needed, no other has room left.
func (a Attempt) nodes() []string {
	if len(a.Growth.Launches) == 0 {
		return slices.DeleteFunc(a.Outcome.Nodes(), scaleup.Simulated)
	}
	names := slices.DeleteFunc(a.Outcome.Room(0), scaleup.Simulated)
	return names[:min(len(names), event.MaxNames)]
}

// Demand is what one pool must add for the workload and its rivals.
type Demand struct {
	Machines int
	// Takes is what they take of its limits, and Headroom is what makes sure that the last of them fits in those.
	Takes, Headroom cluster.Resources
	Rivals          int
}

// rivalSlots and machinesPerSlot bound the room that rivals are given, and so the size of a pod that counts as one.
const (
	rivalSlots      = 64
	machinesPerSlot = 16
)

// demandOn counts the rivals' machines as half used, as each may be the next size up from what its pods request.
func (t *trials) demandOn(pool *scaleup.Pool, a Attempt) (d Demand) {
	var first *scaleup.Launch
	for _, l := range a.Growth.Launches {
		if l.Pool != pool {
			continue
		}
		if first == nil {
			first = l
		}
		d.Machines, d.Takes, d.Headroom = d.Machines+l.Machines, d.Takes.Add(l.Takes(l.Machines), 1), l.Headroom()
	}
	if first == nil || pool.Limits == nil {
		return d
	}
	room := slot{node: first.Node, free: cluster.Resources(nil).Add(first.Room(), machinesPerSlot)}
	if pool.Model != nil {
		room.free = first.Room()
	}
	rivals := t.rivals().contest(slices.Repeat([]slot{room}, rivalSlots), concession{tolerated: a.Plan.Get(Tolerate).Taints}, true)
	if d.Rivals = rivals.waiting; d.Rivals > 0 {
		machines := max(1, 2*rivals.nodesFilled(first.Room())-1)
		if pool.Model != nil {
			machines = min(machines, d.Rivals)
		}
		d.Machines, d.Takes = d.Machines+machines, d.Takes.Add(first.Takes(machines), 1)
	}
	return d
}

// shareLimits sizes a raised limit, and counts the rivals for any other.
func (t *trials) shareLimits(a Attempt, against *competition) Attempt {
	var done []*scaleup.Pool
	for _, l := range a.Growth.Launches {
		pool := l.Pool
		if slices.Contains(done, pool) {
			continue
		}
		done = append(done, pool)
		demand := t.demandOn(pool, a)
		against.rivals = max(against.rivals, demand.Rivals)
		if raise := a.Plan.Get(RaisePoolLimit); raise.Resize != nil && raise.Pool.Pool.Name == pool.Name {
			a.Plan = a.Plan.with(raise.Resize(demand))
		} else if demand.Rivals > 0 && slices.ContainsFunc(pool.Limits, func(limit cluster.Amount) bool {
			return cluster.Sum(pool.Used.Get(limit.Name), demand.Takes.Get(limit.Name)) > limit.Value
		}) {
			against.lost = &simulate.Outcome{}
		}
	}
	return a
}

// changesPoolInVain reports whether the plan edits a pool that then starts no node.
func (a Attempt) changesPoolInVain() bool {
	return slices.ContainsFunc(a.Plan, func(c Change) bool {
		return c.Needless || c.Pool.Pool != nil && !slices.ContainsFunc(a.Growth.Launches, func(l *scaleup.Launch) bool { return l.Pool.Name == c.Pool.Pool.Name })
	})
}

// describeGrowth says who starts the nodes that a fix relies on.
func describeGrowth(g scaleup.Growth) string {
	if len(g.Launches) == 0 {
		return ""
	}
	pool := g.Launches[0].Pool
	text := pool.Autoscaler() + " then adds to the " + words.Pick(len(g.Pools), "pool ", "pools ") + words.Some(g.Pools, len(g.Pools), 3) +
		", and the cloud must still deliver the machines."
	return words.Sentences(text, FromMemory(pool))
}

// FromMemory says of a pool without nodes that its labels, taints and size may be out of date. It is empty for any other.
func FromMemory(pool *scaleup.Pool) string {
	if pool.Remembered == 0 {
		return ""
	}
	return "The pool " + pool.Name + " has no node, so it is judged from memory of its last one, seen on " +
		pool.Remembered.Time().Format("2006-01-02") + "."
}

// JSONPatchSteps changes an object by a JSON patch, and undoes that by another.
func JSONPatchSteps(key cluster.Key, body, undo []Operation) Steps {
	return patchSteps(key, event.PatchJSON, Encode(body), Encode(undo))
}
