package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// syncDaemonSets does what their controller would once nodes' taints or labels have changed.
func (a *aftermath) syncDaemonSets(before *cluster.View, s Scenario) {
	editor := simulate.NewEditor(a.view, new(fit.Budget))
	for _, set := range ownersIn(before, cluster.KindDaemonSet) {
		spec := &simulate.DaemonPod(before, set).Spec
		placement := fit.NewPlacement(spec)
		for _, old := range s.Nodes {
			node := a.view.Node(old.Name)
			wanted := placement.Selects(node.Node) && placement.Tolerates(node.Node)
			// A pod may be running despite an older NoSchedule taint.
			driven := placement.Selects(old.Node) && !placement.Selects(node.Node) ||
				s.Edit.Effect == corev1.TaintEffectNoExecute && !s.Edit.Remove && !fit.Tolerates(spec.Tolerations, new(s.Edit.taint()))
			if !driven && wanted == (placement.Selects(old.Node) && placement.Tolerates(old.Node)) {
				continue
			}
			at := slices.IndexFunc(node.Pods, func(pod *cluster.Pod) bool {
				return pod.Namespace == set.Namespace && pod.Owner == cluster.Ref{Kind: set.Kind, Name: set.Name}
			})
			switch {
			case wanted && at < 0:
				next := simulate.DaemonPodOn(a.view, set, node.Name)
				a.create(next, []*cluster.Pod{{PodInfo: next.PodInfo, Name: set.Name + "-" + node.Name, Node: node.Name}})
			case wanted || at < 0:
			case s.Edit.Effect == corev1.TaintEffectNoSchedule:
				a.lose("once it stops, as its DaemonSet does not tolerate the taint", node.Pods[at])
			default:
				a.lose("its DaemonSet no longer runs on the node", node.Pods[at])
				editor.Delete(node.Pods[at].Key())
			}
		}
	}
}
