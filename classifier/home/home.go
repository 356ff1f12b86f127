// Package home finds the nodes and pools that a pod belongs on. A fix brings the pod to them, or makes room there.
//
// Of the nodes that meet the pod's selector, affinity, volumes and devices, its home is those that no lasting taint
// reserves, and those that are reserved for it. If that leaves none, they are all candidates. Home stays home while it
// is full, cordoned, unhealthy, being replaced or, as far as the view remembers, scaled to zero.
package home

import (
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/taints"
)

// Home is a report's groups of nodes that the pod belongs on.
type Home struct {
	// Groups is closest first, and empty if no node meets what the pod asks for.
	Groups []*fit.Group
	// Candidates means that all are reserved, and nothing shows for which of them the pod was meant.
	Candidates bool
	// Tied means that the pod can only go to nodes that exist, so that a new one would not help.
	Tied bool
	// Lost is the last node at home, if it has left the cluster and only reserved ones remain. Groups is then empty.
	Lost *cluster.Node
	// Pools is empty until WithPools has added them.
	Pools Pools

	// elsewhere means that open nodes are ruled out by a volume's zone alone.
	elsewhere bool
	tenant    Tenant
	report    *fit.Report
}

// Find also sorts the report, so that its closest nodes are those at home.
func Find(tenant Tenant, report *fit.Report) Home {
	tenant.Tolerations = report.Evaluator.Pod.Spec.Tolerations
	h := Home{tenant: tenant, report: report}
	var reserved, otherZones []*fit.Group
	for _, group := range report.Groups {
		switch {
		case !tenant.Budget.Spend(len(group.Failures)):
			return Home{tenant: tenant, report: report}
		case group.Eligible() && h.Welcomes(group):
			h.Groups = append(h.Groups, group)
		case group.Eligible():
			reserved = append(reserved, group)
		case onlyInWrongZone(group) && h.Welcomes(group):
			otherZones = append(otherZones, group)
		}
	}
	closest := h.Groups
	switch {
	case h.Groups != nil:
		// Nodes that are not beside the pods which it must be near are further away than full ones that are.
		slices.SortStableFunc(h.Groups, func(a, b *fit.Group) int { return cmp.Compare(affinityFailures(a), affinityFailures(b)) })
	case otherZones != nil:
		// A volume's zone alone makes no reserved node a candidate.
		closest, h.elsewhere = otherZones, true
	case reserved != nil:
		reserved = workersIfAny(reserved)
		if closest = h.taintedSince(reserved); len(closest) == 0 {
			closest, h.Lost = h.likeliest(reserved), h.lostNode()
		}
		// The cause is to be the taint that a fix can tolerate.
		slices.SortStableFunc(closest, func(a, b *fit.Group) int { return cmp.Compare(h.strictness(a), h.strictness(b)) })
		if h.Lost == nil {
			h.Groups, h.Candidates = closest, true
		}
	}
	report.MoveToFront(closest)
	h.Tied = tied(report, h.Groups)
	return h
}

// workersIfAny leaves out the control plane, unless the pod asks for it by leaving no other node.
func workersIfAny(groups []*fit.Group) []*fit.Group {
	workers := slices.DeleteFunc(slices.Clone(groups), func(group *fit.Group) bool { return group.ControlPlane })
	if len(workers) == 0 {
		return groups
	}
	return workers
}

// taintedSince gives the nodes that were open to the workload until somebody tainted them.
func (h Home) taintedSince(reserved []*fit.Group) []*fit.Group {
	return slices.DeleteFunc(slices.Clone(reserved), func(group *fit.Group) bool {
		return group.ControlPlane || slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool {
			return f.Taint != nil && h.tenant.reserves(f.Taint) && !h.tenant.cameLater(group.Nodes[0].Node, f.Taint)
		})
	})
}

// likeliest gives the nodes that a toleration may have been meant for or, without any, all of them.
func (h Home) likeliest(reserved []*fit.Group) []*fit.Group {
	meant := slices.DeleteFunc(slices.Clone(reserved), func(group *fit.Group) bool {
		return group.ControlPlane || !h.tenant.mayBelong(group.Nodes[0].Node)
	})
	if len(meant) == 0 {
		return reserved
	}
	return meant
}

// strictness is highest for nodes whose lasting taints may never be tolerated, and next for those with a special job.
func (h Home) strictness(group *fit.Group) taints.Policy {
	strictest := taints.WithWarning
	for _, f := range group.Failures {
		if f.Taint != nil && h.tenant.reserves(f.Taint) {
			strictest = max(strictest, h.tenant.Taints.Lookup(f.Taint).Policy)
		}
	}
	return strictest
}

// lostNode gives the latest node at home to have left since the workload was created. Only the view's history shows one.
func (h Home) lostNode() *cluster.Node {
	view, pod := h.tenant.View, h.report.Evaluator.Pod
	placement := sync.OnceValue(func() fit.Placement { return fit.NewPlacement(pod.Spec) })
	for _, seen := range slices.Backward(view.History.Nodes.Recent(h.tenant.Now)) {
		node := seen.Before
		if seen.Seen <= h.tenant.Created {
			break
		}
		if seen.After != nil || view.Node(node.Name) != nil || !h.tenant.Budget.Spend(pod.Spec.Size()) {
			continue
		}
		lacks := func(request cluster.Amount) bool { return node.Allocatable.Get(request.Name) < request.Value }
		outOfReach := func(claim string) bool {
			volume := view.VolumeOf(pod.Namespace, claim)
			return volume != nil && !fit.Reaches(volume, node)
		}
		if !slices.ContainsFunc(pod.Requests, lacks) && placement().Selects(node) && h.tenant.Belongs(node) &&
			!slices.ContainsFunc(pod.Claims, outOfReach) {
			return node
		}
	}
	return nil
}

// Has reports whether a group is at home, or a candidate.
func (h Home) Has(group *fit.Group) bool { return slices.Contains(h.Groups, group) }

// Welcomes reports whether a group would be home if it met what the pod asks for.
func (h Home) Welcomes(group *fit.Group) bool {
	if len(group.Failures) > 0 && group.ControlPlane && fit.HasWorker(h.tenant.View) {
		return false
	}
	return !group.Has(event.CauseTaint) || h.tenant.Belongs(group.Nodes[0].Node)
}

// Includes reports whether a node of one of the Groups is home. It is not if only a keyless toleration lets the pod on it.
func (h Home) Includes(node *cluster.Node) bool { return h.Candidates || h.tenant.Belongs(node) }

// TooSmall reports whether there is a home, and none of its nodes or pools could hold the pod even with only its DaemonSets.
func (h Home) TooSmall() bool {
	if slices.ContainsFunc(h.Pools.Own, func(v *scaleup.Verdict) bool { return !v.Has(scaleup.TooLarge) }) {
		return false
	}
	requests := h.report.Evaluator.Pod.Requests
	readers := make([]cluster.ResourceReader, len(requests))
	for i, request := range requests {
		readers[i] = cluster.NewResourceReader(request.Name)
	}
	holds := func(node *cluster.NodeInfo) bool {
		for i, request := range requests {
			if readers[i].Size(node) < request.Value {
				return false
			}
		}
		return h.tenant.Budget.Spend(len(node.Pods)) && node.EmptyRoom().Covers(requests)
	}
	return len(h.Groups)+len(h.Pools.Own) > 0 && !slices.ContainsFunc(h.Groups, func(group *fit.Group) bool {
		return !h.tenant.Budget.Spend(len(group.Nodes)*len(requests)) || slices.ContainsFunc(group.Nodes, holds)
	})
}

func onlyInWrongZone(group *fit.Group) bool {
	return !slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool {
		return f.Ineligible && (f.Volume == nil || fit.ZoneLabels(f.Volume) == nil)
	})
}

func affinityFailures(group *fit.Group) (count int) {
	for _, failure := range group.Failures {
		if failure.Reason == schedmsg.ReasonPodAffinity {
			count++
		}
	}
	return count
}

func tied(report *fit.Report, home []*fit.Group) bool {
	pod := report.Evaluator.Pod
	_, byHostname := pod.Spec.NodeSelector[corev1.LabelHostname]
	if byHostname || pod.Owner.Kind == cluster.KindDaemonSet || report.Evaluator.PinnedNode() != "" || NamesNodes(fit.RequiredNodeAffinity(pod.Spec)) {
		return true
	}
	view := report.Evaluator.Snapshot().View()
	for _, name := range pod.Claims {
		if volume := view.VolumeOf(pod.Namespace, name); volume != nil && NamesNodes(volume.Affinity) {
			return true
		}
	}
	// A DaemonSet's pod would be on a new node too.
	anchor := report.Evaluator.Anchor(corev1.LabelHostname)
	return len(home) > 0 && anchor != nil && anchor.Owner.Kind != cluster.KindDaemonSet
}

// NamesNodes reports whether every term allows only nodes of given names.
func NamesNodes(selector *corev1.NodeSelector) bool {
	return selector != nil && len(selector.NodeSelectorTerms) > 0 &&
		!slices.ContainsFunc(selector.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool { return !fit.NamesNodes(term) })
}
