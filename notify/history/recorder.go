package history

import (
	"context"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
)

const (
	// consumerName has a position of its own, so that history never holds an alert up. It starts at the oldest event.
	consumerName = "unpend-history"
	// MaxEvents is how many of one incident's events are read.
	MaxEvents = 100
)

// Recorder writes a summary for each resolved event.
type Recorder struct {
	Bus    *bus.Bus
	Config func() *config.Config
	Logger *slog.Logger

	provisioned bool
}

// Run records until the context ends. While NATS refuses, the summaries wait in the stream of events.
func (r *Recorder) Run(ctx context.Context) {
	if r.Config().History.KeepFor == 0 {
		return
	}
	// New settings must not wait for the next ending. If this fails, that one tries again, and warns.
	if extent, err := NewStore(r.Bus.Reader()).Extent(ctx); err == nil && extent.Stream != 0 {
		r.provisioned = r.Bus.ProvisionHistory(ctx, r.Config().History) == nil
	}
	if err := r.Bus.Consume(ctx, consumerName, bus.Handler{Only: event.Resolved, Handle: r.recordPatiently}); err != nil && ctx.Err() == nil {
		r.Logger.Error("no more history is recorded", "error", err)
	}
}

// recordPatiently warns once, as an account may refuse the stream for good.
func (r *Recorder) recordPatiently(ctx context.Context, e event.Event) error {
	backoff, warned := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Cap: time.Minute, Steps: 10}, false
	return backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := r.record(ctx, e)
		if err == nil || bus.IsPermanent(err) {
			return true, err
		}
		if r.provisioned = false; !warned && ctx.Err() == nil {
			warned = true
			r.Logger.Warn("cannot record history, and will keep trying; alerts do not depend on it, and history.keepFor: 0 turns it off", "error", err)
		}
		return false, nil
	})
}

func (r *Recorder) record(ctx context.Context, e event.Event) (err error) {
	cfg, incident := r.Config(), e.Data.Incident
	if time.Since(incident.EndedAt) > cfg.History.KeepFor {
		return nil
	}
	if !r.provisioned {
		if err := r.Bus.ProvisionHistory(ctx, cfg.History); err != nil {
			return err
		}
		r.provisioned = true
	}
	var earlier []event.Event
	if len(incident.Phases) == 0 {
		if earlier, err = r.Bus.EventsOf(ctx, incident.Cluster, incident.ID, MaxEvents); err != nil {
			return err
		}
	}
	return NewStore(r.Bus.Reader()).Append(ctx, incident.Cluster, incident.ID, Summarize(cfg, e, earlier))
}
