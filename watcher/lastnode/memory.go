package lastnode

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/config"
)

const (
	// MaxRecords bounds the memory of a cluster whose pools get new names all the time. Those seen longest ago go first.
	MaxRecords = 1000
	// seenAccuracy is how far Seen may fall behind while a pool has nodes. Each step costs a write.
	seenAccuracy = 12 * time.Hour
	// The nodes are looked at when they change, but with minPause in between, and at least every maxPause.
	minPause = time.Second
	maxPause = time.Minute
)

// Watcher keeps the view.
type Watcher interface {
	Read(read func(*cluster.View))
	Fresh() bool
	// NodesChanged gives a value some time after each change to a node.
	NodesChanged() <-chan struct{}
	// SetLastNodes replaces the view's records of that kind.
	SetLastNodes([]*cluster.LastNode)
}

// Memory has a record for each pool and zone that has a node, or lately had one. It is safe for concurrent use.
type Memory struct {
	watcher Watcher
	config  func() *config.Config

	mu sync.Mutex
	// records are replaced, never changed.
	records map[place]*Record
	// occupied has the places that had a node at lookedAt.
	occupied map[place]bool
	lookedAt time.Time
}

// NewMemory gives an empty memory. settings gives those of the moment.
func NewMemory(watcher Watcher, settings func() *config.Config) *Memory {
	return &Memory{watcher: watcher, config: settings, records: map[place]*Record{}}
}

// Run follows the nodes until the context ends. A standby runs it too.
func (m *Memory) Run(ctx context.Context) {
	for {
		m.update(nil)
		if !sleep(ctx, minPause) {
			return
		}
		if !m.watcher.Fresh() {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-m.watcher.NodesChanged():
		case <-time.After(maxPause):
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) (completed bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// all gives the records, which the caller must not change.
func (m *Memory) all() map[place]*Record {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.records)
}

// update takes in stored records, if there are any, and then the nodes. It passes the result on to the view.
func (m *Memory) update(stored []Record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, now := maps.Clone(m.records), time.Now().UTC().Truncate(time.Second)
	for _, record := range stored {
		m.adopt(record, now)
	}
	// A stale view may show nodes that are long gone.
	settings, fresh := m.config(), m.watcher.Fresh()
	m.watcher.Read(func(view *cluster.View) {
		index := pools.NewIndex(view, settings.Advice.PoolLabels)
		// Once advice.poolLabels has changed, an old name would pass for a pool without nodes.
		maps.DeleteFunc(m.records, func(at place, record *Record) bool {
			return at.pool == "" || at.pool != index.Pool(&cluster.Node{Labels: record.Node.Labels})
		})
		if fresh {
			m.look(candidatesIn(view, index, taints.NewTable(settings.Taints)), now)
		}
	})
	m.forgetOldest(now)
	if maps.EqualFunc(before, m.records, (*Record).equal) {
		return
	}
	inView := make([]*cluster.LastNode, 0, len(m.records))
	for _, record := range m.records {
		inView = append(inView, record.inView())
	}
	m.watcher.SetLastNodes(inView)
}

// adopt takes a stored record unless this process knows a later one. While a pool has nodes its own record is always the
// later, but may be of a worse node: so it takes the stored one, and look decides between that and the nodes.
func (m *Memory) adopt(stored Record, now time.Time) {
	if stored.Seen.After(now) {
		stored.Seen = now
	}
	at := stored.place()
	if own := m.records[at]; own == nil || stored.Seen.After(own.Seen) || m.occupied[at] {
		m.records[at] = &stored
	}
}

func (m *Memory) look(candidates map[place][]*candidate, now time.Time) {
	// After a gap, nobody knows when in it the nodes went.
	wentAt := now
	if now.Sub(m.lookedAt) > 2*maxPause {
		wentAt = m.lookedAt
	}
	for at := range m.occupied {
		if record := m.records[at]; record != nil && candidates[at] == nil {
			m.records[at] = &Record{Pool: at.pool, Zone: at.zone, Seen: wentAt, Node: record.Node}
		}
	}
	m.occupied, m.lookedAt = make(map[place]bool, len(candidates)), now
	for at, nodes := range candidates {
		m.occupied[at] = true
		record := Record{Pool: at.pool, Zone: at.zone}
		if known := m.records[at]; known != nil {
			record = *known
		}
		if best := choose(nodes, record.Node.Name); best.replaces(&record.Node, now) && !best.equal(&record.Node) {
			record.Node = best.Node
		} else if now.Sub(record.Seen) < seenAccuracy {
			continue
		}
		record.Seen = now
		m.records[at] = &record
	}
}

func (m *Memory) forgetOldest(now time.Time) {
	maps.DeleteFunc(m.records, func(_ place, record *Record) bool { return now.Sub(record.Seen) > cluster.LastNodeAge })
	if len(m.records) <= MaxRecords {
		return
	}
	seen := func(at place) time.Time {
		if m.occupied[at] {
			return now
		}
		return m.records[at].Seen
	}
	newestFirst := slices.SortedFunc(maps.Keys(m.records), func(a, b place) int {
		return cmp.Or(seen(b).Compare(seen(a)), cmp.Compare(a.pool, b.pool), cmp.Compare(a.zone, b.zone))
	})
	for _, at := range newestFirst[MaxRecords:] {
		delete(m.records, at)
	}
}
