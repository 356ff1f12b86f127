package message

import (
	"cmp"

	"github.com/unpend/unpend/classifier/event"
)

// These replace a message whose record was lost. They say only what was checked just now: no duration and no fix.

const lostRecords = "unpend lost its records while this was open"

// Rechecked gives the current state of a workload that is no longer stuck. It quotes oldHeadline, unless that is empty.
func Rechecked(data event.Data, oldHeadline string) Message {
	incident := data.Incident
	var m Message
	switch {
	case incident.State == event.StateScheduled:
		m = startingHeadline(data)
	case incident.State == event.StateStalled:
		m = stalledHeadline(data)
	case incident.Outcome == event.OutcomeReady:
		m = newMessage(ToneGood, "Resolved: "+nameOf(data)+" is Ready", "")
	case incident.Outcome == event.OutcomeCompleted:
		m = newMessage(ToneGood, "Resolved: "+nameOf(data)+" completed", "")
	default:
		m = newMessage(ToneNeutral, "Closed: "+nameOf(data)+" was "+cmp.Or(incident.Ending, "removed"), "")
	}
	if incident.State != event.StateResolved || incident.Outcome == event.OutcomeReady {
		m.addParagraph(plain(readyOf(incident.Pods)))
	}
	m.addParagraph(plain(lostRecords + ", and has checked the workload again. What happened in between is not known."))
	m.Blocks.addQuote("It said", oldHeadline, shortQuote)
	return m
}

// Superseded closes a message whose workload has a later one.
func Superseded(data event.Data, oldHeadline string) Message {
	m := newMessage(ToneNeutral, "Closed: "+nameOf(data)+" has a newer alert", ". This is no recovery.")
	m.addParagraph(plain(lostRecords + "."))
	m.Blocks.addQuote("It said", oldHeadline, shortQuote)
	return m
}

// StormLost closes a storm's message, whose members nobody knows any more.
func StormLost(cluster, oldHeadline string) Message {
	m := newMessage(ToneNeutral, "Closed: these workloads"+inCluster(cluster)+" are no longer followed here",
		". Whether they recovered is not known.")
	m.addParagraph(plain(lostRecords+". Any that still has no node gets a new alert; "+
		"those with nodes do not. To check: "), monospace("kubectl get pods -A"))
	m.Blocks.addQuote("It said", oldHeadline, shortQuote)
	return m
}
