package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/remedy"
)

// Finding is one reason why a workload is stuck, put into words.
type Finding struct {
	Cause event.Cause
	// Key and Obstacle are the same for every workload that it holds. Obstacle is a noun phrase. Key goes into the group
	// key, so changing one sends an update for each open incident that has it.
	Key, Obstacle string
	// Detail is a clause that starts in lower case. So is Summary, which is set only where it says more.
	Detail, Summary string
	// Asides are clauses that follow the summary, and that an alert keeps out of its first line.
	Asides []string
	// Brief divides a summary that does not begin with what matters most.
	Brief    Brief
	Notes    []string
	Shortage *event.Shortage
	AddedBy  *event.Admission
	// Advice is given where no fix works in a simulation or, with KeepAdvice, after those that do. Advice to add capacity
	// gives way to a simulated number of nodes, and is left out for a pod that is tied to its node.
	Advice     []event.Fix
	KeepAdvice bool
	// Mistaken means that the pod or an agent has a mistake, so that no node should be added to get round it.
	Mistaken bool
}

// Brief is a summary in two clauses. The zero value leaves it whole.
type Brief struct {
	Headline, Rest string
	// RestIsFix means that the rest only says what a correction would.
	RestIsFix bool
}

// MainClause gives the best wording without the asides.
func (f Finding) MainClause() string { return cmp.Or(f.Summary, f.Detail) }

// Sentence gives it with them.
func (f Finding) Sentence() string {
	return strings.Join(slices.Concat([]string{f.MainClause()}, f.Asides), "; ")
}

// Reword replaces all that the summary has said so far.
func (f *Finding) Reword(summary string) { f.Summary, f.Asides, f.Brief = summary, nil, Brief{} }

// suggest ends the summary with what a misspelt name was meant to be.
func (f *Finding) suggest(meant string) {
	f.Brief = Brief{Headline: f.MainClause(), Rest: "probably " + meant, RestIsFix: true}
	f.Summary = f.Brief.Headline + ": " + f.Brief.Rest
}

// NodeFailure is a filter's failure with the nodes that have it.
type NodeFailure struct {
	*fit.Failure
	Report *fit.Report
	Home   home.Home
	// Nodes is sorted closest first, and empty for a failure of the pod as a whole.
	Nodes []*cluster.NodeInfo
	// IsCause marks the diagnosis' leading failure. Only its finding needs notes and advice.
	IsCause bool
}

// closest gives the closest group's nodes, and whether all of their failures have this one's cause.
func (f NodeFailure) closest() (nodes []*cluster.NodeInfo, wouldFit bool) {
	group := f.Report.Groups[0]
	return group.Nodes, !slices.ContainsFunc(group.Failures, func(other *fit.Failure) bool { return other.Cause != f.Cause })
}

func advice(id remedy.AdviceID, action event.Action, by event.Role, title, detail string, commands ...string) []event.Fix {
	return []event.Fix{remedy.Advice(id, action, by, title, detail, commands...)}
}

// NodeNames gives the names of the first few nodes.
func NodeNames(nodes []*cluster.NodeInfo, limit int) []string {
	var names []string
	for _, node := range nodes[:min(len(nodes), limit)] {
		names = append(names, node.Name)
	}
	return names
}

// since gives an absolute time, so that a diagnosis does not change as time passes.
func since(at cluster.Timestamp) string {
	if at == 0 {
		return ""
	}
	return " since " + at.Time().Format("2006-01-02 15:04 UTC")
}

// summarize gives "a and b are cordoned", or "a and b would fit, but are cordoned".
func summarize(in *Input, nodes []*cluster.NodeInfo, wouldFit bool, state string) string {
	if wouldFit {
		return in.Pools.Describe(nodes) + " would fit, but " + state
	}
	return in.Pools.Describe(nodes) + " " + state
}

// webhookAdvice is for something in the pod that is in neither its template nor any object that unpend knows.
func webhookAdvice(what string) []event.Fix {
	return advice("find-webhook", event.ActionChangeAdmission, event.RoleAdmin, "Find the webhook or policy that gives the pod "+what,
		"The template does not ask for it, so no change to the template helps.", remedy.Kubectl("", "get", "mutatingwebhookconfigurations"))
}
