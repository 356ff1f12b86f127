// Package rules has one file for each cause, with all that unpend knows about it: how to word it, what to advise,
// which changes to try, and how to tell afterwards what fixed it. Finding the failures is the job of package fit.
package rules

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/taints"
)

// table has a rule for each cause. Those about nodes come first, in the order of the scheduler's filters.
var table = []rule{
	cordonRule{},
	nodeUnhealthyRule{},
	taintRule{},
	selectorRule{},
	hostPortRule{},
	resourceRule{},
	pvcRule{},
	topologySpreadRule{},
	podAffinityRule{},
	deviceRule{},

	poolLimitRule{},
	poolUnhealthyRule{},
	gatedRule{},
	schedulerRule{},
	noNodesRule{},
	quotaRule{},
	rejectedRule{},
	otherRule{},
}

// rule is what every cause has. A rule also implements those of the interfaces below that apply to it.
type rule interface {
	cause() event.Cause
	// reasons covers each reason in other programs' messages that has this cause.
	reasons() reasons
}

type reasons map[schedmsg.Reason]reason

// nodeRule is for a cause that a filter gives.
type nodeRule interface {
	describe(in *Input, f NodeFailure) Finding
	// name gives a noun phrase, such as "the taint gpu:NoSchedule".
	name(in *Input, f *fit.Failure) string
	// fixable reports whether any plan could get past the failure. The search skips nodes where none could.
	fixable(in *Input, f *fit.Failure) bool
}

// nodeFixer proposes changes that open a group of nodes whose leading failure has its cause.
type nodeFixer interface {
	nodeChanges(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change
}

// workloadFixer proposes changes for a cause that is about no node. It is asked about every failed attempt.
type workloadFixer interface {
	workloadChanges(in *Input, a remedy.Attempt) []remedy.Change
}

// clauseExplainer is for a cause whose advice depends on more of a clause than its reason.
type clauseExplainer interface {
	explain(clause schedmsg.Clause, knownTaints taints.Table) Explanation
}

// specRule is for a cause that an edit to one part of the pod's spec removes.
type specRule interface {
	// specDigest covers that part. It is stored, so what goes into it must not change.
	specDigest(spec *corev1.PodSpec) string
	// specChange says that the part was edited.
	specChange() string
}

// releaseRule is for a cause that a new template can bring about.
type releaseRule interface {
	// fields gives the part of a spec that the cause is about.
	fields(in *Input, spec *corev1.PodSpec) fields
}

// recoveryRule says what removed a blocker, other than the edit that specRule reports.
type recoveryRule interface {
	fixedBy(r *recovery, b PastBlocker) []string
}

// objectRule is for a cause that lies in other objects, whose state while the pod was stuck must be kept.
type objectRule interface {
	recordObjects(e *Evidence, stuck Stuck)
	objectChanges(r *recovery) []string
}

// position is past the table's end for a cause of a later release.
func position(cause event.Cause) int {
	if at := slices.IndexFunc(table, func(r rule) bool { return r.cause() == cause }); at >= 0 {
		return at
	}
	return len(table)
}

// ruleFor gives nil for a cause of a later release.
func ruleFor(cause event.Cause) rule {
	if at := position(cause); at < len(table) {
		return table[at]
	}
	return nil
}

// Compare orders causes as the scheduler runs its filters.
func Compare(a, b event.Cause) int { return cmp.Compare(position(a), position(b)) }

// Describe words a failure that a filter gave.
func Describe(in *Input, f NodeFailure) Finding {
	found := ruleFor(f.Cause).(nodeRule).describe(in, f)
	found.Cause = f.Cause
	return found
}

// Name gives a noun phrase for a failure that a filter gave.
func Name(in *Input, f *fit.Failure) string { return ruleFor(f.Cause).(nodeRule).name(in, f) }

// Changes gives the rules as the search for fixes asks them.
func Changes(in *Input) remedy.Rules { return changes{in} }

type changes struct{ in *Input }

func (c changes) Fixable(f *fit.Failure) bool { return ruleFor(f.Cause).(nodeRule).fixable(c.in, f) }

func (c changes) Evictions(o simulate.Outcome) ([]event.Victim, string) { return Evictions(c.in, o) }

func (c changes) Remaining(a remedy.Attempt) string {
	switch {
	case a.Outcome.Rejected != nil:
		return CreateFailure(c.in, schedmsg.Message{}, a.Outcome.Rejected).Obstacle
	case a.Home.Pools.Lead:
		closest := a.Home.Pools.Closest[0]
		return DescribePool(c.in, NewPoolFailure(a.Home, closest, closest.Lead())).Obstacle
	case a.Report == nil || a.Report.Lead() == nil:
		return ""
	case len(a.Report.PreFilterFailures) > 0:
		return Name(c.in, a.Report.Lead())
	default:
		return Name(c.in, a.Report.Lead()) + " on " + c.in.Pools.Describe(a.Report.Groups[0].Nodes)
	}
}

func (c changes) NodeChanges(a remedy.Attempt, group *fit.Group) []remedy.Change {
	if fixer, ok := ruleFor(group.Lead().Cause).(nodeFixer); ok {
		return fixer.nodeChanges(c.in, a, group)
	}
	return nil
}

func (c changes) WorkloadChanges(a remedy.Attempt) []remedy.Change {
	var all []remedy.Change
	for _, r := range table {
		if fixer, ok := r.(workloadFixer); ok {
			all = append(all, fixer.workloadChanges(c.in, a)...)
		}
	}
	return all
}
