package home

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/taints"
)

// TeamLabel is the label whose value, like the name of a namespace, can be the name on a taint.
const TeamLabel = "team"

// stepsPerComparison is the cost of holding a toleration against a taint, in the steps of a fit.Budget.
const stepsPerComparison = 20

// maxNearMisses is the most of a node's taints that a pod can be taken to have missed by mistake.
const maxNearMisses = 5

// Tenant is a workload as the owner of nodes.
type Tenant struct {
	View   *cluster.View
	Taints taints.Table
	Budget *fit.Budget
	Now    time.Time
	// Pools are the autoscalers', which may have no nodes.
	Pools []*scaleup.Pool

	Namespace, Team string
	Tolerations     []corev1.Toleration
	// Created is when the workload was.
	Created cluster.Timestamp
}

// Belongs reports whether no lasting taint reserves the node, or it is reserved for the tenant: a taint bears its name,
// or it tolerates them all, or nearly does.
func (t Tenant) Belongs(node *cluster.Node) bool { return t.belongs(node, t.meantOnlyFor) }

// mayBelong is Belongs, but also counts a toleration that could as well be meant for other nodes.
func (t Tenant) mayBelong(node *cluster.Node) bool {
	return t.belongs(node, func(taint *corev1.Taint) bool { return t.Taints.MeantFor(t.Tolerations, taint) })
}

func (t Tenant) belongs(node *cluster.Node, nearlyTolerates func(*corev1.Taint) bool) bool {
	var untolerated []*corev1.Taint
	for i := range node.Taints {
		taint := &node.Taints[i]
		if !t.Budget.Spend(stepsPerComparison) || !t.reserves(taint) {
			continue
		}
		if t.named(taint) {
			return true
		}
		// A toleration without a key lets the pod on any node, and so shows nothing about this one.
		if !t.Budget.Spend(len(t.Tolerations)) || !slices.ContainsFunc(t.Tolerations, func(toleration corev1.Toleration) bool {
			return toleration.Key == taint.Key && fit.Tolerates([]corev1.Toleration{toleration}, taint)
		}) {
			untolerated = append(untolerated, taint)
		}
	}
	return len(untolerated) <= maxNearMisses && !slices.ContainsFunc(untolerated, func(taint *corev1.Taint) bool {
		return !t.Budget.Spend(len(t.Tolerations)*stepsPerComparison) || !nearlyTolerates(taint)
	})
}

// meantOnlyFor reports whether a toleration nearly matches a taint, and neither matches nor nearly matches one with
// another key or value. One that does shows nothing about which of the pools is the pod's.
func (t Tenant) meantOnlyFor(taint *corev1.Taint) bool {
	return slices.ContainsFunc(t.Tolerations, func(toleration corev1.Toleration) bool {
		alone := []corev1.Toleration{toleration}
		if !t.Taints.MeantFor(alone, taint) {
			return false
		}
		if toleration.Key == taint.Key && toleration.Value == taint.Value {
			return true
		}
		fitsToo := func(other corev1.Taint) bool {
			return !t.Budget.Spend(stepsPerComparison) || (other.Key != taint.Key || other.Value != taint.Value) &&
				t.reserves(&other) && (fit.Tolerates(alone, &other) || t.Taints.MeantFor(alone, &other))
		}
		return !slices.ContainsFunc(t.View.EquivalenceClasses().Samples, func(node *cluster.NodeInfo) bool {
			return !t.Budget.Spend(1) || slices.ContainsFunc(node.Taints, fitsToo)
		}) && !slices.ContainsFunc(t.Pools, func(pool *scaleup.Pool) bool { return slices.ContainsFunc(pool.Taints, fitsToo) })
	})
}

func (t Tenant) reserves(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && t.Taints.Lookup(taint).Lasting()
}

// named is false for a well-known taint, whose words are nobody's name.
func (t Tenant) named(taint *corev1.Taint) bool {
	name := taint.Key[strings.LastIndex(taint.Key, "/")+1:]
	return t.Taints.Lookup(taint).Policy == taints.Freely && slices.ContainsFunc([]string{t.Namespace, t.Team}, func(own string) bool {
		return own != "" && (taint.Value == own || name == own)
	})
}

// cameLater reports whether a taint was put on a running node after the workload was created.
func (t Tenant) cameLater(node *cluster.Node, taint *corev1.Taint) bool {
	added, known := t.Taints.Added(t.View, node, taint, t.Now)
	return known && added.At > t.Created
}
