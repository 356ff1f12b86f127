package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Node is one node. It holds no heartbeat, so it changes only when something that matters does.
type Node struct {
	Name        string
	Labels      map[string]string
	Taints      []corev1.Taint
	Allocatable Resources
	// Capacity is kept only for a node of Karpenter's, whose limits count it.
	Capacity      Resources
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
	n.Taints, n.KubeletVersion = internTaints(n.Taints), intern(n.KubeletVersion)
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
