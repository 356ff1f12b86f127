package simulate

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// NextPod gives the pod that the Controller would create now, after an edit to its template that may be nil.
func (w *Workload) NextPod(edit func(*corev1.PodSpec)) *corev1.Pod {
	return w.nextPod(initialState{view: w.View}, Change{Edit: edit})
}

// sampleIsCurrent reports whether the stuck pod is like the next one, and so shows what admission does to that.
func (w *Workload) sampleIsCurrent() bool {
	return w.Controller == nil || w.Sample != nil && !w.Controller.Unobserved && !w.Outdated(w.Sample)
}

// Mutations gives what admission did to the stuck pod or, without a current one, what it is known to do to the next.
func (w *Workload) Mutations() *Mutations {
	switch {
	case w.mutations != nil:
	case w.sampleIsCurrent():
		w.mutations = newMutations(w, w.decode(w.Sample.Spec))
	default:
		next := w.NextPod(nil)
		w.mutations = newMutations(w, &corev1.PodTemplateSpec{ObjectMeta: next.ObjectMeta, Spec: next.Spec})
	}
	return w.mutations
}

func (w *Workload) nextPod(state initialState, change Change) *corev1.Pod {
	// A real pod also has what webhooks added, so it is the better start while it is still like the next one.
	admitted := w.Controller == nil || w.sampleIsCurrent() && !state.admissionChanged && change.Rollback == nil
	written := w.templateAfter(change)
	template := written
	if admitted {
		template = w.decode(w.Sample.Spec)
	}
	w.Budget.Spend(w.specBytes * fit.StepsPerSpecByte)
	template = template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = w.Namespace
	if change.Edit != nil {
		change.Edit(&pod.Spec)
	}
	if !admitted {
		setDefaults(state.view, pod)
	} else if change.Edit != nil && pod.Spec.Priority == nil {
		setPriority(state.view, &pod.Spec)
	}
	if w.sampleIsCurrent() && (!admitted || change.Edit != nil) {
		w.Budget.Spend(w.specBytes * fit.StepsPerSpecByte)
		w.Mutations().reapply(state.view, &pod.Spec)
	}
	if w.Kind() == cluster.KindDaemonSet {
		setDaemonFields(pod, written)
	}
	if revision, label := w.revision(change); revision != "" {
		setRevision(pod, label, revision)
	}
	mergeLabelKeys(pod)
	return pod
}

// templateAfter gives the template that a change's Edit applies to.
func (w *Workload) templateAfter(change Change) *corev1.PodTemplateSpec {
	if change.Rollback == nil {
		return w.Template()
	}
	earlier := *w.decode(change.Rollback.Template)
	if len(earlier.Labels) == 0 {
		earlier.Labels = w.Template().Labels
	}
	return &earlier
}

// nextRevision stands for the hash that a changed template will get.
const nextRevision = "next"

func (w *Workload) revision(change Change) (revision, label string) {
	switch w.Kind() {
	case cluster.KindDeployment:
		label = appsv1.DefaultDeploymentUniqueLabelKey
		if current := w.Objects.CurrentReplicaSet(w.Controller); current != nil {
			revision = current.Revision
		} else {
			revision = nextRevision
		}
	case cluster.KindStatefulSet:
		revision, label = w.Controller.Revision, appsv1.ControllerRevisionHashLabelKey
	default:
		return "", ""
	}
	switch {
	case change.Rollback != nil && w.Kind() == cluster.KindDeployment:
		return strings.TrimPrefix(change.Rollback.Name, w.Controller.Name+"-"), label
	case change.Rollback != nil:
		return change.Rollback.Name, label
	case change.Edit != nil || w.Controller.Unobserved:
		return nextRevision, label
	default:
		return revision, label
	}
}

// Sidecars is what admission injects into the pods, as a running replica shows it.
type Sidecars struct {
	Names            []string
	Requests, Limits cluster.Resources
}

// Sidecars is for a workload with no stuck pod to show them, as when a quota refuses its pods. It is zero otherwise.
func (w *Workload) Sidecars() Sidecars {
	if w.sidecars != nil {
		return *w.sidecars
	}
	w.sidecars = &Sidecars{}
	at := slices.IndexFunc(w.Objects.Pods, func(pod *cluster.Pod) bool { return pod.Active() && !w.Outdated(pod) })
	if w.sampleIsCurrent() || w.Controller.Unobserved || at < 0 {
		return Sidecars{}
	}
	running, written := w.Objects.Pods[at], cluster.NewPodInfo(w.NextPod(nil))
	names := slices.Sorted(slices.Values(written.Containers))
	w.sidecars.Names = slices.DeleteFunc(slices.Clone(running.Containers), func(name string) bool {
		_, inTemplate := slices.BinarySearch(names, name)
		return inTemplate
	})
	if len(w.sidecars.Names) > 0 {
		w.sidecars.Requests, w.sidecars.Limits = excess(running.Requests, written.Requests), excess(running.Limits, written.Limits)
	}
	return *w.sidecars
}

func excess(whole, part cluster.Resources) cluster.Resources {
	return slices.DeleteFunc(slices.Clone(whole).Add(part, -1), func(amount cluster.Amount) bool { return amount.Value < 0 })
}

// InfoOf gives the PodInfo of a pod from NextPod, with its Sidecars.
func (w *Workload) InfoOf(next *corev1.Pod) *cluster.PodInfo {
	info, sidecars := cluster.NewPodInfo(next), w.Sidecars()
	info.Requests, info.Limits = info.Requests.Add(sidecars.Requests, 1), info.Limits.Add(sidecars.Limits, 1)
	return info
}

// ownVolumes gives a template's volumes that no claim template replaces.
func (w *Workload) ownVolumes(template *corev1.PodTemplateSpec) []corev1.Volume {
	if len(template.Spec.Volumes) == 0 {
		return nil
	}
	replaced := map[string]bool{}
	for _, claim := range w.claimTemplates() {
		replaced[claim.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(template.Spec.Volumes), func(v corev1.Volume) bool { return replaced[v.Name] })
}

func (w *Workload) claimTemplates() []*cluster.Claim {
	if w.Controller == nil {
		return nil
	}
	return w.Controller.ClaimTemplates
}
