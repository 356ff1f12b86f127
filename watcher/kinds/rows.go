package kinds

import (
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
)

var (
	core         = corev1.SchemeGroupVersion.WithResource
	apps         = appsv1.SchemeGroupVersion.WithResource
	batch        = batchv1.SchemeGroupVersion.WithResource
	storage      = storagev1.SchemeGroupVersion.WithResource
	scheduling   = schedulingv1.SchemeGroupVersion.WithResource
	policy       = policyv1.SchemeGroupVersion.WithResource
	dra          = resourcev1.SchemeGroupVersion.WithResource
	node         = nodev1.SchemeGroupVersion.WithResource
	coordination = coordinationv1.SchemeGroupVersion.WithResource
)

// rows is the table. A new kind needs a row here, a record in classifier/cluster, and a rule in the chart's RBAC.
var rows = []Kind{
	builtIn(cluster.KindPod, core("pods"), Namespaced, scrubPod,
		"what runs on each node").required(),
	builtIn(cluster.KindNode, core("nodes"), ClusterScoped, scrubNode,
		"taints, labels and room on nodes").required(),
	builtIn(cluster.KindNamespace, core("namespaces"), ClusterScoped, scrubNamespace,
		"namespaces' labels and annotations"),
	builtIn(cluster.KindDeployment, apps("deployments"), Namespaced, scrubDeployment,
		"fixes to Deployments"),
	builtIn(cluster.KindReplicaSet, apps("replicasets"), Namespaced, scrubReplicaSet,
		"rollouts of Deployments"),
	builtIn(cluster.KindStatefulSet, apps("statefulsets"), Namespaced, scrubStatefulSet,
		"fixes to StatefulSets"),
	builtIn(cluster.KindDaemonSet, apps("daemonsets"), Namespaced, scrubDaemonSet,
		"fixes to DaemonSets"),
	controllerRevisions(),
	builtIn(cluster.KindJob, batch("jobs"), Namespaced, scrubJob,
		"fixes to Jobs"),
	builtIn(cluster.KindCronJob, batch("cronjobs"), Namespaced, scrubCronJob,
		"fixes to CronJobs"),
	builtIn(cluster.KindReplicationController, core("replicationcontrollers"), Namespaced, scrubReplicationController,
		"fixes to ReplicationControllers"),
	builtIn(cluster.KindClaim, core("persistentvolumeclaims"), Namespaced, scrubClaim,
		"pods' claims"),
	builtIn(cluster.KindVolume, core("persistentvolumes"), ClusterScoped, scrubVolume,
		"which nodes reach a volume"),
	builtIn(cluster.KindStorageClass, storage("storageclasses"), ClusterScoped, scrubStorageClass,
		"how claims get their volumes"),
	builtIn(cluster.KindCSINode, storage("csinodes"), ClusterScoped, scrubCSINode,
		"nodes' storage drivers, and their limits on attached volumes"),
	builtIn(cluster.KindCSIDriver, storage("csidrivers"), ClusterScoped, scrubCSIDriver,
		"which storage drivers report their capacity"),
	builtIn(cluster.KindStorageCapacity, storage("csistoragecapacities"), Namespaced, scrubStorageCapacity,
		"the room that storage drivers have").onlyWith(reportsCapacity),
	builtIn(cluster.KindDisruptionBudget, policy("poddisruptionbudgets"), Namespaced, scrubDisruptionBudget,
		"disruption budgets"),
	builtIn(cluster.KindDeviceClass, dra("deviceclasses"), ClusterScoped, scrubDeviceClass,
		"the classes of devices").onlyWith(claimsDevices),
	builtIn(cluster.KindResourceSlice, dra("resourceslices"), ClusterScoped, scrubResourceSlice,
		"which devices the nodes have").onlyWith(claimsDevices),
	builtIn(cluster.KindResourceClaim, dra("resourceclaims"), Namespaced, scrubResourceClaim,
		"which devices are in use").onlyWith(claimsDevices),
	builtIn(cluster.KindResourceClaimTemplate, dra("resourceclaimtemplates"), Namespaced, scrubResourceClaimTemplate,
		"which devices pods ask for").onlyWith(claimsDevices),
	builtIn(cluster.KindQuota, core("resourcequotas"), Namespaced, scrubQuota,
		"quotas"),
	builtIn(cluster.KindLimitRange, core("limitranges"), Namespaced, scrubLimitRange,
		"default requests and limits"),
	builtIn(cluster.KindPriorityClass, scheduling("priorityclasses"), ClusterScoped, scrubPriorityClass,
		"priorities"),
	builtIn(cluster.KindRuntimeClass, node("runtimeclasses"), ClusterScoped, scrubRuntimeClass,
		"what a RuntimeClass adds to its pods"),
	builtIn(cluster.KindLease, coordination("leases"), Namespaced, scrubLease,
		"whether kube-scheduler is running").only(cluster.SchedulerLease()),
	builtIn(cluster.KindEvent, core("events"), Namespaced, scrubEvent,
		"what autoscalers, provisioners and controllers report").without("reason", routineReasons),
	nodePools(),
	nodeClaims(),
	autoscalerStatus(),
}

// otherGroups serve objects that a row already watches, so they occur only in files.
var otherGroups = []Kind{
	builtIn(cluster.KindEvent, eventsv1.SchemeGroupVersion.WithResource("events"), Namespaced, scrubEventsV1Event, ""),
}

// routineReasons are most of a cluster's events, and of no use here. They are left out, instead of the wanted ones
// being asked for, because a field selector has no "or", and a list for each reason would scan etcd each time.
var routineReasons = []string{
	"Scheduled", "Pulling", "Pulled", "Created", "Started", "Killing", "BackOff", "Failed",
	"SuccessfulCreate", "SuccessfulDelete", "ScalingReplicaSet", "Completed", "SawCompletedJob",
	"SuccessfulAttachVolume", "ExternalProvisioning", "WaitForFirstConsumer", "AddedInterface",
	"FailedGetResourceMetric", "FailedComputeMetricsReplicas", "PolicyViolation", "PolicyApplied",
}

// Scope says whether a kind's objects are in namespaces.
type Scope bool

// The scopes.
const (
	Namespaced    Scope = true
	ClusterScoped Scope = false
)

// builtIn makes the row of a type in k8s.io/api, which it takes from scrub. cluster.Trimmer knows those types.
func builtIn[T any, P interface {
	*T
	runtime.Object
}](name string, resource schema.GroupVersionResource, scope Scope, scrub func(P) P, checks string) Kind {
	return Kind{
		Name: name, GroupVersionResource: resource, Namespaced: scope == Namespaced, Checks: checks,
		goType: reflect.TypeFor[P](),
		trim:   (*cluster.Trimmer).Trim,
		scrub: func(object runtime.Object) runtime.Object {
			if scrubbed := scrub(object.(P)); scrubbed != nil {
				return scrubbed
			}
			return nil
		},
	}
}

func (k Kind) required() Kind {
	k.Required = true
	return k
}

// onlyWith is for a kind that most clusters do not use, and that older ones do not serve.
func (k Kind) onlyWith(inUse func(*cluster.View) bool) Kind {
	k.inUse = inUse
	return k
}

func (k Kind) only(object cluster.Key) Kind {
	k.Only, k.FieldSelector = object, "metadata.name="+object.Name
	return k
}

func (k Kind) without(field string, values []string) Kind {
	k.FieldSelector = field + "!=" + strings.Join(values, ","+field+"!=")
	return k
}
