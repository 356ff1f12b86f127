package lastnode_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/lastnode"
)

var (
	batchTaint = objects.Taint("workload=batch:NoSchedule")
	goingAway  = objects.Taint("ToBeDeletedByClusterAutoscaler=1:NoSchedule")
	gpu        = objects.Allocatable("nvidia.com/gpu", "1")
)

func machine(name string) objects.Option { return objects.Label(corev1.LabelInstanceTypeStable, name) }

func TestWhichNodeIsRemembered(t *testing.T) {
	type nodes = []*corev1.Node
	// Each case is the pool's nodes at one time after another, and then it has none.
	for name, c := range map[string]struct {
		history func() []nodes
		want    string
	}{
		"a healthy one": {func() []nodes {
			return []nodes{{node("a", "p", objects.Cordoned()), node("b", "p"), node("c", "p", objects.NotReady()), node("d", "p", goingAway)}}
		}, "p/ b"},
		"the last as it was before its drain": {func() []nodes {
			return []nodes{{node("a", "p", batchTaint)}, {node("a", "p", goingAway, objects.Taint("drained:NoSchedule"))}}
		}, "p/ a workload=batch:NoSchedule"},
		"an idle one": {func() []nodes {
			return []nodes{{node("a", "p")}, {node("b", "p", objects.Taint("DeletionCandidateOfClusterAutoscaler=1:PreferNoSchedule"))}}
		}, "p/ b"},
		"an unhealthy one for want of another, with its lasting taints": {func() []nodes {
			return []nodes{{node("a", "p", goingAway, batchTaint)}}
		}, "p/ a workload=batch:NoSchedule"},
		"one with the usual taints": {func() []nodes {
			return []nodes{{node("a", "p")}, {node("a", "p", batchTaint), node("b", "p"), node("c", "p")}}
		}, "p/ b"},
		"the pool's new taint": {func() []nodes {
			return []nodes{{node("a", "p")}, {node("b", "p", batchTaint)}}
		}, "p/ b workload=batch:NoSchedule"},
		"one that has its devices": {func() []nodes {
			return []nodes{{node("a", "p")}, {node("a", "p"), node("b", "p", gpu)}}
		}, "p/ b"},
		"not a young one that lacks them": {func() []nodes {
			return []nodes{{node("a", "p", gpu)}, {}, {node("b", "p")}}
		}, "p/ a"},
		"not the same machine without them": {func() []nodes {
			return []nodes{{node("a", "p", gpu, machine("g5"))}, {old(node("b", "p", machine("g5")))}}
		}, "p/ a"},
		"another machine without them": {func() []nodes {
			return []nodes{{node("a", "p", gpu, machine("g5"))}, {old(node("b", "p", machine("m6")))}}
		}, "p/ b"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				for _, nodes := range c.history() {
					w.setNodes(nodes...)
				}
				w.setNodes()
				w.expect(c.want)
			})
		})
	}
}

func old(node *corev1.Node) *corev1.Node {
	node.CreationTimestamp.Time = time.Now().Add(-time.Hour)
	return node
}

func TestAPoolsStartupTaintIsNotRemembered(t *testing.T) {
	inWorld(t, func(w *world) {
		pool := &cluster.NodePool{Name: "p"}
		pool.StartupTaints = []corev1.Taint{{Key: "warming", Effect: corev1.TaintEffectNoSchedule}}
		w.change(func() { w.view.Put(pool) })
		w.setNodes(objects.Node("a", objects.Label(cluster.LabelNodePool, "p"), objects.Taint("warming:NoSchedule")))
		w.expect("p/ a")
	})
}

func TestEachPoolAndZoneHasARecord(t *testing.T) {
	inWorld(t, func(w *world) {
		team := objects.Label("team", "shop")
		w.setNodes(node("a", "p", objects.Zone("x")), node("b", "p", objects.Zone("y"), team), node("c", "q"), objects.Node("d"))
		w.expect("p/x a", "p/y b", "q/ c")
		w.change(func() { w.settings = &config.Config{Advice: config.Advice{PoolLabels: []string{"team"}}} })
		w.expect("p/x a", "q/ c", "shop/y b")
		w.expectStored("p/x", "q/", "shop/y")
	})
}

func TestSeenFollowsThePoolUntilItIsForgotten(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "p"))
		w.pass(40 * time.Hour)
		if behind := time.Since(w.stored["p/"].Seen); behind > 12*time.Hour || w.writes != 4 {
			t.Errorf("Seen is %s behind, after %d writes", behind, w.writes)
		}
		went := time.Now()
		w.setNodes()
		w.pass(time.Hour)
		if seen := w.inView[0].Seen.Time(); seen.Sub(went).Abs() > time.Second || !w.stored["p/"].Seen.Equal(seen) {
			t.Errorf("the node went at %s, and was seen at %s; the store has %s", went, seen, w.stored["p/"].Seen)
		}

		w.stop()
		w.pass(cluster.LastNodeAge - 2*time.Hour)
		w.start()
		w.expect("p/ a")
		w.pass(2 * time.Hour)
		w.expect()
		w.expectStored()
	})
}

func TestAStaleViewIsNoSignOfANode(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "p"))
		lost := time.Now()
		w.change(func() { w.stale = true })
		w.pass(13 * time.Hour)
		w.setNodes()
		w.change(func() { w.stale = false })
		if seen := w.inView[0].Seen.Time(); seen.Sub(lost).Abs() > time.Minute {
			t.Errorf("the view went stale at %s, and the node was seen at %s", lost, seen)
		}
	})
}

func TestThePoolsSeenLongestAgoMakeRoom(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "steady"), node("b", "gone"))
		w.setNodes(node("a", "steady"))
		nodes := []*corev1.Node{node("a", "steady")}
		for i := range lastnode.MaxRecords - 1 {
			nodes = append(nodes, node(fmt.Sprint("n", i), fmt.Sprint("p", i)))
		}
		w.setNodes(nodes...)
		has := func(pool string) bool {
			return slices.ContainsFunc(w.inView, func(record *cluster.LastNode) bool { return record.Pool == pool })
		}
		if len(w.inView) != lastnode.MaxRecords || len(w.stored) != lastnode.MaxRecords || has("gone") || !has("steady") {
			t.Errorf("%d in the view and %d stored; gone: %v, steady: %v", len(w.inView), len(w.stored), has("gone"), has("steady"))
		}
	})
}
