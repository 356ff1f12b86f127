package cluster

import (
	"cmp"
	"unique"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// DeviceClass is a DeviceClass.
type DeviceClass struct {
	Name      string
	Selectors []resourcev1.DeviceSelector
	// ExtendedResource is a name by which a container may ask for the class's devices.
	ExtendedResource corev1.ResourceName
}

// ResourceSlice is some devices of a driver. They are kept encoded, as their maps of attributes take ten times as much.
type ResourceSlice struct {
	Name   string
	Driver string
	Pool   resourcev1.ResourcePool
	// Node is empty for devices that are not in one node.
	Node    string
	encoded string
}

// ResourceClaimTemplate is a ResourceClaimTemplate.
type ResourceClaimTemplate struct {
	Namespace string
	Name      string
	Devices   DeviceRequests
}

// ResourceClaim is a ResourceClaim.
type ResourceClaim struct {
	Namespace string
	Name      string
	Devices   DeviceRequests
	// Allocation is nil until the scheduler has made one.
	Allocation *Allocation
	// ReservedFor names the pods that use the claim. Any other consumer is an empty name.
	ReservedFor []string
	Deleting    bool
}

// Allocation is the devices that a claim holds.
type Allocation struct {
	Devices []AllocatedDevice
	// Nodes is nil if every node reaches them.
	Nodes *corev1.NodeSelector
}

// AllocatedDevice is a device, or a share of one.
type AllocatedDevice struct {
	Driver, Pool, Name string
	Share              *types.UID
	Consumed           map[resourcev1.QualifiedName]resource.Quantity
}

// DeviceRequests is a claim's requests and constraints, without its drivers' configuration. Like a Spec, it is kept
// encoded, and two are == exactly when they are alike.
type DeviceRequests struct{ encoded unique.Handle[string] }

// NewDeviceRequests fills in the defaults that a manifest may leave out.
func NewDeviceRequests(from resourcev1.DeviceClaim) DeviceRequests {
	kept := (&resourcev1.DeviceClaim{Requests: from.Requests, Constraints: from.Constraints}).DeepCopy()
	setDefaults := func(mode *resourcev1.DeviceAllocationMode, count *int64) {
		if *mode = cmp.Or(*mode, resourcev1.DeviceAllocationModeExactCount); *mode == resourcev1.DeviceAllocationModeExactCount {
			*count = cmp.Or(*count, 1)
		}
	}
	for _, request := range kept.Requests {
		if exactly := request.Exactly; exactly != nil {
			setDefaults(&exactly.AllocationMode, &exactly.Count)
		}
		for i := range request.FirstAvailable {
			setDefaults(&request.FirstAvailable[i].AllocationMode, &request.FirstAvailable[i].Count)
		}
	}
	encoded, _ := kept.Marshal() // No field of it can fail.
	return DeviceRequests{unique.Make(string(encoded))}
}

// Size gives the bytes that Decode decodes.
func (r DeviceRequests) Size() int { return len(r.encoded.Value()) }

// Decode gives a copy that the caller may change.
func (r DeviceRequests) Decode() (claim resourcev1.DeviceClaim) {
	_ = claim.Unmarshal([]byte(r.encoded.Value())) // NewDeviceRequests encoded it.
	return claim
}

// Size gives the bytes that Decode decodes.
func (s *ResourceSlice) Size() int { return len(s.encoded) }

// Decode gives the slice as the allocator takes it. The record's own fields count, so that a copy can be for another node.
func (s *ResourceSlice) Decode() *resourcev1.ResourceSlice {
	slice := &resourcev1.ResourceSlice{}
	_ = slice.Spec.Unmarshal([]byte(s.encoded)) // trimResourceSlice encoded it.
	if slice.Name, slice.Spec.Pool = s.Name, s.Pool; s.Node != "" {
		slice.Spec.NodeName = new(s.Node)
	}
	return slice
}

// Key implements Object.
func (c *DeviceClass) Key() Key { return Key{Kind: KindDeviceClass, Name: c.Name} }

// Key implements Object.
func (s *ResourceSlice) Key() Key { return Key{Kind: KindResourceSlice, Name: s.Name} }

// Key implements Object.
func (t *ResourceClaimTemplate) Key() Key { return Key{t.Namespace, KindResourceClaimTemplate, t.Name} }

// Key implements Object.
func (c *ResourceClaim) Key() Key { return Key{c.Namespace, KindResourceClaim, c.Name} }

// NewAllocation leaves out the devices with admin access, which stay free for others.
func NewAllocation(from *resourcev1.AllocationResult) *Allocation {
	allocation := &Allocation{Nodes: from.NodeSelector}
	for _, result := range from.Devices.Results {
		if !ptr.Deref(result.AdminAccess, false) {
			allocation.Devices = append(allocation.Devices,
				AllocatedDevice{intern(result.Driver), intern(result.Pool), intern(result.Device), result.ShareID, result.ConsumedCapacity})
		}
	}
	return allocation
}

func trimResourceSlice(from *resourcev1.ResourceSlice) *ResourceSlice {
	// The encoding sorts the keys of maps, so an unchanged slice gives an equal record.
	encoded, _ := from.Spec.Marshal() // No field of it can fail.
	return &ResourceSlice{
		Name: from.Name, Driver: intern(from.Spec.Driver), Pool: from.Spec.Pool, Node: ptr.Deref(from.Spec.NodeName, ""), encoded: string(encoded),
	}
}

func trimResourceClaim(from *resourcev1.ResourceClaim) *ResourceClaim {
	claim := &ResourceClaim{
		Namespace: intern(from.Namespace), Name: from.Name, Devices: NewDeviceRequests(from.Spec.Devices), Deleting: from.DeletionTimestamp != nil,
	}
	if from.Status.Allocation != nil {
		claim.Allocation = NewAllocation(from.Status.Allocation)
	}
	for _, consumer := range from.Status.ReservedFor {
		if consumer.APIGroup != "" || consumer.Resource != "pods" {
			consumer.Name = ""
		}
		claim.ReservedFor = append(claim.ReservedFor, consumer.Name)
	}
	return claim
}
