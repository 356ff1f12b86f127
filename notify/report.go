package notify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/bits"
	"time"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
)

const tokenRefused = "Slack refuses the bot token, so alerts are waiting; reinstall the app and replace SLACK_BOT_TOKEN" //nolint:gosec // It only names one.

func (n *Notifier) suppress(why reason, about string) {
	n.metrics.suppressed.WithLabelValues(string(why)).Inc()
	n.log.Debug("not sending a message", "about", about, "reason", string(why))
}

func (n *Notifier) countDelivery(p parcel, how result) {
	n.metrics.deliveries.WithLabelValues(sinkName(p.post.To), string(p.kind), string(how)).Inc()
	if !p.since.IsZero() {
		n.metrics.timeToAlert.Observe(time.Since(p.since).Seconds())
	}
	// On the terminal the message speaks for itself.
	level := slog.LevelInfo
	if p.step == stepEdit || p.post.To == (route.Destination{}) {
		level = slog.LevelDebug
	}
	n.log.Log(context.Background(), level, "delivered", "kind", string(p.kind), "about", p.about, "to", p.post.To.String(), "result", string(how))
}

// noteAnswer takes in what a sink's answer says beyond the one parcel.
func (n *Notifier) noteAnswer(p parcel, err error) {
	if p.post.To.Channel != "" {
		n.noteToken(err)
	}
	if err != nil {
		n.metrics.deliveries.WithLabelValues(sinkName(p.post.To), string(p.kind), string(resultFailed)).Inc()
	}
	if failed, ok := errors.AsType[*sink.Error](err); ok && failed.Failure == sink.RateLimited {
		n.pacer.pause(p.step, p.post.To, failed.RetryAfter)
	}
}

func (n *Notifier) noteToken(err error) {
	if err == nil {
		n.metrics.authOK.WithLabelValues().Set(1)
	} else if sink.FailureOf(err) == sink.Credentials {
		n.metrics.authOK.WithLabelValues().Set(0)
	}
}

// reportFailure logs ever more rarely while failures go on in a row.
func (l *lane) reportFailure(ctx context.Context, err error, inARow int, about string) {
	if ctx.Err() != nil {
		return
	}
	failure := cmp.Or(sink.FailureOf(err), storeFailure)
	l.metrics.retries.WithLabelValues(string(failure)).Inc()
	level, text := slog.LevelWarn, "cannot deliver yet; trying again"
	switch failure {
	case sink.Credentials:
		l.noteToken(err)
		level, text = slog.LevelError, tokenRefused
	case sink.Channel:
		level, text = slog.LevelError, "the default destination refuses alerts, so they are waiting: "+explainRefusal(err)
	default:
	}
	if bits.OnesCount(uint(inARow)) != 1 { //nolint:gosec // A count is positive.
		level = slog.LevelDebug
	}
	l.log.Log(ctx, level, text, "to", l.to.String(), "about", about, "reason", string(failure), "error", err, "failures", inARow)
}

func resultOf(post sink.Post) result {
	if post.Plain {
		return resultPlain
	}
	return resultSent
}

func sinkName(to route.Destination) string {
	switch {
	case to.Channel != "":
		return "slack"
	case to.Webhook != "":
		return "webhook"
	default:
		return "terminal"
	}
}
