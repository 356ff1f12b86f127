package scaleup

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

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
	for _, node := range s.karpenterNodes()[p.Name] {
		seen = append(seen, machineOf(node))
	}
	slices.SortStableFunc(seen, func(a, b Machine) int {
		return cmp.Or(cmp.Compare(a.Capacity.Get(corev1.ResourceCPU), b.Capacity.Get(corev1.ResourceCPU)),
			cmp.Compare(a.Capacity.Get(corev1.ResourceMemory), b.Capacity.Get(corev1.ResourceMemory)))
	})
	return seen
}

// karpenterNodes has, by pool, a node of each instance type.
func (s *Scaler) karpenterNodes() map[string][]*cluster.Node {
	if s.shared.machines == nil {
		s.shared.machines = map[string][]*cluster.Node{}
		pools := s.View.NodeLabel(cluster.LabelNodePool)
		for _, node := range s.View.EquivalenceClasses(cluster.LabelNodePool, corev1.LabelInstanceTypeStable).Samples {
			if pool, found := pools.Of(node); found && !Simulated(node.Name) {
				s.shared.machines[pool] = append(s.shared.machines[pool], node.Node)
			}
		}
		for _, last := range s.Remembered() {
			if pool := last.Node.Labels[cluster.LabelNodePool]; pool != "" {
				s.shared.machines[pool] = append(s.shared.machines[pool], last.Node)
			}
		}
	}
	return s.shared.machines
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

const (
	milli = 1000
	mi    = 1 << 20
	gi    = 1 << 30
)

// sizes is what the requirements leave of a catalogue's sizes.
type sizes struct {
	// possible are the numbers of CPUs that a label proves, and usual those that there are likely to be. Both ascend.
	possible valueSet
	usual    []int64
	// leastMemory and mostMemory are in bytes.
	leastMemory, mostMemory int64
}

var usualCPUs = []int64{2, 4, 8, 16, 32, 48, 64, 96, 128, 192}

// mostCPUs is more than any cloud's largest machine has.
const mostCPUs = 1000

func (p *Pool) sizes(sets labelSets) sizes {
	z := sizes{possible: anyValue, usual: usualCPUs, mostMemory: math.MaxInt64}
	if p.hasAccelerators(sets) {
		z.usual = usualCPUs[1:]
	}
	for _, key := range p.typeKeys(sets) {
		set := p.left(sets, key)
		switch _, name, _ := strings.Cut(key, "/"); name {
		case "instance-cpu", "sku-cpu":
			z.possible = z.possible.intersect(set)
		case "instance-memory", "sku-memory":
			z.boundMemory(set)
		case "instance-type", "instance-size", "sku-name":
			if named := namedCPUs(set); named != nil {
				z.usual = named
			}
		}
	}
	z.usual = slices.DeleteFunc(slices.Clone(z.usual), func(cpus int64) bool { return !z.possible.has(strconv.FormatInt(cpus, 10)) })
	return z
}

// namedCPUs is nil unless every name shows its size.
func namedCPUs(names valueSet) []int64 {
	var all []int64
	for _, name := range names.values {
		cpus, known := cpusByName(name)
		if names.open || !known {
			return nil
		}
		all = append(all, cpus)
	}
	slices.Sort(all)
	return all
}

// boundMemory takes the clouds' MiB, or a quantity.
func (z *sizes) boundMemory(set valueSet) {
	if set.bounded {
		const limit = cluster.MaxAmount / mi
		z.leastMemory, z.mostMemory = min(max(0, set.least), limit)*mi, min(max(0, set.most), limit)*mi
	}
	var all []int64
	for _, value := range set.values {
		if number, err := strconv.ParseInt(value, 10, 32); err == nil {
			all = append(all, number*mi)
		} else if amount, isGi := strings.CutSuffix(value, "Gi"); isGi && len(amount) < 8 {
			quantity, _ := resource.ParseQuantity(value)
			all = append(all, quantity.Value())
		}
	}
	if !set.open && len(all) > 0 && len(all) == len(set.values) {
		z.leastMemory, z.mostMemory = slices.Min(all), slices.Max(all)
	}
}

// fewestCPUs gives the fewest that a machine can have and still hold a request. The kubelet keeps some for itself.
func (z sizes) fewestCPUs(request int64) (int64, bool) {
	least := request/milli + 1
	if z.possible.open {
		if z.possible.bounded {
			return max(least, z.possible.least), max(least, z.possible.least) <= min(z.possible.most, mostCPUs)
		}
		return least, least <= mostCPUs
	}
	fewest := int64(math.MaxInt64)
	for _, value := range z.possible.values {
		if cpus, err := strconv.ParseInt(value, 10, 32); err == nil && cpus >= least {
			fewest = min(fewest, cpus)
		}
	}
	return fewest, fewest < math.MaxInt64
}

// mostCPUs is zero where no label bounds them.
func (z sizes) mostCPUs() (most int64) {
	if z.possible.bounded && z.possible.most <= mostCPUs {
		return z.possible.most
	}
	for _, value := range z.possible.values {
		if cpus, err := strconv.ParseInt(value, 10, 32); err == nil && !z.possible.open {
			most = max(most, cpus)
		}
	}
	return most
}

// assume gives the smallest general-purpose machine that would hold some requests.
func (z sizes) assume(need cluster.Resources) (Machine, bool) {
	for _, cpus := range z.usual {
		memory := min(max(4*gi*cpus, z.leastMemory), z.mostMemory)
		if z.leastMemory > 8*gi*cpus || z.mostMemory < 2*gi*cpus {
			continue
		}
		capacity := cluster.Resources{{Name: corev1.ResourceCPU, Value: cpus * milli}, {Name: corev1.ResourceMemory, Value: memory}}
		room := cluster.Resources{Allocatable(capacity[0]), Allocatable(capacity[1])}
		if room[0].Value >= need.Get(corev1.ResourceCPU) && room[1].Value >= need.Get(corev1.ResourceMemory) {
			return withTheRest(Machine{Capacity: capacity, Allocatable: room}, need), true
		}
	}
	return Machine{}, false
}

// Allocatable takes off a machine's CPU or memory about what clouds keep for the system.
func Allocatable(capacity cluster.Amount) cluster.Amount {
	if capacity.Name == corev1.ResourceCPU {
		capacity.Value -= 60 + capacity.Value/50
	} else {
		capacity.Value = capacity.Value / 100 * 85
	}
	return capacity
}

// withTheRest gives a machine that has only CPU and memory some pod slots and disk, and whatever else is needed.
func withTheRest(m Machine, need cluster.Resources) Machine {
	rest := cluster.Resources{{Name: corev1.ResourceEphemeralStorage, Value: ordinary.Get(corev1.ResourceEphemeralStorage)}, {Name: corev1.ResourcePods, Value: 29}}
	for _, amount := range need {
		if amount.Name != corev1.ResourceCPU && amount.Name != corev1.ResourceMemory {
			amount.Value = max(0, amount.Value-rest.Get(amount.Name))
			rest = rest.Add(cluster.Resources{amount}, 1)
		}
	}
	return Machine{Capacity: slices.Clone(m.Capacity).Add(rest, 1).Add(oneNode, 1), Allocatable: slices.Clone(m.Allocatable).Add(rest, 1)}
}

// ordinary is the most that a pod can request and be sure that any catalogue has a machine for it.
var ordinary = cluster.Resources{
	{Name: corev1.ResourceCPU, Value: 2 * milli}, {Name: corev1.ResourceEphemeralStorage, Value: 10 * gi},
	{Name: corev1.ResourceMemory, Value: 4 * gi}, {Name: corev1.ResourcePods, Value: 1},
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
	return slices.ContainsFunc(s.Pools, func(other *Pool) bool {
		return sameClass(other) && slices.Contains(other.Values(corev1.LabelTopologyZone), zone)
	}) ||
		slices.ContainsFunc(s.View.EquivalenceClasses(cluster.LabelNodePool, corev1.LabelTopologyZone).Samples, func(node *cluster.NodeInfo) bool {
			in, _ := zones.Of(node)
			return in == zone && sameClass(s.Pool(node.Labels[cluster.LabelNodePool]))
		})
}
