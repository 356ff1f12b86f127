package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// The label and taint of control-plane nodes, and their older name.
const (
	KeyControlPlane = "node-role.kubernetes.io/control-plane"
	KeyMaster       = "node-role.kubernetes.io/master"
)

func isControlPlane(node *cluster.Node) bool {
	_, controlPlane := node.Labels[KeyControlPlane]
	_, master := node.Labels[KeyMaster]
	return controlPlane || master || slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return taint.Key == KeyControlPlane || taint.Key == KeyMaster
	})
}

// HasWorker reports whether some node is not there to run the control plane, or Karpenter could start one.
func HasWorker(view *cluster.View) bool {
	samples := view.EquivalenceClasses(KeyControlPlane, KeyMaster).Samples
	return slices.ContainsFunc(samples, func(node *cluster.NodeInfo) bool { return !isControlPlane(node.Node) }) || len(view.NodePools()) > 0
}
