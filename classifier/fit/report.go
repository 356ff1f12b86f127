package fit

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/watcher/cluster"
)

// Report is the verdict on every node. It holds until the World changes.
type Report struct {
	Judge *Judge
	// Refusals rule the pod out before any node is looked at.
	Refusals []*Failure
	// Groups is sorted closest first.
	Groups []*Group
	// Blind lists the kinds that the verdict needed and the view lacks.
	Blind []string

	blocked map[*Failure]int
}

// Group is the nodes that fail in the same way, or that fit.
type Group struct {
	// Failures is in filter order.
	Failures []*Failure
	// Hosts is sorted by name.
	Hosts        []*cluster.Host
	ControlPlane bool

	number, size int32
	// next holds the groups with one more failure, and likely the one of them that was last asked for.
	next   map[*Failure]*Group
	likely *Group
}

// Report judges every node by every filter.
func (j *Judge) Report() *Report {
	j.prepare()
	report := &Report{Judge: j, Refusals: j.volumes.refusals, Blind: j.volumes.blind, blocked: map[*Failure]int{}}
	if j.standings.selector.conflict != nil {
		report.Refusals = slices.Insert(report.Refusals, 0, j.standings.selector.conflict)
	}
	roots := map[bool]*Group{false: {}, true: {ControlPlane: true}}
	first, count := j.scope()
	// groupOf is by node, and leads into report.Groups. Counting first spares each group the growing of its list.
	groupOf := make([]int32, count)
	for i := range groupOf {
		host := j.world.at(first + i)
		s := j.standings.of(host)
		if s.report != report {
			s.report, s.group = report, roots[s.controlPlane].withAll(s.failures)
		}
		j.scratch = j.peerFailures(j.roomFailures(j.scratch[:0], host), host)
		group := s.group.withAll(j.scratch)
		if group.size++; group.size == 1 {
			group.number, report.Groups = int32(len(report.Groups)), append(report.Groups, group)
		}
		groupOf[i] = group.number
	}
	for _, group := range report.Groups {
		group.Hosts = make([]*cluster.Host, 0, group.size)
	}
	for i, number := range groupOf {
		report.Groups[number].Hosts = append(report.Groups[number].Hosts, j.world.at(first+i))
	}
	report.sort()
	return report
}

func (g *Group) withAll(failures []*Failure) *Group {
	for _, failure := range failures {
		g = g.with(failure)
	}
	return g
}

func (g *Group) with(failure *Failure) *Group {
	if g.likely != nil && g.likely.Failures[len(g.Failures)] == failure {
		return g.likely
	}
	next := g.next[failure]
	if next == nil {
		if g.next == nil {
			g.next = map[*Failure]*Group{}
		}
		next = &Group{Failures: append(slices.Clip(g.Failures), failure), ControlPlane: g.ControlPlane}
		g.next[failure] = next
	}
	g.likely = next
	return next
}

// sort puts first the nodes that fit; then those meant for the pod, workers, those that no taint reserves, and those
// with the fewest failures. Ties go to the cause that blocks the most nodes, then to filter order.
func (r *Report) sort() {
	byCause := map[event.Cause]int{}
	for _, group := range r.Groups {
		for i, failure := range group.Failures {
			r.blocked[failure] += len(group.Hosts)
			if !slices.ContainsFunc(group.Failures[:i], func(f *Failure) bool { return f.Cause == failure.Cause }) {
				byCause[failure.Cause] += len(group.Hosts)
			}
		}
	}
	slices.SortStableFunc(r.Groups, func(a, b *Group) int {
		leadA, leadB := a.Lead(), b.Lead()
		if leadA == nil || leadB == nil {
			return falseFirst(leadA != nil, leadB != nil)
		}
		return cmp.Or(
			falseFirst(leadA.NotMeant, leadB.NotMeant),
			falseFirst(a.ControlPlane, b.ControlPlane),
			falseFirst(a.Has(event.CauseTaint), b.Has(event.CauseTaint)),
			cmp.Compare(len(a.Failures), len(b.Failures)),
			cmp.Compare(byCause[leadB.Cause], byCause[leadA.Cause]),
			cmp.Compare(leadA.Filter, leadB.Filter),
			cmp.Compare(r.blocked[leadB], r.blocked[leadA]),
		)
	})
}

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

// Lead gives the failure that speaks for the group: what rules its nodes out if the pod is not meant for them, and
// else the first. It is nil for nodes that fit.
func (g *Group) Lead() *Failure {
	if at := slices.IndexFunc(g.Failures, func(f *Failure) bool { return f.NotMeant }); at >= 0 {
		return g.Failures[at]
	}
	if len(g.Failures) == 0 {
		return nil
	}
	return g.Failures[0]
}

// Holds reports whether a host, which may be nil, is one of the group's.
func (g *Group) Holds(host *cluster.Host) bool {
	if host == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(g.Hosts, host.Position(), func(h *cluster.Host, position int) int { return h.Position() - position })
	return found
}

// Meant reports whether the pod is meant for the group's nodes.
func (g *Group) Meant() bool { return len(g.Failures) == 0 || !g.Lead().NotMeant }

// Has reports whether any of the group's failures has the cause.
func (g *Group) Has(cause event.Cause) bool {
	return slices.ContainsFunc(g.Failures, func(f *Failure) bool { return f.Cause == cause })
}

// Fits reports whether some node would take the pod.
func (r *Report) Fits() bool {
	return len(r.Refusals) == 0 && len(r.Groups) > 0 && len(r.Groups[0].Failures) == 0
}

// Lead gives the failure that is the cause. It is nil when the pod fits, and when there is no node to judge.
func (r *Report) Lead() *Failure {
	if len(r.Refusals) > 0 {
		return r.Refusals[0]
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
	add(r.Refusals...)
	for _, group := range r.Groups {
		add(group.Failures...)
	}
	return failures
}

// Blocked gives the nodes that have a failure, closest first. The slice may be a group's own.
func (r *Report) Blocked(failure *Failure) []*cluster.Host {
	var hosts []*cluster.Host
	for _, group := range r.Groups {
		switch {
		case !slices.Contains(group.Failures, failure):
		case len(group.Hosts) == r.blocked[failure]:
			return group.Hosts
		default:
			hosts = append(slices.Grow(hosts, r.blocked[failure]-len(hosts)), group.Hosts...)
		}
	}
	return hosts
}
