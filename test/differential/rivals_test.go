package differential

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/objects"
)

// addRivals creates Pending pods of another team that ask for the same nodes and the same room as the case's stuck pod.
// It creates none where such a pod would get a node.
func (r *runner) addRivals(ctx context.Context, s *scenario) error {
	for range s.rivals {
		var rival *corev1.Pod
		r.cache.read(func() {
			if stuck := r.stuckPod(s); stuck != nil {
				pod := rivalOf(stuck, r.newName("rival"))
				if report := r.report(pod); !report.Fits() && report.Evaluator.Preemptor().Candidates() == nil {
					rival = pod
				}
			}
		})
		if rival == nil {
			return nil
		}
		s.extras, s.rivalPods = append(s.extras, keyOf(rival)), append(s.rivalPods, rival)
		if _, err := r.submit(ctx, rival); err != nil {
			return err
		}
	}
	return nil
}

func rivalOf(stuck *corev1.Pod, name string) *corev1.Pod {
	return objects.Pod(otherNamespace, name, objects.PodLabel("app", "rival"), objects.PodSpec(func(spec *corev1.PodSpec) {
		spec.NodeSelector, spec.Tolerations = stuck.Spec.NodeSelector, stuck.Spec.Tolerations
		// One of a higher priority would preempt the case's pod if that got to a new node first.
		spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = stuck.Spec.PriorityClassName, stuck.Spec.Priority, stuck.Spec.PreemptionPolicy
		spec.Containers[0].Resources = stuck.Spec.Containers[0].Resources
		if stuck.Spec.Affinity != nil {
			spec.Affinity = &corev1.Affinity{NodeAffinity: stuck.Spec.Affinity.NodeAffinity}
		}
	}))
}
