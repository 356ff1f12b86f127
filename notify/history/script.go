package history

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// script is the events that a watcher would have published of the incidents that it opened. Each is made as it is read.
type script []cue

type cue struct {
	*opening
	at   time.Time
	kind event.Kind
	// sequence counts from 1. phase is the position of the last stuck phase.
	sequence, phase int
}

type opening struct {
	summary *Summary
	at      time.Time
}

// add takes an incident that opens at a time, and ends once its outcome has held for resolveAfter.
func (sc *script) add(s *Summary, at time.Time, resolveAfter time.Duration) {
	last := cue{opening: &opening{s, at}, at: at, kind: event.Opened, sequence: 1}
	for i, phase := range s.Phases {
		if phase.Stuck && !phase.At.After(at) {
			last.phase = i
		}
	}
	*sc = append(*sc, last)
	then := func(at time.Time, kind event.Kind, phase int) {
		last = cue{last.opening, slices.MaxFunc([]time.Time{at, last.at}, time.Time.Compare), kind, last.sequence + 1, phase}
		*sc = append(*sc, last)
	}
	for i, phase := range s.Phases {
		switch {
		case !phase.At.After(at):
		case phase.Stuck:
			then(phase.At, event.Updated, i)
		case s.Outcome != event.OutcomeRemoved && phase.At.Before(s.EndedAt):
			then(phase.At, event.Scheduled, last.phase)
		}
	}
	then(s.EndedAt.Add(resolveAfter), event.Resolved, last.phase)
}

func (sc script) events() iter.Seq[event.Event] {
	slices.SortStableFunc(sc, func(a, b cue) int { return cmp.Or(a.at.Compare(b.at), a.sequence-b.sequence) })
	return func(yield func(event.Event) bool) {
		causes := map[*opening]event.Cause{}
		for _, c := range sc {
			s := c.summary
			data := s.During(s.Phases[c.phase])
			incident, cause := &data.Incident, data.Diagnosis.Cause
			incident.Sequence, incident.OpenedAt, incident.EndedAt = c.sequence, c.opening.at, time.Time{}
			if previous := causes[c.opening]; previous != cause {
				incident.PreviousCause, causes[c.opening] = previous, cause
			}
			switch c.kind {
			case event.Scheduled:
				incident.State = event.StateScheduled
			case event.Resolved:
				incident.State, incident.Outcome, incident.EndedAt = event.StateResolved, s.Outcome, s.EndedAt
				delete(causes, c.opening)
			default:
			}
			if !yield(event.New(c.kind, c.at, data)) {
				return
			}
		}
	}
}
