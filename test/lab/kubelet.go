package lab

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// errUnsettled requeues a pod whose status changes with time alone.
var errUnsettled = errors.New("the pod has not settled")

// runKubelets stands in for the kubelet of every node, and for the controller that taints a cordoned one.
func runKubelets(ctx context.Context, client kubernetes.Interface) {
	// Do not log watch errors: tests stop the API server on purpose.
	ctx = klog.NewContext(ctx, klog.New(nil))
	core := client.CoreV1().RESTClient()
	bound := cache.NewListWatchFromClient(core, "pods", metav1.NamespaceAll,
		fields.OneTermNotEqualSelector("spec.nodeName", ""))
	nodes := cache.NewListWatchFromClient(core, "nodes", metav1.NamespaceAll, fields.Everything())
	var loops sync.WaitGroup
	loops.Go(func() {
		RunController(ctx, bound, &corev1.Pod{}, func(p *corev1.Pod) error { return syncPod(ctx, client, p) })
	})
	loops.Go(func() {
		RunController(ctx, nodes, &corev1.Node{}, func(n *corev1.Node) error { return syncCordonTaint(ctx, client, n) })
	})
	loops.Wait()
}

// RunController calls reconcile with a copy of each object that changes, and again after an error.
func RunController[T runtime.Object](ctx context.Context, source cache.ListerWatcher, kind T, reconcile func(T) error) {
	const workers = 4
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](10*time.Millisecond, time.Second))
	enqueue := func(object any) {
		if key, err := cache.MetaNamespaceKeyFunc(object); err == nil {
			queue.Add(key)
		}
	}
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: kind,
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, object any) { enqueue(object) }},
	})
	var working sync.WaitGroup
	for range workers {
		working.Go(func() {
			for key, done := queue.Get(); !done; key, done = queue.Get() {
				if object, exists, _ := store.GetByKey(key); exists &&
					ignoreNotFound(reconcile(object.(T).DeepCopyObject().(T))) != nil {
					queue.AddRateLimited(key)
				} else {
					queue.Forget(key)
				}
				queue.Done(key)
			}
		})
	}
	// Not waited for: a reflector that is backing off from a dead server can take a while to notice the end.
	go informer.RunWithContext(ctx)
	<-ctx.Done()
	queue.ShutDown()
	working.Wait()
}

func syncCordonTaint(ctx context.Context, client kubernetes.Interface, node *corev1.Node) error {
	isCordon := func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable }
	if slices.ContainsFunc(node.Spec.Taints, isCordon) == node.Spec.Unschedulable {
		return nil
	}
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isCordon)
	if node.Spec.Unschedulable {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{
			Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(metav1.Now()),
		})
	}
	_, err := client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	return err
}

func syncPod(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) error {
	pods := client.CoreV1().Pods(pod.Namespace)
	if status := nextStatus(pod); !equality.Semantic.DeepEqual(status, pod.Status) {
		pod.Status = status
		_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		return err
	}
	if pod.DeletionTimestamp != nil {
		if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
			return nil // only a finalizer keeps it
		}
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)),
			Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	}
	if err := reportFault(ctx, client, pod); err != nil || faultOf(pod) != OOMKilled {
		return err
	}
	return errUnsettled
}
