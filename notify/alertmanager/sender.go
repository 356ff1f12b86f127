package alertmanager

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/config"
)

const (
	// resendEvery is how soon a server that has restarted, and so has no alerts, gets them again.
	resendEvery = time.Minute
	// batchDelay lets changes that come together be sent together.
	batchDelay = 200 * time.Millisecond
	batchSize  = 64
)

var retryBackoff = wait.Backoff{Duration: time.Second, Factor: 2, Cap: 15 * time.Second, Steps: math.MaxInt}

// sender tells one server. A crash may lose its state without harm.
type sender struct {
	pager *Pager
	// name is the address without its login.
	address, name string
	// sent is what the server has accepted since sentAllAt.
	sent      map[labels]alert
	sentAllAt time.Time
}

func newSender(p *Pager, address string) *sender {
	s := &sender{pager: p, address: address, name: config.WithoutLogin(address), sent: map[labels]alert{}}
	// A series that starts at zero lets rate() see its first increase.
	p.posts.WithLabelValues(s.name, "sent")
	p.posts.WithLabelValues(s.name, "failed")
	return s
}

func (s *sender) run(ctx context.Context) {
	backoff, failing := retryBackoff, false
	for ctx.Err() == nil {
		alerts, changed := s.pager.current()
		err := s.send(ctx, s.due(alerts))
		switch {
		case ctx.Err() != nil:
		case err != nil:
			if !failing {
				s.pager.log.Warn("cannot send alerts to Alertmanager; trying again", "alertmanager", s.name, "error", err)
			}
			pause(ctx, backoff.Step(), nil)
		default:
			if failing {
				s.pager.log.Info("Alertmanager takes alerts again", "alertmanager", s.name)
			}
			backoff = retryBackoff
			pause(ctx, time.Until(s.sentAllAt.Add(resendEvery)), changed)
			pause(ctx, batchDelay, nil)
		}
		failing = err != nil
	}
}

// due gives the alerts that have changed, and once in resendEvery all that fire.
func (s *sender) due(alerts map[labels]alert) (due []alert) {
	resend := time.Since(s.sentAllAt) >= resendEvery
	if resend {
		s.sentAllAt = time.Now()
	}
	maps.DeleteFunc(s.sent, func(key labels, sent alert) bool { return !sent.equal(alerts[key]) || resend && sent.firing() })
	for key, a := range alerts {
		if _, sent := s.sent[key]; !sent {
			due = append(due, a)
		}
	}
	return due
}

func (s *sender) send(ctx context.Context, due []alert) error {
	if len(due) == 0 {
		return nil
	}
	client, err := newClient(s.pager.config().Alertmanager, s.address)
	if err != nil {
		s.pager.posts.WithLabelValues(s.name, "failed").Inc()
		return err
	}
	defer client.close()
	for batch := range slices.Chunk(due, batchSize) {
		var timed []alert
		for _, a := range batch {
			timed = append(timed, a.at(time.Now()))
		}
		if err := client.post(ctx, timed); err != nil {
			s.pager.posts.WithLabelValues(s.name, "failed").Inc()
			return err
		}
		s.pager.posts.WithLabelValues(s.name, "sent").Inc()
		for _, a := range batch {
			s.sent[a.Labels] = a
		}
	}
	return nil
}

// pause returns after d, or sooner if ctx ends or wake is closed.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}
