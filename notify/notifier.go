// Package notify tells people about the incidents that it hears of on NATS.
//
// An event is only ever recorded, in the incident's record. What is left to send follows from the records alone,
// so a restart picks up where the last process stopped. The board is their index in memory, and each destination
// has a lane: a goroutine that gathers its alerts into storms and works through what they owe.
package notify

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/slack"
	"github.com/unpend/unpend/notify/terminal"
)

// consumerName is the durable consumer that all notifiers on one NATS share.
const consumerName = "notifier"

// Options are a Notifier's parts. Bus and Config are required.
type Options struct {
	Bus *bus.Bus
	// Config gives the current settings, and is called often. Credentials and routes take effect without a restart.
	Config func() *config.Config
	// Terminal gets the alerts that have no place in Slack. The default is standard output.
	Terminal   io.Writer
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Notifier turns incident events into messages.
type Notifier struct {
	config   func() *config.Config
	log      *slog.Logger
	consume  consumeFunc
	slack    *slack.Client
	terminal sink.Sink
	metrics  *metrics
	pacer    *pacer
	board    *board

	records store
	// storeMu makes each read or write of a record one step with indexing it, so the board never goes back in time.
	storeMu sync.Mutex
	// ownRevision is the bucket's revision if nobody else has written since the last sweep. storeMu guards it.
	ownRevision uint64
	sweepNow    chan struct{}
}

type consumeFunc func(ctx context.Context, name string, handle func(context.Context, event.Event) error) error

// New does no I/O.
func New(options Options) *Notifier {
	return newNotifier(options, bus.NewRecords[record](options.Bus.Notifications(), recordFormat), options.Bus.Consume, nil)
}

func newNotifier(options Options, records store, consume consumeFunc, transport http.RoundTripper) *Notifier {
	if options.Terminal == nil {
		options.Terminal = os.Stdout
	}
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	board := newBoard()
	return &Notifier{
		config: options.Config, log: options.Logger, consume: consume, records: records,
		slack: slack.New(options.Config, transport), terminal: terminal.New(options.Terminal),
		metrics: newMetrics(options.Registerer, board), pacer: newPacer(), board: board,
		sweepNow: make(chan struct{}, 1),
	}
}

// Run delivers until ctx ends, and then returns nil. It outlasts outages of NATS and Slack, and fails only
// on what a person must mend in the store. It may be called again once it has returned.
func (n *Notifier) Run(ctx context.Context) error {
	var workers sync.WaitGroup
	defer n.board.clear()
	defer workers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	if err := n.load(ctx); err != nil || ctx.Err() != nil {
		return err
	}
	fallback := route.Default(n.config())
	n.log.Info("sending alerts", "default", fallback.Destination.String(), "why", fallback.Reason)

	workers.Go(func() { n.runLanes(ctx) })
	workers.Go(func() { n.keepSweeping(ctx) })
	workers.Go(func() { n.watchForRivals(ctx) })
	workers.Go(func() { n.watchToken(ctx) })
	workers.Go(func() { n.listen(ctx) })
	return n.consume(ctx, consumerName, n.receive)
}

func (n *Notifier) sinkFor(to route.Destination) sink.Sink {
	if to == (route.Destination{}) {
		return n.terminal
	}
	return n.slack
}
