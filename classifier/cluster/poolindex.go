package cluster

import (
	"cmp"
	"iter"
	"slices"
)

// poolIndex finds the few records that say what a new node would be like, among the many of their kinds.
type poolIndex struct {
	// pools is sorted, and replaced at each change so that overlays can share it.
	pools          []*NodePool
	startingClaims layered[*NodeClaim, struct{}]
	daemonSets     layered[*Owner, struct{}]
	lastNodes      layered[string, []*LastNode]
	// scaleEvents has the events that bear on other objects than their targets.
	scaleEvents layered[*Event, struct{}]
}

func (x *poolIndex) overlay() poolIndex {
	return poolIndex{x.pools, x.startingClaims.overlay(), x.daemonSets.overlay(), x.lastNodes.overlay(), x.scaleEvents.overlay()}
}

func (x *poolIndex) clone() poolIndex {
	return poolIndex{x.pools, x.startingClaims.clone(), x.daemonSets.clone(), x.lastNodes.cloneWith(slices.Clone), x.scaleEvents.clone()}
}

func (x *poolIndex) add(object Object) {
	switch o := object.(type) {
	case *NodeClaim:
		if !o.Initialized {
			x.startingClaims.set(o, struct{}{})
		}
	case *Owner:
		if o.Kind == KindDaemonSet {
			x.daemonSets.set(o, struct{}{})
		}
	case *LastNode:
		appendTo(x.lastNodes, o.Pool, o)
	case *NodePool:
		at, _ := slices.BinarySearchFunc(x.pools, o, func(a, b *NodePool) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Name, a.Name)) })
		x.pools = slices.Insert(slices.Clip(x.pools), at, o)
	case *Event:
		if o.Reason == ReasonTriggeredScaleUp || o.Reason == ReasonInsufficientCapacity || o.Reason == ReasonNoCompatibleTypes {
			x.scaleEvents.set(o, struct{}{})
		}
	}
}

func (x *poolIndex) remove(object Object) {
	switch o := object.(type) {
	case *NodeClaim:
		x.startingClaims.delete(o)
	case *Owner:
		x.daemonSets.delete(o)
	case *LastNode:
		removeFrom(x.lastNodes, o.Pool, o)
	case *NodePool:
		x.pools = slices.DeleteFunc(slices.Clone(x.pools), func(other *NodePool) bool { return other == o })
	case *Event:
		x.scaleEvents.delete(o)
	}
}

// StartingClaims gives the NodeClaims that are not initialized, oldest first.
func (x *poolIndex) StartingClaims() []*NodeClaim {
	return slices.SortedFunc(x.startingClaims.keys, func(a, b *NodeClaim) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
}

// DaemonSets gives those of every namespace, sorted.
func (x *poolIndex) DaemonSets() []*Owner {
	return slices.SortedFunc(x.daemonSets.keys, func(a, b *Owner) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// NodePools gives them in the order in which Karpenter tries them: by weight, and then the last in the alphabet first.
// The slice belongs to the View.
func (x *poolIndex) NodePools() []*NodePool { return x.pools }

// LastNodes yields those of each pool, in no order. The slices belong to the View.
func (x *poolIndex) LastNodes() iter.Seq[[]*LastNode] { return x.lastNodes.values }

// LastNodesOf gives those of one pool, in no order. The slice belongs to the View.
func (x *poolIndex) LastNodesOf(pool string) []*LastNode { return x.lastNodes.get(pool) }

// ScaleEvents gives the events of one reason: a scale-up for any pod, a lack of capacity, or a pool that allows no
// machine. They are in no order.
func (x *poolIndex) ScaleEvents(reason string) []*Event {
	var events []*Event
	for e := range x.scaleEvents.keys {
		if e.Reason == reason {
			events = append(events, e)
		}
	}
	return events
}
