package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"runtime/debug"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/classifier/event"
)

const (
	// ackWait is how long the server waits before it redelivers the event of a process that has died.
	ackWait       = 5 * time.Second
	pullHeartbeat = 2 * time.Second
)

var retryBackoff = wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Cap: 5 * time.Second, Steps: math.MaxInt}

// Handler is what a consumer does with the events.
type Handler struct {
	Handle func(context.Context, event.Event) error
	// Only, unless it is empty, is the one kind of event that is handed over.
	Only event.Kind
	// SetAside, which is optional, is called for each message that is logged and skipped.
	SetAside func()
}

// Consume hands every event to the handler, one at a time and in stream order, until the context ends; then it
// returns nil. It outlasts outages, and fails only on a bad name or a full disk under the embedded server.
//
// The server remembers the position under the name. An event is acknowledged once Handle returns nil; until
// then it is offered again and holds up those behind it. After a crash the last few can come a second time.
// An event that makes Handle panic or fail permanently is set aside: it stays in the stream, and is not offered again.
func (b *Bus) Consume(ctx context.Context, name string, handler Handler) error {
	// A store that has failed sends nothing, which a consumer cannot tell from a quiet cluster.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(b.conn.storeAlive, stop)()
	c := consumer{conn: b.conn, logger: b.logger, name: name, handler: handler}
	err := c.run(ctx)
	return cmp.Or(b.conn.storeFailure(), err)
}

// consumer is one process's use of a durable consumer.
type consumer struct {
	conn    *connection
	logger  *slog.Logger
	name    string
	handler Handler
	// handled is the last sequence handled in the stream that was created at streamCreated.
	handled       uint64
	streamCreated time.Time
}

// run pulls events until the context ends, and fails only on what no retry can repair.
func (c *consumer) run(ctx context.Context) error {
	backoff := retryBackoff
	err := wait.DelayFunc(backoff.Step).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		before := c.handled
		err := c.pull(ctx)
		switch {
		case ctx.Err() != nil, c.conn.storeFailure() != nil:
			return true, nil
		case errors.Is(err, jetstream.ErrInvalidConsumerName), c.conn.nats.IsClosed():
			return true, fmt.Errorf("consume events as %q: %w", c.name, err)
		case c.handled != before:
			backoff = retryBackoff
		}
		c.logger.Warn("cannot read events from NATS; trying again", "consumer", c.name, "error", c.conn.explain(err))
		return false, nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (c *consumer) pull(ctx context.Context) error {
	var durable jetstream.Consumer
	err := c.conn.request(ctx, func(ctx context.Context) (err error) {
		durable, err = c.attach(ctx)
		return err
	})
	if err != nil {
		return err
	}
	messages, err := durable.Messages(jetstream.PullHeartbeat(pullHeartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for ctx.Err() == nil {
		message, err := messages.Next()
		if err != nil {
			return err
		}
		if err := c.deliver(ctx, message); err != nil {
			return err
		}
	}
	return nil
}

// attach finds the durable consumer. One that has vanished is created again, at the position that this process reached.
func (c *consumer) attach(ctx context.Context) (jetstream.Consumer, error) {
	stream, err := c.conn.js.Stream(ctx, event.Stream)
	if err != nil {
		return nil, err
	}
	if created := stream.CachedInfo().Created; !created.Equal(c.streamCreated) {
		c.handled, c.streamCreated = 0, created
	}
	durable, err := stream.Consumer(ctx, c.name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		var filter string
		if c.handler.Only != "" {
			filter = event.SubjectPrefix + ".*." + string(c.handler.Only) + ".>"
		}
		return stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			FilterSubject: filter,
			Durable:       c.name,
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy,
			OptStartSeq:   c.handled + 1,
			AckPolicy:     jetstream.AckExplicitPolicy,
			AckWait:       ackWait,
			// With more than one pending, new events would overtake one that waits for redelivery.
			MaxAckPending: 1,
		})
	}
	if err == nil {
		c.handled = max(c.handled, durable.CachedInfo().AckFloor.Stream)
	}
	return durable, err
}

func (c *consumer) deliver(ctx context.Context, message jetstream.Msg) error {
	metadata, err := message.Metadata()
	if err != nil {
		return err
	}
	e, err := decodeEvent(message.Data())
	if err != nil {
		err = permanentError{fmt.Errorf("it is no unpend event: %w", err)}
	} else {
		err = c.handleWithRetry(ctx, message, e)
	}
	if err != nil && !mustSetAside(err) {
		// The nak lets the next leader have the event without waiting for ackWait.
		return errors.Join(err, message.Nak())
	}
	if err != nil {
		c.logger.Error("setting aside an event that cannot be handled; the others go on",
			"consumer", c.name, "subject", message.Subject(), "sequence", metadata.Sequence.Stream, "error", err)
		if c.handler.SetAside != nil {
			c.handler.SetAside()
		}
	}
	c.handled = metadata.Sequence.Stream
	return message.Ack()
}

// mustSetAside is false for a record in a newer format, since a newer release can still handle the event.
func mustSetAside(err error) bool { return IsPermanent(err) && !errors.Is(err, ErrNewerFormat) }

// handleWithRetry calls the handler until it succeeds, fails permanently, or the context ends. It gives the last error.
func (c *consumer) handleWithRetry(ctx context.Context, message jetstream.Msg, e event.Event) (err error) {
	handling, done := context.WithCancel(ctx)
	defer done()
	go keepInProgress(handling, message)
	backoff := retryBackoff
	// The loop's own error would only say that the context has ended.
	_ = wait.DelayFunc(backoff.Step).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err = c.handle(ctx, e)
		if err == nil || mustSetAside(err) || ctx.Err() != nil || c.conn.storeFailure() != nil {
			return true, nil
		}
		c.logger.Warn("cannot handle an event; trying again", "consumer", c.name, "event", e.ID, "error", err)
		return false, nil
	})
	return err
}

// keepInProgress stops the server from redelivering a message, until the context ends.
func keepInProgress(ctx context.Context, message jetstream.Msg) {
	_ = wait.PollUntilContextCancel(ctx, ackWait/3, false, func(context.Context) (bool, error) {
		// At worst, a failure here makes the server deliver the message again.
		_ = message.InProgress()
		return false, nil
	})
}

func (c *consumer) handle(ctx context.Context, e event.Event) (err error) {
	// Without this, an event that causes a panic would crash the process again at each restart.
	defer func() {
		if value := recover(); value != nil {
			err = permanentError{fmt.Errorf("a bug in unpend: %v\n%s", value, debug.Stack())}
		}
	}()
	return c.handler.Handle(ctx, e)
}

// OldestUnhandled gives the time at which the oldest event that the consumer has not acknowledged was stored.
// It is zero if there is none. It asks the server, so it is right even while the consumer is stuck or not running.
func (b *Bus) OldestUnhandled(ctx context.Context, name string) (storedAt time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var acknowledged uint64
	switch durable, err := b.conn.js.Consumer(ctx, event.Stream, name); {
	case errors.Is(err, jetstream.ErrConsumerNotFound):
	case err != nil:
		return time.Time{}, err
	case durable.CachedInfo().NumPending == 0 && durable.CachedInfo().NumAckPending == 0:
		return time.Time{}, nil
	default:
		info := durable.CachedInfo()
		acknowledged = max(info.AckFloor.Stream+1, info.Config.OptStartSeq) - 1
	}
	next, err := b.events.GetMsg(ctx, acknowledged+1, jetstream.WithGetMsgSubject(allEvents))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return next.Time, nil
}
