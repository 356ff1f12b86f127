package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
)

func (taintRule) describePool(in *Input, f PoolFailure) Finding {
	shown, known := in.Taints.Show(f.Taint).String(), in.Taints.Lookup(f.Taint)
	found := Finding{
		Key: shown, Obstacle: "the taint " + shown, Detail: "the pod does not tolerate the taint " + shown + " of " + f.its(),
		Advice: advice("add-untainted-pool", event.ActionAddCapacity, event.RoleAdmin, "Add a pool that the pod can use", "",
			inspectPool(f.Pool)),
	}
	if f.IsCause {
		found.Notes = tolerationNotes(in, in.Workload.StuckSpec().Tolerations, []*corev1.Taint{f.Taint})
	}
	switch {
	case known.NeedsAgent():
		found.Summary = f.its() + " starts no node for the pod: it lists the start-up taint " + shown + " under taints, not startupTaints"
		found.Advice = advice("declare-startup-taint", event.ActionChangePool, event.RoleAdmin,
			"Move "+shown+" to the startupTaints of "+f.its(), "Do not tolerate it: the pod would start before the node's agent is ready.",
			inspectPool(f.Pool))
		return found
	case f.Alone:
		found.Summary = f.its() + " would start a node, but the pod does not tolerate its taint " + shown
		found.Brief = Brief{Headline: "it does not tolerate " + shown, Rest: f.its() + " would start a node"}
	}
	if known.Meaning != "" {
		found.Detail += ", which means that " + known.Meaning
	}
	if known.Instead.Step != "" && known.Instead.Action != event.ActionWait {
		found.Advice = advice("instead-of-tolerating", known.Instead.Action, event.RoleAdmin, known.Instead.Step, known.Instead.More)
	}
	if tolerationRemoved(in, f.Taint) {
		found.AddedBy, found.Advice = &event.Admission{Kind: event.AdmissionWebhook}, removedTolerationAdvice(shown)
	}
	return found
}

func (taintRule) poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	var lasting []*corev1.Taint
	for _, f := range v.Failures {
		switch {
		case f.Reason != scaleup.Untolerated:
		case in.Taints.Lookup(f.Taint).NeedsAgent():
			return declareStartup(in, a, v.Pool, f.Taint)
		case !mayToleratePool(in, a, v, f.Taint) || tolerationRemoved(in, f.Taint):
			return nil
		default:
			lasting = append(lasting, f.Taint)
		}
	}
	atHome := slices.Contains(a.Home.Pools.Own, v)
	c, possible := tolerations(in, a, lasting, atHome, nil)
	if !possible {
		return nil
	}
	reservedOtherwise := func(other *scaleup.Verdict) bool { return !other.Pool.HasTaint(lasting[0]) }
	switch {
	case !atHome:
		c.Warning = words.Sentences("This starts nodes in the pool "+v.Pool.Name+", which somebody reserved for something else: ask them first.", c.Warning)
	case c.Warning != "" || !a.Home.Candidates:
	case slices.ContainsFunc(a.Home.Pools.Own, reservedOtherwise) || slices.ContainsFunc(a.Home.Groups, func(g *fit.Group) bool {
		return !g.Nodes[0].HasTaint(lasting[0])
	}):
		c.Warning = "Every pool that the pod could use is reserved, and nothing shows which is meant for it: check that " + v.Pool.Name + " is."
	case !selectsParticular(a.Report.Evaluator.Pod.Spec) && slices.ContainsFunc(a.Home.Pools.Closest, a.Home.WelcomesPool):
		c.Warning = "The pod asks for nothing that shows the pool " + v.Pool.Name + " to be meant for it: ask its owners."
		if slices.ContainsFunc(a.Report.Evaluator.Pod.Requests, func(request cluster.Amount) bool { return taints.IsAccelerator(request.Name) }) {
			c.Warning = ""
		}
	}
	return []remedy.Change{c}
}

// mayToleratePool keeps a pod out of a pool with a special job, GPUs or Windows, unless it asks for just that.
func mayToleratePool(in *Input, a remedy.Attempt, v *scaleup.Verdict, taint *corev1.Taint) bool {
	pod, policy := a.Report.Evaluator.Pod, in.Taints.Lookup(taint).Policy
	hasTaint := func(other *scaleup.Verdict) bool {
		return slices.ContainsFunc(other.Pool.Taints, func(t corev1.Taint) bool { return t.Key == taint.Key })
	}
	asks := pod.Requests.Get(corev1.ResourceName(taint.Key)) > 0 || taint.Key == "CriticalAddonsOnly" && pod.Namespace == "kube-system" ||
		selectsParticular(pod.Spec) && slices.Contains(a.Home.Pools.Own, v) &&
			!slices.ContainsFunc(a.Home.Pools.Own, func(other *scaleup.Verdict) bool { return !hasTaint(other) })
	usesAccelerator := slices.ContainsFunc(pod.Requests, func(request cluster.Amount) bool { return taints.IsAccelerator(request.Name) })
	special := v.Pool.RunsWindows() || v.Pool.HasAccelerators() && !usesAccelerator
	return policy != taints.Never && (asks || policy != taints.IfAsked && (!special || a.Home.WelcomesPool(v)))
}

// selectsParticular reports whether a pod asks for a label that not just any pod would.
func selectsParticular(spec *corev1.PodSpec) bool {
	particular := func(key string, values ...string) bool {
		return !ordinaryLabel(key, values...) && key != cluster.LabelCapacityType
	}
	for key, value := range spec.NodeSelector {
		if particular(key, value) {
			return true
		}
	}
	required := fit.RequiredNodeAffinity(spec)
	return required != nil && slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist && particular(r.Key, r.Values...)
		})
	})
}

// declareStartup moves a taint that an agent removes to where Karpenter ignores it.
func declareStartup(in *Input, a remedy.Attempt, pool *scaleup.Pool, taint *corev1.Taint) []remedy.Change {
	// The patch would show the values of the pool's other taints.
	if !pool.Editable() || a.Plan.Has(remedy.ChangePool) || in.Taints.HidesValues() {
		return nil
	}
	shown := in.Taints.Show(taint).String()
	c := editPool(pool, "move "+shown+" to the startupTaints of the pool "+pool.Name, func(record *cluster.NodePool) {
		record.Taints = slices.DeleteFunc(slices.Clone(record.Taints), func(t corev1.Taint) bool { return t.MatchTaint(taint) })
		record.StartupTaints = append(slices.Clone(record.StartupTaints), *taint)
	}, shown)
	type lists struct {
		Taints        []corev1.Taint `json:"taints,omitempty"`
		StartupTaints []corev1.Taint `json:"startupTaints,omitempty"`
	}
	after := c.Pool.Record
	c.Steps = remedy.MergePatchSteps(pool.Key(), remedy.Encode(lists{pool.Taints, pool.StartupTaints}),
		remedy.Encode(lists{after.Taints, after.StartupTaints}), "spec", "template", "spec")
	c.Needed, c.Detail = true, "New nodes still get the taint, but Karpenter no longer expects pods to tolerate it."
	return []remedy.Change{drifts(c)}
}
