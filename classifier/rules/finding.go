package rules

import (
	"cmp"
	"slices"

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
	Notes           []string
	Shortage        *event.Shortage
	AddedBy         *event.Admission
	// Advice is given where no fix works in a simulation or, with KeepAdvice, after those that do. Advice to add capacity
	// gives way to a simulated number of nodes, and is left out for a pod that is tied to its node.
	Advice     []event.Fix
	KeepAdvice bool
	// Mistaken means that the pod or an agent has a mistake, so that no node should be added to get round it.
	Mistaken bool
}

// Headline gives the best one-line wording.
func (f Finding) Headline() string { return cmp.Or(f.Summary, f.Detail) }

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
