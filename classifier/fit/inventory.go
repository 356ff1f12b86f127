package fit

import (
	"cmp"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
)

// inventory is the Snapshot's devices, and who holds them.
type inventory struct {
	snapshot *Snapshot
	// slices is by pool, as the allocator must see all of one. A pool is in byNode for each node of it, or in networked.
	slices    map[devicePool][]*cluster.ResourceSlice
	byNode    map[string][]devicePool
	networked []devicePool
	holds     map[devicePool][]*hold
	// byClaim has the holds of the claims that have a name.
	byClaim map[cluster.Key]*hold
}

type devicePool struct{ driver, name string }

func (p devicePool) compare(other devicePool) int {
	return cmp.Or(cmp.Compare(p.driver, other.driver), cmp.Compare(p.name, other.name))
}

// hold is an allocated claim.
type hold struct {
	claim *cluster.ResourceClaim
	// placed are the pods that the Snapshot has reserved it for.
	placed []*cluster.Pod
}

func (s *Snapshot) inventory() *inventory {
	if s.devices != nil {
		return s.devices
	}
	x := &inventory{
		snapshot: s, slices: map[devicePool][]*cluster.ResourceSlice{}, byNode: map[string][]devicePool{},
		holds: map[devicePool][]*hold{}, byClaim: map[cluster.Key]*hold{},
	}
	for object := range s.view.All(cluster.KindResourceSlice) {
		s.budget.Spend(stepsPerIndexed)
		slice := object.(*cluster.ResourceSlice)
		pool := devicePool{slice.Driver, slice.Pool.Name}
		if x.slices[pool] = append(x.slices[pool], slice); slice.Node == "" {
			x.networked = append(x.networked, pool)
		} else {
			x.byNode[slice.Node] = append(x.byNode[slice.Node], pool)
		}
	}
	for object := range s.view.All(cluster.KindResourceClaim) {
		if claim := object.(*cluster.ResourceClaim); s.budget.Spend(stepsPerIndexed) && claim.Allocation != nil {
			x.add(&hold{claim: claim})
		}
	}
	s.devices = x
	return x
}

func (x *inventory) add(h *hold) {
	x.byClaim[h.claim.Key()] = h
	for _, device := range h.claim.Allocation.Devices {
		pool := devicePool{device.Driver, device.Pool}
		if holds := x.holds[pool]; len(holds) == 0 || holds[len(holds)-1] != h {
			x.holds[pool] = append(holds, h)
		}
	}
}

// poolsOf gives the pools that may have devices for a node.
func (x *inventory) poolsOf(node string) []devicePool {
	pools := slices.Concat(x.byNode[node], x.networked)
	x.snapshot.budget.Spend(len(pools) * stepsPerLookup)
	slices.SortFunc(pools, devicePool.compare)
	return slices.Compact(pools)
}

// incompletePoolsSkipped is when the allocator stopped using a pool of which some slices are missing.
const incompletePoolsSkipped cluster.Version = 35

// decode gives the latest generation of each pool.
func (x *inventory) decode(pools []devicePool) (decoded []*resourcev1.ResourceSlice) {
	for _, pool := range pools {
		all := slices.SortedFunc(slices.Values(x.slices[pool]), func(a, b *cluster.ResourceSlice) int {
			return cmp.Or(cmp.Compare(b.Pool.Generation, a.Pool.Generation), cmp.Compare(a.Name, b.Name))
		})
		latest := all[0].Pool.Generation
		all = slices.DeleteFunc(all, func(slice *cluster.ResourceSlice) bool { return slice.Pool.Generation < latest })
		for _, record := range all {
			if !x.snapshot.budget.Spend(record.Size()) {
				return nil
			}
			slice := record.Decode()
			if !x.snapshot.view.AtLeast(incompletePoolsSkipped) {
				slice.Spec.Pool.ResourceSliceCount = int64(len(all))
			}
			decoded = append(decoded, slice)
		}
	}
	return decoded
}

// user gives a pod that uses the hold, which is nil for a consumer that the view lacks. inUse is false if none is left.
func (x *inventory) user(h *hold, except *cluster.Pod) (pod *cluster.Pod, inUse bool) {
	s := x.snapshot
	for _, name := range h.claim.ReservedFor {
		pod := cluster.Find[*cluster.Pod](s.view, cluster.Key{Namespace: h.claim.Namespace, Kind: cluster.KindPod, Name: name})
		if s.budget.Spend(stepsPerLookup); pod == nil || !s.removed[pod] && pod != except {
			return pod, true
		}
	}
	at := slices.IndexFunc(h.placed, func(pod *cluster.Pod) bool { return !s.removed[pod] })
	if at < 0 {
		return nil, false
	}
	return h.placed[at], true
}

// takenDevice is a device, or a share of one, with a pod that uses it. That may be nil.
type takenDevice struct {
	cluster.AllocatedDevice
	by *cluster.Pod
}

// taken lists the devices in use in some pools, in a fixed order. A claim's devices are free once its last pod has gone.
// Those of a claim that nobody has reserved yet are free only for the claim itself.
func (x *inventory) taken(pools []devicePool, own func(*cluster.ResourceClaim) bool, asker *cluster.Pod) (all []takenDevice) {
	for _, pool := range pools {
		for _, h := range x.holds[pool] {
			user, inUse := x.user(h, asker)
			if unreserved := len(h.claim.ReservedFor)+len(h.placed) == 0; !inUse && (!unreserved || own(h.claim)) {
				continue
			}
			for _, device := range h.claim.Allocation.Devices {
				if x.snapshot.budget.Spend(stepsPerLookup); (devicePool{device.Driver, device.Pool}) == pool {
					all = append(all, takenDevice{device, user})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b takenDevice) int {
		return cmp.Or(cmp.Compare(a.Driver, b.Driver), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Name, b.Name),
			cmp.Compare(ptr.Deref(a.Share, ""), ptr.Deref(b.Share, "")))
	})
	return all
}

// ResourceClaims gives the claims that were allocated in this Snapshot and are still in use, and the keys of those that were freed.
func (s *Snapshot) ResourceClaims() (allocated []cluster.Object, freed []cluster.Key) {
	if s.devices == nil {
		return nil, nil
	}
	for key, h := range s.devices.byClaim {
		_, inUse := s.devices.user(h, nil)
		switch {
		case inUse && len(h.placed) > 0:
			claim := *h.claim
			claim.ReservedFor = []string{h.placed[len(h.placed)-1].Name}
			allocated = append(allocated, &claim)
		case !inUse && len(h.claim.ReservedFor) > 0:
			freed = append(freed, key)
		}
	}
	return allocated, freed
}
