package differential

import (
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// changes lists the kinds of fix, by a word of their titles.
var changes = []string{
	"tolerate", "remove the taint", "uncordon", "label ", "correct", "drop the requirement", "lower", "the anti-affinity",
	"the pod affinity", "nodeTaintsPolicy", "ScheduleAnyway", "maxUnavailable", "Recreate", "raise the quota",
	"replace the stuck pods", "use the default scheduler", "try again", "limit of", "roll back", "scale back",
	"priority class", "copy of the template", "allowedTopologies", "choose a node again", "recreate the claim",
}

func changesIn(fix event.Fix) []string {
	var names []string
	for _, change := range changes {
		if strings.Contains(strings.ToLower(fix.Title), strings.ToLower(change)) {
			names = append(names, "change: "+strings.TrimSpace(change))
		}
	}
	return names
}

// successes gives what an offer that worked is counted as.
func successes(o offer, kind string) []string {
	nouns := []string{o.noun()}
	if slices.Contains(o.Actions, event.ActionRevert) {
		nouns = append(nouns, "revert")
	}
	var names []string
	if o.Victims != nil {
		nouns = append(nouns, "preemption")
	}
	if o.Verified {
		names = append(names, "verified offer works: "+kind)
	}
	for _, noun := range nouns {
		names = append(names, noun+" works", noun+" works: "+kind)
		if o.Rivals > 0 {
			names = append(names, noun+" works, with rivals")
		}
	}
	return names
}

// mustCover lists what even a short run must cover.
func mustCover(minor int) []string {
	wanted := []string{
		"verdict: bound", "shell: commands", "shell: undo", "patch: json", "patch: merge", "patch: strategic", "patch: recreate",
		"verified offer works: Pod", "verified offer works: Deployment", "verified offer works: StatefulSet",
		"fix works", "workaround works", "revert works", "capacity works", "patch: rollback",
		"verdict: preempts, the same victims",
	}
	reasons := []schedmsg.Reason{
		schedmsg.ReasonUnschedulable, schedmsg.ReasonTaint, schedmsg.ReasonNodeAffinity, schedmsg.ReasonPorts,
		schedmsg.ReasonInsufficientResource, schedmsg.ReasonTooManyPods, schedmsg.ReasonVolumeLimit, schedmsg.ReasonVolumeNodeAffinity,
		schedmsg.ReasonNoVolumeToBind, schedmsg.ReasonVolumeMissing, schedmsg.ReasonVolumeZone, schedmsg.ReasonUnboundImmediateClaim,
		schedmsg.ReasonClaimMissing, schedmsg.ReasonClaimDeleting, schedmsg.ReasonSpread, schedmsg.ReasonSpreadMissingLabel,
		schedmsg.ReasonPodAffinity, schedmsg.ReasonPodAntiAffinity, schedmsg.ReasonExistingAntiAffinity,
	}
	if minor >= exclusiveSince {
		reasons = append(reasons, schedmsg.ReasonReadWriteOncePod)
	}
	if minor >= storageCapacitySince {
		reasons = append(reasons, schedmsg.ReasonStorageCapacity)
	}
	if minor >= draSince {
		reasons = append(reasons, schedmsg.ReasonDevice)
	}
	if minor >= countedSince {
		reasons = append(reasons, schedmsg.ReasonPrefilterExcluded)
	}
	for _, reason := range reasons {
		wanted = append(wanted, "reason: "+string(reason))
	}
	return wanted
}
