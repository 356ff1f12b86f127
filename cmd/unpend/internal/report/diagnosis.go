package report

import (
	"fmt"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// namesInProse is how many pods or nodes a sentence names.
const namesInProse = 3

// Title starts what is said of one workload.
func (p *Page) Title(tone Tone, namespace string, workload event.Workload, verdict string) {
	p.rule()
	p.Paragraph(Strong+";"+tone, "", fmt.Sprintf("%s in %s: %s", workload, namespace, verdict))
}

// rule parts one workload from the one before.
func (p *Page) rule() {
	if p.Gap(); p.gap {
		p.line(p.paint(faint, strings.Repeat("-", min(p.style.Width, proseWidth))))
		p.Gap()
	}
}

// Stuck prints a diagnosis of pods that are stuck now, under its title.
func (p *Page) Stuck(d event.Diagnosis) {
	verdict := words.Count(d.PendingPods, "pod") + " Pending"
	if len(d.Pods) == 0 {
		verdict = words.Count(d.PendingPods, "pod") + " cannot be created"
	}
	p.Title(Bad, d.Namespace, d.Workload, fmt.Sprintf("%s (%s)", verdict, d.Cause))
	p.Diagnosis(d)
}

// Diagnosis prints the cause and the fixes, then the evidence.
func (p *Page) Diagnosis(d event.Diagnosis) {
	p.Paragraph(Plain, "  ", d.Summary)
	if a := d.Autoscaler; a != nil && a.NodeComing {
		p.Paragraph(Good, "  ", a.Name+" is adding a node: "+a.Message)
	} else if a != nil {
		p.Paragraph(Caution, "  ", a.Name+" will not add a node: "+a.Message)
	}
	for i, fix := range d.Fixes {
		p.fix(fix, i == 0)
	}
	p.nodeTable(d.NodeGroups, d.TotalNodes)
	var others []event.Blocker
	for _, blocker := range d.Blockers {
		if blocker.Detail != "" && blocker.Detail != d.Summary {
			others = append(others, blocker)
		}
	}
	p.Blockers("In the way", others)
	p.list("Notes", d.Notes)
	p.list("Not checked", d.Unchecked)
	if d.SchedulerMessage != "" {
		heading := "Kubernetes says"
		if len(d.Pods) > 0 {
			heading = "The scheduler says of " + some(d.Pods, d.PendingPods, 1)
		}
		p.Heading(heading)
		p.Paragraph(faint, "  ", d.SchedulerMessage)
	}
}

func (p *Page) fix(fix event.Fix, first bool) {
	label := "Or"
	if first && fix.Verified {
		label = "Fix"
	} else if first {
		label = "Next step"
	}
	p.Heading(label + ": " + fix.Title)
	p.standing(fix)
	p.Paragraph(Plain, "  ", fix.Detail)
	if fix.Warning != "" {
		p.Paragraph(Caution, "  ", "Warning: "+fix.Warning)
	}
	if len(fix.Commands) > 0 {
		p.Gap()
	}
	for _, command := range fix.Commands {
		p.Command(command)
	}
	if fix.YAML != "" {
		p.Gap()
		p.Paragraph(faint, "  ", "In the manifest:")
		p.verbatim("    ", fix.YAML)
	}
	if len(fix.Undo) > 0 {
		p.Gap()
		p.Paragraph(faint, "  ", "To undo:")
	}
	for _, command := range fix.Undo {
		p.Command(command)
	}
}

// standing says how far a fix can be trusted, and who can apply it.
func (p *Page) standing(fix event.Fix) {
	tone, text := faint, "Advice, not verified."
	switch {
	case !fix.Verified:
	case len(fix.Nodes) == 0:
		tone, text = Good, "Verified: every pod gets a node."
	case len(fix.Nodes) > namesInProse:
		tone, text = Good, "Verified: every pod gets a node, such as "+strings.Join(fix.Nodes[:namesInProse], ", ")+"."
	default:
		tone, text = Good, "Verified: every pod gets a node ("+strings.Join(fix.Nodes, ", ")+")."
	}
	if fix.AppliedBy == event.RoleAdmin {
		text += " For a cluster admin."
	}
	p.Paragraph(tone, "  ", text)
}

// Blockers prints obstacles with the nodes that they rule out, or nothing if there are none.
func (p *Page) Blockers(heading string, blockers []event.Blocker) {
	var items []string
	for _, blocker := range blockers {
		label := string(blocker.Cause)
		if len(blocker.Nodes) > 0 {
			label += " on " + some(blocker.Nodes, blocker.NodeCount, namesInProse)
		} else if blocker.NodeCount > 0 {
			label += " on " + words.Count(blocker.NodeCount, "node")
		}
		items = append(items, label+": "+blocker.Detail)
	}
	p.list(heading, items)
}

func (p *Page) list(heading string, items []string) {
	if len(items) > 0 {
		p.Heading(heading)
	}
	for _, item := range items {
		p.Paragraph(Plain, "  - ", item)
	}
}
