package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
)

// do carries a trial out. It gives the budgets that hold a drain up for good.
func (r *runner) do(ctx context.Context, c *trial) (holding sets.Set[string], err error) {
	for _, name := range c.nodes {
		key := cluster.Key{Kind: cluster.KindNode, Name: name}
		if c.verb == whatif.Lose {
			err = errors.Join(err, r.remove(ctx, key))
		} else {
			err = errors.Join(err, r.edit(ctx, key, func(o objects.Object) { c.editNode(o.(*corev1.Node)) }))
		}
	}
	r.stale.nodes = true
	if err := errors.Join(err, r.awaitScheduler(ctx)); err != nil {
		return nil, err
	}
	switch {
	case c.verb == whatif.Drain:
		return r.drain(ctx, c)
	case c.verb == whatif.Lose:
		// The pod garbage collector would do this, after 40 seconds.
		return nil, r.removePods(ctx, c.hosts)
	case c.edit.Effect == corev1.TaintEffectNoExecute:
		taint := corev1.Taint{Key: c.edit.Key, Value: c.edit.Value, Effect: c.edit.Effect}
		doomed := func(pod *corev1.Pod) bool {
			at := slices.IndexFunc(pod.Spec.Tolerations, func(one corev1.Toleration) bool { return one.ToleratesTaint(logr.Discard(), &taint, false) })
			return c.hosts(pod) && (at < 0 || pod.Spec.Tolerations[at].TolerationSeconds != nil)
		}
		// The real controller evicts these too. But no kubelet ends them, and the test does not wait for tolerationSeconds.
		return nil, r.removePods(ctx, doomed)
	default:
		return nil, r.awaitDaemonSets(ctx, c)
	}
}

func (c *trial) hosts(pod *corev1.Pod) bool { return slices.Contains(c.nodes, pod.Spec.NodeName) }

func (c *trial) editNode(node *corev1.Node) {
	switch {
	case c.verb == whatif.Drain:
		node.Spec.Unschedulable = true
	case c.verb == whatif.Taint:
		taint := corev1.Taint{Key: c.edit.Key, Value: c.edit.Value, Effect: c.edit.Effect}
		node.Spec.Taints = append(filter(node.Spec.Taints, func(old corev1.Taint) bool { return !old.MatchTaint(&taint) }), taint)
	case c.edit.Remove:
		delete(node.Labels, c.edit.Key)
	default:
		node.Labels[c.edit.Key] = c.edit.Value
	}
}

// admits goes by the node's labels, its cordon and its taints, with the scheduler's own helpers.
func admits(node *corev1.Node, pod *corev1.Pod) bool {
	selected, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	return selected && !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(pod.Spec.Tolerations, func(one corev1.Toleration) bool { return one.ToleratesTaint(logr.Discard(), &taint, false) })
	})
}

// awaitDaemonSets waits until their controller has seen the nodes' new labels.
func (r *runner) awaitDaemonSets(ctx context.Context, c *trial) error {
	return r.cache.await(ctx, func() error {
		for _, s := range filter(c.workloads, func(s *scenario) bool { return s.key.Kind == cluster.KindDaemonSet && c.verb == whatif.Label }) {
			template := &corev1.Pod{Spec: templateOf(s.workload).Spec}
			for _, name := range c.nodes {
				node := r.cache.get(cluster.Key{Kind: cluster.KindNode, Name: name}).(*corev1.Node)
				has := slices.ContainsFunc(r.progress(s).pods, func(pod *corev1.Pod) bool { return fit.PinnedNode(&pod.Spec) == name })
				if has != admits(node, template) {
					return fmt.Errorf("the DaemonSet %s has not caught up with %s", s.key.Name, name)
				}
			}
		}
		return nil
	})
}

func (r *runner) podsWhere(wanted func(*corev1.Pod) bool) (pods []*corev1.Pod) {
	r.cache.read(func() {
		for _, object := range r.cache.objects[cluster.KindPod] {
			if pod := object.(*corev1.Pod); wanted(pod) {
				pods = append(pods, pod)
			}
		}
	})
	return pods
}

// removePods deletes pods at once, and waits until those very ones have gone.
func (r *runner) removePods(ctx context.Context, wanted func(*corev1.Pod) bool) error {
	pods := r.podsWhere(wanted)
	for _, pod := range pods {
		options := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}
		if err := r.lab.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options); err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			return err
		}
	}
	return r.awaitGone(ctx, pods)
}

func (r *runner) awaitGone(ctx context.Context, pods []*corev1.Pod) error {
	return r.cache.await(ctx, func() error {
		uids := r.podUIDs()
		return errorUnless(!slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return uids.Has(pod.UID) }), "a deleted pod is still there")
	})
}

// deletePods is removePods for those of the trial's workloads.
func (r *runner) deletePods(ctx context.Context, c *trial, wanted func(*corev1.Pod) bool) error {
	return r.removePods(ctx, func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(c.workloads, func(s *scenario) bool { return pod.Labels[caseLabel] == s.key.Name }) && wanted(pod)
	})
}

func ofDaemonSet(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == cluster.KindDaemonSet
}

// restartMisplaced deletes the pods that the changed nodes would no longer admit, and did before.
func (r *runner) restartMisplaced(ctx context.Context, c *trial) (restarted bool, err error) {
	err = r.deletePods(ctx, c, func(pod *corev1.Pod) bool {
		misplaced := c.hosts(pod) && !ofDaemonSet(pod) && !admits(r.cache.get(cluster.Key{Kind: cluster.KindNode, Name: pod.Spec.NodeName}).(*corev1.Node), pod)
		restarted = restarted || misplaced
		return misplaced
	})
	return restarted, err
}

// drain evicts as kubectl does, until the pods have gone or a round changes nothing.
func (r *runner) drain(ctx context.Context, c *trial) (sets.Set[string], error) {
	// A pod that tolerates the cordon may come back, and kubectl does not evict it twice.
	left := r.podsWhere(func(pod *corev1.Pod) bool { return c.hosts(pod) && !ofDaemonSet(pod) })
	for {
		var evicted, refused []*corev1.Pod
		holding := sets.New[string]()
		for _, pod := range left {
			switch err := r.lab.Client.CoreV1().Pods(pod.Namespace).EvictV1(ctx, &policyv1.Eviction{
				ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
				DeleteOptions: &metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))},
			}); {
			case apierrors.IsTooManyRequests(err):
				refused = append(refused, pod)
				holding.Insert(pod.Labels[caseLabel])
			case err == nil, apierrors.IsNotFound(err):
				evicted = append(evicted, pod)
			default:
				return nil, err
			}
		}
		if err := r.awaitGone(ctx, evicted); err != nil || len(evicted) == 0 || len(refused) == 0 {
			return holding, err
		}
		left = refused
		if err := r.awaitRenewing(ctx, c, func() error { return errors.Join(r.allSettled(c), r.noneFits(c), r.budgetsCurrent(c)) }); err != nil {
			return nil, err
		}
	}
}

// noneFits renews a pod that the scheduler tried while an evicted one was still in its way.
func (r *runner) noneFits(c *trial) error {
	for _, s := range c.workloads {
		for _, pod := range r.progress(s).pods {
			if pod.Spec.NodeName == "" && r.report(pod).Fits() {
				go r.api.remove(context.Background(), keyOf(pod), 0) //nolint:errcheck // a pod that stays fails its case
				return fmt.Errorf("%s fits by now", pod.Name)
			}
		}
	}
	return nil
}

// budgetsCurrent waits for the disruption controller.
func (r *runner) budgetsCurrent(c *trial) error {
	for _, s := range c.workloads {
		for _, object := range r.objectsOf(s, cluster.KindDisruptionBudget) {
			status, ready := object.(*policyv1.PodDisruptionBudget).Status, len(filter(r.progress(s).pods, lab.Ready))
			if status.ObservedGeneration == 0 || int(status.CurrentHealthy) != ready || len(status.DisruptedPods) > 0 ||
				status.DisruptionsAllowed != max(0, status.CurrentHealthy-status.DesiredHealthy) {
				return fmt.Errorf("the budget %s counts %d of %d Ready pods", s.key.Name, status.CurrentHealthy, ready)
			}
		}
	}
	return nil
}
