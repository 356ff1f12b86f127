package differential

import (
	"context"
	"errors"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

var (
	// whatifTraits are those with which a workload usually starts, and may not start again.
	whatifTraits = []func(*podBuilder){
		(*podBuilder).selectNodes, (*podBuilder).nodeAffinity, (*podBuilder).hostPort, (*podBuilder).affineClaim, (*podBuilder).spread,
		(*podBuilder).spread, (*podBuilder).podAffinity, (*podBuilder).podAntiAffinity, (*podBuilder).podAntiAffinity, (*podBuilder).tolerate,
		(*podBuilder).claimsDevices, (*podBuilder).extendedResource,
	}
	// rankedClasses is lowest first.
	rankedClasses = []string{victimClass(1), victimClass(0), pushyClass, ""}
)

func priorityRank(s *scenario) int {
	return slices.Index(rankedClasses, templateOf(s.workload).Spec.PriorityClassName)
}

// newRoomyCluster has nodes that mostly take pods.
func newRoomyCluster(g generator) *testCluster {
	c, closed := &testCluster{}, seeded.Pick(g, 0, 0, 15)
	for _, at := range g.Perm(len(nodeNames))[:g.Between(3, 6)] {
		c.nodes = append(c.nodes, newNode(g, nodeNames[at], closed))
	}
	for i := range g.Between(0, len(c.nodes)) {
		// The taint manager would evict one from a tainted node, and no kubelet would end it.
		node := seeded.Pick(g, c.nodes...)
		if neighbour := newExistingPod(g, "neighbour-"+strconv.Itoa(i), node.Name); !neighbour.terminating && node.Spec.Taints == nil {
			c.existing = append(c.existing, neighbour)
		}
	}
	return c
}

func newWhatifWorkload(g generator, c *testCluster, name string, ranked bool) *scenario {
	kind := seeded.Pick(g, cluster.KindDeployment, cluster.KindDeployment, cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindStatefulSet,
		cluster.KindReplicaSet, cluster.KindDaemonSet)
	s := &scenario{key: cluster.Key{Namespace: caseNamespace, Kind: kind, Name: name}, replicas: g.Between(1, 4)}
	p := &podBuilder{generator: g, testCluster: c, pod: objects.Pod(caseNamespace, name,
		objects.PodLabel(caseLabel, name), objects.PodLabel("app", seeded.Pick(g, apps...)), objects.PodLabel("track", "stable"),
		objects.Request("cpu", seeded.Pick(g, "100m", "250m", "500m", "750m", "1", "1500m")), objects.Request("memory", seeded.Pick(g, "128Mi", "512Mi", "2Gi")))}
	p.pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	if ranked {
		p.pod.Spec.PriorityClassName = seeded.Pick(g, rankedClasses...)
	}
	if kind == cluster.KindDaemonSet {
		seeded.Pick(g, objects.NodeSelector(corev1.LabelOSStable, "linux"), objects.NodeSelector("disk", "ssd"))(p.pod)
	} else {
		for range seeded.Pick(g, 0, 0, 1, 1, 2) {
			seeded.Pick(g, whatifTraits...)(p)
		}
	}
	s.build(p, p.pod)
	s.update, s.supporting = nil, p.supporting
	if kind != cluster.KindDaemonSet && g.Chance(25) {
		budget := objects.DisruptionBudget(caseNamespace, name, name)
		budget.Spec = policyv1.PodDisruptionBudgetSpec{
			Selector:     &metav1.LabelSelector{MatchLabels: map[string]string{caseLabel: name}},
			MinAvailable: new(intstr.FromInt(max(0, s.replicas-seeded.Pick(g, 0, 1, 1, 1, 2)))),
		}
		s.supporting = append(s.supporting, budget)
	}
	return s
}

// populate starts some workloads, one after another. It deletes most of those that are stuck from the start.
func (r *runner) populate(ctx context.Context, g generator, c *trial) error {
	ranked, hasDevices := g.Chance(35), false
	for range g.Between(3, 6) {
		s := newWhatifWorkload(g, r.testCluster, r.newName("case"), ranked)
		keepStuck, claimsDevices := g.Chance(15), len(templateOf(s.workload).Spec.ResourceClaims) > 0
		// Each such workload brings slices for the nodes, and two sets would mix.
		if claimsDevices && hasDevices {
			continue
		}
		hasDevices, c.workloads = hasDevices || claimsDevices, append(c.workloads, s)
		if err := errors.Join(r.prepare(ctx, s), r.launch(ctx, s), r.awaitRenewing(ctx, c, func() error { return r.allSettled(c) })); err != nil {
			return err
		}
		var stuck bool
		if r.cache.read(func() { stuck = r.scheduled(s) != nil }); stuck && !keepStuck && len(c.workloads) > 1 {
			c.workloads = c.workloads[:len(c.workloads)-1]
			if err := r.clear(ctx, s); err != nil {
				return err
			}
		}
	}
	// A Pending pod that would fit by now is still to be retried.
	if err := r.deletePods(ctx, c, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" }); err != nil {
		return err
	}
	return r.awaitRenewing(ctx, c, func() error {
		c.whole = filter(c.workloads, func(s *scenario) bool { return r.scheduled(s) == nil })
		return errors.Join(r.allSettled(c), r.budgetsCurrent(c))
	})
}

// choose draws what is done, and to which nodes. It favours nodes that have the workloads' pods.
func (r *runner) choose(g generator, c *trial) {
	names := []string{seeded.Pick(g, r.testCluster.nodes...).Name}
	for _, s := range c.whole {
		for _, pod := range r.progress(s).pods {
			names = append(names, pod.Spec.NodeName)
		}
	}
	slices.Sort(names)
	for range seeded.Pick(g, 1, 1, 1, 2) {
		c.nodes = append(c.nodes, seeded.Pick(g, names...))
	}
	c.nodes = slices.Compact(slices.Sorted(slices.Values(c.nodes)))
	switch c.verb = seeded.Pick(g, whatif.Drain, whatif.Drain, whatif.Lose, whatif.Lose, whatif.Taint, whatif.Label); c.verb {
	case whatif.Taint:
		c.edit = whatif.Edit{Key: "spot", Value: "true", Effect: seeded.Pick(g, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)}
	case whatif.Label:
		c.edit = seeded.Pick(g, whatif.Edit{Key: "disk", Remove: true}, whatif.Edit{Key: "disk", Value: "ssd"}, whatif.Edit{Key: "pool", Value: "spare"},
			whatif.Edit{Key: corev1.LabelTopologyZone, Remove: true}, whatif.Edit{Key: corev1.LabelTopologyZone, Value: seeded.Pick(g, zones...)})
	}
}
