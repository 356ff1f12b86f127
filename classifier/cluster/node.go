package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Node is one node. It holds no heartbeat, so it changes only when something that matters does.
type Node struct {
	Name        string
	Labels      map[string]string
	Taints      []corev1.Taint
	Allocatable Resources
	// Capacity is kept only for a node of Karpenter's, whose limits count it.
	Capacity Resources
	// Unoffered has the extended resources that the node lists with none allocatable, and its capacity of each.
	Unoffered     []Amount
	Unschedulable bool
	// CordonedAt and CordonedBy are zero unless the node is cordoned and the object shows them.
	CordonedAt Timestamp
	CordonedBy string
	// Tainted is the last edit to the list of taints, which need not have added one.
	Tainted Write
	Created Timestamp
	// Problems holds the conditions that are not as they should be.
	Problems       []NodeProblem
	KubeletVersion string
	// Features is the kubelet's declared features, joined.
	Features string
}

// NodeProblem is a condition in a bad state.
type NodeProblem struct {
	Type    corev1.NodeConditionType
	Status  corev1.ConditionStatus
	Reason  string
	Message string
	Since   Timestamp
}

// Key implements Object.
func (n *Node) Key() Key { return Key{Kind: KindNode, Name: n.Name} }

// HasTaint compares the key, the value and the effect.
func (n *Node) HasTaint(taint *corev1.Taint) bool {
	return slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return t.MatchTaint(taint) && t.Value == taint.Value })
}

func trimNode(from *corev1.Node) *Node {
	node := &Node{
		Name:           from.Name,
		Labels:         from.Labels,
		Taints:         from.Spec.Taints,
		Allocatable:    NewResources(from.Status.Allocatable),
		Unschedulable:  from.Spec.Unschedulable,
		Created:        timestamp(from.CreationTimestamp.Time),
		KubeletVersion: from.Status.NodeInfo.KubeletVersion,
	}
	if from.Status.Allocatable == nil {
		node.Allocatable = NewResources(from.Status.Capacity)
	}
	if from.Labels[LabelNodePool] != "" {
		node.Capacity = NewResources(from.Status.Capacity)
	}
	node.Features = strings.Join(from.Status.DeclaredFeatures, ",")
	for name, quantity := range from.Status.Allocatable {
		if quantity.IsZero() && IsExtended(name) {
			node.Unoffered = append(node.Unoffered, NewAmount(name, from.Status.Capacity[name]))
		}
	}
	slices.SortFunc(node.Unoffered, compareAmounts)
	if node.Unschedulable {
		cordoned := lastWrite(&from.ObjectMeta, fieldUnschedulable)
		node.CordonedAt, node.CordonedBy = cmp.Or(cordonTaintedAt(from), cordoned.At), cordoned.By
	}
	if len(node.Taints) > 0 {
		node.Tainted = lastWrite(&from.ObjectMeta, fieldTaints)
	}
	for _, c := range from.Status.Conditions {
		if isProblem(c.Type, c.Status) {
			node.Problems = append(node.Problems,
				NodeProblem{c.Type, c.Status, c.Reason, truncateMessage(c.Message), timestamp(c.LastTransitionTime.Time)})
		}
	}
	return node
}

// compact shares the node's strings with other nodes. Trim leaves this to the View, as most updates are heartbeats
// that the View drops.
func (n *Node) compact() {
	if n.Labels != nil {
		n.Labels = NewLabels(n.Labels).interned().Map()
	}
	n.Taints, n.KubeletVersion, n.Features = internTaints(n.Taints), intern(n.KubeletVersion), intern(n.Features)
}

func internTaints(taints []corev1.Taint) []corev1.Taint {
	taints = slices.Clone(taints)
	for i := range taints {
		taint := &taints[i]
		taint.Key, taint.Value = intern(taint.Key), intern(taint.Value)
		taint.Effect = corev1.TaintEffect(intern(string(taint.Effect)))
	}
	return taints
}

func isProblem(condition corev1.NodeConditionType, status corev1.ConditionStatus) bool {
	switch condition {
	case corev1.NodeReady:
		return status != corev1.ConditionTrue
	case corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable:
		return status == corev1.ConditionTrue
	default:
		return false
	}
}

func cordonTaintedAt(node *corev1.Node) Timestamp {
	for _, taint := range node.Spec.Taints {
		if taint.Key == corev1.TaintNodeUnschedulable && taint.TimeAdded != nil {
			return timestamp(taint.TimeAdded.Time)
		}
	}
	return 0
}
