package differential

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

// offer is a fix or a workaround.
type offer struct {
	event.Fix
	workaround bool
}

func offersOf(diagnosis event.Diagnosis) (all []offer) {
	for i, fix := range slices.Concat(diagnosis.Fixes, diagnosis.Workarounds) {
		all = append(all, offer{fix, i >= len(diagnosis.Fixes)})
	}
	return all
}

func (o offer) noun() string {
	switch {
	case o.Capacity != nil:
		return "capacity"
	case o.workaround:
		return "workaround"
	default:
		return "fix"
	}
}

// isWholeCapacity is false for nodes that come with a change which only a person can make.
func (o offer) isWholeCapacity() bool {
	// A copy of a claim template does nothing until the pods name it.
	takesEffect := slices.ContainsFunc(o.Patches, func(patch event.Patch) bool { return patch.Type != event.PatchCopy })
	return o.Capacity != nil && (len(o.Actions) == 1 || takesEffect)
}

// checkOffers holds every offer, verified or not, against the rules for advice. It changes nothing.
func (r *runner) checkOffers(ctx context.Context, s *scenario, offers []offer) error {
	for _, o := range offers {
		var e effect
		r.cache.read(func() { e = r.unchanged(s, o) })
		err := r.preview(ctx, s, &e)
		if err == nil {
			err = e.check()
		}
		if err != nil {
			return fmt.Errorf("the %s %q breaks the rules for advice: %w\n%s", o.noun(), o.Title, err, strings.Join(o.Commands, "\n"))
		}
		s.observed = append(s.observed, "offer keeps to the rules")
	}
	return nil
}

func specOf(workload objects.Object) *corev1.PodSpec {
	if pod, isPod := workload.(*corev1.Pod); isPod {
		return &pod.Spec
	}
	return &templateOf(workload).Spec
}

// unchanged gives the effect of an offer that has no patches.
func (r *runner) unchanged(s *scenario, o offer) effect {
	spec := specOf(r.cache.get(s.key))
	e := effect{offer: o, written: spec, before: spec, after: spec, daemonSet: s.key.Kind == cluster.KindDaemonSet}
	if s.key.Kind == cluster.KindPod {
		e.written = specOf(s.workload)
	}
	for _, node := range r.cache.objects[cluster.KindNode] {
		e.nodes = append(e.nodes, node.(*corev1.Node))
	}
	e.nodesAfter = slices.Clone(e.nodes)
	if set, isSet := s.workload.(*appsv1.StatefulSet); isSet && len(set.Spec.VolumeClaimTemplates) > 0 {
		e.replicas = s.replicas
		for _, object := range s.supporting {
			if volume, isVolume := object.(*corev1.PersistentVolume); isVolume && volume.Spec.AccessModes[0] == corev1.ReadWriteOnce {
				e.replicaVolumes = append(e.replicaVolumes, volume)
			}
		}
	}
	// A stuck pod also has what admission and its controller add.
	e.tenant.pod = r.stuckPod(s)
	// Nodes alone leave a stuck pod of an earlier template as it is, so they must suit that pod.
	if e.tenant.pod == nil && slices.Equal(o.Actions, []event.Action{event.ActionAddCapacity}) {
		if old := r.stuckPodOf(s, s.workload); old != nil {
			e.tenant.pod, e.written, e.before, e.after = old, &old.Spec, &old.Spec, &old.Spec
		}
	}
	e.tenant.admitted = e.tenant.pod != nil
	if !e.tenant.admitted {
		e.tenant.pod = &corev1.Pod{Spec: *spec}
		e.tenant.pod.Namespace = s.key.Namespace
	}
	e.tenant.equipped = equippedNodes(s, &e.tenant.pod.Spec)
	for _, mounted := range e.tenant.pod.Spec.Volumes {
		if source := mounted.PersistentVolumeClaim; source != nil {
			r.addVolumes(&e.tenant, source.ClaimName)
		}
	}
	return e
}

func (r *runner) addVolumes(t *tenant, claimName string) {
	claim, found := r.cache.get(cluster.Key{Namespace: t.pod.Namespace, Kind: cluster.KindClaim, Name: claimName}).(*corev1.PersistentVolumeClaim)
	if !found {
		return
	}
	t.zones = append(t.zones, r.allowedZones(claim)...)
	var free []*corev1.PersistentVolume
	for _, object := range r.cache.objects[cluster.KindVolume] {
		switch volume := object.(*corev1.PersistentVolume); {
		case volume.Name == claim.Spec.VolumeName:
			t.volumes = append(t.volumes, volume)
		case volume.Spec.ClaimRef == nil && volume.Spec.AccessModes[0] == claim.Spec.AccessModes[0] &&
			volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0:
			free = append(free, volume)
		}
	}
	if claim.Spec.VolumeName == "" && *claim.Spec.StorageClassName == localClass {
		t.choices = append(t.choices, free)
	}
}

// stuckPod gives the first pod of the current template that has no node, or nil.
func (r *runner) stuckPod(s *scenario) *corev1.Pod { return r.stuckPodOf(s, r.cache.get(s.key)) }

func (r *runner) stuckPodOf(s *scenario, workload objects.Object) (stuck *corev1.Pod) {
	image := specOf(workload).Containers[0].Image
	for _, pod := range r.progress(s).pods {
		if pod.Spec.NodeName == "" && pod.Spec.Containers[0].Image == image && (stuck == nil || pod.Name < stuck.Name) {
			stuck = pod
		}
	}
	return stuck
}

// preview has the API server make an offer's patches as dry runs. It passes over a rollback, which gives the pod back
// the home that it had.
func (r *runner) preview(ctx context.Context, s *scenario, e *effect) error {
	for _, patch := range e.Patches {
		key := targetOf(patch)
		var changed objects.Object
		var err error
		switch how, plain := patchTypes[patch.Type]; {
		case key.Kind == cluster.KindStorageClass:
			// The class may then make volumes where the offer leads.
			e.tenant.zones = nil
		case key != s.key && key.Kind != cluster.KindNode:
		case plain:
			changed, err = send(ctx, r.api.patchRequest(key, how, patch.Body).Param("dryRun", "All"))
		case patch.Type == event.PatchRecreate:
			changed, err = r.changedCopy(ctx, key, patch.Body)
		}
		if err != nil {
			return err
		}
		if node, isNode := changed.(*corev1.Node); isNode {
			e.nodesAfter[slices.Index(names(e.nodes), node.Name)] = node
		} else if changed != nil && !equality.Semantic.DeepEqual(specOf(changed), e.before) {
			e.after = specOf(changed)
		}
	}
	return nil
}
