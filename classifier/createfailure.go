package classifier

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/regression"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
)

// diagnoseCreateFailure is for a controller that cannot create pods. message is the controller's.
func diagnoseCreateFailure(in *rules.Input, out *draft, message schedmsg.Message) {
	clause := rules.AdmissionClause(message)
	if in.Workload.Controller == nil || !canSimulateAdmission(in, out, clause) {
		out.concludeWithoutNodes(rules.CreateFailure(in, message, nil), remedy.Result{})
		return
	}
	in.Workload.InjectedResources = injectedResources(in.Workload, clause)
	if in.Workload.InjectedResources != nil {
		out.noteUnverifiable("The quota was asked for more than the template comes to, as when a webhook injects a container. " +
			"So no fix is verified.")
	}
	noteUnprovenScheduler(in.Workload, out)
	start := in.Workload.Run(simulate.Change{})
	lead := rules.CreateFailure(in, message, start.Rejected)
	switch {
	case start.Rejected != nil:
		concludeRejected(in, out, lead, start)
	case start.CutShort:
		out.concludeWithoutNodes(lead, remedy.Result{})
	default:
		lead.Reword("what refused the pods has changed, and they would be accepted now, but the controller has not tried again")
		lead.Detail, lead.Advice = "at the controller's last try, "+lead.Detail, nil
		retry, growth := remedy.RetryNow(in.BackingOff), in.Scaler.Grow(in.Workload, simulate.Change{}, start)
		retry.Verified = growth.Outcome.Placed && growth.Doubt == nil && !growth.Outcome.Slow && !out.unverifiable
		retry.Nodes, retry.Pools = start.Nodes(), growth.Pools
		out.FitsNow = true
		out.concludeWithoutNodes(lead, remedy.Result{Fixes: []event.Fix{retry}})
	}
}

// DiagnoseRefusal is for a controller that has yet to learn that the API server refuses its next pods. It gives false if
// the simulation does not come to that.
func DiagnoseRefusal(view *cluster.View, key cluster.WorkloadKey, owner *cluster.Owner, options Options) (event.Diagnosis, bool) {
	workload := view.Workload(key)
	part := simulate.NewWorkload(view, workload, nil, owner, new(options.Budget))
	if part.Controller == nil {
		return event.Diagnosis{}, false
	}
	in := newInput(workload, part, nil, options)
	start, out := part.Run(simulate.Change{}), newDraft(in)
	if start.Rejected == nil {
		return event.Diagnosis{}, false
	}
	out.PendingPods = start.Unplaced
	concludeRejected(in, out, rules.CreateFailure(in, schedmsg.Message{}, start.Rejected), start)
	out.finish()
	return out.Diagnosis, true
}

// concludeRejected searches for fixes to an admission error that the simulation came to.
func concludeRejected(in *rules.Input, out *draft, lead rules.Finding, start simulate.Outcome) {
	stuck := regression.Stuck{Cause: lead.Cause, Start: start}
	if start.Stuck != nil {
		stuck.Report = start.Stuck.Report()
		stuck.Home = home.Find(in.Tenant, stuck.Report)
	}
	if in.View.Coverage[cluster.KindPod] != cluster.Complete {
		out.unverifiable = true
	}
	out.concludeWithoutNodes(lead, out.search(stuck))
}

// canSimulateAdmission reports whether the view has what it takes to come to the API server's verdict.
func canSimulateAdmission(in *rules.Input, out *draft, clause schedmsg.Clause) bool {
	// What is invalid may be a container that a webhook injects, so it proves nothing if we find the pod valid.
	foundInvalid := func() bool { return simulate.Validate(in.View, in.Workload.NextPod(nil)) != nil }
	var kind string
	switch clause.Reason {
	case schedmsg.ReasonQuotaExceeded, schedmsg.ReasonQuotaNeedsRequests:
		kind = cluster.KindQuota
	case schedmsg.ReasonLimitRange, schedmsg.ReasonInvalidPod:
		return foundInvalid()
	case schedmsg.ReasonPriorityClassMissing:
		kind = cluster.KindPriorityClass
	case schedmsg.ReasonRuntimeClassMissing:
		kind = cluster.KindRuntimeClass
	default:
		return false
	}
	if in.View.Coverage[kind] != cluster.Complete {
		out.noteUnchecked("No "+kind+" could be read, so this rests on the controller's message.", kind)
		return false
	}
	return clause.Reason != schedmsg.ReasonQuotaNeedsRequests || foundInvalid()
}

// printedQuantity is what the API server prints. A tenant can forge an event, and 1e-100000000 takes minutes to parse.
var printedQuantity = regexp.MustCompile(`^\d{1,19}([numkMGTPE]|[KMGTPE]i|e-?\d{1,2})?$`)

// injectedResources gives how much more the API server charged the quota for a pod than its template asks for, or nil.
func injectedResources(w *simulate.Workload, clause schedmsg.Clause) corev1.ResourceList {
	pod, injected := w.InfoOf(w.NextPod(nil)), corev1.ResourceList{}
	for _, use := range clause.Quota {
		name := corev1.ResourceName(use.Resource)
		written := simulate.Charge(name, pod)
		if written.Value == 0 || !printedQuantity.MatchString(use.Requested) {
			continue
		}
		extra, err := resource.ParseQuantity(use.Requested)
		if err != nil {
			continue
		}
		extra.Sub(written.Quantity())
		if extra.Sign() > 0 {
			injected[name] = extra
		}
	}
	if len(injected) == 0 {
		return nil
	}
	return injected
}
