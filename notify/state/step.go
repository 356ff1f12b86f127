package state

import "github.com/unpend/unpend/notify/sink"

// Step is what a thread has to send next.
type Step int

// The steps, the most urgent first.
const (
	StepPost Step = iota
	StepReply
	StepEdit
	StepDetails
	StepEditDetails
	StepNone
)

// Call gives the rate limit that the step counts against. Details get only what alerts leave over.
func (s Step) Call() sink.Call {
	switch s {
	case StepEdit:
		return sink.EditCall
	case StepDetails:
		return sink.SparePostCall
	case StepEditDetails:
		return sink.SpareEditCall
	default:
		return sink.PostCall
	}
}

// IsEdit reports whether the step changes a message, and posts none.
func (s Step) IsEdit() bool { return s == StepEdit || s == StepEditDetails }

// PendingPost gives the next step that is no edit. Whether an edit is due cannot be told from the thread alone.
func (t *Thread) PendingPost(sinks sink.Set) Step {
	switch {
	case !t.OwnsMessage():
		return StepNone
	case !t.Posted:
		return StepPost
	case t.HasDetails(sinks) && !t.Details.Posted:
		return StepDetails
	case len(t.Replies) > 0:
		return StepReply
	default:
		return StepNone
	}
}
