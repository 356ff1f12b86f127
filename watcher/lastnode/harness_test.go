package lastnode_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/lastnode"
)

const poolLabel = "eks.amazonaws.com/nodegroup"

// world is the watcher, the store and the log of a daemon in a synctest bubble. It outlasts a restart.
type world struct {
	t       *testing.T
	changed chan struct{}
	stop    func()

	mu       sync.Mutex
	settings *config.Config
	view     *cluster.View
	stale    bool
	inView   []*cluster.LastNode
	stored   map[string]lastnode.Record
	// refuse, unless nil, gives the error of a write.
	refuse func(pool string) error
	writes int
	log    strings.Builder
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, changed: make(chan struct{}, 1), settings: new(config.Config), view: cluster.NewView(),
			stored: map[string]lastnode.Record{},
		}
		w.start()
		defer func() { w.stop() }()
		test(w)
	})
}

func (w *world) start() {
	ctx, cancel := context.WithCancel(w.t.Context())
	w.SetLastNodes(nil)
	memory := lastnode.NewMemory(w, func() *config.Config {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.settings
	})
	var running sync.WaitGroup
	running.Go(func() { memory.Run(ctx) })
	synctest.Wait()
	saver := lastnode.NewSaver(memory, w, slog.New(slog.NewTextHandler(&w.log, nil)))
	saver.Restore(ctx)
	running.Go(func() { saver.Run(ctx) })
	w.stop = func() {
		cancel()
		running.Wait()
	}
	w.pass(3 * time.Second)
}

// pass lets the daemon work, and leaves it idle, so that a test may read the fields.
func (w *world) pass(period time.Duration) {
	// A sleep orders nothing. The lock puts the test's reads before what the daemon writes next.
	w.mu.Lock()
	w.mu.Unlock() //nolint:staticcheck // The order is all that is wanted.
	time.Sleep(period)
	synctest.Wait()
}

// change applies an edit, and lets the daemon act on it.
func (w *world) change(edit func()) {
	w.mu.Lock()
	edit()
	w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
	w.pass(3 * time.Second)
}

func node(name, pool string, options ...objects.Option) *corev1.Node {
	created := objects.Node(name, append(options, objects.Label(poolLabel, pool))...)
	created.CreationTimestamp = metav1.Now()
	return created
}

// setNodes replaces the cluster's nodes.
func (w *world) setNodes(nodes ...*corev1.Node) {
	w.change(func() {
		for record := range w.view.All(cluster.KindNode) {
			w.view.Delete(record.Key())
		}
		for _, node := range nodes {
			record, _ := new(cluster.Trimmer).Trim(node)
			w.view.Put(record)
		}
	})
}

// expect compares the view's records, each as "pool/zone node taints".
func (w *world) expect(want ...string) {
	w.t.Helper()
	var got []string
	for _, record := range w.inView {
		line := record.Key().Name + " " + record.Node.Name
		for _, taint := range record.Node.Taints {
			line += " " + taint.ToString()
		}
		got = append(got, line)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.t.Fatalf("the view has %q, want %q", got, want)
	}
}

func (w *world) expectStored(want ...string) {
	w.t.Helper()
	if got := slices.Sorted(maps.Keys(w.stored)); !slices.Equal(got, want) {
		w.t.Fatalf("the store has %q, want %q", got, want)
	}
}

func (w *world) Read(read func(*cluster.View)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	read(w.view)
}

func (w *world) Fresh() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return !w.stale
}

func (w *world) NodesChanged() <-chan struct{} { return w.changed }

func (w *world) SetLastNodes(records []*cluster.LastNode) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inView = records
}

func (w *world) All(context.Context) ([]lastnode.Record, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Values(w.stored)), nil
}

func (w *world) Put(_ context.Context, pool, zone string, record lastnode.Record) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refuse != nil {
		if err := w.refuse(pool); err != nil {
			return err
		}
	}
	w.writes++
	w.stored[fmt.Sprint(pool, "/", zone)] = record
	return nil
}

func (w *world) Delete(_ context.Context, pool, zone string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.stored, fmt.Sprint(pool, "/", zone))
	return nil
}
