package lab

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/unpend/unpend/test/objects"
)

// Annotations on a pod that the kubelet stand-in obeys. They can be added and removed while the pod runs.
const (
	// WaitingAnnotation holds the Fault that keeps the pod from becoming Ready.
	WaitingAnnotation = "lab/waiting"
	// keepRunningAnnotation keeps a Job's pod from completing.
	keepRunningAnnotation = "lab/keep-running"
)

// Fault is why a pod that has a node is not Ready. Any other word is taken as its container's waiting reason.
type Fault string

// The faults. As with a real kubelet, only an event names the last two.
const (
	ImagePullBackOff Fault = "ImagePullBackOff"
	CrashLoopBackOff Fault = "CrashLoopBackOff"
	FailedMount      Fault = "FailedMount"
	// Unhealthy is a failing readiness probe.
	Unhealthy Fault = "Unhealthy"
)

// Waiting keeps a workload's pods from becoming Ready once they have nodes.
func Waiting(fault Fault) objects.Option {
	return objects.PodAnnotation(WaitingAnnotation, string(fault))
}

// KeepRunning keeps a Job's pods from completing.
func KeepRunning() objects.Option { return objects.PodAnnotation(keepRunningAnnotation, "true") }

func faultOf(pod *corev1.Pod) Fault { return Fault(pod.Annotations[WaitingAnnotation]) }

// message words a fault of the first container as a kubelet does.
func (f Fault) message(pod *corev1.Pod) string {
	container := pod.Spec.Containers[0]
	switch f {
	case ImagePullBackOff:
		return fmt.Sprintf("Back-off pulling image %q", container.Image)
	case CrashLoopBackOff:
		return fmt.Sprintf("back-off 40s restarting failed container=%s pod=%s_%s(%s)", container.Name, pod.Name, pod.Namespace, pod.UID)
	case FailedMount:
		return `MountVolume.SetUp failed for volume "config" : configmap "config" not found`
	case Unhealthy:
		return "Readiness probe failed: HTTP probe failed with statuscode: 503"
	}
	return ""
}

func reportFault(ctx context.Context, client kubernetes.Interface, pod *corev1.Pod) error {
	fault := faultOf(pod)
	if fault != FailedMount && fault != Unhealthy {
		return nil
	}
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: string(pod.UID) + "." + strings.ToLower(string(fault))},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning, Reason: string(fault), Message: fault.message(pod),
		Source:         corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if fault == Unhealthy {
		event.InvolvedObject.FieldPath = "spec.containers{" + pod.Spec.Containers[0].Name + "}"
	}
	_, err := client.CoreV1().Events(pod.Namespace).Create(ctx, event, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
