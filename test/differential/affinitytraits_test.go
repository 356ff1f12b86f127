package differential

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/seeded"
)

func newTopologyKey(g generator) string {
	return seeded.Pick(g, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyZone, "pool")
}

func newSelector(g generator, app string) *metav1.LabelSelector {
	expression := metav1.LabelSelectorRequirement{Key: "app", Operator: metav1.LabelSelectorOpIn,
		Values: []string{app, seeded.Pick(g, apps...)}}
	switch g.IntN(25) {
	case 0:
		return nil
	case 1:
		return &metav1.LabelSelector{}
	case 2:
		expression.Operator = metav1.LabelSelectorOpNotIn
	case 3:
		expression.Operator, expression.Values = metav1.LabelSelectorOpExists, nil
	case 4, 5, 6:
	default:
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{expression}}
}

func newPodTerm(g generator, app string) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: newTopologyKey(g), LabelSelector: newSelector(g, app)}
	if g.Chance(20) {
		term.Namespaces = seeded.Pick(g, []string{otherNamespace}, []string{caseNamespace}, []string{caseNamespace, otherNamespace})
	}
	if g.since(namespaceSelectorSince, 20) {
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: seeded.Pick(g, nil, map[string]string{"team": "data"},
			map[string]string{"team": "sales"})}
	}
	if g.since(affinityLabelKeysSince, 20) && term.LabelSelector != nil {
		if g.Chance(70) {
			term.MatchLabelKeys = []string{seeded.Pick(g, "track", "pod-template-hash")}
		} else {
			term.MismatchLabelKeys = []string{"track"}
		}
	}
	return term
}

// peer gives the pod's own app more often than any other.
func (p *podBuilder) peer() string {
	return seeded.Pick(p.generator, p.pod.Labels["app"], seeded.Pick(p.generator, apps...))
}

func (p *podBuilder) podTerms() []corev1.PodAffinityTerm {
	terms := make([]corev1.PodAffinityTerm, seeded.Pick(p.generator, 1, 1, 1, 2))
	for i := range terms {
		terms[i] = newPodTerm(p.generator, p.peer())
	}
	return terms
}

func (p *podBuilder) podAffinity() {
	p.affinity().PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: p.podTerms()}
}

func (p *podBuilder) podAntiAffinity() {
	p.affinity().PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: p.podTerms()}
}

// spreadTooFewDomains asks for more domains than there are, so that every domain with a matching pod is full.
func (p *podBuilder) spreadTooFewDomains() {
	p.spread()
	c := &p.pod.Spec.TopologySpreadConstraints[0]
	c.LabelSelector, c.MatchLabelKeys = &metav1.LabelSelector{MatchLabels: map[string]string{"track": "stable"}}, nil
	if p.minor >= minDomainsSince && c.WhenUnsatisfiable == corev1.DoNotSchedule {
		c.MinDomains = new(int32(6))
	}
}

func (p *podBuilder) repelled() { p.pod.Labels["app"] = repelledApp }

func (p *podBuilder) spread() {
	for range seeded.Pick(p.generator, 1, 1, 2) {
		c := corev1.TopologySpreadConstraint{
			TopologyKey: newTopologyKey(p.generator), MaxSkew: seeded.Pick[int32](p.generator, 1, 1, 1, 2),
			WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: newSelector(p.generator, p.peer()),
		}
		if p.Chance(12) {
			c.TopologyKey = seeded.Pick(p.generator, "disk", "rack")
		}
		if p.Chance(10) {
			c.WhenUnsatisfiable = corev1.ScheduleAnyway
		} else if p.since(minDomainsSince, 25) {
			c.MinDomains = new(int32(p.Between(2, 4)))
		}
		if p.since(nodePoliciesSince, 25) {
			c.NodeAffinityPolicy = new(seeded.Pick(p.generator, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor))
		}
		if p.since(nodePoliciesSince, 25) {
			c.NodeTaintsPolicy = new(seeded.Pick(p.generator, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor))
		}
		if p.since(spreadLabelKeysSince, 25) && c.LabelSelector != nil {
			c.MatchLabelKeys = []string{seeded.Pick(p.generator, "track", "pod-template-hash")}
		}
		if spec := &p.pod.Spec; !slices.ContainsFunc(spec.TopologySpreadConstraints,
			func(other corev1.TopologySpreadConstraint) bool {
				return other.TopologyKey == c.TopologyKey && other.WhenUnsatisfiable == c.WhenUnsatisfiable
			}) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, c)
		}
	}
}
