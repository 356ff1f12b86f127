package fit

import (
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
)

// devices is the Filter and the Reserve of the scheduler's DynamicResources.
type devices struct {
	snapshot *Snapshot
	pod      Pod
	wanted   wantedDevices
	// failures lets nodes that fail alike share one.
	failures map[DeviceFailure]*Failure
	reach    map[*cluster.Allocation]Placement
}

func newDevices(in *sharedInput) checker {
	return &devices{snapshot: in.snapshot, pod: in.pod, wanted: resolveDeviceClaims(in.snapshot, in.pod)}
}

// skip is also true if the view cannot show that a node lacks the devices.
func (d *devices) skip() bool {
	return len(d.wanted.claims) == 0 || len(d.wanted.rejected)+len(d.wanted.missingKinds) > 0
}

func (d *devices) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	open, elsewhere := d.toAllocate(node)
	if elsewhere != nil {
		return append(out, d.failure(DeviceFailure{Fault: AllocatedElsewhere, Claim: elsewhere}))
	}
	if len(open) == 0 {
		return out
	}
	found, taken := d.allocate(open, node)
	if found.results != nil || d.snapshot.budget.Exhausted() {
		return out
	}
	why := found.why
	why.Claim = open[found.claim]
	failure := d.failure(why)
	for _, device := range taken {
		if why.Fault == DevicesTaken && device.by != nil && slices.Contains(found.suitable, deviceID(device.AllocatedDevice)) {
			failure.noteBlockingPod(device.by, d.pod.Namespace)
		}
	}
	return append(out, failure)
}

func (d *devices) failure(why DeviceFailure) *Failure {
	if d.failures == nil {
		d.failures = map[DeviceFailure]*Failure{}
	}
	if d.failures[why] == nil {
		d.failures[why] = deviceFailure(FilterDevices, why)
	}
	return d.failures[why]
}

// shared gives the hold of a claim that the pod names, while another pod keeps that allocated.
func (d *devices) shared(claim *DeviceClaim) *hold {
	x := d.snapshot.inventory()
	if h := x.byClaim[claim.Source]; h != nil {
		if _, inUse := x.user(h, d.pod.Existing); inUse {
			return h
		}
	}
	return nil
}

// toAllocate gives the claims that need devices on a node, or one whose devices the node cannot reach.
func (d *devices) toAllocate(node *cluster.NodeInfo) (open []*DeviceClaim, elsewhere *DeviceClaim) {
	d.snapshot.budget.Spend(len(d.wanted.claims) * stepsPerLookup)
	for _, claim := range d.wanted.claims {
		switch h := d.shared(claim); {
		case claim.Extended != "" && node.Allocatable.Get(claim.Extended) > 0:
		case h == nil:
			open = append(open, claim)
		case !d.reaches(h.claim.Allocation, node.Node):
			return nil, claim
		}
	}
	return open, nil
}

func (d *devices) reaches(allocation *cluster.Allocation, node *cluster.Node) bool {
	placement, known := d.reach[allocation]
	if !known {
		if placement = selectorPlacement(allocation.Nodes); d.reach == nil {
			d.reach = map[*cluster.Allocation]Placement{}
		}
		d.reach[allocation] = placement
	}
	return placement.Selects(node)
}

func (d *devices) owns(claim *cluster.ResourceClaim) bool {
	return slices.ContainsFunc(d.wanted.claims, func(own *DeviceClaim) bool { return own.made == claim || own.Source == claim.Key() })
}

// allocate changes nothing. It also gives the devices that were taken.
func (d *devices) allocate(claims []*DeviceClaim, node *cluster.NodeInfo) (allocation, []takenDevice) {
	x := d.snapshot.inventory()
	pools := x.poolsOf(node.Name)
	taken := x.taken(pools, d.owns, d.pod.Existing)
	return allocator{x, d.pod.Namespace}.allocate(claims, node.Node, pools, taken), taken
}

func (d *devices) reserve(pod *cluster.Pod, node *cluster.NodeInfo) {
	x := d.snapshot.inventory()
	open, _ := d.toAllocate(node)
	for _, claim := range d.wanted.claims {
		if h := d.shared(claim); h != nil {
			h.placed = append(h.placed, pod)
		}
	}
	if len(open) == 0 {
		return
	}
	found, _ := d.allocate(open, node)
	for i, result := range found.results {
		claim := &cluster.ResourceClaim{Namespace: pod.Namespace, Name: open[i].Source.Name, Devices: open[i].Requests, Allocation: result}
		if open[i].Source.Kind != cluster.KindResourceClaim {
			claim.Name = fmt.Sprintf("~%s-%d-%d", pod.Name, d.snapshot.generation(), i)
		}
		x.add(&hold{claim: claim, placed: []*cluster.Pod{pod}})
	}
}

// AbortsOnDevices reports whether some node's devices give an error, which ends the scheduler's attempt on every node.
func (e *Evaluator) AbortsOnDevices() bool {
	return !e.filters.devices.skip() && e.passesPreFilter() && slices.ContainsFunc(e.Report().Groups, func(group *Group) bool {
		if len(group.Failures) == 0 || group.Failures[0].Device == nil {
			return false
		}
		fault := group.Failures[0].Device.Fault
		return fault == SelectorError || fault == AllocatorError
	})
}
