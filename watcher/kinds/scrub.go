package kinds

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// A scrub function copies the fields that the view is made from, or gives nil for an object that a snapshot leaves
// out. It names the fields to keep, never those to drop, so that a field that Kubernetes adds cannot leak.

func scrubMeta(from *metav1.ObjectMeta) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Namespace: from.Namespace, Name: from.Name, UID: from.UID, Generation: from.Generation, Labels: from.Labels,
		CreationTimestamp: from.CreationTimestamp, DeletionTimestamp: from.DeletionTimestamp,
		OwnerReferences: from.OwnerReferences, Annotations: map[string]string{},
		ManagedFields: cluster.TrimManagedFields(from.ManagedFields),
	}
	for key, value := range from.Annotations {
		if bearsOnScheduling(key) {
			meta.Annotations[key] = value
		}
	}
	return meta
}

func bearsOnScheduling(annotation string) bool {
	switch annotation {
	case "deployment.kubernetes.io/revision", appsv1.DeprecatedTemplateGeneration, corev1.BetaStorageClassAnnotation,
		"pv.kubernetes.io/bind-completed", "volume.kubernetes.io/selected-node":
		return true
	default:
		return cluster.KeepsAnnotation(annotation) || strings.HasSuffix(annotation, "kubernetes.io/is-default-class")
	}
}

func scrubNode(from *corev1.Node) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec:       corev1.NodeSpec{Taints: from.Spec.Taints, Unschedulable: from.Spec.Unschedulable},
		Status: corev1.NodeStatus{
			Capacity: from.Status.Capacity, Allocatable: from.Status.Allocatable, Conditions: from.Status.Conditions,
			NodeInfo:         corev1.NodeSystemInfo{KubeletVersion: from.Status.NodeInfo.KubeletVersion},
			DeclaredFeatures: from.Status.DeclaredFeatures,
		},
	}
	return node
}

func keepsEvent(reason string) bool {
	// A kubelet's events never explain why a pod has no node, and may quote probe output or mount options.
	fromKubelet := []string{cluster.ReasonUnhealthy, cluster.ReasonFailedMount, cluster.ReasonFailedSandbox}
	return slices.Contains(cluster.EventReasons(), reason) && !slices.Contains(fromKubelet, reason)
}

func scrubEventsV1Event(from *eventsv1.Event) *eventsv1.Event {
	if !keepsEvent(from.Reason) {
		return nil
	}
	return &eventsv1.Event{
		ObjectMeta: scrubMeta(&from.ObjectMeta), Regarding: from.Regarding, Reason: from.Reason, Note: from.Note,
		ReportingController: from.ReportingController, EventTime: from.EventTime, Series: from.Series,
		DeprecatedSource:         corev1.EventSource{Component: from.DeprecatedSource.Component},
		DeprecatedFirstTimestamp: from.DeprecatedFirstTimestamp, DeprecatedLastTimestamp: from.DeprecatedLastTimestamp,
	}
}

func scrubEvent(from *corev1.Event) *corev1.Event {
	if !keepsEvent(from.Reason) {
		return nil
	}
	return &corev1.Event{
		ObjectMeta: scrubMeta(&from.ObjectMeta), InvolvedObject: from.InvolvedObject,
		Reason: from.Reason, Message: from.Message,
		ReportingController: from.ReportingController, Source: corev1.EventSource{Component: from.Source.Component},
		EventTime: from.EventTime, FirstTimestamp: from.FirstTimestamp, LastTimestamp: from.LastTimestamp,
		Series: from.Series,
	}
}

func scrubNamespace(from *corev1.Namespace) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: scrubMeta(&from.ObjectMeta)}
}

func scrubQuota(from *corev1.ResourceQuota) *corev1.ResourceQuota {
	return &corev1.ResourceQuota{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: from.Spec, Status: from.Status}
}

func scrubLimitRange(from *corev1.LimitRange) *corev1.LimitRange {
	return &corev1.LimitRange{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: from.Spec}
}

func scrubPriorityClass(from *schedulingv1.PriorityClass) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Value:      from.Value, GlobalDefault: from.GlobalDefault, PreemptionPolicy: from.PreemptionPolicy,
	}
}

func scrubDisruptionBudget(from *policyv1.PodDisruptionBudget) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: from.Spec}
	budget.Status.DisruptionsAllowed, budget.Status.DisruptedPods = from.Status.DisruptionsAllowed, from.Status.DisruptedPods
	budget.Status.CurrentHealthy, budget.Status.DesiredHealthy = from.Status.CurrentHealthy, from.Status.DesiredHealthy
	return budget
}

func scrubRuntimeClass(from *nodev1.RuntimeClass) *nodev1.RuntimeClass {
	return &nodev1.RuntimeClass{
		ObjectMeta: scrubMeta(&from.ObjectMeta), Overhead: from.Overhead, Scheduling: from.Scheduling,
	}
}

func scrubLease(from *coordinationv1.Lease) *coordinationv1.Lease {
	key := cluster.Key{Namespace: from.Namespace, Kind: cluster.KindLease, Name: from.Name}
	if key != cluster.SchedulerLease() {
		return nil
	}
	lease := &coordinationv1.Lease{ObjectMeta: scrubMeta(&from.ObjectMeta)}
	lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = from.Spec.RenewTime, from.Spec.LeaseDurationSeconds
	return lease
}
