package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/config"
)

const (
	historyStream = "UNPEND_HISTORY"
	// historySubjects is followed by a cluster.
	historySubjects = "unpend-history.v1."
)

// History is the stream of ended incidents, whose oldest make room for new ones. Alerts do not depend on it, so it is
// created only by the first write, as an account may have no room for it.
type History[T any] struct {
	conn   *connection
	logger *slog.Logger
	format int
}

// NewHistory does no I/O. It stamps what it writes with the format, and reads that one and older ones.
func NewHistory[T any](reader *Reader, format int) History[T] {
	return History[T]{conn: reader.conn, logger: reader.logger, format: format}
}

// Append drops a repeat of an id within two minutes. Readers must allow for a later one.
func (h History[T]) Append(ctx context.Context, cluster, id string, record T) error {
	value, err := json.Marshal(envelope[T]{Format: h.format, Record: record})
	if err != nil {
		return permanentError{err}
	}
	return markPermanent(h.conn.request(ctx, func(ctx context.Context) error {
		_, err := h.conn.js.Publish(ctx, historySubjects+Key(cluster), value, jetstream.WithMsgID(cluster+"."+id))
		return err
	}))
}

// ProvisionHistory creates the stream, or gives it the settings.
func (b *Bus) ProvisionHistory(ctx context.Context, settings config.History) error {
	return b.conn.request(ctx, func(ctx context.Context) error {
		// It must not take the room of one that unpend cannot do without.
		if _, err := b.streams.recreateMissing(ctx); err != nil {
			return err
		}
		want := jetstream.StreamConfig{
			Name: historyStream, Description: "unpend's summaries of ended incidents", Subjects: []string{historySubjects + ">"},
			Storage: jetstream.FileStorage, Duplicates: duplicateWindow,
		}
		switch stream, err := b.conn.js.Stream(ctx, historyStream); {
		case err == nil:
			want = stream.CachedInfo().Config
		case !errors.Is(err, jetstream.ErrStreamNotFound):
			return err
		default:
			if err := b.checkSpareRoom(ctx, int64(settings.MaxBytes)); err != nil {
				return err
			}
		}
		want.MaxAge, want.MaxBytes, want.Replicas = settings.KeepFor, int64(settings.MaxBytes), max(want.Replicas, b.streams.settings.Replicas)
		_, err := b.conn.js.CreateOrUpdateStream(ctx, want)
		return err
	})
}

// checkSpareRoom keeps history from taking what the buckets need. Those without a size have reserved nothing.
func (b *Bus) checkSpareRoom(ctx context.Context, size int64) error {
	account, err := b.conn.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	tier, copies, _ := tierOf(account, b.streams.settings.Replicas)
	streams, buckets := 1, int64(3)
	_, err = b.conn.js.Stream(ctx, bucketStreamPrefix+poolsBucket)
	if err != nil {
		streams++
	}
	if tier.Limits.MaxBytesRequired {
		buckets = int64(streams - 1)
	}
	switch limits, needed := tier.Limits, copies*(size+buckets*int64(b.streams.settings.BucketMaxBytes)); {
	case limits.MaxStreams > 0 && tier.Streams+streams > limits.MaxStreams:
		return errors.New("the NATS account allows too few streams: with history, unpend needs five")
	case limits.MaxStore >= 0 && int64(tier.ReservedStore)+needed > limits.MaxStore:
		return errors.New("the NATS account has too little storage beside the events and the buckets: raise its limit, or lower history.maxBytes")
	default:
		return nil
	}
}

// Extent is which records a History holds: those from First to Last. Stream changes when it is created anew.
type Extent struct {
	Stream      int64
	First, Last uint64
}

// Extent is zero if there is no stream.
func (h History[T]) Extent(ctx context.Context) (Extent, error) {
	stream, err := h.conn.js.Stream(ctx, historyStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return Extent{}, nil
	} else if err != nil {
		return Extent{}, h.conn.explain(err)
	}
	info := stream.CachedInfo()
	return Extent{info.Created.UnixNano(), info.State.FirstSeq, info.State.LastSeq}, nil
}

// Each visits the records from a position on, oldest first. It skips those that it cannot read, with one warning.
func (h History[T]) Each(ctx context.Context, from uint64, visit func(position uint64, record T)) error {
	consumer, err := h.conn.js.OrderedConsumer(ctx, historyStream, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: max(from, 1),
	})
	if err != nil {
		return h.conn.explain(err)
	}
	left := consumer.CachedInfo().NumPending
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	var skipped int
	var why error
	for left > 0 {
		message, err := messages.Next(jetstream.NextMaxWait(2 * requestTimeout))
		if err != nil {
			return fmt.Errorf("read %s: %w", historyStream, err)
		}
		metadata, err := message.Metadata()
		if err != nil {
			return err
		}
		left = min(left-1, metadata.NumPending)
		if record, err := h.decode(metadata.Sequence.Stream, message.Data()); err == nil {
			visit(metadata.Sequence.Stream, record)
		} else {
			skipped, why = skipped+1, err
		}
	}
	if skipped > 0 {
		h.logger.Warn("some of the history cannot be read, and is left out", "summaries", skipped, "error", why)
	}
	return nil
}

// Get gives the record at a position.
func (h History[T]) Get(ctx context.Context, position uint64) (record T, _ error) {
	stream, err := h.conn.js.Stream(ctx, historyStream)
	if err != nil {
		return record, err
	}
	message, err := stream.GetMsg(ctx, position)
	if err != nil {
		return record, err
	}
	return h.decode(position, message.Data)
}

func (h History[T]) decode(position uint64, value []byte) (T, error) {
	return decodeRecord[T](fmt.Sprintf("message %d of %s", position, historyStream), value, h.format)
}
