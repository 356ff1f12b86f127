package simulate

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/cluster"
)

// statefulSetController first gives every ordinal a running pod, and only then replaces outdated pods, from the highest
// ordinal down. It stops at the first pod that gets no node.
type statefulSetController struct {
	pods         *podControl
	set          *cluster.Owner
	rollout      cluster.Rollout
	needsUpdate  func(*simPod) bool
	replaceStuck bool
}

func (c statefulSetController) sync() syncResult {
	result := syncResult{wanted: c.set.Wanted}
	if c.replaceStuck {
		c.pods.deleteUnscheduled()
	}
	if c.rollout.Strategy == string(appsv1.RecreateStatefulSetStrategyType) {
		for _, pod := range c.pods.all {
			if !pod.deleted && c.needsUpdate(pod) {
				c.pods.delete(pod)
			}
		}
	}
	existing := c.deleteSurplus()
	var replicas []*simPod
	for index := range c.set.Wanted {
		pod := existing[index]
		if pod == nil {
			// Below the partition, a deleted pod comes back from the old template, and so is stuck again.
			result.halted = result.halted || index < c.rollout.Partition && c.replaceStuck
			pod = c.pods.create(c.podName(index), "")
		}
		if !c.pods.scheduler.schedule(pod) {
			return result
		}
		replicas = append(replicas, pod)
	}
	var outdated []int
	for index := len(replicas) - 1; index >= c.rollout.Partition; index-- {
		if c.needsUpdate(replicas[index]) {
			outdated = append(outdated, index)
		}
	}
	// A server that would ignore maxUnavailable does not store it.
	atOnce, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(c.rollout.MaxUnavailable, intstr.FromInt32(1)), c.set.Wanted, false)
	for batch := range slices.Chunk(outdated, max(1, atOnce)) {
		for _, index := range batch {
			c.pods.delete(replicas[index])
		}
		for _, index := range batch {
			if !c.pods.scheduler.schedule(c.pods.create(c.podName(index), "")) {
				return result
			}
		}
	}
	return result
}

// podName takes a replica's index, which counts from the first ordinal.
func (c statefulSetController) podName(index int) string {
	return c.set.Name + "-" + strconv.Itoa(c.rollout.FirstOrdinal+index)
}

// deleteSurplus deletes the pods whose ordinals are not wanted, and gives the others by index.
func (c statefulSetController) deleteSurplus() map[int]*simPod {
	kept := map[int]*simPod{}
	for _, pod := range c.pods.all {
		if pod.deleted {
			continue
		}
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.name, c.set.Name+"-"))
		index := ordinal - c.rollout.FirstOrdinal
		if index >= 0 && index < c.set.Wanted && pod.name == c.podName(index) {
			kept[index] = pod
		} else {
			c.pods.delete(pod)
		}
	}
	return kept
}
