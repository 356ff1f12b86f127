package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// selectorEdit corrects a requirement or, without meant, drops it.
type selectorEdit struct {
	unmet, meant *fit.Requirement
	by           *event.Admission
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
