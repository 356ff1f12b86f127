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
	timeline(t, "admins get a copy once only they can fix it, and both threads end", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{{Channel: "#shop", Mention: "S012AB3CD", AdminChannel: "#admins"}}
			c.Slack.Links = []config.Link{{Title: "Runbook", URL: "https://wiki.example/{cause}?w={namespace}/{name}"}}
		})
		web := h.stuck("web").open()
		h.pass(settled)
		h.heads("admins", 0)
		for _, want := range []string{"@S012AB3CD", "https://wiki.example/taint?w=shop/web"} {
			if live := h.only("shop").Live(); !slices.Contains(live, want) {
				h.Errorf("the alert has %v, want %s", live, want)
			}
		}
		web.behindCordon().emit(event.Updated)
		h.pass(settled)
		h.wantText(h.only("admins").PlainText(), "Fix, verified: Uncordon pool-1", "kubectl uncordon")
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("shop"), "is Ready")
		h.wantReplies(h.only("admins"), "is Ready")
	})
	timeline(t, "a new cause reaches the channel that is routed for it", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{{Match: config.Match{Causes: []string{"resource"}}, Channel: "#admins"}}
		})
		web := h.stuck("web").open()
		h.pass(settled)
		web.runOutOf("cpu")
		h.pass(settled)
		h.wantReplies(h.only("platform"), "new reason")
		h.wantReplies(h.only("admins"))
	})
	timeline(t, "a webhook gets follow-ups as messages, and its URL is kept nowhere", func(h *harness) {
		address := h.slack.WebhookURL("shop")
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{{WebhookURLFile: "/etc/hooks/shop", WebhookURL: config.Secret(address)}}
		})
		h.slack.Inject(fakeslack.Fault{Method: fakeslack.Webhook, Reset: true})
		h.slack.Inject(fakeslack.Fault{Method: fakeslack.Webhook, Status: 429, RetryAfter: 5 * time.Second})
		web := h.stuck("web").open()
		h.pass(time.Minute)
		web.schedule().recover()
		h.pass(settled)
		h.wantText(transcript(h.heads("shop", 2)), "is stuck", "is Ready")
		h.stop()
		kept := h.log.String()
		for _, held := range h.bucket.values {
			kept += string(held.value)
		}
		h.wantText(kept, "/etc/hooks/shop", "!"+address[len(address)-12:])
	})
	timeline(t, "a dead webhook falls back to the default one", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookURL("platform"))
			c.Routes = []config.Route{{WebhookURLFile: "/etc/hooks/shop", WebhookURL: config.Secret(h.slack.WebhookURL("shop"))}}
		})
		h.slack.SetChannel(fakeslack.Channel{Name: "shop", Archived: true})
		h.stuck("web").open()
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "/etc/hooks/shop", "archived")
	})
}
