package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
)

// tolerate covers every taint that reserves a group's nodes.
func tolerate(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	var untolerated []*corev1.Taint
	for _, failure := range group.Failures {
		if failure.Cause != event.CauseTaint {
			continue
		}
		untolerated = append(untolerated, failure.Taint)
		if a.Plan.Has(remedy.Tolerate) || len(untolerated) > maxListed || !mayTolerate(in, a.Report, failure.Taint) ||
			tolerationRemoved(in, failure.Taint) || unwanted(in, a, group, failure.Taint) {
			return nil
		}
	}
	atHome := a.Home.Has(group)
	c, possible := tolerations(in, a, untolerated, atHome, group.Nodes[0])
	if !possible {
		return nil
	}
	// No pod should be drawn to nodes that may be going away.
	if atHome && !slices.ContainsFunc(c.Taints, func(taint *corev1.Taint) bool { return mayBeLifeCycle(in, group.Nodes[0], taint) != "" }) {
		c.Detail = selectorHint(in, a.Report, group, c.Taints)
	}
	reservedOtherwise := func(other *fit.Group) bool {
		return !other.ControlPlane && !slices.ContainsFunc(other.Failures, func(f *fit.Failure) bool { return f.Taint == c.Taints[0] })
	}
	switch {
	case !atHome:
		c.Warning = words.Sentences("This takes room on "+in.Pools.Describe(group.Nodes)+
			", which somebody reserved for something else: ask them first.", c.Warning)
	case c.Warning != "" || !a.Home.Candidates:
	case slices.ContainsFunc(a.Home.Groups, reservedOtherwise) || slices.ContainsFunc(a.Home.Pools.Own, func(v *scaleup.Verdict) bool {
		return !v.Pool.HasTaint(c.Taints[0])
	}):
		c.Warning = "Every node that the pod could use is reserved, and nothing shows which are meant for it: check that these are."
	case selectsOnlyOrdinaryLabels(in, a):
		c.Warning = "The pod selects only a zone or a platform, which does not show that these nodes are meant for it: " +
			"ask their owners, or add an ordinary node that it selects."
	}
	return []remedy.Change{c}
}

// tolerations gives the change that tolerates some taints. node has them, and is nil for a pool's.
func tolerations(in *Input, a remedy.Attempt, untolerated []*corev1.Taint, atHome bool, node *cluster.NodeInfo) (remedy.Change, bool) {
	c := remedy.Change{
		Kind: remedy.Tolerate, Actions: []event.Action{event.ActionTolerate}, Disruption: remedy.Slight, Taints: untolerated,
		Workaround: !atHome, Needed: atHome && a.Cause == event.CauseTaint,
	}
	if !atHome {
		c.Disruption = remedy.Heavy
	}
	// One fix opens one pool.
	if a.Plan.Has(remedy.Tolerate) || len(untolerated) > maxListed {
		return c, false
	}
	var warnings []string
	written := in.Workload.Template().Spec.Tolerations
	if !in.Budget.Spend(len(c.Taints) * len(written) * stepsPerTypo) {
		return c, false
	}
	// replaced holds, for each taint, the toleration that was meant for it, if there is one.
	replaced := make([]*corev1.Toleration, len(c.Taints))
	for i, taint := range c.Taints {
		c.Subjects = append(c.Subjects, in.Taints.Show(taint).String())
		warning := cmp.Or(in.Taints.Lookup(taint).Warning, mayBeLifeCycle(in, node, taint))
		// A pod that requests the device is what such nodes are kept for.
		if a.Report.Evaluator.Pod.Requests.Get(corev1.ResourceName(taint.Key)) == 0 && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
		if miss, near := in.Taints.NearMiss(written, taint); near && miss.Slip && in.Workload.Controller != nil &&
			matchesNoTaint(in, written[miss.Index]) {
			replaced[i] = &written[miss.Index]
		} else if near && !miss.Slip && a.Home.Candidates && written[miss.Index].Key == taint.Key {
			warnings = append(warnings, "The pod tolerates another value of "+taint.Key+
				". If that is for a pool which has no nodes now, bring that pool back instead.")
		}
	}
	c.Title, c.Warning = "tolerate "+words.And(c.Subjects), words.Sentences(warnings...)
	c.EditSpec = func(spec *corev1.PodSpec) {
		for i, taint := range c.Taints {
			at := slices.IndexFunc(spec.Tolerations, func(t corev1.Toleration) bool {
				return replaced[i] != nil && t.MatchToleration(replaced[i])
			})
			if at >= 0 {
				spec.Tolerations[at] = toleration(in, taint)
			} else if !fit.Tolerates(spec.Tolerations, taint) {
				spec.Tolerations = append(spec.Tolerations, toleration(in, taint))
			}
		}
	}
	return c, true
}

// selectsOnlyOrdinaryLabels reports whether nothing else keeps the pod off some nodes that would be its home.
func selectsOnlyOrdinaryLabels(in *Input, a remedy.Attempt) bool {
	return slices.ContainsFunc(a.Report.Groups, func(group *fit.Group) bool {
		return in.Budget.Spend(len(group.Failures)) && !group.Eligible() && !slices.ContainsFunc(group.Failures, singlesOut) && a.Home.Welcomes(group)
	})
}

func toleration(in *Input, taint *corev1.Taint) corev1.Toleration {
	toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect}
	if value := in.Taints.Show(taint).Value; value != "" {
		toleration.Operator, toleration.Value = corev1.TolerationOpEqual, value
	}
	return toleration
}

// matchesNoTaint reports whether a toleration matches no taint in the cluster, so that correcting it takes no node away.
func matchesNoTaint(in *Input, toleration corev1.Toleration) bool {
	alone := []corev1.Toleration{toleration}
	for taint := range allTaints(in) {
		if fit.Tolerates(alone, taint) {
			return false
		}
	}
	return true
}

func mayTolerate(in *Input, report *fit.Report, taint *corev1.Taint) bool {
	switch in.Taints.Lookup(taint).Policy {
	case taints.Freely, taints.WithWarning:
		return true
	case taints.IfAsked:
		return asksFor(in, report, taint)
	case taints.Never:
	}
	return false
}

// unwanted reports whether a taint of any key reserves GPU or Windows nodes that the pod does not ask for.
func unwanted(in *Input, a remedy.Attempt, group *fit.Group, taint *corev1.Taint) bool {
	ordinary := func(node *cluster.NodeInfo) bool {
		return !in.Budget.Spend(len(node.Allocatable)) || !pools.IsSpecial(node.Node, a.Report.Evaluator.Pod.Requests)
	}
	return !slices.ContainsFunc(group.Nodes, ordinary) && !a.Home.Welcomes(group) && !asksFor(in, a.Report, taint)
}

// asksFor reports whether the pod wants the nodes that a special taint reserves: it requests their device, or it
// singles them out. In a cluster with no worker, every pod counts as wanting the control plane.
func asksFor(in *Input, report *fit.Report, taint *corev1.Taint) bool {
	pod := report.Evaluator.Pod
	if pod.Requests.Get(corev1.ResourceName(taint.Key)) > 0 ||
		taint.Key == "CriticalAddonsOnly" && pod.Namespace == "kube-system" {
		return true
	}
	selective := report.Evaluator.PinnedNode() != ""
	for key, value := range pod.Spec.NodeSelector {
		selective = selective || !ordinaryLabel(key, value)
	}
	onlyControlPlane, onlyTainted := true, true
	for _, group := range report.Groups {
		if !in.Budget.Spend(1 + len(group.Failures)) {
			return false
		}
		if !group.Eligible() {
			selective = selective || slices.ContainsFunc(group.Failures, singlesOut)
			continue
		}
		onlyControlPlane = onlyControlPlane && group.ControlPlane
		onlyTainted = onlyTainted && slices.ContainsFunc(group.Failures,
			func(f *fit.Failure) bool { return f.Subject == taint.Key })
	}
	if strings.HasPrefix(taint.Key, "node-role.kubernetes.io/") && onlyControlPlane {
		return selective || !fit.HasWorker(in.View)
	}
	return selective && onlyTainted
}

// singlesOut reports whether a failure shows that the pod wants particular nodes, and not just any in some zone.
func singlesOut(f *fit.Failure) bool {
	switch {
	case f.Requirement != nil:
		return !ordinaryLabel(f.Requirement.Key, f.Requirement.Values...)
	case f.Volume != nil:
		return f.Ineligible && fit.ZoneLabels(f.Volume) == nil
	default:
		return f.Ineligible
	}
}

// ordinaryLabel reports whether any pod might select a label: Linux, an architecture, a zone or a region.
func ordinaryLabel(key string, values ...string) bool {
	if strings.HasSuffix(key, "kubernetes.io/os") {
		return slices.Contains(values, "linux")
	}
	return strings.HasSuffix(key, "kubernetes.io/arch") || fit.IsZoneLabel(key) || strings.HasSuffix(key, "/region")
}

// selectorHint names a label that would also draw the pods to the nodes that a toleration opens.
func selectorHint(in *Input, report *fit.Report, group *fit.Group, tolerated []*corev1.Taint) string {
	spec := report.Evaluator.Pod.Spec
	if len(spec.NodeSelector) > 0 || fit.RequiredNodeAffinity(spec) != nil || group.ControlPlane ||
		slices.ContainsFunc(report.Groups, func(other *fit.Group) bool { return !other.Eligible() }) {
		return ""
	}
	const hint = "A toleration allows these nodes but does not choose them."
	labels := group.Nodes[0].Labels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		value := labels[key]
		if !in.Taints.HidesValues() &&
			slices.ContainsFunc(tolerated, func(t *corev1.Taint) bool {
				return t.Key == key || t.Value == value && value != ""
			}) &&
			!slices.ContainsFunc(group.Nodes, func(n *cluster.NodeInfo) bool { return n.Labels[key] != value }) {
			return hint + " To keep the pods there, add the nodeSelector " + key + ": " + string(remedy.Encode(value)) + "."
		}
	}
	return hint + " To keep the pods there, add a nodeSelector for a label that only they have."
}
