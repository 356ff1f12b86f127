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
	// ReasonPlaceholder means that the pods have a negative priority.
	ReasonPlaceholder Reason = "placeholder"
	ReasonAutoscaler  Reason = "autoscaler"
	ReasonPreemption  Reason = "preemption"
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
		ReasonPendingFor, ReasonShortLived, ReasonMuted, ReasonGated, ReasonPlaceholder, ReasonAutoscaler, ReasonPreemption,
		ReasonFitsNow, ReasonExcluded, ReasonOwnerMissing, ReasonStaleView,
	}
}

// silenced gives a reason that no threshold will end. Gated pods and placeholders are quiet unless mute is set to false.
func silenced(d event.Diagnosis, limits config.Thresholds) Reason {
	switch {
	case limits.Mute != nil && *limits.Mute:
		return ReasonMuted
	case limits.Mute == nil && d.Cause == event.CauseGated:
		return ReasonGated
	case limits.Mute == nil && d.Priority < 0:
		return ReasonPlaceholder
	default:
		return ""
	}
}
