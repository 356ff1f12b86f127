package rules

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// cordonRule is for nodes that are marked unschedulable.
type cordonRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	recoveryRule
} = cordonRule{}

func (cordonRule) cause() event.Cause { return event.CauseCordon }

func (cordonRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonUnschedulable: {
			meaning:  "The nodes are cordoned, usually for maintenance or a scale-down.",
			next:     "wait for the work to end, or ask an admin to uncordon a node",
			how:      "The command is `kubectl uncordon NODE`.",
			modelled: true,
		},
	}
}

func (cordonRule) describe(in *Input, f NodeFailure) Finding {
	var first cluster.Timestamp
	for _, node := range f.Nodes {
		if node.CordonedAt != 0 && (first == 0 || node.CordonedAt < first) {
			first = node.CordonedAt
		}
	}
	cordoned := func(nodes []*cluster.NodeInfo) string {
		if f.Filter != fit.FilterCordon {
			return words.Pick(len(nodes), "still has", "still have") + " the taint of a cordon"
		}
		return words.Pick(len(nodes), "is", "are") + " cordoned"
	}
	found := Finding{Detail: in.Pools.Describe(f.Nodes) + " " + cordoned(f.Nodes)}
	if first != 0 {
		found.Detail += words.Pick(len(f.Nodes), ",", ", the first") + since(first)
	}
	if !f.IsCause {
		return found
	}
	nodes, wouldFit := f.closest()
	found.Obstacle = "the cordon on " + in.Pools.Describe(nodes)
	found.Summary = summarize(in, nodes, wouldFit, cordoned(nodes))
	found.Advice = advice("finish-maintenance", event.ActionWait, event.RoleAdmin, "Finish the maintenance and uncordon the nodes",
		"A node that an autoscaler or an upgrade is draining should be left to go.",
		remedy.Kubectl("", "get", "nodes", "--field-selector", "spec.unschedulable=true"))
	found.Asides = heldDrain(in, f.Report.Evaluator.Snapshot(), nodes)
	// A taint may say why they are cordoned, as when an autoscaler is removing them.
	for _, failure := range f.Report.Groups[0].Failures {
		if failure.Cause != event.CauseTaint {
			continue
		}
		if known := in.Taints.Lookup(failure.Taint); !known.Lasting() {
			found.Advice = advice("instead-of-uncordoning", known.Instead.Action, event.RoleAdmin, known.Instead.Step,
				words.Sentences("Leave the cordon: "+known.Meaning+".", known.Instead.More))
			break
		}
	}
	return found
}

// heldDrain gives one aside, or none.
func heldDrain(in *Input, snapshot *fit.Snapshot, cordoned []*cluster.NodeInfo) []string {
	var nodes []string
	budgets := sets.New[string]()
	for _, node := range cordoned[:min(len(cordoned), MaxRows)] {
		if holding := snapshot.HoldsDrain(node); holding != nil {
			nodes = append(nodes, node.Name)
			budgets.Insert(budgetNames(in, holding)...)
		}
	}
	if nodes == nil {
		return nil
	}
	return []string{"a drain of " + words.Some(nodes, len(nodes), 2) + " cannot finish, as the disruption " + words.Pick(len(budgets), "budget ", "budgets ") +
		words.Some(sets.List(budgets), len(budgets), 2) + words.Pick(len(budgets), " allows", " allow") + " no eviction"}
}

func (cordonRule) name(*Input, *fit.Failure) string { return "a cordon" }

// fixable is false for the taint that an uncordoned node keeps for a moment.
func (cordonRule) fixable(_ *Input, f *fit.Failure) bool { return f.Filter == fit.FilterCordon }

func (cordonRule) nodeChanges(_ *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	// Nodes that something else holds too are worth one try, and only if the cordon is the cause.
	if len(group.Failures) > 1 && (a.Cause != event.CauseCordon || a.Plan.Has(remedy.Uncordon)) {
		return nil
	}
	names := remedy.FewestNodes(a, a.Plan.Get(remedy.Uncordon).Nodes, group.Nodes)
	if names == nil {
		return nil
	}
	return []remedy.Change{{
		Kind: remedy.Uncordon, Actions: []event.Action{event.ActionUncordon},
		Disruption: remedy.Slight, Title: "uncordon " + words.And(names), Nodes: names,
		Warning:  "A node is cordoned on purpose: check that no maintenance or drain is under way.",
		EditNode: Uncordon,
		Steps: remedy.Steps{
			Commands: []string{remedy.Kubectl("", append([]string{"uncordon"}, names...)...)},
			Undo:     []string{remedy.Kubectl("", append([]string{"cordon"}, names...)...)},
			Patches:  remedy.NodePatches(names, event.PatchMerge, remedy.Nest([]byte("null"), "spec", "unschedulable")),
		},
	}}
}

// Uncordon edits a shallow copy of a node.
func Uncordon(node *cluster.Node) {
	node.Unschedulable = false
	RemoveTaint(node, &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
}

func (cordonRule) fixedBy(r *recovery, b PastBlocker) []string {
	return nodesWere(r.cleared(b, func(node *cluster.NodeInfo) bool { return node.Unschedulable }), "uncordoned")
}
