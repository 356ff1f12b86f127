package whatif

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/pools/scaleup"
)

// growthOf counts machines by pool. Karpenter chooses their size, so its pods are counted in nodes as large as the
// pool's largest.
func growthOf(launches []*scaleup.Launch, before *cluster.View) (all []Growth) {
	machines, packed, sizes := map[string]int{}, map[string]cluster.Resources{}, map[string]cluster.Resources{}
	for _, node := range before.Nodes() {
		if pool := node.Labels[cluster.LabelNodePool]; pool != "" && node.Allocatable.Get(corev1.ResourceCPU) > sizes[pool].Get(corev1.ResourceCPU) {
			sizes[pool] = node.EmptyRoom()
		}
	}
	for _, l := range launches {
		pool, whole := l.Pool.Name, l.Machines
		if requests := l.Packed(); requests != nil && sizes[pool] != nil {
			packed[pool], whole = packed[pool].Add(requests, 1), 0
		}
		machines[pool] += whole
	}
	for _, pool := range slices.Sorted(maps.Keys(machines)) {
		var filled int64
		for _, amount := range packed[pool] {
			if size := sizes[pool].Get(amount.Name); size > 0 {
				filled = max(filled, (amount.Value+size-1)/size)
			}
		}
		all = append(all, Growth{pool, machines[pool] + int(filled)})
	}
	return all
}
