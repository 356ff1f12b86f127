// Package event holds unpend's wire types: the diagnosis of a stuck workload, and the incident events on NATS.
// It is the project's only public Go API, and needs the standard library alone.
//
// Every string in these types may hold text from the cluster. Escape it for wherever you write it.
package event

import "time"

// Diagnosis says why one workload's pods have no node, and what would free them.
type Diagnosis struct {
	Namespace string   `json:"namespace"`
	Workload  Workload `json:"workload"`
	// Pods names stuck pods. It is empty when the controller could not create any.
	Pods List[string] `json:"pods"`
	// PendingPods counts the stuck pods, or the missing ones when none could be created.
	PendingPods int   `json:"pendingPods"`
	Cause       Cause `json:"cause"`
	// Severity is empty in events from earlier releases.
	Severity Severity `json:"severity,omitempty"`
	// GroupKey names the obstacle, and is the same for every workload behind it.
	GroupKey string `json:"groupKey"`
	// Obstacle is GroupKey in words, as a noun phrase: "the taint dedicated=database:NoSchedule".
	Obstacle string `json:"obstacle"`
	// Summary is one sentence that gives the cause.
	Summary string `json:"summary"`
	// Headline and Why divide Summary for an alert: the clause for its first line, and sentences for the rest.
	// Both are empty where Summary is the headline.
	Headline string `json:"headline,omitempty"`
	Why      string `json:"why,omitempty"`
	// Pool is that of the closest nodes which the pods belong on, or the one that should start them.
	Pool string `json:"pool,omitempty"`
	// PriorityClass and Priority are the stuck pods'.
	PriorityClass string `json:"priorityClass,omitempty"`
	Priority      int32  `json:"priority,omitempty"`
	// SchedulerMessage is Kubernetes' own: the scheduler's, or the controller's when no pod exists.
	SchedulerMessage string `json:"schedulerMessage"`
	TotalNodes       int    `json:"totalNodes"`
	// Blockers is everything in the way on any node, led by the blocker that gave Cause.
	Blockers List[Blocker] `json:"blockers"`
	// Fixes bring the pods to the nodes that they belong on, or make room there. There is at least one, and verified
	// ones come first.
	Fixes List[Fix] `json:"fixes"`
	// Workarounds also schedule the pods, by giving up something that somebody asked for. Each one's Warning says what.
	Workarounds List[Fix] `json:"workarounds,omitempty"`
	// Change is what got a running workload stuck. It is set only if a simulation showed that undoing it frees the pods.
	Change *Change `json:"change,omitempty"`
	// Source is nil when the workload's own object is where a change belongs.
	Source *Source `json:"source,omitempty"`
	// NodeGroups is the table of nodes against filters, with like nodes in one row, closest first.
	NodeGroups List[NodeGroup] `json:"nodeGroups"`
	// Notes are facts that an engineer would look up next.
	Notes List[string] `json:"notes"`
	// Unchecked says what could not be checked, and how to supply it.
	Unchecked List[string] `json:"unchecked"`
	// FitsNow means that the cluster has changed since the scheduler's message, and its next try should succeed.
	FitsNow bool `json:"fitsNow,omitempty"`
	// SchedulerDisagrees means that the scheduler gave a reason that unpend cannot confirm. Nothing is verified then.
	SchedulerDisagrees bool `json:"schedulerDisagrees,omitempty"`
	// Preempting means that the scheduler is evicting other pods to make room.
	Preempting bool        `json:"preempting,omitempty"`
	Autoscaler *Autoscaler `json:"autoscaler,omitempty"`
	// Shortened means that text and lists were cut to keep the event within MaxBytes. unpend explain gives the whole.
	Shortened bool `json:"shortened,omitempty"`
}

// Severity says how much of its service a workload has lost.
type Severity string

// The severities.
const (
	// SeverityCritical is for a long-running workload with no Ready pod.
	SeverityCritical Severity = "critical"
	// SeverityWarning is for one with fewer Ready pods than it wants, a Job and a bare pod.
	SeverityWarning Severity = "warning"
	// SeverityInfo is for one at full strength behind a stuck rollout, and for placeholders of negative priority.
	SeverityInfo Severity = "info"
)

// Severities lists them, the worst first.
func Severities() []Severity { return []Severity{SeverityCritical, SeverityWarning, SeverityInfo} }

// Change is an edit to the workload or the cluster.
type Change struct {
	Object Target `json:"object"`
	// At is zero if the cluster does not show it.
	At time.Time `json:"at,omitzero"`
	// By is the field manager, such as kubectl-taint or helm, where the cluster shows one.
	By string `json:"by,omitempty"`
	// Summary is a clause that starts in lower case, with neither the time nor the manager.
	Summary string `json:"summary"`
	// Fields says what changed. It is empty for a node that has gone.
	Fields List[FieldChange] `json:"fields,omitempty"`
}

// FieldChange is one part of a Change. From is empty for what was added or is unknown, and To for what was removed.
type FieldChange struct {
	// Field is a name such as replicas, nodeSelector or containers[app].requests.memory.
	Field string `json:"field"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

// Source is the tool or the operator that writes the workload, and would undo a change that is made anywhere else.
type Source struct {
	Manager Manager `json:"manager"`
	// Kind is that of the object called Name, such as HelmRelease or Prometheus. It is empty for a Helm release.
	Kind string `json:"kind,omitempty"`
	// Name is the release, the application or the custom resource.
	Name string `json:"name"`
}

// Manager is a kind of Source. Later releases may add some.
type Manager string

// The managers.
const (
	ManagerHelm     Manager = "helm"
	ManagerArgoCD   Manager = "argocd"
	ManagerFlux     Manager = "flux"
	ManagerOperator Manager = "operator"
)

// String gives a noun phrase, such as "the Helm release logs".
func (s Source) String() string {
	switch s.Manager {
	case ManagerHelm:
		return "the Helm release " + s.Name
	case ManagerArgoCD:
		return "the Argo CD application " + s.Name
	case ManagerFlux:
		return "the Flux " + s.Kind + " " + s.Name
	default:
		return "the " + s.Kind + " " + s.Name
	}
}

// Workload is the top owner of a pod, or the bare pod itself.
type Workload struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// String gives the form that kubectl takes, such as Deployment/web.
func (w Workload) String() string { return w.Kind + "/" + w.Name }

// Blocker is one obstacle and the nodes that it rules out. One that rules out the pod as a whole names no node.
type Blocker struct {
	Cause     Cause        `json:"cause"`
	NodeCount int          `json:"nodeCount"`
	Nodes     List[string] `json:"nodes"`
	Detail    string       `json:"detail"`
	Taint     *Taint       `json:"taint,omitempty"`
	// Pools names the pools that its nodes are in.
	Pools List[string] `json:"pools,omitempty"`
	// NewNode means that it keeps Pools from starting a node for the pod. It counts no nodes then.
	NewNode bool `json:"newNode,omitempty"`
	// Shortage is set when nodes, a pool or a quota have too little of a resource.
	Shortage *Shortage `json:"shortage,omitempty"`
	// AddedBy is set when the pod's template does not ask for what is in the way.
	AddedBy *Admission `json:"addedBy,omitempty"`
}

// Shortage holds amounts of one resource, as Kubernetes writes them.
type Shortage struct {
	Resource string `json:"resource"`
	// Requested is by one pod.
	Requested string `json:"requested"`
	// Free is the most on any one of the nodes, or what the pool or the quota has left.
	Free string `json:"free"`
	// Total is what the largest of the nodes has for pods, or the limit of the pool or the quota.
	Total string `json:"total"`
}

// Admission is something that changed a pod as it was created.
type Admission struct {
	Kind AdmissionKind `json:"kind"`
	// Name is that of the object or of the injected container. It is empty for an unknown webhook.
	Name string `json:"name,omitempty"`
}

// AdmissionKind is a kind of Admission. Later releases may add some.
type AdmissionKind string

// The kinds of Admission.
const (
	AdmissionRuntimeClass AdmissionKind = "RuntimeClass"
	// AdmissionNamespace is the namespace's node selector.
	AdmissionNamespace  AdmissionKind = "Namespace"
	AdmissionLimitRange AdmissionKind = "LimitRange"
	AdmissionSidecar    AdmissionKind = "Sidecar"
	AdmissionAutoscaler AdmissionKind = "VerticalPodAutoscaler"
	AdmissionWebhook    AdmissionKind = "Webhook"
)

// String gives a noun phrase, such as "the RuntimeClass gvisor".
func (a Admission) String() string {
	switch {
	case a.Kind == AdmissionWebhook:
		return "an admission webhook"
	case a.Kind == AdmissionSidecar:
		return "the injected container " + a.Name
	case a.Kind == AdmissionNamespace:
		return "the namespace " + a.Name
	case a.Name == "":
		return "a " + string(a.Kind)
	default:
		return "the " + string(a.Kind) + " " + a.Name
	}
}

// Taint is a node's taint.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect,omitempty"`
}

// String gives the form that kubectl takes, such as dedicated=database:NoSchedule.
func (t Taint) String() string {
	text := t.Key
	if t.Value != "" {
		text += "=" + t.Value
	}
	if t.Effect != "" {
		text += ":" + t.Effect
	}
	return text
}

// NodeGroup is the nodes of one pool that fail the same filters for the same reasons.
type NodeGroup struct {
	NodeCount int          `json:"nodeCount"`
	Nodes     List[string] `json:"nodes"`
	// Pool is empty for nodes that are in none, and for the rest of a group that spans more than five.
	Pool string `json:"pool,omitempty"`
	// NewNode marks the row of a node that an autoscaler could start in Pool. It counts no nodes.
	NewNode bool `json:"newNode,omitempty"`
	// Failures is in the scheduler's filter order, and empty for nodes that fit.
	Failures List[Failure] `json:"failures"`
}

// Failure is one cell of the table of nodes against filters.
type Failure struct {
	Cause Cause `json:"cause"`
	// Subject is short: a taint, a label, a resource, a claim, a port.
	Subject string `json:"subject"`
}

// Autoscaler is what a node autoscaler does about the stuck pods.
type Autoscaler struct {
	// Name is cluster-autoscaler, Karpenter or Fargate. It is empty for a starting node that none of them is known to have added.
	Name string `json:"name"`
	// NodeComing means that nodes which would take the pods are on their way.
	NodeComing bool `json:"nodeComing"`
	// Message is its latest event about the pods. It is empty if there is none, or none that still holds.
	Message string `json:"message"`
	// Pools names the pools of the nodes that are coming, where they are known.
	Pools List[string] `json:"pools,omitempty"`
	// ExpectedBy is when the first of those nodes will count as overdue.
	ExpectedBy time.Time `json:"expectedBy,omitzero"`
}
