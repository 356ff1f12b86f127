package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
)

// The reasons of the events that the view keeps.
const (
	// On a pod without a node: from a scheduler or Karpenter, then from cluster-autoscaler, then from Karpenter.
	ReasonFailedScheduling  = "FailedScheduling"
	ReasonTriggeredScaleUp  = "TriggeredScaleUp"
	ReasonNotTriggerScaleUp = "NotTriggerScaleUp"
	ReasonFailedScaleUp     = "FailedScaleUp"
	ReasonNominated         = "Nominated"
	// On a pod with a node.
	ReasonFailedMount        = "FailedMount"
	ReasonFailedAttachVolume = "FailedAttachVolume"
	ReasonFailedSandbox      = "FailedCreatePodSandBox"
	ReasonUnhealthy          = "Unhealthy"
	// On a controller.
	ReasonFailedCreate = "FailedCreate"
	// On a claim.
	ReasonProvisioningFailed = "ProvisioningFailed"
	// From Karpenter: on a NodeClaim, which it then deletes, and on a NodePool.
	ReasonInsufficientCapacity = "InsufficientCapacityError"
	ReasonNoCompatibleTypes    = "NoCompatibleInstanceTypes"
)

// EventReasons lists the reasons of the events that the view keeps.
func EventReasons() []string {
	return []string{
		ReasonFailedScheduling, ReasonTriggeredScaleUp, ReasonNotTriggerScaleUp, ReasonFailedScaleUp, ReasonNominated,
		ReasonFailedMount, ReasonFailedAttachVolume, ReasonFailedSandbox, ReasonUnhealthy,
		ReasonFailedCreate, ReasonProvisioningFailed, ReasonInsufficientCapacity, ReasonNoCompatibleTypes,
	}
}

// Event is a Kubernetes event. Events are easy to forge, so trust one only where the objects agree with it.
type Event struct {
	Namespace string
	Name      string
	Target    Key
	TargetUID UID
	Reason    string
	Message   string
	Reporter  string
	First     Timestamp
	Last      Timestamp
}

// Key implements Object.
func (e *Event) Key() Key { return Key{e.Namespace, KindEvent, e.Name} }

func trimEvent(from *corev1.Event) (Object, bool) {
	target := from.InvolvedObject
	// Whoever can write events in one namespace must not speak for objects in another. Those about pools and claims,
	// which are in none, are written to default.
	home := target.Namespace
	if home == "" && (target.Kind == KindNodePool || target.Kind == KindNodeClaim) {
		home = corev1.NamespaceDefault
	}
	if !slices.Contains(EventReasons(), from.Reason) || home != from.Namespace {
		return nil, false
	}
	namespace := intern(from.Namespace)
	event := &Event{
		Namespace: namespace, Name: from.Name,
		Target:    Key{intern(target.Namespace), intern(target.Kind), target.Name},
		TargetUID: hashUID(target.UID),
		Reason:    intern(from.Reason),
		Message:   intern(truncateMessage(from.Message)),
		Reporter:  intern(cmp.Or(from.ReportingController, from.Source.Component)),
		First: cmp.Or(
			timestamp(from.EventTime.Time), timestamp(from.FirstTimestamp.Time), timestamp(from.CreationTimestamp.Time),
		),
	}
	event.Last = max(event.First, timestamp(from.LastTimestamp.Time))
	if from.Series != nil {
		event.Last = max(event.Last, timestamp(from.Series.LastObservedTime.Time))
	}
	return event, true
}

// coreEvent gives the same event as the older API shows it.
func coreEvent(from *eventsv1.Event) *corev1.Event {
	event := &corev1.Event{
		ObjectMeta: from.ObjectMeta, InvolvedObject: from.Regarding, Reason: from.Reason, Message: from.Note,
		ReportingController: from.ReportingController, Source: from.DeprecatedSource, EventTime: from.EventTime,
		FirstTimestamp: from.DeprecatedFirstTimestamp, LastTimestamp: from.DeprecatedLastTimestamp,
	}
	if from.Series != nil {
		event.Series = &corev1.EventSeries{LastObservedTime: from.Series.LastObservedTime}
	}
	return event
}

// eventIndex finds the events about an object.
type eventIndex struct{ byTarget layered[Key, []*Event] }

// Events gives the events about one object, oldest first, without those about an earlier object of its name.
func (x *eventIndex) Events(target Key, uid UID) []*Event {
	var events []*Event
	for _, event := range x.byTarget.get(target) {
		if uid == 0 || event.TargetUID == 0 || event.TargetUID == uid {
			events = append(events, event)
		}
	}
	// An event's name ends in its creation time in nanoseconds, which orders those of the same second.
	slices.SortFunc(events, func(a, b *Event) int {
		return cmp.Or(cmp.Compare(a.Last, b.Last), cmp.Compare(a.Name, b.Name))
	})
	return events
}

// LatestEvent gives the newest event about an object with one of the reasons, or nil.
func (x *eventIndex) LatestEvent(target Key, uid UID, reasons ...string) *Event {
	for _, event := range slices.Backward(x.Events(target, uid)) {
		if slices.Contains(reasons, event.Reason) {
			return event
		}
	}
	return nil
}
