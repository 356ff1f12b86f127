package lastnode

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// restoreWait is how long the first diagnoses wait for the stored records.
	restoreWait = 2 * time.Second
	// relistEvery notices a store that was lost, and what a former leader wrote late.
	relistEvery = time.Hour
	// After a failure the pause doubles from retryFirst up to retryLast. An account's limits seldom change.
	retryFirst = 5 * time.Second
	retryLast  = 10 * time.Minute
	// A record may be written writeBurst times in a row, and then once in writeEvery.
	writeBurst = 5
	writeEvery = 10 * time.Minute
)

// Store holds the records of one cluster. A *bus.PoolRecords is one.
type Store interface {
	// All leaves out what it cannot read.
	All(ctx context.Context) ([]Record, error)
	Put(ctx context.Context, pool, zone string, record Record) error
	Delete(ctx context.Context, pool, zone string) error
}

// Saver keeps a store and a Memory in step. Only the leader runs one. No failure of the store stops it.
type Saver struct {
	memory *Memory
	store  Store
	logger *slog.Logger

	// stored is what the store held at listedAt, with the writes since. It is nil while that is not known.
	stored   map[place]*Record
	listedAt time.Time
	writes   map[place]*rate.Limiter
	// failing keeps the log to one line for each spell of failures.
	failing bool
	refused sync.Once
}

// NewSaver does no I/O.
func NewSaver(memory *Memory, store Store, logger *slog.Logger) *Saver {
	return &Saver{memory: memory, store: store, logger: logger, writes: map[place]*rate.Limiter{}}
}

// Restore puts the stored records into the view, if the store gives them promptly. Call it before Run.
func (s *Saver) Restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, restoreWait)
	defer cancel()
	_ = s.list(ctx) // Run tries again, and reports a failure.
}

// Run stores each change until the context ends.
func (s *Saver) Run(ctx context.Context) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		err := s.sync(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			if !s.failing {
				s.logger.Warn("cannot store the pools' last nodes, so a restart forgets the pools that have none", "error", err)
			}
			s.stored, s.failing, pause = nil, true, min(max(2*pause, retryFirst), retryLast)
		default:
			pause = minPause
		}
	}
}

func (s *Saver) list(ctx context.Context) error {
	records, err := s.store.All(ctx)
	if err != nil {
		return err
	}
	s.stored, s.listedAt = map[place]*Record{}, time.Now()
	for i := range records {
		s.stored[records[i].place()] = &records[i]
	}
	s.memory.update(records)
	return nil
}

// sync lists before it writes, or a node that is only starting could replace a better record.
func (s *Saver) sync(ctx context.Context) error {
	if s.stored == nil || time.Since(s.listedAt) >= relistEvery {
		if err := s.list(ctx); err != nil {
			return err
		}
	}
	wanted := s.memory.all()
	if s.memory.config().Taints.HideValues {
		// Without its values, a taint would be judged wrongly.
		maps.DeleteFunc(wanted, func(_ place, record *Record) bool { return record.hasTaintValues() })
	}
	maps.DeleteFunc(s.writes, func(at place, _ *rate.Limiter) bool { return wanted[at] == nil })
	for at := range s.stored {
		if wanted[at] != nil {
			continue
		}
		if err := s.store.Delete(ctx, at.pool, at.zone); err != nil {
			return err
		}
		delete(s.stored, at)
	}
	for at, record := range wanted {
		if stored := s.stored[at]; stored != nil && stored.equal(record) {
			s.stored[at] = record // The next comparison is then one of pointers.
		} else if err := s.write(ctx, at, record); err != nil {
			return err
		}
	}
	return nil
}

func (s *Saver) write(ctx context.Context, at place, record *Record) error {
	if s.writes[at] == nil {
		s.writes[at] = rate.NewLimiter(rate.Every(writeEvery), writeBurst)
	}
	if s.writes[at].Tokens() < 1 {
		return nil
	}
	err := s.store.Put(ctx, at.pool, at.zone, *record)
	switch _, permanent := errors.AsType[permanentError](err); {
	case permanent:
		// It is too large, say. It counts as stored, so that the others are.
		s.refused.Do(func() { s.logger.Warn("cannot store a pool's last node", "pool", at.pool, "error", err) })
	case err != nil:
		return err
	case s.failing:
		s.failing = false
		s.logger.Info("can now store the pools' last nodes")
	}
	s.writes[at].Allow()
	s.stored[at] = record
	return nil
}

// permanentError is a failure of one record, and not of the store.
type permanentError interface {
	error
	Permanent() bool
}
