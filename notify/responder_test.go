package notify

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/telemetry"
	"github.com/unpend/unpend/test/fakeslack"
)

var onCall = fakeslack.User{ID: "U0ONCALL1"}

// press goes past the socket, which cannot run on a fake clock.
func (h *harness) press(head fakeslack.Message, action message.Action) error {
	return h.notifier.responder.Press(h.Context(), sink.Press{
		Action: action, Value: head.Buttons()[0].Value, User: onCall.ID,
		On: sink.Ref{Channel: head.ChannelID, Timestamp: head.TS},
	})
}

func (h *harness) withButtons() {
	// With a revoked token no socket is dialled.
	h.slack.Revoke(fakeslack.AppToken)
	h.configure(func(c *config.Config) { c.Slack.AppToken = fakeslack.AppToken })
}

func TestButtons(t *testing.T) {
	timeline(t, "there are none without an app token", func(h *harness) {
		h.stuck("web").open()
		h.pass(settled)
		if buttons := h.only("platform").Buttons(); len(buttons) > 0 {
			h.Errorf("got %v", buttons)
		}
	})
	timeline(t, "a snooze survives a restart, lapses, and never holds back the ending", func(h *harness) {
		h.withButtons()
		web := h.stuck("web").open()
		for range 2 {
			h.pass(settled)
			if err := h.press(h.only("platform"), message.Snooze); err != nil {
				h.Fatal(err)
			}
			h.restart()
			h.pass(23 * time.Hour)
			web.emit(event.Reminder)
			h.pass(settled)
			h.wantSuppressed(1, telemetry.Snoozed)
			if len(h.slack.FollowUps(h.only("platform"))) == 0 {
				h.pass(time.Hour)
				web.emit(event.Reminder)
			}
		}
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "still stuck", "is Ready")
		h.wantText(h.log.String(), "Slack refuses SLACK_APP_TOKEN", "!"+fakeslack.AppToken)
	})
	timeline(t, "after an acknowledgement, a storm's reminder calls that person alone", func(h *harness) {
		h.withButtons()
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{Mention: "S012AB3CD"}} })
		all := h.cordoned(10, 0)
		h.pass(4 * time.Hour)
		stale := h.only("platform")
		if err := h.press(stale, message.Acknowledge); err != nil {
			h.Fatal(err)
		}
		all[0].emit(event.Reminder)
		h.pass(settled)
		if live := h.slack.FollowUps(stale)[0].Live(); !slices.Equal(slices.Compact(live), []string{"@" + onCall.ID}) {
			h.Errorf("the reminder calls %v", live)
		}

		each(all, (*incident).recover)
		h.pass(settled)
		h.cordoned(10, 0)
		h.pass(settled)
		if err := h.press(stale, message.Snooze); !errors.Is(err, errOver) {
			h.Errorf("a press on the storm before gave %v", err)
		}
	})
}

func TestAnAnswerSaysWhichUnpendGaveIt(t *testing.T) {
	ask := func(h *harness, text string, phrases ...string) {
		h.Helper()
		m := h.notifier.responder.Answer(sink.Command{Name: "/stuck", Text: text, TypedIn: func(string) bool { return true }})
		said := m.Headline.String()
		for _, block := range m.Blocks {
			said += "\n" + block.Line.String()
		}
		h.wantText(said, append(phrases, "!/unpend")...)
	}
	timeline(t, "it names its cluster and the command as it was typed", func(h *harness) {
		h.configure(func(c *config.Config) { c.Cluster = "staging" })
		ask(h, "", "No open incidents in all channels (cluster staging)")
		ask(h, "a b", "/stuck namespace/workload (cluster staging)")
		h.cordoned(30, 0)
		h.pass(settled)
		ask(h, "", "30 open incidents in all channels (clusters default, staging)", "narrow it with /stuck namespace/workload")
	})
	timeline(t, "a notifier alone does not claim to watch its own cluster", func(h *harness) {
		h.configure(func(c *config.Config) { c.Cluster, c.Role = "hub", config.RoleNotifier })
		ask(h, "", "No open incidents in all channels (the clusters that report to hub)")
		web := h.stuck("web")
		web.Incident.Cluster = "prod"
		web.open()
		h.pass(settled)
		ask(h, "billing", "No open incidents", "(the clusters that report to hub, such as prod)")
	})
}

func TestActingInSlackOverASocket(t *testing.T) {
	t.Parallel()
	h := realHarness(t)
	h.configure(func(c *config.Config) { c.Slack.AppToken = fakeslack.AppToken })
	h.startOn(bustest.New(t))
	web := h.stuck("web").to("shop").open()
	h.stuck("api").open()
	h.awaitHead("shop", "is stuck")
	h.awaitHead("platform", "is stuck")
	h.await("socket", func() bool { return h.slack.Sockets() > 0 })

	for _, c := range []struct {
		channel, line string
		want          []string
	}{
		{"shop", "/unpend", []string{"shop/web", "!shop/api"}},
		{"shop", "/unpend shop/api", []string{"No open incidents"}},
		{"platform", "/unpend", []string{"2 open incidents", "shop/web", "shop/api"}},
		{"platform", "/unpend shop/deployment/web", []string{"1 open incident", "!shop/api"}},
		{"platform", "/unpend billing", []string{"No open incidents"}},
		{"platform", "/stuck-prod what is this", []string{"/stuck-prod namespace/workload", "cluster default", "!/unpend"}},
		{"platform", "/unpend what is this", []string{"/unpend namespace/workload"}},
	} {
		answer, err := h.slack.Command(t.Context(), onCall, c.channel, c.line)
		if err != nil {
			t.Fatalf("%s: %v", c.line, err)
		}
		h.wantText(answer.PlainText(), c.want...)
	}

	stale := h.only("shop")
	if err := h.slack.Press(t.Context(), onCall, stale, "Acknowledge"); err != nil {
		t.Fatal(err)
	}
	h.awaitHead("shop", "Acknowledged by @"+onCall.ID)
	web.recover()
	h.awaitHead("shop", "Resolved")
	if err := h.slack.Press(t.Context(), onCall, stale, "snooze"); err != nil {
		t.Fatal(err)
	}
	h.await("word that the press came too late", func() bool {
		return slices.ContainsFunc(h.slack.Ephemeral("shop"), mentions("this alert is over"))
	})
}
