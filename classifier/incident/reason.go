package incident

import (
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Reason says why people do not hear of a stuck workload. It is a log field and a metric label.
type Reason string

// The reasons.
const (
	// ReasonPendingFor means that it has not been stuck for long enough yet.
	ReasonPendingFor Reason = "pending-for"
	// ReasonShortLived means that it ended before people were told.
	ReasonShortLived Reason = "short-lived"
	ReasonMuted      Reason = "muted"
	ReasonGated      Reason = "gated"
	ReasonAutoscaler Reason = "autoscaler"
	ReasonPreemption Reason = "preemption"
	// ReasonFitsNow means that the pods fit, and the scheduler has yet to try again.
	ReasonFitsNow  Reason = "fits-now"
	ReasonExcluded Reason = "namespace-excluded"
	// ReasonOwnerMissing means that the pods' controller is being deleted, or has not been seen yet.
	ReasonOwnerMissing Reason = "owner-missing"
	// ReasonStaleView is for the caller, who must not decide from a view that has fallen behind.
	ReasonStaleView Reason = "stale-view"
)

// Reasons lists every reason.
func Reasons() []Reason {
	return []Reason{
		ReasonPendingFor, ReasonShortLived, ReasonMuted, ReasonGated, ReasonAutoscaler, ReasonPreemption,
		ReasonFitsNow, ReasonExcluded, ReasonOwnerMissing, ReasonStaleView,
	}
}

// silenced gives a reason that no waiting will end. Gated pods are quiet unless someone has set mute to false.
func silenced(cause event.Cause, limits config.Thresholds) Reason {
	switch {
	case limits.Mute != nil && *limits.Mute:
		return ReasonMuted
	case limits.Mute == nil && cause == event.CauseGated:
		return ReasonGated
	default:
		return ""
	}
}
