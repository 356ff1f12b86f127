package karpenter

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/unpend/unpend/test/objects"
)

// DiskClass gives a class whose volumes are made in the zone of their pod's node. With zones, it allows only those.
func DiskClass(name string, zones ...string) *storagev1.StorageClass {
	class := objects.StorageClass(name, objects.WaitForFirstConsumer())
	class.Provisioner = "disk.example.com"
	if len(zones) > 0 {
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}},
		}}
	}
	return class
}

// provisionDisk makes the volume of a claim for which the scheduler has chosen a node.
func provisionDisk(ctx context.Context, client kubernetes.Interface, claim *corev1.PersistentVolumeClaim) error {
	chosen := claim.Annotations["volume.kubernetes.io/selected-node"]
	if chosen == "" || claim.Spec.VolumeName != "" || claim.Spec.StorageClassName == nil {
		return nil
	}
	node, err := client.CoreV1().Nodes().Get(ctx, chosen, metav1.GetOptions{})
	if err != nil {
		return err
	}
	volume := objects.Volume("pvc-"+string(claim.UID), *claim.Spec.StorageClassName,
		objects.ReachableFrom(corev1.LabelTopologyZone, node.Labels[corev1.LabelTopologyZone]))
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	if _, err := client.CoreV1().PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}
