package watcher

import (
	"hash/maphash"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

const (
	// maxEventLead is how long before its pod an event may reach the view, since they come on separate watches.
	maxEventLead = 2 * time.Minute
	// eventTTL is how long an API server keeps an event by default.
	eventTTL = time.Hour
)

// store is the view with its lock. It is the only place where objects are kept.
type store struct {
	lock    *viewLock
	trimmer cluster.Trimmer
	inbox   inbox
	// changed is called under the lock. Before is nil for a new record, and after for a deleted one.
	changed func(view *cluster.View, before, after cluster.Object)
}

func newStore(changed func(view *cluster.View, before, after cluster.Object)) *store {
	return &store{lock: newViewLock(), changed: changed}
}

func (s *store) write(write func(*cluster.View)) {
	view := s.lock.lock()
	defer s.lock.unlock()
	s.applyInbox(view)
	write(view)
}

// put trims an object into the view. It gives the record's key, or false if the view does not keep it.
func (s *store) put(kind kinds.Kind, object runtime.Object) (cluster.Key, bool) {
	record, kept := kind.Trim(&s.trimmer, object)
	if !kept {
		return cluster.Key{}, false
	}
	s.write(func(view *cluster.View) { kept = s.putLocked(view, record) })
	return record.Key(), kept
}

// submit applies a watch's change at once if nobody is reading the view, and else leaves it in the inbox.
func (s *store) submit(next change) {
	waiting := s.inbox.add(next)
	if view, locked := s.lock.tryLock(); locked {
		s.applyInbox(view)
		s.lock.unlock()
		return
	}
	// Any write applies the inbox, so one that does nothing else is enough.
	switch {
	case waiting == 1:
		go s.write(func(*cluster.View) {})
	case waiting >= maxInbox:
		s.write(func(*cluster.View) {})
	}
}

// applyInbox comes before every other write, which keeps the changes in order.
func (s *store) applyInbox(view *cluster.View) {
	for _, next := range s.inbox.take() {
		if next.deleted {
			s.deleteLocked(view, next.record.Key())
		} else {
			s.putLocked(view, next.record)
		}
	}
}

func (s *store) putLocked(view *cluster.View, record cluster.Object) (kept bool) {
	if event, isEvent := record.(*cluster.Event); isEvent && !eventMatters(view, event) {
		s.deleteLocked(view, record.Key())
		return false
	}
	if before, changed := view.Put(record); changed {
		view.History.Remember(before, record, time.Now())
		s.changed(view, before, record)
	}
	return true
}

func (s *store) deleteLocked(view *cluster.View, key cluster.Key) {
	if before := view.Delete(key); before != nil {
		view.History.Remember(before, nil, time.Now())
		s.changed(view, before, nil)
	}
}

// prune deletes the records of a kind that keep rejects.
func (s *store) prune(kind string, keep func(cluster.Object) bool) {
	s.write(func(view *cluster.View) {
		for record := range view.All(kind) {
			if !keep(record) {
				s.deleteLocked(view, record.Key())
			}
		}
	})
}

func (s *store) clear(kind string) { s.prune(kind, func(cluster.Object) bool { return false }) }

func (s *store) setLastNodes(records []*cluster.LastNode) {
	kept := map[cluster.Key]bool{}
	s.write(func(view *cluster.View) {
		for _, record := range records {
			kept[record.Key()] = s.putLocked(view, record)
		}
	})
	s.prune(cluster.KindLastNode, func(record cluster.Object) bool { return kept[record.Key()] })
}

func (s *store) setCoverage(kind string, coverage cluster.Coverage) {
	s.write(func(view *cluster.View) { view.Coverage[kind] = coverage })
}

// expireEvents deletes what the API server would have, for when events cannot be watched. The newer ones stay: for
// some controllers they are the only sign that pods cannot be created.
func (s *store) expireEvents() {
	s.prune(cluster.KindEvent, func(record cluster.Object) bool {
		return time.Since(record.(*cluster.Event).Last.Time()) <= eventTTL
	})
}

// eventMatters is false for the events of pods that are Ready, finished or long gone. Those are most events: every
// failed probe of a running pod, and an hour of scheduling history.
func eventMatters(view *cluster.View, event *cluster.Event) bool {
	if event.Target.Kind != cluster.KindPod {
		return true
	}
	pod := cluster.Find[*cluster.Pod](view, event.Target)
	if pod != nil && (event.TargetUID == 0 || event.TargetUID == pod.UID) {
		return !pod.Ready && !pod.Finished()
	}
	return event.Reason != cluster.ReasonUnhealthy && time.Since(event.Last.Time()) < maxEventLead
}

// kindStore is the listwatch.Store of one kind.
type kindStore struct {
	store *store
	kind  kinds.Kind
}

// BeginList updates the view in place. It remembers only a hash of each listed key, to delete the others at the end.
func (s kindStore) BeginList() (add func(runtime.Object), commit func()) {
	seed := maphash.MakeSeed()
	var listed []uint64
	add = func(object runtime.Object) {
		if key, kept := s.store.put(s.kind, object); kept {
			listed = append(listed, maphash.Comparable(seed, key))
		}
	}
	commit = func() {
		slices.Sort(listed)
		s.store.prune(s.kind.Name, func(record cluster.Object) bool {
			_, found := slices.BinarySearch(listed, maphash.Comparable(seed, record.Key()))
			return found
		})
	}
	return add, commit
}

func (s kindStore) Put(object runtime.Object) {
	if record, kept := s.kind.Trim(&s.store.trimmer, object); kept {
		s.store.submit(change{record: record})
	} else if event, isEvent := object.(*corev1.Event); isEvent {
		// An update may have changed the reason of an event that the view has.
		s.store.submit(change{record: &cluster.Event{Namespace: event.Namespace, Name: event.Name}, deleted: true})
	}
}

func (s kindStore) Delete(object runtime.Object) {
	if record, kept := s.kind.Trim(&s.store.trimmer, object); kept {
		s.store.submit(change{record: record, deleted: true})
	}
}
