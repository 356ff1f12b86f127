//go:build integrations && unix

package integrations

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

const (
	hostPort  int32 = 9100
	diskClass       = "disk"
)

// draft is a workload in the making.
type draft struct {
	seeded.Rand
	*scenario
	// pool is the one that it is written for, and machine has the labels of one that the pool could start.
	pool    *karpenter.Pool
	machine map[string]string

	options     []objects.Option
	selector    map[string]string
	tolerations []corev1.Toleration
	stateful    bool
	// ordinary asks for nothing that depends on the catalogue. unpend can promise most for such a workload.
	ordinary bool
	// agent decides where the network's agent runs.
	agent []objects.Option
	// keepEmpty leaves the pools without further residents.
	keepEmpty bool
}

func newDraft(r seeded.Rand, s *scenario) *draft {
	d := &draft{
		Rand: r, scenario: s, pool: &s.pools[0], machine: seeded.Pick(r, offerings(s.pools[0])...),
		selector: map[string]string{}, stateful: r.Chance(20), ordinary: r.Chance(55), agent: []objects.Option{tolerateAll},
	}
	cpu, memory := []string{"100m", "250m", "500m", "1", "1500m"}, []string{"128Mi", "512Mi", "1Gi", "2Gi"}
	if d.ordinary {
		for i := range d.pool.Requirements {
			d.pool.Requirements[i].MinValues = 0
		}
	} else {
		cpu, memory = append(cpu, "2", "3"), append(memory, "4Gi", "12Gi")
	}
	d.add(objects.Request("cpu", seeded.Pick(r, cpu...)), objects.Request("memory", seeded.Pick(r, memory...)))
	if r.Chance(50) {
		d.selectPool()
	}
	for _, pool := range s.pools {
		if pool.Name == d.pool.Name || r.Chance(15) {
			for _, taint := range pool.Taints {
				d.tolerate(taint)
			}
		}
	}
	return d
}

func (d *draft) add(options ...objects.Option) { d.options = append(d.options, options...) }

func (d *draft) workload() objects.Object {
	d.add(objects.Replicas(int32(d.replicas)), objects.PodSpec(func(spec *corev1.PodSpec) {
		spec.NodeSelector, spec.Tolerations = d.selector, d.tolerations
	}))
	if !d.stateful {
		return objects.Deployment(namespace, workloadName, d.options...)
	}
	set := objects.StatefulSet(namespace, workloadName, d.options...)
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	return set
}

// selectPool selects by the pool's name, or by a label that others may have too.
func (d *draft) selectPool() {
	if team, has := d.pool.Labels[labelTeam]; has && d.Chance(80) {
		d.selector[labelTeam] = team
	} else {
		d.selector[karpenter.LabelPool] = d.pool.Name
	}
}

func (d *draft) tolerate(taint corev1.Taint) {
	toleration := corev1.Toleration{Key: taint.Key, Value: taint.Value, Effect: taint.Effect}
	if d.Chance(30) {
		toleration.Operator, toleration.Value = corev1.TolerationOpExists, ""
	}
	if d.Chance(20) {
		toleration.Effect = ""
	}
	d.tolerations = append(d.tolerations, toleration)
}

func (d *draft) addTraits() {
	if !d.ordinary && d.Chance(40) {
		key := seeded.Pick(d, corev1.LabelTopologyZone, karpenter.LabelCapacityType, corev1.LabelArchStable, corev1.LabelOSStable,
			karpenter.LabelFamily, corev1.LabelInstanceTypeStable)
		d.selector[key] = d.machine[key]
	}
	if d.Chance(22) {
		d.addNodeAffinity()
	}
	if d.Chance(15) {
		d.addVolume(d.machine[corev1.LabelTopologyZone])
	}
	if d.Chance(15) {
		d.add(objects.Spread(workloadName, seeded.Pick(d, corev1.LabelTopologyZone, corev1.LabelTopologyZone, corev1.LabelHostname)))
	}
	if d.Chance(12) {
		d.add(objects.AntiAffinity(workloadName, seeded.Pick(d, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone)))
	}
	if d.Chance(6) {
		d.add(objects.HostPort(hostPort))
	}
	if !d.ordinary && (d.Chance(8) || d.machine[karpenter.LabelFamily] == "gpu" && d.Chance(40)) {
		d.add(objects.Request(string(karpenter.GPU), "1"), objects.Limit(string(karpenter.GPU), "1"))
	}
}

// addNodeAffinity adds required terms, a preferred one, or both.
func (d *draft) addNodeAffinity() {
	var affinity corev1.NodeAffinity
	if d.Chance(70) {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{}
		terms := &affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
		for range seeded.Pick(d, 1, 1, 2, 3) {
			*terms = append(*terms, d.randomTerm())
		}
	}
	if affinity.RequiredDuringSchedulingIgnoredDuringExecution == nil || d.Chance(30) {
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{{Weight: 50, Preference: d.randomTerm()}}
	}
	d.add(objects.PodSpec(func(spec *corev1.PodSpec) { spec.Affinity = &corev1.Affinity{NodeAffinity: &affinity} }))
}

func (d *draft) randomTerm() (term corev1.NodeSelectorTerm) {
	require := karpenter.Require
	for range seeded.Pick(d, 1, 1, 2) {
		chosen := seeded.Pick(d,
			require(labelTeam, seeded.Pick(d, in, in, notIn), some(d.Rand, teams, 2)...),
			require(seeded.Pick(d, labelTeam, labelTier), seeded.Pick(d, exists, doesNotExist)),
			require(labelTier, seeded.Pick(d, in, notIn), some(d.Rand, tiers, d.Between(1, 2))...),
			require(labelRank, seeded.Pick(d, greaterThan, lessThan), strconv.Itoa(d.Between(2, 7))),
			require(corev1.LabelTopologyZone, seeded.Pick(d, in, in, notIn), some(d.Rand, karpenter.Zones, d.Between(1, 2))...),
			require(karpenter.LabelCapacityType, seeded.Pick(d, in, notIn), seeded.Pick(d, karpenter.CapacityTypes...)),
			require(karpenter.LabelCPU, seeded.Pick(d, greaterThan, lessThan), seeded.Pick(d, "3", "7")),
			require(karpenter.LabelPool, seeded.Pick(d, in, notIn), seeded.Pick(d, d.pools...).Name))
		term.MatchExpressions = append(term.MatchExpressions, chosen.NodeSelectorRequirement)
	}
	return term
}

// addVolume adds a volume that is in the zone, or a class that allows it. A workload has one at most.
func (d *draft) addVolume(zone string) {
	if len(d.setting) > 0 {
		return
	}
	allowed := seeded.Pick(d, []string{zone}, []string{zone}, []string{zone, d.otherZone(zone)}, nil)
	d.setting = append(d.setting, karpenter.DiskClass(diskClass, allowed...))
	if d.stateful {
		d.add(withDiskEach(diskClass))
		return
	}
	claim := objects.Claim(namespace, "data", diskClass)
	if d.Chance(60) {
		claim.Spec.VolumeName = "data"
		d.setting = append(d.setting, objects.Volume("data", diskClass, objects.ReachableFrom(corev1.LabelTopologyZone, zone)))
	} else {
		// Replicas that share an unbound claim race for its zone.
		d.replicas = 1
	}
	d.setting = append(d.setting, claim)
	d.add(objects.Mount(claim.Name))
}

func (d *draft) otherZone(zone string) string {
	return seeded.Pick(d, slices.DeleteFunc(slices.Clone(karpenter.Zones), func(other string) bool { return other == zone })...)
}
