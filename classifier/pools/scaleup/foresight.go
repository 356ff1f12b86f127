package scaleup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// Plan is one pass of the autoscalers over some like pods that have no node. It gives how many get a machine.
func (s *Scaler) Plan(stuck *fit.Evaluator, pods int) (g Growth, planned int) {
	j := s.newJudge(stuck, usages(nil))
	if j == nil {
		return g, 0
	}
	g.Outcome.Unplaced = pods
	if p := (planner{judge: j, growth: &g, verdicts: j.verdicts()}); !p.plan(pods) {
		return Growth{}, 0
	}
	for _, l := range g.Launches {
		planned += l.pods
	}
	return g, planned
}

// Losing gives the pools' records once some nodes have gone. No pool starts a node in downZone, unless that is empty.
func (s *Scaler) Losing(nodes []*cluster.NodeInfo, downZone string) (records []cluster.Object) {
	zones := s.View.NodeLabel(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
	var groups []cluster.NodeGroup
	for _, p := range s.Pools {
		record, lost := *p.NodePool, 0
		for _, node := range nodes {
			pool, _ := s.PoolLabel.Of(node)
			zone, _ := zones.Of(node)
			if pool != p.Name || p.Model != nil && zone != "" && !slices.Contains(p.Values(corev1.LabelTopologyZone), zone) {
				continue
			}
			lost++
			record.Used = slices.Clone(record.Used).Add(node.Capacity, -1).Add(oneNode, -1)
			if p.Model == nil || downZone == "" {
				records = append(records, &cluster.LastNode{Pool: pool, Zone: zone, Node: node.Node, Seen: cluster.Timestamp(s.Now.Unix())})
			}
		}
		switch {
		case p.Model == nil:
			record.Used = slices.DeleteFunc(slices.Clone(record.Used), func(amount cluster.Amount) bool { return amount.Value < 0 })
			if downZone != "" {
				record.Requirements = append(slices.Clip(record.Requirements), cluster.PoolRequirement{NodeSelectorRequirement: corev1.NodeSelectorRequirement{
					Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{downZone},
				}})
			}
			if lost > 0 || downZone != "" {
				records = append(records, &record)
			}
		case p.Group != nil && !slices.Equal(p.Values(corev1.LabelTopologyZone), []string{downZone}):
			group := *p.Group
			group.Target, group.Registered = max(0, group.Target-lost), max(0, group.Registered-lost)
			groups = append(groups, group)
		}
	}
	if status := s.groups.status(); status != nil {
		status = new(*status)
		status.Groups, records = groups, append(records, status)
	}
	return records
}
