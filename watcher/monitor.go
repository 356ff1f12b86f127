package watcher

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/listwatch"
)

const (
	// startAttempts is how often a kind's first list or watch may fail before the start gives up on it.
	startAttempts = 3
	// missingAfter is how long an optional kind may fail before the view goes on without it. The API server also
	// refuses requests for a moment while it starts, or while a role is replaced.
	missingAfter = time.Minute
	// retryMissingAfter and retryAbsentAfter are the pauses before a missing kind, or an absent CRD, is tried again.
	retryMissingAfter = 30 * time.Second
	retryAbsentAfter  = 10 * time.Second
)

var errSlowList = fmt.Errorf("the list has taken more than %s, and goes on", missingAfter)

// kindStatus writes how one kind's watch stands into the view's coverage and freshness.
type kindStatus struct {
	source    listwatch.Source
	store     *store
	freshness *freshness
	// started gets the outcome of the first list and watch, and is nil from then on.
	started chan<- error
	// missing is set while the view goes without the kind.
	missing  bool
	coverage cluster.Coverage
}

func (s *kindStatus) starting() bool { return s.started != nil }

func (s *kindStatus) endStart(err error) {
	if s.starting() {
		s.started <- err
		s.started = nil
	}
}

func (s *kindStatus) setCoverage(coverage cluster.Coverage) {
	if s.coverage != coverage {
		s.coverage = coverage
		s.store.setCoverage(s.source.Name, coverage)
	}
}

func (s *kindStatus) markCurrent() {
	s.missing = false
	s.setCoverage(cluster.Complete)
	s.freshness.markCurrent(s.source)
	s.endStart(nil)
}

func (s *kindStatus) markMissing(err error) {
	s.missing = true
	s.setCoverage(cluster.Missing)
	if s.source.Name == cluster.KindEvent {
		s.store.expireEvents()
	} else {
		s.store.clear(s.source.Name)
	}
	// Each retry comes here, so an add-on that shows itself later is reported then.
	var missed bool
	s.store.lock.readLatest(func(view *cluster.View) { missed = s.source.Missed(view) })
	if missed {
		s.freshness.markMissing(missingKind(s.source.Kind, err))
	}
	s.endStart(nil)
}

func (s *kindStatus) retryPause() time.Duration {
	if s.missing {
		return retryMissingAfter
	}
	return 0
}

// strictMonitor makes the view stale while its kind is not watched. It gives up only on an optional kind that the API
// server keeps refusing.
type strictMonitor struct {
	status   kindStatus
	failures int
	// refusedSince is zero while the API server does not refuse the kind.
	refusedSince time.Time
}

func (m *strictMonitor) Watching() {
	m.refusedSince = time.Time{}
	m.status.markCurrent()
}

func (m *strictMonitor) WatchSlow() (giveUp bool) {
	m.markStale(context.DeadlineExceeded)
	return false
}

func (m *strictMonitor) WatchFailed(err error) {
	m.markStale(err)
	m.failures++
	if listwatch.IsRefused(err) || m.failures >= startAttempts {
		m.status.endStart(fmt.Errorf("watching %s: %w", m.status.source, err))
	}
}

func (m *strictMonitor) Ended(err error) time.Duration {
	refused := listwatch.IsRefused(err)
	if refused && m.refusedSince.IsZero() {
		m.refusedSince = time.Now()
	}
	staysRefused := refused && (m.status.starting() || time.Since(m.refusedSince) >= missingAfter)
	switch {
	case m.status.missing, staysRefused && !m.status.source.Required:
		m.status.markMissing(err)
	case err == nil:
		m.markStale(listwatch.ErrWatchEnded)
	default:
		m.WatchFailed(err)
	}
	return m.status.retryPause()
}

func (m *strictMonitor) markStale(err error) {
	m.status.freshness.report(m.status.source.String(), err)
}

// bestEffortMonitor never makes the view stale. An error of any sort that lasts makes its kind missing.
type bestEffortMonitor struct {
	status   kindStatus
	failures int
	// failingSince is zero while the kind is current.
	failingSince time.Time
	// absent is set while the kind's CRD is not installed.
	absent bool
}

func (m *bestEffortMonitor) Watching() {
	m.failingSince, m.absent = time.Time{}, false
	m.status.markCurrent()
}

func (m *bestEffortMonitor) WatchSlow() (giveUp bool) { return true }

func (m *bestEffortMonitor) WatchFailed(err error) {
	// While the whole API server is away, the kind is not to blame.
	if m.failingSince.IsZero() || m.status.freshness.failing() {
		m.failingSince = time.Now()
	}
	m.failures++
	refused := listwatch.IsRefused(err)
	failedStart := m.status.starting() && (refused || m.failures >= startAttempts)
	switch {
	case m.status.missing, failedStart, time.Since(m.failingSince) >= missingAfter:
		m.status.markMissing(err)
	case m.absent && refused:
		// The CRD has come, so the view may no longer claim that there are no such objects.
		m.status.setCoverage(cluster.Missing)
	}
}

func (m *bestEffortMonitor) Ended(err error) time.Duration {
	switch {
	case errors.Is(err, listwatch.ErrNotInstalled):
		m.status.store.clear(m.status.source.Name)
		m.failingSince, m.absent = time.Time{}, true
		m.status.markCurrent()
		return retryAbsentAfter
	case err != nil:
		m.WatchFailed(err)
	}
	return m.status.retryPause()
}
