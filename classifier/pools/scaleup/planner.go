package scaleup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/simulate"
)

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
		before := l.usage()
		l.pods++
		p.account(l, before)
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
func (f *Failure) lackOfMachine() bool { return f.Reason != NoAgent && f.Reason != Torn }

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
	if g.Doubt == nil && doubt != nil {
		g.Doubt, g.DoubtPool = doubt, chosen.Pool
	}
}

func (p *planner) add(v *Verdict) *Launch {
	for _, l := range slices.Backward(p.planned[max(0, len(p.planned)-maxTerms):]) {
		if p.topology.perNode == 0 && l.Pool == v.Pool && slices.Equal(l.Room(), v.choice.room) && slices.EqualFunc(l.verdict.sets, v.sets, labelSet.equal) {
			before := l.usage()
			l.Machines++
			p.account(l, before)
			return l
		}
	}
	l := &Launch{Pool: v.Pool, Machines: 1, verdict: *v, perMachine: cmp.Or(p.topology.perNode, simulate.MaxPods)}
	l.requests, l.packs = p.pod.Requests, p.topology.perNode == 0 && v.Pool.Model == nil
	p.account(l, usage{})
	for _, request := range p.pod.Requests {
		l.perMachine = min(l.perMachine, int(max(1, l.Room().Get(request.Name)/request.Value)))
	}
	p.scaler.Budget.Spend(stepsPerNode)
	l.Node = p.newNode(v, len(p.growth.Launches))
	p.planned, p.growth.Launches = append(p.planned, l), append(p.growth.Launches, l)
	return l
}

// account brings the pool's usage up to date after a change to a launch.
func (p *planner) account(l *Launch, before usage) {
	sum, now := p.added[l.Pool], l.usage()
	p.added[l.Pool] = usage{sum.least.Add(before.least, -1).Add(now.least, 1), sum.likely.Add(before.likely, -1).Add(now.likely, 1), sum.packs || now.packs}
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
	for _, set := range v.sets {
		keys = append(keys, set.key)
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
		_, madeUp := v.sets.get(canonical)
		if left := pool.left(v.sets, canonical); !left.empty() && (declared || madeUp || pool.WellKnown(canonical)) {
			node.Labels[key] = left.pick(cmp.Or(v.choice.machine.Labels[canonical], "linux"))
		}
	}
	node.Labels[corev1.LabelHostname] = node.Name
	return node
}
