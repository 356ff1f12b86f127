// Package remedy searches for the smallest sets of changes that free a workload, verifies them in a simulation, and
// writes them as commands and patches. Which changes to try for a cause is up to that cause's rule.
package remedy

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/config"
)

const (
	maxFixes       = 3
	maxWorkarounds = 2
)

// Problem is a stuck workload with what is already known of it.
type Problem struct {
	Workload *simulate.Workload
	Cause    event.Cause
	Rules    Rules
	// Start is the simulation without any change. Report is the verdict on its stuck pod, if it has one, and Home its home.
	Start  simulate.Outcome
	Report *fit.Report
	Home   home.Home
	// Given are tried first, each alone: those that undo what got the workload stuck, or that no simulation would call for.
	Given []Change
	// BackingOff lists the controllers that failed to create pods, and so wait before they try again.
	BackingOff []*cluster.Owner
	// Unverifiable means that the simulation lacks something that the real cluster has.
	Unverifiable bool

	Tenant    home.Tenant
	Pools     pools.Index
	Scaler    *scaleup.Scaler
	Operators []config.Operator
	Banned    []event.Action
}

func (p Problem) start() Attempt {
	return Attempt{Cause: p.Cause, Outcome: p.Start, Report: p.Report, Home: p.Home}
}

func (p Problem) bans(c Change) bool {
	return slices.ContainsFunc(c.Actions, func(action event.Action) bool { return slices.Contains(p.Banned, action) })
}

// Rules proposes the changes that might get a failed attempt further.
type Rules interface {
	// WorkloadChanges is for what holds the pods whatever the nodes are like, such as a quota.
	WorkloadChanges(a Attempt) []Change
	// NodeChanges is for the leading failure of a group of nodes.
	NodeChanges(a Attempt, group *fit.Group) []Change
	// PoolChanges is for the leading failure of a pool.
	PoolChanges(a Attempt, v *scaleup.Verdict) []Change
	// Doubt says what the API cannot show of the nodes that would be started. It may be empty.
	Doubt(g scaleup.Growth) string
	// Evictions names the pods that a simulation preempted, and gives a sentence on them. Both may be empty.
	Evictions(o simulate.Outcome) ([]event.Victim, string)
	// Fixable reports whether any plan could get past a failure.
	Fixable(failure *fit.Failure) bool
	// Remaining gives a noun phrase for what an attempt left in the way. It may be empty.
	Remaining(a Attempt) string
}

// Attempt is a plan and how its simulation ended.
type Attempt struct {
	// Cause is the diagnosis' own, which need not be what holds the pods after the plan.
	Cause   event.Cause
	Plan    Plan
	Outcome simulate.Outcome
	// Growth is what the autoscalers did after the plan.
	Growth scaleup.Growth
	// Report is nil, and Home empty, unless a pod got no node.
	Report *fit.Report
	Home   home.Home
}

// AwaitsScheduler reports whether the stuck pod still names the scheduler that is absent.
func (a Attempt) AwaitsScheduler(w *simulate.Workload) bool {
	return w.AbsentScheduler != "" && a.Outcome.Stuck != nil && a.Outcome.Stuck.Pod.Spec.SchedulerName == w.AbsentScheduler
}

// Result is what the simulations found, best first. What unpend cannot vouch for is not verified.
type Result struct {
	Fixes, Workarounds []event.Fix
	// Capacity is nil if a fix makes it needless, or new nodes would not help.
	Capacity *event.Fix
	// Settled means that one of the Fixes freed every replica in its simulation, or is needed whatever else is done.
	Settled bool
	// OnlyOldPods means that nothing but the workload's own old pods is in the way.
	OnlyOldPods bool
}

// Find searches for the fixes and the workarounds.
func Find(problem Problem) Result {
	s := &search{
		problem: problem, budget: problem.Workload.Budget, writer: newFixWriter(problem),
		trials: &trials{workload: problem.Workload, tenant: problem.Tenant, scaler: problem.Scaler},
	}
	s.run()
	result := Result{OnlyOldPods: slices.ContainsFunc(s.found, func(c candidate) bool {
		return len(c.plan) == 1 && c.plan.Has(ChangeRollout)
	})}
	// A search that was cut short may not have come to the change of the rollout.
	ranked := rank(problem.Workload, s.found, result.OnlyOldPods || s.budget.Exhausted())
	needsNodes := true
	for _, c := range ranked {
		// Nodes that are cordoned for whatever reason are a way out of another cause only if they surely are.
		sideways := c.plan.Has(Uncordon) && problem.Cause != event.CauseCordon
		if sideways && c.outrun {
			continue
		}
		if c.plan.isWorkaround() {
			result.Workarounds = append(result.Workarounds, c.fix)
			continue
		}
		result.Fixes, result.Settled = append(result.Fixes, c.fix), result.Settled || c.settles()
		needsNodes = needsNodes && (!c.settles() || sideways || c.plan.Has(Revert) ||
			c.plan.Has(ChangeRollout) && c.fix.Impact == event.ImpactDowntime)
	}
	result.Fixes, result.Workarounds = first(result.Fixes, maxFixes), first(result.Workarounds, maxWorkarounds)

	from := problem.start()
	if len(result.Fixes) == 0 && s.partial.Plan != nil {
		if fix, possible := s.writer.writePartial(s.partial, problem.Rules.Remaining(s.partial)); possible {
			result.Fixes = []event.Fix{fix}
			if s.partial.Plan[0].Needed {
				from, result.Settled = s.partial, true
			}
		}
	}
	// Candidates are not the pod's until a plan tolerates them, and nobody adds nodes to an autoscaler's pool by hand.
	autoscaled := from.Home.Pools.Lead || from.Home.Pools.Behind != nil
	if needsNodes && !autoscaled && from.Report != nil && !from.Report.Fits() && !from.Home.Candidates && !problem.Unverifiable &&
		(problem.Workload.AbsentScheduler == "" || from.Plan.Has(UseDefaultScheduler)) &&
		!slices.Contains(problem.Banned, event.ActionAddCapacity) {
		result.Capacity = s.capacity(from)
	}
	return result
}

// capacity is nil if new nodes would not help. It prefers more of a pool at home that needs a toleration, to nodes of a
// size that no pool has.
func (s *search) capacity(from Attempt) *event.Fix {
	templates, enough, found := findCapacity(s.trials, s.problem.Pools, from)
	if !found {
		return nil
	}
	if opened := s.partial; templates[0].Grown != nil && from.Plan == nil && opened.Plan.Has(Tolerate) && opened.Report != nil {
		if others, count, found := findCapacity(s.trials, s.problem.Pools, opened); found && others[0].Grown == nil {
			from, templates, enough = opened, others, count
		}
	}
	return new(s.writer.writeCapacity(from, templates, enough))
}

func first(fixes []event.Fix, most int) []event.Fix { return fixes[:min(len(fixes), most)] }

// rank puts verified fixes first, then small ones, then gentle ones. Of the plans that only open more and more nodes
// against rivals it keeps one. A release whose only fault is that its old pods are in the way is not to be reverted.
func rank(w *simulate.Workload, found []candidate, onlyOldPods bool) []candidate {
	disruption := func(p Plan) (total Disruption) {
		for _, c := range p {
			total += c.Disruption
		}
		if needsRecreate(w, p) {
			total += Notable
		}
		return total
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		switch {
		case a.fix.Verified == b.fix.Verified:
			return cmp.Or(cmp.Compare(a.plan.size(), b.plan.size()), cmp.Compare(disruption(a.plan), disruption(b.plan)))
		case a.fix.Verified:
			return -1
		default:
			return 1
		}
	})
	var kept []candidate
	for _, c := range found {
		repeats := (c.outrun || c.doubtful) && slices.ContainsFunc(kept, func(k candidate) bool { return k.fix.Fingerprint == c.fix.Fingerprint })
		if !repeats && (!onlyOldPods || !c.plan.Get(Revert).OwnObject) {
			kept = append(kept, c)
		}
	}
	return kept
}
