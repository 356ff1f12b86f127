// Package simulate plays out what the API server, a workload's controller and the scheduler would do after a change.
// Where they could go several ways, it takes the way that is worst for the workload.
//
// Workload.Run applies a Change and then syncs one controller. The controller creates and deletes pods through a
// podControl, which takes each new pod through admission and hands it to the scheduler.
package simulate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// Workload is the part of a workload that one template governs.
type Workload struct {
	View      *cluster.View
	Namespace string
	// Controller holds the template. It is nil for a bare pod, and where the view has no such controller.
	Controller *cluster.Owner
	// Objects is the Controller with what is below it, or else the whole workload.
	Objects cluster.Workload
	// Sample is a stuck pod. It is nil when the controller could create none.
	Sample *cluster.Pod
	// Planned means that the Controller is a manifest that is yet to be applied.
	Planned bool
	// Refusal is why the API server would reject every new pod, for a reason that the view does not show.
	Refusal *AdmissionError
	// AbsentScheduler is a scheduler name that no running scheduler has.
	AbsentScheduler string
	// InjectedResources is what the API server charged a quota for a pod beyond its template, as for an injected sidecar.
	InjectedResources corev1.ResourceList
	// Budget is shared by every simulation of the Workload, and by the search for fixes.
	Budget *fit.Budget
	// WantsTooMany is set by Run to the number of replicas, once those take more than MaxPods new pods.
	WantsTooMany int

	decoded map[cluster.Spec]*corev1.PodTemplateSpec
	// specBytes is the size of the largest decoded spec.
	specBytes int
	// These are worked out when they are first needed.
	mutations *Mutations
	sidecars  *Sidecars
	drifted   map[cluster.Spec]bool
}

// NewWorkload finds the controller of a stuck pod or, if the pod is nil, of an owner that lacks pods.
func NewWorkload(
	view *cluster.View, workload cluster.Workload, sample *cluster.Pod, owner *cluster.Owner, budget *fit.Budget,
) *Workload {
	w := &Workload{View: view, Namespace: workload.Key.Namespace, Objects: workload, Sample: sample, Budget: budget}
	if sample != nil {
		owner = view.Controller(w.Namespace, sample.Owner)
	}
	if owner == nil {
		return w
	}
	if parent := view.Controller(w.Namespace, owner.Parent); parent != nil &&
		(parent.Kind == cluster.KindDeployment || parent.Kind == cluster.KindCronJob) {
		owner = parent
	}
	if owner.Template.IsZero() {
		return w
	}
	w.Controller = owner
	if owner != workload.Top {
		w.Objects = view.Workload(cluster.WorkloadKey(owner.Key()))
	}
	return w
}

// Kind gives the Controller's kind, or Pod when there is none.
func (w *Workload) Kind() string {
	if w.Controller == nil {
		return cluster.KindPod
	}
	return w.Controller.Kind
}

// Template gives what the workload's author wrote: the Controller's template, or else the stuck pod. It is shared,
// and must not be changed.
func (w *Workload) Template() *corev1.PodTemplateSpec {
	if w.Controller == nil {
		return w.decode(w.Sample.Spec)
	}
	return w.decode(w.Controller.Template)
}

func (w *Workload) decode(spec cluster.Spec) *corev1.PodTemplateSpec {
	if w.decoded == nil {
		w.decoded = map[cluster.Spec]*corev1.PodTemplateSpec{}
	}
	if w.decoded[spec] == nil {
		w.decoded[spec] = spec.Template()
		size := w.decoded[spec].Size()
		w.specBytes = max(w.specBytes, size)
		w.Budget.Spend(size * fit.StepsPerSpecByte)
	}
	return w.decoded[spec]
}

// Unscheduled gives the active pods without a node.
func (w *Workload) Unscheduled() []*cluster.Pod {
	return slices.DeleteFunc(slices.Clone(w.Objects.Pods), func(pod *cluster.Pod) bool {
		return pod.Waiting == nil || !pod.Active()
	})
}

// Outdated reports whether the Controller's template has changed since it made a pod.
func (w *Workload) Outdated(pod *cluster.Pod) bool {
	if w.Kind() != cluster.KindCronJob {
		return w.Objects.Outdated(pod) || w.Drifted(pod)
	}
	job := w.View.Controller(w.Namespace, pod.Owner)
	if job == nil || job.Template.IsZero() {
		return false
	}
	// A Job's template is its CronJob's with more labels.
	return !equality.Semantic.DeepEqual(w.decode(job.Template).Spec, w.Template().Spec)
}

// Drifted is Outdated for a ReplicaSet or a ReplicationController, which keep no revisions: the pod differs from a
// template that was written to since. That is not proof, as a webhook may have made the difference.
func (w *Workload) Drifted(pod *cluster.Pod) bool {
	if w.Controller == nil || !w.Controller.Edited || pod.Spec.IsZero() ||
		!slices.ContainsFunc(w.Controller.Edits, func(edit cluster.Write) bool { return edit.At >= pod.Created }) {
		return false
	}
	if w.drifted == nil {
		w.drifted = map[cluster.Spec]bool{}
	}
	if _, known := w.drifted[pod.Spec]; !known {
		w.drifted[pod.Spec] = w.Budget.Spend(w.specBytes*fit.StepsPerSpecByte) && newMutations(w, w.decode(pod.Spec)).unexplained()
	}
	return w.drifted[pod.Spec]
}

// Evaluator evaluates the Sample on the cluster as it is.
func (w *Workload) Evaluator(absent fit.Absent) *fit.Evaluator {
	snapshot := fit.NewSnapshot(w.View, w.Budget)
	snapshot.TrustAbsence(absent)
	return snapshot.Evaluator(fit.Pod{
		PodInfo: w.Sample.PodInfo, Spec: &w.decode(w.Sample.Spec).Spec,
		Own: func(pod *cluster.Pod) bool { return pod == w.Sample }, Existing: w.Sample,
	})
}

// ReplicaVolumes gives the volumes of a StatefulSet's replicas that have no node, or no pod yet.
func (w *Workload) ReplicaVolumes() []*cluster.Volume {
	if len(w.claimTemplates()) == 0 {
		return nil
	}
	var volumes []*cluster.Volume
	set := statefulSetController{set: w.Controller, rollout: *w.Controller.Rollout}
	for index := range min(w.Controller.Wanted, MaxPods) {
		pod := cluster.Find[*cluster.Pod](w.View, cluster.Key{Namespace: w.Namespace, Kind: cluster.KindPod, Name: set.podName(index)})
		if !w.Budget.Spend(len(w.claimTemplates())*stepsPerItem) || pod != nil && pod.Node != "" {
			continue
		}
		for _, template := range w.claimTemplates() {
			if volume := w.View.VolumeOf(w.Namespace, template.Name+"-"+set.podName(index)); volume != nil {
				volumes = append(volumes, volume)
			}
		}
	}
	return volumes
}

// StuckSpec gives the spec of the stuck pod, or else of the next one. It must not be changed.
func (w *Workload) StuckSpec() *corev1.PodSpec {
	if w.Sample != nil {
		return &w.decode(w.Sample.Spec).Spec
	}
	return &w.Mutations().pod.Spec
}

// Priority gives that of the stuck pod, or else of the next one.
func (w *Workload) Priority() int32 {
	if w.Sample != nil {
		return w.Sample.Priority
	}
	return ptr.Deref(w.StuckSpec().Priority, 0)
}

// owns also knows the pods that a simulation has created.
func (w *Workload) owns(pod *cluster.Pod) bool {
	return w.Objects.Has(pod) || pod.Created == 0 && pod.Namespace == w.Namespace && strings.HasPrefix(pod.Name, w.Objects.Key.Name+"-")
}
