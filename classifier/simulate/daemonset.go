package simulate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// daemonSetController gives each eligible node a pod, and then replaces outdated pods node by node.
type daemonSetController struct {
	pods         *podControl
	rollout      cluster.Rollout
	needsUpdate  func(*simPod) bool
	replaceStuck bool
}

// daemonNode is a node that should run one of the DaemonSet's pods.
type daemonNode struct {
	name string
	pods []*simPod
	// runsOutdated means that a pod which is to be replaced is on the node.
	runsOutdated bool
}

func (c daemonSetController) sync() syncResult {
	nodes, elsewhere := c.daemonNodes()
	result := syncResult{wanted: len(nodes) + elsewhere}
	if c.replaceStuck {
		c.pods.deleteUnscheduled()
	}
	if !c.createMissingPods(nodes) {
		// The controller replaces no pod while it still has some to create.
		c.pods.scheduler.scheduleAll()
		return result
	}
	// Nodes without a running pod go first: the rollout stops no running pod while they are unavailable.
	for _, running := range []bool{false, true} {
		for _, node := range nodes {
			if node.runsOutdated == running {
				c.update(node, DaemonSetSurges(c.rollout))
			}
		}
	}
	return result
}

// DaemonSetSurges reports whether a node's new pod starts before its old one stops.
func DaemonSetSurges(rollout cluster.Rollout) bool {
	surge, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(rollout.MaxSurge, intstr.FromInt32(0)), 100, true)
	return surge > 0
}

// daemonNodes gives every node that the template allows, and every node that a stuck pod is for. It also counts the
// pods of other nodes, which stay where they are.
func (c daemonSetController) daemonNodes() (nodes []*daemonNode, elsewhere int) {
	scheduler := c.pods.scheduler
	byNode := map[string][]*simPod{}
	for _, pod := range c.pods.all {
		name := pod.origin.Node
		if name == "" {
			name = fit.PinnedNode(&scheduler.decode(pod.origin.Spec).Spec)
		}
		byNode[name] = append(byNode[name], pod)
	}
	failures := scheduler.snapshot.NodeFailures(c.pods.nextSpec())
	for info := range scheduler.snapshot.Nodes() {
		pods := byNode[info.Name]
		if len(failures(info)) > 0 && !slices.ContainsFunc(pods, func(pod *simPod) bool { return pod.placed == nil }) {
			continue
		}
		node := &daemonNode{name: info.Name, pods: pods}
		for _, pod := range pods {
			pod.outdated = c.needsUpdate(pod)
			node.runsOutdated = node.runsOutdated || pod.outdated && pod.placed != nil
		}
		nodes = append(nodes, node)
		delete(byNode, info.Name)
	}
	for _, pods := range byNode {
		elsewhere += len(pods)
	}
	return nodes, elsewhere
}

// createMissingPods gives each node a pod, and reports whether it could.
func (c daemonSetController) createMissingPods(nodes []*daemonNode) bool {
	for _, node := range nodes {
		node.pods = slices.DeleteFunc(node.pods, func(pod *simPod) bool { return pod.deleted })
		if len(node.pods) > 0 {
			continue
		}
		pod := c.pods.create("", node.name)
		if pod == nil {
			return false
		}
		node.pods = []*simPod{pod}
	}
	return true
}

// update brings one node up to date. With a surge, the old pod runs until the new one does.
func (c daemonSetController) update(node *daemonNode, surges bool) {
	var current *simPod
	for _, pod := range node.pods {
		switch {
		case !pod.outdated:
			current = pod
		case !surges:
			c.pods.delete(pod)
		}
	}
	if current == nil {
		current = c.pods.create("", node.name)
	}
	// An old pod without a node goes as soon as the new one exists, and holds its quota until then.
	for _, pod := range node.pods {
		if current != nil && pod.outdated && pod.placed == nil && !pod.deleted {
			c.pods.delete(pod)
		}
	}
	if !c.pods.scheduler.schedule(current) {
		return
	}
	for _, pod := range node.pods {
		if pod != current && !pod.deleted {
			c.pods.delete(pod)
		}
	}
}

// DaemonPod gives the pod that a DaemonSet would make, without the affinity for one node.
func DaemonPod(view *cluster.View, set *cluster.Owner) *corev1.Pod {
	template := set.Template.Template()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = set.Namespace
	setDefaults(view, pod)
	setDaemonFields(pod, template)
	return pod
}
