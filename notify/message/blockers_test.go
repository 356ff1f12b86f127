package message_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
)

func TestBlockersOnFurtherNodesAreOnlyInTheTable(t *testing.T) {
	data, c := typical()
	group := func(failures int, nodes ...string) event.NodeGroup {
		return event.NodeGroup{NodeCount: len(nodes), Nodes: nodes, Failures: make([]event.Failure, failures)}
	}
	data.Diagnosis.NodeGroups = []event.NodeGroup{group(1, "db-1"), group(1, "cache-1")}
	if text := onTerminal(t, message.Incident(data, c).Details); !strings.Contains(text, data.Diagnosis.Blockers[1].Detail) {
		t.Errorf("want the selector of a near node in full:\n%s", text)
	}
	data.Diagnosis.NodeGroups[1] = group(2, "cache-1")
	text := onTerminal(t, message.Incident(data, c).Details)
	if !strings.Contains(text, "• cache-1: ") || strings.Contains(text, data.Diagnosis.Blockers[1].Detail) {
		t.Errorf("want only the row of a node that is further off:\n%s", text)
	}
}

func TestAnEndingDoesNotGiveFittingAsTheReasonForBeingStuck(t *testing.T) {
	data, c := typical()
	data.Incident.State, data.Incident.Outcome = event.StateResolved, event.OutcomeReady
	data.Diagnosis.FitsNow, data.Diagnosis.Summary = true, "the pod fits db-1 now"
	if text := inSlack(t, message.Incident(data, c).Brief, false).PlainText(); !strings.Contains(text, "Was stuck: behind the taint dedicated") {
		t.Errorf("want the obstacle in:\n%s", text)
	}
}

func TestEachRealBlockerIsShownWholeAfterItsNodes(t *testing.T) {
	files, err := filepath.Glob(goldenDiagnoses + "*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden diagnoses: %v", err)
	}
	for _, file := range files {
		for _, blocker := range goldenDiagnosis(file).Blockers {
			line := bulletOf(blocker)
			if !strings.Contains(line, blocker.Detail) || len(blocker.Nodes) > 0 && len(blocker.Pools) == 0 && !strings.HasPrefix(line, blocker.Nodes[0]) {
				t.Errorf("%s: got %q", file, line)
			}
		}
	}
}

func TestABlockersLineDependsOnItsFieldsAndNotOnItsWords(t *testing.T) {
	taint, nodes := &event.Taint{Key: "gpu", Effect: "NoSchedule"}, []string{"a", "b"}
	for _, c := range []struct {
		blocker event.Blocker
		want    string
	}{
		{event.Blocker{Cause: event.CauseResource, NodeCount: 5, Nodes: nodes, Detail: "a is full"}, "a, b and 3 more: a is full"},
		{event.Blocker{Cause: event.CauseCordon, NodeCount: 2, Nodes: nodes, Detail: "TEXT"}, "TEXT"},
		{event.Blocker{Cause: event.CauseNodeUnhealthy, NodeCount: 2, Nodes: nodes, Taint: taint, Detail: "TEXT"}, "TEXT"},
		{event.Blocker{Cause: event.CauseTaint, NodeCount: 2, Nodes: nodes, Taint: taint, Detail: "TEXT"}, "a, b: TEXT"},
		{event.Blocker{Cause: event.CauseTaint, NodeCount: 2, Nodes: nodes, Taint: taint}, "a, b: taint gpu:NoSchedule"},
		{event.Blocker{Cause: event.CauseTaint, NodeCount: 2, Taint: taint, Detail: "TEXT"}, "taint gpu:NoSchedule (TEXT)"},
	} {
		if got := bulletOf(c.blocker); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// bulletOf gives a blocker's line in Details. The first would be in the headline.
func bulletOf(blocker event.Blocker) string {
	data := event.Data{Diagnosis: event.Diagnosis{Blockers: []event.Blocker{{}, blocker}}}
	for _, block := range message.Incident(data, message.Context{}).Details.Blocks {
		if block.Kind == message.Bullet {
			return block.Line.String()
		}
	}
	return ""
}

func TestTwoTaintsOfOneConditionAreListedOnce(t *testing.T) {
	const detail = "db-1 is marked unreachable"
	data, c := typical()
	data.Diagnosis.NodeGroups = []event.NodeGroup{{NodeCount: 1, Nodes: []string{"db-1"}}}
	for _, effect := range []string{"NoSchedule", "NoExecute"} {
		data.Diagnosis.Blockers = append(data.Diagnosis.Blockers, event.Blocker{
			Cause: event.CauseNodeUnhealthy, Detail: detail, NodeCount: 1, Nodes: []string{"db-1"},
			Taint: &event.Taint{Key: "node.kubernetes.io/unreachable", Effect: effect},
		})
	}
	if text := onTerminal(t, message.Incident(data, c).Details); strings.Count(text, detail) != 1 {
		t.Errorf("got:\n%s", text)
	}
}
