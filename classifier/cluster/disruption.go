package cluster

import (
	"maps"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// DisruptionBudget is a PodDisruptionBudget.
type DisruptionBudget struct {
	Namespace string
	Name      string
	Selector  *metav1.LabelSelector
	// Allowed is how many more of its pods may be disrupted now. Disrupted names those that it has counted already.
	Allowed   int
	Disrupted []string
	// EvictsUnready means that a pod which is not Ready can be evicted, whatever Allowed is.
	EvictsUnready bool
}

// Key implements Object.
func (b *DisruptionBudget) Key() Key { return Key{b.Namespace, KindDisruptionBudget, b.Name} }

func trimDisruptionBudget(from *policyv1.PodDisruptionBudget) *DisruptionBudget {
	return &DisruptionBudget{
		Namespace: intern(from.Namespace), Name: from.Name, Selector: from.Spec.Selector,
		Allowed: int(from.Status.DisruptionsAllowed), Disrupted: slices.Sorted(maps.Keys(from.Status.DisruptedPods)),
		EvictsUnready: ptr.Deref(from.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow ||
			from.Status.DesiredHealthy > 0 && from.Status.CurrentHealthy >= from.Status.DesiredHealthy,
	}
}
