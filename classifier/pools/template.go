package pools

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/taints"
)

// Template is a node that does not exist yet, modelled on one that does.
type Template struct {
	// Node has the lasting taints of the model, and none of its cordon or its ill health.
	Node *cluster.Node
	// Like is the model.
	Like       *cluster.NodeInfo
	Pool, Zone string
	// OnlyZone means that all of the pool that the pod may use is in Zone.
	OnlyZone bool
	// Labels are those that the model lacks, besides the zone. Grown has the resources of which it has too little.
	Labels map[string]string
	Grown  cluster.Resources

	// daemons are the pods that every such node runs.
	daemons []*cluster.Pod
	// devices are the model's own ResourceSlices, and nil until the first launch.
	devices []*cluster.ResourceSlice
}

// NewTemplate models new nodes on one.
func (x Index) NewTemplate(like *cluster.NodeInfo, table taints.Table) *Template {
	node := &cluster.Node{
		Name: "~new", Labels: maps.Clone(like.Labels), Allocatable: slices.Clone(like.Allocatable), KubeletVersion: like.KubeletVersion,
		Taints: slices.DeleteFunc(slices.Clone(like.Taints), func(taint corev1.Taint) bool { return !table.Lookup(&taint).Lasting() }),
	}
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	node.Labels[corev1.LabelHostname] = node.Name
	t := &Template{Node: node, Like: like, Pool: x.Pool(node), Zone: x.Zone(node)}
	// An old node may have a stale label, which a new one would not get.
	if node.Labels[corev1.LabelFailureDomainBetaZone] != "" {
		node.Labels[corev1.LabelFailureDomainBetaZone] = t.Zone
	}
	for _, pod := range like.Pods {
		if pod.OnEveryNode() && !pod.Deleting {
			t.daemons = append(t.daemons, pod)
		}
	}
	return t
}

// relabel gives the node labels that the model lacks. With any but those of a zone, it is no longer of the model's pool.
func (x Index) relabel(t *Template, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		value := labels[key]
		if !fit.IsZoneLabel(key) {
			if t.Node.Labels[key] != value || value == "" {
				t.Labels = withEntry(t.Labels, key, value)
			}
			continue
		}
		// Naming the zone would not tell anybody that a node which is there already lacks this label for it.
		if key == corev1.LabelTopologyZone && t.Like.Labels[key] == "" && t.Like.Labels[corev1.LabelFailureDomainBetaZone] == value {
			t.Labels = withEntry(t.Labels, key, value)
		}
		t.Node.Labels[key], t.Zone = value, value
		for other := range t.Node.Labels {
			if fit.IsZoneLabel(other) {
				t.Node.Labels[other] = value
			}
		}
	}
	if t.Labels != nil {
		maps.DeleteFunc(t.Node.Labels, func(key, _ string) bool { return slices.Contains(x.keys, key) })
		maps.Copy(t.Node.Labels, t.Labels)
		t.Pool = x.Pool(t.Node)
	}
}

func withEntry(labels map[string]string, key, value string) map[string]string {
	if labels == nil {
		labels = map[string]string{}
	}
	labels[key] = value
	return labels
}

// Room gives what the node has free beside its DaemonSets.
func (t *Template) Room() cluster.Resources {
	room := slices.Clone(t.Node.Allocatable)
	for _, pod := range t.daemons {
		room = room.Add(pod.Requests, -1)
	}
	return room
}

var wholeUnits = map[corev1.ResourceName]int64{corev1.ResourceCPU: 1000, corev1.ResourceMemory: 1 << 30}

// growFor makes the node large enough for one pod, in whole CPUs and Gi.
func (t *Template) growFor(requests cluster.Resources) {
	room := t.Room()
	for _, request := range requests {
		if short := request.Value - room.Get(request.Name); short > 0 {
			if unit := wholeUnits[request.Name]; unit > 0 {
				short += (unit - (t.Node.Allocatable.Get(request.Name)+short)%unit) % unit
			}
			t.Node.Allocatable = t.Node.Allocatable.Add(cluster.Resources{{Name: request.Name, Value: short}}, 1)
			t.Grown = append(t.Grown, cluster.Amount{Name: request.Name, Value: t.Node.Allocatable.Get(request.Name)})
		}
	}
}

// Launch gives a new node, and what comes with it: its DaemonSets' pods, its devices and its limits on attached volumes. Such nodes
// sort after all real ones, in the order of their serial numbers, which keeps adding them to a view cheap.
func (t *Template) Launch(view *cluster.View, serial int) (*cluster.Node, []cluster.Object) {
	node := *t.Node
	node.Name, node.Labels = fmt.Sprintf("%s-%06d", t.Node.Name, serial), maps.Clone(t.Node.Labels)
	node.Labels[corev1.LabelHostname] = node.Name
	var objects []cluster.Object
	for _, daemon := range t.daemons {
		objects = append(objects, &cluster.Pod{PodInfo: daemon.PodInfo, Name: daemon.Name + node.Name, Node: node.Name, Ready: true})
	}
	if drivers := cluster.Find[*cluster.CSINode](view, cluster.Key{Kind: cluster.KindCSINode, Name: t.Like.Name}); drivers != nil {
		copied := *drivers
		copied.Name = node.Name
		objects = append(objects, &copied)
	}
	for _, slice := range t.devicesIn(view) {
		copied := *slice
		copied.Name, copied.Node, copied.Pool.Name = slice.Name+node.Name, node.Name, slice.Pool.Name+node.Name
		objects = append(objects, &copied)
	}
	return &node, objects
}

func (t *Template) devicesIn(view *cluster.View) []*cluster.ResourceSlice {
	if t.devices == nil {
		t.devices = []*cluster.ResourceSlice{}
		for object := range view.All(cluster.KindResourceSlice) {
			if slice := object.(*cluster.ResourceSlice); slice.Node == t.Like.Name {
				t.devices = append(t.devices, slice)
			}
		}
	}
	return t.devices
}
