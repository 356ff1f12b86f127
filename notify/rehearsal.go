package notify

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/group"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

// planDelay stands for that of a destination's worker, which lets changes that come together be planned together.
const planDelay = 100 * time.Millisecond

// Posted is told of the first message of each thread.
type Posted func(to route.Destination, mentions []string)

// rehearsal is the notifier's own intake and grouping, on a clock that follows the events and a store in memory.
// Every message arrives at once.
type rehearsal struct {
	intake
	posted Posted
	now    time.Time
	// wakeAt is when each destination is planned next.
	wakeAt map[route.Destination]time.Time
}

// Rehearse says which alerts some events would give under a config, and sends nothing. They come in the order of their times.
func Rehearse(ctx context.Context, cfg *config.Config, events iter.Seq[event.Event], posted Posted) error {
	r := &rehearsal{posted: posted, now: time.Unix(0, 0), wakeAt: map[route.Destination]time.Time{}}
	current, log := func() *config.Config { return cfg }, slog.New(slog.DiscardHandler)
	sinks := sink.Set{{Serves: func(route.Destination) bool { return true }}}
	recorder, bucket := telemetry.New(nil, log, sinks, nil), state.NewMemoryBucket(r.changed)
	store := state.NewStore(bucket, state.NewIndex(), rehearsedStep, recorder, func(string, *state.Record) {})
	store.Now = func() time.Time { return r.now }
	r.intake = intake{config: current, store: store, replies: replier{current, sinks}, telemetry: recorder, log: log}
	// The store is older than any incident, so none looks for a message of a lost one.
	if _, err := store.Origin(ctx); err != nil {
		return err
	}
	var prunedAt time.Time
	for e := range events {
		if err := errors.Join(r.runUntil(ctx, e.Time), r.receive(ctx, e), ctx.Err()); err != nil {
			return err
		}
		if r.now.Sub(prunedAt) > state.RecentFor {
			prunedAt = r.now
			bucket.Prune(store.Index())
		}
	}
	return r.runUntil(ctx, r.now.Add(cfg.Noise.Storm.Window+time.Minute))
}

func rehearsedStep(at state.Address, record *state.Record) state.Step {
	switch t := &record.Threads[at.Thread]; {
	case t.OwnsMessage() && !t.Posted:
		return state.StepPost
	case t.OwnsMessage() && len(t.Replies) > 0:
		return state.StepReply
	default:
		return state.StepNone
	}
}

func (r *rehearsal) changed(record state.Record) {
	for _, t := range record.Threads {
		r.wake(t.Destination, r.now.Add(planDelay))
	}
}

func (r *rehearsal) wake(to route.Destination, at time.Time) {
	if earlier, set := r.wakeAt[to]; !set || at.Before(earlier) {
		r.wakeAt[to] = at
	}
}

func (r *rehearsal) runUntil(ctx context.Context, until time.Time) error {
	for {
		var next route.Destination
		r.now = until
		for to, at := range r.wakeAt {
			if at.Before(r.now) {
				next, r.now = to, at
			}
		}
		if r.now.Equal(until) {
			return nil
		}
		delete(r.wakeAt, next)
		if err := r.plan(ctx, next); err != nil {
			return err
		}
	}
}

func (r *rehearsal) plan(ctx context.Context, to route.Destination) error {
	due := func(at time.Time) bool {
		if at.After(r.now) {
			r.wake(to, at)
		}
		return !at.After(r.now)
	}
	grouper := group.Grouper{To: to, Config: r.config, Store: r.store, Telemetry: r.telemetry, Due: due}
	syncer := group.Syncer{To: to, Config: r.config, Store: r.store, Sinks: r.replies.sinks, Telemetry: r.telemetry, Due: due}
	if err := errors.Join(grouper.Group(ctx), syncer.Sync(ctx)); err != nil {
		return err
	}
	entries := r.store.Index().At(to)
	for _, e := range entries {
		if e.Pending == state.StepNone {
			continue
		}
		if _, err := r.store.UpdateThread(ctx, e.Address, e.ID, func(record *state.Record, t *state.Thread) state.Action {
			switch {
			case t.Posted:
			case record.Ended():
				r.posted(to, nil)
			case record.Storm != nil:
				r.posted(to, group.Mentions(record.Storm, entries))
			default:
				r.posted(to, e.Call.Mentions)
			}
			t.Posted, t.Replies = true, nil
			return state.Write
		}); err != nil {
			return err
		}
	}
	return nil
}
