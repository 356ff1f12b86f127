// Package manifest reads the files that unpend check is given, and finds what is wrong with them as text.
package manifest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/watcher/dump"
	"github.com/unpend/unpend/watcher/kinds"
)

// maxWorkloads bounds a manifest, as each workload is placed beside all that came before it.
const maxWorkloads = 5000

// Manifest is the objects that are about to be applied.
type Manifest struct {
	Misplaced []Misplaced
	// Unchecked has a sentence for each custom resource that has a pod template.
	Unchecked []string

	objects []runtime.Object
	// names has the workloads' keys, without their namespaces: the default one is known only once the cluster is read.
	names map[cluster.Key]bool

	mu            sync.Mutex
	liveTemplates map[cluster.Key]*corev1.PodTemplateSpec
}

// Read reads files, folders, and standard input for "-".
func Read(ctx context.Context, paths []string, open dump.Opener) (*Manifest, error) {
	m := &Manifest{names: map[cluster.Key]bool{}, liveTemplates: map[cluster.Key]*corev1.PodTemplateSpec{}}
	empty, workloads := true, 0
	for object, err := range dump.Objects(ctx, paths, open) {
		if err != nil {
			return nil, err
		}
		empty = false
		if object.Typed == nil {
			m.noteCustomWorkload(object)
			continue
		}
		m.objects = append(m.objects, object.Typed)
		w, isWorkload := plan.AsWorkload(object.Typed)
		if !isWorkload {
			continue
		}
		workloads++
		if workloads > maxWorkloads {
			return nil, fmt.Errorf("%s: the manifest is over the limit of %d workloads; check it in parts",
				object.Position, maxWorkloads)
		}
		if err := m.addWorkload(object, w); err != nil {
			return nil, fmt.Errorf("%s: %w", object.Position, err)
		}
	}
	if empty {
		return nil, errors.New("the manifest has no objects; if it came through a pipe, the command before it may have failed")
	}
	return m, nil
}

func (m *Manifest) addWorkload(object dump.Object, w plan.Workload) error {
	w.Meta.Name = cmp.Or(w.Meta.Name, w.Meta.GenerateName)
	if w.Meta.Name == "" {
		return fmt.Errorf("this %s has no metadata.name", w.Kind)
	}
	if len(w.Spec.Containers) == 0 {
		return fmt.Errorf("%s %s has no containers: check the indentation of its pod spec", w.Kind, w.Meta.Name)
	}
	m.names[cluster.Key{Kind: w.Kind, Name: w.Meta.Name}] = true
	m.Misplaced = append(m.Misplaced, findMisplaced(object, w)...)
	return nil
}

func (m *Manifest) noteCustomWorkload(object dump.Object) {
	var shape struct {
		Metadata struct{ Name string }
		Spec     struct {
			Template struct {
				// The containers are only counted: nothing has checked their quantities.
				Spec struct{ Containers []struct{} }
			}
		}
	}
	if json.Unmarshal(object.JSON, &shape) == nil && len(shape.Spec.Template.Spec.Containers) > 0 {
		m.Unchecked = append(m.Unchecked,
			object.Kind+"/"+shape.Metadata.Name+" is a custom resource, whose pods only its own controller can foresee.")
	}
}

// ObserveLive keeps the template of one of the cluster's objects, if the manifest may replace it.
// It may be called concurrently.
func (m *Manifest) ObserveLive(object runtime.Object) {
	w, isWorkload := plan.AsWorkload(object)
	if !isWorkload || !m.names[cluster.Key{Kind: w.Kind, Name: w.Meta.Name}] {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.liveTemplates[w.Key()] = w.Template().DeepCopy()
}

// Input gives what plan.Check needs, after putting the namespaced objects that name no namespace into the given one.
func (m *Manifest) Input(namespace string) plan.Input {
	in := plan.Input{Objects: m.objects, LiveTemplates: m.liveTemplates}
	for _, object := range m.objects {
		if pool, isPool := object.(*kinds.NodePool); isPool {
			in.Pools = append(in.Pools, cluster.NewNodePool(&pool.ObjectMeta, &pool.Spec, &pool.Status))
		}
		kind, _ := kinds.Of(object)
		if meta, hasMeta := object.(metav1.Object); hasMeta && kind.Namespaced {
			meta.SetNamespace(cmp.Or(meta.GetNamespace(), namespace))
		}
	}
	return in
}
