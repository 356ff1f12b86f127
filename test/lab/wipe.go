package lab

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/unpend/unpend/test/objects"
)

// KeepLabel marks an object that Wipe leaves alone.
const KeepLabel = "lab/keep"

// wiped lists the resources that Wipe deletes, owners first.
var wiped = []struct {
	group     string
	resources []string
}{
	{"admissionregistration.k8s.io", []string{"validatingwebhookconfigurations", "mutatingwebhookconfigurations", "validatingadmissionpolicybindings"}},
	{"karpenter.sh", []string{"nodepools", "nodeclaims"}},
	{"batch", []string{"cronjobs", "jobs"}},
	{"apps", []string{"deployments", "statefulsets", "daemonsets", "replicasets", "controllerrevisions"}},
	{"", []string{"pods", "persistentvolumeclaims", "persistentvolumes", "resourcequotas", "limitranges", "nodes", "events"}},
	{"policy", []string{"poddisruptionbudgets"}},
	{"storage.k8s.io", []string{"storageclasses", "csinodes", "csidrivers", "csistoragecapacities", "volumeattachments"}},
	{"scheduling.k8s.io", []string{"priorityclasses"}},
	{"node.k8s.io", []string{"runtimeclasses"}},
	{"resource.k8s.io", []string{"resourceclaims", "resourceclaimtemplates", "resourceslices", "deviceclasses"}},
}

var atOnce = metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), PropagationPolicy: new(metav1.DeletePropagationBackground)}

// Wipe removes all that affects scheduling, so that the next test can use the same names: namespaces, nodes, pools,
// workloads, storage, quotas, classes and events. RBAC and other objects stay.
func (l *Lab) Wipe(ctx context.Context) error {
	namespaces := l.Client.CoreV1().Namespaces()
	all, err := namespaces.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	// A terminating namespace takes no new pods from a controller that has not caught up.
	var doomed []string
	for _, n := range all.Items {
		if n.Name != metav1.NamespaceDefault && !strings.HasPrefix(n.Name, "kube-") {
			doomed = append(doomed, n.Name)
			if err := namespaces.Delete(ctx, n.Name, atOnce); ignoreNotFound(err) != nil {
				return err
			}
		}
	}
	if err := Eventually(ctx, func() error { return l.deleteAll(ctx) }); err != nil {
		return err
	}
	if len(doomed) > 0 && l.PID(ControllerManager) != 0 {
		if err := l.awaitReplicaSetController(ctx); err != nil {
			return err
		}
	}
	// The namespace controller would take five seconds to do this.
	for _, name := range doomed {
		if err := Eventually(ctx, func() error { return ignoreNotFound(l.finalize(ctx, name)) }); err != nil {
			return err
		}
	}
	return nil
}

// awaitReplicaSetController returns once it has seen every deletion so far. Until then it replaces deleted pods, and
// one of those requests can land in the next test's namespace of the same name.
func (l *Lab) awaitReplicaSetController(ctx context.Context) error {
	sets := l.Client.AppsV1().ReplicaSets(metav1.NamespaceDefault)
	marker := objects.ReplicaSet(metav1.NamespaceDefault, "wipe-marker", objects.Replicas(0))
	if _, err := sets.Create(ctx, marker, metav1.CreateOptions{}); err != nil {
		return err
	}
	if err := Until(ctx, "the ReplicaSet controller", func() bool {
		seen, err := sets.Get(ctx, marker.Name, metav1.GetOptions{})
		return err == nil && seen.Status.ObservedGeneration > 0
	}); err != nil {
		return err
	}
	return Eventually(ctx, func() error { return l.deleteAll(ctx) })
}

// deleteAll deletes what it finds, and gives nil only when it has found nothing.
func (l *Lab) deleteAll(ctx context.Context) (left error) {
	for _, kinds := range wiped {
		for _, name := range kinds.resources {
			resource := l.dynamic.Resource(schema.GroupVersionResource{Group: kinds.group, Version: "v1", Resource: name})
			list, err := resource.List(ctx, metav1.ListOptions{LabelSelector: "!" + KeepLabel})
			if apierrors.IsNotFound(err) {
				continue // too new for this server, or not installed
			} else if err != nil {
				return err
			}
			for _, item := range list.Items {
				if name == "priorityclasses" && strings.HasPrefix(item.GetName(), "system-") {
					continue
				}
				left = fmt.Errorf("%s %s is still there", item.GetKind(), item.GetName())
				client := resource.Namespace(item.GetNamespace())
				if len(item.GetFinalizers()) > 0 {
					_, _ = client.Patch(ctx, item.GetName(), types.MergePatchType,
						[]byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
				}
				if err := client.Delete(ctx, item.GetName(), atOnce); ignoreNotFound(err) != nil {
					return err
				}
			}
		}
	}
	return left
}

// finalize ends with NotFound when the namespace is gone.
func (l *Lab) finalize(ctx context.Context, name string) error {
	namespaces := l.Client.CoreV1().Namespaces()
	n, err := namespaces.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	n.Spec = corev1.NamespaceSpec{}
	if _, err := namespaces.Finalize(ctx, n, metav1.UpdateOptions{}); err != nil {
		return err
	}
	return namespaces.Delete(ctx, name, atOnce)
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
