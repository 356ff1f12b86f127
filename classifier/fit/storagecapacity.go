package fit

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
)

// classCapacity is the CSIStorageCapacity objects of one class.
type classCapacity struct {
	budget *Budget
	// byLabel has each object under one label that it requires, as a driver of local disks has an object for every node.
	byLabel map[cluster.Label][]reportedCapacity
	keys    []string
	others  []reportedCapacity
}

type reportedCapacity struct {
	nodes   labels.Selector
	largest int64
}

func reportsCapacity(view *cluster.View, class *cluster.StorageClass) bool {
	driver := cluster.Find[*cluster.CSIDriver](view, cluster.Key{Kind: cluster.KindCSIDriver, Name: class.Provisioner})
	return driver != nil && driver.ReportsCapacity
}

// capacityOf gives nil if the scheduler does not judge the class's capacity, or the view cannot.
func (s *storage) capacityOf(class *cluster.StorageClass) *classCapacity {
	if known := s.capacities[class.Name]; known != nil || !reportsCapacity(s.view, class) || !s.knowsAll(cluster.KindStorageCapacity) {
		return known
	}
	c := &classCapacity{budget: s.budget, byLabel: map[cluster.Label][]reportedCapacity{}}
	for object := range s.view.All(cluster.KindStorageCapacity) {
		record := object.(*cluster.StorageCapacity)
		if !s.budget.Spend(1) || record.Class != class.Name || record.Topology == nil {
			continue
		}
		s.budget.Spend(record.Topology.Size() * StepsPerSpecByte)
		reported, required := reportedCapacity{parseSelector(record.Topology), record.Largest}, record.Topology.MatchLabels
		if len(required) == 0 {
			c.others = append(c.others, reported)
			continue
		}
		key := slices.Min(slices.Collect(maps.Keys(required)))
		label := cluster.Label{Key: key, Value: required[key]}
		c.byLabel[label], c.keys = append(c.byLabel[label], reported), append(c.keys, key)
	}
	if c.keys = sortedSet(c.keys); s.capacities == nil {
		s.capacities = map[string]*classCapacity{}
	}
	s.capacities[class.Name] = c
	return c
}

// largest is NoCapacity for a node that no object covers.
func (c *classCapacity) largest(node *cluster.Node) int64 {
	most := NoCapacity
	consider := func(all []reportedCapacity) {
		c.budget.Spend(1 + len(all)*stepsPerMatch)
		for _, reported := range all {
			if reported.nodes.Matches(labels.Set(node.Labels)) {
				most = max(most, reported.largest)
			}
		}
	}
	consider(c.others)
	for _, key := range c.keys {
		consider(c.byLabel[cluster.Label{Key: key, Value: node.Labels[key]}])
	}
	return most
}

// NoCapacity means that a driver reports nothing at all for a node.
const NoCapacity int64 = -1

// LargestVolume gives the most that a class's driver reports for any of the nodes.
func (s *Snapshot) LargestVolume(class *cluster.StorageClass, nodes []*cluster.NodeInfo) int64 {
	most := NoCapacity
	if capacity := s.storage.capacityOf(class); capacity != nil {
		for _, node := range nodes {
			most = max(most, capacity.largest(node.Node))
		}
	}
	return most
}
