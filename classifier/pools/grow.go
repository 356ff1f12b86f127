package pools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/taints"
)

// Demand is a pod that needs another node.
type Demand struct {
	Report *fit.Report
	Home   home.Home
	Taints taints.Table
	Budget *fit.Budget
	// Running names the nodes that the workload has pods on.
	Running []string
}

// Option is one pool that could grow, with a template for each of its zones that the pod may use.
type Option []*Template

// maxOptions is how many pools are considered. maxModels bounds the kinds of node that they are chosen from.
const (
	maxOptions = 2
	maxModels  = 64
)

// Options gives the pools whose new nodes might take the pod, the likeliest first.
func (x Index) Options(d Demand) []Option {
	if d.Home.Tied || len(d.Report.PreFilterFailures) > 0 {
		return nil
	}
	x = x.On(d.Report.Evaluator.Snapshot().View())
	if len(d.Home.Groups) > 0 {
		return x.options(d, x.models(d, d.Home.Groups), nil)
	}
	// No node is home, so one that comes close is given what it lacks. The right pool in the wrong zone comes closest.
	for _, hasSelectorFailure := range []bool{false, true} {
		for _, group := range d.Report.Groups {
			labels, possible := missingLabels(group)
			if possible && group.Has(event.CauseSelector) == hasSelectorFailure && d.Home.Welcomes(group) {
				if options := x.options(d, x.models(d, []*fit.Group{group}), labels); options != nil {
					return options[:1]
				}
			}
		}
	}
	return nil
}

// missingLabels gives the labels that would make a group's nodes eligible. It is not possible for every failure.
func missingLabels(group *fit.Group) (labels map[string]string, possible bool) {
	labels = map[string]string{}
	for _, failure := range group.Failures {
		switch r := failure.Requirement; {
		case !failure.Ineligible, failure.Cause == event.CauseResource:
		case failure.Volume != nil && fit.ZoneLabels(failure.Volume) != nil:
			maps.Copy(labels, fit.ZoneLabels(failure.Volume))
		case r != nil && !r.Field && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0:
			labels[r.Key] = r.Values[0]
		case r != nil && r.Operator == corev1.NodeSelectorOpExists:
			labels[r.Key] = "true"
		default:
			return nil, false
		}
	}
	return labels, true
}

// model is the largest of the nodes that have one pool, one zone and the same taints.
type model struct {
	node  *cluster.NodeInfo
	count int
	// holds is how many of the pods the node could hold when empty, and need not be whole.
	holds float64
	// barred means that pod affinity or a spread keeps the pod out of the whole zone for now.
	barred bool
}

func (x Index) models(d Demand, groups []*fit.Group) []*model {
	type kind struct{ taints, pool, zone int }
	classes, pools, zones := x.view.EquivalenceClasses(), x.pools(), x.zones()
	holds := holdsOf(d.Report.Evaluator.Pod.Requests)
	var models []*model
	var kinds []kind
	for _, group := range groups {
		if group.ControlPlane || !d.Budget.Spend(len(group.Nodes)*(len(d.Report.Evaluator.Pod.Requests)+maxModels/8)) {
			continue
		}
		barred := slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool {
			return f.Filter.ReadsTopology() && f.Subject != corev1.LabelHostname
		})
		for _, node := range group.Nodes {
			k := kind{classes.At(node.Position()), pools.Number(node), zones.Number(node)}
			at := slices.Index(kinds, k)
			if at < 0 && len(kinds) < maxModels {
				at, kinds, models = len(kinds), append(kinds, k), append(models, &model{node: node, barred: barred})
			}
			if at < 0 {
				continue
			}
			// The choice must not depend on the group, which changes as pods come and go.
			m, size := models[at], holds(node)
			if size > m.holds || size == m.holds && node.Position() < m.node.Position() {
				m.node, m.holds = node, size
			}
			m.count++
		}
	}
	return models
}

func holdsOf(requests cluster.Resources) func(*cluster.NodeInfo) float64 {
	readers, shares := make([]cluster.ResourceReader, len(requests)), make([]float64, len(requests))
	for i, request := range requests {
		readers[i], shares[i] = cluster.NewResourceReader(request.Name), 1/float64(request.Value)
	}
	return func(node *cluster.NodeInfo) float64 {
		least := float64(cluster.MaxAmount)
		for i := range readers {
			if fitting := float64(readers[i].Size(node)) * shares[i]; fitting < least {
				least = fitting
			}
		}
		return least
	}
}

// candidate is an Option with what ranks it.
type candidate struct {
	id          string
	templates   Option
	nodes       int
	barredZones map[string]bool
}

func (x Index) options(d Demand, models []*model, labels map[string]string) []Option {
	requests := d.Report.Evaluator.Pod.Requests
	slices.SortStableFunc(models, func(a, b *model) int {
		return cmp.Or(cmp.Compare(b.holds, a.holds), fit.TrueFirst(inService(a.node), inService(b.node)),
			cmp.Compare(b.count, a.count), cmp.Compare(a.node.Position(), b.node.Position()))
	})
	var candidates []*candidate
	for _, m := range models {
		isVirtual := func(taint corev1.Taint) bool { return d.Taints.Lookup(&taint).Virtual() }
		if !d.Budget.Spend(len(m.node.Labels)+len(m.node.Pods)) || slices.ContainsFunc(m.node.Taints, isVirtual) || !d.Home.Includes(m.node.Node) {
			continue
		}
		id := x.identity(m.node.Node, d.Taints)
		at := slices.IndexFunc(candidates, func(c *candidate) bool { return c.id == id })
		if at < 0 {
			at, candidates = len(candidates), append(candidates, &candidate{id: id, barredZones: map[string]bool{}})
		}
		c, t := candidates[at], x.NewTemplate(m.node, d.Taints)
		x.relabel(t, labels)
		c.nodes += m.count
		if !slices.ContainsFunc(c.templates, func(other *Template) bool { return other.Zone == t.Zone }) {
			if x.needsOtherMachines(d.Report.Evaluator.Pod, t.Node) {
				t.Pool = ""
			}
			t.growFor(requests)
			c.templates, c.barredZones[t.Zone] = append(c.templates, t), m.barred
		}
	}
	runsOn := map[string]bool{}
	for _, name := range d.Running[:min(len(d.Running), maxModels)] {
		if node := x.view.Node(name); node != nil {
			runsOn[x.identity(node.Node, d.Taints)] = true
		}
	}
	suits := func(c *candidate) bool { return runsOn[c.id] || !IsSpecial(c.templates[0].Node, requests) }
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(fit.TrueFirst(suits(a), suits(b)), cmp.Compare(len(a.templates[0].Grown), len(b.templates[0].Grown)),
			fit.TrueFirst(runsOn[a.id], runsOn[b.id]), fit.TrueFirst(d.isDedicated(a.templates[0].Node), d.isDedicated(b.templates[0].Node)),
			cmp.Compare(b.nodes, a.nodes), cmp.Compare(a.id, b.id))
	})
	var options []Option
	for _, c := range candidates[:min(len(candidates), maxOptions)] {
		slices.SortStableFunc(c.templates, func(a, b *Template) int {
			return cmp.Or(fit.TrueFirst(!c.barredZones[a.Zone], !c.barredZones[b.Zone]), cmp.Compare(len(a.Grown), len(b.Grown)))
		})
		// The zone of a node that only lends its size says nothing about where the new ones belong.
		c.templates[0].OnlyZone = len(c.templates) == 1 && c.templates[0].Labels == nil
		options = append(options, c.templates)
	}
	return options
}

// IsSpecial reports whether a node runs Windows, or has accelerators and the pod requests none. Such nodes do not always
// have a well-known taint.
func IsSpecial(node *cluster.Node, requests cluster.Resources) bool {
	accelerator := func(amount cluster.Amount) bool { return amount.Value > 0 && taints.IsAccelerator(amount.Name) }
	return node.Labels[corev1.LabelOSStable] == "windows" ||
		slices.ContainsFunc(node.Allocatable, accelerator) && !slices.ContainsFunc(requests, accelerator)
}

// isDedicated reports whether an admin's own taint reserves a node. At home, it does so for this pod.
func (d Demand) isDedicated(node *cluster.Node) bool {
	return slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && d.Taints.Lookup(&taint).Policy == taints.Freely
	})
}

// needsOtherMachines reports whether the pod requests a device that a node's pool lacks, and does not ask for that pool.
func (x Index) needsOtherMachines(pod fit.Pod, node *cluster.Node) bool {
	return slices.ContainsFunc(pod.Requests, func(request cluster.Amount) bool {
		return strings.Contains(string(request.Name), "/") && node.Allocatable.Get(request.Name) == 0
	}) && fit.RequiredNodeAffinity(pod.Spec) == nil && !slices.ContainsFunc(x.keys, func(key string) bool { return pod.Spec.NodeSelector[key] != "" })
}

func inService(node *cluster.NodeInfo) bool { return !node.Unschedulable && len(node.Problems) == 0 }

// identity is a node's pool or, without one, its lasting taints.
func (x Index) identity(node *cluster.Node, table taints.Table) string {
	if pool := x.Pool(node); pool != "" {
		return pool
	}
	var lasting []string
	for i := range node.Taints {
		if table.Lookup(&node.Taints[i]).Lasting() {
			lasting = append(lasting, node.Taints[i].ToString())
		}
	}
	slices.Sort(lasting)
	return " " + strings.Join(lasting, " ")
}

// InZone gives a copy of a template in another zone.
func (x Index) InZone(t *Template, labels map[string]string) *Template {
	moved, node := *t, *t.Node
	node.Labels, moved.Labels = maps.Clone(node.Labels), maps.Clone(t.Labels)
	moved.Node = &node
	x.relabel(&moved, labels)
	return &moved
}

// Alike models every zone's template on one node, as a fix names only one to copy. Nodes without a zone are left out
// beside others, as a fix could not say how many of them it needs.
func (x Index) Alike(option Option) Option {
	zoned := slices.DeleteFunc(slices.Clone(option), func(t *Template) bool { return t.Zone == "" })
	if len(zoned) == 0 {
		return option
	}
	for i, t := range zoned[1:] {
		zoned[i+1] = x.InZone(zoned[0], map[string]string{corev1.LabelTopologyZone: t.Zone})
	}
	return zoned
}
