package deploy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
	"github.com/unpend/unpend/watcher/kinds"
)

// doctor runs unpend doctor on a daemon's set-up, and expects an exit status.
func doctor(t *testing.T, d *rig.Daemon, status int, args ...string) string {
	t.Helper()
	result, err := rig.Run(t.Context(), d.Env(), append([]string{"doctor", "--config", d.ConfigPath}, args...)...)
	must(t, err)
	output := result.Stdout + result.Stderr
	t.Logf("unpend doctor %s\n%s", strings.Join(args, " "), output)
	if result.Status != status {
		t.Errorf("the exit status is %d, not %d", result.Status, status)
	}
	if regexp.MustCompile(`xoxb-\w|xapp-\w|/services/|hunter2`).MatchString(output) {
		t.Error("it printed a secret")
	}
	return output
}

func TestDoctorLeavesARunningDaemonAndItsDataAlone(t *testing.T) {
	l := sharedLab.Empty(t)
	r := rig.Start(t, rig.Options{Lab: l, SocketMode: true})
	must(t, lab.Until(t.Context(), "the daemon's socket", func() bool { return r.Slack.Sockets() == 1 }))
	listing := func() string { return run(t, r.DataDir, nil, "ls", "-Al") }
	before := listing()

	expectPhrases(t, doctor(t, r.Daemon, 0), "is running and ready", "takes subscribers", "the app token works", "No problems.")
	expectPhrases(t, doctor(t, r.Daemon, 0, "--http-listen", freeAddress(t), "--nats-listen", freeAddress(t)), "was left as it is")
	if after := listing(); after != before {
		t.Errorf("the data directory was\n%sand is\n%s", before, after)
	}
	if posts, sockets := len(r.Slack.News()), r.Slack.Sockets(); posts != 0 || sockets != 1 {
		t.Errorf("Slack has %d posts and %d sockets", posts, sockets)
	}
	expectPhrases(t, doctor(t, r.Daemon, 0, "--test-alert"), "sent to #platform")
	expectPhrases(t, r.Slack.Messages("platform")[0].PlainText(), "Test alert from unpend in lab")

	stickWorkload(t, l)
	_, err := r.Events.Await(t.Context(), event.Opened, "shop", "web")
	must(t, err)
	if first := r.Events.Events()[0]; first.Data.Diagnosis.Namespace != "shop" {
		t.Errorf("the test alert reached subscribers: %+v", first)
	}
}

func TestDoctorsCommandsGrantExactlyWhatIsMissing(t *testing.T) {
	l := sharedLab.Empty(t)
	kubeconfig, err := l.ServiceAccountKubeconfig(t.Context(), "ops", "watcher")
	must(t, err)
	d := rig.Prepare(t, rig.Options{Lab: l, Kubeconfig: kubeconfig, NATS: startNATS(t),
		Config: "leaderElection: {enabled: true, namespace: ops}"})
	const user = "system:serviceaccount:ops:watcher"
	expectPhrases(t, doctor(t, d, 1), "PROBLEM may not list, watch pods, so unpend cannot start",
		"warning may not list, watch resourcequotas, so unpend cannot check quotas", "4 problems")

	output := doctor(t, d, 1, "--kubeconfig", l.Kubeconfig, "--as", user)
	expectPhrases(t, output, "Permissions of "+user)
	commands := regexp.MustCompile(`(?m)^ +kubectl .*$`).FindAllString(output, -1)
	shell(t, l, strings.Join(commands, "\n"))
	must(t, d.Start(t.Context()))
	expectPhrases(t, doctor(t, d, 0), "JetStream holds unpend's state, with 0 open incidents", "No problems.")
}

func TestWithoutAutoscalersNoRightToThemIsMissed(t *testing.T) {
	l := sharedLab.Empty(t)
	rule := rbacv1.PolicyRule{APIGroups: []string{"*"}, Verbs: []string{"list", "watch"}}
	for _, kind := range kinds.All() {
		if !kind.Custom && !kind.OfAddOn() {
			rule.Resources = append(rule.Resources, kind.Resource)
		}
	}
	must(t, l.Grant(t.Context(), "no-autoscalers", "", rule))
	kubeconfig, err := l.UserKubeconfig("no-autoscalers")
	must(t, err)
	r := rig.Start(t, rig.Options{Lab: l, Kubeconfig: kubeconfig})
	output := doctor(t, r.Daemon, 0)
	expectPhrases(t, output, "cluster-autoscaler's node groups, if the cluster has any", "No problems.")
	if strings.Contains(output, "warning") || strings.Contains(r.Log(), "cannot check") {
		t.Errorf("there is a warning, above or in the log:\n%s", r.Log())
	}
}

func TestDoctorSaysHowToFixTheClusterAndNATS(t *testing.T) {
	l := sharedLab.Empty(t)
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	taken, file := stranger.Listener.Addr().String(), filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	kubeconfigOf := func(address string) string {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		must(t, os.WriteFile(path, fmt.Appendf(nil,
			"{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: 'http://%s'}}]}", address), 0o600))
		return path
	}
	guarded := startNATS(t, func(o *server.Options) { o.Username, o.Password = "unpend", "right" })
	plain := startNATS(t, func(o *server.Options) { o.JetStream = false })
	small := startNATS(t, func(o *server.Options) {
		must(t, o.ProcessConfigString("accounts {team {jetstream {max_file: 10MB}, users [{user: team}]}}, no_auth_user: team"))
	})
	sized := startNATS(t, func(o *server.Options) {
		must(t, o.ProcessConfigString("accounts {team {jetstream {max_file: 300MB, max_bytes_required: true}, users [{user: team}]}}, no_auth_user: team"))
	})
	inDomain := func(domain string) []string {
		path := filepath.Join(t.TempDir(), "unpend.yaml")
		must(t, os.WriteFile(path, fmt.Appendf(nil, "{cluster: lab, http: {listen: %q}, nats: {url: %q, domain: %s}}",
			freeAddress(t), startNATS(t, func(o *server.Options) { o.JetStreamDomain = "hub" }).URL(), domain), 0o600))
		return []string{"--config", path}
	}
	threeCopies := filepath.Join(t.TempDir(), "unpend.yaml")
	must(t, os.WriteFile(threeCopies, fmt.Appendf(nil, "{cluster: lab, http: {listen: %q}, nats: {url: %q, replicas: 3}}",
		freeAddress(t), startNATS(t).URL()), 0o600))

	for name, c := range map[string]struct {
		args   []string
		status int
		want   string
	}{
		"nothing wrong before the first start": {nil, 0, "an embedded server starts with these settings"},
		"a test alert with no Slack":           {[]string{"--test-alert"}, 0, "Test alert from unpend in lab"},
		"NATS that no unpend has used": {[]string{"--nats-url", startNATS(t).URL()}, 0,
			"no unpend has used this account yet"},
		"no kubeconfig":                   {[]string{"--kubeconfig", file}, 1, "name one with --kubeconfig"},
		"an API server that is down":      {[]string{"--kubeconfig", kubeconfigOf(freeAddress(t))}, 1, "check that it is up"},
		"a server that is not Kubernetes": {[]string{"--kubeconfig", kubeconfigOf(taken)}, 1, "is not a Kubernetes API server"},
		"the HTTP port in use":            {[]string{"--http-listen", taken}, 1, "set http.listen to another port"},
		"the NATS port in use":            {[]string{"--nats-listen", taken}, 1, "set nats.listen to another port"},
		"a data directory that is a file": {[]string{"--data-dir", file}, 1, "Set nats.dataDir"},
		"NATS that is down":               {[]string{"--nats-url", "nats://" + freeAddress(t)}, 1, "that the server is running"},
		"a wrong NATS password": {[]string{"--nats-url",
			strings.Replace(guarded.URL(), "//", "//unpend:hunter2@", 1)}, 1, "check the login"},
		"NATS without JetStream":               {[]string{"--nats-url", plain.URL()}, 1, "Start nats-server with --jetstream"},
		"a NATS account with little room":      {[]string{"--nats-url", small.URL()}, 1, "lower nats.retention.maxBytes"},
		"no room for buckets that need a size": {[]string{"--nats-url", sized.URL()}, 1, "nats.bucketMaxBytes"},
		"a JetStream domain":                   {inDomain("hub"), 0, "no unpend has used this account yet"},
		"a wrong JetStream domain":             {inDomain("hug"), 1, "no JetStream in the domain hug"},
		"three replicas on one NATS server":    {[]string{"--config", threeCopies}, 1, "cannot hold 3 replicas"},
		"a channel with no token":              {[]string{"--slack-channel", "#alerts"}, 1, "Set SLACK_BOT_TOKEN"},
		"--to with no test alert":              {[]string{"--to", "all"}, 2, "add --test-alert"},
	} {
		t.Run(name, func(t *testing.T) {
			d := rig.Prepare(t, rig.Options{Lab: l})
			expectPhrases(t, doctor(t, d, c.status, c.args...), c.want)
			if left, _ := filepath.Glob(filepath.Dir(d.DataDir) + "/*"); len(left) != 1 {
				t.Errorf("beside the config, it left something in %v", left)
			}
		})
	}
}
