// Package pools knows which nodes belong together, and what another one of them would be like.
package pools

import (
	"cmp"
	"maps"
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

// Names gives the pools of some nodes, the one with most of them first.
func (x Index) Names(nodes []*cluster.NodeInfo) []string {
	if len(x.pools().Values()) == 0 {
		return nil
	}
	return byCount(x.pools().Count(nodes))
}

func byCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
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
	names, pools := x.Names(nodes), x.pools()
	names = names[:min(len(names), maxPools)]
	parts := make([]Part, len(names)+1)
	for i, name := range names {
		parts[i].Pool = name
	}
	for i, node := range nodes {
		part := &parts[len(names)]
		if names == nil && i == maxNames {
			part.Count = len(nodes)
			break
		}
		if pool, found := pools.Of(node); found && slices.Contains(names, pool) {
			part = &parts[slices.Index(names, pool)]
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
	var counts map[string]int
	if len(nodes) == 1 {
		if pool, found := x.pools().Of(nodes[0]); found && x.pools().Total(pool) == 1 {
			return "the only node of the pool " + pool
		}
	}
	if len(nodes) > 1 && len(x.pools().Values()) > 0 {
		counts = x.pools().Count(nodes)
	}
	if len(counts) == 0 {
		var names []string
		for _, node := range nodes[:min(len(nodes), few)] {
			names = append(names, node.Name)
		}
		return words.Some(names, len(nodes), few)
	}
	pooled, names := 0, byCount(counts)
	for _, count := range counts {
		pooled += count
	}
	text := words.Count(pooled, "node") + " of the " + words.Pick(len(names), "pool ", "pools ") + words.Some(names, len(names), few)
	if pooled < len(nodes) {
		return text + ", with " + words.Count(len(nodes)-pooled, "other")
	}
	if len(names) == 1 && x.pools().Total(names[0]) == pooled {
		return "the " + text
	}
	if zone, found := x.zones().Of(nodes[0]); found && x.zones().Count(nodes)[zone] == len(nodes) {
		return text + " in " + zone
	}
	return text
}
