package simulate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// Mutations is what admission did to a pod, found by holding the pod against its template.
type Mutations struct {
	view      *cluster.View
	namespace string
	// pod is the admitted one. written is its template, or nil for a bare pod.
	pod     *corev1.PodTemplateSpec
	written *corev1.PodSpec
	// templateContainers is by name.
	templateContainers map[string]*corev1.Container
	// autoscaler names the VerticalPodAutoscaler, and autoscaled has what it says that it set, by the container's name.
	autoscaler string
	autoscaled map[string]string

	// These are set where a webhook changed that part of the spec.
	NodeAffinity, PodAffinity, Spread, Scheduler bool
}

func newMutations(w *Workload, pod *corev1.PodTemplateSpec) *Mutations {
	m := &Mutations{view: w.View, namespace: w.Namespace, pod: pod}
	m.readAutoscaler()
	if w.Controller == nil {
		return m
	}
	m.written, m.templateContainers = &w.Template().Spec, map[string]*corev1.Container{}
	for _, container := range Containers(m.written) {
		m.templateContainers[container.Name] = container
	}
	// A DaemonSet's controller writes the node affinity itself, and the API server merges label keys into selectors.
	m.NodeAffinity = w.Kind() != cluster.KindDaemonSet &&
		!equality.Semantic.DeepEqual(fit.RequiredNodeAffinity(&pod.Spec), fit.RequiredNodeAffinity(m.written))
	m.PodAffinity = len(fit.RequiredPodTerms(&pod.Spec)) != len(fit.RequiredPodTerms(m.written))
	m.Spread = len(pod.Spec.TopologySpreadConstraints) != len(m.written.TopologySpreadConstraints)
	m.Scheduler = cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName) !=
		cmp.Or(m.written.SchedulerName, corev1.DefaultSchedulerName)
	return m
}

// Selector says what adds a key to the pod's nodeSelector. It is nil if only the template does.
func (m *Mutations) Selector(key string) *event.Admission {
	value, selects := m.pod.Spec.NodeSelector[key]
	if !selects {
		return nil
	}
	if added, found := classSelector(m.view, &m.pod.Spec)[key]; found && added == value {
		return &event.Admission{Kind: event.AdmissionRuntimeClass, Name: *m.pod.Spec.RuntimeClassName}
	}
	if selector, _ := m.view.Namespace(m.namespace).NodeSelector(); selector.Has(key) && selector[key] == value {
		return &event.Admission{Kind: event.AdmissionNamespace, Name: m.namespace}
	}
	if m.written != nil {
		if written, found := m.written.NodeSelector[key]; !found || written != value {
			return &event.Admission{Kind: event.AdmissionWebhook}
		}
	}
	return nil
}

func classSelector(view *cluster.View, spec *corev1.PodSpec) map[string]string {
	if class := runtimeClass(view, spec); class != nil && class.Scheduling != nil {
		return class.Scheduling.NodeSelector
	}
	return nil
}

// RequestOrigin says where a container's request came from. It is zero for one that somebody wrote.
type RequestOrigin struct {
	// By is nil if admission had no part in it.
	By *event.Admission
	// FromLimit means that the container has a limit and no request, so the limit is also the request.
	FromLimit bool
}

// Defaulted reports whether the request was only filled in, so that one in the template would replace it.
func (o RequestOrigin) Defaulted() bool {
	return o.FromLimit || o.By != nil && o.By.Kind == event.AdmissionLimitRange
}

// Imposed reports whether admission sets the request whatever the template says.
func (o RequestOrigin) Imposed() bool { return o.By != nil && !o.Defaulted() }

// vpaUpdates matches "Pod resources updated by NAME: container 0: cpu request, memory request; container 1: ".
var vpaUpdates = regexp.MustCompile(`^Pod resources updated by ([a-z0-9.-]{1,253}): `)

func (m *Mutations) readAutoscaler() {
	updates := m.pod.Annotations[cluster.AnnotationVPAUpdates]
	found := vpaUpdates.FindStringSubmatch(updates)
	if found == nil {
		return
	}
	m.autoscaler, m.autoscaled = found[1], map[string]string{}
	for entry := range strings.SplitSeq(updates[len(found[0]):], "; ") {
		number, set, _ := strings.Cut(strings.TrimPrefix(entry, "container "), ":")
		if at, err := strconv.Atoi(number); err == nil && at >= 0 && at < len(m.pod.Spec.Containers) {
			m.autoscaled[m.pod.Spec.Containers[at].Name] = set
		}
	}
}

// Request gives the origin of one request of one of the pod's containers.
func (m *Mutations) Request(container *corev1.Container, name corev1.ResourceName) RequestOrigin {
	by := func(kind event.AdmissionKind, name string) RequestOrigin {
		return RequestOrigin{By: &event.Admission{Kind: kind, Name: name}}
	}
	written := m.templateContainers[container.Name]
	if m.written != nil && written == nil {
		return by(event.AdmissionSidecar, container.Name)
	}
	request := cluster.NewAmount(name, container.Resources.Requests[name])
	equalIn := func(list corev1.ResourceList) (equal, found bool) {
		quantity, found := list[name]
		return found && cluster.NewAmount(name, quantity) == request, found
	}
	// A sidecar that was injected later can have moved the containers, so a request that was changed counts too.
	changed := false
	if written != nil {
		same, requested := equalIn(written.Resources.Requests)
		sameLimit, _ := equalIn(written.Resources.Limits)
		changed = !same && (requested || request.Value > 0 && !sameLimit && !m.limitRangerSet(container.Name, name))
	}
	if phrase := string(name) + " request"; strings.Contains(m.autoscaled[container.Name], phrase) ||
		changed && m.autoscaler != "" && strings.Contains(m.pod.Annotations[cluster.AnnotationVPAUpdates], phrase) {
		return by(event.AdmissionAutoscaler, m.autoscaler)
	}
	if written == nil {
		if m.limitRangerSet(container.Name, name) {
			return by(event.AdmissionLimitRange, m.limitRangeWith(request))
		}
		return RequestOrigin{}
	}
	sameRequest, requested := equalIn(written.Resources.Requests)
	sameLimit, _ := equalIn(written.Resources.Limits)
	switch {
	case sameRequest, !requested && request.Value == 0:
		return RequestOrigin{}
	case !requested && sameLimit:
		return RequestOrigin{FromLimit: true}
	case !requested && (m.limitRangerSet(container.Name, name) || m.limitRangeWith(request) != ""):
		return by(event.AdmissionLimitRange, m.limitRangeWith(request))
	default:
		return by(event.AdmissionWebhook, "")
	}
}

func (m *Mutations) limitRangerSet(container string, name corev1.ResourceName) bool {
	return setByLimitRanger(m.pod.Annotations, "request", container, name)
}

// setByLimitRanger reads the plugin's own record, such as "cpu, memory request for container app".
func setByLimitRanger(annotations map[string]string, field, container string, name corev1.ResourceName) bool {
	return slices.ContainsFunc(strings.Split(annotations[cluster.AnnotationLimitRanger], ";"), func(entry string) bool {
		resources, who, found := strings.Cut(entry, " "+field+" for ")
		return found && strings.Contains(resources, string(name)) && strings.HasSuffix(who, "container "+container)
	})
}

// limitRangeWith names the LimitRange whose default a request is, if there still is one.
func (m *Mutations) limitRangeWith(request cluster.Amount) string {
	for _, limitRange := range cluster.List[*cluster.LimitRange](m.view, cluster.KindLimitRange, m.namespace) {
		for _, item := range limitRange.Limits {
			if cluster.NewAmount(request.Name, item.DefaultRequest[request.Name]) == request {
				return limitRange.Name
			}
		}
	}
	return ""
}

// unexplained reports whether the pod differs from its template in a way that only an unknown webhook would explain.
func (m *Mutations) unexplained() bool {
	spec := &m.pod.Spec
	byWebhook := func(by *event.Admission) bool { return by != nil && by.Kind == event.AdmissionWebhook }
	for key := range withDefaults(spec.NodeSelector, m.written.NodeSelector) {
		if _, selects := spec.NodeSelector[key]; !selects || byWebhook(m.Selector(key)) {
			return true
		}
	}
	for _, container := range Containers(spec) {
		for name := range container.Resources.Requests {
			if byWebhook(m.Request(container, name).By) {
				return true
			}
		}
	}
	// Admission only ever appends tolerations.
	written := m.written.Tolerations
	return m.NodeAffinity || m.PodAffinity || m.Spread || m.Scheduler || len(spec.Tolerations) < len(written) ||
		len(written) > 0 && !equality.Semantic.DeepEqual(spec.Tolerations[:len(written)], written)
}

// reapply does to a changed spec what admission would do again. The view may be a changed one too.
func (m *Mutations) reapply(view *cluster.View, spec *corev1.PodSpec) {
	admitted := &m.pod.Spec
	if m.NodeAffinity || m.PodAffinity || m.Spread {
		admitted = admitted.DeepCopy()
	}
	namespaceSelector, _ := view.Namespace(m.namespace).NodeSelector()
	imposed := map[string]string{}
	for key, value := range admitted.NodeSelector {
		switch by := m.Selector(key); {
		case by == nil:
		case by.Kind == event.AdmissionWebhook:
			imposed[key] = value
		case by.Kind == event.AdmissionNamespace:
			imposed = withDefaults(imposed, namespaceSelector)
		default:
			imposed = withDefaults(imposed, classSelector(view, spec))
		}
	}
	if len(imposed) > 0 {
		spec.NodeSelector = withDefaults(imposed, spec.NodeSelector)
	}
	spec.InitContainers = m.reapplyTo(spec.InitContainers, admitted.InitContainers)
	spec.Containers = m.reapplyTo(spec.Containers, admitted.Containers)

	if m.NodeAffinity || m.PodAffinity {
		spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
		admitted.Affinity = cmp.Or(admitted.Affinity, &corev1.Affinity{})
	}
	if m.NodeAffinity {
		spec.Affinity.NodeAffinity = admitted.Affinity.NodeAffinity
	}
	if m.PodAffinity {
		spec.Affinity.PodAffinity, spec.Affinity.PodAntiAffinity = admitted.Affinity.PodAffinity, admitted.Affinity.PodAntiAffinity
	}
	if m.Spread {
		spec.TopologySpreadConstraints = admitted.TopologySpreadConstraints
	}
	if m.Scheduler {
		spec.SchedulerName = admitted.SchedulerName
	}
}

// reapplyTo puts back the injected containers, and the requests that an autoscaler or a webhook sets.
func (m *Mutations) reapplyTo(containers, admitted []corev1.Container) []corev1.Container {
	position := map[string]int{}
	for i := range containers {
		position[containers[i].Name] = i
	}
	for i := range admitted {
		from := &admitted[i]
		at, present := position[from.Name]
		if !present {
			if m.written != nil && m.templateContainers[from.Name] == nil {
				containers = append(containers, *from.DeepCopy())
			}
			continue
		}
		for name := range from.Resources.Requests {
			if m.Request(from, name).Imposed() {
				containers[at].Resources = *from.Resources.DeepCopy()
			}
		}
	}
	return containers
}
