package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Claim is a PersistentVolumeClaim.
type Claim struct {
	Namespace string
	Name      string
	UID       UID
	Created   Timestamp
	// Class is nil when the claim leaves it to the default, and empty when it asks for none.
	Class        *string
	Volume       string
	Size         int64
	Modes        []corev1.PersistentVolumeAccessMode
	Selector     *metav1.LabelSelector
	SelectedNode string
	Block        bool
	// ClassInAnnotation means that Class is from the beta annotation, which outranks the spec.
	ClassInAnnotation bool
	// Bound is the scheduler's test: the claim names a volume, and the controller has completed the binding.
	Bound    bool
	Lost     bool
	Deleting bool
}

// Volume is a PersistentVolume.
type Volume struct {
	Name   string
	Labels Labels
	Class  string
	Size   int64
	Modes  []corev1.PersistentVolumeAccessMode
	// Affinity is nil for a volume that every node can reach.
	Affinity *corev1.NodeSelector
	// Driver is the CSI driver, if there is one.
	Driver string
	// Claim is the claim that the volume is bound to or kept for. It is zero when there is none.
	Claim    Key
	ClaimUID UID
	Phase    corev1.PersistentVolumePhase
	// Erased is the reclaim policy Delete or Recycle: the data goes when the claim does.
	Erased   bool
	Block    bool
	Deleting bool
}

// StorageClass is a StorageClass.
type StorageClass struct {
	Name        string
	Created     Timestamp
	Provisioner string
	Topologies  []corev1.TopologySelectorTerm
	// WaitsForPod is volumeBindingMode: WaitForFirstConsumer.
	WaitsForPod bool
	Default     bool
}

// CSINode names the storage drivers of a node, and holds their attach limits by name.
type CSINode struct {
	Name    string
	Drivers []string
	Limits  map[string]int
}

// Key implements Object.
func (c *Claim) Key() Key { return Key{c.Namespace, KindClaim, c.Name} }

// Key implements Object.
func (v *Volume) Key() Key { return Key{Kind: KindVolume, Name: v.Name} }

// Key implements Object.
func (s *StorageClass) Key() Key { return Key{Kind: KindStorageClass, Name: s.Name} }

// Key implements Object.
func (n *CSINode) Key() Key { return Key{Kind: KindCSINode, Name: n.Name} }

// NewClaim trims a claim, or a template for claims.
func NewClaim(from *corev1.PersistentVolumeClaim) *Claim {
	_, completed := from.Annotations["pv.kubernetes.io/bind-completed"]
	claim := &Claim{
		Namespace: intern(from.Namespace), Name: from.Name, UID: hashUID(from.UID),
		Created:      timestamp(from.CreationTimestamp.Time),
		Class:        from.Spec.StorageClassName,
		Volume:       from.Spec.VolumeName,
		Size:         from.Spec.Resources.Requests.Storage().Value(),
		Modes:        from.Spec.AccessModes,
		Selector:     from.Spec.Selector,
		SelectedNode: from.Annotations["volume.kubernetes.io/selected-node"],
		Block:        ptr.Deref(from.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
		Bound:        from.Spec.VolumeName != "" && (completed || from.Status.Phase == corev1.ClaimBound),
		Lost:         from.Status.Phase == corev1.ClaimLost,
		Deleting:     from.DeletionTimestamp != nil,
	}
	if class, found := from.Annotations[corev1.BetaStorageClassAnnotation]; found {
		claim.Class, claim.ClassInAnnotation = &class, true
	}
	return claim
}

func trimVolume(from *corev1.PersistentVolume) *Volume {
	volume := &Volume{
		Name:     from.Name,
		Labels:   NewLabels(from.Labels).interned(),
		Class:    intern(from.Spec.StorageClassName),
		Size:     from.Spec.Capacity.Storage().Value(),
		Modes:    from.Spec.AccessModes,
		Phase:    from.Status.Phase,
		Erased:   !slices.Contains([]corev1.PersistentVolumeReclaimPolicy{"", corev1.PersistentVolumeReclaimRetain}, from.Spec.PersistentVolumeReclaimPolicy),
		Block:    ptr.Deref(from.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
		Deleting: from.DeletionTimestamp != nil,
	}
	if class, found := from.Annotations[corev1.BetaStorageClassAnnotation]; found {
		volume.Class = class
	}
	if from.Spec.NodeAffinity != nil {
		volume.Affinity = from.Spec.NodeAffinity.Required
	}
	if from.Spec.CSI != nil {
		volume.Driver = intern(from.Spec.CSI.Driver)
	}
	if ref := from.Spec.ClaimRef; ref != nil {
		volume.Claim, volume.ClaimUID = Key{intern(ref.Namespace), KindClaim, ref.Name}, hashUID(ref.UID)
	}
	return volume
}

func trimStorageClass(from *storagev1.StorageClass) *StorageClass {
	class := &StorageClass{
		Name: from.Name, Created: timestamp(from.CreationTimestamp.Time),
		Provisioner: from.Provisioner, Topologies: from.AllowedTopologies,
		WaitsForPod: ptr.Deref(from.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer,
	}
	for key, value := range from.Annotations {
		// The annotation has a beta form too.
		if strings.HasSuffix(key, "kubernetes.io/is-default-class") && value == "true" {
			class.Default = true
		}
	}
	return class
}

func trimCSINode(from *storagev1.CSINode) *CSINode {
	node := &CSINode{Name: from.Name}
	for _, driver := range from.Spec.Drivers {
		node.Drivers = append(node.Drivers, intern(driver.Name))
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			if node.Limits == nil {
				node.Limits = map[string]int{}
			}
			node.Limits[intern(driver.Name)] = int(*driver.Allocatable.Count)
		}
	}
	return node
}
