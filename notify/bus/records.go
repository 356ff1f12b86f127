package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNewerFormat means that a later release wrote the record.
var ErrNewerFormat = errors.New("written by a newer unpend: run that release or a later one")

// Records keeps values of one type in a bucket, as {"format": 1, "record": {…}}. Its methods mirror Bucket's.
// It gives out no revision for a record that it cannot read, so such a record cannot be overwritten.
type Records[T any] struct {
	bucket *Bucket
	format int
}

type envelope[T any] struct {
	Format int `json:"format"`
	Record T   `json:"record"`
}

// NewRecords stamps what it writes with the format, from 1, and reads that format and older ones.
func NewRecords[T any](bucket *Bucket, format int) Records[T] {
	return Records[T]{bucket: bucket, format: format}
}

// Get gives the record and its revision, which is 0 when there is none.
func (r Records[T]) Get(ctx context.Context, key string) (record T, revision uint64, err error) {
	value, revision, err := r.bucket.Get(ctx, key)
	if err != nil || revision == 0 {
		return record, 0, err
	}
	if record, err = r.Decode(key, value); err != nil {
		return record, 0, err
	}
	return record, revision, nil
}

// Put writes the record if the key still has the revision, and gives the new one.
func (r Records[T]) Put(ctx context.Context, key string, record T, revision uint64) (uint64, error) {
	value, err := json.Marshal(envelope[T]{Format: r.format, Record: record})
	if err != nil {
		return 0, permanentError{fmt.Errorf("encode record %s: %w", key, err)}
	}
	return r.bucket.Put(ctx, key, value, revision)
}

// Delete removes the record if the key still has the revision.
func (r Records[T]) Delete(ctx context.Context, key string, revision uint64) error {
	return r.bucket.Delete(ctx, key, revision)
}

// Revision gives the revision of the latest write to any key.
func (r Records[T]) Revision(ctx context.Context) (uint64, error) { return r.bucket.Revision(ctx) }

// Each visits every record below the prefix, and stops at the first that it cannot read.
func (r Records[T]) Each(
	ctx context.Context, prefix string, visit func(key string, record T, revision uint64) error,
) error {
	return r.bucket.Each(ctx, prefix, func(key string, value []byte, revision uint64) error {
		record, err := r.Decode(key, value)
		if err != nil {
			return err
		}
		return visit(key, record, revision)
	})
}

// Decode reads a value that the bucket gave.
func (r Records[T]) Decode(key string, value []byte) (T, error) {
	return decodeRecord[T](key+" in bucket "+r.bucket.kv.Bucket(), value, r.format)
}

func decodeRecord[T any](where string, value []byte, format int) (record T, err error) {
	// The format is read first: a newer record need not fit T.
	var stored envelope[json.RawMessage]
	err = json.Unmarshal(value, &stored)
	switch {
	case err == nil && stored.Format > format:
		err = fmt.Errorf("its format is %d, not %d, so it was %w", stored.Format, format, ErrNewerFormat)
	case err != nil || stored.Format < 1 || json.Unmarshal(stored.Record, &record) != nil:
		err = errors.New("unpend did not write it: delete that key")
	default:
		return record, nil
	}
	return record, permanentError{fmt.Errorf("cannot read %s: %w", where, err)}
}
