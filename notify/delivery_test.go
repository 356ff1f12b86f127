package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/dispatch"
	"github.com/unpend/unpend/test/fakeslack"
)

const (
	postMethod = "chat.postMessage"
	editMethod = "chat.update"
)

func (h *harness) withoutStorms() {
	h.configure(func(c *config.Config) { c.Noise.Storm = config.Storm{Workloads: 1000} })
}

func TestAFailedPostIsNeitherLostNorRepeated(t *testing.T) {
	for name, fault := range map[string]fakeslack.Fault{
		"a 500":                            {Status: 500},
		"a 500 after storing":              {Status: 500, Stored: true},
		"internal_error after storing":     {Error: "internal_error", Stored: true},
		"an unheard-of code after storing": {Error: "new_trouble", Stored: true},
		"silence":                          {Hang: true},
		"silence after storing":            {Hang: true, Stored: true},
		"a reset after storing":            {Reset: true, Stored: true},
		"an empty object":                  {Body: "{}"},
		"a proxy's page after storing":     {Body: "<html>", Stored: true},
		"a post that shows late":           {Status: 502, Stored: true, VisibleAfter: 4 * time.Second},
		"a post that lands after time-out": {Delay: 18 * time.Second},
		"a 429 without Retry-After":        {Status: 429},
	} {
		timeline(t, name, func(h *harness) {
			fault.Method = postMethod
			h.slack.Inject(fault)
			web := h.stuck("web").open()
			h.pass(2 * time.Minute)
			h.slack.Inject(fault)
			web.emit(event.Reminder).recover()
			h.pass(2 * time.Minute)
			h.wantReplies(h.only("platform"), "still stuck", "is Ready")
			h.wantText(h.only("platform").Text, "Resolved")
		})
	}
}

func TestSearchingBeforePostingAgain(t *testing.T) {
	storedThenFailed := fakeslack.Fault{Method: postMethod, Status: 500, Stored: true}
	timeline(t, "it pages past other messages, at one call a minute", func(h *harness) {
		h.slack.SetLimits(fakeslack.Limits{ScarceHistory: true})
		h.slack.Inject(storedThenFailed)
		h.stuck("web").open()
		h.pass(15 * time.Second)
		for range 20 {
			h.slack.PostAsOtherApp("platform", "chatter", fakeslack.Metadata{})
		}
		h.pass(10 * time.Minute)
		h.heads("platform", 21)
		h.wantMetric(1, "unpend_deliveries_total", "alert", "found")
	})
	timeline(t, "another app's copy of our tag is not our message", func(h *harness) {
		h.slack.Inject(storedThenFailed)
		h.stuck("web").open()
		h.pass(15 * time.Second)
		ours := h.only("platform")
		h.slack.Delete(ours)
		h.slack.PostAsOtherApp("platform", "a copy", ours.Metadata)
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "is stuck")
	})
	timeline(t, "an empty answer to the search is not an empty channel", func(h *harness) {
		h.slack.Inject(storedThenFailed)
		h.slack.Inject(fakeslack.Fault{Method: "conversations.history", Body: "{}", Times: 4})
		h.stuck("web").open()
		h.pass(3 * time.Minute)
		h.only("platform")
	})
	timeline(t, "without the history scope a duplicate is preferred to a loss", func(h *harness) {
		h.slack.SetToken(fakeslack.BotToken, "chat:write")
		h.slack.Inject(storedThenFailed)
		h.stuck("web").open()
		h.pass(settled)
		h.heads("platform", 2)
		h.wantText(h.log.String(), "cannot look for earlier messages")
		h.wantMetric(1, "unpend_slack_auth_ok")
	})
	timeline(t, "a search that keeps failing holds the alert for minutes, not for ever", func(h *harness) {
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 500})
		h.slack.Inject(fakeslack.Fault{Method: "conversations.history", Status: 500, Times: fakeslack.Forever})
		h.stuck("web").open()
		h.pass(dispatch.MaxSearchOutage)
		h.heads("platform", 0)
		h.pass(2 * time.Minute)
		h.only("platform")
	})
}

func TestPacing(t *testing.T) {
	timeline(t, "a burst stays within Slack's limits", func(h *harness) {
		h.withoutStorms()
		var all []*incident
		for i := range 100 {
			channel := fmt.Sprintf("team-%d", i%20)
			h.slack.SetChannel(fakeslack.Channel{Name: channel})
			all = append(all, h.stuck(fmt.Sprintf("svc-%d", i)).to(channel).open())
		}
		h.pass(time.Minute)
		for _, each := range all {
			each.recover()
		}
		h.pass(6 * time.Minute)
		h.wantMetric(400, "unpend_deliveries_total", "sent")
		h.wantMetric(0, "unpend_deliveries_total", "failed")
	})
	timeline(t, "Retry-After holds back that method in every channel, and no other method", func(h *harness) {
		h.withoutStorms()
		old := h.stuck("old").open()
		h.pass(settled)
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 429, RetryAfter: 90 * time.Second})
		h.stuck("web").open()
		h.pass(time.Second)
		h.stuck("api").to("shop").open()
		old.count(1, 2)
		h.pass(88 * time.Second)
		if posts := len(h.slack.Calls(postMethod)); posts != 3 {
			h.Errorf("%d posts were tried, want the old alert, its Details and one more", posts)
		}
		h.wantText(h.only("platform").PlainText(), "1 of 3 Ready")
		h.pass(3 * time.Second)
		h.heads("platform", 2)
		h.only("shop")
		h.wantMetric(1, "unpend_delivery_retries_total", "rate_limited")
	})
	timeline(t, "queued edits fold into the newest, and a new alert passes them", func(h *harness) {
		h.withoutStorms()
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.Inject(fakeslack.Fault{Method: editMethod, Status: 429, RetryAfter: time.Minute})
		for ready := range 30 {
			web.count(ready+1, 1)
			h.pass(time.Second)
		}
		h.stuck("api").open()
		h.pass(time.Second)
		h.heads("platform", 2)
		h.pass(time.Minute)
		head := h.heads("platform", 2)[0]
		if h.wantText(head.PlainText(), "30 of 31 Ready"); head.Edits != 1 {
			h.Errorf("%d edits, want 1", head.Edits)
		}
	})
	timeline(t, "an edit that lands after its time-out does not undo a later one", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.Inject(fakeslack.Fault{Method: editMethod, Delay: 19 * time.Second})
		web.schedule()
		h.pass(time.Second)
		web.recover()
		h.pass(time.Minute)
		h.wantText(h.only("platform").Text, "Resolved")
	})
	timeline(t, "a new alert goes before an older reply and edit", func(h *harness) {
		h.withoutStorms()
		web := h.stuck("web").open()
		h.pass(settled)
		web.recover()
		h.stuck("api").open()
		h.pass(settled)
		calls := h.slack.Calls(postMethod, editMethod)
		h.wantText(calls[2].Args.Get("text"), "shop/api is stuck")
	})
}

func TestBrokenThings(t *testing.T) {
	for why, channel := range map[string]fakeslack.Channel{
		"does not exist":             {Name: "elsewhere"},
		"bot is not in that channel": {Name: "team", WithoutBot: true},
		"is archived":                {Name: "team", Archived: true},
		"private and lacks the bot":  {Name: "team", Private: true, WithoutBot: true},
	} {
		timeline(t, "the default channel is told: "+why, func(h *harness) {
			h.slack.SetChannel(channel)
			web := h.stuck("web").to("#team").open()
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(), "meant for #team", why)
			web.recover()
			h.pass(settled)
			h.wantReplies(h.only("platform"), "is Ready")
		})
	}
	timeline(t, "a private channel is reached by its name", func(h *harness) {
		h.slack.SetChannel(fakeslack.Channel{Name: "secret", Private: true})
		h.stuck("web").to("secret").open()
		h.pass(settled)
		h.only("secret")
	})
	timeline(t, "a channel archived meanwhile sends the ending to the default one", func(h *harness) {
		web := h.stuck("web").to("shop").open()
		h.pass(settled)
		h.slack.SetChannel(fakeslack.Channel{Name: "shop", Archived: true})
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "is Ready")
	})
	timeline(t, "with the default broken too, the alert goes to whichever is repaired", func(h *harness) {
		h.slack.SetChannel(fakeslack.Channel{Name: "platform", WithoutBot: true})
		h.stuck("web").to("team").open()
		h.pass(10 * time.Minute)
		h.slack.SetChannel(fakeslack.Channel{Name: "team"})
		h.pass(2 * time.Minute)
		h.wantText(h.only("team").PlainText(), "!meant for")
	})
	timeline(t, "a channel that hangs holds up no other", func(h *harness) {
		h.slack.Inject(fakeslack.Fault{Channel: "shop", Hang: true, Times: fakeslack.Forever})
		h.stuck("api").to("shop").open()
		h.pass(time.Second)
		h.stuck("web").open()
		h.pass(15 * time.Second)
		h.only("platform")
	})
	timeline(t, "a revoked token keeps alerts waiting until a new one comes", func(h *harness) {
		h.wantMetric(1, "unpend_slack_auth_ok")
		h.slack.Revoke(fakeslack.BotToken)
		h.stuck("web").open()
		h.pass(time.Hour + 15*time.Second)
		h.wantMetric(0, "unpend_slack_auth_ok")
		h.wantMetric(3600, "unpend_delivery_queue_age_seconds")
		h.wantText(h.log.String(), "level=ERROR", "token_revoked", "!"+fakeslack.BotToken)

		h.slack.SetToken("xoxb-new", "chat:write")
		h.configure(func(c *config.Config) { c.Slack.BotToken = "xoxb-new" })
		h.pass(time.Minute)
		h.only("platform")
		h.wantMetric(1, "unpend_slack_auth_ok")
	})
	timeline(t, "refused blocks go out as text", func(h *harness) {
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "invalid_blocks"})
		web := h.stuck("web").open()
		h.pass(settled)
		h.wantText(h.only("platform").Text, "kubectl -n shop patch deployment web")
		h.wantMetric(1, "unpend_deliveries_total", "sent_as_text")
		web.recover()
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "Resolved", "!kubectl")
	})
	timeline(t, "a refused tag does not cost the alert", func(h *harness) {
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "metadata_must_be_sent_from_app"})
		h.stuck("web").open()
		h.pass(settled)
		h.wantText(string(h.only("platform").Blocks), "rich_text")
	})
	timeline(t, "after the alert is deleted, follow-ups land in the channel, once each", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.Delete(h.only("platform"))
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 500, Stored: true})
		web.emit(event.Reminder).recover()
		h.pass(2 * time.Minute)
		h.wantText(transcript(h.heads("platform", 2)), "shop/web is still stuck", "shop/web is Ready")
		h.wantMetric(0, "unpend_delivery_queue_age_seconds")
	})
	timeline(t, "a locked thread's reply goes to the channel", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "restricted_action_thread_locked"})
		web.recover()
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "is Ready")
	})
}
