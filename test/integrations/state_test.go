//go:build integrations && unix

package integrations

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/karpenter"
)

// state is what Karpenter and the scheduler have done so far. It is read from whole objects, with none of unpend's code.
type state struct {
	pods       []corev1.Pod
	nodes      []corev1.Node
	claims     []karpenter.NodeClaim
	daemonSets []appsv1.DaemonSet
}

// pending gives the pods that Karpenter would start a node for.
func (s state) pending() (pods []*corev1.Pod) {
	for i, pod := range s.pods {
		if pod.Spec.NodeName == "" && pod.Namespace != agentNamespace && pod.DeletionTimestamp == nil {
			pods = append(pods, &s.pods[i])
		}
	}
	return pods
}

// placements differs between two states if a pod, a claim or a binding does.
func (s state) placements() string {
	var text strings.Builder
	for _, pod := range s.pods {
		fmt.Fprintf(&text, "  pod %s: %s\n", pod.Name, cmp.Or(pod.Spec.NodeName, "no node"))
	}
	for _, claim := range s.claims {
		fmt.Fprintf(&text, "  claim %s: %s %s %s, initialized: %t\n", claim.Name, claim.Labels[corev1.LabelInstanceTypeStable],
			claim.Labels[corev1.LabelTopologyZone], claim.Labels[karpenter.LabelCapacityType], claim.Initialized())
	}
	return text.String()
}

// busy says which machine, agent or pod is still on its way, or gives nil.
func (s state) busy() error {
	for _, claim := range s.claims {
		if !claim.Initialized() && !s.stalled(claim) {
			return fmt.Errorf("the claim %s is starting", claim.Name)
		}
	}
	for _, pod := range s.pods {
		if pod.DeletionTimestamp != nil || pod.Status.NominatedNodeName != "" && pod.Spec.NodeName == "" ||
			!lab.Ready(&pod) && !lab.Unschedulable(&pod) {
			return fmt.Errorf("the pod %s is neither Ready nor unschedulable", pod.Name)
		}
	}
	for _, set := range s.daemonSets {
		wanted, has := 0, 0
		for _, node := range s.nodes {
			if runsOn(set, node) {
				wanted++
			}
		}
		for _, pod := range s.pods {
			if metav1.IsControlledBy(&pod, &set) {
				has++
			}
		}
		if has < wanted {
			return fmt.Errorf("the DaemonSet %s has %d of %d pods", set.Name, has, wanted)
		}
	}
	return nil
}

// stalled reports whether a claim's node has a start-up taint that no agent will remove.
func (s state) stalled(claim karpenter.NodeClaim) bool {
	at := slices.IndexFunc(s.nodes, func(n corev1.Node) bool { return n.Spec.ProviderID == claim.Status.ProviderID })
	isStartup := func(t corev1.Taint) bool { return t.Key == startupTaint.Key }
	if at < 0 || !claim.Registered() || !slices.ContainsFunc(s.nodes[at].Spec.Taints, isStartup) {
		return false
	}
	return !slices.ContainsFunc(s.daemonSets, func(set appsv1.DaemonSet) bool {
		return set.Name == networkAgent && runsOn(set, s.nodes[at])
	})
}

func (s state) anyStalled() bool { return slices.ContainsFunc(s.claims, s.stalled) }

// launchedSince gives the pool of each claim that an earlier state lacks.
func (s state) launchedSince(earlier state) (pools []string) {
	for _, claim := range s.claims {
		if !slices.ContainsFunc(earlier.claims, func(c karpenter.NodeClaim) bool { return c.UID == claim.UID }) {
			pools = append(pools, claim.Pool())
		}
	}
	return pools
}

func runsOn(set appsv1.DaemonSet, node corev1.Node) bool {
	pod := &corev1.Pod{Spec: set.Spec.Template.Spec}
	selects, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(&node)
	return selects && !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(pod.Spec, taint)
	})
}

func tolerates(spec corev1.PodSpec, taint corev1.Taint) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool {
		return t.ToleratesTaint(klog.Background(), &taint, false)
	})
}
