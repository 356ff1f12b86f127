// Package scene is a fake cluster: a test writes into a view what the controllers, the scheduler and the kubelets
// would. It is for timelines that need an exact clock and an exact order, which the lab cannot give.
package scene

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/kinds"
)

// Scene is a view and the objects behind it. It does no locking.
type Scene struct {
	View *cluster.View
	// Now stamps the objects.
	Now func() time.Time
	// Watched gives the view the memory of changes that a daemon's has.
	Watched bool
	trimmer cluster.Trimmer
	serial  int
}

// New gives an empty scene whose view counts every workload kind as listed.
func New(now func() time.Time) *Scene {
	s := &Scene{View: cluster.NewView(), Now: now}
	for _, kind := range []string{cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindJob, cluster.KindCronJob} {
		s.View.Coverage[kind] = cluster.Complete
	}
	return s
}

// KeepSpecs gives the pods that are put from now on their specs, also on a node.
func (s *Scene) KeepSpecs() { s.trimmer.KeepSpecs = true }

// Put creates or updates an object, after applying the options to it.
func (s *Scene) Put(object objects.Object, options ...objects.Option) {
	for _, option := range options {
		option(object)
	}
	if object.GetCreationTimestamp().Time.IsZero() {
		object.SetCreationTimestamp(metav1.NewTime(s.Now()))
	}
	kind, _ := kinds.Of(object)
	record, _ := kind.Trim(&s.trimmer, object.DeepCopyObject())
	if before, changed := s.View.Put(record); changed && s.Watched {
		s.View.History.Remember(before, record, s.Now())
	}
}

// Delete removes an object.
func (s *Scene) Delete(object objects.Object) {
	record, _ := s.trimmer.Trim(object)
	if before := s.View.Delete(record.Key()); s.Watched {
		s.View.History.Remember(before, nil, s.Now())
	}
}

// Revise gives the Deployment a ReplicaSet for its template, and makes that the current one.
func (s *Scene) Revise(deployment *appsv1.Deployment, hash string) *appsv1.ReplicaSet {
	s.serial++
	set := objects.ReplicaSet(deployment.Namespace, deployment.Name+"-"+hash, objects.OwnedBy(deployment),
		objects.Annotation("deployment.kubernetes.io/revision", strconv.Itoa(s.serial)))
	set.Spec.Template = *deployment.Spec.Template.DeepCopy()
	s.Put(deployment)
	s.Put(set, objects.PodLabel(appsv1.DefaultDeploymentUniqueLabelKey, hash))
	return set
}

// Spawn creates a pod from an owner's template.
func (s *Scene) Spawn(owner objects.Object, template corev1.PodTemplateSpec, options ...objects.Option) *corev1.Pod {
	s.serial++
	pod := objects.Pod(owner.GetNamespace(), fmt.Sprintf("%s-%04d", owner.GetName(), s.serial), objects.OwnedBy(owner))
	pod.Labels, pod.Annotations, pod.Spec = maps.Clone(template.Labels), maps.Clone(template.Annotations), *template.Spec.DeepCopy()
	s.Put(pod, options...)
	return pod
}

// Refused marks a pod as unschedulable, as the scheduler does.
func (s *Scene) Refused() objects.Option {
	return s.condition(corev1.PodScheduled, corev1.ConditionFalse)
}

// Bound gives a pod its node.
func (s *Scene) Bound(node string) objects.Option {
	return func(pod objects.Object) {
		objects.OnNode(node)(pod)
		s.condition(corev1.PodScheduled, corev1.ConditionTrue)(pod)
	}
}

// Ready makes a pod Ready.
func (s *Scene) Ready() objects.Option { return s.condition(corev1.PodReady, corev1.ConditionTrue) }

// Unready has a pod's container wait for the reason or, without one, run and fail its probe.
func (s *Scene) Unready(reason string) objects.Option {
	return objects.Edit(func(pod *corev1.Pod) {
		s.condition(corev1.PodReady, corev1.ConditionFalse)(pod)
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "app"}}
		if reason != "" {
			pod.Status.ContainerStatuses[0].State.Waiting = &corev1.ContainerStateWaiting{Reason: reason}
		}
	})
}

func (s *Scene) condition(kind corev1.PodConditionType, status corev1.ConditionStatus) objects.Option {
	return objects.Edit(func(pod *corev1.Pod) {
		others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
		pod.Status.Conditions = slices.Concat(others,
			[]corev1.PodCondition{{Type: kind, Status: status, LastTransitionTime: metav1.NewTime(s.Now())}})
	})
}

// Diagnose stands in for the classifier: it blames a taint on db-1 for whatever is stuck.
func Diagnose(view *cluster.View, key cluster.WorkloadKey, options classifier.Options) (event.Diagnosis, bool) {
	stuck := classifier.Stuck(view, key, options.Now)
	diagnosis := event.Diagnosis{
		Namespace: key.Namespace, Workload: event.Workload{Kind: key.Kind, Name: key.Name},
		PendingPods: stuck.Count(), Cause: event.CauseTaint, GroupKey: "taint/dedicated=database:NoSchedule", TotalNodes: len(view.Nodes()),
		Blockers: []event.Blocker{{
			Cause: event.CauseTaint, NodeCount: 1, Nodes: []string{"db-1"},
			Taint: &event.Taint{Key: "dedicated", Value: "database", Effect: "NoSchedule"},
		}},
		Fixes: []event.Fix{{Title: "Tolerate the taint", AppliedBy: event.RoleTeam, Verified: true}},
	}
	for _, pod := range stuck.Pods[:min(len(stuck.Pods), event.MaxNames)] {
		diagnosis.Pods = append(diagnosis.Pods, pod.Name)
	}
	return diagnosis, stuck.Count() > 0
}
