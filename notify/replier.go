package notify

import (
	"fmt"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

// replier queues the replies that events call for. Edits need no queue: they follow from the record.
type replier struct {
	config func() *config.Config
	sinks  sink.Set
}

// queue gives a reason if it leaves a message unsent.
func (rp replier) queue(t *state.Thread, e event.Event) telemetry.Reason {
	now := time.Now()
	switch {
	case t.Dropped:
		return ""
	case t.InStorm != "":
		// A member that something else now blocks waits to be placed again.
		isBlocked := e.Data.Incident.State != event.StateResolved && !e.Data.IsRecovering()
		if !isBlocked || t.GroupOf(e.Data) == t.Group {
			t.WaitingSince = time.Time{}
		} else if !t.IsWaiting() {
			t.WaitingSince = now
		}
		raiseAttention(t, e.Data)
		return telemetry.InStorm
	}
	kind, text := rp.word(t, e)
	switch {
	case kind == state.KindEnding:
	case t.IsWaiting():
		raiseAttention(t, e.Data)
		return telemetry.FoldedIntoAlert
	case kind == "" && !t.Editable(rp.sinks):
		return telemetry.CannotEdit
	case kind == "":
		return ""
	case now.Before(t.Ack.SnoozedUntil):
		return telemetry.Snoozed
	}
	raiseAttention(t, e.Data)
	// Sequences start again when the watcher's store is lost, so the time keeps the ID apart from an older reply's.
	id := fmt.Sprintf("%s@%d", e.ID, e.Time.Unix())
	if dropped := t.Enqueue(state.Reply{ID: id, Kind: kind, QueuedAt: now, Message: text}); dropped {
		return telemetry.QueueFull
	}
	return ""
}

// escalates reports whether the incident asks for more than the thread ever has. So a severity that flaps is news once.
func escalates(t *state.Thread, data event.Data) bool {
	return t.Attention != 0 && t.AttentionAt(data.Severity()) > t.Attention
}

func raiseAttention(t *state.Thread, data event.Data) {
	if escalates(t, data) {
		t.Attention = t.AttentionAt(data.Severity())
	}
}

// word gives no kind for an event that only changes the head.
func (rp replier) word(t *state.Thread, e event.Event) (state.Kind, message.Message) {
	data := e.Data
	c := message.Context{
		Mentions: t.MentionsAt(data.Severity()), Ack: t.Ack, Links: route.Runbooks(rp.config(), data),
		WithAdmins: t.WithAdmins(), ForAdmins: t.ForAdmins(),
	}
	asPosted := func(alert message.Alert) message.Message {
		if t.HasDetails(rp.sinks) {
			return alert.Brief
		}
		return alert.Whole()
	}
	switch {
	case data.Incident.State == event.StateResolved:
		return state.KindEnding, message.Ending(data)
	case e.Kind() == event.Reminder:
		return state.KindReminder, message.Reminder(data, e.Time, c)
	case e.Kind() == event.Stalled:
		return state.KindStalled, message.Stalled(data, c)
	case e.Kind() != event.Updated:
		return "", message.Message{}
	case data.Incident.PreviousCause != "":
		if !escalates(t, data) {
			c.Mentions = nil
		}
		return state.KindNewCause, asPosted(message.NewCause(data, c))
	case !escalates(t, data):
		return "", message.Message{}
	case data.Severity() == event.SeverityCritical:
		return state.KindEscalation, message.NowDown(data, c)
	default:
		return state.KindEscalation, asPosted(message.NowYours(data, c))
	}
}
