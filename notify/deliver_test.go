package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

const (
	postMethod = "chat.postMessage"
	editMethod = "chat.update"
)

func (w *world) withoutStorms() {
	w.configure(func(c *config.Config) { c.Noise.Storm = config.Storm{Workloads: 1000} })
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
		timeline(t, name, func(w *world) {
			fault.Method = postMethod
			w.slack.Inject(fault)
			web := w.stuck("web").open()
			w.pass(2 * time.Minute)
			w.slack.Inject(fault)
			web.emit(event.Reminder).recover()
			w.pass(2 * time.Minute)
			w.wantReplies(w.only("platform"), "still stuck", "is Ready")
			w.wantText(w.only("platform").Text, "Resolved")
		})
	}
}

func TestLookingBeforePostingAgain(t *testing.T) {
	storedThenFailed := fakeslack.Fault{Method: postMethod, Status: 500, Stored: true}
	timeline(t, "it pages past other messages, at one call a minute", func(w *world) {
		w.slack.SetLimits(fakeslack.Limits{ScarceHistory: true})
		w.slack.Inject(storedThenFailed)
		w.stuck("web").open()
		w.pass(15 * time.Second)
		for range 20 {
			w.slack.PostAsOtherApp("platform", "chatter", fakeslack.Metadata{})
		}
		w.pass(10 * time.Minute)
		w.heads("platform", 21)
		w.wantMetric(1, "unpend_deliveries_total", "alert", "found")
	})
	timeline(t, "another app's copy of our tag is not our message", func(w *world) {
		w.slack.Inject(storedThenFailed)
		w.stuck("web").open()
		w.pass(15 * time.Second)
		ours := w.only("platform")
		w.slack.Delete(ours)
		w.slack.PostAsOtherApp("platform", "a copy", ours.Metadata)
		w.pass(settled)
		w.wantText(w.heads("platform", 2)[1].Text, "is stuck")
	})
	timeline(t, "an empty answer to the look is not an empty channel", func(w *world) {
		w.slack.Inject(storedThenFailed)
		w.slack.Inject(fakeslack.Fault{Method: "conversations.history", Body: "{}", Times: 4})
		w.stuck("web").open()
		w.pass(3 * time.Minute)
		w.only("platform")
	})
	timeline(t, "without the history scope a duplicate is preferred to a loss", func(w *world) {
		w.slack.SetToken(fakeslack.BotToken, "chat:write")
		w.slack.Inject(storedThenFailed)
		w.stuck("web").open()
		w.pass(settled)
		w.heads("platform", 2)
		w.wantText(w.log.String(), "cannot look for earlier messages")
		w.wantMetric(1, "unpend_slack_auth_ok")
	})
	timeline(t, "a look that keeps failing holds the alert for minutes, not for ever", func(w *world) {
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 500})
		w.slack.Inject(fakeslack.Fault{Method: "conversations.history", Status: 500, Times: fakeslack.Forever})
		w.stuck("web").open()
		w.pass(lookPatience)
		w.heads("platform", 0)
		w.pass(2 * time.Minute)
		w.only("platform")
	})
}

func TestPacing(t *testing.T) {
	timeline(t, "a burst stays within Slack's limits", func(w *world) {
		w.withoutStorms()
		var all []*incident
		for i := range 100 {
			channel := fmt.Sprintf("team-%d", i%20)
			w.slack.SetChannel(fakeslack.Channel{Name: channel})
			all = append(all, w.stuck(fmt.Sprintf("svc-%d", i)).to(channel).open())
		}
		w.pass(time.Minute)
		for _, each := range all {
			each.recover()
		}
		w.pass(6 * time.Minute)
		w.wantMetric(300, "unpend_deliveries_total", "sent")
		w.wantMetric(0, "unpend_deliveries_total", "failed")
	})
	timeline(t, "Retry-After holds back that method in every channel, and no other method", func(w *world) {
		w.withoutStorms()
		old := w.stuck("old").open()
		w.pass(settled)
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 429, RetryAfter: 90 * time.Second})
		w.stuck("web").open()
		w.pass(time.Second)
		w.stuck("api").to("shop").open()
		old.count(1, 2)
		w.pass(88 * time.Second)
		if posts := len(w.slack.Calls(postMethod)); posts != 2 {
			w.Errorf("%d posts were tried, want 2", posts)
		}
		w.wantText(w.only("platform").PlainText(), "1 of 3 Ready")
		w.pass(3 * time.Second)
		w.heads("platform", 2)
		w.only("shop")
		w.wantMetric(1, "unpend_delivery_retries_total", "rate_limited")
	})
	timeline(t, "queued edits fold into the newest, and a new alert passes them", func(w *world) {
		w.withoutStorms()
		web := w.stuck("web").open()
		w.pass(settled)
		w.slack.Inject(fakeslack.Fault{Method: editMethod, Status: 429, RetryAfter: time.Minute})
		for ready := range 30 {
			web.count(ready+1, 1)
			w.pass(time.Second)
		}
		w.stuck("api").open()
		w.pass(time.Second)
		w.heads("platform", 2)
		w.pass(time.Minute)
		head := w.heads("platform", 2)[0]
		if w.wantText(head.PlainText(), "30 of 31 Ready"); head.Edits != 1 {
			w.Errorf("%d edits, want 1", head.Edits)
		}
	})
	timeline(t, "an edit that lands after its time-out does not undo a later one", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		w.slack.Inject(fakeslack.Fault{Method: editMethod, Delay: 19 * time.Second})
		web.schedule()
		w.pass(time.Second)
		web.recover()
		w.pass(time.Minute)
		w.wantText(w.only("platform").Text, "Resolved")
	})
	timeline(t, "a new alert goes before an older reply and edit", func(w *world) {
		w.withoutStorms()
		web := w.stuck("web").open()
		w.pass(settled)
		web.recover()
		w.stuck("api").open()
		w.pass(settled)
		calls := w.slack.Calls(postMethod, editMethod)
		w.wantText(calls[1].Args.Get("text"), "shop/api is stuck")
	})
}

func TestBrokenThings(t *testing.T) {
	for why, channel := range map[string]fakeslack.Channel{
		"does not exist":             {Name: "elsewhere"},
		"bot is not in that channel": {Name: "team", WithoutBot: true},
		"is archived":                {Name: "team", Archived: true},
		"private and lacks the bot":  {Name: "team", Private: true, WithoutBot: true},
	} {
		timeline(t, "the default channel is told: "+why, func(w *world) {
			w.slack.SetChannel(channel)
			web := w.stuck("web").to("#team").open()
			w.pass(settled)
			w.wantText(w.only("platform").PlainText(), "meant for #team", why)
			web.recover()
			w.pass(settled)
			w.wantReplies(w.only("platform"), "is Ready")
		})
	}
	timeline(t, "a private channel is reached by its name", func(w *world) {
		w.slack.SetChannel(fakeslack.Channel{Name: "secret", Private: true})
		w.stuck("web").to("secret").open()
		w.pass(settled)
		w.only("secret")
	})
	timeline(t, "a channel archived meanwhile sends the ending to the default one", func(w *world) {
		web := w.stuck("web").to("shop").open()
		w.pass(settled)
		w.slack.SetChannel(fakeslack.Channel{Name: "shop", Archived: true})
		web.recover()
		w.pass(settled)
		w.wantReplies(w.only("platform"), "is Ready")
	})
	timeline(t, "with the default broken too, the alert goes to whichever is mended", func(w *world) {
		w.slack.SetChannel(fakeslack.Channel{Name: "platform", WithoutBot: true})
		w.stuck("web").to("team").open()
		w.pass(10 * time.Minute)
		w.slack.SetChannel(fakeslack.Channel{Name: "team"})
		w.pass(2 * time.Minute)
		w.wantText(w.only("team").PlainText(), "!meant for")
	})
	timeline(t, "a channel that hangs holds up no other", func(w *world) {
		w.slack.Inject(fakeslack.Fault{Channel: "shop", Hang: true, Times: fakeslack.Forever})
		w.stuck("api").to("shop").open()
		w.pass(time.Second)
		w.stuck("web").open()
		w.pass(15 * time.Second)
		w.only("platform")
	})
	timeline(t, "a revoked token keeps alerts waiting until a new one comes", func(w *world) {
		w.wantMetric(1, "unpend_slack_auth_ok")
		w.slack.Revoke(fakeslack.BotToken)
		w.stuck("web").open()
		w.pass(time.Hour + 15*time.Second)
		w.wantMetric(0, "unpend_slack_auth_ok")
		w.wantMetric(3600, "unpend_delivery_queue_age_seconds")
		w.wantText(w.log.String(), "level=ERROR", "token_revoked", "!"+fakeslack.BotToken)

		w.slack.SetToken("xoxb-new", "chat:write")
		w.configure(func(c *config.Config) { c.Slack.BotToken = "xoxb-new" })
		w.pass(time.Minute)
		w.only("platform")
		w.wantMetric(1, "unpend_slack_auth_ok")
	})
	timeline(t, "refused blocks go out as text", func(w *world) {
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "invalid_blocks"})
		web := w.stuck("web").open()
		w.pass(settled)
		w.wantText(w.only("platform").Text, "kubectl -n shop patch deployment web")
		w.wantMetric(1, "unpend_deliveries_total", "sent_as_text")
		web.recover()
		w.pass(settled)
		w.wantText(w.only("platform").PlainText(), "Resolved", "!kubectl")
	})
	timeline(t, "a refused tag does not cost the alert", func(w *world) {
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "metadata_must_be_sent_from_app"})
		w.stuck("web").open()
		w.pass(settled)
		w.wantText(string(w.only("platform").Blocks), "rich_text")
	})
	timeline(t, "after the alert is deleted, follow-ups land in the channel, once each", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		w.slack.Delete(w.only("platform"))
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Status: 500, Stored: true})
		web.emit(event.Reminder).recover()
		w.pass(2 * time.Minute)
		w.wantText(transcript(w.heads("platform", 2)), "shop/web is still stuck", "shop/web is Ready")
		w.wantMetric(0, "unpend_delivery_queue_age_seconds")
	})
	timeline(t, "a locked thread's reply goes to the channel", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		w.slack.Inject(fakeslack.Fault{Method: postMethod, Error: "restricted_action_thread_locked"})
		web.recover()
		w.pass(settled)
		w.wantText(w.heads("platform", 2)[1].Text, "is Ready")
	})
}
