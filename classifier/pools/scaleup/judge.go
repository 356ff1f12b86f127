package scaleup

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// What judging costs, in the steps of a fit.Budget.
const (
	stepsPerRequirement = 20
	stepsPerMachine     = 500
)

// expendablePriority is that below which cluster-autoscaler adds no node for a pod.
const expendablePriority = -10

// depth is how much of a pool is judged.
type depth int

const (
	// byLabels leaves out machines, topology and limits, which cost far more.
	byLabels depth = iota
	// untilFailure goes on until the pool has one.
	untilFailure
	inFull
)

// judge holds pools against one pod.
type judge struct {
	scaler *Scaler
	demand
	topology *topology
	// added is what the nodes that are planned so far take of each pool's limits.
	added map[*Pool]usage
	// refused means that the pools' refusals hold for this pod too.
	refused bool
}

// newJudge gives nil where no pool is even asked.
func (s *Scaler) newJudge(e *fit.Evaluator, added map[*Pool]usage) *judge {
	if len(s.Pools) == 0 || e == nil {
		return nil
	}
	d, possible := newDemand(e)
	if !possible {
		return nil
	}
	j := &judge{scaler: s, demand: d, added: added, refused: asksAlike(s.refusedPod, e.Pod)}
	if j.topology, possible = newTopology(s, e); !possible {
		return nil
	}
	return j
}

// verdicts is in the pools' order.
func (j *judge) verdicts() []*Verdict {
	all, verdicts := make([]Verdict, len(j.scaler.Pools)), make([]*Verdict, 0, len(j.scaler.Pools))
	for i, p := range j.scaler.Pools {
		if p.Model == nil || j.pod.Priority >= expendablePriority {
			all[i] = j.pool(p, byLabels)
			verdicts = append(verdicts, &all[i])
		}
	}
	if j.scaler.Budget.Exhausted() {
		return nil
	}
	return verdicts
}

// pool gives the verdict of the first attempt that the pool accepts, or else of the closest one.
func (j *judge) pool(p *Pool, depth depth) Verdict {
	general, waitsForLast := j.whateverTheLabels(p)
	var closest Verdict
	for i, a := range j.attempts {
		// The last attempt differs from the one before it only for a pool that has PreferNoSchedule.
		if a.last != waitsForLast && (a.last || p.Model == nil) {
			continue
		}
		v := Verdict{Pool: p, attempt: i, judge: j, choice: &noMachine}
		if !j.try(&v, a, depth) {
			continue
		}
		if closest.Pool == nil || closer(&v, &closest) {
			closest = v
		}
		if len(v.Failures) == 0 && (depth > byLabels || v.Doubt == nil) {
			break
		}
	}
	if general != nil {
		closest.Failures = slices.Concat(general, closest.Failures)
	}
	if depth == inFull || depth == untilFailure && len(closest.Failures) == 0 {
		closest.judge = nil
		j.addStanding(&closest)
	}
	if m := closest.torn; m != nil && len(closest.Failures) > 0 {
		closest.Failures = slices.Insert(closest.Failures, 0, unmet(m.Requirement))
	} else if m != nil && closest.judge == nil {
		closest.fail(m.failure())
	}
	return closest
}

func unmet(r *fit.Requirement) *Failure {
	return &Failure{Reason: Unmet, Cause: event.CauseSelector, Subject: r.String(), Ineligible: true, Requirement: r}
}

func closer(a, b *Verdict) bool {
	return a.Eligible() && !b.Eligible() || a.Eligible() == b.Eligible() && len(a.Failures) < len(b.Failures)
}

// whateverTheLabels also reports whether the pool has a PreferNoSchedule taint that the pod does not tolerate.
func (j *judge) whateverTheLabels(p *Pool) (failures []*Failure, discouraged bool) {
	tolerations := j.pod.Spec.Tolerations
	for i := range p.Taints {
		switch taint := &p.Taints[i]; {
		case !j.scaler.Budget.Spend(1+len(tolerations)) || fit.Tolerates(tolerations, taint):
		case taint.Effect == corev1.TaintEffectPreferNoSchedule:
			discouraged = true
		default:
			failures = append(failures, &Failure{Reason: Untolerated, Cause: event.CauseTaint, Subject: taint.Key, Taint: taint})
		}
	}
	if j.ignored != nil && p.Model == nil {
		failures = append(failures, j.ignored)
	}
	if failure := j.scaler.karpenter.unusable(p); failure != nil {
		failures = append(failures, failure)
	}
	return failures, discouraged
}

// try fills in a verdict. It gives false if only a preference is unmet, which is no reason to tell anybody.
func (j *judge) try(v *Verdict, a attempt, depth depth) bool {
	p := v.Pool
	var possible bool
	a = v.misread(a)
	for _, r := range a.required {
		j.scaler.Budget.Spend(stepsPerRequirement + len(r.Values))
		if v.sets, possible = p.narrow(v.sets, r.NodeSelectorRequirement); !possible && (p.Model != nil || j.ignored == nil || r != j.ignored.Requirement) {
			v.Failures = append(v.Failures, unmet(r))
		}
	}
	if p.Model == nil && a.preferred != nil {
		if v.sets, possible = p.narrowAll(v.sets, a.preferred); !possible && len(v.Failures) == 0 {
			return false
		}
	}
	luck := j.servedByChance(v)
	j.mount(v)
	lacksDevice, deviceDoubt := j.scaler.checkDevices(p, v.sets, j.pod.Requests)
	v.fail(lacksDevice)
	v.fail(p.checkMinValues(v.sets))
	if depth == byLabels || !v.Eligible() || !j.scaler.Budget.Spend(stepsPerMachine) {
		v.Doubt = cmp.Or(luck, deviceDoubt)
		return true
	}

	var failure, topologyDoubt, limitDoubt *Failure
	v.sets, failure, topologyDoubt = j.topology.place(p, v.sets, a.required)
	v.fail(failure)
	if v.fail(j.portTaken(p)); depth == untilFailure && len(v.Failures) > 0 {
		return true
	}
	choice, failure := j.scaler.chooseMachine(p, v.sets, j.pod.Requests)
	if v.choice = &choice; failure == nil {
		failure, limitDoubt = p.checkLimits(choice, j.pod.Requests, j.added[p])
	}
	v.fail(failure)
	v.Doubt = cmp.Or(luck, j.doubtMisreading(v), deviceDoubt, j.doubtOffer(v, a), v.choice.doubt, limitDoubt, topologyDoubt, j.doubtMinValues(v))
	// A limit that is nearly used up is the likeliest to be why.
	if limitDoubt != nil && !v.choice.unsized && !v.Doubt.Blind {
		v.Doubt = limitDoubt
	}
	return true
}

func (v *Verdict) fail(failure *Failure) {
	if failure != nil {
		v.Failures = append(v.Failures, failure)
	}
}

// mount narrows the labels to the first term of each volume that they allow.
func (j *judge) mount(v *Verdict) {
	for _, volume := range j.volumes {
		j.scaler.Budget.Spend(stepsPerRequirement * len(volume.Terms))
		if slices.ContainsFunc(volume.Terms, func(term corev1.NodeSelectorTerm) bool {
			sets, possible := v.Pool.narrowAll(v.sets, term.MatchExpressions)
			if possible {
				v.sets = sets
			}
			return possible
		}) {
			continue
		}
		first := volume.Terms[0].MatchExpressions
		unmet := first[max(0, slices.IndexFunc(first, func(r corev1.NodeSelectorRequirement) bool {
			_, possible := v.Pool.narrow(v.sets, r)
			return !possible
		}))]
		v.fail(&Failure{
			Reason: OutOfReach, Cause: event.CausePVC, Subject: volume.Failure.Subject, Ineligible: true, Of: volume.Failure,
			Requirement: &fit.Requirement{NodeSelectorRequirement: unmet},
		})
	}
}

func (j *judge) portTaken(p *Pool) *Failure {
	if len(j.pod.HostPorts) == 0 {
		return nil
	}
	j.scaler.derive(p)
	for _, d := range p.daemons {
		if !j.scaler.Budget.Spend(len(j.pod.HostPorts) * len(d.Info.HostPorts)) {
			break
		}
		if port, shared := fit.SharedPort(j.pod.PodInfo, d.Info); shared && d.alwaysRunsIn(p) {
			return &Failure{Reason: PortTaken, Cause: event.CauseHostPort, Subject: port.String(), Daemon: d}
		}
	}
	return nil
}

// addStanding adds what is wrong with a pool whatever the pod, and what its autoscaler has said of this pod.
func (j *judge) addStanding(v *Verdict) {
	if !v.Eligible() {
		return
	}
	if !v.Has(NotReady) {
		v.fail(j.scaler.undelivering(v.Pool))
	}
	switch refused := v.Pool.refused; {
	case refused == nil || len(v.Failures) > 0:
	case j.refused || refused.Cause == event.CausePoolUnhealthy:
		v.fail(refused)
	case refused.Reason == AtLimit:
		v.Doubt = cmp.Or(v.Doubt, refused)
	}
	v.Doubt = cmp.Or(v.Doubt, j.scaler.doubtStanding(v.Pool))
}
