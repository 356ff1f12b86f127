package scaleup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// doubtOffer is for a well-known label whose value the pool allows, and the catalogue may lack.
func (j *judge) doubtOffer(v *Verdict, a attempt) *Failure {
	p := v.Pool
	if left := p.left(v.sets, cluster.LabelCapacityType); p.Model == nil && left.within(oneOf(reserved)) {
		return unhealthy(NotOffered, reserved)
	}
	for _, set := range v.sets {
		allowed, declared := p.allows(set.key)
		if !p.WellKnown(set.key) || allowed.within(set.valueSet) || slices.ContainsFunc(set.values, isUnknownZone) || j.surelyOffered(v, set, declared && !allowed.open) {
			continue
		}
		asked := corev1.NodeSelectorRequirement{Key: set.key, Operator: corev1.NodeSelectorOpIn, Values: set.values}
		requirement := &fit.Requirement{NodeSelectorRequirement: asked}
		if at := slices.IndexFunc(a.required, func(r *fit.Requirement) bool { return p.canonical(r.Key) == set.key }); at >= 0 {
			requirement = a.required[at]
		} else if set.open {
			requirement.Operator, requirement.Values = corev1.NodeSelectorOpExists, nil
		}
		doubt := &Failure{
			Reason: NotOffered, Cause: event.CauseSelector, Subject: requirement.String(), Ineligible: true, Requirement: requirement,
			Blind: allowed.open && !set.open && !set.empty() && (set.key != corev1.LabelArchStable || !set.has("amd64") && !set.has("arm64")),
		}
		for _, volume := range j.volumes {
			if !slices.Contains(a.required, requirement) && slices.ContainsFunc(volume.Terms[0].MatchExpressions,
				func(r corev1.NodeSelectorRequirement) bool { return p.canonical(r.Key) == set.key }) {
				doubt.Reason, doubt.Cause, doubt.Subject, doubt.Of, doubt.Blind = OutOfReach, event.CausePVC, volume.Failure.Subject, volume.Failure, false
			}
		}
		return doubt
	}
	return nil
}

// surelyOffered takes a set that the pod has narrowed. listed means that the pool names its values one by one.
func (j *judge) surelyOffered(v *Verdict, set labelSet, listed bool) bool {
	switch {
	case set.key == cluster.LabelCapacityType:
		return set.has(OnDemand) || set.has(spot)
	case describesOffering(set.key):
		return listed || set.open || slices.ContainsFunc(j.scaler.View.NodeLabel(set.key).Values(), set.has) ||
			slices.ContainsFunc(j.scaler.Memory.gone(j.scaler.View.LastNodesOf(v.Pool.Name)), func(last *cluster.LastNode) bool { return set.has(last.Node.Labels[set.key]) })
	case v.choice.witness != nil:
		return true
	case set.key == corev1.LabelOSStable:
		return listed || set.has("linux")
	case set.key == corev1.LabelArchStable:
		return !v.Pool.listsModels(v.sets) && (set.has("amd64") || set.has("arm64"))
	default:
		// A value that the pool lists may still not go with what it lists for another label.
		return listed && !slices.ContainsFunc(v.Pool.typeKeys(v.sets), func(key string) bool { return key != set.key && key != corev1.LabelOSStable })
	}
}

// checkMinValues gives a failure where the pod leaves fewer instance types or families than the pool wants to choose from.
func (p *Pool) checkMinValues(sets labelSets) *Failure {
	for _, r := range p.Requirements {
		key := p.canonical(r.Key)
		if r.MinValues < 2 || !p.WellKnown(key) || describesOffering(key) || key == corev1.LabelOSStable {
			continue
		}
		for _, left := range []valueSet{p.left(sets, key), p.left(sets, corev1.LabelInstanceTypeStable)} {
			if !left.open && len(left.values) < r.MinValues {
				return tooFewValues(r)
			}
		}
	}
	return nil
}

func tooFewValues(r cluster.PoolRequirement) *Failure {
	return &Failure{Reason: TooFewValues, Cause: event.CauseSelector, Subject: r.Key, Ineligible: true, MinValues: r.MinValues}
}

// ampleCPUs is so much of a limit that it rules out few instance types.
const ampleCPUs = 64 * milli

// doubtMinValues is for a pod, or a limit, that rules out an unknown number of types.
func (j *judge) doubtMinValues(v *Verdict) *Failure {
	p := v.Pool
	for _, r := range p.Requirements {
		key := p.canonical(r.Key)
		if r.MinValues < 2 || describesOffering(key) {
			continue
		}
		narrows := slices.ContainsFunc(v.sets, func(set labelSet) bool {
			allowed, _ := p.allows(set.key)
			return p.WellKnown(set.key) && !describesOffering(set.key) && set.key != corev1.LabelOSStable && !allowed.within(set.valueSet)
		})
		limited := !p.unlimited && slices.ContainsFunc(p.Limits, func(limit cluster.Amount) bool {
			return limit.Name == corev1.ResourceCPU && limit.Value-p.Used.Get(limit.Name)-j.added[p].likely.Get(limit.Name) < ampleCPUs
		})
		if narrows || limited || !v.choice.ordinary || v.choice.machine.Capacity.Get(corev1.ResourceCPU) > usualCPUs[0]*milli || len(p.seen) == 0 {
			return tooFewValues(r)
		}
	}
	return nil
}
