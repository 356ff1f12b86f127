package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podsecurity "k8s.io/pod-security-admission/api"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/words"
)

// namesInNote is how many workloads a note names.
const namesInNote = 3

// workloadsWhere names those with a batch of replacements that passes a test. It is empty for none.
func workloadsWhere(x *assessment, test func(*batch) bool) string {
	var names []string
	for _, b := range x.batches {
		if !b.waiting && test(b) {
			names = append(names, workloadOf(b.key).String())
		}
	}
	names = slices.Compact(names)
	return words.Some(names, len(names), namesInNote)
}

// notes says what the forecast takes for granted.
func notes(x *assessment, s Scenario) (all []string) {
	if names := workloadsWhere(x, func(b *batch) bool { return b.pod.Owner.Custom }); names != "" {
		all = append(all, "An operator is taken to recreate the pods of "+names+" as they are.")
	}
	if names := workloadsWhere(x, func(b *batch) bool { return b.pod.Owner.Kind == cluster.KindStatefulSet }); names != "" && s.Verb == Lose {
		all = append(all, "The pods of "+names+" are not replaced until their node is deleted, or tainted out-of-service.")
	}
	if names := workloadsWhere(x, func(b *batch) bool { return enforcesPodSecurity(x.view.Namespace(b.pod.Namespace)) }); names != "" {
		all = append(all, "The new pods of "+names+" are taken to pass Pod Security. That holds unless its level was raised after the old ones started.")
	}
	if len(x.pools) > 0 && len(x.best.launches) == 0 {
		pools := slices.Compact(slices.Sorted(slices.Values(x.pools)))
		all = append(all, "If the room runs out, "+words.Pick(len(pools), "the pool ", "the pools ")+words.Some(pools, len(pools), namesInNote)+" can start nodes.")
	}
	if len(x.best.victims) > 0 {
		all = append(all, "Which pods are preempted can depend on the scheduler's choices.")
	}
	return all
}

// unchecked says what keeps the forecast from being sure.
func unchecked(x *assessment, s Scenario) (all []string) {
	if s.Verb == Drain && x.view.Coverage[cluster.KindDisruptionBudget] != cluster.Complete {
		all = append(all, "No PodDisruptionBudget could be read. If there are some, they may hold the drain up.")
	}
	if x.view.Coverage[cluster.KindQuota] == cluster.Missing || x.view.Coverage[cluster.KindLimitRange] == cluster.Missing {
		all = append(all, "Quotas and LimitRanges could not be read, and may refuse new pods.")
	}
	if names := workloadsWhere(x, func(b *batch) bool {
		return cmp.Or(b.pod.Spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName || b.pod.Spec.SchedulingGroup != nil
	}); names != "" {
		all = append(all, "Another scheduler or a PodGroup places the pods of "+names+". They were judged by the default rules, one by one.")
	}
	if names := workloadsWhere(x, func(b *batch) bool { return s.Verb == Drain && b.tolerates(corev1.TaintNodeUnschedulable) }); names != "" {
		all = append(all, "The pods of "+names+" tolerate the cordon, and may come back to a drained node. Ask `whatif lose` whether they can do without it.")
	}
	if names := workloadsWhere(x, func(b *batch) bool { return mayLandOnDeadNode(x.view, b) }); names != "" {
		all = append(all, "The pods of "+names+" tolerate a node that is not Ready, and would not start if they were put there.")
	}
	return all
}

func enforcesPodSecurity(namespace *cluster.Namespace) bool {
	return namespace != nil && cmp.Or(namespace.Labels.Get(podsecurity.EnforceLevelLabel), string(podsecurity.LevelPrivileged)) != string(podsecurity.LevelPrivileged)
}

func (b *batch) tolerates(key string) bool {
	return fit.Tolerates(b.pod.Spec.Tolerations, &corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
}

func mayLandOnDeadNode(view *cluster.View, b *batch) bool {
	return slices.ContainsFunc([]string{corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady}, func(key string) bool {
		return b.pod.Owner.Kind != cluster.KindDaemonSet && b.tolerates(key) && slices.ContainsFunc(view.Nodes(), func(node *cluster.NodeInfo) bool {
			return node.HasTaint(&corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}) && fit.NewPlacement(b.pod.Spec).Selects(node.Node)
		})
	})
}
