package scaleup

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// demand is what a pod asks of a new node.
type demand struct {
	pod      fit.Pod
	attempts []attempt
	volumes  []fit.VolumeNeed
	// ignored is why Karpenter passes the pod over, whatever the pool.
	ignored *Failure
	// prefersNeighbours means that a soft spread or affinity, which is not modelled, can make Karpenter choose another pool.
	prefersNeighbours bool
}

// attempt is one of Karpenter's tries. When every pool fails, it gives up a term of the node affinity, or after those
// a preference, and tries them all again.
type attempt struct {
	required  []*fit.Requirement
	preferred []corev1.NodeSelectorRequirement
	// misread are the requirements that need a label, and that Karpenter merges into one that does not.
	misread []misreading
	// last is set for the only attempt that tolerates PreferNoSchedule.
	last bool
}

// maxTerms bounds the alternatives of a node affinity or a volume, and the preferences, that are tried.
const maxTerms = 16

// newDemand gives false for a pod that no new node could help, or for which no autoscaler starts one.
func newDemand(e *fit.Evaluator) (demand, bool) {
	pod := e.Pod
	volumes, mountable := e.VolumeNeeds()
	if !mountable || e.PinnedNode() != "" || len(pod.Spec.ResourceClaims) > 0 {
		return demand{}, false
	}
	d := demand{pod: pod, prefersNeighbours: prefersNeighbours(pod.Spec)}
	for _, volume := range volumes {
		volume.Terms = slices.DeleteFunc(slices.Clone(volume.Terms), fit.NamesNodes)
		if volume.Terms = volume.Terms[:min(len(volume.Terms), maxTerms)]; len(volume.Terms) == 0 {
			return demand{}, false
		}
		d.volumes = append(d.volumes, volume)
	}
	var selector []*fit.Requirement
	for _, r := range selectorOf(pod.Spec) {
		if r.Key == corev1.LabelHostname {
			return demand{}, false
		}
		selector = append(selector, &fit.Requirement{NodeSelectorRequirement: r})
	}
	terms := requiredTerms(pod.Spec)
	if !slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool { return !fit.NamesNodes(term) }) {
		return demand{}, false
	}
	preferences := preferencesOf(pod.Spec)
	for _, term := range terms[:min(len(terms), maxTerms)] {
		d.attempts = append(d.attempts, attempt{required: slices.Concat(selector, d.requirementsOf(term)), preferred: preferences[0]})
	}
	lastTerm := d.attempts[len(d.attempts)-1].required
	for _, preferred := range preferences[1:] {
		d.attempts = append(d.attempts, attempt{required: lastTerm, preferred: preferred})
	}
	d.attempts = append(d.attempts, attempt{required: lastTerm, last: true})
	for i, a := range d.attempts {
		d.attempts[i].misread = a.misreadings()
	}
	d.ignored = cmp.Or(d.ignored, d.optsOut())
	return d, true
}

// merged gives what the requirements and the preference together leave of a label.
func (a attempt) merged(key string) valueSet {
	left := anyValue
	for _, r := range a.required {
		if r.Key == key {
			left = left.intersect(newValueSet(r.NodeSelectorRequirement))
		}
	}
	for _, r := range a.preferred {
		if r.Key == key {
			left = left.intersect(newValueSet(r))
		}
	}
	return left
}

// contradictsItself reports whether the attempt needs a label for which it leaves no value.
func (a attempt) contradictsItself() bool {
	return slices.ContainsFunc(a.misreadings(), func(m misreading) bool { return m.merged.empty() })
}

// optsOut is for a first attempt that leaves no pool. Karpenter takes that for a wish to stay off its nodes, and makes
// no other. It is nil where the others would not help either, as the pools' own failures then say more.
func (d demand) optsOut() *Failure {
	leavesPools := func(a attempt) bool { return !a.merged(cluster.LabelNodePool).empty() }
	first := d.attempts[0]
	if leavesPools(first) || !slices.ContainsFunc(d.attempts, leavesPools) {
		return nil
	}
	var sofar attempt
	for _, r := range first.required {
		if sofar.required = append(sofar.required, r); r.Key == cluster.LabelNodePool && !leavesPools(sofar) {
			return ignoredFor(r)
		}
	}
	for _, r := range first.preferred {
		if sofar.preferred = append(sofar.preferred, r); r.Key == cluster.LabelNodePool && !leavesPools(sofar) {
			failure := ignoredFor(&fit.Requirement{NodeSelectorRequirement: r, Affinity: true})
			failure.Preferred = true
			return failure
		}
	}
	return nil
}

func ignoredFor(r *fit.Requirement) *Failure {
	return &Failure{Reason: Ignored, Cause: event.CauseSelector, Subject: r.String(), Requirement: r}
}

// requirementsOf also notes one that is about nodes' names.
func (d *demand) requirementsOf(term corev1.NodeSelectorTerm) []*fit.Requirement {
	var all []*fit.Requirement
	for i, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		requirement := &fit.Requirement{NodeSelectorRequirement: r, Affinity: true, Field: i >= len(term.MatchExpressions)}
		if requirement.Field || r.Key == corev1.LabelHostname {
			d.ignored = ignoredFor(requirement)
		}
		all = append(all, requirement)
	}
	return all
}

// preferencesOf gives the heaviest first, and ends with none at all.
func preferencesOf(spec *corev1.PodSpec) [][]corev1.NodeSelectorRequirement {
	var all [][]corev1.NodeSelectorRequirement
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		terms := slices.SortedStableFunc(slices.Values(spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution),
			func(a, b corev1.PreferredSchedulingTerm) int { return cmp.Compare(b.Weight, a.Weight) })
		for _, term := range terms[:min(len(terms), maxTerms)] {
			all = append(all, term.Preference.MatchExpressions)
		}
	}
	return append(all, nil)
}

func prefersNeighbours(spec *corev1.PodSpec) bool {
	a := spec.Affinity
	return a != nil && (a.PodAffinity != nil && a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution != nil ||
		a.PodAntiAffinity != nil && a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution != nil) ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable == corev1.ScheduleAnyway
		})
}

func (a attempt) without(key string) attempt {
	a.required = slices.DeleteFunc(slices.Clone(a.required), func(r *fit.Requirement) bool { return r.Key == key })
	a.preferred = slices.DeleteFunc(slices.Clone(a.preferred), func(r corev1.NodeSelectorRequirement) bool { return r.Key == key })
	return a
}

// allows reports whether the pod's selectors leave room for a node with these labels, whatever others it has.
func (d demand) allows(labels []corev1.NodeSelectorRequirement) bool {
	return slices.ContainsFunc(d.attempts, func(a attempt) bool {
		both := attempt{required: slices.Clone(a.required)}
		for _, label := range labels {
			both.required = append(both.required, &fit.Requirement{NodeSelectorRequirement: label})
		}
		return !both.contradictsItself()
	})
}
