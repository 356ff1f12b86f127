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
		if !modelled || otherRules || unseen || lacksKind && (report.Lead() == nil || report.Lead().Cause != clause.Cause) {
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

// schedulerConfirmsClaimMissing reports whether a claim, class, volume or device that a dump lacks really does not exist.
func schedulerConfirmsClaimMissing(message schedmsg.Message) bool {
	return message.Has(schedmsg.ReasonClaimMissing) || message.Has(schedmsg.ReasonUnboundImmediateClaim) ||
		message.Has(schedmsg.ReasonVolumeMissing) || message.Has(schedmsg.ReasonNoVolumeToBind) ||
		message.Has(schedmsg.ReasonStorageCapacity) || message.Has(schedmsg.ReasonDevice)
}
