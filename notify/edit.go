package notify

import (
	"context"
	"time"

	"github.com/unpend/unpend/notify/sink"
)

// edit may be repeated without harm, but in Slack the last one to land wins. So a thread has one in flight at most.
func (l *lane) edit(ctx context.Context, p parcel) error {
	if time.Now().Before(p.thread.EditingUntil) {
		return notBefore{p.thread.EditingUntil}
	}
	if err := l.pacer.take(stepEdit, p.post.To); err != nil {
		return err
	}
	ctx, release := linger(ctx)
	defer release()
	now := time.Now()
	until := now.Add(intentLife)
	won, err := l.takeTurn(ctx, p, func(t *thread) {
		// Shown is cleared, or an edit that is never recorded would stay if the incident went back to how it was.
		t.Shown, t.EditingUntil = "", until
	})
	if err != nil || !won {
		return err
	}

	call, cancel := context.WithDeadline(ctx, now.Add(postTimeout))
	defer cancel()
	failed := l.slack.Edit(call, p.thread.Ref, p.post)
	l.noteAnswer(p, failed)
	shown, failure := p.post.Tag.Version, sink.FailureOf(failed)
	switch {
	case failed == nil:
		l.countDelivery(p, resultOf(p.post))
	case failure == sink.Gone || failure == sink.Channel || failure == sink.Payload && p.post.Plain:
		l.suppress(cannotEdit, p.about)
		failed = nil
	case failure == sink.Unknown:
		return failed
	default:
		shown = ""
	}
	err = l.updateThread(ctx, p.address, p.id, func(_ *record, t *thread) verdict {
		if !t.EditingUntil.Equal(until) {
			return leave
		}
		t.Shown, t.EditingUntil, t.NoEdits = shown, time.Time{}, t.NoEdits || failure == sink.Gone
		return write
	})
	if failed != nil {
		return failed
	}
	return err
}
