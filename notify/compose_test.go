package notify

import (
	"slices"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

func TestRoutes(t *testing.T) {
	timeline(t, "admins get a copy once only they can fix it, and both threads end", func(w *world) {
		w.configure(func(c *config.Config) {
			c.Routes = []config.Route{{Channel: "#shop", Mention: "S012AB3CD", AdminChannel: "#admins"}}
			c.Slack.Links = []config.Link{{Title: "Runbook", URL: "https://wiki.example/{cause}?w={namespace}/{name}"}}
		})
		web := w.stuck("web").open()
		w.pass(settled)
		w.heads("admins", 0)
		for _, want := range []string{"@S012AB3CD", "https://wiki.example/taint?w=shop/web"} {
			if live := w.only("shop").Live(); !slices.Contains(live, want) {
				w.Errorf("the alert has %v, want %s", live, want)
			}
		}
		web.behindCordon().emit(event.Updated)
		w.pass(settled)
		w.wantText(w.only("admins").PlainText(), "copy for the cluster's admins", "kubectl uncordon")
		web.recover()
		w.pass(settled)
		w.wantReplies(w.only("shop"), "is Ready")
		w.wantReplies(w.only("admins"), "is Ready")
	})
	timeline(t, "a new cause reaches the channel that is routed for it", func(w *world) {
		w.configure(func(c *config.Config) {
			c.Routes = []config.Route{{Match: config.Match{Causes: []string{"resource"}}, Channel: "#admins"}}
		})
		web := w.stuck("web").open()
		w.pass(settled)
		web.runOutOf("cpu")
		w.pass(settled)
		w.wantReplies(w.only("platform"), "new reason")
		w.wantReplies(w.only("admins"))
	})
	timeline(t, "a webhook gets follow-ups as messages, and its URL is kept nowhere", func(w *world) {
		address := w.slack.WebhookURL("shop")
		w.configure(func(c *config.Config) {
			c.Routes = []config.Route{{WebhookURLFile: "/etc/hooks/shop", WebhookURL: config.Secret(address)}}
		})
		w.slack.Inject(fakeslack.Fault{Method: fakeslack.Webhook, Reset: true})
		w.slack.Inject(fakeslack.Fault{Method: fakeslack.Webhook, Status: 429, RetryAfter: 5 * time.Second})
		web := w.stuck("web").open()
		w.pass(time.Minute)
		web.schedule().recover()
		w.pass(settled)
		w.wantText(transcript(w.heads("shop", 2)), "is stuck", "is Ready")
		w.stop()
		kept := w.log.String()
		for _, held := range w.bucket.values {
			kept += string(held.value)
		}
		w.wantText(kept, "/etc/hooks/shop", "!"+address[len(address)-12:])
	})
	timeline(t, "a dead webhook falls back to the default one", func(w *world) {
		w.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(w.slack.WebhookURL("platform"))
			c.Routes = []config.Route{{WebhookURLFile: "/etc/hooks/shop", WebhookURL: config.Secret(w.slack.WebhookURL("shop"))}}
		})
		w.slack.SetChannel(fakeslack.Channel{Name: "shop", Archived: true})
		w.stuck("web").open()
		w.pass(settled)
		w.wantText(w.only("platform").PlainText(), "/etc/hooks/shop", "archived")
	})
}
