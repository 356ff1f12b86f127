package scaleup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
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
}

// Room gives what one of the machines has for pods.
func (l *Launch) Room() cluster.Resources { return l.verdict.choice.room }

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

// Added gives what the launches take of each pool's limits.
func (g Growth) Added() map[*Pool]cluster.Resources {
	added := map[*Pool]cluster.Resources{}
	for _, l := range g.Launches {
		added[l.Pool] = added[l.Pool].Add(l.Takes(l.Machines), 1)
	}
	return added
}

// Records gives the nodes, and Karpenter's pools with those in use, for a view in which the next workload is to come after this one.
func (g Growth) Records() []cluster.Object {
	var records []cluster.Object
	for _, l := range g.Launches {
		records = append(records, l.Node)
	}
	for pool, added := range g.Added() {
		if record := *pool.NodePool; pool.Model == nil {
			record.Used = slices.Clone(record.Used).Add(added, 1)
			records = append(records, &record)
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
		j := s.newJudge(g.Outcome.Stuck, g.Added())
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

// planner is one pass of an autoscaler over the replicas.
type planner struct {
	*judge
	growth   *Growth
	verdicts []*Verdict
	// planned are the launches of this pass.
	planned []*Launch
}

// plan reports whether it launched anything.
func (p *planner) plan(pods int) bool {
	// The others have a failure that no planned pod changes.
	open := slices.DeleteFunc(slices.Clone(p.verdicts), func(v *Verdict) bool { return len(v.Failures) > 0 })
	for ; pods > 0 && len(p.growth.Launches) < maxSimulatedNodes && p.scaler.Budget.Spend(stepsPerRequirement); pods-- {
		l := p.withRoom()
		if l == nil {
			l = p.launch(open)
		}
		if l == nil {
			break
		}
		l.pods++
		p.topology.record(l.Pool, l.verdict.sets)
	}
	for _, l := range p.planned {
		l.Node.Allocatable = cluster.Resources(nil).Add(l.Room(), int64(l.Machines))
		// Two machines with room for a pod and a half do not hold three.
		slots := int64(l.Machines*l.perMachine) - l.Node.Allocatable.Get(corev1.ResourcePods)
		l.Node.Allocatable = l.Node.Allocatable.Add(cluster.Resources{{Name: corev1.ResourcePods, Value: slots}}, 1)
	}
	return p.planned != nil && !p.scaler.Budget.Exhausted()
}

// withRoom gives a machine of this pass that takes one more pod, or nil.
func (p *planner) withRoom() *Launch {
	for _, l := range slices.Backward(p.planned[max(0, len(p.planned)-maxTerms):]) {
		if l.pods < l.Machines*l.perMachine {
			if _, failure, _ := p.topology.place(l.Pool, l.verdict.sets, p.attempts[l.verdict.attempt].required); failure == nil {
				return l
			}
		}
	}
	return nil
}

// launch adds a machine of the pool that Karpenter would choose. Where the API cannot tell whether that pool has one,
// it takes the next that surely does, and names both.
func (p *planner) launch(open []*Verdict) *Launch {
	var accepting []*Verdict
	for _, v := range open {
		if v.Pool.outOfLimits(p.pod.Requests, p.added[v.Pool]) {
			*v = Verdict{Pool: v.Pool, judge: p.judge}
			continue
		}
		*v = p.pool(v.Pool, untilFailure)
		if len(v.Failures) == 0 || v.Captures() {
			accepting = append(accepting, v)
		}
		if len(v.Failures) == 0 && v.Doubt == nil && v.attempt == 0 && v.Pool.Model == nil && !p.prefersNeighbours {
			break
		}
	}
	slices.SortStableFunc(accepting, func(a, b *Verdict) int { return cmp.Compare(a.attempt, b.attempt) })
	if len(accepting) == 0 || accepting[0].Captures() {
		return nil
	}
	sure := slices.IndexFunc(accepting, func(v *Verdict) bool { return v.Doubt == nil || v.Captures() || !v.Doubt.lackOfMachine() })
	chosen := accepting[0]
	if sure >= 0 && !accepting[sure].Captures() {
		chosen = accepting[sure]
	} else if at := slices.IndexFunc(accepting, func(v *Verdict) bool { return !v.Captures() && v.Doubt != nil && !v.Doubt.Blind }); at >= 0 {
		chosen = accepting[at]
	}
	// cluster-autoscaler's choice among groups is up to its expander.
	if sure >= 0 && chosen.Pool.Model == nil && !p.prefersNeighbours {
		accepting = accepting[:sure+1]
	}
	p.note(chosen, accepting)
	return p.add(chosen)
}

// lackOfMachine reports whether Karpenter would go on to the next pool if the doubt came true.
func (f *Failure) lackOfMachine() bool { return f.Reason != NoAgent }

func (p *planner) note(chosen *Verdict, possible []*Verdict) {
	g := p.growth
	for _, v := range slices.Concat([]*Verdict{chosen}, possible) {
		if !slices.Contains(g.Pools, v.Pool.Name) && len(g.Pools) < event.MaxNames {
			g.Pools = append(g.Pools, v.Pool.Name)
		}
	}
	doubt := chosen.Doubt
	if together := p.topology.together; together != nil && g.Outcome.Unplaced > 1 {
		doubt = cmp.Or(doubt, &Failure{Reason: NoDomain, Cause: together.Cause, Subject: together.Subject, Of: together})
	}
	if r := p.torn; r != nil && slices.ContainsFunc(p.scaler.Pools, func(pool *Pool) bool {
		return pool.Model == nil && pool.Offer(r.Key) == "" && !pool.WellKnown(r.Key)
	}) {
		doubt = cmp.Or(doubt, &Failure{Reason: Torn, Cause: event.CauseSelector, Subject: r.String(), Requirement: r})
	}
	if g.Doubt == nil && doubt != nil {
		g.Doubt, g.DoubtPool = doubt, chosen.Pool
	}
}

func (p *planner) add(v *Verdict) *Launch {
	p.added[v.Pool] = p.added[v.Pool].Add(v.choice.machine.Capacity, 1)
	for _, l := range slices.Backward(p.planned[max(0, len(p.planned)-maxTerms):]) {
		if p.topology.perNode == 0 && l.Pool == v.Pool && slices.Equal(l.Room(), v.choice.room) && slices.EqualFunc(l.verdict.sets, v.sets, labelSet.equal) {
			l.Machines++
			return l
		}
	}
	l := &Launch{Pool: v.Pool, Machines: 1, verdict: *v, perMachine: cmp.Or(p.topology.perNode, simulate.MaxPods)}
	for _, request := range p.pod.Requests {
		l.perMachine = min(l.perMachine, int(max(1, l.Room().Get(request.Name)/request.Value)))
	}
	p.scaler.Budget.Spend(stepsPerNode)
	l.Node = p.newNode(v, len(p.growth.Launches))
	p.planned, p.growth.Launches = append(p.planned, l), append(p.growth.Launches, l)
	return l
}

func (s labelSet) equal(other labelSet) bool {
	return s.key == other.key && s.within(other.valueSet) && other.within(s.valueSet)
}

// newNode has the labels that the pod, its volumes and its topology go by, under the keys that they use.
func (p *planner) newNode(v *Verdict, serial int) *cluster.Node {
	pool := v.Pool
	node := &cluster.Node{
		Name: fmt.Sprintf("%s%06d", simulatedPrefix, len(p.scaler.View.Nodes())+maxSimulatedNodes+serial), Taints: pool.Taints,
		Labels: map[string]string{},
	}
	maps.Copy(node.Labels, pool.Labels)
	keys := append(pool.keys(), corev1.LabelOSStable)
	for _, r := range p.attempts[v.attempt].required {
		keys = append(keys, r.Key)
	}
	for _, rule := range p.topology.rules {
		keys = append(keys, rule.Failure.Subject)
	}
	for _, volume := range p.volumes {
		for _, term := range volume.Terms {
			for _, r := range term.MatchExpressions {
				keys = append(keys, r.Key)
			}
		}
	}
	for _, key := range keys {
		canonical := pool.canonical(key)
		_, declared := pool.allows(canonical)
		if left := pool.left(v.sets, canonical); !left.empty() && (declared || pool.WellKnown(canonical)) {
			node.Labels[key] = left.pick(cmp.Or(v.choice.machine.Labels[canonical], "linux"))
		}
	}
	node.Labels[corev1.LabelHostname] = node.Name
	return node
}
