//go:build unix

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestABacktestOfTheConfigThatRanGivesTheAlertsThatWereSent(t *testing.T) {
	l, ctx := sharedLab.Empty(t), t.Context()
	r := rig.Start(t, rig.Options{Lab: l, Slack: workspace(t, "data"), Config: `
routes: [{match: {labels: {team: data}}, channel: "#data", mention: here}]
noise: {storm: {workloads: 3, window: 8s}, overrides: [{match: {labels: {team: patient}}, pendingFor: 1h}]}`})
	must(t, l.Create(ctx, objects.Namespace("shop"), objects.Node("n1", objects.Taint("pool=a:NoSchedule")),
		objects.Deployment("shop", "web"), objects.Deployment("shop", "api"), objects.Deployment("shop", "cart"),
		objects.Deployment("shop", "etl", objects.Label("team", "data")),
		objects.Deployment("shop", "slow", objects.Label("team", "patient")), objects.Deployment("shop", "muted", objects.Annotation("unpend.dev/mute", "true"))))
	for name, kind := range map[string]event.Kind{"web": event.Opened, "api": event.Opened, "cart": event.Opened, "etl": event.Opened, "slow": event.Classified, "muted": event.Classified} {
		_, err := r.Events.Await(ctx, kind, "shop", name)
		must(t, err)
	}
	sent := func(channel string) int { return len(r.Slack.Messages(channel)) }
	must(t, lab.Until(ctx, "an alert and a storm", func() bool { return sent("data") > 0 && sent(rig.DefaultChannel) > 0 }))
	_, err := l.Shell(ctx, "kubectl taint node n1 pool-")
	must(t, err)

	var backtest history.Backtest
	must(t, lab.Until(ctx, "six summaries", func() bool {
		result, err := rig.Run(ctx, r.Env(), "config", "backtest", r.ConfigPath, "--config", r.ConfigPath, "-o", "json")
		must(t, err)
		return json.Unmarshal([]byte(result.Stdout), &backtest) == nil && backtest.Incidents == 6
	}))
	must(t, r.Stop(ctx))
	want := []history.ChannelNoise{{Channel: "#data", Alerts: sent("data"), Mentions: 1}, {Channel: "#" + rig.DefaultChannel, Alerts: sent(rig.DefaultChannel)}}
	if diff := cmp.Diff(want, []history.ChannelNoise(backtest.Current.Channels)); diff != "" || backtest.Differing+backtest.Estimated > 0 {
		t.Errorf("%d differ, and %d are estimated (-sent +played):\n%s", backtest.Differing, backtest.Estimated, diff)
	}
}
