package cluster

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
)

// Coverage says how much of one kind a View holds.
type Coverage int

// The degrees of coverage.
const (
	// Missing means that the kind could not be read, or only in part.
	Missing Coverage = iota
	// Unsure is for a dump that has none of the kind, or those of a few namespaces: that may be all there are.
	Unsure
	// Complete means that the View has every object of the kind.
	Complete
)

// View is the compact state of one cluster. It does no locking: many may read at once, or one may write.
//
// It stores the records. Its indexes answer the questions about nodes, pods and events, each from its own data.
type View struct {
	// Minor is the API server's minor version, such as 34. Zero means unknown.
	Minor int
	// Coverage is by kind.
	Coverage map[string]Coverage
	// Presumed means that Coverage was inferred from a dump, which does not say what it leaves out.
	Presumed bool
	History  History

	// objects is by kind and namespace, then by name.
	objects layered[collection, layered[string, Object]]
	// children has the owners that each owner controls.
	children layered[Key, []*Owner]
	nodeIndex
	podIndex
	eventIndex
	poolIndex
}

// collection names the objects of one kind in one namespace.
type collection struct{ kind, namespace string }

// NewView gives an empty view, with every kind Missing.
func NewView() *View {
	return &View{
		Coverage:   map[string]Coverage{},
		objects:    newLayered[collection, layered[string, Object]](),
		children:   newLayered[Key, []*Owner](),
		nodeIndex:  newNodeIndex(),
		podIndex:   newPodIndex(),
		eventIndex: eventIndex{newLayered[Key, []*Event]()},
		poolIndex:  new(poolIndex).overlay(),
	}
}

// Put adds or replaces a record. It gives the record that was there, or nil, and whether the new one differs from it.
// A plain view takes the record over and may compact it. An overlay never changes a record, which other views may have.
func (v *View) Put(object Object) (old Object, changed bool) {
	key := object.Key()
	old = v.Get(key)
	if before, isPod := old.(*Pod); isPod {
		object = v.keepSpec(before, object.(*Pod))
	}
	if unchanged(old, object) {
		return old, false
	}
	// A node that is replaced keeps its position.
	if old != nil && key.Kind != KindNode {
		v.unindex(old)
	}
	setIn(v.objects, collection{key.Kind, key.Namespace}, key.Name, object)
	v.index(object)
	return old, true
}

// keepSpec gives a scheduled pod the spec that it waited with, which shows later what freed it.
func (v *View) keepSpec(before, pod *Pod) *Pod {
	if !pod.Spec.IsZero() || before.Spec.IsZero() || before.UID != pod.UID {
		return pod
	}
	if v.isOverlay {
		pod = new(*pod)
	}
	pod.Spec = before.Spec
	return pod
}

// unchanged compares nodes' labels without reflection, as heartbeats make that the commonest comparison.
func unchanged(old, object Object) bool {
	before, isNode := old.(*Node)
	if !isNode {
		return reflect.DeepEqual(old, object)
	}
	a, b := *before, *object.(*Node)
	sameLabels := maps.Equal(a.Labels, b.Labels)
	a.Labels, b.Labels = nil, nil
	return sameLabels && reflect.DeepEqual(&a, &b)
}

// Delete removes a record and gives it, or nil if there was none.
func (v *View) Delete(key Key) Object {
	old := v.Get(key)
	if old == nil {
		return nil
	}
	deleteIn(v.objects, collection{key.Kind, key.Namespace}, key.Name)
	v.unindex(old)
	return old
}

func (v *View) index(object Object) {
	v.poolIndex.add(object)
	switch o := object.(type) {
	case *Pod:
		v.nodeIndex.add(o)
		v.podIndex.add(o)
	case *Node:
		v.putNode(o)
	case *Event:
		appendTo(v.byTarget, o.Target, o)
	case *Owner:
		if parent, has := o.Parent.key(o.Namespace); has {
			appendTo(v.children, parent, o)
		}
	}
}

func (v *View) unindex(object Object) {
	v.poolIndex.remove(object)
	switch o := object.(type) {
	case *Pod:
		v.nodeIndex.remove(o)
		v.podIndex.remove(o)
	case *Node:
		v.removeNode(o.Name)
	case *Event:
		removeFrom(v.byTarget, o.Target, o)
	case *Owner:
		if parent, has := o.Parent.key(o.Namespace); has {
			removeFrom(v.children, parent, o)
		}
	}
}

// Get gives a record, or nil.
func (v *View) Get(key Key) Object {
	return v.objects.get(collection{key.Kind, key.Namespace}).get(key.Name)
}

// All yields every record of a kind, in no order. The caller may delete the record that it is given.
func (v *View) All(kind string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for at, objects := range v.objects.all {
			if at.kind != kind {
				continue
			}
			for object := range objects.values {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// Find gives a record by its type and key, or nil.
func Find[T Object](v *View, key Key) T {
	object, _ := v.Get(key).(T)
	return object
}

// List gives the records of one kind in one namespace, or of a cluster-wide kind, sorted by name.
func List[T Object](v *View, kind, namespace string) []T {
	objects := v.objects.get(collection{kind, namespace})
	list := make([]T, 0, objects.len())
	for object := range objects.values {
		if typed, ok := object.(T); ok {
			list = append(list, typed)
		}
	}
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.Key().Name, b.Key().Name) })
	return list
}

// Namespace gives a namespace, or nil.
func (v *View) Namespace(name string) *Namespace {
	return Find[*Namespace](v, Key{Kind: KindNamespace, Name: name})
}

// Claim gives a claim, or nil.
func (v *View) Claim(namespace, name string) *Claim {
	return Find[*Claim](v, Key{namespace, KindClaim, name})
}

// VolumeOf gives the volume that a claim is bound to, or nil.
func (v *View) VolumeOf(namespace, claim string) *Volume {
	if found := v.Claim(namespace, claim); found != nil {
		return Find[*Volume](v, Key{Kind: KindVolume, Name: found.Volume})
	}
	return nil
}
