package classifier

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/watcher/cluster"
)

const (
	defaultScheduler = corev1.DefaultSchedulerName
	reasonGated      = corev1.PodReasonSchedulingGated
)

// schedulerEvent gives a scheduler's latest complaint about a pod. Karpenter uses the same reason for its own.
func schedulerEvent(view *cluster.View, pod *cluster.Pod) *cluster.Event {
	for _, event := range slices.Backward(view.Events(pod.Key(), pod.UID)) {
		if event.Reason == cluster.ReasonFailedScheduling && !fromKarpenter(event) {
			return event
		}
	}
	return nil
}

func fromKarpenter(event *cluster.Event) bool { return strings.Contains(event.Reporter, "karpenter") }
