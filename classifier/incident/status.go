package incident

import (
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Status says how a workload stands now, for an alert that was posted at since and whose incident was lost. Nothing is
// diagnosed. A workload counts as stuck until it is known not to be, and has no state if its namespace is not watched.
func Status(in Input, since time.Time) event.Incident {
	status := event.Incident{Cluster: in.Config.Cluster, ClusterID: clusterID(in.View)}
	if in.Key == (cluster.WorkloadKey{}) || !in.Config.Namespaces.Allows(in.Key.Namespace) {
		return status
	}
	seen := observe(in.View, in.Key, in.Now)
	status.State, status.Pods = event.StateStuck, event.PodCounts{Wanted: seen.pods.wanted, Ready: seen.pods.ready}
	// An opened incident will announce its own ending.
	if in.Record != nil && in.Record.opened() || seen.stuck.Count() > 0 && !seen.deleted() {
		return status
	}

	detector := endingDetector{seen: seen, state: event.StateStuck}
	// A bare pod has no earlier run to be confused with, and may have finished before its alert was posted.
	if in.Key.Kind != cluster.KindPod {
		detector.since = since
	}
	end, at := detector.find()
	if end.Outcome == event.OutcomeRemoved && seen.topUnread() {
		// Its deletion cannot be seen, only that its pods have gone.
		end = removed(endNoPods)
	}
	limits, _ := thresholdsOf(in.Config, in.View, seen.workload, event.Data{Routing: routingOf(in.View, seen.workload)}, in.Now)
	switch worst := seen.worstFault(&clock{now: in.Now}); {
	case end.Outcome == event.OutcomeReady && !at.Time().After(in.Now) && in.Now.Before(at.Time().Add(limits.ResolveAfter)):
		// It has not been Ready for long enough: a pod in a crash loop is Ready for a moment now and then.
	case end != ending{}:
		status.State, status.Outcome, status.Ending = event.StateResolved, end.Outcome, end.How
	case seen.pods.waiting > 0 || worst == nil:
	case in.Now.Before(seen.pods.lastPlaced.Time().Add(limits.StalledAfter)):
		status.State = event.StateScheduled
	default:
		status.State, status.Fault = event.StateStalled, &worst.Fault
	}
	return event.Data{Incident: status}.Shorten(maxStepBytes).Incident
}
