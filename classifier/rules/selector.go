package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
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

// selectorEdits gives false if one of the requirements must stay as it is.
func selectorEdits(in *Input, a remedy.Attempt, unmet []*fit.Requirement) (edits []selectorEdit, editable bool) {
	// A DaemonSet's selector says where it has pods at all.
	if in.Workload.Kind() == cluster.KindDaemonSet || a.Plan.Has(remedy.ChangeSelector) || a.Plan.Has(remedy.ChangeAdmission) ||
		len(unmet) > maxListed {
		return nil, false
	}
	for _, requirement := range unmet {
		if requirement == nil || metLately(in, requirement) {
			return nil, false
		}
		edit := selectorEdit{requirement, correction(in, a.Report.Evaluator.Pod.Spec, requirement), addedBy(in, requirement)}
		if edit.meant == nil && (in.Pools.NamesPool(requirement.Key) || selectsSomeNode(a.Report)) {
			return nil, false
		}
		edits = append(edits, edit)
	}
	return edits, true
}

// selectsSomeNode can be true although no node meets a requirement, as node affinity needs only one of its terms.
func selectsSomeNode(report *fit.Report) bool {
	return slices.ContainsFunc(report.Groups, func(group *fit.Group) bool { return !group.Has(event.CauseSelector) })
}

// selectorEdit corrects a requirement or, without meant, drops it.
type selectorEdit struct {
	unmet, meant *fit.Requirement
	by           *event.Admission
}

// metLately reports whether some node or pool meets a requirement, or a node did so before it changed or left.
func metLately(in *Input, requirement *fit.Requirement) bool {
	samples := in.View.Nodes()
	if !requirement.Field {
		samples = in.View.EquivalenceClasses(requirement.Key).Samples
	}
	var nodes []*cluster.Node
	for _, node := range samples {
		nodes = append(nodes, node.Node)
	}
	for _, seen := range in.View.History.Nodes.Recent(in.Now) {
		nodes = append(nodes, seen.Before)
	}
	for _, last := range in.Scaler.Memory.Nodes() {
		nodes = append(nodes, last.Node)
	}
	return !in.Budget.Spend(len(nodes)*(stepsPerTypo+len(requirement.Values))) || requirement.MetBy(nodes...) ||
		!requirement.Field && in.Scaler.Listing(requirement) != nil
}

// describeEdits gives a change without its means. It gives false for an operating system, which no pod can do without,
// and for a capacity type, without which an on-demand pod would go to spot nodes.
func describeEdits(kind remedy.Kind, edits []selectorEdit) (remedy.Change, bool) {
	c := remedy.Change{Kind: kind, Disruption: remedy.Slight}
	var titles []string
	for _, edit := range edits {
		c.Subjects = append(c.Subjects, edit.unmet.String())
		if edit.meant != nil {
			c.Subjects, c.Actions = append(c.Subjects, edit.meant.String()), append(c.Actions, event.ActionCorrect)
			titles = append(titles, "correct "+edit.unmet.String()+" to "+edit.meant.String())
			continue
		}
		if strings.HasSuffix(edit.unmet.Key, "kubernetes.io/os") || edit.unmet.Key == cluster.LabelCapacityType {
			return c, false
		}
		titles, c.Actions = append(titles, "drop the requirement "+edit.unmet.String()), append(c.Actions, event.ActionDropSelector)
		c.Disruption, c.Workaround = remedy.Sweeping, true
		c.Warning = cmp.Or(c.Warning, "The pods may then run on nodes that lack whatever that requirement was there for.")
		if strings.HasSuffix(edit.unmet.Key, "kubernetes.io/arch") {
			c.Warning = "The pod's images must be built for the other nodes' architecture, or it will crash there."
		}
	}
	c.Title, c.Needed = words.And(titles), !c.Workaround
	return c, true
}

func editTemplate(edits []selectorEdit) []remedy.Change {
	c, possible := describeEdits(remedy.ChangeSelector, edits)
	if !possible || slices.ContainsFunc(edits, func(e selectorEdit) bool { return e.by != nil }) {
		return nil
	}
	c.EditSpec = func(spec *corev1.PodSpec) {
		for _, edit := range edits {
			replaceRequirement(spec, edit.unmet, edit.meant)
		}
	}
	return []remedy.Change{c}
}

// editAdmission changes the RuntimeClass or the namespace that all the requirements come from.
func editAdmission(in *Input, edits []selectorEdit) []remedy.Change {
	by := edits[0].by
	c, possible := describeEdits(remedy.ChangeAdmission, edits)
	if !possible || by == nil || slices.ContainsFunc(edits, func(e selectorEdit) bool { return e.by == nil || *e.by != *by }) {
		return nil
	}
	edited := func(selector map[string]string) map[string]string {
		spec := &corev1.PodSpec{NodeSelector: maps.Clone(selector)}
		for _, edit := range edits {
			replaceRequirement(spec, edit.unmet, edit.meant)
		}
		return spec.NodeSelector
	}
	c.Title, c.Actions = c.Title+" in "+by.String(), slices.Insert(c.Actions, 0, event.ActionChangeAdmission)
	var object cluster.Object
	switch by.Kind {
	case event.AdmissionRuntimeClass:
		class := *cluster.Find[*cluster.RuntimeClass](in.View, cluster.Key{Kind: cluster.KindRuntimeClass, Name: by.Name})
		before, after := class.Scheduling.NodeSelector, edited(class.Scheduling.NodeSelector)
		class.Scheduling = &nodev1.Scheduling{NodeSelector: after, Tolerations: class.Scheduling.Tolerations}
		object, c.Steps = &class, remedy.MergePatchSteps(class.Key(), remedy.Encode(before), remedy.Encode(after), "scheduling", "nodeSelector")
		if c.Workaround {
			c.Warning = "This holds for every pod of the class. Check that the runtime is installed on all the nodes that it then allows."
		}
		// While the class still picks its own nodes, the label that none of them has is the likelier mistake.
		if c.Workaround && len(after) > 0 && !slices.ContainsFunc(edits, func(e selectorEdit) bool { return reservedLabel(e.unmet.Key) }) {
			c.Workaround, c.Disruption, c.Actions = false, remedy.Modest, []event.Action{event.ActionChangeAdmission}
		}
	case event.AdmissionNamespace:
		namespace := *in.View.Namespace(by.Name)
		selector, key := namespace.NodeSelector()
		before, annotations := namespace.Annotations.Map(), namespace.Annotations.Map()
		annotations[key] = labels.Set(edited(selector)).String()
		namespace.Annotations = cluster.NewLabels(annotations)
		object, c.Steps = &namespace, remedy.MergePatchSteps(namespace.Key(), remedy.Encode(before), remedy.Encode(annotations), "metadata", "annotations")
		c.Warning = words.Sentences(c.Warning, "This holds for every new pod of the namespace.")
	default:
		return nil
	}
	if c, possible = remedy.Readmit(in.Workload, c, object); !possible {
		return nil
	}
	return []remedy.Change{c}
}

// replaceRequirement puts another requirement in the place of one, or with nil drops it.
func replaceRequirement(spec *corev1.PodSpec, old, replacement *fit.Requirement) {
	if !old.Affinity {
		if value, written := spec.NodeSelector[old.Key]; written && value == old.Values[0] {
			delete(spec.NodeSelector, old.Key)
			if replacement != nil {
				spec.NodeSelector[replacement.Key] = replacement.Values[0]
			}
		}
		return
	}
	required := fit.RequiredNodeAffinity(spec)
	if required == nil {
		return
	}
	replace := func(list []corev1.NodeSelectorRequirement) []corev1.NodeSelectorRequirement {
		at := slices.IndexFunc(list, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key == old.Key && r.Operator == old.Operator && (old.Field || slices.Equal(r.Values, old.Values))
		})
		if at >= 0 && replacement == nil {
			return slices.Delete(list, at, at+1)
		}
		if at >= 0 {
			list[at] = replacement.NodeSelectorRequirement
		}
		return list
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		before := len(term.MatchExpressions) + len(term.MatchFields)
		term.MatchExpressions, term.MatchFields = replace(term.MatchExpressions), replace(term.MatchFields)
		// An empty term would match no node, so the whole affinity has to go.
		if before > 0 && len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
			return
		}
	}
}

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
