package event

import "encoding/json"

// Role says who can apply a fix.
type Role string

// The roles.
const (
	RoleTeam  Role = "team"
	RoleAdmin Role = "admin"
)

// Fix is a change that frees the workload or, when it is not verified, advice.
type Fix struct {
	Title     string `json:"title"`
	AppliedBy Role   `json:"appliedBy"`
	// Actions says what kinds of change it makes. Events from earlier releases lack it, and Impact.
	Actions List[Action] `json:"actions,omitempty"`
	Impact  Impact       `json:"impact,omitempty"`
	// Capacity is set when a simulation showed how many nodes are missing.
	Capacity *Capacity `json:"capacity,omitempty"`
	// Rivals counts the Pending pods of other workloads that wait for the same room.
	Rivals int `json:"rivals,omitempty"`
	// Victims are the first few pods that the scheduler would preempt after the change.
	Victims List[Victim] `json:"victims,omitempty"`
	// Verified means that the change was simulated on unpend's view of the cluster, with admission, the rollout and the
	// rivals; that every replica got a node; and that Commands bring it about.
	Verified bool `json:"verified"`
	// Nodes names nodes that the pods can use after the fix.
	Nodes List[string] `json:"nodes"`
	// Pools names the pools that would start nodes for them. It has each that might, where the API cannot tell which.
	Pools    List[string] `json:"pools,omitempty"`
	Detail   string       `json:"detail,omitempty"`
	YAML     string       `json:"yaml,omitempty"`
	Commands List[string] `json:"commands"`
	Undo     List[string] `json:"undo"`
	Warning  string       `json:"warning,omitempty"`
	// Patches is Commands for a program: API requests, to be made in order. Advice may have none.
	Patches List[Patch] `json:"patches"`
	// CommandsOmitted means that YAML, Commands, Undo and Patches were too long for the event. The fix is advice then.
	CommandsOmitted bool `json:"commandsOmitted,omitempty"`
	// Fingerprint is the same for fixes that do the same thing, whatever their wording, amounts and nodes.
	// Events from earlier releases lack it.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Victim is a pod that is preempted. Name is empty for another team's.
type Victim struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name,omitempty"`
	Node      string `json:"node"`
}

// Action is a kind of change. Later releases may add some.
type Action string

// The actions.
const (
	ActionTolerate        Action = "tolerate"
	ActionUntaint         Action = "untaint"
	ActionCorrect         Action = "correct"
	ActionDropSelector    Action = "drop-selector"
	ActionLabelNode       Action = "label-node"
	ActionLowerRequest    Action = "lower-request"
	ActionRelaxPlacement  Action = "relax-placement"
	ActionChangeRollout   Action = "change-rollout"
	ActionRaisePriority   Action = "raise-priority"
	ActionAddCapacity     Action = "add-capacity"
	ActionRevert          Action = "revert"
	ActionUncordon        Action = "uncordon"
	ActionRaiseQuota      Action = "raise-quota"
	ActionChangePool      Action = "change-pool"
	ActionChangeStorage   Action = "change-storage"
	ActionChangeScheduler Action = "change-scheduler"
	ActionChangeAdmission Action = "change-admission"
	ActionRestart         Action = "restart"
	ActionRepair          Action = "repair"
	ActionWait            Action = "wait"
	ActionInvestigate     Action = "investigate"
)

// Actions lists every action that this release knows.
func Actions() []Action {
	return []Action{
		ActionTolerate, ActionUntaint, ActionCorrect, ActionDropSelector, ActionLabelNode, ActionLowerRequest,
		ActionRelaxPlacement, ActionChangeRollout, ActionRaisePriority, ActionAddCapacity, ActionRevert, ActionUncordon,
		ActionRaiseQuota, ActionChangePool, ActionChangeStorage, ActionChangeScheduler, ActionChangeAdmission,
		ActionRestart, ActionRepair, ActionWait, ActionInvestigate,
	}
}

// Impact is what a fix does to running pods.
type Impact string

// The impacts.
const (
	ImpactNone Impact = "none"
	// ImpactRestart replaces the workload's running pods, and ImpactDowntime leaves it with none for a while.
	ImpactRestart  Impact = "restart"
	ImpactDowntime Impact = "downtime"
	// ImpactEviction stops other workloads' pods.
	ImpactEviction Impact = "eviction"
)

// Capacity is the nodes that give every replica a place, after its rivals have taken theirs.
type Capacity struct {
	Nodes int `json:"nodes"`
	// Pool is empty for nodes that are in none.
	Pool string `json:"pool,omitempty"`
	// Zone is set when all must be in one zone. Zones is set instead when they must be in several.
	Zone  string         `json:"zone,omitempty"`
	Zones map[string]int `json:"zones,omitempty"`
	// Like names the node of which copies were simulated, with its DaemonSets and its lasting taints.
	Like string `json:"like"`
	// Labels are those that the new nodes need and that node lacks, besides the zone.
	Labels map[string]string `json:"labels,omitempty"`
	// Allocatable is set when that node is too small. It has what each new one needs of those resources.
	Allocatable map[string]string `json:"allocatable,omitempty"`
	// WithoutRivals means that the nodes are enough for this workload alone, and its rivals could take them first.
	WithoutRivals bool `json:"withoutRivals,omitempty"`
}

// PatchType says which API request a Patch is.
type PatchType string

// The patch types. The first three are the values of kubectl patch --type.
const (
	PatchJSON      PatchType = "json"
	PatchMerge     PatchType = "merge"
	PatchStrategic PatchType = "strategic"
	// PatchDelete deletes the target, so that its controller replaces it. It has no body.
	PatchDelete PatchType = "delete"
	// PatchRecreate is for a target that cannot be changed: apply the body to a copy as a strategic merge patch,
	// delete the target, and create the copy.
	PatchRecreate PatchType = "recreate"
	// PatchRun creates a Job from the target CronJob now. It has no body.
	PatchRun PatchType = "run"
	// PatchRollback does what kubectl rollout undo does. The body is {"revision": N}.
	PatchRollback PatchType = "rollback"
	// PatchCreate creates the target. The body is the whole object.
	PatchCreate PatchType = "create"
	// PatchCopy applies the body, a JSON patch that sets another name, to a copy of the target, and creates the copy.
	PatchCopy PatchType = "copy"
	// PatchReplace applies the body, a JSON patch, to a copy of the target. Only if that succeeds, it deletes the target,
	// leaving what that owns, and creates the copy.
	PatchReplace PatchType = "replace"
)

// Patch is one request to the Kubernetes API.
type Patch struct {
	Target Target          `json:"target"`
	Type   PatchType       `json:"type"`
	Body   json.RawMessage `json:"body,omitempty"`
}

// Target names a Kubernetes object.
type Target struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}
