//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

// Each scenario has daemons of its own, which watch only its namespaces.
func TestWaysToRunIt(t *testing.T) {
	l := sharedLab.Empty(t)
	must(t, l.Create(t.Context(), objects.Node("worker")))
	in := func(test func(*testing.T, *lab.Lab)) func(*testing.T) { return func(t *testing.T) { test(t, l) } }
	concurrently(t, map[string]func(*testing.T){
		"with no credentials, alerts go to the terminal":        in(terminalAlerts),
		"a reload reroutes alerts, and a bad edit does not":     in(reloadedRoutes),
		"a button press survives a restart":                     in(pressAndRestart),
		"the slash command shows what its channel may see":      in(slashCommand),
		"a webhook route gets follow-ups as new messages":       in(webhookRoute),
		"one notifier serves the watchers of two cluster names": in(twoClusters),
	})
}

func only(namespaces string) string { return "namespaces: {include: ['" + namespaces + "']}\n" }

// createStuck creates the Deployment web, which selects a node pool that does not exist yet.
func createStuck(t *testing.T, l *lab.Lab, namespace string) {
	t.Helper()
	must(t, l.Create(t.Context(), objects.Deployment(namespace, "web", objects.NodeSelector("pool", namespace))))
}

func free(t *testing.T, l *lab.Lab, namespace string) {
	t.Helper()
	must(t, l.Create(t.Context(), objects.Node(namespace, objects.Label("pool", namespace))))
}

func terminalAlerts(t *testing.T, l *lab.Lab) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	must(t, err)
	defer screen.Close()
	shown := func(text string) string {
		var all []byte
		must(t, lab.Until(t.Context(), text+" on the terminal", func() bool {
			all, _ = os.ReadFile(screen.Name())
			return strings.Contains(string(all), text)
		}))
		return string(all)
	}
	must(t, rig.Prepare(t, rig.Options{Lab: l, Stdout: screen, Config: only("solo")}).Start(t.Context()))
	must(t, l.Create(t.Context(), objects.Node("solo", objects.Label("pool", "solo"),
		objects.Taint("dedicated=solo:NoSchedule"))))
	createStuck(t, l, "solo")

	shell(t, l, regexp.MustCompile("kubectl .*").FindString(shown("The scheduler says")))
	if all := shown("is Ready"); strings.Count(all, " solo/web ") != 2 || strings.Contains(all, "\x1b") {
		t.Errorf("want an alert and a follow-up, with no colour in a file:\n%s", all)
	}
}

func reloadedRoutes(t *testing.T, l *lab.Lab) {
	routeTo := func(channel string) string { return only("reload-*") + "routes: [{channel: " + channel + "}]" }
	r := rig.Start(t, rig.Options{Lab: l, Slack: workspace(t, "first", "second", "third"), Config: routeTo("first")})
	alertsGoTo := func(channel, namespace string) {
		t.Helper()
		createStuck(t, l, namespace)
		awaitMessage(t, r.Slack, channel, namespace+"/web")
	}
	alertsGoTo("first", "reload-start")

	must(t, r.Configure(routeTo("third")+"\nnoise: {pendingFor: 30}"))
	awaitLog(t, r.Daemon, "30 has no unit")
	alertsGoTo("first", "reload-bad")

	must(t, r.Configure(routeTo("second")))
	awaitMetric(t, r.Daemon, "unpend_config_reload_ok 1")
	alertsGoTo("second", "reload-edit")

	// The file is unchanged, so only the signal can have caused the reload.
	must(t, r.Signal(syscall.SIGHUP))
	awaitLog(t, r.Daemon, "read again")
	free(t, l, "reload-start")
	awaitReply(t, r.Slack, awaitMessage(t, r.Slack, "first", "reload-start/web"), "is Ready")
	wantMessages(t, r.Slack.News(), 4)
}

var onCall = fakeslack.User{ID: "U0ONCALL1", Name: "on-call"}

func awaitSocket(t *testing.T, slack *fakeslack.Slack, open int) {
	t.Helper()
	must(t, lab.Until(t.Context(), fmt.Sprint(open, " Socket Mode connections"),
		func() bool { return slack.Sockets() == open }))
}

func pressAndRestart(t *testing.T, l *lab.Lab) {
	ctx := t.Context()
	r := rig.Start(t, rig.Options{Lab: l, SocketMode: true, Config: only("paged")})
	createStuck(t, l, "paged")
	alert := awaitMessage(t, r.Slack, rig.DefaultChannel, "paged/web")
	awaitSocket(t, r.Slack, 1)
	must(t, r.Slack.Press(ctx, onCall, alert, "Acknowledge"))
	alert = awaitEdit(t, r.Slack, alert, "Acknowledged by @"+onCall.ID)

	r.Kill()
	awaitSocket(t, r.Slack, 0)
	must(t, r.Start(ctx))
	awaitSocket(t, r.Slack, 1)
	// The new process renders the message again from the stored record.
	must(t, r.Slack.Press(ctx, fakeslack.User{ID: "U0SECOND1"}, alert, alert.Buttons()[0].Label))
	awaitEdit(t, r.Slack, alert, "Acknowledged by @"+onCall.ID, "Snoozed by @U0SECOND1")

	free(t, l, "paged")
	awaitReply(t, r.Slack, alert, "is Ready")
	wantMessages(t, r.Slack.News(), 2)
}

func slashCommand(t *testing.T, l *lab.Lab) {
	r := rig.Start(t, rig.Options{
		Lab: l, Slack: workspace(t, "red"), SocketMode: true, Config: only("ask-*") + "routes: [{match: {namespaces: [ask-red]}, channel: red}]",
	})
	createStuck(t, l, "ask-red")
	createStuck(t, l, "ask-blue")
	awaitMessage(t, r.Slack, "red", "ask-red/web")
	awaitMessage(t, r.Slack, rig.DefaultChannel, "ask-blue/web")
	awaitSocket(t, r.Slack, 1)
	for _, c := range []struct {
		channel, line string
		red, blue     bool
	}{
		{rig.DefaultChannel, "/unpend", true, true},
		{rig.DefaultChannel, "/unpend ask-blue/web", false, true},
		{"red", "/unpend", true, false},
		{"red", "/unpend ask-blue", false, false},
	} {
		before := len(r.Slack.Ephemeral(c.channel))
		_, err := r.Slack.Command(t.Context(), onCall, c.channel, c.line)
		must(t, err)
		must(t, lab.Until(t.Context(), "the answer", func() bool { return len(r.Slack.Ephemeral(c.channel)) > before }))
		answer := r.Slack.Ephemeral(c.channel)[before].PlainText()
		if strings.Contains(answer, "pool=ask-red") != c.red || strings.Contains(answer, "pool=ask-blue") != c.blue {
			t.Errorf("%s in #%s answers:\n%s", c.line, c.channel, answer)
		}
	}
}

func webhookRoute(t *testing.T, l *lab.Lab) {
	slack, file := workspace(t, "partner"), filepath.Join(t.TempDir(), "webhook")
	url := slack.WebhookURL("partner")
	must(t, os.WriteFile(file, []byte(url+"\n"), 0o600))
	r := rig.Start(t, rig.Options{Lab: l, Slack: slack,
		Config: only("hooked") + "log: {level: debug}\nroutes: [{webhookURLFile: " + file + "}]"})
	createStuck(t, l, "hooked")
	awaitMessage(t, slack, "partner", "hooked/web is down")
	free(t, l, "hooked")
	awaitMessage(t, slack, "partner", "hooked/web", "is Ready")
	wantMessages(t, slack.News(), 2)
	if strings.Contains(r.Log(), url) {
		t.Error("the log shows the webhook's URL")
	}
}

// twoClusters watches one lab under two names, so that the workloads differ in nothing but their cluster.
func twoClusters(t *testing.T, l *lab.Lab) {
	nats := externalNATS(t)
	r := rig.Start(t, rig.Options{
		Kubeconfig: os.DevNull, NATS: nats, Slack: workspace(t, "west"),
		Config: "{role: notifier, routes: [{match: {clusters: [west]}, channel: west}]}",
	})
	for _, name := range []string{"east", "west"} {
		must(t, rig.Prepare(t, rig.Options{Lab: l, NATS: nats,
			Config: only("fleet") + "role: watcher\ncluster: " + name}).Start(t.Context()))
	}
	createStuck(t, l, "fleet")
	east := awaitMessage(t, r.Slack, rig.DefaultChannel, "fleet/web is down", "Deployment in east")
	west := awaitMessage(t, r.Slack, "west", "fleet/web is down", "Deployment in west")
	free(t, l, "fleet")
	awaitReply(t, r.Slack, east, "in east is Ready")
	awaitReply(t, r.Slack, west, "in west is Ready")
	wantMessages(t, r.Slack.News(), 4)
	if counts := countKinds(t, r.Events.Events()); counts[event.Opened] != 2 {
		t.Errorf("want an incident from each cluster, got %v", counts)
	}
}
