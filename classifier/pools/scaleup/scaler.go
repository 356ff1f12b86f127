// Package scaleup works out what a node autoscaler would do for a pod: which pool would start a node, why the others
// would not, and which nodes are on their way. It follows Karpenter's rules, of which cluster-autoscaler's are the
// special case of a pool with one kind of machine.
//
// The cloud's catalogue of machines is in no object. So the API can prove that a pool cannot take a pod, but only a
// machine that has been seen, or a very ordinary one, shows that it can. Anything between is a doubt.
package scaleup

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/taints"
)

// Input is the cluster, as one diagnosis sees it.
type Input struct {
	View   *cluster.View
	Budget *fit.Budget
	Now    time.Time
	Taints taints.Table
	// PoolLabel reads the name of a node's pool.
	PoolLabel *cluster.NodeLabel
	// Patience is how long a node may take from its launch until it takes pods.
	Patience time.Duration
	// Stuck are the workload's pods without a node.
	Stuck []*cluster.Pod
}

// Scaler is a cluster's autoscalers. It serves one diagnosis, and has no pools where nothing autoscales.
type Scaler struct {
	*Input
	// Pools is in the order in which Karpenter tries them.
	Pools      []*Pool
	DaemonSets *DaemonSets
	Memory     *Memory

	karpenter *karpenter
	groups    *clusterAutoscaler
	// refusedPod is the pod that the pools' refusals are about.
	refusedPod fit.Pod
	// values and listing are caches, which a Scaler shares with its edits.
	values, listing map[string][]string
}

// New reads the pools. Its Taints also know the pools' start-up taints.
func New(in Input) *Scaler {
	s := &Scaler{Input: &in, values: map[string][]string{}, listing: map[string][]string{}}
	s.DaemonSets, s.Memory = &DaemonSets{Input: s.Input}, &Memory{Input: s.Input}
	s.karpenter, s.groups = &karpenter{Input: s.Input, starting: in.View.StartingClaims()}, &clusterAutoscaler{Input: s.Input, memory: s.Memory}
	s.karpenter.word, s.groups.word = listen(in.View, in.Stuck)
	records := in.View.NodePools()
	s.Pools = make([]*Pool, 0, len(records))
	pools := make([]Pool, len(records))
	var startup []corev1.Taint
	for i, record := range records {
		if startup = append(startup, record.StartupTaints...); !record.Deleting {
			pools[i].NodePool = record
			s.Pools = append(s.Pools, &pools[i])
		}
	}
	s.Taints = in.Taints.WithStartup(startup)
	s.karpenter.recount(s.Pools)
	s.Pools = s.groups.addGroups(s.Pools)
	return s
}

// Pool gives nil for a name that no autoscaler is known to scale.
func (s *Scaler) Pool(name string) *Pool { return poolNamed(s.Pools, name) }

func poolNamed(pools []*Pool, name string) *Pool {
	if at := slices.IndexFunc(pools, func(p *Pool) bool { return p.Name == name }); at >= 0 {
		return pools[at]
	}
	return nil
}

// SilentSince is when cluster-autoscaler last wrote its status, if that is too long ago for it to be running.
func (s *Scaler) SilentSince() cluster.Timestamp { return s.groups.silentSince() }

// LabelValues gives those of a label that a node has or a pool lists. The slice belongs to the Scaler or the view.
func (s *Scaler) LabelValues(key string) []string {
	values := s.View.NodeLabel(key).Values()
	if len(s.Pools) == 0 {
		return values
	}
	if s.values[key] == nil {
		values = slices.DeleteFunc(slices.Clone(values), isUnknownZone)
		for _, p := range s.Pools {
			values = append(values, p.Values(key)...)
		}
		slices.Sort(values)
		s.values[key] = slices.Compact(values)
	}
	return s.values[key]
}

// Listing names the pools that themselves declare a label with a value which meets the requirement.
func (s *Scaler) Listing(r *fit.Requirement) []string {
	text := r.String()
	names, known := s.listing[text]
	for _, p := range s.Pools {
		if !known && s.Budget.Spend(stepsPerRequirement+len(r.Values)) && p.lists(r.NodeSelectorRequirement) {
			names = append(names, p.Name)
		}
	}
	s.listing[text] = slices.Compact(names)
	return s.listing[text]
}

// LabelKeys gives those that a node has or a pool declares, in no order.
func (s *Scaler) LabelKeys() []string {
	keys := slices.Clip(s.View.NodeLabelKeys())
	known := map[string]bool{}
	for _, p := range s.Pools {
		for _, key := range p.keys() {
			if !known[key] {
				known[key], keys = true, append(keys, key)
			}
		}
	}
	return keys
}

// Edit is a change to one pool.
type Edit struct {
	// Pool is the one that is changed. The zero Edit changes none.
	Pool *Pool
	// Record takes the place of the pool's, unless it is nil.
	Record *cluster.NodePool
	// LiftLimits raises its limits as far as it takes.
	LiftLimits bool
}

// With gives the autoscalers after some edits.
func (s *Scaler) With(edits ...Edit) *Scaler {
	for _, edit := range edits {
		if edit.Pool == nil {
			continue
		}
		at := slices.IndexFunc(s.Pools, func(p *Pool) bool { return p.Name == edit.Pool.Name && p.Group == edit.Pool.Group })
		old := s.Pools[at]
		s = new(*s)
		s.Pools = slices.Clone(s.Pools)
		s.Pools[at] = &Pool{
			NodePool: cmp.Or(edit.Record, old.NodePool), Model: old.Model, Group: old.Group, Remembered: old.Remembered,
			unlimited: old.unlimited || edit.LiftLimits,
		}
		if old.refused != nil && (old.refused.Reason == Idle || old.refused.Reason != AtLimit && edit.Record == nil) {
			s.Pools[at].refused = old.refused
		}
	}
	return s
}

// simulatedPrefix starts the name of a node that no autoscaler has started yet. Such nodes sort after all real ones.
const simulatedPrefix = "~"

// Simulated reports whether a node exists only in a simulation.
func Simulated(nodeName string) bool { return strings.HasPrefix(nodeName, simulatedPrefix) }
