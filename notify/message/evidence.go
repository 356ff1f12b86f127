package message

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// MaxNodeGroups is how many rows the table of pools against filters has in Details.
const MaxNodeGroups = 8

const (
	maxBlockers = 4
	maxNotes    = 4
)

// evidence is what a diagnosis rests on.
func evidence(d event.Diagnosis) (doc Document) {
	doc.addNodeGroups(d)
	doc.addBlockers(d)
	if notes := firstOf(slices.Concat(d.Notes, d.Unchecked), maxNotes); len(notes) > 0 {
		doc.add(Heading, dropNote, bold("Notes"))
		for _, note := range notes {
			doc.add(Bullet, dropNote, plain(note))
		}
	}
	if a := d.Autoscaler; a != nil {
		doc.addQuote(a.Name+" says", a.Message, longQuote)
	}
	speaker := "The scheduler says"
	if d.Cause == event.CauseQuota || d.Cause == event.CauseRejected {
		speaker = "The controller says"
	}
	doc.addQuote(speaker, d.SchedulerMessage, longQuote)
	doc.add(Heading, dropLeadBlocker, plain("All of it: "), explainCommand(d))
	return doc
}

// addNodeGroups gives each row as a bullet, since columns do not fit a phone.
func (d *Document) addNodeGroups(diagnosis event.Diagnosis) {
	if len(diagnosis.NodeGroups) == 0 {
		return
	}
	d.add(Heading, dropYAML, bold("Nodes, closest first"))
	priority, left := dropYAML, diagnosis.TotalNodes
	for _, group := range firstOf(diagnosis.NodeGroups, MaxNodeGroups) {
		var failures []string
		for _, failure := range group.Failures {
			failures = append(failures, words.Sentences(string(failure.Cause), failure.Subject))
		}
		d.add(Bullet, priority, plain(groupName(group)+": "+cmp.Or(words.List(failures, len(failures), maxBlockers), "passes every filter")))
		priority, left = dropListed, left-group.NodeCount
	}
	if left > 0 {
		d.add(Bullet, dropListed, plain(words.AndMore(left)+", none of them closer"))
	}
}

func groupName(group event.NodeGroup) string {
	switch {
	case group.NewNode:
		return "a new node in " + group.Pool
	case group.Pool != "":
		return words.Count(group.NodeCount, "node") + " in " + group.Pool
	default:
		return cmp.Or(someOf(group.Nodes, group.NodeCount), words.Count(group.NodeCount, "node"))
	}
}

func (d *Document) addBlockers(diagnosis event.Diagnosis) {
	blockers := firstOf(nearBlockers(diagnosis), maxBlockers)
	if len(blockers) > 0 {
		d.add(Heading, dropListed, bold("In the way"))
	}
	for _, blocker := range blockers {
		d.add(Bullet, dropListed, blockerLine(blocker)...)
	}
}

// nearBlockers gives those that Details spell out: of the pod as a whole, and of the nodes with no more failures than
// the closest. Fixing any other alone would free no pod.
func nearBlockers(d event.Diagnosis) (near []event.Blocker) {
	onNearNodes := func(b event.Blocker) bool {
		return slices.ContainsFunc(firstOf(d.NodeGroups, MaxNodeGroups), func(group event.NodeGroup) bool {
			return len(group.Failures) <= len(d.NodeGroups[0].Failures) && (b.NewNode && group.NewNode && slices.Contains(b.Pools, group.Pool) ||
				slices.ContainsFunc(b.Nodes, func(node string) bool { return slices.Contains(group.Nodes, node) }))
		})
	}
	for i, b := range d.Blockers {
		// The headline has given the first, but for a node's conditions and the values that nodes do have.
		addsToHeadline := b.Cause == event.CauseNodeUnhealthy || b.Cause == event.CauseSelector && len(b.Nodes) > 0
		// It has also said why the pool at home adds no node.
		inHeadline := i == 0 && !addsToHeadline || i == 1 && b.NewNode && d.Headline != "" && slices.Contains(b.Pools, d.Pool)
		if !inHeadline && (len(d.NodeGroups) == 0 || len(b.Nodes) == 0 && !b.NewNode || onNearNodes(b)) {
			near = append(near, b)
		}
	}
	// A node's condition puts a taint of each effect on it, and both read the same.
	return slices.CompactFunc(near, func(a, b event.Blocker) bool {
		return a.Cause == event.CauseNodeUnhealthy && a.Taint != nil && b.Taint != nil &&
			a.Taint.Key == b.Taint.Key && slices.Equal(a.Nodes, b.Nodes)
	})
}

func blockerLine(b event.Blocker) Line {
	var line Line
	nodes := someOf(b.Nodes, b.NodeCount)
	if len(b.Pools) > 0 && b.NodeCount > 1 {
		nodes = words.Count(b.NodeCount, "node") + " in " + someOf(b.Pools, len(b.Pools))
	}
	if nodes != "" && !isNodeState(b.Cause) {
		line = append(line, plain(nodes+": "))
	}
	switch {
	case b.Taint != nil && b.Detail == "":
		return append(line, plain("taint "), monospace(b.Taint.String()))
	case b.Taint != nil && b.Cause == event.CauseTaint && len(b.Nodes) == 0 && !b.NewNode:
		// A blocker with no nodes comes from the scheduler's message, which does not spell a taint as kubectl does.
		return append(line, plain("taint "), monospace(b.Taint.String()), plain(" ("+b.Detail+")"))
	default:
		return append(line, plain(b.Detail))
	}
}

// isNodeState reports whether a cause is a state of the nodes. Such a blocker's detail has the nodes as its subject.
func isNodeState(cause event.Cause) bool {
	return cause == event.CauseCordon || cause == event.CauseNodeUnhealthy
}
