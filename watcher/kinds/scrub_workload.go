package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

func scrubPod(from *corev1.Pod) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec:       cluster.TrimPodSpec(&from.Spec),
		Status: corev1.PodStatus{
			Phase: from.Status.Phase, Reason: from.Status.Reason, NominatedNodeName: from.Status.NominatedNodeName,
			ResourceClaimStatuses: from.Status.ResourceClaimStatuses,
			Resources:             from.Status.Resources, AllocatedResources: from.Status.AllocatedResources,
			InitContainerStatuses: scrubStatuses(from.Status.InitContainerStatuses),
			ContainerStatuses:     scrubStatuses(from.Status.ContainerStatuses),
		},
	}
	for _, condition := range from.Status.Conditions {
		kept := corev1.PodCondition{
			Type: condition.Type, Status: condition.Status, Reason: condition.Reason,
			LastTransitionTime: condition.LastTransitionTime,
		}
		if condition.Type == corev1.PodScheduled {
			kept.Message = condition.Message
		}
		switch condition.Type {
		case corev1.PodScheduled, corev1.PodReady, corev1.PodResizePending:
			pod.Status.Conditions = append(pod.Status.Conditions, kept)
		}
	}
	return pod
}

// scrubStatuses leaves out the messages, which quote images, commands and the container's own output.
func scrubStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var kept []corev1.ContainerStatus
	for i := range statuses {
		from := &statuses[i]
		to := corev1.ContainerStatus{
			Name: from.Name, Ready: from.Ready, RestartCount: from.RestartCount,
			Resources: from.Resources, AllocatedResources: from.AllocatedResources,
		}
		if waiting := from.State.Waiting; waiting != nil {
			to.State.Waiting = &corev1.ContainerStateWaiting{Reason: waiting.Reason}
		}
		to.State.Terminated = scrubExit(from.State.Terminated)
		to.LastTerminationState.Terminated = scrubExit(from.LastTerminationState.Terminated)
		kept = append(kept, to)
	}
	return kept
}

func scrubExit(from *corev1.ContainerStateTerminated) *corev1.ContainerStateTerminated {
	if from == nil {
		return nil
	}
	return &corev1.ContainerStateTerminated{Reason: from.Reason, ExitCode: from.ExitCode, FinishedAt: from.FinishedAt}
}

func scrubTemplate(from *corev1.PodTemplateSpec) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: cluster.TrimPodSpec(&from.Spec)}
}

func scrubDeployment(from *appsv1.Deployment) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: appsv1.DeploymentSpec{
			Replicas: from.Spec.Replicas, Selector: from.Spec.Selector, Template: scrubTemplate(&from.Spec.Template),
			Strategy: from.Spec.Strategy, Paused: from.Spec.Paused,
		},
		Status: appsv1.DeploymentStatus{ObservedGeneration: from.Status.ObservedGeneration},
	}
}

func scrubReplicaSet(from *appsv1.ReplicaSet) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: appsv1.ReplicaSetSpec{
			Replicas: from.Spec.Replicas, Selector: from.Spec.Selector, Template: scrubTemplate(&from.Spec.Template),
		},
		Status: appsv1.ReplicaSetStatus{
			ObservedGeneration: from.Status.ObservedGeneration, Conditions: from.Status.Conditions,
		},
	}
}

func scrubDaemonSet(from *appsv1.DaemonSet) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: appsv1.DaemonSetSpec{
			Selector: from.Spec.Selector, Template: scrubTemplate(&from.Spec.Template),
			UpdateStrategy: from.Spec.UpdateStrategy,
		},
		Status: appsv1.DaemonSetStatus{
			ObservedGeneration:     from.Status.ObservedGeneration,
			DesiredNumberScheduled: from.Status.DesiredNumberScheduled,
		},
	}
}

func scrubJob(from *batchv1.Job) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: scrubMeta(&from.ObjectMeta), Spec: scrubJobSpec(&from.Spec)}
	job.Status.Succeeded, job.Status.Failed = from.Status.Succeeded, from.Status.Failed
	for _, c := range from.Status.Conditions {
		job.Status.Conditions = append(job.Status.Conditions,
			batchv1.JobCondition{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime})
	}
	return job
}

func scrubCronJob(from *batchv1.CronJob) *batchv1.CronJob {
	cronJob := &batchv1.CronJob{ObjectMeta: scrubMeta(&from.ObjectMeta)}
	cronJob.Spec.Suspend = from.Spec.Suspend
	cronJob.Spec.JobTemplate.Spec = scrubJobSpec(&from.Spec.JobTemplate.Spec)
	return cronJob
}

func scrubReplicationController(from *corev1.ReplicationController) *corev1.ReplicationController {
	controller := &corev1.ReplicationController{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec:       corev1.ReplicationControllerSpec{Replicas: from.Spec.Replicas, Selector: from.Spec.Selector},
		Status: corev1.ReplicationControllerStatus{
			ObservedGeneration: from.Status.ObservedGeneration, Conditions: from.Status.Conditions,
		},
	}
	if from.Spec.Template != nil {
		controller.Spec.Template = new(scrubTemplate(from.Spec.Template))
	}
	return controller
}

func scrubStatefulSet(from *appsv1.StatefulSet) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: scrubMeta(&from.ObjectMeta),
		Spec: appsv1.StatefulSetSpec{
			Replicas: from.Spec.Replicas, Selector: from.Spec.Selector, Template: scrubTemplate(&from.Spec.Template),
			UpdateStrategy: from.Spec.UpdateStrategy, PodManagementPolicy: from.Spec.PodManagementPolicy,
			Ordinals: from.Spec.Ordinals,
		},
		Status: appsv1.StatefulSetStatus{
			ObservedGeneration: from.Status.ObservedGeneration,
			CurrentRevision:    from.Status.CurrentRevision, UpdateRevision: from.Status.UpdateRevision,
		},
	}
	for i := range from.Spec.VolumeClaimTemplates {
		claim := scrubClaim(&from.Spec.VolumeClaimTemplates[i])
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, *claim)
	}
	return set
}

func scrubJobSpec(from *batchv1.JobSpec) batchv1.JobSpec {
	return batchv1.JobSpec{
		Parallelism: from.Parallelism, Completions: from.Completions, Suspend: from.Suspend,
		BackoffLimit: from.BackoffLimit, PodFailurePolicy: from.PodFailurePolicy, Template: scrubTemplate(&from.Template),
	}
}
