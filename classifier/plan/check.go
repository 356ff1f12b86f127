// Package plan says whether a set of objects would be scheduled, before they are applied.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Input is what is about to be applied.
type Input struct {
	// Objects have their namespaces. One of a kind that no view holds is a PartialObjectMetadata.
	Objects []runtime.Object
	// Namespace is the one that the objects were given for want of their own.
	Namespace string
	// Accounts says of some of the cluster's ServiceAccounts whether they exist.
	Accounts map[cluster.Key]bool
	// Pools are Karpenter's.
	Pools []*cluster.NodePool
	// LiveTemplates has the whole pod templates of the cluster's workloads, where they are known. The view keeps only
	// what bears on scheduling, and so cannot show whether applying a workload starts a rollout.
	LiveTemplates map[cluster.Key]*corev1.PodTemplateSpec
}

// Result is the answer for a whole Input.
type Result struct {
	Verdicts []Verdict
	// Refusals are the objects that the API server would not accept.
	Refusals []Refusal
	// Unchecked says what could not be taken into account.
	Unchecked []string
}

// Refusal is one object. Why is a sentence.
type Refusal struct {
	Key cluster.Key
	Why string
}

// Verdict is the answer for one workload.
type Verdict struct {
	Namespace string         `json:"namespace"`
	Workload  event.Workload `json:"workload"`
	Stuck     bool           `json:"stuck"`
	// NotChecked means that its pods were not simulated, or not all of them. Warnings says why.
	NotChecked bool `json:"notChecked,omitempty"`
	// Partial means that the view may lack pods, so that the nodes may have less room than the verdict counts on.
	Partial  bool `json:"partial,omitempty"`
	Replicas int  `json:"replicas"`
	// Nodes names some that would take its pods.
	Nodes event.List[string] `json:"nodes"`
	// Pools names the pools that would start nodes for them.
	Pools event.List[string] `json:"pools,omitempty"`
	// NodesWithoutPod is for a DaemonSet.
	NodesWithoutPod event.List[event.Blocker] `json:"nodesWithoutPod"`
	Warnings        event.List[string]        `json:"warnings"`
	// Diagnosis is set exactly when Stuck is.
	Diagnosis *event.Diagnosis `json:"-"`

	// inconclusive means that the scheduler would get its pods, and it is not known whether they would fit.
	inconclusive bool
}

// Inconclusive reports whether the workload fails the check although it was not found to be stuck.
func (v Verdict) Inconclusive() bool { return v.inconclusive }

// Problem reports whether some workload would be stuck, or may be, or some object refused.
func (r Result) Problem() bool {
	return len(r.Refusals) > 0 || slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Stuck || v.inconclusive })
}

// Check simulates applying the objects. It changes neither them nor the view.
func Check(view *cluster.View, in Input, options classifier.Options) Result {
	overlay, gate := view.Overlay(), newGate(view, in)
	applyPools(overlay, in.Pools)
	stages, leftOut := helmStages(view, in.Objects)
	var result Result
	gate.unchecked = leftOut
	for _, stage := range stages {
		workloads, supportingObjects := sortObjects(stage)
		gate.enter(stage)
		applySupportingObjects(overlay, supportingObjects, gate)
		for _, w := range workloads {
			w.replaceExisting(overlay, in.LiveTemplates[w.Key()])
			w.refusal = gate.podRefusal(overlay, w.Workload)
		}
		gate.count(overlay, stage, workloads)
		placeAll(overlay, workloads, options)
		for _, w := range workloads {
			result.Verdicts, gate.unchecked = append(result.Verdicts, w.verdict), append(gate.unchecked, w.unchecked...)
		}
	}
	result.Refusals = gate.refusals
	for _, note := range gate.unchecked {
		if !slices.Contains(result.Unchecked, note) {
			result.Unchecked = append(result.Unchecked, note)
		}
	}
	return result
}

// sortObjects gives the objects their defaults, and parts the workloads from the rest.
func sortObjects(objects []runtime.Object) (workloads []*plannedWorkload, supportingObjects []cluster.Object) {
	var trimmer cluster.Trimmer
	latest := map[cluster.Key]*plannedWorkload{}
	for _, object := range objects {
		object = object.DeepCopyObject()
		setDefaults(object)
		record, kept := trimmer.Trim(object)
		if w, isWorkload := AsWorkload(object); isWorkload {
			planned := &plannedWorkload{Workload: w, controller: controllerOf(w, record), invalid: negativeCounts(object)}
			latest[w.Key()], workloads = planned, append(workloads, planned)
		} else if kept {
			supportingObjects = append(supportingObjects, record)
		}
	}
	// Of two workloads with one name, the later is what stays applied.
	return slices.DeleteFunc(workloads, func(w *plannedWorkload) bool { return latest[w.Key()] != w }), supportingObjects
}

// maxRounds is how often a workload is tried, and so the longest chain of workloads that each wait for a later one.
const maxRounds = 20

// placeAll places the workloads one after another, so that together they must fit. One that is stuck is tried again
// once others have their nodes, as it may want to be beside them.
func placeAll(view *cluster.View, workloads []*plannedWorkload, options classifier.Options) {
	waiting := slices.Clone(workloads)
	slices.SortStableFunc(waiting, func(a, b *plannedWorkload) int { return cmp.Compare(a.rank(), b.rank()) })
	for range maxRounds {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(w *plannedWorkload) bool {
			w.place(view, options)
			return !w.verdict.Stuck
		})
		if len(waiting) == before {
			return
		}
	}
	for _, w := range waiting {
		w.giveUp(fmt.Sprintf(
			"It may be waiting for another workload of the manifest, and unpend follows a chain of at most %d.", maxRounds))
	}
}
