package daemon

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/cmd/unpend/internal/sinks"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/watcher/lastnode"
	"github.com/unpend/unpend/watcher/reconcile"
)

func (d *daemon) assemble(settings *config.Config) {
	if d.watcher != nil {
		d.lastNodes = lastnode.NewMemory(d.watcher, d.config.Current)
		d.reconciler = reconcile.New(reconcile.Options{
			Watcher: d.watcher, Store: bus.NewRecords[incident.Record](d.bus.Incidents(), incident.Format), Publisher: d.bus,
			Config: d.config.Current, Diagnose: classifier.Diagnose, Registerer: d.metrics, Logger: d.log.Logger,
		})
	}
	if settings.Role != config.RoleWatcher {
		d.notifier = notify.New(notify.Options{
			Bus: d.bus, Config: d.config.Current, Registerer: d.metrics, Logger: d.log.Logger,
			Sinks: sinks.New(sinks.Options{
				Config: d.config.Current, Terminal: d.options.Alerts, Registerer: d.metrics, Logger: d.log.Logger,
			}),
		})
	}
}

// followNodes keeps the pools' last nodes in the view, on a standby too, until stop is called.
func (d *daemon) followNodes(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { d.lastNodes.Run(ctx) })
	return func() {
		cancel()
		following.Wait()
	}
}

// work is what only the leader does. It returns once all of that has stopped.
func (d *daemon) work(ctx context.Context) error {
	d.leading.Store(true)
	defer d.leading.Store(false)
	parts, ctx := errgroup.WithContext(ctx)
	if d.reconciler != nil {
		stored := bus.NewPoolRecords[lastnode.Record](d.bus, d.config.Current().Cluster, lastnode.Format, cluster.LastNodeAge)
		saver := lastnode.NewSaver(d.lastNodes, stored, d.log.Logger)
		saver.Restore(ctx)
		d.watcher.Resume()
		defer d.watcher.Pause()
		stopServing, err := d.bus.ServeStatus(d.config.Current().Cluster, d.reconciler.Status)
		if err != nil {
			return err
		}
		defer stopServing()
		parts.Go(func() error { return d.reconciler.Run(ctx) })
		parts.Go(func() error {
			saver.Run(ctx)
			return nil
		})
	}
	if d.notifier != nil {
		parts.Go(func() error { return d.notifier.Run(ctx) })
		parts.Go(func() error {
			(&history.Recorder{Bus: d.bus, Config: d.config.Current, Logger: d.log.Logger}).Run(ctx)
			return nil
		})
	}
	return parts.Wait()
}

// logStart tells a new user what is watched, and when to expect alerts.
func (d *daemon) logStart(settings *config.Config, endpoints string) {
	d.log.Info("unpend is running", "version", d.options.Version, "role", string(settings.Role), "nats", d.bus.URL(), "http", endpoints)
	if d.watcher != nil {
		var nodes, pods int
		d.watcher.Read(func(view *cluster.View) {
			nodes = len(view.Nodes())
			for range view.All(cluster.KindPod) {
				pods++
			}
		})
		d.log.Info("watching the cluster", "cluster", settings.Cluster, "server", d.cluster.Server(), "nodes", nodes, "pods", pods,
			"pendingFor", settings.Noise.PendingFor)
	}
}
