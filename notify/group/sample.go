package group

import (
	"cmp"
	"context"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
)

// describe takes the obstacle, the diagnosis and the runbooks from one member, which stands for all of them.
func describe(s *state.Storm, member event.Data, cfg *config.Config) {
	// An earlier release stored diagnoses of any size.
	member = member.Shorten(event.MaxBytes)
	d := member.Diagnosis
	s.Links, s.Obstacle = route.StormLinks(cfg, member), message.ObstacleOf(d)
	member.Routing = event.Routing{}
	s.Sample, s.FormerFix = &member, state.FormerFix{}
	switch {
	case member.Incident.State == event.StateStalled:
		s.Obstacle = state.FaultReason(member.Incident) + " (their pods have nodes)"
	case state.IsAdminGroup(s.Group) && d.Cause == event.CauseResource && d.Pool != "":
		s.Obstacle += " in the pool " + d.Pool
	}
}

// sampleOf chooses the member that stands for all. It should be behind the obstacle, as an old fix may be for a node
// that blocks no other, and have more to do than wait. Then the same as before is best, else the newest.
// With none behind the obstacle, it gives the old one or nil.
func sampleOf(s *state.Storm, entries []*state.Entry) (chosen *state.Entry, isBlocked bool) {
	var old *state.Entry
	var blocked []*state.Entry
	for _, m := range entries {
		if m.InStorm != s.ID {
			continue
		}
		if s.Sample != nil && m.ID == s.Sample.Incident.ID {
			old = m
		}
		if m.IsBlocked() && m.IsIn(s.Group) {
			blocked = append(blocked, m)
		}
	}
	if needFix := slices.DeleteFunc(slices.Clone(blocked), func(m *state.Entry) bool { return m.Recovering }); len(needFix) > 0 {
		blocked = needFix
	}
	if len(blocked) == 0 || slices.Contains(blocked, old) {
		return old, len(blocked) > 0
	}
	return slices.MaxFunc(blocked, func(a, b *state.Entry) int {
		return cmp.Or(a.Item.Since.Compare(b.Item.Since), cmp.Compare(a.Key, b.Key))
	}), true
}

// renewSample keeps a storm's sample current.
func (s *Syncer) renewSample(ctx context.Context, e *state.Entry, entries []*state.Entry) error {
	storm := e.StormRecord.Storm
	if e.StormRecord.Ended() || storm.Group == state.BacklogGroup(storm.Cluster) {
		return nil
	}
	chosen, isBlocked := sampleOf(storm, entries)
	if old := storm.Sample; chosen == nil || old != nil && old.Incident.ID == chosen.ID && old.Incident.Sequence == chosen.Sequence {
		return nil
	}
	// If the member has changed meanwhile, so has its entry, and planning runs again.
	member, err := s.Store.Read(ctx, chosen.Key)
	if err != nil || member.Incident == nil || member.Incident.Incident.Sequence != chosen.Sequence {
		return err
	}
	_, err = s.Store.UpdateThread(ctx, e.Address, e.ID, func(r *state.Record, _ *state.Thread) state.Action {
		switch sample := r.Storm.Sample; {
		case isBlocked:
			describe(r.Storm, *member.Incident, s.Config())
		case sample != nil && sample.Incident.ID == chosen.ID:
			// Its diagnosis is no longer of this obstacle, or has been dropped from its record.
			sample.Incident = member.Incident.Incident
		default:
			return state.Leave
		}
		return state.Write
	})
	return err
}
