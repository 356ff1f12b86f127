package group

import (
	"context"
	"slices"
	"time"

	"github.com/unpend/unpend/notify/orphan"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
)

// rejoin puts inherited alerts back into the storms that a lost store posted, and returns the other alerts.
func (g *Grouper) rejoin(ctx context.Context, waiting []*state.Entry, p pass) (left []*state.Entry, _ error) {
	var adopted []*state.Storm
	rejoined := map[string]bool{}
	for _, e := range g.Store.Index().At(g.To) {
		// Only a recent adoption counts. A workload that opens much later was muted or held back before the store
		// was lost too, so it was never a member.
		if r := e.StormRecord; r != nil && !r.Ended() && r.Threads[0].Adopted && e.IsRecent(g.Store.Now()) {
			adopted = append(adopted, r.Storm)
		}
	}
	for _, e := range waiting {
		group := p.groupOf(e)
		if !e.Inherited || group == "" {
			left = append(left, e)
			continue
		}
		at := slices.IndexFunc(adopted, func(s *state.Storm) bool {
			return s.Group == group && couldHaveJoined(e, group, s.StartedAt)
		})
		if at < 0 && p.groupWaitOver {
			storm, err := g.adoptStorm(ctx, group, e)
			if err != nil {
				return nil, err
			}
			if storm != nil {
				at, adopted = len(adopted), append(adopted, storm)
			}
		}
		if at < 0 {
			left = append(left, e)
			continue
		}
		if err := g.place(ctx, e, adopted[at].ID); err != nil {
			return nil, err
		}
		rejoined[adopted[at].ID] = true
	}
	for id := range rejoined {
		if err := g.takeAsHeard(ctx, id); err != nil {
			return nil, err
		}
	}
	return left, nil
}

// takeAsHeard assumes that the lost store had told the channel how an adopted storm's members stand.
func (g *Grouper) takeAsHeard(ctx context.Context, stormID string) error {
	call := callOf(stormID, g.Store.Index().At(g.To))
	_, err := g.Store.UpdateThread(ctx, state.Address{Key: state.StormKeyOf(stormID)}, stormID, func(_ *state.Record, t *state.Thread) state.Action {
		if t.Layout == state.LayoutDivided && t.Heard.Begin(call) {
			return state.Write
		}
		return state.Leave
	})
	return err
}

// couldHaveJoined reports whether the workload was stuck while the storm took members. Any other workload is new to
// the channel, and nobody would notice it in an edit of an old message.
func couldHaveJoined(e *state.Entry, group string, startedAt time.Time) bool {
	return e.Item.Since.Before(startedAt.Add(joinWindow(group, e.Item.Cluster)))
}

// adoptStorm takes over the oldest open storm that the workload can have been in. It gives nil if there is none.
func (g *Grouper) adoptStorm(ctx context.Context, group string, member *state.Entry) (storm *state.Storm, err error) {
	test := func(head sink.Found) bool { return couldHaveJoined(member, group, head.PostedAt) }
	err = g.Adopter.AdoptStorm(group, member.ClusterID, test, func(head sink.Found, fallback *state.Fallback) error {
		r, err := g.ensureStorm(ctx, group, head.Ref.Timestamp, member, func(r *state.Record) {
			r.Storm.StartedAt = head.PostedAt
			r.Threads[0].Adopt(head, fallback)
			if orphan.IsBuried(head) {
				// The tag lists no members, so one of them may be new to the channel. This makes a reminder due.
				r.RemindedAt = time.Time{}
			}
		})
		if err == nil && !r.Ended() {
			storm = r.Storm
		}
		return err
	})
	return storm, err
}
