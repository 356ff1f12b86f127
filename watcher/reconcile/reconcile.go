// Package reconcile is the loop that takes a workload from the queue, classifies it, decides, stores and publishes.
package reconcile

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
)

// Watcher keeps the view current, and enqueues the workloads that are stuck.
type Watcher interface {
	// Read calls read with a view that does not change meanwhile.
	Read(read func(*cluster.View))
	// Fresh reports whether the view is complete and keeps up with the cluster.
	Fresh() bool
	Queue() workqueue.TypedRateLimitingInterface[cluster.WorkloadKey]
	// Follow asks for the workload to be enqueued on any change to its pods or owners, until Forget.
	// Both may be repeated.
	Follow(cluster.WorkloadKey)
	Forget(cluster.WorkloadKey)
	// AwaitNode is told after each reconcile whether the workload's alert is held back because a node is coming.
	AwaitNode(key cluster.WorkloadKey, waiting bool)
	// Diagnosed is told how long each diagnosis took.
	Diagnosed(took time.Duration)
}

// Store holds the open incidents. Writes compare and set, and revision 0 is an absent key.
// bus.NewRecords[incident.Record](b.Incidents(), incident.Format) is one.
type Store interface {
	Get(ctx context.Context, key string) (incident.Record, uint64, error)
	Put(ctx context.Context, key string, record incident.Record, revision uint64) (uint64, error)
	Delete(ctx context.Context, key string, revision uint64) error
	Each(ctx context.Context, prefix string, visit func(key string, record incident.Record, revision uint64) error) error
}

// Publisher is the event stream. A *bus.Bus is one.
type Publisher interface {
	Publish(context.Context, event.Event) error
	// Latest gives the newest stored event of the given one's incident, or the zero Event.
	Latest(context.Context, event.Event) (event.Event, error)
}

// Options are the loop's parts. All but Registerer are required.
type Options struct {
	Watcher   Watcher
	Store     Store
	Publisher Publisher
	// Config gives the settings of the moment. The cluster's name is read once.
	Config func() *config.Config
	// Diagnose is classifier.Diagnose.
	Diagnose   func(*cluster.View, cluster.WorkloadKey, classifier.Options) (event.Diagnosis, bool)
	Registerer prometheus.Registerer
	Logger     *slog.Logger
}

// workers is far more than the cores, as a worker mostly waits for NATS.
const workers = 32

// Reconciler runs the loop.
type Reconciler struct {
	watcher   Watcher
	queue     workqueue.TypedRateLimitingInterface[cluster.WorkloadKey]
	cache     *stateCache
	slots     *slots
	decider   *decider
	outbox    *outbox
	recoverer *recoverer
	reporter  *reporter
}

// New builds the loop and registers its metrics.
func New(options Options) *Reconciler {
	clusterName, queue := options.Config().Cluster, options.Watcher.Queue()
	r := &Reconciler{
		watcher: options.Watcher, queue: queue, slots: newSlots(queue.Add),
		cache: &stateCache{entries: map[cluster.WorkloadKey]entry{}},
	}
	metrics := newMetrics(options.Registerer, r.cache)
	r.reporter = &reporter{logger: options.Logger, metrics: metrics, errorLog: rate.Sometimes{Interval: 10 * time.Second}}
	r.decider = &decider{
		watcher: options.Watcher, config: options.Config, cluster: clusterName, slots: r.slots,
		diagnose: func(view *cluster.View, key cluster.WorkloadKey, o classifier.Options) (event.Diagnosis, bool) {
			timer := prometheus.NewTimer(metrics.diagnosis)
			defer func() { options.Watcher.Diagnosed(timer.ObserveDuration()) }()
			return options.Diagnose(view, key, o)
		},
	}
	r.outbox = &outbox{
		store: options.Store, publisher: options.Publisher, cluster: clusterName,
		flushAfter: flushOutboxAfter, onPublish: r.reporter.published,
	}
	r.recoverer = &recoverer{
		outbox: r.outbox, cache: r.cache, enqueue: queue.Add,
		logger: options.Logger, errors: metrics.errors, relistEvery: relistEvery,
	}
	return r
}

// Run works until the context ends or the queue is shut down, and then returns nil. It outlasts outages, and fails
// only on a stored record that it cannot read. It leaves the queue open, so it can run again after each election that is won.
func (r *Reconciler) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer r.forgetAll()
	if err := r.recoverer.list(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	r.Refresh()

	var running sync.WaitGroup
	running.Go(func() { r.recoverer.relist(ctx) })
	keys := make(chan cluster.WorkloadKey)
	for range workers {
		running.Go(func() {
			for key := range keys {
				r.process(ctx, key)
				r.queue.Done(key)
			}
		})
	}
	r.dispatch(ctx, keys)
	stop()
	running.Wait()
	return nil
}

// dispatch hands the queue's keys to the workers, until the context ends or the queue is shut down.
func (r *Reconciler) dispatch(ctx context.Context, keys chan<- cluster.WorkloadKey) {
	defer close(keys)
	// Get cannot be cancelled, so an empty key is added to wake it.
	var wake cluster.WorkloadKey
	defer context.AfterFunc(ctx, func() { r.queue.Add(wake) })()
	for ctx.Err() == nil {
		key, shutDown := r.queue.Get()
		switch {
		case shutDown:
			return
		case key == wake:
			r.queue.Done(key)
		default:
			keys <- key
		}
	}
}

// Refresh enqueues every open incident and every workload that may be stuck. Call it after a reload.
func (r *Reconciler) Refresh() {
	keys := r.cache.keys()
	r.watcher.Read(func(view *cluster.View) { keys = append(keys, classifier.Candidates(view)...) })
	for _, key := range keys {
		r.queue.Add(key)
	}
}

func (r *Reconciler) forgetAll() {
	for _, key := range r.cache.keys() {
		r.cache.put(key, entry{})
		r.forget(key)
	}
}

func (r *Reconciler) forget(key cluster.WorkloadKey) {
	r.watcher.Forget(key)
	r.slots.forget(key)
}

// Status tells a notifier how a workload stands now, when the alert that it posted at since has lost its record.
// It gives false while the view is stale.
func (r *Reconciler) Status(namespace string, workload event.Workload, since time.Time) (status event.Incident, known bool) {
	key := cluster.WorkloadKey{Namespace: namespace, Kind: workload.Kind, Name: workload.Name}
	return r.decider.status(incident.Input{Key: key, Record: r.cache.get(key).record}, since)
}
