package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

func (selectorRule) describePool(in *Input, f PoolFailure) Finding {
	if f.Reason == scaleup.TooFewValues {
		return describeMinValues(f)
	}
	requirement := f.Requirement
	found := Finding{
		Key: f.Subject, Obstacle: "the lack of a node with " + f.Subject, AddedBy: addedBy(in, requirement), Notes: catalogueNote(f),
		Advice: advice("add-matching-pool", event.ActionAddCapacity, event.RoleAdmin, "Add a pool that offers "+f.Subject, "", inspectPool(f.Pool)),
	}
	asks := whoAsks(found.AddedBy, requirement)
	switch f.Reason {
	case scaleup.Ignored:
		found.Key, found.Obstacle = in.ownKey(), "the node affinity of "+in.ownKey()
		found.Detail = asks + ", and Karpenter starts no node for a pod that goes by nodes' names"
		found.Advice = advice("select-by-label", event.ActionCorrect, event.RoleTeam, "Select nodes by a label, not by name", "")
		if f.Preferred {
			found.Detail = "the pod prefers " + f.Subject + ", which leaves no pool, so Karpenter ignores it"
			found.Advice = advice("drop-pool-preference", event.ActionCorrect, event.RoleTeam, "Remove the preference for "+f.Subject, "")
		} else if requirement.Key == cluster.LabelNodePool {
			found.Detail = "the first term of the pod's node affinity asks for " + f.Subject + ", which leaves no pool, so Karpenter ignores the pod"
			found.Advice = advice("reorder-terms", event.ActionCorrect, event.RoleTeam, "Put the term that asks for "+f.Subject+" last",
				"The scheduler takes any term, but Karpenter decides by the first whether the pod is its business.")
		}
		return found
	case scaleup.Torn:
		found.Key, found.Obstacle = in.ownKey(), "the node affinity of "+in.ownKey()
		found.Detail = asks + ", which another of its requirements or preferences contradicts, so Karpenter counts on a node without that label"
		found.Advice = advice("resolve-contradiction", event.ActionCorrect, event.RoleTeam,
			"Make the pod's nodeSelector and node affinity agree on "+requirement.Key,
			"Karpenter reads the contradiction as a label that must be absent, finds or starts such a node, and then waits for good.")
		if !f.Contradicted {
			found.Detail = asks + ", which Karpenter overlooks beside a NotIn, so it counts on a node without that label"
			found.Advice = advice("resolve-contradiction", event.ActionCorrect, event.RoleTeam,
				"Ask for "+requirement.Key+" with In, and the values that the pod accepts", "")
		}
		return found
	case scaleup.NotOffered:
		found.Detail = asks + ", and Karpenter finds no such machine for " + f.its()
		found.Advice = advice("select-offered-machine", event.ActionCorrect, event.RoleTeam,
			"Check that the cloud offers "+f.Subject+" with the other requirements of "+f.its(), "", inspectPool(f.Pool))
	default:
		found.Detail = asks + ", and " + offer(f.Pool, requirement.Key)
	}
	if found.AddedBy != nil {
		found.Advice = slices.Concat(admissionAdvice(in, *found.AddedBy, f.Subject), found.Advice)
	}
	if !f.IsCause || metLately(in, requirement) {
		return found
	}
	if meant := correction(in, in.Workload.StuckSpec(), requirement); meant != nil {
		found.Summary = asks + ", which no node or pool has"
		found.suggest(meant.String() + " was meant" + offeredBy(in, meant))
		found.Advice = slices.Insert(found.Advice, 0, remedy.Advice("correct-selector", event.ActionCorrect, event.RoleTeam,
			"Correct "+f.Subject+" to "+meant.String(), ""))
	} else if f.Reason == scaleup.Unmet && len(f.Home.Pools.Closest) > 1 {
		found.Summary = asks + ", which no node or pool has: " + offer(f.Pool, requirement.Key)
	}
	return found
}

// offer gives a clause on what a pool has for a label.
func offer(pool *scaleup.Pool, key string) string {
	switch offered := pool.Offer(key); {
	case pool.Model != nil && offered != "":
		return "the pool " + pool.Name + " has been seen only with " + offered
	case pool.Model != nil:
		return "the nodes of the pool " + pool.Name + " have no label " + key
	case offered != "":
		return "the pool " + pool.Name + " offers only " + offered
	default:
		return "the pool " + pool.Name + " does not define the label " + key
	}
}

// offeredBy continues a sentence with the pools that list what a requirement asks for.
func offeredBy(in *Input, requirement *fit.Requirement) string {
	names := in.Scaler.Listing(requirement)
	if names == nil || requirement.Key == cluster.LabelNodePool {
		return ""
	}
	return ", as in the " + words.Pick(len(names), "pool ", "pools ") + words.Some(names, len(names), 3)
}

func describeMinValues(f PoolFailure) Finding {
	least := strconv.Itoa(f.MinValues)
	return Finding{
		Key: "min-values/" + f.Pool.Name, Obstacle: "the minValues of " + f.its(),
		Detail: fmt.Sprintf("%s has minValues %s on %s, and the pod leaves it fewer to choose from", f.its(), least, f.Subject),
		Notes:  catalogueNote(f),
		Advice: slices.Concat(
			advice("allow-more-types", event.ActionRelaxPlacement, event.RoleTeam, "Let the pod run on at least "+least+" values of "+f.Subject,
				"Select by size or category instead of by name."),
			advice("lower-min-values", event.ActionChangePool, event.RoleAdmin, "Lower the minValues of "+f.its()+", or add a pool for this type",
				"It is there so that the pool has other machines to fall back on when one type runs out.", inspectPool(f.Pool))),
	}
}

// poolChanges corrects typos. Where there are none, it lets the pool offer what the pod asks for, or drops that.
func (selectorRule) poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	var unmet []*fit.Requirement
	for _, f := range v.Failures {
		if f.Cause == event.CauseSelector && (f.Requirement == nil || f.Reason == scaleup.Ignored || f.Reason == scaleup.Torn) {
			return nil
		} else if f.Cause == event.CauseSelector {
			unmet = append(unmet, f.Requirement)
		}
	}
	edits, editable := selectorEdits(in, a, unmet)
	if editable && slices.ContainsFunc(edits, func(e selectorEdit) bool { return e.meant != nil }) {
		return slices.Concat(editTemplate(edits), editAdmission(in, edits))
	}
	var changes []remedy.Change
	if len(unmet) == 1 && v.Lead().Reason == scaleup.Unmet && a.Home.WelcomesPool(v) && !a.Plan.Has(remedy.ChangeSelector) {
		changes = slices.Concat(widen(in, a, v.Pool, unmet[0].NodeSelectorRequirement), labelPool(in, a, v, unmet[0]))
	}
	if editable && !a.Plan.Has(remedy.ChangePool) {
		changes = slices.Concat(changes, editTemplate(edits), editAdmission(in, edits))
	}
	return changes
}

// widen adds a zone, or on-demand machines, to a pool. Any other value could give its other pods machines that they cannot use.
func widen(in *Input, a remedy.Attempt, pool *scaleup.Pool, wanted corev1.NodeSelectorRequirement) []remedy.Change {
	at := pool.RequirementOn(wanted.Key)
	if !pool.Editable() || at < 0 || a.Plan.Has(remedy.ChangePool) || wanted.Operator != corev1.NodeSelectorOpIn || len(wanted.Values) == 0 {
		return nil
	}
	old, value := pool.Requirements[at], wanted.Values[0]
	if old.Key == cluster.LabelCapacityType && slices.Contains(wanted.Values, scaleup.OnDemand) {
		value = scaleup.OnDemand
	} else if !fit.IsZoneLabel(old.Key) {
		return nil
	}
	if old.Operator != corev1.NodeSelectorOpIn || slices.Contains(old.Values, value) {
		return nil
	}
	c := editPool(pool, "let the pool "+pool.Name+" use "+value, func(record *cluster.NodePool) {
		record.Requirements = slices.Clone(record.Requirements)
		record.Requirements[at].Values = append(slices.Clone(old.Values), value)
	}, old.Key, value)
	path := "/spec/template/spec/requirements/" + strconv.Itoa(at)
	added, sameKey := path+"/values/"+strconv.Itoa(len(old.Values)), remedy.Operation{Op: "test", Path: path + "/key", Value: remedy.Encode(old.Key)}
	c.Steps = remedy.JSONPatchSteps(pool.Key(),
		[]remedy.Operation{sameKey, {Op: "add", Path: added, Value: remedy.Encode(value)}},
		[]remedy.Operation{{Op: "test", Path: added, Value: remedy.Encode(value)}, {Op: "remove", Path: added}})
	c.Warning = "The pool's other pods may then get such nodes too. Its present nodes stay."
	if fit.IsZoneLabel(old.Key) && !in.Scaler.ClassHasUsed(pool, value) {
		c.Doubt = "No node of its " + cmp.Or(pool.Class.Kind, "node class") + " has been seen in " + value + ": check that it has a subnet there."
	}
	return []remedy.Change{c}
}

// labelPool declares a label that no pool has, or that the pool's nodes get only after they have started.
func labelPool(in *Input, a remedy.Attempt, v *scaleup.Verdict, r *fit.Requirement) []remedy.Change {
	pool, value := v.Pool, "true"
	if r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0 {
		value = r.Values[0]
	} else if r.Operator != corev1.NodeSelectorOpExists {
		return nil
	}
	defined := func(other *scaleup.Pool) bool { return other.Offer(r.Key) != "" }
	if !pool.Editable() || a.Plan.Has(remedy.ChangePool) || reservedLabel(r.Key) || defined(pool) || pool.RunsWindows() ||
		a.Home.Pools.Behind != v && (metLately(in, r) || in.Pools.NamesPool(r.Key) || slices.ContainsFunc(in.Scaler.Pools, defined)) {
		return nil
	}
	label := labels.Set{r.Key: value}
	c := editPool(pool, "give the pool "+pool.Name+" the label "+label.String(), func(record *cluster.NodePool) {
		record.Labels = labels.Merge(record.Labels, label)
	}, label.String())
	c.Steps = remedy.MergePatchSteps(pool.Key(), remedy.Encode(labels.Set{}), remedy.Encode(label), "spec", "template", "metadata", "labels")
	c.Warning = "Do this only if the label is true of all its nodes: other workloads may go by it too."
	return []remedy.Change{drifts(c)}
}

func (pvcRule) describePool(_ *Input, f PoolFailure) Finding {
	found := aboutClaim(f.Of.Claim)
	where := "the claim " + f.Subject + " can get a volume only where nodes have " + f.Requirement.String()
	if volume := f.Of.Volume; volume != nil {
		place := fit.Location(volume)
		found.Key, found.Obstacle = "at/"+place, "the lack of a node with "+place
		where = "the volume of the claim " + f.Subject + " needs a node with " + place
	}
	found.Detail, found.Notes = where+", and "+offer(f.Pool, f.Requirement.Key), catalogueNote(f)
	if f.Inferred {
		found.Detail = where + ", and Karpenter finds no machine there for " + f.its()
	}
	found.Advice = advice("add-pool-for-volume", event.ActionAddCapacity, event.RoleAdmin, "Add a pool that offers "+f.Requirement.String(),
		"A volume cannot move. If that zone is gone for good, restore the data into a new claim.", inspectPool(f.Pool))
	return found
}

func (pvcRule) poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	if !a.Home.WelcomesPool(v) {
		return nil
	}
	return widen(in, a, v.Pool, v.Lead().Requirement.NodeSelectorRequirement)
}
