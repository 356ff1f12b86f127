package classifier

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// unconfirmedClauses gives the scheduler's clauses that our report neither confirms nor shows to be out of date.
func unconfirmedClauses(in *rules.Input, message schedmsg.Message, report *fit.Report) []schedmsg.Clause {
	ours := report.Histogram()
	// Another scheduler may mean something else by the same words, which shows when we find a node and it does not.
	otherRules := report.Fits() && in.Workload.Sample.Waiting.Scheduler != corev1.DefaultSchedulerName
	var unconfirmed []schedmsg.Clause
	for _, clause := range message.Clauses {
		if ours[fit.BinOf(clause)] >= max(1, clause.NodeCount) {
			continue
		}
		needs, modelled := rules.Modelled(clause.Reason)
		lacksKind := slices.ContainsFunc(needs, func(kind string) bool { return in.View.Coverage[kind] != cluster.Complete })
		// Taints from outside a slice, a driver's error and a time-out all look like free devices to us.
		unseen := clause.Cause == event.CauseDevice && report.Fits()
		// A dump that shows no obstacle may as well lack it as be newer than the message.
		leftOut := in.View.Presumed && report.Fits() && (len(needs) > 0 || lacksNodes(in.View, message))
		if !modelled || otherRules || unseen || leftOut || lacksKind && (report.Lead() == nil || report.Lead().Cause != clause.Cause) {
			unconfirmed = append(unconfirmed, clause)
		}
	}
	return unconfirmed
}

// likeliestClause takes the whole message for a clause if it has none.
func likeliestClause(message schedmsg.Message) schedmsg.Clause {
	if len(message.Clauses) == 0 {
		return schedmsg.Clause{Cause: event.CauseOther, Reason: schedmsg.ReasonUnknown, Text: message.Text}
	}
	return rules.Likeliest(message.Clauses)
}

// confirmedAbsent gives what the scheduler's message shows not to exist, or not to matter, of all that a dump may lack.
func confirmedAbsent(view *cluster.View, message schedmsg.Message) (absent fit.Absent) {
	for _, clause := range message.Clauses {
		switch clause.Reason {
		case schedmsg.ReasonClaimMissing:
			if absent.Claim = clause.Name; clause.Name == "" {
				absent.Kinds = append(absent.Kinds, cluster.KindClaim)
			}
		case schedmsg.ReasonUnboundImmediateClaim:
			// Whatever the claim's class is, it does not wait for a pod.
			absent.Kinds = append(absent.Kinds, cluster.KindStorageClass)
		case schedmsg.ReasonVolumeMissing, schedmsg.ReasonNoVolumeToBind:
			absent.Kinds = append(absent.Kinds, cluster.KindVolume)
		case schedmsg.ReasonDevice:
			// Whoever saves one of these two saves the other.
			if view.Coverage[cluster.KindDeviceClass] == cluster.Complete || view.Coverage[cluster.KindResourceSlice] == cluster.Complete {
				absent.Kinds = append(absent.Kinds, cluster.KindDeviceClass, cluster.KindResourceSlice)
			}
		}
	}
	return absent
}

// lacksNodes reports whether the scheduler counted more nodes than a dump has.
func lacksNodes(view *cluster.View, message schedmsg.Message) bool {
	return view.Presumed && message.TotalNodes > len(view.Nodes())
}
