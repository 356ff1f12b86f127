// Package contest decides whether pods that want nodes at the same time get them, whatever the scheduler chooses.
//
// A pod is left Pending only if no node takes it once the others have settled. So it is sure of a node if the others
// cannot close all of its hosts, even by working together: by filling them, by anti-affinity and host ports, or by
// using up a spread's skew. What cannot be shown within a bounded search counts as not sure.
package contest

import (
	"math"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// Entrant is some like pods.
type Entrant struct {
	Pod   fit.Pod
	Count int
}

// Verdict is on one Entrant.
type Verdict struct {
	// Assured is how many of its pods surely get a node, by preemption if need be.
	Assured int
	// Hostless means that no node would take even one, whatever the others do.
	Hostless bool
	// Outranks has the pods that it may preempt. It is nil if all of it is sure without that.
	Outranks []*cluster.Pod
	// Scarce means that Assured holds only if the cluster has enough devices and volumes that any node can use.
	Scarce bool
	// Unknown has the kinds that the view lacks to tell.
	Unknown []string
	// Cause is what could keep the rest Pending, and Crowding has moves of the others that help to bring that about.
	Cause    event.Cause
	Crowding []Move
}

// Move gives one pod of an Entrant, which is named by its position, a node.
type Move struct {
	Entrant int
	Node    string
}

// Contest is valid until its view changes.
type Contest struct {
	view     *cluster.View
	entrants []*entrant
	pods     int
	space    *space
	// searched counts the steps of every search so far.
	searched int
}

type entrant struct {
	Entrant
	position  int
	requests  vector
	evaluator *fit.Evaluator
	budget    *fit.Budget
	scarce    bool
	// reach and verdict are worked out when they are first needed.
	reach   nodeSet
	verdict *Verdict
}

// New takes a view that has none of the entrants on a node.
func New(view *cluster.View, entrants []Entrant) *Contest {
	c := &Contest{view: view, space: newSpace(view, entrants)}
	for i, given := range entrants {
		e := &entrant{Entrant: given, position: i, requests: c.space.requestsOf(given.Pod.PodInfo), budget: new(fit.Budget)}
		e.evaluator = fit.NewSnapshot(view, e.budget).Evaluator(given.Pod)
		e.scarce = e.evaluator.Exposure().TakesScarce()
		c.entrants, c.pods = append(c.entrants, e), c.pods+given.Count
	}
	return c
}

// Judge takes an Entrant's position.
func (c *Contest) Judge(position int) Verdict {
	e := c.entrants[position]
	if e.verdict == nil {
		// Pods that follow each other in a circle are not sure.
		e.verdict = &Verdict{}
		verdict := c.judge(e)
		if verdict.Unknown = e.evaluator.Exposure().Unknown(); verdict.Unknown != nil || e.budget.Exhausted() {
			verdict.Assured, verdict.Hostless = 0, false
		}
		verdict.Scarce, e.verdict = e.scarce && !verdict.Hostless, &verdict
	}
	return *e.verdict
}

// Hosts gives the nodes that would take an Entrant's pod if it came first.
func (c *Contest) Hosts(position int) []*cluster.NodeInfo {
	return c.entrants[position].evaluator.Exposure().Hosts(math.MaxInt)
}

func (c *Contest) judge(e *entrant) Verdict {
	exposure, p := e.evaluator.Exposure(), newProof(c, e, false)
	// Each of the others closes one node at most, unless a rule spans several.
	if len(p.limits) == 0 && !exposure.LacksAnchor() && len(exposure.Hosts(c.pods)) == c.pods {
		return Verdict{Assured: e.Count}
	}
	hosts := c.Hosts(e.position)
	if e.reach == nil && !e.evaluator.DependsOnOtherPods() && !e.evaluator.Preemptor().Tries() && !e.budget.Exhausted() {
		// Nothing can open another node to it, which saves a second pass.
		e.reach = newNodeSet(c.view, hosts)
	}
	if len(hosts) == 0 && !c.reachOf(e).hasSome() {
		verdict := Verdict{Hostless: true, Cause: event.CauseNoNodes}
		if lead := e.evaluator.Report().Lead(); lead != nil {
			verdict.Cause = lead.Cause
		}
		return verdict
	}
	verdict := Verdict{Assured: p.assured(hosts)}
	if verdict.Assured == e.Count {
		return verdict
	}
	verdict.Crowding = p.crowding
	verdict.Cause = p.cause(hosts)
	outranksOthers := slices.ContainsFunc(c.entrants, func(other *entrant) bool { return other.Pod.Priority < e.Pod.Priority })
	if preemptor := e.evaluator.Preemptor(); preemptor.Tries() || outranksOthers && preemptor.Allowed() {
		hosts = append(hosts, exposure.HostsByPreemption()...)
		for _, node := range hosts {
			verdict.Outranks = append(verdict.Outranks, preemptor.Outranked(node)...)
		}
		verdict.Assured = max(verdict.Assured, newProof(c, e, true).assured(hosts))
	}
	return verdict
}

func (c *Contest) reachOf(e *entrant) nodeSet {
	if e.reach == nil {
		nodes := e.evaluator.Exposure().Reach()
		if e.budget.Exhausted() {
			nodes = c.view.Nodes()
		}
		e.reach = newNodeSet(c.view, nodes)
	}
	return e.reach
}

// nodeSet has a bit for each node's position.
type nodeSet []uint64

func newNodeSet(view *cluster.View, nodes []*cluster.NodeInfo) nodeSet {
	set := make(nodeSet, len(view.Nodes())/64+1)
	for _, node := range nodes {
		set[node.Position()/64] |= 1 << (node.Position() % 64)
	}
	return set
}

func (s nodeSet) has(node *cluster.NodeInfo) bool {
	return s[node.Position()/64]&(1<<(node.Position()%64)) != 0
}

func (s nodeSet) hasSome() bool { return s.overlaps(s) }

func (s nodeSet) overlaps(other nodeSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}
