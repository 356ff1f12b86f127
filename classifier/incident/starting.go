package incident

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/watcher/cluster"
)

// whileStarting follows pods that have nodes and are not Ready.
func (l *look) whileStarting(limits config.Thresholds) {
	incident, memory := &l.record.Incident, &l.record.Memory
	// Between the deletion of a stuck pod and the verdict on its replacement, nothing has been won.
	freed := len(l.pods.placed) >= l.pods.wanted || l.pods.lastPlaced > memory.Setback.LastPlaced
	if l.pods.waiting > 0 || l.pods.wanted == 0 || !freed || l.retreated() {
		return
	}
	fault := l.worstFault()
	if fault == nil {
		return
	}
	if memory.PlacedAt.IsZero() {
		memory.PlacedAt = l.timeOr(l.pods.lastPlaced, l.Now)
	}
	stalled := l.reached(later(memory.PlacedAt, memory.Progress.At).Add(limits.StalledAfter))
	if incident.State == event.StateStuck {
		incident.State, memory.Faults = event.StateScheduled, nil
		l.noteFixes()
		l.announce(event.Scheduled, "")
	}
	// A pod that is merely starting again after a stall is no new fault.
	if stalled && (incident.State != event.StateStalled || isSpecific(fault) && !slices.Contains(memory.Faults, fault.Reason)) {
		incident.State, incident.Fault = event.StateStalled, fault
		memory.Faults, memory.RemindedAt = slices.Concat(memory.Faults, []string{fault.Reason}), l.Now
		l.announce(event.Stalled, "")
	}
	if incident.State == event.StateStalled && l.record.opened() && l.reminderDue(limits) {
		l.announce(event.Reminder, "")
	}
}

// worstFault gives the first fault with a name, or else the first of any kind. It is nil if no pod is unready.
func (l *look) worstFault() *event.Fault {
	pods := l.pods.unready
	if len(pods) == 0 {
		// Pods of an earlier template are all there is when a rollout is paused or waits for them.
		pods = slices.DeleteFunc(slices.Clone(l.pods.placed), func(pod *cluster.Pod) bool { return pod.Ready })
	}
	var first *event.Fault
	for _, pod := range pods {
		fault := l.faultOf(pod)
		if isSpecific(fault) {
			return fault
		}
		first = cmp.Or(first, fault)
	}
	return first
}

const (
	reasonCreating  = "ContainerCreating"
	reasonIniting   = "PodInitializing"
	reasonCrashLoop = "CrashLoopBackOff"
	// reasonNotStarted is for a pod of which its kubelet has said nothing.
	reasonNotStarted = "NotStarted"
)

func isSpecific(fault *event.Fault) bool {
	return !slices.Contains([]string{reasonCreating, reasonIniting, reasonNotStarted, cluster.ReasonNotReady}, fault.Reason)
}

func (l *look) faultOf(pod *cluster.Pod) *event.Fault {
	fault := &event.Fault{Pod: pod.Name, Reason: reasonNotStarted}
	var restarts int32
	if state := pod.Fault; state != nil {
		fault.Container, fault.Reason, fault.Message = state.Container, cmp.Or(state.Reason, reasonCreating), state.Message
		restarts = state.Restarts
	} else if pod.ReadyChanged != 0 {
		// Its containers are ready, so a readiness gate or its node holds it back.
		fault.Reason = cluster.ReasonNotReady
	}
	// The kubelet alternates between an error and its back-off, which are one fault.
	switch {
	case fault.Reason == "ErrImagePull":
		fault.Reason = "ImagePullBackOff"
	case fault.Reason == "Error" && restarts > 0:
		fault.Reason = reasonCrashLoop
	case fault.Reason == cluster.ReasonNotReady:
		if probe := l.View.LatestEvent(pod.Key(), pod.UID, cluster.ReasonUnhealthy); probe != nil {
			fault.Reason, fault.Message = probe.Reason, withoutProbeOutput(probe.Message)
		}
	case !isSpecific(fault):
		if setUp := l.View.LatestEvent(pod.Key(), pod.UID,
			cluster.ReasonFailedMount, cluster.ReasonFailedAttachVolume, cluster.ReasonFailedSandbox); setUp != nil {
			fault.Container, fault.Reason, fault.Message = "", setUp.Reason, setUp.Message
		}
	}
	return fault
}

// withoutProbeOutput keeps the kubelet's words, and drops what the container printed: that may hold a secret.
func withoutProbeOutput(message string) string {
	what, detail, _ := strings.Cut(message, ": ")
	if strings.HasPrefix(detail, "HTTP probe failed with statuscode") || strings.HasPrefix(detail, "dial tcp") {
		line, _, _ := strings.Cut(detail, "\n")
		return what + ": " + line
	}
	return what
}
