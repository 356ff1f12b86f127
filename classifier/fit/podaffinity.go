package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// podAffinity is the scheduler's InterPodAffinity.
type podAffinity struct {
	snapshot *Snapshot
	pod      Pod
	// wanted is the pod's affinity. Only a pod that matches all of its terms counts for any.
	wanted []*term
	// avoided is the pod's anti-affinity.
	avoided []*term
	// existing is the existing pods' anti-affinity against this one. It has an entry for each topology key, sorted.
	existing []*domains
	// matchingTerms caches, for each PodInfo with anti-affinity, its terms that match the pod.
	matchingTerms map[*cluster.PodInfo][]*corev1.PodAffinityTerm
	wantsSelf     bool
	// anyDomain is set while an Exposure looks for nodes.
	anyDomain bool
}

// domains counts pods by the value of one node label. A domain without pods has no entry.
type domains struct {
	topologyKey string
	topology    *cluster.NodeLabel
	pods        map[string]int
	failure     *Failure
}

type term struct {
	*domains
	podMatcher
}

func newDomains(view *cluster.View, from *corev1.PodAffinityTerm, reason schedmsg.Reason) *domains {
	return &domains{
		topologyKey: from.TopologyKey, topology: view.NodeLabel(from.TopologyKey), pods: map[string]int{},
		failure: &Failure{
			Filter: FilterPodAffinity, Cause: event.CausePodAffinity, Reason: reason, Subject: from.TopologyKey, Term: from,
		},
	}
}

func newPodAffinity(in *sharedInput) checker {
	snapshot, pod := in.snapshot, in.pod
	a := &podAffinity{snapshot: snapshot, pod: pod, matchingTerms: map[*cluster.PodInfo][]*corev1.PodAffinityTerm{}}
	newTerms := func(from []corev1.PodAffinityTerm, reason schedmsg.Reason) (terms []*term) {
		for i := range from {
			if !snapshot.budget.Exhausted() {
				terms = append(terms, &term{
					newDomains(snapshot.view, &from[i], reason), newPodMatcher(snapshot, &from[i], pod.Namespace),
				})
			}
		}
		return terms
	}
	if rules := pod.Spec.Affinity; rules != nil && rules.PodAffinity != nil {
		a.wanted = newTerms(rules.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, schedmsg.ReasonPodAffinity)
	}
	a.avoided = newTerms(pod.AntiAffinity, schedmsg.ReasonPodAntiAffinity)

	for _, t := range a.wanted {
		for other := range snapshot.placed(t.candidates(), a.wants) {
			a.tally(t.domains, other, 1)
		}
	}
	for _, t := range a.avoided {
		for other := range snapshot.placed(t.candidates(), t.matches) {
			a.tally(t.domains, other, 1)
		}
	}
	avoidsPod := func(other *cluster.PodInfo) bool { return a.termsAgainstPod(other) != nil }
	for other := range snapshot.placed(snapshot.view.ReplicaGroupsWithAntiAffinity(pod.Namespace), avoidsPod) {
		a.tallyExisting(other, 1)
	}
	a.wantsSelf = a.wants(pod.PodInfo)
	// Even a pod without terms has to count, as a pod that is added later may have anti-affinity against it.
	snapshot.counters = append(snapshot.counters, a)
	return a
}

func (a *podAffinity) wants(pod *cluster.PodInfo) bool {
	return len(a.wanted) > 0 && !slices.ContainsFunc(a.wanted, func(t *term) bool { return !t.matches(pod) })
}

// termsAgainstPod gives those of another pod's anti-affinity terms that match the evaluated pod.
func (a *podAffinity) termsAgainstPod(other *cluster.PodInfo) []*corev1.PodAffinityTerm {
	terms, known := a.matchingTerms[other]
	if known {
		return terms
	}
	for i := range other.AntiAffinity {
		from := &other.AntiAffinity[i]
		if a.mayMatch(from.LabelSelector) && a.snapshot.budget.Spend(stepsPerPod+from.Size()*StepsPerSpecByte) &&
			newPodMatcher(a.snapshot, from, other.Namespace).matches(a.pod.PodInfo) {
			terms = append(terms, from)
		}
	}
	if terms != nil {
		a.matchingTerms[other] = terms
	}
	return terms
}

// mayMatch checks matchLabels alone, which saves parsing the many selectors that are about another app.
func (a *podAffinity) mayMatch(selector *metav1.LabelSelector) bool {
	podLabels := a.pod.Labels
	if !a.snapshot.budget.Spend(stepsPerMatch) || selector == nil ||
		!a.snapshot.budget.Spend(len(selector.MatchLabels)*(1+len(podLabels)/scannedPerStep)) {
		return false
	}
	for key, value := range selector.MatchLabels {
		if podLabels.Get(key) != value {
			return false
		}
	}
	return true
}

func (a *podAffinity) tally(d *domains, pod *cluster.Pod, delta int) {
	a.snapshot.budget.Spend(stepsPerMatch)
	domain, labelled := d.topology.Of(a.snapshot.Node(pod.Node))
	if !labelled {
		return
	}
	d.pods[domain] += delta
	if d.pods[domain] == 0 {
		delete(d.pods, domain)
	}
	if delta > 0 {
		d.failure.noteBlockingPod(pod, a.pod.Namespace)
	}
}

func (a *podAffinity) tallyExisting(pod *cluster.Pod, delta int) {
	for _, from := range a.termsAgainstPod(pod.PodInfo) {
		at, known := slices.BinarySearchFunc(a.existing, from.TopologyKey, func(d *domains, key string) int {
			return strings.Compare(d.topologyKey, key)
		})
		if !known {
			indexSteps := len(a.snapshot.nodes)*stepsPerIndexed + len(a.existing)/scannedPerStep
			if len(a.existing) >= cachedLabelKeys && !a.snapshot.budget.Spend(indexSteps) {
				return
			}
			a.existing = slices.Insert(a.existing, at,
				newDomains(a.snapshot.view, from, schedmsg.ReasonExistingAntiAffinity))
		}
		d := a.existing[at]
		a.tally(d, pod, delta)
		if d.failure.BlockingPod == pod {
			d.failure.Term = from
		}
	}
}

// count implements counter.
func (a *podAffinity) count(pod *cluster.Pod, delta int) {
	if a.wants(pod.PodInfo) {
		for _, t := range a.wanted {
			a.tally(t.domains, pod, delta)
		}
	}
	for _, t := range a.avoided {
		if t.matches(pod.PodInfo) {
			a.tally(t.domains, pod, delta)
		}
	}
	a.tallyExisting(pod, delta)
}

// isFirstOfItsGroup reports whether the pod is the first of a set that wants to be together, and so may go anywhere.
func (a *podAffinity) isFirstOfItsGroup() bool {
	return a.wantsSelf && a.lacksAnchor()
}

// lacksAnchor reports whether the pod has an affinity, and no pod on a node meets it.
func (a *podAffinity) lacksAnchor() bool {
	return len(a.wanted) > 0 && !slices.ContainsFunc(a.wanted, func(t *term) bool { return len(t.pods) > 0 })
}

// wantedDomain is equal for nodes that are in one domain of every term of the pod's affinity.
func (a *podAffinity) wantedDomain(node *cluster.NodeInfo) string {
	domain, _ := a.wanted[0].topology.Of(node)
	for _, t := range a.wanted[1:] {
		value, _ := t.topology.Of(node)
		domain += "\x00" + value
	}
	return domain
}

func (a *podAffinity) skip() bool { return len(a.wanted)+len(a.avoided)+len(a.existing) == 0 }

func (a *podAffinity) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	if !a.snapshot.budget.Spend(len(a.existing)*stepsPerMatch + len(a.existing)*len(a.avoided)/scannedPerStep) {
		return out
	}
	anywhere := a.anyDomain || a.isFirstOfItsGroup()
	for _, t := range a.wanted {
		if domain, labelled := t.topology.Of(node); !labelled || t.pods[domain] == 0 && !anywhere {
			out = append(out, t.failure)
		}
	}
	for _, t := range a.avoided {
		if t.occupied(node) {
			out = append(out, t.failure)
		}
	}
	for _, d := range a.existing {
		// Replicas keep each other away by the same rule from both sides, which is reported once.
		if d.occupied(node) && !slices.ContainsFunc(a.avoided, func(t *term) bool {
			return t.topologyKey == d.topologyKey && t.occupied(node)
		}) {
			out = append(out, d.failure)
		}
	}
	return out
}

func (d *domains) occupied(node *cluster.NodeInfo) bool {
	domain, labelled := d.topology.Of(node)
	return labelled && d.pods[domain] > 0
}

// NarrowAntiAffinity gives a failure of existing pods' anti-affinity whose BlockingPod keeps the evaluated pod off one
// of the given nodes. The failure's own BlockingPod may be in none of their domains.
func (e *Evaluator) NarrowAntiAffinity(failure *Failure, nodes []*cluster.NodeInfo) *Failure {
	snapshot, a := e.snapshot, e.filters.affinity
	topology := snapshot.view.NodeLabel(failure.Subject)
	domains := topology.Count(nodes)
	narrowed := *failure
	narrowed.BlockingPod = nil
	avoidsPod := func(other *cluster.PodInfo) bool { return a.matchingTerms[other] != nil }
	for pod := range snapshot.placed(snapshot.view.ReplicaGroupsWithAntiAffinity(e.Pod.Namespace), avoidsPod) {
		if domain, labelled := topology.Of(snapshot.Node(pod.Node)); !labelled || domains[domain] == 0 {
			continue
		}
		snapshot.budget.Spend(len(a.matchingTerms[pod.PodInfo]))
		for _, term := range a.matchingTerms[pod.PodInfo] {
			if term.TopologyKey != failure.Subject {
				continue
			}
			narrowed.noteBlockingPod(pod, e.Pod.Namespace)
			if narrowed.BlockingPod == pod {
				narrowed.Term = term
			}
		}
	}
	if narrowed.BlockingPod == nil || snapshot.budget.Exhausted() {
		return failure
	}
	return &narrowed
}

// RequiredPodTerms gives the required terms of a spec's pod affinity and anti-affinity.
func RequiredPodTerms(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	var terms []corev1.PodAffinityTerm
	if spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		terms = append(terms, spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		terms = append(terms, spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	return terms
}
