package group

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/notify/state"
)

// recentAlerts is what a destination has been told of one group in the last hour, ended or not.
type recentAlerts struct {
	// openStorm is the ID of the storm that takes new members, if there is one.
	openStorm string
	// alerts had a message of their own, or are in a storm that has not ended.
	alerts []*state.Entry
}

func recentAlertsByGroup(entries []*state.Entry, now time.Time) map[string]recentAlerts {
	groups, ongoing := map[string]recentAlerts{}, map[string]bool{}
	for _, e := range entries {
		if !e.IsStorm() {
			continue
		}
		ongoing[e.ID] = !e.StormRecord.Ended()
		if takesMembers(e.StormRecord, now) {
			groups[e.StormRecord.Storm.Group] = recentAlerts{openStorm: e.ID}
		}
	}
	for _, e := range entries {
		if !e.IsStorm() && e.IsRecent(now) && (e.InStorm == "" || ongoing[e.InStorm]) {
			for _, group := range []string{e.LastGroup(), e.SiblingGroup} {
				recent := groups[group]
				recent.alerts = append(recent.alerts, e)
				groups[group] = recent
			}
		}
	}
	return groups
}

// mayJoin gives the waiting alerts that may go into the group's storm. Short-lived workloads can keep a storm open
// all day, where one of another kind would go unnoticed. So the other kinds join only if they are a storm themselves.
func (r recentAlerts) mayJoin(waiting []*state.Entry, threshold int) []*state.Entry {
	shortLived := shortLivedKinds(r.alerts)
	isShortLived := func(e *state.Entry) bool { return shortLived[e.Item.Workload.Kind] }
	others := slices.DeleteFunc(slices.Concat(r.alerts, waiting), isShortLived)
	if len(shortLived) == 0 || countWorkloads(others) >= threshold {
		return waiting
	}
	return slices.DeleteFunc(slices.Clone(waiting), func(e *state.Entry) bool { return !isShortLived(e) })
}

// makeAStorm counts the recent alerts with the waiting ones, so that workloads that come slowly become a storm too.
func (r recentAlerts) makeAStorm(waiting []*state.Entry, p pass) bool {
	news := slices.DeleteFunc(slices.Clone(waiting), func(e *state.Entry) bool { return e.AdoptOnly })
	return len(news) > 0 && p.count(slices.Concat(news, r.alerts)) >= p.threshold
}

// countAlone counts the workloads that had a message of their own.
func (r recentAlerts) countAlone() int {
	return countWorkloads(slices.DeleteFunc(slices.Clone(r.alerts), func(e *state.Entry) bool { return e.InStorm != "" }))
}

// countWorkloads counts a workload with several incidents only once.
func countWorkloads(alerts []*state.Entry) int {
	subjects := map[string]bool{}
	for _, e := range alerts {
		subjects[e.Subject] = true
	}
	return len(subjects)
}

// countFamilies counts siblings only once too, as they share a message anyway.
func countFamilies(alerts []*state.Entry) int {
	families := map[string]bool{}
	for _, e := range alerts {
		families[cmp.Or(e.Family, e.Subject)] = true
	}
	return len(families)
}

// earlierThread gives the workload's last thread, if that ended less than state.RecentFor before it got stuck again.
func earlierThread(e *state.Entry, entries []*state.Entry) (earlier state.Earlier) {
	for _, other := range entries {
		endedAt := other.Item.EndedAt
		if other.Subject == e.Subject && other.IsResolved() && other.IsPlaced() && endedAt.After(earlier.EndedAt) &&
			e.Item.Since.Sub(endedAt) < state.RecentFor {
			earlier = state.Earlier{Ref: other.Ref, EndedAt: endedAt}
		}
	}
	return earlier
}
