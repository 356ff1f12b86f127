package fit

import (
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// sharedInput is what a filter that serves all replicas of a pod is made from.
type sharedInput struct {
	snapshot *Snapshot
	pod      Pod
	static   *staticFilters
}

// pipeline runs the filters of filterTable on one node at a time. The replicas of a pod share one.
type pipeline struct {
	budget *Budget
	static *staticFilters
	// shared has, by Filter, the checkers that serve every replica.
	shared []checker
	// These are some of them, which also answer other questions.
	ports     *ports
	resources *resources
	spread    *spread
	affinity  *podAffinity
	devices   *devices
	// contentSteps and topologySteps are the fixed cost of one node.
	contentSteps, topologySteps int

	// active has the checkers of the current pass, in the scheduler's order. topology and contents divide them.
	active, topology, contents []checker
	// scratch saves an allocation for each node.
	scratch []*Failure
}

func newPipeline(snapshot *Snapshot, pod Pod) *pipeline {
	in := &sharedInput{snapshot: snapshot, pod: pod, static: newStaticFilters(snapshot, pod.Spec)}
	p := &pipeline{budget: snapshot.budget, static: in.static, shared: make([]checker, len(filterTable))}
	for i := range filterTable {
		if row := &filterTable[i]; row.shared != nil {
			p.shared[row.filter] = row.shared(in)
		}
	}
	p.ports, p.resources = p.shared[FilterPorts].(*ports), p.shared[FilterResources].(*resources)
	p.spread, p.affinity = p.shared[FilterSpread].(*spread), p.shared[FilterPodAffinity].(*podAffinity)
	p.devices = p.shared[FilterDevices].(*devices)
	p.contentSteps = p.resources.steps()
	p.topologySteps = 2 * (len(p.spread.constraints) + len(p.affinity.wanted) + len(p.affinity.avoided))
	return p
}

// start begins a pass for one replica. It leaves out the filters that have nothing to check.
func (p *pipeline) start(claims *podClaims) {
	p.active, p.topology, p.contents = p.active[:0], p.topology[:0], p.contents[:0]
	for i := range filterTable {
		row := &filterTable[i]
		c := p.shared[row.filter]
		if row.perPod != nil && len(claims.found) > 0 {
			c = row.perPod(claims)
		}
		if c == nil || c.skip() {
			continue
		}
		p.active = append(p.active, c)
		if row.reads == domainContents {
			p.topology = append(p.topology, c)
		} else {
			p.contents = append(p.contents, c)
		}
	}
}

// run gives a node's failures of some checkers. The result is valid until the next call.
func (p *pipeline) run(checkers []checker, node *cluster.NodeInfo) []*Failure {
	failures := p.scratch[:0]
	for _, c := range checkers {
		failures = c.check(failures, node)
	}
	p.scratch = failures
	return failures
}

// verdict says whether a node fits, and if not, what could change that.
type verdict uint8

const (
	fitsNode verdict = iota
	// failsForNow can end when another pod gets a node, and failsUntilRemoval only when one leaves its node.
	failsForNow
	failsUntilRemoval
)

// fits stops at the first stage that fails a node, and then also reports whether that rules out the node's whole
// equivalence class. The stages that can do so come first.
func (p *pipeline) fits(node *cluster.NodeInfo) (found verdict, wholeClass bool) {
	p.budget.Spend(2 + p.topologySteps)
	if failures := p.static.of(node).failures; len(failures) > 0 {
		return verdictOf(failures[:1]), !p.static.dependsOnNames()
	}
	if failures := p.run(p.topology, node); len(failures) > 0 {
		return verdictOf(failures[:1]), p.static.classifiesBy(failures[0].Subject)
	}
	// Allocating devices costs far more than all else, and comes last.
	contents := p.contents
	if last := len(contents) - 1; contents[last] == p.devices {
		if failures := p.run(contents[:last], node); len(failures) > 0 {
			return verdictOf(failures), false
		}
		contents = contents[last:]
	}
	return verdictOf(p.run(contents, node)), false
}

func verdictOf(failures []*Failure) verdict {
	for _, f := range failures {
		if f.Filter.row().staysFailed ||
			f.Reason == schedmsg.ReasonPodAntiAffinity || f.Reason == schedmsg.ReasonExistingAntiAffinity {
			return failsUntilRemoval
		}
	}
	if len(failures) > 0 {
		return failsForNow
	}
	return fitsNode
}

// reserve lets the filters take what the pod needs on the node that it was given.
func (p *pipeline) reserve(pod *cluster.Pod, node *cluster.NodeInfo) {
	for _, c := range p.active {
		if r, reserves := c.(reserver); reserves {
			r.reserve(pod, node)
		}
	}
}
