package rules

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
)

// untaint takes one taint off one node.
func untaint(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	taint := group.Lead().Taint
	known := in.Taints.Lookup(taint)
	isAnotherTaint := func(f *fit.Failure) bool { return f.Cause == event.CauseTaint && f.Taint != taint }
	if a.Cause != event.CauseTaint || !a.Home.Has(group) || a.Plan.Has(remedy.Untaint) || a.Plan.Has(remedy.Tolerate) ||
		known.Policy != taints.Freely && (!isControlPlaneTaint(taint.Key) || !mayTolerate(in, a.Report, taint)) ||
		slices.ContainsFunc(group.Failures, isAnotherTaint) || unwanted(in, a, group, taint) {
		return nil
	}
	names := remedy.FewestNodes(a, nil, in.Pools.WithoutPool(group.Nodes))
	if len(names) != 1 {
		return nil
	}
	return []remedy.Change{removal(in, names[0], taint)}
}

// RevertTaint takes a new taint off its node again. It gives false for one that is not ours to remove.
func RevertTaint(in *Input, node *cluster.NodeInfo, taint *corev1.Taint) (remedy.Change, bool) {
	c := removal(in, node.Name, taint)
	c.Actions = append(c.Actions, event.ActionRevert)
	return c, in.Taints.Lookup(taint).Policy == taints.Freely && in.Pools.Pool(node.Node) == ""
}

// RemoveTaint edits a shallow copy of a node.
func RemoveTaint(node *cluster.Node, taint *corev1.Taint) {
	node.Taints = slices.DeleteFunc(slices.Clone(node.Taints), func(t corev1.Taint) bool { return t.MatchTaint(taint) })
}

func removal(in *Input, name string, taint *corev1.Taint) remedy.Change {
	names, shown := []string{name}, in.Taints.Show(taint).String()
	c := remedy.Change{
		Kind: remedy.Untaint, Actions: []event.Action{event.ActionUntaint}, Workaround: true,
		Subjects: []string{shown}, Disruption: remedy.Sweeping,
		Title: "remove the taint " + shown + " from " + name, Nodes: names,
		Warning: words.Sentences("This opens "+name+" to every workload.", in.Taints.Lookup(taint).Warning,
			mayBeLifeCycle(in, in.View.Node(name), taint)),
		EditNode: func(node *cluster.Node) { RemoveTaint(node, taint) },
	}
	at := slices.IndexFunc(in.View.Node(name).Taints, func(t corev1.Taint) bool { return t.MatchTaint(taint) })
	path := "/spec/taints/" + strconv.Itoa(at)
	c.Steps = remedy.Steps{
		Commands: []string{remedy.Kubectl("", "taint", "node", name, shown+"-")},
		Undo:     []string{remedy.Kubectl("", "taint", "node", name, shown)},
		Patches: remedy.NodePatches(names, event.PatchJSON, remedy.Encode([]remedy.Operation{
			{Op: "test", Path: path + "/key", Value: remedy.Encode(taint.Key)},
			{Op: "test", Path: path + "/effect", Value: remedy.Encode(taint.Effect)},
			{Op: "remove", Path: path},
		})),
	}
	if in.Taints.HidesValues() && taint.Value != "" {
		c.Steps.Undo = nil
		c.Warning += " There is no undo, as taint values are hidden here: note the value first."
	} else if taint.Effect == corev1.TaintEffectNoExecute {
		c.Warning += " The undo restores a NoExecute taint, which evicts every pod there that does not tolerate it."
	}
	return c
}
