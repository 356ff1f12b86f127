package fit

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// maxCandidates is how many nodes the scheduler compares before it preempts, in a cluster of up to 1,000. It starts at
// a random one, so with more than these its choice cannot be foreseen.
const maxCandidates = 100

// Preemption is the scheduler's DefaultPreemption on one node.
type Preemption struct {
	Node *cluster.NodeInfo
	// Victims has the most important first.
	Victims []*cluster.Pod
	// Broken has a budget once for each victim that breaks it. A budget steers the choice, and does not stop it.
	Broken []*cluster.DisruptionBudget
	// violations counts the victims that break any.
	violations int
}

// Preemptor makes room for an Evaluator's pod, once that fits nowhere.
type Preemptor struct{ evaluator *Evaluator }

// Preemptor gives the one for this pod.
func (e *Evaluator) Preemptor() Preemptor { return Preemptor{e} }

// Allowed reports whether kube-scheduler would look for victims.
func (r Preemptor) Allowed() bool {
	spec := r.evaluator.Pod.Spec
	return ptr.Deref(spec.PreemptionPolicy, "") != corev1.PreemptNever && cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName) == corev1.DefaultSchedulerName
}

// Tries is Allowed where some pod of the view has a lower priority.
func (r Preemptor) Tries() bool {
	e := r.evaluator
	if !r.Allowed() {
		return false
	}
	for priority := range e.snapshot.view.Priorities() {
		if priority < e.Pod.Priority {
			return true
		}
	}
	return false
}

// Candidates gives the nodes on which deleting pods would make room, in the scheduler's order of choice.
func (r Preemptor) Candidates() (candidates []*Preemption) {
	e := r.evaluator
	if !r.Tries() || !e.passesPreFilter() {
		return nil
	}
	first, count := e.snapshot.span(e.pinnedNode)
	for at := first; at < first+count && len(candidates) < maxCandidates && e.snapshot.budget.Spend(1); at++ {
		if found := r.on(e.snapshot.at(at)); found != nil {
			candidates = append(candidates, found)
		}
	}
	if e.snapshot.budget.Exhausted() {
		return nil
	}
	slices.SortStableFunc(candidates, func(a, b *Preemption) int {
		// Of two that cost the same, the one whose victims have run for less time loses less work.
		return cmp.Or(a.CompareCost(b), cmp.Compare(startOf(b.Victims[0]), startOf(a.Victims[0])))
	})
	return candidates
}

// CompareCost is negative if the scheduler prefers p, whenever the victims started.
func (p *Preemption) CompareCost(other *Preemption) int {
	// The offset keeps more victims of a negative priority from counting as less.
	sum := func(victims []*cluster.Pod) (total int64) {
		for _, victim := range victims {
			total += int64(victim.Priority) + math.MaxInt32 + 1
		}
		return total
	}
	return cmp.Or(
		cmp.Compare(p.violations, other.violations), cmp.Compare(p.Victims[0].Priority, other.Victims[0].Priority),
		cmp.Compare(sum(p.Victims), sum(other.Victims)), cmp.Compare(len(p.Victims), len(other.Victims)),
	)
}

// Preempt deletes the victims and gives the pod's record on their node. It gives nil if there is no such node, or if a
// victim would be one of the workload's own pods, whose controller is being simulated.
func (r Preemptor) Preempt(name string) (*cluster.Pod, *Preemption) {
	e, candidates := r.evaluator, r.Candidates()
	if candidates == nil || e.Pod.Own != nil && slices.ContainsFunc(candidates[0].Victims, e.Pod.Own) {
		return nil, nil
	}
	chosen := candidates[0]
	for _, victim := range chosen.Victims {
		e.snapshot.Remove(victim)
	}
	return e.placeOn(e.snapshot.Node(chosen.Node.Name), name), chosen
}

// on remembers its answer for as long as the node stays as it is, unless other nodes' pods bear on it.
func (r Preemptor) on(node *cluster.NodeInfo) *Preemption {
	e := r.evaluator
	if len(e.filters.static.of(node).failures) > 0 {
		return nil
	}
	if len(e.filters.topology) > 0 || e.OrderMatters() {
		return r.selectVictims(node)
	}
	found, known := e.search.preemptions[node]
	if !known {
		if found = r.selectVictims(node); e.search.preemptions == nil {
			e.search.preemptions = map[*cluster.NodeInfo]*Preemption{}
		}
		e.search.preemptions[node] = found
	}
	return found
}

// Outranked gives the pods of lower priority on a node.
func (r Preemptor) Outranked(node *cluster.NodeInfo) []*cluster.Pod {
	r.evaluator.snapshot.budget.Spend(len(node.Pods))
	return slices.DeleteFunc(slices.Clone(node.Pods), func(pod *cluster.Pod) bool { return pod.Priority >= r.evaluator.Pod.Priority })
}

// selectVictims takes every pod of lower priority away, and then spares as many as it can.
func (r Preemptor) selectVictims(node *cluster.NodeInfo) *Preemption {
	e, budget := r.evaluator, r.evaluator.snapshot.budget
	lower := r.Outranked(node)
	if len(lower) == 0 || !budget.Spend(copySteps(node)+len(lower)*stepsPerLookup) {
		return nil
	}
	// The scheduler does not try a node whose first failure is the lack of a pod.
	if failures := e.filters.run(e.filters.active, node); len(failures) == 0 || failures[0].Reason == schedmsg.ReasonPodAffinity {
		return nil
	}
	trial := node.Without(lower...)
	e.suppose(-1, lower...)
	if found, _ := e.filters.fits(trial); found != fitsNode {
		e.suppose(1, lower...)
		return nil
	}
	slices.SortFunc(lower, moreImportant)
	broken := e.snapshot.brokenBudgets(lower)
	slices.SortStableFunc(lower, func(a, b *cluster.Pod) int { return TrueFirst(broken[a] != nil, broken[b] != nil) })
	p := &Preemption{Node: node}
	for _, pod := range lower {
		budget.Spend(copySteps(trial))
		spared := trial.With(pod)
		e.suppose(1, pod)
		if found, _ := e.filters.fits(spared); found == fitsNode {
			trial = spared
			continue
		}
		e.suppose(-1, pod)
		p.Victims, p.Broken, p.violations = append(p.Victims, pod), append(p.Broken, broken[pod]...), p.violations+min(1, len(broken[pod]))
	}
	e.suppose(1, p.Victims...)
	if slices.SortFunc(p.Victims, moreImportant); len(p.Victims) == 0 {
		return nil
	}
	return p
}

func moreImportant(a, b *cluster.Pod) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(startOf(a), startOf(b)), byName(a, b))
}

// startOf stands for status.startTime, which the kubelet sets as soon as it has the pod.
func startOf(pod *cluster.Pod) cluster.Timestamp { return max(pod.Created, pod.ScheduledAt) }

// AtPriority gives the Preemptor of the same pod in a class that preempts.
func (r Preemptor) AtPriority(priority int32) Preemptor {
	e := r.evaluator
	pod := e.Pod
	pod.PodInfo, pod.Spec = new(*pod.PodInfo), new(*pod.Spec)
	pod.Priority, pod.Spec.PreemptionPolicy = priority, nil
	return e.snapshot.Evaluator(pod).Replica(nil, e.pinnedNode).Preemptor()
}
