package differential

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

const (
	// caseLabel marks a case's pods, and is what their controller selects.
	caseLabel = "case"
	// workloadEvery is how many cases there are for each that has a controller.
	workloadEvery = 5
)

// scenario is one case: a bare pod or a workload, with the objects that it adds to the test cluster.
type scenario struct {
	key        cluster.Key
	replicas   int
	supporting []objects.Object
	workload   objects.Object
	// update is the template that the workload gets once it has settled. It is nil where there is no rollout.
	update *corev1.PodTemplateSpec
	// scaledFrom is how many replicas the workload has until it has settled. It is 0 where there is no scale-up.
	scaledFrom int
	// rivals is how many pods of another team to add if the case is stuck, and rivalPods those that were added.
	rivals    int
	rivalPods []*corev1.Pod
	// extras are the rivals and the new nodes, which go with the case.
	extras []cluster.Key
	// observed is what the case adds to the coverage.
	observed []string
}

// podBuilder adds random traits to a pod.
type podBuilder struct {
	generator
	*testCluster
	pod        *corev1.Pod
	supporting []objects.Object
}

var (
	podTraits = []func(*podBuilder){
		(*podBuilder).selectNodes, (*podBuilder).nodeAffinity, (*podBuilder).pin, (*podBuilder).hostPort, (*podBuilder).cpu, (*podBuilder).memory,
		(*podBuilder).extendedResource, (*podBuilder).moreContainers, (*podBuilder).overhead, (*podBuilder).brokenClaim, (*podBuilder).affineClaim,
		(*podBuilder).labelledClaim, (*podBuilder).manyClaims, (*podBuilder).exclusiveClaim, (*podBuilder).waitingClaim, (*podBuilder).spread,
		(*podBuilder).podAffinity, (*podBuilder).podAntiAffinity, (*podBuilder).spread, (*podBuilder).repelled, (*podBuilder).spreadTooFewDomains, (*podBuilder).podAntiAffinity,
		(*podBuilder).cpu, (*podBuilder).hostPort, (*podBuilder).outranks, (*podBuilder).claimsDevices, (*podBuilder).provisionedClaim,
		(*podBuilder).outranks, (*podBuilder).claimsDevices,
	}
	// workloadTraits favours traits that have a fix, and those by which replicas block each other.
	workloadTraits = []func(*podBuilder){
		(*podBuilder).selectNodes, (*podBuilder).selectNodes, (*podBuilder).nodeAffinity, (*podBuilder).hostPort, (*podBuilder).cpu, (*podBuilder).cpu,
		(*podBuilder).memory, (*podBuilder).moreContainers, (*podBuilder).overhead, (*podBuilder).affineClaim, (*podBuilder).spread, (*podBuilder).spread,
		(*podBuilder).podAffinity, (*podBuilder).podAntiAffinity, (*podBuilder).podAntiAffinity, (*podBuilder).outranks, (*podBuilder).claimsDevices,
	}
	workloadKinds = []string{
		cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDeployment, cluster.KindDaemonSet, cluster.KindJob,
		cluster.KindDeployment, cluster.KindReplicaSet, cluster.KindStatefulSet, cluster.KindDeployment, cluster.KindCronJob,
		cluster.KindDeployment,
	}
)

// newScenario draws a case. Kinds and leading traits take turns by its number, so that a short run has them all.
func newScenario(g generator, l *testCluster, number int, name string) *scenario {
	s := &scenario{key: cluster.Key{Namespace: caseNamespace, Kind: cluster.KindPod, Name: name}, replicas: 1}
	traits, more := podTraits, seeded.Pick(g, 0, 0, 1, 1, 2, 3)
	if number%workloadEvery == 0 {
		s.key.Kind, s.replicas = workloadKinds[number/workloadEvery%len(workloadKinds)], seeded.Pick(g, 1, 2, 2, 3, 3, 4)
		traits, more = workloadTraits, seeded.Pick(g, 0, 0, 1, 1, 2)
		if g.Chance(25) {
			// Admission caches a namespace's quotas and LimitRanges, so each set of them gets a new one.
			s.key.Namespace, s.supporting = name, newPolicies(g, name)
		}
	}
	p := &podBuilder{generator: g, testCluster: l, supporting: s.supporting, pod: objects.Pod(s.key.Namespace, name,
		objects.PodLabel(caseLabel, name), objects.PodLabel("app", seeded.Pick(g, apps...)), objects.PodLabel("track", "stable"))}
	p.pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	if g.Chance(80) {
		objects.Request("cpu", seeded.Pick(g, "100m", "250m", "500m"))(p.pod)
	}
	for range seeded.Pick(g, 0, 0, 1, 2) {
		p.tolerate()
	}
	if s.key.Kind == cluster.KindDaemonSet {
		objects.NodeSelector(corev1.LabelOSStable, "linux")(p.pod)
	}
	plain := p.pod.DeepCopy()
	for range more {
		seeded.Pick(g, traits...)(p)
	}
	earlier := p.pod.DeepCopy()
	if s.key.Kind == cluster.KindPod {
		traits[number%len(traits)](p)
	} else {
		seeded.Pick(g, traits...)(p)
	}
	if g.since(podResourcesSince, 8) && s.key.Namespace == caseNamespace {
		p.podLevel()
	}
	if g.Chance(2) {
		p.pod.Spec.SchedulerName = "nobody"
	}
	s.build(p, earlier)
	s.regress(g, plain)
	if g.Chance(20) {
		s.rivals = g.Between(1, 2)
	}
	s.supporting = p.supporting
	return s
}

// build wraps the pod in its workload, which may start from an earlier pod or an earlier image.
func (s *scenario) build(p *podBuilder, earlier *corev1.Pod) {
	namespace, name, replicas := s.key.Namespace, s.key.Name, objects.Replicas(int32(s.replicas))
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{caseLabel: name}}
	switch s.key.Kind {
	case cluster.KindPod:
		s.workload = p.pod
		return
	case cluster.KindDeployment:
		s.workload = objects.Deployment(namespace, name, replicas, objects.Edit(func(w *appsv1.Deployment) {
			w.Spec.Selector, w.Spec.Strategy = selector, p.deploymentStrategy()
		}))
	case cluster.KindReplicaSet:
		s.workload = objects.ReplicaSet(namespace, name, replicas,
			objects.Edit(func(w *appsv1.ReplicaSet) { w.Spec.Selector = selector }))
	case cluster.KindStatefulSet:
		s.workload = objects.StatefulSet(namespace, name, replicas, objects.Edit(func(w *appsv1.StatefulSet) {
			w.Spec.Selector = selector
			p.varyStatefulSet(&w.Spec)
		}))
	case cluster.KindDaemonSet:
		s.workload = objects.DaemonSet(namespace, name, objects.Edit(func(w *appsv1.DaemonSet) {
			w.Spec.Selector, w.Spec.UpdateStrategy = selector, p.daemonStrategy()
		}))
	case cluster.KindJob:
		s.workload = objects.Job(namespace, name, replicas)
	case cluster.KindCronJob:
		s.workload = objects.CronJob(namespace, name, objects.Edit(func(w *batchv1.CronJob) {
			// The test starts the run itself.
			w.Spec.Schedule, w.Spec.JobTemplate.Spec.Parallelism = "0 0 29 2 *", new(int32(s.replicas))
		}))
	}
	template := templateOf(s.workload)
	from := func(pod *corev1.Pod) *corev1.PodTemplateSpec {
		made := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(pod.Labels)},
			Spec: *pod.Spec.DeepCopy()}
		made.Spec.RestartPolicy = template.Spec.RestartPolicy
		return made
	}
	first := from(p.pod)
	if s.key.Kind != cluster.KindJob && p.Chance(50) {
		// In the third pair, someone has already corrected the template.
		pods := seeded.Pick(p.generator, [2]*corev1.Pod{earlier, p.pod}, [2]*corev1.Pod{p.pod, p.pod}, [2]*corev1.Pod{p.pod, earlier})
		first, s.update = from(pods[0]), from(pods[1])
		s.update.Spec.Containers[0].Image = "example.com/app:2"
	}
	*template = *first
}

// regress turns some workloads into ones that start from a plain pod, and get stuck by a release or a scale-up.
func (s *scenario) regress(g generator, plain *corev1.Pod) {
	if !slices.Contains([]string{cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet}, s.key.Kind) || !g.Chance(30) {
		return
	}
	template, changed := templateOf(s.workload), plain.DeepCopy()
	if s.key.Kind != cluster.KindDaemonSet && g.Chance(35) {
		objects.Request("cpu", seeded.Pick(g, "1", "1500m"))(changed)
		s.replicas, s.scaledFrom, s.update, template.Spec = g.Between(3, 6), 1, nil, changed.Spec
		objects.Replicas(int32(s.scaledFrom))(s.workload)
		return
	}
	seeded.Pick(g, objects.Request("cpu", "3750m"), objects.Request("memory", "7Gi"), objects.NodeSelector("licensed", "yes"))(changed)
	changed.Spec.Containers[0].Image = "example.com/app:2"
	template.Spec = plain.Spec
	s.update = &corev1.PodTemplateSpec{ObjectMeta: template.ObjectMeta, Spec: changed.Spec}
}

func (p *podBuilder) deploymentStrategy() appsv1.DeploymentStrategy {
	rolling := func(surge, unavailable string) appsv1.DeploymentStrategy {
		return appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.Parse(surge)), MaxUnavailable: new(intstr.Parse(unavailable)),
		}}
	}
	return seeded.Pick(p.generator, appsv1.DeploymentStrategy{}, appsv1.DeploymentStrategy{}, rolling("1", "0"), rolling("0", "1"),
		rolling("100%", "0"), rolling("50%", "50%"), appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType})
}

func (p *podBuilder) daemonStrategy() (strategy appsv1.DaemonSetUpdateStrategy) {
	if p.Chance(20) {
		strategy.Type = appsv1.OnDeleteDaemonSetStrategyType
	} else if p.since(daemonSetSurgeSince, 25) {
		strategy.RollingUpdate = &appsv1.RollingUpdateDaemonSet{MaxSurge: new(intstr.FromInt32(1)),
			MaxUnavailable: new(intstr.FromInt32(0))}
	}
	return strategy
}

func (p *podBuilder) varyStatefulSet(spec *appsv1.StatefulSetSpec) {
	spec.PodManagementPolicy = seeded.Pick(p.generator, appsv1.OrderedReadyPodManagement, appsv1.OrderedReadyPodManagement,
		appsv1.ParallelPodManagement)
	switch p.IntN(8) {
	case 0:
		spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	case 1:
		spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
	case 2:
		spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: new(int32(1))}
	}
	if p.since(startOrdinalSince, 10) {
		spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: 3}
	}
	if p.Chance(20) {
		spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*objects.Claim("", "data", localClass)}
		p.localVolumes(int(*spec.Replicas) + p.IntN(2))
	}
}

func newPolicies(g generator, namespace string) []objects.Object {
	all := []objects.Object{objects.Namespace(namespace)}
	if g.Chance(50) {
		item := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer,
			DefaultRequest: amounts(corev1.ResourceCPU, seeded.Pick(g, "250m", "1", "2500m"))}
		if g.Chance(50) {
			item.Default = amounts(corev1.ResourceCPU, seeded.Pick(g, "3", "6"))
		}
		switch g.IntN(6) {
		case 0:
			item.Min = amounts(corev1.ResourceCPU, "250m")
		case 1:
			item.MaxLimitRequestRatio = amounts(corev1.ResourceCPU, "4")
		}
		all = append(all, &corev1.LimitRange{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "defaults"},
			Spec:       corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}},
		})
	}
	if len(all) == 1 || g.Chance(60) {
		all = append(all, objects.Quota(namespace, "budget", seeded.Pick(g,
			map[string]string{"pods": seeded.Pick(g, "1", "2", "3")},
			map[string]string{"requests.cpu": seeded.Pick(g, "400m", "1", "2", "4")},
			map[string]string{"cpu": seeded.Pick(g, "1", "3"), "count/pods": "3"},
			map[string]string{"limits.cpu": "8", "pods": "4"})))
	}
	return all
}

func templateOf(workload objects.Object) *corev1.PodTemplateSpec {
	switch w := workload.(type) {
	case *appsv1.Deployment:
		return &w.Spec.Template
	case *appsv1.ReplicaSet:
		return &w.Spec.Template
	case *appsv1.StatefulSet:
		return &w.Spec.Template
	case *appsv1.DaemonSet:
		return &w.Spec.Template
	case *batchv1.Job:
		return &w.Spec.Template
	case *batchv1.CronJob:
		return &w.Spec.JobTemplate.Spec.Template
	default:
		return nil
	}
}
