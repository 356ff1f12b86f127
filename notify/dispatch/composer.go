package dispatch

import (
	"fmt"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/group"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
)

// Composer works out from a record what its threads should show, and so what is left to send. It does no I/O.
type Composer struct {
	Config func() *config.Config
	// Index has the storms' members.
	Index *state.Index
	Sinks sink.Set
}

// request is one post or edit, with a copy of its thread from when it was composed.
type request struct {
	job
	id, subject string
	kind        state.Kind
	thread      state.Thread
	post        sink.Post
	// stuckSince is set for the post of a head.
	stuckSince time.Time
}

// PendingStep is a state.PendingStepFunc. It words the messages only when the answer depends on that.
func (c *Composer) PendingStep(at state.Address, r *state.Record) state.Step {
	t := &r.Threads[at.Thread]
	if r.Finished || !t.OwnsMessage() {
		return state.StepNone
	}
	// An upgrade alone edits no alert.
	asFound := t.Layout == state.LayoutAsFound && t.Shown != "" && r.Incident != nil && r.Incident.Incident.State == event.StateStuck
	if step := t.PendingPost(c.Sinks); step != state.StepNone || !t.Editable(c.Sinks) || asFound {
		return step
	}
	switch head, details := c.compose(at, r); {
	case t.Shown != head.Tag.Version:
		return state.StepEdit
	case t.HasDetails(c.Sinks) && t.Details.Shown != details.Tag.Version:
		return state.StepEditDetails
	default:
		return state.StepNone
	}
}

func (c *Composer) request(j job, r *state.Record) request {
	t := r.Threads[j.Thread]
	head, details := c.compose(j.Address, r)
	req := request{job: j, id: r.ID(), subject: r.Subject(), thread: t, post: head}
	switch {
	case j.step == state.StepEdit:
		req.kind = state.KindEdit
	case j.step == state.StepEditDetails:
		req.kind, req.post = state.KindEdit, details
	case j.step == state.StepDetails:
		req.kind, req.post = state.KindDetails, details
	case j.step == state.StepReply:
		next := t.Replies[0]
		req.kind, req.post.Message, req.post.Tag = next.Kind, next.Message, head.Tag.ForReply(next.ID)
	case r.Storm != nil:
		req.kind, req.stuckSince = state.KindStorm, group.View(r, c.Index.At(t.Destination)).Since()
	default:
		req.kind, req.stuckSince = state.KindAlert, r.Incident.Incident.Since
	}
	if req.inThread() && !t.NoThread {
		req.post.Parent = t.Ref.Timestamp
	}
	return req
}

// inThread reports whether the request is a post under the head.
func (req request) inThread() bool {
	return req.step == state.StepReply || req.step == state.StepDetails
}

// compose gives a thread's first message and its Details, as they should read now.
func (c *Composer) compose(at state.Address, r *state.Record) (head, details sink.Post) {
	cfg, t := c.Config(), &r.Threads[at.Thread]
	tag := sink.Tag{
		ID: r.ID(), Subject: r.Subject(), For: state.DestinationID(t.Destination), Store: r.StoreID, Open: !r.Ended(),
		Installation: state.InstallationID(cfg, r.Storm != nil), HasDetails: t.HasDetails(c.Sinks),
	}
	tag.Cluster, tag.ClusterID = r.Cluster()
	if r.Incident != nil {
		tag.Cause = string(r.Incident.Diagnosis.Cause)
	}
	alert := c.word(at, r)
	head = sink.Post{To: t.SendsTo(), Message: alert.Brief, Tag: tag}
	details = sink.Post{To: t.SendsTo(), Message: alert.Details, Tag: tag.ForReply(state.DetailsID)}
	if !tag.HasDetails {
		head.Message = alert.Whole()
	}
	head.Tag.Version, details.Tag.Version = state.Version(head.Message, tag.Open), state.Version(details.Message, true)
	return head, details
}

func (c *Composer) word(at state.Address, r *state.Record) message.Alert {
	cfg, t := c.Config(), &r.Threads[at.Thread]
	extras := message.Context{Notes: notesOf(t), Ack: t.Ack, SnoozeFor: cfg.Slack.SnoozeFor}
	extras.Earlier = message.Earlier{EndedAt: t.Earlier.EndedAt, URL: c.Sinks.Link(t.SendsTo(), t.Earlier.Ref)}
	if c.Sinks.HasButtons(t.SendsTo()) && t.Editable(c.Sinks) {
		extras.ButtonValue = at.String()
	}
	switch {
	case r.Storm == nil:
		extras.Mentions, extras.Links = t.MentionsAt(r.Incident.Severity()), route.Links(cfg, *r.Incident)
		extras.WithAdmins, extras.ForAdmins = t.WithAdmins(), t.ForAdmins()
		return message.Incident(*r.Incident, extras)
	case r.Storm.Final != nil:
		return message.Alert{Brief: r.Storm.Final.WithNotes(extras.Notes), Details: r.Storm.FinalDetails}
	default:
		entries := c.Index.At(t.Destination)
		extras.Links, extras.Mentions = r.Storm.Links, group.Mentions(r.Storm, entries)
		return group.View(r, entries).Alert(extras)
	}
}

// notesOf says what is unusual about where the thread was sent.
func notesOf(t *state.Thread) []string {
	notes := slices.Clone(t.Notes)
	if t.AdminCopy && t.Layout != state.LayoutDivided {
		notes = append(notes, "This is a copy for the cluster's admins: the team cannot fix it alone.")
	}
	if t.Fallback != nil {
		notes = append(notes, fmt.Sprintf("This was meant for %s, but %s.", t.Destination, t.Fallback.Why))
	}
	return notes
}
