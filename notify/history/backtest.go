package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify"
	"github.com/unpend/unpend/notify/route"
)

// Replay is the watcher's decision on an ended incident: when it opens under some settings, and in which phase.
type Replay func(*config.Config, event.Data) (at time.Time, phase event.Phase, opened bool)

// Backtest is how some incidents would have alerted under two configs.
type Backtest struct {
	From      time.Time `json:"from"`
	Incidents int       `json:"incidents"`
	Current   Noise     `json:"current"`
	Proposed  Noise     `json:"proposed"`
	// Missed would alert only under the current config, and New only under the proposed one. The longest stuck come first.
	Missed event.List[Changed] `json:"missed"`
	New    event.List[Changed] `json:"new"`
	// Later and Sooner are of those that alert under both.
	Later  Shift `json:"later"`
	Sooner Shift `json:"sooner"`
	// Endings says how many incidents were over within each of a few times.
	Endings event.List[Ending] `json:"endings"`
	// Estimated counts the incidents without recorded phases. Differing counts those that did alert and would not under
	// the current config, or the reverse.
	Estimated int `json:"estimated"`
	Differing int `json:"differing"`

	filter Filter
	replay Replay
	seen   Seen
	labels map[string]map[string]string
}

// Noise is what one config would have sent. An alert is the first message of a thread, which a storm shares.
type Noise struct {
	// Opened counts the incidents that those tell of.
	Opened int `json:"opened"`
	Alerts int `json:"alerts"`
	// Mentions counts the alerts that mention someone.
	Mentions int                      `json:"mentions"`
	Channels event.List[ChannelNoise] `json:"channels"`

	config *config.Config
	script script
}

// ChannelNoise is one channel's part of a Noise.
type ChannelNoise struct {
	Channel  string `json:"channel"`
	Alerts   int    `json:"alerts"`
	Mentions int    `json:"mentions"`
}

// Changed is an incident that alerts under only one of the configs.
type Changed struct {
	ID           string         `json:"id"`
	Cluster      string         `json:"cluster"`
	Namespace    string         `json:"namespace"`
	Workload     event.Workload `json:"workload"`
	Cause        event.Cause    `json:"cause"`
	Severity     event.Severity `json:"severity"`
	Since        time.Time      `json:"since"`
	StuckSeconds int64          `json:"stuckSeconds"`
}

// Shift is by how much some alerts would have moved.
type Shift struct {
	Incidents     int   `json:"incidents"`
	MedianSeconds int64 `json:"medianSeconds"`
	MostSeconds   int64 `json:"mostSeconds"`

	shifts []time.Duration
}

// Ending counts the incidents whose pods were no longer stuck after some time.
type Ending struct {
	WithinSeconds int64 `json:"withinSeconds"`
	Incidents     int   `json:"incidents"`
	// ByThemselves leaves out those that alerted and were then removed, or freed by someone's change.
	ByThemselves int `json:"byThemselves"`
}

// NewBacktest is ready for Add.
func NewBacktest(current, proposed *config.Config, replay Replay, filter Filter) *Backtest {
	return &Backtest{
		From: filter.From.UTC().Truncate(time.Second), Current: Noise{config: current}, Proposed: Noise{config: proposed},
		Endings: []Ending{{WithinSeconds: 60}, {WithinSeconds: 120}, {WithinSeconds: 300}, {WithinSeconds: 600}},
		filter:  filter, replay: replay, seen: Seen{}, labels: map[string]map[string]string{},
	}
}

// Add plays one incident through both configs.
func (b *Backtest) Add(s Summary) {
	if !b.filter.selects(s.Cluster, s.Namespace, s.EndedAt) || b.seen.Repeat(s) {
		return
	}
	b.Incidents++
	kept := b.compact(s)
	before, after := b.Current.play(kept, b.replay), b.Proposed.play(kept, b.replay)
	stuck, until, longest := s.stuck()
	changed := Changed{s.ID, s.Cluster, s.Namespace, s.Workload, longest.Cause, longest.Severity, s.Since, seconds(stuck)}
	switch {
	case after.Equal(before):
	case after.IsZero():
		b.Missed = append(b.Missed, changed)
	case before.IsZero():
		b.New = append(b.New, changed)
	case after.After(before):
		b.Later.shifts = append(b.Later.shifts, after.Sub(before))
	default:
		b.Sooner.shifts = append(b.Sooner.shifts, before.Sub(after))
	}
	for i := range b.Endings {
		if ending := &b.Endings[i]; until.Sub(s.Since) <= time.Duration(ending.WithinSeconds)*time.Second {
			if ending.Incidents++; s.endedByItself() {
				ending.ByThemselves++
			}
		}
	}
	if s.Estimated {
		b.Estimated++
	}
	if before.IsZero() != s.OpenedAt.IsZero() {
		b.Differing++
	}
}

// compact gives what is held until Finish. The command may share a container's memory with the daemon.
func (b *Backtest) compact(s Summary) *Summary {
	key := labelText(s.Routing.Labels)
	if b.labels[key] == nil {
		b.labels[key] = s.Routing.Labels
	}
	s.Routing.Labels, s.Phases, s.FixedBy, s.Obstacle, s.Channel = b.labels[key], slices.Clone(s.Phases), nil, "", ""
	return &s
}

// endedByItself gives the credit to an autoscaler or to preemption, if the pods were last waiting for that.
func (s Summary) endedByItself() bool {
	var last event.Phase
	for _, phase := range s.Phases {
		if phase.Stuck && phase.FitsSince.IsZero() {
			last = phase
		}
	}
	// An alert that said that the pool is full or broken, and then a node, is someone's repair.
	awaited := (last.NodeComing || last.Preempting) && !slices.ContainsFunc(s.Phases, func(phase event.Phase) bool {
		return phase.Cause == event.CausePoolLimit || phase.Cause == event.CausePoolUnhealthy
	})
	return s.OpenedAt.IsZero() || s.Outcome != event.OutcomeRemoved && (len(s.FixedBy) == 0 || awaited)
}

// play gives when the incident would have opened, or zero for never.
func (n *Noise) play(s *Summary, replay Replay) time.Time {
	at, phase, opened := replay(n.config, s.During(event.Phase{}))
	if opened {
		n.Opened++
		n.script.add(s, at, n.config.Noise.For(route.Subject(s.During(phase)), at).ResolveAfter)
	}
	return at
}

func (n *Noise) rehearse(ctx context.Context) error {
	defer func() { n.script = nil }()
	return notify.Rehearse(ctx, n.config, n.script.events(), func(to route.Destination, mentions []string) {
		channel := n.channel(to.String())
		if n.Alerts, channel.Alerts = n.Alerts+1, channel.Alerts+1; len(mentions) > 0 {
			n.Mentions, channel.Mentions = n.Mentions+1, channel.Mentions+1
		}
	})
}

// channel adds one that is not there yet.
func (n *Noise) channel(name string) *ChannelNoise {
	at, known := slices.BinarySearchFunc(n.Channels, name, func(c ChannelNoise, name string) int { return cmp.Compare(c.Channel, name) })
	if !known {
		n.Channels = slices.Insert(n.Channels, at, ChannelNoise{Channel: name})
	}
	return &n.Channels[at]
}

// Finish is called after the last Add. Both configs then list the same channels, by name.
func (b *Backtest) Finish(ctx context.Context) error {
	if err := errors.Join(b.Current.rehearse(ctx), b.Proposed.rehearse(ctx)); err != nil {
		return err
	}
	for _, c := range slices.Concat(b.Current.Channels, b.Proposed.Channels) {
		b.Current.channel(c.Channel)
		b.Proposed.channel(c.Channel)
	}
	for _, list := range [][]Changed{b.Missed, b.New} {
		slices.SortStableFunc(list, func(x, y Changed) int { return cmp.Compare(y.StuckSeconds, x.StuckSeconds) })
	}
	for _, shift := range []*Shift{&b.Later, &b.Sooner} {
		slices.Sort(shift.shifts)
		if n := len(shift.shifts); n > 0 {
			shift.Incidents, shift.MedianSeconds, shift.MostSeconds = n, seconds(shift.shifts[(n+1)/2-1]), seconds(shift.shifts[n-1])
		}
	}
	return nil
}
