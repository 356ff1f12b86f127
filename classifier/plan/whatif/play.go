package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/contest"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
)

const (
	// maxPasses bounds how often pods are tried again because others have got their nodes.
	maxPasses = 10
	// maxGrowths bounds the turns that the autoscalers and the scheduler take for one batch.
	maxGrowths = 4
)

// play is one way in which the scheduler and the autoscalers could settle an aftermath.
type play struct {
	*aftermath
	options classifier.Options
	order   fit.Order
	// left has the pods that have no node so far.
	left map[*batch][]*cluster.Pod
	// hopeless marks the workloads that lacked a node even with the first pick among those of their priority.
	hopeless map[cluster.WorkloadKey]bool
	victims  []*cluster.Pod
	launches []*scaleup.Launch
	// blind names, by workload, a pool that it needs and that nothing shows to have a machine for it.
	blind map[cluster.WorkloadKey]string
}

func newPlay(from *aftermath, order fit.Order, options classifier.Options) *play {
	p := &play{
		aftermath: from.fork(), options: options, order: order, left: map[*batch][]*cluster.Pod{},
		hopeless: map[cluster.WorkloadKey]bool{}, blind: map[cluster.WorkloadKey]string{},
	}
	for _, b := range p.batches {
		p.left[b] = b.pods
	}
	return p
}

func byPriority(a, b *batch) int { return cmp.Compare(b.pod.Priority, a.pod.Priority) }

// crowd makes those of some moves that are possible.
func (p *play) crowd(moves []contest.Move) {
	for _, move := range moves {
		if b := p.batches[move.Entrant]; len(p.left[b]) > 0 {
			snapshot := fit.NewSnapshot(p.view, new(fit.Budget))
			if placed := snapshot.Evaluator(b.pod).PlaceOn(move.Node, p.left[b][0].Name); placed != nil {
				p.left[b] = p.left[b][1:]
				p.keep(snapshot, b, placed)
			}
		}
	}
}

// run settles the batches, which it takes in the given order. The doubtful ones are first tried by themselves.
func (p *play) run(queue []*batch, doubtful map[*batch]bool) {
	for i, b := range queue {
		if i == 0 || b.pod.Priority != queue[i-1].pod.Priority {
			p.tryAlone(slices.DeleteFunc(slices.Clone(queue[i:]), func(other *batch) bool { return other.pod.Priority != b.pod.Priority || !doubtful[other] }))
		}
		p.place(b)
	}
	p.retry()
	if len(classifier.NewScaler(p.view, p.options).Pools) > 0 {
		for _, b := range p.stuck() {
			p.grow(b)
		}
		p.retry()
	}
	p.park()
}

// stuck gives the batches of replacements that have pods left, by priority.
func (p *play) stuck() []*batch {
	stuck := slices.DeleteFunc(slices.Clone(p.batches), func(b *batch) bool { return len(p.left[b]) == 0 || b.waiting })
	slices.SortStableFunc(stuck, byPriority)
	return stuck
}

func (p *play) retry() {
	for range maxPasses {
		progress := false
		for _, b := range p.stuck() {
			// Other pods' coming helps only one that has rules on them. Their going, or a new node, may help any.
			if relatesToOtherPods(b.pod.Spec) || len(p.victims)+len(p.launches) > 0 {
				progress = p.place(b) || progress
			}
		}
		if !progress {
			return
		}
	}
}

// tryAlone changes nothing but hopeless.
func (p *play) tryAlone(batches []*batch) {
	snapshots := map[cluster.WorkloadKey]*fit.Snapshot{}
	for _, b := range batches {
		if snapshots[b.key] == nil {
			snapshots[b.key] = fit.NewSnapshot(p.view, new(fit.Budget))
		}
		if placed, _ := p.schedule(snapshots[b.key], b); len(placed) < len(p.left[b]) {
			p.hopeless[b.key] = true
		}
	}
}

// schedule places a batch's pods in a snapshot, until one finds no node.
func (p *play) schedule(snapshot *fit.Snapshot, b *batch) (placed, victims []*cluster.Pod) {
	evaluator := snapshot.Evaluator(b.pod)
	for _, old := range p.left[b] {
		pod := evaluator.Place(old.Name, p.order)
		if pod == nil {
			var preemption *fit.Preemption
			if pod, preemption = evaluator.Preemptor().Preempt(old.Name); pod == nil {
				break
			}
			victims = append(victims, preemption.Victims...)
		}
		placed = append(placed, pod)
	}
	return placed, victims
}

// place reports whether any of a batch's pods got a node.
func (p *play) place(b *batch) bool {
	if len(p.left[b]) == 0 {
		return false
	}
	snapshot := fit.NewSnapshot(p.view, new(fit.Budget))
	placed, victims := p.schedule(snapshot, b)
	p.left[b] = p.left[b][len(placed):]
	p.keep(snapshot, b, placed...)
	p.victims = append(p.victims, victims...)
	for _, next := range p.evict(victims) {
		p.left[next] = next.pods
	}
	return len(placed) > 0
}

// keep makes a snapshot's placements part of the view.
func (p *play) keep(snapshot *fit.Snapshot, b *batch, placed ...*cluster.Pod) {
	allocated, freed := snapshot.ResourceClaims()
	effects := simulate.Effects{Gone: freed, Put: append(snapshot.Storage(), allocated...)}
	for _, pod := range placed {
		record := *pod
		record.Spec, record.Created = b.spec, cluster.Timestamp(p.options.Now.Unix())
		effects.Put = append(effects.Put, &record)
	}
	effects.Apply(p.view)
}

// grow lets the pools start nodes for what is left of a batch.
func (p *play) grow(b *batch) {
	p.place(b)
	for turn := 0; turn < maxGrowths && len(p.left[b]) > 0; turn++ {
		grown := p.fork()
		growth, planned := launch(grown.view, b, len(p.left[b]), p.options)
		if planned == 0 || len(fit.NewSnapshot(grown.view, new(fit.Budget)).Evaluator(b.pod).Fitting(1)) == 0 {
			return
		}
		launch(p.view, b, len(p.left[b]), p.options)
		p.launches = append(p.launches, growth.Launches...)
		if growth.Doubt != nil && growth.Doubt.Blind {
			p.blind[b.key] = growth.DoubtPool.Name
		}
		p.place(b)
	}
}

// launch adds to a view the nodes that pools would start for so many of a batch's pods, and gives how many get one.
func launch(view *cluster.View, b *batch, pods int, options classifier.Options) (scaleup.Growth, int) {
	scaler := classifier.NewScaler(view, options)
	if len(scaler.Pools) == 0 {
		return scaleup.Growth{}, 0
	}
	growth, planned := scaler.Plan(fit.NewSnapshot(view, scaler.Budget).Evaluator(b.pod), pods)
	simulate.Effects{Put: scaler.Records(growth)}.Apply(view)
	return growth, planned
}

// park leaves the pods without a node in the view, as the scheduler would.
func (p *play) park() {
	now := cluster.Timestamp(p.options.Now.Unix())
	stuck := p.stuck()
	// A pod that was Pending already has the scheduler's word on the cluster as it was, and must not speak for its workload.
	editor := simulate.NewEditor(p.view, new(fit.Budget))
	for _, pod := range slices.Collect(p.view.Unscheduled()) {
		if key, _ := p.view.WorkloadOf(pod); slices.ContainsFunc(stuck, func(b *batch) bool { return b.key == key }) {
			editor.Delete(pod.Key())
		}
	}
	for _, b := range stuck {
		waiting := &cluster.Waiting{Reason: corev1.PodReasonUnschedulable, Since: now, Scheduler: cmp.Or(b.pod.Spec.SchedulerName, corev1.DefaultSchedulerName)}
		for _, old := range p.left[b] {
			p.view.Put(&cluster.Pod{PodInfo: b.pod.PodInfo, Name: old.Name, Spec: b.spec, Created: now, Pending: true, Waiting: waiting})
		}
	}
}
