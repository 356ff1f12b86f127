package differential

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

// testCluster is one random cluster, before any case is put into it.
type testCluster struct {
	nodes    []*corev1.Node
	existing []existingPod
}

// existingPod is on its node before the case. Its status is set in a second request, as a create ignores it.
type existingPod struct {
	pod         *corev1.Pod
	status      *corev1.PodStatus
	terminating bool
}

const (
	// repelledApp is the app that some existing pods have an anti-affinity to.
	repelledApp = "noisy"
	// poolLabel marks a node that its pool will replace.
	poolLabel = "karpenter.sh/nodepool"
	// scaleDownTaint is a life-cycle taint.
	scaleDownTaint = "ToBeDeletedByClusterAutoscaler"
)

var (
	pools = []string{"general", "database", "batch"}
	apps  = []string{"web", "db", "cache"}
	// taints has no two with the same key and effect.
	taints = []string{
		"dedicated=database:NoSchedule", "dedicated=batch:NoExecute", "spot=true:NoSchedule", "reserved:NoSchedule",
		"draining:NoExecute", "slow=yes:PreferNoSchedule", "team=" + caseNamespace + ":NoSchedule",
	}
)

func newTestCluster(g generator) *testCluster {
	l := &testCluster{}
	// Some clusters have few schedulable nodes, so that more of their pods are stuck.
	closed := seeded.Pick(g, 0, 15, 40, 70)
	for _, at := range g.Perm(len(nodeNames))[:g.Between(2, 5)] {
		l.nodes = append(l.nodes, newNode(g, nodeNames[at], closed))
	}
	for i := range g.Between(2, 2*len(l.nodes)) {
		l.existing = append(l.existing, newExistingPod(g, "neighbour-"+strconv.Itoa(i), seeded.Pick(g, l.nodes...).Name))
	}
	if g.Chance(90) {
		loner := objects.Pod(caseNamespace, "loner", objects.OnNode(seeded.Pick(g, l.nodes...).Name),
			objects.AntiAffinity(repelledApp, seeded.Pick(g, corev1.LabelOSStable, corev1.LabelOSStable, corev1.LabelTopologyZone)))
		l.existing = append(l.existing, existingPod{pod: loner})
	}
	if g.since(exclusiveSince, 60) {
		user := objects.Pod(caseNamespace, "exclusive-user", objects.OnNode(l.nodes[0].Name), objects.Mount(exclusiveClaim))
		l.existing = append(l.existing, existingPod{pod: user})
	}
	managed := seeded.Pick(g, 0, 60, 100)
	for _, node := range l.nodes {
		if g.Chance(managed) {
			node.Labels[poolLabel] = node.Labels["pool"]
		}
		if g.Chance(6) {
			objects.Taint(scaleDownTaint + "=1700000000:NoSchedule")(node)
		}
	}
	return l
}

func newNode(g generator, name string, closed int) *corev1.Node {
	options := []objects.Option{
		objects.Allocatable("cpu", seeded.Pick(g, "2", "2", "3900m", "4")), objects.Allocatable("memory", seeded.Pick(g, "4Gi", "8Gi")),
		objects.Allocatable("ephemeral-storage", seeded.Pick(g, "10Gi", "20Gi")), objects.Allocatable("pods",
			seeded.Pick(g, "2", "4", "110", "110", "110")),
		objects.Label("pool", seeded.Pick(g, pools...)),
	}
	maybe := func(percent int, option objects.Option) {
		if g.Chance(percent) {
			options = append(options, option)
		}
	}
	maybe(88, objects.Zone(seeded.Pick(g, zones...)))
	maybe(10, objects.Label(corev1.LabelFailureDomainBetaZone, seeded.Pick(g, zones...)))
	maybe(40, objects.Label("disk", seeded.Pick(g, "ssd", "spinning")))
	maybe(60, objects.Label("generation", seeded.Pick(g, "3", "5", "7", "new")))
	maybe(30, objects.Allocatable(gpu, seeded.Pick(g, "1", "2")))
	maybe(20, objects.Allocatable("hugepages-2Mi", "64Mi"))
	maybe(closed/3, objects.Edit(func(n *corev1.Node) { n.Spec.Unschedulable = true }))
	maybe(5, objects.NotReady())
	maybe(5, objects.ControlPlane())
	for i, at := range g.Perm(len(taints))[:2] {
		maybe(closed/(1+3*i), objects.Taint(taints[at]))
	}
	return objects.Node(name, options...)
}

func newExistingPod(g generator, name, node string) existingPod {
	pod := objects.Pod(seeded.Pick(g, caseNamespace, caseNamespace, otherNamespace), name, objects.OnNode(node),
		objects.PodLabel("app", seeded.Pick(g, apps...)), objects.PodLabel("track", seeded.Pick(g, "stable", "canary")),
		objects.Request("cpu", seeded.Pick(g, "100m", "250m", "500m", "1")), objects.Request("memory", seeded.Pick(g, "256Mi", "1Gi", "2Gi")))
	n, spec := existingPod{pod: pod}, &pod.Spec
	if g.Chance(40) {
		spec.Containers[0].Ports = []corev1.ContainerPort{newPort(g)}
	}
	if g.Chance(12) {
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{newPodTerm(g, seeded.Pick(g, apps...))},
		}}
	}
	if g.Chance(30) && pod.Namespace == caseNamespace {
		objects.Mount(seeded.Pick(g, slices.Concat(plainClaims, affineClaims)...))(pod)
	}
	if g.Chance(10) {
		objects.Limit(gpu, "1")(pod)
	}
	if g.Chance(15) {
		addInitContainer(g, spec)
	}
	switch {
	case g.Chance(8):
		n.status = &corev1.PodStatus{Phase: seeded.Pick(g, corev1.PodSucceeded, corev1.PodFailed)}
	case g.Chance(10):
		n.terminating = true
	case g.since(resizeSince, 25):
		n.status = resizing(g)
	}
	return n
}

// resizing gives the status of a pod whose kubelet has not yet given it what its spec asks for, or never will.
func resizing(g generator) *corev1.PodStatus {
	held := amounts(corev1.ResourceCPU, seeded.Pick(g, "50m", "750m", "1500m"))
	status := &corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
		Name: "app", AllocatedResources: held, Resources: &corev1.ResourceRequirements{Requests: held},
	}}}
	if g.Chance(50) {
		status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: seeded.Pick(g, corev1.PodReasonInfeasible,
				corev1.PodReasonDeferred),
		}}
	}
	return status
}
