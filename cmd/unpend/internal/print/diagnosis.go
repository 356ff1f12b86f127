// Package print words the output of the commands. Text is built as a message.Document, which notify/terminal lays out.
package print

import (
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
)

// namesInProse is how many pods or nodes a sentence names.
const namesInProse = 3

// addTitle starts the section about one workload.
func addTitle(doc *message.Document, tone message.Tone, namespace string, workload event.Workload, verdict string) {
	doc.Add(message.Block{Kind: message.Rule})
	doc.Heading(tone, fmt.Sprintf("%s in %s: %s", workload, namespace, verdict))
}

// addStuck adds the title and the diagnosis of a workload that is stuck now.
func addStuck(doc *message.Document, d event.Diagnosis) {
	state := "Pending"
	if len(d.Pods) == 0 {
		state = "cannot be created"
	}
	verdict := fmt.Sprintf("%s %s (%s)", words.Count(d.PendingPods, "pod"), state, d.Cause)
	addTitle(doc, message.ToneBad, d.Namespace, d.Workload, words.Sentences(verdict, severityTag(d)))
	addDiagnosis(doc, d)
}

func severityTag(d event.Diagnosis) string {
	if d.Severity == "" {
		return ""
	}
	return "[" + string(d.Severity) + "]"
}

// Diagnosis gives what explain says of one workload, below its title.
func Diagnosis(d event.Diagnosis) (doc message.Document) {
	addDiagnosis(&doc, d)
	return doc
}

// addDiagnosis adds the cause, the fixes and the workarounds, and then the evidence.
func addDiagnosis(doc *message.Document, d event.Diagnosis) {
	doc.Paragraph(message.ToneNone, 1, d.Summary)
	if d.Change != nil {
		doc.Add(message.Block{Indent: 1, Line: message.ChangeLine(*d.Change)})
	}
	if a := d.Autoscaler; a != nil && a.Message != "" && a.NodeComing {
		doc.Paragraph(message.ToneGood, 1, a.Name+" is adding a node: "+a.Message)
	}
	for i, fix := range d.Fixes {
		label := "Or"
		if i == 0 {
			label = message.FixLabel(fix)
		}
		addFix(doc, label, fix, d.Source)
	}
	for _, workaround := range d.Workarounds {
		addFix(doc, "Workaround", workaround, d.Source)
	}
	addNodeTable(doc, d.NodeGroups, d.TotalNodes)
	// The summary has already said what some blockers would.
	var others []event.Blocker
	for _, blocker := range d.Blockers {
		if blocker.Detail != "" && blocker.Detail != d.Summary {
			others = append(others, blocker)
		}
	}
	addBlockers(doc, "In the way", others)
	doc.List(message.ToneNone, "Notes", d.Notes)
	doc.List(message.ToneNone, "Not checked", d.Unchecked)
	if a := d.Autoscaler; a != nil && !a.NodeComing {
		doc.Heading(message.ToneNone, a.Name+" says")
		doc.Paragraph(message.ToneMuted, 1, a.Message)
	}
	if d.SchedulerMessage != "" {
		heading := "Kubernetes says"
		if len(d.Pods) > 0 {
			heading = "The scheduler says of " + words.List(d.Pods, d.PendingPods, 1)
		}
		doc.Heading(message.ToneNone, heading)
		doc.Paragraph(message.ToneMuted, 1, d.SchedulerMessage)
	}
}

// addBlockers lists blockers with the nodes that they rule out, or adds nothing if there are none.
func addBlockers(doc *message.Document, heading string, blockers []event.Blocker) {
	var items []string
	for _, blocker := range blockers {
		label := string(blocker.Cause)
		switch {
		case blocker.NewNode:
			label += " on " + newNodeOf(blocker.Pools...)
		case len(blocker.Pools) > 0:
			label += " on " + nodesOfPools(blocker.NodeCount, blocker.Pools...)
		case len(blocker.Nodes) > 0:
			label += " on " + words.List(blocker.Nodes, blocker.NodeCount, namesInProse)
		case blocker.NodeCount > 0:
			label += " on " + words.Count(blocker.NodeCount, "node")
		}
		items = append(items, label+": "+blocker.Detail)
	}
	// A node's condition puts a taint of each effect on it, and both read the same.
	doc.List(message.ToneNone, heading, slices.Compact(items))
}

// nodesOfPools gives "3 nodes (pool general)".
func nodesOfPools(nodes int, pools ...string) string {
	return fmt.Sprintf("%s (%s %s)", words.Count(nodes, "node"), words.Pick(len(pools), "pool", "pools"),
		words.List(pools, len(pools), namesInProse))
}

// newNodeOf gives "a new node (pool general)".
func newNodeOf(pools ...string) string { return "a new node (pool " + words.And(pools) + ")" }
