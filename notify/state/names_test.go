package state

import (
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
)

// The values are those that earlier releases stored and put in tags. They must never change.
func TestStoredNamesArePinned(t *testing.T) {
	const group = "prod/stuck/cordon"
	shop := route.Destination{Channel: "#shop"}
	cfg := config.Default()
	cfg.Slack.BotToken, cfg.Slack.Channel, cfg.Namespaces.Include = "xoxb-1", "#platform", []string{"a", "b"}
	hello := message.Message{Tone: message.ToneNeutral, Headline: message.Line{{Text: "hello"}}}
	groupOf := func(state event.State, key string) string {
		return GroupOf(event.Data{
			Incident: event.Incident{Cluster: "prod", ID: "one", State: state}, Diagnosis: event.Diagnosis{GroupKey: key},
		})
	}
	for name, c := range map[string]struct{ got, want string }{
		"an incident's key":      {IncidentKey(event.Incident{Cluster: "eu.prod", ID: "one"}), "incident.eu=2Eprod.one"},
		"a storm's key":          {StormKey(shop, group, "0"), "storm.7461937ae1a8e230abfc.0"},
		"a storm's ID":           {StormID("storm.a.0", time.UnixMilli(1500)), "storm.a.0@1500"},
		"a storm's subject":      {StormSubject(group), "storm/971cd6267d63d4c420a6"},
		"a button's value":       {Address{"incident.prod.one", 2}.String(), "incident.prod.one/2"},
		"a channel":              {DestinationID(shop), "7d087628432df2aa9e21"},
		"a webhook":              {DestinationID(route.Destination{Webhook: "/hook"}), "a1e154a768bfa9b6a2a9"},
		"an installation":        {InstallationID(cfg, false), "b3197406cdb0ffbcfe6a"},
		"a storm's installation": {InstallationID(cfg, true), "b1d09a6d2e4a18ab2110"},
		"an open head":           {Version(hello, true), "e26f21121f50b35c10b3"},
		"a closed head":          {Version(hello, false), "25162082b13f0f640f68"},
		"a group":                {groupOf(event.StateStuck, "cordon"), group},
		"a group of one":         {groupOf(event.StateStuck, ""), "prod/stuck/one"},
		"a long group":           {groupOf(event.StateStuck, strings.Repeat("a", 5000)), "9e44176b403fef13c5bf"},
		"a stalled group":        {groupOf(event.StateStalled, "cordon"), "prod/stalled/no reported fault"},
		"the admins' group": {adminGroup(event.Data{
			Incident: event.Incident{Cluster: "prod"}, Diagnosis: event.Diagnosis{GroupKey: "cordon"},
		}), "admins:" + group},
		"a group of siblings": {siblingGroup("ci/Pod/runner-", group, message.Item{}), "siblings:" + digest("ci/Pod/runner-", group)},
		"the backlog":         {BacklogGroup("prod"), "prod/backlog"},
	} {
		if c.got != c.want {
			t.Errorf("%s is %q, want %q", name, c.got, c.want)
		}
	}
}

func TestAButtonCanNameOnlyAThread(t *testing.T) {
	for value, want := range map[string]bool{
		"incident.prod.one/0": true, "storm.a.0/2": true,
		"origin/0": false, "incident.prod.one/-1": false, "incident.prod.one/x": false, "incident.prod.one": false, "": false,
	} {
		if at, ok := ParseAddress(value); ok != want || ok && at.String() != value {
			t.Errorf("%q gave %v and %v", value, at, ok)
		}
	}
}
