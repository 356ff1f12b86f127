package group

import (
	"slices"

	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
)

// maxMentions bounds the people and groups that one storm mentions.
const maxMentions = 10

// View gives a storm with its members, as the entries of its destination show them now.
func View(r *state.Record, entries []*state.Entry) message.Storm {
	s := r.Storm
	view := message.Storm{
		Cluster: s.Cluster, Obstacle: s.Obstacle, Sample: s.Sample, ForAdmins: state.IsAdminGroup(s.Group),
		Earlier: s.Earlier,
		Adopted: r.Threads[0].Adopted,
	}
	// others are the group's incidents that have a message elsewhere.
	var members, others []*state.Entry
	for _, e := range entries {
		switch {
		case e.InStorm == s.ID:
			members, view.Members = append(members, e), append(view.Members, e.Item)
			if s.Sample != nil && e.ID == s.Sample.Incident.ID {
				view.WithAdmins = e.WithAdmins
			}
		case e.LeftStorm == s.ID:
			view.Moved++
		case !e.IsStorm() && e.IsPlaced() && e.IsIn(s.Group):
			others = append(others, e)
		}
	}
	var cordons message.Cordons
	if s.Group != state.BacklogGroup(s.Cluster) {
		cordons = cordonsOf(members)
	}
	if !cordons.IsEmpty() {
		view.Obstacle = cordons.String()
	}
	for _, e := range others {
		// All cordons are one group, but a workload behind other nodes' cordon is not behind this storm's obstacle.
		if !e.IsResolved() && (cordons.IsEmpty() || cordons.Overlap(e.Cordoned)) {
			view.Others = append(view.Others, e.Item)
		}
	}
	view.Recurring = expectsMoreMembers(members, others)
	return view
}

// cordonsOf gives the cordons of the members that are still stuck or, if none is, of all members.
func cordonsOf(members []*state.Entry) (cordons message.Cordons) {
	someStuck := slices.ContainsFunc(members, (*state.Entry).IsStuck)
	for _, e := range members {
		if e.IsStuck() || !someStuck {
			cordons.Add(e.Cordoned)
		}
	}
	return cordons
}

// Mentions gives those whom the storm's members would each have mentioned.
func Mentions(s *state.Storm, entries []*state.Entry) (mentions []string) {
	for _, e := range entries {
		if e.InStorm == s.ID {
			mentions = append(mentions, e.Call.Mentions...)
		}
	}
	slices.Sort(mentions)
	mentions = slices.Compact(mentions)
	return mentions[:min(len(mentions), maxMentions)]
}

// callOf gives what a storm's members ask for together. Only those that are down add their mentions, as a latecomer
// is otherwise no news. It is zero if no member is left to ask.
func callOf(stormID string, entries []*state.Entry) (call route.Call) {
	for _, e := range entries {
		if e.InStorm != stormID || e.IsWaiting() || e.IsResolved() {
			continue
		}
		if call.Turn == "" || call.Turn == route.TurnElsewhere {
			call.Turn = e.Call.Turn
		}
		if e.Call.Down && e.IsBlocked() {
			call.Down, call.Mentions = true, append(call.Mentions, e.Call.Mentions...)
		}
	}
	slices.Sort(call.Mentions)
	call.Mentions = slices.Compact(call.Mentions)
	return call
}
