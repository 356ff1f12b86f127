package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// capAutoscaler keeps a container's request within what an empty node has for it.
func capAutoscaler(in *Input, by event.Admission, container *corev1.Container, most, now cluster.Amount) []event.Fix {
	most.Value = remedy.RoundDown(most, 1)
	if most.Value == 0 || most.Value >= now.Value {
		return nil
	}
	fix := remedy.Advice("cap-autoscaler", event.ActionChangeAdmission, event.RoleTeam,
		fmt.Sprintf("Cap %s at %s %s", by, most, most.Name),
		"It overwrites what the template asks for, and does not know the nodes' size. Put this in it, then delete the stuck pods.",
		remedy.Kubectl(in.Key.Namespace, "edit", "verticalpodautoscaler", by.Name))
	fix.YAML = fmt.Sprintf("spec:\n  resourcePolicy:\n    containerPolicies:\n    - containerName: %s\n      maxAllowed:\n        %s: %s\n",
		remedy.Encode(container.Name), most.Name, most)
	fix.Warning = "It asks for more because the pod has used that much. If the pod really needs it, add a larger node instead."
	return []event.Fix{fix}
}

// lowerToFit lowers requests to the most that lets every replica fit on a group's nodes and on those no worse off.
func lowerToFit(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	if slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool {
		return f.Cause == event.CauseResource && !slices.Contains(remedy.Overcommittable, corev1.ResourceName(f.Subject))
	}) {
		return nil
	}
	if corrected := correctUnits(in, a, resourcesOf(group.Failures)...); corrected != nil && !poolCouldHold(a) {
		return corrected
	}
	own := sets.New(group.Failures...)
	groups := slices.DeleteFunc(slices.Clone(a.Report.Groups), func(other *fit.Group) bool {
		return !in.Budget.Spend(len(other.Failures)) || !own.HasAll(other.Failures...) || !a.Home.Has(other)
	})
	if !in.Budget.Spend(len(in.View.Nodes())*stepsPerRoom + len(a.Outcome.Pods)*len(groups)) {
		return nil
	}
	var targets cluster.Resources
	for _, failure := range group.Failures {
		if name := corev1.ResourceName(failure.Subject); failure.Cause == event.CauseResource {
			targets = append(targets, cluster.Amount{Name: name, Value: remedy.LargestRequest(in.Workload, a, groups, name)})
		}
	}
	return lowerTo(in, a, targets)
}

// correctUnits is for a figure that is many times the size of any node, and ordinary in the next smaller unit.
func correctUnits(in *Input, a remedy.Attempt, names ...corev1.ResourceName) []remedy.Change {
	const farBeyond = 8
	c := remedy.Change{
		Kind: remedy.CorrectUnit, Actions: []event.Action{event.ActionCorrect}, Disruption: remedy.Slight, Needed: true,
		Detail:  "No node comes near that size, so the unit is probably a mistake.",
		Warning: "If the pod really needs that much, it needs a larger node instead.",
	}
	var settings []remedy.Setting
	var titles []string
	for _, name := range names {
		unit, known := wrongUnits[name]
		if !known || a.Report.Evaluator.Pod.Requests.Get(name) < unit.least*unit.written || !in.Budget.Spend(len(in.View.Nodes())) {
			continue
		}
		least := unit.least * unit.written
		if nodes := in.View.Nodes(); len(nodes) > 0 {
			least = max(least, farBeyond*measureRoom(name, nodes).size.Value)
		}
		for _, container := range simulate.Containers(&in.Workload.Template().Spec) {
			for i, list := range []corev1.ResourceList{container.Resources.Requests, container.Resources.Limits} {
				if written := cluster.NewAmount(name, list[name]); written.Value >= least && written.Value%unit.written == 0 {
					meant := cluster.Amount{Name: name, Value: written.Value / unit.written * unit.meant}
					settings = append(settings, remedy.Setting{Container: container.Name, To: meant, Limit: i == 1})
					titles = append(titles, fmt.Sprintf("the %s %s from %s to %s", name, []string{"request", "limit"}[i], written, meant))
					c.Subjects = append(c.Subjects, string(name))
				}
			}
		}
	}
	if settings == nil || a.Plan.Has(remedy.CorrectUnit) {
		return nil
	}
	c.Title, c.EditSpec = "correct "+words.Some(titles, len(titles), 4), remedy.ApplySettings(settings)
	return []remedy.Change{c}
}
