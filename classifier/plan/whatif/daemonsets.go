package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// syncDaemonSets does what their controller would once nodes' taints or labels have changed.
func (a *aftermath) syncDaemonSets(before *cluster.View, s Scenario) {
	var sets []*cluster.Owner
	for object := range before.All(cluster.KindDaemonSet) {
		sets = append(sets, object.(*cluster.Owner))
	}
	slices.SortFunc(sets, func(a, b *cluster.Owner) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	editor := simulate.NewEditor(a.view, new(fit.Budget))
	for _, set := range sets {
		spec := &simulate.DaemonPod(before, set).Spec
		placement := fit.NewPlacement(spec)
		for _, old := range s.Nodes {
			node := a.view.Node(old.Name)
			wanted := placement.Selects(node.Node) && placement.Tolerates(node.Node)
			if wanted == (placement.Selects(old.Node) && placement.Tolerates(old.Node)) {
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
