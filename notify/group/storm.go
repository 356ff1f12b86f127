package group

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
)

// A workload joins a storm by an edit, which notifies nobody. So only a recent storm takes new members.
const (
	stormJoinWindow   = state.RecentFor
	backlogJoinWindow = 2 * time.Minute
	// The admins need not hear of an obstacle again, until its message is buried.
	adminJoinWindow = 24 * time.Hour
)

func joinWindow(group, cluster string) time.Duration {
	switch {
	case group == state.BacklogGroup(cluster):
		return backlogJoinWindow
	case state.IsAdminGroup(group) && !state.SpansNodes(group):
		return adminJoinWindow
	default:
		return stormJoinWindow
	}
}

func takesMembers(r *state.Record, now time.Time) bool {
	s := r.Storm
	return !r.Ended() && (!r.Threads[0].Posted || now.Sub(s.StartedAt) < joinWindow(s.Group, s.Cluster))
}

// startStorm takes the first key of the group that is free, or holds a storm that takes members.
// Two notifiers come to the same key, so only one of them starts the storm.
func (g *Grouper) startStorm(ctx context.Context, group string, first *state.Entry, earlier int) (id string, _ error) {
	for slot := 0; ; slot++ {
		r, err := g.ensureStorm(ctx, group, strconv.Itoa(slot), first, func(r *state.Record) {
			r.Storm.Earlier, r.Threads[0].Earlier = earlier, earlierThread(first, g.Store.Index().At(g.To))
		})
		if err != nil {
			return "", err
		}
		if takesMembers(&r, g.Store.Now()) {
			return r.Storm.ID, nil
		}
	}
}

// ensureStorm gives the storm in the group's slot. If there is none, it makes one from its first member, lets adjust
// change it, and stores it.
func (g *Grouper) ensureStorm(
	ctx context.Context, group, slot string, first *state.Entry, adjust func(*state.Record),
) (state.Record, error) {
	member, err := g.Store.Read(ctx, first.Key)
	if err != nil || member.Incident == nil {
		return state.Record{}, cmp.Or(err, state.ErrStale)
	}
	key := state.StormKey(g.To, group, slot)
	return g.Store.Update(ctx, key, func(r *state.Record) state.Action {
		if r.Storm != nil {
			return state.Leave
		}
		now, incident := g.Store.Now(), member.Incident.Incident
		*r = state.Record{
			Storm: &state.Storm{
				ID: state.StormID(key, now), Group: group, StartedAt: now,
				Cluster: incident.Cluster, ClusterID: incident.ClusterID,
			},
			Threads: []state.Thread{{
				Target:    route.Target{Destination: g.To, AdminCopy: member.Threads[first.Thread].AdminCopy},
				Placement: state.Placement{PlacedAt: now}, Layout: state.LayoutDivided,
			}},
			StoreID: first.StoreID, ChangedAt: now, RemindedAt: now,
		}
		if group != state.BacklogGroup(incident.Cluster) {
			describe(r.Storm, *member.Incident, g.Config())
		}
		adjust(r)
		return state.Write
	})
}
