package reconcile_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/scene"
	"github.com/unpend/unpend/watcher/reconcile"
)

// rig is one cluster, played by hand, and a real bus.
type rig struct {
	*scene.Scene
	t        testing.TB
	bus      *bus.Bus
	records  bus.Records[incident.Record]
	settings atomic.Pointer[config.Config]

	mu      sync.RWMutex
	daemons []*daemon
	events  []event.Event
}

func newRig(t testing.TB) *rig {
	r := newRigOn(t, bustest.New(t), "lab")
	ctx, stop := context.WithCancel(t.Context())
	var consuming sync.WaitGroup
	consuming.Go(func() {
		_ = r.bus.Consume(ctx, "test", bus.Handler{Handle: func(_ context.Context, e event.Event) error {
			if !r.measuring() {
				contract.Check(t, e)
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.events = append(r.events, e)
			return nil
		}})
	})
	t.Cleanup(func() { stop(); consuming.Wait() })
	return r
}

func newRigOn(t testing.TB, b *bus.Bus, clusterName string) *rig {
	r := &rig{Scene: scene.New(time.Now), t: t, bus: b,
		records: bus.NewRecords[incident.Record](b.Incidents(), incident.Format)}
	settings := config.Default()
	settings.Cluster, settings.Noise.PendingFor, settings.Noise.ResolveAfter = clusterName, 0, 0
	r.settings.Store(settings)
	return r
}

func (r *rig) measuring() bool {
	_, is := r.t.(*testing.B)
	return is
}

func (r *rig) configure(change func(*config.Config)) {
	settings := *r.settings.Load()
	change(&settings)
	r.settings.Store(&settings)
}

// change edits a pod, and queues it where a watcher would: if it is stuck or followed.
func (r *rig) change(pod *corev1.Pod, options ...objects.Option) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Put(pod, options...)
	for _, d := range r.daemons {
		if _, followed := d.followed.Load(keyOf(pod)); followed || pod.Spec.NodeName == "" {
			d.queue.Add(keyOf(pod))
		}
	}
}

func keyOf(pod *corev1.Pod) cluster.WorkloadKey {
	return cluster.WorkloadKey{Namespace: pod.Namespace, Kind: "Pod", Name: pod.Name}
}

func (r *rig) stick(name string, options ...objects.Option) *corev1.Pod {
	pod := objects.Pod("shop", name, options...)
	r.change(pod, r.Refused())
	return pod
}

func (r *rig) free(pod *corev1.Pod) { r.change(pod, r.Bound("db-1"), r.Ready()) }

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited in vain for %s; the stream has %v", what, r.kinds(""))
		}
	}
}

// kinds gives the stream's events about the workloads whose names start with prefix.
func (r *rig) kinds(prefix string) (kinds []event.Kind) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, e := range r.events {
		if strings.HasPrefix(e.Data.Diagnosis.Workload.Name, prefix) {
			kinds = append(kinds, e.Kind())
		}
	}
	return kinds
}

// expect waits for a workload's events to be as many as wanted, and compares them.
func (r *rig) expect(name string, want ...event.Kind) {
	r.t.Helper()
	r.until("the events", func() bool { return len(r.kinds(name)) >= len(want) })
	if diff := cmp.Diff(want, r.kinds(name)); diff != "" {
		r.t.Fatalf("events of %s (-want +got):\n%s", name, diff)
	}
}

// settled gives the stored keys once every outbox is empty.
func (r *rig) settled() (keys []string) {
	r.t.Helper()
	r.until("empty outboxes", func() bool {
		keys = nil
		return r.records.Each(r.t.Context(), "", func(key string, record incident.Record, _ uint64) error {
			keys = append(keys, key)
			if len(record.Outbox) > 0 {
				return errors.New("busy")
			}
			return nil
		}) == nil
	})
	slices.Sort(keys)
	return keys
}

// daemon is one process: its watcher, its way to the bus, and its loop.
type daemon struct {
	*rig
	*reconcile.Reconciler
	queue      workqueue.TypedRateLimitingInterface[cluster.WorkloadKey]
	registry   *prometheus.Registry
	followed   sync.Map
	stale      atomic.Bool
	reconciles atomic.Int64
	// around wraps each call to NATS, and so can fail before it or after it.
	around    func(call func() error) error
	requests  atomic.Int64
	published atomic.Int64
	stop      func()
}

func (r *rig) newDaemon(options ...func(*daemon, *reconcile.Options)) *daemon {
	d := &daemon{
		rig: r, registry: prometheus.NewPedanticRegistry(), around: func(call func() error) error { return call() },
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cluster.WorkloadKey]()),
	}
	parts := reconcile.Options{
		Watcher: d, Store: link{d}, Publisher: link{d}, Config: r.settings.Load, Diagnose: scene.Diagnose,
		Registerer: d.registry, Logger: slog.New(slog.DiscardHandler),
	}
	for _, option := range options {
		option(d, &parts)
	}
	d.Reconciler = reconcile.New(parts)
	if !r.measuring() {
		d.FlushOutboxAtOnce()
	}
	r.t.Cleanup(d.queue.ShutDown)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.daemons = append(r.daemons, d)
	return d
}

func (d *daemon) start() *daemon {
	ctx, cancel := context.WithCancel(d.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := d.Run(ctx); err != nil {
			d.t.Error(err)
		}
	})
	d.stop = func() { cancel(); running.Wait() }
	d.t.Cleanup(d.stop)
	return d
}

func (d *daemon) Read(read func(*cluster.View)) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	read(d.View)
}

func (d *daemon) Fresh() bool { return !d.stale.Load() }

func (d *daemon) Queue() workqueue.TypedRateLimitingInterface[cluster.WorkloadKey] { return d.queue }

func (*daemon) Diagnosed(time.Duration) {}

func (*daemon) AwaitNode(cluster.WorkloadKey, bool) {}

func (d *daemon) Follow(key cluster.WorkloadKey) {
	d.reconciles.Add(1)
	d.followed.Store(key, true)
}

func (d *daemon) Forget(key cluster.WorkloadKey) { d.followed.Delete(key) }

// reconcileTwice returns when a whole reconcile of the pod has run since the call.
func (d *daemon) reconcileTwice(pod *corev1.Pod) {
	before := d.reconciles.Load()
	d.until("two reconciles", func() bool {
		d.queue.Add(keyOf(pod))
		return d.reconciles.Load() >= before+2
	})
}

// link is a daemon's way to the real bus.
type link struct{ *daemon }

func (l link) call(call func() error) error {
	l.requests.Add(1)
	return l.around(call)
}

func (l link) Get(ctx context.Context, key string) (record incident.Record, revision uint64, err error) {
	err = l.call(func() (err error) { record, revision, err = l.records.Get(ctx, key); return err })
	return record, revision, err
}

func (l link) Put(ctx context.Context, key string, record incident.Record, revision uint64) (next uint64, err error) {
	err = l.call(func() (err error) { next, err = l.records.Put(ctx, key, record, revision); return err })
	return next, err
}

func (l link) Delete(ctx context.Context, key string, revision uint64) error {
	return l.call(func() error { return l.records.Delete(ctx, key, revision) })
}

func (l link) Each(ctx context.Context, prefix string, visit func(string, incident.Record, uint64) error) error {
	return l.records.Each(ctx, prefix, visit)
}

func (l link) Latest(ctx context.Context, e event.Event) (latest event.Event, err error) {
	err = l.call(func() (err error) { latest, err = l.bus.Latest(ctx, e); return err })
	return latest, err
}

// Publish counts what reaches the server. JetStream's duplicate window would hide a repeat from the stream.
func (l link) Publish(ctx context.Context, e event.Event) error {
	return l.call(func() error {
		l.published.Add(1)
		return l.bus.Publish(ctx, e)
	})
}
