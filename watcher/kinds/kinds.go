// Package kinds has one row for each kind of object that unpend reads. The watcher, the dump reader, the snapshot
// writer and doctor all work from these rows, and a test holds the chart's RBAC to them.
package kinds

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
)

// Kind is one row: where the API server has a kind, and how its objects are decoded, trimmed and scrubbed.
type Kind struct {
	// Name is the kind as objects spell it. It is also the Kind in the keys of its records.
	Name string
	schema.GroupVersionResource
	Namespaced bool
	// Only names the one object that is read. It is zero when all are.
	Only cluster.Key
	// Exclusive is set when the kind's other objects are not even decoded in a file, as they may hold anything.
	Exclusive bool
	// FieldSelector is sent with every list and watch.
	FieldSelector string
	// Required is set when the daemon cannot run without the kind.
	Required bool
	// Custom is set for a kind that a CRD defines. The CRD may be absent, and may come and go.
	Custom bool
	// Checks says what cannot be checked without the kind.
	Checks string

	goType reflect.Type
	trim   func(*cluster.Trimmer, runtime.Object) (cluster.Object, bool)
	scrub  func(runtime.Object) runtime.Object
	// inUse is set for a kind that matters only with an add-on, and looks for signs of that add-on.
	inUse func(*cluster.View) bool
}

// GroupVersionKind gives the type that the kind's objects declare.
func (k Kind) GroupVersionKind() schema.GroupVersionKind { return k.GroupVersion().WithKind(k.Name) }

// New gives an empty object of the kind.
func (k Kind) New() runtime.Object { return reflect.New(k.goType.Elem()).Interface().(runtime.Object) }

// Trim gives the view's record of an object of the kind, or false if the view does not keep the object.
func (k Kind) Trim(trimmer *cluster.Trimmer, object runtime.Object) (cluster.Object, bool) {
	return k.trim(trimmer, object)
}

// Scrub copies what a snapshot may hold of an object of the kind, or gives nil if it may hold nothing.
// The copy has its kind set, and shares memory with the object.
func (k Kind) Scrub(object runtime.Object) runtime.Object {
	scrubbed := k.scrub(object)
	if scrubbed != nil {
		scrubbed.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind())
	}
	return scrubbed
}

// BestEffort reports whether the view stays fresh while the kind cannot be read. Events and an add-on's reports only add
// detail to what the objects say. A CRD's watches end whenever the CRD changes, and depend on its operator's webhooks.
func (k Kind) BestEffort() bool { return k.Custom || k.OfAddOn() || k.Name == cluster.KindEvent }

// OfAddOn reports whether the kind matters only with an add-on, such as a driver, that has no CRD to show that it is installed.
func (k Kind) OfAddOn() bool { return k.inUse != nil }

// Missed reports whether it is worth saying that the kind cannot be read: for that of an add-on, only once the view
// shows signs of the add-on.
func (k Kind) Missed(view *cluster.View) bool { return !k.OfAddOn() || k.inUse(view) }

// All lists the kinds that unpend lists and watches, with pods first. It needs no other verb on them.
func All() []Kind { return slices.Clone(rows) }

// InFiles lists what is decoded in a file: All, and the same kinds as other API groups serve them.
func InFiles() []Kind { return slices.Concat(rows, otherGroups) }

// Named finds a kind by its name, such as cluster.KindPod.
func Named(name string) (Kind, bool) {
	return find(func(kind *Kind) bool { return kind.Name == name })
}

// Of finds the kind of a decoded object.
func Of(object runtime.Object) (Kind, bool) {
	goType := reflect.TypeOf(object)
	return find(func(kind *Kind) bool { return kind.goType == goType })
}

// ForType finds the kind of an object in a file. A built-in kind matches in any version, or with none, because its
// versions differ in nothing that the view keeps. A custom kind matches only in the version of its row.
func ForType(meta metav1.TypeMeta) (Kind, bool) {
	declared := meta.GroupVersionKind()
	if declared.Group == "extensions" {
		declared.Group = "apps"
	}
	return find(func(kind *Kind) bool {
		if kind.Custom {
			return kind.GroupVersionKind() == declared
		}
		return kind.Name == meta.Kind && (kind.Group == declared.Group || meta.APIVersion == "")
	})
}

func find(matches func(*Kind) bool) (Kind, bool) {
	for _, table := range [][]Kind{rows, otherGroups} {
		for i := range table {
			if matches(&table[i]) {
				return table[i], true
			}
		}
	}
	return Kind{}, false
}

// AddForTest adds a row until remove is called. Nothing may use this package during either call.
func AddForTest(kind Kind) (remove func()) {
	before := rows
	rows = append(All(), kind)
	return func() { rows = before }
}
