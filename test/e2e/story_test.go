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
	t.Run("through the embedded server", func(t *testing.T) { runStory(t, nil) })
	t.Run("through an external server", func(t *testing.T) { runStory(t, externalNATS(t)) })
}

func runStory(t *testing.T, nats *rig.NATS) {
	l := sharedLab.Empty(t)
	must(t, l.Create(t.Context(), append(story.Cluster(),
		objects.Namespace("shop", objects.Annotation(channelAnnotation, "#shop")))...))
	r := rig.Start(t, rig.Options{Lab: l, NATS: nats, Slack: workspace(t, "shop", "search", "data", "storage"),
		Config: storyRoutes})
	scenarios := map[string]func(*testing.T){}
	for _, storyCase := range story.Cases() {
		if storyCase.Cause == event.CauseSelector {
			objects.Annotation(channelAnnotation, "#search")(storyCase.Objects[0])
		}
		scenarios[string(storyCase.Cause)] = func(t *testing.T) { runCase(t, l, r, storyCase) }
	}
	concurrently(t, scenarios)

	// Once the daemon has stopped, nothing more can come.
	must(t, r.Stop(t.Context()))
	for _, storyCase := range story.Cases() {
		wantMessages(t, messagesAbout(r.Slack, storyCase.Namespace+"/"+storyCase.Name), 2)
		events := r.Events.Of(storyCase.Namespace, storyCase.Name)
		counts := countKinds(t, events)
		if counts[event.Classified] != 1 || counts[event.Opened] != 1 || counts[event.Resolved] != 1 {
			t.Errorf("%s: want classified, opened and resolved once each, got %v", storyCase.Name, counts)
		}
		for i, e := range events {
			if e.Data.Diagnosis.Cause != storyCase.Cause || e.Data.Incident.Sequence != i+1 {
				t.Errorf("%s: event %d is number %d, on %s", storyCase.Name, i+1, e.Data.Incident.Sequence, e.Message.Subject)
			}
		}
	}
	wantMessages(t, r.Slack.News(), 2*len(scenarios))
}

func runCase(t *testing.T, l *lab.Lab, r *rig.Rig, storyCase story.Case) {
	workload := storyCase.Namespace + "/" + storyCase.Name
	must(t, l.Create(t.Context(), storyCase.Objects...))
	alert := awaitMessage(t, r.Slack, storyChannels[storyCase.Cause], workload)
	wantText(t, firstLine(alert), workload+" is down", storyCase.Blocker)
	wantText(t, alert.Text, workload, storyCase.Blocker)
	awaitDetails(t, r.Slack, alert, "The scheduler says", "nodes are available")
	if strings.Contains(alert.PlainText(), "control-plane:NoSchedule") {
		t.Error("the alert dwells on the control plane, which has nothing to do with it")
	}

	if storyCase.Advice != nil {
		wantText(t, alert.PlainText(), ": "+storyCase.Advice.Title)
		shell(t, l, storyCase.Advice.Commands...)
	} else {
		wantText(t, alert.PlainText(), "Fix", ", verified: ")
		paste(t, l, alert)
	}

	awaitReply(t, r.Slack, alert, "Resolved: Deployment "+workload, "is Ready after", "Fixed by")
	awaitEdit(t, r.Slack, alert, "Resolved: Deployment "+workload, "Was stuck")
	incident := awaitEvent(t, r, event.Resolved, storyCase.Namespace, storyCase.Name).Incident
	if incident.Outcome != event.OutcomeReady {
		t.Errorf("it ended as %q", incident.Outcome)
	}
	_, err := l.AwaitPods(t.Context(), storyCase.Namespace, storyCase.Name, max(1, incident.Pods.Wanted), lab.Ready)
	must(t, err)
}

func TestPodsStuckBeforeTheStartAreFoundWithoutTheirEvents(t *testing.T) {
	l := sharedLab.Empty(t)
	ctx, events := t.Context(), l.Client.CoreV1().Events("early")
	must(t, l.Create(ctx, objects.Node("early", objects.Label("pool", "early"), objects.Taint("dedicated=early:NoSchedule"))))
	createStuck(t, l, "early")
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
	wantText(t, alert.PlainText(), "dedicated=early:NoSchedule")
	awaitDetails(t, slack, alert, pods[0].Status.Conditions[0].Message)
	resume()
	paste(t, l, alert)
	awaitReply(t, slack, alert, "is Ready")
}
