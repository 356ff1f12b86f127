package config

import (
	"strings"
	"testing"
	"time"
)

func TestAnOverrideAppliesOnlyDuringItsHoursAndUntilItsEnd(t *testing.T) {
	const weekend = `during: {days: [sat, Sunday], from: "02:00", to: "06:00", zone: Europe/Berlin}`
	const fridayNight = `during: {days: [fri], from: "22:00", to: "6:00", zone: America/New_York}`
	for _, c := range []struct {
		when, now string
		applies   bool
		changesAt string
	}{
		{weekend, "2027-01-01T12:00:00Z", false, "2027-01-02T01:00:00Z"},
		{weekend, "2027-01-02T01:00:00Z", true, "2027-01-02T05:00:00Z"},
		{weekend, "2027-01-03T05:00:00Z", false, "2027-01-09T01:00:00Z"},
		// The clocks go forward in that night.
		{weekend, "2027-03-28T03:30:00Z", true, "2027-03-28T04:00:00Z"},
		{`during: {from: "02:00", to: "06:00", zone: America/New_York}`, "2027-03-14T06:30:00Z", false, "2027-03-14T07:00:00Z"},
		{`during: {from: "22:00", to: "02:30", zone: Europe/Berlin}`, "2027-03-28T00:59:00Z", true, "2027-03-28T01:00:00Z"},
		{`during: {from: "02:00", to: "02:30", zone: Europe/Berlin}`, "2027-03-28T00:59:00Z", false, "2027-03-29T00:00:00Z"},
		// And back in this one, which has 02:00 twice.
		{weekend, "2027-10-31T00:30:00Z", true, "2027-10-31T05:00:00Z"},
		{fridayNight, "2027-01-02T10:00:00Z", true, "2027-01-02T11:00:00Z"},
		{fridayNight, "2027-01-03T04:00:00Z", false, "2027-01-09T03:00:00Z"},
		{`during: {days: [mon], zone: UTC}`, "2027-01-04T23:59:00Z", true, "2027-01-05T00:00:00Z"},
		{`during: {from: "18:00", to: "24:00", zone: UTC}`, "2027-01-05T00:00:00Z", false, "2027-01-05T18:00:00Z"},
		{"until: 2027-01-15T19:00:00+01:00", "2027-01-15T17:59:59Z", true, "2027-01-15T18:00:00Z"},
		{"until: 2027-01-15 18:00:00Z", "2027-01-15T18:00:00Z", false, "0001-01-01T00:00:00Z"},
		{weekend + ", until: 2027-01-02T02:00:00Z", "2027-01-02T01:30:00Z", true, "2027-01-02T02:00:00Z"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		got := mustLoad(t, sourceOf(t, "noise: {overrides: [{mute: true, "+c.when+"}]}")).Noise.For(Subject{}, now)
		if changesAt := got.ChangesAt.UTC().Format(time.RFC3339); (got.Mute != nil) != c.applies || changesAt != c.changesAt {
			t.Errorf("%s at %s: it applies: %t, until %s", c.when, c.now, got.Mute != nil, changesAt)
		}
	}
}

func TestMistakesInSchedulesTemplatesAndAlertmanagerAreNamed(t *testing.T) {
	override := func(when string) string { return "noise: {overrides: [{mute: true, " + when + "}]}" }
	for text, want := range map[string]string{
		override("until: 2027-01-15"):                             "until: \"2027-01-15\" is not a time; write it with its offset",
		override("during: {days: [mon-fri], zone: UTC}"):          `during.days[0]: "mon-fri" is not a day`,
		override("during: {days: [sat]}"):                         "during: this has no zone",
		override("during: {days: [sat], zone: CEST}"):             `during.zone: "CEST" is no time zone`,
		override("during: {from: 2am, zone: UTC}"):                `during.from: "2am" is not a time of day`,
		override("during: {from: 02:00, to: 02:00, zone: UTC}"):   "during.to: this equals from",
		override("during: {zone: UTC}"):                           "during: this is all the time",
		override("match: {severities: [critcal]}"):                "did you mean critical?",
		override("match: {kinds: [jobs]}"):                        `"jobs" is not a kind`,
		override("match: {pools: ['a, b']}"):                      "can match no name",
		"noise: {siblings: {labels: [a=b]}}":                      "is not a label's key",
		"routes: [{channel: '#team-{team}'}]":                     "use {namespace}, {cluster} or {label:KEY}",
		"routes: [{channel: '#team-{label:}'}]":                   "write it like {label:team}",
		"routes: [{channel: a, adminMention: here}]":              "this needs adminChannel",
		"routes: [{adminChannel: a, adminMention: '@platform'}]":  "Slack cannot notify",
		"alertmanager: {url: 'alertmanager:9093'}":                "this is not a URL",
		"alertmanager: {url: 'http://am:9093/api/v2/alerts'}":     "unpend adds /api/v2/alerts itself",
		"alertmanager: {url: 'http://am:9093', user: unpend}":     "a user and a password go together",
		"alertmanager: {url: 'http://am:9093', password: secret}": "passwordFile, or set ALERTMANAGER_PASSWORD",
	} {
		if _, err := Load(sourceOf(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSiblingLabelsReplaceTheBuiltInOnes(t *testing.T) {
	for text, want := range map[string]string{"[batch-id]": "batch-id", "[]": ""} {
		if got := mustLoad(t, sourceOf(t, "noise: {siblings: {labels: "+text+"}}")).Noise.Siblings.Labels; strings.Join(got, " ") != want {
			t.Errorf("%s gave %q", text, got)
		}
	}
}

func TestSeveralAlertmanagersArePrintedWithoutTheirLogins(t *testing.T) {
	var printed strings.Builder
	err := mustLoad(t, sourceOf(t, "alertmanager: {url: 'http://me:secret@a:9093, https://b'}")).Print(&printed)
	if err != nil || !strings.Contains(printed.String(), "url: ['http://a:9093', 'https://b']") {
		t.Errorf("%v:\n%s", err, &printed)
	}
}
