//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestTheLifeOfAnIncident(t *testing.T) {
	l := sharedLab.Empty(t)
	r := rig.Start(t, rig.Options{Lab: l, Config: "noise: {overrides: [{match: {namespaces: [stalls, crashes, refuses]}, stalledAfter: 2s}]}"})
	concurrently(t, map[string]func(*testing.T){
		"pods that get a node and no image are stalled": scenario(l, r, "stalls", stalled),
		"a crash loop is told once, with its last exit": scenario(l, r, "crashes", crashLoop),
		"a refused probe is told without its query":     scenario(l, r, "refuses", probeRefused),
		"a deleted workload has not recovered": scenario(l, r, "deletes",
			removed("delete deployment web", "deleted")),
		"nor has one that was scaled away": scenario(l, r, "shrinks",
			removed("scale deployment web --replicas=0", "scaled to zero")),
		"a new cause is told in the same thread":         scenario(l, r, "unlucky", newCause),
		"a node that the autoscaler brings ends it":      scenario(l, r, "grows", autoscalerDelivers),
		"an autoscaler that gives up ends the wait":      scenario(l, r, "capped", autoscalerGivesUp),
		"a Job that gets its node and ends is completed": scenario(l, r, "batch", completed),
	})
	countKinds(t, r.Events.Events())
}

func stalled(t *testing.T, s team) {
	s.create(s.node(objects.Cordoned()), s.web(lab.Waiting(lab.ImagePullBackOff)))
	alert := s.awaitAlert("cordon")
	paste(t, s.lab, alert)
	awaitReply(t, s.Slack, alert, "not Ready", "ImagePullBackOff", "example.com/app:1")
	awaitEdit(t, s.Slack, alert, "not Ready", "ImagePullBackOff")
	wantMessages(t, s.Slack.FollowUps(alert), 1)

	s.kubectl("annotate pods --all " + lab.WaitingAnnotation + "-")
	awaitReply(t, s.Slack, alert, "Resolved", "is Ready")
	wantMessages(t, messagesAbout(s.Slack, "stalls/web"), 3)
}

func crashLoop(t *testing.T, s team) {
	s.create(s.node(objects.Cordoned()), s.web(lab.Waiting(lab.OOMKilled)))
	alert := s.awaitAlert("cordon")
	paste(t, s.lab, alert)
	awaitReply(t, s.Slack, alert, "not Ready", "OOMKilled")
	restartedOver := func(count int32) int32 {
		pods, err := s.lab.AwaitPods(t.Context(), s.name, "web", 1, func(pod *corev1.Pod) bool {
			return pod.Status.ContainerStatuses[0].RestartCount > count
		})
		must(t, err)
		return pods[0].Status.ContainerStatuses[0].RestartCount
	}
	restartedOver(restartedOver(0) + 3)

	s.kubectl("annotate pods --all " + lab.WaitingAnnotation + "-")
	awaitReply(t, s.Slack, alert, "Resolved", "is Ready")
	wantMessages(t, messagesAbout(s.Slack, "crashes/web"), 3)
}

func probeRefused(t *testing.T, s team) {
	s.create(s.node(objects.Cordoned()), s.web(lab.Waiting(lab.ProbeRefused)))
	alert := s.awaitAlert("cordon")
	paste(t, s.lab, alert)
	awaitReply(t, s.Slack, alert, "not Ready", "Unhealthy", `Get "http://10.0.0.7:8080/ready": dial tcp`, "connection refused")
}

func removed(command, ending string) func(*testing.T, team) {
	return func(t *testing.T, s team) {
		s.create(s.node(objects.Cordoned()), s.web())
		alert := s.awaitAlert("cordon")
		s.kubectl(command)
		reply := awaitReply(t, s.Slack, alert, "Closed", ending, "did not recover")
		if text := reply.PlainText() + awaitEdit(t, s.Slack, alert, "Closed").PlainText(); strings.Contains(text, "Resolved") {
			t.Errorf("it is worded as a recovery: %s", text)
		}
		if outcome := awaitEvent(t, s.Rig, event.Resolved, s.name, "web").Incident.Outcome; outcome != event.OutcomeRemoved {
			t.Errorf("it ended as %q", outcome)
		}
	}
}

func newCause(t *testing.T, s team) {
	s.create(s.node(objects.Cordoned()), s.web())
	alert := s.awaitAlert("cordon")
	s.kubectl("taint node unlucky repair=disk:NoSchedule")
	paste(t, s.lab, alert)
	paste(t, s.lab, awaitReply(t, s.Slack, alert, "new reason", "repair=disk:NoSchedule"))
	awaitReply(t, s.Slack, alert, "Resolved", "is Ready")
	wantMessages(t, messagesAbout(s.Slack, "unlucky/web"), 3)
}

func completed(t *testing.T, s team) {
	s.create(s.node(objects.Cordoned()), objects.Job(s.name, "web", objects.NodeSelector("pool", s.name)))
	alert := s.awaitAlert("is stuck", "cordon")
	paste(t, s.lab, alert)
	awaitReply(t, s.Slack, alert, "Resolved", "completed")
}

// autoscalerEvent writes an event on web's pod, as cluster-autoscaler does.
func (s team) autoscalerEvent(reason, message string) {
	s.t.Helper()
	pods, err := s.lab.AwaitPods(s.t.Context(), s.name, "web", 1, lab.Unschedulable)
	must(s.t, err)
	pod, now := pods[0], metav1.Now()
	s.create(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: s.name, Name: fmt.Sprintf("%s.%x", pod.Name, now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: s.name, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeNormal, Reason: reason, Message: message,
		Source: corev1.EventSource{Component: "cluster-autoscaler"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	})
}

// awaitScaleUp gets web stuck with a node on its way, and shows that it gets no alert.
func (s team) awaitScaleUp() {
	s.t.Helper()
	// Mute the workload until the autoscaler's event exists. In production, pendingFor covers that time.
	s.create(s.node(), s.web(objects.Request("cpu", "12"), objects.Annotation("unpend.dev/mute", "true")))
	s.autoscalerEvent("TriggeredScaleUp", "pod triggered scale-up: [{large 0->1 (max: 1)}]")
	awaitEvent(s.t, s.Rig, event.Classified, s.name, "web")
	s.kubectl("annotate deployment web unpend.dev/mute-")
	s.wantNoAlert()
}

func autoscalerDelivers(t *testing.T, s team) {
	s.awaitScaleUp()
	s.create(objects.Node("large", objects.Label("pool", s.name), objects.Allocatable("cpu", "16")))
	if incident := awaitEvent(t, s.Rig, event.Resolved, s.name,
		"web").Incident; incident.Outcome != event.OutcomeReady || !incident.OpenedAt.IsZero() {
		t.Errorf("want it Ready and never opened, got %+v", incident)
	}
	s.kubectl("delete deployment later")
	awaitMessage(t, s.Slack, s.name, "Closed")
	wantMessages(t, messagesAbout(s.Slack, s.name+"/web"), 0)
}

func autoscalerGivesUp(t *testing.T, s team) {
	s.awaitScaleUp()
	s.autoscalerEvent("NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached")
	awaitDetails(t, s.Slack, s.awaitAlert("cpu"), "cluster-autoscaler", "max node group size reached")
}

func TestAHundredWorkloadsBehindOneCordonAreOneStorm(t *testing.T) {
	const workloads = 100
	l := sharedLab.Empty(t)
	s := newTeam(t, l, rig.Start(t, rig.Options{Lab: l, Config: "noise: {storm: {window: 15s}}"}), "crowd")
	s.create(s.node(objects.Cordoned()))
	for i := range workloads {
		s.create(objects.Deployment(s.name, fmt.Sprint("web-", i)))
	}
	storm := awaitMessage(t, s.Slack, s.name, fmt.Sprint(workloads, " workloads"), "are stuck")
	wantText(t, firstLine(storm), "cordon")
	paste(t, l, storm)
	awaitReply(t, s.Slack, storm, "Resolved", fmt.Sprint(workloads, " workloads"))
	awaitEdit(t, s.Slack, storm, "Resolved")
	must(t, s.Stop(t.Context()))

	if all := s.Slack.News(); len(all) > 3 {
		t.Errorf("want at most 3 messages, got:%s", transcript(all))
	}
	if counts := countKinds(t, s.Events.Events()); counts[event.Opened] != workloads || counts[event.Resolved] != workloads {
		t.Errorf("NATS should get every incident, and got %v", counts)
	}
}
