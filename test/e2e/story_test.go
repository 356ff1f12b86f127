//go:build unix

package e2e

import (
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
	"github.com/unpend/unpend/test/story"
)

const (
	channelAnnotation = "unpend.dev/slack-channel"

	// The first route loses to the namespace's annotation.
	storyRoutes = `routes:
- {match: {namespaces: [shop]}, channel: "#platform"}
- {match: {namespaces: ["analy*"]}, channel: "#data"}
- {match: {causes: [pvc]}, channel: "#storage"}`
)

var storyChannels = map[event.Cause]string{
	event.CauseTaint:    "shop",   // by the namespace's annotation
	event.CauseSelector: "search", // by the workload's
	event.CauseResource: "data",
	event.CausePVC:      "storage",
	event.CauseCordon:   rig.DefaultChannel,
}

func TestAStuckWorkloadGetsOneAlertWhoseFixWorksAndOneFollowUp(t *testing.T) {
	t.Run("through the embedded server", func(t *testing.T) { tellStory(t, nil) })
	t.Run("through an external server", func(t *testing.T) { tellStory(t, externalNATS(t)) })
}

func tellStory(t *testing.T, nats *rig.NATS) {
	l := sharedLab.Empty(t)
	must(t, l.Create(t.Context(), append(story.Cluster(), objects.Namespace("shop", objects.Annotation(channelAnnotation, "#shop")))...))
	r := rig.Start(t, rig.Options{Lab: l, NATS: nats, Slack: workspace(t, "shop", "search", "data", "storage"), Config: storyRoutes})
	scenarios := map[string]func(*testing.T){}
	for _, scene := range story.Scenes() {
		if scene.Cause == event.CauseSelector {
			objects.Annotation(channelAnnotation, "#search")(scene.Objects[0])
		}
		scenarios[string(scene.Cause)] = func(t *testing.T) { playScene(t, l, r, scene) }
	}
	sideBySide(t, scenarios)

	// Once the daemon has stopped, nothing more can come.
	must(t, r.Stop(t.Context()))
	for _, scene := range story.Scenes() {
		wantMessages(t, about(r.Slack, scene.Namespace+"/"+scene.Name), 2)
		events := r.Events.Of(scene.Namespace, scene.Name)
		counts := countKinds(t, events)
		if counts[event.Classified] != 1 || counts[event.Opened] != 1 || counts[event.Resolved] != 1 {
			t.Errorf("%s: want classified, opened and resolved once each, got %v", scene.Name, counts)
		}
		for i, e := range events {
			if e.Data.Diagnosis.Cause != scene.Cause || e.Data.Incident.Sequence != i+1 {
				t.Errorf("%s: event %d is number %d, on %s", scene.Name, i+1, e.Data.Incident.Sequence, e.Message.Subject)
			}
		}
	}
	wantMessages(t, r.Slack.All(), 2*len(scenarios))
}

func playScene(t *testing.T, l *lab.Lab, r *rig.Rig, scene story.Scene) {
	workload := "Deployment " + scene.Namespace + "/" + scene.Name
	must(t, l.Create(t.Context(), scene.Objects...))
	alert := awaitMessage(t, r.Slack, storyChannels[scene.Cause], workload)
	wantText(t, firstLine(alert), workload, "is stuck", scene.Culprit)
	wantText(t, alert.Text, workload, scene.Culprit)
	wantText(t, alert.PlainText(), "The scheduler says", "0/5 nodes are available")
	if strings.Contains(alert.PlainText(), "control-plane:NoSchedule") {
		t.Error("the alert dwells on the control plane, which has nothing to do with it")
	}

	if scene.Advice != nil {
		wantText(t, alert.PlainText(), "Next step: "+scene.Advice.Title)
		shell(t, l, scene.Advice.Commands...)
	} else {
		wantText(t, alert.PlainText(), "Fix: ", "(verified")
		paste(t, l, alert)
	}

	awaitReply(t, r.Slack, alert, "Resolved: "+workload, "is Ready after", "Fixed by")
	awaitEdit(t, r.Slack, alert, "Resolved: "+workload, "Was stuck")
	incident := awaitEvent(t, r, event.Resolved, scene.Namespace, scene.Name).Incident
	if incident.Outcome != event.OutcomeReady {
		t.Errorf("it ended as %q", incident.Outcome)
	}
	_, err := l.AwaitPods(t.Context(), scene.Namespace, scene.Name, max(1, incident.Pods.Wanted), lab.Ready)
	must(t, err)
}

func TestPodsStuckBeforeTheStartAreFoundWithoutTheirEvents(t *testing.T) {
	l := sharedLab.Empty(t)
	ctx, events := t.Context(), l.Client.CoreV1().Events("early")
	must(t, l.Create(ctx, objects.Node("early", objects.Label("pool", "early"), objects.Taint("dedicated=early:NoSchedule"))))
	strand(t, l, "early")
	pods, err := l.AwaitPods(ctx, "early", "web", 1, lab.Unschedulable)
	must(t, err)
	failures := metav1.ListOptions{FieldSelector: "reason=FailedScheduling"}
	must(t, lab.Until(ctx, "the scheduler's event", func() bool {
		list, err := events.List(ctx, failures)
		return err == nil && len(list.Items) > 0
	}))
	// A scheduler that tried again would write them again.
	l.Stop(lab.Scheduler)
	resume := sync.OnceFunc(func() { must(t, l.Resume(ctx, lab.Scheduler)) })
	defer resume()
	must(t, events.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}))

	slack := workspace(t)
	must(t, rig.Prepare(t, rig.Options{Lab: l, Slack: slack}).Start(ctx))
	alert := awaitMessage(t, slack, rig.DefaultChannel, "early/web")
	wantText(t, alert.PlainText(), "dedicated=early:NoSchedule", pods[0].Status.Conditions[0].Message)
	resume()
	paste(t, l, alert)
	awaitReply(t, slack, alert, "is Ready")
}
