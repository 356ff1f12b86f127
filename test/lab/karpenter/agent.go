package karpenter

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/unpend/unpend/test/objects"
)

const (
	removesTaintAnnotation   = "lab/removes-taint"
	advertisesGPUsAnnotation = "lab/advertises-gpus"
)

// RemovesTaint makes a running pod remove a taint from its node, as a network's or a disk's agent does.
func RemovesTaint(key string) objects.Option {
	return objects.PodAnnotation(removesTaintAnnotation, key)
}

// AdvertisesGPUs makes a running pod add its machine's GPUs to the node, as a device plugin does.
func AdvertisesGPUs() objects.Option { return objects.PodAnnotation(advertisesGPUsAnnotation, "true") }

func actAsAgent(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) error {
	key, removes := pod.Annotations[removesTaintAnnotation]
	_, advertises := pod.Annotations[advertisesGPUsAnnotation]
	if !removes && !advertises {
		return nil
	}
	nodes := client.CoreV1().Nodes()
	node, err := nodes.Get(ctx, pod.Spec.NodeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	machine, fromCloud := TypeOf(node.Labels)
	if fromCloud && node.Labels["karpenter.sh/registered"] == "" {
		// The start-up taints come with that label.
		return errBooting
	}
	if advertises && machine.GPUs > 0 {
		gpus := machine.capacity()[GPU]
		node.Status.Capacity[GPU], node.Status.Allocatable[GPU] = gpus, gpus
		if node, err = nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	if at := slices.IndexFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key }); at >= 0 {
		node.Spec.Taints = slices.Delete(node.Spec.Taints, at, at+1)
		_, err = nodes.Update(ctx, node, metav1.UpdateOptions{})
	}
	return err
}
