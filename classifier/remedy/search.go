package remedy

import (
	"slices"
	"sync"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools/scaleup"
)

const (
	// maxChanges is the most changes in one fix, not counting a change to the rollout.
	maxChanges = 2
	// maxSimulations bounds each of the search's two rounds.
	maxSimulations = 40
	// maxGroups is how many groups of nodes one step of the search tries to open.
	maxGroups = 3
	// maxPools is how many pools a plan's second change may be about.
	maxPools = 2
)

type search struct {
	problem Problem
	budget  *fit.Budget
	trials  *trials
	writer  fixWriter
	tried   []Plan
	found   []candidate
	// partial is the first single fix that is needed, or that got more replicas a node, though not all.
	partial Attempt
}

// candidate is a plan that worked in a simulation without rivals.
type candidate struct {
	plan Plan
	fix  event.Fix
	// slow and outrun mean that a larger plan may do better: the pods would wait, or rivals would take the room.
	slow, outrun bool
	// doubtful means that the API cannot show the machines that it needs, so that another plan of its kind may be surer.
	doubtful bool
}

// settles reports whether the candidate is a fix that leaves nothing to look for.
func (c candidate) settles() bool { return !c.plan.isWorkaround() && !c.slow && !c.outrun }

func (s *search) run() {
	problem := s.problem
	start := problem.start()
	for _, given := range problem.Given {
		if !problem.bans(given) {
			s.explore([]Plan{{given}})
		}
	}
	s.explore(s.extend(start, func(cause event.Cause) bool { return cause == problem.Cause }))
	// Nodes that something else holds are tried only if the cause itself has no fix.
	if !slices.ContainsFunc(s.found, candidate.settles) {
		s.explore(s.extend(start, func(cause event.Cause) bool { return cause != problem.Cause }))
	}
}

// explore simulates plans breadth first, and extends each one that fails.
func (s *search) explore(queue []Plan) {
	for runs := 0; len(queue) > 0 && runs < maxSimulations && !s.budget.Exhausted(); queue = queue[1:] {
		p := queue[0]
		if slices.ContainsFunc(s.tried, p.equal) || s.redundant(p) {
			continue
		}
		s.tried = append(s.tried, p)
		runs++
		a := s.trials.attempt(s.problem.Cause, p)
		// Only a simulation that ran to its end shows how high a quota must go.
		if a.Outcome.Placed || a.Outcome.Promising() && !p.Has(RaiseQuota) && !p.Has(RaisePoolLimit) {
			queue = append(queue, s.accept(a)...)
			continue
		}
		a = s.evaluated(a)
		if s.budget.Exhausted() || a.Outcome.CutShort && a.Outcome.Stuck == nil || p.Has(Revert) {
			continue
		}
		if s.partial.Plan == nil && len(p) == 1 && p.size() == 1 && !p.isWorkaround() && !p.Has(RaiseQuota) && !p.Has(RaisePoolLimit) &&
			(p[0].Needed || a.Outcome.Unplaced < s.problem.Start.Unplaced) {
			s.partial = a
		}
		queue = append(queue, s.extend(a, func(event.Cause) bool { return true })...)
	}
}

// evaluated adds the verdict on the pod that got no node.
func (s *search) evaluated(a Attempt) Attempt {
	if a.Outcome.Stuck != nil {
		a.Report = a.Outcome.Stuck.Report()
		a.Home = home.Find(s.problem.Tenant, a.Report).WithPools(a.Growth.Verdicts, maxPools)
	}
	return a
}

// accept keeps a plan that works. If rivals would take its room, it gives the plans that open more nodes in the same way.
func (s *search) accept(a Attempt) []Plan {
	var against competition
	if a.Outcome.Placed {
		against = s.trials.compete(a.Plan, a.Outcome)
	}
	if a = s.trials.shareLimits(a, &against); a.changesPoolInVain() {
		return nil
	}
	if fix, possible := s.writer.write(a, against); possible && !s.budget.Exhausted() {
		s.found = append(s.found, candidate{
			plan: a.Plan, fix: fix, slow: a.Outcome.Slow, outrun: against.lost != nil, doubtful: a.Growth.Doubt != nil,
		})
	}
	if raises := s.raisesFor(a); raises != nil {
		return raises
	}
	if against.lost == nil || !a.Plan.Has(Uncordon) && !a.Plan.Has(LabelNodes) {
		return nil
	}
	a.Outcome = *against.lost
	return slices.DeleteFunc(s.extend(s.evaluated(a), func(event.Cause) bool { return true }),
		func(p Plan) bool { return len(p) > len(a.Plan) })
}

// raisesFor gives the plans that also raise a limit which may be too tight for a plan that works.
func (s *search) raisesFor(a Attempt) (plans []Plan) {
	if doubt := a.Growth.Doubt; doubt != nil && doubt.Reason == scaleup.AtLimit && a.Plan.size() < maxChanges {
		for _, c := range s.problem.Rules.PoolChanges(a, &scaleup.Verdict{Pool: a.Growth.DoubtPool, Failures: []*scaleup.Failure{doubt}}) {
			if !s.problem.bans(c) {
				plans = append(plans, a.Plan.with(c))
			}
		}
	}
	return plans
}

// redundant reports whether a part of the plan, or a smaller verified plan, is known to work. A workaround makes no fix
// redundant, and a revert nothing: it may not be what the workload's owners want. Nobody needs a workaround beside a
// verified fix that the team can paste without downtime.
func (s *search) redundant(p Plan) bool {
	return slices.ContainsFunc(s.found, func(c candidate) bool {
		if c.plan.Has(Revert) || c.plan.isWorkaround() && !p.isWorkaround() {
			return false
		}
		if p.isWorkaround() && c.settles() && c.fix.Verified && c.fix.AppliedBy == event.RoleTeam && c.fix.Impact != event.ImpactDowntime {
			return true
		}
		if c.outrun || c.doubtful {
			return p.covers(c.plan) && len(p) > len(c.plan) && p.Has(RaisePoolLimit) == c.plan.Has(RaisePoolLimit)
		}
		return !c.slow && p.covers(c.plan) || c.fix.Verified && max(1, c.plan.size()) < p.size()
	})
}

// extend gives the plans that add one change to a failed attempt, for failures of the wanted causes.
func (s *search) extend(a Attempt, wanted func(event.Cause) bool) []Plan {
	if s.budget.Exhausted() {
		return nil
	}
	w := s.problem.Workload
	var changes []Change
	if wanted(a.Cause) {
		changes = slices.Concat(replaceOutdatedPods(w, a), stopOldPodsFirst(w, a), s.problem.Rules.WorkloadChanges(a))
	}
	if a.Report != nil && len(a.Report.PreFilterFailures) == 0 && !a.AwaitsScheduler(w) {
		changes = slices.Concat(changes, s.nodeChanges(a, wanted), s.poolChanges(a, wanted))
	}
	if len(replaceOutdatedPods(w, a)) > 0 && !selectsAlike(&w.Sample.Spec.Template().Spec, &w.Template().Spec) {
		// The stuck pod's home is not the template's, which shows once the pod is replaced.
		changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Kind == Tolerate })
	}
	var plans []Plan
	for _, c := range changes {
		if p := a.Plan.with(c); p.size() <= maxChanges && !s.problem.bans(c) {
			plans = append(plans, p)
		}
	}
	return plans
}

// nodeChanges gives the changes for the closest groups of nodes that have any.
func (s *search) nodeChanges(a Attempt, wanted func(event.Cause) bool) []Change {
	var changes []Change
	opened := 0
	homeTooSmall := sync.OnceValue(a.Home.TooSmall)
	for _, group := range a.Report.Groups {
		if opened == maxGroups || s.budget.Exhausted() {
			break
		}
		lead := group.Lead()
		if lead == nil || !wanted(lead.Cause) || !s.worthOpening(a, group, homeTooSmall) ||
			!s.budget.Spend(len(a.Report.Groups)+len(group.Nodes)*len(a.Report.Evaluator.Pod.Requests)) {
			continue
		}
		if more := s.problem.Rules.NodeChanges(a, group); len(more) > 0 {
			changes = append(changes, more...)
			opened++
		}
	}
	return changes
}

// worthOpening is false for nodes that no plan can open, and for those that the pod should be kept off.
func (s *search) worthOpening(a Attempt, group *fit.Group, homeTooSmall func() bool) bool {
	if !s.budget.Spend(len(a.Home.Groups)) ||
		slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool { return !s.problem.Rules.Fixable(f) }) {
		return false
	}
	switch {
	case a.Home.Has(group):
		return true
	case group.Eligible():
		// Somebody else's pool is a last resort, for a pod that has no other way and that it would take as it is.
		return !slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool { return f.Cause != event.CauseTaint }) && homeTooSmall()
	default:
		return len(a.Home.Groups)+len(a.Home.Pools.Own) == 0 && (!group.ControlPlane || !fit.HasWorker(s.problem.Workload.View))
	}
}

// poolChanges gives the changes for the closest pools that have any, by the same rules as for nodes.
func (s *search) poolChanges(a Attempt, wanted func(event.Cause) bool) []Change {
	var changes []Change
	opened, h := 0, a.Home
	edited := map[Kind]bool{}
	for _, v := range h.Pools.Closest {
		worth := slices.Contains(h.Pools.Own, v) || h.Pools.Behind == v || !v.Eligible() && len(h.Groups)+len(h.Pools.Own) == 0
		if !worth && v.Eligible() && h.TooSmall() {
			v.Complete()
			worth = !slices.ContainsFunc(v.Failures, func(f *scaleup.Failure) bool { return f.Reason != scaleup.Untolerated })
		}
		if !worth || opened == maxGroups || s.budget.Exhausted() || !wanted(v.Lead().Cause) {
			continue
		}
		// An edit that would suit several pools is tried on the closest.
		more := slices.DeleteFunc(s.problem.Rules.PoolChanges(a, v), func(c Change) bool { return c.Pool.Pool != nil && edited[c.Kind] })
		for _, c := range more {
			edited[c.Kind] = true
		}
		if len(more) > 0 {
			changes, opened = append(changes, more...), opened+1
		}
	}
	return changes
}
