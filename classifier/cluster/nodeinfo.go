package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// NodeInfo is a node with what runs on it. Unlike a record, it changes with the View.
type NodeInfo struct {
	*Node
	// position is the node's place in View.Nodes.
	position int
	// edited marks a copy made by WithNode, for which the View's cached labels and classes do not hold.
	edited bool
	// free and size repeat the common resources, so that a pass over the nodes follows no pointer.
	free, size [len(commonResources)]int64

	// Pods are those that have not finished, in no order.
	Pods []*Pod
	// Used is the sum of their requests.
	Used Resources
	// PodsWithClaims are those of them that mount a claim.
	PodsWithClaims []*Pod
	Ports          []HeldPort
}

// HeldPort is a port that a pod has taken on its node.
type HeldPort struct {
	HostPort
	By *Pod
}

var commonResources = [...]corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods, corev1.ResourceEphemeralStorage,
}

// ResourceReader reads one resource of many nodes.
type ResourceReader struct {
	name corev1.ResourceName
	// common is the resource's place among commonResources, or -1.
	common int
}

// NewResourceReader gives the reader of a resource.
func NewResourceReader(name corev1.ResourceName) ResourceReader {
	return ResourceReader{name, slices.Index(commonResources[:], name)}
}

// Size gives how much of the resource the node has for pods.
func (r ResourceReader) Size(node *NodeInfo) int64 {
	if r.common >= 0 {
		return node.size[r.common]
	}
	return node.Allocatable.Get(r.name)
}

// Free gives how much of that no pod has requested.
func (r ResourceReader) Free(node *NodeInfo) int64 {
	if r.common >= 0 {
		return node.free[r.common]
	}
	return max(0, node.Allocatable.Get(r.name)-node.Used.Get(r.name))
}

// Position gives the node's place in View.Nodes.
func (n *NodeInfo) Position() int { return n.position }

// Room gives what no pod has requested.
func (n *NodeInfo) Room() Resources { return slices.Clone(n.Allocatable).Add(n.Used, -1) }

// EmptyRoom gives what the node would have free with only the pods that every node runs.
func (n *NodeInfo) EmptyRoom() Resources {
	room := slices.Clone(n.Allocatable)
	for _, pod := range n.Pods {
		if pod.OnEveryNode() {
			room = room.Add(pod.Requests, -1)
		}
	}
	return room
}

// WithNode gives a copy with a changed node and the same pods.
func (n *NodeInfo) WithNode(record *Node) *NodeInfo {
	copied := n.clone()
	copied.Node, copied.edited = record, true
	copied.measure()
	return copied
}

// With gives a copy of the node that also runs the pod.
func (n *NodeInfo) With(pod *Pod) *NodeInfo {
	copied := n.clone()
	copied.add(pod)
	return copied
}

// Without gives a copy of the node that the pods have left.
func (n *NodeInfo) Without(pods ...*Pod) *NodeInfo {
	copied := n.clone()
	for _, pod := range pods {
		copied.remove(pod)
	}
	return copied
}

func (n *NodeInfo) clone() *NodeInfo {
	copied := *n
	copied.cloneLists()
	return &copied
}

// cloneLists lets a shallow copy be changed without changing the original.
func (n *NodeInfo) cloneLists() {
	n.Pods, n.Used = slices.Clone(n.Pods), slices.Clone(n.Used)
	n.PodsWithClaims, n.Ports = slices.Clone(n.PodsWithClaims), slices.Clone(n.Ports)
}

func (n *NodeInfo) add(pod *Pod) {
	n.Pods, n.Used = append(n.Pods, pod), n.Used.Add(pod.Requests, 1)
	if len(pod.Claims) > 0 {
		n.PodsWithClaims = append(n.PodsWithClaims, pod)
	}
	for _, port := range pod.HostPorts {
		n.Ports = append(n.Ports, HeldPort{port, pod})
	}
	n.measure()
}

func (n *NodeInfo) remove(pod *Pod) {
	n.Pods, n.PodsWithClaims = without(n.Pods, pod), without(n.PodsWithClaims, pod)
	if slices.ContainsFunc(n.Used, func(used Amount) bool { return used.Value == MaxAmount }) {
		// A sum that was capped cannot be undone by subtracting.
		n.Used = nil
		for _, other := range n.Pods {
			n.Used = n.Used.Add(other.Requests, 1)
		}
	} else {
		n.Used = n.Used.Add(pod.Requests, -1)
	}
	n.Ports = slices.DeleteFunc(n.Ports, func(port HeldPort) bool { return port.By == pod })
	n.measure()
}

func (n *NodeInfo) measure() {
	if n.Node == nil {
		return
	}
	for i, name := range commonResources {
		n.size[i] = n.Allocatable.Get(name)
		n.free[i] = max(0, n.size[i]-n.Used.Get(name))
	}
}
