package cluster

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
)

// MaxAmount is 1E, where quantities and their sums stop growing. Nine of them still fit an int64.
const MaxAmount = 1_000_000_000_000_000_000

// exceeds compares sizes without Quantity.Cmp, which writes out every digit of 1e1000000.
func exceeds(quantity *resource.Quantity, limit float64) bool {
	return math.Abs(quantity.AsApproximateFloat64()) > limit
}

// sameQuantity is Quantity.Equal, for a held quantity that may not have been capped.
func sameQuantity(held, wanted resource.Quantity) bool {
	return !exceeds(&held, MaxAmount) && held.Equal(wanted)
}

// capQuantities lowers an object's quantities to MaxAmount, in place, so that no record has one that is costly to
// compare, add or print. The API server takes any exponent. What is kept only as an Amount needs no capping here.
func capQuantities(object runtime.Object) {
	switch o := object.(type) {
	case *corev1.Pod:
		capPodSpec(&o.Spec)
	case *resourcev1.ResourceClaim:
		capDeviceRequests(o.Spec.Devices.Requests)
	case *resourcev1.ResourceClaimTemplate:
		capDeviceRequests(o.Spec.Spec.Devices.Requests)
	case *appsv1.Deployment:
		capPodSpec(&o.Spec.Template.Spec)
	case *appsv1.ReplicaSet:
		capPodSpec(&o.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		capPodSpec(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		capPodSpec(&o.Spec.Template.Spec)
		for i := range o.Spec.VolumeClaimTemplates {
			capClaim(&o.Spec.VolumeClaimTemplates[i].Spec)
		}
	case *batchv1.Job:
		capPodSpec(&o.Spec.Template.Spec)
	case *batchv1.CronJob:
		capPodSpec(&o.Spec.JobTemplate.Spec.Template.Spec)
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			capPodSpec(&o.Spec.Template.Spec)
		}
	case *corev1.PersistentVolumeClaim:
		capClaim(&o.Spec)
	case *corev1.PersistentVolume:
		capLists(o.Spec.Capacity)
	case *corev1.ResourceQuota:
		capLists(o.Spec.Hard, o.Status.Used)
	case *corev1.LimitRange:
		for _, item := range o.Spec.Limits {
			capLists(item.Min, item.Max, item.Default, item.DefaultRequest, item.MaxLimitRequestRatio)
		}
	case *nodev1.RuntimeClass:
		if o.Overhead != nil {
			capLists(o.Overhead.PodFixed)
		}
	}
}

func capPodSpec(spec *corev1.PodSpec) {
	capLists(spec.Overhead)
	capRequirements(spec.Resources)
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			capRequirements(&containers[i].Resources)
		}
	}
	for i := range spec.Volumes {
		if volume := spec.Volumes[i].Ephemeral; volume != nil && volume.VolumeClaimTemplate != nil {
			capClaim(&volume.VolumeClaimTemplate.Spec)
		}
	}
}

// capPodStatus is separate from capQuantities, as only a few pods' status is ever read.
func capPodStatus(status *corev1.PodStatus) {
	capLists(status.AllocatedResources)
	capRequirements(status.Resources)
	for _, containers := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i := range containers {
			capLists(containers[i].AllocatedResources)
			capRequirements(containers[i].Resources)
		}
	}
}

func capClaim(spec *corev1.PersistentVolumeClaimSpec) {
	capLists(spec.Resources.Requests, spec.Resources.Limits)
}

func capRequirements(requirements *corev1.ResourceRequirements) {
	if requirements != nil {
		capLists(requirements.Requests, requirements.Limits)
	}
}

func capDeviceRequests(requests []resourcev1.DeviceRequest) {
	capCapacity := func(capacity *resourcev1.CapacityRequirements) {
		if capacity != nil {
			capLists(capacity.Requests)
		}
	}
	for _, request := range requests {
		if request.Exactly != nil {
			capCapacity(request.Exactly.Capacity)
		}
		for _, option := range request.FirstAvailable {
			capCapacity(option.Capacity)
		}
	}
}

func capLists[List ~map[Name]resource.Quantity, Name comparable](lists ...List) {
	for _, list := range lists {
		for name, quantity := range list {
			if exceeds(&quantity, MaxAmount) {
				list[name] = *resource.NewQuantity(int64(quantity.Sign())*MaxAmount, resource.DecimalSI)
			}
		}
	}
}
