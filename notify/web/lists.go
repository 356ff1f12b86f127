package web

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/history"
)

// openIncident is as much of one as a list shows.
type openIncident struct {
	ID, Cluster, Namespace string
	Workload               event.Workload
	State                  event.State
	Cause                  event.Cause
	Severity               event.Severity
	GroupKey, Obstacle     string
	Since                  time.Time
	Pods                   event.PodCounts
	Alerted                bool

	key      string
	revision uint64
}

// Link leads to its page.
func (o openIncident) Link() string { return incidentLink(o.Cluster, o.ID) }

// openList reads the bucket again only once it has changed, and then decodes only the records that have.
type openList struct {
	bucket *bus.Bucket
	// Whatever a record's format, its public part is an event's data.
	records bus.Records[event.Data]

	mu       sync.Mutex
	revision uint64
	byKey    map[string]*openIncident
}

func newOpenList(b *bus.Bus) *openList {
	return &openList{bucket: b.Incidents(), records: bus.NewRecords[event.Data](b.Incidents(), math.MaxInt)}
}

// all gives a map that must not be changed.
func (l *openList) all(ctx context.Context) (map[string]*openIncident, error) {
	// Readers do not queue behind one another for a server that does not answer.
	revision, err := l.bucket.Revision(ctx)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if revision == l.revision {
		return l.byKey, nil
	}
	byKey := map[string]*openIncident{}
	if err := l.bucket.Each(ctx, "", func(key string, value []byte, revision uint64) error {
		if known := l.byKey[key]; known != nil && known.revision == revision {
			byKey[key] = known
			return nil
		}
		data, err := l.records.Decode(key, value)
		if incident, d := data.Incident, data.Diagnosis; err == nil && incident.State != event.StateResolved {
			byKey[key] = &openIncident{
				incident.ID, incident.Cluster, d.Namespace, d.Workload, incident.State, d.Cause, data.Severity(), d.GroupKey, d.Obstacle,
				incident.Since, incident.Pods, !incident.OpenedAt.IsZero(), key, revision,
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	l.revision, l.byKey = revision, byKey
	return byKey, nil
}

// endedList takes no memory until someone asks for it.
type endedList struct {
	store history.Store

	mu     sync.Mutex
	ledger *history.Ledger
}

func newEndedList(b *bus.Bus) *endedList {
	store := history.NewStore(b.Reader())
	return &endedList{store: store, ledger: history.NewLedger(store)}
}

func (l *endedList) all(ctx context.Context) ([]history.Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ledger.Entries(ctx)
}
