package history

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// Entry is as much of a Summary as reports and lists need. A Ledger may hold a hundred thousand.
type Entry struct {
	// Position finds the Summary in the Store.
	Position uint64
	ID       string
	*Subject
	Since, EndedAt int64
	Stuck          time.Duration
	Alerted        bool
}

// Subject is what the incidents of one workload often have in common. Cause, Severity and Pool are of the longest phase.
type Subject struct {
	Cluster, Namespace string
	Workload           event.Workload
	Cause              event.Cause
	Severity           event.Severity
	Pool, Channel      string
	Outcome            event.Outcome
	// labels has "\nkey=value" for each. Neither can hold a line break.
	labels string
}

func labelText(labels map[string]string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		text.WriteString("\n" + key + "=" + labels[key])
	}
	return text.String()
}

func (s *Subject) label(key string) string {
	_, rest, _ := strings.Cut(s.labels, "\n"+key+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// Ledger follows a Store. It is not safe for concurrent use, but the entries that it has given out stay as they are.
type Ledger struct {
	store   Store
	stream  int64
	next    uint64
	entries []Entry
	// subjects and texts share memory among entries, and seen drops a summary that was written twice.
	subjects map[Subject]*Subject
	texts    map[string]string
	seen     Seen
	// dropped counts the entries that have expired since those were made.
	dropped int
}

// NewLedger does no I/O.
func NewLedger(store Store) *Ledger {
	return &Ledger{store: store, subjects: map[Subject]*Subject{}, texts: map[string]string{}, seen: Seen{}}
}

// Entries reads what is new, and gives all in the order of their recording.
func (l *Ledger) Entries(ctx context.Context) ([]Entry, error) {
	extent, err := l.store.Extent(ctx)
	if err != nil {
		return nil, err
	}
	if extent.Stream != l.stream || l.dropped > len(l.entries) {
		*l = *NewLedger(l.store)
		l.stream = extent.Stream
	}
	for len(l.entries) > 0 && l.entries[0].Position < extent.First {
		l.entries, l.dropped = l.entries[1:], l.dropped+1
	}
	if extent.Last > 0 && extent.Last >= l.next {
		if err := l.store.Each(ctx, l.next, l.add); err != nil {
			return nil, err
		}
		// The last may have been unreadable.
		l.next = max(l.next, extent.Last+1)
	}
	return slices.Clip(l.entries), nil
}

func (l *Ledger) add(position uint64, s Summary) {
	if l.next = position + 1; l.seen.Repeat(s) {
		return
	}
	stuck, _, longest := s.stuck()
	subject := Subject{
		Cluster: l.shared(s.Cluster), Namespace: l.shared(s.Namespace), Workload: s.Workload, Cause: longest.Cause, Severity: longest.Severity,
		Pool: l.shared(longest.Pool), Channel: l.shared(s.Channel), Outcome: s.Outcome, labels: l.shared(labelText(s.Routing.Labels)),
	}
	if l.subjects[subject] == nil {
		l.subjects[subject] = &subject
	}
	l.entries = append(l.entries, Entry{position, s.ID, l.subjects[subject], s.Since.Unix(), s.EndedAt.Unix(), stuck, !s.OpenedAt.IsZero()})
}

func (l *Ledger) shared(text string) string {
	if _, known := l.texts[text]; !known {
		l.texts[text] = text
	}
	return l.texts[text]
}

// Seen is a set of incidents.
type Seen map[uint64]struct{}

var seed = maphash.MakeSeed()

// Repeat adds an incident, and reports whether it was there already.
func (seen Seen) Repeat(s Summary) bool {
	key := maphash.Comparable(seed, [2]string{s.Cluster, s.ID})
	_, repeat := seen[key]
	seen[key] = struct{}{}
	return repeat
}
