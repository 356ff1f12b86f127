package scaleup

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/taints"
)

// Machine is an instance type.
type Machine struct {
	// Capacity is what it takes of a pool's limits, with one node.
	Capacity, Allocatable cluster.Resources
	// Labels is nil for a machine that is only assumed.
	Labels map[string]string
}

var oneNode = cluster.Resources{{Name: cluster.ResourceNodes, Value: 1}}

func machineOf(node *cluster.Node) Machine {
	capacity := node.Capacity
	if capacity == nil {
		capacity = node.Allocatable
	}
	return Machine{Capacity: slices.Clone(capacity).Add(oneNode, 1), Allocatable: node.Allocatable, Labels: node.Labels}
}

// seenMachines gives the types of a pool's nodes, present and remembered, smallest first.
func (s *Scaler) seenMachines(p *Pool) []Machine {
	if p.Model != nil {
		return []Machine{machineOf(p.Model)}
	}
	var seen []Machine
	pools := s.View.NodeLabel(cluster.LabelNodePool)
	for _, node := range s.View.EquivalenceClasses(cluster.LabelNodePool, corev1.LabelInstanceTypeStable).Samples {
		if pool, _ := pools.Of(node); pool == p.Name && !Simulated(node.Name) {
			seen = append(seen, machineOf(node.Node))
		}
	}
	for _, last := range slices.SortedFunc(slices.Values(s.Memory.gone(s.View.LastNodesOf(p.Name))), newestFirst) {
		if last.Node.Labels[cluster.LabelNodePool] == p.Name {
			seen = append(seen, machineOf(last.Node))
		}
	}
	slices.SortStableFunc(seen, func(a, b Machine) int {
		return cmp.Or(cmp.Compare(a.Capacity.Get(corev1.ResourceCPU), b.Capacity.Get(corev1.ResourceCPU)),
			cmp.Compare(a.Capacity.Get(corev1.ResourceMemory), b.Capacity.Get(corev1.ResourceMemory)))
	})
	return seen
}

// isOfType reports whether a machine that was seen is of a type that the pool and the sets still allow.
func (m Machine) isOfType(p *Pool, sets labelSets) bool {
	return !slices.ContainsFunc(p.typeKeys(sets), func(key string) bool {
		value, present := m.Labels[key]
		return !p.left(sets, key).admits(value, present)
	})
}

// typeKeys gives the labels of instance types that the pool or the sets constrain. Some may come twice.
func (p *Pool) typeKeys(sets labelSets) []string {
	var keys []string
	add := func(key string) {
		if key = p.canonical(key); p.WellKnown(key) && !describesOffering(key) {
			keys = append(keys, key)
		}
	}
	for _, r := range p.Requirements {
		add(r.Key)
	}
	for key := range p.Labels {
		add(key)
	}
	for _, set := range sets {
		add(set.key)
	}
	slices.Sort(keys)
	return keys
}

// hasAccelerators reports whether the requirements ask for instance types with GPUs or the like.
func (p *Pool) hasAccelerators(sets labelSets) bool {
	return slices.ContainsFunc(p.typeKeys(sets), func(key string) bool {
		set := p.left(sets, key)
		if strings.Contains(key, "-gpu-") || strings.Contains(key, "-accelerator-") {
			return !set.allowsAbsence() && !slices.Equal(set.values, []string{"0"})
		}
		return namesModels(key) && !set.open && slices.ContainsFunc(set.values, acceleratorModel.MatchString)
	})
}

// listsModels reports whether the requirements list the instance types or families to choose from.
func (p *Pool) listsModels(sets labelSets) bool {
	return slices.ContainsFunc(p.typeKeys(sets), func(key string) bool { return namesModels(key) && !p.left(sets, key).open })
}

// expectsDevice reports whether anything about a pool shows that its machines have a device.
func (p *Pool) expectsDevice(sets labelSets, name corev1.ResourceName) bool {
	return taints.IsAccelerator(name) && p.hasAccelerators(sets) || p.Limits.Get(name) > 0 ||
		slices.ContainsFunc(p.Taints, func(taint corev1.Taint) bool { return taint.Key == string(name) })
}

func isDevice(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// HasAccelerators reports whether the pool is one of machines with GPUs or the like.
func (p *Pool) HasAccelerators() bool {
	return p.hasAccelerators(nil) ||
		p.Model != nil && slices.ContainsFunc(p.Model.Allocatable, func(a cluster.Amount) bool { return taints.IsAccelerator(a.Name) })
}

// ClassHasUsed reports whether a pool with the same node class has a node in a zone, or lists it.
func (s *Scaler) ClassHasUsed(p *Pool, zone string) bool {
	sameClass := func(other *Pool) bool { return other != nil && other.Model == nil && other.Class == p.Class }
	zones := s.View.NodeLabel(corev1.LabelTopologyZone)
	hasNode := slices.ContainsFunc(s.View.EquivalenceClasses(cluster.LabelNodePool, corev1.LabelTopologyZone).Samples, func(node *cluster.NodeInfo) bool {
		in, _ := zones.Of(node)
		return in == zone && sameClass(s.Pool(node.Labels[cluster.LabelNodePool]))
	})
	return hasNode || slices.ContainsFunc(s.Pools, func(other *Pool) bool {
		return sameClass(other) && slices.Contains(other.Values(corev1.LabelTopologyZone), zone)
	})
}
