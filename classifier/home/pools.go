package home

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/taints"
)

// Pools is the part of a home that an autoscaler could add. Every verdict in it has a failure.
type Pools struct {
	// Own are at home, or candidates. Closest begins with them, and goes on with the nearest of the others.
	Own, Closest []*scaleup.Verdict
	// Behind is the one that would have added to the nodes at home. It may be nil.
	Behind *scaleup.Verdict
	// Lead means that the first of Closest gives the cause, and not a node.
	Lead bool
}

// WithPools takes the verdicts on a pod for which no pool starts a node. It keeps the closest few, judged in full.
func (h Home) WithPools(verdicts []*scaleup.Verdict, few int) Home {
	if len(verdicts) == 0 || h.Tied {
		return h
	}
	var open, reserved, otherZones, ineligible []*scaleup.Verdict
	for _, v := range verdicts {
		switch {
		case v.Pool.MayBeGone() && len(h.Groups) > 0 && !h.Candidates:
		case v.Eligible() && (h.WelcomesPool(v) || h.adds(v)):
			open = append(open, v)
		case v.Eligible():
			reserved = append(reserved, v)
		case !slices.ContainsFunc(v.Failures, func(f *scaleup.Failure) bool { return f.Ineligible && f.Reason != scaleup.OutOfReach }) &&
			h.WelcomesPool(v):
			otherZones = append(otherZones, v)
		default:
			ineligible = append(ineligible, v)
		}
	}
	switch open = closest(open, few); {
	case open != nil || otherZones != nil && (h.Candidates || h.Lost != nil):
		if h.Pools.Own, h.Lost = open, nil; h.Candidates {
			h.Groups, h.Candidates = nil, false
		}
	case reserved != nil && otherZones == nil && !h.elsewhere && (h.Candidates || len(h.Groups) == 0):
		h.addCandidates(reserved, few)
	}
	reserved = slices.DeleteFunc(reserved, func(v *scaleup.Verdict) bool { return slices.Contains(h.Pools.Own, v) })
	slices.SortStableFunc(ineligible, func(a, b *scaleup.Verdict) int {
		return cmp.Or(fit.TrueFirst(h.adds(a), h.adds(b)), cmp.Compare(len(a.Failures), len(b.Failures)))
	})
	rest := slices.Concat(otherZones, ineligible, reserved)
	if len(h.Groups)+len(h.Pools.Own) > 0 && (len(ineligible) == 0 || !h.adds(ineligible[0])) {
		rest = slices.Concat(otherZones, reserved, ineligible)
	}
	h.Pools.Closest = slices.Concat(h.Pools.Own, rest[:min(len(rest), few-len(h.Pools.Own))])
	if h.tenant.Budget.Exhausted() || len(h.Pools.Closest) == 0 {
		h.Pools = Pools{}
		return h
	}
	if first := h.Pools.Closest[0]; h.Pools.Own != nil && !h.Candidates || h.adds(first) {
		h.Pools.Behind = first
	}
	h.Pools.Lead = h.poolLeads()
	return h
}

// closest judges the likeliest pools in full. One that Karpenter keeps choosing in vain comes first, and one that is not
// meant to grow comes last.
func closest(verdicts []*scaleup.Verdict, few int) (best []*scaleup.Verdict) {
	order := func(a, b *scaleup.Verdict) int {
		return cmp.Or(fit.TrueFirst(a.Captures(), b.Captures()), fit.TrueFirst(!a.Has(scaleup.Static), !b.Has(scaleup.Static)),
			fit.TrueFirst(!a.Has(scaleup.TooLarge), !b.Has(scaleup.TooLarge)), cmp.Compare(len(a.Failures), len(b.Failures)))
	}
	slices.SortStableFunc(verdicts, order)
	for _, v := range verdicts {
		if v.Complete(); len(v.Failures) > 0 {
			best = append(best, v)
		}
		if len(best) == few {
			break
		}
	}
	slices.SortStableFunc(best, order)
	return best
}

// addCandidates is for a pod that finds every node and pool reserved.
func (h *Home) addCandidates(reserved []*scaleup.Verdict, few int) {
	if h.Lost != nil && h.Lost.Labels[cluster.LabelNodePool] == "" {
		return
	}
	meant := slices.DeleteFunc(slices.Clone(reserved), func(v *scaleup.Verdict) bool { return !h.tenant.mayBelong(nodeOf(v)) })
	nodesMeant := func(group *fit.Group) bool { return h.tenant.mayBelong(group.Nodes[0].Node) }
	switch {
	case len(meant) > 0:
		reserved = meant
		h.Groups = slices.DeleteFunc(h.Groups, func(group *fit.Group) bool { return !nodesMeant(group) })
	case slices.ContainsFunc(h.Groups, nodesMeant):
		return
	}
	h.Groups = slices.DeleteFunc(h.Groups, func(group *fit.Group) bool { return group.ControlPlane })
	// The cause is to be a taint that a fix can tolerate.
	strictness := map[*scaleup.Verdict]taints.Policy{}
	for _, v := range reserved {
		strictness[v] = h.poolStrictness(v)
	}
	byStrictness := func(a, b *scaleup.Verdict) int { return cmp.Compare(strictness[a], strictness[b]) }
	slices.SortStableFunc(reserved, byStrictness)
	h.Pools.Own = closest(slices.Clone(reserved[:min(len(reserved), few)]), few)
	slices.SortStableFunc(h.Pools.Own, byStrictness)
	h.Candidates, h.Lost = true, nil
}

func (h Home) poolStrictness(v *scaleup.Verdict) taints.Policy {
	strictest := taints.WithWarning
	for _, f := range v.Failures {
		if f.Taint != nil && h.tenant.reserves(f.Taint) {
			strictest = max(strictest, h.tenant.Taints.Lookup(f.Taint).Policy)
		}
	}
	return strictest
}

func (h Home) poolLeads() bool {
	pool := h.Pools.Closest[0]
	switch {
	case len(h.report.Groups) == 0:
		return true
	case h.Pools.Own != nil && len(h.Groups) == 0:
		return true
	case h.Pools.Own != nil && h.Candidates:
		return cmp.Or(cmp.Compare(h.poolStrictness(pool), h.strictness(h.Groups[0])), cmp.Compare(len(pool.Failures), len(h.Groups[0].Failures))) < 0
	case h.Pools.Own != nil:
		// Full nodes are the normal state of a cluster that autoscales.
		return h.Groups[0].Lead() != nil && h.Groups[0].Lead().Cause == event.CauseResource
	case len(h.Groups) > 0 || h.Lost != nil || pool.Eligible():
		return false
	}
	nodes := h.report.Groups[0]
	unmet := 0
	for _, f := range nodes.Failures {
		if f.Ineligible || f.Cause == event.CauseTaint || nodes.ControlPlane {
			unmet++
		}
	}
	return nodes.Eligible() || len(pool.Failures) <= unmet
}

// WelcomesPool reports whether a pool would be home if it met what the pod asks for.
func (h Home) WelcomesPool(v *scaleup.Verdict) bool {
	return len(v.Pool.Taints) == 0 || h.tenant.Belongs(nodeOf(v))
}

// adds reports whether the closest nodes at home are the pool's.
func (h Home) adds(v *scaleup.Verdict) bool {
	return len(h.Groups) > 0 && !h.Candidates && h.Groups[0].Nodes[0].Labels[cluster.LabelNodePool] == v.Pool.Name
}

func nodeOf(v *scaleup.Verdict) *cluster.Node { return &cluster.Node{Taints: v.Pool.Taints} }
