package classifier

import (
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/regression"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
)

// diagnoser decides which finding is the cause for a pod that exists and has no node.
type diagnoser struct {
	in  *rules.Input
	out *draft
	// message is the scheduler's, about that pod.
	message schedmsg.Message
}

func (d diagnoser) diagnose() {
	view, pod := d.in.View, d.in.Workload.Sample
	if pod.Waiting.Gated {
		d.out.concludeWithoutNodes(rules.Gated(d.in), remedy.Result{})
		return
	}
	if pod.Waiting.Scheduler == fargateScheduler && !HasVerdict(view, pod) {
		lead, coming := fargateStart(d.in, d.out.since)
		d.out.Autoscaler = autoscalerOf(d.in, coming)
		d.out.concludeWithoutNodes(lead, remedy.Result{})
		return
	}
	// A dump with pools and no nodes is of a cluster that has none yet, if the scheduler says so too.
	if view.Coverage[cluster.KindNode] != cluster.Complete && len(view.Nodes()) == 0 &&
		(len(d.in.Scaler.Pools) == 0 || !d.message.Has(schedmsg.ReasonNoNodes)) {
		d.nodesUnreadable()
		return
	}
	report := d.evaluate()
	if d.in.Budget.Exhausted() {
		d.budgetExhausted()
		return
	}
	noteMissingObjects(d.in, d.out, report)
	if lacksNodes(view, d.message) {
		d.out.noteUnverifiable(fmt.Sprintf("The scheduler counted %d nodes, and the dump has %d. Unless the others have gone since, "+
			"the cause may be on one of them, so no fix is verified.", d.message.TotalNodes, len(view.Nodes())), cluster.KindNode)
	}
	if found, waiting := rules.Provisioning(d.in); waiting && report.Fits() {
		d.out.concludeWithoutNodes(found, remedy.Result{})
		return
	}
	if !HasVerdict(view, pod) && !report.Evaluator.HeldBeforeQueue() || rules.SchedulerDown(d.in) && report.Fits() {
		d.untried(report)
		return
	}
	if unconfirmed := unconfirmedClauses(d.in, d.message, report); unconfirmed != nil {
		d.deferToScheduler(rules.Likeliest(unconfirmed), report)
		return
	}
	start := d.in.Workload.Run(simulate.Change{})
	// Some of the pods may fit while others do not. The simulation stops at the first that does not.
	after := report
	if start.Stuck != nil && !start.Untouched {
		after = start.Stuck.Report()
	}
	if d.in.Budget.Exhausted() {
		after = report
	}
	switch {
	case !report.Fits():
		d.blocked(report, start, after)
	case !after.Fits():
		d.blocked(after, start, after)
	default:
		d.fitsNow(report)
	}
}

func (d diagnoser) evaluate() *fit.Report {
	return d.in.Workload.Evaluator(confirmedAbsent(d.in.View, d.message)).Report()
}

// blocked concludes from the report on the nodes. after is the report once the controller and the scheduler have
// done what they can without help.
func (d diagnoser) blocked(report *fit.Report, start simulate.Outcome, after *fit.Report) {
	victims := rules.Victims(d.in)
	preempting := len(victims) > 0
	var outlook scaleup.Outlook
	if !preempting {
		outlook = d.outlook(start)
	}
	lead := d.out.addReport(report, outlook.Verdicts)
	var found remedy.Result
	stuck := regression.Stuck{Cause: lead.Cause, Start: start}
	switch {
	case outlook.Coming != nil:
		lead = awaitNode(lead, outlook.Coming)
	case outlook.Stalled != nil:
		lead = d.out.addStalled(outlook.Stalled)
	case preempting:
		d.out.Preempting, lead.Advice = true, rules.AwaitVictims(d.in, victims)
	case start.Placed && len(start.Victims()) > 0:
		lead.Advice = rules.AwaitPreemption(d.in, start)
	case start.Placed:
		lead.Advice = []event.Fix{awaitRollout(d.in.Workload)}
	case start.Stuck == nil:
		found = d.out.search(stuck)
	case after == report:
		stuck.Report, stuck.Home = report, d.out.home
		found = d.out.search(stuck)
	default:
		stuck.Report, stuck.Home = after, home.Find(d.in.Tenant, after).WithPools(outlook.Verdicts, maxPools)
		found = d.out.search(stuck)
	}
	lead.Notes = append(lead.Notes, rolloutNotes(d.in.Workload, start)...)
	d.out.conclude(lead, found)
}

// outlook asks the autoscalers. They have said nothing of pods that do not exist yet, so only their rules count for those.
func (d diagnoser) outlook(start simulate.Outcome) scaleup.Outlook {
	w, scaler := d.in.Workload, d.in.Scaler
	if w.Sample == nil {
		return scaleup.Outlook{Verdicts: scaler.Grow(w, simulate.Change{}, start).Verdicts}
	}
	outlook := scaler.Outlook(w, start, d.out.since)
	d.out.Autoscaler = autoscalerOf(d.in, outlook.Coming)
	return outlook
}

// untried is for a pod without a verdict. The scheduler is to blame only if nothing else explains its silence.
func (d diagnoser) untried(report *fit.Report) {
	unread := slices.Contains(report.MissingKinds, cluster.KindResourceClaim) || slices.Contains(report.MissingKinds, cluster.KindResourceClaimTemplate)
	switch lead, held := rules.HeldByPlugin(d.in); {
	case held:
		d.out.concludeWithoutNodes(lead, remedy.Result{})
	case report.Evaluator.AwaitedTemplate() != "" && !unread:
		d.out.concludeWithoutNodes(rules.UnmadeClaim(d.in, report.Evaluator.AwaitedTemplate()), remedy.Result{})
	case unread && !rules.SchedulerDown(d.in):
		d.out.concludeWithoutNodes(rules.UnreadClaims(d.in), remedy.Result{})
	default:
		d.schedulerAbsent(report)
	}
}

// schedulerAbsent is for a pod that no scheduler is looking at.
func (d diagnoser) schedulerAbsent(report *fit.Report) {
	if report.Lead() == nil {
		d.out.addNodeGroups(report)
	} else {
		d.out.Notes = append(d.out.Notes, "A scheduler would not find it a node either: "+d.out.addReport(report, nil).Sentence()+".")
	}
	lead, workload := rules.AbsentScheduler(d.in), d.in.Workload
	workload.AbsentScheduler = workload.Sample.Waiting.Scheduler
	stuck := regression.Stuck{Cause: lead.Cause, Start: workload.Run(simulate.Change{}), Report: report, Home: d.out.home}
	d.out.concludeWithoutNodes(lead, d.out.search(stuck))
}

// deferToScheduler gives the scheduler's cause, as we could not confirm it.
func (d diagnoser) deferToScheduler(clause schedmsg.Clause, report *fit.Report) {
	d.out.SchedulerDisagrees = true
	d.out.Unchecked = slices.Insert(d.out.Unchecked, 0, fmt.Sprintf(
		"unpend could not confirm %q. The scheduler has the last word, so no fix is verified.", clause.Text))
	if needs, _ := rules.Modelled(clause.Reason); d.in.View.Presumed && len(d.out.Unchecked) == 1 && needs != nil {
		d.out.noteUnchecked("The dump may lack objects of other namespaces, or the cluster has changed since the scheduler tried.", needs...)
	}
	d.out.addNodeGroups(report)
	d.out.addClauses(clause, d.message)
	d.out.conclude(rules.Quote(d.in, clause), remedy.Result{})
}

// nodesUnreadable has little but the scheduler's message to go by.
func (d diagnoser) nodesUnreadable() {
	d.out.TotalNodes = d.message.TotalNodes
	if d.message.Has(schedmsg.ReasonNoNodes) {
		d.out.concludeWithoutNodes(rules.NoNodes(d.in.Workload.Evaluator(fit.Absent{}).Report()), remedy.Result{})
		return
	}
	d.out.noteUnchecked("The nodes could not be read, so this rests on the scheduler's message alone, "+
		"which gives only the first obstacle on each node.", cluster.KindNode, cluster.KindPod)
	if len(d.message.Clauses) == 0 {
		d.out.concludeWithoutNodes(rules.AbsentScheduler(d.in), remedy.Result{})
		return
	}
	clause := rules.Likeliest(d.message.Clauses)
	lead := rules.Quote(d.in, clause)
	// Claims are in the pod's own namespace, so they can often be read where nodes cannot.
	if report := d.evaluate(); clause.Cause == event.CausePVC && len(report.PreFilterFailures) > 0 {
		lead = rules.Describe(d.in, rules.NodeFailure{Failure: report.Lead(), Report: report, IsCause: true})
	}
	d.out.addClauses(clause, d.message)
	d.out.conclude(lead, remedy.Result{})
}

// budgetExhausted is for a pod that could not be evaluated against the nodes even once.
func (d diagnoser) budgetExhausted() {
	if !HasVerdict(d.in.View, d.in.Workload.Sample) {
		d.out.concludeWithoutNodes(rules.AbsentScheduler(d.in), remedy.Result{})
		return
	}
	d.out.noteUnchecked("This rests on the scheduler's message alone, which gives only the first obstacle on each node.")
	clause := likeliestClause(d.message)
	d.out.addClauses(clause, d.message)
	d.out.conclude(rules.Quote(d.in, clause), remedy.Result{})
}

// fitsNow is for a pod whose obstacle has gone since the scheduler last tried.
func (d diagnoser) fitsNow(report *fit.Report) {
	lead := rules.Quote(d.in, likeliestClause(d.message))
	lead.Summary = "the pod fits " + d.in.Pools.Describe(report.Groups[0].Nodes) +
		" now: the cluster has changed since the scheduler last tried"
	lead.Advice = []event.Fix{remedy.Advice("await-retry", event.ActionWait, event.RoleTeam, "Wait for the scheduler's next try",
		"That can take five minutes. If the pod is still Pending then, the scheduler applies a rule that unpend does not model.")}
	d.out.FitsNow = true
	d.out.addNodeGroups(report)
	d.out.conclude(lead, remedy.Result{})
}
