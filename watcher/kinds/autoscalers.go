package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
)

// Karpenter's objects, as they are decoded.
type (
	// NodePool is a karpenter.sh/v1 NodePool.
	NodePool = CustomResource[cluster.NodePoolSpec, cluster.NodePoolStatus]
	// NodeClaim is a karpenter.sh/v1 NodeClaim.
	NodeClaim = CustomResource[cluster.NodeClaimSpec, cluster.NodeClaimStatus]
)

// Where cluster-autoscaler's ConfigMap has the status, and the time of it.
const (
	statusKey        = "status"
	statusAnnotation = "cluster-autoscaler.kubernetes.io/last-updated"
)

var karpenter = schema.GroupVersion{Group: "karpenter.sh", Version: "v1"}.WithResource

func nodePools() Kind {
	trim := func(from *NodePool) cluster.Object {
		return cluster.NewNodePool(&from.ObjectMeta, &from.Spec, &from.Status)
	}
	row := CRD(cluster.KindNodePool, karpenter("nodepools"), ClusterScoped, trim, "which nodes Karpenter may start")
	row.scrub = func(object runtime.Object) runtime.Object {
		from := object.(*NodePool)
		pool := from.scrub()
		pool.ManagedFields = cluster.TrimSpecWrites(&from.ObjectMeta)
		return pool
	}
	return row
}

func nodeClaims() Kind {
	trim := func(from *NodeClaim) cluster.Object {
		return cluster.NewNodeClaim(&from.ObjectMeta, &from.Spec, &from.Status)
	}
	row := CRD(cluster.KindNodeClaim, karpenter("nodeclaims"), ClusterScoped, trim, "which nodes Karpenter is starting")
	row.scrub = func(object runtime.Object) runtime.Object {
		claim := object.(*NodeClaim).scrub()
		claim.ManagedFields, claim.Spec.Requirements = nil, nil
		// The ID can name the cloud's account. The view asks only whether there is one.
		if claim.Status.ProviderID != "" {
			claim.Status.ProviderID = "hidden"
		}
		return claim
	}
	return row
}

func autoscalerStatus() Kind {
	row := builtIn(cluster.KindConfigMap, core("configmaps"), Namespaced, scrubAutoscalerStatus,
		"cluster-autoscaler's node groups").only(cluster.AutoscalerStatusKey())
	row.Exclusive, row.inUse = true, hasClusterAutoscaler
	row.trim = func(_ *cluster.Trimmer, object runtime.Object) (cluster.Object, bool) {
		from := object.(*corev1.ConfigMap)
		if !isAutoscalerStatus(&from.ObjectMeta) {
			return nil, false
		}
		return cluster.NewAutoscalerStatus(from.Data[statusKey], from.Annotations[statusAnnotation]), true
	}
	return row
}

func isAutoscalerStatus(meta *metav1.ObjectMeta) bool {
	return cluster.Key{Namespace: meta.Namespace, Kind: cluster.KindConfigMap, Name: meta.Name} == cluster.AutoscalerStatusKey()
}

func scrubAutoscalerStatus(from *corev1.ConfigMap) *corev1.ConfigMap {
	if !isAutoscalerStatus(&from.ObjectMeta) {
		return nil
	}
	status := &corev1.ConfigMap{ObjectMeta: scrubMeta(&from.ObjectMeta), Data: map[string]string{statusKey: from.Data[statusKey]}}
	if updated, has := from.Annotations[statusAnnotation]; has {
		status.Annotations[statusAnnotation] = updated
	}
	return status
}

// hasClusterAutoscaler looks for its events, as a managed one has no pod in the cluster. It writes one for each pod
// that it cannot help, which is when its status matters.
func hasClusterAutoscaler(view *cluster.View) bool {
	reasons := []string{cluster.ReasonTriggeredScaleUp, cluster.ReasonNotTriggerScaleUp, cluster.ReasonFailedScaleUp}
	for record := range view.All(cluster.KindEvent) {
		if slices.Contains(reasons, record.(*cluster.Event).Reason) {
			return true
		}
	}
	return false
}
