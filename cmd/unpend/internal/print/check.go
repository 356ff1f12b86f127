package print

import (
	"fmt"
	"io"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/cmd/unpend/internal/manifest"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
	"github.com/unpend/unpend/watcher/dump"
)

// CheckResult is the result of unpend check.
type CheckResult struct {
	// Diagnoses has an entry for each workload that would be stuck.
	Diagnoses event.List[event.Diagnosis]    `json:"diagnoses"`
	Workloads event.List[plan.Verdict]       `json:"workloads"`
	Misplaced event.List[manifest.Misplaced] `json:"misplaced"`
	Refused   event.List[Refused]            `json:"refused"`
	// Unchecked says what could not be taken into account.
	Unchecked event.List[string] `json:"unchecked"`

	contents  []string
	positions map[cluster.Key]dump.Position
}

// Refused is an object that the API server would not accept.
type Refused struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Why       string `json:"why"`
}

func (r CheckResult) refuses(v plan.Verdict) bool {
	return slices.ContainsFunc(r.Refused, func(o Refused) bool {
		return o.Namespace == v.Namespace && o.Kind == v.Workload.Kind && o.Name == v.Workload.Name
	})
}

// NewCheckResult joins what was found in a manifest's text with what would become of its workloads.
func NewCheckResult(m *manifest.Manifest, planned plan.Result) CheckResult {
	result := CheckResult{
		Workloads: planned.Verdicts, Misplaced: m.Misplaced, Unchecked: slices.Concat(m.Unchecked, planned.Unchecked),
		contents: m.Contents(), positions: m.Positions(),
	}
	for _, refusal := range planned.Refusals {
		key, at := refusal.Key, result.positions[refusal.Key]
		result.Refused = append(result.Refused, Refused{at.File, at.Line, key.Namespace, key.Kind, key.Name, refusal.Why})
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
	if format == GitHub {
		return annotate(out, result)
	}
	if format != Text {
		return format.Encode(out, result)
	}
	var doc message.Document
	var refused []string
	for _, object := range result.Refused {
		refused = append(refused, fmt.Sprintf("%s:%d: %s/%s. %s", object.File, object.Line, object.Kind, object.Name, object.Why))
	}
	doc.List(message.ToneBad, "The API server would refuse", refused)
	for _, verdict := range result.Workloads {
		addCheckVerdict(&doc, verdict, result.refuses(verdict))
	}
	if len(result.Workloads) == 0 {
		doc.Paragraph(message.ToneCaution, 0, noWorkloads(result))
	}
	var misplaced []string
	for _, field := range result.Misplaced {
		misplaced = append(misplaced, field.String())
	}
	doc.List(message.ToneBad, "Fields that do nothing", misplaced)
	doc.List(message.ToneNone, "Not checked", result.Unchecked)
	return terminal.Print(out, doc)
}

func noWorkloads(result CheckResult) string {
	const few = 8
	return "The manifest has no workloads to check. It has " + words.Some(result.contents, len(result.contents), few) + "."
}

func stuckTitle(v plan.Verdict) string {
	return fmt.Sprintf("%d of %s would be stuck (%s)", v.Diagnosis.PendingPods, words.Count(v.Replicas, "pod"), v.Diagnosis.Cause)
}

func addCheckVerdict(doc *message.Document, v plan.Verdict, refused bool) {
	pods := words.Count(v.Replicas, "pod")
	switch d := v.Diagnosis; {
	case v.Stuck:
		addTitle(doc, message.ToneBad, d.Namespace, d.Workload, words.Sentences(stuckTitle(v), severityTag(*d)))
		// A fix goes into the manifest itself, and its commands only delete pods: no sync would revert them.
		planned := *d
		planned.Source = nil
		addDiagnosis(doc, planned)
	case v.NotChecked:
		addTitle(doc, message.ToneCaution, v.Namespace, v.Workload, "was not checked")
	case refused:
		addTitle(doc, message.ToneCaution, v.Namespace, v.Workload, "would fit ("+pods+"), but is refused")
	case v.Partial && len(v.Pools) == 0:
		addTitle(doc, message.ToneCaution, v.Namespace, v.Workload, "would be scheduled ("+pods+"), unless unseen pods fill the nodes")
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
