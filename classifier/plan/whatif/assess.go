package whatif

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/contest"
	"github.com/unpend/unpend/classifier/words"
)

const (
	// maxCrowdedPlays bounds the plays that each set out to strand one workload. They are only for an aftermath of up to
	// maxCrowdedPods.
	maxCrowdedPlays = 10
	maxCrowdedPods  = 500
	// maxOutranked is the most pods of which it is shown that they would get another node if they were preempted.
	maxOutranked = 2000
)

// finding is a workload that is not sure to get its pods back.
type finding struct {
	key cluster.WorkloadKey
	// pods are those whose replacements may get no node.
	pods    []*cluster.Pod
	certain bool
	// witness is a play in which they get none. Without one, cause and doubt say what could not be ruled out.
	witness *play
	cause   event.Cause
	doubt   string
	// refused means that the API server does not accept them, and unknown that the view lacks what it takes to tell.
	refused, unknown bool
}

// assessment is what is known of an aftermath.
type assessment struct {
	*aftermath
	options classifier.Options
	// verdicts is by the position of a batch. doubtful marks those that are not sure of a node, even with the pools.
	verdicts []contest.Verdict
	doubtful map[*batch]bool
	// pools would start nodes for some.
	pools    []string
	findings []*finding
	// best is the play that favours large pods, and is nil until it is needed.
	best *play
}

// weigh judges every batch, and plays nothing out. progress may be nil.
func weigh(a *aftermath, options classifier.Options, progress Progress) *assessment {
	x := &assessment{aftermath: a, options: options, verdicts: make([]contest.Verdict, len(a.batches)), doubtful: map[*batch]bool{}}
	judge := contest.New(a.view, entrantsOf(a.batches))
	for i, b := range a.batches {
		if progress.stopped("Placing pods", i, len(a.batches)) {
			return x
		}
		if !b.waiting {
			x.verdicts[i] = judge.Judge(i)
		}
	}
	if x.someUnsure() {
		for i, worst := range judge.Explore(!a.sudden) {
			x.verdicts[i].Assured, x.verdicts[i].Crowding = max(x.verdicts[i].Assured, worst.Placed), worst.Moves
		}
	}
	// Each batch gets a share of the pools' limits for its own worst case.
	grown := a.view.Overlay()
	for i, b := range a.batches {
		verdict := x.verdicts[i]
		if unsure := len(b.pods) - verdict.Assured; unsure > 0 && !b.waiting {
			growth, planned := launch(grown, b, unsure, options)
			x.doubtful[b] = planned < unsure || verdict.Unknown != nil || growth.Doubt != nil && growth.Doubt.Blind
			x.pools = append(x.pools, growth.Pools...)
		}
	}
	maps.DeleteFunc(x.doubtful, func(_ *batch, doubtful bool) bool { return !doubtful })
	return x
}

func (x *assessment) someUnsure() bool {
	for i, b := range x.batches {
		if !b.waiting && x.verdicts[i].Assured < len(b.pods) {
			return true
		}
	}
	return false
}

// assess also finds the workloads that are at risk.
func assess(a *aftermath, options classifier.Options, progress Progress) *assessment {
	x := weigh(a, options, progress)
	preempts := slices.ContainsFunc(x.verdicts, func(v contest.Verdict) bool { return v.Outranks != nil })
	scarce := slices.ContainsFunc(x.verdicts, func(v contest.Verdict) bool { return v.Scarce })
	if len(a.refused) == 0 && !preempts && !scarce && x.addHostless() || progress.stopped("Playing the scheduler", 0, 1) {
		return x
	}
	best, worst := x.bestPlay(), x.worstPlay()
	x.addStuck(best)
	x.addStuck(worst)
	// Once several workloads may preempt, who goes first decides who is pushed out, and two plays do not show every way.
	open := len(best.victims)+len(worst.victims) > 0 && len(slices.DeleteFunc(slices.Clone(a.batches), func(b *batch) bool { return b.waiting })) > 1
	for _, f := range x.findings {
		outdone := (best.hopeless[f.key] || best.preempted(f.key)) && (!open || x.hostless(f.key))
		f.certain = f.witness == best && worst.strands(f.key) && (f.refused || outdone)
	}
	x.addCrowded()
	x.addUnproven()
	if preempts && len(x.findings) == 0 {
		x.addOutranked()
	}
	return x
}

func (x *assessment) hostless(key cluster.WorkloadKey) bool {
	for i, b := range x.batches {
		if b.key == key && x.verdicts[i].Hostless {
			return true
		}
	}
	return false
}

// addHostless adds the doubtful workloads, if no order could help any of them. Nothing has to be played out then.
func (x *assessment) addHostless() bool {
	for i, b := range x.batches {
		if x.doubtful[b] && (!x.verdicts[i].Hostless || len(x.pools) > 0) {
			return false
		}
	}
	for i, b := range x.batches {
		if !x.doubtful[b] {
			continue
		}
		if x.finding(b.key) == nil {
			x.findings = append(x.findings, &finding{key: b.key, certain: true, cause: x.verdicts[i].Cause, doubt: "its new pods get no node"})
		}
		f := x.finding(b.key)
		f.pods = append(f.pods, b.pods...)
	}
	return true
}

// bestPlay packs large pods first, which leaves the fewest over.
func (x *assessment) bestPlay() *play {
	if x.best == nil {
		x.best = newPlay(x.aftermath, fit.FirstFit, x.options)
		alone := map[*batch]bool{}
		for i, b := range x.batches {
			if x.verdicts[i].Hostless {
				x.best.hopeless[b.key] = true
			} else {
				alone[b] = x.doubtful[b]
			}
		}
		x.best.run(slices.SortedStableFunc(slices.Values(x.batches), func(a, b *batch) int {
			return cmp.Or(byPriority(a, b), fit.TrueFirst(b.waiting, a.waiting), fit.TrueFirst(x.doubtful[a], x.doubtful[b]), bySize(b, a))
		}), alone)
	}
	return x.best
}

// worstPlay spreads small pods first, which breaks up the room that large ones need.
func (x *assessment) worstPlay() *play {
	p := newPlay(x.aftermath, fit.RoundRobin, x.options)
	p.run(slices.SortedStableFunc(slices.Values(x.batches), func(a, b *batch) int {
		return cmp.Or(byPriority(a, b), fit.TrueFirst(a.waiting, b.waiting), fit.TrueFirst(x.doubtful[b], x.doubtful[a]), bySize(a, b))
	}), nil)
	return p
}

func bySize(a, b *batch) int {
	compare := func(name corev1.ResourceName) int {
		return cmp.Compare(a.pod.Requests.Get(name), b.pod.Requests.Get(name))
	}
	return cmp.Or(compare(corev1.ResourceCPU), compare(corev1.ResourceMemory))
}

func (p *play) strands(key cluster.WorkloadKey) bool {
	return slices.ContainsFunc(p.batches, func(b *batch) bool { return b.key == key && !b.waiting && len(p.left[b]) > 0 }) ||
		slices.ContainsFunc(p.refused, func(b *batch) bool { return b.key == key })
}

func (p *play) preempted(key cluster.WorkloadKey) bool {
	return slices.ContainsFunc(p.victims, func(pod *cluster.Pod) bool {
		of, _ := p.replacements.view.WorkloadOf(pod)
		return of == key
	})
}

func (x *assessment) finding(key cluster.WorkloadKey) *finding {
	if at := slices.IndexFunc(x.findings, func(f *finding) bool { return f.key == key }); at >= 0 {
		return x.findings[at]
	}
	return nil
}

// addStuck adds the workloads that a play strands and no earlier one did.
func (x *assessment) addStuck(p *play) {
	add := func(key cluster.WorkloadKey, pods []*cluster.Pod, refused bool) {
		f := x.finding(key)
		if f == nil {
			f = &finding{key: key, witness: p, refused: refused}
			x.findings = append(x.findings, f)
		}
		if f.witness == p {
			f.pods = append(f.pods, pods...)
		}
	}
	for _, b := range p.stuck() {
		add(b.key, p.left[b], false)
	}
	for _, b := range p.refused {
		add(b.key, b.pods, true)
	}
}

// addCrowded lets the others go first, to the nodes where they harm one doubtful workload most.
func (x *assessment) addCrowded() {
	plays, pods := 0, 0
	for _, b := range x.batches {
		pods += len(b.pods)
	}
	for i, target := range x.batches {
		if !x.doubtful[target] || x.finding(target.key) != nil || plays == maxCrowdedPlays || pods > maxCrowdedPods {
			continue
		}
		plays++
		p := newPlay(x.aftermath, fit.LastFit, x.options)
		p.crowd(x.verdicts[i].Crowding)
		p.run(slices.SortedStableFunc(slices.Values(x.batches), func(a, b *batch) int { return fit.TrueFirst(b == target, a == target) }), nil)
		x.addStuck(p)
	}
}

// addUnproven adds the doubtful workloads that no play stranded.
func (x *assessment) addUnproven() {
	for i, b := range x.batches {
		verdict := x.verdicts[i]
		if !x.doubtful[b] || x.finding(b.key) != nil {
			continue
		}
		f := &finding{key: b.key, pods: b.pods[verdict.Assured:], cause: verdict.Cause}
		switch pool := x.best.blind[b.key]; {
		case verdict.Unknown != nil:
			f.cause, f.unknown = event.CauseOther, true
			f.doubt = "its volumes or devices could not be checked without the objects of the kind " + words.And(slices.Compact(verdict.Unknown))
		case pool != "":
			f.doubt = "it needs a new node of the pool " + pool + ", and the API does not show whether the cloud has such a machine"
		default:
			f.doubt = "it got its nodes in every order that unpend tried, but other pods could take those first"
		}
		x.findings = append(x.findings, f)
	}
}

// addOutranked takes every pod that could be preempted to need another node, and to leave no room where it was.
func (x *assessment) addOutranked() {
	all, verdicts := x.fork(), x.verdicts
	seen := map[*cluster.Pod]bool{}
	for {
		var victims []*cluster.Pod
		var preemptor *batch
		for i, verdict := range verdicts {
			for _, pod := range verdict.Outranks {
				if !seen[pod] && pod.Owner.Kind != "" && !pod.Deleting {
					seen[pod], victims, preemptor = true, append(victims, pod), all.batches[i]
				}
			}
		}
		if victims == nil {
			return
		}
		if len(seen) > maxOutranked {
			x.findings = append(x.findings, &finding{key: preemptor.key, pods: preemptor.pods, cause: event.CauseResource,
				doubt: "it may preempt pods of lower priority, and too many could be chosen to show that each gets another node"})
			return
		}
		for _, group := range alike(victims) {
			key, _ := x.view.WorkloadOf(group[0])
			next := x.replacements.of(group[0])
			all.batches = append(all.batches, &batch{key: key, pod: next.Pod, spec: next.Encoded, pods: group})
		}
		weighed := weigh(all, x.options, nil)
		for _, b := range all.batches {
			if weighed.doubtful[b] && x.finding(b.key) == nil {
				x.findings = append(x.findings, &finding{key: b.key, pods: b.pods, cause: event.CauseResource,
					doubt: "pods of higher priority may take its place, and then it is not sure to get another"})
			}
		}
		if verdicts = weighed.verdicts; len(x.findings) > 0 {
			return
		}
	}
}
