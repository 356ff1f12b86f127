package message

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// A list stops at whichever it reaches first. Both leave room for the rest of the message in plain text.
const (
	maxListed      = 25
	maxListedBytes = 2400
)

// Item is an incident in brief, for a list of them.
type Item struct {
	Cluster   string
	Namespace string
	Workload  event.Workload
	State     event.State
	Outcome   event.Outcome
	Since     time.Time
	EndedAt   time.Time
	Severity  event.Severity
	Pods      event.PodCounts
	Why       string
}

// ItemOf gives the incident in brief.
func ItemOf(data event.Data) Item {
	incident := data.Incident
	why := reasonOf(data.Diagnosis)
	switch incident.State {
	case event.StateScheduled:
		why = "starting"
	case event.StateStalled:
		why = "not Ready: " + faultInBrief(incident.Fault)
	default:
	}
	return Item{
		Cluster: incident.Cluster, Namespace: data.Diagnosis.Namespace, Workload: data.Diagnosis.Workload,
		State: incident.State, Outcome: incident.Outcome, Since: incident.Since, EndedAt: incident.EndedAt,
		Severity: data.Severity(), Pods: incident.Pods, Why: clean(why, 160),
	}
}

// Responder says which unpend answers a slash command. Slack sends a command to the app that was last installed
// with it, which need not be the one that posts in the channel.
type Responder struct {
	// Command is the slash command's name.
	Command  string
	Clusters []string
	// Notifier is the name of an unpend that watches no cluster of its own.
	Notifier string
}

// coverage gives " (cluster prod)".
func (r Responder) coverage() Span {
	clusters := words.Pick(len(r.Clusters), "cluster ", "clusters ") + someOf(r.Clusters, len(r.Clusters))
	switch {
	case r.Notifier == "":
		return plainf(" (%s)", clusters)
	case len(r.Clusters) == 0:
		return plainf(" (the clusters that report to %s)", r.Notifier)
	default:
		return plainf(" (the clusters that report to %s, such as %s)", r.Notifier, someOf(r.Clusters, len(r.Clusters)))
	}
}

// Listing answers the slash command. Scope says what was searched: "for this channel".
func (r Responder) Listing(items []Item, scope string) Message {
	if len(items) == 0 {
		return Message{Tone: ToneNeutral, Headline: Line{plain("No open incidents " + scope), r.coverage()}}
	}
	m := Message{Tone: toneOf(worstFirst(items)[0].Severity), Headline: Line{bold(words.Count(len(items), "open incident")), plain(" " + scope), r.coverage()}}
	m.Blocks.addItems(items, Line{plain("narrow it with "), monospace(r.Command + " namespace/workload")}, func(item Item) Line {
		why := ": " + item.Why
		if item.isDown() {
			why = " is down" + why
		}
		return Line{bold(name(item.Cluster, item.Namespace, item.Workload)), plain(why + " · since "), instant(item.Since)}
	})
	return m
}

// Usage answers a slash command that cannot be read.
func (r Responder) Usage() Message {
	return Message{Tone: ToneNeutral, Headline: Line{
		plain("Use "), monospace(r.Command), plain(", "), monospace(r.Command + " namespace"), plain(" or "),
		monospace(r.Command + " namespace/workload"), r.coverage(),
	}}
}

func (i Item) isDown() bool {
	return i.Severity == event.SeverityCritical && (i.State == event.StateStuck || i.State == event.StateStalled)
}

// worstFirst sorts a copy by severity and then by name. Workloads that are starting come last.
func worstFirst(items []Item) []Item {
	order := []Tone{ToneBad, ToneWarning, ToneInfo}
	place := func(item Item) int {
		if item.State == event.StateScheduled {
			return len(order)
		}
		return slices.Index(order, toneOf(item.Severity))
	}
	return slices.SortedFunc(slices.Values(items), func(a, b Item) int {
		return cmp.Or(place(a)-place(b), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Workload.Name, b.Workload.Name), cmp.Compare(a.Workload.Kind, b.Workload.Kind), a.Since.Compare(b.Since))
	})
}

// addItems lists the worst first, and counts those that do not fit.
func (d *Document) addItems(items []Item, rest Line, describe func(Item) Line) {
	size := 0
	for i, item := range worstFirst(items) {
		line := describe(item)
		size += len(line.String())
		if i == maxListed || size > maxListedBytes {
			d.add(Bullet, keep, append(Line{plain(words.AndMore(len(items)-i) + ": ")}, rest...)...)
			return
		}
		d.add(Bullet, dropLeadBlocker, line...)
	}
}
