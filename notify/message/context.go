package message

import "time"

// Context is what a message shows beside the incident itself: routing, links and button presses.
type Context struct {
	Mentions []string
	// Notes say why the message is in this channel.
	Notes []string
	Links []Runbook
	// WithAdmins is the channel in which the admins have been told, if that is another. ForAdmins means that it is this one.
	WithAdmins string
	ForAdmins  bool
	Earlier    Earlier
	Ack        Ack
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

// Earlier is the workload's last alert, if it is stuck again soon after.
type Earlier struct {
	EndedAt time.Time
	// URL is empty for a sink whose messages have none.
	URL string
}

// responsible gives whom to mention: the person who acknowledged the incident, or else the team.
func (c Context) responsible() []string {
	if c.Ack.AcknowledgedBy != "" {
		return []string{c.Ack.AcknowledgedBy}
	}
	return c.Mentions
}

// addTo gives the first message of a thread its mentions and buttons.
func (c Context) addTo(m *Message) {
	m.Mentions = c.Mentions
	if c.ButtonValue == "" {
		return
	}
	if c.Ack.AcknowledgedBy == "" {
		m.Buttons = append(m.Buttons, Button{Action: Acknowledge, Label: "Acknowledge", Value: c.ButtonValue})
	}
	snooze := "Snooze for " + Elapsed(c.SnoozeFor)
	m.Buttons = append(m.Buttons, Button{Action: Snooze, Label: snooze, Value: c.ButtonValue})
}

// remarks say who has pressed a button, and what is unusual about the routing.
func (c Context) remarks() (doc Document) {
	if ack := c.Ack; ack.AcknowledgedBy != "" {
		doc.add(Paragraph, keep, plain("Acknowledged by "), person(ack.AcknowledgedBy), plain(", "), instant(ack.AcknowledgedAt))
	}
	if ack := c.Ack; ack.SnoozedBy != "" {
		doc.add(Paragraph, keep, plain("Snoozed by "), person(ack.SnoozedBy), plain(" until "), instant(ack.SnoozedUntil))
	}
	return Message{Blocks: doc}.WithNotes(c.Notes).Blocks
}

// MaxLinks is how many a message shows.
const MaxLinks = 5

func (c Context) links() (doc Document) {
	var line Line
	for i, link := range firstOf(c.Links, MaxLinks) {
		if i > 0 {
			line = append(line, plain(" · "))
		}
		line = append(line, Span{Text: clean(link.Title, 80), Style: Link, URL: link.URL})
	}
	if line != nil {
		doc.add(Paragraph, dropYAML, line...)
	}
	return doc
}

func (e Earlier) line(stuckSince time.Time) (doc Document) {
	if e.EndedAt.IsZero() {
		return nil
	}
	alert := plain("its last alert")
	if e.URL != "" {
		alert.Style, alert.URL = Link, e.URL
	}
	doc.add(Paragraph, keep, bold("Stuck again"), plain(", "+Elapsed(stuckSince.Sub(e.EndedAt))+" after "), alert, plain(" ended."))
	return doc
}
