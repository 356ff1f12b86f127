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
func (rp replier) queue(t *state.Thread, e event.Event, now time.Time) telemetry.Reason {
	call := t.CallAt(e.Data.Severity())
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
		t.Heard.Begin(call)
		return telemetry.InStorm
	}
	news := t.Heard.NewsIn(call)
	if !news.Any() {
		t.Heard.Note(call)
	}
	kind, text := rp.word(t, e, news)
	switch {
	case kind == state.KindEnding:
	case t.IsWaiting():
		t.Heard.Begin(call)
		return telemetry.FoldedIntoAlert
	case kind == "" && !t.Editable(rp.sinks):
		return telemetry.CannotEdit
	case kind == "":
		return ""
	case now.Before(t.Ack.SnoozedUntil):
		return telemetry.Snoozed
	}
	t.Heard.Note(call)
	// Sequences start again when the watcher's store is lost, so the time keeps the ID apart from an older reply's.
	id := fmt.Sprintf("%s@%d", e.ID, e.Time.Unix())
	if dropped := t.Enqueue(state.Reply{ID: id, Kind: kind, QueuedAt: now, Message: text}); dropped {
		return telemetry.QueueFull
	}
	return ""
}

// word gives no kind for an event that only changes the head.
func (rp replier) word(t *state.Thread, e event.Event, news state.News) (state.Kind, message.Message) {
	data := e.Data
	c := message.Context{
		Mentions: t.MentionsAt(data.Severity()), Ack: t.Ack, Links: route.Links(rp.config(), data),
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
		if !news.Any() {
			c.Mentions = nil
		}
		return state.KindNewCause, asPosted(message.NewCause(data, c))
	case !news.Any():
		return "", message.Message{}
	case news.Turn:
		return state.KindEscalation, asPosted(message.NowYours(data, c))
	default:
		return state.KindEscalation, message.NowWorse(data, c)
	}
}
