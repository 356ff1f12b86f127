//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/process"
	"github.com/unpend/unpend/test/rig"
)

// editedKubeconfig writes the lab admin's kubeconfig with a change.
func editedKubeconfig(t *testing.T, l *lab.Lab, edit func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) string {
	t.Helper()
	file, err := clientcmd.LoadFromFile(l.Kubeconfig)
	must(t, err)
	current := file.Contexts[file.CurrentContext]
	edit(file.Clusters[current.Cluster], file.AuthInfos[current.AuthInfo])
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*file, path))
	return path
}

func kubeconfigFor(t *testing.T, l *lab.Lab, server string) string {
	t.Helper()
	return editedKubeconfig(t, l, func(cluster *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) { cluster.Server = server })
}

// silentAddress takes connections and never answers.
func silentAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// awaitPage waits until one of the daemon's endpoints gives a status and a text.
func awaitPage(t *testing.T, daemon *rig.Daemon, path string, status int, text string) {
	t.Helper()
	must(t, lab.Eventually(t.Context(), func() error {
		got, body, err := daemon.Get(t.Context(), path)
		if err == nil && (got != status || !strings.Contains(body, text)) {
			return fmt.Errorf("want %d and %q from %s, got %d:\n%s", status, text, path, got, body)
		}
		return err
	}))
}

func awaitMetric(t *testing.T, daemon *rig.Daemon, sample string) {
	t.Helper()
	awaitPage(t, daemon, "/metrics", http.StatusOK, "\n"+sample)
}

func awaitLog(t *testing.T, daemon *rig.Daemon, text string) {
	t.Helper()
	must(t, lab.Until(t.Context(), text+" in the log", func() bool { return strings.Contains(daemon.Log(), text) }))
}

func externalNATS(t *testing.T) *rig.NATS {
	t.Helper()
	server, err := rig.StartNATS(t.Context(), 1)
	must(t, err)
	t.Cleanup(server.Close)
	return server
}

// readerKubeconfig is for a user who may read the whole cluster, and write nothing.
func readerKubeconfig(t *testing.T, l *lab.Lab, user string) string {
	t.Helper()
	all := []string{"*"}
	must(t, l.Grant(t.Context(), user, "", rbacv1.PolicyRule{APIGroups: all, Resources: all,
		Verbs: []string{"get", "list", "watch"}}))
	path, err := l.UserKubeconfig(user)
	must(t, err)
	return path
}

func TestAStartThatFailsSaysWhyInOneLine(t *testing.T) {
	l := sharedLab.Empty(t)
	closed, err := process.ReservePort()
	must(t, err)
	t.Cleanup(closed.Release)
	taken, nats := silentAddress(t), externalNATS(t)
	website := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(website.Close)
	stranger, err := l.UserKubeconfig("stranger")
	must(t, err)
	withUser := func(user clientcmdapi.AuthInfo) string {
		return editedKubeconfig(t, l, func(_ *clientcmdapi.Cluster, own *clientcmdapi.AuthInfo) { *own = user })
	}

	for name, c := range map[string]struct {
		options       rig.Options
		cause, wayOut string
	}{
		"no kubeconfig":      {rig.Options{Kubeconfig: filepath.Join(t.TempDir(), "absent")}, "no kubeconfig", "--kubeconfig"},
		"no API server":      {rig.Options{Kubeconfig: kubeconfigFor(t, l, "https://"+closed.Address())}, "connection refused", "--context"},
		"a silent one":       {rig.Options{Kubeconfig: kubeconfigFor(t, l, "https://"+taken)}, "does not answer", "check that it is up"},
		"some other website": {rig.Options{Kubeconfig: kubeconfigFor(t, l, website.URL)}, "not a Kubernetes API server", "address"},
		"an unknown certificate": {rig.Options{Kubeconfig: editedKubeconfig(t, l, func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
			*c = clientcmdapi.Cluster{Server: c.Server}
		})}, "certificate", "kubeconfig again"},
		"a bad token": {rig.Options{Kubeconfig: withUser(clientcmdapi.AuthInfo{Token: "hunter2"})}, "credentials", "log in again"},
		"a missing credential plugin": {rig.Options{Kubeconfig: withUser(clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", Command: "absent-login", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}})}, "absent-login", "install it"},
		"no rights": {rig.Options{Kubeconfig: stranger}, `"stranger" cannot`, "unpend doctor"},
		"no right to the Lease": {
			rig.Options{Kubeconfig: readerKubeconfig(t, l, "reader"), NATS: nats,
				Config: "leaderElection: {enabled: true, name: other}"},
			`cannot create resource "leases"`, "grant",
		},
		"no namespace for the Lease": {
			rig.Options{NATS: nats, Config: "leaderElection: {enabled: true, namespace: absent}"}, "absent", "leaderElection.namespace",
		},
		"the HTTP port in use": {rig.Options{Config: "http: {listen: '" + taken + "'}"}, "in use", "http.listen"},
		"the NATS port in use": {rig.Options{Config: "nats: {listen: '" + taken + "'}"}, "in use", "nats.listen"},
		"no NATS server":       {rig.Options{Config: "nats: {url: 'nats://" + closed.Address() + "'}"}, closed.Address(), "is running"},
		"a bad config":         {rig.Options{Config: "noise: {pendingFr: 1m}"}, "pendingFr", "pendingFor"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.options.Lab = l
			daemon := rig.Prepare(t, c.options)
			must(t, daemon.Launch())
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			status, err := daemon.Wait(ctx)
			must(t, err)
			said := daemon.Log()
			t.Log(said)
			if status != 2 || strings.Count(said, "\n") != 1 || strings.Contains(said, "hunter2") ||
				!strings.Contains(said, c.cause) || !strings.Contains(said, c.wayOut) {
				t.Errorf("exit status %d; want 2, and one line with %q and %q", status, c.cause, c.wayOut)
			}
		})
	}
}

func TestSIGTERMDuringTheStartIsACleanStop(t *testing.T) {
	l := sharedLab.Empty(t)
	daemon := rig.Prepare(t, rig.Options{Lab: l, Kubeconfig: kubeconfigFor(t, l, "https://"+silentAddress(t))})
	must(t, daemon.Launch())
	awaitPage(t, daemon, "/readyz", http.StatusServiceUnavailable, "still reading the cluster")
	awaitPage(t, daemon, "/healthz", http.StatusOK, "ok")
	must(t, daemon.Stop(t.Context()))
}

func TestReadinessNamesWhatIsDown(t *testing.T) {
	l, nats, ctx := sharedLab.Empty(t), externalNATS(t), t.Context()
	// The controllers' caches lag after the outage, so the next test gets a new lab.
	t.Cleanup(sharedLab.Close)
	daemon := rig.Start(t, rig.Options{Lab: l, NATS: nats}).Daemon
	for _, sample := range []string{"unpend_view_fresh 1", "unpend_leader 1", "unpend_build_info{", "go_goroutines "} {
		awaitMetric(t, daemon, sample)
	}

	nats.Stop()
	awaitPage(t, daemon, "/readyz", http.StatusServiceUnavailable, "NATS")
	l.Stop(lab.APIServer)
	awaitPage(t, daemon, "/readyz", http.StatusServiceUnavailable, "the view of the cluster is stale")
	awaitMetric(t, daemon, "unpend_view_fresh 0")
	awaitPage(t, daemon, "/healthz", http.StatusOK, "ok")

	must(t, l.Resume(ctx, lab.APIServer))
	must(t, nats.Resume(ctx))
	must(t, daemon.AwaitReady(ctx))
	must(t, daemon.Stop(ctx))
	if log := daemon.Log(); strings.Count(log, "\n") > 25 {
		t.Errorf("the outage has flooded the log:\n%s", log)
	}
}

func TestTheConfigIsReloadedAndABadOneIsRefused(t *testing.T) {
	l := sharedLab.Empty(t)
	daemon := rig.Start(t, rig.Options{Lab: l, Config: "log: {level: error, format: json}"}).Daemon
	must(t, daemon.Configure("log: {level: loud, format: json}"))
	awaitMetric(t, daemon, "unpend_config_reload_ok 0")
	must(t, daemon.Configure("log: {level: debug, format: json}"))
	awaitMetric(t, daemon, "unpend_config_reload_ok 1")
	must(t, lab.Until(t.Context(), "an answer to SIGHUP at the new level", func() bool {
		must(t, daemon.Signal(syscall.SIGHUP))
		return strings.Contains(daemon.Log(), "read again")
	}))
	must(t, daemon.Stop(t.Context()))
	for line := range strings.Lines(daemon.Log()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}

func TestAWatcherAndANotifierWithNoKubeconfigShareTheWork(t *testing.T) {
	l, nats := sharedLab.Empty(t), externalNATS(t)
	watching := rig.Start(t, rig.Options{Lab: l, NATS: nats, Config: "role: watcher"})
	notifying := rig.Start(t, rig.Options{Kubeconfig: os.DevNull, NATS: nats, Config: "role: notifier"})
	must(t, l.Create(t.Context(), objects.Node("a"), objects.Deployment("shop", "web", objects.NodeSelector("pool", "none"))))
	posts := func(slack *fakeslack.Slack) int { return len(slack.Messages(rig.DefaultChannel)) }
	must(t, lab.Until(t.Context(), "the alert", func() bool { return posts(notifying.Slack) == 1 }))
	if posts(watching.Slack) > 0 {
		t.Error("the watcher has posted")
	}
}

func TestOneReplicaWorksAtATime(t *testing.T) {
	l, ctx := sharedLab.Empty(t), t.Context()
	options := rig.Options{Lab: l, NATS: externalNATS(t),
		Config: "leaderElection: {enabled: true, namespace: default, name: replicas}"}
	first := rig.Start(t, options)
	awaitMetric(t, first.Daemon, "unpend_leader 1")
	second := rig.Start(t, options)
	awaitLog(t, second.Daemon, "standing by")
	awaitMetric(t, second.Daemon, "unpend_view_fresh 1")
	awaitMetric(t, second.Daemon, "unpend_leader 0")
	opens := func(workload string) {
		t.Helper()
		_, err := second.Events.Await(ctx, event.Opened, "shop", workload)
		must(t, err)
	}

	// A leader that is frozen loses the Lease, and what gets stuck meanwhile is caught up.
	must(t, l.Create(ctx, objects.Node("a")))
	must(t, first.Signal(syscall.SIGSTOP))
	must(t, l.Create(ctx, objects.Deployment("shop", "meanwhile", objects.NodeSelector("pool", "none"))))
	awaitMetric(t, second.Daemon, "unpend_leader 1")
	opens("meanwhile")
	must(t, first.Signal(syscall.SIGCONT))
	awaitMetric(t, first.Daemon, "unpend_leader 0")

	// It rejoins the election, and wins when the other stops.
	must(t, second.Stop(ctx))
	awaitMetric(t, first.Daemon, "unpend_leader 1")
	must(t, l.Create(ctx, objects.Deployment("shop", "later", objects.NodeSelector("pool", "none"))))
	opens("later")

	must(t, first.Stop(ctx))
	lease, err := l.Client.CoordinationV1().Leases("default").Get(ctx, "replicas", metav1.GetOptions{})
	must(t, err)
	if holder := *lease.Spec.HolderIdentity; holder != "" {
		t.Errorf("%s still holds the Lease", holder)
	}
}
