package fit

import (
	"math"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
)

// OrderMatters reports whether the nodes that earlier replicas take can decide if later ones fit.
func (e *Evaluator) OrderMatters() bool {
	return e.DependsOnOtherPods() || len(e.filters.affinity.avoided) > 0 || len(e.Pod.Claims) > 0 || !e.filters.devices.skip()
}

// Place puts the pod on a node that fits and gives its record there, or nil if no node fits.
func (e *Evaluator) Place(name string, order Order) *cluster.Pod {
	if !e.passesPreFilter() || e.unplaceable && e.unplaceableAt == e.snapshot.generation() {
		return nil
	}
	var node *cluster.NodeInfo
	if e.filters.affinity.isFirstOfItsGroup() {
		node = e.inTightestDomain()
	} else {
		node = e.search.next(order, e.pinnedNode)
	}
	if node == nil || e.snapshot.budget.Exhausted() {
		// A pod with claims is tried again each time, as they can change while no pod comes or goes.
		e.unplaceable, e.unplaceableAt = len(e.Pod.Claims) == 0, e.snapshot.generation()
		return nil
	}
	return e.placeOn(node, name)
}

// inTightestDomain assumes the worst for a pod that its replicas must follow: the domain with the least room. What
// they could preempt counts as room.
func (e *Evaluator) inTightestDomain() *cluster.NodeInfo {
	fitting := slices.Collect(e.search.fitting(FirstFit, e.pinnedNode))
	hosts, preemptor := fitting, e.Preemptor()
	if len(fitting) > 1 && preemptor.Tries() {
		hosts = slices.Clone(hosts)
		for _, candidate := range preemptor.Candidates() {
			if !slices.Contains(fitting, candidate.Node) {
				hosts = append(hosts, candidate.Node)
			}
		}
		for i, node := range hosts {
			hosts[i] = node.Without(preemptor.Outranked(node)...)
		}
	}
	room := map[string]int{}
	for _, node := range hosts {
		e.snapshot.budget.Spend(e.filters.contentSteps)
		room[e.filters.affinity.wantedDomain(node)] += e.filters.resources.replicasThatFit(node)
	}
	var tightest *cluster.NodeInfo
	least := math.MaxInt
	for _, node := range fitting {
		if has := room[e.filters.affinity.wantedDomain(node)]; has < least {
			tightest, least = node, has
		}
	}
	return tightest
}

// PlaceAwayFrom is Place on any node but one.
func (e *Evaluator) PlaceAwayFrom(node, name string) *cluster.Pod {
	for _, other := range e.Fitting(2) {
		if other != node {
			return e.placeOn(e.snapshot.Node(other), name)
		}
	}
	return nil
}

// PlaceOn is Place on one node.
func (e *Evaluator) PlaceOn(node, name string) *cluster.Pod {
	if e.passesPreFilter() && (e.pinnedNode == "" || e.pinnedNode == node) {
		for found := range e.search.fitting(FirstFit, node) {
			return e.placeOn(found, name)
		}
	}
	return nil
}

func (e *Evaluator) placeOn(node *cluster.NodeInfo, name string) *cluster.Pod {
	pod := &cluster.Pod{PodInfo: e.Pod.PodInfo, Name: name, Node: node.Name, Ready: true}
	e.filters.reserve(pod, node)
	e.snapshot.add(pod)
	return pod
}

// Fitting names up to limit nodes that would take the pod now.
func (e *Evaluator) Fitting(limit int) []string {
	if !e.passesPreFilter() {
		return nil
	}
	var names []string
	for node := range e.search.fitting(FirstFit, e.pinnedNode) {
		names = append(names, node.Name)
		if len(names) == limit {
			break
		}
	}
	return names
}
