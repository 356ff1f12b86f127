package cluster

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CSIDriver is a CSIDriver.
type CSIDriver struct {
	Name string
	// ReportsCapacity means that the scheduler holds claims against the driver's CSIStorageCapacity objects.
	ReportsCapacity bool
}

// StorageCapacity is a CSIStorageCapacity: the room that a class has for some nodes.
type StorageCapacity struct {
	Namespace string
	Name      string
	Class     string
	// Topology matches no node if it is nil.
	Topology *metav1.LabelSelector
	// Largest is the size of the largest volume that can be made.
	Largest int64
}

// Key implements Object.
func (d *CSIDriver) Key() Key { return Key{Kind: KindCSIDriver, Name: d.Name} }

// Key implements Object.
func (c *StorageCapacity) Key() Key { return Key{c.Namespace, KindStorageCapacity, c.Name} }

func trimStorageCapacity(from *storagev1.CSIStorageCapacity) *StorageCapacity {
	capacity := &StorageCapacity{Namespace: intern(from.Namespace), Name: from.Name, Class: intern(from.StorageClassName), Topology: from.NodeTopology}
	if largest := cmp.Or(from.MaximumVolumeSize, from.Capacity); largest != nil {
		capacity.Largest = NewAmount(corev1.ResourceStorage, *largest).Value
	}
	return capacity
}
