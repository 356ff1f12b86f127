package cluster

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pod is one pod. A cluster has many, so all that replicas share is in the PodInfo.
type Pod struct {
	*PodInfo
	Name string
	UID  UID
	// Node is empty until the pod is scheduled.
	Node string
	// Spec is known for a pod that the view has seen without a node, and for all with Trimmer.KeepSpecs.
	Spec        Spec
	Created     Timestamp
	ScheduledAt Timestamp
	// ReadyChanged is when Ready last changed, either way. For a finished pod, that is about when it finished.
	ReadyChanged Timestamp
	// StopsBy is when a terminating pod's grace period ends.
	StopsBy Timestamp
	// Waiting is set exactly when the pod has no node.
	Waiting *Waiting
	// Fault is set when a container of a pod with a node is not ready, and says why.
	Fault     *Fault
	Ready     bool
	Succeeded bool
	Failed    bool
	Deleting  bool
	// Mirror marks the API's copy of a static pod.
	Mirror bool
	// Pending is the phase. A pod with a node stays in it until all its containers have started.
	Pending bool
}

// Waiting is the PodScheduled condition of a pod without a node. It is zero until a scheduler has tried.
type Waiting struct {
	// Reason is Unschedulable, SchedulerError, SchedulingGated or a third party's.
	Reason  string
	Message string
	Since   Timestamp
	// Nominated is the node that the scheduler is making room on.
	Nominated string
	// Scheduler is spec.schedulerName.
	Scheduler string
	Gated     bool
	// ResourceClaims names the claims that were made for the pod from templates.
	ResourceClaims []corev1.PodResourceClaimStatus
}

// Key implements Object.
func (p *Pod) Key() Key { return Key{p.Namespace, KindPod, p.Name} }

// Finished reports whether the pod has ended, and so holds nothing on its node.
func (p *Pod) Finished() bool { return p.Succeeded || p.Failed }

func (p *Pod) occupiesNode() bool { return p.Node != "" && !p.Finished() }

// OnEveryNode reports whether the pod is a DaemonSet's, or a static pod, which is named after its node.
func (p *Pod) OnEveryNode() bool {
	return p.Owner.Kind == KindDaemonSet || p.Owner.Kind == "" && (p.Mirror || p.Labels.Has("component")) && strings.HasSuffix(p.Name, "-"+p.Node)
}

// Active reports whether the pod counts towards its controller's replicas.
func (p *Pod) Active() bool { return !p.Finished() && !p.Deleting }

// Revision names the template that the pod was made from, as Owner.Revision does. It may be empty.
func (p *Pod) Revision() string {
	if p.Owner.Kind == KindDaemonSet {
		return p.Labels.Get("pod-template-generation")
	}
	return cmp.Or(p.Labels.Get(appsv1.DefaultDeploymentUniqueLabelKey),
		p.Labels.Get(appsv1.ControllerRevisionHashLabelKey))
}

func trimPod(from *corev1.Pod, info *PodInfo) *Pod {
	pod := &Pod{
		PodInfo:   info,
		Name:      from.Name,
		UID:       hashUID(from.UID),
		Node:      from.Spec.NodeName,
		Created:   timestamp(from.CreationTimestamp.Time),
		Pending:   from.Status.Phase == corev1.PodPending,
		Succeeded: from.Status.Phase == corev1.PodSucceeded,
		Failed:    from.Status.Phase == corev1.PodFailed,
		Deleting:  from.DeletionTimestamp != nil,
		Mirror:    slices.ContainsFunc(from.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == KindNode }),
		StopsBy:   optionalTimestamp(from.DeletionTimestamp),
	}
	if pod.Node == "" {
		pod.Spec = NewSpec(&from.ObjectMeta, &from.Spec)
		pod.Waiting = &Waiting{
			Nominated: from.Status.NominatedNodeName,
			Scheduler: intern(cmp.Or(from.Spec.SchedulerName, corev1.DefaultSchedulerName)),
			Gated:     len(from.Spec.SchedulingGates) > 0,

			ResourceClaims: from.Status.ResourceClaimStatuses,
		}
	}
	for i := range from.Status.Conditions {
		condition := &from.Status.Conditions[i]
		changed, holds := timestamp(condition.LastTransitionTime.Time), condition.Status == corev1.ConditionTrue
		switch {
		case condition.Type == corev1.PodReady:
			pod.Ready, pod.ReadyChanged = holds, changed
		case condition.Type != corev1.PodScheduled:
		case pod.Waiting == nil:
			pod.ScheduledAt = changed
		case !holds:
			pod.Waiting.Reason = intern(cmp.Or(condition.Reason, corev1.PodReasonUnschedulable))
			pod.Waiting.Message, pod.Waiting.Since = intern(condition.Message), changed
		}
	}
	if pod.Node != "" && !pod.Ready && !pod.Succeeded {
		pod.Fault = faultOf(&from.Status)
	}
	return pod
}

// maxMessage bounds the text that the view keeps from a container's state or an event.
const maxMessage = 2048

func truncateMessage(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage], "") + " ..."
}

// PodNames gives the pods' names, in their order.
func PodNames(pods []*Pod) (names []string) {
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names
}

// AwaitsVolumes reports whether the pod has a node and claims, and has not started.
func (p *Pod) AwaitsVolumes() bool {
	return p.Node != "" && p.Pending && p.Active() && len(p.Claims) > 0
}
