package fit

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// DeviceFault is why a claim gets no devices. The scheduler has one wording for most of them.
type DeviceFault int

// The faults. From NoDevices on, each is closer to an allocation than the one before.
const (
	NoFault DeviceFault = iota
	// SourceMissing, ClaimDeleting and ClassMissing are faults of the whole pod.
	SourceMissing
	ClaimDeleting
	ClassMissing
	// AllocatedElsewhere is for a claim that another pod uses on another node.
	AllocatedElsewhere
	// NoDevices means that the node has none of the class.
	NoDevices
	SelectorError
	NoneSelected
	TooFewDevices
	DevicesTainted
	DevicesTaken
	// NoneMatch and NoneDistinct are for a constraint that no choice of free devices meets.
	NoneMatch
	NoneDistinct
	// NotTogether is for requests that compete for a device, or for what its partitions or shares draw on.
	NotTogether
	AllocatorError
)

// DeviceFailure has the fields that apply to its Fault.
type DeviceFailure struct {
	Fault DeviceFault
	Claim *DeviceClaim
	Class string
	// Wanted is zero for a request for all devices.
	Wanted int64
	// Selector is a CEL expression.
	Selector  string
	Attribute string
	Taint     event.Taint
	Error     string
}

func deviceFailure(filter Filter, why DeviceFailure) *Failure {
	return &Failure{
		Filter: filter, Cause: event.CauseDevice, Reason: schedmsg.ReasonDevice, Subject: cmp.Or(string(why.Claim.Extended), why.Claim.Source.Name),
		Ineligible: filter == FilterDevices && why.Fault <= NoneSelected, Device: &why,
	}
}

// offer is the devices that one node can reach.
type offer struct {
	snapshot *Snapshot
	devices  []offeredDevice
}

type offeredDevice struct {
	*resourcev1.Device
	id     structured.DeviceID
	driver string
	taken  bool
}

func newOffer(snapshot *Snapshot, published []*resourcev1.ResourceSlice, node *corev1.Node, taken sets.Set[structured.DeviceID]) offer {
	o := offer{snapshot: snapshot}
	reaches := func(name *string, all *bool, selector *corev1.NodeSelector) bool {
		matches, _ := structured.NodeMatches(allocatorFeatures, node, ptr.Deref(name, ""), ptr.Deref(all, false), selector) // A bad selector matches nothing.
		return matches
	}
	for _, slice := range published {
		spec, perDevice := &slice.Spec, ptr.Deref(slice.Spec.PerDeviceNodeSelection, false)
		if !perDevice && !reaches(spec.NodeName, spec.AllNodes, spec.NodeSelector) {
			continue
		}
		for i := range spec.Devices {
			if device := &spec.Devices[i]; !perDevice || reaches(device.NodeName, device.AllNodes, device.NodeSelector) {
				id := structured.MakeDeviceID(spec.Driver, spec.Pool.Name, device.Name)
				o.devices = append(o.devices, offeredDevice{device, id, spec.Driver, taken.Has(id)})
			}
		}
	}
	return o
}

// selected gives the devices that pass a selector, and the error of the last that it could not be evaluated on.
func (o offer) selected(devices []offeredDevice, selector resourcev1.DeviceSelector) (passed []offeredDevice, failed error) {
	if selector.CEL == nil {
		return devices, nil
	}
	program := selectors().GetOrCompile(selector.CEL.Expression)
	if program.Error != nil {
		return nil, program.Error
	}
	for _, d := range devices {
		if !o.snapshot.budget.Spend(stepsPerSelector) {
			break
		}
		matches, details, err := program.DeviceMatches(context.Background(),
			cel.Device{Driver: d.driver, AllowMultipleAllocations: d.AllowMultipleAllocations, Attributes: d.Attributes, Capacity: d.Capacity})
		if cost := details.ActualCost(); cost != nil {
			o.snapshot.budget.Spend(int(*cost) * stepsPerMatch)
		}
		if failed = cmp.Or(err, failed); matches {
			passed = append(passed, d)
		}
	}
	return passed, failed
}

func (o offer) ofClass(name string) []offeredDevice {
	devices := o.devices
	if class := cluster.Find[*cluster.DeviceClass](o.snapshot.view, cluster.Key{Kind: cluster.KindDeviceClass, Name: name}); class != nil {
		for _, selector := range class.Selectors {
			devices, _ = o.selected(devices, selector) // The allocator reports a class's error.
		}
	}
	return devices
}

// shortfall finds a request that cannot be met even alone. Of its options, it describes the one that comes closest.
func (o offer) shortfall(claim resourcev1.DeviceClaim) (why DeviceFailure, suitable []structured.DeviceID) {
	for _, request := range claim.Requests {
		admin := request.Exactly != nil && ptr.Deref(request.Exactly.AdminAccess, false)
		for _, option := range optionsOf(request) {
			found, devices := o.shortfallOf(option, admin)
			if found.Fault == NoFault {
				why = DeviceFailure{}
				break
			}
			if found.Fault > why.Fault {
				why, suitable = found, devices
			}
		}
		if why.Fault != NoFault {
			return why, suitable
		}
	}
	return why, nil
}

func (o offer) shortfallOf(request resourcev1.DeviceSubRequest, admin bool) (why DeviceFailure, suitable []structured.DeviceID) {
	fault := func(kind DeviceFault) DeviceFailure {
		why.Fault, why.Class, why.Wanted = kind, request.DeviceClassName, request.Count
		return why
	}
	devices := o.ofClass(request.DeviceClassName)
	if len(devices) == 0 {
		return fault(NoDevices), nil
	}
	for _, selector := range request.Selectors {
		var err error
		if devices, err = o.selected(devices, selector); len(devices) > 0 {
			continue
		}
		if why.Selector = selector.CEL.Expression; err != nil {
			why.Error = err.Error()
			return fault(SelectorError), nil
		}
		return fault(NoneSelected), nil
	}
	var taint event.Taint
	untainted, free := 0, 0
	for _, device := range devices {
		if found := untoleratedOf(device.Taints, request.Tolerations); found != nil {
			taint = event.Taint{Key: found.Key, Value: found.Value, Effect: string(found.Effect)}
			continue
		}
		if untainted, suitable = untainted+1, append(suitable, device.id); !device.taken || admin {
			free++
		}
	}
	switch needed := cmp.Or(int(request.Count), len(devices)); {
	case len(devices) < needed:
		return fault(TooFewDevices), nil
	case untainted < needed:
		why.Taint = taint
		return fault(DevicesTainted), nil
	case free < needed:
		return fault(DevicesTaken), suitable
	default:
		return DeviceFailure{}, nil
	}
}

func untoleratedOf(taints []resourcev1.DeviceTaint, tolerations []resourcev1.DeviceToleration) *resourcev1.DeviceTaint {
	for i, taint := range taints {
		tolerates := func(toleration resourcev1.DeviceToleration) bool {
			return resourceclaim.ToleratesTaint(toleration, taint)
		}
		bars := taint.Effect == resourcev1.DeviceTaintEffectNoSchedule || taint.Effect == resourcev1.DeviceTaintEffectNoExecute
		if bars && !slices.ContainsFunc(tolerations, tolerates) {
			return &taints[i]
		}
	}
	return nil
}
