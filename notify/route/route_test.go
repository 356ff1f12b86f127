package route

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

func TestChoose(t *testing.T) {
	shop := config.Match{Namespaces: []string{"sh*"}}
	adminFix := event.Fix{AppliedBy: event.RoleAdmin, Verified: true}
	for name, c := range map[string]struct {
		routes  []config.Route
		slack   func(*config.Slack)
		routing event.Routing
		fixes   []event.Fix
		want    string
		note    string
	}{
		"nothing claims it": {want: "#platform [] slack.channel is the default"},
		"the first matching route wins": {
			routes: []config.Route{
				{Match: config.Match{Causes: []string{"pvc"}}, Channel: "#storage"},
				{Match: shop, Channel: "Shop", Mention: "@here"},
				{Channel: "#rest"},
			},
			want: "#shop [here] routes[1] matches",
		},
		"labels and clusters match": {
			routes: []config.Route{{
				Match: config.Match{Clusters: []string{"prod"}, Labels: map[string]string{"team": "a"}}, Channel: "C012AB3CD",
			}},
			routing: event.Routing{Labels: map[string]string{"team": "a"}},
			want:    "C012AB3CD [] routes[0] matches",
		},
		"an annotation beats a route, and leaves its mention behind": {
			routes: []config.Route{{Channel: "#shop", Mention: "S012AB3CD"}}, routing: event.Routing{Channel: " #mine "},
			want: "#mine [] the annotation unpend.dev/slack-channel names it",
		},
		"a route with only a mention adds it": {
			routes: []config.Route{{Mention: "<!subteam^S012AB3CD>, <@U012AB3CD>"}, {Channel: "#shop"}},
			want:   "#shop [S012AB3CD U012AB3CD] routes[1] matches",
		},
		"an allowed annotation passes": {
			slack:   func(s *config.Slack) { s.AllowedChannels = []string{"#team-*"} },
			routing: event.Routing{Channel: "team-a", Mention: "U012AB3CD"},
			want:    "#team-a [U012AB3CD] the annotation unpend.dev/slack-channel names it",
		},
		"another is ignored": {
			slack: func(s *config.Slack) { s.AllowedChannels = []string{"team-*"} }, routing: event.Routing{Channel: "#general"},
			want: "#platform [] slack.channel is the default", note: "does not allow #general",
		},
		"a pattern for names admits no ID": {
			slack: func(s *config.Slack) { s.AllowedChannels = []string{"c*"} }, routing: event.Routing{Channel: "C012AB3CD"},
			want: "#platform [] slack.channel is the default", note: "does not allow C012AB3CD",
		},
		"an annotation that is no channel is ignored": {
			routing: event.Routing{Channel: "@someone <!here>"},
			want:    "#platform [] slack.channel is the default", note: "not a channel",
		},
		"an annotation cannot call everyone": {
			routes: []config.Route{{Mention: "S012AB3CD"}}, routing: event.Routing{Mention: "<!channel>"},
			want: "#platform [S012AB3CD] slack.channel is the default", note: "user or group IDs",
		},
		"nor a handle": {
			routing: event.Routing{Mention: "@shop-team"}, want: "#platform [] slack.channel is the default", note: "user or group IDs",
		},
		"admins get a copy from a later route": {
			routes: []config.Route{{Channel: "#shop"}, {AdminChannel: "#admins"}},
			fixes:  []event.Fix{adminFix, {AppliedBy: event.RoleTeam}},
			want:   "#shop [] routes[0] matches; #admins [] the first fix is an admin's, and routes[1] has an adminChannel",
		},
		"not when the first fix is the team's": {
			routes: []config.Route{{AdminChannel: "#admins"}},
			fixes:  []event.Fix{{AppliedBy: event.RoleTeam}, adminFix},
			want:   "#platform [] slack.channel is the default",
		},
		"a template takes a label and the namespace": {
			routes:  []config.Route{{Channel: "#team-{label:team}-{namespace}", Mention: "here"}},
			routing: event.Routing{Labels: map[string]string{"team": "Data"}}, want: "#team-data-shop [here] routes[0] matches",
		},
		"without its label, the next route is tried, and its mention stays behind": {
			routes: []config.Route{{Channel: "#team-{label:team}", Mention: "here"}, {Channel: "#{cluster}"}}, want: "#prod [] routes[1] matches",
		},
		"a template stays within allowedChannels": {
			slack:  func(s *config.Slack) { s.AllowedChannels = []string{"team-*"} },
			routes: []config.Route{{Channel: "#{label:team}"}}, routing: event.Routing{Labels: map[string]string{"team": "general"}},
			want: "#platform [] slack.channel is the default", note: "routes[0] was passed over: slack.allowedChannels does not allow #general",
		},
		"the admins' channel can be one too": {
			routes: []config.Route{{AdminChannel: "#admins-{cluster}"}}, fixes: []event.Fix{adminFix},
			want: "#platform [] slack.channel is the default; #admins-prod [] the first fix is an admin's, and routes[0] has an adminChannel",
		},
		"severity, kind, priority class and pool match": {
			routes: []config.Route{
				{Match: config.Match{Severities: []string{"info"}}, Channel: "#a"},
				{Match: config.Match{Kinds: []string{"Job"}}, Channel: "#b"},
				{Match: config.Match{PriorityClasses: []string{"low"}}, Channel: "#c"},
				{Match: config.Match{Pools: []string{"gpu-*"}}, Channel: "#d"},
				{Channel: "#all", Match: config.Match{
					Severities: []string{"critical"}, Kinds: []string{"Deployment"}, PriorityClasses: []string{"high"}, Pools: []string{"batch-*"},
				}},
			},
			want: "#all [] routes[4] matches",
		},
		"not twice in one channel": {
			routes: []config.Route{{AdminChannel: "platform"}}, fixes: []event.Fix{adminFix},
			want: "#platform [] slack.channel is the default",
		},
		"a route's webhook goes by its file": {
			routes: []config.Route{{WebhookURLFile: "/hook", WebhookURL: "https://hooks.example/secret"}},
			want:   "the webhook in /hook [] routes[0] matches",
		},
		"without a token, channels give way to the default webhook": {
			slack:  func(s *config.Slack) { s.BotToken, s.WebhookURL = "", "https://hooks.example/secret" },
			routes: []config.Route{{Channel: "#shop"}}, routing: event.Routing{Channel: "#mine"},
			want: "the webhook in SLACK_WEBHOOK_URL [] SLACK_WEBHOOK_URL is the default",
		},
		"with no default channel it is the terminal": {
			slack: func(s *config.Slack) { s.Channel = "" }, want: "the terminal [] slack.channel is not set",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := config.Default()
			cfg.Slack.BotToken, cfg.Slack.Channel, cfg.Routes = "xoxb-1", "#platform", c.routes
			if c.slack != nil {
				c.slack(&cfg.Slack)
			}
			targets := Choose(cfg, event.Data{
				Incident: event.Incident{Cluster: "prod"}, Routing: c.routing,
				Diagnosis: event.Diagnosis{
					Namespace: "shop", Workload: event.Workload{Kind: "Deployment"}, Cause: event.CauseTaint, Fixes: c.fixes,
					Severity: event.SeverityCritical, PriorityClass: "high", Pool: "batch-a",
				},
			})
			var lines []string
			for _, target := range targets {
				lines = append(lines, fmt.Sprint(target.Destination, " ", target.Mentions, " ", target.Reason))
			}
			if got := strings.Join(lines, "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if notes := strings.Join(targets[0].Notes, " "); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("the notes are %q, want %q", notes, c.note)
			}
		})
	}
}

func TestFamily(t *testing.T) {
	for _, c := range []struct{ kind, name, label, want string }{
		{"Pod", "runner-x7k2p", "", "ci/Pod/runner-"},
		{"Job", "buildx7k2p", "", "ci/Job/build"},
		{"Workflow", "nightly-1767225600", "", "ci/Workflow/nightly"},
		{"Pod", "redis-cache", "", ""},
		{"Pod", "x7k2p", "", ""},
		{"Deployment", "web-x7k2p", "dag_id", ""},
		{"Pod", "load-a1e0o3iu", "dag_id", "ci/Pod/dag_id=x"},
		{"TaskRun", "build-x7k2p", "tekton.dev/pipeline", "ci/TaskRun/tekton.dev/pipeline=x"},
		{"EphemeralRunner", "r", "actions.github.com/scale-set-name", "ci/EphemeralRunner/actions.github.com/scale-set-name=x"},
		{"Pod", "etl-exec-12", "spark-app-selector", "ci/Pod/spark-app-selector=x"},
	} {
		got := Family(config.Default(), event.Data{
			Diagnosis: event.Diagnosis{Namespace: "ci", Workload: event.Workload{Kind: c.kind, Name: c.name}},
			Routing:   event.Routing{Labels: map[string]string{c.label: "x"}},
		})
		if got != c.want {
			t.Errorf("%s/%s: got %q, want %q", c.kind, c.name, got, c.want)
		}
	}
}
