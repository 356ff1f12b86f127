package slack

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
)

// Slack allows a post a second in a channel, several hundred a minute in a workspace, and 50 edits a minute in all.
const (
	channelPostGap   = 1100 * time.Millisecond
	workspacePostGap = time.Minute / 240
	workspaceEditGap = time.Minute / 44
	// A spare call takes the last of a full burst, so it leaves the others all but one.
	workspaceBurst = 6
	// channelEditGap leaves part of the edits to the other channels.
	channelEditGap = 2 * time.Second

	pruneEvery = time.Hour
)

// pacer is the sink.Pacer that keeps posts and edits within Slack's limits.
type pacer struct {
	mu       sync.Mutex
	budgets  map[budgetKey]*budget
	prunedAt time.Time
}

// budgetKey has no destination for the workspace's budgets.
type budgetKey struct {
	call sink.Call
	to   route.Destination
}

type budget struct {
	gap         time.Duration
	limiter     *rate.Limiter
	pausedUntil time.Time
}

func newPacer() *pacer { return &pacer{budgets: map[budgetKey]*budget{}} }

// spareOf gives the call whose budgets a spare one draws on.
var spareOf = map[sink.Call]sink.Call{sink.SparePostCall: sink.PostCall, sink.SpareEditCall: sink.EditCall}

// budgetsFor gives the budgets that a call draws on, the widest first.
func (p *pacer) budgetsFor(call sink.Call, to route.Destination) (budgets []*budget) {
	if usual, isSpare := spareOf[call]; isSpare {
		call = usual
	}
	add := func(to route.Destination, gap time.Duration, burst int) {
		key := budgetKey{call, to}
		if p.budgets[key] == nil {
			p.budgets[key] = &budget{gap: gap, limiter: rate.NewLimiter(rate.Every(gap), burst)}
		}
		budgets = append(budgets, p.budgets[key])
	}
	switch {
	case call == sink.EditCall:
		add(route.Destination{}, workspaceEditGap, workspaceBurst)
		add(to, channelEditGap, 1)
	case to.IsChannel():
		add(route.Destination{}, workspacePostGap, workspaceBurst)
		add(to, channelPostGap, 1)
	case to.IsWebhook():
		add(to, channelPostGap, 1)
	}
	return budgets
}

// ReadyAt implements sink.Pacer.
func (p *pacer) ReadyAt(call sink.Call, to route.Destination) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return readyAt(call, p.budgetsFor(call, to))
}

func readyAt(call sink.Call, budgets []*budget) (ready time.Time) {
	now := time.Now()
	for _, b := range budgets {
		at, needed := b.pausedUntil, 1
		if _, isSpare := spareOf[call]; isSpare {
			needed = b.limiter.Burst()
		}
		if lack := float64(needed) - b.limiter.TokensAt(now); lack > 0 {
			at = latest(at, now.Add(time.Duration(lack*float64(b.gap))+time.Millisecond))
		}
		ready = latest(ready, at)
	}
	return ready
}

// Reserve implements sink.Pacer.
func (p *pacer) Reserve(call sink.Call, to route.Destination) (retryAt time.Time, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prune()
	budgets := p.budgetsFor(call, to)
	if ready := readyAt(call, budgets); ready.After(time.Now()) {
		return ready, false
	}
	for _, b := range budgets {
		b.limiter.Allow()
	}
	return time.Time{}, true
}

// observe honours a call's Retry-After, which covers the method in the whole workspace, or the one webhook.
func (p *pacer) observe(call sink.Call, to route.Destination, err error) {
	retryAfter, limited := retryAfterOf(err)
	if !limited {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if budgets := p.budgetsFor(call, to); len(budgets) > 0 {
		budgets[0].pausedUntil = latest(budgets[0].pausedUntil, time.Now().Add(retryAfter))
	}
}

// prune now and then forgets the budgets that are full, since annotations can name any number of channels.
func (p *pacer) prune() {
	if time.Since(p.prunedAt) < pruneEvery {
		return
	}
	p.prunedAt = time.Now()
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
