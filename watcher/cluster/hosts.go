package cluster

import (
	"slices"
	"strings"
)

// Host is a node with what runs on it. Unlike a record, it changes with the View.
type Host struct {
	*Node
	// Pods are those that have not finished, in no order.
	Pods []*Pod
	// Used is the sum of their requests.
	Used Resources
	// Holders are the few of them that hold a host port or a claim.
	Holders []*Pod

	// position is the host's place in View.Hosts.
	position int
}

// With gives a copy of the host that also runs the pod.
func (h *Host) With(pod *Pod) *Host {
	copied := h.clone()
	copied.add(pod)
	return copied
}

// Without gives a copy of the host that the pod has left.
func (h *Host) Without(pod *Pod) *Host {
	copied := h.clone()
	copied.remove(pod)
	return copied
}

func (h *Host) clone() *Host {
	return &Host{h.Node, slices.Clone(h.Pods), slices.Clone(h.Used), slices.Clone(h.Holders), h.position}
}

func (h *Host) add(pod *Pod) {
	h.Pods, h.Used = append(h.Pods, pod), h.Used.Add(pod.Requests, 1)
	if len(pod.HostPorts)+len(pod.Claims) > 0 {
		h.Holders = append(h.Holders, pod)
	}
}

func (h *Host) remove(pod *Pod) {
	h.Pods, h.Used, h.Holders = without(h.Pods, pod), h.Used.Add(pod.Requests, -1), without(h.Holders, pod)
}

// Hosts gives the nodes, sorted by name. The slice belongs to the View.
func (v *View) Hosts() []*Host { return v.hosts.sorted }

// Host gives one node, or nil.
func (v *View) Host(name string) *Host {
	if host := v.hosts.byName[name]; host != nil && host.Node != nil {
		return host
	}
	return nil
}

type hostIndex struct {
	// byName also has hosts without a Node, for pods that were seen before their node or outlive it.
	byName map[string]*Host
	sorted []*Host
	labels nodeLabels
}

func (x *hostIndex) ensure(name string) *Host {
	host := x.byName[name]
	if host == nil {
		host = &Host{}
		x.byName[name] = host
	}
	return host
}

func (x *hostIndex) prune(name string) {
	if host := x.byName[name]; host.Node == nil && len(host.Pods) == 0 {
		delete(x.byName, name)
	}
}

func (x *hostIndex) position(name string) int {
	at, _ := slices.BinarySearchFunc(x.sorted, name, func(h *Host, name string) int { return strings.Compare(h.Name, name) })
	return at
}

func (x *hostIndex) addNode(node *Node) {
	host := x.ensure(node.Name)
	host.Node = node
	at := x.position(node.Name)
	x.sorted = slices.Insert(x.sorted, at, host)
	x.movedFrom(at)
}

func (x *hostIndex) movedFrom(first int) {
	for at := first; at < len(x.sorted); at++ {
		x.sorted[at].position = at
	}
	x.labels.byKey = nil
}

func (x *hostIndex) removeNode(node *Node) {
	at := x.position(node.Name)
	x.sorted = slices.Delete(x.sorted, at, at+1)
	x.movedFrom(at)
	x.byName[node.Name].Node = nil
	x.prune(node.Name)
}

func (x *hostIndex) addPod(pod *Pod) {
	if pod.Node == "" || pod.Finished() {
		return
	}
	host := x.ensure(pod.Node)
	if len(host.Pods) > 0 {
		// One copy of the name serves the node's pods.
		pod.Node = host.Pods[0].Node
	}
	host.add(pod)
}

func (x *hostIndex) removePod(pod *Pod) {
	if pod.Node == "" || pod.Finished() {
		return
	}
	x.byName[pod.Node].remove(pod)
	x.prune(pod.Node)
}
