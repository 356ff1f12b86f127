package state

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// MemoryBucket is for a rehearsal. It has one writer, so no write conflicts.
type MemoryBucket struct {
	records  map[string]Record
	revision uint64
	changed  func(Record)
}

// NewMemoryBucket calls changed with each record that is written or deleted.
func NewMemoryBucket(changed func(Record)) *MemoryBucket {
	return &MemoryBucket{records: map[string]Record{}, changed: changed}
}

// Get implements Bucket. Its caller may change the record, while entries point into the last that was written.
func (b *MemoryBucket) Get(_ context.Context, key string) (Record, uint64, error) {
	r, found := b.records[key]
	if !found {
		return Record{}, 0, nil
	}
	r.Threads, r.Incident, r.Storm = slices.Clone(r.Threads), copyOf(r.Incident), copyOf(r.Storm)
	for i := range r.Threads {
		r.Threads[i].Replies = slices.Clone(r.Threads[i].Replies)
	}
	if r.Storm != nil {
		r.Storm.Sample = copyOf(r.Storm.Sample)
	}
	return r, b.revision, nil
}

func copyOf[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

// Put implements Bucket.
func (b *MemoryBucket) Put(_ context.Context, key string, r Record, _ uint64) (uint64, error) {
	b.records[key], b.revision = r, b.revision+1
	b.changed(r)
	return b.revision, nil
}

// Delete implements Bucket.
func (b *MemoryBucket) Delete(_ context.Context, key string, _ uint64) error {
	b.changed(b.records[key])
	delete(b.records, key)
	return nil
}

// Revision implements Bucket.
func (b *MemoryBucket) Revision(context.Context) (uint64, error) { return b.revision, nil }

// Each implements Bucket.
func (b *MemoryBucket) Each(_ context.Context, prefix string, visit func(string, Record, uint64) error) error {
	for key, r := range b.records {
		if strings.HasPrefix(key, prefix) {
			if err := visit(key, r, b.revision); err != nil {
				return err
			}
		}
	}
	return nil
}

// Prune forgets the finished incidents that an index no longer has.
func (b *MemoryBucket) Prune(index *Index) {
	maps.DeleteFunc(b.records, func(key string, r Record) bool { return r.Finished && index.revision(key) == 0 })
}
