package notify

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/telemetry"
	"github.com/unpend/unpend/test/fakeslack"
)

func TestAWebhookThatAnswers2xxGetsEachMessageOnce(t *testing.T) {
	for body, status := range map[string]int{
		`{"ok":true}`: http.StatusOK, `{"success":true}`: http.StatusOK, `{"success":"queued"}`: http.StatusAccepted,
		"": http.StatusNoContent, "1": http.StatusOK,
	} {
		timeline(t, fmt.Sprint(status, " ", body), func(h *harness) {
			h.configure(func(c *config.Config) {
				c.Slack.Channel, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookAnswering("shop", status, body))
			})
			web := h.stuck("web").open()
			h.pass(time.Hour)
			web.recover()
			h.pass(time.Hour)
			h.wantText(h.heads("shop", 2)[1].Text, "is Ready")
			h.wantMetric(0, "unpend_deliveries_total", string(telemetry.Failed))
		})
	}
}

func TestAChannelThatRefusesTheAppIsNoFaultOfTheToken(t *testing.T) {
	for _, code := range []string{"no_permission", "access_denied", "app_access_restricted", "enterprise_is_restricted"} {
		timeline(t, code, func(h *harness) {
			h.slack.SetChannel(fakeslack.Channel{Name: "shop", Refusal: code})
			h.stuck("web").to("shop").open()
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(), "meant for #shop", code)
			h.wantMetric(1, "unpend_slack_auth_ok")
			h.wantText(h.log.String(), "!SLACK_BOT_TOKEN")
		})
	}
}

func TestAReplyIsSentThoughItsThreadCannotBeRead(t *testing.T) {
	timeline(t, "after an unknown result", func(h *harness) {
		h.slack.SetLimits(fakeslack.Limits{Rates: true, NoThreadReads: true})
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Status: http.StatusBadGateway})
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "is Ready")
		h.wantText(h.log.String(), "not_allowed_token_type", "!SLACK_BOT_TOKEN")
	})
}

func TestAnotherAppsMessageDelaysNothingAfterTheStoreIsLost(t *testing.T) {
	timeline(t, "the old alert is adopted and the new one is posted", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.slack.PostAsOtherApp("platform", "a deployment has finished", fakeslack.Metadata{})
		h.loseEverything()
		web.again("").open()
		h.stuck("api").open()
		h.pass(settled)
		h.wantText(h.heads("platform", 3)[2].Text, "shop/api is stuck")
		h.wantMetric(1, "unpend_deliveries_total", "adopted")
	})
}

func TestAScreenReaderReadsTheWholeAlert(t *testing.T) {
	timeline(t, "the headline comes first, on a line of its own", func(h *harness) {
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{Mention: "S012AB3CD"}} })
		h.stuck("web").open()
		h.pass(settled)
		alert := h.only("platform")
		first, rest, _ := strings.Cut(alert.Spoken(), "\n")
		if shown, _, _ := strings.Cut(alert.PlainText(), "\n"); first != shown {
			h.Errorf("the notification starts with %q, and the message with %q", first, shown)
		}
		h.wantText(rest, "3 pods stuck", "add this toleration", "kubectl -n shop patch deployment web", "!@S012AB3CD")
	})
}
