package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// Pod is a pod to be evaluated, as the API server would store it.
type Pod struct {
	*cluster.PodInfo
	Spec *corev1.PodSpec
	// Own reports whether a nominated pod is this one, or otherwise does not compete with it. It may be nil.
	Own func(*cluster.Pod) bool
	// Existing is nil for a pod that is yet to be created, and so has no claims from its templates.
	Existing *cluster.Pod
}

// Evaluator evaluates the nodes of a Snapshot for one pod. It stays current as the Snapshot gains and loses pods.
type Evaluator struct {
	Pod Pod
	// pinnedNode is the one node that counts, for a DaemonSet's pod.
	pinnedNode string

	// Replicas share these three.
	snapshot *Snapshot
	filters  *pipeline
	search   *nodeSearch

	// unplaceable is set when no node took the pod, and unplaceableAt is the Snapshot's generation then.
	unplaceable   bool
	unplaceableAt int
}

// Evaluator prepares the filters for a pod.
func (s *Snapshot) Evaluator(pod Pod) *Evaluator {
	filters := newPipeline(s, pod)
	e := &Evaluator{Pod: pod, snapshot: s, filters: filters, search: &nodeSearch{snapshot: s, filters: filters}}
	if pod.Owner.Kind == cluster.KindDaemonSet {
		e.pinnedNode = PinnedNode(pod.Spec)
	}
	return e
}

// Replica gives an evaluator for a pod that differs only in its claims, or in the node that it is pinned to.
func (e *Evaluator) Replica(claims []string, pinnedNode string) *Evaluator {
	replica := &Evaluator{Pod: e.Pod, pinnedNode: pinnedNode, snapshot: e.snapshot, filters: e.filters, search: e.search}
	if len(claims) > 0 {
		info := *e.Pod.PodInfo
		info.Claims, replica.Pod.PodInfo = claims, &info
	}
	return replica
}

// Snapshot gives the snapshot whose nodes are evaluated.
func (e *Evaluator) Snapshot() *Snapshot { return e.snapshot }

// PinnedNode gives the node that a DaemonSet's pod is for, and is empty for any other pod.
func (e *Evaluator) PinnedNode() string { return e.pinnedNode }

// preFilter starts a pass over the nodes. It gives the failures that rule out the whole pod, and the kinds that the
// view lacks to tell. Claims are looked up afresh, as a replica that was placed meanwhile may have bound them.
func (e *Evaluator) preFilter() (failures []*Failure, missingKinds []string) {
	claims := resolveClaims(e.snapshot, e.Pod.PodInfo)
	e.filters.start(claims)
	failures, missingKinds = claims.failures, claims.missingKinds
	if conflict := e.filters.static.names.conflict; conflict != nil {
		failures = slices.Insert(failures, 0, conflict)
	}
	wanted := &e.filters.devices.wanted
	return slices.Concat(wanted.held, failures, wanted.rejected), slices.Concat(missingKinds, wanted.missingKinds)
}

// passesPreFilter starts a pass over the nodes, and reports whether it is worth going on with.
func (e *Evaluator) passesPreFilter() bool {
	failures, _ := e.preFilter()
	return len(failures) == 0 && !e.snapshot.budget.Exhausted()
}

// Frees reports whether another pod's node would take the evaluated pod once that pod has gone.
func (e *Evaluator) Frees(pod *cluster.Pod) bool {
	if !e.passesPreFilter() || !e.snapshot.isPlaced(pod) {
		return false
	}
	node := e.snapshot.Node(pod.Node).Without(pod)
	e.snapshot.budget.Spend(copySteps(node))
	e.suppose(-1, pod)
	found, _ := e.filters.fits(node)
	e.suppose(1, pod)
	return found == fitsNode
}

// suppose tells only this pod's filters that pods have come or gone. The caller must take it back.
func (e *Evaluator) suppose(delta int, pods ...*cluster.Pod) {
	for _, pod := range pods {
		e.filters.spread.count(pod, delta)
		e.filters.affinity.count(pod, delta)
	}
}

// DependsOnOtherPods reports whether placing another pod can be what lets this one fit.
func (e *Evaluator) DependsOnOtherPods() bool {
	return len(e.filters.affinity.wanted) > 0 || len(e.filters.spread.constraints) > 0
}
