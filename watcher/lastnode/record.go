// Package lastnode remembers a node of each pool and zone, so that a pool can be judged while it has none. A Memory keeps
// the view's cluster.LastNode records, and a Saver carries them over restarts.
package lastnode

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// Format is the version of Record as stored. Raise it when an older release would misread a record.
const Format = 1

// Record is what is remembered of one pool in one zone.
type Record struct {
	Pool string    `json:"pool"`
	Zone string    `json:"zone,omitempty"`
	Seen time.Time `json:"seen"`
	Node Node      `json:"node"`
}

// Node is what a new node of the pool would share with this one, and its name.
type Node struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels"`
	Taints      []Taint           `json:"taints,omitempty"`
	Allocatable cluster.Resources `json:"allocatable,omitempty"`
	Capacity    cluster.Resources `json:"capacity,omitempty"`
	// Healthy is false for one that was starting, failing or going away, and was taken for want of a better.
	Healthy bool `json:"healthy,omitempty"`
}

// Taint is a lasting taint.
type Taint struct {
	Key    string             `json:"key"`
	Value  string             `json:"value,omitempty"`
	Effect corev1.TaintEffect `json:"effect"`
}

// place is a pool in one zone.
type place struct{ pool, zone string }

func (r *Record) place() place { return place{r.Pool, r.Zone} }

func (r *Record) equal(other *Record) bool {
	return r == other || r.Seen.Equal(other.Seen) && r.Node.equal(&other.Node)
}

func (r *Record) hasTaintValues() bool {
	return slices.ContainsFunc(r.Node.Taints, func(taint Taint) bool { return taint.Value != "" })
}

func (r *Record) inView() *cluster.LastNode {
	// Adding to nothing sorts and caps the amounts, which a stored record need not have done.
	node := &cluster.Node{
		Name: r.Node.Name, Labels: r.Node.Labels,
		Allocatable: cluster.Resources(nil).Add(r.Node.Allocatable, 1), Capacity: cluster.Resources(nil).Add(r.Node.Capacity, 1),
	}
	for _, taint := range r.Node.Taints {
		node.Taints = append(node.Taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	return &cluster.LastNode{Pool: r.Pool, Zone: r.Zone, Node: node, Seen: cluster.Timestamp(r.Seen.Unix())}
}

func (n *Node) equal(other *Node) bool {
	return n.Name == other.Name && n.Healthy == other.Healthy && maps.Equal(n.Labels, other.Labels) &&
		slices.Equal(n.Taints, other.Taints) && slices.Equal(n.Allocatable, other.Allocatable) && slices.Equal(n.Capacity, other.Capacity)
}
