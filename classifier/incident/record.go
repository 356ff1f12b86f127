// Package incident decides what to announce about a workload, or gives the reason for silence.
// It is a pure function of the stored record, the view and the given time.
package incident

import (
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
)

// Format is the version of Record as stored. Raise it when an older release would misread a record.
const Format = 1

// Record is all that is kept of an open incident.
type Record struct {
	// Data is the payload of the latest event. Subscribers read this part.
	event.Data
	// Outbox holds the events that are decided but may not be in the stream yet. Decide needs it empty.
	Outbox []Step `json:"outbox,omitempty"`
	Memory memory `json:"internal"`

	// changedAt is since when an update has been due. It is not worth a write: a restart only delays that update.
	changedAt time.Time
}

// Step is an event without the diagnosis and routing, which it shares with its record.
type Step struct {
	Kind     event.Kind     `json:"kind"`
	At       time.Time      `json:"at"`
	Incident event.Incident `json:"incident"`
}

// memory is what the next decision needs and the cluster no longer shows.
type memory struct {
	// Told is the fingerprint of what people last heard.
	Told       fingerprint `json:"told,omitzero"`
	ToldAt     time.Time   `json:"toldAt,omitzero"`
	RemindedAt time.Time   `json:"remindedAt,omitzero"`
	// UngatedAt restarts the wait before opening: time behind a gate was spent on purpose.
	UngatedAt time.Time `json:"ungatedAt,omitzero"`
	FitsSince time.Time `json:"fitsSince,omitzero"`
	// PlacedAt is when the last stuck pod got its node.
	PlacedAt time.Time `json:"placedAt,omitzero"`
	// Faults are the reasons that stalled events have named.
	Faults   []string       `json:"faults,omitempty"`
	Progress progress       `json:"progress,omitzero"`
	Baseline baseline       `json:"setback,omitzero"`
	Evidence rules.Evidence `json:"evidence,omitzero"`
	// Phases is empty for an incident that began without them.
	Phases []event.Phase `json:"phases,omitempty"`
	// Ending has held since EndingSeen. It resolves the incident once it has lasted for ResolveAfter.
	Ending     ending    `json:"ending,omitzero"`
	EndingSeen time.Time `json:"endingSeen,omitzero"`
}

// Resume rebuilds a lost record from the incident's latest event.
func Resume(latest event.Event) Record {
	record := Record{Data: latest.Data}
	record.Incident.PreviousCause = ""
	record.Memory = memory{Told: fingerprintOf(record.Data), ToldAt: latest.Time, RemindedAt: latest.Time}
	if fault := record.Incident.Fault; fault != nil {
		record.Memory.Faults = []string{fault.Reason}
	}
	return record
}

// Workload names the record's workload.
func (r Record) Workload() cluster.WorkloadKey {
	workload := r.Diagnosis.Workload
	return cluster.WorkloadKey{Namespace: r.Diagnosis.Namespace, Kind: workload.Kind, Name: workload.Name}
}

// Events gives the outbox in full, in order.
func (r Record) Events() []event.Event {
	events := make([]event.Event, len(r.Outbox))
	for i, step := range r.Outbox {
		data := event.Data{Incident: step.Incident, Diagnosis: r.Diagnosis, Routing: r.Routing}
		events[i] = event.New(step.Kind, step.At, data)
	}
	return events
}

func (r Record) opened() bool { return !r.Incident.OpenedAt.IsZero() }

// addStep adds an event with the record's present state to the outbox. Previous is the cause that it replaces, if any.
func (r *Record) addStep(kind event.Kind, previous event.Cause, now time.Time) {
	r.Incident.Sequence++
	step := Step{Kind: kind, At: now, Incident: r.Incident}
	if previous != r.Diagnosis.Cause {
		step.Incident.PreviousCause = previous
	}
	r.Outbox = append(r.Outbox, step)
	// People do not hear of a classified event.
	if kind != event.Classified {
		r.Memory.Told, r.Memory.ToldAt, r.changedAt = fingerprintOf(r.Data), now, time.Time{}
	}
}

// newID gives the same id for the same workload and start, so that a notifier knows the incident again after the store is lost.
func newID(clusterName string, key cluster.WorkloadKey, since time.Time) string {
	return rules.Digest(clusterName, key.Namespace, key.Kind, key.Name, since.Unix())
}

// clusterID tells clusters of the same name apart. It is empty where namespaces cannot be read.
func clusterID(view *cluster.View) string {
	if system := view.Namespace("kube-system"); system != nil && system.UID != 0 {
		return rules.Digest(system.UID)
	}
	return ""
}
