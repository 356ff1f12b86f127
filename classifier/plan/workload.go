package plan

import (
	"cmp"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier/cluster"
)

// Workload is what the kinds that have pods have in common. It points into the object that it was made from.
type Workload struct {
	Kind string
	Meta *metav1.ObjectMeta
	// Spec is the pod spec, and SpecPath is its path in the object, such as spec.template.spec.
	Spec     *corev1.PodSpec
	SpecPath string

	podMeta *metav1.ObjectMeta
	// omitsReplicas means that the manifest leaves the number of replicas to the cluster.
	omitsReplicas bool
}

// AsWorkload reports whether an object is a pod, or a built-in controller of pods.
func AsWorkload(object runtime.Object) (Workload, bool) {
	templated := func(kind string, meta *metav1.ObjectMeta, pod *corev1.PodTemplateSpec, omitsReplicas bool) (Workload, bool) {
		pod = cmp.Or(pod, &corev1.PodTemplateSpec{})
		return Workload{
			Kind: kind, Meta: meta, Spec: &pod.Spec, SpecPath: "spec.template.spec",
			podMeta: &pod.ObjectMeta, omitsReplicas: omitsReplicas,
		}, true
	}
	switch o := object.(type) {
	case *corev1.Pod:
		return Workload{Kind: cluster.KindPod, Meta: &o.ObjectMeta, Spec: &o.Spec, SpecPath: "spec",
			podMeta: &o.ObjectMeta}, true
	case *appsv1.Deployment:
		return templated(cluster.KindDeployment, &o.ObjectMeta, &o.Spec.Template, o.Spec.Replicas == nil)
	case *appsv1.StatefulSet:
		return templated(cluster.KindStatefulSet, &o.ObjectMeta, &o.Spec.Template, o.Spec.Replicas == nil)
	case *appsv1.ReplicaSet:
		return templated(cluster.KindReplicaSet, &o.ObjectMeta, &o.Spec.Template, o.Spec.Replicas == nil)
	case *corev1.ReplicationController:
		return templated(cluster.KindReplicationController, &o.ObjectMeta, o.Spec.Template, o.Spec.Replicas == nil)
	case *appsv1.DaemonSet:
		return templated(cluster.KindDaemonSet, &o.ObjectMeta, &o.Spec.Template, false)
	case *batchv1.Job:
		return templated(cluster.KindJob, &o.ObjectMeta, &o.Spec.Template, false)
	case *batchv1.CronJob:
		w, _ := templated(cluster.KindCronJob, &o.ObjectMeta, &o.Spec.JobTemplate.Spec.Template, false)
		w.SpecPath = "spec.jobTemplate." + w.SpecPath
		return w, true
	default:
		return Workload{}, false
	}
}

// Key names the object.
func (w Workload) Key() cluster.Key {
	return cluster.Key{Namespace: w.Meta.Namespace, Kind: w.Kind, Name: w.Meta.Name}
}

// Template gives the pods' metadata and spec. It shares memory with the object.
func (w Workload) Template() *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{ObjectMeta: *w.podMeta, Spec: *w.Spec}
}

// runsToCompletion reports whether the workload's pods end by themselves.
func (w Workload) runsToCompletion() bool {
	// Helm waits for a hook's pod to end.
	return w.Kind == cluster.KindJob || w.Kind == cluster.KindCronJob || w.Kind == cluster.KindPod && w.Meta.Annotations[hookAnnotation] != ""
}

// rank orders the workloads. DaemonSets go first, as they must be on every node. Jobs go last: their pods come and go,
// so they must fit beside all that stays, and take nothing from it.
func (w Workload) rank() int {
	switch {
	case w.Kind == cluster.KindDaemonSet:
		return 0
	case w.runsToCompletion():
		return 2
	default:
		return 1
	}
}

// sameTemplate reports whether applying a template would leave the live one as it is. The live one may have defaults
// that the applied one leaves out.
func sameTemplate(applied, live *corev1.PodTemplateSpec) bool {
	// No field of a template can fail to encode.
	part, _ := json.Marshal(applied)
	whole, _ := json.Marshal(live)
	return isSubset(part, whole)
}

// isSubset reports whether every field of one JSON value has the same value in another.
func isSubset(part, whole json.RawMessage) bool {
	var partFields, wholeFields map[string]json.RawMessage
	if json.Unmarshal(part, &partFields) == nil && json.Unmarshal(whole, &wholeFields) == nil {
		for name, value := range partFields {
			if !isSubset(value, wholeFields[name]) {
				return false
			}
		}
		return true
	}
	var partItems, wholeItems []json.RawMessage
	if json.Unmarshal(part, &partItems) == nil && json.Unmarshal(whole, &wholeItems) == nil {
		return slices.EqualFunc(partItems, wholeItems, isSubset)
	}
	return string(part) == string(whole)
}
