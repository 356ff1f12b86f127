// Package watcher keeps a cluster.View current, and says how fresh it is.
package watcher

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/listwatch"
	"github.com/unpend/unpend/watcher/trigger"
)

// probeInterval is how often the API server is asked for a sign of life, since a quiet watch gives none.
const probeInterval = 5 * time.Second

// Watcher watches one cluster. It is safe for concurrent use.
type Watcher struct {
	client    *listwatch.Client
	store     *store
	freshness *freshness
	enqueuer  *trigger.Enqueuer
	// nodesChanged holds one value for any number of changes.
	nodesChanged chan struct{}
	running      sync.WaitGroup
	stop         context.CancelFunc
}

// New makes a watcher. It sends no request until Start.
func New(config *rest.Config, logger *slog.Logger) (*Watcher, error) {
	client, err := listwatch.NewClient(config, listwatch.DecodePruned)
	if err != nil {
		return nil, err
	}
	w := &Watcher{
		client: client, freshness: newFreshness(logger), enqueuer: trigger.New(), nodesChanged: make(chan struct{}, 1),
		stop: func() {},
	}
	w.store = newStore(w.observe)
	return w, nil
}

func (w *Watcher) observe(view *cluster.View, before, after cluster.Object) {
	w.enqueuer.Observe(view, before, after)
	if _, isNode := cmp.Or(after, before).(*cluster.Node); isNode {
		select {
		case w.nodesChanged <- struct{}{}:
		default:
		}
	}
}

// Start returns once the view is complete and what is stuck in it is enqueued, and goes on watching until Close or
// the end of the context. It fails if the API server cannot be reached, or does not let it watch pods and nodes.
func (w *Watcher) Start(ctx context.Context) error {
	ctx, w.stop = context.WithCancel(ctx)
	if err := w.sync(ctx); err != nil {
		w.Close()
		return err
	}
	w.freshness.synced()
	w.store.lock.readLatest(w.enqueuer.Resync)
	w.running.Go(func() { wait.UntilWithContext(ctx, w.probe, probeInterval) })
	w.running.Go(func() { wait.Until(w.freshness.pulse, pulseInterval, ctx.Done()) })
	w.running.Go(func() { wait.Until(w.tick, trigger.FlushInterval, ctx.Done()) })
	w.running.Go(func() { w.enqueuer.DrainBacklog(ctx, w.store.lock.slowReaders) })
	return nil
}

func (w *Watcher) sync(ctx context.Context) error {
	minor, err := w.client.Connect(ctx)
	if err != nil {
		return err
	}
	w.store.write(func(view *cluster.View) { view.Minor = minor })

	var required, optional, bestEffort []kinds.Kind
	for _, kind := range kinds.All() {
		switch {
		case kind.Required:
			required = append(required, kind)
		case kind.BestEffort():
			bestEffort = append(bestEffort, kind)
			// This stands only if the start stops waiting for the kind.
			if !kind.OfAddOn() {
				w.freshness.markMissing(MissingKind{Kind: kind, Err: errSlowList})
			}
		default:
			optional = append(optional, kind)
		}
	}
	// In this order, a missing permission is reported early, and pods are in the view before their events.
	if err := w.startWatches(ctx, required, nil); err != nil {
		return err
	}
	if err := w.startWatches(ctx, optional, nil); err != nil {
		return err
	}
	return w.startWatches(ctx, bestEffort, time.After(missingAfter))
}

// startWatches returns once each of the kinds is current or missing, or else at the deadline, if there is one.
func (w *Watcher) startWatches(ctx context.Context, toWatch []kinds.Kind, deadline <-chan time.Time) error {
	started := make(chan error, len(toWatch))
	for _, kind := range toWatch {
		source := listwatch.SourceOf(kind)
		status := kindStatus{source: source, store: w.store, freshness: w.freshness, started: started}
		var monitor listwatch.Monitor = &strictMonitor{status: status}
		if kind.BestEffort() {
			monitor = &bestEffortMonitor{status: status}
		}
		w.running.Go(func() { w.client.Run(ctx, source, kindStore{w.store, kind}, monitor) })
	}
	for range toWatch {
		select {
		case err := <-started:
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return nil
		}
	}
	return nil
}

// Close stops watching, and shuts the queue down.
func (w *Watcher) Close() {
	w.stop()
	w.running.Wait()
	w.Queue().ShutDown()
}

func (w *Watcher) tick() {
	if w.freshness.recovered(time.Now()) {
		w.store.lock.readLatest(w.enqueuer.Resync)
	}
	w.store.lock.readLatest(w.enqueuer.Flush)
}

func (w *Watcher) probe(ctx context.Context) {
	minor, err := w.client.MinorVersion(ctx)
	if ctx.Err() != nil {
		return
	}
	w.freshness.report(apiServer, err)
	if minor != 0 {
		w.store.write(func(view *cluster.View) { view.Minor = minor })
	}
}

// Read calls read with a view that does not change meanwhile. If that takes long, the watches go on with a copy.
// It must not be nested.
func (w *Watcher) Read(read func(*cluster.View)) { w.store.lock.read(read) }

// Fresh reports whether the view can be trusted. When it can again, every stuck or followed workload is enqueued.
func (w *Watcher) Fresh() bool { return w.Check() == nil }

// Check says why the view is not fresh, or gives nil.
func (w *Watcher) Check() error { return w.freshness.check() }

// Queue holds the workloads to reconcile.
func (w *Watcher) Queue() workqueue.TypedRateLimitingInterface[cluster.WorkloadKey] {
	return w.enqueuer.Queue()
}

// Follow has a workload enqueued when it changes, or when something changes that could matter to its stuck pods.
// Other workloads are enqueued only as they get stuck. Call it before reading the workload, to miss no change.
func (w *Watcher) Follow(key cluster.WorkloadKey) { w.enqueuer.Follow(key) }

// AwaitNode says whether a followed workload's alert is held back because a node is coming. If so, it is enqueued ahead
// of the others when that may have changed.
func (w *Watcher) AwaitNode(key cluster.WorkloadKey, waiting bool) {
	w.enqueuer.AwaitNode(key, waiting)
}

// NodesChanged gives a value some time after each change to a node. It is for one receiver.
func (w *Watcher) NodesChanged() <-chan struct{} { return w.nodesChanged }

// SetLastNodes replaces the view's records of that kind, which no watch brings.
func (w *Watcher) SetLastNodes(records []*cluster.LastNode) { w.store.setLastNodes(records) }

// Diagnosed is told how long each diagnosis took, which paces those that only bring advice up to date.
func (w *Watcher) Diagnosed(took time.Duration) { w.enqueuer.Diagnosed(took) }

// Forget undoes Follow.
func (w *Watcher) Forget(key cluster.WorkloadKey) { w.enqueuer.Forget(key) }

// Pause is for a standby: the view stays current, but nothing is enqueued.
func (w *Watcher) Pause() { w.enqueuer.SetPaused(true) }

// Resume ends a Pause, and enqueues every workload that is stuck. Call it after Start.
func (w *Watcher) Resume() {
	w.enqueuer.SetPaused(false)
	w.store.lock.readLatest(w.enqueuer.Resync)
}
