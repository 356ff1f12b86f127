package print

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
)

// maxListed is the most lines in one of whatif's lists.
const maxListed = 20

var verdictTones = map[whatif.Verdict]message.Tone{
	whatif.Safe: message.ToneGood, whatif.Caution: message.ToneCaution, whatif.MayFail: message.ToneWarning, whatif.Fails: message.ToneBad,
}

// Whatif prints the result of one scenario.
func Whatif(out io.Writer, format Format, s whatif.Scenario, r whatif.Result) error {
	if format != Text {
		return format.Encode(out, r)
	}
	var doc message.Document
	doc.Heading(verdictTones[r.Verdict], verdictLine(s, r))
	doc.Paragraph(message.ToneNone, 1, growthSentence(r.Pools))
	doc.Paragraph(message.ToneNone, 1, neededSentence(r.Needed))
	workloads := len(r.Diagnoses) + len(r.Latent)
	if workloads > 1 {
		addCapped(&doc, message.ToneBad, "Left Pending", worstForecasts(r.Diagnoses), forecastLine)
		addCapped(&doc, message.ToneCaution, "Pending after a restart", worstForecasts(r.Latent), forecastLine)
	}
	addCapped(&doc, message.ToneBad, "Disruption budgets", r.Budgets, func(b whatif.Budget) string {
		return fmt.Sprintf("%s in %s %s keep %s from being evicted: %s.", b.Name, b.Namespace, modal(b.May), words.Count(b.Pods, "pod"), b.Why)
	})
	addCapped(&doc, message.ToneCaution, "Pods that nothing would recreate", r.Lost, func(pod whatif.LostPod) string {
		return fmt.Sprintf("%s in %s, on %s: %s.", pod.Name, pod.Namespace, pod.Node, pod.Why)
	})
	addCapped(&doc, message.ToneCaution, "Pods that would be preempted", r.Preempted, func(pod whatif.Preempted) string {
		return fmt.Sprintf("%s in %s, on %s", pod.Name, pod.Namespace, pod.Node)
	})
	addCapped(&doc, message.ToneCaution, "Pending until the lost nodes are deleted", r.UntilDeleted, whatif.Workload.String)
	if len(r.UntilDeleted) > 0 {
		doc.Paragraph(message.ToneNone, 1, "Their topology spread counts a node that is only NotReady, unless it has nodeTaintsPolicy: Honor.")
	}
	doc.List(message.ToneNone, "Notes", r.Notes)
	doc.List(message.ToneNone, "Not checked", r.Unchecked)
	if workloads <= maxInDetail {
		addForecasts(&doc, message.ToneBad, r.Diagnoses, "")
		addForecasts(&doc, message.ToneCaution, r.Latent, " after a restart")
	} else {
		doc.Gap()
		doc.Paragraph(message.ToneMuted, 0, "-o yaml has every workload, with its evidence and its commands.")
	}
	return terminal.Print(out, doc)
}

func modal(may bool) string {
	if may {
		return "may"
	}
	return "would"
}

// action gives "Draining worker-1".
func action(s whatif.Scenario) string {
	nodes := words.Count(len(s.Nodes), "node")
	if len(s.Nodes) <= 2 {
		var names []string
		for _, node := range s.Nodes {
			names = append(names, node.Name)
		}
		nodes = words.And(names)
	}
	switch {
	case s.DownZone != "":
		return "Losing the zone " + s.DownZone + " (" + words.Count(len(s.Nodes), "node") + ")"
	case s.Verb == whatif.Lose:
		return "Losing " + nodes
	case s.Verb == whatif.Drain:
		return "Draining " + nodes
	case s.Edit.Remove:
		return fmt.Sprintf("Removing the %s %s from %s", s.Verb, s.Edit, nodes)
	default:
		return fmt.Sprintf("Putting the %s %s on %s", s.Verb, s.Edit, nodes)
	}
}

func verdictLine(s whatif.Scenario, r whatif.Result) string {
	var clauses []string
	count := func(n int, format, unit string) {
		if n > 0 {
			clauses = append(clauses, fmt.Sprintf(format, words.Count(n, unit)))
		}
	}
	for _, may := range []bool{false, true} {
		count(countOf(r.Diagnoses, func(d whatif.Diagnosis) bool { return d.May == may }), modal(may)+" leave %s Pending", "workload")
		count(countOf(r.Budgets, func(b whatif.Budget) bool { return b.May == may }), modal(may)+" be held up by %s", "disruption budget")
	}
	if len(clauses) > 0 {
		return "Not safe: " + words.Uncapitalize(action(s)) + " " + words.And(clauses)
	}
	sure := countOf(r.Latent, func(d whatif.Diagnosis) bool { return !d.May })
	count(sure, "%s could not come back after a restart", "workload")
	count(len(r.Latent)-sure, "%s may not come back after a restart", "workload")
	count(len(r.UntilDeleted), "%s would wait for the nodes to be deleted", "workload")
	count(len(r.Lost), "nothing would recreate %s", "pod")
	count(len(r.Preempted), "%s would be preempted", "pod")
	switch {
	case len(clauses) > 0:
		return action(s) + " leaves nothing Pending, but " + words.And(clauses)
	case r.Verdict != whatif.Safe:
		return action(s) + " leaves nothing Pending, as far as that could be checked"
	case r.Displaced == 0:
		return "Safe: " + words.Uncapitalize(action(s)) + " displaces no pod"
	default:
		return "Safe: " + words.Uncapitalize(action(s)) + " displaces " + words.Count(r.Displaced, "pod") + words.Pick(r.Displaced, ", which gets", ", and each gets") + " a node"
	}
}

func countOf[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

func growthSentence(pools []whatif.Growth) string {
	var parts []string
	for _, growth := range pools {
		parts = append(parts, words.Count(growth.Nodes, "node")+" in the pool "+growth.Pool)
	}
	if parts == nil {
		return ""
	}
	return "Autoscaling would add about " + words.And(parts) + ", if the cloud delivers."
}

func neededSentence(n *whatif.Needed) string {
	if n == nil {
		return ""
	}
	var models, except []string
	for _, model := range n.Models {
		text := "like " + model.Like
		if model.Pool != "" {
			text = "in the pool " + model.Pool + ", " + text
		}
		if model.Zone != "" {
			text += ", in " + model.Zone
		}
		if len(n.Models) > 1 {
			text = strconv.Itoa(model.Nodes) + " " + text
		}
		models = append(models, text)
	}
	for _, workload := range n.Except {
		except = append(except, workload.String())
	}
	sentence := words.Count(n.Nodes, "more node") + " (" + strings.Join(models, "; ") + ")"
	if except != nil {
		return sentence + " would make room for all but " + words.Some(except, len(except), namesInProse) + "."
	}
	return sentence + " would make room for all."
}

func addCapped[T any](doc *message.Document, tone message.Tone, heading string, items []T, line func(T) string) {
	var lines []string
	for _, item := range items[:min(len(items), maxListed)] {
		lines = append(lines, line(item))
	}
	if len(items) > maxListed {
		lines = append(lines, words.AndMore(len(items)-maxListed))
	}
	doc.List(tone, heading, lines)
}

func worstForecasts(all []whatif.Diagnosis) []whatif.Diagnosis {
	return slices.SortedStableFunc(slices.Values(all), func(a, b whatif.Diagnosis) int {
		return cmp.Or(fit.TrueFirst(b.May, a.May), compareSeverity(b.Severity, a.Severity), cmp.Compare(b.PendingPods, a.PendingPods))
	})
}

func forecastVerdict(d whatif.Diagnosis, when string) string {
	return words.Sentences(fmt.Sprintf("%s %s be Pending%s (%s)", words.Count(d.PendingPods, "pod"), modal(d.May), when, d.Cause), severityTag(d.Diagnosis))
}

func forecastLine(d whatif.Diagnosis) string {
	return fmt.Sprintf("%s in %s: %s. %s: %s", d.Workload, d.Namespace, forecastVerdict(d, ""), message.FixLabel(d.Fixes[0]), d.Fixes[0].Title)
}

func addForecasts(doc *message.Document, tone message.Tone, all []whatif.Diagnosis, when string) {
	for _, d := range worstForecasts(all) {
		addTitle(doc, tone, d.Namespace, d.Workload, forecastVerdict(d, when))
		addDiagnosis(doc, d.Diagnosis)
	}
}
