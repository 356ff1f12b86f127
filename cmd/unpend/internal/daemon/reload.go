package daemon

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unpend/unpend/config"
)

type hangUps <-chan os.Signal

func catchHangUps() (_ hangUps, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}

// followConfig reloads the config when its files change and on SIGHUP, until stop is called.
func (d *daemon) followConfig(ctx context.Context, hangUps hangUps) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	d.config.Logger = slog.New(reloadLog{d.log.Handler(), d.metrics.reloadOK})
	var following sync.WaitGroup
	following.Go(func() {
		d.config.Run(ctx, func(settings *config.Config) {
			d.log.SetLevel(settings.Log.Level)
			if d.reconciler != nil && d.leading.Load() {
				d.reconciler.Refresh()
			}
		})
	})
	following.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-hangUps:
				d.config.Reload()
			}
		}
	})
	return func() {
		cancel()
		following.Wait()
	}
}

// reloadLog keeps the gauge of reloads: config.Live logs the outcome of each one, and only a failure as an error.
type reloadLog struct {
	slog.Handler
	ok prometheus.Gauge
}

func (reloadLog) Enabled(context.Context, slog.Level) bool { return true }

func (l reloadLog) Handle(ctx context.Context, record slog.Record) error {
	l.ok.Set(oneIf(record.Level < slog.LevelError))
	if !l.Handler.Enabled(ctx, record.Level) {
		return nil
	}
	return l.Handler.Handle(ctx, record)
}
