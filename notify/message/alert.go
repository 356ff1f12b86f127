package message

import (
	"slices"
	"unicode/utf8"

	"github.com/unpend/unpend/classifier/event"
)

// Incident gives the first message of an incident's thread and its Details, in the incident's current state.
// It does not depend on the clock, so it changes only when the incident does.
func Incident(data event.Data, c Context) Alert {
	// Details stay as they were when the pods got nodes: the undo is wanted most after that.
	stuck := data
	stuck.Incident.State = event.StateStuck
	alert := stuckAlert(stuck, shortNameOf(data)+" is "+condition(stuck), c)
	switch data.Incident.State {
	case event.StateResolved:
		alert.Brief, alert.over = Ending(data), true
		alert.Brief.Blocks = append(alert.Brief.Blocks, wasStuck(data)...)
		alert.Brief = alert.Brief.WithNotes(c.Notes)
		return alert
	case event.StateScheduled:
		alert.Brief, alert.over = startingHeadline(data), true
		alert.Brief.Blocks = slices.Concat(status(data), c.remarks(), fixedBy("Freed by", data.Incident), wasStuck(data))
	case event.StateStalled:
		alert.Brief, alert.over = stalledHeadline(data), true
		alert.Brief.Blocks = slices.Concat(status(data), c.remarks(), fault(data), c.links())
	default:
	}
	c.addTo(&alert.Brief)
	return alert
}

// stuckAlert has neither mentions nor buttons.
func stuckAlert(data event.Data, subject string, c Context) Alert {
	diagnosis := data.Diagnosis
	headline, why := stuckHeadline(data, subject)
	d := &draft{headline: headline, hosts: hostsOf(diagnosis)}
	d.add(stays, slices.Concat(status(data), c.remarks(), c.Earlier.line(data.Incident.Since)))
	advice := adviceOf(data, c)
	if advice.withAdmins == "" {
		// A cloud's error can be long, and its start says the most.
		if d.add(rankWhy, line(plain(clean(why, shortQuote)))); utf8.RuneCountInString(why) > shortQuote {
			d.details = line(plain(why))
		}
		d.add(rankChange, changeOf(diagnosis))
	} else {
		d.details = slices.Concat(line(plain(why)), changeOf(diagnosis))
	}
	advice.addTo(d)
	d.add(rankLinks, c.links())
	d.details = append(d.details, evidence(diagnosis)...)
	return d.finish()
}

func changeOf(d event.Diagnosis) Document {
	if d.Change == nil {
		return nil
	}
	return line(ChangeLine(*d.Change)...)
}

func wasStuck(data event.Data) Document {
	why := reasonOf(data.Diagnosis)
	// The last diagnosis may date from between the fix and the scheduler's next try.
	if data.Diagnosis.FitsNow {
		why = "behind " + data.Diagnosis.Obstacle
	}
	return line(bold("Was stuck: "), plain(clean(why, maxHeadline)))
}
