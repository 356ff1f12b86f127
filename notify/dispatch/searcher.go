package dispatch

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
)

const (
	// searchMargin starts a search before the attempt, in case the sink's clock is behind ours.
	searchMargin = 10 * time.Minute
	// MaxSearchOutage is how long searches may fail before a duplicate is a smaller risk than more delay.
	MaxSearchOutage = 5 * time.Minute
)

// searcher finds earlier messages for one worker, and decides when to give up on a search that keeps failing.
type searcher struct {
	sinks sink.Set
	log   *slog.Logger

	failingSince time.Time
}

// find gives the request's message if the sink has it already, and nil if it has not.
func (s *searcher) find(ctx context.Context, req request) (match *sink.Found, err error) {
	search := sink.Search{
		Channel: req.post.To.Channel, Parent: req.post.Parent, Since: req.thread.PlacedAt.Add(-searchMargin),
	}
	if req.inThread() {
		search.Channel = req.thread.Ref.Channel
	}
	if req.thread.Intent != nil {
		search.Since = req.thread.Intent.First.Add(-searchMargin)
	}
	want := req.post.Tag
	err = s.search(ctx, req.post.To, search, func(found sink.Found) bool {
		if found.Tag.ID == want.ID && found.Tag.Subject == want.Subject && found.Tag.For == want.For {
			match = &found
		}
		return match == nil
	})
	if sink.FailureOf(err) == sink.Channel {
		return nil, sink.ErrCannotSearch
	}
	return match, err
}

// search is an orphan.SearchFunc. It passes on a Channel failure, so that the adopter can search elsewhere.
func (s *searcher) search(
	ctx context.Context, at route.Destination, search sink.Search, visit func(sink.Found) bool,
) error {
	searchable := s.sinks.Searcher(at)
	if searchable == nil {
		return sink.ErrCannotSearch
	}
	ctx, cancel := context.WithTimeout(ctx, sink.SearchTimeout)
	defer cancel()
	began := time.Now()
	err := searchable.Search(ctx, search, visit)
	failure := sink.FailureOf(err)
	if err == nil || failure == sink.Credentials || failure == sink.Channel {
		s.failingSince = time.Time{}
		return err
	}
	if s.failingSince.IsZero() {
		s.failingSince = began
	}
	if failure != sink.MissingScope && time.Since(s.failingSince) < MaxSearchOutage {
		// The worker must not take the search's kind of failure for the post's.
		return &sink.Error{Failure: sink.Unavailable, Err: fmt.Errorf("looking for an earlier message: %w", err)}
	}
	s.failingSince = time.Time{}
	s.log.Warn("cannot look for earlier messages, so one may be repeated; check the app's history and read scopes",
		"channel", search.Channel, "error", err)
	return sink.ErrCannotSearch
}
