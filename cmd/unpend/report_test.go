package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/history"
)

func TestCommandsBesideTheDaemonNeedNoLogin(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	settings := bustest.Settings(t)
	settings.Listen = "127.0.0.1:0"
	b, dir := bustest.Open(t, settings), t.TempDir()
	write := func(name, dataDir, more string) string {
		text := fmt.Sprintf("nats: {listen: %q, dataDir: %q}\n%s", strings.TrimPrefix(b.URL(), "nats://"), dataDir, more)
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	expect := func(file, command, want string) {
		t.Helper()
		var out strings.Builder
		root := newRootCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(append(strings.Fields(command), "--config", file))
		if err := root.ExecuteContext(t.Context()); !strings.Contains(fmt.Sprint(out.String(), err), want) {
			t.Errorf("%s: want %q, got %v and\n%s", command, want, err, &out)
		}
	}
	beside, elsewhere := write("beside.yaml", settings.DataDir, ""), write("elsewhere.yaml", dir, "")
	expect(beside, "config backtest "+os.DevNull, "has no settings")
	expect(beside, "report", "No incident has ended")

	must(b.ProvisionHistory(t.Context(), config.Default().History))
	for number, team := range []string{"=1+1", "007", "mar-1", "market"} {
		e := bustest.Numbered(event.Resolved, number, time.Now().Add(-time.Hour))
		e.Data.Routing.Labels["team"] = team
		must(b.Publish(t.Context(), e))
		must(history.NewStore(b.Reader()).Append(t.Context(), "lab", e.Data.Incident.ID, history.Summarize(config.Default(), e, nil)))
	}
	for command, want := range map[string]string{
		"report":                        "4 incidents ended",
		"report --by label:team -o csv": "\n'007,1,1,360,1,360,360\n'=1+1,1,1,360,1,360,360\n'mar-1,1,1,360,1,360,360\nmarket,1,",
		"report -n team-1 -o json":      `"key": "cordon"`,
		"report --by colour":            "label:KEY",
		"report --since 30":             "--since",
		"tail --replay --follow=false":  "team-3/Deployment/app-3",
		"config backtest " + write("calm.yaml", dir, "noise: {pendingFor: 1h}"): "Would no longer alert: 4",
		"config backtest " + write("bad.yaml", dir, "noise: {pendingfor: 1h}"):  "the proposed config",
	} {
		expect(beside, command, want)
	}
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(b.URL(), "nats://"))
	must(os.WriteFile(filepath.Join(dir, "local-login.json"), fmt.Appendf(nil, `{"port": %q, "password": "stale"}`, port), 0o600))
	for _, command := range []string{"report", "config backtest " + beside, "tail --replay"} {
		expect(elsewhere, command, "this login may not read that")
	}
}
