package whatif

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// Verdict sums a Result up.
type Verdict string

// The verdicts, from best to worst.
const (
	Safe Verdict = "safe"
	// Caution means that nothing is left Pending or held up, and yet something is lost, latent or unchecked.
	Caution Verdict = "caution"
	// MayFail means that it depends on the scheduler's choices, or could not be shown to be safe.
	MayFail Verdict = "may-fail"
	Fails   Verdict = "fails"
)

// Compare is negative if v is the better.
func (v Verdict) Compare(other Verdict) int {
	order := []Verdict{Safe, Caution, MayFail, Fails}
	return slices.Index(order, v) - slices.Index(order, other)
}

// Problem reports whether pods would or may be left Pending, or a drain held up.
func (v Verdict) Problem() bool { return v == MayFail || v == Fails }

// Result is the answer for one Scenario.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Displaced counts the pods that would be replaced.
	Displaced int `json:"displaced"`
	// Diagnoses has the workloads that are left Pending, and Latent those that would be once their pods restart.
	Diagnoses event.List[Diagnosis] `json:"diagnoses"`
	Latent    event.List[Diagnosis] `json:"latent"`
	Budgets   event.List[Budget]    `json:"budgets"`
	Lost      event.List[LostPod]   `json:"lost"`
	// Preempted has the pods that replacements push off other nodes, in one of the ways that it can go.
	Preempted event.List[Preempted] `json:"preempted"`
	// UntilDeleted has the workloads that are Pending for as long as the lost nodes are only NotReady.
	UntilDeleted event.List[Workload] `json:"untilDeleted"`
	// Pools is what autoscalers would add.
	Pools event.List[Growth] `json:"pools"`
	// Needed is nil unless some nodes, added beforehand, would help.
	Needed    *Needed            `json:"needed,omitempty"`
	Notes     event.List[string] `json:"notes"`
	Unchecked event.List[string] `json:"unchecked"`
}

// Diagnosis is the usual one, of a state that the cluster could end in.
type Diagnosis struct {
	event.Diagnosis
	// May means that it can also end in a state where these pods have nodes.
	May bool `json:"may"`
}

// Workload names one.
type Workload struct {
	Namespace string         `json:"namespace"`
	Workload  event.Workload `json:"workload"`
}

func workloadOf(key cluster.WorkloadKey) Workload {
	return Workload{key.Namespace, event.Workload{Kind: key.Kind, Name: key.Name}}
}

// String gives "Deployment/web in shop".
func (w Workload) String() string { return w.Workload.String() + " in " + w.Namespace }

// Budget is a PodDisruptionBudget that holds a drain up.
type Budget struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Pods counts those that stay on the nodes for it.
	Pods int    `json:"pods"`
	May  bool   `json:"may"`
	Why  string `json:"why"`
}

// LostPod is one that nothing would recreate.
type LostPod struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Node      string `json:"node"`
	Why       string `json:"why"`

	pod *cluster.Pod
}

// Preempted is a pod that the scheduler deletes to make room.
type Preempted struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Node      string `json:"node"`
}

// Growth is the nodes that one pool would start. It is an estimate where the pool chooses their size.
type Growth struct {
	Pool  string `json:"pool"`
	Nodes int    `json:"nodes"`
}

// Needed is the nodes with which the workloads surely get their pods back.
type Needed struct {
	Nodes  int                     `json:"nodes"`
	Models event.List[NeededModel] `json:"models"`
	// Except has the workloads that more of such nodes do not help.
	Except event.List[Workload] `json:"except"`
}

// NeededModel is some copies of one node, as it is before the change.
type NeededModel struct {
	Nodes int    `json:"nodes"`
	Like  string `json:"like"`
	Pool  string `json:"pool,omitempty"`
	Zone  string `json:"zone,omitempty"`
}

func (r *Result) conclude() {
	may := len(r.Diagnoses)+len(r.Budgets) > 0
	switch {
	case slices.ContainsFunc(r.Diagnoses, func(d Diagnosis) bool { return !d.May }) || slices.ContainsFunc(r.Budgets, func(b Budget) bool { return !b.May }):
		r.Verdict = Fails
	case may:
		r.Verdict = MayFail
	case len(r.Latent)+len(r.Lost)+len(r.Preempted)+len(r.UntilDeleted)+len(r.Unchecked) > 0:
		r.Verdict = Caution
	default:
		r.Verdict = Safe
	}
}
