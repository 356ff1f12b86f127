// Package group decides which incidents share a message. Many workloads behind one obstacle make a storm.
//
// A Grouper places each new alert in a storm or on its own. A Syncer keeps the storms in step with their members.
// Both only change records: dispatch sends what follows from them.
package group

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/orphan"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

// DueFunc reports whether the time has come. If not, it arranges for the caller to be run again then.
type DueFunc func(at time.Time) bool

// Grouper places the waiting alerts of one destination.
type Grouper struct {
	To        route.Destination
	Config    func() *config.Config
	Store     *state.Store
	Adopter   *orphan.Adopter
	Telemetry *telemetry.Recorder
	Due       DueFunc
}

// pass is one way of grouping the waiting alerts.
type pass struct {
	// groupOf gives nothing for an alert that this pass leaves alone.
	groupOf func(*state.Entry) string
	// threshold is how many workloads make a storm.
	threshold int
	// count says how many workloads some alerts are.
	count func([]*state.Entry) int
	// groupWaitOver means that some alert has waited its whole window. Until then no storm starts, as more may come.
	groupWaitOver bool
}

func forAdmins(e *state.Entry) string {
	if !state.IsAdminGroup(e.CurrentGroup) {
		return ""
	}
	return e.CurrentGroup
}

func byObstacle(e *state.Entry) string {
	if state.IsAdminGroup(e.CurrentGroup) {
		return ""
	}
	return e.CurrentGroup
}

func bySiblings(e *state.Entry) string { return e.SiblingGroup }

func byBacklog(e *state.Entry) string {
	if !e.Backlog {
		return ""
	}
	return state.BacklogGroup(e.Item.Cluster)
}

// Group places the waiting alerts: with the admins' others behind their obstacle, else in its storm, else with their
// siblings, else in their cluster's backlog, else alone.
func (g *Grouper) Group(ctx context.Context) error {
	waiting := slices.DeleteFunc(g.Store.Index().At(g.To), func(e *state.Entry) bool {
		return !e.IsWaiting() || g.Adopter.MayAdopt(e)
	})
	if len(waiting) == 0 {
		return nil
	}
	slices.SortFunc(waiting, func(a, b *state.Entry) int {
		return cmp.Or(a.WaitingSince.Compare(b.WaitingSince), cmp.Compare(a.Key, b.Key))
	})

	settings := g.Config().Noise.Storm
	waitOver := g.Due(waiting[0].WaitingSince.Add(settings.Window))
	passes := []pass{
		{forAdmins, 1, countWorkloads, waitOver},
		{byObstacle, settings.Workloads, countFamilies, waitOver},
		{bySiblings, 2, countWorkloads, waitOver},
	}
	if waitOver {
		passes = append(passes, pass{byBacklog, settings.Workloads, countWorkloads, waitOver})
	}
	for _, p := range passes {
		var err error
		if waiting, err = g.placeInStorms(ctx, waiting, p); err != nil {
			return err
		}
	}
	if !waitOver {
		return nil
	}
	for _, e := range waiting {
		if !g.Due(e.WaitingSince.Add(settings.Window)) {
			continue
		}
		if err := g.place(ctx, e, ""); err != nil {
			return err
		}
	}
	return nil
}

// placeInStorms places the groups that have a storm or are large enough for one, and returns the other alerts.
func (g *Grouper) placeInStorms(ctx context.Context, waiting []*state.Entry, p pass) ([]*state.Entry, error) {
	waiting, err := g.rejoin(ctx, waiting, p)
	if err != nil {
		return nil, err
	}
	groups := map[string][]*state.Entry{}
	for _, e := range waiting {
		if group := p.groupOf(e); group != "" {
			groups[group] = append(groups[group], e)
		}
	}
	if len(groups) == 0 {
		return waiting, nil
	}
	recentByGroup, placed := recentAlertsByGroup(g.Store.Index().At(g.To), g.Store.Now()), map[*state.Entry]bool{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		recent := recentByGroup[group]
		members, stormID := recent.mayJoin(groups[group], p.threshold), recent.openStorm
		if stormID == "" && p.groupWaitOver && recent.makeAStorm(members, p) {
			stormID, err = g.startStorm(ctx, group, members[0], recent.countAlone())
			if err != nil {
				return nil, err
			}
		}
		if stormID == "" {
			continue
		}
		for _, e := range members {
			if err := g.place(ctx, e, stormID); err != nil {
				return nil, err
			}
			placed[e] = true
		}
	}
	return slices.DeleteFunc(waiting, func(e *state.Entry) bool { return placed[e] }), nil
}

// place puts a waiting alert in a storm or, with an empty stormID, on its own.
func (g *Grouper) place(ctx context.Context, e *state.Entry, stormID string) error {
	var unsent telemetry.Reason
	var earlier state.Earlier
	if stormID == "" {
		earlier = earlierThread(e, g.Store.Index().At(g.To))
	}
	changed, err := g.Store.UpdateThread(ctx, e.Address, e.ID, func(r *state.Record, t *state.Thread) state.Action {
		if !t.IsWaiting() || t.GroupOf(*r.Incident) != e.CurrentGroup {
			return state.Leave
		}
		switch {
		case stormID != "":
			unsent, t.Replies = telemetry.InStorm, nil
		case t.AdoptOnly:
			unsent, t.Replies, t.Dropped = telemetry.StartNotHeard, nil, true
		default:
			unsent, t.Earlier = "", earlier
		}
		t.Place(e.CurrentGroup, stormID, g.Store.Now())
		return state.Write
	})
	if changed && unsent != "" {
		g.Telemetry.Suppressed(unsent, e.Subject)
	}
	return err
}
