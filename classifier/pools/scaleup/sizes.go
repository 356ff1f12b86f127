package scaleup

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unpend/unpend/classifier/cluster"
)

const (
	milli = 1000
	mi    = 1 << 20
	gi    = 1 << 30
)

// shape is a machine's size, with its memory in bytes.
type shape struct{ cpus, memory int64 }

// sizes is what the requirements leave of a catalogue's sizes.
type sizes struct {
	// possible are the numbers of CPUs that a label proves. leastMemory and mostMemory are proved too.
	possible                valueSet
	leastMemory, mostMemory int64
	// usual are the shapes that there are likely to be, smallest first.
	usual []shape
}

var usualCPUs = []int64{2, 4, 8, 16, 32, 48, 64, 96, 128, 192}

// generalPurpose is the memory for each CPU that every cloud offers.
const generalPurpose = 4 * gi

// mostCPUs is more than any cloud's largest machine has.
const mostCPUs = 1000

func (p *Pool) sizes(sets labelSets) sizes {
	z, cpus, perCPU := sizes{possible: anyValue, mostMemory: math.MaxInt64}, usualCPUs, []int64{generalPurpose}
	if p.hasAccelerators(sets) {
		cpus = cpus[1:]
	}
	for _, key := range p.typeKeys(sets) {
		set := p.left(sets, key)
		switch _, name, _ := strings.Cut(key, "/"); {
		case name == "instance-cpu", name == "sku-cpu":
			z.possible = z.possible.intersect(set)
		case name == "instance-memory", name == "sku-memory":
			z.boundMemory(set)
		case set.open || set.empty():
		case name == "instance-size" && namedShapes(set) != nil:
			cpus = nil
			for _, named := range namedShapes(set) {
				if named.memory >= named.cpus*generalPurpose {
					cpus = append(cpus, named.cpus)
				}
			}
		case namesModels(key) && namedShapes(set) != nil:
			z.usual = namedShapes(set)
		case namesModels(key) && !slices.ContainsFunc(set.values, func(model string) bool { return memoryPerCPU(model) == generalPurpose }):
			perCPU = nil
			for _, model := range set.values {
				perCPU = append(perCPU, memoryPerCPU(model))
			}
			perCPU = slices.Compact(slices.Sorted(slices.Values(perCPU)))
		}
	}
	if z.usual == nil {
		z.usual = z.shapes(cpus, perCPU)
	}
	z.usual = slices.DeleteFunc(z.usual, func(s shape) bool { return !z.possible.has(strconv.FormatInt(s.cpus, 10)) })
	return z
}

// shapes moves to a leaner or a richer class where a bound on memory calls for it.
func (z sizes) shapes(cpus, perCPU []int64) []shape {
	all := make([]shape, 0, len(cpus)*len(perCPU))
	for _, count := range cpus {
		for _, each := range perCPU {
			if memory := min(max(count*each, z.leastMemory), z.mostMemory); memory <= 2*count*each && 2*memory >= count*each {
				all = append(all, shape{count, memory})
			}
		}
	}
	return all
}

// namedShapes is nil unless every name shows its size.
func namedShapes(names valueSet) []shape {
	var all []shape
	for _, name := range names.values {
		named, known := shapeByName(name)
		if !known {
			return nil
		}
		all = append(all, named)
	}
	slices.SortFunc(all, func(a, b shape) int { return cmp.Or(cmp.Compare(a.cpus, b.cpus), cmp.Compare(a.memory, b.memory)) })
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

// assume gives the smallest likely machine that would hold some requests.
func (z sizes) assume(need cluster.Resources) (Machine, bool) {
	for _, s := range z.usual {
		capacity := cluster.Resources{{Name: corev1.ResourceCPU, Value: s.cpus * milli}, {Name: corev1.ResourceMemory, Value: s.memory}}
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

var (
	awsSize   = regexp.MustCompile(`(?:^|\.)(nano|micro|small|medium|large|(\d{0,3})xlarge)$`)
	azureSize = regexp.MustCompile(`^Standard_[A-Z]+(\d{1,3})`)
	// modelClass finds the letter by which AWS and Azure say how much memory a family has.
	modelClass = regexp.MustCompile(`^(?:Standard_)?([cmrxzDEF])(?:$|\d)`)
)

// memoryPerCPU reads a type, a family or a category. One that is not known counts as general-purpose.
func memoryPerCPU(model string) int64 {
	if match := modelClass.FindStringSubmatch(model); match != nil {
		return map[string]int64{"c": 2, "F": 2, "m": 4, "D": 4, "r": 8, "z": 8, "E": 8, "x": 16}[match[1]] * gi
	}
	return generalPurpose
}

// shapeByName reads an instance type or size by the clouds' conventions, which have exceptions.
func shapeByName(name string) (shape, bool) {
	var cpus int64
	if match := azureSize.FindStringSubmatch(name); match != nil {
		cpus, _ = strconv.ParseInt(match[1], 10, 64)
		return shape{cpus, cpus * memoryPerCPU(name)}, true
	}
	switch match := awsSize.FindStringSubmatch(name); {
	case match == nil:
		return shape{}, false
	case match[1] == "large":
		cpus = 2
	case strings.HasSuffix(match[1], "xlarge"):
		times, _ := strconv.ParseInt(match[2], 10, 64)
		cpus = 4 * max(1, times)
	case match[1] == "medium" && !strings.HasPrefix(name, "t"):
		cpus = 1
	default:
		return shape{2, map[string]int64{"nano": gi / 2, "micro": gi, "small": 2 * gi, "medium": 4 * gi}[match[1]]}, true
	}
	return shape{cpus, cpus * memoryPerCPU(name)}, true
}
