package fit_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func TestPreemptionCandidates(t *testing.T) {
	priority := func(value int32) Option { return Priority(PriorityClass("class", value)) }
	node := func(name string, options ...Option) Object {
		return Node(name, append(options, Allocatable("cpu", "4"))...)
	}
	holder := func(name, node, cpu string, value int32) Object {
		return running(name, node, Request("cpu", cpu), priority(value), app(name))
	}
	for name, c := range map[string]struct {
		objects []Object
		pod     []Option
		// want has each node with its victims, in the order of choice.
		want []string
	}{
		"the more important pod is spared": {
			objects: []Object{node("a"), holder("low", "a", "2", 1), holder("mid", "a", "2", 5)}, want: []string{"a: low"},
		},
		"an equal is no victim":        {objects: []Object{node("a"), holder("equal", "a", "4", 10)}},
		"too little would be freed":    {objects: []Object{node("a"), holder("low", "a", "1", 1), holder("high", "a", "3", 20)}},
		"a taint outlasts the victims": {objects: []Object{node("a", Taint("x=y:NoSchedule")), holder("low", "a", "4", 1)}},
		"the pod never preempts": {
			objects: []Object{node("a"), holder("low", "a", "4", 1)},
			pod:     []Option{PodSpec(func(s *corev1.PodSpec) { s.PreemptionPolicy = new(corev1.PreemptNever) })},
		},
		"the lower victim is preferred": {
			objects: []Object{node("a"), node("b"), holder("mid", "a", "4", 5), holder("low", "b", "4", 1)}, want: []string{"b: low", "a: mid"},
		},
		"a budget steers the choice, and does not stop it": {
			objects: []Object{node("a"), node("b"), holder("mid", "a", "4", 5), holder("low", "b", "4", 1), DisruptionBudget("shop", "keep", "low")},
			want:    []string{"a: mid", "b: low"},
		},
		"a guarded pod is spared first": {
			objects: []Object{node("a"), holder("low", "a", "2", 1), holder("mid", "a", "2", 5), DisruptionBudget("shop", "keep", "low")},
			want:    []string{"a: mid"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, found := range evaluatorFor(viewOf(c.objects...), append([]Option{Request("cpu", "2"), priority(10)}, c.pod...)...).Preemptor().Candidates() {
				got = append(got, found.Node.Name+": "+strings.Join(cluster.PodNames(found.Victims), ", "))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheFirstOfAGroupGoesWhereLeastCanBePreempted(t *testing.T) {
	together := PodSpec(func(spec *corev1.PodSpec) {
		spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
		}}}}
	})
	view := viewOf(Node("a", Allocatable("cpu", "4")), Node("b", Allocatable("cpu", "2")), running("low", "a", Request("cpu", "2")))
	first := evaluatorFor(view, together, Request("cpu", "2"), Priority(PriorityClass("high", 10))).Place("web-0", fit.FirstFit)
	if first == nil || first.Node != "b" {
		t.Errorf("got %+v, want it on b, where a second replica has no room", first)
	}
}
