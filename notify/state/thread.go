package state

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
)

// With the limit on an event's size, these keep a record within 640 KiB through any outage.
// NATS takes 1 MiB by default.
const (
	MaxThreads = 6
	MaxReplies = 16
	// MaxReplyBytes is more than any sink shows of one message.
	MaxReplyBytes = 16 << 10
	MaxQueueBytes = 64 << 10
)

const (
	// RecentFor is how long an alert counts towards a storm.
	RecentFor = time.Hour
	// InFlightFor is how long after its start an unanswered post or edit may still take effect.
	InFlightFor = 2 * sink.CallTimeout
)

// Thread is what one destination has been sent of a record, and what is still pending there.
// Its first message, the alert itself, is called the head.
type Thread struct {
	route.Target
	Placement
	Delivery
	Ack message.Ack `json:"claim,omitzero"`

	Layout Layout `json:"layout,omitempty"`
	Heard  Heard  `json:"heard,omitzero"`
	// Family is what the workload shares with its siblings.
	Family string `json:"family,omitempty"`
	// Earlier is the workload's last thread here, if that had only just ended.
	Earlier Earlier `json:"earlier,omitzero"`
}

// Layout says how a thread's alert is divided. A thread keeps to how it began. The values are stored.
type Layout string

// The layouts.
const (
	// LayoutAsFound is for a thread of a release that had no Details. It is left alone until there is news of it.
	LayoutAsFound Layout = ""
	// LayoutWhole is for such a thread from then on.
	LayoutWhole Layout = "whole"
	// LayoutDivided has the Details in a reply, wherever the sink has threads.
	LayoutDivided Layout = "divided"
)

// Earlier names a thread that has ended. Its Ref is zero for a sink that cannot return to its messages.
type Earlier struct {
	Ref     sink.Ref  `json:"ref,omitzero"`
	EndedAt time.Time `json:"endedAt"`
}

// Placement says whether the incident has a message of its own or a line in a storm's.
type Placement struct {
	// WaitingSince is set until that is decided, and again when a member no longer belongs in its storm.
	WaitingSince time.Time `json:"waitingSince,omitzero"`
	PlacedAt     time.Time `json:"placedAt,omitzero"`
	// Group is the incident's group when it was placed.
	Group string `json:"group,omitempty"`
	// InStorm and LeftStorm are storm IDs.
	InStorm   string `json:"inStorm,omitempty"`
	LeftStorm string `json:"leftStorm,omitempty"`
	// Backlog marks an incident that got stuck well before we heard of it.
	Backlog bool `json:"backlog,omitempty"`
	// Inherited marks an incident that is older than the store, so its message may exist already.
	Inherited bool `json:"inherited,omitempty"`
	// AdoptOnly marks an ended incident that may close an existing message, but must not start a new one.
	AdoptOnly bool `json:"adoptOnly,omitempty"`
	// Dropped marks an AdoptOnly incident for which no message was found, and the admins' copy of one that is not theirs any more.
	Dropped bool `json:"dropped,omitempty"`
}

// IsWaiting reports whether the placement is still to be decided.
func (p Placement) IsWaiting() bool { return !p.WaitingSince.IsZero() }

// IsPlaced reports whether people have been told, or are about to be.
func (p Placement) IsPlaced() bool { return !p.IsWaiting() && !p.Dropped }

// IsRecent reports whether the alert still counts towards a storm, ended or not.
func (p Placement) IsRecent(now time.Time) bool {
	return p.IsPlaced() && now.Sub(p.PlacedAt) < RecentFor
}

// OwnsMessage reports whether the thread has a head of its own, posted or not.
func (p Placement) OwnsMessage() bool { return p.IsPlaced() && p.InStorm == "" }

// Delivery is the state of the head and its replies.
type Delivery struct {
	Posted bool     `json:"posted,omitempty"`
	Ref    sink.Ref `json:"ref,omitzero"`
	// Shown is the version of the head that people see, and is empty when that is unknown.
	Shown   string  `json:"shown,omitempty"`
	Details Details `json:"details,omitzero"`
	Replies []Reply `json:"replies,omitempty"`
	Intent  *Intent `json:"intent,omitempty"`
	// Turn rises with each attempt and each result. A notifier may send only if Turn is still what it was when
	// the notifier decided to, which keeps two notifiers from sending the same thing.
	Turn     int       `json:"turn,omitempty"`
	Fallback *Fallback `json:"detour,omitempty"`
	// EditingUntil is when an edit whose result is unknown can no longer be in flight.
	EditingUntil time.Time `json:"editingUntil,omitzero"`
	// Adopted marks a head that a lost store posted, and under which any reply may exist already.
	Adopted bool `json:"adopted,omitempty"`
	// NoEdits and NoThread are set once the head turns out to be deleted or locked.
	NoEdits  bool `json:"noEdits,omitempty"`
	NoThread bool `json:"noThread,omitempty"`
}

// Details is the state of the reply that holds them. It is a thread's first, and is kept current like the head.
type Details struct {
	Posted bool `json:"posted,omitempty"`
	// Ref is zero if the reply was refused or deleted.
	Ref   sink.Ref `json:"ref,omitzero"`
	Shown string   `json:"shown,omitempty"`
}

// DetailsID is in that reply's tag. It is the same in every thread, so an incident that adopts one finds the reply.
const DetailsID = "details"

// Reply is worded when its event arrives, so that it describes that moment however late it is sent.
type Reply struct {
	ID       string          `json:"id"`
	Kind     Kind            `json:"kind"`
	QueuedAt time.Time       `json:"queuedAt"`
	Message  message.Message `json:"message"`
}

// Kind is a kind of message. The values are stored, and are metric labels.
type Kind string

// The kinds.
const (
	KindAlert      Kind = "alert"
	KindStorm      Kind = "storm"
	KindEdit       Kind = "edit"
	KindDetails    Kind = "details"
	KindEscalation Kind = "escalation"
	KindNewCause   Kind = "new_cause"
	KindReminder   Kind = "reminder"
	KindStalled    Kind = "stalled"
	KindGrowth     Kind = "storm_growth"
	KindEnding     Kind = "resolved"
)

// Intent is stored before a post. It says that the next to be posted may have arrived: the head, else the Details, else
// the first reply.
type Intent struct {
	// First is when the first attempt began.
	First time.Time `json:"first"`
	// Until is when the latest attempt can no longer be in flight.
	Until time.Time `json:"until"`
	// Repeats counts the attempts that were made although an earlier one could not be searched for.
	Repeats int `json:"repeats,omitempty"`
}

// Fallback sends a thread to the default destination, because its own refuses posts.
type Fallback struct {
	To  route.Destination `json:"to"`
	Why string            `json:"why"`
}

// SendsTo gives the destination that the thread's messages really go to.
func (t *Thread) SendsTo() route.Destination {
	if t.Fallback != nil {
		return t.Fallback.To
	}
	return t.Destination
}

// Editable reports whether the head can be kept current.
func (t *Thread) Editable(sinks sink.Set) bool { return !t.NoEdits && sinks.Editor(t.SendsTo()) != nil }

// HasDetails reports whether the Details are in a reply of their own, and not in the head.
func (t *Thread) HasDetails(sinks sink.Set) bool {
	refused := t.Details.Posted && t.Details.Ref == sink.Ref{} || !t.Details.Posted && t.NoThread
	return t.Layout == LayoutDivided && !refused && sinks.Editor(t.SendsTo()) != nil
}

// Touch lets a thread of an earlier release be edited again.
func (t *Thread) Touch() { t.Layout = cmp.Or(t.Layout, LayoutWhole) }

// GroupOf names the incidents that the thread could share a storm with.
func (t *Thread) GroupOf(data event.Data) string {
	if t.ForAdmins() {
		return adminGroup(data)
	}
	return GroupOf(data)
}

// Place puts the thread in a storm or, with an empty stormID, gives it a message of its own.
func (t *Thread) Place(group, stormID string, now time.Time) {
	t.Placement = Placement{
		PlacedAt: now, Group: group, InStorm: stormID, LeftStorm: t.InStorm, Dropped: t.Dropped,
	}
}

// Adopt makes an existing message the head. Shown stays empty, so an edit follows and puts this store's tag on it.
func (t *Thread) Adopt(head sink.Found, fallback *Fallback) {
	t.Posted, t.Adopted, t.Ref, t.Fallback, t.Layout = true, true, head.Ref, fallback, LayoutWhole
	if head.Tag.HasDetails {
		t.Layout = LayoutDivided
	}
}

// Redirect makes the head pending again, at the fallback or, if that is nil, at the thread's own destination.
// The replies that are still pending follow it.
func (t *Thread) Redirect(fallback *Fallback) {
	if fallback != nil && fallback.To == t.Destination {
		fallback = nil
	}
	t.Delivery = Delivery{Replies: t.Replies, Turn: t.Turn, Fallback: fallback}
}

// Enqueue adds a reply, and reports whether it dropped older ones to make room.
// The first reply is never dropped, because it may be in flight.
func (t *Thread) Enqueue(r Reply) (dropped bool) {
	r.Message = r.Message.Fit(func(m message.Message) bool { return encodedLen(m) <= MaxReplyBytes })
	t.Replies = append(t.Replies, r)
	for len(t.Replies) > MaxReplies || len(t.Replies) > 2 && encodedLen(t.Replies) > MaxQueueBytes {
		t.Replies, dropped = slices.Delete(t.Replies, 1, 2), true
	}
	return dropped
}

func encodedLen[T message.Message | []Reply](value T) int {
	encoded, _ := json.Marshal(value) // Strings, and times from JSON, always encode.
	return len(encoded)
}
