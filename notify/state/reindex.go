package state

import (
	"context"
	"sync/atomic"
)

// reindex rebuilds the index from a listing of the bucket, and shows each incident and storm to visit.
// Updates go on while it lists, and the listing must not undo them.
func (s *Store) reindex(ctx context.Context, visit func(key string, r *Record)) error {
	defer s.index.trackUpdates()()
	byOthers, _, err := s.writes.byOthers(ctx, s.bucket)
	if err != nil {
		return err
	}
	// reread has the keys that we updated meanwhile, and that the listing has at a later revision still.
	// Either another notifier wrote them after our update, or our update removed them.
	var reread []string
	index := func(key string, r *Record, revision uint64) error {
		unlock, err := s.locks.lock(ctx, key)
		if err != nil {
			return err
		}
		defer unlock()
		switch updatedTo, updated := s.index.updatedTo(key); {
		case !updated:
			s.indexRecord(key, revision, r)
		case updatedTo < revision:
			reread = append(reread, key)
		}
		return nil
	}
	listed := map[string]bool{}
	err = s.bucket.Each(ctx, "", func(key string, r Record, revision uint64) error {
		if len(r.Threads) == 0 {
			return nil
		}
		listed[key] = true
		visit(key, &r)
		return index(key, &r, revision)
	})
	if err != nil {
		return err
	}
	for _, key := range s.index.keys() {
		if listed[key] {
			continue
		}
		if err := index(key, &Record{}, 0); err != nil {
			return err
		}
	}
	for _, key := range reread {
		if _, err := s.Read(ctx, key); err != nil {
			return err
		}
	}
	s.writes.indexed.Store(byOthers)
	return nil
}

// hasOtherWriters reports whether another process has written to the bucket since the last reindex.
func (s *Store) hasOtherWriters(ctx context.Context) bool {
	fewest, most, err := s.writes.byOthers(ctx, s.bucket)
	indexed := s.writes.indexed.Load()
	return err == nil && (indexed < fewest || indexed > most)
}

// writeCount tells this process's writes from those of others. Each write raises the bucket's revision by one.
type writeCount struct {
	// The bucket has had at least done and at most begun-failed writes of ours.
	begun, failed, done atomic.Int64
	// indexed is the fewest writes by others that the last reindex can have seen.
	indexed atomic.Int64
}

func (c *writeCount) count(write func() error) error {
	c.begun.Add(1)
	err := write()
	if err != nil {
		c.failed.Add(1)
	} else {
		c.done.Add(1)
	}
	return err
}

// byOthers gives a range, because writes of ours may be in flight while the revision is read.
func (c *writeCount) byOthers(ctx context.Context, bucket Bucket) (fewest, most int64, err error) {
	done, failed := c.done.Load(), c.failed.Load()
	revision, err := bucket.Revision(ctx)
	all := int64(revision) //nolint:gosec // No bucket sees that many writes.
	return all - (c.begun.Load() - failed), all - done, err
}
