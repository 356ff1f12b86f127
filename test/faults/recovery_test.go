//go:build unix

package faults

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

// createStuck creates a Deployment that is stuck until finish takes it through the stages.
func (inst *installation) createStuck(name string, stages ...stage) *workload {
	inst.t.Helper()
	load := &workload{namespace: inst.name, name: name, team: 1 + len(inst.workloads)%(teams-2), stages: stages}
	inst.workloads = append(inst.workloads, load)
	must(inst.t, load.create(inst.t.Context(), inst.lab))
	return load
}

func (inst *installation) finish(loads ...*workload) {
	inst.t.Helper()
	for _, load := range loads {
		for _, s := range load.stages {
			must(inst.t, load.applyStage(inst.t.Context(), inst.lab, s))
		}
	}
}

// awaitAlerts waits until each workload has a message that has been edited at least so often.
func (inst *installation) awaitAlerts(edits int, loads ...*workload) {
	inst.t.Helper()
	for _, load := range loads {
		must(inst.t, lab.Until(inst.t.Context(), "the message of "+load.name, func() bool {
			return slices.ContainsFunc(inst.slack.News(), func(m fakeslack.Message) bool {
				return m.ThreadTS == "" && m.Edits >= edits && strings.HasSuffix(tagOf(m.Metadata).Subject, "/"+load.name)
			})
		}))
	}
}

func connect(t *testing.T, url string, options ...nats.Option) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url, options...)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	must(t, err)
	return js
}

func TestAnOutageLongerThanTheDuplicateWindowRepeatsNothingAndIsCaughtUp(t *testing.T) {
	t.Parallel()
	w, ctx := newInstallation(t, "long-outage", 1), t.Context()
	daemon, js := w.daemons[0], connect(t, w.nats.URL())
	must(t, daemon.Start(ctx))
	stream, err := js.Stream(ctx, event.Stream)
	must(t, err)
	settings := stream.CachedInfo().Config
	settings.Duplicates = 100 * time.Millisecond
	takeEventsUpTo := func(bytes int32) {
		t.Helper()
		settings.MaxMsgSize = bytes
		_, err := js.UpdateStream(ctx, settings)
		must(t, err)
	}

	// At the kill, the records of two incidents hold events that are in the stream, and a third's hold some that are not.
	published, endsMeanwhile := w.createStuck("published", fixed), w.createStuck("ends-meanwhile", deleted)
	w.awaitAlerts(0, published, endsMeanwhile)
	takeEventsUpTo(1)
	unpublished := w.createStuck("unpublished", fixed)
	incidents, err := js.KeyValue(ctx, "unpend-incidents")
	must(t, err)
	must(t, lab.Eventually(ctx, func() error {
		_, err := incidents.Get(ctx, "lab.long-outage.Deployment.unpublished")
		return err
	}))
	daemon.Kill()
	takeEventsUpTo(-1)
	w.finish(endsMeanwhile)
	startsMeanwhile := w.createStuck("starts-meanwhile", fixed)

	// Once the stream has forgotten the probe's id, it has forgotten every earlier one.
	const probe = event.SubjectPrefix + ".probe"
	stored := 0
	must(t, lab.Until(ctx, "the duplicate window to pass", func() bool {
		if ack, err := js.Publish(ctx, probe, nil, jetstream.WithMsgID("probe")); err == nil && !ack.Duplicate {
			stored++
		}
		return stored == 2
	}))
	must(t, stream.Purge(ctx, jetstream.WithPurgeSubject(probe)))

	must(t, daemon.Start(ctx))
	w.awaitAlerts(0, unpublished, startsMeanwhile)
	w.finish(published, unpublished, startsMeanwhile)
	w.verify(ctx)
}

func TestAfterALostStoreTheOpenMessagesAreAdopted(t *testing.T) {
	t.Parallel()
	w, ctx := newInstallation(t, "lost-store", 0), t.Context()
	daemon := w.daemons[0]
	must(t, daemon.Start(ctx))
	samePod, newPod := w.createStuck("same-pod", fixed), w.createStuck("new-pod", deleted)
	w.awaitAlerts(0, samePod, newPod)

	daemon.Kill()
	must(t, os.RemoveAll(daemon.DataDir))
	// Replacing the first pod changes the incident's id, so the message can be found only by the workload's name.
	must(t, w.lab.Client.CoreV1().Pods(w.name).DeleteCollection(ctx, metav1.DeleteOptions{},
		metav1.ListOptions{LabelSelector: "app=" + newPod.name}))
	must(t, daemon.Start(ctx))
	w.awaitAlerts(1, samePod, newPod)
	w.finish(samePod, newPod)
	w.verify(ctx)
}

func TestAfterALostStoreTheOtherMessagesAreClosed(t *testing.T) {
	t.Parallel()
	w, ctx := newInstallation(t, "left-open", 0), t.Context()
	daemon := w.daemons[0]
	must(t, daemon.Start(ctx))
	freed, gone, pulling := w.createStuck("freed", fixed), w.createStuck("gone", deleted), w.createStuck("pulling", stalled)
	w.awaitAlerts(0, freed, gone, pulling)

	daemon.Kill()
	must(t, os.RemoveAll(daemon.DataDir))
	w.finish(freed, gone, pulling)
	_, err := w.lab.AwaitPods(ctx, w.name, freed.name, 1, lab.Ready)
	must(t, err)
	_, err = w.lab.AwaitPods(ctx, w.name, pulling.name, 1, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" })
	must(t, err)
	must(t, daemon.Start(ctx))
	says := func(load *workload, text string, replies int) {
		t.Helper()
		waiting, stop := context.WithTimeout(ctx, progressTimeout)
		defer stop()
		must(t, lab.Until(waiting, load.name+" to say "+text, func() bool {
			parents := w.slack.Messages(teamChannel(load.team))
			return len(parents) == 1 && strings.Contains(parents[0].Text, text) && len(w.slack.FollowUps(parents[0])) == replies
		}))
	}
	says(freed, "Resolved: Deployment left-open/freed in lab is Ready", 1)
	says(gone, "Closed: Deployment left-open/gone in lab was deleted", 1)
	says(pulling, "is scheduled but not Ready: ImagePullBackOff", 0)
	must(t, pulling.applyStage(ctx, w.lab, fixed))
	says(pulling, "is Ready", 1)
}

func TestClustersWithTheSameWorkloadShareANotifierThatCatchesUp(t *testing.T) {
	t.Parallel()
	w, ctx := newInstallation(t, "twins", 1), t.Context()
	clusters := []string{"east", "west"}
	for _, name := range clusters {
		config := "{role: watcher, cluster: " + name + ", namespaces: {include: [twins]}}"
		must(t, rig.Prepare(t, rig.Options{Lab: w.lab, NATS: w.nats, Config: config}).Start(ctx))
	}
	web := w.createStuck("web", fixed)
	must(t, lab.Until(ctx, "an incident", func() bool { return w.hasSeen(web.name, event.Opened) }))

	must(t, rig.Prepare(t, rig.Options{Kubeconfig: os.DevNull, NATS: w.nats, Slack: w.slack,
		Config: "role: notifier"}).Start(ctx))
	must(t, lab.Until(ctx, "both alerts", func() bool { return len(w.slack.News()) == 2 }))
	w.finish(web)
	must(t, lab.Until(ctx, "both endings", func() bool { return len(w.slack.News()) == 4 }))
	// An alert is edited after its follow-up is sent.
	waiting, stop := context.WithTimeout(ctx, progressTimeout)
	defer stop()
	for _, name := range clusters {
		must(t, lab.Until(waiting, name+" to have a resolved message with one reply", func() bool {
			return slices.ContainsFunc(w.slack.Messages(rig.DefaultChannel), func(m fakeslack.Message) bool {
				return strings.Contains(m.Text, "twins/web in "+name) && len(w.slack.FollowUps(m)) == 1
			})
		}))
	}
}
