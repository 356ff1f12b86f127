package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/telemetry"
)

func (h *harness) loseEverything() {
	h.stop()
	h.bucket.wipe()
	h.stream.wipe()
	h.start()
}

func TestAfterTheStoreIsLost(t *testing.T) {
	for name, idSuffix := range map[string]string{"by its incident": "", "by its workload": "-new"} {
		timeline(t, "an open message is adopted "+name, func(h *harness) {
			web := h.stuck("web").open()
			h.pass(settled)
			web.emit(event.Reminder)
			h.pass(settled)
			for range 2 {
				h.loseEverything()
				web = web.again(idSuffix).open()
				h.pass(settled)
			}
			web.emit(event.Reminder).recover()
			h.pass(settled)
			h.wantReplies(h.only("platform"), "still stuck", "still stuck", "is Ready")
			h.wantMetric(1, "unpend_deliveries_total", "adopted")
		})
	}
	timeline(t, "it works when the store goes while we run", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.bucket.wipe()
		h.stream.wipe()
		web.again("").open().recover()
		h.pass(time.Minute)
		h.wantReplies(h.only("platform"), "is Ready")
	})
	timeline(t, "a closed message is not adopted for the workload's next incident", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		web.recover()
		h.pass(settled)
		h.loseEverything()
		h.stuck("web").open()
		h.pass(settled)
		h.heads("platform", 2)
	})
	timeline(t, "a message far up the channel gets a reply, so that the new incident is noticed", func(h *harness) {
		h.stuck("web").open()
		h.pass(25 * time.Hour)
		h.loseEverything()
		h.stuck("web").open()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "still stuck")
	})
	timeline(t, "a storm and a message that fell back are adopted too", func(h *harness) {
		all := append(h.cordoned(12, 0), h.stuck("web").to("nowhere").open())
		h.pass(settled)
		h.loseEverything()
		all = all[9:]
		for i := range all {
			all[i] = all[i].again("-new").open()
		}
		h.pass(settled)
		each(all, (*incident).recover)
		h.pass(settled)
		for _, head := range h.heads("platform", 2) {
			if mentions("shop/web")(head) {
				h.wantReplies(head, "Resolved")
				continue
			}
			// Nine of the storm's twelve did not rejoin.
			h.wantReplies(head, "were not checked")
			h.wantText(head.Text, ":white_circle:", "3 Ready", "!Resolved")
		}
	})
	timeline(t, "a storm that was left open long ago takes no workload that got stuck since", func(h *harness) {
		h.cordoned(12, 0)
		h.pass(10 * 24 * time.Hour)
		h.loseEverything()
		h.stuck("web").behindCordon().open()
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "shop/web is stuck")
	})
	timeline(t, "an old storm gets back its own members, however late, and a reply but no newcomer", func(h *harness) {
		all := h.cordoned(12, 0)
		h.pass(2 * 24 * time.Hour)
		h.loseEverything()
		h.stuck("web").behindCordon().open()
		for _, one := range all[:2] {
			one.again("").open()
			h.pass(settled)
		}
		h.stuck("api").behindCordon().open()
		h.pass(settled)
		heads := h.heads("platform", 3)
		h.wantText(heads[0].PlainText(), "svc-0000", "svc-0001", "!shop/web", "!shop/api")
		h.wantReplies(heads[0], "still stuck")
	})
	timeline(t, "a workload that opens hours after a storm's adoption gets its own alert", func(h *harness) {
		muted, all := h.stuck("muted").behindCordon(), h.cordoned(12, 0)
		h.pass(2 * time.Hour)
		h.loseEverything()
		all[0].again("").open()
		h.pass(6 * time.Hour)
		muted.open()
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "shop/muted is stuck")
	})
	timeline(t, "the messages of another cluster of the same name are not adopted", func(h *harness) {
		open := func(clusterID string) {
			h.stuck("web").inCluster(clusterID).open()
			for i := range 10 {
				h.stuck(fmt.Sprint("svc-", i)).behindCordon().inCluster(clusterID).open()
			}
			h.pass(settled)
		}
		open("theirs")
		h.loseEverything()
		open(ourClusterID)
		h.heads("platform", 4)
	})
	timeline(t, "two open storms of one obstacle each get back their own", func(h *harness) {
		older := h.cordoned(10, 0)
		h.pass(2 * time.Hour)
		newer := h.cordoned(11, 0)
		h.pass(settled)
		h.loseEverything()
		for _, one := range append(newer, older...) {
			one.again("").open()
		}
		h.pass(settled)
		heads := h.heads("platform", 2)
		h.wantText(heads[0].PlainText(), "10 stuck")
		h.wantText(heads[1].PlainText(), "11 stuck")
	})
	timeline(t, "a replay of the stream repeats nothing", func(h *harness) {
		over, open := h.stuck("over").open(), h.stuck("open").open()
		storm := h.cordoned(12, 0)
		h.pass(settled)
		each(append(storm, over), (*incident).recover)
		open.emit(event.Reminder)
		h.pass(time.Hour)
		before := len(h.slack.News())
		h.stop()
		h.bucket.wipe()
		h.stream.redeliver(1000)
		h.start()
		h.pass(5 * time.Minute)
		if all := h.slack.News(); len(all) != before {
			h.Errorf("had %d messages, and now:\n%s", before, transcript(all))
		}
		h.wantSuppressed(12, telemetry.StartNotHeard)
	})
	timeline(t, "an ending alone closes its own message, and starts none", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		h.stop()
		api := h.stuck("api").open()
		h.loseEverything()
		web.recover()
		api.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "shop/web is Ready")
		h.wantSuppressed(1, telemetry.StartNotHeard)
	})
}
