package cluster

import (
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Owner is a built-in controller of pods, or of another Owner.
type Owner struct {
	Namespace   string
	Kind        string
	Name        string
	UID         UID
	Parent      Ref
	Labels      Labels
	Annotations Labels
	Created     Timestamp
	// Wanted is how many active pods it wants now. For a CronJob, it is how many each run starts with.
	Wanted int
	// Template is zero for a ReplicaSet of a Deployment, which has RevisionTemplate instead.
	Template, RevisionTemplate Spec
	// Scaled is the last edit to the number of replicas. Edits has an entry for each manager of the template.
	Scaled Write
	Edits  []Write
	// Revision is what Pod.Revision gives for a pod of the current template. A Deployment's is on its ReplicaSets.
	Revision string
	// RevisionNumber orders the ReplicaSets of a Deployment: the highest is current.
	RevisionNumber int64
	// Rollout is set for a Deployment, a StatefulSet and a DaemonSet.
	Rollout *Rollout
	// ClaimTemplates are a StatefulSet's, with the template's name as their name.
	ClaimTemplates []*Claim
	// CreateFailure is the controller's own record that it cannot create pods. Only some kinds keep one.
	CreateFailure *CreateFailure
	// Retries is how many more of a Job's pods may fail, or be evicted, before it gives up.
	Retries int32
	// FinishedAt is when a Job became Complete or Failed.
	FinishedAt Timestamp
	Complete   bool
	Failed     bool
	// Suspended marks a suspended Job or CronJob, or a paused Deployment.
	Suspended bool
	Deleting  bool
	// Edited means that its spec has changed since it was created. It is set only for kinds that keep no revisions.
	Edited bool
	// Unobserved means that the controller has not acted on the latest spec yet.
	Unobserved bool
}

// Rollout is how a controller replaces pods when its template changes.
type Rollout struct {
	// Strategy is RollingUpdate, Recreate or OnDelete.
	Strategy       string
	MaxSurge       *intstr.IntOrString
	MaxUnavailable *intstr.IntOrString
	// Partition, FirstOrdinal and Parallel are a StatefulSet's.
	Partition    int
	FirstOrdinal int
	Parallel     bool
	// NoPartition marks a StatefulSet that names RollingUpdate without its settings. Its controller may then
	// recreate a deleted pod from the old template.
	NoPartition bool
}

// CreateFailure is a ReplicaFailure condition.
type CreateFailure struct {
	Message string
	Since   Timestamp
}

// Key implements Object.
func (o *Owner) Key() Key { return Key{o.Namespace, o.Kind, o.Name} }

// Scalable reports whether the number of replicas is set on this object, and not by another controller.
func (o *Owner) Scalable() bool {
	return o.Kind == KindDeployment || o.Kind == KindStatefulSet || o.Kind == KindReplicationController ||
		o.Kind == KindReplicaSet && o.Parent.Kind == ""
}

// nonNegative takes a negative number, which only a file can hold, as none.
func nonNegative(number int32) int { return int(max(0, number)) }

func newOwner(kind string, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, wanted *int32) *Owner {
	owner := &Owner{
		Namespace: intern(meta.Namespace), Kind: kind, Name: meta.Name, UID: hashUID(meta.UID),
		Parent:   controllerOf(meta),
		Created:  timestamp(meta.CreationTimestamp.Time),
		Wanted:   nonNegative(ptr.Deref(wanted, 1)),
		Deleting: meta.DeletionTimestamp != nil,
		Scaled:   lastWrite(meta, fieldReplicas),
	}
	if kind == KindReplicaSet && owner.Parent.Kind == KindDeployment && !owner.Parent.Custom {
		owner.RevisionTemplate = revisionSpec(template)
		return owner
	}
	owner.Edits = writesOf(meta, fieldTemplate)
	owner.Labels, owner.Annotations = NewLabels(meta.Labels).interned(), keptAnnotations(meta.Annotations).interned()
	if template != nil {
		owner.Template = NewSpec(&template.ObjectMeta, &template.Spec)
	}
	return owner
}

func trimDeployment(from *appsv1.Deployment) *Owner {
	owner := newOwner(KindDeployment, &from.ObjectMeta, &from.Spec.Template, from.Spec.Replicas)
	// The first generation's pods come before its status, and there is no earlier template that they could be of.
	owner.Suspended, owner.Unobserved = from.Spec.Paused, max(1, from.Status.ObservedGeneration) < from.Generation
	owner.Rollout = &Rollout{Strategy: intern(string(from.Spec.Strategy.Type))}
	if rolling := from.Spec.Strategy.RollingUpdate; rolling != nil {
		owner.Rollout.MaxSurge, owner.Rollout.MaxUnavailable = rolling.MaxSurge, rolling.MaxUnavailable
	}
	return owner
}

func trimReplicaSet(from *appsv1.ReplicaSet) *Owner {
	owner := newOwner(KindReplicaSet, &from.ObjectMeta, &from.Spec.Template, from.Spec.Replicas)
	owner.Unobserved, owner.Edited = from.Status.ObservedGeneration < from.Generation, from.Generation > 1
	owner.Revision = from.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	owner.RevisionNumber, _ = strconv.ParseInt(from.Annotations["deployment.kubernetes.io/revision"], 10, 64)
	for _, c := range from.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == ReasonFailedCreate {
			owner.CreateFailure = &CreateFailure{truncateMessage(c.Message), timestamp(c.LastTransitionTime.Time)}
		}
	}
	return owner
}

func trimReplicationController(from *corev1.ReplicationController) *Owner {
	owner := newOwner(KindReplicationController, &from.ObjectMeta, from.Spec.Template, from.Spec.Replicas)
	owner.Unobserved, owner.Edited = from.Status.ObservedGeneration < from.Generation, from.Generation > 1
	for _, c := range from.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue &&
			c.Reason == ReasonFailedCreate {
			owner.CreateFailure = &CreateFailure{truncateMessage(c.Message), timestamp(c.LastTransitionTime.Time)}
		}
	}
	return owner
}

func trimStatefulSet(from *appsv1.StatefulSet) *Owner {
	owner := newOwner(KindStatefulSet, &from.ObjectMeta, &from.Spec.Template, from.Spec.Replicas)
	owner.Revision, owner.Unobserved = from.Status.UpdateRevision, from.Status.ObservedGeneration < from.Generation
	owner.Rollout = &Rollout{
		Strategy: intern(string(from.Spec.UpdateStrategy.Type)),
		Parallel: from.Spec.PodManagementPolicy == appsv1.ParallelPodManagement,
	}
	if rolling := from.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		owner.Rollout.Partition, owner.Rollout.MaxUnavailable = nonNegative(ptr.Deref(rolling.Partition, 0)), rolling.MaxUnavailable
	} else {
		owner.Rollout.NoPartition = from.Spec.UpdateStrategy.Type == appsv1.RollingUpdateStatefulSetStrategyType
	}
	if from.Spec.Ordinals != nil {
		owner.Rollout.FirstOrdinal = nonNegative(from.Spec.Ordinals.Start)
	}
	for i := range from.Spec.VolumeClaimTemplates {
		owner.ClaimTemplates = append(owner.ClaimTemplates, NewClaim(&from.Spec.VolumeClaimTemplates[i]))
	}
	return owner
}

func trimDaemonSet(from *appsv1.DaemonSet) *Owner {
	owner := newOwner(KindDaemonSet, &from.ObjectMeta, &from.Spec.Template, &from.Status.DesiredNumberScheduled)
	owner.Revision = from.Annotations[appsv1.DeprecatedTemplateGeneration]
	owner.Unobserved = from.Status.ObservedGeneration < from.Generation
	owner.Rollout = &Rollout{Strategy: intern(string(from.Spec.UpdateStrategy.Type))}
	if rolling := from.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		owner.Rollout.MaxSurge, owner.Rollout.MaxUnavailable = rolling.MaxSurge, rolling.MaxUnavailable
	}
	return owner
}

func trimJob(from *batchv1.Job) *Owner {
	owner := newOwner(KindJob, &from.ObjectMeta, &from.Spec.Template, podsAtOnce(&from.Spec, from.Status.Succeeded))
	owner.Suspended, owner.Retries = ptr.Deref(from.Spec.Suspend, false), retriesLeft(from)
	for _, c := range from.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			owner.Complete, owner.Failed = c.Type == batchv1.JobComplete, c.Type == batchv1.JobFailed
			owner.FinishedAt = timestamp(c.LastTransitionTime.Time)
		}
	}
	if owner.Complete || owner.Failed {
		// Finished Jobs pile up, and nothing reads their templates.
		owner.Template = Spec{}
	}
	if owner.Complete || owner.Failed || owner.Suspended {
		owner.Wanted = 0
	}
	return owner
}

func retriesLeft(job *batchv1.Job) int32 {
	if policy := job.Spec.PodFailurePolicy; policy != nil && slices.ContainsFunc(policy.Rules, ignoresEvictions) {
		return math.MaxInt32
	}
	const defaultBackoffLimit = 6
	return ptr.Deref(job.Spec.BackoffLimit, defaultBackoffLimit) - job.Status.Failed
}

// ignoresEvictions reports whether a rule keeps an evicted pod from counting as a failure of its Job.
func ignoresEvictions(rule batchv1.PodFailurePolicyRule) bool {
	return rule.Action == batchv1.PodFailurePolicyActionIgnore && slices.ContainsFunc(rule.OnPodConditions,
		func(pattern batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return pattern.Type == corev1.DisruptionTarget
		})
}

func trimCronJob(from *batchv1.CronJob) *Owner {
	job := &from.Spec.JobTemplate.Spec
	owner := newOwner(KindCronJob, &from.ObjectMeta, &job.Template, podsAtOnce(job, 0))
	owner.Suspended = ptr.Deref(from.Spec.Suspend, false)
	return owner
}

func podsAtOnce(job *batchv1.JobSpec, succeeded int32) *int32 {
	wanted := ptr.Deref(job.Parallelism, 1)
	if job.Completions != nil {
		wanted = min(wanted, max(0, *job.Completions)-max(0, succeeded))
	} else if succeeded > 0 {
		wanted = 0
	}
	return &wanted
}
