package classifier

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/words"
)

// leastPatience is how long a healthy node may need to start, however short the configured grace.
const leastPatience = 8 * time.Minute

// patience ends a little before the grace, so that the first alert can already say that the node is overdue.
func patience(grace time.Duration) time.Duration { return max(leastPatience, grace-time.Minute) }

// autoscalerOf gives nil if no autoscaler has spoken, and no node is coming. coming may be nil.
func autoscalerOf(in *rules.Input, coming *scaleup.Coming) *event.Autoscaler {
	word := in.Scaler.Word
	switch {
	case coming != nil:
		a := &event.Autoscaler{Name: coming.Autoscaler, NodeComing: true, Pools: coming.Pools, ExpectedBy: coming.Due}
		if word.Latest != nil && word.Refusal == nil {
			a.Message = word.Latest.Message
		}
		return a
	case word.Latest != nil:
		return &event.Autoscaler{Name: word.Autoscaler, Message: hideTaintValues(in.Taints, cmp.Or(word.Refusal, word.Latest).Message)}
	default:
		return nil
	}
}

// awaitNode keeps the cause, which is what holds the nodes that exist, and leaves waiting as the only advice.
func awaitNode(lead rules.Finding, coming *scaleup.Coming) rules.Finding {
	node := "a node"
	if len(coming.Pools) > 0 {
		node += " of the " + words.Pick(len(coming.Pools), "pool ", "pools ") + words.Some(coming.Pools, len(coming.Pools), 3)
	}
	state := node + " is starting"
	if !coming.Requested {
		state = coming.Autoscaler + " is about to start " + node
	}
	lead.Summary, lead.Notes = state+"; until then, "+lead.Detail, nil
	lead.Advice = []event.Fix{remedy.Advice("await-node", event.ActionWait, event.RoleTeam, "Wait: "+state, "That usually takes one to four minutes.")}
	return lead
}

// fargateScheduler starts a machine for each pod, and says nothing of the pod meanwhile.
const fargateScheduler = "fargate-scheduler"

// fargateStart is for a pod of Fargate's that has no verdict.
func fargateStart(in *rules.Input, since time.Time) (rules.Finding, *scaleup.Coming) {
	found := rules.Finding{
		Cause: event.CauseScheduler, Key: fargateScheduler, Obstacle: "Fargate",
		Detail: "Fargate has not given the pod a machine",
		Advice: []event.Fix{remedy.Advice("check-fargate", event.ActionInvestigate, event.RoleAdmin, "Check the pod's Fargate profile",
			"Its subnets need free addresses and a route to the API server, and the account needs quota for Fargate.",
			remedy.Kubectl(in.Key.Namespace, "describe", "pod", in.Workload.Sample.Name))},
	}
	coming := &scaleup.Coming{Autoscaler: "Fargate", Requested: true, Due: since.Add(in.Scaler.Patience)}
	if !in.Now.Before(coming.Due) {
		return found, nil
	}
	found = awaitNode(found, coming)
	found.Summary = "Fargate is starting a machine for the pod"
	return found, coming
}

// addStalled gives the cause where a starting node would take the pods, and is not going to.
func (d *draft) addStalled(stalled *scaleup.Stalled) rules.Finding {
	in := d.in
	// The claim may have outlived its pool.
	pool := cmp.Or(in.Scaler.Pool(stalled.Pool), &scaleup.Pool{NodePool: &cluster.NodePool{Name: stalled.Pool}})
	f := rules.PoolFailure{Failure: stalled.Failure, Pool: pool}
	found := rules.DescribePool(in, f)
	d.Blockers = interleave(d.Blockers, []event.Blocker{poolBlocker(in, f, found)}, true)
	return found
}

func poolBlocker(in *rules.Input, f rules.PoolFailure, found rules.Finding) event.Blocker {
	blocker := blockerOf(found)
	blocker.NewNode, blocker.Pools = true, []string{f.Pool.Name}
	if f.Taint != nil {
		blocker.Taint = new(in.Taints.Show(f.Taint))
	}
	return blocker
}

// maxPools is how many get a row and a blocker.
const maxPools = 5

// addPools adds the rows and the blockers of the closest pools. It takes the nodes' finding, and gives the cause.
func (d *draft) addPools(ofNodes rules.Finding) rules.Finding {
	pools := d.home.Pools
	if len(pools.Closest) == 0 {
		return ofNodes
	}
	var rows []event.NodeGroup
	var blockers []event.Blocker
	var first rules.Finding
	for _, v := range pools.Closest {
		if v.Eligible() {
			v.Complete()
		}
		row := event.NodeGroup{Pool: v.Pool.Name, NewNode: true}
		for _, failure := range v.Failures[:min(len(v.Failures), rules.MaxRows)] {
			row.Failures = append(row.Failures, event.Failure{Cause: failure.Cause, Subject: d.in.PoolSubject(failure)})
		}
		// A pool that cluster-autoscaler scales zone by zone has a verdict for each.
		if slices.ContainsFunc(rows, func(r event.NodeGroup) bool { return r.Pool == row.Pool && slices.Equal(r.Failures, row.Failures) }) {
			continue
		}
		rows = append(rows, row)
		f := rules.NewPoolFailure(d.home, v, v.Lead())
		f.IsCause = blockers == nil
		found := rules.DescribePool(d.in, f)
		if blockers = append(blockers, poolBlocker(d.in, f, found)); f.IsCause {
			first = found
		}
	}
	// Having no nodes is no obstacle in a cluster that starts them.
	if ofNodes.Cause == event.CauseNoNodes {
		d.Blockers = nil
	}
	d.NodeGroups, d.Blockers = interleave(d.NodeGroups, rows, pools.Lead), interleave(d.Blockers, blockers, pools.Lead)
	switch {
	case pools.Lead:
		first.Summary = first.Headline() + d.otherPoolFailures(pools.Closest[0])
		return first
	case pools.Behind != nil:
		addsNodes := func(fix event.Fix) bool { return slices.Contains(fix.Actions, event.ActionAddCapacity) }
		ofNodes.Summary = ofNodes.Headline() + "; no node is added, as " + first.Detail
		ofNodes.Advice = slices.Concat(first.Advice, slices.DeleteFunc(ofNodes.Advice, addsNodes))
	}
	return ofNodes
}

// interleave puts the closest pool first or second, and the others after the closest nodes.
func interleave[T any](ofNodes, ofPools []T, poolLeads bool) []T {
	const closestNodes = 5
	lead, near := min(len(ofNodes), 1), min(len(ofNodes), closestNodes)
	if poolLeads {
		lead = 0
	}
	all := slices.Concat(ofNodes[:lead], ofPools[:1], ofNodes[lead:near], ofPools[1:], ofNodes[near:])
	return all[:min(len(all), rules.MaxRows)]
}

func (d *draft) otherPoolFailures(v *scaleup.Verdict) string {
	var others []string
	for _, failure := range v.Failures[:min(len(v.Failures), rules.MaxRows)] {
		if failure != v.Lead() {
			others = append(others, rules.DescribePool(d.in, rules.NewPoolFailure(d.home, v, failure)).Obstacle)
		}
	}
	if others == nil {
		return ""
	}
	return "; also in the way: " + words.Some(others, len(others), 3)
}
