// Package doctor checks a set-up without changing it, and says how to fix what fails.
package doctor

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/config"
)

// requestTimeout bounds each request.
const requestTimeout = 15 * time.Second

// Options is what the command line gives the doctor.
type Options struct {
	Config *config.Config
	Kube   cli.KubeFlags
	// As is a user to impersonate.
	As        string
	TestAlert bool
	// To is the test alert's channel, or "all". Empty means the default destination.
	To string
}

// Run prints each section once it is checked, and reports whether none had a problem.
func Run(ctx context.Context, options Options, out io.Writer) (healthy bool, err error) {
	cfg := options.Config
	switch {
	case options.TestAlert && cfg.Role == config.RoleWatcher:
		return false, errors.New("a watcher sends no alerts; run --test-alert with the notifier's config")
	case options.To != "" && options.To != allDestinations && cfg.Slack.BotToken == "":
		return false, errors.New("posting to a channel needs a bot token; set SLACK_BOT_TOKEN, or leave out --to")
	}

	var (
		found   = results{out: out}
		api     *apiServer
		running bool
		targets = configuredDestinations(cfg)
	)
	if cfg.Role != config.RoleNotifier || cfg.LeaderElection.Enabled {
		found.section(ctx, "Kubernetes", func(s *section) { api = checkAPIServer(ctx, s, options) })
	}
	if api != nil {
		found.section(ctx, "Permissions of "+api.whose(), func(s *section) { api.checkPermissions(ctx, s, cfg) })
	}
	found.section(ctx, "Daemon", func(s *section) { running = checkDaemon(ctx, s, cfg.HTTP.Listen) })
	found.section(ctx, "NATS", func(s *section) { checkNATS(ctx, s, cfg.NATS, running) })
	if cfg.Role != config.RoleWatcher {
		var slackWorkspace *workspace
		found.section(ctx, "Slack", func(s *section) { slackWorkspace = checkSlack(ctx, s, cfg) })
		found.section(ctx, "Where alerts go", func(s *section) {
			targets.addAnnotated(ctx, s, api)
			targets.check(ctx, s, slackWorkspace)
		})
	}
	if cfg.Role != config.RoleWatcher && len(cfg.Alertmanager.URL) > 0 {
		found.section(ctx, "Alertmanager", func(s *section) { checkAlertmanagers(ctx, s, cfg.Alertmanager) })
	}
	if options.TestAlert {
		found.section(ctx, "Test alert", func(s *section) { sendTestAlerts(ctx, s, targets, options.To, out) })
	}
	if ctx.Err() != nil {
		return false, errors.New("interrupted before all was checked")
	}
	return found.summarize()
}
