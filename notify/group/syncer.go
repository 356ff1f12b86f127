package group

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

const (
	// growthGap spaces the posts that tell a sink without edits of a storm's new members.
	growthGap = 5 * time.Minute
	// IdleWindows is how many storm windows an empty storm stays open, if more members are expected.
	IdleWindows = 20
)

// Syncer keeps the storms of one destination in step with their members.
type Syncer struct {
	To        route.Destination
	Config    func() *config.Config
	Store     *state.Store
	Sinks     sink.Set
	Telemetry *telemetry.Recorder
	Due       DueFunc
}

// Sync queues the replies that each storm's members call for, and clears away what has ended.
func (s *Syncer) Sync(ctx context.Context) error {
	entries := s.Store.Index().At(s.To)
	ongoing := map[string]bool{}
	for _, e := range entries {
		if !e.IsStorm() {
			continue
		}
		ongoing[e.ID] = !e.StormRecord.Ended()
		if err := s.renewSample(ctx, e, entries); err != nil {
			return err
		}
		if err := s.syncStorm(ctx, e, entries); err != nil {
			return err
		}
	}
	return s.releaseMembers(ctx, entries, ongoing)
}

func (s *Syncer) syncStorm(ctx context.Context, e *state.Entry, entries []*state.Entry) error {
	// A dry run on a copy spares the store a read when there is nothing to do.
	trial := *e.StormRecord
	trial.Storm, trial.Threads = new(*trial.Storm), slices.Clone(trial.Threads)
	trial.Threads[0].Replies = slices.Clone(trial.Threads[0].Replies)
	if action, _ := s.advance(e.Address, &trial, entries); action == state.Leave {
		return nil
	}
	var unsent telemetry.Reason
	changed, err := s.Store.UpdateThread(ctx, e.Address, e.ID, func(r *state.Record, _ *state.Thread) (a state.Action) {
		a, unsent = s.advance(e.Address, r, entries)
		return a
	})
	if changed && unsent != "" {
		s.Telemetry.Suppressed(unsent, e.Subject)
	}
	return err
}

// advance makes the next change that the storm's record needs. It gives a reason if that leaves a message unsent.
func (s *Syncer) advance(at state.Address, r *state.Record, entries []*state.Entry) (state.Action, telemetry.Reason) {
	storm, t, now := r.Storm, &r.Threads[0], s.Store.Now()
	view, call := View(r, entries), callOf(storm.ID, entries)
	news := t.Heard.NewsIn(call)
	reply := func(kind state.Kind, text message.Message) (state.Action, telemetry.Reason) {
		r.ChangedAt = now
		id := fmt.Sprintf("%s/%s@%d", storm.ID, kind, now.UnixMilli())
		if dropped := t.Enqueue(state.Reply{ID: id, Kind: kind, QueuedAt: now, Message: text}); dropped {
			return state.Write, telemetry.QueueFull
		}
		return state.Write, ""
	}
	switch allEnded := len(view.Open()) == 0; {
	case r.Ended() && s.Store.PendingStep(at, r) == state.StepNone:
		return state.Remove, ""
	case r.Ended():
		return state.Leave, ""
	case len(view.Members) == 0 && !t.Posted && t.Intent == nil:
		// Nobody has seen this storm, so it needs no ending.
		return state.Remove, ""
	case allEnded && view.Recurring && !s.Due(view.EndedAt().Add(IdleWindows*s.Config().Noise.Storm.Window)):
		return state.Leave, ""
	case allEnded:
		view.Recurring = false
		final := view.Alert(message.Context{})
		storm.Final, storm.FinalDetails = &final.Brief, final.Details
		if !t.HasDetails(s.Sinks) {
			storm.Final, storm.FinalDetails = new(final.Whole()), message.Message{}
		}
		return reply(state.KindEnding, view.Ending())
	case !t.Posted && (call.Turn != "" && t.Heard.Begin(call) || storm.Announced != len(view.Members)):
		storm.Announced, storm.AnnouncedAt = len(view.Members), now
		return state.Write, ""
	case !t.Posted:
		return state.Leave, ""
	case news.Any() && !now.Before(t.Ack.SnoozedUntil):
		t.Heard.Note(call)
		return reply(state.KindEscalation, escalation(view, news, call, Mentions(storm, entries)))
	case !news.Any() && t.Heard.Note(call):
		return state.Write, ""
	case r.RemindedAt.IsZero() || s.memberWasReminded(r, entries):
		r.RemindedAt = now
		if now.Before(t.Ack.SnoozedUntil) {
			return state.Write, telemetry.Snoozed
		}
		return reply(state.KindReminder, view.Reminder(now, message.Context{Mentions: Mentions(storm, entries), Ack: t.Ack}))
	case !t.Editable(s.Sinks) && len(view.Members) > storm.Announced && s.Due(storm.AnnouncedAt.Add(growthGap)):
		storm.Announced, storm.AnnouncedAt = len(view.Members), now
		return reply(state.KindGrowth, view.Growth())
	default:
		return state.Leave, ""
	}
}

// escalation mentions only those for whom it is news.
func escalation(view message.Storm, news state.News, call route.Call, everyone []string) message.Message {
	mentions := news.Mentions
	switch {
	case news.Turn:
		return view.NowYours(message.Context{Mentions: everyone})
	case news.Down:
		mentions = call.Mentions
	}
	return view.NowDown(message.Context{Mentions: mentions[:min(len(mentions), maxMentions)]})
}

// memberWasReminded reports whether a new round of the members' reminders has begun. They come one by one, so those
// soon after the storm's own reminder belong to the same round.
func (s *Syncer) memberWasReminded(r *state.Record, entries []*state.Entry) bool {
	quietUntil := r.RemindedAt.Add(max(s.Config().Noise.RemindEvery/2, time.Minute))
	return slices.ContainsFunc(entries, func(e *state.Entry) bool {
		return e.InStorm == r.Storm.ID && e.RemindedAt.After(quietUntil)
	})
}

// releaseMembers drops the ended incidents that no storm counts any more from the index. An open member of a storm
// that is over, which only a race between two notifiers leaves behind, waits to be placed again.
func (s *Syncer) releaseMembers(ctx context.Context, entries []*state.Entry, ongoing map[string]bool) error {
	for _, e := range entries {
		// The admins have no alerts but storms, so only these show that an obstacle keeps coming back.
		if e.IsResolved() && state.IsAdminGroup(e.Group) && !s.Due(e.MattersUntil()) {
			continue
		}
		if _, known := ongoing[e.InStorm]; e.InStorm != "" && !known {
			// Another notifier may have started it.
			r, err := s.Store.Read(ctx, state.StormKeyOf(e.InStorm))
			if err != nil {
				return err
			}
			ongoing[e.InStorm] = r.Storm != nil && r.Storm.ID == e.InStorm && !r.Ended()
		}
		switch {
		case ongoing[e.InStorm] || ongoing[e.LeftStorm] && e.IsResolved():
		case e.IsResolved() && e.Pending == state.StepNone && !e.IsWaiting():
			if e.InStorm != "" || e.Dropped || s.Due(e.MattersUntil()) {
				s.Store.Index().Drop(e)
			}
		case e.InStorm != "":
			_, err := s.Store.UpdateThread(ctx, e.Address, e.ID, func(r *state.Record, t *state.Thread) state.Action {
				if t.InStorm != e.InStorm || r.Ended() {
					return state.Leave
				}
				t.Placement = state.Placement{WaitingSince: s.Store.Now()}
				return state.Write
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
