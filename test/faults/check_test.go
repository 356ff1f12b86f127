//go:build unix

package faults

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/rig"
)

// history is what was done to the cluster, and what the stream and Slack hold afterwards. Every workload has ended.
type history struct {
	workloads []*workload
	events    []rig.Received
	messages  []fakeslack.Message
}

// violation is a way to break the guarantee. Only a lost event or message can still arrive by waiting.
type violation string

const (
	lost       violation = "lost"
	duplicated violation = "duplicated"
	outOfOrder violation = "out of order"
	incorrect  violation = "incorrect"
	invalid    violation = "invalid"
)

type finding struct {
	violation violation
	text      string
}

type findings []finding

func (f *findings) add(b violation, format string, args ...any) {
	*f = append(*f, finding{b, fmt.Sprintf(format, args...)})
}

func (f findings) count(b violation) int {
	return len(slices.DeleteFunc(slices.Clone(f), func(one finding) bool { return one.violation != b }))
}

// tag is the part of a message's metadata that says what the message is.
type tag struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Open    bool   `json:"open"`
	// HasDetails is false for the messages of a release that had none.
	HasDetails bool `json:"details"`
}

func tagOf(metadata fakeslack.Metadata) (t tag) {
	_ = json.Unmarshal(metadata.EventPayload, &t) // A message with no tag belongs to no incident, which is a finding.
	return t
}

// check compares the stream with what was done to the cluster, and Slack with the stream.
func (h history) check() (found findings) {
	incidents, ofWorkload := map[string][]rig.Received{}, map[string][]string{}
	for _, e := range h.events {
		id, name := e.Data.Incident.ID, e.Data.Diagnosis.Workload.Name
		if incidents[id] == nil {
			ofWorkload[name] = append(ofWorkload[name], id)
		}
		incidents[id] = append(incidents[id], e)
	}
	parents, replies := map[string][]fakeslack.Message{}, map[string][]fakeslack.Message{}
	var stormParents []fakeslack.Message
	for _, m := range h.messages {
		switch id := tagOf(m.Metadata).ID; {
		case m.ThreadTS != "":
			replies[m.ThreadTS] = append(replies[m.ThreadTS], m)
		case isStorm(m):
			stormParents = append(stormParents, m)
		default:
			parents[id] = append(parents[id], m)
		}
	}
	members := found.checkStorms(stormParents, replies)

	for _, w := range h.workloads {
		ids := ofWorkload[w.name]
		delete(ofWorkload, w.name)
		if len(ids) > 1 {
			found.add(duplicated, "%s was stuck once, and has the incidents %v", w.name, ids)
		}
		if !w.shortLived && !slices.ContainsFunc(ids,
			func(id string) bool { return slices.ContainsFunc(incidents[id], is(event.Opened)) }) {
			found.add(lost, "%s stayed stuck, and was never announced", w.name)
		}
		for _, id := range ids {
			found.checkEvents(w, incidents[id])
			found.checkThreads(w, incidents[id], parents[id], replies, members)
			delete(parents, id)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ofWorkload)) {
		found.add(incorrect, "%s has an incident, and was never stuck", name)
	}
	for _, id := range slices.Sorted(maps.Keys(parents)) {
		found.add(incorrect, "a message belongs to no incident: %s", parents[id][0].Text)
	}
	for channel, left := range members {
		if len(left.outcomes) > 0 || left.unlisted > 0 {
			found.add(incorrect, "the storms in #%s have members that do not belong there: %v and %d more", channel,
				left.outcomes, left.unlisted)
		}
	}
	return found
}

func is(kind event.Kind) func(rig.Received) bool {
	return func(e rig.Received) bool { return e.Kind() == kind }
}

func (f *findings) checkEvents(w *workload, events []rig.Received) {
	seen, newest, opened := map[int]bool{}, 0, false
	for i, e := range events {
		incident := e.Data.Incident
		switch {
		case seen[incident.Sequence], opened && e.Kind() == event.Opened:
			f.add(duplicated, "%s: the %s event %s repeats an earlier one", w.name, e.Kind(), e.ID)
		case incident.Sequence < newest, i > 0 && events[i-1].Kind() == event.Resolved:
			f.add(outOfOrder, "%s: the event %s follows %s", w.name, e.ID, events[i-1].ID)
		case e.Kind() == event.Resolved && e.Time.Before(w.endedAt):
			f.add(incorrect, "%s was resolved %s before it was freed", w.name, w.endedAt.Sub(e.Time))
		case e.Kind() == event.Resolved && incident.Outcome != w.outcome():
			f.add(incorrect, "%s ended as %s %s, not %s", w.name, incident.Outcome, incident.Ending, w.outcome())
		}
		seen[incident.Sequence], newest, opened = true, max(newest, incident.Sequence), opened || e.Kind() == event.Opened
	}
	if len(seen) < newest {
		f.add(lost, "%s: the stream has %d of its first %d events", w.name, len(seen), newest)
	}
	if !slices.ContainsFunc(events, is(event.Resolved)) {
		f.add(lost, "%s has no resolved event", w.name)
	}
}

func changesCause(e rig.Received) bool {
	return e.Kind() == event.Updated && e.Data.Incident.PreviousCause != ""
}

func (f *findings) checkThreads(
	w *workload, events []rig.Received, parents []fakeslack.Message, replies map[string][]fakeslack.Message, members map[string]*stormMembers,
) {
	// expected has, for each channel that must have a thread, the events that need a reply there.
	expected := map[string][]rig.Received{}
	for _, e := range events {
		if changesCause(e) || slices.Contains([]event.Kind{event.Reminder, event.Stalled, event.Resolved}, e.Kind()) {
			for channel := range expected {
				expected[channel] = append(expected[channel], e)
			}
		}
		channel := w.channel(e.Data.Diagnosis.Cause)
		if _, has := expected[channel]; !has && (e.Kind() == event.Opened || changesCause(e) && len(expected) > 0) {
			expected[channel] = nil
		}
	}
	alerted := map[string]bool{}
	for _, parent := range parents {
		switch due, routed := expected[parent.ChannelName]; {
		case !routed:
			f.add(incorrect, "%s has a message in #%s, where it does not belong", w.name, parent.ChannelName)
		case alerted[parent.ChannelName]:
			f.add(duplicated, "%s has a second message in #%s, at %s", w.name, parent.ChannelName, parent.TS)
		default:
			f.checkThread(w, due, parent, replies[parent.TS])
		}
		alerted[parent.ChannelName] = true
	}
	for channel := range expected {
		f.checkAlertedOnce(w, channel, alerted[channel], members[channel])
	}
}

func (f *findings) checkThread(w *workload, due []rig.Received, parent fakeslack.Message, replies []fakeslack.Message) {
	where := w.name + " in #" + parent.ChannelName
	_, replies = f.checkDetails(where, parent, replies)
	seen, first, newest := map[int]bool{}, len(due), -1
	for _, reply := range replies {
		id, _, _ := strings.Cut(tagOf(reply.Metadata).ID, "@")
		i := slices.IndexFunc(due, func(e rig.Received) bool { return e.ID == id })
		switch {
		case i < 0, due[i].Kind() == event.Resolved && !w.showsEnding(reply):
			f.add(incorrect, "%s has a reply that no event calls for: %s", where, reply.Text)
			continue
		case seen[i]:
			f.add(duplicated, "%s has a second reply for %s, at %s", where, id, reply.TS)
		case i < newest:
			f.add(outOfOrder, "%s has the reply for %s after that for %s", where, id, due[newest].ID)
		}
		seen[i], first, newest = true, min(first, i), max(newest, i)
	}
	for i, e := range due {
		// An event that comes before the message is posted may be folded into it. A resolved event always needs a
		// reply.
		if folded := i < first && e.Kind() != event.Resolved && e.Time.Before(parent.PostedAt); !seen[i] && !folded {
			f.add(lost, "%s has no reply for the %s event %s", where, e.Kind(), e.ID)
		}
	}
	if tagOf(parent.Metadata).Open || !w.showsEnding(parent) {
		f.add(lost, "%s does not show the end: %s", where, parent.Text)
	}
}

// checkDetails wants them once and before any other reply, in a thread that is to have them. It gives the other replies.
func (f *findings) checkDetails(where string, parent fakeslack.Message, replies []fakeslack.Message) (details fakeslack.Message, others []fakeslack.Message) {
	others = slices.DeleteFunc(slices.Clone(replies), fakeslack.Message.IsDetails)
	switch count, wanted := len(replies)-len(others), tagOf(parent.Metadata).HasDetails; {
	case count > 1:
		f.add(duplicated, "%s has %d Details", where, count)
	case count == 1 && !wanted:
		f.add(incorrect, "%s began without Details, and has some now", where)
	case count == 0 && wanted:
		f.add(lost, "%s has no Details", where)
	case count == 1 && !replies[0].IsDetails():
		f.add(outOfOrder, "%s has a reply before its Details", where)
	case count == 1:
		details = replies[0]
	}
	return details, others
}

func (w *workload) showsEnding(m fakeslack.Message) bool {
	word := map[event.Outcome]string{event.OutcomeReady: "Resolved: ", event.OutcomeRemoved: "Closed: "}[w.outcome()]
	headline, _, _ := strings.Cut(m.Text, "\n")
	return strings.Contains(headline, word) && strings.Contains(headline, "/"+w.name+" ")
}

// checkContract is separate from check because it is slow, and waiting cannot change its result.
func (h history) checkContract() (found findings) {
	for _, e := range h.events {
		if err := contract.Validate(e.Message.Data); err != nil {
			found.add(invalid, "the event %s: %v", e.ID, err)
		}
		if e.Message.Subject != e.NATSSubject() {
			found.add(invalid, "the event %s is on the subject %s", e.ID, e.Message.Subject)
		}
	}
	return found
}
