package scaleup

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// model is a node of one pool and zone, which stands for the next.
type model struct {
	node *cluster.Node
	zone string
	// remembered is zero for a node that exists.
	remembered cluster.Timestamp
}

func (s *Scaler) status() *cluster.AutoscalerStatus {
	if status := cluster.Find[*cluster.AutoscalerStatus](s.View, cluster.AutoscalerStatusKey()); status != nil && status.Unreadable == "" {
		return status
	}
	return nil
}

// SilentSince is when cluster-autoscaler last wrote its status, if that is too long ago for it to be running.
func (s *Scaler) SilentSince() cluster.Timestamp {
	if status := s.status(); status != nil && status.Stale(s.Now) {
		return status.Updated
	}
	return 0
}

// addGroups adds cluster-autoscaler's pools. Without its status, those are the ones that its events name, and those
// that have gone to zero.
func (s *Scaler) addGroups() {
	status := s.status()
	var groups []cluster.NodeGroup
	if status != nil {
		groups = status.Groups
	} else if groups = s.groupsFromEvents(); groups == nil && s.groups.Latest == nil {
		return
	}
	models := s.models()
	for i, t := range tieGroups(groups, models) {
		group, name, zone := &groups[i], t.pool, t.zone
		usable := slices.DeleteFunc(slices.Clone(models[name]), func(m model) bool { return zone != "" && m.zone != zone })
		if len(usable) == 0 && len(models[name]) > 0 {
			usable = []model{{models[name][0].node, zone, models[name][0].remembered}}
		}
		if len(usable) > 0 {
			s.Pools = append(s.Pools, s.newGroupPool(name, group, usable))
		} else if group.ScaleUp == cluster.ScaleUpInProgress {
			s.strangers = append(s.strangers, group)
		}
	}
	if status != nil {
		return
	}
	for _, last := range s.Remembered() {
		if known := models[last.Pool]; len(known) > 0 && known[0].remembered != 0 && s.Pool(last.Pool) == nil {
			s.Pools = append(s.Pools, s.newGroupPool(last.Pool, nil, known))
		}
	}
}

func (s *Scaler) newGroupPool(name string, group *cluster.NodeGroup, models []model) *Pool {
	node := models[0].node
	record := &cluster.NodePool{Name: name, NodeTemplate: cluster.NodeTemplate{Labels: node.Labels}}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && s.Taints.Lookup(&taint).Lasting() {
			record.Taints = append(record.Taints, taint)
		}
	}
	zones := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn}
	for _, m := range models {
		if m.zone != "" {
			zones.Values = append(zones.Values, m.zone)
		}
	}
	if slices.Sort(zones.Values); zones.Values != nil {
		record.Requirements = []cluster.PoolRequirement{{NodeSelectorRequirement: zones}}
	}
	if group != nil {
		record.Edited = group.Since
		record.Limits = cluster.Resources{{Name: cluster.ResourceNodes, Value: int64(group.MaxSize)}}
		record.Used = cluster.Resources{{Name: cluster.ResourceNodes, Value: int64(group.Target)}}
	}
	return &Pool{NodePool: record, Model: node, Group: group, Remembered: models[0].remembered}
}

// models has one for each zone of each pool that is not Karpenter's. Nodes that exist come first, and of those the
// ones with the most kinds of resources, as a new node gets its devices late.
func (s *Scaler) models() map[string][]model {
	type place struct{ pool, zone int }
	zones, best := s.View.NodeLabel(corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone), map[place]int{}
	var nodes []*cluster.NodeInfo
	for _, node := range s.View.Nodes() {
		at := place{s.PoolLabel.Number(node), zones.Number(node)}
		switch i, known := best[at]; {
		case at.pool == 0 || Simulated(node.Name):
		case !known:
			best[at], nodes = len(nodes), append(nodes, node)
		case cmp.Or(len(node.Allocatable)-len(nodes[i].Allocatable), len(nodes[i].Taints)-len(node.Taints)) > 0:
			nodes[i] = node
		}
	}
	models := map[string][]model{}
	add := func(pool string, m model) {
		if m.node.Labels[cluster.LabelNodePool] == "" && !slices.ContainsFunc(models[pool], func(other model) bool { return other.zone == m.zone }) {
			models[pool] = append(models[pool], m)
		}
	}
	for _, node := range nodes {
		pool, _ := s.PoolLabel.Of(node)
		zone, _ := zones.Of(node)
		add(pool, model{node: node.Node, zone: zone})
	}
	for _, last := range s.Remembered() {
		if known := models[last.Pool]; len(known) > 0 && known[0].remembered == 0 {
			known[0].node = withDevicesOf(known[0].node, last.Node)
		}
		add(last.Pool, model{last.Node, last.Zone, last.Seen})
	}
	return models
}

// withDevicesOf gives a node the devices that an earlier one of its type had, and that it has yet to advertise.
func withDevicesOf(node, earlier *cluster.Node) *cluster.Node {
	for _, amount := range earlier.Allocatable {
		if isDevice(amount.Name) && node.Allocatable.Get(amount.Name) == 0 &&
			node.Labels[corev1.LabelInstanceTypeStable] == earlier.Labels[corev1.LabelInstanceTypeStable] {
			node = new(*node)
			node.Allocatable = slices.Clone(node.Allocatable).Add(cluster.Resources{amount}, 1)
		}
	}
	return node
}

// Remembered gives the pools' last nodes that have left, newest first.
func (s *Scaler) Remembered() []*cluster.LastNode {
	if s.shared.remembered == nil {
		s.shared.remembered = []*cluster.LastNode{}
		for ofPool := range s.View.LastNodes() {
			s.shared.remembered = append(s.shared.remembered, s.gone(ofPool)...)
		}
		slices.SortFunc(s.shared.remembered, newestFirst)
	}
	return s.shared.remembered
}

func (s *Scaler) gone(all []*cluster.LastNode) (gone []*cluster.LastNode) {
	for _, last := range all {
		if s.View.Node(last.Node.Name) == nil && s.Now.Sub(last.Seen.Time()) <= cluster.LastNodeAge {
			gone = append(gone, last)
		}
	}
	return gone
}

func newestFirst(a, b *cluster.LastNode) int {
	return cmp.Or(cmp.Compare(b.Seen, a.Seen), cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Zone, b.Zone))
}

var scaleUpOfGroup = regexp.MustCompile(`\{(\S+) (\d{1,9})->(\d{1,9}) \(max: (\d{1,9})\)\}`)

// groupsFromEvents gives the scale-ups that were recently announced for pods which still wait.
func (s *Scaler) groupsFromEvents() []cluster.NodeGroup {
	events := slices.DeleteFunc(s.View.ScaleEvents(cluster.ReasonTriggeredScaleUp), func(e *cluster.Event) bool {
		pod := cluster.Find[*cluster.Pod](s.View, e.Target)
		return pod == nil || pod.Waiting == nil || s.Now.Sub(e.Last.Time()) > s.Patience
	})
	slices.SortFunc(events, func(a, b *cluster.Event) int { return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Name, b.Name)) })
	var groups []cluster.NodeGroup
	read := map[string]bool{}
	for _, e := range events {
		if read[e.Message] {
			continue
		}
		read[e.Message] = true
		for _, match := range scaleUpOfGroup.FindAllStringSubmatch(e.Message, -1) {
			if !slices.ContainsFunc(groups, func(g cluster.NodeGroup) bool { return g.Name == match[1] }) {
				from, _ := strconv.Atoi(match[2])
				to, _ := strconv.Atoi(match[3])
				most, _ := strconv.Atoi(match[4])
				groups = append(groups, cluster.NodeGroup{
					Name: match[1], Registered: from, Target: to, MaxSize: most, ScaleUp: cluster.ScaleUpInProgress, Since: e.Last,
				})
			}
		}
	}
	return groups
}

// labelsOf gives some labels of a group of which no node is known: what a pod that it is scaling up for selects.
func (s *Scaler) labelsOf(group *cluster.NodeGroup) []corev1.NodeSelectorRequirement {
	var latest *cluster.Event
	var spec cluster.Spec
	for _, e := range s.View.ScaleEvents(cluster.ReasonTriggeredScaleUp) {
		pod := cluster.Find[*cluster.Pod](s.View, e.Target)
		if pod != nil && !pod.Spec.IsZero() && strings.Contains(e.Message, "{"+group.Name+" ") &&
			(latest == nil || cmp.Or(cmp.Compare(e.Last, latest.Last), cmp.Compare(e.Name, latest.Name)) > 0) {
			latest, spec = e, pod.Spec
		}
	}
	if latest == nil || !s.Budget.Spend(spec.Size()*fit.StepsPerSpecByte) {
		return nil
	}
	return selectorOf(&spec.Template().Spec)
}
