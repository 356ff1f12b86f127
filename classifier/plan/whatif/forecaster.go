package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// Progress is told how far a step has come. It returns false to stop the work, whose result then means nothing.
type Progress func(step string, done, total int) bool

func (p Progress) stopped(step string, done, total int) bool {
	return p != nil && !p(step, done, total)
}

// Forecaster answers for one view, which it does not change. That must have the specs of all pods.
type Forecaster struct {
	// Progress may be nil.
	Progress Progress

	view         *cluster.View
	options      classifier.Options
	replacements *replacements
	// freeable has the Pending pods that the loss of a node could let in.
	freeable []*batch
}

// New prepares for any number of scenarios.
func New(view *cluster.View, options classifier.Options) *Forecaster {
	return &Forecaster{
		view: view, options: options, replacements: &replacements{view, map[likeness]*simulate.Replacement{}},
		freeable: slices.DeleteFunc(waitingIn(view), func(b *batch) bool { return !mayBeFreed(view, b) }),
	}
}

// Zones reads the nodes' zones.
func Zones(view *cluster.View) *cluster.NodeLabel {
	return view.NodeLabel(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
}

// Foresee plays one scenario out in full.
func (f *Forecaster) Foresee(s Scenario) Result {
	evictions := askBudgets(f.view, s)
	x := assess(f.disrupt(s, evictions.held), f.options, f.Progress)
	if evictions.stall(x) {
		x = assess(f.disrupt(s, evictions.held), f.options, f.Progress)
	}
	r := f.outline(x, s)
	r.Budgets, r.Diagnoses = evictions.budgets, f.diagnoses(x, s)
	settled := x.bestPlay()
	r.Pools = growthOf(settled.launches, f.view)
	if len(r.Diagnoses) > 0 {
		r.Needed = needed(x, f.view, s)
	}
	if later := f.restarted(settled.view, s); later != nil {
		later.findings = slices.DeleteFunc(later.findings, func(found *finding) bool { return x.finding(found.key) != nil })
		if r.Latent = f.diagnoses(later, s); len(r.Latent) > 0 && len(r.Diagnoses) == 0 {
			r.Needed = needed(later, f.view, s)
		}
		for _, lost := range later.lost {
			if f.replacements.of(lost.pod).NodeName != "" {
				lost.Why = "once it stops, as its template names a node that its selector no longer matches"
				r.Lost = append(slices.Clip(r.Lost), lost)
			}
		}
	}
	r.Notes = notes(x, s)
	r.conclude()
	return r
}

// outline has what costs little to work out.
func (f *Forecaster) outline(x *assessment, s Scenario) Result {
	r := Result{Lost: x.lost, Unchecked: unchecked(x, s)}
	for _, b := range slices.Concat(x.batches, x.refused) {
		if !b.waiting {
			r.Displaced += len(b.pods)
		}
	}
	if x.best != nil {
		r.Lost = x.best.lost
		for _, victim := range x.best.victims {
			r.Preempted = append(r.Preempted, Preempted{victim.Namespace, victim.Name, victim.Node})
		}
	}
	if s.Verb == Lose {
		r.UntilDeleted = untilDeleted(x, s.Nodes)
	}
	return r
}

func (f *Forecaster) diagnoses(x *assessment, s Scenario) (all []Diagnosis) {
	for i, found := range x.findings {
		if f.Progress.stopped("Diagnosing", i, len(x.findings)) {
			break
		}
		all = append(all, diagnose(found, x, s))
	}
	return all
}

// disrupt does a scenario to the nodes, and to their pods other than those that are held.
func (f *Forecaster) disrupt(s Scenario, held map[*cluster.Pod]bool) *aftermath {
	a := &aftermath{view: f.view.Overlay(), replacements: f.replacements, sudden: s.Verb == Lose}
	var evicted []*cluster.Pod
	for _, node := range s.Nodes {
		for _, pod := range node.Pods {
			if s.evicts(pod) && !held[pod] {
				evicted = append(evicted, pod)
			}
		}
	}
	a.evict(evicted)
	if s.Verb == Lose {
		f.remove(a.view, s)
	} else {
		for _, node := range s.Nodes {
			a.view.Put(s.edited(node.Node))
		}
	}
	if s.Verb == Lose || s.Verb == Drain {
		a.batches = append(a.batches, f.freeable...)
	} else {
		a.syncDaemonSets(f.view, s)
		a.batches = append(a.batches, waitingIn(a.view)...)
	}
	return a
}

func (f *Forecaster) remove(view *cluster.View, s Scenario) {
	editor := simulate.NewEditor(view, new(fit.Budget))
	view.History.Nodes = slices.Clip(view.History.Nodes)
	// Going from the last, each leaves fewer to renumber.
	for _, node := range slices.Backward(s.Nodes) {
		editor.Delete(node.Key())
		// Advice then knows that the pods' home has gone, and not that they ask for something that never was.
		view.History.Remember(node.Node, nil, f.options.Now)
	}
	simulate.Effects{Put: classifier.NewScaler(f.view, f.options).Losing(s.Nodes, s.DownZone)}.Apply(view)
}
