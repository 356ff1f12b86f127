package cluster

import (
	"maps"
	"slices"
)

// Overlay gives a view that starts as this one and takes any Put or Delete, which this one does not see. It reads
// through to this view, so it is valid only until this view changes. Others may read this view meanwhile.
//
// Making one takes constant time, and a change copies only the index entries that it touches. The first pod on a
// node also copies the list of nodes, and a change to a node costs a few passes over them.
func (v *View) Overlay() *View {
	return &View{
		Minor:      v.Minor,
		Coverage:   maps.Clone(v.Coverage),
		Presumed:   v.Presumed,
		History:    v.History,
		objects:    v.objects.overlay(),
		children:   v.children.overlay(),
		nodeIndex:  v.nodeIndex.overlay(),
		podIndex:   v.podIndex.overlay(),
		eventIndex: eventIndex{v.byTarget.overlay()},
		poolIndex:  v.poolIndex.overlay(),
	}
}

// Clone gives a view that shares nothing with this one but the records, so that either can change. It copies every
// index, and is meant for a writer that must go on while a slow reader has the view. To try out a change, use Overlay.
func (v *View) Clone() *View {
	return &View{
		Minor:      v.Minor,
		Coverage:   maps.Clone(v.Coverage),
		Presumed:   v.Presumed,
		History:    v.History.clone(),
		objects:    v.objects.cloneWith(layered[string, Object].clone),
		children:   v.children.cloneWith(slices.Clone),
		nodeIndex:  v.nodeIndex.clone(),
		podIndex:   v.podIndex.clone(),
		eventIndex: eventIndex{v.byTarget.cloneWith(slices.Clone)},
		poolIndex:  v.poolIndex.clone(),
	}
}
