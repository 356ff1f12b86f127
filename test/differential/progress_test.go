package differential

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/lab"
)

// progress is the state of a case's controller. It is read from the whole objects, independently of the simulation.
type progress struct {
	pods []*corev1.Pod
	// waiting counts those of them that have no node.
	waiting int
	// busy means that the controller has a step to take, and missing that it lacks pods that it may create now.
	busy, missing bool
	// finished means that the controller has all the pods that it wants, of the templates that it wants.
	finished bool
}

func (r *runner) progress(s *scenario) progress {
	var p progress
	for _, object := range r.objectsOf(s, cluster.KindPod) {
		pod := object.(*corev1.Pod)
		p.pods = append(p.pods, pod)
		if pod.Spec.NodeName == "" {
			p.waiting++
		}
	}
	replicas := s.replicas
	switch w := r.cache.get(s.key).(type) {
	case *appsv1.Deployment:
		replicas = int(*w.Spec.Replicas)
	case *appsv1.StatefulSet:
		replicas = int(*w.Spec.Replicas)
	}
	p.missing, p.finished = len(p.pods) < replicas, len(p.pods) == replicas
	switch w := r.cache.get(s.key).(type) {
	case nil:
		p.busy, p.finished = true, false
	case *appsv1.Deployment:
		var sets []*appsv1.ReplicaSet
		for _, object := range r.objectsOf(s, cluster.KindReplicaSet) {
			sets = append(sets, object.(*appsv1.ReplicaSet))
		}
		p.ofDeployment(w, sets)
	case *appsv1.StatefulSet:
		p.ofStatefulSet(w)
		// An older controller writes no status while it fails to create a pod.
		p.busy = p.busy && (!p.missing || r.minor >= statefulSetStatusOnErrorSince)
	case *appsv1.DaemonSet:
		p.ofDaemonSet(w)
		if r.minor < daemonSetStatusOnErrorSince && w.Status.ObservedGeneration < w.Generation {
			// An older controller writes no status while it fails to create a pod. The case settles once that failure
			// shows.
			p.busy, p.missing, p.finished = false, true, false
		}
	}
	return p
}

func (p *progress) ofDeployment(d *appsv1.Deployment, sets []*appsv1.ReplicaSet) {
	at := slices.IndexFunc(sets, func(set *appsv1.ReplicaSet) bool {
		return set.Annotations[revisionAnnotation] == d.Annotations[revisionAnnotation]
	})
	if p.busy = at < 0 || d.Status.ObservedGeneration < d.Generation; p.busy {
		return
	}
	replicas, current, total, currentReady := int(*d.Spec.Replicas), int(*sets[at].Spec.Replicas), 0, 0
	p.missing = false
	for i, set := range sets {
		pods, ready := 0, 0
		for _, pod := range p.pods {
			if metav1.IsControlledBy(pod, set) {
				if pods++; lab.Ready(pod) {
					ready++
				}
			}
		}
		if i == at {
			currentReady = ready
		}
		total += int(*set.Spec.Replicas)
		p.missing = p.missing || pods < int(*set.Spec.Replicas)
		p.busy = p.busy || pods > int(*set.Spec.Replicas)
	}
	p.finished = p.finished && currentReady == replicas
	// Until the new ReplicaSet exists, only the Deployment's template shows that the newest is not it.
	stale := sets[at].Spec.Template.Spec.Containers[0].Image != d.Spec.Template.Spec.Containers[0].Image
	rolling := d.Spec.Strategy.RollingUpdate
	if rolling == nil {
		p.busy = p.busy || stale || current != replicas || total != replicas
		return
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, replicas, true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, replicas, false)
	mayGrow := current < replicas && total < replicas+surge
	mayShrink := total > current && total-(current-currentReady) > replicas-unavailable
	p.busy = p.busy || stale || mayGrow || mayShrink
}

func (p *progress) ofStatefulSet(set *appsv1.StatefulSet) {
	first := int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	partition := int(ptr.Deref(ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0))
	parallel := set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement
	rolls := set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType
	var topOutdated, held bool
	p.missing = false
	for i := range int(*set.Spec.Replicas) {
		at := slices.IndexFunc(p.pods, func(pod *corev1.Pod) bool { return pod.Name == set.Name+"-"+strconv.Itoa(first+i) })
		if at < 0 {
			p.missing, topOutdated = p.missing || parallel || !held, false
			continue
		}
		ready := lab.Ready(p.pods[at])
		held = held || !ready
		// A rolling update works down from the top, and stops at the first pod that is outdated or unready.
		if rolls && i >= partition && p.pods[at].Labels[appsv1.StatefulSetRevisionLabel] != set.Status.UpdateRevision {
			topOutdated, p.finished = true, false
		} else if !ready {
			topOutdated = false
		}
	}
	p.busy = set.Status.ObservedGeneration < set.Generation || topOutdated && !p.missing && (parallel || !held)
}

func (p *progress) ofDaemonSet(set *appsv1.DaemonSet) {
	status, outdated, outdatedWaiting := set.Status, 0, 0
	for _, pod := range p.pods {
		if pod.Labels["pod-template-generation"] != set.Annotations[appsv1.DeprecatedTemplateGeneration] {
			if outdated++; pod.Spec.NodeName == "" {
				outdatedWaiting++
			}
		}
	}
	rolls := set.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType && outdated > 0
	wanted := int(status.DesiredNumberScheduled)
	p.missing = len(p.pods) < wanted
	p.finished = !p.missing && (!rolls || int(status.UpdatedNumberScheduled) == wanted)
	// The controller replaces no pod while it fails to create one.
	p.busy = status.ObservedGeneration < set.Generation || rolls && !p.missing &&
		(outdatedWaiting > 0 || p.waiting == 0 && !p.finished)
	// A surge needs an extra pod, which a quota can reject.
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; p.busy && status.ObservedGeneration == set.Generation &&
		rolling != nil && rolling.MaxSurge != nil && rolling.MaxSurge.IntValue() > 0 {
		p.busy, p.missing = false, true
	}
}

// settled says what the controllers or the scheduler have yet to do for a case, or gives nil.
func (r *runner) settled(s *scenario) error {
	p := r.progress(s)
	for _, pod := range p.pods {
		switch {
		case pod.DeletionTimestamp != nil:
			return fmt.Errorf("%s is terminating", pod.Name)
		case pod.Spec.NodeName == "" && pod.Status.NominatedNodeName != "":
			return fmt.Errorf("%s waits for its victims", pod.Name)
		case pod.Spec.NodeName != "" && len(pod.OwnerReferences) > 0 && !lab.Ready(pod):
			return fmt.Errorf("%s is not Ready", pod.Name)
		case pod.Spec.NodeName == "" && schedulerMessage(pod) == "" && pod.Spec.SchedulerName == corev1.DefaultSchedulerName:
			return fmt.Errorf("the scheduler has not tried %s", pod.Name)
		}
	}
	if p.busy {
		return errors.New("the controller has more to do")
	}
	// A DaemonSet's surge can be refused while its old pod is stuck. It lacks no pod then, so unpend goes by that one.
	surgeRefused := s.key.Kind == cluster.KindDaemonSet && p.waiting > 0 && len(r.objectsOf(s, cluster.KindEvent)) > 0
	if p.missing && !surgeRefused && len(classifier.Stuck(r.cache.view, cluster.WorkloadKey(s.key), time.Now()).CreateFailures) == 0 {
		return errors.New("pods are missing, and unpend sees no create failure")
	}
	return r.quotaCounted(s, p.pods)
}

// scheduled says why a case does not have all its pods on nodes, or gives nil.
func (r *runner) scheduled(s *scenario) error {
	p := r.progress(s)
	for _, pod := range p.pods {
		if pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil {
			return fmt.Errorf("%s has no node: %s", pod.Name, schedulerMessage(pod))
		}
	}
	return errorUnless(p.finished && !p.busy, "the controller has %d pods, and has not finished", len(p.pods))
}

// quotaCounted waits for the quota controller, which takes a moment to notice that a pod has gone.
func (r *runner) quotaCounted(s *scenario, pods []*corev1.Pod) error {
	actual := map[corev1.ResourceName]int64{}
	for _, pod := range pods {
		profile := cluster.NewPodInfo(pod)
		actual["pods"] += 1000
		actual["count/pods"] += 1000
		actual["requests.cpu"] += profile.Requests.Get(corev1.ResourceCPU)
	}
	for _, object := range r.objectsOf(s, cluster.KindQuota) {
		for name, used := range object.(*corev1.ResourceQuota).Status.Used {
			if name != "cpu" && name != "limits.cpu" && used.MilliValue() != actual[name] {
				return fmt.Errorf("the quota counts %s of %s, and the pods have %dm", &used, name, actual[name])
			}
		}
	}
	return nil
}
