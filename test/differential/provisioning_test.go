package differential

import (
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

// The drivers that the test provisions for. The second reports its capacity.
const plainDriver, reportingDriver = "plain.example.com", "thin.example.com"

// provisionedClaim gives the pod a claim whose volume is made on demand, and often something that keeps it from that.
func (p *podBuilder) provisionedClaim() {
	if slices.ContainsFunc(p.supporting, func(o objects.Object) bool { _, isClass := o.(*storagev1.StorageClass); return isClass }) {
		return
	}
	name := p.pod.Name + "-dynamic"
	class, claim := objects.StorageClass(name, objects.ProvisionedBy(plainDriver), objects.WaitForFirstConsumer()), objects.Claim(p.pod.Namespace, name, name)
	p.supporting = append(p.supporting, class)
	switch p.IntN(7) {
	case 0:
		objects.AllowedZones(seeded.Pick(p.generator, "south", "south", zones[0]))(class)
	case 1:
		claim.Annotations = map[string]string{selectedNode: "gone"}
	case 2:
		claim.Spec.StorageClassName = new(p.pod.Name + "-dynamci")
	case 3, 4, 5:
		if p.minor >= storageCapacitySince {
			p.reportCapacity(class)
		}
	}
	p.supporting = append(p.supporting, claim)
	objects.Mount(name)(p.pod)
}

func (p *podBuilder) reportCapacity(class *storagev1.StorageClass) {
	class.Provisioner = reportingDriver
	for range p.Between(0, 3) {
		key, value := corev1.LabelHostname, seeded.Pick(p.generator, p.nodes...).Name
		if p.Chance(30) {
			key, value = corev1.LabelTopologyZone, seeded.Pick(p.generator, zones...)
		}
		room := objects.StorageCapacity(barrierNamespace, p.pod.Name+"-"+strconv.Itoa(len(p.supporting)), class.Name, key, value, seeded.Pick(p.generator, "0", "1023Mi", "1Gi", "9Gi"))
		if p.Chance(20) {
			room.MaximumVolumeSize = new(resource.MustParse(seeded.Pick(p.generator, "512Mi", "1Gi")))
		}
		p.supporting = append(p.supporting, room)
	}
}

const selectedNode = "volume.kubernetes.io/selected-node"

// provision stands in for both drivers: it makes a volume on the node that the scheduler has chosen.
func (r *runner) provision(ctx context.Context, object objects.Object) {
	claim, isClaim := object.(*corev1.PersistentVolumeClaim)
	if !isClaim || claim.Spec.VolumeName != "" || slices.Contains([]string{"", "gone"}, claim.Annotations[selectedNode]) {
		return
	}
	reach := objects.ReachableFrom(corev1.LabelHostname, claim.Annotations[selectedNode])
	if claim.Annotations[selectedNode] == sentinelName {
		// It has no host name, and a pod that tolerates everything and requests nothing can land on it.
		reach = objects.ReachableFrom(controlPlaneRole, "")
	}
	volume := objects.Volume(claim.Name, *claim.Spec.StorageClassName, reach)
	volume.Spec.CSI.Driver = plainDriver
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
	go r.api.create(ctx, volume) //nolint:errcheck // it may exist already, and a claim that stays unbound fails its case
}

// allowedZones gives where a claim's class may make its volume. It is nil if that is anywhere.
func (r *runner) allowedZones(claim *corev1.PersistentVolumeClaim) []string {
	class, found := r.cache.get(cluster.Key{Kind: cluster.KindStorageClass, Name: *claim.Spec.StorageClassName}).(*storagev1.StorageClass)
	if !found || claim.Spec.VolumeName != "" || class.AllowedTopologies == nil {
		return nil
	}
	return class.AllowedTopologies[0].MatchLabelExpressions[0].Values
}
