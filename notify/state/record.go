// Package state keeps what the notifier has been told and what it has sent.
//
// Records live in a NATS bucket and change only by compare-and-set, through Store. Index is a summary of them in
// memory, by destination. Sweeper rebuilds the index from the bucket and removes old records.
//
// The records' JSON, their keys and the digests in names.go are a stored format: later releases must read them.
package state

import (
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
)

// Format is the version of the stored format.
const Format = 1

// ClockSlack is how far the cluster's clock may be from ours without harm.
const ClockSlack = time.Minute

// Record is one value in the bucket: an incident, a storm, or the bucket's own origin.
type Record struct {
	Origin   *Origin     `json:"origin,omitempty"`
	Incident *event.Data `json:"incident,omitempty"`
	Storm    *Storm      `json:"storm,omitempty"`
	// Threads has one entry for each destination, and only grows. A storm has exactly one.
	Threads []Thread `json:"threads,omitempty"`
	// Pages is what the incident fires as in Alertmanager, and has.
	Pages Pages `json:"pages,omitzero"`
	// StoreID is the ID of the origin under which the record was made.
	StoreID string `json:"store,omitempty"`
	// ChangedAt is when the last event or button press came, by our clock.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	// EventTime is the time of the last event, by the watcher's clock.
	EventTime  time.Time `json:"eventTime,omitzero"`
	RemindedAt time.Time `json:"remindedAt,omitzero"`
	// Finished marks an ended incident with nothing left to send. It is kept for a while, to recognise repeats.
	Finished bool `json:"finished,omitempty"`
}

// Origin identifies the store, and so tells it from one that was lost before it.
type Origin struct {
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"createdAt"`
	// Forgotten is, for each cluster, the time of the newest event whose record has been removed.
	Forgotten map[string]time.Time `json:"forgotten,omitempty"`
	// OrphansClosed means that no open message of an earlier store is left to close.
	OrphansClosed bool `json:"orphansClosed,omitempty"`
}

// Storm is one message for many incidents. It stays small because its members point to it, and not it to them.
type Storm struct {
	// ID is the record's key and the time, since keys are used again.
	ID        string `json:"id"`
	Group     string `json:"group"`
	Cluster   string `json:"cluster"`
	ClusterID string `json:"clusterId,omitempty"`
	Obstacle  string `json:"obstacle,omitempty"`
	// Sample is the member whose diagnosis stands for all. A backlog has none.
	Sample *event.Data `json:"sample,omitempty"`
	FormerFix
	StartedAt time.Time `json:"startedAt"`
	// Earlier counts the group's workloads that had an alert of their own before the storm began.
	Earlier int `json:"earlier,omitempty"`
	// Links are the runbooks of the member that the storm is described from.
	Links []message.Runbook `json:"links,omitempty"`
	// Announced is how many members a sink without edits has been told of, and AnnouncedAt when.
	Announced   int       `json:"announced,omitempty"`
	AnnouncedAt time.Time `json:"announcedAt,omitzero"`
	// Final is the head's last wording, set when the storm ends, and FinalDetails that of its Details.
	Final        *message.Message `json:"final,omitempty"`
	FinalDetails message.Message  `json:"finalDetails,omitzero"`
}

// FormerFix is what earlier releases kept of a storm's sample. It is cleared when the storm gets one.
type FormerFix struct {
	Fix       *event.Fix    `json:"fix,omitempty"`
	FixSource *event.Source `json:"fixSource,omitempty"`
	FixFor    string        `json:"fixFor,omitempty"`
}

// ID gives the ID of the incident or the storm.
func (r *Record) ID() string {
	if r.Storm != nil {
		return r.Storm.ID
	}
	return r.Incident.Incident.ID
}

// Cluster gives the cluster of the incident or the storm.
func (r *Record) Cluster() (name, id string) {
	if r.Storm != nil {
		return r.Storm.Cluster, r.Storm.ClusterID
	}
	return r.Incident.Incident.Cluster, r.Incident.Incident.ClusterID
}

// Subject names the workload or the storm's group. Unlike ID, it is the same after the store is lost.
func (r *Record) Subject() string {
	if r.Storm != nil {
		return StormSubject(r.Storm.Group)
	}
	d := r.Incident.Diagnosis
	return r.Incident.Incident.Cluster + "/" + d.Namespace + "/" + d.Workload.String()
}

// Ended reports whether the incident or the storm is over. Messages may still be pending.
func (r *Record) Ended() bool {
	if r.Storm != nil {
		return r.Storm.Final != nil
	}
	return r.Incident.Incident.State == event.StateResolved
}

// thread gives nil once the incident or storm with that ID has finished, or another has taken its key.
func (r *Record) thread(at Address, id string) *Thread {
	if at.Thread >= len(r.Threads) || r.ID() != id || r.Finished {
		return nil
	}
	return &r.Threads[at.Thread]
}

// finish keeps only what is needed to recognise a repeated event, and to count and describe a storm.
func (r *Record) finish() {
	r.Finished = true
	d := r.Incident.Diagnosis
	kept := event.Diagnosis{Namespace: d.Namespace, Workload: d.Workload}
	if nodes := cordonedNodes(*r.Incident); nodes.NodeCount > 0 {
		kept.Cause, kept.NodeGroups = d.Cause, []event.NodeGroup{nodes}
	}
	r.Incident = &event.Data{Incident: r.Incident.Incident, Diagnosis: kept}
}

// shorten keeps the least that still makes each message.
func (r *Record) shorten() {
	if r.Incident != nil {
		r.Incident = new(r.Incident.Shorten(0))
	}
	if r.Storm != nil {
		r.Storm.FormerFix = FormerFix{}
		if sample := r.Storm.Sample; sample != nil {
			r.Storm.Sample = new(sample.Shorten(0))
		}
	}
	for _, t := range r.Threads {
		for i := range t.Replies {
			t.Replies[i].Message.Blocks = nil
		}
	}
}
