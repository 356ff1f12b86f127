package main

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/bench/fleet"
)

const (
	// A workload gets stuck every mishapEvery, and is deleted once there are mishapsAtOnce newer ones.
	mishapEvery   = 2 * time.Second
	mishapsAtOnce = 10
)

// life is what goes on in a busy cluster. Pods are replaced one by one, in four updates each, so that room on the
// nodes keeps changing while no open incident's cause or fix does.
type life struct {
	*replay
	began time.Time
	// perSecond is the rate of pod updates, and firstMishap the index of the first workload that is not stuck yet.
	perSecond, firstMishap int
	heartbeatEvery         time.Duration

	updates, heartbeats int
	mishaps             []fleet.Workload
	stuckAt             map[string]time.Time
}

func newLife(r *replay, firstMishap, perSecond int, heartbeatEvery time.Duration) *life {
	return &life{
		replay: r, began: time.Now(), perSecond: perSecond, firstMishap: firstMishap, heartbeatEvery: heartbeatEvery,
		stuckAt: map[string]time.Time{},
	}
}

// goOn does what is due until a deadline. On a machine that cannot keep up, the rate falls and the deadline holds.
func (l *life) goOn(ctx context.Context, until time.Time) {
	inTime := func() bool { return ctx.Err() == nil && time.Now().Before(until) }
	for ; inTime(); time.Sleep(5 * time.Millisecond) {
		elapsed := time.Since(l.began)
		for ; inTime() && l.updates < int(elapsed.Seconds()*float64(l.perSecond)); l.updates++ {
			l.updatePod()
		}
		for ; inTime() && l.heartbeats < int(elapsed*time.Duration(l.size.Nodes)/l.heartbeatEvery); l.heartbeats++ {
			l.Put(fleet.Node(l.heartbeats % l.size.Nodes))
		}
		if len(l.stuckAt) <= int(elapsed/mishapEvery) {
			l.mishap()
		}
	}
}

func (l *life) updatePod() {
	const steps = 4
	// Those of StatefulSets come first, and would keep their names.
	first := l.size.Claims + 30
	replaced, among := l.updates/steps, l.size.Pods-first
	index, generation := first+replaced%among, 1+replaced/among
	pod := l.size.Pod(index, generation)
	pod.CreationTimestamp = metav1.Now()
	switch l.updates % steps {
	case 0:
		l.Delete(l.size.Pod(index, generation-1))
		return
	case 1:
		pod.Spec.NodeName, pod.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
	case 2:
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: pod.Status.Conditions[:1]}
	}
	l.Put(pod)
}

func (l *life) mishap() {
	causes := fleet.Causes()
	next := l.size.Stuck(l.firstMishap+len(l.stuckAt), causes[len(l.stuckAt)%len(causes)], podsEach, metav1.Now())
	l.stuckAt[next.Name] = time.Now()
	l.Put(next.Objects...)
	if l.mishaps = append(l.mishaps, next); len(l.mishaps) > mishapsAtOnce {
		l.Delete(l.mishaps[0].Objects...)
		l.mishaps = l.mishaps[1:]
	}
}
