package differential

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	volumehelper "k8s.io/component-helpers/storage/volume"
)

const controlPlaneRole = "node-role.kubernetes.io/control-plane"

// tenant is a pod with its bound volumes. It works out the pod's home from whole objects and shares no code with the
// classifier, so that each checks the other. It knows only the taints and labels that the cases have.
type tenant struct {
	pod     *corev1.Pod
	volumes []*corev1.PersistentVolume
	// admitted is false where the pod is only a template, whose requests admission has yet to fill in.
	admitted bool
	// choices has, for each claim that waits for the pod, the free volumes that would do.
	choices [][]*corev1.PersistentVolume
	// zones are where its class makes volumes, and equipped the nodes with its devices. Nil allows any.
	zones    []string
	equipped map[string]bool
}

// home gives the nodes that the pod belongs on or, when there are none, its candidates.
func (t tenant) home(nodes []*corev1.Node) (home []*corev1.Node, candidates bool) {
	eligible := filter(nodes, func(node *corev1.Node) bool { return t.asksFor(node) && t.reaches(node) })
	if home = filter(eligible, t.belongsOn); len(home) > 0 {
		return home, false
	}
	openElsewhere := func(node *corev1.Node) bool { return t.asksFor(node) && t.belongsOn(node) }
	if t.choices == nil && t.zones == nil && !slices.ContainsFunc(t.volumes, isLocal) && slices.ContainsFunc(nodes, openElsewhere) {
		return nil, false
	}
	// A pod asks for the control plane only by leaving no other node.
	if workers := filter(eligible, isWorker); len(workers) > 0 {
		return workers, true
	}
	return eligible, true
}

func isWorker(node *corev1.Node) bool {
	_, controlPlane := node.Labels[controlPlaneRole]
	return !controlPlane
}

// asksFor goes by the selector, the node affinity and the devices.
func (t tenant) asksFor(node *corev1.Node) bool {
	for name := range t.requests() {
		if _, has := node.Status.Allocatable[name]; !has {
			return false
		}
	}
	return selects(&t.pod.Spec, node) && (t.equipped == nil || t.equipped[node.Name])
}

func selects(spec *corev1.PodSpec, node *corev1.Node) bool {
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec}).Match(node) // A bad term matches no node.
	return matches
}

func (t tenant) requests() corev1.ResourceList {
	return resourcehelper.PodRequests(t.pod, resourcehelper.PodResourcesOptions{})
}

func (t tenant) reaches(node *corev1.Node) bool {
	for _, free := range t.choices {
		if !slices.ContainsFunc(free, func(v *corev1.PersistentVolume) bool { return volumehelper.CheckNodeAffinity(v, node.Labels) == nil }) {
			return false
		}
	}
	// Each claim takes a volume of its own.
	if len(sets.New(reachable(slices.Concat(t.choices...), node)...)) < len(t.choices) {
		return false
	}
	zone, beta := node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelFailureDomainBetaZone]
	if t.zones != nil && !slices.Contains(t.zones, zone) {
		return false
	}
	for _, volume := range t.volumes {
		if volumehelper.CheckNodeAffinity(volume, node.Labels) != nil {
			return false
		}
		// A volume's zone label holds only against a node that has one.
		for key, have := range map[string]string{corev1.LabelTopologyZone: zone, corev1.LabelFailureDomainBetaZone: cmp.Or(beta, zone)} {
			if want := volume.Labels[key]; want != "" && zone+beta != "" && !slices.Contains(strings.Split(want, "__"), have) {
				return false
			}
		}
	}
	return true
}

// reachable gives the volumes that one of the nodes can mount.
func reachable(volumes []*corev1.PersistentVolume, nodes ...*corev1.Node) []*corev1.PersistentVolume {
	return filter(volumes, func(volume *corev1.PersistentVolume) bool {
		return slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return volumehelper.CheckNodeAffinity(volume, node.Labels) == nil })
	})
}

func (t tenant) belongsOn(node *corev1.Node) bool {
	if !isWorker(node) {
		return false
	}
	reserving := reservations(node)
	return slices.ContainsFunc(reserving, func(taint corev1.Taint) bool { return taint.Value == t.pod.Namespace }) ||
		!slices.ContainsFunc(reserving, func(taint corev1.Taint) bool { return !t.nearlyTolerates(taint) })
}

// nearlyTolerates allows for a wrong effect, a value that one side lacks, the wrong case and a missing letter.
func (t tenant) nearlyTolerates(taint corev1.Taint) bool {
	values := []string{"", taint.Value}
	for i := range taint.Value {
		values = append(values, taint.Value[:i]+taint.Value[i+1:])
	}
	return slices.ContainsFunc(t.pod.Spec.Tolerations, func(one corev1.Toleration) bool {
		return one.Key == taint.Key && (taint.Value == "" || slices.Contains(values, strings.ToLower(one.Value)))
	})
}

// surely leaves out the nodes that are home only by a near miss, where another pool's taint has the same key.
func (t tenant) surely(home, nodes []*corev1.Node) []*corev1.Node {
	ambiguous := func(taint corev1.Taint) bool {
		meant := slices.ContainsFunc(t.pod.Spec.Tolerations, func(one corev1.Toleration) bool {
			return one.Key == taint.Key && (one.Value == taint.Value || one.Value == "" && one.Effect == taint.Effect)
		})
		return !meant && slices.ContainsFunc(nodes, func(other *corev1.Node) bool {
			return slices.ContainsFunc(other.Spec.Taints, func(o corev1.Taint) bool { return o.Key == taint.Key && o.Value != taint.Value })
		})
	}
	return filter(home, func(node *corev1.Node) bool { return !slices.ContainsFunc(reservations(node), ambiguous) })
}

// fitsEmpty reports whether a node could hold the pod if it had no other.
func (t tenant) fitsEmpty(node *corev1.Node) bool {
	for name, request := range t.requests() {
		if request.Cmp(node.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return true
}

// tied reports whether the pod or a volume names its node.
func (t tenant) tied() bool {
	terms := requiredTerms(&t.pod.Spec)
	open := func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchFields, func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn })
	}
	return t.pod.Spec.NodeSelector[corev1.LabelHostname] != "" || slices.ContainsFunc(t.volumes, isLocal) ||
		len(terms) > 0 && !slices.ContainsFunc(terms, open)
}

func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

func isLocal(volume *corev1.PersistentVolume) bool {
	affinity := volume.Spec.NodeAffinity
	return affinity != nil && affinity.Required.NodeSelectorTerms[0].MatchExpressions[0].Key == corev1.LabelHostname
}

// lasting is false for a taint that reports a condition or a life cycle.
func lasting(key string) bool {
	return !strings.HasPrefix(key, "node.kubernetes.io/") && key != scaleDownTaint
}

// reservations gives the lasting taints that keep pods off a node.
func reservations(node *corev1.Node) []corev1.Taint {
	return filter(node.Spec.Taints, func(taint corev1.Taint) bool {
		return lasting(taint.Key) && taint.Effect != corev1.TaintEffectPreferNoSchedule
	})
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}
