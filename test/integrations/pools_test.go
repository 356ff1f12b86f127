//go:build integrations && unix

package integrations

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/seeded"
)

// The custom keys. A pool has the first as a label, and the others as requirements.
const (
	labelTeam = "team"
	labelTier = "example.com/tier"
	labelRank = "example.com/rank"
)

const (
	in           = corev1.NodeSelectorOpIn
	notIn        = corev1.NodeSelectorOpNotIn
	exists       = corev1.NodeSelectorOpExists
	doesNotExist = corev1.NodeSelectorOpDoesNotExist
	greaterThan  = corev1.NodeSelectorOpGt
	lessThan     = corev1.NodeSelectorOpLt
)

var (
	poolNames = []string{"apps", "batch", "compute", "general", "services"}
	teams     = []string{"analytics", "checkout", "platform", "search"}
	tiers     = []string{"gold", "silver", "bronze"}
	families  = []string{"gp", "arm", "mem", "gpu"}
)

// randomPools gives one to four. The first is dynamic and has a class that is ready.
func randomPools(r seeded.Rand) (pools []karpenter.Pool) {
	for i, name := range some(r, poolNames, seeded.Pick(r, 1, 2, 2, 3, 3, 4)) {
		pool := randomPool(r, name)
		if i > 0 && r.Chance(10) {
			makeStatic(r, &pool)
		}
		if i > 0 && r.Chance(10) {
			pool.Class = seeded.Pick(r, karpenter.ClassMissing, karpenter.ClassNotReady)
		}
		pools = append(pools, pool)
	}
	return pools
}

func randomPool(r seeded.Rand, name string) karpenter.Pool {
	pool := karpenter.Pool{Name: name, Labels: map[string]string{}, Weight: seeded.Pick(r, 0, 0, 0, 10, 10, 50)}
	if r.Chance(80) {
		pool.Labels[labelTeam] = seeded.Pick(r, teams...)
	}
	if r.Chance(45) {
		pool.Taints = append(pool.Taints, corev1.Taint{Key: "dedicated", Value: name, Effect: randomEffect(r)})
	}
	if r.Chance(15) {
		pool.Taints = append(pool.Taints, corev1.Taint{Key: "example.com/isolated", Effect: randomEffect(r)})
	}
	if r.Chance(20) {
		pool.StartupTaints = []corev1.Taint{startupTaint}
	}
	for _, requirement := range slices.Concat(wellKnownRequirements(r), customRequirements(r)) {
		// A pool whose requirements leave no machine is a fault that the API cannot show.
		narrowed := pool
		narrowed.Requirements = append(slices.Clone(pool.Requirements), requirement)
		if hasMachines(narrowed) {
			pool = narrowed
		}
	}
	if r.Chance(25) {
		pool.Limits = seeded.Pick(r,
			limitOf("cpu", seeded.Pick(r, "0", "4", "6", "8", "16", "100")), limitOf("cpu", "1000"),
			limitOf("memory", seeded.Pick(r, "16Gi", "64Gi")), limitOf(karpenter.ResourceNodes, seeded.Pick(r, "0", "1", "2", "5")))
	}
	return pool
}

func randomEffect(r seeded.Rand) corev1.TaintEffect {
	return seeded.Pick(r, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoSchedule,
		corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
}

func wellKnownRequirements(r seeded.Rand) (chosen []karpenter.Requirement) {
	require := karpenter.Require
	oneOf := func(percent int, choices ...karpenter.Requirement) {
		if r.Chance(percent) {
			chosen = append(chosen, seeded.Pick(r, choices...))
		}
	}
	atLeast := func(count int, requirement karpenter.Requirement) karpenter.Requirement {
		requirement.MinValues = count
		return requirement
	}
	const zone, family, cpu = corev1.LabelTopologyZone, karpenter.LabelFamily, karpenter.LabelCPU
	oneOf(50, require(corev1.LabelOSStable, in, "linux"))
	oneOf(40, require(corev1.LabelArchStable, in, "amd64"), require(corev1.LabelArchStable, in, "amd64", "arm64"),
		require(corev1.LabelArchStable, in, "arm64"), require(corev1.LabelArchStable, notIn, "arm64"))
	oneOf(50, require(zone, in, some(r, karpenter.Zones, 1)...), require(zone, in, some(r, karpenter.Zones, 2)...),
		require(zone, in, karpenter.Zones...), require(zone, notIn, some(r, karpenter.Zones, 1)...), require(zone, exists))
	oneOf(50, require(karpenter.LabelCapacityType, in, some(r, karpenter.CapacityTypes, r.Between(1, 2))...),
		require(karpenter.LabelCapacityType, in, "on-demand"), require(karpenter.LabelCapacityType, notIn, "spot"))
	oneOf(40, require(family, in, some(r, families, r.Between(1, 2))...), require(family, in, "gp"), require(family, notIn, "gpu"),
		atLeast(2, require(family, in, some(r, families, 3)...)), atLeast(2, require(family, exists)))
	oneOf(35, require(cpu, in, "2", "4"), require(cpu, in, "4", "8", "16"), require(cpu, notIn, "2"),
		require(cpu, lessThan, seeded.Pick(r, "5", "9")), require(cpu, karpenter.OpLte, seeded.Pick(r, "2", "4", "8")))
	oneOf(15, require(cpu, greaterThan, seeded.Pick(r, "2", "4")), require(cpu, karpenter.OpGte, seeded.Pick(r, "4", "8")))
	oneOf(10, require(corev1.LabelInstanceTypeStable, in, "gp.large", "gp.xlarge", "mem.xlarge"),
		require(corev1.LabelInstanceTypeStable, notIn, "arm.large"), atLeast(3, require(corev1.LabelInstanceTypeStable, exists)))
	return chosen
}

func customRequirements(r seeded.Rand) (chosen []karpenter.Requirement) {
	require := karpenter.Require
	if r.Chance(30) {
		chosen = append(chosen, seeded.Pick(r, require(labelTier, in, some(r, tiers, 1)...), require(labelTier, in, some(r, tiers, 2)...),
			require(labelTier, notIn, some(r, tiers, 1)...), require(labelTier, exists), require(labelTier, doesNotExist)))
	}
	if r.Chance(15) {
		operator := seeded.Pick(r, greaterThan, lessThan, karpenter.OpGte, karpenter.OpLte, in)
		chosen = append(chosen, require(labelRank, operator, strconv.Itoa(r.Between(3, 6))))
	}
	return chosen
}

// makeStatic keeps the pool's labels and taints. kwok launches a static claim only if it names its instance type.
func makeStatic(r seeded.Rand, pool *karpenter.Pool) {
	pool.Replicas, pool.Weight, pool.Limits = new(r.Between(0, 1)), 0, nil
	pool.Requirements = []karpenter.Requirement{
		karpenter.Require(corev1.LabelInstanceTypeStable, in, seeded.Pick(r, "gp.large", "gp.xlarge")),
		karpenter.Require(corev1.LabelTopologyZone, in, seeded.Pick(r, karpenter.Zones...)),
	}
}

// offerings gives the well-known labels of each machine that a pool's requirements allow.
func offerings(pool karpenter.Pool) (allowed []map[string]string) {
	for _, machine := range karpenter.Catalogue {
		for _, zone := range karpenter.Zones {
			for _, capacityType := range karpenter.CapacityTypes {
				labels := machine.Labels(zone, capacityType)
				if !slices.ContainsFunc(pool.Requirements, func(r karpenter.Requirement) bool {
					value, wellKnown := labels[r.Key]
					return wellKnown && !allows(r, value)
				}) {
					allowed = append(allowed, labels)
				}
			}
		}
	}
	return allowed
}

func hasMachines(pool karpenter.Pool) bool {
	allowed := offerings(pool)
	return len(allowed) > 0 && !slices.ContainsFunc(pool.Requirements, func(r karpenter.Requirement) bool {
		values := sets.New[string]()
		for _, labels := range allowed {
			values.Insert(labels[r.Key])
		}
		return len(values) < r.MinValues
	})
}

func allows(r karpenter.Requirement, value string) bool {
	switch r.Operator {
	case in, notIn:
		return slices.Contains(r.Values, value) == (r.Operator == in)
	case exists, doesNotExist:
		return r.Operator == exists
	}
	number, _ := strconv.Atoi(value) // only keys with numbers get bounds
	bound, _ := strconv.Atoi(r.Values[0])
	if number == bound {
		return r.Operator == karpenter.OpGte || r.Operator == karpenter.OpLte
	}
	return number > bound == (r.Operator == greaterThan || r.Operator == karpenter.OpGte)
}

func limitOf(name corev1.ResourceName, quantity string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(quantity)}
}

// some chooses so many different values, in a random order.
func some(r seeded.Rand, from []string, count int) (chosen []string) {
	for _, at := range r.Perm(len(from))[:count] {
		chosen = append(chosen, from[at])
	}
	return chosen
}
