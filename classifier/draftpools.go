package classifier

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/rules"
)

// addStalled gives the cause where a starting node would take the pods, and is not going to.
func (d *draft) addStalled(stalled *scaleup.Stalled) rules.Finding {
	in := d.in
	// The claim may have outlived its pool.
	pool := cmp.Or(in.Scaler.Pool(stalled.Pool), &scaleup.Pool{NodePool: &cluster.NodePool{Name: stalled.Pool}})
	f := rules.PoolFailure{Failure: stalled.Failure, Pool: pool}
	found := rules.DescribePool(in, f)
	d.Pool = stalled.Pool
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
const maxPools = 4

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
		first.Asides = append(first.Asides, d.otherPoolFailures(pools.Closest[0])...)
		return first
	case pools.Behind != nil:
		addsNodes := func(fix event.Fix) bool { return slices.Contains(fix.Actions, event.ActionAddCapacity) }
		brief := rules.Brief{Headline: "no node is added, as " + first.Detail, Rest: ofNodes.Sentence()}
		ofNodes.Summary, ofNodes.Asides, ofNodes.Brief = brief.Rest+"; "+brief.Headline, nil, brief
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

func (d *draft) otherPoolFailures(v *scaleup.Verdict) []string {
	var others []string
	for _, failure := range v.Failures[:min(len(v.Failures), rules.MaxRows)] {
		if failure != v.Lead() {
			others = append(others, rules.DescribePool(d.in, rules.NewPoolFailure(d.home, v, failure)).Obstacle)
		}
	}
	return alsoInTheWay(others)
}
