package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

// historyAge is how long before the store's creation an incident must have ended to be too old for a new message.
const historyAge = 10 * time.Minute

// intake writes events into their incidents' records. It never calls a sink, so no sink can hold up the stream.
type intake struct {
	config    func() *config.Config
	store     *state.Store
	replies   replier
	telemetry *telemetry.Recorder
	log       *slog.Logger
	// startedAt is when this process began to lead. What got stuck before then is backlog.
	startedAt time.Time
}

func (in *intake) receive(ctx context.Context, e event.Event) error {
	incident := e.Data.Incident
	switch {
	case incident.OpenedAt.IsZero():
		in.telemetry.Suppressed(telemetry.NotOpened, e.Subject)
		return nil
	case e.Kind() == event.Classified:
		in.telemetry.Suppressed(telemetry.ForAutomation, e.Subject)
		return nil
	}
	// An earlier release published events of any size.
	e.Data = e.Data.Shorten(event.MaxBytes)
	origin, err := in.store.Origin(ctx)
	if err != nil {
		// Not wrapped: this is never the event's fault, so the event must not be set aside.
		return errors.New(err.Error())
	}
	var unsent []telemetry.Reason
	_, err = in.store.Update(ctx, state.IncidentKey(incident), func(r *state.Record) state.Action {
		if isRepeat(e, r, origin) {
			unsent = []telemetry.Reason{telemetry.AlreadyHandled}
			return state.Leave
		}
		unsent = in.apply(r, e, origin)
		return state.Write
	})
	if err != nil {
		return err
	}
	for _, why := range unsent {
		in.telemetry.Suppressed(why, e.Subject)
	}
	return nil
}

// isRepeat reports whether the event has been recorded before, in this record or in one that has since been removed.
func isRepeat(e event.Event, r *state.Record, origin state.Origin) bool {
	incident := e.Data.Incident
	if r.Incident == nil {
		forgotten := origin.Forgotten[incident.Cluster]
		return !forgotten.IsZero() && !e.Time.After(forgotten)
	}
	return r.Ended() || incident.Sequence <= r.Incident.Incident.Sequence
}

// apply writes the event into the record, and gives the reason for each message that it does not queue.
func (in *intake) apply(r *state.Record, e event.Event, origin state.Origin) (unsent []telemetry.Reason) {
	now, first := in.store.Now(), r.Incident == nil
	gotWorse := !first && isWorse(e.Data.Severity(), r.Incident.Severity())
	r.TurnPage(e.Data, now)
	r.Incident, r.ChangedAt, r.EventTime = trim(e.Data), now, e.Time
	if first {
		r.StoreID = origin.ID
	}
	if e.Kind() == event.Reminder {
		r.RemindedAt = now
	}
	existing := len(r.Threads)
	if first || !r.Ended() {
		targets := route.Choose(in.config(), e.Data)
		for i := range r.Threads {
			handOver(&r.Threads[i], targets[0].Admins, e.Data, now)
		}
		in.addThreads(r, targets, e, origin, gotWorse)
	}
	for i := range r.Threads {
		t := &r.Threads[i]
		t.Touch()
		if r.Ended() && t.IsWaiting() && t.InStorm == "" {
			t.AdoptOnly = first || e.Data.Incident.EndedAt.Before(origin.CreatedAt.Add(-historyAge))
		}
		if i < existing || r.Ended() {
			if why := in.replies.queue(t, e, now); why != "" {
				unsent = append(unsent, why)
			}
		}
	}
	return unsent
}

func isWorse(now, before event.Severity) bool {
	return now == event.SeverityCritical && before == event.SeverityWarning || now != event.SeverityInfo && before == event.SeverityInfo
}

// handOver notes in a thread whether the next step is now the admins'. A recovery changes nothing of that, though its
// only advice is for the team to wait. A thread of an earlier release is never handed over.
func handOver(t *state.Thread, admins *route.Admins, data event.Data, now time.Time) {
	if t.Layout != state.LayoutDivided && t.Admins == nil || data.IsRecovering() {
		return
	}
	switch t.Admins = admins; {
	case !t.AdminCopy || t.Posted:
	case !t.ForAdmins() && !t.Dropped:
		t.Placement, t.Replies = state.Placement{PlacedAt: now, LeftStorm: t.InStorm, Dropped: true}, nil
	case t.ForAdmins() && t.Dropped:
		t.Placement = state.Placement{WaitingSince: now}
	}
}

// addThreads routes a new incident. Later, a thread stays where it is, but a new cause or severity can add a destination.
func (in *intake) addThreads(r *state.Record, targets []route.Target, e event.Event, origin state.Origin, gotWorse bool) {
	cfg, incident, first := in.config(), e.Data.Incident, len(r.Threads) == 0
	for _, target := range targets {
		due := first || incident.State == event.StateStuck && (incident.PreviousCause != "" || target.AdminCopy || gotWorse)
		at := slices.IndexFunc(r.Threads, func(t state.Thread) bool { return t.Destination == target.Destination })
		if due && at >= 0 && !target.AdminCopy {
			routeAgain(&r.Threads[at], target, in.store.Now())
		}
		if !due || at >= 0 || len(r.Threads) == state.MaxThreads {
			continue
		}
		in.log.Debug("routed an alert", "workload", e.Subject, "to", target.Destination.String(), "why", target.Reason)
		pendingFor := cfg.Noise.For(route.Subject(e.Data), e.Time).PendingFor
		openedLate := incident.OpenedAt.Sub(incident.Since) > pendingFor+state.ClockSlack
		r.Threads = append(r.Threads, state.Thread{
			Target: target, Layout: state.LayoutDivided, Family: route.Family(cfg, e.Data),
			Heard: state.Heard{Call: target.CallAt(e.Data.Severity())},
			Placement: state.Placement{
				WaitingSince: in.store.Now(),
				Backlog:      first && (openedLate || incident.Since.Before(in.startedAt)),
				Inherited:    incident.Since.Before(origin.CreatedAt.Add(state.ClockSlack)),
			},
		})
	}
}

// routeAgain is for a team's route to where there is a thread already, which may have been only the admins'.
func routeAgain(t *state.Thread, target route.Target, now time.Time) {
	if len(target.Mentions) > 0 {
		t.Mentions = target.Mentions
	}
	if t.AdminCopy && t.Dropped {
		t.Placement = state.Placement{WaitingSince: now}
	}
	t.AdminCopy = false
}
