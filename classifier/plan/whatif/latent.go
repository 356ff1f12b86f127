package whatif

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// restarted assesses the pods that a scenario leaves running or idle, as if they had to start now. It is nil if all could.
func (f *Forecaster) restarted(settled *cluster.View, s Scenario) *assessment {
	a := &aftermath{view: settled.Overlay(), replacements: f.replacements, batches: waitingIn(settled), eventual: true}
	unable, waiting := unableToReturn(f.view, settled, s, f.replacements), len(a.batches)
	a.evict(unable)
	a.runCronJobs(f.view)
	if unable == nil && len(a.batches) == waiting {
		return nil
	}
	return assess(a, f.options, f.Progress)
}

// runCronJobs gives a pod to each CronJob whose next run had a node before, and has none now.
func (a *aftermath) runCronJobs(before *cluster.View) {
	for _, job := range ownersIn(before, cluster.KindCronJob) {
		if job.Suspended || job.Template.IsZero() {
			continue
		}
		next := simulate.FirstPod(before, job)
		hosts := func(view *cluster.View) []string {
			return fit.NewSnapshot(view, new(fit.Budget)).Evaluator(next.Pod).Fitting(1)
		}
		if len(hosts(a.view)) > 0 {
			continue
		}
		for _, former := range hosts(before) {
			a.create(next, []*cluster.Pod{{PodInfo: next.PodInfo, Name: job.Name + "-next", Node: former}})
		}
	}
}

// unableToReturn gives the pods that could have been scheduled to their own nodes before a scenario, and no longer could.
func unableToReturn(before, after *cluster.View, s Scenario, replacements *replacements) (unable []*cluster.Pod) {
	edited := map[string]bool{}
	for _, node := range s.Nodes {
		edited[node.Name] = true
	}
	var staying []*cluster.Pod
	for _, node := range before.Nodes() {
		for _, pod := range node.Pods {
			if pod.Owner.Kind != "" && !pod.OnEveryNode() && !pod.Deleting && after.Get(pod.Key()) == cluster.Object(pod) {
				staying = append(staying, pod)
			}
		}
	}
	for _, group := range alike(staying) {
		// Away from the edited nodes, only its rules on other pods can come to refuse a pod.
		relates := relatesToOtherPods(&group[0].Spec.Template().Spec)
		if !relates {
			group = slices.DeleteFunc(group, func(pod *cluster.Pod) bool { return !edited[pod.Node] })
		}
		if len(group) == 0 {
			continue
		}
		next := replacements.of(group[0])
		placement, now := fit.NewPlacement(next.Spec), fit.NewSnapshot(after, new(fit.Budget)).Evaluator(next.Pod)
		takes := func(view *cluster.View, pod *cluster.Pod) bool {
			return placement.Selects(view.Node(pod.Node).Node) && placement.Tolerates(view.Node(pod.Node).Node)
		}
		then := sync.OnceValue(func() *fit.Evaluator { return fit.NewSnapshot(before, new(fit.Budget)).Evaluator(next.Pod) })
		for _, pod := range group {
			// The kubelet, which alone judges a pod that names its node, ignores NoSchedule.
			unselected := placement.Selects(before.Node(pod.Node).Node) && !placement.Selects(after.Node(pod.Node).Node)
			if next.NodeName != "" && unselected || next.NodeName == "" && !now.Frees(pod) && (then().Frees(pod) || takes(before, pod) && !takes(after, pod)) {
				unable = append(unable, pod)
			}
		}
	}
	return unable
}

func relatesToOtherPods(spec *corev1.PodSpec) bool {
	return spreadsStrictly(spec) || len(fit.RequiredPodTerms(spec)) > 0
}

func spreadsStrictly(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule })
}

// untilDeleted gives the workloads whose spread counts lost nodes as empty domains, for as long as those are only NotReady.
func untilDeleted(x *assessment, lost []*cluster.NodeInfo) (workloads []Workload) {
	var view *cluster.View
	for _, b := range x.batches {
		if b.waiting || !spreadsStrictly(b.pod.Spec) || x.finding(b.key) != nil || slices.Contains(workloads, workloadOf(b.key)) {
			continue
		}
		if view == nil {
			view = withUnreachable(x.view, lost)
		}
		if placeable(view, b) < placeable(x.view, b) {
			workloads = append(workloads, workloadOf(b.key))
		}
	}
	return workloads
}

func withUnreachable(base *cluster.View, lost []*cluster.NodeInfo) *cluster.View {
	view := base.Overlay()
	for _, node := range lost {
		unreachable := *node.Node
		// No pod starts there, whatever it tolerates.
		unreachable.Allocatable = nil
		unreachable.Taints = append(slices.Clip(node.Taints), corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
		view.Put(&unreachable)
	}
	return view
}

// placeable counts the pods of a batch that get a node if no others want one.
func placeable(view *cluster.View, b *batch) (placed int) {
	evaluator := fit.NewSnapshot(view, new(fit.Budget)).Evaluator(b.pod)
	for placed < len(b.pods) && evaluator.Place(b.pods[placed].Name, fit.RoundRobin) != nil {
		placed++
	}
	return placed
}
