package notify

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/group"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
	"github.com/unpend/unpend/test/fakeslack"
)

func each(all []*incident, do func(*incident) *incident) {
	for _, one := range all {
		do(one)
	}
}

func (h *harness) variouslyStuck(count int) (all []*incident) {
	for i := range count {
		one := h.stuck(fmt.Sprintf("job-%02d", i))
		one.Diagnosis.GroupKey, one.Diagnosis.Summary = fmt.Sprint("pvc/", i), fmt.Sprintf("claim data-%d is not bound", i)
		all = append(all, one.open())
	}
	return all
}

// comeAndGo opens a workload behind a cordon each minute, and ends it half a minute before atOnce more have come.
func (h *harness) comeAndGo(count, atOnce int, outcome event.Outcome) {
	var all []*incident
	for i := range count + atOnce - 1 {
		if i < count {
			runner := h.stuck(fmt.Sprint("runner-", time.Now().Unix())).behindCordon()
			runner.Diagnosis.Workload.Kind = "Pod"
			all = append(all, runner.open())
		}
		h.pass(settled)
		if i >= atOnce-1 {
			all[i-atOnce+1].end(outcome)
		}
		h.pass(settled)
	}
}

func TestStorms(t *testing.T) {
	for name, gap := range map[string]time.Duration{"at once": 0, "over two minutes": 1200 * time.Millisecond} {
		timeline(t, "100 workloads "+name+" are one message and one follow-up", func(h *harness) {
			all := h.cordoned(100, gap)
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(),
				"100 workloads are stuck behind the cordon on pool-1", "shop/svc-0000", "and 97 more", "kubectl uncordon pool-1")
			h.wantText(h.details(h.only("platform")), "shop/svc-0024", "and 75 more")
			each(all[:60], (*incident).recover)
			h.pass(settled)
			h.restart()
			all[60].end(event.OutcomeRemoved)
			h.pass(settled)
			h.wantText(h.only("platform").PlainText(), "39 stuck, 60 Ready, 1 removed", "!svc-0001")
			each(all[61:], (*incident).recover)
			h.pass(settled)
			h.wantReplies(h.only("platform"), "99 Ready, 1 removed without recovering")
			h.wantText(h.only("platform").Text, "Closed")
			h.pass(26 * time.Hour)
			if keys, held := h.bucket.keys(), h.notifier.store.Index().All(); len(keys) != 1 || len(held) != 0 {
				h.Errorf("the bucket keeps %v and the index %v", keys, held)
			}
		})
	}
	timeline(t, "one short of the threshold is an alert each", func(h *harness) {
		h.cordoned(9, 0)
		h.pass(settled)
		h.heads("platform", 9)
	})
	timeline(t, "a slow trickle becomes a storm at the threshold", func(h *harness) {
		h.cordoned(100, 20*time.Second)
		h.wantText(h.heads("platform", 10)[9].PlainText(),
			"100 workloads are stuck", "91 stuck, 9 more in other alerts", "!before this one")
	})
	for name, c := range map[string]struct {
		atOnce  int
		outcome event.Outcome
	}{
		"six at a time, deleted":  {6, event.OutcomeRemoved},
		"one at a time, deleted":  {1, event.OutcomeRemoved},
		"one at a time, complete": {1, event.OutcomeCompleted},
	} {
		timeline(t, "short-lived workloads become one storm: "+name, func(h *harness) {
			h.comeAndGo(30, c.atOnce, c.outcome)
			storm := h.heads("platform", 10)[9]
			h.wantText(storm.PlainText(), "Workloads keep getting stuck behind the cordon")
			h.wantReplies(storm)
			h.pass(group.IdleWindows * h.settings.Load().Noise.Storm.Window)
			h.wantReplies(h.heads("platform", 10)[9], "21 ")
		})
	}
	timeline(t, "a storm of short-lived pods hides no Deployment, until those are a storm themselves", func(h *harness) {
		h.comeAndGo(15, 1, event.OutcomeRemoved)
		h.stuck("payments").behindCordon().open()
		h.pass(settled)
		h.wantText(h.heads("platform", 11)[10].Text, "shop/payments is stuck")
		h.cordoned(50, 0)
		h.pass(settled)
		h.wantText(h.heads("platform", 11)[9].Text, "51 workloads are stuck")
	})
	timeline(t, "one workload that flaps is no storm", func(h *harness) {
		for range 12 {
			cron := h.stuck("cron").open()
			h.pass(time.Minute)
			cron.recover()
			h.pass(time.Minute)
		}
		h.stuck("payments").open()
		h.pass(settled)
		h.wantText(h.heads("platform", 13)[12].Text, "shop/payments is stuck")
	})
	timeline(t, "a storm whose remaining members have no fix shows none, and comes to rest", func(h *harness) {
		all := h.cordoned(10, 0)
		h.pass(settled)
		bare := h.stuck("bare").behindCordon()
		bare.Diagnosis.Fixes = nil
		bare.open()
		each(all, (*incident).recover)
		h.pass(settled)
		calls, _ := h.bucket.usage()
		h.pass(time.Minute)
		if later, _ := h.bucket.usage(); later != calls {
			h.Errorf("a quiet minute took %d calls", later-calls)
		}
		h.wantText(h.only("platform").PlainText(), "shop/bare", "!uncordon")
	})
	timeline(t, "hours of short-lived workloads are one message an hour", func(h *harness) {
		h.comeAndGo(170, 1, event.OutcomeRemoved)
		h.heads("platform", 12)
	})
	timeline(t, "recent alerts count through a restart, and for an hour only", func(h *harness) {
		h.comeAndGo(9, 1, event.OutcomeRemoved)
		h.restart()
		h.comeAndGo(2, 1, event.OutcomeRemoved)
		h.heads("platform", 10)
		h.pass(state.RecentFor)
		h.stuck("web").behindCordon().open()
		h.pass(settled)
		h.wantText(h.heads("platform", 11)[10].Text, "shop/web is stuck")
	})
	timeline(t, "a storm names the cordons that hold its members, and counts no workload behind another", func(h *harness) {
		h.stuck("apart").behindCordonOn("other-1").open()
		h.stuck("early").behindCordonOn("b-1").open()
		h.pass(settled)
		var onA, onB []*incident
		for i := range 6 {
			onA = append(onA, h.stuck(fmt.Sprint("a", i)).behindCordonOn("a-1").open())
			onB = append(onB, h.stuck(fmt.Sprint("b", i)).behindCordonOn("b-1").open())
		}
		h.pass(settled)
		storm := func() string { return h.heads("platform", 3)[2].PlainText() }
		h.wantText(storm(), "13 workloads are stuck behind the cordon on a-1 and b-1", "kubectl uncordon a-1", "!other-1")
		each(onA, (*incident).recover)
		h.pass(settled)
		h.wantText(storm(), "7 workloads are stuck behind the cordon on b-1", "kubectl uncordon b-1", "!a-1")
		for _, one := range onB {
			one.end(event.OutcomeRemoved)
		}
		h.pass(settled)
		h.wantText(storm(), "Closed: none of these workloads is left behind the cordon on a-1 and b-1")
	})
	timeline(t, "each channel gets its own workloads and mentions", func(h *harness) {
		h.cordoned(10, 0)
		for i := range 11 {
			one := h.stuck(fmt.Sprint("shop-", i)).behindCordon().to("shop")
			one.Routing.Mention = "S012AB3CD"
			one.open()
		}
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "10 workloads", "!shop-1", "!S012AB3CD")
		h.wantText(h.only("shop").Text, "11 workloads", "<!subteam^S012AB3CD>")
		h.wantSuppressed(21, telemetry.InStorm)
	})
	timeline(t, "a workload that something else now holds gets its own alert", func(h *harness) {
		all := h.cordoned(12, 0)
		h.pass(settled)
		all[0].runOutOf("cpu")
		all[1].schedule().stall()
		all[2].runOutOf("cpu").recover()
		each(all[3:], (*incident).recover)
		h.pass(settled)
		heads := h.heads("platform", 3)
		h.wantReplies(heads[0], "10 Ready, 2 held by something else")
		h.wantText(transcript(heads), "svc-0000 is stuck: no node has enough cpu", "svc-0001 is scheduled but not Ready")
	})
	timeline(t, "workloads that all stall alike are a storm again", func(h *harness) {
		all := h.cordoned(30, 0)
		h.pass(settled)
		each(all, (*incident).stall)
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "30 workloads are stuck behind ImagePullBackOff")
	})
	timeline(t, "a wave of reminders is one reply", func(h *harness) {
		all := h.cordoned(20, 0)
		h.pass(4 * time.Hour)
		for _, one := range all {
			one.emit(event.Reminder)
			h.pass(10 * time.Second)
		}
		h.wantReplies(h.only("platform"), "20 workloads are still stuck")
	})
	timeline(t, "an old storm does not swallow a new alert", func(h *harness) {
		h.cordoned(10, 0)
		h.pass(2 * time.Hour)
		h.stuck("web").behindCordon().open()
		h.pass(settled)
		h.wantText(h.heads("platform", 2)[1].Text, "shop/web is stuck")
		h.cordoned(10, 0)
		h.pass(settled)
		h.wantText(h.heads("platform", 3)[2].PlainText(), "21 workloads", "10 stuck, 11 more in other alerts")
	})
	timeline(t, "a storm for a broken channel is one message in the default one", func(h *harness) {
		for i := range 20 {
			h.stuck(fmt.Sprint("svc-", i)).behindCordon().to("nowhere").open()
		}
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "20 workloads", "meant for #nowhere")
	})
	timeline(t, "a webhook hears of latecomers in one more message", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookURL("shop"))
		})
		all := h.cordoned(100, time.Second)
		h.pass(time.Hour)
		each(all, (*incident).recover)
		h.pass(settled)
		h.wantText(transcript(h.heads("shop", 3)), "100 workloads are now stuck", "100 workloads recovered")
	})
	timeline(t, "fresh incidents with different obstacles are an alert each", func(h *harness) {
		h.variouslyStuck(12)
		h.pass(time.Minute)
		h.heads("platform", 12)
	})
}

func TestTheBacklogAtFirstStartIsOneMessageBesideItsStorms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, fakeslack.New("platform"))
		h.start()
		mixed := h.variouslyStuck(15)
		h.cordoned(40, 0)
		h.pass(settled)
		h.wantText(transcript(h.heads("platform", 2)),
			"40 workloads are stuck behind the cordon", "15 workloads are stuck, for various reasons")
		each(mixed, (*incident).recover)
		h.pass(settled)
		h.wantText(transcript(h.slack.News()), "15 workloads recovered from the backlog")
	})
}

// An edit that is worded just after the last member has ended already has the final text. Its tag must still be closed.
func TestStormIsTaggedClosedWheneverItsLastMemberEnds(t *testing.T) {
	for read := range int32(3) {
		timeline(t, fmt.Sprint("at read ", read+1), func(h *harness) {
			all := h.cordoned(10, 0)
			h.pass(settled)
			h.stop()
			var readsLeft atomic.Int32
			h.process = h.launch(hookedBucket{memoryBucket: h.bucket, beforeGet: func(key string) {
				if strings.HasPrefix(key, "storm.") && readsLeft.Add(-1) == 0 {
					all[0].recover()
					time.Sleep(time.Millisecond)
				}
			}}, h.slack.Client().Transport)
			h.pass(time.Hour)
			readsLeft.Store(read + 1)
			each(all[1:], (*incident).recover)
			h.pass(settled)
			head := h.only("platform")
			h.wantReplies(head, "10 workloads recovered")
			h.wantText(string(head.Metadata.EventPayload), `"open":false`)
		})
	}
}
