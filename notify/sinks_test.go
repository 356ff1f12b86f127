package notify

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/telemetry"
)

// postOnly is the least that a sink can be. It keeps the calls and the headlines that arrive.
type postOnly struct {
	mu    sync.Mutex
	calls int
	lines []string
	// fail, if set, is the answer to each post.
	fail error
}

func (s *postOnly) Post(_ context.Context, post sink.Post) (sink.Receipt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	if s.fail == nil {
		s.lines = append(s.lines, "post: "+post.Message.Headline.String())
	}
	return sink.Receipt{}, s.fail
}

func (s *postOnly) seen() (calls int, transcript string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls, strings.Join(s.lines, "\n")
}

type postAndEdit struct{ postOnly }

func (s *postAndEdit) Post(ctx context.Context, post sink.Post) (sink.Receipt, error) {
	_, err := s.postOnly.Post(ctx, post)
	return sink.Receipt{Ref: sink.Ref{Timestamp: post.Tag.ID}}, err
}

func (s *postAndEdit) Edit(_ context.Context, _ sink.Ref, post sink.Post) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, "edit: "+post.Message.Headline.String())
	return nil
}

func (h *harness) sendAllTo(s sink.Sink) {
	h.sinks = sink.Set{{Name: "other", Serves: func(route.Destination) bool { return true }, Sink: s}}
	h.restart()
}

func TestASinkIsAskedForItsAbilities(t *testing.T) {
	story := func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		web.schedule()
		h.pass(settled)
		web.recover()
		h.pass(settled)
	}
	timeline(t, "one that can only post gets no edits, though its destination is a channel", func(h *harness) {
		s := &postOnly{}
		h.sendAllTo(s)
		story(h)
		_, transcript := s.seen()
		h.wantText(transcript, "is stuck", "is Ready", "!is starting")
		h.wantMetric(2, "unpend_deliveries_total", "other", "sent")
		h.wantSuppressed(1, telemetry.CannotEdit)
	})
	timeline(t, "one that can edit gets edits, though it is not Slack", func(h *harness) {
		s := &postAndEdit{}
		h.sendAllTo(s)
		story(h)
		_, transcript := s.seen()
		h.wantText(transcript, "edit: ", "is starting")
		h.wantMetric(2, "unpend_deliveries_total", "other", "edit", "sent")
		h.heads("platform", 0)
	})
	timeline(t, "one that reports a rate limit and has no pacer is retried with a back-off", func(h *harness) {
		s := &postOnly{fail: &sink.Error{Failure: sink.RateLimited, Err: errors.New("slow down")}}
		h.sendAllTo(s)
		h.stuck("web").open()
		h.pass(5 * time.Minute)
		// The gaps are 2, 4, 8, 16 and 32 seconds, and then a minute.
		if calls, _ := s.seen(); calls != 9 {
			h.Errorf("%d calls in five minutes, want 9", calls)
		}
	})
}
