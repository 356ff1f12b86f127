package rules_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestStorageFixes(t *testing.T) {
	const isDefault = "storageclass.kubernetes.io/is-default-class"
	dynamic := func(name string, options ...Option) *storagev1.StorageClass {
		return StorageClass(name, append([]Option{ProvisionedBy("disk.example.com"), WaitForFirstConsumer()}, options...)...)
	}
	noClass := Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.StorageClassName = nil })
	with := func(all ...Object) func(*Scenario) {
		return func(s *Scenario) {
			s.View.Coverage[cluster.KindCSINode], s.View.Coverage[cluster.KindStorageCapacity] = cluster.Complete, cluster.Complete
			s.Add(append(all, Node("worker-1", Zone("east")))...)
			s.Web(Mount("data"))
		}
	}
	released := func(namespace, claim string, options ...Option) *corev1.PersistentVolume {
		return Volume("disk", "manual", append(options, Edit(func(v *corev1.PersistentVolume) {
			v.Status.Phase, v.Spec.ClaimRef = corev1.VolumeReleased, &corev1.ObjectReference{Namespace: namespace, Name: claim, UID: "earlier"}
		}))...)
	}
	erased := Edit(func(v *corev1.PersistentVolume) {
		v.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete
	})
	const reuse = "Point the claimRef of the Released volume disk at the claim data"
	Check(t, []Case{{
		Name:  "a claim without a class gets the one that has a driver",
		Build: with(dynamic("block"), dynamic("legacy", ProvisionedBy("kubernetes.io/aws-ebs")), Claim("shop", "data", "", noClass)),
		Cause: event.CausePVC, Verified: []string{"Give the claim data the storage class block", "Make block the default storage class"},
		Says: []string{"ebs.csi.aws.com"}, Never: []string{"replace"},
	}, {
		Name: "no class is picked from two that nothing tells apart", Build: with(dynamic("block"), dynamic("file"), Claim("shop", "data", "", noClass)),
		Cause: event.CausePVC, First: "Set a storageClassName on the claim",
	}, {
		Name:  "a class is not vouched for with an access mode that it has never served",
		Build: with(dynamic("block"), Claim("shop", "data", "", noClass, Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.AccessModes[0] = corev1.ReadWriteMany }))),
		Cause: event.CausePVC, Says: []string{"No volume shows"},
	}, {
		Name:  "nor if its provisioner is no CSI driver, and has made no volume",
		Build: with(dynamic("local", ProvisionedBy("example.com/local")), Claim("shop", "data", "", noClass)),
		Cause: event.CausePVC, Says: []string{"nothing shows that its provisioner runs"},
	}, {
		Name:  "an in-tree class needs a driver that no node has",
		Build: with(StorageClass("gp2", ProvisionedBy("kubernetes.io/aws-ebs")), Claim("shop", "data", "gp2")),
		Cause: event.CausePVC, First: "Install the CSI driver ebs.csi.aws.com",
	}, {
		Name: "a claim with a misspelt class is recreated only while it is unbound", Build: with(dynamic("standard"), dynamic("file"), Claim("shop", "data", "standrad")),
		Cause: event.CausePVC, Verified: []string{"Recreate the claim data with the storage class standard"}, Says: []string{"/status/phase"},
	}, {
		Name: "a StatefulSet's empty class is mended in its templates",
		Build: func(s *Scenario) {
			set := StatefulSet("shop", "web", Replicas(3), Edit(func(set *appsv1.StatefulSet) {
				set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*Claim("", "data", "")}
			}))
			s.Add(Node("worker-1"), dynamic("standard", Annotation(isDefault, "true")), Claim("shop", "data-web-0", ""), set)
			s.AddPods(set, set.Spec.Template, "web", []string{Unschedulable}, Mount("data-web-0"))
		},
		Cause: event.CausePVC, Verified: []string{"Set storageClassName: standard in the volumeClaimTemplates, and in the unbound claims"},
		Says: []string{"opts out of the default class standard", "--cascade=orphan"},
	}, {
		Name: "a Released volume goes back to a claim of its old name", Build: with(StorageClass("manual"), released("shop", "data"), Claim("shop", "data", "manual")),
		Cause: event.CausePVC, Verified: []string{reuse}, Says: []string{"the data of an earlier claim called data"},
	}, {
		Name:  "of two Released volumes neither is vouched for",
		Build: with(StorageClass("manual"), released("shop", "data"), released("shop", "data", func(o Object) { o.SetName("older") }), Claim("shop", "data", "manual")),
		Cause: event.CausePVC, Says: []string{"which of disk and older"},
	}, {
		Name: "another class than the one that was asked for is only a workaround", Build: with(dynamic("standard"), Claim("shop", "data", "encrypted")),
		Cause: event.CausePVC, Workarounds: []string{"Recreate the claim data with the storage class standard"},
	}, {
		Name:  "a claim is not moved from a class that only volumes have",
		Build: with(dynamic("standard"), Claim("shop", "data", "manual"), Volume("disk", "manual", Edit(func(v *corev1.PersistentVolume) { v.Spec.AccessModes[0] = corev1.ReadOnlyMany }))),
		Cause: event.CausePVC, Says: []string{"lacks the claim's access mode"}, Never: []string{"replace --force"},
	}, {
		Name: "another claim's data is only a workaround", Build: with(StorageClass("manual"), released("shop", "ledger"), Claim("shop", "data", "manual")),
		Cause: event.CausePVC, Workarounds: []string{reuse}, Says: []string{"the data of the claim shop/ledger"},
	}, {
		Name: "another team's data is not offered", Build: with(StorageClass("manual"), released("other", "ledger"), Claim("shop", "data", "manual")),
		Cause: event.CausePVC, Never: []string{"claimRef of", "ledger"},
	}, {
		Name: "nor is a volume that is being erased", Build: with(StorageClass("manual"), released("shop", "data", erased), Claim("shop", "data", "manual")),
		Cause: event.CausePVC, Never: []string{"claimRef of"},
	}, {
		Name: "a selected node that is gone is dropped", Build: with(dynamic("block"), Claim("shop", "data", "block", Annotation("volume.kubernetes.io/selected-node", "old"))),
		Cause: event.CausePVC, Verified: []string{"Let the scheduler choose a node again for the claim data"},
	}, {
		Name: "but that does not wake a pod that must preempt",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), dynamic("block"), Claim("shop", "data", "block", Annotation("volume.kubernetes.io/selected-node", "old")))
			s.Occupy("worker-1", "cpu", "4", Priority(PriorityClass("low", -10)))
			s.Web(Mount("data"), Request("cpu", "1"))
		},
		Cause: event.CausePVC, Says: []string{"may wait five minutes"},
	}, {
		Name: "allowedTopologies are widened to where the nodes are", Build: with(dynamic("block", AllowedZones("west")), Claim("shop", "data", "block")),
		Cause: event.CausePVC, Verified: []string{"Add topology.kubernetes.io/zone=east to the allowedTopologies of the class block"},
	}, {
		Name: "the driver reports too little capacity",
		Build: with(dynamic("thin"), CapacityDriver("disk.example.com"), Claim("shop", "data", "thin"),
			StorageCapacity("drivers", "east", "thin", corev1.LabelTopologyZone, "east", "512Mi"), StorageCapacity("drivers", "west", "thin", corev1.LabelTopologyZone, "west", "9Gi")),
		Cause: event.CausePVC, Says: []string{"needs 1Gi of the class thin, whose driver reports a capacity of at most 512Mi for worker-1"},
	}, {
		Name: "a local volume on a renamed host is retained first",
		Build: with(Volume("disk", "manual", erased, ReachableFrom(corev1.LabelHostname, "old-name")), Claim("shop", "data", "manual",
			Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName, c.Status.Phase = "disk", corev1.ClaimBound }))),
		Cause: event.CausePVC, First: "First set the volume disk to Retain, to keep its data",
	}, {
		Name: "a nodeName keeps a late-binding claim from being bound",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), dynamic("block"), Claim("shop", "data", "block"))
			s.Deploy(Deployment("shop", "web", Mount("data"), OnNode("worker-1")), Untried)
			s.Put(s.Pods[0], Edit(func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodPending }))
		},
		Cause: event.CausePVC, First: "Replace nodeName with the nodeSelector kubernetes.io/hostname=worker-1", Says: []string{`\"nodeName\":null`},
	}})
}
