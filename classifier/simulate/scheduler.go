package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// scheduler gives the workload's pods their nodes, and takes each to be Ready once it has one.
type scheduler struct {
	snapshot *fit.Snapshot
	order    fit.Order
	budget   *fit.Budget
	decode   func(cluster.Spec) *corev1.PodTemplateSpec
	// own reports whether a pod of the view is the workload's.
	own func(*cluster.Pod) bool
	// absentScheduler is a schedulerName whose pods are never scheduled.
	absentScheduler string
	ignoreGates     bool

	// queue has every pod without a node, in order, and may have some that have since got one or been deleted.
	queue []*simPod
	// bySpec lets existing pods of one spec share an evaluator.
	bySpec  map[cluster.Spec]*fit.Evaluator
	onNodes int

	placedAny bool
	// preemptions made room for the pods that had none.
	preemptions []*fit.Preemption
	// waitedForFlush means that some pod got its node only at the periodic flush.
	waitedForFlush bool
	// lastPlaced evaluates the last up-to-date pod that got a node.
	lastPlaced *fit.Evaluator
}

func (s *scheduler) add(pod *simPod) {
	if pod.placed != nil {
		s.onNodes++
		return
	}
	s.queue = append(s.queue, pod)
}

// queueOutdatedFirst assumes the worst: Pending pods of an old template get to new room before the current ones.
func (s *scheduler) queueOutdatedFirst() {
	var outdated, current []*simPod
	for _, pod := range s.queue {
		if pod.outdated {
			outdated = append(outdated, pod)
		} else {
			current = append(current, pod)
		}
	}
	s.queue = slices.Concat(outdated, current)
}

// release takes a pod off its node.
func (s *scheduler) release(pod *simPod) {
	s.snapshot.Remove(pod.placed)
	s.onNodes--
	if pod.replicaSet != nil {
		pod.replicaSet.available--
	}
}

func (s *scheduler) newEvaluator(info *cluster.PodInfo, spec *corev1.PodSpec) *fit.Evaluator {
	return s.snapshot.Evaluator(fit.Pod{PodInfo: info, Spec: spec, Own: s.own})
}

// evaluatorOf builds an existing pod's evaluator when it is first needed. A created pod comes with one.
func (s *scheduler) evaluatorOf(pod *simPod) *fit.Evaluator {
	if pod.evaluator != nil {
		return pod.evaluator
	}
	origin := pod.origin
	if s.bySpec == nil {
		s.bySpec = map[cluster.Spec]*fit.Evaluator{}
	}
	if s.bySpec[origin.Spec] == nil {
		s.bySpec[origin.Spec] = s.snapshot.Evaluator(fit.Pod{PodInfo: origin.PodInfo, Spec: &s.decode(origin.Spec).Spec, Own: s.own, Existing: origin})
	}
	pod.evaluator = s.bySpec[origin.Spec]
	if !slices.Equal(pod.evaluator.Pod.Claims, origin.Claims) {
		pod.evaluator = pod.evaluator.Replica(origin.Claims, pod.evaluator.PinnedNode())
	}
	return pod.evaluator
}

// schedule gives a pod a node if it has none, and reports whether it has one then.
// The pod is nil if it could not be created.
func (s *scheduler) schedule(pod *simPod) bool {
	if pod == nil || pod.placed != nil {
		return pod != nil
	}
	if s.budget.Exhausted() {
		return false
	}
	evaluator := s.evaluatorOf(pod)
	if !s.attempts(evaluator.Pod.Spec) {
		return false
	}
	pod.placed = evaluator.Place(pod.name, s.order)
	if pod.placed == nil {
		var preemption *fit.Preemption
		if pod.placed, preemption = evaluator.Preemptor().Preempt(pod.name); pod.placed == nil {
			return false
		}
		s.preemptions = append(s.preemptions, preemption)
	}
	s.onNodes++
	if pod.replicaSet != nil {
		pod.replicaSet.available++
	}
	s.placedAny = true
	s.waitedForFlush = s.waitedForFlush || pod.awaitsFlush
	if !pod.outdated {
		s.lastPlaced = evaluator
	}
	return true
}

// attempts reports whether any scheduler would try the pod.
func (s *scheduler) attempts(spec *corev1.PodSpec) bool {
	gated := len(spec.SchedulingGates) > 0 && !s.ignoreGates
	return !gated && (s.absentScheduler == "" || spec.SchedulerName != s.absentScheduler)
}

// scheduleAll tries every pod without a node, and reports whether any got one.
func (s *scheduler) scheduleAll() (progress bool) {
	// missesHint has an entry for each evaluator that found no node: whether the scheduler would miss that one is free.
	missesHint := map[*fit.Evaluator]bool{}
	// rivals are outdated pods that a new pod's arrival may let in, and that then take the room meant for the next.
	var rivals []*simPod
	s.queue = slices.DeleteFunc(s.queue, func(pod *simPod) bool { return pod.deleted || pod.placed != nil })
	for _, pod := range s.queue {
		if !s.budget.Spend(2) {
			return false
		}
		evaluator := s.evaluatorOf(pod)
		if _, failed := missesHint[evaluator]; !failed {
			if s.schedule(pod) {
				progress = true
				for len(rivals) > 0 && s.schedule(rivals[0]) {
					rivals = rivals[1:]
				}
				continue
			}
			missesHint[evaluator] = !pod.outdated && evaluator.MissesQueueingHint()
		}
		pod.awaitsFlush = pod.awaitsFlush || missesHint[evaluator]
		if pod.outdated && evaluator.DependsOnOtherPods() {
			rivals = append(rivals, pod)
		}
	}
	return progress
}
