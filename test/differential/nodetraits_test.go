package differential

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

// tolerate adds a toleration for a taint that some node has, or one that nearly matches it.
func (p *podBuilder) tolerate() {
	node := seeded.Pick(p.generator, p.nodes...)
	if len(node.Spec.Taints) == 0 {
		objects.Toleration(seeded.Pick(p.generator, taints...))(p.pod)
		return
	}
	taint := seeded.Pick(p.generator, node.Spec.Taints...)
	t := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
	switch p.IntN(10) {
	case 0:
		t.Operator = ""
	case 1:
		t.Effect = ""
	case 2:
		t.Operator, t.Value = corev1.TolerationOpExists, ""
	case 3:
		t = corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: seeded.Pick(p.generator, "", taint.Effect)}
	case 4:
		t.Value = seeded.Pick(p.generator, "", "databse", "True")
	case 5:
		t.Effect = seeded.Pick(p.generator, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute,
			corev1.TaintEffectPreferNoSchedule)
	case 6:
		t = corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: corev1.TolerationOpExists}
	}
	if t.Effect == corev1.TaintEffectNoExecute && p.Chance(30) {
		t.TolerationSeconds = new(int64(3600))
	}
	p.pod.Spec.Tolerations = append(p.pod.Spec.Tolerations, t)
}

// label gives a label of some node, a typo of one, or one that no node has.
func (p *podBuilder) label() (key, value string) {
	node := seeded.Pick(p.generator, p.nodes...)
	switch key = seeded.Pick(p.generator, "pool", "pool", "disk", corev1.LabelTopologyZone, corev1.LabelHostname); {
	case p.Chance(12):
		return "pool", node.Labels["pool"] + "s"
	case p.Chance(6):
		return "pol", node.Labels["pool"]
	case p.Chance(12) || node.Labels[key] == "":
		return seeded.Pick(p.generator, "disk", "licensed"), "ssd"
	default:
		return key, node.Labels[key]
	}
}

func (p *podBuilder) selectNodes() { objects.NodeSelector(p.label())(p.pod) }

func (p *podBuilder) expression() corev1.NodeSelectorRequirement {
	key, value := p.label()
	r := corev1.NodeSelectorRequirement{Key: key, Operator: seeded.Pick(p.generator,
		corev1.NodeSelectorOpIn, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpExists,
		corev1.NodeSelectorOpDoesNotExist, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt)}
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		r.Values = []string{value, seeded.Pick(p.generator, "batch", "west", "none")}[:p.Between(1, 2)]
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		r.Key, r.Values = "generation", []string{seeded.Pick(p.generator, "3", "5", "6")}
	}
	return r
}

func (p *podBuilder) nodeAffinity() {
	terms := make([]corev1.NodeSelectorTerm, p.Between(1, 2))
	for i := range terms {
		for range seeded.Pick(p.generator, 1, 1, 1, 1, 1, 1, 2, 2, 2, 0) {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, p.expression())
		}
		if p.Chance(15) {
			terms[i].MatchFields = append(terms[i].MatchFields,
				p.nameField(seeded.Pick(p.generator, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn)))
		}
	}
	p.require(terms...)
}

// pin names a node as the DaemonSet controller does, and now and then two that may contradict each other.
func (p *podBuilder) pin() {
	fields := []corev1.NodeSelectorRequirement{p.nameField(corev1.NodeSelectorOpIn)}
	if p.since(prefilterSince, 15) {
		fields = append(fields, p.nameField(corev1.NodeSelectorOpIn))
	}
	p.require(corev1.NodeSelectorTerm{MatchFields: fields})
}

func (p *podBuilder) nameField(operator corev1.NodeSelectorOperator) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: operator,
		Values: []string{seeded.Pick(p.generator, p.nodes...).Name}}
}

func (p *podBuilder) require(terms ...corev1.NodeSelectorTerm) {
	p.affinity().NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}
}

func (p *podBuilder) affinity() *corev1.Affinity {
	if p.pod.Spec.Affinity == nil {
		p.pod.Spec.Affinity = &corev1.Affinity{}
	}
	return p.pod.Spec.Affinity
}
