package message

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"github.com/unpend/unpend/classifier/event"
)

// Every follow-up names its workload: a webhook and the terminal have no threads, and a parent can be deleted.

// NewCause says that something else now blocks the workload, and how to fix that. It mentions c.Mentions.
func NewCause(data event.Data, c Context) Alert {
	return news(data, shortNameOf(data)+" is "+condition(data)+" for a new reason", c)
}

// NowYours says that the next step has passed to the team or, in a channel that they share, to the admins.
func NowYours(data event.Data, c Context) Alert {
	if c.ForAdmins {
		return news(data, shortNameOf(data)+" now needs an admin", c)
	}
	return news(data, shortNameOf(data)+" is now yours to fix", c)
}

func news(data event.Data, subject string, c Context) Alert {
	mentions := c.Mentions
	c.Ack = Ack{}
	alert := stuckAlert(data, subject, c)
	alert.Brief.Mentions = mentions
	return alert
}

// NowWorse says that a workload's severity has risen, as when it has lost its last Ready pod.
func NowWorse(data event.Data, c Context) Message {
	m, _ := stuckHeadline(data, shortNameOf(data)+" is now "+condition(data))
	m.Blocks, m.Mentions = status(data), c.Mentions
	return m
}

// Reminder says that the incident is still open.
func Reminder(data event.Data, at time.Time, c Context) Message {
	subject, after := shortNameOf(data)+" is still ", " after "+Elapsed(at.Sub(data.Incident.Since))
	m, _ := stuckHeadline(data, subject+condition(data)+after)
	if data.Incident.State != event.StateStuck {
		m = notReady(data, subject+"not Ready"+after)
	}
	m.Blocks, m.Mentions = status(data), c.responsible()
	if a := adviceOf(data, c); a.withAdmins != "" {
		m.addParagraph(plain("It is with the admins in " + a.withAdmins + "."))
	}
	return m
}

// Stalled names the fault that keeps scheduled pods from becoming Ready.
func Stalled(data event.Data, c Context) Message {
	m := stalledHeadline(data)
	m.Blocks, m.Mentions = slices.Concat(status(data), fault(data)), c.responsible()
	return m
}

func startingHeadline(data event.Data) Message {
	return newMessage(ToneCaution, shortNameOf(data)+" is starting", ": its pods have nodes, and are not Ready yet")
}

func stalledHeadline(data event.Data) Message {
	return notReady(data, shortNameOf(data)+" is scheduled but not Ready")
}

func notReady(data event.Data, subject string) Message {
	return newMessage(toneOf(data.Severity()), subject, restOfLine(subject, ": "+faultInBrief(data.Incident.Fault)))
}

// restOfLine cuts what follows the subject of a headline.
func restOfLine(subject, rest string) string {
	const least = 20
	return clean(rest, max(least, maxHeadline-utf8.RuneCountInString(subject)))
}

func faultInBrief(fault *event.Fault) string {
	switch {
	case fault == nil || fault.Reason == "":
		return "its pods have nodes, and report no fault"
	case fault.Container == "":
		return fault.Reason
	default:
		return fault.Reason + " in container " + fault.Container
	}
}

func fault(data event.Data) (doc Document) {
	fault := data.Incident.Fault
	if fault == nil {
		return nil
	}
	doc.addQuote("Kubernetes says", fault.Message, shortQuote)
	if fault.Pod != "" {
		describe := []string{"kubectl", "-n", data.Diagnosis.Namespace, "describe", "pod", fault.Pod}
		doc.addCode(Block{Line: Line{plain("To look closer:")}, Body: shellescape.QuoteCommand(describe), DropPriority: dropCommands})
	}
	return doc
}

// Ending says how the incident ended and how long it took. Only a recovery is worded as one.
func Ending(data event.Data) Message {
	incident := data.Incident
	took := Elapsed(incident.EndedAt.Sub(incident.Since))
	var m Message
	switch incident.Outcome {
	case event.OutcomeReady:
		m = newMessage(ToneGood, "Resolved: "+nameOf(data)+" is Ready", " after "+took)
		m.Blocks = fixedBy("Fixed by", incident)
	case event.OutcomeCompleted:
		m = newMessage(ToneGood, "Resolved: "+nameOf(data)+" completed", " after "+took)
		m.Blocks = fixedBy("Fixed by", incident)
	default:
		m = newMessage(ToneNeutral, "Closed: "+nameOf(data)+" was "+cmp.Or(incident.Ending, "removed"),
			" after "+took+". Its stuck pods did not recover.")
	}
	return m
}

func fixedBy(label string, incident event.Incident) Document {
	if len(incident.FixedBy) == 0 {
		return nil
	}
	return line(bold(label+": "), plain(clean(strings.Join(incident.FixedBy, "; "), shortQuote)))
}
