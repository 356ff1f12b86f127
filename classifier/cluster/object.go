// Package cluster is the compact view of a cluster: what bears on scheduling, as plain data.
//
// A Trimmer turns API objects into records, and a View holds and indexes them. Records are never changed
// once a View has them, so a reader may keep one after it has let go of the View.
package cluster

import (
	"fmt"
	"hash/fnv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The kinds that a View holds.
const (
	KindPod                   = "Pod"
	KindNode                  = "Node"
	KindNamespace             = "Namespace"
	KindEvent                 = "Event"
	KindDeployment            = "Deployment"
	KindReplicaSet            = "ReplicaSet"
	KindStatefulSet           = "StatefulSet"
	KindDaemonSet             = "DaemonSet"
	KindControllerRevision    = "ControllerRevision"
	KindJob                   = "Job"
	KindCronJob               = "CronJob"
	KindReplicationController = "ReplicationController"
	KindClaim                 = "PersistentVolumeClaim"
	KindVolume                = "PersistentVolume"
	KindStorageClass          = "StorageClass"
	KindCSINode               = "CSINode"
	KindCSIDriver             = "CSIDriver"
	KindStorageCapacity       = "CSIStorageCapacity"
	KindDisruptionBudget      = "PodDisruptionBudget"
	KindDeviceClass           = "DeviceClass"
	KindResourceSlice         = "ResourceSlice"
	KindResourceClaim         = "ResourceClaim"
	KindResourceClaimTemplate = "ResourceClaimTemplate"
	KindQuota                 = "ResourceQuota"
	KindLimitRange            = "LimitRange"
	KindPriorityClass         = "PriorityClass"
	KindRuntimeClass          = "RuntimeClass"
	KindLease                 = "Lease"
	KindConfigMap             = "ConfigMap"
	KindNodePool              = "NodePool"
	KindNodeClaim             = "NodeClaim"
	// KindLastNode is unpend's own.
	KindLastNode = "LastNode"
)

// KindServiceAccount is in no View. check looks up the few that a manifest names.
const KindServiceAccount = "ServiceAccount"

// Key names an object. Namespace is empty for one that belongs to the whole cluster.
type Key struct {
	Namespace string
	Kind      string
	Name      string
}

// WorkloadKey names the top owner of a pod, or a bare pod.
type WorkloadKey Key

// String gives namespace/Kind/name.
func (k WorkloadKey) String() string { return k.Namespace + "/" + k.Kind + "/" + k.Name }

// Object is the compact record of one API object.
type Object interface {
	Key() Key
}

// Timestamp is a time in Unix seconds, which is all the precision that the API has. Zero means unknown.
type Timestamp int64

// Time gives the timestamp in UTC, and the zero time for an unknown one.
func (s Timestamp) Time() time.Time {
	if s == 0 {
		return time.Time{}
	}
	return time.Unix(int64(s), 0).UTC()
}

func timestamp(t time.Time) Timestamp {
	if t.IsZero() {
		return 0
	}
	return Timestamp(t.Unix())
}

func optionalTimestamp(t *metav1.Time) Timestamp {
	if t == nil {
		return 0
	}
	return timestamp(t.Time)
}

// UID is a hash of an object's UID, enough to tell it from an earlier one of the same name. Zero means unknown.
type UID uint64

func hashUID(uid types.UID) UID {
	if uid == "" {
		return 0
	}
	digest := fnv.New64a()
	_, _ = digest.Write([]byte(uid))
	return UID(digest.Sum64())
}

// Ref names an object's controller, in the object's own namespace. It is zero when there is none.
type Ref struct {
	Kind string
	Name string
	// Custom marks a kind that the View does not hold, even if it is called Job or StatefulSet.
	Custom bool
	// Group is the API group of a Custom kind.
	Group string
}

// truncateName shortens a name that is too long for any object. The API server does not check an owner's kind and
// name, and they end up in every event and stored record of the workload.
func truncateName(name string) string {
	if len(name) <= validation.DNS1123SubdomainMaxLength {
		return name
	}
	return fmt.Sprintf("%.48s…%x", name, hashUID(types.UID(name)))
}

func controllerOf(meta *metav1.ObjectMeta) Ref {
	owner := metav1.GetControllerOfNoCopy(meta)
	// A static pod's mirror is owned by its node, which is no workload.
	if owner == nil || owner.Kind == KindNode {
		return Ref{}
	}
	ref := Ref{Kind: intern(truncateName(owner.Kind)), Name: truncateName(owner.Name), Custom: true}
	switch owner.APIVersion {
	case "apps/v1", "batch/v1", "batch/v1beta1":
		ref.Custom = false
	case "v1":
		ref.Custom = owner.Kind != KindReplicationController
	}
	if group, _, versioned := strings.Cut(owner.APIVersion, "/"); ref.Custom && versioned {
		ref.Group = intern(truncateName(group))
	}
	return ref
}
