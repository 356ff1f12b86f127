package rules

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// labelNodes gives nodes the labels that the pod asks for, where they have no other value for those keys.
func labelNodes(in *Input, a remedy.Attempt, group *fit.Group, edits []selectorEdit) []remedy.Change {
	// A label must not draw the pod to somebody else's nodes, unless there are no others.
	if !a.Home.Welcomes(group) && slices.ContainsFunc(a.Report.Groups, a.Home.Welcomes) {
		return nil
	}
	wanted := map[string]string{}
	for _, edit := range edits {
		r := edit.unmet
		// A manifest that no API server has checked can have In without values.
		hasValue := r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0
		if r.Field || reservedLabel(r.Key) || !hasValue && r.Operator != corev1.NodeSelectorOpExists {
			return nil
		}
		wanted[r.Key] = "true"
		if hasValue {
			wanted[r.Key] = r.Values[0]
		}
	}
	var set, unset []string
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		set, unset = append(set, key+"="+wanted[key]), append(unset, key+"-")
	}
	earlier := a.Plan.Get(remedy.LabelNodes)
	if a.Plan.Has(remedy.LabelNodes) && !slices.Equal(earlier.Subjects, set) {
		return nil
	}
	nodes := slices.Clone(in.Pools.WithoutPool(group.Nodes))
	for key := range wanted {
		label := in.View.NodeLabel(key)
		nodes = slices.DeleteFunc(nodes, func(n *cluster.NodeInfo) bool { _, has := label.Of(n); return has })
	}
	// A pod that says nothing of Windows would not start there.
	if a.Report.Evaluator.Pod.Spec.NodeSelector[corev1.LabelOSStable] != "windows" {
		nodes = slices.DeleteFunc(nodes, func(n *cluster.NodeInfo) bool { return n.Labels[corev1.LabelOSStable] == "windows" })
	}
	names := remedy.FewestNodes(a, earlier.Nodes, nodes)
	if names == nil {
		return nil
	}
	return []remedy.Change{{
		Kind: remedy.LabelNodes, Actions: []event.Action{event.ActionLabelNode},
		Subjects: set, Disruption: remedy.Notable,
		Title: "label " + words.And(names) + " with " + words.And(set), Nodes: names,
		Warning: "Do this only if the label is true of " + words.Pick(len(names), "that node", "those nodes") +
			": other workloads may go by it too.",
		EditNode: func(node *cluster.Node) {
			merged := maps.Clone(wanted)
			maps.Copy(merged, node.Labels)
			node.Labels = merged
		},
		Steps: remedy.Steps{
			Commands: []string{remedy.Kubectl("", slices.Concat([]string{"label", "node"}, names, set)...)},
			Undo:     []string{remedy.Kubectl("", slices.Concat([]string{"label", "node"}, names, unset)...)},
			Patches:  remedy.NodePatches(names, event.PatchMerge, remedy.Nest(remedy.Encode(wanted), "metadata", "labels")),
		},
	}}
}

// RevertLabel gives a node back the value of a label that it had before. It gives false for a label that is not ours to set.
func RevertLabel(in *Input, node *cluster.NodeInfo, before *cluster.Node, key string) (remedy.Change, bool) {
	value, had := before.Labels[key]
	undo := remedy.Kubectl("", "label", "node", node.Name, key+"-")
	if now, has := node.Labels[key]; has {
		undo = remedy.Kubectl("", "label", "node", node.Name, key+"="+now, "--overwrite")
	}
	names, restored := []string{node.Name}, map[string]string{key: value}
	return remedy.Change{
		Kind: remedy.Revert, Actions: []event.Action{event.ActionRevert, event.ActionLabelNode}, Subjects: []string{key}, Nodes: names,
		Title: "give " + node.Name + " back the label " + key + "=" + value, Warning: "It may have been taken off on purpose.",
		EditNode: func(node *cluster.Node) { node.Labels = labels.Merge(node.Labels, restored) },
		Steps: remedy.Steps{
			Commands: []string{remedy.Kubectl("", "label", "node", node.Name, key+"="+value, "--overwrite")}, Undo: []string{undo},
			Patches: remedy.NodePatches(names, event.PatchMerge, remedy.Nest(remedy.Encode(restored), "metadata", "labels")),
		},
	}, had && !reservedLabel(key) && in.Pools.Pool(node.Node) == ""
}

// reservedLabel reports whether a label is for Kubernetes, a cloud or a node agent to set.
func reservedLabel(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	return prefixed && slices.ContainsFunc([]string{
		"kubernetes.io", "k8s.io", "cloud.google.com", "gke.io", "amazonaws.com", "k8s.aws", "azure.com", "karpenter.sh", "nvidia.com",
	}, func(reserved string) bool { return domain == reserved || strings.HasSuffix(domain, "."+reserved) })
}
