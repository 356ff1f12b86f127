//go:build integrations && unix

package integrations

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/unpend/unpend/config"
	pager "github.com/unpend/unpend/notify/alertmanager"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/alertmanager"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestIncidentsPageThroughAlertmanager(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	l, err := lab.Start(ctx, lab.Options{})
	must(err)
	t.Cleanup(l.Close)
	paste := func(command string) {
		t.Helper()
		_, err := l.Shell(ctx, command)
		must(err)
	}
	first, second := alertmanager.New(t, true), alertmanager.New(t, false)
	first.Start()
	settings := fmt.Sprintf("alertmanager: {url: [%q, %q], user: %s, tls: {caFile: %[4]q, certFile: %[4]q, keyFile: %q}}",
		first.URL, second.URL, alertmanager.User, first.CertFile, first.KeyFile)
	r := rig.Start(t, rig.Options{Lab: l, Config: settings, Env: []string{"ALERTMANAGER_PASSWORD=" + alertmanager.Password}})

	// Neither Slack nor the other server holds it up.
	mendSlack := r.Slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Hang: true, Times: fakeslack.Forever})
	must(l.Create(ctx, objects.Namespace("shop"),
		objects.Node("db-1", objects.Label("eks.amazonaws.com/nodegroup", "database"), objects.Taint("dedicated=database:NoSchedule")),
		objects.Deployment("shop", "orders", objects.Replicas(2), objects.Request("cpu", "3"))))
	fired := first.Await("firing", "alertname=UnpendWorkloadStuck", "cluster=lab", "namespace=shop", "kind=Deployment", "workload=orders",
		"cause=taint", "severity=critical", "pool=database")
	if got := fired.Annotations["summary"]; got != "shop/orders is down: it does not tolerate dedicated=database:NoSchedule" {
		t.Errorf("the summary is %q", got)
	}
	if !strings.Contains(strings.ToLower(fired.Annotations["fix"]), "tolera") {
		t.Errorf("the fix is %q", fired.Annotations["fix"])
	}
	second.Start()
	second.Await("firing", "workload=orders")

	// One replica fits now, which gives it other labels. A restart must not forget the old ones.
	first.Stop()
	paste("kubectl taint node db-1 dedicated-")
	second.Await("resolved", "cause=taint", "severity=critical")
	second.Await("firing", "cause=resource", "severity=warning", "must_act=admin")
	must(r.Restart(ctx))
	first.Start()
	first.Await("firing", "cause=resource", "severity=warning")

	// Nor does Alertmanager hold up Slack.
	first.Stop()
	mendSlack()
	must(l.Create(ctx, objects.Node("db-2", objects.Label("eks.amazonaws.com/nodegroup", "database"))))
	must(lab.Until(ctx, "the ending in Slack", func() bool {
		return slices.ContainsFunc(r.Slack.Messages(rig.DefaultChannel), func(m fakeslack.Message) bool { return strings.Contains(m.Text, "Resolved") })
	}))
	second.Await("resolved", "cause=resource", "severity=warning")

	first.Start()
	doctor := func(env string, status int, want ...string) {
		t.Helper()
		got, err := rig.Run(ctx, append(r.Env(), env), "doctor", "--config", r.ConfigPath)
		must(err)
		for _, text := range want {
			if !strings.Contains(strings.Join(strings.Fields(got.Stdout), " "), text) || got.Status != status {
				t.Errorf("want %q and the status %d, got %d:\n%s", text, status, got.Status, got.Stdout)
			}
		}
	}
	doctor("COLUMNS=100", 0, first.URL+" takes alerts", second.URL+" takes alerts")
	doctor("ALERTMANAGER_PASSWORD=wrong", 1, first.URL+" takes no alerts: HTTP 401", "to a login that may post alerts")
	if strings.Contains(r.Log(), alertmanager.Password) {
		t.Error("the log has the password")
	}
}

func TestABearerTokenPassesAProxyBeforeAlertmanager(t *testing.T) {
	server := alertmanager.New(t, false)
	server.Start()
	address, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	behind := http.StripPrefix("/tenant", httputil.NewSingleHostReverseProxy(address))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		behind.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	for token, passes := range map[config.Secret]bool{"secret": true, "other": false} {
		if err := pager.Check(t.Context(), config.Alertmanager{Token: token}, proxy.URL+"/tenant/"); (err == nil) != passes {
			t.Errorf("the token %q gave %v", token.Reveal(), err)
		}
	}
}
