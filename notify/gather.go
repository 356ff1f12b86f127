package notify

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// groupOf names what holds the workload now. A storm never spans clusters.
func groupOf(data event.Data) string {
	incident := data.Incident
	if incident.State == event.StateStalled {
		return incident.Cluster + "/stalled/" + faultReason(incident)
	}
	return incident.Cluster + "/stuck/" + cmp.Or(data.Diagnosis.GroupKey, incident.ID)
}

func faultReason(incident event.Incident) string {
	if incident.Fault == nil {
		return "no reported fault"
	}
	return incident.Fault.Reason
}

func backlogOf(cluster string) string { return cluster + "/backlog" }

// gather places the waiting alerts: in the storm of their obstacle, else in their cluster's backlog, else alone.
func (l *lane) gather(ctx context.Context) error {
	entries := l.board.entriesAt(l.to)
	waiting := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		// An inherited alert that came in since adopt ran must see the orphans first.
		_, adoptable := l.orphans.match(e.subject, e.id)
		return e.WaitingSince.IsZero() || e.Inherited && (adoptable || l.orphans == nil || l.orphans.store != e.store)
	})
	if len(waiting) == 0 {
		return nil
	}
	slices.SortFunc(waiting, func(a, b *entry) int {
		return cmp.Or(a.WaitingSince.Compare(b.WaitingSince), cmp.Compare(a.key, b.key))
	})

	settings := l.config().Noise.Storm
	g := gathering{lane: l, entries: entries, threshold: settings.Workloads, ripe: l.due(waiting[0].WaitingSince.Add(settings.Window))}
	waiting, err := g.intoStorms(ctx, waiting, func(e *entry) string { return e.group })
	if err != nil || !g.ripe {
		return err
	}
	waiting, err = g.intoStorms(ctx, waiting, func(e *entry) string {
		if !e.Backlog {
			return ""
		}
		return backlogOf(e.item.Cluster)
	})
	for _, e := range waiting {
		if err == nil && l.due(e.WaitingSince.Add(settings.Window)) {
			err = l.place(ctx, e, "")
		}
	}
	return err
}

// gathering is one round of gather.
type gathering struct {
	*lane
	entries   []*entry
	threshold int
	// ripe means that some alert has waited its whole window. Until then no storm starts, as more may come.
	ripe bool
}

// intoStorms places the groups that have a storm or are worth one, and returns the alerts that are left.
func (g gathering) intoStorms(ctx context.Context, waiting []*entry, groupOf func(*entry) string) ([]*entry, error) {
	groups := map[string][]*entry{}
	for _, e := range waiting {
		groups[groupOf(e)] = append(groups[groupOf(e)], e)
	}
	delete(groups, "")
	open, earlier := g.survey()
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		members, id := groups[group], open[group]
		if id == "" && g.ripe && g.worthAStorm(group, members, earlier[group]) {
			var err error
			if id, err = g.startStorm(ctx, group, members[0], earlier[group]); err != nil {
				return nil, err
			}
		}
		if id == "" {
			delete(groups, group)
			continue
		}
		for _, e := range members {
			if err := g.place(ctx, e, id); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(waiting, func(e *entry) bool { return groups[groupOf(e)] != nil }), nil
}

// survey gives, by group, the storm that takes newcomers, and the count of recent alerts that went out alone.
func (g gathering) survey() (open map[string]string, earlier map[string]int) {
	open, earlier = map[string]string{}, map[string]int{}
	for _, e := range g.entries {
		switch {
		case e.storm != nil && takesMembers(e.storm):
			open[e.storm.Storm.Group] = e.id
		case e.storm == nil && e.WaitingSince.IsZero() && e.InStorm == "" &&
			e.item.State != event.StateResolved && time.Since(e.PlacedAt) < stormIntake:
			earlier[e.group]++
		}
	}
	return open, earlier
}

// worthAStorm counts the earlier alerts too, so that workloads that trickle in become a storm as well.
func (g gathering) worthAStorm(group string, members []*entry, earlier int) bool {
	if _, ok := g.orphanedStorm(group, members[0]); ok {
		return true
	}
	news := 0
	for _, e := range members {
		if !e.AdoptOnly {
			news++
		}
	}
	return news > 0 && news+earlier >= g.threshold
}

// place puts a waiting alert in a storm or, with no storm, on its own.
func (l *lane) place(ctx context.Context, e *entry, stormID string) error {
	var unsent reason
	err := l.updateThread(ctx, e.address, e.id, func(r *record, t *thread) verdict {
		unsent = ""
		if t.WaitingSince.IsZero() || groupOf(*r.Incident) != e.group {
			return leave
		}
		switch {
		case stormID != "":
			unsent, t.Replies = inStorm, nil
		case t.AdoptOnly:
			unsent, t.Replies, t.Dropped = startNotHeard, nil, true
		}
		t.place(e.group, stormID)
		return write
	})
	if err == nil && unsent != "" {
		l.suppress(unsent, e.subject)
	}
	return err
}

func (t *thread) place(group, stormID string) {
	t.placement = placement{PlacedAt: time.Now(), Group: group, InStorm: stormID, LeftStorm: t.InStorm, Dropped: t.Dropped}
}
