package config

import (
	"strings"
	"testing"
)

// wantError takes the error's parts, in order, with … between them. Every secret in these tests holds "hush".
func wantError(t *testing.T, source Source, want string) {
	t.Helper()
	_, err := Load(source)
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	rest := err.Error()
	if strings.Contains(rest, "\n") || strings.Contains(rest, "hush") {
		t.Errorf("more than a line, or a secret: %q", rest)
	}
	for part := range strings.SplitSeq(want, "…") {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("got %q, want %q", err, want)
		}
	}
}

func TestAMistakeInTheFileNamesItsLineAndTheWayOut(t *testing.T) {
	const shared = "cluster: a\nnats:\n  url: b\n"
	for _, tc := range []struct{ file, want string }{
		{"noise:\n  pendingfor: 1m", "c.yaml:2: noise.pendingfor: unknown key; did you mean pendingFor?"},
		{"routes:\n- channel: a\n- match:\n    namespace: [a]", "c.yaml:4: routes[1].match.namespace:…namespaces?"},
		{"noise:\npendingFor: 1m", "c.yaml:2: pendingFor:…indentation…noise.pendingFor"},
		{"noise.pendingFor: 1m", "c.yaml:1:…does not nest at dots"},
		{"log: {colour: yes}", "c.yaml:1: log.colour:…level, format"},
		{"apiVersion: v1\nkind: ConfigMap", "c.yaml:1:…Kubernetes manifest"},
		{"cluster: a\ncluster: b", "c.yaml:2: cluster: line 1 sets this already"},
		{"cluster: a\n---\nrole: all", "c.yaml:2: a second YAML document"},
		{"cluster=a", "c.yaml:1: these are not settings"},
		{"log:\n\tlevel: info", "c.yaml:2:…indent with spaces"},
		{"log:\n  level: 'info", "c.yaml:2: not valid YAML"},
		{"cluster:\u00a0a\nrole: all", "c.yaml:1:…no-break spaces"},
		{"```yaml\ncluster: a\n```", "c.yaml:1:…Markdown fence"},
		{"'': a", `c.yaml:1: "": unknown key`},
		{"log: debug", "c.yaml:1: log: this takes keys"},
		{"cluster: [a]", "c.yaml:1: cluster: this takes one value"},
		{"routes:\n  channel: a", "c.yaml:1: routes: this takes a list"},
		{"log: &a {<<: *a}", "c.yaml:1:…nested deeper than the limit…refers to itself"},

		{"slack:\r\n  channel: #alerts\r\n", `c.yaml:2: slack.channel: # starts a YAML comment…"#alerts"`},
		{"routes:\n- channel: #pay\n  mention: here", `c.yaml:2: routes[0].channel:…"#pay"`},
		{"slack:\n  allowedChannels:\n  - a\n  - #team\n  - b", `c.yaml:4: slack.allowedChannels[1]:…"#team"`},
		{"slack: {channel: #alerts}", "c.yaml:1: # starts a YAML comment"},
		{"routes:\n- mention: @oncall", "c.yaml:2:…put it in quotes"},
		{"namespaces:\n  include: [*-prod]", "c.yaml:2:…put it in quotes"},
		{"namespaces:\n  include:\n  - !kube-system", "c.yaml:3:…no negation"},
		{"slack: {channel: “a”}", "c.yaml:1:…curly"},

		{"noise:\n  pendingFor: 30", "c.yaml:2: noise.pendingFor: 30 has no unit; write 30s"},
		{"noise: {overrides: [{pendingFor: '30'}]}", "noise.overrides[0].pendingFor: 30 has no unit"},
		{"noise: {remindEvery: 1w}", "noise.remindEvery:…7d"},
		{"noise: {remindEvery: 999999999d}", "not a duration"},
		{"noise: {resolveAfter: -1s}", "negative"},
		{"noise: {storm: {workloads: 1.9}}", "not a whole number"},
		{"noise: {storm: {workloads: 1}}", "noise.storm.workloads:…at least 2"},
		{"noise: {overrides: [{match: {causes: [pvc]}}]}", "noise.overrides[0]:…changes nothing"},
		{"taints: {hideValues: maybe}", "neither true nor false"},

		{"cluster: Prod.EU", "c.yaml:1: cluster:…lower-case"},
		{"role: watchers", "did you mean watcher?"},
		{"log: {level: verbose}", "log.level:…debug, info, warn, error"},
		{"log: {format: logfmt}", "log.format:…text, json"},
		{"http: {listen: 9464}", "http.listen:…127.0.0.1:9464"},
		{"namespaces: {exclude: ['ci-.*']}", "namespaces.exclude[0]:…wildcards"},
		{"namespaces: {include: 'a, b'}", "namespaces.include[0]:…can match no name"},
		{"routes:\n- channel: a\n  match:\n    causes:\n    - pvc\n    - resources", "c.yaml:6: routes[0].match.causes[1]:…did you mean resource?"},
		{"routes: [{channel: a, match: {clusters: ['[a']}}]", "routes[0].match.clusters[0]:"},
		{"routes: [{channel: a, match: {labels: {team: 'a*'}}}]", "routes[0].match.labels.team:…no wildcard"},
		{"routes: [{channel: a, match: {labels: {team=a: b}}}]", "not a label's key"},
		{"routes: [{channel: a, match: {labels: {team: }}}]", "has no value"},
		{"routes: [{match: {causes: [pvc]}}]", "routes[0]: this route does nothing"},
		{"routes: [{channel: a, webhookURLFile: b}]", "either channel or webhookURLFile"},
		{"routes: [{adminChannel: 'a, b'}]", "routes[0].adminChannel:…not a channel"},
		{"routes: [{mention: '@oncall'}]", "routes[0].mention:…S012AB3CD"},
		{"taints: {known: [{key: 'a=b', tolerate: warn}]}", "taints.known[0].key:"},
		{"taints:\n  known:\n  - key: a", "c.yaml:3: taints.known[0].tolerate:…never, warn, freely"},
		{"slack: {apiURL: slack.com}", "slack.apiURL:…https://"},
		{"slack: {snoozeFor: 0s}", "slack.snoozeFor:"},
		{"slack: {allowedChannels: ['[']}", "slack.allowedChannels[0]:"},
		{"slack: {links: [{url: 'https://a'}]}", "slack.links[0].title:"},
		{"slack: {links: [{title: a, url: 'https://a/{ns}'}]}", "{ns} is no placeholder"},
		{"slack: {links: [{title: a, url: wiki}]}", "slack.links[0].url:…https://"},

		{"nats:\n  url: nats://a", "c.yaml:2: nats.url:…set cluster"},
		{"role: notifier", "c.yaml:1: role:…set nats.url"},
		{"leaderElection: {enabled: true}", "leaderElection.enabled:…set nats.url"},
		{"leaderElection: {name: A_b}", "leaderElection.name:"},
		{"leaderElection: {namespace: a.b}", "leaderElection.namespace:"},
		{"nats: {url: 'nats://me:hush/hush@a'}", "nats.url:…percent-encode"},
		{"nats: {listen: 'a:99999'}", "nats.listen:"},
		{"nats: {replicas: 3}", "nats.replicas:…set nats.url"},
		{shared + "  replicas: 6", "c.yaml:4: nats.replicas:…1 to 5"},
		{shared + "  subscribers: [{user: a, passwordFile: b}]", "logins to the embedded server"},
		{"nats: {subscribers: [{user: a}]}", "nats.subscribers[0].passwordFile: this is missing"},
		{"nats: {subscribers: [{user: a, passwordFile: b}, {user: a}]}", "listed twice"},
		{"nats: {retention: {maxBytes: 512MB}}", "512Mi"},
		{"nats: {retention: {maxBytes: 1e-2000000000}}", "is not a size"},
		{"nats: {retention: {maxBytes: 1." + strings.Repeat("0", maxSizeLength) + "Gi}}", "is not a size"},
		{"nats: {retention: {maxBytes: 512}}", "1Mi or more"},
		{"web: {listen: ':8080'}", "set web.passwordFile or WEB_PASSWORD"},
		{"web: {externalURL: 'unpend.example.com'}", "https://unpend.example.com"},
		{"history: {keepFor: 90s}", "1h or more"},
		{"nats: {retention: {maxAge: 5s}}", "1h or more"},
		{"nats: {tls: {certFile: a}}", "set nats.tls.keyFile"},
		{"nats: {domain: hub.eu}", "nats.domain:"},
		{"nats: {bucketMaxBytes: 0}", "nats.bucketMaxBytes:"},
		{"nats: {credsFile: a, nkeyFile: b}", "nats.nkeyFile:"},
		{"nats: {tls: {caFile: ca.pem}}", "nats.tls.caFile: cannot read …ca.pem"},

		{"slack:\n  botToken: xoxb-hush", "c.yaml:2: slack.botToken: secrets stay out…botTokenFile, or set SLACK_BOT_TOKEN"},
		{"slack:\n  token: xoxb-hush", "c.yaml:2: slack.token: a secret does not belong here…SLACK_BOT_TOKEN"},
		{"slack: {botTokenFile: xoxb-hush}", "slack.botTokenFile: a secret does not belong here"},
		{"slack: {botToken:xoxb-hush}", "c.yaml:1: a secret does not belong here"},
		{"routes: [{channel: 'https://hooks.slack.com/services/hush'}]", "a secret does not belong here"},
		{"nats: {token: hush}", "tokenFile, or set NATS_TOKEN"},
		{"nats: {tokenFile: hush}", "nats.tokenFile: cannot read the file"},
		{"nats: {subscribers: [{user: a, password: hush}]}", "passwordFile"},
	} {
		t.Run(tc.file, func(t *testing.T) { wantError(t, sourceOf(t, tc.file), tc.want) })
	}
}

func TestAMistakeOutsideTheFileNamesItsVariableOrFlag(t *testing.T) {
	for extra, want := range map[string]string{
		"--pending-for=30":                 "--pending-for: noise.pendingFor: 30 has no unit",
		"--role=watcher":                   "--role: role:…nats.url",
		"--config=absent.yaml":             "cannot read the config file absent.yaml",
		"--config=.":                       "cannot read the config file .",
		"UNPEND_NAMESPACES_INCLUDE=A":      "UNPEND_NAMESPACES_INCLUDE: namespaces.include[0]:",
		"UNPEND_NOISE_PENDINGFOR=1m":       "did you mean UNPEND_NOISE_PENDING_FOR?",
		"UNPEND_ROUTES=a":                  "only the config file",
		"UNPEND_SLACK_BOT_TOKEN=xoxb-hush": "name it SLACK_BOT_TOKEN",
		"SLACK_BOT_TOKEN=xoxb-hush":        "slack.channel:…no default channel",
		"SLACK_BOT_TOKEN=xapp-hush":        "SLACK_BOT_TOKEN is not a bot token",
		`SLACK_BOT_TOKEN="xoxb-hush"`:      "give the secret alone",
		"SLACK_APP_TOKEN=xoxb-hush":        "SLACK_APP_TOKEN is not an app-level token",
		"SLACK_APP_TOKEN=xapp-hush":        "without a bot token",
		"SLACK_WEBHOOK_URL=hush":           "SLACK_WEBHOOK_URL is not a URL",
	} {
		t.Run(extra, func(t *testing.T) { wantError(t, sourceOf(t, "namespaces: {include: [a]}", extra), want) })
	}
}

func TestAFileOverTheLimitIsRefused(t *testing.T) {
	wantError(t, sourceOf(t, strings.Repeat("#", maxFileBytes+1)), "c.yaml: it is over the limit of 1 MiB")
}
