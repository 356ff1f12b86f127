//go:build integrations && unix

package integrations

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/objects"
)

// site is a lab with Karpenter, on which cases are built one after another.
type site struct {
	lab       *lab.Lab
	karpenter *karpenter.Karpenter
	// client speaks protobuf, which costs the server least.
	client kubernetes.Interface
}

func newSite(ctx context.Context) (*site, error) {
	starting, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	l, err := lab.Start(starting, lab.Options{Flags: map[lab.Component][]string{lab.APIServer: {"--enable-priority-and-fairness=false"}}})
	if err != nil {
		return nil, err
	}
	s, config := &site{lab: l}, rest.CopyConfig(l.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	if s.client, err = kubernetes.NewForConfig(config); err == nil {
		s.karpenter, err = karpenter.Install(starting, l)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return s, nil
}

func (s *site) close() {
	s.karpenter.Close()
	s.lab.Close()
}

// build makes a case's cluster, without the workload, and lets it come to rest.
func (s *site) build(ctx context.Context, c *scenario) (state, error) {
	// A Karpenter that starts after the objects has seen them all.
	err := errors.Join(s.lab.Create(ctx, objects.Namespace(namespace)), s.lab.Create(ctx, c.setting...), s.karpenter.AddPools(ctx, c.pools...))
	if err == nil {
		err = s.karpenter.Start(ctx)
	}
	if err == nil {
		err = await(ctx, func() error { return errors.Join(s.poolsJudged(ctx), s.volumesBound(ctx)) })
	}
	if err == nil && len(c.residents) > 0 {
		err = s.submit(ctx, len(c.residents), c.residents...)
	}
	if err != nil {
		return state{}, err
	}
	settled, err := s.settle(ctx)
	if err != nil {
		return state{}, err
	}
	// A resident that found no node would take the first one that a fix allows.
	for _, pod := range settled.pending() {
		if err := s.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{}); err != nil {
			return state{}, err
		}
	}
	return settled.state, await(ctx, func() error { return s.usageCounted(ctx) })
}

// submit creates objects, and shows Karpenter their pods once the scheduler has tried them all.
func (s *site) submit(ctx context.Context, pods int, all ...objects.Object) error {
	return s.karpenter.Paused(func() error {
		if err := s.lab.Create(ctx, all...); err != nil {
			return err
		}
		return await(ctx, func() error {
			list, err := s.client.CoreV1().Pods(all[0].GetNamespace()).List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			tried := 0
			for _, pod := range list.Items {
				if pod.Spec.NodeName != "" || lab.Unschedulable(&pod) {
					tried++
				}
			}
			return errorUnless(tried == pods, "the scheduler has tried %d of %d pods", tried, pods)
		})
	})
}

func (s *site) read(ctx context.Context) (state, error) {
	// Claims come last, so that the state has every claim that was made for its pods.
	pods, podsErr := s.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	nodes, nodesErr := s.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	sets, setsErr := s.client.AppsV1().DaemonSets(agentNamespace).List(ctx, metav1.ListOptions{})
	claims, err := s.karpenter.Claims(ctx)
	if err := errors.Join(podsErr, nodesErr, setsErr, err, s.karpenter.Ended()); err != nil {
		return state{}, err
	}
	return state{pods: pods.Items, nodes: nodes.Items, claims: claims, daemonSets: sets.Items}, nil
}

// poolsJudged gives nil once every pool is Ready or not, and the static ones have their claims.
func (s *site) poolsJudged(ctx context.Context) error {
	return s.everyPool(ctx, "has not settled", func(pool karpenter.NodePool, claims int) bool {
		return pool.Broken() || pool.Ready() && (pool.Spec.Replicas == nil || claims >= *pool.Spec.Replicas)
	})
}

// usageCounted gives nil once each pool with limits has all its claims in its status, which Karpenter writes every five
// seconds.
func (s *site) usageCounted(ctx context.Context) error {
	return s.everyPool(ctx, "has not counted its nodes", func(pool karpenter.NodePool, claims int) bool {
		counted := pool.Status.Resources[karpenter.ResourceNodes]
		return len(pool.Spec.Limits) == 0 || int(counted.Value()) == claims
	})
}

func (s *site) everyPool(ctx context.Context, otherwise string, holds func(pool karpenter.NodePool, claims int) bool) error {
	pools, poolsErr := s.karpenter.Pools(ctx)
	claims, err := s.karpenter.Claims(ctx)
	if err := errors.Join(poolsErr, err); err != nil {
		return err
	}
	counts := map[string]int{}
	for _, claim := range claims {
		counts[claim.Pool()]++
	}
	for _, pool := range pools {
		if !holds(pool, counts[pool.Name]) {
			return fmt.Errorf("the pool %s %s", pool.Name, otherwise)
		}
	}
	return nil
}

func (s *site) volumesBound(ctx context.Context) error {
	claims, err := s.client.CoreV1().PersistentVolumeClaims(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, claim := range claims.Items {
		if claim.Spec.VolumeName != "" && claim.Status.Phase != corev1.ClaimBound {
			return fmt.Errorf("the volume claim %s is not bound", claim.Name)
		}
	}
	return nil
}

// rollout is the workload as the cluster has it.
type rollout struct {
	spec corev1.PodSpec
	// done means that it has all its replicas, Ready and of the current template, and no others.
	done bool
}

func (s *site) rollout(ctx context.Context, c *scenario) (rollout, error) {
	wanted := int32(c.replicas)
	if _, stateful := c.workload.(*appsv1.StatefulSet); stateful {
		w, err := s.client.AppsV1().StatefulSets(namespace).Get(ctx, workloadName, metav1.GetOptions{})
		return rollout{w.Spec.Template.Spec, w.Status.ObservedGeneration == w.Generation &&
			w.Status.Replicas == wanted && w.Status.UpdatedReplicas == wanted && w.Status.ReadyReplicas == wanted}, err
	}
	w, err := s.client.AppsV1().Deployments(namespace).Get(ctx, workloadName, metav1.GetOptions{})
	return rollout{w.Spec.Template.Spec, w.Status.ObservedGeneration == w.Generation &&
		w.Status.Replicas == wanted && w.Status.UpdatedReplicas == wanted && w.Status.ReadyReplicas == wanted}, err
}
