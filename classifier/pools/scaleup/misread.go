package scaleup

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// misreading is a requirement, and what the attempt as a whole leaves of its label: nothing, or all but some values.
// Karpenter takes the first for DoesNotExist and the second for NotIn.
type misreading struct {
	*fit.Requirement
	merged valueSet
}

func (m misreading) failure() *Failure {
	return &Failure{Reason: Torn, Cause: event.CauseSelector, Subject: m.String(), Requirement: m.Requirement, Contradicted: m.merged.empty()}
}

// maxMerged bounds the requirements that are held against each other.
const maxMerged = 64

// misreadings gives the first of each label.
func (a attempt) misreadings() (all []misreading) {
	for _, r := range a.required[:min(len(a.required), maxMerged)] {
		if newValueSet(r.NodeSelectorRequirement).allowsAbsence() || slices.ContainsFunc(all, func(m misreading) bool { return m.Key == r.Key }) {
			continue
		}
		if merged := a.merged(r.Key); merged.readAsOptional() {
			all = append(all, misreading{r, merged})
		}
	}
	return all
}

// misread follows Karpenter where it takes a custom label that the pod needs for an optional one. It gives what is left
// of the attempt to judge.
func (v *Verdict) misread(a attempt) attempt {
	p := v.Pool
	for i, m := range a.misread {
		if p.Model != nil || p.WellKnown(m.Key) {
			continue
		}
		switch allowed, declared := p.allows(m.Key); {
		case !declared && !m.merged.empty():
			// It makes up a value for the node.
			v.sets = v.sets.with(m.Key, m.merged)
		case !declared, allowed.readAsOptional() && allowed.intersect(m.merged).empty():
			v.torn, a = cmp.Or(v.torn, &a.misread[i]), a.without(m.Key)
		}
	}
	return a
}

// doubtMisreading is for a node that lacks a label which Karpenter takes for optional. If that node has room, Karpenter
// counts on it, and never asks a pool.
func (j *judge) doubtMisreading(v *Verdict) *Failure {
	for _, a := range j.attempts[:v.attempt+1] {
		for _, m := range a.misread {
			nodes, placement := j.scaler.View.EquivalenceClasses(m.Key).Samples, fit.NewPlacement(j.pod.Spec)
			if v.Pool.Model == nil && j.scaler.Budget.Spend(len(nodes)) && slices.ContainsFunc(nodes, func(node *cluster.NodeInfo) bool {
				_, has := node.Labels[m.Key]
				return !has && !Simulated(node.Name) && placement.Tolerates(node.Node)
			}) {
				return m.failure()
			}
		}
	}
	return nil
}

// servedByChance is for a node that Karpenter starts by mistake, and that may meet another term of the node affinity.
// It narrows the verdict to such a node, and gives the doubt.
func (j *judge) servedByChance(v *Verdict) *Failure {
	if v.torn == nil || len(v.Failures) > 0 {
		return nil
	}
	for _, a := range j.attempts {
		sets, possible := v.sets.with(v.torn.Key, valueSet{}), j.scaler.Budget.Spend(stepsPerRequirement*len(a.required))
		for i := 0; possible && i < len(a.required); i++ {
			sets, possible = v.Pool.narrow(sets, a.required[i].NodeSelectorRequirement)
		}
		if possible {
			doubt := v.torn.failure()
			v.sets, v.torn = sets, nil
			return doubt
		}
	}
	return nil
}
