// Package notify tells people about the incidents that it hears of on NATS.
//
// This package records each event and each button press, and wires up the packages that do the rest:
//
//   - state stores the records, and indexes them by destination
//   - route chooses an incident's destinations
//   - group decides which incidents share a message
//   - dispatch sends what the records leave pending, once and in order
//   - orphan adopts or closes the messages of a store that was lost
//   - alertmanager fires the open incidents there, whatever the sinks do
//   - sink is what a service must implement to be sent messages
package notify

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/alertmanager"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/dispatch"
	"github.com/unpend/unpend/notify/orphan"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

// consumerName is the durable consumer that all notifiers on one NATS share.
const consumerName = "notifier"

// Options are a Notifier's parts. Bus, Config and Sinks are required.
type Options struct {
	Bus *bus.Bus
	// Config gives the current settings. It is called often, so a change of routes needs no restart.
	Config     func() *config.Config
	Sinks      sink.Set
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Notifier turns incident events into messages.
type Notifier struct {
	config    func() *config.Config
	log       *slog.Logger
	stream    stream
	sinks     sink.Set
	telemetry *telemetry.Recorder
	lag       *lag

	store      *state.Store
	intake     *intake
	responder  *responder
	dispatcher *dispatch.Dispatcher
	pager      *alertmanager.Pager
	// closer is copied for each Run, so that each starts with a new search.
	closer orphan.Closer
}

// stream is the part of bus.Bus that connects the notifier to the watchers.
type stream interface {
	Consume(ctx context.Context, name string, handler bus.Handler) error
	OldestUnhandled(ctx context.Context, name string) (time.Time, error)
	orphan.Watchers
}

// New does no I/O.
func New(options Options) *Notifier {
	return newNotifier(options, bus.NewRecords[state.Record](options.Bus.Notifications(), state.Format), options.Bus)
}

func newNotifier(options Options, bucket state.Bucket, events stream) *Notifier {
	cfg, sinks, log := options.Config, options.Sinks, cmp.Or(options.Logger, slog.Default())
	index, lag, locks := state.NewIndex(), &lag{}, &orphan.Locks{}
	queueAge := func() time.Duration { return max(index.QueueAge(), lag.age()) }
	recorder := telemetry.New(options.Registerer, log, sinks, queueAge)
	composer := &dispatch.Composer{Config: cfg, Index: index, Sinks: sinks}
	pager := alertmanager.NewPager(cfg, log, options.Registerer)
	store := state.NewStore(bucket, index, composer.PendingStep, recorder, pager.Follow)
	return &Notifier{
		config: cfg, log: log, stream: events, sinks: sinks, telemetry: recorder, lag: lag, store: store, pager: pager,
		intake:    &intake{config: cfg, store: store, replies: replier{cfg, sinks}, telemetry: recorder, log: log},
		responder: &responder{config: cfg, store: store, log: log},
		dispatcher: &dispatch.Dispatcher{
			Config: cfg, Store: store, Composer: composer, Sinks: sinks, Locks: locks, Telemetry: recorder, Log: log,
		},
		closer: orphan.Closer{
			Config: cfg, Store: store, Sinks: sinks, Watchers: events, Lag: lag.age, Locks: locks,
			Telemetry: recorder, Log: log,
		},
	}
}

// Run delivers until ctx ends, and then returns nil. It outlasts outages of NATS and of the sinks, and fails only
// on what a person must repair in the store. It may be called again once it has returned.
func (n *Notifier) Run(ctx context.Context) error {
	var parts sync.WaitGroup
	defer n.pager.Clear()
	defer n.store.Index().Clear()
	defer parts.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	// This starts first, so that a load that never ends shows in the queue's age too.
	parts.Go(func() { n.lag.watch(ctx, n.stream) })
	n.intake.startedAt = time.Now()
	sweeper, closer := state.Sweeper{Store: n.store, Log: n.log}, n.closer
	if err := sweeper.Load(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	fallback := route.Default(n.config())
	n.log.Info("sending alerts", "default", fallback.Destination.String(), "why", fallback.Reason)

	parts.Go(func() { n.dispatcher.Run(ctx) })
	parts.Go(func() { n.pager.Run(ctx) })
	parts.Go(func() { sweeper.Run(ctx) })
	parts.Go(func() { closer.Run(ctx) })
	for _, receiver := range n.sinks {
		if runner, ok := receiver.Sink.(sink.Runner); ok {
			parts.Go(func() { runner.Run(ctx, n.responder) })
		}
	}
	return n.stream.Consume(ctx, consumerName, bus.Handler{Handle: n.intake.receive, SetAside: n.telemetry.EventSetAside})
}
