package objects

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// PriorityClass gives a class that preempts.
func PriorityClass(name string, value int32, options ...Option) *schedulingv1.PriorityClass {
	return build(&schedulingv1.PriorityClass{Value: value}, schedulingv1.SchemeGroupVersion.WithKind("PriorityClass"), "", name, options)
}

// Priority gives a pod a class, as admission would.
func Priority(class *schedulingv1.PriorityClass) Option {
	return PodSpec(func(s *corev1.PodSpec) {
		s.PriorityClassName, s.Priority, s.PreemptionPolicy = class.Name, &class.Value, class.PreemptionPolicy
	})
}

// DisruptionBudget gives one that allows no disruption of an app's pods.
func DisruptionBudget(namespace, name, app string) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{Spec: policyv1.PodDisruptionBudgetSpec{
		MaxUnavailable: new(intstr.FromInt32(0)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}},
	}}
	return build(budget, policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), namespace, name, nil)
}
