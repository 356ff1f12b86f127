package cluster

import (
	"cmp"
	"iter"
	"slices"
)

// poolIndex finds the few records that say what a new node would be like, among the many of their kinds.
type poolIndex struct {
	startingClaims layered[*NodeClaim, struct{}]
	daemonSets     layered[*Owner, struct{}]
	lastNodes      layered[*LastNode, struct{}]
	// scaleEvents has the events that bear on other objects than their targets.
	scaleEvents layered[*Event, struct{}]
}

func (x *poolIndex) overlay() poolIndex {
	return poolIndex{x.startingClaims.overlay(), x.daemonSets.overlay(), x.lastNodes.overlay(), x.scaleEvents.overlay()}
}

func (x *poolIndex) clone() poolIndex {
	return poolIndex{x.startingClaims.clone(), x.daemonSets.clone(), x.lastNodes.clone(), x.scaleEvents.clone()}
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
		x.lastNodes.set(o, struct{}{})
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
		x.lastNodes.delete(o)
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

// LastNodes yields them in no order.
func (x *poolIndex) LastNodes() iter.Seq[*LastNode] { return x.lastNodes.keys }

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
