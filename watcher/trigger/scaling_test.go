package trigger

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
)

func TestWhichChangesToAutoscalersMayAlterADiagnosis(t *testing.T) {
	// A bubble's clock starts at this time.
	now := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	status := func(age time.Duration, target int) cluster.Object {
		return &cluster.AutoscalerStatus{
			Updated: cluster.Timestamp(now.Add(-age).Unix()), Groups: []cluster.NodeGroup{{Name: "a", Target: target}},
		}
	}
	daemonSet := func(wanted int, cpu string) cluster.Object {
		template := objects.Pod("system", "agent", objects.Request("cpu", cpu))
		return &cluster.Owner{Namespace: "system", Kind: cluster.KindDaemonSet, Name: "agent", Wanted: wanted,
			Template: cluster.NewSpec(&template.ObjectMeta, &template.Spec)}
	}
	event := func(reason string) cluster.Object {
		return &cluster.Event{Namespace: corev1.NamespaceDefault, Name: "e", Reason: reason}
	}
	starting, initialized := &cluster.NodeClaim{Name: "a"}, &cluster.NodeClaim{Name: "a", Initialized: true}
	for name, c := range map[string]struct {
		before, after cluster.Object
		want          bool
	}{
		"the first status":                {nil, status(0, 1), true},
		"the status written again":        {status(10*time.Second, 1), status(0, 1), false},
		"a stale status written again":    {status(time.Hour, 1), status(time.Hour-time.Minute, 1), false},
		"the autoscaler's return":         {status(6*time.Minute, 1), status(0, 1), true},
		"a group that grows":              {status(10*time.Second, 1), status(0, 2), true},
		"the status deleted":              {status(0, 1), nil, true},
		"a pool":                          {nil, &cluster.NodePool{Name: "a"}, true},
		"a pool's last node":              {nil, &cluster.LastNode{Pool: "a"}, true},
		"a new claim":                     {nil, starting, true},
		"a starting claim deleted":        {starting, nil, true},
		"a claim that is initialized":     {starting, initialized, true},
		"an initialized claim deleted":    {initialized, nil, false},
		"a new DaemonSet":                 {nil, daemonSet(1, "1"), true},
		"a DaemonSet's template":          {daemonSet(1, "1"), daemonSet(1, "2"), true},
		"a DaemonSet's count":             {daemonSet(1, "1"), daemonSet(2, "1"), false},
		"a lack of capacity":              {nil, event(cluster.ReasonInsufficientCapacity), true},
		"a lack of capacity that expires": {event(cluster.ReasonInsufficientCapacity), nil, false},
		"a pool that allows no machine":   {nil, event(cluster.ReasonNoCompatibleTypes), true},
		"a scale-up for another pod":      {nil, event(cluster.ReasonTriggeredScaleUp), true},
		"no scale-up for another pod":     {nil, event(cluster.ReasonNotTriggerScaleUp), false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := start(t, unschedulablePod("web"))
				h.Follow(barePod("web"))
				h.drain(time.Second)
				h.withView(func(view *cluster.View) { h.Observe(view, c.before, c.after) })
				if got := len(h.drain(time.Second)) > 0; got != c.want {
					t.Errorf("enqueued: %v, want %v", got, c.want)
				}
			})
		})
	}
}

// startBacklogged follows a thousand costly workloads, which the backlog takes half an hour to get through.
func startBacklogged(t *testing.T) *harness {
	h := start(t)
	for i := range 1000 {
		h.put(unschedulablePod(fmt.Sprint("stuck-", i)))
		h.Follow(barePod(fmt.Sprint("stuck-", i)))
		h.Diagnosed(time.Minute)
	}
	h.drain(time.Second)
	h.put(objects.Node("new"))
	h.drain(10 * time.Second)
	h.put(unschedulablePod("web"))
	h.Follow(barePod("web"))
	h.drain(time.Second)
	return h
}

func TestAWorkloadThatAwaitsANodeGoesAheadOfTheBacklog(t *testing.T) {
	failed := &cluster.NodeClaim{Name: "a", Deleting: true}
	for name, c := range map[string]struct {
		steps func(*harness)
		want  bool
	}{
		"when its claim fails": {func(h *harness) {
			h.AwaitNode(barePod("web"), true)
			h.putRecord(failed)
		}, true},
		"when that happened during its diagnosis": {func(h *harness) {
			h.putRecord(failed)
			h.drain(time.Second)
			h.AwaitNode(barePod("web"), true)
		}, true},
		"not for room on a node": {func(h *harness) {
			h.AwaitNode(barePod("web"), true)
			h.put(readyPod("other"))
		}, false},
		"not once its wait is over": {func(h *harness) {
			h.AwaitNode(barePod("web"), true)
			h.AwaitNode(barePod("web"), false)
			h.putRecord(failed)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := startBacklogged(t)
				c.steps(h)
				if got := slices.Contains(h.drain(2*FlushInterval), "Pod/web"); got != c.want {
					t.Errorf("enqueued: %v, want %v", got, c.want)
				}
			})
		})
	}
}

func TestManyWorkloadsThatAwaitNodesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// At five a second, this is one round: a workload may fall due just after all the others.
		const waiting, seconds = 300, 65
		h := startBacklogged(t)
		for i := range waiting {
			h.AwaitNode(barePod(fmt.Sprint("stuck-", i)), true)
		}
		var enqueued []string
		for i := range seconds {
			h.putRecord(&cluster.NodeClaim{Name: fmt.Sprint("claim-", i)})
			enqueued = append(enqueued, h.drain(time.Second)...)
		}
		for i := range waiting {
			if !slices.Contains(enqueued, fmt.Sprint("Pod/stuck-", i)) {
				t.Fatalf("stuck-%d was not enqueued in %d seconds", i, seconds)
			}
		}
		if most := 100 + 6*seconds; len(enqueued) > most {
			t.Errorf("%d reconciles, want at most %d", len(enqueued), most)
		}
	})
}
