package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

const (
	teamMention  = "S0SHOPTEAM"
	adminMention = "S0PLATFORM"
)

func (h *harness) withAdminsIn(channel string) {
	h.configure(func(c *config.Config) {
		c.Routes = []config.Route{{Channel: "#{namespace}", Mention: teamMention, AdminChannel: channel, AdminMention: adminMention}}
	})
}

// ofTeam gives a workload in a namespace with a channel of its own.
func (h *harness) ofTeam(number int) *incident {
	web := h.stuck(fmt.Sprint("web-", number)).at(event.SeverityWarning)
	web.Diagnosis.Namespace = fmt.Sprint("team-", number)
	h.slack.SetChannel(fakeslack.Channel{Name: web.Diagnosis.Namespace})
	return web
}

func (i *incident) inFullPool(pool string) *incident {
	d := &i.Diagnosis
	d.Cause, d.GroupKey, d.Obstacle, d.Pool, d.Fixes = event.CauseResource, "resource/cpu", "a shortage of cpu", pool, []event.Fix{addNodes()}
	return i
}

func TestAdmins(t *testing.T) {
	timeline(t, "one drain is one message for them, and a few lines for each team", func(h *harness) {
		h.withAdminsIn("#admins")
		var all []*incident
		for i := range 12 {
			web := h.ofTeam(i).behindCordon()
			if i == 0 {
				web.at(event.SeverityCritical)
			}
			all = append(all, web.open())
			h.pass(20 * time.Second)
		}
		h.restart()
		h.pass(settled)
		h.wantText(h.only("admins").PlainText(), "12 workloads are stuck behind the cordon on pool-1", "kubectl uncordon pool-1")
		h.wantLive(h.only("admins"), "@"+adminMention)
		h.wantLive(h.only("team-0"), "@"+teamMention)
		h.wantLive(h.only("team-1"))
		h.wantText(h.whole(h.only("team-1")), "With the admins in #admins: Uncordon pool-1", "!kubectl")
		each(all, (*incident).recover)
		h.pass(time.Minute)
		h.wantReplies(h.only("admins"), "12 workloads recovered")
		h.wantReplies(h.only("team-1"), "is Ready")
	})
	timeline(t, "each full pool is an obstacle, and they hear of it once however long it lasts", func(h *harness) {
		h.withAdminsIn("#admins")
		h.ofTeam(0).inFullPool("general").open()
		h.pass(settled)
		h.ofTeam(1).inFullPool("gpu").open()
		h.pass(3 * time.Hour)
		h.ofTeam(2).inFullPool("general").open()
		h.pass(settled)
		heads := h.heads("admins", 2)
		h.wantText(heads[0].Text, "2 workloads are stuck behind a shortage of cpu in the pool general")
		h.wantText(heads[1].Text, "team-1/web-1 is degraded", "Fix, simulated: Add 2 nodes")
	})
	timeline(t, "a team is mentioned when it goes down, and the admins are told", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).behindCordon().open()
		h.pass(settled)
		web.emit(event.Reminder)
		h.pass(settled)
		web.at(event.SeverityCritical).emit(event.Updated)
		h.pass(settled)
		h.wantReplies(h.only("team-0"), "It is with the admins", "is now down")
		h.wantLive(h.slack.FollowUps(h.only("team-0"))[0])
		h.wantLive(h.slack.FollowUps(h.only("team-0"))[1], "@"+teamMention)
		h.wantReplies(h.only("admins"), "is now down")
		h.wantLive(h.slack.FollowUps(h.only("admins"))[0], "@"+adminMention)
	})
	timeline(t, "a fix that becomes the team's mentions it, and leaves the admins", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0)
		own := web.Diagnosis.Fixes
		web.behindCordon().open()
		h.pass(settled)
		web.Diagnosis.Fixes = own
		web.emit(event.Updated)
		h.pass(settled)
		h.wantReplies(h.only("team-0"), "is now yours to fix")
		h.wantLive(h.slack.FollowUps(h.only("team-0"))[0], "@"+teamMention)
		h.wantText(h.only("team-0").PlainText(), "kubectl", "!admins")
		h.wantText(h.only("admins").Text, "Closed: ")

		web.behindCordon().emit(event.Updated)
		h.pass(settled)
		h.wantText(h.heads("admins", 2)[1].Text, "kubectl uncordon")
	})
	timeline(t, "the wait for a node after their fix troubles nobody", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).behindCordon().open()
		h.pass(settled)
		web.Diagnosis.GroupKey, web.Diagnosis.Autoscaler = "resource/cpu", &event.Autoscaler{NodeComing: true}
		web.Diagnosis.Fixes = []event.Fix{{Title: "Wait", AppliedBy: event.RoleTeam}}
		web.emit(event.Updated)
		h.pass(settled)
		h.wantLive(h.only("team-0"))
		web.schedule().recover()
		h.pass(settled)
		h.wantReplies(h.only("team-0"), "is Ready")
		h.wantReplies(h.only("admins"), "team-0/web-0 is Ready")
	})
	timeline(t, "in a channel that they share, there is one message, for them", func(h *harness) {
		h.withAdminsIn("#shop")
		for _, name := range []string{"web", "api"} {
			h.stuck(name).at(event.SeverityWarning).behindCordon().open()
			h.pass(settled)
		}
		h.wantText(h.only("shop").Text, "2 workloads", "kubectl uncordon")
		h.wantLive(h.only("shop"), "@"+adminMention)
	})
	timeline(t, "a team's storm is handed over too", func(h *harness) {
		h.withAdminsIn("#admins")
		h.cordoned(12, 0)
		h.pass(settled)
		h.wantText(h.whole(h.only("shop")), "12 workloads", "With the admins in #admins", "!kubectl")
		h.wantLive(h.only("shop"))
	})
	timeline(t, "runners that come and go are two messages, as they are for a team", func(h *harness) {
		h.withAdminsIn("#admins")
		for i := range 12 {
			pod := h.runner("runner-", i).behindCordon().open()
			h.pass(settled)
			pod.end(event.OutcomeRemoved)
			h.pass(2 * time.Minute)
		}
		h.heads("admins", 2)
	})
	timeline(t, "their message keeps a fix while any workload needs one", func(h *harness) {
		h.withAdminsIn("#admins")
		first := h.ofTeam(0).inFullPool("general").open()
		h.pass(settled)
		h.ofTeam(1).inFullPool("general").open()
		first.Diagnosis.Autoscaler = &event.Autoscaler{NodeComing: true}
		first.Diagnosis.Fixes = []event.Fix{{Title: "Wait", AppliedBy: event.RoleTeam}}
		first.emit(event.Updated)
		h.pass(settled)
		h.wantText(h.only("admins").PlainText(), "Add 2 nodes", "!Wait")
	})
	timeline(t, "they are told that a workload is stuck again", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).behindCordon().open()
		h.pass(settled)
		web.recover()
		h.pass(5 * time.Minute)
		h.ofTeam(0).behindCordon().open()
		h.pass(settled)
		h.wantText(h.heads("admins", 2)[1].PlainText(), "Stuck again")
	})
	timeline(t, "a new store adopts their message", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).behindCordon().open()
		h.pass(settled)
		h.loseEverything()
		web = web.again("").open()
		h.pass(2 * time.Minute)
		web.recover()
		h.pass(time.Minute)
		h.wantReplies(h.only("admins"), "is left behind the cordon")
	})
}
