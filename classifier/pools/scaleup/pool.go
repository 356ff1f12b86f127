package scaleup

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// The autoscalers, as a diagnosis names them.
const (
	Karpenter         = "Karpenter"
	ClusterAutoscaler = "cluster-autoscaler"
)

// Pool is what an autoscaler can add nodes to. One of cluster-autoscaler's is written as a NodePool too, with its
// model's labels and taints, its zones as the one requirement, and its maximum as a limit on nodes.
type Pool struct {
	*cluster.NodePool
	// Model is the node that cluster-autoscaler would copy, and nil for a pool of Karpenter's.
	Model *cluster.Node
	// Group is nil without cluster-autoscaler's status.
	Group *cluster.NodeGroup
	// Remembered is when the Model was last seen, if the pool has no node now.
	Remembered cluster.Timestamp

	// unlimited means that its limits are raised as far as it takes.
	unlimited bool
	// refused is why its autoscaler starts no node for the stuck pod, though its objects show no reason.
	refused *Failure
	// These are worked out when they are first needed.
	seen     []Machine
	daemons  []*Daemon
	overhead overhead
	derived  bool
}

// Autoscaler names the pool's.
func (p *Pool) Autoscaler() string {
	if p.Model != nil {
		return ClusterAutoscaler
	}
	return Karpenter
}

// Editable is false for a pool that the cloud defines, as it does EKS Auto Mode's two built-in ones.
func (p *Pool) Editable() bool {
	return p.Model == nil && (p.Class.Group != providerAutoMode || p.Name != "general-purpose" && p.Name != "system")
}

// Nodes counts those that it has, with those that are starting.
func (p *Pool) Nodes() int { return int(p.Used.Get(cluster.ResourceNodes)) }

// allows gives the values of a canonical label on the pool's new nodes, and whether the pool declares it.
func (p *Pool) allows(key string) (set valueSet, declared bool) {
	set, hasAliases := anyValue, onEveryMachine(key)
	for i := range p.Requirements {
		if r := &p.Requirements[i]; r.Key == key || hasAliases && p.canonical(r.Key) == key {
			set, declared = set.intersect(newValueSet(r.NodeSelectorRequirement)), true
		}
	}
	if value, has := p.fixedLabel(key); has && !declared {
		return oneOf(value), true
	} else if has {
		return set.intersect(oneOf(value)), true
	}
	if key == cluster.LabelCapacityType && p.Model == nil {
		set = set.intersect(oneOf(OnDemand, spot, reserved))
	}
	return set, declared
}

func (p *Pool) fixedLabel(key string) (string, bool) {
	if p.Model != nil {
		value, has := p.Labels[key]
		return value, has && key != corev1.LabelHostname && (key != corev1.LabelTopologyZone || p.Requirements == nil)
	}
	switch domain, name, _ := strings.Cut(key, "/"); {
	case key == cluster.LabelNodePool:
		return p.Name, true
	case key == "karpenter.sh/registered", key == "karpenter.sh/initialized":
		return "true", true
	case domain == p.Class.Group && strings.EqualFold(name, p.Class.Kind):
		return p.Class.Name, true
	case key == providerAutoMode+"/compute-type" && p.Class.Group == providerAutoMode:
		return "auto", true
	}
	value, has := p.Labels[key]
	return value, has
}

// narrow takes a requirement off what is left of the pool's labels. It gives false if nothing would be left.
func (p *Pool) narrow(sets labelSets, r corev1.NodeSelectorRequirement) (labelSets, bool) {
	left, settable, possible := p.meet(sets, r)
	if settable && possible {
		sets = sets.with(p.canonical(r.Key), left)
	}
	return sets, possible
}

// meet gives what a requirement leaves of its label. That is not settable if the pool's nodes never have it.
func (p *Pool) meet(sets labelSets, r corev1.NodeSelectorRequirement) (both valueSet, settable, possible bool) {
	key, wanted := p.canonical(r.Key), newValueSet(r)
	left, declared := sets.get(key)
	if !declared {
		left, declared = p.allows(key)
	}
	if !declared && !p.WellKnown(key) {
		return both, false, wanted.allowsAbsence()
	}
	both = left.intersect(wanted)
	mayBeAbsent := wanted.allowsAbsence() && (!declared || left.allowsAbsence()) && !onEveryMachine(key)
	return both, true, !both.empty() || mayBeAbsent
}

// narrowAll is narrow for a whole term.
func (p *Pool) narrowAll(sets labelSets, term []corev1.NodeSelectorRequirement) (narrowed labelSets, possible bool) {
	for _, r := range term {
		if sets, possible = p.narrow(sets, r); !possible {
			return nil, false
		}
	}
	return sets, true
}

// left gives the values of a canonical label that the pool and the sets both allow.
func (p *Pool) left(sets labelSets, key string) valueSet {
	set, narrowed := sets.get(key)
	if !narrowed {
		set, _ = p.allows(key)
	}
	return set
}

// meets reports whether the pool's nodes can have what a requirement asks for.
func (p *Pool) meets(r corev1.NodeSelectorRequirement) bool {
	_, _, possible := p.meet(nil, r)
	return possible
}

// Values gives those that the pool lists for a label.
func (p *Pool) Values(key string) []string {
	if set, declared := p.allows(p.canonical(key)); !set.open && (declared || key == cluster.LabelCapacityType) {
		return set.values
	}
	return nil
}

// keys gives the labels that the pool declares, in no order.
func (p *Pool) keys() []string {
	var keys []string
	for key := range p.Labels {
		keys = append(keys, key)
	}
	for _, r := range p.Requirements {
		keys = append(keys, r.Key)
	}
	if p.Model == nil {
		keys = append(keys, cluster.LabelNodePool, cluster.LabelCapacityType)
	}
	return keys
}

// Offer words what the pool declares of a label, and is empty if that is nothing.
func (p *Pool) Offer(key string) string {
	key = p.canonical(key)
	if values := p.Values(key); values != nil {
		const few = 6
		if len(values) > few {
			values = append(slices.Clone(values[:few]), "…")
		}
		return fit.Requirement{NodeSelectorRequirement: corev1.NodeSelectorRequirement{
			Key: key, Operator: corev1.NodeSelectorOpIn, Values: values,
		}}.String()
	}
	var all []string
	for _, r := range p.Requirements {
		switch {
		case p.canonical(r.Key) != key:
		case r.Operator == "Gte":
			all = append(all, r.Key+">="+strings.Join(r.Values, ""))
		case r.Operator == "Lte":
			all = append(all, r.Key+"<="+strings.Join(r.Values, ""))
		default:
			all = append(all, fit.Requirement{NodeSelectorRequirement: r.NodeSelectorRequirement}.String())
		}
	}
	return strings.Join(all, " and ")
}

// RequirementOn gives the position of the pool's only requirement on a label, or -1.
func (p *Pool) RequirementOn(key string) int {
	on := func(r cluster.PoolRequirement) bool { return p.canonical(r.Key) == p.canonical(key) }
	at := slices.IndexFunc(p.Requirements, on)
	if at >= 0 && slices.ContainsFunc(p.Requirements[at+1:], on) {
		return -1
	}
	return at
}

func (p *Pool) lists(r corev1.NodeSelectorRequirement) bool {
	if !p.meets(r) {
		return false
	}
	_, declared := p.allows(p.canonical(r.Key))
	return declared || r.Key == cluster.LabelCapacityType
}

// RunsWindows reports whether all its nodes do.
func (p *Pool) RunsWindows() bool {
	return slices.Equal(p.Values(corev1.LabelOSStable), []string{"windows"})
}

// HasTaint compares the key, the value and the effect.
func (p *Pool) HasTaint(taint *corev1.Taint) bool {
	return (&cluster.Node{Taints: p.Taints}).HasTaint(taint)
}

// MayBeGone is for a pool that is known only from memory, with no status to show that its group still exists.
func (p *Pool) MayBeGone() bool { return p.Model != nil && p.Group == nil }
