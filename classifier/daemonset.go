package classifier

import (
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/simulate"
)

// NodesWithoutPod says which nodes a DaemonSet makes no pod for at all, and why. It is nil for another workload.
func NodesWithoutPod(view *cluster.View, key cluster.WorkloadKey, options Options) []event.Blocker {
	workload := view.Workload(key)
	if workload.Top == nil || workload.Top.Kind != cluster.KindDaemonSet {
		return nil
	}
	in := newInput(workload, simulate.NewWorkload(view, workload, nil, workload.Top, new(options.Budget)), nil, options)
	hasPod := map[string]bool{}
	for _, pod := range workload.Pods {
		// A new template may no longer want the node that a pod is on.
		hasPod[pod.Node] = !workload.Top.Unobserved
		if pod.Waiting != nil {
			hasPod[fit.PinnedNode(&pod.Spec.Template().Spec)] = true
		}
	}
	var failures []*fit.Failure
	nodesWith := map[*fit.Failure][]*cluster.NodeInfo{}
	failuresOf := fit.NewSnapshot(view, in.Budget).NodeFailures(&in.Workload.NextPod(nil).Spec)
	for _, node := range view.Nodes() {
		found := failuresOf(node)
		in.Budget.Spend(len(found))
		if in.Budget.Exhausted() {
			return nil
		}
		if hasPod[node.Name] {
			continue
		}
		for _, failure := range found {
			if nodesWith[failure] == nil {
				if len(failures) == rules.MaxRows {
					continue
				}
				failures = append(failures, failure)
			}
			nodesWith[failure] = append(nodesWith[failure], node)
		}
	}
	var blockers []event.Blocker
	for _, failure := range failures {
		f := rules.NodeFailure{Failure: failure, Nodes: nodesWith[failure]}
		blockers = append(blockers, newBlocker(in, f, rules.Describe(in, f)))
	}
	return blockers
}
