package cluster

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Namespace is a namespace.
type Namespace struct {
	Name        string
	UID         UID
	Labels      Labels
	Annotations Labels
	Deleting    bool
}

// The annotations in which Kubernetes and OpenShift keep a node selector for all of a namespace's pods.
const (
	annotationNodeSelector    = "scheduler.alpha.kubernetes.io/node-selector"
	annotationProjectSelector = "openshift.io/node-selector"
)

// NodeSelector gives the selector that admission adds to the namespace's pods, if the plugin for that is on, and the
// annotation that holds it. The namespace may be nil.
func (n *Namespace) NodeSelector() (selector labels.Set, annotation string) {
	for _, key := range []string{annotationNodeSelector, annotationProjectSelector} {
		if n != nil && n.Annotations.Get(key) != "" {
			// The plugin refuses every pod while the selector does not parse.
			selector, _ = labels.ConvertSelectorToLabelsMap(n.Annotations.Get(key))
			return selector, key
		}
	}
	return nil, ""
}

// Quota is a ResourceQuota.
type Quota struct {
	Namespace string
	Name      string
	Hard      corev1.ResourceList
	Used      corev1.ResourceList
	// Scopes holds spec.scopes and spec.scopeSelector alike. All must match a pod for the quota to count it.
	Scopes []corev1.ScopedResourceSelectorRequirement
	// Limited is the last edit to Hard.
	Limited Write
}

// LimitRange is a LimitRange.
type LimitRange struct {
	Namespace string
	Name      string
	Limits    []corev1.LimitRangeItem
}

// PriorityClass is a PriorityClass.
type PriorityClass struct {
	Name    string
	Value   int32
	Default bool
	// NeverPreempts is preemptionPolicy: Never.
	NeverPreempts bool
}

// RuntimeClass holds what a RuntimeClass adds to its pods.
type RuntimeClass struct {
	Name       string
	Overhead   *nodev1.Overhead
	Scheduling *nodev1.Scheduling
}

// Lease is a leader's lock, which shows whether a scheduler is alive.
type Lease struct {
	Namespace string
	Name      string
	Renewed   Timestamp
	Duration  time.Duration
}

// SchedulerLease names kube-scheduler's Lease.
func SchedulerLease() Key { return Key{"kube-system", KindLease, "kube-scheduler"} }

// Key implements Object.
func (n *Namespace) Key() Key { return Key{Kind: KindNamespace, Name: n.Name} }

// Key implements Object.
func (q *Quota) Key() Key { return Key{q.Namespace, KindQuota, q.Name} }

// Key implements Object.
func (l *LimitRange) Key() Key { return Key{l.Namespace, KindLimitRange, l.Name} }

// Key implements Object.
func (p *PriorityClass) Key() Key { return Key{Kind: KindPriorityClass, Name: p.Name} }

// Key implements Object.
func (r *RuntimeClass) Key() Key { return Key{Kind: KindRuntimeClass, Name: r.Name} }

// Key implements Object.
func (l *Lease) Key() Key { return Key{l.Namespace, KindLease, l.Name} }

func trimNamespace(from *corev1.Namespace) *Namespace {
	return &Namespace{
		Name: from.Name, UID: hashUID(from.UID), Labels: NewLabels(from.Labels),
		Annotations: keptAnnotations(from.Annotations), Deleting: from.DeletionTimestamp != nil,
	}
}

func trimQuota(from *corev1.ResourceQuota) *Quota {
	quota := &Quota{Namespace: from.Namespace, Name: from.Name, Hard: from.Spec.Hard, Used: from.Status.Used}
	quota.Limited = lastWrite(&from.ObjectMeta, fieldHard)
	for _, scope := range from.Spec.Scopes {
		quota.Scopes = append(quota.Scopes,
			corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if from.Spec.ScopeSelector != nil {
		quota.Scopes = append(quota.Scopes, from.Spec.ScopeSelector.MatchExpressions...)
	}
	return quota
}
