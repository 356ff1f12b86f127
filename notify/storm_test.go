package notify

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

func each(all []*incident, do func(*incident) *incident) {
	for _, one := range all {
		do(one)
	}
}

func (w *world) variouslyStuck(count int) (all []*incident) {
	for i := range count {
		one := w.stuck(fmt.Sprintf("job-%02d", i))
		one.Diagnosis.GroupKey, one.Diagnosis.Summary = fmt.Sprint("pvc/", i), fmt.Sprintf("claim data-%d is not bound", i)
		all = append(all, one.open())
	}
	return all
}

func TestStorms(t *testing.T) {
	for name, gap := range map[string]time.Duration{"at once": 0, "over two minutes": 1200 * time.Millisecond} {
		timeline(t, "100 workloads "+name+" are one message and one follow-up", func(w *world) {
			all := w.cordoned(100, gap)
			w.pass(settled)
			w.wantText(w.only("platform").PlainText(),
				"100 workloads are stuck behind the cordon on pool-1", "shop/svc-0000", "and 75 more", "kubectl uncordon pool-1")
			each(all[:60], (*incident).recover)
			w.pass(settled)
			w.restart()
			all[60].end(event.OutcomeRemoved)
			w.pass(settled)
			w.wantText(w.only("platform").PlainText(), "39 stuck, 60 Ready, 1 removed", "!svc-0001")
			each(all[61:], (*incident).recover)
			w.pass(settled)
			w.wantReplies(w.only("platform"), "99 Ready, 1 removed without recovering")
			w.wantText(w.only("platform").Text, "Closed")
			w.pass(26 * time.Hour)
			if keys, held := w.bucket.keys(), w.notifier.board.keys(); len(keys) != 1 || len(held) != 0 {
				w.Errorf("the bucket keeps %v and the board %v", keys, held)
			}
		})
	}
	timeline(t, "one short of the threshold is an alert each", func(w *world) {
		w.cordoned(9, 0)
		w.pass(settled)
		w.heads("platform", 9)
	})
	timeline(t, "a slow trickle becomes a storm at the threshold", func(w *world) {
		w.cordoned(100, 20*time.Second)
		w.wantText(w.heads("platform", 10)[9].PlainText(), "91 workloads", "9 more workloads had their own alerts")
	})
	timeline(t, "each channel gets its own workloads and mentions", func(w *world) {
		w.cordoned(10, 0)
		for i := range 11 {
			one := w.stuck(fmt.Sprint("shop-", i)).behindCordon().to("shop")
			one.Routing.Mention = "S012AB3CD"
			one.open()
		}
		w.pass(settled)
		w.wantText(w.only("platform").PlainText(), "10 workloads", "!shop-1", "!S012AB3CD")
		w.wantText(w.only("shop").Text, "11 workloads", "<!subteam^S012AB3CD>")
		w.wantSuppressed(21, inStorm)
	})
	timeline(t, "a workload that something else now holds gets its own alert", func(w *world) {
		all := w.cordoned(12, 0)
		w.pass(settled)
		all[0].runOutOf("cpu")
		all[1].schedule().stall()
		all[2].runOutOf("cpu").recover()
		each(all[3:], (*incident).recover)
		w.pass(settled)
		heads := w.heads("platform", 3)
		w.wantReplies(heads[0], "10 Ready, 2 held by something else")
		w.wantText(transcript(heads), "svc-0000 is stuck: no node has enough cpu", "svc-0001 is scheduled but not Ready")
	})
	timeline(t, "workloads that all stall alike are a storm again", func(w *world) {
		all := w.cordoned(30, 0)
		w.pass(settled)
		each(all, (*incident).stall)
		w.pass(settled)
		w.wantText(w.heads("platform", 2)[1].Text, "30 workloads are stuck behind ImagePullBackOff")
	})
	timeline(t, "a wave of reminders is one reply", func(w *world) {
		all := w.cordoned(20, 0)
		w.pass(4 * time.Hour)
		for _, one := range all {
			one.emit(event.Reminder)
			w.pass(10 * time.Second)
		}
		w.wantReplies(w.only("platform"), "20 workloads are still stuck")
	})
	timeline(t, "an old storm does not swallow a new alert", func(w *world) {
		w.cordoned(10, 0)
		w.pass(2 * time.Hour)
		w.stuck("web").behindCordon().open()
		w.pass(settled)
		w.wantText(w.heads("platform", 2)[1].Text, "shop/web is stuck")
		w.cordoned(10, 0)
		w.pass(settled)
		w.wantText(w.heads("platform", 3)[2].Text, "10 workloads")
	})
	timeline(t, "a storm for a broken channel is one message in the default one", func(w *world) {
		for i := range 20 {
			w.stuck(fmt.Sprint("svc-", i)).behindCordon().to("nowhere").open()
		}
		w.pass(settled)
		w.wantText(w.only("platform").PlainText(), "20 workloads", "meant for #nowhere")
	})
	timeline(t, "a webhook hears of latecomers in one more message", func(w *world) {
		w.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(w.slack.WebhookURL("shop"))
		})
		all := w.cordoned(100, time.Second)
		w.pass(time.Hour)
		each(all, (*incident).recover)
		w.pass(settled)
		w.wantText(transcript(w.heads("shop", 3)), "100 workloads are now stuck", "100 workloads recovered")
	})
	timeline(t, "fresh incidents with different obstacles are an alert each", func(w *world) {
		w.variouslyStuck(12)
		w.pass(time.Minute)
		w.heads("platform", 12)
	})
}

func TestTheBacklogAtFirstStartIsOneMessageBesideItsStorms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, fakeslack.New("platform"))
		w.start()
		mixed := w.variouslyStuck(15)
		w.cordoned(40, 0)
		w.pass(settled)
		w.wantText(transcript(w.heads("platform", 2)), "40 workloads are stuck behind the cordon", "15 workloads are stuck, for various reasons")
		each(mixed, (*incident).recover)
		w.pass(settled)
		w.wantText(transcript(w.slack.All()), "15 workloads recovered from the backlog")
	})
}
