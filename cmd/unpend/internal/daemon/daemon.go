// Package daemon wires up the parts of unpend run, starts them in order, and stops them in reverse.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unpend/unpend/cmd/unpend/internal/cli"
	"github.com/unpend/unpend/cmd/unpend/internal/election"
	"github.com/unpend/unpend/cmd/unpend/internal/logging"
	"github.com/unpend/unpend/cmd/unpend/internal/print"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/web"
	"github.com/unpend/unpend/watcher"
	"github.com/unpend/unpend/watcher/lastnode"
	"github.com/unpend/unpend/watcher/reconcile"
)

// slowStart is when a start logs that it is slow. An API server that does not answer fails it before then.
const slowStart = 15 * time.Second

// Options is what the command line gives the daemon.
type Options struct {
	Source  config.Source
	Kube    cli.KubeFlags
	Version string
	// Alerts gets the alerts that go to the terminal.
	Alerts io.Writer
	Log    io.Writer
}

// daemon holds the parts. Those that its role or its config leaves out are nil.
type daemon struct {
	options Options
	config  *config.Live
	log     *logging.Log
	metrics *prometheus.Registry

	cluster    *cli.Cluster
	watcher    *watcher.Watcher
	lastNodes  *lastnode.Memory
	candidate  *election.Candidate
	bus        *bus.Bus
	reconciler *reconcile.Reconciler
	notifier   *notify.Notifier

	// started is set once every part exists. The endpoints answer before that.
	started atomic.Bool
	leading atomic.Bool
}

// Run runs the daemon until the context ends, which is no error. It logs nothing before a start that fails,
// so the error is all that the user has to read.
func Run(ctx context.Context, options Options) error {
	// Unless it is caught, SIGHUP ends the process.
	hangUps, stopCatching := catchHangUps()
	defer stopCatching()
	live, err := config.NewLive(options.Source)
	if err != nil {
		return err
	}
	d := &daemon{options: options, config: live, log: logging.New(options.Log, live.Current().Log)}
	d.log.CaptureClientGo(d.started.Load)
	honourMemoryLimit(d.log.Logger)
	if err := d.run(ctx, hangUps); ctx.Err() == nil {
		return err
	}
	d.log.Info("stopped")
	return nil
}

func (d *daemon) run(ctx context.Context, hangUps hangUps) error {
	settings := d.config.Current()
	if err := d.findCluster(settings); err != nil {
		return err
	}
	d.metrics = newMetrics(d)
	server, err := serveEndpoints(settings.HTTP.Listen, d.ready, d.metrics, d.log.Logger)
	if err != nil {
		return err
	}
	defer server.Close()
	if d.bus, err = bus.Open(ctx, settings.NATS, d.log.Logger); err != nil {
		return err
	}
	defer d.bus.Close()
	if d.watcher != nil {
		defer d.watcher.Close()
	}
	var page *web.Server
	if settings.Web.Listen != "" {
		if page, err = web.Serve(web.Options{Bus: d.bus, Config: d.config.Current, Describe: print.Diagnosis, Logger: d.log.Logger}); err != nil {
			return err
		}
		defer page.Close()
	}
	if err := d.reachCluster(ctx); err != nil {
		return err
	}
	lowerGCPercent()
	d.assemble(settings)
	d.started.Store(true)
	d.logStart(settings, server.URL())
	if page != nil {
		d.log.Info("serving the page", "url", page.URL())
	}

	defer d.followConfig(ctx, hangUps)()
	if d.lastNodes != nil {
		defer d.followNodes(ctx)()
	}
	if d.candidate != nil {
		return d.candidate.Run(ctx, d.work)
	}
	return d.work(ctx)
}

// findCluster makes the parts that need a cluster, and sends no request.
func (d *daemon) findCluster(settings *config.Config) (err error) {
	watches, lease := settings.Role != config.RoleNotifier, settings.LeaderElection
	if !watches && !lease.Enabled {
		return nil
	}
	if d.cluster, err = d.options.Kube.Cluster(); err != nil {
		return err
	}
	if watches {
		if d.watcher, err = watcher.New(d.cluster.Config, d.log.Logger); err != nil {
			return d.cluster.Explain(err)
		}
		d.watcher.Pause()
	}
	if lease.Enabled {
		namespace := cmp.Or(lease.Namespace, d.cluster.Namespace)
		d.candidate, err = election.New(d.cluster.Config, namespace, lease.Name, d.log.Logger)
	}
	return d.cluster.Explain(err)
}

func (d *daemon) reachCluster(ctx context.Context) error {
	if d.candidate != nil {
		err := d.candidate.Check(ctx)
		if _, missing := errors.AsType[election.MissingNamespaceError](err); missing {
			return err
		}
		if err != nil {
			return d.cluster.Explain(err)
		}
	}
	if d.watcher == nil {
		return nil
	}
	slow := time.AfterFunc(slowStart, func() { d.log.Info("still reading the cluster", "server", d.cluster.Server()) })
	defer slow.Stop()
	return d.cluster.Explain(d.watcher.Start(ctx))
}

// ready returns an error that names each part that is not ready. A standby is ready, so that a rollout can go on.
func (d *daemon) ready(ctx context.Context) error {
	var view error
	if d.watcher != nil {
		view = d.watcher.Check()
	}
	if !d.started.Load() {
		return cmp.Or(view, errors.New("starting"))
	}
	return errors.Join(view, d.bus.Check(ctx))
}
