package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// selectorRule is for a nodeSelector or a required node affinity that nodes do not meet.
type selectorRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	specRule
	releaseRule
	recoveryRule
} = selectorRule{}

func (selectorRule) cause() event.Cause { return event.CauseSelector }

func (selectorRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonNodeAffinity: {
			meaning:  "The nodes lack a label that the pod's nodeSelector or required node affinity asks for.",
			next:     "compare the pod's nodeSelector and node affinity with the nodes' labels",
			how:      "`kubectl get nodes --show-labels` shows them. It matters only for nodes that the pod should use.",
			modelled: true,
		},
		schedmsg.ReasonNodeName: {
			meaning:  "The pod asks for one node by name, and these are the others.",
			next:     "check that the node which it names exists",
			modelled: true,
		},
		schedmsg.ReasonEnforcedAffinity: {
			meaning: "The scheduler's own profile keeps its pods off these nodes.",
			next:    "check the pod's schedulerName, or ask an admin about the profile's addedAffinity",
		},
		schedmsg.ReasonPrefilterExcluded: {
			meaning:  "The pod is tied to one node, as a DaemonSet's pod is, and these are the others.",
			next:     "ignore this clause: the others say why its own node does not fit",
			modelled: true,
		},
		schedmsg.ReasonPoolRequirements: {
			meaning: "The pool cannot make a node with the labels, zone or capacity type that the pod asks for.",
			next:    "compare the pod's selector and affinity with the pool's requirements",
		},
	}
}

func (selectorRule) describe(in *Input, f NodeFailure) Finding {
	found := Finding{
		Key: f.Subject, Obstacle: "the lack of a node with " + f.Subject,
		Advice: advice("add-matching-node", event.ActionAddCapacity, event.RoleAdmin,
			"Add a node with "+f.Subject, ""),
	}
	requirement := f.Requirement
	if requirement == nil {
		found.Obstacle, found.Detail = f.Subject, "the pod's node affinity has "+f.Subject+", so no node can match"
		found.Advice = advice("correct-node-affinity", event.ActionCorrect, event.RoleTeam, "Correct the node affinity", "")
		return found
	}
	found.AddedBy = addedBy(in, requirement)
	asks := whoAsks(found.AddedBy, requirement)
	found.Detail = asks
	if !requirement.Field {
		found.Detail += "; " + labelValues(in, f.Nodes, requirement.Key)
	}
	if !f.IsCause {
		return found
	}
	if found.AddedBy != nil {
		found.Advice = slices.Concat(admissionAdvice(in, *found.AddedBy, f.Subject), found.Advice)
	}
	if node := f.Report.Evaluator.PinnedNode(); node != "" {
		found.Summary = asks + ", which its node " + node + " lacks"
		return found
	}
	if len(f.Nodes) < len(in.View.Nodes()) {
		nodes, _ := f.closest()
		found.Summary = "no node has all that the pod asks for: the closest, " + in.Pools.Describe(nodes) + ", " +
			words.Pick(len(nodes), "fails ", "fail ") + f.Subject
		if found.AddedBy != nil {
			found.Summary += ", which " + found.AddedBy.String() + " adds"
		}
		return found
	}
	found.Summary = asks + ", which no node has"
	if meant := correction(in, f.Report.Evaluator.Pod.Spec, requirement); meant != nil {
		found.suggest(meant.String() + " was meant")
		if found.AddedBy != nil && !metLately(in, requirement) {
			found.Mistaken = true
			found.Advice = advice("correct-added-selector", event.ActionChangeAdmission, event.RoleAdmin,
				"Correct "+f.Subject+" to "+meant.String()+" in "+found.AddedBy.String(),
				"Pods get it as they are created, so the stuck ones must be deleted afterwards.")
			if found.AddedBy.Kind == event.AdmissionWebhook {
				found.Advice = webhookAdvice(f.Subject)
			}
		}
	} else if f.Home.Tied && (requirement.Field || requirement.Key == corev1.LabelHostname) && found.AddedBy == nil {
		found.Advice = advice("name-existing-node", event.ActionCorrect, event.RoleTeam, "Name a node that exists, or bring that node back",
			"Nodes get new names when they are replaced, so a label is the safer thing to select.", remedy.Kubectl("", "get", "nodes"))
	} else if !requirement.Field {
		found.Advice[len(found.Advice)-1].Commands = []string{remedy.Kubectl("", "get", "nodes", "-L", requirement.Key)}
	}
	return found
}

// whoAsks gives a clause on where a requirement comes from. by may be nil.
func whoAsks(by *event.Admission, requirement *fit.Requirement) string {
	source := "nodeSelector"
	if requirement.Affinity {
		source = "node affinity"
	}
	if by != nil {
		return by.String() + " adds " + requirement.String() + " to the pod's " + source
	}
	return "the pod's " + source + " asks for " + requirement.String()
}

// addedBy is nil for a requirement that only the template has.
func addedBy(in *Input, requirement *fit.Requirement) *event.Admission {
	mutations := in.Workload.Mutations()
	if !requirement.Affinity {
		return mutations.Selector(requirement.Key)
	}
	if mutations.NodeAffinity {
		return &event.Admission{Kind: event.AdmissionWebhook}
	}
	return nil
}

// addedSelectorNote is for a pod that is confined to some nodes by a requirement which its owner never wrote.
func addedSelectorNote(in *Input, report *fit.Report) []string {
	for _, f := range report.Failures() {
		if f.Requirement == nil {
			continue
		}
		if by := addedBy(in, f.Requirement); by != nil {
			return []string{words.Capitalize(by.String()) + " adds " + f.Subject + " to the pod, which keeps it off other nodes."}
		}
	}
	return nil
}

// admissionAdvice is for a requirement that no change to the template removes. It has none for a RuntimeClass, whose
// selector usually says where the runtime is installed.
func admissionAdvice(in *Input, by event.Admission, requirement string) []event.Fix {
	switch by.Kind {
	case event.AdmissionRuntimeClass:
		return nil
	case event.AdmissionNamespace:
		_, annotation := in.View.Namespace(by.Name).NodeSelector()
		all := advice("change-namespace-selector", event.ActionChangeAdmission, event.RoleAdmin,
			"Change the node selector of the namespace "+by.Name+", or move the workload to a namespace without one",
			"Its annotation "+annotation+" gives every new pod "+requirement+". Pods that are stuck must be deleted afterwards.",
			remedy.Kubectl("", "get", "namespace", by.Name, "-o", "yaml"))
		if in.Workload.Kind() == cluster.KindDaemonSet {
			all = append(all, advice("select-like-namespace", event.ActionCorrect, event.RoleTeam,
				"If it need not run on the other nodes, give the DaemonSet the nodeSelector "+requirement,
				"Its controller does not know of the namespace's selector, and makes a pod for every node.")...)
		}
		return all
	default:
		return webhookAdvice(requirement)
	}
}

// labelValues says which values of a label the nodes have, the commonest first.
func labelValues(in *Input, nodes []*cluster.NodeInfo, key string) string {
	counts := in.View.NodeLabel(key).Count(nodes)
	if len(counts) == 0 {
		return words.Pick(len(nodes), "this node has", "these nodes have") + " no label " + key
	}
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	const few = 5
	var shown []string
	for _, value := range values[:min(len(values), few)] {
		shown = append(shown, fmt.Sprintf("%s=%s (%d)", key, value, counts[value]))
	}
	return words.Pick(len(nodes), "this node has ", "these nodes have ") + words.Some(shown, len(values), few)
}

func (selectorRule) name(_ *Input, f *fit.Failure) string { return "the requirement " + f.Subject }

func (selectorRule) fixable(*Input, *fit.Failure) bool { return true }

// nodeChanges corrects typos in a selector. Where there are none, and no node has what it asks for, it labels a node or
// drops the requirement. A requirement that some node meets keeps the pod where it belongs, and stays.
func (selectorRule) nodeChanges(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	var unmet []*fit.Requirement
	for _, failure := range group.Failures {
		if failure.Cause == event.CauseSelector {
			unmet = append(unmet, failure.Requirement)
		}
	}
	edits, editable := selectorEdits(in, a, unmet)
	if !editable {
		return nil
	}
	var changes []remedy.Change
	if !a.Plan.Has(remedy.LabelNodes) && !a.Plan.Has(remedy.ChangePool) {
		changes = slices.Concat(editTemplate(edits), editAdmission(in, edits))
	}
	if !slices.ContainsFunc(edits, func(e selectorEdit) bool {
		return e.meant != nil || e.by != nil && e.by.Kind != event.AdmissionRuntimeClass
	}) {
		changes = append(changes, labelNodes(in, a, group, edits)...)
	}
	return changes
}

func (selectorRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	var terms []string
	for _, term := range ptr.Deref(fit.RequiredNodeAffinity(spec), corev1.NodeSelector{}).NodeSelectorTerms {
		var all []string
		for _, requirement := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			all = append(all, fit.Requirement{NodeSelectorRequirement: requirement}.String())
		}
		terms = append(terms, strings.Join(all, ","))
	}
	return fields{
		"nodeSelector": labels.Set(spec.NodeSelector).String(), "nodeAffinity": strings.Join(terms, " or "),
		"runtimeClassName": ptr.Deref(spec.RuntimeClassName, ""),
	}
}

func (selectorRule) specDigest(spec *corev1.PodSpec) string {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return Digest(spec.NodeSelector, affinity.NodeAffinity)
}

func (selectorRule) specChange() string { return "the node selector or node affinity was changed" }

// fixedBy concludes that nodes were labelled only when the spec is known to be the same.
func (selectorRule) fixedBy(r *recovery, b PastBlocker) []string {
	if r.spec == nil || b.SpecDigest == "" {
		return nil
	}
	if r.spec.Affinity != nil && r.spec.Affinity.NodeAffinity != nil {
		return nodesWere(r.onceBlocked(b), "labelled to match")
	}
	return nodesWere(r.onceBlocked(b), "labelled "+labels.Set(r.spec.NodeSelector).String())
}
