package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/test/fakeslack"
)

func TestDetails(t *testing.T) {
	timeline(t, "they are one reply that mentions nobody, and is kept current by edits", func(h *harness) {
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{Mention: "S012AB3CD"}} })
		web := h.stuck("web")
		web.Diagnosis.SchedulerMessage = "0/3 nodes are available"
		web.open()
		h.pass(settled)
		head := h.only("platform")
		h.wantText(head.PlainText(), "!nodes are available")
		h.wantText(h.details(head), "0/3 nodes are available")

		web.count(1, 2)
		h.pass(settled)
		web.Diagnosis.SchedulerMessage = "0/4 nodes are available"
		web.emit(event.Updated)
		h.restart()
		h.pass(settled)
		web.schedule().recover()
		h.pass(settled)
		h.wantText(h.details(head), "0/4 nodes are available")
		if details := h.slack.Details(head)[0]; details.Edits != 1 || len(details.Live()) > 0 {
			h.Errorf("they were edited %d times, and have %q", details.Edits, details.Live())
		}
		h.wantReplies(head, "is Ready")
	})
	timeline(t, "an answer that is lost does not double them", func(h *harness) {
		h.stuck("web").open()
		h.pass(15 * time.Second)
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 500, Stored: true})
		h.pass(2 * time.Second)
		h.restart()
		h.pass(time.Minute)
		h.details(h.only("platform"))
		h.wantMetric(1, "unpend_deliveries_total", "details", "found")
	})
	timeline(t, "a new store finds them, and keeps them current", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.loseEverything()
		web.Diagnosis.Notes = []string{"A new note."}
		web.again("-new").open()
		h.pass(time.Minute)
		h.wantText(h.details(h.only("platform")), "A new note.")
	})
	for _, code := range []string{"restricted_action_non_threadable_channel", "msg_too_long"} {
		timeline(t, "after "+code+" they go into the alert, and hold up no ending", func(h *harness) {
			web := h.stuck("web").open()
			h.pass(15 * time.Second)
			remove := h.slack.Inject(fakeslack.Fault{Method: postMethod, Error: code, Times: fakeslack.Forever})
			h.pass(settled)
			remove()
			h.wantText(h.only("platform").PlainText(), "Details\n", "unpend explain")
			web.recover()
			h.pass(settled)
			if all := h.slack.All(); len(all) != 2 {
				h.Errorf("want the alert and its ending:\n%s", transcript(all))
			}
		})
	}
	timeline(t, "a webhook gets them in its one message", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookURL("shop"))
		})
		h.stuck("web").open()
		h.pass(settled)
		h.wantText(h.only("shop").PlainText(), "kubectl", "Details\n", "unpend explain")
	})
	timeline(t, "they never delay another channel's alert", func(h *harness) {
		h.withoutStorms()
		h.configure(func(c *config.Config) { c.Noise.Storm.Window = 15 * time.Second })
		open := func(from, to int) {
			for i := from; i < to; i++ {
				channel := fmt.Sprint("team-", i)
				h.slack.SetChannel(fakeslack.Channel{Name: channel})
				h.stuck(channel).to(channel).open()
			}
		}
		open(0, 60)
		// These come due when every earlier alert is out, and most of their Details are not.
		h.pass(17 * time.Second)
		due := time.Now().Add(15 * time.Second)
		open(60, 65)
		h.pass(15 * time.Second)
		if waiting := 2*65 - len(h.slack.All()); waiting < 30 {
			h.Fatalf("only %d Details were waiting", waiting)
		}
		for i := 60; i < 65; i++ {
			if late := h.only(fmt.Sprint("team-", i)).PostedAt.Sub(due); late > 0 {
				h.Errorf("an alert came %s late", late)
			}
		}
		h.pass(time.Minute)
		h.wantMetric(65, "unpend_deliveries_total", "details", "sent")
	})
}

func TestAThreadOfAnEarlierReleaseIsFinishedAsItBegan(t *testing.T) {
	// earlier leaves a message and a record as a release without Details did.
	earlier := func(h *harness) (*incident, fakeslack.Message) {
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{Mention: "S012AB3CD"}} })
		web := h.stuck("web").at(event.SeverityWarning).open()
		h.pass(time.Second)
		change := func(edit func(*state.Thread)) {
			_, err := h.notifier.store.UpdateThread(h.Context(), state.Address{Key: state.IncidentKey(web.Incident)}, web.Incident.ID,
				func(_ *state.Record, t *state.Thread) state.Action {
					edit(t)
					return state.Write
				})
			if err != nil {
				h.Fatal(err)
			}
		}
		change(func(t *state.Thread) { t.Layout, t.Heard = state.LayoutAsFound, state.Heard{} })
		h.pass(settled)
		change(func(t *state.Thread) { t.Shown = "in other words" })
		return web, h.only("platform")
	}
	timeline(t, "the upgrade edits nothing, and it never gets Details", func(h *harness) {
		web, head := earlier(h)
		h.restart()
		h.pass(time.Minute)
		if edits := h.only("platform").Edits; edits != 0 {
			h.Errorf("%d edits", edits)
		}
		web.at(event.SeverityCritical).emit(event.Updated)
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "is down", "unpend explain")
		web.recover()
		h.pass(settled)
		if replies := h.slack.Replies(head); len(replies) != 1 {
			h.Errorf("want only the ending:\n%s", transcript(replies))
		}
	})
	timeline(t, "nor when a new store adopts it", func(h *harness) {
		web, head := earlier(h)
		h.loseEverything()
		web.again("").open()
		h.pass(time.Minute)
		h.wantText(h.only("platform").PlainText(), "unpend explain")
		if replies := h.slack.Replies(head); len(replies) != 0 {
			h.Errorf("got:\n%s", transcript(replies))
		}
	})
}
