package state

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/unpend/unpend/notify/bus"
)

// maxConflicts bounds the tries of one update. Its caller tries again later.
const maxConflicts = 8

// ErrStale means that the bucket no longer has a record as the index knows it.
var ErrStale = errors.New("the store gave an older record than it gave before")

// Bucket is the part of bus.Records that the store uses.
type Bucket interface {
	Get(ctx context.Context, key string) (Record, uint64, error)
	Put(ctx context.Context, key string, r Record, revision uint64) (uint64, error)
	Delete(ctx context.Context, key string, revision uint64) error
	Revision(ctx context.Context) (uint64, error)
	Each(ctx context.Context, prefix string, visit func(key string, r Record, revision uint64) error) error
}

// PendingStepFunc gives a thread's next step. It comes from outside, since an edit is due when the wording changes.
type PendingStepFunc func(at Address, r *Record) Step

// Observer is told of each record that is removed with messages unsent.
type Observer interface {
	// SetAside is for a record that cannot be written any more.
	SetAside(key string, err error)
	// Expired is for a record that has had no news for too long.
	Expired(subject string, changedAt time.Time)
}

// Action is what an update does with the record.
type Action int

// The actions.
const (
	Leave Action = iota
	Write
	Remove
)

// Store reads and writes records, and keeps the index in step with them.
type Store struct {
	// Now is the clock of intake and grouping. Only a rehearsal changes it.
	Now func() time.Time

	bucket      Bucket
	index       *Index
	pendingStep PendingStepFunc
	observer    Observer
	// follow is shown each record as it is indexed. One that has gone is the zero record.
	follow func(key string, r *Record)

	// locks makes reading or writing a record and indexing it one step, so the index never goes back in time.
	locks      keyLocks
	writes     writeCount
	lastOrigin atomic.Pointer[Origin]
	// outOfDate signals to the Sweeper that the index no longer matches the bucket.
	outOfDate chan struct{}
}

// NewStore does no I/O.
func NewStore(bucket Bucket, index *Index, pendingStep PendingStepFunc, observer Observer, follow func(string, *Record)) *Store {
	return &Store{
		Now: time.Now, bucket: bucket, index: index, pendingStep: pendingStep, observer: observer, follow: follow,
		locks: keyLocks{held: map[string]chan struct{}{}}, outOfDate: make(chan struct{}, 1),
	}
}

// Index gives the index of the store's records.
func (s *Store) Index() *Index { return s.index }

// PendingStep gives the next step of one of the record's threads.
func (s *Store) PendingStep(at Address, r *Record) Step { return s.pendingStep(at, r) }

// Read gives the record, and refreshes its entries in the index. An absent record is the zero one.
func (s *Store) Read(ctx context.Context, key string) (Record, error) {
	return s.Update(ctx, key, func(*Record) Action { return Leave })
}

// Update applies change by compare-and-set, and returns the record as it then stands.
// After a conflict it calls change again, on the newer record. An absent record is the zero one.
func (s *Store) Update(ctx context.Context, key string, change func(*Record) Action) (r Record, err error) {
	unlock, err := s.locks.lock(ctx, key)
	if err != nil {
		return r, err
	}
	defer unlock()
	for range maxConflicts {
		r, err = s.tryUpdate(ctx, key, change)
		if !errors.Is(err, bus.ErrConflict) && !errors.Is(err, ErrStale) {
			return r, err
		}
	}
	// A lagging replica would have caught up by now. More likely the record was removed, or the whole store.
	signal(s.outOfDate)
	return r, err
}

// UpdateThread applies change to one thread, if the incident or storm with that ID is still there.
// It reports whether a change was stored. A record that has grown too large to store is set aside.
func (s *Store) UpdateThread(
	ctx context.Context, at Address, id string, change func(*Record, *Thread) Action,
) (changed bool, err error) {
	var action Action
	_, err = s.Update(ctx, at.Key, func(r *Record) Action {
		// Each try decides afresh: the one before may have lost its compare-and-set.
		action = Leave
		if t := r.thread(at, id); t != nil {
			action = change(r, t)
		}
		return action
	})
	if errors.Is(err, bus.ErrTooLarge) {
		s.setAside(ctx, at.Key, err)
	}
	return err == nil && action != Leave, err
}

// Origin gives the bucket's origin, and creates it if there is none: the bucket is new, or was lost while we ran.
func (s *Store) Origin(ctx context.Context) (Origin, error) {
	r, err := s.Update(ctx, OriginKey, func(r *Record) Action {
		if r.Origin != nil {
			return Leave
		}
		r.Origin = &Origin{ID: rand.Text()[:12], CreatedAt: s.Now()}
		return Write
	})
	if err != nil {
		return Origin{}, err
	}
	return *r.Origin, nil
}

// LastOrigin gives the origin as it was last read or written, or nil. It does no I/O.
func (s *Store) LastOrigin() *Origin { return s.lastOrigin.Load() }

func (s *Store) tryUpdate(ctx context.Context, key string, change func(*Record) Action) (Record, error) {
	r, revision, err := s.bucket.Get(ctx, key)
	if err != nil {
		return r, err
	}
	if revision < s.index.revision(key) {
		return r, ErrStale
	}
	switch change(&r) {
	case Write:
		if s.canFinish(key, &r) {
			r.finish()
		}
		err = s.writes.count(func() (err error) {
			revision, err = s.put(ctx, key, &r, revision)
			return err
		})
	case Remove:
		if revision != 0 {
			err = s.writes.count(func() error { return s.bucket.Delete(ctx, key, revision) })
		}
		r, revision = Record{}, 0
	case Leave:
	}
	if err != nil {
		return r, err
	}
	if r.Origin != nil {
		s.lastOrigin.Store(r.Origin)
	}
	s.indexRecord(key, revision, &r)
	return r, nil
}

func (s *Store) indexRecord(key string, revision uint64, r *Record) {
	s.index.put(key, revision, entriesOf(key, r, s.pendingStep, s.Now()))
	s.follow(key, r)
}

// canFinish reports whether the record is an ended incident that has just sent its last message.
func (s *Store) canFinish(key string, r *Record) bool {
	if r.Incident == nil || !r.Ended() || r.Finished {
		return false
	}
	for i := range r.Threads {
		if r.Threads[i].IsWaiting() || s.pendingStep(Address{key, i}, r) != StepNone {
			return false
		}
	}
	return true
}

// put shortens a record that NATS refuses: an earlier release wrote it, or the server's limit is low.
func (s *Store) put(ctx context.Context, key string, r *Record, revision uint64) (uint64, error) {
	next, err := s.bucket.Put(ctx, key, *r, revision)
	if errors.Is(err, bus.ErrTooLarge) {
		r.shorten()
		return s.bucket.Put(ctx, key, *r, revision)
	}
	return next, err
}

// setAside removes a record that cannot be written any more, since it would block its destination for ever.
func (s *Store) setAside(ctx context.Context, key string, why error) {
	if _, err := s.Update(ctx, key, func(*Record) Action { return Remove }); err == nil {
		s.observer.SetAside(key, why)
	}
}
