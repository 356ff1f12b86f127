package differential

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func newTopologyKey(d dice) string {
	return pick(d, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyZone, "pool")
}

func newSelector(d dice, app string) *metav1.LabelSelector {
	expression := metav1.LabelSelectorRequirement{Key: "app", Operator: metav1.LabelSelectorOpIn, Values: []string{app, pick(d, apps...)}}
	switch d.IntN(25) {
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

func newPodTerm(d dice, app string) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{TopologyKey: newTopologyKey(d), LabelSelector: newSelector(d, app)}
	if d.chance(20) {
		term.Namespaces = pick(d, []string{abroad}, []string{home}, []string{home, abroad})
	}
	if d.since(22, 20) {
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: pick(d, nil, map[string]string{"team": "data"}, map[string]string{"team": "sales"})}
	}
	if d.since(31, 20) && term.LabelSelector != nil {
		if d.chance(70) {
			term.MatchLabelKeys = []string{pick(d, "track", "pod-template-hash")}
		} else {
			term.MismatchLabelKeys = []string{"track"}
		}
	}
	return term
}

// peer gives the pod's own app more often than any other.
func (p *draft) peer() string { return pick(p.dice, p.pod.Labels["app"], pick(p.dice, apps...)) }

func (p *draft) podTerms() []corev1.PodAffinityTerm {
	terms := make([]corev1.PodAffinityTerm, pick(p.dice, 1, 1, 1, 2))
	for i := range terms {
		terms[i] = newPodTerm(p.dice, p.peer())
	}
	return terms
}

func (p *draft) podAffinity() {
	p.affinity().PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: p.podTerms()}
}

func (p *draft) podAntiAffinity() {
	p.affinity().PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: p.podTerms()}
}

// spreadThin asks for more domains than there are, so that every domain with a matching pod is full.
func (p *draft) spreadThin() {
	p.spread()
	c := &p.pod.Spec.TopologySpreadConstraints[0]
	c.LabelSelector, c.MatchLabelKeys = &metav1.LabelSelector{MatchLabels: map[string]string{"track": "stable"}}, nil
	if p.minor >= 27 && c.WhenUnsatisfiable == corev1.DoNotSchedule {
		c.MinDomains = new(int32(6))
	}
}

func (p *draft) unwelcome() { p.pod.Labels["app"] = unwelcome }

func (p *draft) spread() {
	for range pick(p.dice, 1, 1, 2) {
		c := corev1.TopologySpreadConstraint{
			TopologyKey: newTopologyKey(p.dice), MaxSkew: pick[int32](p.dice, 1, 1, 1, 2),
			WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: newSelector(p.dice, p.peer()),
		}
		if p.chance(12) {
			c.TopologyKey = pick(p.dice, "disk", "rack")
		}
		if p.chance(10) {
			c.WhenUnsatisfiable = corev1.ScheduleAnyway
		} else if p.since(27, 25) {
			c.MinDomains = new(int32(p.between(2, 4)))
		}
		if p.since(26, 25) {
			c.NodeAffinityPolicy = new(pick(p.dice, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor))
		}
		if p.since(26, 25) {
			c.NodeTaintsPolicy = new(pick(p.dice, corev1.NodeInclusionPolicyIgnore, corev1.NodeInclusionPolicyHonor))
		}
		if p.since(27, 25) && c.LabelSelector != nil {
			c.MatchLabelKeys = []string{pick(p.dice, "track", "pod-template-hash")}
		}
		if spec := &p.pod.Spec; !slices.ContainsFunc(spec.TopologySpreadConstraints, func(other corev1.TopologySpreadConstraint) bool {
			return other.TopologyKey == c.TopologyKey && other.WhenUnsatisfiable == c.WhenUnsatisfiable
		}) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, c)
		}
	}
}
