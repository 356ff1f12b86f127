package classifier

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/regression"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/simulate"
)

// search finds what changed, and what frees the workload. stuck.Since is filled in here.
func (d *draft) search(stuck regression.Stuck) remedy.Result {
	in := d.in
	stuck.Since = d.since
	problem := d.problem(stuck)
	changed, found := regression.Regression{}, false
	if !d.unverifiable {
		changed, found = regression.Find(in, stuck)
	}
	if changed.Revert != nil {
		problem.Given = []remedy.Change{*changed.Revert}
	}
	result := remedy.Find(problem)
	if found && !in.Budget.Exhausted() && (!changed.OfWorkload || !result.OnlyOldPods) {
		d.Change = &changed.Change
	}
	return result
}

func (d *draft) problem(stuck regression.Stuck) remedy.Problem {
	in := d.in
	return remedy.Problem{
		Workload: in.Workload, Cause: stuck.Cause, Rules: rules.Changes(in), Start: stuck.Start, Report: stuck.Report, Home: stuck.Home,
		BackingOff: in.BackingOff, Unverifiable: d.unverifiable,
		Tenant: in.Tenant, Pools: in.Pools, Scaler: in.Scaler, Operators: in.Advice.Operators, Banned: d.banned(stuck.Cause),
	}
}

func (d *draft) banned(cause event.Cause) []event.Action {
	subject := d.in.Match
	subject.Cause, subject.Pool = string(cause), d.Pool
	var banned []event.Action
	for _, action := range d.in.Advice.Banned(subject) {
		banned = append(banned, event.Action(action))
	}
	return banned
}

// fixes puts a rule's advice after what the simulations found. A number of nodes takes the place of advice to add some.
func (d *draft) fixes(lead rules.Finding, found remedy.Result) []event.Fix {
	addsNodes := func(fix event.Fix) bool { return slices.Contains(fix.Actions, event.ActionAddCapacity) }
	var advice []event.Fix
	if lead.KeepAdvice || !found.Settled {
		advice = slices.Clone(lead.Advice)
	}
	at := slices.IndexFunc(advice, addsNodes)
	// Nodes that come on top of a correction are not there to match the mistake.
	if lead.Mistaken && found.Capacity != nil && len(found.Capacity.Actions) == 1 {
		found.Capacity = nil
	}
	if found.Capacity != nil && at >= 0 && advice[at].Detail != "" {
		d.Notes = append(d.Notes, advice[at].Detail)
	}
	if found.Capacity != nil || d.home.Tied {
		advice = slices.DeleteFunc(advice, addsNodes)
	}
	if found.Capacity != nil && at >= 0 {
		advice = slices.Insert(advice, at, *found.Capacity)
	} else if found.Capacity != nil {
		advice = append(advice, *found.Capacity)
	}
	banned := d.banned(lead.Cause)
	fixes := slices.DeleteFunc(slices.Concat(found.Fixes, advice), func(fix event.Fix) bool {
		return slices.ContainsFunc(fix.Actions, func(action event.Action) bool { return slices.Contains(banned, action) })
	})
	if len(fixes) > 0 {
		return fixes
	}
	key := d.in.Key
	return []event.Fix{remedy.Advice("ask-admins", event.ActionInvestigate, event.RoleAdmin, "Look into "+lead.Obstacle,
		"unpend has no fix for it, or none that its config allows.",
		remedy.Kubectl(key.Namespace, "describe", strings.ToLower(key.Kind), key.Name))}
}

// severity takes the pods of the whole workload, of which w may be a part. One that a simulation placed counts as Ready.
func severity(w *simulate.Workload, pods []*cluster.Pod, wanted int) event.Severity {
	ready := 0
	for _, pod := range pods {
		if pod.Ready && pod.Active() || w.Planned && pod.Created == 0 {
			ready++
		}
	}
	switch {
	case priorityOf(w) < 0:
		return event.SeverityInfo
	case knowsItsPods(w) && !longRunning(w):
		return event.SeverityWarning
	case ready == 0:
		return event.SeverityCritical
	case ready < wanted:
		return event.SeverityWarning
	default:
		return event.SeverityInfo
	}
}

// knowsItsPods is false with neither a pod nor a template in the view. Only a Deployment's ReplicaSet can then have
// shown that it is stuck.
func knowsItsPods(w *simulate.Workload) bool { return w.Controller != nil || w.Sample != nil }

func priorityOf(w *simulate.Workload) int32 {
	if !knowsItsPods(w) {
		return 0
	}
	return w.Priority()
}

func longRunning(w *simulate.Workload) bool {
	bare := w.Kind() == cluster.KindPod && (w.Planned || w.Sample.Owner.Kind == "")
	policy := w.Template().Spec.RestartPolicy
	return !bare && w.Kind() != cluster.KindJob && w.Kind() != cluster.KindCronJob &&
		policy != corev1.RestartPolicyNever && policy != corev1.RestartPolicyOnFailure
}
