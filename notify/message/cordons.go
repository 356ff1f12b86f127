package message

import (
	"maps"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// Cordons is the cordoned nodes that block a storm's workloads. Each workload may be blocked by different ones.
type Cordons struct {
	named map[string]bool
	// largest is the size of the largest group, and sampled says that some group named only part of its nodes.
	largest int
	sampled bool
}

// Add adds the nodes that block one workload.
func (c *Cordons) Add(group event.NodeGroup) {
	if c.named == nil {
		c.named = map[string]bool{}
	}
	for _, node := range group.Nodes {
		c.named[node] = true
	}
	c.largest = max(c.largest, group.NodeCount)
	c.sampled = c.sampled || group.NodeCount > len(group.Nodes)
}

// IsEmpty reports whether no node is known.
func (c *Cordons) IsEmpty() bool { return len(c.named) == 0 }

// Overlap reports whether the group names one of the nodes.
func (c *Cordons) Overlap(group event.NodeGroup) bool {
	return slices.ContainsFunc(group.Nodes, func(node string) bool { return c.named[node] })
}

// String gives the obstacle as a noun phrase.
func (c *Cordons) String() string {
	const few = 3
	names := slices.Sorted(maps.Keys(c.named))
	hosts := newHostNames(names)
	for i, name := range names {
		names[i] = hosts.shorten(name)
	}
	if c.sampled && len(names) > event.MaxNames {
		// Groups that are named in part may overlap, so there is no total.
		return "the cordon on " + strings.Join(names[:few], ", ") + " and others"
	}
	return "the cordon on " + words.Some(names, max(len(names), c.largest), few)
}
