package differential

import (
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/objects"
)

const (
	// caseNamespace holds the cases, and otherNamespace some of the existing pods.
	caseNamespace, otherNamespace = "shop", "other"
	gpu                           = "example.com/gpu"
	driver                        = "disk.example.com"
	// manualClass has no free volume, and localClass only those that a case brings.
	manualClass, localClass = "manual", "local"
	sandbox                 = "sandbox"
	hold                    = "example.com/hold"

	missingClaim, unboundClaim, lostClaim, deletingClaim, exclusiveClaim = "missing", "unbound", "lost", "deleting", "exclusive"
)

var (
	nodeNames = []string{"ash", "birch", "cedar", "elm", "fir", "oak"}
	zones     = []string{"east", "north", "west"}

	plainClaims    = []string{"plain-1", "plain-2", "plain-3"}
	affineClaims   = []string{"in-east", "in-west", "on-ash", "on-oak"}
	labelledClaims = []string{"east", "north-or-west", "beta-west"}
)

// fixtures gives what all clusters share: no case changes it.
func fixtures(minor int) []objects.Object {
	all := []objects.Object{
		objects.Namespace(caseNamespace, objects.Label("team", "sales")), objects.Namespace(otherNamespace,
			objects.Label("team", "data")),
		objects.Namespace(barrierNamespace), sentinelNode(),
		objects.StorageClass(manualClass), objects.StorageClass(localClass, objects.WaitForFirstConsumer()),
		&nodev1.RuntimeClass{
			ObjectMeta: metav1.ObjectMeta{Name: sandbox}, Handler: sandbox,
			Overhead: &nodev1.Overhead{PodFixed: amounts(corev1.ResourceCPU, "250m")},
		},
		objects.Claim(caseNamespace, unboundClaim, manualClass),
		objects.Claim(caseNamespace, deletingClaim, manualClass, func(o objects.Object) { o.SetFinalizers([]string{hold}) }),
		objects.Claim(caseNamespace, lostClaim, manualClass, objects.Annotation("pv.kubernetes.io/bind-completed", "yes"),
			objects.Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName = "gone" })),
	}
	all = append(all, priorityClasses()...)
	if minor >= storageCapacitySince {
		all = append(all, objects.CapacityDriver(reportingDriver))
	}
	if minor >= draSince {
		all = append(all, objects.DeviceClass())
	}
	for i, name := range nodeNames {
		all = append(all, &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: storagev1.CSINodeSpec{
			Drivers: []storagev1.CSINodeDriver{{Name: driver, NodeID: name,
				Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(1 + i%3))}}},
		}})
	}
	add := func(name string, options ...objects.Option) {
		all = append(all, boundPair(caseNamespace, name, options...)...)
	}
	for _, name := range plainClaims {
		add(name)
	}
	add("in-east", objects.ReachableFrom(corev1.LabelTopologyZone, "east"))
	add("in-west", objects.ReachableFrom(corev1.LabelTopologyZone, "west"))
	add("on-ash", objects.ReachableFrom(corev1.LabelHostname, "ash"))
	add("on-oak", objects.ReachableFrom(corev1.LabelHostname, "oak"))
	add("east", objects.Zone("east"))
	add("north-or-west", objects.Zone("north__west"))
	add("beta-west", objects.Label(corev1.LabelFailureDomainBetaZone, "west"))
	if minor >= exclusiveSince {
		add(exclusiveClaim, objects.Edit(func(v *corev1.PersistentVolume) { v.Spec.AccessModes[0] = corev1.ReadWriteOncePod }))
	}
	return all
}

// boundPair gives a volume and a claim that the volume controller will bind to it.
func boundPair(namespace, name string, options ...objects.Option) []objects.Object {
	volume := objects.Volume(name, manualClass, options...)
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: namespace, Name: name}
	claim := objects.Claim(namespace, name, manualClass)
	claim.Spec.VolumeName, claim.Spec.AccessModes = name, volume.Spec.AccessModes
	return []objects.Object{volume, claim}
}
