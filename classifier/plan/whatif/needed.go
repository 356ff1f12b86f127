package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/contest"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/taints"
)

// maxNeededNodes is the most nodes that are asked for.
const maxNeededNodes = 1000

// sizing finds how many copies of the changed nodes make the replacements sure of a node.
type sizing struct {
	*assessment
	before    *cluster.View
	templates []*pools.Template
	// targets has the positions of the batches that such nodes can help.
	targets []int
	// entrants has the batches, and then the other Pending pods, which would take new room too.
	entrants []contest.Entrant
}

// needed gives nil if no such nodes would help.
func needed(x *assessment, before *cluster.View, s Scenario) *Needed {
	z := &sizing{assessment: x, before: before}
	var unsure []int
	for i, b := range x.batches {
		if x.doubtful[b] || x.verdicts[i].Outranks != nil {
			unsure = append(unsure, i)
			z.addTemplates(b, s.DownZone)
		}
	}
	if z.templates == nil {
		return nil
	}
	z.entrants = entrantsOf(slices.Concat(x.batches, slices.DeleteFunc(waitingIn(x.view), func(b *batch) bool {
		return slices.ContainsFunc(x.batches, func(known *batch) bool { return known.pods[0] == b.pods[0] })
	})))
	first, pods := z.grown(len(z.templates)), 1
	z.targets = slices.DeleteFunc(slices.Clone(unsure), func(i int) bool {
		hosts := first.Hosts(i)
		return len(hosts) == 0 || !scaleup.Simulated(hosts[len(hosts)-1].Name) || x.verdicts[i].Unknown != nil
	})
	for _, e := range z.entrants {
		pods += e.Count
	}
	most := min(maxNeededNodes, pods*len(z.templates))
	result := &Needed{Nodes: z.fewest(most)}
	if result.Nodes == 0 && len(z.targets) > 1 {
		// Some lack more than room. The others may still be helped.
		judge := z.grown(most)
		z.targets = slices.DeleteFunc(z.targets, func(i int) bool { return !z.sure(judge, i) })
		result.Nodes = z.fewest(most)
	}
	if result.Nodes == 0 {
		return nil
	}
	left := slices.Clone(x.refused)
	for _, i := range unsure {
		if !slices.Contains(z.targets, i) {
			left = append(left, x.batches[i])
		}
	}
	for _, b := range left {
		if !slices.Contains(result.Except, workloadOf(b.key)) {
			result.Except = append(result.Except, workloadOf(b.key))
		}
	}
	for i, t := range z.templates[:min(len(z.templates), result.Nodes)] {
		nodes := (result.Nodes + len(z.templates) - 1 - i) / len(z.templates)
		result.Models = append(result.Models, NeededModel{Nodes: nodes, Like: t.Like.Name, Pool: t.Pool, Zone: t.Zone})
	}
	return result
}

// addTemplates copies the nodes that a batch's pods ran on, unless an earlier copy does as well. Those of a zone that is
// down go to each of the others.
func (z *sizing) addTemplates(b *batch, downZone string) {
	index, placement := pools.NewIndex(z.before, z.options.Advice.PoolLabels), fit.NewPlacement(b.pod.Spec)
	anyZone := len(b.pod.Claims) == 0 && !relatesToOtherPods(b.pod.Spec)
	for _, old := range b.pods {
		like := z.before.Node(old.Node)
		zones := []string{index.Zone(like.Node)}
		if downZone != "" {
			zones = slices.DeleteFunc(slices.Sorted(slices.Values(Zones(z.before).Values())), func(zone string) bool { return zone == downZone })
		}
		for _, zone := range zones {
			if slices.ContainsFunc(z.templates, func(t *pools.Template) bool {
				return (anyZone || t.Zone == zone) && placement.Selects(t.Node) && placement.Tolerates(t.Node) && t.Room().Covers(b.pod.Requests)
			}) {
				continue
			}
			t := index.NewTemplate(like, taints.NewTable(z.options.Taints))
			if zone != t.Zone {
				t = index.InZone(t, map[string]string{corev1.LabelTopologyZone: zone})
			}
			if placement.Selects(t.Node) && placement.Tolerates(t.Node) && b.pod.Owner.Kind != cluster.KindDaemonSet {
				z.templates = append(z.templates, t)
			}
		}
	}
}

// grown deals so many nodes out among the templates in turn.
func (z *sizing) grown(nodes int) *contest.Contest {
	view := z.view.Overlay()
	for serial := range nodes {
		node, objects := z.templates[serial%len(z.templates)].Launch(z.before, serial)
		simulate.Effects{Put: append([]cluster.Object{node}, objects...)}.Apply(view)
	}
	return contest.New(view, z.entrants)
}

func (z *sizing) sure(judge *contest.Contest, position int) bool {
	verdict := judge.Judge(position)
	return verdict.Assured == len(z.batches[position].pods) && verdict.Outranks == nil
}

func (z *sizing) enough(nodes int) bool {
	judge := z.grown(nodes)
	for at, i := range z.targets {
		if !z.sure(judge, i) {
			// It is the likeliest to fail the next try too.
			z.targets[0], z.targets[at] = i, z.targets[0]
			return false
		}
	}
	return true
}

// fewest is within a tenth of the least number that is enough. It is zero if not even the most are.
func (z *sizing) fewest(most int) int {
	if len(z.targets) == 0 {
		return 0
	}
	tooFew, enough := 0, 1
	for !z.enough(enough) {
		if enough >= most {
			return 0
		}
		tooFew, enough = enough, min(4*enough, most)
	}
	for enough-tooFew > 1+tooFew/10 {
		if middle := (tooFew + enough) / 2; z.enough(middle) {
			enough = middle
		} else {
			tooFew = middle
		}
	}
	return enough
}
