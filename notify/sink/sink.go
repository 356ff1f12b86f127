// Package sink is the contract between the notifier and the services that it writes to.
//
// A sink needs only Post. Each other interface here is an optional ability, which the notifier uses if the sink has it.
package sink

import (
	"context"
	"time"

	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
)

// The deadlines that the notifier puts on its calls.
const (
	// CallTimeout is for one post or edit.
	CallTimeout = 10 * time.Second
	// SearchTimeout is for all the pages of one search.
	SearchTimeout = 3 * time.Minute
)

// Sink makes one attempt to post. Its errors, and those of its optional abilities, are of type *Error.
type Sink interface {
	Post(ctx context.Context, post Post) (Receipt, error)
}

// Editor is a sink that can replace a message's content and tag. Its alerts are kept current, have their
// Details in a reply, and can have buttons.
type Editor interface {
	Edit(ctx context.Context, ref Ref, post Post) error
}

// Searcher is a sink that can find its own messages. Without that, a post whose answer is lost may be repeated.
type Searcher interface {
	// Search shows each tagged message to visit, until that returns false. A channel is read newest first.
	Search(ctx context.Context, search Search, visit func(Found) bool) error
}

// Linker is a sink whose messages have addresses.
type Linker interface {
	Link(ref Ref) string
}

// Lister is a sink that knows every channel it may have posted to, so that a lost store's messages can be closed.
type Lister interface {
	// Enabled reports whether the config has credentials for the sink.
	Enabled() bool
	Channels(ctx context.Context) ([]string, error)
}

// Pacer is a sink with rate limits. It never blocks, so the notifier can post while its edits have to wait.
type Pacer interface {
	// ReadyAt gives the earliest time for the call. It is in the past if the call can be made now.
	ReadyAt(call Call, to route.Destination) time.Time
	// Reserve spends the budget for one call. If there is none, it gives the time to try again.
	Reserve(call Call, to route.Destination) (retryAt time.Time, ok bool)
}

// Call is a kind of request with its own rate limit.
type Call int

// The calls. A reply is a post.
const (
	PostCall Call = iota
	EditCall
	// SparePostCall and SpareEditCall count against the same limits, and are made only while nothing else draws on them.
	SparePostCall
	SpareEditCall
)

// Post is a message on its way.
type Post struct {
	To route.Destination
	// Parent is the timestamp of the message to reply to, if any.
	Parent  string
	Message message.Message
	Tag     Tag
	// Plain asks for text alone, because the full layout was refused.
	Plain bool
}

// Ref names a posted message. It is zero for a sink that cannot return to its messages.
type Ref struct {
	Channel   string `json:"channel,omitempty"`
	Timestamp string `json:"ts,omitempty"`
}

// Receipt says where a post landed.
type Receipt struct {
	Ref Ref
	// Unthreaded means that a reply landed in the channel, because its parent is gone.
	Unthreaded bool
}

// Search asks for tagged messages in a channel or, with Parent, in a thread.
type Search struct {
	Channel string
	Parent  string
	Since   time.Time
	// Exhaustive reads every page back to Since, however busy the channel. Otherwise only the first few are read.
	Exhaustive bool
}

// Found is one of our own messages.
type Found struct {
	Receipt
	Tag      Tag
	PostedAt time.Time
	// Headline is the message's first line as literal text, without its emoji and mentions.
	Headline string
}
