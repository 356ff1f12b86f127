package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

func scrubClaim(from *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: from.Spec.StorageClassName, VolumeName: from.Spec.VolumeName,
			VolumeMode: from.Spec.VolumeMode,
			Resources:  from.Spec.Resources, AccessModes: from.Spec.AccessModes, Selector: from.Spec.Selector,
		},
		Status: corev1.PersistentVolumeClaimStatus{Phase: from.Status.Phase},
	}
}

func scrubVolume(from *corev1.PersistentVolume) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName: from.Spec.StorageClassName, Capacity: from.Spec.Capacity,
			AccessModes: from.Spec.AccessModes, PersistentVolumeReclaimPolicy: from.Spec.PersistentVolumeReclaimPolicy,
			VolumeMode: from.Spec.VolumeMode, NodeAffinity: from.Spec.NodeAffinity, ClaimRef: from.Spec.ClaimRef,
		},
		Status: corev1.PersistentVolumeStatus{Phase: from.Status.Phase},
	}
	if from.Spec.CSI != nil {
		volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: from.Spec.CSI.Driver}
	}
	return volume
}

func scrubStorageClass(from *storagev1.StorageClass) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta: scrubMeta(&from.ObjectMeta), Provisioner: from.Provisioner,
		VolumeBindingMode: from.VolumeBindingMode, AllowedTopologies: from.AllowedTopologies,
	}
}

func scrubCSINode(from *storagev1.CSINode) *storagev1.CSINode {
	node := &storagev1.CSINode{ObjectMeta: scrubMeta(&from.ObjectMeta)}
	for _, driver := range from.Spec.Drivers {
		kept := storagev1.CSINodeDriver{Name: driver.Name, Allocatable: driver.Allocatable}
		node.Spec.Drivers = append(node.Spec.Drivers, kept)
	}
	return node
}

func scrubCSIDriver(from *storagev1.CSIDriver) *storagev1.CSIDriver {
	return &storagev1.CSIDriver{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: storagev1.CSIDriverSpec{StorageCapacity: from.Spec.StorageCapacity}}
}

func scrubStorageCapacity(from *storagev1.CSIStorageCapacity) *storagev1.CSIStorageCapacity {
	return &storagev1.CSIStorageCapacity{
		ObjectMeta: scrubMeta(&from.ObjectMeta), StorageClassName: from.StorageClassName, NodeTopology: from.NodeTopology,
		Capacity: from.Capacity, MaximumVolumeSize: from.MaximumVolumeSize,
	}
}

func reportsCapacity(view *cluster.View) bool {
	return slices.ContainsFunc(cluster.List[*cluster.CSIDriver](view, cluster.KindCSIDriver, ""),
		func(driver *cluster.CSIDriver) bool { return driver.ReportsCapacity })
}
