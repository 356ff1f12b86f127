package fit

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// VolumeNeed is what one of a pod's claims asks of a node that does not exist yet.
type VolumeNeed struct {
	// Failure is that of a node which meets none of the Terms.
	Failure *Failure
	Terms   []corev1.NodeSelectorTerm
}

// VolumeNeeds gives false if no new node could serve the pod's claims.
func (e *Evaluator) VolumeNeeds() ([]VolumeNeed, bool) {
	if len(e.Pod.Claims) == 0 {
		return nil, true
	}
	claims := resolveClaims(e.snapshot, e.Pod.PodInfo)
	var needs []VolumeNeed
	for _, bound := range claims.bound {
		failure := volumeFailure(FilterVolumeBinding, schedmsg.ReasonVolumeNodeAffinity, bound.claim)
		failure.Volume = bound.volume
		needs = append(needs, VolumeNeed{failure, reach(bound.volume)})
	}
	for _, claim := range claims.delayed {
		need, class := VolumeNeed{Failure: volumeFailure(FilterVolumeBinding, schedmsg.ReasonNoVolumeToBind, claim)}, claims.storage.class(claim)
		if Provisions(class) {
			need.Terms = allowedTopologies(class)
		} else {
			for _, volume := range claims.storage.matching(claim) {
				need.Terms = append(need.Terms, reach(volume)...)
			}
		}
		if claim.SelectedNode != "" || need.Terms == nil {
			return nil, false
		}
		needs = append(needs, need)
	}
	return needs, len(claims.failures) == 0
}

// reach gives one empty term for a volume that every node can use.
func reach(volume *cluster.Volume) []corev1.NodeSelectorTerm {
	if volume.Affinity != nil && len(volume.Affinity.NodeSelectorTerms) > 0 {
		return volume.Affinity.NodeSelectorTerms
	}
	var term corev1.NodeSelectorTerm
	labels := ZoneLabels(volume)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		term.MatchExpressions = append(term.MatchExpressions, in(key, labels[key]))
	}
	return []corev1.NodeSelectorTerm{term}
}

func allowedTopologies(class *cluster.StorageClass) []corev1.NodeSelectorTerm {
	terms := make([]corev1.NodeSelectorTerm, max(1, len(class.Topologies)))
	for i, topology := range class.Topologies {
		for _, e := range topology.MatchLabelExpressions {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, in(e.Key, e.Values...))
		}
	}
	return terms
}

func in(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

// Topology is a spread, an affinity or an anti-affinity with its present counts.
type Topology struct {
	// Failure says which of them it is. Its Subject is the topology key.
	Failure *Failure
	// Pods is by domain. It belongs to the Evaluator.
	Pods map[string]int
	// CountsItself means that each replica adds to Pods.
	CountsItself bool
}

// Topologies gives all that tie the pod's place to those of other pods.
func (e *Evaluator) Topologies() []Topology {
	var all []Topology
	affinity := e.filters.affinity
	for _, t := range affinity.wanted {
		all = append(all, Topology{t.failure, t.pods, affinity.wantsSelf})
	}
	for _, t := range affinity.avoided {
		all = append(all, Topology{t.failure, t.pods, t.matches(e.Pod.PodInfo)})
	}
	for _, d := range affinity.existing {
		all = append(all, Topology{Failure: d.failure, Pods: d.pods})
	}
	for _, c := range e.filters.spread.constraints {
		all = append(all, Topology{c.skewed, c.pods, c.self == 1})
	}
	return all
}

// SharedPort gives one of a pod's host ports that another pod needs too.
func SharedPort(pod, other *cluster.PodInfo) (cluster.HostPort, bool) {
	for _, port := range pod.HostPorts {
		if slices.ContainsFunc(other.HostPorts, func(taken cluster.HostPort) bool { return portsConflict(&port, &taken) }) {
			return port, true
		}
	}
	return cluster.HostPort{}, false
}

// NamesNodes reports whether a term allows only nodes of given names. Drivers of local volumes have keys of their own.
func NamesNodes(term corev1.NodeSelectorTerm) bool {
	byName := func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator == corev1.NodeSelectorOpIn && (r.Key == "metadata.name" ||
			slices.ContainsFunc([]string{"/hostname", "/node", "/nodename"}, func(end string) bool { return strings.HasSuffix(r.Key, end) }))
	}
	return slices.ContainsFunc(term.MatchExpressions, byName) || slices.ContainsFunc(term.MatchFields, byName)
}
