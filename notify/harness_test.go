package notify

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/slack"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
	"github.com/unpend/unpend/notify/terminal"
	"github.com/unpend/unpend/test/fakeslack"
)

// settled is long enough for the storm window and a few calls.
const settled = 30 * time.Second

// harness is a notifier with everything around it, on a fake clock.
type harness struct {
	*testing.T
	slack    *fakeslack.Slack
	bucket   *memoryBucket
	stream   *memoryStream
	publish  func(event.Event)
	settings atomic.Pointer[config.Config]
	terminal lockedBuffer
	log      lockedBuffer
	// sinks take precedence over the usual ones, from the next start.
	sinks sink.Set
	*process
}

type process struct {
	notifier *Notifier
	registry *prometheus.Registry
	stop     func()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// timeline runs a story with a notifier that has been up for an hour.
func timeline(t *testing.T, name string, story func(h *harness)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			h := newHarness(t, fakeslack.New("platform", "shop", "admins"))
			h.start()
			h.pass(time.Hour)
			story(h)
		})
	})
}

func newHarness(t *testing.T, workspace *fakeslack.Slack) *harness {
	h := &harness{
		T: t, slack: workspace,
		bucket: &memoryBucket{values: map[string]stored{}}, stream: &memoryStream{grown: make(chan struct{})},
	}
	t.Cleanup(workspace.Close)
	h.publish = h.stream.publish
	h.slack.SetLimits(fakeslack.Limits{Rates: true})
	cfg := config.Default()
	cfg.Slack.Channel, cfg.Slack.BotToken, cfg.Slack.APIURL = "#platform", fakeslack.BotToken, workspace.APIURL()
	h.settings.Store(cfg)
	return h
}

func (h *harness) configure(change func(*config.Config)) {
	cfg := *h.settings.Load()
	change(&cfg)
	h.settings.Store(&cfg)
}

// options gives one process's options. A nil transport means real sockets.
func (h *harness) options(transport http.RoundTripper) Options {
	log := slog.New(slog.NewTextHandler(&h.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	registry := prometheus.NewRegistry()
	forSlack := slack.Options{Config: h.settings.Load, Transport: transport, Logger: log, Registerer: registry}
	return Options{Config: h.settings.Load, Logger: log, Registerer: registry, Sinks: append(slices.Clone(h.sinks),
		sink.Receiver{Name: "slack", Serves: route.Destination.IsChannel, Sink: slack.NewClient(forSlack)},
		sink.Receiver{Name: "webhook", Serves: route.Destination.IsWebhook, Sink: slack.NewWebhooks(forSlack)},
		sink.Receiver{Name: "terminal", Serves: route.Destination.IsTerminal, Sink: terminal.New(&h.terminal)},
	)}
}

func (h *harness) start() { h.process = h.launch(h.bucket, h.slack.Client().Transport) }

func (h *harness) launch(bucket state.Bucket, transport http.RoundTripper) *process {
	options := h.options(transport)
	return h.run(newNotifier(options, bucket, h.stream), options)
}

func (h *harness) run(n *Notifier, options Options) *process {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := n.Run(ctx); err != nil {
			h.Errorf("Run: %v", err)
		}
	})
	p := &process{notifier: n, registry: options.Registerer.(*prometheus.Registry), stop: func() { cancel(); running.Wait() }}
	h.Cleanup(p.stop)
	return p
}

func (h *harness) restart() {
	h.stop()
	h.start()
}

func (h *harness) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// pause sleeps, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// metric sums the series whose labels have all of these values.
func (h *harness) metric(name string, values ...string) (sum float64) {
	families, err := h.registry.Gather()
	if err != nil {
		h.Fatal(err)
	}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			matches := family.GetName() == name
			for _, value := range values {
				matches = matches && strings.Contains(fmt.Sprint(series.GetLabel()), `"`+value+`"`)
			}
			if matches {
				sum += series.GetCounter().GetValue() + series.GetGauge().GetValue() + series.GetHistogram().GetSampleSum()
			}
		}
	}
	return sum
}

func (h *harness) wantMetric(want float64, name string, values ...string) {
	h.Helper()
	if got := h.metric(name, values...); got != want {
		h.Errorf("%s%v = %v, want %v", name, values, got, want)
	}
}

func (h *harness) wantSuppressed(want float64, why telemetry.Reason) {
	h.Helper()
	h.wantMetric(want, "unpend_notifications_suppressed_total", string(why))
	h.wantText(h.log.String(), "reason="+string(why))
}

func (h *harness) heads(channel string, want int) []fakeslack.Message {
	h.Helper()
	heads := h.slack.Messages(channel)
	if len(heads) != want {
		h.Fatalf("#%s has %d messages, want %d:\n%s", channel, len(heads), want, transcript(heads))
	}
	return heads
}

func (h *harness) only(channel string) fakeslack.Message {
	h.Helper()
	return h.heads(channel, 1)[0]
}

func (h *harness) details(head fakeslack.Message) string {
	h.Helper()
	details := h.slack.Details(head)
	if len(details) != 1 {
		h.Fatalf("got %d Details under:\n%s", len(details), head.Text)
	}
	return details[0].PlainText()
}

// whole gives the text of an alert and of its Details.
func (h *harness) whole(head fakeslack.Message) string {
	h.Helper()
	return head.PlainText() + "\n" + h.details(head)
}

// wantReplies takes one phrase for each reply but the Details, in order.
func (h *harness) wantReplies(head fakeslack.Message, phrases ...string) {
	h.Helper()
	replies, details := h.slack.FollowUps(head), h.slack.Details(head)
	if len(details) > 1 || len(details) == 1 && !h.slack.Replies(head)[0].IsDetails() {
		h.Errorf("want the Details once and first:\n%s", transcript(h.slack.Replies(head)))
	}
	if len(replies) != len(phrases) {
		h.Fatalf("got %d replies, want %q:\n%s", len(replies), phrases, transcript(replies))
	}
	for i, phrase := range phrases {
		h.wantText(replies[i].PlainText(), phrase)
	}
}

// wantText wants each phrase in the text, except that one starting with ! must be absent.
func (h *harness) wantText(text string, phrases ...string) {
	h.Helper()
	for _, phrase := range phrases {
		if bare, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, bare) == unwanted {
			h.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

func transcript(messages []fakeslack.Message) (text string) {
	for _, m := range messages {
		text += m.PostedAt.Format(time.TimeOnly) + " " + m.Text + "\n"
	}
	return text
}

func mentions(phrase string) func(fakeslack.Message) bool {
	return func(m fakeslack.Message) bool { return strings.Contains(m.Text, phrase) }
}
