package message

import (
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

const maxBlockers = 4

func (m *Message) addBlockers(d event.Diagnosis) {
	if len(d.Blockers) == 0 {
		return
	}
	m.add(Heading, dropLeadBlocker, bold("In the way"))
	priority := dropLeadBlocker
	near, elsewhere := byNearness(d)
	for _, blocker := range firstOf(near, maxBlockers) {
		m.add(Bullet, priority, blockerLine(blocker)...)
		priority = dropListed
	}
	if more := len(near) - maxBlockers; more > 0 {
		m.add(Bullet, dropListed, plain(words.AndMore(more)+": "), explainCommand(d))
	}
	if len(elsewhere) > 0 {
		m.add(Bullet, dropListed, plain("On other nodes, also: "+strings.Join(elsewhere, ", ")))
	}
}

// NearGroups gives the groups of nodes with no more failures than the closest group. A message shows no others.
func NearGroups(d event.Diagnosis) []event.NodeGroup {
	return slices.DeleteFunc(slices.Clone(d.NodeGroups), func(group event.NodeGroup) bool {
		return len(group.Failures) > len(d.NodeGroups[0].Failures)
	})
}

// byNearness gives the blockers of the pod as a whole and of the near nodes. Of the other blockers it gives only the
// causes, since fixing one of them alone would free no pod.
func byNearness(d event.Diagnosis) (near []event.Blocker, elsewhere []string) {
	if len(d.NodeGroups) == 0 {
		return d.Blockers, nil
	}
	nearNodes := map[string]bool{}
	for _, group := range NearGroups(d) {
		for _, node := range group.Nodes {
			nearNodes[node] = true
		}
	}
	for i, b := range d.Blockers {
		onNearNode := slices.ContainsFunc(b.Nodes, func(node string) bool { return nearNodes[node] })
		ofNearPool := func(group event.NodeGroup) bool { return group.NewNode && slices.Contains(b.Pools, group.Pool) }
		if i == 0 || len(b.Nodes) == 0 && !b.NewNode || onNearNode || b.NewNode && slices.ContainsFunc(NearGroups(d), ofNearPool) {
			near = append(near, b)
		} else if !slices.Contains(elsewhere, string(b.Cause)) {
			elsewhere = append(elsewhere, string(b.Cause))
		}
	}
	// A node's condition puts a taint of each effect on it, and both read the same.
	return slices.CompactFunc(near, func(a, b event.Blocker) bool {
		return a.Cause == event.CauseNodeUnhealthy && a.Taint != nil && b.Taint != nil &&
			a.Taint.Key == b.Taint.Key && slices.Equal(a.Nodes, b.Nodes)
	}), elsewhere
}

func blockerLine(b event.Blocker) Line {
	var line Line
	if nodes := someOf(b.Nodes, b.NodeCount); nodes != "" && !isNodeState(b.Cause) {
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
