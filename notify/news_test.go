package notify

import (
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/test/fakeslack"
)

// changeCause emits what the incident has been changed to as a new cause.
func (i *incident) changeCause() {
	i.Incident.PreviousCause = event.CauseTaint
	i.emit(event.Updated)
}

func (h *harness) lastFollowUp(channel string, count int) fakeslack.Message {
	h.Helper()
	replies := h.slack.FollowUps(h.only(channel))
	if len(replies) != count {
		h.Fatalf("want %d follow-ups in #%s:\n%s", count, channel, transcript(replies))
	}
	return replies[count-1]
}

func TestWhoseTurnItIs(t *testing.T) {
	timeline(t, "a team that is down hears that the fix is its own, once", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).at(event.SeverityCritical)
		own := web.Diagnosis.Fixes
		web.behindCordon().open()
		for range 2 {
			h.pass(settled)
			web.Diagnosis.Fixes = own
			web.emit(event.Updated)
			h.pass(settled)
			web.behindCordon().emit(event.Updated)
		}
		h.wantReplies(h.only("team-0"), "is now yours to fix")
		h.wantLive(h.lastFollowUp("team-0", 1), "@"+teamMention)
	})
	timeline(t, "so does one whose fix it had been before", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).open()
		own := web.Diagnosis
		h.pass(settled)
		web.behindCordon().changeCause()
		h.pass(settled)
		h.wantLive(h.lastFollowUp("team-0", 1))
		web.Diagnosis = own
		web.changeCause()
		h.pass(settled)
		h.wantLive(h.lastFollowUp("team-0", 2), "@"+teamMention)
	})
	timeline(t, "in a shared channel, the admins are mentioned when it becomes theirs", func(h *harness) {
		h.withAdminsIn("#shop")
		web := h.stuck("web").at(event.SeverityWarning).open()
		h.pass(settled)
		web.Diagnosis.Fixes = []event.Fix{addNodes()}
		web.emit(event.Updated)
		h.pass(settled)
		h.wantReplies(h.only("shop"), "shop/web now needs an admin")
		h.wantLive(h.lastFollowUp("shop", 1), "@"+adminMention)
	})
	timeline(t, "a team's storm is handed back too", func(h *harness) {
		h.withAdminsIn("#admins")
		all := h.cordoned(12, 0)
		h.pass(settled)
		all[0].Diagnosis.Fixes = h.stuck("other").Diagnosis.Fixes
		all[0].emit(event.Updated)
		h.pass(settled)
		h.wantReplies(h.only("shop"), "not only the admins' to fix")
		h.wantLive(h.lastFollowUp("shop", 1), "@"+teamMention)
	})
	timeline(t, "an adopted alert without Details is handed back", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0)
		own := web.Diagnosis.Fixes
		web.behindCordon().open()
		h.pass(settled)
		_, err := h.notifier.store.UpdateThread(t.Context(), state.Address{Key: state.IncidentKey(web.Incident)}, web.Incident.ID,
			func(_ *state.Record, t *state.Thread) state.Action {
				t.Layout = state.LayoutWhole
				return state.Write
			})
		if err != nil {
			h.Fatal(err)
		}
		web.Diagnosis.Fixes = own
		web.emit(event.Updated)
		h.pass(settled)
		h.wantReplies(h.only("team-0"), "is now yours to fix")
	})
}

func TestWhoHearsOfGettingWorse(t *testing.T) {
	const onCall = "S0ONCALL1"
	timeline(t, "a route for a severity brings its mention to the same channel", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{
				{Match: config.Match{Severities: []string{"critical"}}, Mention: onCall},
				{Match: config.Match{Severities: []string{"warning"}}, Mention: teamMention},
			}
		})
		web := h.stuck("web").at(event.SeverityInfo).open()
		h.pass(settled)
		web.at(event.SeverityWarning).emit(event.Updated)
		h.pass(settled)
		h.wantLive(h.lastFollowUp("platform", 1), "@"+teamMention)
		web.at(event.SeverityCritical).emit(event.Updated)
		h.pass(settled)
		h.wantLive(h.lastFollowUp("platform", 2), "@"+onCall)
		h.wantReplies(h.only("platform"), "is now degraded", "is now down")
	})
	timeline(t, "also to the admins' channel, after they were done with it", func(h *harness) {
		h.configure(func(c *config.Config) {
			c.Routes = []config.Route{
				{Match: config.Match{Severities: []string{"critical"}}, Channel: "#admins", Mention: onCall}, {AdminChannel: "#admins"},
			}
		})
		web := h.stuck("web").at(event.SeverityWarning)
		own := web.Diagnosis
		web.behindCordon().open()
		h.pass(settled)
		web.Diagnosis = own
		web.changeCause()
		h.pass(settled)
		web.at(event.SeverityCritical).emit(event.Updated)
		h.pass(settled)
		h.wantLive(h.heads("admins", 2)[1], "@"+onCall)
	})
	timeline(t, "in a storm, each team that goes down is mentioned once", func(h *harness) {
		h.withAdminsIn("#shop")
		open := func(name, mention string) {
			web := h.stuck(name).at(event.SeverityCritical).inFullPool("general")
			web.Routing.Mention = mention
			web.open()
			h.pass(time.Hour)
		}
		open("web", teamMention)
		open("api", onCall)
		open("worker", onCall)
		h.wantLive(h.lastFollowUp("shop", 1), "@"+onCall)
	})
	for _, before := range []event.Severity{event.SeverityWarning, event.SeverityCritical} {
		timeline(t, "an adopted storm knows that it was "+string(before), func(h *harness) {
			h.withAdminsIn("#admins")
			web := h.ofTeam(0).at(before).behindCordon().open()
			h.pass(30 * time.Minute)
			h.loseEverything()
			web = web.again("").open()
			h.pass(2 * time.Minute)
			web.at(event.SeverityCritical).emit(event.Updated)
			h.pass(time.Minute)
			if before == event.SeverityCritical {
				h.wantReplies(h.only("admins"))
			} else {
				h.wantReplies(h.only("admins"), "is now down")
			}
		})
	}
	timeline(t, "being stuck after a short start is not being down", func(h *harness) {
		h.withAdminsIn("#admins")
		web := h.ofTeam(0).behindCordon().open()
		h.pass(2 * time.Second)
		web.schedule()
		h.pass(settled)
		web.count(2, 1)
		h.pass(settled)
		h.wantReplies(h.only("admins"))
	})
}
