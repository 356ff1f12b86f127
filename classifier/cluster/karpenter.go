package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// These types are the fields of karpenter.sh/v1 that the view is made from. A snapshot may hold all that they declare.
type (
	// NodePoolSpec is a NodePool's spec.
	NodePoolSpec struct {
		Template struct {
			Metadata struct {
				Labels map[string]string `json:"labels,omitempty"`
			} `json:"metadata,omitzero"`
			Spec NodeClaimSpec `json:"spec,omitzero"`
		} `json:"template,omitzero"`
		Limits   map[corev1.ResourceName]WrittenQuantity `json:"limits,omitempty"`
		Weight   int32                                   `json:"weight,omitempty"`
		Replicas *int64                                  `json:"replicas,omitempty"`
	}

	// NodePoolStatus is a NodePool's status.
	NodePoolStatus struct {
		Resources  corev1.ResourceList `json:"resources,omitempty"`
		Conditions []metav1.Condition  `json:"conditions,omitempty"`
	}

	// NodeClaimSpec is a NodeClaim's spec, and that of a pool's template.
	NodeClaimSpec struct {
		Requirements  []RequirementSpec `json:"requirements,omitempty"`
		Taints        []corev1.Taint    `json:"taints,omitempty"`
		StartupTaints []corev1.Taint    `json:"startupTaints,omitempty"`
		NodeClassRef  struct {
			Group string `json:"group,omitempty"`
			Kind  string `json:"kind,omitempty"`
			Name  string `json:"name,omitempty"`
		} `json:"nodeClassRef,omitzero"`
	}

	// RequirementSpec is one of a spec's requirements.
	RequirementSpec struct {
		corev1.NodeSelectorRequirement `json:",inline"`
		MinValues                      int `json:"minValues,omitempty"`
	}

	// NodeClaimStatus is a NodeClaim's status.
	NodeClaimStatus struct {
		ProviderID  string              `json:"providerID,omitempty"`
		NodeName    string              `json:"nodeName,omitempty"`
		Capacity    corev1.ResourceList `json:"capacity,omitempty"`
		Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
		Conditions  []metav1.Condition  `json:"conditions,omitempty"`
	}
)

// WrittenQuantity is a quantity as its JSON has it. The API server does not normalize those of a custom resource.
type WrittenQuantity string

// UnmarshalJSON refuses what is no quantity.
func (q *WrittenQuantity) UnmarshalJSON(text []byte) error {
	*q = WrittenQuantity(text)
	return new(resource.Quantity).UnmarshalJSON(text)
}

// MarshalJSON implements json.Marshaler.
func (q WrittenQuantity) MarshalJSON() ([]byte, error) { return []byte(q), nil }

// NewNodePool gives the record of a NodePool.
func NewNodePool(meta *metav1.ObjectMeta, spec *NodePoolSpec, status *NodePoolStatus) *NodePool {
	pool := &NodePool{
		Name: intern(meta.Name), Created: timestamp(meta.CreationTimestamp.Time), Edited: lastWrite(meta, fieldSpec).At,
		NodeTemplate: newNodeTemplate(spec.Template.Metadata.Labels, &spec.Template.Spec),
		Used:         NewResources(status.Resources),
		Weight:       spec.Weight, Replicas: spec.Replicas, WrittenLimits: spec.Limits,
		Conditions: newConditions(status.Conditions,
			ConditionReady, ConditionValidationSucceeded, ConditionNodeClassReady, ConditionRegistrationHealthy),
		Deleting: meta.DeletionTimestamp != nil,
	}
	for name, written := range spec.Limits {
		var limit resource.Quantity
		_ = limit.UnmarshalJSON([]byte(written)) // It was checked as it was decoded.
		pool.Limits = append(pool.Limits, NewAmount(name, limit))
	}
	slices.SortFunc(pool.Limits, compareAmounts)
	return pool
}

// NewNodeClaim gives the record of a NodeClaim.
func NewNodeClaim(meta *metav1.ObjectMeta, spec *NodeClaimSpec, status *NodeClaimStatus) *NodeClaim {
	claim := &NodeClaim{
		Name: meta.Name, Pool: intern(meta.Labels[LabelNodePool]), Created: timestamp(meta.CreationTimestamp.Time),
		Node: status.NodeName,
	}
	conditions := newConditions(status.Conditions, ConditionLaunched, ConditionRegistered, ConditionInitialized)
	if conditions.Get(ConditionInitialized).Status == corev1.ConditionTrue {
		claim.Initialized = true
		return claim
	}
	claim.Launched = status.ProviderID != ""
	// Its labels say which machine it is, and the requirements can name hundreds.
	spec = new(*spec)
	spec.Requirements = nil
	claim.NodeTemplate, claim.Conditions = newNodeTemplate(meta.Labels, spec), conditions
	claim.Capacity, claim.Allocatable = NewResources(status.Capacity), NewResources(status.Allocatable)
	claim.Deleting = meta.DeletionTimestamp != nil
	return claim
}

func newNodeTemplate(labels map[string]string, spec *NodeClaimSpec) NodeTemplate {
	class := spec.NodeClassRef
	template := NodeTemplate{
		Taints: internTaints(spec.Taints), StartupTaints: internTaints(spec.StartupTaints),
		Class: NodeClassRef{intern(class.Group), intern(class.Kind), intern(class.Name)},
	}
	if len(labels) > 0 {
		template.Labels = NewLabels(labels).interned().Map()
	}
	for _, from := range spec.Requirements {
		requirement := PoolRequirement(from)
		requirement.Key, requirement.Values = intern(from.Key), slices.Clone(from.Values)
		for i, value := range requirement.Values {
			requirement.Values[i] = intern(value)
		}
		template.Requirements = append(template.Requirements, requirement)
	}
	return template
}

// newConditions keeps the order of types, so that a status that is only reordered is no change.
func newConditions(all []metav1.Condition, types ...string) Conditions {
	var kept Conditions
	for _, conditionType := range types {
		at := slices.IndexFunc(all, func(c metav1.Condition) bool { return c.Type == conditionType })
		if at < 0 {
			continue
		}
		from := all[at]
		kept = append(kept, Condition{
			Type: conditionType, Status: corev1.ConditionStatus(intern(string(from.Status))),
			Reason: intern(truncateName(from.Reason)), Message: intern(truncateMessage(from.Message)),
			Since: timestamp(from.LastTransitionTime.Time),
		})
	}
	return kept
}

// TrimSpecWrites keeps what NewNodePool reads of managedFields.
func TrimSpecWrites(meta *metav1.ObjectMeta) []metav1.ManagedFieldsEntry {
	last := lastWrite(meta, fieldSpec)
	if last.At == 0 {
		return nil
	}
	return []metav1.ManagedFieldsEntry{{
		Manager: last.By, Time: new(metav1.NewTime(last.At.Time())), FieldsV1: metav1.NewFieldsV1(`{` + fieldSpec + `:{}}`),
	}}
}
