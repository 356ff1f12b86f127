package notify

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

func TestLifeOfAnIncident(t *testing.T) {
	timeline(t, "an alert waits out the storm window, and recovery is a reply and an edit", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(14 * time.Second)
		h.heads("platform", 0)
		h.pass(time.Second)
		h.wantText(h.only("platform").PlainText(), "shop/web is stuck", "tolerations", "kubectl -n shop patch")
		h.wantMetric(75, "unpend_time_to_alert_seconds")

		h.pass(3 * time.Minute)
		web.Incident.FixedBy = []string{"a toleration was added"}
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "is Ready after 4m 15s\nFixed by: a toleration was added")
		h.wantText(h.only("platform").PlainText(), "Resolved", "!kubectl")
		h.wantMetric(4, "unpend_deliveries_total", "slack", "sent")
		h.wantMetric(0, "unpend_delivery_queue_age_seconds")
	})
	timeline(t, "counts, scheduling and a relapse are edits", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		for _, step := range []struct {
			do   func() *incident
			want string
		}{
			{func() *incident { return web.count(2, 1) }, "2 of 3 Ready"},
			{web.schedule, "is starting"},
			{func() *incident { return web.count(0, 3) }, "is stuck"},
		} {
			step.do()
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(), step.want)
		}
		h.wantReplies(h.only("platform"))
	})
	timeline(t, "a new cause, a reminder and a stall are replies, in order", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		web.runOutOf("cpu").emit(event.Reminder).schedule().stall().recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"),
			"new reason: no node has enough cpu", "still stuck after 1m 30s", "ImagePullBackOff", "is Ready")
	})
	timeline(t, "removal is not a recovery", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		web.Incident.Ending = "scaled to zero"
		web.end(event.OutcomeRemoved)
		h.pass(settled)
		h.wantReplies(h.only("platform"), "was scaled to zero")
		h.wantText(transcript(h.slack.News()), "!Ready", "!Resolved", "!check_mark")
	})
	timeline(t, "people hear nothing of an incident that never opened", func(h *harness) {
		h.stuck("web").emit(event.Classified).recover()
		h.pass(settled)
		h.heads("platform", 0)
		h.wantSuppressed(2, telemetry.NotOpened)
	})
	timeline(t, "a cause that changes within the window needs no reply", func(h *harness) {
		h.stuck("web").open().runOutOf("cpu")
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "enough cpu")
		h.wantReplies(h.only("platform"))
		h.wantSuppressed(1, telemetry.FoldedIntoAlert)
	})
	timeline(t, "what began and ended while we were down is told, and calls nobody", func(h *harness) {
		h.stop()
		web := h.stuck("web")
		web.Routing.Mention = "S012AB3CD"
		web.open().recover()
		h.pass(3 * time.Hour)
		h.start()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "is Ready")
		if live := h.only("platform").Live(); len(live) > 0 {
			h.Errorf("a resolved alert calls %v", live)
		}
	})
	timeline(t, "the same workload in two clusters is two incidents", func(h *harness) {
		for _, cluster := range []string{"eu", "us"} {
			web := h.stuck("web")
			web.Incident.Cluster = cluster
			web.open()
		}
		h.pass(settled)
		h.wantText(transcript(h.heads("platform", 2)), "Deployment in eu", "Deployment in us")
	})
	timeline(t, "without credentials the terminal gets the alert and its follow-up", func(h *harness) {
		h.configure(func(c *config.Config) { c.Slack.BotToken = "" })
		web := h.stuck("web").open()
		h.pass(settled)
		web.schedule().recover()
		h.pass(settled)
		h.wantText(h.terminal.String(), "is stuck", "tolerations", "is Ready", "!starting", "!\x1b")
		h.wantSuppressed(1, telemetry.CannotEdit)
		h.heads("platform", 0)
	})
}

func TestStorageIsBounded(t *testing.T) {
	timeline(t, "a finished record goes away, and its events do not bring it back", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		web.recover()
		for _, wait := range []time.Duration{settled, 26 * time.Hour} {
			h.pass(wait)
			h.stream.redeliver(3)
			h.pass(settled)
			h.wantReplies(h.only("platform"), "is Ready")
		}
		h.wantSuppressed(4, telemetry.AlreadyHandled)
		if keys := h.bucket.keys(); !slices.Equal(keys, []string{state.OriginKey}) {
			h.Errorf("the bucket holds %v", keys)
		}
		h.stuck("web").open()
		h.pass(settled)
		h.heads("platform", 2)
	})
	timeline(t, "a long outage drops old replies but never the ending, and a week ends the waiting", func(h *harness) {
		web, api := h.stuck("web").open(), h.stuck("api").open()
		h.pass(settled)
		restore := h.slack.Revoke(h.settings.Load().Slack.BotToken.Reveal())
		api.recover()
		h.pass(settled)
		h.stop()
		h.pass(state.KeepUndelivered)
		h.start()
		h.pass(settled)
		h.wantSuppressed(1, telemetry.Expired)

		for range state.MaxReplies + 4 {
			web.emit(event.Reminder)
		}
		web.recover()
		h.pass(settled)
		restore()
		h.pass(5 * time.Minute)
		h.wantSuppressed(5, telemetry.QueueFull)
		head := h.heads("platform", 2)[slices.IndexFunc(h.slack.News(), mentions("shop/web"))]
		h.wantReplies(head, append(strings.Fields(strings.Repeat("still ", state.MaxReplies-1)), "is Ready")...)
	})
	timeline(t, "two thousand open incidents cost the store nothing while nothing happens", func(h *harness) {
		h.cordoned(2000, 0)
		h.pass(settled)
		h.wantText(h.only("platform").Text, "2000 workloads")
		calls, listings := h.bucket.usage()
		h.pass(30 * time.Minute)
		if laterCalls, laterListings := h.bucket.usage(); laterCalls != calls || laterListings > listings+1 {
			h.Errorf("an idle half hour took %d calls and %d listings", laterCalls-calls, laterListings-listings)
		}
	})
}
