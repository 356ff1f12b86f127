package fit

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
)

// Exposure says how other pods, by getting their nodes first, can keep an Evaluator's pod from getting one.
type Exposure struct{ evaluator *Evaluator }

// Exposure gives that of this pod.
func (e *Evaluator) Exposure() Exposure { return Exposure{e} }

// Hosts gives up to limit nodes that would take the pod, or would once other pods have evened out its skew or given it
// one to follow.
func (x Exposure) Hosts(limit int) []*cluster.NodeInfo { return x.hosts(limit, x.LacksAnchor()) }

// HostsByPreemption gives the other nodes that would, without their pods of lower priority.
func (x Exposure) HostsByPreemption() (nodes []*cluster.NodeInfo) {
	defer x.relax(x.LacksAnchor())()
	for _, candidate := range x.evaluator.Preemptor().Candidates() {
		nodes = append(nodes, candidate.Node)
	}
	return nodes
}

// Reach gives every node that the pod could end up on, whatever other pods come.
func (x Exposure) Reach() (nodes []*cluster.NodeInfo) {
	e := x.evaluator
	if !e.Preemptor().Tries() || !e.passesPreFilter() {
		return x.hosts(math.MaxInt, true)
	}
	for node := range e.snapshot.Nodes() {
		if len(e.filters.static.of(node).failures) == 0 && (!e.filters.devices.skip() || node.Allocatable.Covers(e.Pod.Requests)) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (x Exposure) hosts(limit int, anyDomain bool) (nodes []*cluster.NodeInfo) {
	e := x.evaluator
	defer x.relax(anyDomain)()
	if !e.passesPreFilter() {
		return nil
	}
	for node := range e.search.fitting(FirstFit, e.pinnedNode) {
		if nodes = append(nodes, node); len(nodes) == limit {
			break
		}
	}
	return nodes
}

func (x Exposure) relax(anyDomain bool) (restore func()) {
	filters := x.evaluator.filters
	filters.spread.anySkew, filters.affinity.anyDomain = true, anyDomain
	return func() { filters.spread.anySkew, filters.affinity.anyDomain = false, false }
}

// Skew is a constraint of topology spread.
type Skew struct {
	TopologyKey string
	// Pods has the count of every domain that counts.
	Pods map[string]int
	// Max is maxSkew, and Self is 1 if the pod itself counts.
	Max, Self int
	// TooFewDomains is for minDomains, which then holds the global minimum at zero.
	TooFewDomains bool
	Counts        func(*cluster.PodInfo) bool
}

// Skews gives the pod's constraints.
func (x Exposure) Skews() (skews []Skew) {
	s := x.evaluator.filters.spread
	for _, c := range s.constraints {
		skews = append(skews, Skew{
			TopologyKey: c.TopologyKey, Pods: c.pods, Max: int(c.MaxSkew), Self: c.self,
			TooFewDomains: len(c.pods) < int(ptr.Deref(c.MinDomains, 1)), Counts: func(pod *cluster.PodInfo) bool { return s.selects(c, pod) },
		})
	}
	return skews
}

// RepelledBy gives the topology keys by which another pod would keep this one out of its domain. A host port counts as
// the host name's.
func (x Exposure) RepelledBy(other *cluster.PodInfo) (keys []string) {
	pod, a := x.evaluator.Pod.PodInfo, x.evaluator.filters.affinity
	if len(pod.HostPorts) > 0 {
		if _, shared := SharedPort(pod, other); shared {
			keys = append(keys, corev1.LabelHostname)
		}
	}
	if pod.MayAvoid(other.Namespace) {
		for _, t := range a.avoided {
			if t.matches(other) {
				keys = append(keys, t.topologyKey)
			}
		}
	}
	if other.MayAvoid(pod.Namespace) {
		for _, term := range a.termsAgainstPod(other) {
			keys = append(keys, term.TopologyKey)
		}
	}
	if len(keys) > 1 {
		return sortedSet(keys)
	}
	return keys
}

// LacksAnchor reports whether the pod has an affinity, and no pod on a node meets it.
func (x Exposure) LacksAnchor() bool { return x.evaluator.filters.affinity.lacksAnchor() }

// Follows reports whether another pod meets its affinity.
func (x Exposure) Follows(other *cluster.PodInfo) bool {
	return x.evaluator.filters.affinity.wants(other)
}

// FollowedDomain is equal for the nodes that one such pod would open to it.
func (x Exposure) FollowedDomain(node *cluster.NodeInfo) string {
	return x.evaluator.filters.affinity.wantedDomain(node)
}

// TakesScarce reports whether the pod needs devices, or a volume that is yet to be chosen from a limited supply.
func (x Exposure) TakesScarce() bool {
	e := x.evaluator
	return !e.filters.devices.skip() || len(e.Pod.Claims) > 0 && slices.ContainsFunc(resolveClaims(e.snapshot, e.Pod.PodInfo).delayed, func(claim *cluster.Claim) bool {
		class := e.snapshot.storage.class(claim)
		return !Provisions(class) || reportsCapacity(e.snapshot.view, class)
	})
}

// Unknown gives the kinds that the filters need and the view lacks.
func (x Exposure) Unknown() []string {
	_, missingKinds := x.evaluator.preFilter()
	return missingKinds
}
