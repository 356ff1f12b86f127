// Package history keeps a summary of each ended incident, and answers from those: what incidents have cost, and how
// other settings would have alerted.
package history

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/route"
)

// Format is the version of Summary as stored.
const Format = 1

const (
	// maxLabelBytes is for the keys and values of one summary's labels.
	maxLabelBytes = 2 << 10
	maxFixedBy    = 3
	maxText       = 300
)

// Summary is what is kept of an ended incident.
type Summary struct {
	ID            string         `json:"id"`
	Cluster       string         `json:"cluster"`
	Namespace     string         `json:"namespace"`
	Workload      event.Workload `json:"workload"`
	PriorityClass string         `json:"priorityClass,omitempty"`
	Priority      int32          `json:"priority,omitempty"`
	Routing       event.Routing  `json:"routing,omitzero"`
	// Obstacle is the last one.
	Obstacle string `json:"obstacle,omitempty"`
	// Channel is the team's, whether or not it was told.
	Channel string    `json:"channel"`
	Since   time.Time `json:"since"`
	// OpenedAt is zero if it never alerted.
	OpenedAt time.Time     `json:"openedAt,omitzero"`
	EndedAt  time.Time     `json:"endedAt"`
	Outcome  event.Outcome `json:"outcome"`
	Ending   string        `json:"ending,omitempty"`
	FixedBy  []string      `json:"fixedBy,omitempty"`
	Phases   []event.Phase `json:"phases"`
	// Estimated means that the phases were pieced together from events, which miss what held an alert back.
	Estimated bool `json:"estimated,omitempty"`
}

// Store is where summaries are kept.
type Store = bus.History[Summary]

// NewStore does no I/O.
func NewStore(reader *bus.Reader) Store { return bus.NewHistory[Summary](reader, Format) }

// Summarize takes a resolved event. Only if that has no phases does it need the incident's earlier events.
func Summarize(cfg *config.Config, resolved event.Event, earlier []event.Event) Summary {
	incident, d := resolved.Data.Incident, resolved.Data.Diagnosis
	s := Summary{
		ID: incident.ID, Cluster: incident.Cluster, Namespace: d.Namespace, Workload: d.Workload, PriorityClass: d.PriorityClass, Priority: d.Priority,
		Routing: resolved.Data.Routing, Obstacle: cut(d.Obstacle), Since: incident.Since, OpenedAt: incident.OpenedAt, EndedAt: incident.EndedAt,
		Outcome: incident.Outcome, Ending: incident.Ending, Phases: incident.Phases, Estimated: len(incident.Phases) == 0,
	}
	for _, change := range incident.FixedBy[:min(len(incident.FixedBy), maxFixedBy)] {
		s.FixedBy = append(s.FixedBy, cut(change))
	}
	if s.Estimated {
		s.Phases = phasesOf(resolved, earlier)
	}
	s.Channel = route.Choose(cfg, s.During(s.phaseAt(s.OpenedAt)))[0].Destination.String()
	s.Routing.Labels = shortest(s.Routing.Labels)
	return s
}

func phasesOf(resolved event.Event, earlier []event.Event) (phases []event.Phase) {
	// The first events may have expired, and the last diagnosis then stands for them.
	if len(earlier) == 0 || earlier[0].Data.Incident.Sequence > 1 {
		first := resolved.Data
		first.Incident.State = event.StateStuck
		phases = event.AppendPhase(phases, first.Phase(first.Incident.Since))
	}
	for _, e := range earlier {
		if e.Kind() != event.Resolved {
			phases = event.AppendPhase(phases, e.Data.Phase(e.Time))
		}
	}
	return event.AppendPhase(phases, event.Phase{At: resolved.Data.Incident.EndedAt})
}

func cut(text string) string {
	if runes := []rune(text); len(runes) > maxText {
		return string(runes[:maxText-1]) + "…"
	}
	return text
}

func shortest(labels map[string]string) map[string]string {
	size := func(key string) int { return len(key) + len(labels[key]) }
	kept, room := map[string]string{}, maxLabelBytes
	for _, key := range slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(size(a)-size(b), cmp.Compare(a, b)) }) {
		if room -= size(key); room >= 0 {
			kept[key] = labels[key]
		}
	}
	return kept
}

// phaseAt gives the last stuck phase that had begun by a time, or else the first.
func (s Summary) phaseAt(at time.Time) (found event.Phase) {
	for _, phase := range s.Phases {
		if phase.Stuck && (!found.Stuck || !phase.At.After(at)) {
			found = phase
		}
	}
	return found
}

// During gives the incident as it was in a phase, with as much as thresholds and routes go by.
func (s Summary) During(phase event.Phase) event.Data {
	return event.Data{
		Incident: event.Incident{ID: s.ID, Cluster: s.Cluster, State: event.StateStuck, Since: s.Since, EndedAt: s.EndedAt, Phases: s.Phases},
		Diagnosis: event.Diagnosis{
			Namespace: s.Namespace, Workload: s.Workload, PriorityClass: s.PriorityClass, Priority: s.Priority,
			Cause: phase.Cause, GroupKey: phase.GroupKey, FitsNow: !phase.FitsSince.IsZero(), Autoscaler: &event.Autoscaler{NodeComing: phase.NodeComing},
			Severity: phase.Severity, Pool: phase.Pool, Fixes: []event.Fix{{AppliedBy: phase.MustAct}},
		},
		Routing: s.Routing,
	}
}

// stuck gives for how long pods were stuck, when they last were, and the phase that lasted longest.
func (s Summary) stuck() (total time.Duration, until time.Time, longest event.Phase) {
	most, until := time.Duration(-1), s.Since
	for i, phase := range s.Phases {
		if !phase.Stuck {
			continue
		}
		// unpend may have seen the start late, and the end too.
		from, to := phase.At, s.EndedAt
		if i == 0 {
			from = s.Since
		}
		if i+1 < len(s.Phases) && s.Phases[i+1].At.Before(to) {
			to = s.Phases[i+1].At
		}
		length := max(0, to.Sub(from))
		if total, until = total+length, to; length > most {
			most, longest = length, phase
		}
	}
	return total, until, longest
}
