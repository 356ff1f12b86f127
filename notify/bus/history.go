package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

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
	format int
}

// NewHistory does no I/O. It stamps what it writes with the format, and reads that one and older ones.
func NewHistory[T any](reader *Reader, format int) History[T] {
	return History[T]{conn: reader.conn, format: format}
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
		}
		want.MaxAge, want.MaxBytes, want.Replicas = settings.KeepFor, int64(settings.MaxBytes), max(want.Replicas, b.streams.settings.Replicas)
		_, err := b.conn.js.CreateOrUpdateStream(ctx, want)
		return err
	})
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

// Each visits the records from a position on, oldest first, and stops at the first that it cannot read.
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
		record, err := h.decode(metadata.Sequence.Stream, message.Data())
		if err != nil {
			return err
		}
		visit(metadata.Sequence.Stream, record)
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
