package simulate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// Replacement is the pod that a controller makes when one of its own has gone.
type Replacement struct {
	fit.Pod
	Encoded cluster.Spec
	// NodeName is set if the template names a node, and so passes the scheduler by.
	NodeName string

	pod *corev1.Pod
}

// Replace takes a pod whose Spec the view has. That shows what webhooks do, so it is the better start while the
// controller would still make its like.
func Replace(view *cluster.View, pod *cluster.Pod) *Replacement {
	own := pod.Spec.Template()
	next := &corev1.Pod{ObjectMeta: own.ObjectMeta, Spec: own.Spec}
	next.Namespace, next.Name = pod.Namespace, pod.Name
	var nodeName string
	if owner := view.Controller(pod.Namespace, pod.Owner); owner != nil {
		if updated := fromNewTemplate(view, owner, pod); updated != nil {
			// Only the pod names the claims of a StatefulSet's templates.
			updated.Spec.Volumes = own.Spec.Volumes
			next.Labels, next.Spec, nodeName = withDefaults(updated.Labels, own.Labels), updated.Spec, updated.Spec.NodeName
		} else if written := cmp.Or(owner.Template, owner.RevisionTemplate).Template(); written != nil {
			nodeName = written.Spec.NodeName
			undoResize(next, &written.Spec)
			if view.Coverage[cluster.KindLimitRange] == cluster.Complete {
				undoLimitRanger(next)
			}
			next.Spec.PriorityClassName = written.Spec.PriorityClassName
		}
	}
	tolerations := next.Spec.Tolerations
	setDefaults(view, next)
	next.Spec.Tolerations, next.Spec.NodeName = tolerations, ""
	r := newReplacement(next, pod.Owner)
	r.NodeName = nodeName
	return r
}

// DaemonPodOn gives the pod that a DaemonSet would make for a node.
func DaemonPodOn(view *cluster.View, set *cluster.Owner, node string) *Replacement {
	pod := DaemonPod(view, set)
	pod.Spec = *pinned(&pod.Spec, node)
	return newReplacement(pod, cluster.Ref{Kind: set.Kind, Name: set.Name})
}

// FirstPod gives what a controller that has no pod would make.
func FirstPod(view *cluster.View, owner *cluster.Owner) *Replacement {
	template := owner.Template.Template()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = owner.Namespace
	setDefaults(view, pod)
	return newReplacement(pod, cluster.Ref{Kind: owner.Kind, Name: owner.Name})
}

func newReplacement(pod *corev1.Pod, owner cluster.Ref) *Replacement {
	info := cluster.NewPodInfo(pod)
	info.Owner = owner
	return &Replacement{Pod: fit.Pod{PodInfo: info, Spec: &pod.Spec}, Encoded: cluster.NewSpec(&pod.ObjectMeta, &pod.Spec), pod: pod}
}

// fromNewTemplate gives nil unless the pod's controller would now make another kind of pod in its place.
func fromNewTemplate(view *cluster.View, owner *cluster.Owner, pod *cluster.Pod) *corev1.Pod {
	if owner.Template.IsZero() || !owner.Edited && (owner.Revision == "" || owner.Revision == pod.Revision()) {
		return nil
	}
	if owner.Kind == cluster.KindStatefulSet {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, owner.Name+"-"))
		if ordinal-owner.Rollout.FirstOrdinal < owner.Rollout.Partition {
			return nil
		}
	}
	w := NewWorkload(view, view.Workload(cluster.WorkloadKey(owner.Key())), nil, owner, new(fit.Budget))
	if !w.Outdated(pod) {
		return nil
	}
	return w.NextPod(nil)
}

// undoResize puts back the requests of a pod that was made smaller in place, which its template knows nothing of.
func undoResize(pod *corev1.Pod, written *corev1.PodSpec) {
	if pod.Annotations[cluster.AnnotationVPAUpdates] != "" {
		return
	}
	for _, from := range written.Containers {
		at := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == from.Name })
		for name, request := range from.Resources.Requests {
			if at >= 0 && request.Cmp(pod.Spec.Containers[at].Resources.Requests[name]) > 0 {
				pod.Spec.Containers[at].Resources = from.Resources
			}
		}
	}
}

// undoLimitRanger takes out the defaults that the pod was given, as its replacement gets those of today.
func undoLimitRanger(pod *corev1.Pod) {
	for _, container := range Containers(&pod.Spec) {
		for field, list := range map[string]corev1.ResourceList{"request": container.Resources.Requests, "limit": container.Resources.Limits} {
			maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool {
				return pod.Annotations[cluster.AnnotationVPAUpdates] == "" && setByLimitRanger(pod.Annotations, field, container.Name, name)
			})
		}
	}
}

// Admit charges the view's quotas for so many of the pod. It gives how many the API server would accept, and why no more.
func (r *Replacement) Admit(view *cluster.View, count int) (int, *AdmissionError) {
	if rejected := Validate(view, r.pod); rejected != nil {
		return 0, rejected
	}
	budget := new(fit.Budget)
	usage := newQuotaUsage(view, r.Namespace, newScopeMatcher(view, cluster.Spec.Template), budget)
	if len(usage.lines) == 0 {
		return count, nil
	}
	defer func() { Effects{Put: usage.records()}.Apply(view) }()
	quota := &quotaAdmission{lines: usage.linesCounting(r.pod), budget: budget}
	for admitted := range count {
		if rejected := quota.admitPod(r.PodInfo); rejected != nil {
			return admitted, rejected
		}
	}
	return count, nil
}
