package classifier_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func (s *stage) bound(claim string, options ...Option) *corev1.PersistentVolumeClaim {
	bound := Claim("shop", claim, "")
	bound.Spec.VolumeName, bound.Status.Phase = "pv-"+claim, corev1.ClaimBound
	s.add(bound, Volume("pv-"+claim, "", options...))
	return bound
}

func TestVolumes(t *testing.T) {
	provisioned := Edit(func(c *storagev1.StorageClass) { c.Provisioner = "disk.example.com" })
	with := func(all ...Object) func(*stage) {
		return func(s *stage) {
			s.add(append(all, Node("worker-1"))...)
			s.web(Mount("data"))
		}
	}
	check(t, []diagnosisCase{{
		name: "a missing claim is named with its likely typo", build: with(Claim("shop", "Data", "")),
		cause: event.CausePVC, says: []string{"the claim data does not exist", "probably Data"},
	}, {
		name:  "a claim that is being deleted is not to be used",
		build: with(Claim("shop", "data", "", func(o Object) { o.SetDeletionTimestamp(new(metav1.NewTime(created))) })),
		cause: event.CausePVC, says: []string{"is being deleted", "Retain"},
	}, {
		name: "a missing storage class is given with those that exist", build: with(Claim("shop", "data", "fast"), StorageClass("standard")),
		cause: event.CausePVC, says: []string{"pvc/class/fast", "there is standard"},
	}, {
		name:  "a claim without a class needs a default one",
		build: with(Claim("shop", "data", "", Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.StorageClassName = nil })), StorageClass("standard")),
		cause: event.CausePVC, says: []string{"no default one"},
	}, {
		name: "a silent provisioner is named", build: with(Claim("shop", "data", "fast"), StorageClass("fast", provisioned)),
		cause: event.CausePVC, says: []string{"disk.example.com has not answered"},
	}, {
		name: "a pod that waits for its provisioner is not blamed on the scheduler",
		build: func(s *stage) {
			claim := Claim("shop", "data", "fast", Annotation("volume.kubernetes.io/selected-node", "worker-1"))
			s.add(Node("worker-1"), claim, StorageClass("fast", provisioned, WaitForFirstConsumer()))
			s.event(claim, "ProvisioningFailed", "disk.example.com", "out of disks")
			s.deploy(Deployment("shop", "web", Mount("data")), untried)
		},
		cause: event.CausePVC, says: []string{"fails: out of disks"},
	}, {
		name: "a volume that is too small is explained",
		build: with(StorageClass("local", WaitForFirstConsumer()), Volume("disk-1", "local"),
			Claim("shop", "data", "local", Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.Resources.Requests = amounts("storage", "5Gi") }))),
		cause: event.CausePVC, says: []string{"no free volume serves", "disk-1 holds only 1Gi"},
	}, {
		name: "the cordon on the node of a volume is the cause",
		build: func(s *stage) {
			s.add(Node("worker-1", Cordoned()), Node("worker-2"), Node("worker-3"))
			s.bound("data", ReachableFrom(corev1.LabelHostname, "worker-1"))
			s.web(Mount("data"))
		},
		cause: event.CauseCordon, verified: []string{"Uncordon worker-1"}, says: []string{"the claim data has the volume pv-data"},
	}, {
		name: "volumes in different zones are told apart",
		build: func(s *stage) {
			s.add(Node("worker-1", Zone("a")), Node("worker-2", Zone("b")))
			s.bound("data", ReachableFrom(corev1.LabelTopologyZone, "a"))
			s.bound("logs", Label(corev1.LabelTopologyZone, "b"))
			s.web(Mount("data"), Mount("logs"))
		},
		cause: event.CausePVC, says: []string{"in different places"},
	}, {
		name: "the holder of a ReadWriteOncePod claim is named",
		build: func(s *stage) {
			s.add(Node("worker-1"))
			s.Put(s.bound("data"), Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.AccessModes[0] = corev1.ReadWriteOncePod }))
			s.pod(Pod("shop", "backup", Mount("data")), "worker-1")
			s.web(Mount("data"))
		},
		cause: event.CausePVC, says: []string{"the pod backup has it"},
	}, {
		name: "a node at its attach limit is named",
		build: func(s *stage) {
			s.add(Node("worker-1"), &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: "worker-1"}, Spec: storagev1.CSINodeSpec{
				Drivers: []storagev1.CSINodeDriver{{Name: "disk.example.com", Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(1))}}},
			}})
			s.bound("data")
			s.bound("logs")
			s.pod(Pod("shop", "backup", Mount("logs")), "worker-1")
			s.web(Mount("data"))
		},
		cause: event.CausePVC, says: []string{"the limit on worker-1 is 1"},
	}})
}
