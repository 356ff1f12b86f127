//go:build integrations && unix

package integrations

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

const (
	namespace    = "shop"
	workloadName = "web"
	// residentNamespace holds the pods that give pools their nodes, and agentNamespace the DaemonSets.
	residentNamespace = "residents"
	agentNamespace    = "agents"
	// networkAgent removes startupTaint.
	networkAgent = "network-agent"
)

var startupTaint = corev1.Taint{Key: "network.example.com/agent-not-ready", Value: "true", Effect: corev1.TaintEffectNoSchedule}

// scenario is one case: a cluster, and a workload that is about to be applied to it.
type scenario struct {
	pools []karpenter.Pool
	// setting has the plain nodes, the DaemonSets and the storage.
	setting   []objects.Object
	residents []objects.Object
	workload  objects.Object
	replicas  int
	// mishaps names what was done to keep the workload from the pool that it was written for.
	mishaps []string
}

// newScenario writes a workload for one of the pools, and then often spoils the match.
func newScenario(seed uint64, number int) *scenario {
	r := seeded.New(seed, uint64(number))
	s := &scenario{pools: randomPools(r), replicas: seeded.Pick(r, 1, 1, 1, 2, 2, 3, 4, 5)}
	d := newDraft(r, s)
	d.addTraits()
	for range seeded.Pick(r, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2) {
		m := seeded.Pick(r, mishaps...)
		m.apply(d)
		s.mishaps = append(s.mishaps, m.name)
	}
	s.workload = d.workload()
	for _, pool := range s.pools {
		// A node shows unpend what machines the workload's pool has.
		share := 20
		if pool.Name == d.pool.Name {
			share = 40
		}
		if pool.Replicas == nil && pool.Class == "" && !d.keepEmpty && r.Chance(share) {
			s.addResident(r, pool, seeded.Pick(r, "300m", "1500m", "3"))
		}
	}
	if r.Chance(30) {
		s.addPlainNodes(r)
	}
	s.addDaemonSets(r, d.agent)
	return s
}

func (s *scenario) key() cluster.WorkloadKey {
	return cluster.WorkloadKey{Namespace: namespace, Kind: s.workload.GetObjectKind().GroupVersionKind().Kind, Name: workloadName}
}

func (s *scenario) hasLimits() bool {
	return slices.ContainsFunc(s.pools, func(p karpenter.Pool) bool { return len(p.Limits) > 0 })
}

// addResident adds a pod that runs in a pool before the workload comes. It names its zone, which kwok would else choose
// anew for each build.
func (s *scenario) addResident(r seeded.Rand, pool karpenter.Pool, cpu string) {
	options := []objects.Option{
		objects.Request("cpu", cpu), objects.NodeSelector(karpenter.LabelPool, pool.Name),
		objects.NodeSelector(corev1.LabelTopologyZone, seeded.Pick(r, offerings(pool)...)[corev1.LabelTopologyZone]),
	}
	for _, taint := range pool.Taints {
		options = append(options, objects.Toleration(taint.ToString()))
	}
	s.residents = append(s.residents, objects.Pod(residentNamespace, fmt.Sprint("resident-", len(s.residents)), options...))
}

func (s *scenario) addPlainNodes(r seeded.Rand) {
	for i := range r.Between(1, 2) {
		options := []objects.Option{
			objects.Zone(seeded.Pick(r, karpenter.Zones...)), objects.Label(corev1.LabelArchStable, "amd64"),
			objects.Allocatable("cpu", seeded.Pick(r, "1", "2", "4")),
		}
		if r.Chance(50) {
			options = append(options, objects.Taint(seeded.Pick(r, "CriticalAddonsOnly=true:NoSchedule", "dedicated=infra:NoSchedule")))
		}
		if r.Chance(25) {
			options = append(options, objects.Label(labelTeam, seeded.Pick(r, teams...)))
		}
		s.setting = append(s.setting, objects.Node(fmt.Sprint("plain-", i+1), options...))
	}
}

// addDaemonSets takes the options that decide where the network's agent runs.
func (s *scenario) addDaemonSets(r seeded.Rand, agent []objects.Option) {
	add := func(name string, options ...objects.Option) {
		// With this class a DaemonSet's pod gets its room even if the workload's pods reach a new node first.
		options = append(options, objects.PodSpec(func(spec *corev1.PodSpec) { spec.PriorityClassName = "system-node-critical" }))
		s.setting = append(s.setting, objects.DaemonSet(agentNamespace, name, options...))
	}
	add("device-plugin", karpenter.AdvertisesGPUs(), tolerateAll, objects.NodeSelector(karpenter.LabelFamily, "gpu"))
	if slices.ContainsFunc(s.pools, func(p karpenter.Pool) bool { return len(p.StartupTaints) > 0 }) {
		add(networkAgent, append(agent, karpenter.RemovesTaint(startupTaint.Key), objects.Request("cpu", "50m"))...)
	}
	for i := range seeded.Pick(r, 0, 0, 1, 1, 2) {
		options := []objects.Option{
			objects.Request("cpu", seeded.Pick(r, "100m", "200m", "600m")), objects.Request("memory", seeded.Pick(r, "128Mi", "1Gi")),
		}
		if r.Chance(60) {
			options = append(options, tolerateAll)
		}
		if r.Chance(35) {
			options = append(options, seeded.Pick(r,
				objects.NodeSelector(labelTeam, seeded.Pick(r, teams...)), objects.NodeSelector(corev1.LabelOSStable, "linux"),
				objects.NodeSelector(corev1.LabelArchStable, "amd64"), objects.NodeSelector(karpenter.LabelCapacityType, "spot")))
		}
		if r.Chance(40) {
			options = append(options, objects.HostPort(hostPort+int32(i)))
		}
		add(fmt.Sprint("exporter-", i+1), options...)
	}
}

var tolerateAll = objects.PodSpec(func(spec *corev1.PodSpec) {
	spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
})

// withDiskEach gives every replica a claim of its own.
func withDiskEach(class string) objects.Option {
	return objects.Edit(func(set *appsv1.StatefulSet) {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
			ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: objects.Claim(namespace, "data", class).Spec,
		}}
	})
}
