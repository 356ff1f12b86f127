package cluster

import (
	"runtime"
	"sync"
	"time"
	"weak"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// Trimmer turns API objects into compact records, and lets replicas share one PodInfo.
// The zero value is ready, and safe for concurrent use.
type Trimmer struct {
	// KeepSpecs keeps the spec of a pod that has a node too, which shows what its replacement would ask for.
	KeepSpecs bool

	mu    sync.Mutex
	infos map[fingerprint]weak.Pointer[PodInfo]
}

// Trim gives an object's record, or false for an object that the view does not keep. The record may share
// slices with the object, which must not be changed afterwards, but does not keep the object itself alive.
// A quantity over MaxAmount is lowered to that, in the object too.
func (t *Trimmer) Trim(object apiruntime.Object) (Object, bool) {
	capQuantities(object)
	switch o := object.(type) {
	case *corev1.Pod:
		pod := trimPod(o, t.share(NewPodInfo(o)))
		if t.KeepSpecs && pod.occupiesNode() {
			unbound := o.Spec
			unbound.NodeName = ""
			pod.Spec = NewSpec(&o.ObjectMeta, &unbound)
		}
		return pod, true
	case *corev1.Node:
		return trimNode(o), true
	case *corev1.Event:
		return trimEvent(o)
	case *eventsv1.Event:
		return trimEvent(coreEvent(o))
	case *appsv1.Deployment:
		return trimDeployment(o), true
	case *appsv1.ReplicaSet:
		return trimReplicaSet(o), true
	case *appsv1.StatefulSet:
		return trimStatefulSet(o), true
	case *appsv1.DaemonSet:
		return trimDaemonSet(o), true
	case *batchv1.Job:
		return trimJob(o), true
	case *batchv1.CronJob:
		return trimCronJob(o), true
	case *corev1.ReplicationController:
		return trimReplicationController(o), true
	case *corev1.PersistentVolumeClaim:
		return NewClaim(o), true
	case *corev1.PersistentVolume:
		return trimVolume(o), true
	case *storagev1.StorageClass:
		return trimStorageClass(o), true
	case *storagev1.CSINode:
		return trimCSINode(o), true
	case *storagev1.CSIDriver:
		return &CSIDriver{o.Name, ptr.Deref(o.Spec.StorageCapacity, false)}, true
	case *storagev1.CSIStorageCapacity:
		return trimStorageCapacity(o), true
	case *policyv1.PodDisruptionBudget:
		return trimDisruptionBudget(o), true
	case *resourcev1.DeviceClass:
		return &DeviceClass{o.Name, o.Spec.Selectors, corev1.ResourceName(ptr.Deref(o.Spec.ExtendedResourceName, ""))}, true
	case *resourcev1.ResourceSlice:
		return trimResourceSlice(o), true
	case *resourcev1.ResourceClaim:
		return trimResourceClaim(o), true
	case *resourcev1.ResourceClaimTemplate:
		return &ResourceClaimTemplate{o.Namespace, o.Name, NewDeviceRequests(o.Spec.Spec.Devices)}, true
	case *corev1.Namespace:
		return trimNamespace(o), true
	case *corev1.ResourceQuota:
		return trimQuota(o), true
	case *corev1.LimitRange:
		return &LimitRange{o.Namespace, o.Name, o.Spec.Limits}, true
	case *schedulingv1.PriorityClass:
		return &PriorityClass{o.Name, o.Value, o.GlobalDefault, ptr.Deref(o.PreemptionPolicy, "") == corev1.PreemptNever}, true
	case *nodev1.RuntimeClass:
		return &RuntimeClass{o.Name, o.Overhead, o.Scheduling}, true
	case *coordinationv1.Lease:
		lease := &Lease{Namespace: o.Namespace, Name: o.Name}
		lease.Duration = time.Duration(ptr.Deref(o.Spec.LeaseDurationSeconds, 0)) * time.Second
		if o.Spec.RenewTime != nil {
			lease.Renewed = timestamp(o.Spec.RenewTime.Time)
		}
		return lease, lease.Key() == SchedulerLease()
	default:
		return nil, false
	}
}

// share gives the equal PodInfo that other pods already use. Each is held weakly, so it goes with its last pod.
func (t *Trimmer) share(info *PodInfo) *PodInfo {
	id := info.fingerprint()
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.infos[id].Value(); known != nil {
		return known
	}
	if t.infos == nil {
		t.infos = map[fingerprint]weak.Pointer[PodInfo]{}
	}
	info.Namespace = intern(info.Namespace)
	info.Labels, info.Annotations = info.Labels.interned(), info.Annotations.interned()
	t.infos[id] = weak.Make(info)
	runtime.AddCleanup(info, t.forget, id)
	return info
}

func (t *Trimmer) forget(id fingerprint) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.infos[id].Value() == nil {
		delete(t.infos, id)
	}
}
