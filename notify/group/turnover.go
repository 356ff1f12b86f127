package group

import (
	"slices"
	"time"

	"github.com/unpend/unpend/notify/state"
)

// Workloads can come and go behind one obstacle, as CI runners do. Two rules detect that, for different purposes.

// minTurnover is how many must have ended for either rule to hold.
const minTurnover = 3

// shortLivedKinds gives the kinds of which several different workloads have ended, at any time.
// It decides who may join a storm, so one workload that flaps must not mark its whole kind.
func shortLivedKinds(alerts []*state.Entry) map[string]bool {
	ended := map[string][]*state.Entry{}
	for _, e := range alerts {
		if kind := e.Item.Workload.Kind; e.IsResolved() {
			ended[kind] = append(ended[kind], e)
		}
	}
	kinds := map[string]bool{}
	for kind, alerts := range ended {
		if countWorkloads(alerts) >= minTurnover {
			kinds[kind] = true
		}
	}
	return kinds
}

// expectsMoreMembers reports whether several incidents, of any workloads, ended before the newest member got stuck.
// It keeps an empty storm open, so members that all recover together must not count.
func expectsMoreMembers(members, others []*state.Entry) bool {
	var newest time.Time
	var family string
	for _, e := range members {
		if e.Item.Since.After(newest) {
			newest, family = e.Item.Since, e.Family
		}
	}
	endedBefore, siblingEnded := 0, false
	for _, e := range slices.Concat(members, others) {
		if e.IsResolved() && e.Item.EndedAt.Before(newest) {
			endedBefore++
			siblingEnded = siblingEnded || e.Family != "" && e.Family == family
		}
	}
	// Siblings come and go by their nature.
	return endedBefore >= minTurnover || siblingEnded
}
