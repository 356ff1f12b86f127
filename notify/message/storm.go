package message

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// Storm is many workloads that share one message, because the same obstacle blocks them.
type Storm struct {
	Cluster string
	// Obstacle is empty for a backlog, whose workloads are stuck for various reasons.
	Obstacle string
	// Sample is the member whose diagnosis stands for all. It may be nil.
	Sample *event.Data
	// WithAdmins and ForAdmins are as in a Context.
	WithAdmins string
	ForAdmins  bool
	Members    []Item
	// Others are the open incidents behind the same obstacle that have other messages in the channel.
	Others []Item
	// Recurring means that workloads come and go, so the storm stays open for a while with none left.
	Recurring bool
	// Adopted means that the message was posted before the records were lost, and may have had more members.
	Adopted bool
	// Earlier counts the workloads that had their own alerts before the storm began.
	Earlier int
	// Moved counts the workloads that left for an alert of their own.
	Moved int
}

// Open gives the members whose incidents have not ended.
func (s Storm) Open() []Item {
	return slices.DeleteFunc(slices.Clone(s.Members), func(item Item) bool { return item.State == event.StateResolved })
}

// alone gives the only member of the admins' message about an obstacle, which reads as that workload's alert. It is nil
// for any other storm.
func (s Storm) alone() *event.Data {
	if !s.ForAdmins || s.Sample == nil || len(s.Members) != 1 || len(s.Others)+s.Moved > 0 || s.Adopted {
		return nil
	}
	if m, d := s.Members[0], s.Sample; m.Namespace != d.Diagnosis.Namespace || m.Workload != d.Diagnosis.Workload || m.State != d.Incident.State {
		return nil
	}
	return s.Sample
}

// Alert gives the first message of the storm's thread and its Details, in the storm's current state.
func (s Storm) Alert(c Context) Alert {
	c.WithAdmins, c.ForAdmins = s.WithAdmins, s.ForAdmins
	if only := s.alone(); only != nil {
		return Incident(*only, c)
	}
	open := s.Open()
	if len(open) == 0 {
		return s.withoutMembers(c)
	}
	d := &draft{headline: s.headline(open, "")}
	d.add(stays, slices.Concat(line(plain(s.counts()+" · since "), instant(s.Since())), c.remarks()))
	d.sections = append(d.sections, section{rank: rankWhy, blocks: s.worst(open), inDetails: true})
	if s.Sample != nil && s.Sample.Incident.State == event.StateStuck && d.headline.Tone != ToneCaution {
		diagnosis, a := s.Sample.Diagnosis, adviceOf(*s.Sample, c)
		a.workedOutFor, d.hosts = shortNameOf(*s.Sample), hostsOf(diagnosis)
		// The other ways are the sample's own.
		a.Fixes, a.Workarounds = firstOf(a.Fixes, 1), nil
		if a.withAdmins == "" {
			d.add(rankChange, changeOf(diagnosis))
		}
		a.addTo(d)
		d.details.addQuote("The scheduler says of "+a.workedOutFor, diagnosis.SchedulerMessage, longQuote)
	}
	d.add(rankLinks, c.links())
	d.details.add(Heading, dropLeadBlocker, bold("Workloads"))
	d.details = append(d.details, s.list(open)...)
	if ended := s.Earlier - len(s.Others); ended > 0 {
		d.details.add(Paragraph, keep, plainf("%s had %s before this one.", words.Count(ended, "more workload"),
			words.Pick(ended, "its own alert", "their own alerts")))
	}
	d.details.add(Heading, keep, plain("For one workload's own fix: "), monospace("unpend explain -n NAMESPACE KIND/NAME"))
	alert := d.finish()
	c.addTo(&alert.Brief)
	return alert
}

// withoutMembers says in Details how each workload ended.
func (s Storm) withoutMembers(c Context) Alert {
	d := &draft{headline: s.Ending()}
	if s.Recurring {
		d.headline = s.betweenMembers()
	}
	d.headline = d.headline.WithNotes(c.Notes)
	d.details.addItems(s.Members, Line{plain("see the counts above")}, func(item Item) Line {
		return Line{plain(name("", item.Namespace, item.Workload) + ": " + string(item.Outcome))}
	})
	return d.finish()
}

// worst names a few members. Those of a backlog each get their reason.
func (s Storm) worst(open []Item) (doc Document) {
	const fewWithReasons, longestReason = 3, 90
	open = worstFirst(open)
	if s.Obstacle == "" {
		for _, item := range firstOf(open, fewWithReasons) {
			doc.add(Bullet, keep, plain(shortName(item.Namespace, item.Workload)+": "+clean(item.Why, longestReason)))
		}
		return doc
	}
	var names []string
	for _, item := range firstOf(open, event.MaxNames) {
		names = append(names, shortName(item.Namespace, item.Workload))
	}
	return line(plain(someOf(names, len(open))))
}

func (s Storm) list(open []Item) (doc Document) {
	doc.addItems(open, Line{monospace("unpend explain -A")}, func(item Item) Line {
		detail := item.Why
		if s.Obstacle != "" && item.State == event.StateStuck {
			detail = podCounts(item.State, item.Severity, item.Pods)
		}
		return Line{plain(name("", item.Namespace, item.Workload) + ": " + detail)}
	})
	return doc
}

// betweenMembers is for a recurring storm that has no open member just now.
func (s Storm) betweenMembers() Message {
	m := newMessage(ToneCaution, "Workloads"+inCluster(s.Cluster)+" keep getting stuck",
		" behind "+cmp.Or(s.Obstacle, "various obstacles"))
	if len(s.Others) > 0 {
		m = s.headline(nil, "")
	}
	m.addParagraph(plain(s.counts()+" · since "), instant(s.Since()))
	return m
}

// Reminder says that the storm is still open.
func (s Storm) Reminder(at time.Time, c Context) Message {
	if only := s.alone(); only != nil {
		return Reminder(*only, at, c)
	}
	m := s.headline(s.Open(), "still ")
	m.addParagraph(plain(s.counts() + " · for " + Elapsed(at.Sub(s.Since()))))
	m.Mentions = c.responsible()
	return m
}

// NowDown names the workloads that have lost their last Ready pod, of which there must be one.
func (s Storm) NowDown(c Context) Message {
	if only := s.alone(); only != nil {
		return NowWorse(*only, c)
	}
	return s.news(slices.DeleteFunc(s.Open(), func(item Item) bool { return !item.isDown() }), "now down", c)
}

// NowYours says that the next step is no longer the admins' for every workload.
func (s Storm) NowYours(c Context) Message {
	return s.news(s.Open(), "stuck, and not only the admins' to fix", c)
}

func (s Storm) news(named []Item, state string, c Context) Message {
	subject := words.Count(len(named), "workload") + inCluster(s.Cluster) + words.Pick(len(named), " is ", " are ") + state
	m := newMessage(toneOf(worstFirst(named)[0].Severity), subject, restOfLine(subject, ", behind "+cmp.Or(s.Obstacle, "various obstacles")))
	m.Blocks, m.Mentions = s.worst(named), c.Mentions
	return m
}

// Growth reports new members to a sink that cannot edit the first message.
func (s Storm) Growth() Message {
	open := s.Open()
	m := s.headline(open, "now ")
	m.addParagraph(plain(s.counts()))
	m.Blocks = append(m.Blocks, s.list(open)...)
	return m
}

// Ending closes the storm. It is worded as a recovery only if every workload recovered.
func (s Storm) Ending() Message {
	if only := s.alone(); only != nil {
		return Ending(*only)
	}
	recovered := 0
	for _, item := range s.Members {
		if item.Outcome == event.OutcomeReady || item.Outcome == event.OutcomeCompleted {
			recovered++
		}
	}
	what := "the backlog"
	if s.Obstacle != "" {
		what = s.Obstacle
	}
	none := "no workload"
	if len(s.Others) > 0 {
		none = "none of these workloads"
	}
	m := newMessage(ToneNeutral, "Closed: "+none+inCluster(s.Cluster)+" is left behind "+what, "")
	if s.Obstacle == "" {
		m.Headline = Line{bold("Closed: no workload" + inCluster(s.Cluster) + " is left of " + what)}
	}
	if recovered > 0 && recovered == len(s.Members) && s.Moved == 0 && !s.Adopted {
		m.Tone = ToneGood
		m.Headline = Line{bold("Resolved: " + words.Count(recovered, "workload") + inCluster(s.Cluster) + " recovered"),
			plain(" from " + what)}
	}
	if len(s.Members) > 0 {
		m.Headline = append(m.Headline, plain(", after "+Elapsed(s.EndedAt().Sub(s.Since()))))
	}
	// This message is never edited again, so a count of the other alerts would go stale.
	s.Others = nil
	m.addParagraph(plain(s.counts()))
	if s.Adopted {
		m.addParagraph(plain(lostRecords + ". Workloads that got nodes or went away at that time were not checked."))
	}
	return m
}

// headline counts every workload behind the obstacle.
func (s Storm) headline(open []Item, adverb string) Message {
	open = slices.Concat(open, s.Others)
	subject := words.Count(len(open), "workload") + inCluster(s.Cluster) + words.Pick(len(open), " is ", " are ") + adverb
	switch worst := worstFirst(open)[0]; {
	case worst.State == event.StateScheduled:
		return newMessage(ToneCaution, subject+"starting", ": the pods have nodes, and are not Ready yet")
	case s.Obstacle == "":
		return newMessage(toneOf(worst.Severity), subject+"stuck", ", for various reasons: a backlog that unpend found all at once")
	default:
		return newMessage(toneOf(worst.Severity), subject+"stuck", restOfLine(subject+"stuck", " behind "+s.Obstacle))
	}
}

func (s Storm) counts() string {
	down, byState := 0, map[string]int{}
	for _, item := range s.Members {
		if item.isDown() {
			down++
			continue
		}
		byState[string(item.State)]++
		byState[string(item.Outcome)]++
	}
	var parts []string
	part := func(n int, label string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, label))
		}
	}
	part(down, "down")
	part(byState[string(event.StateStuck)], words.Pick(min(down, 1), "more stuck", "stuck"))
	part(byState[string(event.StateStalled)], "stalled")
	part(byState[string(event.StateScheduled)], "starting")
	part(byState[string(event.OutcomeReady)], "Ready")
	part(byState[string(event.OutcomeCompleted)], "completed")
	part(byState[string(event.OutcomeRemoved)], "removed without recovering")
	part(len(s.Others), words.Pick(len(s.Others), "more in another alert", "more in other alerts"))
	part(s.Moved, "held by something else, and reported separately")
	return strings.Join(parts, ", ")
}

// Since is when the first member got stuck.
func (s Storm) Since() time.Time {
	if len(s.Members) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(s.Members, func(a, b Item) int { return a.Since.Compare(b.Since) }).Since
}

// EndedAt is when the last member ended.
func (s Storm) EndedAt() time.Time {
	ended := s.Since()
	for _, item := range s.Members {
		if item.EndedAt.After(ended) {
			ended = item.EndedAt
		}
	}
	return ended
}
