package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Reader is a subscriber's connection. It creates nothing that lasts.
type Reader struct {
	conn   *connection
	logger *slog.Logger
	// denied ends when the server refuses a request, as the request itself would only time out.
	denied context.Context
}

// Visit is given an event, and its body as it was published.
type Visit func(e event.Event, body []byte) error

var errDenied = errors.New("this login may not read that: run the command beside the daemon, with its config; " +
	"from elsewhere, replay and open incidents need one from nats.subscribers")

// NewReader connects to the server that an unpend with these settings uses, or to url if that is set. An empty
// login stands for that of the settings: on the embedded server, the first subscriber's or none.
func NewReader(settings config.NATS, url string, login config.Subscriber, logger *slog.Logger) (*Reader, error) {
	if settings.URL == "" {
		if login.User == "" && len(settings.Subscribers) > 0 {
			login = settings.Subscribers[0]
		}
		// For the embedded server, nats.tls is the server's certificate. A client trusts it, and does not present it.
		settings.TLS = config.TLS{CAFile: cmp.Or(settings.TLS.CAFile, settings.TLS.CertFile)}
		if url == "" {
			settings.Domain = ""
		}
	}
	settings.URL = cmp.Or(url, settings.URL, localURL(settings.Listen))
	if settings.URL == "" {
		return nil, errors.New("the embedded NATS server has no port: set nats.listen, and start unpend again")
	}
	denied, deny := context.WithCancel(context.Background())
	conn, err := connectExternal(settings, logger, nats.UserInfo(login.User, login.Password.Reveal()),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if errors.Is(err, nats.ErrPermissionViolation) {
				deny()
			} else {
				logger.Warn("NATS reported a problem", "error", err)
			}
		}))
	if err != nil {
		deny()
		return nil, err
	}
	return &Reader{conn: conn, logger: logger, denied: denied}, nil
}

// Reader reads through the daemon's own connection, and must not be closed.
func (b *Bus) Reader() *Reader {
	return &Reader{conn: b.conn, logger: b.logger, denied: context.Background()}
}

// Guard runs other reads on the connection, such as a History's, and explains a refusal. It fails if the context ends.
func (r *Reader) Guard(ctx context.Context, read func(context.Context) error) error {
	return cmp.Or(r.read(ctx, read), ctx.Err())
}

func localURL(listen string) string {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return ""
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "nats://" + net.JoinHostPort(host, port)
}

// Close disconnects.
func (r *Reader) Close() { r.conn.nats.Close() }

// Live visits the events from now on, until the context ends. It calls listening once none can be missed.
func (r *Reader) Live(ctx context.Context, listening func(), visit Visit) error {
	return r.read(ctx, func(ctx context.Context) error {
		subscription, err := r.conn.nats.SubscribeSync(allEvents)
		if err != nil {
			return err
		}
		if err := r.conn.nats.Flush(); err != nil {
			return err
		}
		listening()
		for {
			message, err := subscription.NextMsgWithContext(ctx)
			if err == nil {
				err = r.decodeAndVisit(message.Data, visit)
			}
			if err != nil {
				return err
			}
		}
	})
}

// Replay visits the stored events from a time on, or all for the zero time. With follow, it then waits for more.
func (r *Reader) Replay(ctx context.Context, from time.Time, follow bool, visit Visit) error {
	return r.read(ctx, func(ctx context.Context) error {
		var start jetstream.OrderedConsumerConfig
		if !from.IsZero() {
			start.DeliverPolicy, start.OptStartTime = jetstream.DeliverByStartTimePolicy, &from
		}
		consumer, err := r.conn.js.OrderedConsumer(ctx, event.Stream, start)
		if err != nil {
			return err
		}
		left := consumer.CachedInfo().NumPending
		messages, err := consumer.Messages()
		if err != nil {
			return err
		}
		defer messages.Stop()
		defer context.AfterFunc(ctx, messages.Stop)()
		for follow || left > 0 {
			message, err := messages.Next()
			if err != nil {
				return err
			}
			metadata, err := message.Metadata()
			if err != nil {
				return err
			}
			left = min(left-1, metadata.NumPending)
			if err := r.decodeAndVisit(message.Data(), visit); err != nil {
				return err
			}
		}
		return nil
	})
}

// OpenIncidents visits the latest state of each incident that has not been resolved.
func (r *Reader) OpenIncidents(ctx context.Context, visit func(event.Data) error) error {
	return r.read(ctx, func(ctx context.Context) error {
		bucket, err := openBucket(ctx, r.conn, incidentsBucket)
		if err != nil {
			return err
		}
		// Whatever a record's format, its public part is an event's data.
		records := NewRecords[event.Data](bucket, math.MaxInt)
		return records.Each(ctx, "", func(_ string, data event.Data, _ uint64) error {
			if data.Incident.State == event.StateResolved {
				return nil
			}
			return visit(data)
		})
	})
}

func (r *Reader) decodeAndVisit(body []byte, visit Visit) error {
	e, err := decodeEvent(body)
	if err != nil {
		r.logger.Warn("skipping a message that is no unpend event", "error", err)
		return nil
	}
	return visit(e, body)
}

// read treats the end of the context as a normal stop, and explains the failures that a user can fix.
func (r *Reader) read(ctx context.Context, do func(context.Context) error) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(r.denied, stop)()
	switch err := do(reading); {
	case err == nil, ctx.Err() != nil:
		return nil
	case r.denied.Err() != nil:
		return errDenied
	case errors.Is(err, jetstream.ErrStreamNotFound), errors.Is(err, jetstream.ErrBucketNotFound),
		errors.Is(err, nats.ErrNoResponders):
		return fmt.Errorf("this NATS account holds nothing of unpend's: "+
			"check the address, the login and nats.domain (%w)", err)
	default:
		return err
	}
}
