package remedy

import (
	"encoding/json"
	"fmt"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// podFields is what a fix can change in a pod spec, and is empty where the fix changes nothing.
type podFields struct {
	InitContainers []containerFields            `json:"initContainers,omitempty"`
	Containers     []containerFields            `json:"containers,omitempty"`
	Resources      *corev1.ResourceRequirements `json:"resources,omitempty"`
	NodeSelector   map[string]string            `json:"nodeSelector,omitempty"`
	Affinity       *corev1.Affinity             `json:"affinity,omitempty"`
	Tolerations    []corev1.Toleration          `json:"tolerations,omitempty"`
	Spread         []json.RawMessage            `json:"topologySpreadConstraints,omitempty"`
	SchedulerName  string                       `json:"schedulerName,omitempty"`
	NodeName       string                       `json:"nodeName,omitempty"`
	ResourceClaims []corev1.PodResourceClaim    `json:"resourceClaims,omitempty"`
	// Admission fills in the last two from the class, and refuses a copy of a pod in which they differ from it.
	PriorityClassName string                   `json:"priorityClassName,omitempty"`
	Priority          *int32                   `json:"priority,omitempty"`
	PreemptionPolicy  *corev1.PreemptionPolicy `json:"preemptionPolicy,omitempty"`
}

// containerFields is an entry of a strategic merge patch.
type containerFields struct {
	Name      string `json:"name"`
	Resources struct {
		Requests amountFields `json:"requests,omitempty"`
		Limits   amountFields `json:"limits,omitempty"`
	} `json:"resources"`
}

// amountFields has nil for an amount that is to be removed.
type amountFields map[corev1.ResourceName]*resource.Quantity

type strategyFields struct {
	Type          string         `json:"type,omitempty"`
	RollingUpdate *rollingFields `json:"rollingUpdate,omitempty"`
}

type rollingFields struct {
	MaxSurge       *intstr.IntOrString `json:"maxSurge,omitempty"`
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
}

// patch is a change to one object, and its reverse.
type patch struct {
	body, undo json.RawMessage
	// shown is body without the directives that only a patch needs.
	shown json.RawMessage
	// strategic is needed to address containers by name. Otherwise a plain merge patch does, whose lists replace.
	strategic bool
}

func (p patch) empty() bool { return p.body == nil }

func (p patch) patchType() event.PatchType {
	if p.strategic {
		return event.PatchStrategic
	}
	return event.PatchMerge
}

func (p patch) yaml() string { return toYAML(p.shown) }

func toYAML(document json.RawMessage) string {
	if document == nil {
		return ""
	}
	text, err := yaml.JSONToYAML(document)
	if err != nil {
		return string(document)
	}
	return string(text)
}

// mergePatch gives the patch from one JSON object to another, both of which belong at a path.
func mergePatch(before, after json.RawMessage, path ...string) patch {
	body := must(jsonpatch.CreateMergePatch(before, after))
	if string(body) == "{}" {
		return patch{}
	}
	body = Nest(body, path...)
	return patch{body: body, shown: body, undo: Nest(must(jsonpatch.CreateMergePatch(after, before)), path...)}
}

// and joins two patches to the same object.
func (p patch) and(other patch) patch {
	if p.empty() {
		return other
	}
	if other.empty() {
		return p
	}
	join := func(a, b json.RawMessage) json.RawMessage { return must(jsonpatch.MergeMergePatches(a, b)) }
	return patch{join(p.body, other.body), join(p.undo, other.undo), join(p.shown, other.shown), p.strategic || other.strategic}
}

func must(document []byte, err error) json.RawMessage {
	if err != nil {
		panic(fmt.Sprintf("comparing JSON objects that were just encoded: %v", err))
	}
	return document
}

// specPath gives where a kind keeps its pod spec.
func specPath(kind string) []string {
	switch kind {
	case cluster.KindPod:
		return []string{"spec"}
	case cluster.KindCronJob:
		return []string{"spec", "jobTemplate", "spec", "template", "spec"}
	default:
		return []string{"spec", "template", "spec"}
	}
}

// specPatch gives a patch to a pod spec alone.
func specPatch(before, after *corev1.PodSpec, strategic bool) patch {
	from, to := changedFields(before, after), changedFields(after, before)
	p := mergePatch(Encode(from), Encode(to))
	p.strategic = strategic || len(to.Containers)+len(to.InitContainers) > 0
	if p.strategic && to.Spread != nil {
		// A strategic patch would merge the constraints by topology key, which need not be unique.
		replace := json.RawMessage(`{"$patch":"replace"}`)
		from.Spread, to.Spread = append(from.Spread, replace), append(to.Spread, replace)
		directed := mergePatch(Encode(from), Encode(to))
		p.body, p.undo = directed.body, directed.undo
	}
	return p
}

// at gives the patch for an object that has the patched one at a path.
func (p patch) at(path []string) patch {
	if p.empty() {
		return p
	}
	return patch{Nest(p.body, path...), Nest(p.undo, path...), Nest(p.shown, path...), p.strategic}
}

// changedFields gives those of a spec's fields that are different in another.
func changedFields(spec, other *corev1.PodSpec) podFields {
	fields := podFields{
		InitContainers: changedContainers(spec.InitContainers, other.InitContainers),
		Containers:     changedContainers(spec.Containers, other.Containers),
		Resources:      spec.Resources, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity,
		Tolerations: spec.Tolerations, SchedulerName: spec.SchedulerName, NodeName: spec.NodeName, ResourceClaims: spec.ResourceClaims,
		PriorityClassName: spec.PriorityClassName, Priority: spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
	}
	if !equality.Semantic.DeepEqual(spec.TopologySpreadConstraints, other.TopologySpreadConstraints) {
		for _, constraint := range spec.TopologySpreadConstraints {
			fields.Spread = append(fields.Spread, Encode(constraint))
		}
	}
	return fields
}

func changedContainers(containers, others []corev1.Container) []containerFields {
	var changed []containerFields
	for i := range containers {
		own, other := containers[i].Resources, others[i].Resources
		entry := containerFields{Name: containers[i].Name}
		entry.Resources.Requests = changedAmounts(own.Requests, other.Requests)
		entry.Resources.Limits = changedAmounts(own.Limits, other.Limits)
		if len(entry.Resources.Requests)+len(entry.Resources.Limits) > 0 {
			changed = append(changed, entry)
		}
	}
	return changed
}

func changedAmounts(own, other corev1.ResourceList) amountFields {
	changed := amountFields{}
	for name := range other {
		if _, set := own[name]; !set {
			changed[name] = nil
		}
	}
	for name, quantity := range own {
		if there, set := other[name]; !set || !quantity.Equal(there) {
			changed[name] = &quantity
		}
	}
	return changed
}

func strategyPatch(before, after *cluster.Rollout) patch {
	fields := func(rollout *cluster.Rollout) json.RawMessage {
		strategy := strategyFields{Type: rollout.Strategy}
		if rollout.MaxSurge != nil || rollout.MaxUnavailable != nil {
			strategy.RollingUpdate = &rollingFields{rollout.MaxSurge, rollout.MaxUnavailable}
		}
		return Encode(strategy)
	}
	return mergePatch(fields(before), fields(after), "spec", "strategy")
}

// withoutDefaultTolerations leaves what a pod's author wrote. The API server adds the rest to every new pod.
func withoutDefaultTolerations(tolerations []corev1.Toleration) []corev1.Toleration {
	return slices.DeleteFunc(tolerations, func(t corev1.Toleration) bool {
		return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) &&
			t.TolerationSeconds != nil && *t.TolerationSeconds == 300
	})
}
