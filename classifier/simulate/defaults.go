package simulate

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// setsDefaults reports whether admission adds to a pod from objects of a kind.
func setsDefaults(kind string) bool {
	return kind == cluster.KindLimitRange || kind == cluster.KindPriorityClass || kind == cluster.KindRuntimeClass ||
		kind == cluster.KindNamespace
}

// setDefaults fills in what the API server and its built-in admission plugins add to a new pod.
func setDefaults(view *cluster.View, pod *corev1.Pod) {
	spec := &pod.Spec
	requested := corev1.ResourceList{}
	limitRanges := cluster.List[*cluster.LimitRange](view, cluster.KindLimitRange, pod.Namespace)
	for _, container := range Containers(spec) {
		resources := &container.Resources
		resources.Requests = withDefaults(resources.Requests, resources.Limits)
		maps.Copy(requested, resources.Requests)
		for _, limitRange := range limitRanges {
			for _, item := range limitRange.Limits {
				if item.Type == corev1.LimitTypeContainer {
					resources.Limits = withDefaults(resources.Limits, item.Default)
					resources.Requests = withDefaults(resources.Requests, item.DefaultRequest)
				}
			}
		}
	}
	if spec.Resources != nil {
		// A pod-level limit becomes the request only for a resource that no container requests.
		limits := maps.Clone(spec.Resources.Limits)
		maps.DeleteFunc(limits, func(name corev1.ResourceName, _ resource.Quantity) bool {
			_, byContainers := requested[name]
			return byContainers
		})
		spec.Resources.Requests = withDefaults(spec.Resources.Requests, limits)
	}
	setPriority(view, spec)
	addRuntimeClass(spec, runtimeClass(view, spec))
	tolerate(spec, corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
}

func setPriority(view *cluster.View, spec *corev1.PodSpec) {
	for _, class := range cluster.List[*cluster.PriorityClass](view, cluster.KindPriorityClass, "") {
		if class.Name == spec.PriorityClassName || class.Default && spec.PriorityClassName == "" {
			spec.PriorityClassName, spec.Priority = class.Name, &class.Value
			if class.NeverPreempts {
				spec.PreemptionPolicy = new(corev1.PreemptNever)
			}
		}
	}
}

// Containers gives a spec's init containers and then the others, for changing in place.
func Containers(spec *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func withDefaults[M ~map[K]V, K comparable, V any](given, defaults M) M {
	if len(defaults) == 0 {
		return given
	}
	merged := maps.Clone(defaults)
	maps.Copy(merged, given)
	return merged
}

// runtimeClass gives the class that a spec names, or nil.
func runtimeClass(view *cluster.View, spec *corev1.PodSpec) *cluster.RuntimeClass {
	if spec.RuntimeClassName == nil {
		return nil
	}
	return cluster.Find[*cluster.RuntimeClass](view, cluster.Key{Kind: cluster.KindRuntimeClass, Name: *spec.RuntimeClassName})
}

func addRuntimeClass(spec *corev1.PodSpec, class *cluster.RuntimeClass) {
	if class == nil {
		return
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		spec.NodeSelector = withDefaults(spec.NodeSelector, class.Scheduling.NodeSelector)
		spec.Tolerations = append(spec.Tolerations, class.Scheduling.Tolerations...)
	}
}

func tolerate(spec *corev1.PodSpec, effect corev1.TaintEffect, keys ...string) {
	spec.Tolerations = slices.Grow(spec.Tolerations, len(keys))
	for _, key := range keys {
		toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
		spec.Tolerations = append(spec.Tolerations, toleration)
	}
}

// setDaemonFields gives a pod the tolerations that the DaemonSet controller adds, and the node affinity of its template
// in place of the one that pins it to a node.
func setDaemonFields(pod *corev1.Pod, template *corev1.PodTemplateSpec) {
	spec := &pod.Spec
	tolerate(spec, corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure,
		corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		tolerate(spec, corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	if fit.RequiredNodeAffinity(spec) != nil {
		spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = fit.RequiredNodeAffinity(&template.Spec)
	}
}

// pinned gives a copy of a DaemonSet's pod spec with the affinity for one node that its controller writes.
func pinned(spec *corev1.PodSpec, node string) *corev1.PodSpec {
	spec = spec.DeepCopy()
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}}
	return spec
}

func setRevision(pod *corev1.Pod, label, revision string) {
	pod.Labels = withDefaults(map[string]string{label: revision}, pod.Labels)
}

// mergeLabelKeys writes matchLabelKeys and mismatchLabelKeys into their selectors, in place of any earlier values.
func mergeLabelKeys(pod *corev1.Pod) {
	merge := func(selector *metav1.LabelSelector, keys []string, operator metav1.LabelSelectorOperator) {
		if selector == nil || len(keys) == 0 {
			return
		}
		var added []metav1.LabelSelectorRequirement
		merged := map[string]bool{}
		for _, key := range keys {
			if value, labelled := pod.Labels[key]; labelled && !merged[key] {
				merged[key] = true
				added = append(added, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
		kept := slices.DeleteFunc(selector.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool {
			return merged[e.Key] && e.Operator == operator
		})
		selector.MatchExpressions = slices.Concat(kept, added)
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		merge(constraint.LabelSelector, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn)
	}
	for _, term := range fit.RequiredPodTerms(&pod.Spec) {
		merge(term.LabelSelector, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		merge(term.LabelSelector, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}
