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
	"github.com/unpend/unpend/test/fakeslack"
)

// realWorld has real sockets and the real clock.
func realWorld(t *testing.T) *world {
	workspace, err := fakeslack.Start("platform", "shop")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, workspace)
	w.slack.SetLimits(fakeslack.Limits{})
	w.configure(func(c *config.Config) { c.Noise.Storm.Window = 0 })
	return w
}

func (w *world) startOn(b *bus.Bus) {
	w.publish = func(e event.Event) {
		if err := b.Publish(w.Context(), e); err != nil {
			w.Fatal(err)
		}
	}
	options := w.options()
	options.Bus = b
	w.process = w.run(New(options), options)
}

func (w *world) await(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("no %s:\n%s\n%s", what, transcript(w.slack.All()), w.log.String())
		}
	}
}

func (w *world) awaitHead(channel, phrase string) {
	w.Helper()
	w.await(phrase, func() bool {
		heads := w.slack.Messages(channel)
		return len(heads) > 0 && strings.Contains(heads[0].PlainText(), phrase)
	})
}

func TestAThreadOutlivesARestartOfARealServer(t *testing.T) {
	t.Parallel()
	w, settings := realWorld(t), bustest.Settings(t)
	first := bustest.Open(t, settings)
	w.startOn(first)
	w.slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Status: 500, Stored: true})
	web := w.stuck("web").open()
	w.awaitHead("platform", "is stuck")
	w.stop()
	first.Close()

	w.startOn(bustest.Open(t, settings))
	web.recover()
	w.awaitHead("platform", "Resolved")
	w.wantReplies(w.only("platform"), "is Ready")
}

func TestARecordFromALaterReleaseStopsTheNotifier(t *testing.T) {
	t.Parallel()
	w, b := realWorld(t), bustest.New(t)
	if _, err := bus.NewRecords[record](b.Notifications(), recordFormat+1).Put(t.Context(), "incident.a.b", record{}, 0); err != nil {
		t.Fatal(err)
	}
	options := w.options()
	options.Bus = b
	if err := New(options).Run(t.Context()); !errors.Is(err, bus.ErrNewerFormat) {
		t.Errorf("Run gave %v", err)
	}
}
