package simulate

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// SlowWarning tells a reader what Outcome.Slow means for them.
const SlowWarning = "Each new pod may wait five minutes: anti-affinity keeps it off an old one's node, " +
	"and the scheduler does not notice when that one has gone."

// AbortWarning does that for Outcome.AbortsOnDevices.
const AbortWarning = "The claim gives an error on the devices of some other node, and the scheduler gives up on the pod when it meets that."

// Outcome is how a simulation ended.
type Outcome struct {
	// Placed means that every replica that the workload wants got a node.
	Placed bool
	// CutShort means that the simulation reached MaxPods or the end of its Budget. Placed is false then. Stuck and
	// Rejected are set only if the rest of the simulation could not have changed them.
	CutShort bool
	// Slow means that some pods got a node only at the scheduler's periodic retry, which comes every five minutes.
	Slow bool
	// Stuck evaluates a pod that got no node. It is nil if there is no such pod.
	Stuck *fit.Evaluator
	// Rejected is why a pod could not be created.
	Rejected *AdmissionError
	// Wanted counts the replicas, and Unplaced those of them that got no node.
	Wanted, Unplaced int
	// Untouched means that none of the workload's pods got a node or was deleted.
	Untouched bool
	// OldPodsRemain means that a rollout came to a halt with pods of an earlier template still on nodes.
	OldPodsRemain bool
	// Restarts counts the pods on nodes that were replaced. Downtime means that at one point none of them was left.
	Restarts int
	Downtime bool
	// Preemptions made room for some of the pods.
	Preemptions []*fit.Preemption
	// Raises lists how high the quotas must be, after LiftQuota.
	Raises []Shortfall
	// Pods is the workload's pods on nodes at the end. Those that the simulation placed have no creation time.
	Pods []*cluster.Pod

	// lastPlaced evaluates the last up-to-date pod that got a node. It is nil if none did.
	lastPlaced *fit.Evaluator
	halted     bool
	control    *podControl
}

// newOutcome counts the up-to-date pods on nodes against those wanted.
func newOutcome(pods *podControl, result syncResult) Outcome {
	o := Outcome{
		CutShort: pods.reachedMax, Slow: pods.scheduler.waitedForFlush, Rejected: pods.rejected,
		Wanted: result.wanted, Unplaced: result.wanted, Untouched: !pods.deletedAny && !pods.scheduler.placedAny,
		Restarts: pods.restarts, Downtime: pods.downtime, Raises: pods.admission.quota.overruns(),
		Preemptions: pods.scheduler.preemptions, lastPlaced: pods.scheduler.lastPlaced, halted: result.halted, control: pods,
	}
	// pending is the first pod without a node, and an up-to-date one if there is any.
	var pending *simPod
	for _, pod := range pods.all {
		switch {
		case pod.deleted:
		case pod.placed != nil:
			o.Pods = append(o.Pods, pod.placed)
			if pod.outdated {
				o.OldPodsRemain = true
			} else {
				o.Unplaced--
			}
		case pending == nil || pending.outdated && !pod.outdated:
			pending = pod
		}
	}
	o.Placed = o.Unplaced <= 0 && !o.halted && !o.CutShort
	if o.Placed {
		o.Rejected, o.OldPodsRemain = nil, false
	} else if pending != nil && (o.Rejected == nil && !o.CutShort || !pending.outdated) {
		o.Stuck = pods.scheduler.evaluatorOf(pending)
	}
	if pods.budget.Exhausted() {
		o.CutShort, o.Placed, o.Stuck, o.Rejected, o.OldPodsRemain = true, false, nil, nil, false
	}
	return o
}

// Promising reports whether the simulation was cut short while it was placing pods, with nothing known to be in the way.
func (o Outcome) Promising() bool {
	return o.CutShort && o.lastPlaced != nil && o.Stuck == nil && o.Rejected == nil && !o.halted
}

// Victims gives the pods that were preempted, without those that were stopping already.
func (o Outcome) Victims() (victims []*cluster.Pod) {
	for _, preemption := range o.Preemptions {
		victims = append(victims, preemption.Victims...)
	}
	return slices.DeleteFunc(victims, func(pod *cluster.Pod) bool { return pod.Deleting })
}

// Nodes names a few nodes that took the workload's pods in the simulation, or that would take more.
func (o Outcome) Nodes() []string {
	names := o.Room(event.MaxNames)
	return names[:min(len(names), event.MaxNames)]
}

// Room names every node that took one of the workload's pods in the simulation, and up to spare that would take more.
func (o Outcome) Room(spare int) []string {
	var names []string
	for _, pod := range o.Pods {
		if pod.Created == 0 {
			names = append(names, pod.Node)
		}
	}
	if o.lastPlaced != nil && spare > 0 {
		names = append(names, o.lastPlaced.Fitting(spare)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// PlainPod gives the last pod that got a node, and whether other pods can get in its way only by their requests and their
// own anti-affinity.
func (o Outcome) PlainPod() (*cluster.PodInfo, bool) {
	if o.lastPlaced == nil {
		return nil, false
	}
	pod := o.lastPlaced.Pod
	return pod.PodInfo, !o.lastPlaced.OrderMatters() && len(pod.HostPorts) == 0 && o.lastPlaced.PinnedNode() == ""
}

// ClaimsDevices reports whether the pods that got a node took devices through DRA.
func (o Outcome) ClaimsDevices() bool {
	return o.lastPlaced != nil && len(o.lastPlaced.DeviceClaims()) > 0
}

// AbortsOnDevices reports whether the real scheduler may not get as far as the nodes that took the pods.
func (o Outcome) AbortsOnDevices() bool { return o.lastPlaced != nil && o.lastPlaced.AbortsOnDevices() }

// Verdict evaluates the pod that got no node or, if there is none, one more replica.
func (o Outcome) Verdict() *fit.Report {
	if o.Stuck != nil {
		return o.Stuck.Report()
	}
	return o.control.nextEvaluator().Report()
}
