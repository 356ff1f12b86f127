package cluster

import (
	"encoding/json"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Karpenter's labels.
const (
	LabelNodePool     = "karpenter.sh/nodepool"
	LabelCapacityType = "karpenter.sh/capacity-type"
)

// ResourceNodes is the name under which a pool's limits count its nodes.
const ResourceNodes corev1.ResourceName = "nodes"

// The conditions of pools and claims that the view keeps.
const (
	ConditionReady               = "Ready"
	ConditionValidationSucceeded = "ValidationSucceeded"
	ConditionNodeClassReady      = "NodeClassReady"
	ConditionRegistrationHealthy = "NodeRegistrationHealthy"

	ConditionLaunched    = "Launched"
	ConditionRegistered  = "Registered"
	ConditionInitialized = "Initialized"
)

// NodePool is Karpenter's description of the nodes that it may start.
type NodePool struct {
	Name    string
	Created Timestamp
	// Edited is the last write to the spec, and zero where the object does not show it.
	Edited Timestamp
	NodeTemplate
	// Limits has an entry for a limit of zero too, unlike other Resources. Used is the capacity of the pool's nodes.
	Limits, Used Resources
	// WrittenLimits has the JSON of each limit, a number or a string, so that an undo can put it back as it was.
	WrittenLimits map[corev1.ResourceName]WrittenQuantity
	Weight        int32
	// Replicas is set for a static pool, which never grows for a pod.
	Replicas   *int64
	Conditions Conditions
	Deleting   bool
}

// WrittenLimit gives one of the Limits as JSON.
func (p *NodePool) WrittenLimit(limit Amount) json.RawMessage {
	if written := p.WrittenLimits[limit.Name]; written != "" {
		return json.RawMessage(written)
	}
	return json.RawMessage(strconv.Quote(limit.String()))
}

// NodeTemplate is what a pool gives each of its claims.
type NodeTemplate struct {
	Labels map[string]string
	// Requirements, Taints and StartupTaints keep their positions, as patches address them by index.
	Requirements  []PoolRequirement
	Taints        []corev1.Taint
	StartupTaints []corev1.Taint
	Class         NodeClassRef
}

// PoolRequirement also has the operators Gte and Lte.
type PoolRequirement struct {
	corev1.NodeSelectorRequirement
	// MinValues is how many values of the key must be left to choose from.
	MinValues int
}

// NodeClassRef names the cloud's half of a pool.
type NodeClassRef struct{ Group, Kind, Name string }

// NodeClaim is Karpenter's request for one machine. Once it is initialized its node says all that matters, and the
// record has only Name, Pool, Created, Node and Initialized.
type NodeClaim struct {
	Name    string
	Pool    string
	Created Timestamp
	// NodeTemplate has no requirements, and the machine's own labels once it is launched.
	NodeTemplate
	// Capacity and Allocatable are known once it is launched.
	Capacity, Allocatable Resources
	// Node is empty until the machine has registered.
	Node       string
	Conditions Conditions
	// Launched means that it has a provider ID.
	Launched    bool
	Initialized bool
	Deleting    bool
}

// Condition is one entry of a status.
type Condition struct {
	Type            string
	Status          corev1.ConditionStatus
	Reason, Message string
	Since           Timestamp
}

// Conditions has at most one of each type.
type Conditions []Condition

// Get gives the zero Condition for a type that is absent.
func (all Conditions) Get(conditionType string) Condition {
	for _, c := range all {
		if c.Type == conditionType {
			return c
		}
	}
	return Condition{}
}

// Key implements Object.
func (p *NodePool) Key() Key { return Key{Kind: KindNodePool, Name: p.Name} }

// Key implements Object.
func (c *NodeClaim) Key() Key { return Key{Kind: KindNodeClaim, Name: c.Name} }

// LastNodeAge is how long a pool without nodes is remembered. It outlasts the pause of a monthly job.
const LastNodeAge = 35 * 24 * time.Hour

// LastNode is a node that a pool had, kept so that the pool can be judged when it has none. No API object holds it.
type LastNode struct {
	Pool string
	// Zone is empty for a node in none. A pool has one record for each of its zones.
	Zone string
	// Node has its name, labels, lasting taints, allocatable and capacity.
	Node *Node
	// Seen is when the pool was last known to have it.
	Seen Timestamp
}

// Key implements Object.
func (n *LastNode) Key() Key { return Key{Kind: KindLastNode, Name: n.Pool + "/" + n.Zone} }
