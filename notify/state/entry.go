package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
)

// Entry is a summary of a thread: enough to choose what to send next, and to list the incident. It is never changed.
type Entry struct {
	Address
	Placement
	ID, Subject        string
	StoreID, ClusterID string
	// To is the thread's own destination. SendsTo differs from it while the thread has a fallback.
	To, SendsTo route.Destination
	Ref         sink.Ref
	RemindedAt  time.Time

	// Pending is never an edit for a storm: its messages depend on its members, which change without it.
	Pending      Step
	PendingSince time.Time

	// StormRecord is a storm's whole record, and nil for an incident. The fields after it are for incidents only.
	StormRecord *Record
	Item        message.Item
	Cause       event.Cause
	Sequence    int
	Call        route.Call
	Recovering  bool
	WithAdmins  string
	Family      string
	// CurrentGroup differs from the placement's Group once something else blocks the workload.
	CurrentGroup string
	// SiblingGroup is empty for a workload without a family.
	SiblingGroup string
	Cordoned     event.NodeGroup
}

// IsStorm reports whether the entry is a storm's, and not an incident's.
func (e *Entry) IsStorm() bool { return e.StormRecord != nil }

// IsResolved reports whether the entry is an incident that has ended.
func (e *Entry) IsResolved() bool { return e.Item.State == event.StateResolved }

// IsBlocked reports whether the entry is an incident that is stuck or stalled.
func (e *Entry) IsBlocked() bool { return e.IsStuck() || e.Item.State == event.StateStalled }

// IsStuck reports whether the entry is an incident whose pods still lack nodes.
func (e *Entry) IsStuck() bool { return e.Item.State == event.StateStuck }

// LastGroup is the incident's current group or, once it has ended, the one that it was alerted for.
func (e *Entry) LastGroup() string {
	if e.IsResolved() {
		return cmp.Or(e.Group, e.CurrentGroup)
	}
	return e.CurrentGroup
}

// IsIn reports whether the incident is one of a group's, or was when it ended.
func (e *Entry) IsIn(group string) bool { return e.LastGroup() == group || e.SiblingGroup == group }

// MattersUntil is when an ended incident's own alert no longer counts towards a storm, or makes the next a recurrence.
func (e *Entry) MattersUntil() time.Time { return mattersUntil(e.Placement, e.Item.EndedAt) }

func mattersUntil(p Placement, endedAt time.Time) time.Time {
	return slices.MaxFunc([]time.Time{p.PlacedAt, endedAt}, time.Time.Compare).Add(RecentFor)
}

// entriesOf leaves out a finished thread that no longer matters.
func entriesOf(key string, r *Record, pendingStep PendingStepFunc, now time.Time) (entries []*Entry) {
	for i := range r.Threads {
		t := &r.Threads[i]
		if r.Finished && t.InStorm == "" && t.LeftStorm == "" && (t.Dropped || now.After(mattersUntil(t.Placement, r.Incident.Incident.EndedAt))) {
			continue
		}
		e := &Entry{
			Address: Address{key, i}, Placement: t.Placement, ID: r.ID(), Subject: r.Subject(), StoreID: r.StoreID,
			To: t.Destination, SendsTo: t.SendsTo(), Ref: t.Ref, RemindedAt: r.RemindedAt,
		}
		_, e.ClusterID = r.Cluster()
		if r.Storm != nil {
			e.StormRecord, e.Pending = r, pendingStep(e.Address, r)
			if e.Pending.IsEdit() {
				e.Pending = StepNone
			}
		} else {
			data := *r.Incident
			e.Item, e.Cause = message.ItemOf(data), data.Diagnosis.Cause
			e.CurrentGroup, e.Cordoned = t.GroupOf(data), cordonedNodes(data)
			e.Call, e.WithAdmins, e.Recovering = t.CallAt(data.Severity()), t.WithAdmins(), data.IsRecovering()
			if e.Sequence, e.Family = data.Incident.Sequence, t.Family; t.Family != "" && !IsAdminGroup(e.LastGroup()) {
				e.SiblingGroup = siblingGroup(t.Family, e.LastGroup(), e.Item)
			}
			e.Pending = pendingStep(e.Address, r)
		}
		switch e.Pending {
		case StepPost, StepDetails:
			e.PendingSince = t.PlacedAt
		case StepReply:
			e.PendingSince = t.Replies[0].QueuedAt
		default:
			e.PendingSince = r.ChangedAt
		}
		entries = append(entries, e)
	}
	return entries
}

// cordonedNodes gives the closest nodes, if a cordon on them is the cause. A stalled workload has nodes already.
func cordonedNodes(data event.Data) event.NodeGroup {
	d := data.Diagnosis
	if d.Cause != event.CauseCordon || data.Incident.State == event.StateStalled || len(d.NodeGroups) == 0 {
		return event.NodeGroup{}
	}
	closest := d.NodeGroups[0]
	if !slices.ContainsFunc(closest.Failures, func(f event.Failure) bool { return f.Cause == event.CauseCordon }) {
		return event.NodeGroup{}
	}
	return closest
}
