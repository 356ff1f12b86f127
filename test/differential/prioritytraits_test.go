package differential

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

// maxVictims is the most pods of low priority that a case brings.
const maxVictims = 6

// The classes that never preempt, and that do. Like every class here they are below the existing pods, which so outlast each case.
const politeClass, pushyClass = "polite", "pushy"

// victimClass gives each victim a priority of its own, as the scheduler breaks ties by a start time that only a kubelet sets.
func victimClass(number int) string { return "low-" + strconv.Itoa(number) }

func priorityClasses() []objects.Object {
	all := []objects.Object{
		objects.PriorityClass(pushyClass, -5),
		objects.PriorityClass(politeClass, -5, objects.Edit(func(c *schedulingv1.PriorityClass) { c.PreemptionPolicy = new(corev1.PreemptNever) })),
	}
	for i := range maxVictims {
		all = append(all, objects.PriorityClass(victimClass(i), int32(-10*(i+1))))
	}
	return all
}

// outranks fills nodes with pods of lower priority, of which some have a budget.
func (p *podBuilder) outranks() {
	if slices.ContainsFunc(p.supporting, func(o objects.Object) bool { return o.GetNamespace() == otherNamespace }) {
		return
	}
	objects.Request("cpu", seeded.Pick(p.generator, "750m", "1", "1500m"))(p.pod)
	p.pod.Spec.Containers[0].Resources.Limits = nil
	p.pod.Spec.PriorityClassName = seeded.Pick(p.generator, "", "", pushyClass, politeClass, victimClass(1))
	for i, number := range p.Perm(maxVictims)[:p.Between(4, maxVictims)] {
		name := p.pod.Name + "-" + strconv.Itoa(len(p.supporting))
		victim := objects.Pod(otherNamespace, name, objects.OnNode(p.nodes[i%len(p.nodes)].Name),
			objects.PodLabel("app", name), objects.Request("cpu", seeded.Pick(p.generator, "1", "2", "3", "3500m")))
		// Its name must not make it one of the case's own pods.
		victim.Name = strings.Replace(name, "case-", "victim-", 1)
		victim.Spec.PriorityClassName, victim.Spec.TerminationGracePeriodSeconds = victimClass(number), new(int64(0))
		if p.supporting = append(p.supporting, victim); p.Chance(30) {
			p.supporting = append(p.supporting, objects.DisruptionBudget(otherNamespace, name, name))
		}
	}
}

// victimsLeft names those of a case's pods of low priority that still exist.
func (r *runner) victimsLeft(s *scenario) (names []string) {
	for _, object := range s.supporting {
		if _, isPod := object.(*corev1.Pod); isPod && r.cache.get(keyOf(object)) != nil {
			names = append(names, object.GetName())
		}
	}
	return names
}

// comparePreemption waits for a pod that we expect to preempt, and holds its node and its victims against our best choices.
func (r *runner) comparePreemption(ctx context.Context, s *scenario, candidates []*fit.Preemption, before []string) error {
	return r.cache.await(ctx, func() error {
		pod := r.cache.get(s.key).(*corev1.Pod)
		left := r.victimsLeft(s)
		gone := filter(before, func(name string) bool { return !slices.Contains(left, name) })
		for _, c := range candidates {
			same := len(c.Victims) == len(gone) && !slices.ContainsFunc(c.Victims, func(v *cluster.Pod) bool { return !slices.Contains(gone, v.Name) })
			if same && c.Node.Name == pod.Spec.NodeName && c.CompareCost(candidates[0]) == 0 {
				if s.observed = append(s.observed, "verdict: preempts, the same victims"); len(c.Broken) > 0 {
					s.observed = append(s.observed, "verdict: preempts, despite a budget")
				}
				return nil
			}
		}
		return fmt.Errorf("we expect %d victims on %s, such as %s, and the scheduler has deleted %q and bound the pod to %q: %s",
			len(candidates[0].Victims), candidates[0].Node.Name, candidates[0].Victims[0].Name, gone, pod.Spec.NodeName, schedulerMessage(pod))
	})
}

func (s *scenario) victims() int {
	return len(filter(s.supporting, func(o objects.Object) bool { _, isPod := o.(*corev1.Pod); return isPod }))
}
