package notify

import (
	"context"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/sink"
)

const (
	// tokenPoll is how soon a token that a reload brought is noticed.
	tokenPoll       = 10 * time.Second
	tokenCheckEvery = 5 * time.Minute
)

// watchToken finds a revoked token before an alert does.
func (n *Notifier) watchToken(ctx context.Context) {
	for ctx.Err() == nil {
		n.whileUnchanged(ctx, func(s config.Slack) config.Secret { return s.BotToken }, func(ctx context.Context) {
			err := n.slack.CheckToken(ctx)
			n.noteToken(err)
			if sink.FailureOf(err) == sink.Credentials {
				n.log.Error(tokenRefused, "error", err)
			}
			sleep(ctx, tokenCheckEvery)
		})
		if n.config().Slack.BotToken == "" {
			n.metrics.authOK.Reset()
		}
	}
}

// listen keeps Socket Mode open while there is an app token.
func (n *Notifier) listen(ctx context.Context) {
	for ctx.Err() == nil {
		n.whileUnchanged(ctx, func(s config.Slack) config.Secret { return s.AppToken }, func(ctx context.Context) {
			if err := n.slack.Listen(ctx, responder{n}, n.log); ctx.Err() == nil {
				n.log.Error("Slack refuses SLACK_APP_TOKEN, so buttons and /unpend do not work; make a new app-level token", "error", err)
			}
			sleep(ctx, tokenCheckEvery)
		})
	}
}

// whileUnchanged runs work if the token is set, and stops it when the token changes.
func (n *Notifier) whileUnchanged(ctx context.Context, tokenOf func(config.Slack) config.Secret, work func(context.Context)) {
	token := tokenOf(n.config().Slack)
	if token == "" {
		sleep(ctx, tokenPoll)
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for sleep(ctx, tokenPoll) {
			if tokenOf(n.config().Slack) != token {
				stop()
			}
		}
	}()
	work(ctx)
}
