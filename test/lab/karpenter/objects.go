package karpenter

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The labels of Karpenter and of its kwok provider.
const (
	LabelPool         = "karpenter.sh/nodepool"
	LabelCapacityType = "karpenter.sh/capacity-type"
	LabelFamily       = "karpenter.kwok.sh/instance-family"
	LabelCPU          = "karpenter.kwok.sh/instance-cpu"
)

// The operators that only a pool has.
const (
	OpGte corev1.NodeSelectorOperator = "Gte"
	OpLte corev1.NodeSelectorOperator = "Lte"
)

// ResourceNodes is the limit on a pool's number of nodes.
const ResourceNodes corev1.ResourceName = "nodes"

// ClassState is the state of a pool's NodeClass.
type ClassState string

// The states. The zero value is a class that is ready.
const (
	ClassNotReady ClassState = "not ready"
	ClassMissing  ClassState = "missing"
)

// Pool is what a test chooses of a NodePool, and of the NodeClass with the same name.
type Pool struct {
	Name          string              `json:"name"`
	Labels        map[string]string   `json:"labels,omitempty"`
	Requirements  []Requirement       `json:"requirements,omitempty"`
	Taints        []corev1.Taint      `json:"taints,omitempty"`
	StartupTaints []corev1.Taint      `json:"startupTaints,omitempty"`
	Limits        corev1.ResourceList `json:"limits,omitempty"`
	Weight        int                 `json:"weight,omitempty"`
	// Replicas makes it a static pool. kwok needs such a pool to require an instance type.
	Replicas *int       `json:"replicas,omitempty"`
	Class    ClassState `json:"class,omitempty"`
}

// Requirement is one of a pool's.
type Requirement struct {
	corev1.NodeSelectorRequirement `json:",inline"`
	MinValues                      int `json:"minValues,omitempty"`
}

// Require gives a requirement without MinValues.
func Require(key string, operator corev1.NodeSelectorOperator, values ...string) Requirement {
	return Requirement{NodeSelectorRequirement: corev1.NodeSelectorRequirement{Key: key, Operator: operator, Values: values}}
}

// NodePool has the fields of the API's object that tests write or read.
type NodePool struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              NodePoolSpec `json:"spec"`
	Status            struct {
		Conditions []metav1.Condition  `json:"conditions"`
		Resources  corev1.ResourceList `json:"resources"`
	} `json:"status,omitzero"`
}

// NodePoolSpec is a NodePool's spec.
type NodePoolSpec struct {
	Template struct {
		Metadata struct {
			Labels map[string]string `json:"labels,omitempty"`
		} `json:"metadata"`
		Spec claimSpec `json:"spec"`
	} `json:"template"`
	Limits     corev1.ResourceList `json:"limits,omitempty"`
	Weight     int                 `json:"weight,omitempty"`
	Replicas   *int                `json:"replicas,omitempty"`
	Disruption disruption          `json:"disruption"`
}

type disruption struct {
	ConsolidateAfter string   `json:"consolidateAfter"`
	Budgets          []budget `json:"budgets"`
}

type budget struct {
	Nodes string `json:"nodes"`
}

type claimSpec struct {
	NodeClassRef  classRef       `json:"nodeClassRef"`
	Requirements  []Requirement  `json:"requirements"`
	Taints        []corev1.Taint `json:"taints,omitempty"`
	StartupTaints []corev1.Taint `json:"startupTaints,omitempty"`
}

type classRef struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

func (p Pool) nodePool() NodePool {
	pool := NodePool{
		TypeMeta: metav1.TypeMeta{APIVersion: "karpenter.sh/v1", Kind: "NodePool"}, ObjectMeta: metav1.ObjectMeta{Name: p.Name},
		Spec: NodePoolSpec{
			Limits: p.Limits, Weight: p.Weight, Replicas: p.Replicas,
			// No node is ever replaced, so every new claim of a dynamic pool is for a Pending pod.
			Disruption: disruption{ConsolidateAfter: "Never", Budgets: []budget{{Nodes: "0"}}},
		},
	}
	pool.Spec.Template.Metadata.Labels = p.Labels
	pool.Spec.Template.Spec = claimSpec{
		NodeClassRef: classRef{Group: classGroup, Kind: classKind, Name: p.Name},
		Requirements: append([]Requirement{}, p.Requirements...), Taints: p.Taints, StartupTaints: p.StartupTaints,
	}
	return pool
}

// Ready reports whether Karpenter has found the pool fit for use.
func (p NodePool) Ready() bool { return meta.IsStatusConditionTrue(p.Status.Conditions, "Ready") }

// Broken reports whether Karpenter has found the pool unfit for use. A new pool is neither this nor Ready.
func (p NodePool) Broken() bool { return meta.IsStatusConditionFalse(p.Status.Conditions, "Ready") }

// NodeClaim has the fields of the API's object that tests read.
type NodeClaim struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              claimSpec `json:"spec"`
	Status            struct {
		Conditions  []metav1.Condition  `json:"conditions"`
		ProviderID  string              `json:"providerID"`
		Allocatable corev1.ResourceList `json:"allocatable"`
	} `json:"status"`
}

// Pool names the claim's pool.
func (c NodeClaim) Pool() string { return c.Labels[LabelPool] }

// Registered reports whether Karpenter has given the claim's node its labels and taints.
func (c NodeClaim) Registered() bool {
	return meta.IsStatusConditionTrue(c.Status.Conditions, "Registered")
}

// Initialized reports whether the claim's node has lost its start-up taints, and has the devices that it was made for.
func (c NodeClaim) Initialized() bool {
	return meta.IsStatusConditionTrue(c.Status.Conditions, "Initialized")
}
