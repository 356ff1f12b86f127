package notify

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/test/fakeslack"
)

// realHarness has real sockets and the real clock.
func realHarness(t *testing.T) *harness {
	workspace, err := fakeslack.Start("platform", "shop")
	if err != nil {
		t.Fatal(err)
	}
	h := newHarness(t, workspace)
	h.slack.SetLimits(fakeslack.Limits{})
	h.configure(func(c *config.Config) { c.Noise.Storm.Window = 0 })
	return h
}

func (h *harness) startOn(b *bus.Bus) {
	h.publish = func(e event.Event) {
		if err := b.Publish(h.Context(), e); err != nil {
			h.Fatal(err)
		}
	}
	options := h.options(nil)
	options.Bus = b
	h.process = h.run(New(options), options)
}

func (h *harness) await(what string, holds func() bool) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatalf("no %s:\n%s\n%s", what, transcript(h.slack.News()), h.log.String())
		}
	}
}

func (h *harness) awaitHead(channel, phrase string) {
	h.Helper()
	h.await(phrase, func() bool {
		heads := h.slack.Messages(channel)
		return len(heads) > 0 && strings.Contains(heads[0].PlainText(), phrase)
	})
}

func TestAThreadOutlivesARestartOfARealServer(t *testing.T) {
	t.Parallel()
	h, settings := realHarness(t), bustest.Settings(t)
	first := bustest.Open(t, settings)
	h.startOn(first)
	h.slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Status: 500, Stored: true})
	web := h.stuck("web").open()
	h.awaitHead("platform", "is stuck")
	h.stop()
	first.Close()

	h.startOn(bustest.Open(t, settings))
	web.recover()
	h.awaitHead("platform", "Resolved")
	h.wantReplies(h.only("platform"), "is Ready")
}

func TestARecordFromALaterReleaseStopsTheNotifier(t *testing.T) {
	t.Parallel()
	h, b := realHarness(t), bustest.New(t)
	later := bus.NewRecords[state.Record](b.Notifications(), state.Format+1)
	if _, err := later.Put(t.Context(), "incident.a.b", state.Record{}, 0); err != nil {
		t.Fatal(err)
	}
	options := h.options(nil)
	options.Bus = b
	if err := New(options).Run(t.Context()); !errors.Is(err, bus.ErrNewerFormat) {
		t.Errorf("Run gave %v", err)
	}
}
