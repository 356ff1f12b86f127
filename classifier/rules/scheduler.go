package rules

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// schedulerRule is for a pod that no scheduler looks at.
type schedulerRule struct{}

var _ interface {
	workloadFixer
	specRule
	releaseRule
} = schedulerRule{}

func (schedulerRule) cause() event.Cause { return event.CauseScheduler }

func (schedulerRule) reasons() reasons { return nil }

// AbsentScheduler describes the silence of the scheduler that the sample pod names.
func AbsentScheduler(in *Input) Finding {
	name := in.Workload.Sample.Waiting.Scheduler
	found := Finding{Cause: event.CauseScheduler, Key: name, Obstacle: "the silent scheduler " + name, KeepAdvice: true}
	if name != corev1.DefaultSchedulerName {
		found.Detail = "the pod names the scheduler " + name + ", and no scheduler of that name has looked at it"
		if words.IsTypo(name, corev1.DefaultSchedulerName) || name == "kube-scheduler" || name == "default" {
			found.Detail += ": the default one is called " + corev1.DefaultSchedulerName
		}
		found.Advice = advice("start-scheduler", event.ActionRepair, event.RoleAdmin, "Install or start the scheduler "+name, "")
		if in.Workload.Mutations().Scheduler {
			found.AddedBy = &event.Admission{Kind: event.AdmissionWebhook}
			found.Advice = append(found.Advice, webhookAdvice("the schedulerName "+name)...)
		}
		return found
	}
	found.Detail = "kube-scheduler has not looked at the pod"
	found.Advice = advice("check-kube-scheduler", event.ActionRepair, event.RoleAdmin, "Check kube-scheduler",
		"On a managed cluster it is the provider's to run: look at their status page.",
		remedy.Kubectl("kube-system", "get", "lease", "kube-scheduler", "-o", "yaml"),
		remedy.Kubectl("kube-system", "get", "pods", "-l", "component=kube-scheduler"))
	if lease, stale := schedulerLease(in); stale {
		found.Detail = "kube-scheduler is down: it has not renewed its Lease" + since(lease.Renewed)
	} else if lease != nil {
		found.Detail += ", though it renews its Lease: it may be overloaded, or have no profile called " +
			corev1.DefaultSchedulerName
	}
	return found
}

// SchedulerDown reports whether the sample pod is for kube-scheduler, and nobody holds its Lease.
func SchedulerDown(in *Input) bool {
	_, stale := schedulerLease(in)
	return stale
}

// schedulerLease gives the Lease of the pod's scheduler, which may be nil, and whether nobody holds it.
func schedulerLease(in *Input) (lease *cluster.Lease, stale bool) {
	if in.Workload.Sample.Waiting.Scheduler == corev1.DefaultSchedulerName {
		lease = cluster.Find[*cluster.Lease](in.View, cluster.SchedulerLease())
	}
	// A standby scheduler takes over a little after the Lease has run out.
	const handover = 10 * time.Second
	return lease, lease != nil && in.Now.Sub(lease.Renewed.Time()) > lease.Duration+handover
}

func (schedulerRule) workloadChanges(in *Input, a remedy.Attempt) []remedy.Change {
	absent := in.Workload.AbsentScheduler
	if !a.AwaitsScheduler(in.Workload) || absent == corev1.DefaultSchedulerName {
		return nil
	}
	return []remedy.Change{{
		Kind: remedy.UseDefaultScheduler, Actions: []event.Action{event.ActionChangeScheduler}, Needed: true,
		Disruption: remedy.Notable, Title: "use the default scheduler instead of " + absent,
		Warning:  "The pods lose whatever " + absent + " was chosen for, such as gang scheduling or queues.",
		EditSpec: func(spec *corev1.PodSpec) { spec.SchedulerName = corev1.DefaultSchedulerName },
	}}
}

func (schedulerRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	return fields{"schedulerName": spec.SchedulerName}
}

func (schedulerRule) specDigest(spec *corev1.PodSpec) string {
	return Digest(spec.SchedulerName)
}

func (schedulerRule) specChange() string { return "the scheduler name was changed" }

// HeldByPlugin is for a pod without a verdict that the scheduler holds on purpose.
func HeldByPlugin(in *Input) (Finding, bool) {
	pod, found := in.Workload.Sample, Finding{Cause: event.CauseOther, Key: in.ownKey()}
	switch group := in.Workload.StuckSpec().SchedulingGroup; {
	case SchedulerDown(in):
		return Finding{}, false
	case pod.Waiting.Nominated != "":
		found.Obstacle = "the binding of " + in.ownKey()
		found.Detail = "the scheduler has chosen " + pod.Waiting.Nominated + ", and waits to bind the pod: for a volume, a device or the rest of its gang"
		found.Advice = advice("await-binding", event.ActionInvestigate, event.RoleTeam, "Read the events of the pod and of its claims", "",
			remedy.Kubectl(pod.Namespace, "describe", "pod", pod.Name))
	case group != nil:
		name := ptr.Deref(group.PodGroupName, "")
		found.Obstacle = "the PodGroup " + pod.Namespace + "/" + name
		found.Detail = "the pod is of the PodGroup " + name + ", and the scheduler holds it until that exists and has its minCount of pods"
		found.Advice = advice("check-pod-group", event.ActionInvestigate, event.RoleTeam, "Check that the PodGroup "+name+" exists, and that all its pods were created",
			"unpend does not read PodGroups.", remedy.Kubectl(pod.Namespace, "get", "podgroups"))
	default:
		return Finding{}, false
	}
	return found, true
}
