package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
)

// DeviceClaim is one thing that a pod asks of DRA.
type DeviceClaim struct {
	// Source is the ResourceClaim or the template that the pod names. For an extended resource, it is the DeviceClass.
	Source cluster.Key
	// Requests is zero if Source does not exist. For a pod that has its claim already, it can differ from the template's.
	Requests cluster.DeviceRequests
	// Extended is set for a container's extended resource, which is claimed only on the nodes that list none.
	Extended corev1.ResourceName
	// made is the claim that exists for a template.
	made *cluster.ResourceClaim
}

// wantedDevices is the PreEnqueue and the PreFilter of the scheduler's DynamicResources.
type wantedDevices struct {
	claims []*DeviceClaim
	// held failures keep the pod out of the queue, so that the scheduler says nothing. It does report rejected ones.
	held, rejected []*Failure
	missingKinds   []string
}

// implicitExtendedResources is when every DeviceClass began to serve an extended resource of its own name.
// https://github.com/kubernetes/enhancements/tree/master/keps/sig-scheduling/5004-dra-extended-resource
const implicitExtendedResources cluster.Version = 36

// ServingClass gives the DeviceClass that serves an extended resource, or nil. A server that would ignore a class's
// extendedResourceName does not store it.
func ServingClass(view *cluster.View, name corev1.ResourceName) *cluster.DeviceClass {
	if !cluster.IsExtended(name) {
		return nil
	}
	for _, class := range cluster.List[*cluster.DeviceClass](view, cluster.KindDeviceClass, "") {
		if class.ExtendedResource == name || view.AtLeast(implicitExtendedResources) && string(name) == resourcev1.ResourceDeviceClassPrefix+class.Name {
			return class
		}
	}
	return nil
}

// MayBeServedByClass reports whether an extended resource could have a DeviceClass that the view lacks.
func MayBeServedByClass(view *cluster.View, name corev1.ResourceName) bool {
	return cluster.IsExtended(name) && view.KnownAtLeast(implicitExtendedResources) && view.Coverage[cluster.KindDeviceClass] != cluster.Complete
}

func resolveDeviceClaims(snapshot *Snapshot, pod Pod) (w wantedDevices) {
	for _, entry := range pod.Spec.ResourceClaims {
		if snapshot.budget.Spend(stepsPerPod + len(w.claims)) {
			w.addEntry(snapshot, pod, entry)
		}
	}
	for _, request := range pod.Requests {
		if class := ServingClass(snapshot.view, request.Name); class != nil {
			exactly := &resourcev1.ExactDeviceRequest{DeviceClassName: class.Name, Count: request.Value}
			w.claims = append(w.claims, &DeviceClaim{Source: class.Key(), Extended: request.Name,
				Requests: cluster.NewDeviceRequests(resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{Name: "devices", Exactly: exactly}}})})
		}
	}
	for _, claim := range w.claims {
		w.findClasses(snapshot, claim)
	}
	if len(w.claims) == 0 {
		return w
	}
	if !snapshot.storage.knowsAll(cluster.KindResourceSlice) {
		w.missingKinds = append(w.missingKinds, cluster.KindResourceSlice)
	}
	// A dump with slices and no claim is of a cluster whose devices are all free.
	if snapshot.view.Coverage[cluster.KindResourceClaim] == cluster.Missing {
		w.missingKinds = append(w.missingKinds, cluster.KindResourceClaim)
	}
	return w
}

func (w *wantedDevices) addEntry(snapshot *Snapshot, pod Pod, entry corev1.PodResourceClaim) {
	view, claim := snapshot.view, &DeviceClaim{}
	if entry.ResourceClaimName != nil {
		claim.Source = cluster.Key{Namespace: pod.Namespace, Kind: cluster.KindResourceClaim, Name: *entry.ResourceClaimName}
	} else {
		claim.Source = cluster.Key{Namespace: pod.Namespace, Kind: cluster.KindResourceClaimTemplate, Name: ptr.Deref(entry.ResourceClaimTemplateName, "")}
		claim.made = madeClaim(view, pod.Existing, entry.Name)
	}
	source := view.Get(claim.Source)
	if claim.made != nil {
		source = claim.made
	}
	switch source := source.(type) {
	case *cluster.ResourceClaimTemplate:
		claim.Requests = source.Devices
	case *cluster.ResourceClaim:
		if claim.Requests = source.Devices; source.Deleting {
			w.held = append(w.held, deviceFailure(FilterWholePod, DeviceFailure{Fault: ClaimDeleting, Claim: claim}))
		}
	default:
		if snapshot.storage.knowsAll(claim.Source.Kind) {
			w.held = append(w.held, deviceFailure(FilterWholePod, DeviceFailure{Fault: SourceMissing, Claim: claim}))
		} else {
			w.missingKinds = append(w.missingKinds, claim.Source.Kind)
		}
		return
	}
	// A claim that the pod names twice is allocated once.
	if entry.ResourceClaimName == nil || !slices.ContainsFunc(w.claims, func(other *DeviceClaim) bool { return other.Source == claim.Source }) {
		w.claims = append(w.claims, claim)
	}
}

func madeClaim(view *cluster.View, pod *cluster.Pod, entry string) *cluster.ResourceClaim {
	if pod == nil || pod.Waiting == nil {
		return nil
	}
	for _, status := range pod.Waiting.ResourceClaims {
		if status.Name == entry {
			return cluster.Find[*cluster.ResourceClaim](view,
				cluster.Key{Namespace: pod.Namespace, Kind: cluster.KindResourceClaim, Name: ptr.Deref(status.ResourceClaimName, "")})
		}
	}
	return nil
}

func (w *wantedDevices) findClasses(snapshot *Snapshot, claim *DeviceClaim) {
	view := snapshot.view
	if named := cluster.Find[*cluster.ResourceClaim](view, claim.Source); named != nil && named.Allocation != nil ||
		!snapshot.budget.Spend(claim.Requests.Size()*StepsPerSpecByte) {
		return
	}
	for _, request := range claim.Requests.Decode().Requests {
		for _, option := range optionsOf(request) {
			switch {
			case view.Get(cluster.Key{Kind: cluster.KindDeviceClass, Name: option.DeviceClassName}) != nil:
			case snapshot.storage.knowsAll(cluster.KindDeviceClass):
				w.rejected = append(w.rejected, deviceFailure(FilterWholePod, DeviceFailure{Fault: ClassMissing, Claim: claim, Class: option.DeviceClassName}))
			default:
				w.missingKinds = append(w.missingKinds, cluster.KindDeviceClass)
			}
		}
	}
}

// optionsOf gives the ways in which a request can be met.
func optionsOf(request resourcev1.DeviceRequest) []resourcev1.DeviceSubRequest {
	if e := request.Exactly; e != nil {
		return []resourcev1.DeviceSubRequest{{
			DeviceClassName: e.DeviceClassName, Selectors: e.Selectors, AllocationMode: e.AllocationMode, Count: e.Count, Tolerations: e.Tolerations,
		}}
	}
	return request.FirstAvailable
}

// HeldBeforeQueue reports whether the scheduler will not look at the pod, for a ResourceClaim that is not there.
func (e *Evaluator) HeldBeforeQueue() bool { return len(e.filters.devices.wanted.held) > 0 }

// LacksClaimSource is HeldBeforeQueue for a pod of the view that has no node.
func LacksClaimSource(view *cluster.View, pod *cluster.Pod) bool {
	spec := &pod.Spec.Template().Spec
	return len(spec.ResourceClaims) > 0 &&
		len(resolveDeviceClaims(NewSnapshot(view, new(Budget)), Pod{PodInfo: pod.PodInfo, Spec: spec, Existing: pod}).held) > 0
}

// AwaitedTemplate names a template from which no claim has been made for the pod yet, which also keeps it out of the queue.
func (e *Evaluator) AwaitedTemplate() string {
	for _, entry := range e.Pod.Spec.ResourceClaims {
		isMade := func(status corev1.PodResourceClaimStatus) bool { return status.Name == entry.Name }
		if entry.ResourceClaimTemplateName != nil && e.Pod.Existing != nil && !slices.ContainsFunc(e.Pod.Existing.Waiting.ResourceClaims, isMade) {
			return *entry.ResourceClaimTemplateName
		}
	}
	return ""
}

// DeviceClaims gives those of the pod's claims that exist.
func (e *Evaluator) DeviceClaims() []*DeviceClaim { return e.filters.devices.wanted.claims }
