//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

// Secrets leak through error messages, so every connection fails at least once.
func TestNoPlantedSecretGetsOut(t *testing.T) {
	t.Parallel()
	l, ctx := sharedLab(t), t.Context()
	const botToken, appToken, natsToken = "xoxb-planted-bot", "xapp-planted-app", "planted-nats"
	const envValue, taintValue, neighbour = "planted-env", "planted-taint", "planted-neighbour"
	slack, err := fakeslack.Start(rig.DefaultChannel, "hooked")
	must(t, err)
	t.Cleanup(slack.Close)
	slack.SetToken(botToken, "chat:write", "channels:history", "channels:read", "groups:read")
	webhook, webhookFile := slack.WebhookURL("hooked"), filepath.Join(t.TempDir(), "webhook")
	must(t, os.WriteFile(webhookFile, []byte(webhook+"\n"), 0o600))
	for _, method := range []string{"chat.postMessage", fakeslack.Webhook} {
		slack.Inject(fakeslack.Fault{Method: method, Reset: true})
	}
	// A proxy's error may quote the request.
	slack.Inject(fakeslack.Fault{Method: "auth.test", Error: "refused " + botToken})
	broker, err := rig.StartNATS(ctx, 1, func(o *server.Options) { o.Authorization = natsToken })
	must(t, err)
	t.Cleanup(broker.Close)
	daemon := rig.Prepare(t, rig.Options{
		Lab: l, NATS: broker, Slack: slack,
		Env: []string{"SLACK_BOT_TOKEN=" + botToken, "SLACK_APP_TOKEN=" + appToken, "SLACK_WEBHOOK_URL=" + webhook,
			"NATS_TOKEN=" + natsToken},
		Config: fmt.Sprintf(`{log: {level: debug}, namespaces: {include: [secrets]}, taints: {hideValues: true},
routes: [{match: {causes: [host-port]}, webhookURLFile: %q}]}`, webhookFile),
	})
	must(t, daemon.Start(ctx))

	env := objects.PodSpec(func(s *corev1.PodSpec) {
		s.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD",
			Value: envValue}}
	})
	applied := objects.Annotation(corev1.LastAppliedConfigAnnotation, `{"env": "`+envValue+`"}`)
	onVault, tolerate := objects.NodeSelector(corev1.LabelHostname, "vault"), objects.Toleration("tenant:NoSchedule")
	must(t, l.Create(ctx,
		objects.Node("vault", objects.Taint("tenant="+taintValue+":NoSchedule")),
		objects.Pod("elsewhere", neighbour, objects.OnNode("vault"), objects.HostPort(8080)),
		objects.Pod("secrets", "healthy", objects.OnNode("vault")),
	))
	healthy, err := l.AwaitPods(ctx, "secrets", "healthy", 1, lab.Ready)
	must(t, err)
	must(t, l.Create(ctx, forgedEvent(&healthy[0]),
		objects.Deployment("secrets", "tainted", env, applied, onVault),
		objects.Pod("secrets", "crowded", env, applied, onVault, tolerate, objects.HostPort(8080)),
	))
	must(t, lab.Until(ctx, "a failed post of each kind", func() bool {
		return len(slack.Calls("chat.postMessage")) > 0 && len(slack.Calls(fakeslack.Webhook)) > 0
	}))

	outputs := map[string]string{}
	broker.Stop()
	must(t, lab.Until(ctx, "/readyz to fail", func() bool {
		status, body, _ := daemon.Get(ctx, "/readyz")
		outputs["/readyz"] = body
		return status == http.StatusServiceUnavailable
	}))
	for _, command := range []string{"config print", "config check", "tail --open"} {
		result, err := rig.Run(ctx, daemon.Env(), append(strings.Fields(command), "--config", daemon.ConfigPath)...)
		must(t, err)
		outputs[command] = result.Stdout + result.Stderr
	}
	must(t, broker.Resume(ctx))
	must(t, lab.Until(ctx, "both alerts", func() bool { return len(slack.News()) >= 2 }))
	_, outputs["/metrics"], err = daemon.Get(ctx, "/metrics")
	must(t, err)
	must(t, daemon.Stop(ctx))
	outputs["the log"], outputs["Slack"] = daemon.Log(), fmt.Sprintf("%s", contents(slack))
	outputs["NATS"] = everythingStored(t, broker.URL(), nats.Token(natsToken))

	for where, text := range outputs {
		for _, secret := range []string{botToken, appToken, natsToken, path.Base(webhook), envValue, taintValue, neighbour} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s is in %s: %s", secret, where, text[max(0, at-200):min(len(text), at+200)])
			}
		}
		if text == "" {
			t.Errorf("there is nothing in %s", where)
		}
	}
	if stored := outputs["NATS"]; strings.Contains(stored, "Pod/healthy") || !strings.Contains(stored, "Pod/crowded") {
		t.Error("want an incident for the stuck pod, and none for the one with a forged event")
	}
}

func forgedEvent(pod *corev1.Pod) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "forged"},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name,
			UID: pod.UID},
		Type: corev1.EventTypeWarning, Reason: "FailedScheduling", Message: "0/2 nodes are available: 2 Insufficient cpu.",
		Source: corev1.EventSource{Component: "default-scheduler"}, LastTimestamp: metav1.Now(),
	}
}

func contents(slack *fakeslack.Slack) (parts [][]byte) {
	for _, m := range slack.All() {
		parts = slices.Concat(parts, [][]byte{[]byte(m.Text), m.Blocks, m.Attachments, m.Metadata.EventPayload})
	}
	return parts
}

// everythingStored gives the events and the buckets' values.
func everythingStored(t *testing.T, url string, login nats.Option) string {
	t.Helper()
	var all strings.Builder
	js := connect(t, url, login)
	for info := range js.ListStreams(t.Context()).Info() {
		stream, err := js.Stream(t.Context(), info.Config.Name)
		must(t, err)
		for sequence := range info.State.LastSeq {
			// A bucket keeps only a key's last value.
			if message, err := stream.GetMsg(t.Context(), sequence+1); err == nil {
				fmt.Fprintln(&all, message.Subject, string(message.Data))
			}
		}
	}
	return all.String()
}
