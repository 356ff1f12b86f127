package classifier

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/taints"
)

// schedulerEvent gives a scheduler's latest FailedScheduling event about a pod. Karpenter uses the same reason for its own.
func schedulerEvent(view *cluster.View, pod *cluster.Pod) *cluster.Event {
	for _, e := range slices.Backward(view.Events(pod.Key(), pod.UID)) {
		if e.Reason == cluster.ReasonFailedScheduling && !scaleup.FromKarpenter(e) {
			return e
		}
	}
	return nil
}

// schedulerMessage prefers the pod's condition, which is never cut short and cannot be forged with an event.
func schedulerMessage(view *cluster.View, pod *cluster.Pod) string {
	if pod.Waiting.Message != "" && (pod.Waiting.Gated || pod.Waiting.Reason != corev1.PodReasonSchedulingGated) {
		return pod.Waiting.Message
	}
	if latest := schedulerEvent(view, pod); latest != nil {
		return latest.Message
	}
	return ""
}

var (
	bracedTaint  = regexp.MustCompile(`(taint \{[^:}]+:) [^}]*\}`)
	writtenTaint = regexp.MustCompile(`([\w./-]+)=[\w.-]+(:(?:NoSchedule|NoExecute|PreferNoSchedule))`)
)

// hideTaintValues takes taint values out of another program's message, if the config hides them.
func hideTaintValues(table taints.Table, text string) string {
	if !table.HidesValues() {
		return text
	}
	return writtenTaint.ReplaceAllString(bracedTaint.ReplaceAllString(text, "$1 }"), "$1$2")
}
