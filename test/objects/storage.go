package objects

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Claim gives a ReadWriteOnce claim for 1Gi of a class.
func Claim(namespace, name, class string, options ...Option) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{Spec: corev1.PersistentVolumeClaimSpec{
		StorageClassName: &class, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
	}}
	claim.Status.Phase = corev1.ClaimPending
	setQuantity(&claim.Spec.Resources.Requests, "storage", "1Gi")
	return build(claim, corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), namespace, name, options)
}

// Volume gives a ReadWriteOnce volume of 1Gi, which a Claim of the same class can bind.
func Volume(name, class string, options ...Option) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{Spec: corev1.PersistentVolumeSpec{
		StorageClassName: class, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
	}}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: "disk.example.com", VolumeHandle: name}
	volume.Status.Phase = corev1.VolumeAvailable
	setQuantity(&volume.Spec.Capacity, "storage", "1Gi")
	return build(volume, corev1.SchemeGroupVersion.WithKind("PersistentVolume"), "", name, options)
}

// ReachableFrom limits a volume to the nodes whose label has one of these values.
func ReachableFrom(key string, values ...string) Option {
	return Edit(func(v *corev1.PersistentVolume) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key,
			Operator: corev1.NodeSelectorOpIn, Values: values}}}
		v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}
	})
}

// StorageClass gives a class whose volumes are made by hand and bound at once.
func StorageClass(name string, options ...Option) *storagev1.StorageClass {
	class := &storagev1.StorageClass{Provisioner: "kubernetes.io/no-provisioner",
		VolumeBindingMode: new(storagev1.VolumeBindingImmediate)}
	return build(class, storagev1.SchemeGroupVersion.WithKind("StorageClass"), "", name, options)
}

// WaitForFirstConsumer leaves the binding of a class's claims to the scheduler.
func WaitForFirstConsumer() Option {
	return Edit(func(c *storagev1.StorageClass) {
		c.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	})
}

// ProvisionedBy has a class make its volumes on demand.
func ProvisionedBy(driver string) Option {
	return Edit(func(c *storagev1.StorageClass) { c.Provisioner = driver })
}

// AllowedZones limits where a class makes volumes.
func AllowedZones(zones ...string) Option {
	return Edit(func(c *storagev1.StorageClass) {
		c.AllowedTopologies = []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}},
		}}
	})
}

// CapacityDriver gives a CSIDriver that reports its capacity.
func CapacityDriver(name string) *storagev1.CSIDriver {
	driver := &storagev1.CSIDriver{Spec: storagev1.CSIDriverSpec{StorageCapacity: new(true)}}
	return build(driver, storagev1.SchemeGroupVersion.WithKind("CSIDriver"), "", name, nil)
}

// StorageCapacity gives a class's room on the nodes with a label.
func StorageCapacity(namespace, name, class, key, value, quantity string) *storagev1.CSIStorageCapacity {
	capacity := &storagev1.CSIStorageCapacity{
		StorageClassName: class, Capacity: new(resource.MustParse(quantity)), NodeTopology: &metav1.LabelSelector{MatchLabels: map[string]string{key: value}},
	}
	return build(capacity, storagev1.SchemeGroupVersion.WithKind("CSIStorageCapacity"), namespace, name, nil)
}
