// Package fit evaluates nodes as kube-scheduler's filters do, except that it does not stop at a node's first failure.
//
// Each filter has a file, a table test beside it, and a row in filters.go.
package fit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// Failure is one reason to reject a node. Nodes that fail for the same reason share one, so compare them by pointer.
type Failure struct {
	Filter Filter
	Cause  event.Cause
	// Reason is how the scheduler would word it.
	Reason schedmsg.Reason
	// Subject is short: a taint's key, a label, a resource, a claim, a port, a topology key.
	// It can end up in a group key, and so must not be reworded.
	Subject string
	// Ineligible marks a node that the pod was never meant for, as opposed to one that is in the way for now.
	Ineligible bool

	// Each filter sets those of these fields that apply to it.
	Taint       *corev1.Taint
	Requirement *Requirement
	Port        cluster.HostPort
	Claim       *cluster.Claim
	Volume      *cluster.Volume
	Spread      *corev1.TopologySpreadConstraint
	Term        *corev1.PodAffinityTerm
	Device      *DeviceFailure
	// BlockingPod is one of the pods that are in the way.
	BlockingPod *cluster.Pod
}

// noteBlockingPod offers a pod as BlockingPod. The choice does not depend on the order of the offers, and prefers the
// given namespace.
func (f *Failure) noteBlockingPod(pod *cluster.Pod, namespace string) {
	known := f.BlockingPod
	switch {
	case known == nil:
	case known.Namespace == pod.Namespace && pod.Name < known.Name:
	case known.Namespace != pod.Namespace && known.Namespace != namespace &&
		(pod.Namespace == namespace || pod.Namespace < known.Namespace):
	default:
		return
	}
	f.BlockingPod = pod
}
