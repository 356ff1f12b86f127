package state

import (
	"slices"

	"github.com/unpend/unpend/notify/route"
)

// maxHeardMentions bounds a storm's record. Mentions past it are not news.
const maxHeardMentions = 100

// Heard is all that a thread has asked of its channel. Each thing is news once, so what flaps stays quiet.
// It is zero in a thread of an earlier release, to which nothing is news.
type Heard struct {
	route.Call
	// Turned has the turns that have come after another.
	Turned []route.Turn `json:"turned,omitempty"`
}

// News is the part of a call that a thread has not made yet.
type News struct {
	Down, Turn bool
	Mentions   []string
}

// Any reports whether the news calls for a reply.
func (n News) Any() bool { return n.Down || n.Turn || len(n.Mentions) > 0 }

// NewsIn compares a call with what has been heard.
func (h *Heard) NewsIn(call route.Call) (news News) {
	if h.Turn == "" || call.Turn == "" {
		return News{}
	}
	news.Down = call.Down && !h.Down
	news.Turn = call.Turn != h.Turn && call.Turn != route.TurnElsewhere && !slices.Contains(h.Turned, call.Turn)
	for _, mention := range call.Mentions {
		if !slices.Contains(h.Mentions, mention) && len(h.Mentions) < maxHeardMentions {
			news.Mentions = append(news.Mentions, mention)
		}
	}
	return news
}

// Note records that a call has been made, and reports whether that changes anything.
func (h *Heard) Note(call route.Call) (changed bool) {
	if h.Turn == "" || call.Turn == "" {
		return false
	}
	news := h.NewsIn(call)
	changed = news.Any() || call.Turn != h.Turn
	if news.Turn {
		h.Turned = append(slices.Clip(h.Turned), call.Turn)
	}
	h.Call = route.Call{Turn: call.Turn, Down: h.Down || call.Down, Mentions: slices.Concat(h.Mentions, news.Mentions)}
	return changed
}

// Begin takes the call that the thread's first message makes, and reports whether that changes anything.
func (h *Heard) Begin(call route.Call) (changed bool) {
	changed = h.Turn != call.Turn || h.Down != call.Down || !slices.Equal(h.Mentions, call.Mentions)
	*h = Heard{Call: call}
	return changed
}
