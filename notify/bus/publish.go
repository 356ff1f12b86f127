package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
)

// The positions of some tokens in an event's subject.
const (
	kindToken      = 3
	causeToken     = 4
	namespaceToken = 5
)

// Publish returns once the event is stored. After an error it may be stored all the same. A repeat within
// two minutes is dropped; for a later one, ask Latest first. An event that is too large is shortened.
func (b *Bus) Publish(ctx context.Context, e event.Event) error {
	err := b.publish(ctx, e)
	// An earlier release's outbox may hold any size, and a server may allow less than MaxBytes.
	for _, limit := range []int{event.MaxBytes, 0} {
		if errors.Is(err, ErrTooLarge) {
			err = b.publish(ctx, event.New(e.Kind(), e.Time, e.Data.Shorten(limit)))
		}
	}
	if err != nil {
		return fmt.Errorf("publish event %s: %w", e.ID, err)
	}
	return nil
}

func (b *Bus) publish(ctx context.Context, e event.Event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return permanentError{err}
	}
	if len(body) > event.MaxBytes {
		return permanentError{ErrTooLarge}
	}
	message := &nats.Msg{
		Subject: e.NATSSubject(),
		Header:  nats.Header{"Content-Type": {event.ContentType}, jetstream.MsgIDHeader: {e.ID}},
		Data:    body,
	}
	return markPermanent(b.conn.request(ctx, func(ctx context.Context) error {
		_, err := b.conn.js.PublishMsg(ctx, message)
		return err
	}))
}

// Latest gives the newest stored event of e's incident, or the zero Event when the stream has none.
// So e is in the stream when that event's sequence is at least e's, however long ago it was published.
func (b *Bus) Latest(ctx context.Context, e event.Event) (event.Event, error) {
	tokens := strings.Split(e.NATSSubject(), ".")
	tokens[kindToken], tokens[causeToken] = "*", "*"
	var latest event.Event
	err := b.conn.request(ctx, func(ctx context.Context) error {
		message, err := b.events.GetLastMsgForSubject(ctx, strings.Join(tokens, "."))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		return json.Unmarshal(message.Data, &latest)
	})
	if err != nil {
		return event.Event{}, fmt.Errorf("look up incident %s in the stream: %w", e.Data.Incident.ID, err)
	}
	return latest, nil
}

func decodeEvent(body []byte) (event.Event, error) {
	var e event.Event
	if err := json.Unmarshal(body, &e); err != nil {
		return e, err
	}
	if e.ID == "" || e.Data.Incident.ID == "" {
		return e, errors.New("it names no incident")
	}
	return e, nil
}

// EventsOf gives the first few stored events of an incident.
func (b *Bus) EventsOf(ctx context.Context, cluster, id string, most int) (events []event.Event, _ error) {
	tokens := strings.Split(event.Event{Data: event.Data{Incident: event.Incident{Cluster: cluster, ID: id}}}.NATSSubject(), ".")
	tokens[kindToken], tokens[causeToken], tokens[namespaceToken] = "*", "*", "*"
	for next := uint64(1); len(events) < most; {
		message, err := b.events.GetMsg(ctx, next, jetstream.WithGetMsgSubject(strings.Join(tokens, ".")))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("look up incident %s in the stream: %w", id, b.conn.explain(err))
		}
		if e, err := decodeEvent(message.Data); err == nil {
			events = append(events, e)
		}
		next = message.Sequence + 1
	}
	return events, nil
}
