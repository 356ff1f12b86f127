package kinds

import (
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// A driver's configuration is opaque and may hold anything, so none of these keeps it.

func scrubDeviceClass(from *resourcev1.DeviceClass) *resourcev1.DeviceClass {
	return &resourcev1.DeviceClass{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec:       resourcev1.DeviceClassSpec{Selectors: from.Spec.Selectors, ExtendedResourceName: from.Spec.ExtendedResourceName},
	}
}

func scrubResourceSlice(from *resourcev1.ResourceSlice) *resourcev1.ResourceSlice {
	return &resourcev1.ResourceSlice{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: from.Spec}
}

func scrubClaimSpec(from *resourcev1.ResourceClaimSpec) resourcev1.ResourceClaimSpec {
	return resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{Requests: from.Devices.Requests, Constraints: from.Devices.Constraints}}
}

func scrubResourceClaim(from *resourcev1.ResourceClaim) *resourcev1.ResourceClaim {
	claim := &resourcev1.ResourceClaim{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: scrubClaimSpec(&from.Spec)}
	claim.Status.ReservedFor = from.Status.ReservedFor
	if allocation := from.Status.Allocation; allocation != nil {
		claim.Status.Allocation = &resourcev1.AllocationResult{
			Devices: resourcev1.DeviceAllocationResult{Results: allocation.Devices.Results}, NodeSelector: allocation.NodeSelector,
		}
	}
	return claim
}

func scrubResourceClaimTemplate(from *resourcev1.ResourceClaimTemplate) *resourcev1.ResourceClaimTemplate {
	return &resourcev1.ResourceClaimTemplate{
		ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: resourcev1.ResourceClaimTemplateSpec{Spec: scrubClaimSpec(&from.Spec.Spec)},
	}
}

// claimsDevices looks only at the pods without a node, as the view has no other pod's spec.
func claimsDevices(view *cluster.View) bool {
	seen := map[cluster.Spec]bool{{}: true}
	for pod := range view.Unscheduled() {
		if !seen[pod.Spec] && len(pod.Spec.Template().Spec.ResourceClaims) > 0 {
			return true
		}
		seen[pod.Spec] = true
	}
	return false
}
