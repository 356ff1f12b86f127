// Package orphan deals with the messages that were posted before the notifier's store was lost.
//
// An Adopter gives such a message back to its incident or storm, so that it is not posted twice. The Closer finishes
// the open ones that nothing adopts.
package orphan

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

const (
	// maxAdoptedAge is how far back a channel is searched for messages to adopt.
	maxAdoptedAge = 30 * 24 * time.Hour
	buriedAfter   = 24 * time.Hour
)

// IsBuried reports whether the message is so far up its channel that nobody would notice an edit.
func IsBuried(head sink.Found) bool { return time.Since(head.PostedAt) > buriedAfter }

// SearchFunc searches at a destination. It fails with sink.ErrCannotSearch if waiting would not help.
type SearchFunc func(ctx context.Context, at route.Destination, search sink.Search, visit func(sink.Found) bool) error

// Adopter adopts the messages of one destination. Only that destination's worker may call it.
type Adopter struct {
	To        route.Destination
	Config    func() *config.Config
	Store     *state.Store
	Search    SearchFunc
	Locks     *Locks
	Telemetry *telemetry.Recorder

	// found is nil until an inherited incident has made the adopter read the channel.
	found *candidates
}

// AdoptAlerts gives each inherited incident the message that a lost store posted for it, if there is one.
func (a *Adopter) AdoptAlerts(ctx context.Context) error {
	for _, e := range a.Store.Index().At(a.To) {
		if !e.IsWaiting() || !e.Inherited {
			continue
		}
		if err := a.readChannel(ctx, e.StoreID); err != nil {
			return err
		}
		if head, ok := a.found.match(e); ok {
			if err := a.adoptAlert(ctx, e, head); err != nil {
				return err
			}
		}
	}
	return nil
}

// MayAdopt reports whether the next AdoptAlerts may find a message for the incident. If so, it must not get a new one.
func (a *Adopter) MayAdopt(e *state.Entry) bool {
	if !e.Inherited {
		return false
	}
	if a.found == nil || a.found.storeID != e.StoreID {
		return true
	}
	_, ok := a.found.match(e)
	return ok
}

// AdoptStorm finds the oldest open storm of the group that passes the test, and calls store to make its record.
// It does nothing if there is none. MayAdopt must have been false for an inherited member, so the channel is read.
func (a *Adopter) AdoptStorm(
	group, clusterID string, test func(sink.Found) bool, store func(sink.Found, *state.Fallback) error,
) error {
	var oldest *sink.Found
	for _, head := range a.found.about(state.StormSubject(group), clusterID) {
		if head.Tag.Open && test(head) && !a.Locks.isLocked(head.Ref) {
			oldest = &head
		}
	}
	if oldest == nil || !a.Locks.tryLock(oldest.Ref) {
		return nil
	}
	defer a.Locks.unlock(oldest.Ref)
	if err := store(*oldest, a.found.fallback); err != nil {
		return err
	}
	a.found.remove(*oldest)
	a.Telemetry.Adopted(a.To, state.KindStorm, *oldest)
	return nil
}

func (a *Adopter) adoptAlert(ctx context.Context, e *state.Entry, head sink.Found) error {
	if !a.Locks.tryLock(head.Ref) {
		// The closer has taken it, so the workload needs a new message.
		a.found.remove(head)
		return nil
	}
	defer a.Locks.unlock(head.Ref)
	_, err := a.Store.UpdateThread(ctx, e.Address, e.ID, func(r *state.Record, t *state.Thread) state.Action {
		if !t.IsWaiting() || !t.Inherited {
			return state.Leave
		}
		t.Place(t.GroupOf(*r.Incident), "", a.Store.Now())
		t.Adopt(head, a.found.fallback)
		// An edit notifies nobody, so a different incident gets a reply as well if people might miss it.
		isNews := head.Tag.Cause != string(e.Cause) || IsBuried(head)
		if head.Tag.ID != e.ID && isNews && !r.Ended() {
			text := message.Reminder(*r.Incident, r.EventTime, message.Context{Mentions: t.MentionsAt(r.Incident.Severity())})
			t.Enqueue(state.Reply{ID: e.ID + "@adopted", Kind: state.KindReminder, QueuedAt: time.Now(), Message: text})
		}
		return state.Write
	})
	if err != nil {
		return err
	}
	a.found.remove(head)
	a.Telemetry.Adopted(a.To, state.KindAlert, head)
	return nil
}

// readChannel searches once for all of the destination's incidents. If the channel is broken, their messages went to
// the default destination, so it searches there.
func (a *Adopter) readChannel(ctx context.Context, storeID string) error {
	if a.found != nil && a.found.storeID == storeID {
		return nil
	}
	found := &candidates{storeID: storeID, heads: map[string][]sink.Found{}}
	read := func(at route.Destination) error {
		search := sink.Search{Channel: at.Channel, Since: time.Now().Add(-maxAdoptedAge)}
		return a.Search(ctx, at, search, func(f sink.Found) bool {
			if f.Tag.Store != storeID && f.Tag.For == state.DestinationID(a.To) {
				found.heads[f.Tag.Subject] = append(found.heads[f.Tag.Subject], f)
			}
			return true
		})
	}
	err := read(a.To)
	if fallback := route.Default(a.Config()).Destination; sink.FailureOf(err) == sink.Channel && fallback != a.To {
		found.fallback = &state.Fallback{To: fallback, Why: sink.Explain(err)}
		err = read(fallback)
	}
	if err != nil && sink.FailureOf(err) != sink.Channel && !errors.Is(err, sink.ErrCannotSearch) {
		return err
	}
	a.found = found
	return nil
}

// candidates are the messages that other stores posted for one destination.
type candidates struct {
	// storeID is our own store at the time of the search.
	storeID string
	// heads is by subject, and newest first.
	heads map[string][]sink.Found
	// fallback is set if they were found at the default destination.
	fallback *state.Fallback
}

func (c *candidates) about(subject, clusterID string) []sink.Found {
	return slices.DeleteFunc(slices.Clone(c.heads[subject]), func(f sink.Found) bool {
		return isOfAnotherCluster(f.Tag, clusterID)
	})
}

// match prefers the incident's own message, even a closed one, to the workload's newest open one.
func (c *candidates) match(e *state.Entry) (sink.Found, bool) {
	heads := c.about(e.Subject, e.ClusterID)
	if own := slices.IndexFunc(heads, func(f sink.Found) bool { return f.Tag.ID == e.ID }); own >= 0 {
		return heads[own], true
	}
	if len(heads) > 0 && heads[0].Tag.Open {
		return heads[0], true
	}
	return sink.Found{}, false
}

func (c *candidates) remove(head sink.Found) {
	subject := head.Tag.Subject
	c.heads[subject] = slices.DeleteFunc(c.heads[subject], func(f sink.Found) bool { return f.Ref == head.Ref })
}

// isOfAnotherCluster is false unless both cluster IDs are known.
func isOfAnotherCluster(tag sink.Tag, clusterID string) bool {
	return tag.ClusterID != "" && clusterID != "" && tag.ClusterID != clusterID
}

// Locks keeps the adopters and the closer from taking the same message. The zero value is ready to use.
type Locks struct{ held sync.Map }

func (l *Locks) tryLock(ref sink.Ref) bool {
	_, taken := l.held.LoadOrStore(ref, true)
	return !taken
}

func (l *Locks) isLocked(ref sink.Ref) bool {
	_, held := l.held.Load(ref)
	return held
}

func (l *Locks) unlock(ref sink.Ref) { l.held.Delete(ref) }
