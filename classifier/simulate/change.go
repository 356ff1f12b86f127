package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// Change is what is done to the cluster before the simulation. The zero Change does nothing.
// No Change touches the Workload's view.
type Change struct {
	// Nodes replace those of their names. This is much cheaper than Put.
	Nodes []*cluster.Node
	// Edit changes the template.
	Edit func(*corev1.PodSpec)
	// Rollback makes an earlier revision the current one.
	Rollback *cluster.Revision
	// Replicas, unless it is zero, scales the workload.
	Replicas int
	// Rollout replaces the controller's.
	Rollout *cluster.Rollout
	// ReplaceStuck deletes the pods without a node, or a CronJob's runs that have such pods.
	ReplaceStuck bool
	// ClaimTemplates replace those of a StatefulSet.
	ClaimTemplates []*cluster.Claim
	// LiftQuota raises every quota as far as it takes.
	LiftQuota bool

	// The fields below are applied to an overlay of the view, removals first. Only the simulated workload's controller
	// reacts: another workload's lost pods are not replaced, and its DaemonSet adds no pod to a new node.

	// RemoveNodes names nodes that leave the cluster, and take their pods with them.
	RemoveNodes []string
	// Evict lists pods that are deleted, which frees their room and their quota.
	Evict []*cluster.Pod
	// Delete lists objects of any kind that are deleted.
	Delete []cluster.Key
	// AddNodes join the cluster, with no pods.
	AddNodes []*cluster.Node
	// Put creates or replaces objects of any kind. The workload's own controller changes only by the fields above.
	Put []cluster.Object
}

// initialState is the cluster that a simulation starts from.
type initialState struct {
	view *cluster.View
	// editedNodes replace those of their names in the view.
	editedNodes []*cluster.Node
	// pods are the workload's, and lost are its active pods that the Change deleted.
	pods, lost []*cluster.Pod
	// admissionChanged means that a new pod may get other defaults than the existing ones did. It is then made from
	// the template, and so lacks whatever a webhook would inject.
	admissionChanged bool
}

func (c Change) needsOverlay() bool {
	return len(c.RemoveNodes)+len(c.Evict)+len(c.Delete)+len(c.AddNodes)+len(c.Put) > 0
}

// apply gives the cluster after the change.
func (c Change) apply(w *Workload) initialState {
	state := initialState{view: w.View, editedNodes: c.Nodes, pods: w.Objects.Pods}
	if !c.needsOverlay() {
		return state
	}
	if !w.Budget.Spend(len(w.View.Nodes()) * stepsPerOverlayNode) {
		// The outcome will be CutShort, whatever it starts from.
		return initialState{view: w.View}
	}
	view := w.View.Overlay()
	editor := NewEditor(view, w.Budget)
	for _, key := range c.removed() {
		editor.Delete(key)
		state.admissionChanged = state.admissionChanged || setsDefaults(key.Kind)
	}
	added := c.added()
	for _, object := range added {
		editor.Put(object)
		state.admissionChanged = state.admissionChanged || setsDefaults(object.Key().Kind)
	}
	editor.bindPendingClaims(added, w.Objects.Pods)

	state.view, state.pods = view, view.Workload(w.Objects.Key).Pods
	state.editedNodes = slices.DeleteFunc(slices.Clone(c.Nodes), func(node *cluster.Node) bool {
		return view.Node(node.Name) == nil
	})
	for _, pod := range w.Objects.Pods {
		if pod.Active() && view.Get(pod.Key()) == nil {
			state.lost = append(state.lost, pod)
		}
	}
	return state
}

func (c Change) removed() []cluster.Key {
	var keys []cluster.Key
	for _, name := range c.RemoveNodes {
		keys = append(keys, cluster.Key{Kind: cluster.KindNode, Name: name})
	}
	for _, pod := range c.Evict {
		keys = append(keys, pod.Key())
	}
	return append(keys, c.Delete...)
}

func (c Change) added() []cluster.Object {
	var objects []cluster.Object
	for _, node := range c.AddNodes {
		objects = append(objects, node)
	}
	return append(objects, c.Put...)
}

func (c Change) claimTemplates(w *Workload) []*cluster.Claim {
	if c.ClaimTemplates != nil {
		return c.ClaimTemplates
	}
	return w.claimTemplates()
}
