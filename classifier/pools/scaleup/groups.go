package scaleup

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// model is a node of one pool and zone, which stands for the next.
type model struct {
	node *cluster.Node
	zone string
	// remembered is zero for a node that exists.
	remembered cluster.Timestamp
}

// addGroups appends cluster-autoscaler's pools. Without its status, those are the ones that its events name, and those
// that have gone to zero.
func (ca *clusterAutoscaler) addGroups(pools []*Pool) []*Pool {
	status := ca.status()
	var groups []cluster.NodeGroup
	if status != nil {
		groups = status.Groups
	} else if groups = ca.groupsFromEvents(); groups == nil && ca.word.Latest == nil {
		return pools
	}
	models := ca.models()
	for i, t := range tieGroups(groups, models) {
		group, name, zone := &groups[i], t.pool, t.zone
		usable := slices.DeleteFunc(slices.Clone(models[name]), func(m model) bool { return zone != "" && m.zone != zone })
		if len(usable) == 0 && len(models[name]) > 0 {
			usable = []model{{models[name][0].node, zone, models[name][0].remembered}}
		}
		if len(usable) > 0 {
			pools = append(pools, ca.newGroupPool(name, group, usable))
		} else if group.ScaleUp == cluster.ScaleUpInProgress {
			ca.strangers = append(ca.strangers, group)
		}
	}
	if status != nil {
		return pools
	}
	for _, last := range ca.memory.Nodes() {
		if known := models[last.Pool]; len(known) > 0 && known[0].remembered != 0 && poolNamed(pools, last.Pool) == nil {
			pools = append(pools, ca.newGroupPool(last.Pool, nil, known))
		}
	}
	return pools
}

func (ca *clusterAutoscaler) newGroupPool(name string, group *cluster.NodeGroup, models []model) *Pool {
	node := models[0].node
	record := &cluster.NodePool{Name: name, NodeTemplate: cluster.NodeTemplate{Labels: node.Labels}}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && ca.Taints.Lookup(&taint).Lasting() {
			record.Taints = append(record.Taints, taint)
		}
	}
	zones := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn}
	for _, m := range models {
		if m.zone != "" {
			zones.Values = append(zones.Values, m.zone)
		}
	}
	if slices.Sort(zones.Values); zones.Values != nil {
		record.Requirements = []cluster.PoolRequirement{{NodeSelectorRequirement: zones}}
	}
	if group != nil {
		record.Edited = group.Since
		record.Limits = cluster.Resources{{Name: cluster.ResourceNodes, Value: int64(group.MaxSize)}}
		record.Used = cluster.Resources{{Name: cluster.ResourceNodes, Value: int64(group.Target)}}
	}
	return &Pool{NodePool: record, Model: node, Group: group, Remembered: models[0].remembered}
}

// models has one for each zone of each pool that is not Karpenter'ca. Nodes that exist come first, and of those the
// ones with the most kinds of resources, as a new node gets its devices late.
func (ca *clusterAutoscaler) models() map[string][]model {
	type place struct{ pool, zone int }
	zones, best := ca.View.NodeLabel(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone), map[place]int{}
	var nodes []*cluster.NodeInfo
	for _, node := range ca.View.Nodes() {
		at := place{ca.PoolLabel.Number(node), zones.Number(node)}
		switch i, known := best[at]; {
		case at.pool == 0 || Simulated(node.Name):
		case !known:
			best[at], nodes = len(nodes), append(nodes, node)
		case cmp.Or(len(node.Allocatable)-len(nodes[i].Allocatable), len(nodes[i].Taints)-len(node.Taints)) > 0:
			nodes[i] = node
		}
	}
	models := map[string][]model{}
	add := func(pool string, m model) {
		if m.node.Labels[cluster.LabelNodePool] == "" && !slices.ContainsFunc(models[pool], func(other model) bool { return other.zone == m.zone }) {
			models[pool] = append(models[pool], m)
		}
	}
	for _, node := range nodes {
		pool, _ := ca.PoolLabel.Of(node)
		zone, _ := zones.Of(node)
		add(pool, model{node: node.Node, zone: zone})
	}
	for _, last := range ca.memory.Nodes() {
		if known := models[last.Pool]; len(known) > 0 && known[0].remembered == 0 {
			known[0].node = withDevicesOf(known[0].node, last.Node)
		}
		add(last.Pool, model{last.Node, last.Zone, last.Seen})
	}
	return models
}

// withDevicesOf gives a node the devices that an earlier one of its type had, and that it has yet to advertise.
func withDevicesOf(node, earlier *cluster.Node) *cluster.Node {
	for _, amount := range earlier.Allocatable {
		if isDevice(amount.Name) && node.Allocatable.Get(amount.Name) == 0 &&
			node.Labels[corev1.LabelInstanceTypeStable] == earlier.Labels[corev1.LabelInstanceTypeStable] {
			node = new(*node)
			node.Allocatable = slices.Clone(node.Allocatable).Add(cluster.Resources{amount}, 1)
		}
	}
	return node
}
