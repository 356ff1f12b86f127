package scaleup

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// Outlook is whether a stuck workload will get nodes with nobody's help. At most one of its fields is set.
type Outlook struct {
	Coming *Coming
	// Stalled is a node that would take the pods and is not going to start. Its autoscaler waits for it, and adds no other.
	Stalled *Stalled
	// Verdicts say why no pool starts a node.
	Verdicts []*Verdict
}

// Coming is nodes that are on their way.
type Coming struct {
	// Autoscaler and Pools are empty where they are not known.
	Autoscaler string
	Pools      []string
	// Requested is false while the autoscaler has yet to act.
	Requested bool
	Due       time.Time
}

// Stalled names the pool of such a node, and its fault.
type Stalled struct {
	Pool string
	*Failure
}

// Outlook takes the simulation without any change, and when the workload got stuck. It also notes the pools that have
// refused the pod, for every later call to Grow.
func (s *Scaler) Outlook(w *simulate.Workload, start simulate.Outcome, since time.Time) Outlook {
	if start.Stuck == nil {
		return Outlook{}
	}
	var healthy, faulty []upcoming
	for _, u := range (&arrivals{s, s.Input, start.Stuck, since}).nodes() {
		if u.fault == nil {
			healthy = append(healthy, u)
		} else {
			faulty = append(faulty, u)
		}
	}
	change, outcome, used := simulateWith(w, start, healthy)
	if used != nil && (outcome.Stuck == nil || placesAll(w, outcome)) {
		return Outlook{Coming: comingOf(used)}
	}
	if faulty != nil {
		_, _, stalled := simulateWith(w, outcome, slices.Concat(healthy, faulty))
		if at := slices.IndexFunc(stalled, func(u upcoming) bool { return u.fault != nil }); at >= 0 {
			return Outlook{Stalled: &Stalled{stalled[at].pool, stalled[at].fault}}
		}
	}
	hasClaims := s.View.Coverage[cluster.KindNodeClaim] == cluster.Complete &&
		slices.ContainsFunc(s.Pools, func(p *Pool) bool { return p.Model == nil })
	if coming := s.promised(s.karpenter.word); coming != nil && !hasClaims {
		return Outlook{Coming: coming}
	}
	if coming := s.groups.hearsay(start.Stuck, since); coming != nil {
		return Outlook{Coming: coming}
	}
	if s.karpenter.expectsExistingNode() {
		// Karpenter and the scheduler disagree on that node, so no pool gets a turn.
		s.Pools = nil
		return Outlook{}
	}
	s.refusedPod = start.Stuck.Pod
	growth := s.Grow(w, change, outcome)
	// Each turn takes one pool out, as Karpenter would have gone on to the next.
	for turn := 0; len(growth.Launches) > 0; turn++ {
		first := growth.Launches[0]
		due := s.dueToAct(first.Pool, since)
		refusal := s.refusal(&first.verdict, used == nil && !s.Now.Before(due))
		switch {
		case refusal != nil && turn < maxRounds:
			if first.Pool.refused = refusal; first.Pool.MayBeGone() {
				s.Pools = slices.DeleteFunc(slices.Clone(s.Pools), func(p *Pool) bool { return p == first.Pool })
			}
			growth = s.Grow(w, change, outcome)
		case growth.Outcome.Stuck != nil || refusal != nil:
			return Outlook{Verdicts: growth.Verdicts}
		case used != nil:
			return Outlook{Coming: comingOf(used)}
		default:
			return Outlook{Coming: &Coming{Autoscaler: first.Pool.Autoscaler(), Pools: growth.Pools, Due: due}}
		}
	}
	return Outlook{Verdicts: growth.Verdicts}
}

// simulateWith adds upcoming nodes. It gives those of them that got a pod, or none if the workload is no further for it.
func simulateWith(w *simulate.Workload, before simulate.Outcome, nodes []upcoming) (simulate.Change, simulate.Outcome, []upcoming) {
	var change simulate.Change
	if before.Stuck == nil {
		return change, before, nil
	}
	placement := fit.NewPlacement(before.Stuck.Pod.Spec)
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(u upcoming) bool { return !placement.Tolerates(u.node) || !placement.Selects(u.node) })
	if len(nodes) == 0 {
		return change, before, nil
	}
	for _, u := range nodes {
		if u.registered {
			change.Nodes = append(change.Nodes, u.node)
		} else {
			change.AddNodes = append(change.AddNodes, u.node)
		}
	}
	after := w.Run(change)
	if !progressed(before, after) {
		return simulate.Change{}, before, nil
	}
	hasPod := map[string]bool{}
	for _, pod := range after.Pods {
		hasPod[pod.Node] = hasPod[pod.Node] || pod.Created == 0
	}
	if nodes = slices.DeleteFunc(nodes, func(u upcoming) bool { return !hasPod[u.node.Name] }); len(nodes) == 0 {
		return simulate.Change{}, before, nil
	}
	return change, after, nodes
}

// placesAll reports whether every pod that is stuck now got a node. Those that a rollout creates later may not have.
func placesAll(w *simulate.Workload, outcome simulate.Outcome) bool {
	placed := map[string]bool{}
	for _, pod := range outcome.Pods {
		placed[pod.Name] = true
	}
	return !slices.ContainsFunc(w.Unscheduled(), func(pod *cluster.Pod) bool { return !placed[pod.Name] })
}

func comingOf(nodes []upcoming) *Coming {
	coming := &Coming{Requested: true, Due: nodes[0].due}
	for _, u := range nodes {
		coming.Autoscaler = cmp.Or(coming.Autoscaler, u.autoscaler)
		if u.due.Before(coming.Due) {
			coming.Due = u.due
		}
		if u.pool != "" && !slices.Contains(coming.Pools, u.pool) && len(coming.Pools) < event.MaxNames {
			coming.Pools = append(coming.Pools, u.pool)
		}
	}
	return coming
}

// Promised is for where the objects cannot show it: the autoscaler's own word that a node is coming, while that is
// recent. It is nil otherwise.
func (s *Scaler) Promised() *Coming {
	return s.promised(s.Word())
}

// dueToAct is when the autoscaler should have asked for a node of a pool that takes the pod.
func (s *Scaler) dueToAct(p *Pool, since time.Time) time.Time {
	due := later(since, max(p.Created, p.Edited).Time()).Add(reaction)
	switch {
	case s.groups.scalingUp(p.Group):
		return s.groups.groupDue(p.Group, since)
	case p.Model != nil && len(s.Stuck) > 0:
		delay, _ := time.ParseDuration(s.Stuck[0].Annotations.Get(cluster.AnnotationScaleUpDelay))
		due = later(due, since.Add(min(delay, s.Patience)+reaction))
	case s.karpenter.stockFault(p) != nil:
		return due
	}
	if p.Model == nil && s.View.Coverage[cluster.KindNodeClaim] == cluster.Missing {
		// It may well have acted.
		return due.Add(s.Patience)
	}
	for _, claim := range s.karpenter.starting {
		if !claim.Launched && !claim.Deleting {
			due = later(due, claim.Created.Time().Add(launchTime))
		}
	}
	// Other pods may just have taken the node that was meant for ours.
	if newest := s.newestNode(p).Time(); !newest.Before(since) {
		due = later(due, newest.Add(settling))
	}
	return due
}
