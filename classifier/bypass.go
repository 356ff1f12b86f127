package classifier

import (
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/regression"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/simulate"
)

// bypassedClaim gives a claim of a pod on a node that waits for the scheduler, which has never seen the pod. It is nil if there is none.
func bypassedClaim(view *cluster.View, pod *cluster.Pod) *cluster.Claim {
	if !pod.AwaitsVolumes() {
		return nil
	}
	for _, name := range pod.Claims {
		if claim := view.Claim(pod.Namespace, name); claim != nil && awaitsScheduler(view, claim) {
			return claim
		}
	}
	return nil
}

func awaitsScheduler(view *cluster.View, claim *cluster.Claim) bool {
	return !claim.Bound && claim.Volume == "" && claim.SelectedNode == "" && fit.WaitsForPod(view, claim)
}

// bypassingPods gives every pod that has such a claim, in no order.
func bypassingPods(view *cluster.View) (pods []*cluster.Pod) {
	namespaces := map[string]bool{}
	for object := range view.All(cluster.KindClaim) {
		if claim := object.(*cluster.Claim); awaitsScheduler(view, claim) {
			namespaces[claim.Namespace] = true
		}
	}
	for namespace := range namespaces {
		for group := range view.ReplicaGroupsIn(namespace) {
			for _, pod := range group.Pods {
				if bypassedClaim(view, pod) != nil {
					pods = append(pods, pod)
				}
			}
		}
	}
	return pods
}

// namesItsNode is false where only time can tell a nodeName from a binding that the view of the claim lags behind.
func namesItsNode(workload cluster.Workload) bool {
	top := workload.Top
	return top != nil && !top.Template.IsZero() && top.Template.Template().Spec.NodeName != ""
}

// diagnoseBypass is for a workload whose only stuck pods are such.
func diagnoseBypass(view *cluster.View, workload cluster.Workload, state PendingState, options Options) event.Diagnosis {
	pod := state.Bypassing[0]
	in := newInput(workload, simulate.NewWorkload(view, workload, nil, view.Controller(pod.Namespace, pod.Owner), new(options.Budget)), nil, options)
	out := draftFor(in, state, state.Bypassing)
	if pod.Owner.Kind == "" {
		out.Severity = event.SeverityWarning
	}
	lead, changes := rules.BypassedClaim(in, pod, bypassedClaim(view, pod))
	var found remedy.Result
	if changes != nil {
		start := in.Workload.Run(simulate.Change{})
		noteMissingObjects(in, out, start.Verdict())
		problem := out.problem(regression.Stuck{Cause: lead.Cause, Start: start})
		problem.Given = changes
		found = remedy.Find(problem)
	}
	out.concludeWithoutNodes(lead, found)
	out.finish()
	return out.Diagnosis
}
