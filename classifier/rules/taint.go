package rules

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
)

// taintRule is for a taint that the pod does not tolerate, other than that of a cordon or a node's condition.
type taintRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	clauseExplainer
	releaseRule
	recoveryRule
} = taintRule{}

func (taintRule) cause() event.Cause { return event.CauseTaint }

func (taintRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonTaint: {
			meaning:  "The nodes are reserved by a taint that the pod does not tolerate.",
			next:     "if the pod belongs on those nodes, add a toleration with the taint's key, value and effect",
			modelled: true,
		},
	}
}

// explain never suggests tolerating a taint that guards the control plane, reports a node's state, or is forbidden.
func (r taintRule) explain(clause schedmsg.Clause, knownTaints taints.Table) Explanation {
	switch {
	case clause.Cause == event.CauseCordon:
		return reasonFor(schedmsg.ReasonUnschedulable).explanation()
	case clause.Cause == event.CauseNodeUnhealthy:
		return reasonFor(schedmsg.ReasonNodeCondition).explanation()
	case clause.Taint == nil:
		return Explanation{
			Meaning: "The message does not say which taint. It may reserve the nodes, guard the control plane, or report a fault.",
			Next:    "read the nodes' taints before you tolerate any", How: "`kubectl describe nodes` shows them.",
		}
	case isControlPlaneTaint(clause.Taint.Key):
		return Explanation{
			Meaning: "These are control-plane nodes, which are not meant for workloads.",
			Next:    "look at why the other nodes do not fit", How: "If there are none, add a worker.",
		}
	}
	explained := r.reasons()[schedmsg.ReasonTaint].explanation()
	known := knownTaints.Lookup(&corev1.Taint{Key: clause.Taint.Key, Value: clause.Taint.Value})
	if known.Meaning != "" {
		explained.Meaning = "The taint means that " + known.Meaning + "."
	}
	if known.Policy == taints.Freely || known.Policy == taints.WithWarning {
		explained.How = known.Warning
		return explained
	}
	if known.Policy == taints.Never {
		explained.Meaning += " Do not tolerate it."
	}
	explained.Next, explained.How = words.Uncapitalize(cmp.Or(known.Instead.Step, addUsableNode)), known.Instead.More
	return explained
}

// addUsableNode is the advice on a taint that has none of its own.
const addUsableNode = "Add a node that the pod can use"

func isControlPlaneTaint(key string) bool { return key == fit.KeyControlPlane || key == fit.KeyMaster }

func (taintRule) describe(in *Input, f NodeFailure) Finding {
	shown, known := in.Taints.Show(f.Taint), in.Taints.Lookup(f.Taint)
	found := Finding{Detail: "the pod does not tolerate the taint " + shown.String()}
	if known.Meaning != "" {
		found.Detail += ", which means that " + known.Meaning
	}
	if !f.IsCause {
		return found
	}
	if known.Policy == taints.Never && !known.ByValue {
		// Such a taint's value is often a time, which would give each node a group key of its own.
		shown.Value = ""
	}
	found.Key, found.Obstacle = shown.String(), "the taint "+shown.String()

	closest := f.Report.Groups[0]
	var untolerated []*corev1.Taint
	var names []string
	for _, failure := range closest.Failures {
		if failure.Cause == event.CauseTaint {
			untolerated, names = append(untolerated, failure.Taint), append(names, in.Subject(failure))
		}
	}
	// Each taint is compared with every toleration, so only those that the summary names get notes.
	found.Notes = tolerationNotes(in, f.Report.Evaluator.Pod.Spec.Tolerations, untolerated[:min(len(untolerated), MaxRows)])
	found.Notes = append(found.Notes, addedSelectorNote(in, f.Report)...)

	nodes, wouldFit := f.closest()
	these := words.Pick(len(names), "taint ", "taints ") + words.Some(names, len(names), MaxRows)
	switch {
	case known.Policy == taints.Never && known.Meaning != "":
		found.Summary = in.Pools.Describe(nodes) + words.Pick(len(nodes), " has", " have") + " the taint " + shown.String() +
			": " + known.Meaning
	case wouldFit:
		found.Summary = in.Pools.Describe(nodes) + " would fit, but the pod does not tolerate " +
			words.Pick(len(nodes), "its ", "their ") + these
		found.Brief = Brief{Headline: "it does not tolerate " + words.Some(names, len(names), MaxRows), Rest: in.Pools.Describe(nodes) + " would fit"}
	default:
		found.Summary = "the pod does not tolerate the " + these + " on " + in.Pools.Describe(nodes)
	}

	found.Advice = advice("add-untainted-node", event.ActionAddCapacity, event.RoleAdmin, addUsableNode, "")
	if known.Instead.Step != "" {
		found.Advice = advice("instead-of-tolerating", known.Instead.Action, event.RoleAdmin, known.Instead.Step, known.Instead.More)
		found.KeepAdvice = closest.ControlPlane
	}
	if known.Policy == taints.Never {
		found.Advice[0].Warning = "Do not tolerate or remove " + event.Taint{Key: shown.Key, Value: shown.Value}.String() + "."
	}
	switch lost := f.Home.Lost; {
	case lost != nil:
		title := "Add a node like " + lost.Name + ", which left the cluster"
		if pool := in.Pools.Pool(lost); pool != "" {
			title = "Scale the pool " + pool + " up again"
		}
		brief := Brief{Headline: "the nodes that the pod belongs on are gone", Rest: "it does not tolerate the " + these + " on " + in.Pools.Describe(nodes)}
		found.Summary, found.Brief = brief.Headline+", and "+brief.Rest, brief
		found.Advice = advice("restore-nodes", event.ActionAddCapacity, event.RoleAdmin, title, "The other nodes are reserved for something else.")
	case tolerationRemoved(in, f.Taint):
		found.AddedBy = &event.Admission{Kind: event.AdmissionWebhook}
		found.Advice = removedTolerationAdvice(shown.String())
	case known.NeedsAgent():
		if agent := in.Scaler.DaemonSets.TaintAgent(nodes[0], f.Taint); agent.Daemon != nil {
			about := describeAgent(in, agent, "")
			found.Summary, found.Brief = about.Detail, about.Brief
			found.Advice, found.Notes, found.Mistaken = about.Advice, about.Notes, agent.Barred()
		}
	}
	return found
}

func removedTolerationAdvice(taint string) []event.Fix {
	return advice("find-webhook", event.ActionChangeAdmission, event.RoleAdmin,
		"Find the webhook or policy that removes the pod's toleration for "+taint,
		"The template has it and the pod does not, so no change to the template helps.",
		remedy.Kubectl("", "get", "mutatingwebhookconfigurations"))
}

// tolerationRemoved takes a taint that the stuck pod does not tolerate, and reports whether the pod's template does.
func tolerationRemoved(in *Input, taint *corev1.Taint) bool {
	w := in.Workload
	return w.Controller != nil && w.Sample != nil && !w.Controller.Unobserved && !w.Outdated(w.Sample) &&
		fit.Tolerates(w.Template().Spec.Tolerations, taint)
}

// recentTaint is how long after it appeared an unknown taint may still be that of a node which is going away.
const recentTaint = 30 * time.Minute

// mayBeLifeCycle warns of a taint with an unknown key that a running node got minutes ago. It is empty for any other.
func mayBeLifeCycle(in *Input, node *cluster.NodeInfo, taint *corev1.Taint) string {
	if node == nil || !in.Taints.Lookup(taint).Unknown() {
		return ""
	}
	added, known := in.Taints.Added(in.View, node.Node, taint, in.Now)
	if !known || in.Now.Sub(added.At.Time()) > recentTaint {
		return ""
	}
	return node.Name + " has had the taint " + taint.Key + " only" + since(added.At) + ", and unpend does not know that key. " +
		"It may mark maintenance or a node that is going away: find out before you tolerate or remove it."
}

// tolerationNotes points out the tolerations that nearly match, and those whose key no node has.
func tolerationNotes(in *Input, tolerations []corev1.Toleration, untolerated []*corev1.Taint) []string {
	var notes []string
	var nearMisses []int
	for _, taint := range untolerated {
		if miss, near := in.Taints.NearMiss(tolerations, taint); near {
			notes, nearMisses = append(notes, miss.Why), append(nearMisses, miss.Index)
		}
	}
	return append(notes, unusedTolerations(in, tolerations, nearMisses)...)
}

// unusedTolerations names the tolerations whose key no node has, as when one was copied from an example.
func unusedTolerations(in *Input, tolerations []corev1.Toleration, explained []int) []string {
	var keys []string
	var onNodes map[string]bool
	for i, toleration := range tolerations {
		if toleration.Key == "" || slices.Contains(explained, i) ||
			in.Taints.Lookup(&corev1.Taint{Key: toleration.Key}).Policy != taints.Freely {
			continue
		}
		if onNodes == nil {
			onNodes = taintKeys(in)
		}
		if !onNodes[toleration.Key] {
			keys = append(keys, toleration.Key)
		}
	}
	if keys == nil {
		return nil
	}
	return []string{"The pod tolerates " + words.Some(keys, len(keys), 3) + ", but no node has a taint with " +
		words.Pick(len(keys), "that key.", "those keys.")}
}

func taintKeys(in *Input) map[string]bool {
	keys := map[string]bool{}
	for taint := range allTaints(in) {
		keys[taint.Key] = true
	}
	return keys
}

// allTaints yields those of the nodes and of the pools. Some come more than once.
func allTaints(in *Input) iter.Seq[*corev1.Taint] {
	var lists [][]corev1.Taint
	for _, node := range in.View.EquivalenceClasses().Samples {
		lists = append(lists, node.Taints)
	}
	for _, pool := range in.Scaler.Pools {
		lists = append(lists, pool.Taints)
	}
	return func(yield func(*corev1.Taint) bool) {
		for _, list := range lists {
			in.Budget.Spend(1 + len(list))
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

func (taintRule) name(in *Input, f *fit.Failure) string { return "the taint " + in.Subject(f) }

func (taintRule) fixable(in *Input, f *fit.Failure) bool {
	return in.Taints.Lookup(f.Taint).Policy != taints.Never
}

func (taintRule) nodeChanges(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	return slices.Concat(tolerate(in, a, group), untaint(in, a, group))
}

func (taintRule) fields(in *Input, spec *corev1.PodSpec) fields {
	var all []string
	for _, t := range spec.Tolerations {
		all = append(all, cmp.Or(in.Taints.Show(&corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}).String(), "every taint"))
	}
	return fields{"tolerations": strings.Join(all, ", ")}
}

func (taintRule) fixedBy(r *recovery, b PastBlocker) []string {
	if b.Taint.Key == "" {
		return nil
	}
	tainted := func(node *cluster.NodeInfo) bool {
		return slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool {
			return t.Key == b.Taint.Key && string(t.Effect) == b.Taint.Effect && (t.Value == b.Taint.Value || r.TaintValuesHidden)
		})
	}
	mayTolerate := r.spec == nil || slices.ContainsFunc(r.spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == b.Taint.Key || t.Key == ""
	})
	var changes []string
	if mayTolerate && len(r.nodesWhere(tainted)) > 0 {
		changes = append(changes, "a toleration for "+b.Taint.String()+" was added")
	}
	if cleared := r.cleared(b, tainted); len(cleared) > 0 {
		changes = append(changes, "the taint "+b.Taint.String()+" was removed from "+theNodes(cleared))
	}
	return changes
}
