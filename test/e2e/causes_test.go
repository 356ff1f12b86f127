//go:build unix

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestTheDaemonAlertsOnTheRarerCauses(t *testing.T) {
	l := sharedLab.Empty(t)
	r := rig.Start(t, rig.Options{Lab: l})
	concurrently(t, map[string]func(*testing.T){
		"a node that is not ready is never tolerated": scenario(l, r, "sick", nodeNotReady),
		"a quota lets no pod be created":              scenario(l, r, "thrifty", quotaExceeded),
		"a missing priority class rejects the pod":    scenario(l, r, "urgent", podRejected),
		"nobody serves the schedulerName":             scenario(l, r, "custom", schedulerAbsent),
		"anti-affinity leaves a replica no node":      scenario(l, r, "apart", antiAffinity),
		"a nodeName keeps a claim from being bound":   scenario(l, r, "pinned", bypassedClaim),
		"a selector passes no device":                 scenario(l, r, "trains", misspeltDevice),
		"a gated pod is quiet until its gate is gone": scenario(l, r, "queued", gated),
	})
	countKinds(t, r.Events.Events())
}

func (s team) wantCause(cause event.Cause) event.Diagnosis {
	s.t.Helper()
	diagnosis := awaitEvent(s.t, s.Rig, event.Opened, s.name, "web").Diagnosis
	if diagnosis.Cause != cause {
		s.t.Errorf("the cause is %s, want %s", diagnosis.Cause, cause)
	}
	return diagnosis
}

func nodeNotReady(t *testing.T, s team) {
	s.create(s.node(objects.NotReady()), s.web())
	s.awaitAlert("sick", "not-ready")
	for _, fix := range s.wantCause(event.CauseNodeUnhealthy).Fixes {
		if change := fix.YAML + strings.Join(fix.Commands, "\n"); strings.Contains(change, "toleration") ||
			strings.Contains(change, "not-ready") {
			t.Errorf("%q tolerates or removes the taint:\n%s", fix.Title, change)
		}
	}
}

func quotaExceeded(t *testing.T, s team) {
	s.create(s.node(), objects.Quota(s.name, "compute", map[string]string{"requests.cpu": "1"}))
	must(t, lab.Until(t.Context(), "the quota to be counted", func() bool {
		quota, err := s.lab.Client.CoreV1().ResourceQuotas(s.name).Get(t.Context(), "compute", metav1.GetOptions{})
		return err == nil && len(quota.Status.Used) > 0
	}))
	s.create(s.web(objects.Request("cpu", "3")))
	alert := s.awaitAlert("compute", "cpu")
	s.wantCause(event.CauseQuota)
	paste(t, s.lab, alert)
	s.awaitRecovery(alert)
}

func podRejected(_ *testing.T, s team) {
	s.create(s.node(), s.web(objects.PodSpec(func(spec *corev1.PodSpec) { spec.PriorityClassName = "gold" })))
	s.awaitAlert("gold")
	s.wantCause(event.CauseRejected)
}

func schedulerAbsent(t *testing.T, s team) {
	s.create(s.node(), s.web(objects.PodSpec(func(spec *corev1.PodSpec) { spec.SchedulerName = "volcano" })))
	alert := s.awaitAlert("volcano")
	s.wantCause(event.CauseScheduler)
	paste(t, s.lab, alert)
	s.awaitRecovery(alert)
}

func antiAffinity(t *testing.T, s team) {
	s.create(s.node(), s.web(objects.Replicas(2), objects.AntiAffinity("web", corev1.LabelHostname)))
	alert := s.awaitAlert("is degraded", "anti-affinity", "app=web")
	s.wantCause(event.CausePodAffinity)
	wantText(t, alert.PlainText(), "Fix for an admin, simulated: Add 1 node like apart", "Workaround")
	s.create(objects.Node("apart-2", objects.Label("pool", s.name)))
	s.awaitRecovery(alert)
}

func bypassedClaim(_ *testing.T, s team) {
	s.create(s.node(), objects.StorageClass("late", objects.WaitForFirstConsumer()),
		s.web(objects.OnNode(s.name), objects.Mount("data"), lab.Waiting(lab.ImagePullBackOff)), objects.Claim(s.name, "data", "late"))
	s.awaitAlert("nodeName", "data")
	s.wantCause(event.CausePVC)
}

func misspeltDevice(t *testing.T, s team) {
	s.create(s.node(), objects.DeviceClass(), objects.Slice(s.name, s.name, "H100", 0),
		objects.ClaimTemplate(s.name, "gpu", objects.Wants{Where: `model == "h100"`}), s.web(objects.DevicesFrom("gpu")))
	alert := s.awaitAlert("no device")
	s.wantCause(event.CauseDevice)
	paste(t, s.lab, alert)
	s.awaitRecovery(alert)
}

func gated(t *testing.T, s team) {
	gate := objects.PodSpec(func(spec *corev1.PodSpec) {
		spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
	})
	s.create(s.node(objects.Cordoned()), objects.Pod(s.name, "web", gate, objects.NodeSelector("pool", s.name)))
	if cause := awaitEvent(t, s.Rig, event.Classified, s.name, "web").Diagnosis.Cause; cause != event.CauseGated {
		t.Errorf("it is classified as %s", cause)
	}
	s.wantNoAlert()
	s.kubectl(`patch pod web --type=merge -p '{"spec":{"schedulingGates":null}}'`)
	s.awaitAlert("cordon")
}

// wantNoAlert shows that web gets no alert: a workload that gets stuck later has one, and web still has none.
func (s team) wantNoAlert() {
	s.t.Helper()
	s.create(objects.Deployment(s.name, "later", objects.NodeSelector("pool", "none"),
		objects.Annotation("unpend.dev/pending-for", "3s")))
	awaitMessage(s.t, s.Slack, s.name, s.name+"/later")
	wantMessages(s.t, messagesAbout(s.Slack, s.name+"/web"), 0)
	if countKinds(s.t, s.Events.Of(s.name, "web"))[event.Opened] > 0 {
		s.t.Error("its incident was opened")
	}
}
