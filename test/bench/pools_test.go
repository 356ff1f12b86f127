//go:build unix

package main

import (
	"fmt"
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/bench/fleet"
	"github.com/unpend/unpend/test/objects"
)

// BenchmarkDiagnosePools compares a diagnosis on nodes that Karpenter's pools own with one on the same nodes alone.
// Every pool is at its limit, so that all of them must be judged.
func BenchmarkDiagnosePools(b *testing.B) {
	size := fleet.Size{Nodes: 1000, Pods: 30_000, Claims: 1000}
	plain, workloads := viewOf(size)
	addDaemonSets(plain)
	pooled := withPools(plain, 100)
	for _, workload := range workloads {
		var none time.Duration
		b.Run(string(workload.Cause)+"/pools=0", func(b *testing.B) { none = cpuPerLoop(b, func() { diagnose(plain, workload) }) })
		b.Run(string(workload.Cause)+"/pools=100", func(b *testing.B) {
			checkPoolsAreJudged(b, pooled, workload)
			each := cpuPerLoop(b, func() { diagnose(pooled, workload) })
			if none == 0 {
				return // -bench has left the other one out.
			}
			ratio := float64(each) / float64(none)
			b.ReportMetric(ratio, "times-none")
			if ratio > maxPoolsRatio {
				b.Errorf("%.1f times the cost without pools, and the target is %g", ratio, maxPoolsRatio)
			}
		})
	}
}

func TestGeneratedPoolsAreJudged(t *testing.T) {
	view, workloads := viewOf(fleet.Size{Nodes: 100, Pods: 3000, Claims: 100})
	addDaemonSets(view)
	pooled := withPools(view, 20)
	for _, workload := range workloads {
		checkPoolsAreJudged(t, pooled, workload)
	}
}

// checkPoolsAreJudged allows for the missing claim, for which no pool is asked.
func checkPoolsAreJudged(t testing.TB, view *cluster.View, workload fleet.Workload) {
	t.Helper()
	got, judged := diagnose(view, workload), false
	for _, row := range got.NodeGroups {
		judged = judged || row.NewNode
	}
	want := map[event.Cause]event.Cause{event.CauseResource: event.CausePoolLimit}[workload.Cause]
	if got.Cause != workload.Cause && got.Cause != want || judged != (got.Cause != event.CausePVC) {
		t.Fatalf("want the cause %s with rows for pools, got %+v", workload.Cause, got)
	}
}

func addDaemonSets(view *cluster.View) {
	for i := range 8 {
		record, _ := new(cluster.Trimmer).Trim(objects.DaemonSet("kube-system", fmt.Sprint("agent-", i), objects.Request("cpu", "50m"),
			objects.NodeSelector(corev1.LabelOSStable, "linux"), objects.Toleration("dedicated=batch:NoSchedule")))
		view.Put(record)
	}
}

// withPools deals the nodes out to pools with their labels and taints, and adds what a daemon has for those: claims and last nodes.
func withPools(view *cluster.View, count int) *cluster.View {
	pooled, pools := view.Clone(), map[string]*cluster.NodePool{}
	for i, info := range view.Nodes() {
		node, name := *info.Node, fmt.Sprintf("%s-%02d", info.Labels["pool"], i%count)
		if pools[name] == nil {
			pools[name] = poolLike(name, &node)
		}
		pool := pools[name]
		node.Labels, node.Capacity = maps.Clone(node.Labels), node.Allocatable
		node.Labels[cluster.LabelNodePool] = name
		pool.Used = pool.Used.Add(node.Capacity, 1).Add(cluster.Resources{{Name: cluster.ResourceNodes, Value: 1}}, 1)
		pool.Limits = cluster.Resources{{Name: corev1.ResourceCPU, Value: pool.Used.Get(corev1.ResourceCPU)}}
		pooled.Put(&node)
		pooled.Put(&cluster.LastNode{Pool: name, Zone: node.Labels[corev1.LabelTopologyZone], Node: &node, Seen: cluster.Timestamp(time.Now().Unix())})
		pooled.Put(&cluster.NodeClaim{Name: name + "-" + node.Name, Pool: name, Node: node.Name, Initialized: true})
	}
	for _, pool := range pools {
		pooled.Put(pool)
	}
	return pooled
}

func poolLike(name string, node *cluster.Node) *cluster.NodePool {
	pool := &cluster.NodePool{Name: name, Conditions: cluster.Conditions{{Type: cluster.ConditionReady, Status: corev1.ConditionTrue}}}
	pool.Labels, pool.Taints = map[string]string{"pool": node.Labels["pool"]}, node.Taints
	pool.Class = cluster.NodeClassRef{Group: "karpenter.k8s.aws", Kind: "EC2NodeClass", Name: "default"}
	zones := []string{"north-a", "north-b", "north-c"}
	if node.Taints != nil {
		zones = []string{"north-d"}
	}
	require := func(key string, values ...string) {
		pool.Requirements = append(pool.Requirements, cluster.PoolRequirement{
			NodeSelectorRequirement: corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values},
		})
	}
	require(corev1.LabelOSStable, "linux")
	require(corev1.LabelArchStable, "amd64")
	require(corev1.LabelTopologyZone, zones...)
	require(cluster.LabelCapacityType, "spot", "on-demand")
	return pool
}
