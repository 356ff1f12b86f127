// Package pools knows which nodes belong together, and what another one of them would be like.
package pools

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/words"
)

// builtInLabels name a pool whose autoscaler or cloud replaces its nodes.
var builtInLabels = []string{
	"karpenter.sh/nodepool", "karpenter.sh/provisioner-name",
	"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool", "agentpool", "doks.digitalocean.com/node-pool", "lke.linode.com/pool-id",
	"k8s.scaleway.com/pool-name", "kops.k8s.io/instancegroup", "worker.gardener.cloud/pool",
	"ibm-cloud.kubernetes.io/worker-pool-name", "alibabacloud.com/nodepool-id",
}

// Index reads the pools and zones of a view's nodes. It is valid until the view changes.
type Index struct {
	view *cluster.View
	keys []string
}

// NewIndex takes further labels that name a pool. They take precedence.
func NewIndex(view *cluster.View, poolLabels []string) Index {
	return Index{view: view, keys: slices.Concat(poolLabels, builtInLabels)}
}

// On gives the same index for an overlay of its view.
func (x Index) On(view *cluster.View) Index { return Index{view, x.keys} }

func (x Index) pools() *cluster.NodeLabel { return x.view.NodeLabel(x.keys...) }

// Label reads the name of a node's pool.
func (x Index) Label() *cluster.NodeLabel { return x.pools() }

func (x Index) zones() *cluster.NodeLabel {
	return x.view.NodeLabel(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
}

// Pool is empty for a node that is in none. An edit to a node that is in one lasts only until the pool replaces it.
func (x Index) Pool(node *cluster.Node) string {
	name, _ := x.pools().In(node.Labels)
	return name
}

// Zone is empty for a node that is in none.
func (x Index) Zone(node *cluster.Node) string {
	name, _ := x.zones().In(node.Labels)
	return name
}

// WithoutPool gives those of the nodes that no pool will replace.
func (x Index) WithoutPool(nodes []*cluster.NodeInfo) []*cluster.NodeInfo {
	pools := x.pools()
	if len(pools.Values()) == 0 {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node *cluster.NodeInfo) bool { return pools.Number(node) != 0 })
}

// NamesPool reports whether a label is there to name a pool, as a home-made one such as pool or node-group is too.
func (x Index) NamesPool(key string) bool {
	name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key[strings.LastIndex(key, "/")+1:]))
	return slices.Contains(x.keys, key) || slices.Contains([]string{"pool", "nodepool", "nodegroup"}, name)
}

// Names gives a few pools of some nodes, the one with most of them first.
func (x Index) Names(nodes []*cluster.NodeInfo, few int) []string {
	return x.pools().Commonest(nodes, few).Values
}

// Part is those of some nodes that are in one pool.
type Part struct {
	Pool  string
	Count int
	// Names has the first few.
	Names []string
}

// Split divides nodes among their largest pools. The rest, and nodes that are in no pool, make a last part with no Pool.
func (x Index) Split(nodes []*cluster.NodeInfo, maxPools, maxNames int) []Part {
	names, pools := x.Names(nodes, maxPools), x.pools()
	parts := make([]Part, len(names)+1)
	// partOf is by a pool's number.
	partOf := slices.Repeat([]int{len(names)}, 1+len(pools.Values()))
	for i, name := range names {
		parts[i].Pool, partOf[1+slices.Index(pools.Values(), name)] = name, i
	}
	for i, node := range nodes {
		part := &parts[partOf[pools.Number(node)]]
		if names == nil && i == maxNames {
			part.Count = len(nodes)
			break
		}
		if part.Count < maxNames {
			part.Names = append(part.Names, node.Name)
		}
		part.Count++
	}
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Count == 0 })
}

// Describe gives "the 3 nodes of the pool batch", "2 nodes of the pool general in eu-west-1b" or, for one node
// among several and for nodes in no pool, their names.
func (x Index) Describe(nodes []*cluster.NodeInfo) string {
	const few = 3
	var pools cluster.Tally
	if len(nodes) == 1 {
		if pool, found := x.pools().Of(nodes[0]); found && x.pools().Total(pool) == 1 {
			return "the only node of the pool " + pool
		}
	}
	if len(nodes) > 1 {
		pools = x.pools().Commonest(nodes, few)
	}
	if pools.Distinct == 0 {
		var names []string
		for _, node := range nodes[:min(len(nodes), few)] {
			names = append(names, node.Name)
		}
		return words.Some(names, len(nodes), few)
	}
	pooled, names := pools.Nodes, pools.Values
	text := words.Count(pooled, "node") + " of the " + words.Pick(pools.Distinct, "pool ", "pools ") + words.Some(names, pools.Distinct, few)
	if pooled < len(nodes) {
		return text + ", with " + words.Count(len(nodes)-pooled, "other")
	}
	if pools.Distinct == 1 && x.pools().Total(names[0]) == pooled {
		return "the " + text
	}
	if zone, found := x.zones().Of(nodes[0]); found && x.zones().Count(nodes)[zone] == len(nodes) {
		return text + " in " + zone
	}
	return text
}
