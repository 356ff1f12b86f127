package notify

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

func (h *harness) wantLive(m fakeslack.Message, want ...string) {
	h.Helper()
	if got := slices.Compact(slices.Sorted(slices.Values(m.Live()))); !slices.Equal(got, want) {
		h.Errorf("want %q to be live, and not %q, in:\n%s", want, got, m.Text)
	}
}

func TestSeverity(t *testing.T) {
	timeline(t, "it is kept current, and going down is news once", func(h *harness) {
		h.configure(func(c *config.Config) { c.Routes = []config.Route{{Mention: "S012AB3CD"}} })
		web := h.stuck("web").at(event.SeverityInfo).open()
		h.pass(settled)
		h.wantText(h.only("platform").Text, ":large_blue_circle: shop/web is stuck in a rollout", "3 of 3 Ready, 1 stuck")
		for range 2 {
			web.at(event.SeverityWarning).emit(event.Updated)
			h.pass(settled)
			h.wantText(h.only("platform").Text, ":large_orange_circle: shop/web is degraded")
			web.at(event.SeverityCritical).emit(event.Updated)
			h.pass(settled)
			h.wantText(h.only("platform").Text, ":red_circle: shop/web is down", "0 of 3 Ready")
		}
		h.wantReplies(h.only("platform"), "shop/web is now down")
		h.wantLive(h.slack.FollowUps(h.only("platform"))[0], "@S012AB3CD")
	})
	timeline(t, "a route for it gets a thread when it rises", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{{Match: config.Match{Severities: []string{"critical"}}, Channel: "#shop"}}
		})
		web := h.stuck("web").at(event.SeverityWarning).open()
		h.pass(settled)
		h.heads("shop", 0)
		web.at(event.SeverityCritical).emit(event.Updated)
		h.pass(settled)
		h.wantText(h.only("shop").Text, "is down")
	})
	timeline(t, "a storm shows its worst member first, and says when the first goes down", func(h *harness) {
		var all []*incident
		for i := range 12 {
			all = append(all, h.stuck(fmt.Sprint("svc-", i)).at(event.SeverityWarning).open())
		}
		h.pass(settled)
		h.wantText(h.only("platform").Text, ":large_orange_circle: 12 workloads")
		for _, member := range all[8:10] {
			member.at(event.SeverityCritical).emit(event.Updated)
			h.pass(settled)
		}
		h.wantText(h.only("platform").Text, ":red_circle: 12 workloads", "2 down, 10 more stuck", "\nshop/svc-8, shop/svc-9, ")
		h.wantReplies(h.only("platform"), "1 workload is now down")
	})
}

func TestStuckAgain(t *testing.T) {
	again := func(h *harness, after time.Duration) (first, second fakeslack.Message) {
		web := h.stuck("web").open()
		h.pass(3 * time.Hour)
		web.recover()
		h.pass(after + time.Minute)
		h.restart()
		h.stuck("web").open()
		h.pass(settled)
		heads := h.heads("platform", 2)
		return heads[0], heads[1]
	}
	timeline(t, "soon after, it says so and links to the earlier thread", func(h *harness) {
		first, second := again(h, 4*time.Minute)
		h.wantText(second.PlainText(), "Stuck again, 4m after its last alert")
		site := strings.TrimSuffix(h.slack.APIURL(), "/api/")
		h.wantLive(second, site+"/archives/"+first.ChannelID+"/p"+strings.ReplaceAll(first.TS, ".", ""))
	})
	timeline(t, "not after an hour", func(h *harness) {
		_, second := again(h, time.Hour)
		h.wantText(second.PlainText(), "!again")
	})
}
