package differential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

var patchTypes = map[event.PatchType]types.PatchType{
	event.PatchJSON: types.JSONPatchType, event.PatchMerge: types.MergePatchType, event.PatchStrategic: types.StrategicMergePatchType,
}

func targetOf(patch event.Patch) cluster.Key {
	return cluster.Key{Namespace: patch.Target.Namespace, Kind: patch.Target.Kind, Name: patch.Target.Name}
}

// applyPatches applies a fix through the API, as a program would.
func (r *runner) applyPatches(ctx context.Context, s *scenario, fix event.Fix) error {
	for _, patch := range fix.Patches {
		var err error
		switch key := targetOf(patch); patch.Type {
		case event.PatchDelete:
			err = r.api.remove(ctx, key, 0)
		case event.PatchRun:
			err = r.startRun(ctx, key)
		case event.PatchRecreate:
			err = r.recreate(ctx, key, patch.Body)
		case event.PatchCopy, event.PatchReplace:
			err = r.createCopy(ctx, key, patch)
		case event.PatchRollback:
			err = r.rollBack(ctx, s, key, patch.Body)
		default:
			err = r.patch(ctx, key, patchTypes[patch.Type], patch.Body)
		}
		if err != nil {
			return err
		}
		s.observed = append(s.observed, "patch: "+string(patch.Type))
	}
	if fix.Capacity != nil && fix.Capacity.WithoutRivals {
		for _, rival := range s.rivalPods {
			if err := r.api.remove(ctx, keyOf(rival), 0); err != nil {
				return err
			}
		}
	}
	if fix.Capacity != nil {
		if err := r.addNodes(ctx, s, *fix.Capacity); err != nil {
			return err
		}
	}
	return r.cache.await(ctx, func() error { return r.scheduled(s) })
}

func (r *runner) changedCopy(ctx context.Context, key cluster.Key, body []byte) (objects.Object, error) {
	original, err := r.api.get(ctx, key)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(original)
	if err != nil {
		return nil, err
	}
	if encoded, err = strategicpatch.StrategicMergePatch(encoded, body, original); err != nil {
		return nil, err
	}
	changed := reflect.New(reflect.TypeOf(original).Elem()).Interface().(objects.Object)
	return changed, json.Unmarshal(encoded, changed)
}

func (r *runner) recreate(ctx context.Context, key cluster.Key, body []byte) error {
	changed, err := r.changedCopy(ctx, key, body)
	if err != nil {
		return err
	}
	changed.SetResourceVersion("")
	if err := r.remove(ctx, key); err != nil {
		return err
	}
	return r.create(ctx, changed)
}

func (r *runner) createCopy(ctx context.Context, key cluster.Key, patch event.Patch) error {
	original, err := r.api.get(ctx, key)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(original)
	operations, malformed := jsonpatch.DecodePatch(patch.Body)
	if err = errors.Join(err, malformed); err == nil {
		encoded, err = operations.Apply(encoded)
	}
	changed := reflect.New(reflect.TypeOf(original).Elem()).Interface().(objects.Object)
	if err == nil {
		err = json.Unmarshal(encoded, changed)
	}
	if changed.SetResourceVersion(""); err == nil && patch.Type == event.PatchReplace {
		err = r.remove(ctx, key)
	}
	if err != nil {
		return err
	}
	return r.create(ctx, changed)
}

// applyCommands runs a fix's commands in a shell, as a person would, and then its undo.
func (r *runner) applyCommands(ctx context.Context, s *scenario, fix event.Fix) error {
	before, err := r.paste(ctx, fix, nil)
	if err != nil {
		return err
	}
	if _, err := r.paste(ctx, fix, fix.Commands); err != nil {
		return err
	}
	if err := r.cache.await(ctx, func() error { return r.scheduled(s) }); err != nil {
		return err
	}
	s.observed = append(s.observed, "shell: commands")
	if len(fix.Undo) == 0 {
		return nil
	}
	after, err := r.paste(ctx, fix, fix.Undo)
	if err != nil {
		return err
	}
	if diff := cmp.Diff(before, after); diff != "" {
		return fmt.Errorf("the undo does not restore the objects (-before +after):\n%s", diff)
	}
	s.observed = append(s.observed, "shell: undo")
	// A controller that is still reconciling could create a pod after the case is deleted.
	return r.cache.await(ctx, func() error { return r.settled(s) })
}

// paste runs commands, and then gives the settings of the objects that the fix changes and its undo must restore.
func (r *runner) paste(ctx context.Context, fix event.Fix, commands []string) (map[cluster.Key]string, error) {
	for _, command := range commands {
		if _, err := r.lab.Shell(ctx, command); err != nil {
			return nil, err
		}
	}
	all := map[cluster.Key]string{}
	for _, patch := range fix.Patches {
		key := targetOf(patch)
		if patch.Type == event.PatchDelete || (key.Kind == cluster.KindPod || key.Kind == cluster.KindClaim) && strings.Contains(fix.Warning, "no undo") {
			continue
		}
		object, err := r.api.get(ctx, key)
		if err := r.cache.catchUp(ctx, object, err); err != nil {
			return nil, err
		}
		// Its victims stay gone, so a pod that is put back as it was may now get a node.
		if pod, isPod := object.(*corev1.Pod); isPod && fix.Victims != nil {
			pod.Spec.NodeName = ""
		}
		encoded, err := yaml.Marshal(settings(object))
		if err != nil {
			return nil, err
		}
		all[key] = string(encoded)
	}
	return all, nil
}

// settings leaves out what the cluster itself writes into an object.
func settings(object objects.Object) any {
	switch o := object.(type) {
	case *corev1.Node:
		slices.SortFunc(o.Spec.Taints, func(a, b corev1.Taint) int { return strings.Compare(a.ToString(), b.ToString()) })
		return []any{o.Labels, o.Spec}
	case *storagev1.StorageClass:
		return o.AllowedTopologies
	case *batchv1.Job:
		return o.Spec.Template.Spec
	default:
		return reflect.ValueOf(object).Elem().FieldByName("Spec").Interface()
	}
}
