// Package objects builds Kubernetes objects for tests: valid for an API server, and complete enough to use without one.
//
//	objects.Node("db-1", objects.Taint("dedicated=database:NoSchedule"), objects.Label("role", "db"))
//	objects.Deployment("shop", "web", objects.Replicas(3), objects.NodeSelector("role", "db"))
//
// An option that does not apply to a kind panics, as does a malformed quantity.
package objects

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Object is any Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Option changes an object as it is built.
type Option func(Object)

// Edit makes an option from a function of one kind of object, for whatever has no option of its own.
func Edit[T Object](edit func(T)) Option {
	return func(object Object) {
		typed, ok := object.(T)
		if !ok {
			panic(fmt.Sprintf("objects: an option for %T was given to %T", typed, object))
		}
		edit(typed)
	}
}

// Label sets a label on the object itself. For a workload's pods, see PodLabel.
func Label(key, value string) Option {
	return func(o Object) { o.SetLabels(with(o.GetLabels(), key, value)) }
}

// Annotation sets an annotation on the object itself. For a workload's pods, see PodAnnotation.
func Annotation(key, value string) Option {
	return func(o Object) { o.SetAnnotations(with(o.GetAnnotations(), key, value)) }
}

// UID sets what an API server would, for tests that have none.
func UID(uid string) Option { return func(o Object) { o.SetUID(types.UID(uid)) } }

// OwnedBy makes owner the object's controller.
func OwnedBy(owner Object) Option {
	return func(o Object) {
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GetObjectKind().GroupVersionKind())})
	}
}

// Namespace gives a namespace.
func Namespace(name string, options ...Option) *corev1.Namespace {
	return build(&corev1.Namespace{}, corev1.SchemeGroupVersion.WithKind("Namespace"), "", name, options)
}

// Quota gives a ResourceQuota. Its keys are such as "pods" and "requests.cpu".
func Quota(namespace, name string, hard map[string]string, options ...Option) *corev1.ResourceQuota {
	quota := &corev1.ResourceQuota{}
	for key, quantity := range hard {
		setQuantity(&quota.Spec.Hard, key, quantity)
	}
	return build(quota, corev1.SchemeGroupVersion.WithKind("ResourceQuota"), namespace, name, options)
}

func build[T Object](object T, kind schema.GroupVersionKind, namespace, name string, options []Option) T {
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	for _, option := range options {
		option(object)
	}
	return object
}

// podOf gives a pod's own metadata and spec, or those of a workload's template.
func podOf(object Object) (*metav1.ObjectMeta, *corev1.PodSpec) {
	var template *corev1.PodTemplateSpec
	switch o := object.(type) {
	case *corev1.Pod:
		return &o.ObjectMeta, &o.Spec
	case *appsv1.Deployment:
		template = &o.Spec.Template
	case *appsv1.ReplicaSet:
		template = &o.Spec.Template
	case *appsv1.StatefulSet:
		template = &o.Spec.Template
	case *appsv1.DaemonSet:
		template = &o.Spec.Template
	case *batchv1.Job:
		template = &o.Spec.Template
	case *batchv1.CronJob:
		template = &o.Spec.JobTemplate.Spec.Template
	default:
		panic(fmt.Sprintf("objects: %T has no pods", object))
	}
	return &template.ObjectMeta, &template.Spec
}

func with(pairs map[string]string, key, value string) map[string]string {
	if pairs == nil {
		pairs = map[string]string{}
	}
	pairs[key] = value
	return pairs
}

func setQuantity(list *corev1.ResourceList, name, quantity string) {
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	(*list)[corev1.ResourceName(name)] = resource.MustParse(quantity)
}
