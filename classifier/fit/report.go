package fit

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Report has the result for every node. It is valid until the Snapshot changes, and is empty once the Budget is exhausted.
type Report struct {
	Evaluator *Evaluator
	// PreFilterFailures rule the pod out before any node is evaluated.
	PreFilterFailures []*Failure
	// Groups is sorted closest first.
	Groups []*Group
	// MissingKinds lists the kinds that the filters needed and the view lacks.
	MissingKinds []string

	// blocked counts the nodes that have each failure.
	blocked map[*Failure]int
}

// Report evaluates every node with every filter.
func (e *Evaluator) Report() *Report {
	report := &Report{Evaluator: e, blocked: map[*Failure]int{}}
	report.PreFilterFailures, report.MissingKinds = e.preFilter()
	filters, budget := e.filters, e.snapshot.budget
	first, count := e.snapshot.span(e.pinnedNode)
	if !budget.Spend(count * (filters.contentSteps + filters.topologySteps)) {
		return &Report{Evaluator: e}
	}
	groups := groupIndex{report: report, seed: maphash.MakeSeed(), byHash: map[uint64][]*Group{}, budget: budget}
	// groupOf has each node's index into report.Groups. Counting first lets each group's list be allocated once.
	groupOf := make([]int32, count)
	for i := range groupOf {
		node := e.snapshot.at(first + i)
		static, others := filters.static.of(node), filters.run(filters.active, node)
		if budget.Exhausted() {
			break
		}
		group := groups.of(static, others)
		group.size++
		groupOf[i] = group.index
	}
	if budget.Exhausted() {
		return &Report{Evaluator: e}
	}
	for _, group := range report.Groups {
		group.Nodes = make([]*cluster.NodeInfo, 0, group.size)
	}
	for i, index := range groupOf {
		report.Groups[index].Nodes = append(report.Groups[index].Nodes, e.snapshot.at(first+i))
	}
	report.sort()
	return report
}

// sort puts first the nodes that fit; then eligible ones, workers, those that no taint reserves, and those
// with the fewest failures. Ties go to the cause that blocks the most nodes, then to filter order.
func (r *Report) sort() {
	byCause := map[event.Cause]int{}
	for _, group := range r.Groups {
		for _, failure := range group.Failures {
			r.blocked[failure] += len(group.Nodes)
		}
		for _, cause := range group.causes {
			byCause[cause] += len(group.Nodes)
		}
	}
	slices.SortStableFunc(r.Groups, func(a, b *Group) int {
		leadA, leadB := a.Lead(), b.Lead()
		if leadA == nil || leadB == nil {
			return falseFirst(leadA != nil, leadB != nil)
		}
		return cmp.Or(
			falseFirst(leadA.Ineligible, leadB.Ineligible),
			falseFirst(a.ControlPlane, b.ControlPlane),
			falseFirst(a.Has(event.CauseTaint), b.Has(event.CauseTaint)),
			cmp.Compare(len(a.Failures), len(b.Failures)),
			cmp.Compare(byCause[leadB.Cause], byCause[leadA.Cause]),
			leadA.Filter.Compare(leadB.Filter),
			cmp.Compare(r.blocked[leadB], r.blocked[leadA]),
		)
	})
}

// MoveToFront makes some groups the closest, in the given order. Nodes that fit stay first.
func (r *Report) MoveToFront(groups []*Group) {
	rank := make(map[*Group]int, len(groups))
	for i, group := range groups {
		rank[group] = i - len(groups)
	}
	slices.SortStableFunc(r.Groups, func(a, b *Group) int {
		return cmp.Or(falseFirst(a.Lead() != nil, b.Lead() != nil), cmp.Compare(rank[a], rank[b]))
	})
}

// TrueFirst compares for a sort.
func TrueFirst(a, b bool) int { return falseFirst(b, a) }

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// Fits reports whether some node would take the pod.
func (r *Report) Fits() bool {
	return len(r.PreFilterFailures) == 0 && len(r.Groups) > 0 && len(r.Groups[0].Failures) == 0
}

// Lead gives the failure that is the cause. It is nil when the pod fits, and when there is no node to evaluate.
func (r *Report) Lead() *Failure {
	if len(r.PreFilterFailures) > 0 {
		return r.PreFilterFailures[0]
	}
	if len(r.Groups) == 0 {
		return nil
	}
	return r.Groups[0].Lead()
}

// Failures gives each failure once: the lead, and then those of the closest nodes first.
func (r *Report) Failures() []*Failure {
	var failures []*Failure
	seen := map[*Failure]bool{nil: true}
	add := func(more ...*Failure) {
		for _, failure := range more {
			if !seen[failure] {
				seen[failure], failures = true, append(failures, failure)
			}
		}
	}
	add(r.Lead())
	add(r.PreFilterFailures...)
	for _, group := range r.Groups {
		add(group.Failures...)
	}
	return failures
}

// Blocked gives the nodes that have a failure, closest first. The slice may be a group's own.
func (r *Report) Blocked(failure *Failure) []*cluster.NodeInfo {
	var nodes []*cluster.NodeInfo
	for _, group := range r.Groups {
		switch {
		case !slices.Contains(group.Failures, failure):
		case len(group.Nodes) == r.blocked[failure]:
			return group.Nodes
		default:
			nodes = append(slices.Grow(nodes, r.blocked[failure]-len(nodes)), group.Nodes...)
		}
	}
	return nodes
}
