package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/notify/telemetry"
)

const (
	// showsWithin is how long after an unclear answer a post may still appear in the channel.
	showsWithin = 5 * time.Second
	// stopGrace lets a call in flight finish and be recorded when the process stops.
	stopGrace = 3 * time.Second

	// A post that cannot be searched for is repeated at once only this often. After that each gap doubles: the post
	// may be arriving every time, but giving up would lose it if it never has.
	promptRepeats  = 2
	firstRepeatGap = time.Minute
	maxRepeatGap   = time.Hour
)

// sender carries out one worker's jobs. It stores each attempt before it calls the sink, and the result afterwards.
type sender struct {
	config    func() *config.Config
	store     *state.Store
	composer  *Composer
	sinks     sink.Set
	searcher  *searcher
	telemetry *telemetry.Recorder
	log       *slog.Logger

	// deliveredAt is when a post was last answered with success.
	deliveredAt time.Time
}

// deliver does the job, if the record still calls for it.
func (s *sender) deliver(ctx context.Context, j job, plain bool) error {
	r, err := s.store.Read(ctx, j.Key)
	if err != nil || j.Thread >= len(r.Threads) || s.store.PendingStep(j.Address, &r) != j.step {
		return err
	}
	req := s.composer.request(j, &r)
	req.post.Plain = plain
	switch {
	case j.step.IsEdit():
		return s.edit(ctx, req)
	case req.thread.Intent != nil || req.thread.Adopted:
		return s.postUnlessFound(ctx, req)
	default:
		return s.post(ctx, req, 0)
	}
}

// postUnlessFound is for a message that an earlier attempt, or a lost store, may have posted already.
func (s *sender) postUnlessFound(ctx context.Context, req request) error {
	earlier, began := req.thread.Intent, time.Now()
	found, err := s.searcher.find(ctx, req)
	cannotSearch := errors.Is(err, sink.ErrCannotSearch)
	switch {
	case err != nil && !cannotSearch:
		return err
	case found != nil:
		req.post.Tag = found.Tag
		return s.recordSuccess(ctx, req, found.Receipt, telemetry.Found)
	case earlier == nil:
		return s.post(ctx, req, 0)
	case began.Before(earlier.Until):
		return notBefore{earlier.Until}
	case !cannotSearch:
		return s.post(ctx, req, 0)
	case began.Before(nextRepeat(earlier)) && s.deliveredAt.Before(earlier.Until):
		// Check again soon: a search that works, or another post that arrives, shows that an outage has ended.
		soon := time.Now().Add(jobBackoff.Cap)
		return notBefore{slices.MinFunc([]time.Time{nextRepeat(earlier), soon}, time.Time.Compare)}
	default:
		return s.post(ctx, req, earlier.Repeats+1)
	}
}

// nextRepeat is computed from the stored count, so the gaps keep growing across restarts.
func nextRepeat(i *state.Intent) time.Time {
	if i.Repeats < promptRepeats {
		return i.Until
	}
	return i.Until.Add(min(firstRepeatGap<<min(i.Repeats-promptRepeats, 10), maxRepeatGap))
}

// post writes the intent, and calls the sink only if that write won. repeats goes into the intent.
func (s *sender) post(ctx context.Context, req request, repeats int) error {
	if err := s.reserve(req); err != nil {
		return err
	}
	ctx, release := withGrace(ctx)
	defer release()
	now := time.Now()
	won, err := s.claimAttempt(ctx, req, func(t *state.Thread) {
		t.Intent = &state.Intent{First: now, Until: now.Add(state.InFlightFor), Repeats: repeats}
		if earlier := req.thread.Intent; earlier != nil {
			t.Intent.First = earlier.First
		}
	})
	if !won {
		return err
	}

	post := req.post
	if req.inThread() {
		// The head's channel may have been renamed since.
		post.To.Channel = req.thread.Ref.Channel
	}
	// The deadline counts from before the intent was written, so a paused process cannot post on an expired intent.
	call, cancel := context.WithDeadline(ctx, now.Add(sink.CallTimeout))
	defer cancel()
	receipt, err := s.sinks.For(req.post.To).Sink.Post(call, post)
	if err != nil {
		s.telemetry.Failed(req.post.To, req.kind)
		return s.recordFailure(ctx, req, err, call.Err() == nil)
	}
	s.deliveredAt = time.Now()
	return s.recordSuccess(ctx, req, receipt, resultOf(post))
}

// edit may be repeated without harm, but the last one to arrive wins. So a thread has at most one in flight.
func (s *sender) edit(ctx context.Context, req request) error {
	if time.Now().Before(req.thread.EditingUntil) {
		return notBefore{req.thread.EditingUntil}
	}
	if err := s.reserve(req); err != nil {
		return err
	}
	ctx, release := withGrace(ctx)
	defer release()
	now := time.Now()
	until := now.Add(state.InFlightFor)
	won, err := s.claimAttempt(ctx, req, func(t *state.Thread) {
		// Shown is cleared, or an edit that is never recorded would stay if the incident went back to how it was.
		*req.shown(t), t.EditingUntil = "", until
	})
	if !won {
		return err
	}

	call, cancel := context.WithDeadline(ctx, now.Add(sink.CallTimeout))
	defer cancel()
	ref := req.thread.Ref
	if req.step == state.StepEditDetails {
		ref = req.thread.Details.Ref
	}
	failed := s.sinks.Editor(req.post.To).Edit(call, ref, req.post)
	if failed != nil {
		s.telemetry.Failed(req.post.To, req.kind)
	}
	shown, failure := req.post.Tag.Version, sink.FailureOf(failed)
	switch {
	case failed == nil:
		s.telemetry.Delivered(req.post.To, req.kind, req.subject, resultOf(req.post))
	case failure == sink.Gone || failure == sink.Channel || failure == sink.Payload && req.post.Plain:
		// Trying again would not help, so this version counts as shown.
		s.telemetry.Suppressed(telemetry.CannotEdit, req.subject)
		failed = nil
	case failure == sink.Unknown:
		return failed
	default:
		shown = ""
	}
	_, err = s.store.UpdateThread(ctx, req.Address, req.id, func(_ *state.Record, t *state.Thread) state.Action {
		if !t.EditingUntil.Equal(until) {
			return state.Leave
		}
		*req.shown(t), t.EditingUntil = shown, time.Time{}
		if failure == sink.Gone && req.step == state.StepEditDetails {
			t.Details.Ref = sink.Ref{}
		} else if failure == sink.Gone {
			t.NoEdits = true
		}
		return state.Write
	})
	if failed != nil {
		return failed
	}
	return err
}

// shown gives where the thread keeps the version of the message that an edit is for.
func (req request) shown(t *state.Thread) *string {
	if req.step == state.StepEditDetails {
		return &t.Details.Shown
	}
	return &t.Shown
}

// reserve fails with notBefore if another worker has just used up a shared rate limit.
func (s *sender) reserve(req request) error {
	if retryAt, ok := s.sinks.Pacer(req.post.To).Reserve(req.step.Call(), req.post.To); !ok {
		return notBefore{retryAt}
	}
	return nil
}

// claimAttempt stores mark's change and reports true, unless another notifier has acted on the thread since the
// request was composed. Only the notifier that wins may call the sink.
func (s *sender) claimAttempt(ctx context.Context, req request, mark func(*state.Thread)) (won bool, err error) {
	return s.store.UpdateThread(ctx, req.Address, req.id, func(_ *state.Record, t *state.Thread) state.Action {
		if t.Turn != req.thread.Turn {
			return state.Leave
		}
		t.Turn++
		mark(t)
		return state.Write
	})
}

// recordSuccess stores that the post has arrived. It keeps trying, because some sinks cannot be asked afterwards.
func (s *sender) recordSuccess(ctx context.Context, req request, receipt sink.Receipt, result telemetry.Result) error {
	s.telemetry.Delivered(req.post.To, req.kind, req.subject, result)
	if !req.stuckSince.IsZero() {
		s.telemetry.Alerted(time.Since(req.stuckSince))
	}
	arrived := func(_ *state.Record, t *state.Thread) state.Action {
		switch {
		case t.SendsTo() != req.post.To:
			return state.Leave
		case req.step == state.StepPost && !t.Posted:
			t.Posted, t.Ref, t.Shown = true, receipt.Ref, req.post.Tag.Version
		case req.step == state.StepDetails && !t.Details.Posted:
			t.Details = state.Details{Posted: true, Ref: receipt.Ref, Shown: req.post.Tag.Version}
			t.NoThread = t.NoThread || receipt.Unthreaded
		case req.step == state.StepReply && len(t.Replies) > 0 && t.Replies[0].ID == req.post.Tag.ID:
			t.Replies, t.NoThread = t.Replies[1:], t.NoThread || receipt.Unthreaded
		default:
			return state.Leave
		}
		t.Intent = nil
		t.Turn++
		return state.Write
	}
	var err error
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (done bool, _ error) {
		_, err = s.store.UpdateThread(ctx, req.Address, req.id, arrived)
		return err == nil || errors.Is(err, state.ErrStale), nil
	})
	return err
}

// recordFailure stores what a failed post means for the next try. It returns nil if that try goes elsewhere, and so
// need not wait. answered is false if the call timed out.
func (s *sender) recordFailure(ctx context.Context, req request, failed error, answered bool) error {
	failure, fallback := sink.FailureOf(failed), route.Default(s.config()).Destination
	fallsBack := failure == sink.Channel && fallback != req.post.To
	leavesThread := failure == sink.Gone && req.post.Parent != ""
	_, err := s.store.UpdateThread(ctx, req.Address, req.id, func(_ *state.Record, t *state.Thread) state.Action {
		if t.Turn != req.thread.Turn+1 {
			return state.Leave
		}
		t.Turn++
		switch {
		case failure == sink.Unknown && answered:
			t.Intent.Until = time.Now().Add(showsWithin)
		case failure == sink.Unknown:
		case req.step == state.StepDetails && failure == sink.Payload && req.post.Plain:
			// The replies must not wait behind Details that will never be taken.
			t.Intent, t.Details.Posted = nil, true
		case fallsBack:
			t.Redirect(&state.Fallback{To: fallback, Why: sink.Explain(failed)})
		case failure == sink.Channel && t.Fallback != nil && !t.Posted:
			// Both destinations are broken, and either may be fixed first. So they take turns.
			t.Redirect(nil)
		default:
			// This attempt certainly did not arrive, so its intent is taken back.
			t.Intent, t.NoThread = req.thread.Intent, t.NoThread || leavesThread
		}
		return state.Write
	})
	if err != nil || !fallsBack && !leavesThread {
		// An intent that could not be taken back only costs a search.
		return failed
	}
	s.telemetry.Rerouted(failure)
	if fallsBack {
		s.log.Warn("sending an alert to the default destination instead of its own", "about", req.subject,
			"meantFor", req.post.To.String(), "default", fallback.String(), "why", sink.Explain(failed))
	}
	return nil
}

func resultOf(post sink.Post) telemetry.Result {
	if post.Plain {
		return telemetry.SentAsText
	}
	return telemetry.Sent
}

// withGrace gives a context that ends stopGrace after ctx does.
func withGrace(ctx context.Context) (_ context.Context, release func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
