package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const poolsBucket = "unpend-pools"

// PoolRecords holds a value for each of one cluster's pools and zones. unpend can do without them, so unlike Records:
// the bucket is created only by the first write, as an account may have no room for it; a record that cannot be read is
// skipped; and the last write wins. It is not safe for concurrent use.
type PoolRecords[T any] struct {
	bus     *Bus
	cluster string
	format  int
	keepFor time.Duration
	// bucket is nil until it is known to exist.
	bucket   *Bucket
	adjusted sync.Once
}

// NewPoolRecords does no I/O. NATS drops a record that is not written for keepFor, so a retired cluster leaves none.
func NewPoolRecords[T any](b *Bus, cluster string, format int, keepFor time.Duration) *PoolRecords[T] {
	return &PoolRecords[T]{bus: b, cluster: cluster, format: format, keepFor: keepFor}
}

// All gives the records that it can read.
func (p *PoolRecords[T]) All(ctx context.Context) (all []T, _ error) {
	// The bucket may have vanished since it was opened.
	if err := p.open(ctx); errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p.adjusted.Do(func() { p.bus.streams.adjustOptional(ctx, bucketStreamPrefix+poolsBucket) })
	records := NewRecords[T](p.bucket, p.format)
	err := p.bucket.Each(ctx, Key(p.cluster), func(key string, value []byte, _ uint64) error {
		if record, err := records.Decode(key, value); err == nil {
			all = append(all, record)
		} else {
			p.bus.logger.Debug("skipping a pool's record", "error", err)
		}
		return nil
	})
	return all, err
}

// Put writes a record, whatever the key holds.
func (p *PoolRecords[T]) Put(ctx context.Context, pool, zone string, record T) error {
	key := Key(p.cluster, pool, zone)
	value, err := json.Marshal(envelope[T]{Format: p.format, Record: record})
	if err != nil {
		return permanentError{fmt.Errorf("encode record %s: %w", key, err)}
	}
	if p.bucket == nil {
		if err := p.create(ctx); err != nil {
			return err
		}
	}
	return p.bucket.request(ctx, "write", key, func(ctx context.Context) error {
		_, err := p.bucket.kv.Put(ctx, key, value)
		return err
	})
}

// Delete removes a record that All gave or Put wrote.
func (p *PoolRecords[T]) Delete(ctx context.Context, pool, zone string) error {
	if p.bucket == nil {
		return nil
	}
	key := Key(p.cluster, pool, zone)
	return p.bucket.request(ctx, "delete", key, func(ctx context.Context) error {
		return p.bucket.kv.Purge(ctx, key, jetstream.PurgeTTL(markerTTL))
	})
}

func (p *PoolRecords[T]) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	p.bucket = nil
	bucket, err := openBucket(ctx, p.bus.conn, poolsBucket)
	if err != nil {
		return fmt.Errorf("open bucket %s: %w", poolsBucket, p.bus.conn.explain(err))
	}
	p.bucket = bucket
	return nil
}

func (p *PoolRecords[T]) create(ctx context.Context) error {
	err := p.bus.conn.request(ctx, func(ctx context.Context) error {
		// It must not take the room of one that unpend cannot do without.
		if _, err := p.bus.streams.recreateMissing(ctx); err != nil {
			return err
		}
		return p.bus.streams.createBucket(ctx, poolsBucket, p.keepFor)
	})
	if err != nil && !errors.Is(err, jetstream.ErrBucketExists) {
		return fmt.Errorf("create bucket %s: %w", poolsBucket, err)
	}
	return p.open(ctx)
}
