package whatif

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/contest"
	"github.com/unpend/unpend/classifier/simulate"
)

// aftermath is a cluster that pods have left, with the replacements that are yet to get nodes.
type aftermath struct {
	view         *cluster.View
	replacements *replacements
	batches      []*batch
	// refused are the replacements that the API server would not accept.
	refused []*batch
	lost    []LostPod
	// sudden means that all the old pods go at one stroke.
	sudden bool
	// eventual means that they go at some later time, when pods that are unready now need not be.
	eventual bool
}

// batch is like pods that need a node. It is not changed once it is made.
type batch struct {
	key  cluster.WorkloadKey
	pod  fit.Pod
	spec cluster.Spec
	// pods are those that are replaced. A replacement goes by the name of the old one.
	pods []*cluster.Pod
	// waiting marks pods that were Pending already. They compete, and what becomes of them is not reported.
	waiting bool
}

// replacements remembers what replicas are replaced with, from one scenario to the next.
type replacements struct {
	view  *cluster.View
	known map[likeness]*simulate.Replacement
}

// likeness is equal for replicas.
type likeness struct {
	info *cluster.PodInfo
	spec cluster.Spec
}

func (r *replacements) of(pod *cluster.Pod) *simulate.Replacement {
	like := likeness{pod.PodInfo, pod.Spec}
	found := r.known[like]
	if found == nil {
		// A StatefulSet's pod has no replica, and there may be very many.
		if found = simulate.Replace(r.view, pod); pod.Owner.Kind != cluster.KindStatefulSet {
			r.known[like] = found
		}
	}
	return found
}

func (a *aftermath) fork() *aftermath {
	return &aftermath{a.view.Overlay(), a.replacements, slices.Clip(a.batches), slices.Clip(a.refused), slices.Clip(a.lost), a.sudden, a.eventual}
}

func byName(a, b *cluster.Pod) int {
	if a.Namespace != b.Namespace {
		return strings.Compare(a.Namespace, b.Namespace)
	}
	return strings.Compare(a.Name, b.Name)
}

// alike groups pods into replicas, in the order of their names.
func alike(pods []*cluster.Pod) (groups [][]*cluster.Pod) {
	positions := map[likeness]int{}
	for _, pod := range slices.SortedFunc(slices.Values(pods), byName) {
		at, known := positions[likeness{pod.PodInfo, pod.Spec}]
		if !known {
			at, groups = len(groups), append(groups, nil)
			positions[likeness{pod.PodInfo, pod.Spec}] = at
		}
		groups[at] = append(groups[at], pod)
	}
	return groups
}

// evict deletes pods, and has their controllers replace them. It gives the new batches.
func (a *aftermath) evict(pods []*cluster.Pod) []*batch {
	before, editor := len(a.batches), simulate.NewEditor(a.view, new(fit.Budget))
	for _, pod := range pods {
		editor.Delete(pod.Key())
	}
	a.freeDevices(pods)
	failures := map[*cluster.Owner]int32{}
	for _, group := range alike(slices.DeleteFunc(slices.Clone(pods), func(pod *cluster.Pod) bool { return pod.Deleting })) {
		owner := a.view.Controller(group[0].Namespace, group[0].Owner)
		if owner != nil && owner.Deleting {
			continue
		}
		next := a.replacements.of(group[0])
		failures[owner] += int32(len(group))
		if why := a.whyLost(group[0], owner, next, failures[owner]); why != "" {
			a.lose(why, group...)
			continue
		}
		a.renewEphemeralClaims(group[0].Name, next)
		a.create(next, group)
	}
	return a.batches[before:]
}

func (a *aftermath) lose(why string, pods ...*cluster.Pod) {
	for _, pod := range pods {
		a.lost = append(a.lost, LostPod{Namespace: pod.Namespace, Name: pod.Name, Node: pod.Node, Why: why, pod: pod})
	}
}

// create takes replacements through admission.
func (a *aftermath) create(next *simulate.Replacement, old []*cluster.Pod) {
	key, _ := a.replacements.view.WorkloadOf(old[0])
	admitted, _ := next.Admit(a.view, len(old))
	if admitted > 0 {
		a.batches = append(a.batches, &batch{key: key, pod: next.Pod, spec: next.Encoded, pods: old[:admitted]})
	}
	if admitted < len(old) {
		a.refused = append(a.refused, &batch{key: key, pod: next.Pod, spec: next.Encoded, pods: old[admitted:]})
	}
}

// whyLost is empty if the pod's controller gives the scheduler a replacement.
func (a *aftermath) whyLost(pod *cluster.Pod, owner *cluster.Owner, next *simulate.Replacement, failures int32) string {
	switch {
	case pod.Owner.Kind == "":
		return "it has no controller"
	case next.NodeName != "":
		return "its template has nodeName: " + next.NodeName + ", so no other node gets its replacement"
	case owner == nil:
		return ""
	case owner.Kind == cluster.KindJob && failures > owner.Retries:
		return "its Job has no retry left, and fails"
	case owner.Kind == cluster.KindStatefulSet && !owner.Rollout.Parallel && !a.eventual:
		for _, other := range a.view.Workload(cluster.WorkloadKey(owner.Key())).Pods {
			// Names of one set sort as their ordinals do, once the shorter come first.
			if other.Active() && !other.Ready && cmp.Or(len(other.Name)-len(pod.Name), strings.Compare(other.Name, pod.Name)) < 0 {
				return "its StatefulSet starts pods in order, and waits for " + other.Name + " to be Ready"
			}
		}
	}
	return ""
}

// renewEphemeralClaims replaces the claims that go with their pod.
func (a *aftermath) renewEphemeralClaims(pod string, next *simulate.Replacement) {
	for _, volume := range next.Spec.Volumes {
		if volume.Ephemeral != nil {
			claim := cluster.NewClaim(&corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec})
			claim.Namespace, claim.Name = next.Namespace, pod+"-"+volume.Name
			simulate.ClaimEffects(a.view, claim, new(fit.Budget)).Apply(a.view)
		}
	}
}

// freeDevices deallocates the ResourceClaims that only these pods used.
func (a *aftermath) freeDevices(pods []*cluster.Pod) {
	gone := map[string][]string{}
	for _, pod := range pods {
		gone[pod.Namespace] = append(gone[pod.Namespace], pod.Name)
	}
	for namespace, names := range gone {
		for _, claim := range cluster.List[*cluster.ResourceClaim](a.view, cluster.KindResourceClaim, namespace) {
			left := *claim
			left.ReservedFor = slices.DeleteFunc(slices.Clone(claim.ReservedFor), func(user string) bool { return slices.Contains(names, user) })
			if len(left.ReservedFor) == len(claim.ReservedFor) {
				continue
			}
			if len(left.ReservedFor) == 0 {
				left.Allocation = nil
			}
			a.view.Put(&left)
		}
	}
}

func entrantsOf(batches []*batch) []contest.Entrant {
	entrants := make([]contest.Entrant, len(batches))
	for i, b := range batches {
		entrants[i] = contest.Entrant{Pod: b.pod, Count: len(b.pods)}
	}
	return entrants
}

// waitingIn gives a view's Pending pods.
func waitingIn(view *cluster.View) (batches []*batch) {
	for _, group := range alike(slices.Collect(view.Unscheduled())) {
		if first := group[0]; !first.Waiting.Gated {
			key, _ := view.WorkloadOf(first)
			own := func(pod *cluster.Pod) bool { return pod.PodInfo == first.PodInfo }
			pod := fit.Pod{PodInfo: first.PodInfo, Spec: &first.Spec.Template().Spec, Existing: first, Own: own}
			batches = append(batches, &batch{key: key, pod: pod, spec: first.Spec, pods: group, waiting: true})
		}
	}
	return batches
}

// mayBeFreed reports whether taking other nodes away could let Pending pods in, so that they take room too.
func mayBeFreed(view *cluster.View, b *batch) bool {
	report := fit.NewSnapshot(view, new(fit.Budget)).Evaluator(b.pod).Report()
	return len(report.PreFilterFailures) == 0 && slices.ContainsFunc(report.Groups, func(group *fit.Group) bool {
		return !slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool { return !f.Filter.ReadsTopology() && f.Filter != fit.FilterVolumeUse })
	})
}

// ownersIn gives those of one kind, in the order of their names.
func ownersIn(view *cluster.View, kind string) (owners []*cluster.Owner) {
	for object := range view.All(kind) {
		owners = append(owners, object.(*cluster.Owner))
	}
	slices.SortFunc(owners, func(a, b *cluster.Owner) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return owners
}
