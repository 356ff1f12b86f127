package classifier

import (
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// draft assembles a diagnosis from reports, findings and fixes.
type draft struct {
	event.Diagnosis
	in *rules.Input
	// unverifiable means that the view lacks something that a fix would have to be simulated on.
	unverifiable bool
	// since is when the workload got stuck, and home is from the report that the cause is taken from.
	since time.Time
	home  home.Home
}

func newDraft(in *rules.Input) *draft {
	return &draft{in: in, Diagnosis: event.Diagnosis{
		Namespace: in.Key.Namespace, Workload: event.Workload{Kind: in.Key.Kind, Name: in.Key.Name},
		TotalNodes: len(in.View.Nodes()), Severity: event.Severity(in.Match.Severity), PriorityClass: in.Match.PriorityClass,
		Priority: priorityOf(in.Workload),
	}}
}

// addReport fills in the blockers and the groups of nodes, and gives the finding that is the cause.
func (d *draft) addReport(report *fit.Report, pools []*scaleup.Verdict) rules.Finding {
	d.home = home.Find(d.in.Tenant, report).WithPools(pools, maxPools)
	d.Pool = d.homePool()
	return d.addPools(d.addNodes(report))
}

// homePool is empty for a pod that has no home, as when its selector is misspelt.
func (d *draft) homePool() string {
	switch h := d.home; {
	case h.Pools.Lead && len(h.Pools.Own) > 0:
		return h.Pools.Own[0].Pool.Name
	case len(h.Groups) > 0:
		return strings.Join(d.in.Pools.Names(h.Groups[0].Nodes, 1), "")
	case h.Lost != nil:
		return d.in.Pools.Pool(h.Lost)
	default:
		return ""
	}
}

func (d *draft) addNodes(report *fit.Report) rules.Finding {
	d.addNodeGroups(report)
	if report.Lead() == nil {
		lead := rules.NoNodes(report)
		d.addBlocker(lead)
		return lead
	}
	var lead rules.Finding
	cause := rules.Lead(report)
	failures := slices.Insert(slices.DeleteFunc(report.Failures(), func(f *fit.Failure) bool { return f == cause }), 0, cause)
	for i, failure := range failures[:min(len(failures), rules.MaxRows)] {
		f := rules.NodeFailure{Failure: failure, Report: report, Home: d.home, Nodes: report.Blocked(failure), IsCause: i == 0}
		found := rules.Describe(d.in, f)
		d.Blockers = append(d.Blockers, newBlocker(d.in, f, found))
		if f.IsCause {
			lead = found
		}
	}
	if len(report.PreFilterFailures) == 0 {
		lead.Asides = append(lead.Asides, otherFailures(d.in, report.Groups[0], cause)...)
	}
	return lead
}

// maxPoolRows is how many pools of one group get a row of their own.
const maxPoolRows = 5

// addNodeGroups keeps the closest groups, which come first.
func (d *draft) addNodeGroups(report *fit.Report) {
	for _, group := range report.Groups {
		var failures []event.Failure
		for _, failure := range slices.Concat(report.PreFilterFailures, group.Failures) {
			failures = append(failures, event.Failure{Cause: failure.Cause, Subject: d.in.Subject(failure)})
		}
		for _, part := range d.in.Pools.Split(group.Nodes, maxPoolRows, event.MaxNames) {
			d.NodeGroups = append(d.NodeGroups, event.NodeGroup{NodeCount: part.Count, Nodes: part.Names, Pool: part.Pool, Failures: failures})
			if len(d.NodeGroups) == rules.MaxRows {
				return
			}
		}
	}
}

// addBlocker is for a finding that is about no node.
func (d *draft) addBlocker(found rules.Finding) { d.Blockers = append(d.Blockers, blockerOf(found)) }

func blockerOf(found rules.Finding) event.Blocker {
	return event.Blocker{Cause: found.Cause, Detail: found.Detail, Shortage: found.Shortage, AddedBy: found.AddedBy}
}

// addClauses makes a blocker of each clause of the scheduler's message, the leading one first.
func (d *draft) addClauses(lead schedmsg.Clause, message schedmsg.Message) {
	for i, clause := range slices.Concat([]schedmsg.Clause{lead}, message.Clauses) {
		if (i == 0 || clause.Text != lead.Text) && clause.Reason != schedmsg.ReasonPrefilterExcluded &&
			len(d.Blockers) < rules.MaxRows {
			d.Blockers = append(d.Blockers, event.Blocker{
				Cause: clause.Cause, NodeCount: clause.NodeCount, Detail: clause.Text, Taint: clause.Taint,
			})
		}
	}
}

// noteUnchecked says what the diagnosis could not check, and how to get the kinds that would let it.
func (d *draft) noteUnchecked(text string, missingKinds ...string) {
	d.Unchecked = append(d.Unchecked, words.Sentences(text, howToSupply(missingKinds)))
}

// noteUnverifiable is noteUnchecked for a gap that makes every fix unverified.
func (d *draft) noteUnverifiable(text string, missingKinds ...string) {
	d.unverifiable = true
	d.noteUnchecked(text, missingKinds...)
}

// conclude makes a finding the cause.
func (d *draft) conclude(lead rules.Finding, found remedy.Result) {
	d.Cause, d.GroupKey, d.Obstacle, d.Summary = lead.Cause, string(lead.Cause), lead.Obstacle, lead.Sentence()
	if lead.Key != "" {
		d.GroupKey += "/" + lead.Key
	}
	d.Notes = slices.Concat(lead.Notes, d.Notes)
	d.Fixes, d.Workarounds = d.fixes(lead, found), found.Workarounds
	d.divideSummary(lead)
}

// concludeWithoutNodes is for a finding that is about no node, and so is not among the blockers yet.
func (d *draft) concludeWithoutNodes(lead rules.Finding, found remedy.Result) {
	d.Blockers = slices.Insert(d.Blockers, 0, blockerOf(lead))
	d.conclude(lead, found)
}

// finish adds what holds whatever the cause.
func (d *draft) finish() {
	d.Source = remedy.SourceOf(d.in.Workload, d.in.Advice.Operators)
	noteLimits(d.in, d)
}

func newBlocker(in *rules.Input, f rules.NodeFailure, found rules.Finding) event.Blocker {
	blocker, pools := blockerOf(found), in.Pools.Names(f.Nodes, event.MaxNames)
	blocker.NodeCount, blocker.Nodes = len(f.Nodes), rules.NodeNames(f.Nodes, event.MaxNames)
	blocker.Pools = pools
	if f.Taint != nil {
		blocker.Taint = new(in.Taints.Show(f.Taint))
	}
	return blocker
}

// otherFailures names what else is wrong with the closest nodes, so that nobody takes the cause for the only one.
func otherFailures(in *rules.Input, closest *fit.Group, lead *fit.Failure) []string {
	var others []string
	for _, failure := range closest.Failures {
		if failure != lead && (failure.Cause != lead.Cause || failure.Taint == nil) {
			others = append(others, rules.Name(in, failure))
		}
	}
	return alsoInTheWay(others)
}

// alsoInTheWay gives one aside, or none.
func alsoInTheWay(obstacles []string) []string {
	if len(obstacles) == 0 {
		return nil
	}
	return []string{"also in the way: " + words.Some(obstacles, len(obstacles), 3)}
}
