package cluster

import (
	"fmt"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Spec is the part of a pod or a pod template that bears on scheduling. It is kept encoded, once for all who
// share it, so two Specs are == exactly when they are alike. The zero Spec means that none is known.
type Spec struct{ encoded unique.Handle[string] }

// NewSpec trims and encodes a pod's, or a template's, metadata and spec.
func NewSpec(meta *metav1.ObjectMeta, spec *corev1.PodSpec) Spec {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels, Annotations: keptAnnotations(meta.Annotations).Map()},
		Spec:       TrimPodSpec(spec),
	}
	encoded, err := template.Marshal()
	if err != nil {
		panic(fmt.Sprintf("encoding a pod template, which has no field that can fail: %v", err))
	}
	return Spec{unique.Make(string(encoded))}
}

// IsZero reports whether no spec is known.
func (s Spec) IsZero() bool { return s == Spec{} }

// SchedulesLike reports whether two specs differ at most in their labels and annotations.
func (s Spec) SchedulesLike(other Spec) bool {
	return s == other || !s.IsZero() && !other.IsZero() && equality.Semantic.DeepEqual(s.Template().Spec, other.Template().Spec)
}

// Size gives the bytes that Template decodes.
func (s Spec) Size() int {
	if s.IsZero() {
		return 0
	}
	return len(s.encoded.Value())
}

// Template decodes a copy that the caller may change. It is nil for the zero Spec.
func (s Spec) Template() *corev1.PodTemplateSpec {
	if s.IsZero() {
		return nil
	}
	var template corev1.PodTemplateSpec
	if err := template.Unmarshal([]byte(s.encoded.Value())); err != nil {
		panic(fmt.Sprintf("decoding a pod template that NewSpec encoded: %v", err))
	}
	return &template
}

// TrimPodSpec keeps what bears on scheduling, and so no image, argument or environment value. Containers,
// tolerations and constraints keep their positions, as patches address them by index. The result shares
// memory with spec.
func TrimPodSpec(spec *corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		InitContainers:            trimContainers(spec.InitContainers, spec.HostNetwork),
		Containers:                trimContainers(spec.Containers, spec.HostNetwork),
		Volumes:                   trimVolumes(spec.Volumes),
		Resources:                 spec.Resources,
		Overhead:                  spec.Overhead,
		ResourceClaims:            spec.ResourceClaims,
		NodeName:                  spec.NodeName,
		NodeSelector:              spec.NodeSelector,
		Affinity:                  spec.Affinity,
		Tolerations:               spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints,
		RestartPolicy:             spec.RestartPolicy,
		HostNetwork:               spec.HostNetwork,
		SchedulerName:             spec.SchedulerName,
		SchedulingGates:           spec.SchedulingGates,
		SchedulingGroup:           spec.SchedulingGroup,
		PriorityClassName:         spec.PriorityClassName,
		Priority:                  spec.Priority,
		PreemptionPolicy:          spec.PreemptionPolicy,
		RuntimeClassName:          spec.RuntimeClassName,
		ActiveDeadlineSeconds:     spec.ActiveDeadlineSeconds,
	}
}

func trimContainers(containers []corev1.Container, hostNetwork bool) []corev1.Container {
	var trimmed []corev1.Container
	for i := range containers {
		from := &containers[i]
		to := corev1.Container{Name: from.Name, Resources: from.Resources, RestartPolicy: from.RestartPolicy}
		for _, port := range from.Ports {
			if port.HostPort > 0 || hostNetwork {
				to.Ports = append(to.Ports, port)
			}
		}
		trimmed = append(trimmed, to)
	}
	return trimmed
}

func trimVolumes(volumes []corev1.Volume) []corev1.Volume {
	var trimmed []corev1.Volume
	for i := range volumes {
		from := &volumes[i]
		to := corev1.Volume{Name: from.Name}
		switch {
		case from.PersistentVolumeClaim != nil:
			to.PersistentVolumeClaim = from.PersistentVolumeClaim
		case from.Ephemeral != nil && from.Ephemeral.VolumeClaimTemplate != nil:
			to.Ephemeral = &corev1.EphemeralVolumeSource{
				VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: from.Ephemeral.VolumeClaimTemplate.Spec},
			}
		default:
			continue
		}
		trimmed = append(trimmed, to)
	}
	return trimmed
}
