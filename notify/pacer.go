package notify

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/unpend/unpend/notify/route"
)

// Slack allows a post a second in a channel, several hundred a minute in a workspace, and 50 edits a minute in all.
const (
	channelPostGap   = 1100 * time.Millisecond
	workspacePostGap = time.Minute / 240
	workspaceEditGap = time.Minute / 45
	workspaceBurst   = 5
	// channelEditGap leaves part of the edits to the other channels.
	channelEditGap = 2 * time.Second
)

// pacer keeps calls within Slack's limits. It never blocks, so a lane whose edits must wait can still post.
type pacer struct {
	mu      sync.Mutex
	budgets map[budgetKey]*budget
}

// budgetKey has no destination for the workspace's budgets.
type budgetKey struct {
	edits bool
	to    route.Destination
}

type budget struct {
	gap         time.Duration
	limiter     *rate.Limiter
	pausedUntil time.Time
}

func newPacer() *pacer { return &pacer{budgets: map[budgetKey]*budget{}} }

// budgetsFor gives the budgets that a call draws on, the widest first.
func (p *pacer) budgetsFor(s step, to route.Destination) (budgets []*budget) {
	edits := s == stepEdit
	add := func(to route.Destination, gap time.Duration, burst int) {
		key := budgetKey{edits, to}
		if p.budgets[key] == nil {
			p.budgets[key] = &budget{gap: gap, limiter: rate.NewLimiter(rate.Every(gap), burst)}
		}
		budgets = append(budgets, p.budgets[key])
	}
	switch {
	case edits:
		add(route.Destination{}, workspaceEditGap, workspaceBurst)
		add(to, channelEditGap, 1)
	case to.Channel != "":
		add(route.Destination{}, workspacePostGap, workspaceBurst)
		add(to, channelPostGap, 1)
	case to.Webhook != "":
		add(to, channelPostGap, 1)
	}
	return budgets
}

func (p *pacer) readyAt(s step, to route.Destination) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return readyAt(p.budgetsFor(s, to))
}

func readyAt(budgets []*budget) (ready time.Time) {
	now := time.Now()
	for _, b := range budgets {
		at := b.pausedUntil
		if lack := 1 - b.limiter.TokensAt(now); lack > 0 {
			at = latest(at, now.Add(time.Duration(lack*float64(b.gap))+time.Millisecond))
		}
		ready = latest(ready, at)
	}
	return ready
}

// take spends the budget for one call, or fails with notBefore if another lane was quicker.
func (p *pacer) take(s step, to route.Destination) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	budgets := p.budgetsFor(s, to)
	if ready := readyAt(budgets); ready.After(time.Now()) {
		return notBefore{ready}
	}
	for _, b := range budgets {
		b.limiter.Allow()
	}
	return nil
}

// pause honours Retry-After, which covers the method in the whole workspace, or the one webhook.
func (p *pacer) pause(s step, to route.Destination, d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if budgets := p.budgetsFor(s, to); len(budgets) > 0 {
		budgets[0].pausedUntil = latest(budgets[0].pausedUntil, time.Now().Add(d))
	}
}

// prune forgets the budgets that are as good as new, since annotations can name any number of channels.
func (p *pacer) prune() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.budgets, func(_ budgetKey, b *budget) bool {
		return b.limiter.Tokens() >= float64(b.limiter.Burst()) && b.pausedUntil.Before(time.Now())
	})
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
