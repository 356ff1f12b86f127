package message

import (
	"fmt"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

const (
	maxNotes = 4
	maxLinks = 5
)

// Context is what a message shows beside the incident itself: routing, links and button presses.
type Context struct {
	Mentions []string
	// Notes say why the message is in this channel.
	Notes []string
	Links []Runbook
	Ack   Ack
	// ButtonValue identifies the thread when a button is pressed. If it is empty, the message has no buttons.
	ButtonValue string
	SnoozeFor   time.Duration
}

// Runbook is a link from the config. Storm records store it under these names.
type Runbook struct {
	Title string `json:"Title"`
	URL   string `json:"URL"`
}

// Ack records who acknowledged or snoozed a thread.
type Ack struct {
	AcknowledgedBy string    `json:"acknowledgedBy,omitempty"`
	AcknowledgedAt time.Time `json:"acknowledgedAt,omitzero"`
	SnoozedBy      string    `json:"snoozedBy,omitempty"`
	SnoozedUntil   time.Time `json:"snoozedUntil,omitzero"`
}

// Alert is the first message of an incident's thread, in the incident's current state.
// It does not depend on the clock, so it changes only when the incident does.
func Alert(data event.Data, c Context) Message {
	var m Message
	switch data.Incident.State {
	case event.StateResolved:
		m = Ending(data)
		m.addWasStuck(data)
		return m.WithNotes(c.Notes)
	case event.StateScheduled:
		m = startingHeadline(data)
		m.addStatus(data.Incident, c)
		m.addFixedBy("Freed by", data.Incident)
		m.addWasStuck(data)
	case event.StateStalled:
		m = stalledHeadline(data)
		m.addStatus(data.Incident, c)
		m.addWasStuck(data)
		m.addLinks(c)
		m.addFault(data)
	default:
		m = newMessage(ToneBad, nameOf(data)+" is stuck", ": "+data.Diagnosis.Summary)
		m.addStatus(data.Incident, c)
		m.addDiagnosis(data.Diagnosis, c)
	}
	m.addMentionsAndButtons(c)
	return m
}

func (m *Message) addStatus(incident event.Incident, c Context) {
	m.add(Paragraph, keep, plain(podCounts(incident)+" · since "), instant(incident.Since))
	m.addAck(c.Ack)
	*m = m.WithNotes(c.Notes)
}

func podCounts(incident event.Incident) string {
	pods := incident.Pods
	ready := fmt.Sprintf("%d of %d Ready", pods.Ready, max(pods.Wanted, pods.Ready))
	switch {
	case incident.State != event.StateStuck:
		return ready
	case pods.Ready > 0:
		return words.Count(pods.Stuck, "pod") + " stuck, " + ready
	default:
		return words.Count(pods.Stuck, "pod") + " stuck"
	}
}

func (m *Message) addAck(ack Ack) {
	if ack.AcknowledgedBy != "" {
		m.add(Paragraph, keep, plain("Acknowledged by "), person(ack.AcknowledgedBy), plain(", "), instant(ack.AcknowledgedAt))
	}
	if ack.SnoozedBy != "" {
		m.add(Paragraph, keep, plain("Snoozed by "), person(ack.SnoozedBy), plain(" until "), instant(ack.SnoozedUntil))
	}
}

// WithNotes gives the message with a line added for each note.
func (m Message) WithNotes(notes []string) Message {
	m.Blocks = slices.Clip(m.Blocks)
	for _, note := range notes {
		m.add(Paragraph, keep, plain(note))
	}
	return m
}

func (m *Message) addMentionsAndButtons(c Context) {
	m.Mentions = c.Mentions
	if c.ButtonValue == "" {
		return
	}
	if c.Ack.AcknowledgedBy == "" {
		m.Buttons = append(m.Buttons, Button{Action: Acknowledge, Label: "Acknowledge", Value: c.ButtonValue})
	}
	snooze := "Snooze for " + elapsed(c.SnoozeFor)
	m.Buttons = append(m.Buttons, Button{Action: Snooze, Label: snooze, Value: c.ButtonValue})
}

func (m *Message) addWasStuck(data event.Data) {
	why := data.Diagnosis.Summary
	// The last diagnosis may date from between the fix and the scheduler's next try.
	if data.Diagnosis.FitsNow {
		why = "behind " + data.Diagnosis.Obstacle
	}
	m.add(Paragraph, keep, bold("Was stuck: "), plain(why))
}

func (m *Message) addDiagnosis(d event.Diagnosis, c Context) {
	m.addChange(d.Change)
	m.addBlockers(d)
	m.addFixes(d)
	m.addWorkarounds(d)
	if notes := firstOf(slices.Concat(d.Notes, d.Unchecked), maxNotes); len(notes) > 0 {
		m.add(Heading, dropNote, bold("Notes"))
		for _, note := range notes {
			m.add(Bullet, dropNote, plain(note))
		}
	}
	if a := d.Autoscaler; a != nil && a.Message != "" {
		verdict := " cannot add a node: "
		if a.NodeComing {
			verdict = " promised a node, which has not come: "
		}
		m.add(Heading, dropQuote, bold(a.Name+verdict), plain(a.Message))
	}
	m.addLinks(c)
	speaker := "The scheduler says"
	if d.Cause == event.CauseQuota || d.Cause == event.CauseRejected {
		speaker = "The controller says"
	}
	m.addQuote(speaker, d.SchedulerMessage)
}

func (m *Message) addLinks(c Context) {
	var line Line
	for i, link := range firstOf(c.Links, maxLinks) {
		if i > 0 {
			line = append(line, plain(" · "))
		}
		line = append(line, Span{Text: clean(link.Title, 80), Style: Link, URL: link.URL})
	}
	if line != nil {
		m.add(Heading, dropLinks, line...)
	}
}
