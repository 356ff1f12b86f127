package notify

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

func TestLifeOfAnIncident(t *testing.T) {
	timeline(t, "an alert waits out the storm window, and recovery is a reply and an edit", func(w *world) {
		web := w.stuck("web").open()
		w.pass(14 * time.Second)
		w.heads("platform", 0)
		w.pass(time.Second)
		w.wantText(w.only("platform").PlainText(), "Deployment shop/web is stuck", "tolerations", "kubectl -n shop patch")
		w.wantMetric(75, "unpend_time_to_alert_seconds")

		w.pass(3 * time.Minute)
		web.Incident.FixedBy = []string{"a toleration was added"}
		web.recover()
		w.pass(settled)
		w.wantReplies(w.only("platform"), "is Ready after 4m 15s\nFixed by: a toleration was added")
		w.wantText(w.only("platform").PlainText(), "Resolved", "!kubectl")
		w.wantMetric(3, "unpend_deliveries_total", "slack", "sent")
		w.wantMetric(0, "unpend_delivery_queue_age_seconds")
	})
	timeline(t, "counts, scheduling and a relapse are edits", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		for _, step := range []struct {
			do   func() *incident
			want string
		}{
			{func() *incident { return web.count(2, 1) }, "1 pod stuck, 2 of 3 Ready"},
			{web.schedule, "is starting"},
			{func() *incident { return web.count(0, 3) }, "is stuck"},
		} {
			step.do()
			w.pass(settled)
			w.wantText(w.only("platform").PlainText(), step.want)
		}
		w.wantReplies(w.only("platform"))
	})
	timeline(t, "a new cause, a reminder and a stall are replies, in order", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		web.runOutOf("cpu").emit(event.Reminder).schedule().stall().recover()
		w.pass(settled)
		w.wantReplies(w.only("platform"), "new reason: no node has enough cpu", "still stuck after 1m 30s", "ImagePullBackOff", "is Ready")
	})
	timeline(t, "removal is not a recovery", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		web.Incident.Ending = "scaled to zero"
		web.end(event.OutcomeRemoved)
		w.pass(settled)
		w.wantReplies(w.only("platform"), "was scaled to zero")
		w.wantText(transcript(w.slack.All()), "!Ready", "!Resolved", "!check_mark")
	})
	timeline(t, "people hear nothing of an incident that never opened", func(w *world) {
		w.stuck("web").emit(event.Classified).recover()
		w.pass(settled)
		w.heads("platform", 0)
		w.wantSuppressed(2, notOpened)
	})
	timeline(t, "a cause that changes within the window needs no reply", func(w *world) {
		w.stuck("web").open().runOutOf("cpu")
		w.pass(settled)
		w.wantText(w.only("platform").PlainText(), "enough cpu")
		w.wantReplies(w.only("platform"))
		w.wantSuppressed(1, foldedIntoAlert)
	})
	timeline(t, "what began and ended while we were down is told, and calls nobody", func(w *world) {
		w.stop()
		web := w.stuck("web")
		web.Routing.Mention = "S012AB3CD"
		web.open().recover()
		w.pass(3 * time.Hour)
		w.start()
		w.pass(settled)
		w.wantReplies(w.only("platform"), "is Ready")
		if live := w.only("platform").Live(); len(live) > 0 {
			w.Errorf("a resolved alert calls %v", live)
		}
	})
	timeline(t, "the same workload in two clusters is two incidents", func(w *world) {
		for _, cluster := range []string{"eu", "us"} {
			web := w.stuck("web")
			web.Incident.Cluster = cluster
			web.open()
		}
		w.pass(settled)
		w.wantText(transcript(w.heads("platform", 2)), "shop/web in eu", "shop/web in us")
	})
	timeline(t, "without credentials the terminal gets the alert and its follow-up", func(w *world) {
		w.configure(func(c *config.Config) { c.Slack.BotToken = "" })
		web := w.stuck("web").open()
		w.pass(settled)
		web.schedule().recover()
		w.pass(settled)
		w.wantText(w.terminal.String(), "is stuck", "tolerations", "is Ready", "!starting", "!\x1b")
		w.wantSuppressed(1, cannotEdit)
		w.heads("platform", 0)
	})
}

func TestStorageIsBounded(t *testing.T) {
	timeline(t, "a finished record goes away, and its events do not bring it back", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		web.recover()
		for _, wait := range []time.Duration{settled, 26 * time.Hour} {
			w.pass(wait)
			w.stream.redeliver(3)
			w.pass(settled)
			w.wantReplies(w.only("platform"), "is Ready")
		}
		w.wantSuppressed(4, alreadyHandled)
		if keys := w.bucket.keys(); !slices.Equal(keys, []string{originKey}) {
			w.Errorf("the bucket holds %v", keys)
		}
		w.stuck("web").open()
		w.pass(settled)
		w.heads("platform", 2)
	})
	timeline(t, "a long outage drops old replies but never the ending, and a week ends the waiting", func(w *world) {
		web, api := w.stuck("web").open(), w.stuck("api").open()
		w.pass(settled)
		restore := w.slack.Revoke(w.settings.Load().Slack.BotToken.Reveal())
		api.recover()
		w.pass(settled)
		w.stop()
		w.pass(keepUndelivered)
		w.start()
		w.pass(settled)
		w.wantSuppressed(1, expired)

		for range maxReplies + 4 {
			web.emit(event.Reminder)
		}
		web.recover()
		w.pass(settled)
		restore()
		w.pass(5 * time.Minute)
		w.wantSuppressed(5, queueFull)
		head := w.heads("platform", 2)[slices.IndexFunc(w.slack.All(), mentions("shop/web"))]
		w.wantReplies(head, append(strings.Fields(strings.Repeat("still ", maxReplies-1)), "is Ready")...)
	})
	timeline(t, "two thousand open incidents cost the store nothing while nothing happens", func(w *world) {
		w.cordoned(2000, 0)
		w.pass(settled)
		w.wantText(w.only("platform").Text, "2000 workloads")
		calls, listings := w.bucket.usage()
		w.pass(30 * time.Minute)
		if laterCalls, laterListings := w.bucket.usage(); laterCalls != calls || laterListings > listings+1 {
			w.Errorf("an idle half hour took %d calls and %d listings", laterCalls-calls, laterListings-listings)
		}
	})
}
