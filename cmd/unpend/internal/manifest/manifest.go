// Package manifest reads the files that unpend check is given, and finds what is wrong with them as text.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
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
	// Unchecked has a sentence for each custom resource that has a pod template, and the like.
	Unchecked []string

	objects []written
	// names has the workloads' keys, without their namespaces: the default one is known only once the cluster is read.
	names map[cluster.Key]bool

	mu            sync.Mutex
	liveTemplates map[cluster.Key]*corev1.PodTemplateSpec
}

// written is an object with what its file says of it.
type written struct {
	runtime.Object
	// declared may be an older version than the object was decoded to.
	declared metav1.TypeMeta
	at       dump.Position
}

func (w written) key() cluster.Key {
	meta := w.Object.(metav1.Object)
	return cluster.Key{Namespace: meta.GetNamespace(), Kind: w.declared.Kind, Name: meta.GetName()}
}

// Read reads files, folders, and standard input for "-".
func Read(ctx context.Context, paths []string, open dump.Opener) (*Manifest, error) {
	m := &Manifest{names: map[cluster.Key]bool{}, liveTemplates: map[cluster.Key]*corev1.PodTemplateSpec{}}
	if err := m.checkBuilt(paths); err != nil {
		return nil, err
	}
	workloads := 0
	for object, err := range dump.Objects(ctx, paths, open) {
		if archive, is := errors.AsType[*dump.ArchiveError](err); is && strings.HasSuffix(archive.File, ".tgz") {
			return nil, fmt.Errorf("%w; if it is a Helm chart, run: %s", err, helmPipe(archive.File))
		}
		if err != nil {
			return nil, err
		}
		if object.GroupVersionKind().Group == kustomizeGroup {
			return nil, unbuiltKustomization(object.Position.File, ".")
		}
		if object.Typed == nil {
			m.addOpaque(object)
			continue
		}
		m.objects = append(m.objects, written{object.Typed, object.TypeMeta, object.Position})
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
	if len(m.objects) == 0 {
		return nil, errors.New("the manifest has no objects; if it came through a pipe, the command before it may have failed")
	}
	return m, nil
}

func (m *Manifest) addWorkload(object dump.Object, w plan.Workload) error {
	if w.Meta.Name == "" && w.Meta.GenerateName != "" {
		// Each gets a name of its own from the API server.
		w.Meta.Name = w.Meta.GenerateName
		for n := 2; m.names[cluster.Key{Kind: w.Kind, Name: w.Meta.Name}]; n++ {
			w.Meta.Name = w.Meta.GenerateName + strconv.Itoa(n)
		}
	}
	if w.Meta.Name == "" {
		return fmt.Errorf("this %s has no metadata.name", w.Kind)
	}
	if len(w.Spec.Containers) == 0 {
		return fmt.Errorf("%s %s has no containers: check the indentation of its pod spec", w.Kind, w.Meta.Name)
	}
	if field, value := unrendered(w); field != "" {
		return fmt.Errorf("the %s %.60q of this %s has a {{ }} that was never filled in; render the template first, as with `helm template`", field, value, w.Kind)
	}
	m.names[cluster.Key{Kind: w.Kind, Name: w.Meta.Name}] = true
	if !w.OnlyTests() {
		m.Misplaced = append(m.Misplaced, findMisplaced(object, w)...)
	}
	return nil
}

// unrendered finds a template that is valid YAML, in the fields that can never hold one and that bear on the verdict.
func unrendered(w plan.Workload) (field, value string) {
	fields := map[string]string{"name": w.Meta.Name, "namespace": w.Meta.Namespace, "priorityClassName": w.Spec.PriorityClassName, "serviceAccountName": w.Spec.ServiceAccountName}
	for key, selected := range w.Spec.NodeSelector {
		fields["nodeSelector "+key] = selected
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if strings.Contains(fields[field], "{{") {
			return field, fields[field]
		}
	}
	return "", ""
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
	in := plan.Input{Namespace: namespace, LiveTemplates: m.liveTemplates}
	for _, object := range m.objects {
		if pool, isPool := object.Object.(*kinds.NodePool); isPool {
			in.Pools = append(in.Pools, cluster.NewNodePool(&pool.ObjectMeta, &pool.Spec, &pool.Status))
		}
		meta := object.Object.(metav1.Object)
		if kind, known := kinds.Of(object.Object); known && !kind.Namespaced || !known && clusterScoped(object.declared) {
			meta.SetNamespace("")
		} else {
			meta.SetNamespace(cmp.Or(meta.GetNamespace(), namespace))
		}
		in.Objects = append(in.Objects, object.Object)
	}
	return in
}

// Positions gives where each object is written. It is valid after Input.
func (m *Manifest) Positions() map[cluster.Key]dump.Position {
	positions := map[cluster.Key]dump.Position{}
	for _, object := range m.objects {
		positions[object.key()] = object.at
	}
	return positions
}

// Contents counts the objects by kind, as in "Service (2)", the commonest first.
func (m *Manifest) Contents() (counts []string) {
	byKind := map[string]int{}
	for _, object := range m.objects {
		byKind[object.declared.Kind]++
	}
	for _, kind := range slices.SortedFunc(maps.Keys(byKind), func(a, b string) int { return cmp.Or(byKind[b]-byKind[a], cmp.Compare(a, b)) }) {
		counts = append(counts, fmt.Sprintf("%s (%d)", kind, byKind[kind]))
	}
	return counts
}
