package daemon

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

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
	d.config.Logger = d.log.Logger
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
