package scaleup

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

const (
	// maxRounds bounds the turns that the autoscaler and the scheduler take.
	maxRounds = 8
	// maxSimulatedNodes bounds the records. Like machines share one, unless the pods must be on different nodes.
	maxSimulatedNodes = 1000
	stepsPerNode      = 500
)

// Growth is what the autoscalers do for a workload, and how it fares then.
type Growth struct {
	Outcome simulate.Outcome
	// Launches is empty if no pool starts a node.
	Launches []*Launch
	// Pools names those that would start the nodes, and any that might get there first.
	Pools []string
	// Doubt is about the first launch that is not sure, which is in DoubtPool.
	Doubt     *Failure
	DoubtPool *Pool
	// Verdicts are on a pod that still has no node. There are none if a new node would not help it.
	Verdicts []*Verdict
}

// Launch is like machines of one pool.
type Launch struct {
	Pool     *Pool
	Machines int
	// Node stands for them all in the simulation, and has the room that they have for our pods.
	Node *cluster.Node

	verdict Verdict
	// pods are those planned on it, and perMachine is how many a machine takes.
	pods, perMachine int
	requests         cluster.Resources
	// packs means that the autoscaler may put the pods on fewer, larger machines.
	packs bool
}

// Room gives what one of the machines has for pods.
func (l *Launch) Room() cluster.Resources { return l.verdict.choice.room }

// Packed gives what its pods request, if the autoscaler may put them on fewer and larger machines. It is nil otherwise.
func (l *Launch) Packed() cluster.Resources {
	if !l.packs {
		return nil
	}
	return cluster.Resources(nil).Add(l.requests, int64(l.pods))
}

// Takes gives what so many machines like these take of a limit.
func (l *Launch) Takes(machines int) cluster.Resources {
	return cluster.Resources(nil).Add(l.verdict.choice.machine.Capacity, int64(machines))
}

// Headroom is what a limit needs on top of the machines, so that a type which the pool is known to have fits in it.
func (l *Launch) Headroom() cluster.Resources {
	var more cluster.Resources
	if c := l.verdict.choice; c.witness != nil {
		more = slices.Clone(c.witness.Capacity).Add(c.machine.Capacity, -1)
	}
	return slices.DeleteFunc(more, func(amount cluster.Amount) bool { return amount.Value < 0 })
}

// Records gives the nodes and the pools' new use, for a view in which the next workload is to come after this one.
func (s *Scaler) Records(g Growth) []cluster.Object {
	var records []cluster.Object
	for _, l := range g.Launches {
		// Only the last of the machines has room to spare.
		node, before := *l.Node, (l.Machines-1)*l.perMachine
		node.Allocatable = slices.Clone(l.Room()).Add(l.requests, int64(before))
		records = append(records, &node)
	}
	status := s.groups.status()
	for pool, added := range usages(g.Launches) {
		if record := *pool.NodePool; pool.Model == nil {
			record.Used = slices.Clone(record.Used).Add(added.least, 1)
			records = append(records, &record)
		} else if status != nil {
			status = new(*status)
			status.Groups = slices.Clone(status.Groups)
			status.Groups[slices.Index(status.Groups, *pool.Group)].Target += int(added.likely.Get(cluster.ResourceNodes))
			records = append(records, status)
		}
	}
	return records
}

// Grow lets the autoscalers start nodes for the pods that a simulation has left without one, until every replica has
// a node or no pool will add another.
func (s *Scaler) Grow(w *simulate.Workload, change simulate.Change, outcome simulate.Outcome) Growth {
	g := Growth{Outcome: outcome}
	// A rollout goes on in the room that its old pods leave, so it may need far fewer nodes than it has replicas to go.
	batch := 1
	for range maxRounds {
		j := s.newJudge(g.Outcome.Stuck, usages(g.Launches))
		if j == nil {
			return g
		}
		pods, before := max(1, g.Outcome.Unplaced), g.Outcome
		if alike := j.replicasAlike(w); alike > 0 {
			pods = min(pods, alike)
		}
		if before.OldPodsRemain {
			pods, batch = min(pods, batch), 4*batch
		}
		p := planner{judge: j, growth: &g, verdicts: j.verdicts()}
		if !p.plan(pods) {
			g.Verdicts = p.verdicts
			return g
		}
		grown := change
		grown.AddNodes = slices.Clone(change.AddNodes)
		for _, l := range g.Launches {
			grown.AddNodes = append(grown.AddNodes, l.Node)
		}
		g.Outcome = w.Run(grown)
		if !g.Outcome.Placed && !progressed(before, g.Outcome) && !before.OldPodsRemain {
			return Growth{Outcome: outcome}
		}
	}
	return g
}

// replicasAlike counts the replicas whose own volumes are where the pod's is. It is zero if it has none of its own.
func (j *judge) replicasAlike(w *simulate.Workload) int {
	volumes := w.ReplicaVolumes()
	for _, need := range j.volumes {
		if own := need.Failure.Volume; slices.Contains(volumes, own) {
			place := fit.Location(own)
			alike := slices.DeleteFunc(volumes, func(other *cluster.Volume) bool { return fit.Location(other) != place })
			return max(1, len(alike)/len(w.Controller.ClaimTemplates))
		}
	}
	return 0
}

func progressed(before, after simulate.Outcome) bool {
	return after.Placed || after.Unplaced < before.Unplaced || len(after.Pods) > len(before.Pods) ||
		after.Stuck == nil && after.Rejected != nil
}
