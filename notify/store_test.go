package notify

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/test/fakeslack"
)

// hookedBucket is a bucket whose calls first go through a function, which can delay or fail them.
type hookedBucket struct {
	*memoryBucket
	beforeGet    func(key string)
	beforePut    func(ctx context.Context, key string, r state.Record) error
	afterListing func(ctx context.Context)
}

func (b hookedBucket) Get(ctx context.Context, key string) (state.Record, uint64, error) {
	if b.beforeGet != nil {
		b.beforeGet(key)
	}
	return b.memoryBucket.Get(ctx, key)
}

func (b hookedBucket) Put(ctx context.Context, key string, r state.Record, revision uint64) (uint64, error) {
	if b.beforePut != nil {
		if err := b.beforePut(ctx, key, r); err != nil {
			return 0, err
		}
	}
	return b.memoryBucket.Put(ctx, key, r, revision)
}

func (b hookedBucket) Each(ctx context.Context, _ string, visit func(string, state.Record, uint64) error) error {
	return b.each(visit, func() {
		if b.afterListing != nil {
			b.afterListing(ctx)
		}
	})
}

func (h *harness) restartWith(b hookedBucket) {
	h.stop()
	b.memoryBucket = h.bucket
	h.process = h.launch(b, h.slack.Client().Transport)
}

func TestASlowStore(t *testing.T) {
	timeline(t, "a write that hangs holds up no other channel", func(h *harness) {
		h.restartWith(hookedBucket{beforePut: func(ctx context.Context, key string, r state.Record) error {
			if strings.Contains(key, "slow") && !r.Threads[0].IsWaiting() {
				pause(ctx, time.Hour)
			}
			return nil
		}})
		h.stuck("slow").to("shop").open()
		h.pass(settled)
		h.stuck("web").open()
		h.pass(settled)
		h.only("platform")
	})
	timeline(t, "a slow sweep holds up nothing, and undoes nothing that happened meanwhile", func(h *harness) {
		api := h.stuck("api").open()
		h.pass(settled)
		loaded := false
		h.restartWith(hookedBucket{afterListing: func(ctx context.Context) {
			if loaded {
				pause(ctx, 5*time.Minute)
			}
			loaded = true
		}})
		h.pass(state.HandoverDelay + time.Second)
		api.recover()
		h.stuck("web").to("shop").open()
		h.pass(settled)
		h.only("shop")
		h.wantReplies(h.only("platform"), "is Ready")
		h.pass(5 * time.Minute)
		var open []string
		for _, e := range h.notifier.store.Index().All() {
			if !e.IsResolved() {
				open = append(open, e.Subject)
			}
		}
		if len(open) != 1 || !strings.HasSuffix(open[0], "/web") {
			h.Errorf("the open incidents are %v", open)
		}
	})
	timeline(t, "an event that cannot be recorded shows in the queue's age", func(h *harness) {
		repaired := time.Now().Add(time.Hour)
		h.restartWith(hookedBucket{beforePut: func(context.Context, string, state.Record) error {
			if time.Now().Before(repaired) {
				return errors.New("insufficient resources")
			}
			return nil
		}})
		h.stuck("web").open()
		h.pass(10 * time.Minute)
		h.wantMetric(600, "unpend_delivery_queue_age_seconds")
		h.pass(time.Hour)
		h.wantMetric(0, "unpend_delivery_queue_age_seconds")
		h.only("platform")
	})
}

func TestAPostThatCannotBeSearchedForIsRepeatedEverMoreRarely(t *testing.T) {
	timeline(t, "on a webhook that delivers and answers 500", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookURL("shop"))
		})
		h.slack.ChooseFaults(func(fakeslack.Call) *fakeslack.Fault { return &fakeslack.Fault{Status: 500, Stored: true} })
		h.stuck("web").open()
		h.pass(time.Hour)
		h.heads("shop", 8)
		h.restart()
		h.pass(23 * time.Hour)
		h.heads("shop", 31)
		h.slack.ChooseFaults(nil)
		h.pass(24 * time.Hour)
		h.heads("shop", 32)
	})
	for name, webhook := range map[string]bool{"a search that works": false, "another post that arrives": true} {
		timeline(t, "after a long outage, the wait ends with "+name, func(h *harness) {
			if webhook {
				h.configure(func(c *config.Config) {
					c.Slack.BotToken, c.Slack.WebhookURL = "", config.Secret(h.slack.WebhookURL("platform"))
				})
			}
			h.slack.ChooseFaults(func(fakeslack.Call) *fakeslack.Fault { return &fakeslack.Fault{Status: 503} })
			h.stuck("web").open()
			h.pass(70 * time.Minute)
			h.slack.ChooseFaults(nil)
			if webhook {
				h.stuck("api").open()
			}
			h.pass(2 * time.Minute)
			h.wantText(transcript(h.slack.News()), "shop/web is stuck")
		})
	}
}
