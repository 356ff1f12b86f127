package alertmanager

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
)

// configPoll is how soon a reload adds or removes a server.
const configPoll = 5 * time.Second

// Pager keeps every configured server told of the incidents. No server waits for another, or for any sink.
type Pager struct {
	config func() *config.Config
	log    *slog.Logger
	posts  *prometheus.CounterVec

	mu sync.Mutex
	// alerts has those of each incident, by its record's key. It is kept with no server too, as a reload may add one.
	alerts map[string][]alert
	// changed is closed and replaced whenever alerts changes.
	changed chan struct{}
}

// NewPager does no I/O.
func NewPager(settings func() *config.Config, log *slog.Logger, registerer prometheus.Registerer) *Pager {
	return &Pager{
		config: settings, log: log, alerts: map[string][]alert{}, changed: make(chan struct{}),
		posts: promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
			Name: "unpend_alertmanager_posts_total", Help: "Requests that sent alerts to an Alertmanager, by their result.",
		}, []string{"alertmanager", "result"}),
	}
}

// Follow takes a record as it now stands. One that has gone is the zero record.
func (p *Pager) Follow(key string, r *state.Record) {
	var alerts []alert
	if r.Incident != nil {
		alerts = alertsOf(r, p.config())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.EqualFunc(p.alerts[key], alerts, alert.equal) {
		return
	}
	if p.alerts[key] = alerts; alerts == nil {
		delete(p.alerts, key)
	}
	close(p.changed)
	p.changed = make(chan struct{})
}

// Clear forgets every incident. Run must have returned.
func (p *Pager) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.alerts)
}

// current gives one alert for each set of labels, and a channel that is closed at the next change. A workload that is
// stuck again has the labels of its last incident, whose ending must not resolve the new one.
func (p *Pager) current() (map[labels]alert, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	latest := make(map[labels]alert, len(p.alerts))
	for _, alerts := range p.alerts {
		for _, a := range alerts {
			if other, seen := latest[a.Labels]; !seen || a.supersedes(other) {
				latest[a.Labels] = a
			}
		}
	}
	return latest, p.changed
}

// Run keeps a sender going for each server in the config, until ctx ends.
func (p *Pager) Run(ctx context.Context) {
	var senders sync.WaitGroup
	defer senders.Wait()
	stops := map[string]context.CancelFunc{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		addresses := p.config().Alertmanager.Addresses()
		for address, stop := range stops {
			if !slices.Contains(addresses, address) {
				stop()
				delete(stops, address)
			}
		}
		for _, address := range addresses {
			if stops[address] == nil {
				sending, stop := context.WithCancel(ctx)
				stops[address] = stop
				senders.Go(func() { newSender(p, address).run(sending) })
			}
		}
	}, configPoll)
}
