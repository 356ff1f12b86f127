package differential

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/test/objects"
)

// landscape is one random cluster, before any case is put into it.
type landscape struct {
	nodes      []*corev1.Node
	neighbours []neighbour
}

// neighbour is a pod that was on its node before the case. The API server takes its state only after its creation.
type neighbour struct {
	pod         *corev1.Pod
	status      *corev1.PodStatus
	terminating bool
}

// unwelcome is the app that some neighbours keep away.
const unwelcome = "noisy"

var (
	pools = []string{"general", "database", "batch"}
	apps  = []string{"web", "db", "cache"}
	// taints has no two with the same key and effect.
	taints = []string{
		"dedicated=database:NoSchedule", "dedicated=batch:NoExecute", "spot=true:NoSchedule", "reserved:NoSchedule",
		"draining:NoExecute", "slow=yes:PreferNoSchedule",
	}
)

func newLandscape(d dice) *landscape {
	l := &landscape{}
	// Some clusters have few open nodes, so that more of their pods are stuck.
	closed := pick(d, 0, 15, 40, 70)
	for _, at := range d.Perm(len(nodeNames))[:d.between(2, 5)] {
		l.nodes = append(l.nodes, newNode(d, nodeNames[at], closed))
	}
	for i := range d.between(2, 2*len(l.nodes)) {
		l.neighbours = append(l.neighbours, newNeighbour(d, "neighbour-"+strconv.Itoa(i), pick(d, l.nodes...).Name))
	}
	if d.chance(90) {
		loner := objects.Pod(home, "loner", objects.OnNode(pick(d, l.nodes...).Name),
			objects.AntiAffinity(unwelcome, pick(d, corev1.LabelOSStable, corev1.LabelOSStable, corev1.LabelTopologyZone)))
		l.neighbours = append(l.neighbours, neighbour{pod: loner})
	}
	if d.since(exclusiveSince, 60) {
		user := objects.Pod(home, "exclusive-user", objects.OnNode(l.nodes[0].Name), objects.Mount(exclusiveClaim))
		l.neighbours = append(l.neighbours, neighbour{pod: user})
	}
	return l
}

func newNode(d dice, name string, closed int) *corev1.Node {
	options := []objects.Option{
		objects.Allocatable("cpu", pick(d, "2", "2", "3900m", "4")), objects.Allocatable("memory", pick(d, "4Gi", "8Gi")),
		objects.Allocatable("ephemeral-storage", pick(d, "10Gi", "20Gi")), objects.Allocatable("pods", pick(d, "2", "4", "110", "110", "110")),
		objects.Label("pool", pick(d, pools...)),
	}
	maybe := func(percent int, option objects.Option) {
		if d.chance(percent) {
			options = append(options, option)
		}
	}
	maybe(88, objects.Zone(pick(d, zones...)))
	maybe(10, objects.Label(corev1.LabelFailureDomainBetaZone, pick(d, zones...)))
	maybe(40, objects.Label("disk", pick(d, "ssd", "spinning")))
	maybe(60, objects.Label("generation", pick(d, "3", "5", "7", "new")))
	maybe(30, objects.Allocatable(gpu, pick(d, "1", "2")))
	maybe(20, objects.Allocatable("hugepages-2Mi", "64Mi"))
	maybe(closed/3, objects.Edit(func(n *corev1.Node) { n.Spec.Unschedulable = true }))
	maybe(5, objects.NotReady())
	maybe(5, objects.ControlPlane())
	for i, at := range d.Perm(len(taints))[:2] {
		maybe(closed/(1+3*i), objects.Taint(taints[at]))
	}
	return objects.Node(name, options...)
}

func newNeighbour(d dice, name, node string) neighbour {
	pod := objects.Pod(pick(d, home, home, abroad), name, objects.OnNode(node),
		objects.PodLabel("app", pick(d, apps...)), objects.PodLabel("track", pick(d, "stable", "canary")),
		objects.Request("cpu", pick(d, "100m", "250m", "500m", "1")), objects.Request("memory", pick(d, "256Mi", "1Gi", "2Gi")))
	n, spec := neighbour{pod: pod}, &pod.Spec
	if d.chance(40) {
		spec.Containers[0].Ports = []corev1.ContainerPort{newPort(d)}
	}
	if d.chance(12) {
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{newPodTerm(d, pick(d, apps...))},
		}}
	}
	if d.chance(30) && pod.Namespace == home {
		objects.Mount(pick(d, slices.Concat(plainClaims, affineClaims)...))(pod)
	}
	if d.chance(10) {
		objects.Limit(gpu, "1")(pod)
	}
	if d.chance(15) {
		addInitContainer(d, spec)
	}
	switch {
	case d.chance(8):
		n.status = &corev1.PodStatus{Phase: pick(d, corev1.PodSucceeded, corev1.PodFailed)}
	case d.chance(10):
		n.terminating = true
	case d.since(33, 25):
		n.status = resizing(d)
	}
	return n
}

// resizing gives the status of a pod whose kubelet has not yet given it what its spec asks for, or never will.
func resizing(d dice) *corev1.PodStatus {
	held := amounts(corev1.ResourceCPU, pick(d, "50m", "750m", "1500m"))
	status := &corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
		Name: "app", AllocatedResources: held, Resources: &corev1.ResourceRequirements{Requests: held},
	}}}
	if d.chance(50) {
		status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: pick(d, corev1.PodReasonInfeasible, corev1.PodReasonDeferred),
		}}
	}
	return status
}
