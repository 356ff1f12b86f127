package sink

import (
	"time"

	"github.com/unpend/unpend/notify/route"
)

// Receiver is a sink with the destinations that it serves.
type Receiver struct {
	// Name is the value of the metrics' sink label.
	Name   string
	Serves func(route.Destination) bool
	Sink   Sink
}

// Set holds a receiver for every destination that routing can choose.
type Set []Receiver

// For gives the first receiver that serves the destination. Having none is a mistake in the wiring.
func (s Set) For(to route.Destination) Receiver {
	for _, receiver := range s {
		if receiver.Serves(to) {
			return receiver
		}
	}
	panic("no sink serves " + to.String())
}

// Editor gives nil if the destination's sink cannot edit.
func (s Set) Editor(to route.Destination) Editor {
	editor, _ := s.For(to).Sink.(Editor)
	return editor
}

// Searcher gives nil if the destination's sink cannot search.
func (s Set) Searcher(to route.Destination) Searcher {
	searcher, _ := s.For(to).Sink.(Searcher)
	return searcher
}

// Link gives the address of a message, or nothing if it has none.
func (s Set) Link(to route.Destination, ref Ref) string {
	if linker, ok := s.For(to).Sink.(Linker); ok && ref != (Ref{}) {
		return linker.Link(ref)
	}
	return ""
}

// HasButtons reports whether a press on a button at the destination would reach us.
func (s Set) HasButtons(to route.Destination) bool {
	interactive, ok := s.For(to).Sink.(Interactive)
	return ok && interactive.HasButtons()
}

// Pacer gives the destination's rate limits. A sink that declares none is always ready.
func (s Set) Pacer(to route.Destination) Pacer {
	if pacer, ok := s.For(to).Sink.(Pacer); ok {
		return pacer
	}
	return unlimited{}
}

type unlimited struct{}

func (unlimited) ReadyAt(Call, route.Destination) time.Time         { return time.Time{} }
func (unlimited) Reserve(Call, route.Destination) (time.Time, bool) { return time.Time{}, true }
