package scaleup

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
)

// Memory is the pools' last nodes.
type Memory struct {
	*Input
	left []*cluster.LastNode
}

// Nodes gives the pools' last nodes that have left, newest first.
func (m *Memory) Nodes() []*cluster.LastNode {
	if m.left == nil {
		m.left = []*cluster.LastNode{}
		for ofPool := range m.View.LastNodes() {
			m.left = append(m.left, m.gone(ofPool)...)
		}
		slices.SortFunc(m.left, newestFirst)
	}
	return m.left
}

func (m *Memory) gone(all []*cluster.LastNode) (gone []*cluster.LastNode) {
	for _, last := range all {
		if m.View.Node(last.Node.Name) == nil && m.Now.Sub(last.Seen.Time()) <= cluster.LastNodeAge {
			gone = append(gone, last)
		}
	}
	return gone
}

func newestFirst(a, b *cluster.LastNode) int {
	return cmp.Or(cmp.Compare(b.Seen, a.Seen), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Zone, b.Zone))
}
