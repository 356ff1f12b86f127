package print

import (
	"fmt"
	"io"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/cmd/unpend/internal/manifest"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
)

// CheckResult is the result of unpend check.
type CheckResult struct {
	// Diagnoses has an entry for each workload that would be stuck.
	Diagnoses event.List[event.Diagnosis]    `json:"diagnoses"`
	Workloads event.List[plan.Verdict]       `json:"workloads"`
	Misplaced event.List[manifest.Misplaced] `json:"misplaced"`
	// Unchecked says what could not be taken into account.
	Unchecked event.List[string] `json:"unchecked"`
}

// NewCheckResult joins what was found in a manifest's text with what would become of its workloads.
func NewCheckResult(m *manifest.Manifest, planned plan.Result) CheckResult {
	result := CheckResult{
		Workloads: planned.Verdicts, Misplaced: m.Misplaced, Unchecked: slices.Concat(m.Unchecked, planned.Unchecked),
	}
	for _, verdict := range planned.Verdicts {
		if verdict.Stuck {
			result.Diagnoses = append(result.Diagnoses, *verdict.Diagnosis)
		}
	}
	return result
}

// Check prints the result of unpend check.
func Check(out io.Writer, format Format, result CheckResult) error {
	if format != Text {
		return format.Encode(out, result)
	}
	var doc message.Document
	for _, verdict := range result.Workloads {
		addCheckVerdict(&doc, verdict)
	}
	if len(result.Workloads) == 0 {
		doc.Paragraph(message.ToneCaution, 0, "The manifest has no workloads to check.")
	}
	var misplaced []string
	for _, field := range result.Misplaced {
		misplaced = append(misplaced, field.String())
	}
	doc.List(message.ToneBad, "Fields that do nothing", misplaced)
	doc.List(message.ToneNone, "Not checked", result.Unchecked)
	return terminal.Print(out, doc)
}

func addCheckVerdict(doc *message.Document, v plan.Verdict) {
	pods := words.Count(v.Replicas, "pod")
	switch d := v.Diagnosis; {
	case v.Stuck:
		title := fmt.Sprintf("%d of %s would be stuck (%s)", d.PendingPods, pods, d.Cause)
		addTitle(doc, message.ToneBad, d.Namespace, d.Workload, words.Sentences(title, severityTag(*d)))
		// A fix goes into the manifest itself, and its commands only delete pods: no sync would revert them.
		planned := *d
		planned.Source = nil
		addDiagnosis(doc, planned)
	case v.NotChecked:
		addTitle(doc, message.ToneCaution, v.Namespace, v.Workload, "was not checked")
	default:
		addTitle(doc, message.ToneGood, v.Namespace, v.Workload, "would be scheduled ("+pods+")")
		if len(v.Pools) > 0 {
			doc.Paragraph(message.ToneNone, 1, "It needs new nodes, which an autoscaler would start in the "+
				words.Pick(len(v.Pools), "pool ", "pools ")+words.And(v.Pools)+".")
		}
	}
	for _, warning := range v.Warnings {
		doc.Paragraph(message.ToneCaution, 1, warning)
	}
	addBlockers(doc, "Nodes that would get no pod of this DaemonSet", v.NodesWithoutPod)
}
