package classifier

import (
	"cmp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// untriedGrace is how long a new pod may go without a scheduler's verdict before that is a fault in itself.
const untriedGrace = 30 * time.Second

// PendingState says what of a workload is stuck. It is read from the objects: an event alone makes nothing stuck.
type PendingState struct {
	// Pods have no node, and a scheduler has refused them or none has tried them in time. They are sorted by name.
	Pods []*cluster.Pod
	// Bypassing pods name their node, and wait there for a claim that only the scheduler would bind.
	Bypassing []*cluster.Pod
	// CreateFailures are the controllers that lack pods because the API server does not let them create any.
	CreateFailures []CreateFailure
	// Since is when the first of those got stuck.
	Since time.Time
	// RequeueAt is when a pod that no scheduler has looked at will count as stuck. It is zero if there is none.
	RequeueAt time.Time
}

// CreateFailure is a controller that cannot create pods.
type CreateFailure struct {
	Owner   *cluster.Owner
	Missing int
	Message string
	Since   time.Time
}

// Count gives the number of pods that are stuck or missing.
func (s PendingState) Count() int {
	count := len(s.Pods) + len(s.Bypassing)
	for _, failure := range s.CreateFailures {
		count += failure.Missing
	}
	return count
}

// Stuck finds what of a workload is stuck. It is far cheaper than Diagnose.
func Stuck(view *cluster.View, key cluster.WorkloadKey, now time.Time) PendingState {
	return pendingState(view, view.Workload(key), Options{Now: now})
}

func pendingState(view *cluster.View, workload cluster.Workload, options Options) PendingState {
	var stuck PendingState
	active, newest := map[cluster.Ref]int{}, map[cluster.Ref]cluster.Timestamp{}
	pinned := sync.OnceValue(func() bool { return namesItsNode(workload) })
	for _, pod := range workload.Pods {
		by := cluster.Ref{Kind: pod.Owner.Kind, Name: pod.Owner.Name}
		newest[by] = max(newest[by], pod.Created)
		if !pod.Active() {
			continue
		}
		active[pod.Owner]++
		if bypassedClaim(view, pod) != nil {
			since := max(pod.Created, pod.ScheduledAt).Time()
			if due := since.Add(untriedGrace); options.Now.Before(due) && !pinned() {
				stuck.RequeueAt = earliest(stuck.RequeueAt, due)
			} else {
				stuck.Bypassing, stuck.Since = append(stuck.Bypassing, pod), earliest(stuck.Since, since)
			}
		}
		if pod.Waiting == nil {
			continue
		}
		if due := pod.Created.Time().Add(untriedGrace); !HasVerdict(view, pod) && options.Now.Before(due) &&
			(!options.SkipGracePeriod || pod.Waiting.Scheduler == corev1.DefaultSchedulerName && !fit.LacksClaimSource(view, pod)) {
			stuck.RequeueAt = earliest(stuck.RequeueAt, due)
			continue
		}
		stuck.Pods = append(stuck.Pods, pod)
		stuck.Since = earliest(stuck.Since, cmp.Or(pod.Waiting.Since, pod.Created).Time())
	}
	for _, owner := range workload.Owners {
		ref := cluster.Ref{Kind: owner.Kind, Name: owner.Name}
		missing := owner.Wanted - active[ref]
		if daemonSetStatusStale(view, owner) || len(stuck.Pods) == 0 && awaitsSurgePod(workload, owner) {
			missing = max(1, missing)
		}
		if missing <= 0 || owner.Deleting || owner.Kind == cluster.KindDeployment || owner.Kind == cluster.KindCronJob {
			continue
		}
		if failure, failed := createFailureOf(view, workload, owner, newest[ref]); failed {
			failure.Missing = missing
			stuck.CreateFailures = append(stuck.CreateFailures, failure)
			stuck.Since = earliest(stuck.Since, failure.Since)
		}
	}
	return stuck
}

// awaitsSurgePod reports whether a DaemonSet's rollout needs an extra pod, which its status does not count.
func awaitsSurgePod(workload cluster.Workload, owner *cluster.Owner) bool {
	return owner.Kind == cluster.KindDaemonSet && simulate.DaemonSetSurges(*owner.Rollout) && slices.ContainsFunc(workload.Pods, workload.Outdated)
}

// daemonSetStatusOnFailure is the version from which a DaemonSet's status is written even when a pod cannot be created:
// https://github.com/kubernetes/kubernetes/pull/112127
const daemonSetStatusOnFailure cluster.Version = 26

// daemonSetStatusStale reports whether a DaemonSet may want more pods than its status says.
func daemonSetStatusStale(view *cluster.View, owner *cluster.Owner) bool {
	return owner.Kind == cluster.KindDaemonSet && owner.Unobserved && !view.AtLeast(daemonSetStatusOnFailure)
}

// HasVerdict reports whether a pod without a node is gated, or a scheduler has refused it. Some schedulers write only
// an event.
func HasVerdict(view *cluster.View, pod *cluster.Pod) bool {
	return pod.Waiting.Gated || pod.Waiting.Reason != "" && pod.Waiting.Reason != corev1.PodReasonSchedulingGated ||
		schedulerEvent(view, pod) != nil
}

func createFailureOf(view *cluster.View, workload cluster.Workload, owner *cluster.Owner, newestPod cluster.Timestamp) (CreateFailure, bool) {
	failure := CreateFailure{Owner: owner}
	for _, e := range view.Events(owner.Key(), owner.UID) {
		// A pod that the controller has created since shows that an event is out of date.
		if e.Reason == cluster.ReasonFailedCreate && e.Last >= newestPod {
			failure.Message = e.Message
			failure.Since = earliest(failure.Since, max(e.First, newestPod).Time())
		}
	}
	if owner.Kind == cluster.KindReplicaSet || owner.Kind == cluster.KindReplicationController {
		// These keep a condition, which outlives the events but holds only the first message.
		if owner.CreateFailure == nil {
			return failure, false
		}
		failure.Message = cmp.Or(failure.Message, owner.CreateFailure.Message)
		failure.Since = owner.CreateFailure.Since.Time()
	} else if owner.Kind == cluster.KindStatefulSet && !owner.Rollout.Parallel && waitsForOwnPod(workload, owner) {
		return failure, false
	}
	if namespace := view.Namespace(owner.Namespace); namespace != nil && namespace.Deleting {
		return failure, false
	}
	return failure, failure.Message != ""
}

// waitsForOwnPod reports whether a StatefulSet lacks pods only because it starts them one by one.
func waitsForOwnPod(workload cluster.Workload, owner *cluster.Owner) bool {
	return slices.ContainsFunc(workload.Pods, func(pod *cluster.Pod) bool {
		return pod.Owner.Name == owner.Name && (!pod.Ready || pod.Deleting)
	})
}

// Candidates lists the workloads that may be stuck, in order. Stuck and Diagnose say which of them are.
func Candidates(view *cluster.View) []cluster.WorkloadKey {
	var keys []cluster.WorkloadKey
	for _, pod := range slices.AppendSeq(bypassingPods(view), view.Unscheduled()) {
		key, _ := view.WorkloadOf(pod)
		keys = append(keys, key)
	}
	for _, kind := range []string{
		cluster.KindReplicaSet, cluster.KindReplicationController,
		cluster.KindStatefulSet, cluster.KindDaemonSet, cluster.KindJob,
	} {
		for object := range view.All(kind) {
			owner, isOwner := object.(*cluster.Owner)
			if isOwner && (owner.CreateFailure != nil ||
				view.LatestEvent(owner.Key(), owner.UID, cluster.ReasonFailedCreate) != nil) {
				key, _ := view.WorkloadAbove(owner)
				keys = append(keys, key)
			}
		}
	}
	slices.SortFunc(keys, func(a, b cluster.WorkloadKey) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(keys)
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
