package fit

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
)

// What allocating costs, in steps.
const (
	stepsPerAllocation   = 2000
	stepsPerSelector     = 400
	stepsPerCompile      = 100_000
	stepsPerCompiledByte = 1500
	// stepsPerBranch is for one turn of the allocator's search, which can take exponential time.
	stepsPerBranch = 200
)

// allocatorFeatures has them all. An API server drops the fields of a feature that is off, so the objects decide.
var allocatorFeatures = structured.Features{
	AdminAccess: true, CompatibilityGroups: true, ConsumableCapacity: true, DerivedAttributes: true, DeviceBindingAndStatus: true,
	DeviceTaints: true, FractionalCapacityRange: true, ListTypeAttributes: true, OptionalNodeOperations: true,
	PartitionableDevices: true, PrioritizedList: true,
}

const cachedSelectors = 64

// selectors is made on first use, so that a cluster without DRA builds no CEL environment.
var selectors = sync.OnceValue(func() *cel.Cache {
	return cel.NewCache(cachedSelectors, cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
})

// allocator runs the scheduler's own on one node's devices, and finds the reason that it does not give.
type allocator struct {
	*inventory
	namespace string
}

// allocationKey is all that an allocation depends on, within one diagnosis.
type allocationKey struct {
	// node is nil if it has no devices, as all such nodes fail alike.
	node   *cluster.Node
	claims [maxRemembered]cluster.DeviceRequests
	taken  string
}

// maxRemembered is the most claims for which an allocation is remembered.
const maxRemembered = 8

// allocation has a result for each claim, or else why one of them gets none.
type allocation struct {
	results []*cluster.Allocation
	claim   int
	why     DeviceFailure
	// suitable are the devices that would do if they were free.
	suitable []structured.DeviceID
}

func deviceID(device cluster.AllocatedDevice) structured.DeviceID {
	return structured.MakeDeviceID(device.Driver, device.Pool, device.Name)
}

func (a allocator) allocate(claims []*DeviceClaim, node *cluster.Node, pools []devicePool, taken []takenDevice) allocation {
	budget := a.snapshot.budget
	var key allocationKey
	var names strings.Builder
	for _, device := range taken {
		names.WriteString(device.Driver + "/" + device.Pool + "/" + device.Name + "/" + string(ptr.Deref(device.Share, "")) + " ")
	}
	if key.taken = names.String(); len(pools) > 0 {
		key.node = node
	}
	for i, claim := range claims[:min(len(claims), maxRemembered)] {
		key.claims[i] = claim.Requests
	}
	if found, known := budget.allocations[key]; known && len(claims) < maxRemembered {
		return found
	}
	if budget.allocations == nil {
		budget.allocations = map[allocationKey]allocation{}
	}
	budget.allocations[key] = a.run(claims, node, a.decode(pools), taken)
	return budget.allocations[key]
}

func (a allocator) run(claims []*DeviceClaim, node *cluster.Node, published []*resourcev1.ResourceSlice, taken []takenDevice) allocation {
	budget := a.snapshot.budget
	state := structured.AllocatedState{
		AllocatedDevices: sets.New[structured.DeviceID](), AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
		AggregatedCapacity: structured.NewConsumedCapacityCollection(),
	}
	for _, device := range taken {
		if id := deviceID(device.AllocatedDevice); device.Share == nil {
			state.AllocatedDevices.Insert(id)
		} else {
			state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(id, device.Share))
			state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(id, device.Consumed))
		}
	}
	var whole []*resourcev1.ResourceClaim
	for _, claim := range claims {
		budget.Spend(claim.Requests.Size() * StepsPerSpecByte)
		whole = append(whole, &resourcev1.ResourceClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: claim.Source.Name},
			Spec:       resourcev1.ResourceClaimSpec{Devices: claim.Requests.Decode()},
		})
	}
	if a.payForSelectors(whole); !budget.Spend(stepsPerAllocation) {
		return allocation{}
	}
	apiNode := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	offered := newOffer(a.snapshot, published, apiNode, state.AllocatedDevices)
	// Counting first spares the search where it cannot succeed, which is where it takes longest.
	for i, claim := range whole {
		if why, suitable := offered.shortfall(claim.Spec.Devices); why.Fault != NoFault {
			return allocation{claim: i, why: why, suitable: suitable}
		}
	}
	ctx := metered{logr.NewContext(context.Background(), logr.Discard()), budget}
	allocator, err := structured.NewAllocator(ctx, allocatorFeatures, state, classLister{a.snapshot.view}, published, selectors())
	var results []resourcev1.AllocationResult
	if err == nil {
		results, err = allocator.Allocate(ctx, apiNode, whole)
	}
	if err != nil {
		return allocation{why: DeviceFailure{Fault: AllocatorError, Error: err.Error()}}
	}
	if results == nil {
		return unmetTogether(whole)
	}
	var found allocation
	for i := range results {
		found.results = append(found.results, cluster.NewAllocation(&results[i]))
	}
	return found
}

// payForSelectors charges for compiling each once or, if the cache cannot hold them, on every node.
func (a allocator) payForSelectors(claims []*resourcev1.ResourceClaim) {
	budget := a.snapshot.budget
	if budget.compiled == nil {
		budget.compiled = sets.New[string]()
	}
	for _, claim := range claims {
		for _, request := range claim.Spec.Devices.Requests {
			for _, option := range optionsOf(request) {
				for _, selector := range option.Selectors {
					if c := selector.CEL; c != nil && (!budget.compiled.Has(c.Expression) || len(budget.compiled) > cachedSelectors/2) {
						budget.compiled.Insert(c.Expression)
						budget.Spend(stepsPerCompile + len(c.Expression)*stepsPerCompiledByte)
					}
				}
			}
		}
	}
}

// unmetTogether is for requests that could each be met alone.
func unmetTogether(claims []*resourcev1.ResourceClaim) allocation {
	for i, claim := range claims {
		for _, constraint := range claim.Spec.Devices.Constraints {
			if attribute := constraint.MatchAttribute; attribute != nil {
				return allocation{claim: i, why: DeviceFailure{Fault: NoneMatch, Attribute: string(*attribute)}}
			}
			if attribute := constraint.DistinctAttribute; attribute != nil {
				return allocation{claim: i, why: DeviceFailure{Fault: NoneDistinct, Attribute: string(*attribute)}}
			}
		}
	}
	return allocation{why: DeviceFailure{Fault: NotTogether}}
}

// metered ends the allocator's search when the Budget is exhausted, so that no clock decides the result.
type metered struct {
	context.Context
	budget *Budget
}

// Err is what the allocator asks at each turn.
func (m metered) Err() error {
	if !m.budget.Spend(stepsPerBranch) {
		return context.Canceled
	}
	return nil
}

// classLister implements structured.DeviceClassLister.
type classLister struct{ view *cluster.View }

func (l classLister) Get(name string) (*resourcev1.DeviceClass, error) {
	class := cluster.Find[*cluster.DeviceClass](l.view, cluster.Key{Kind: cluster.KindDeviceClass, Name: name})
	if class == nil {
		return nil, fmt.Errorf("there is no DeviceClass %s", name)
	}
	return &resourcev1.DeviceClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: resourcev1.DeviceClassSpec{Selectors: class.Selectors}}, nil
}

func (l classLister) List() (all []*resourcev1.DeviceClass, _ error) {
	for _, record := range cluster.List[*cluster.DeviceClass](l.view, cluster.KindDeviceClass, "") {
		class, _ := l.Get(record.Name) // It has just been listed.
		all = append(all, class)
	}
	return all, nil
}
