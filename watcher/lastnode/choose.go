package lastnode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/taints"
)

// devicesAppearWithin is how long a new node's drivers and device plugins may take.
const devicesAppearWithin = 15 * time.Minute

// candidate is a node that exists, as it would be remembered.
type candidate struct {
	Node
	created cluster.Timestamp
	devices int
	// taintSet is equal for nodes with the same lasting taints.
	taintSet string
}

// candidatesIn gives the nodes of each pool and zone.
func candidatesIn(view *cluster.View, index pools.Index, table taints.Table) map[place][]*candidate {
	all, found := make([]candidate, len(view.Nodes())), map[place][]*candidate{}
	// Most nodes share their taints, and looking one up is most of the work.
	known := map[corev1.Taint]bool{}
	lasting := func(taint corev1.Taint) bool {
		if _, looked := known[taint]; !looked {
			known[taint] = table.Lookup(new(taint)).Lasting()
		}
		return known[taint]
	}
	for i, node := range view.Nodes() {
		at := place{index.Pool(node.Node), index.Zone(node.Node)}
		if at.pool != "" {
			all[i] = newCandidate(node.Node, lasting, startupTaints(view, node.Node))
			found[at] = append(found[at], &all[i])
		}
	}
	return found
}

func startupTaints(view *cluster.View, node *cluster.Node) []corev1.Taint {
	key := cluster.Key{Kind: cluster.KindNodePool, Name: node.Labels[cluster.LabelNodePool]}
	if pool := cluster.Find[*cluster.NodePool](view, key); pool != nil {
		return pool.StartupTaints
	}
	return nil
}

func newCandidate(node *cluster.Node, lasting func(corev1.Taint) bool, startup []corev1.Taint) candidate {
	c := candidate{created: node.Created, Node: Node{
		Name: node.Name, Labels: node.Labels, Allocatable: node.Allocatable, Capacity: node.Capacity,
		Healthy: !node.Unschedulable && len(node.Problems) == 0,
	}}
	for _, taint := range node.Taints {
		atStart := slices.ContainsFunc(startup, func(declared corev1.Taint) bool { return declared.MatchTaint(&taint) })
		switch {
		case !atStart && lasting(taint):
			c.Taints = append(c.Taints, Taint{taint.Key, taint.Value, taint.Effect})
		case taint.Effect != corev1.TaintEffectPreferNoSchedule:
			// cluster-autoscaler leaves a softer one on any idle node.
			c.Healthy = false
		}
	}
	var set strings.Builder
	for _, taint := range c.Taints {
		set.WriteString(taint.Key + "=" + taint.Value + ":" + string(taint.Effect) + ",")
	}
	c.taintSet = set.String()
	for _, amount := range node.Allocatable {
		if isDevice(amount.Name) {
			c.devices++
		}
	}
	return c
}

func isDevice(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

// choose gives the node that stands best for the others. It prefers a healthy one, then one that has its devices, then
// one with the usual taints. Among equals it stays with the remembered one, so that nodes may come and go without a write.
func choose(candidates []*candidate, remembered string) *candidate {
	withTaints := map[string]int{}
	for _, c := range candidates {
		withTaints[c.taintSet]++
	}
	return slices.MaxFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(
			compareBools(a.Healthy, b.Healthy),
			cmp.Compare(a.devices, b.devices),
			cmp.Compare(withTaints[a.taintSet], withTaints[b.taintSet]),
			compareBools(a.Name == remembered, b.Name == remembered),
			cmp.Compare(a.created, b.created),
		)
	})
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// replaces is false while the remembered node says more about the pool than the best one that exists.
func (c *candidate) replaces(remembered *Node, now time.Time) bool {
	if remembered.Healthy && !c.Healthy {
		return false
	}
	lacksDevice := slices.ContainsFunc(remembered.Allocatable, func(amount cluster.Amount) bool {
		return isDevice(amount.Name) && c.Allocatable.Get(amount.Name) == 0
	})
	machine := c.Labels[corev1.LabelInstanceTypeStable]
	sameMachine := c.Name == remembered.Name || machine != "" && machine == remembered.Labels[corev1.LabelInstanceTypeStable]
	return !lacksDevice || !sameMachine && now.Sub(c.created.Time()) > devicesAppearWithin
}
