package karpenter

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/unpend/unpend/test/lab"
)

// errBooting requeues a claim whose machine may not join yet.
var errBooting = errors.New("the machine is booting")

// Cloud stands in for what follows a launch: the machine joins, its agents do their work, and disks are made.
type Cloud struct {
	// Slow keeps launched machines from joining for as long as it is set.
	Slow atomic.Bool

	lab     *lab.Lab
	claims  dynamic.ResourceInterface
	webhook capacityWebhook
	cancel  context.CancelFunc
	loops   sync.WaitGroup
}

func newCloud(ctx context.Context, l *lab.Lab) (*Cloud, error) {
	client, err := dynamic.NewForConfig(l.Config)
	if err != nil {
		return nil, err
	}
	claims := client.Resource(schema.GroupVersionResource{Group: "karpenter.sh", Version: "v1", Resource: "nodeclaims"})
	c := &Cloud{lab: l, claims: claims, webhook: newCapacityWebhook()}
	if err := c.webhook.register(ctx, l); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *Cloud) start(ctx context.Context) {
	ctx, c.cancel = context.WithCancel(klog.NewContext(context.WithoutCancel(ctx), klog.New(nil)))
	client := c.lab.Client
	claims := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return c.claims.List(ctx, options)
		},
		WatchFuncWithContext: c.claims.Watch,
	}
	running := cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "pods", metav1.NamespaceAll,
		fields.OneTermEqualSelector("status.phase", string(corev1.PodRunning)))
	volumeClaims := cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "persistentvolumeclaims",
		metav1.NamespaceAll, fields.Everything())
	c.loops.Go(func() {
		lab.RunController(ctx, claims, &unstructured.Unstructured{},
			func(claim *unstructured.Unstructured) error { return c.join(ctx, claim) })
	})
	c.loops.Go(func() {
		lab.RunController(ctx, running, &corev1.Pod{}, func(pod *corev1.Pod) error { return actAsAgent(ctx, client, pod) })
	})
	c.loops.Go(func() {
		lab.RunController(ctx, volumeClaims, &corev1.PersistentVolumeClaim{},
			func(claim *corev1.PersistentVolumeClaim) error { return provisionDisk(ctx, client, claim) })
	})
}

func (c *Cloud) stop() {
	c.cancel()
	c.loops.Wait()
}

func (c *Cloud) close() { c.webhook.Close() }

// join registers a launched claim's node, as its kubelet would. Devices wait for their agent.
func (c *Cloud) join(ctx context.Context, object *unstructured.Unstructured) error {
	var claim NodeClaim
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &claim); err != nil {
		return err
	}
	machine, known := TypeOf(claim.Labels)
	if !known || claim.Status.ProviderID == "" || claim.Registered() || claim.DeletionTimestamp != nil {
		return nil
	}
	if c.Slow.Load() {
		return errBooting
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: strings.TrimPrefix(claim.Status.ProviderID, "kwok://"), Labels: claim.Labels},
		Spec: corev1.NodeSpec{
			ProviderID: claim.Status.ProviderID,
			Taints:     []corev1.Taint{{Key: "karpenter.sh/unregistered", Effect: corev1.TaintEffectNoExecute}},
		},
		Status: corev1.NodeStatus{
			Capacity: machine.capacity(), Allocatable: claim.Status.Allocatable,
			Conditions: []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastTransitionTime: metav1.Now(),
			}},
		},
	}
	delete(node.Status.Capacity, GPU)
	delete(node.Status.Allocatable, GPU)
	if _, err := c.lab.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}
