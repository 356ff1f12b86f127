package scaleup

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// Daemon is a DaemonSet with the pod that it would give a new node.
type Daemon struct {
	*cluster.Owner
	Spec *corev1.PodSpec
	Info *cluster.PodInfo
	// terms are the alternatives of its node affinity, each with its nodeSelector.
	terms [][]corev1.NodeSelectorRequirement
}

// maxDaemonBytes leaves out a DaemonSet whose scheduling rules are far larger than anyone's. It is not this workload's
// fault, and must not use up its budget.
const maxDaemonBytes = 32 << 10

// DaemonSets are those of the cluster, read when they are first needed.
type DaemonSets struct {
	*Input
	list []*Daemon
	read bool
}

func (ds *DaemonSets) all() []*Daemon {
	if ds.read {
		return ds.list
	}
	ds.read = true
	for _, owner := range ds.View.DaemonSets() {
		size := owner.Template.Size()
		if owner.Deleting || size == 0 || size > maxDaemonBytes || !ds.Budget.Spend(size*fit.StepsPerSpecByte) {
			continue
		}
		pod := simulate.DaemonPod(ds.View, owner)
		daemon := &Daemon{Owner: owner, Spec: &pod.Spec, Info: cluster.NewPodInfo(pod)}
		for _, term := range requiredTerms(daemon.Spec) {
			daemon.terms = append(daemon.terms, slices.Concat(selectorOf(daemon.Spec), term.MatchExpressions))
		}
		ds.list = append(ds.list, daemon)
	}
	return ds.list
}

// requiredTerms gives one empty term for a pod without a required node affinity.
func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if required := fit.RequiredNodeAffinity(spec); required != nil && len(required.NodeSelectorTerms) > 0 {
		return required.NodeSelectorTerms
	}
	return make([]corev1.NodeSelectorTerm, 1)
}

func selectorOf(spec *corev1.PodSpec) []corev1.NodeSelectorRequirement {
	var all []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		all = append(all, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{spec.NodeSelector[key]}})
	}
	return all
}

// untolerated gives the first of some taints that keeps the DaemonSet off a node, or nil.
func (d *Daemon) untolerated(all []corev1.Taint) *corev1.Taint {
	for i := range all {
		if all[i].Effect != corev1.TaintEffectPreferNoSchedule && !fit.Tolerates(d.Spec.Tolerations, &all[i]) {
			return &all[i]
		}
	}
	return nil
}

// mayRunIn reports whether Karpenter reserves room for the DaemonSet on some of a pool's machines.
func (d *Daemon) mayRunIn(p *Pool) bool {
	return d.untolerated(p.Taints) == nil && slices.ContainsFunc(d.terms, func(term []corev1.NodeSelectorRequirement) bool {
		return !slices.ContainsFunc(term, func(r corev1.NodeSelectorRequirement) bool { return !p.meets(r) })
	})
}

// alwaysRunsIn is false for a DaemonSet that selects some of the pool's instance types. Nearly all run Linux.
func (d *Daemon) alwaysRunsIn(p *Pool) bool {
	return slices.ContainsFunc(d.terms, func(term []corev1.NodeSelectorRequirement) bool {
		return !slices.ContainsFunc(term, func(r corev1.NodeSelectorRequirement) bool {
			key, wanted := p.canonical(r.Key), newValueSet(r)
			allowed, declared := p.allows(key)
			if declared && !allowed.empty() && allowed.within(wanted) {
				return false
			}
			return !p.meets(r) || p.WellKnown(key) && !describesOffering(key) && (key != corev1.LabelOSStable || !wanted.has("linux"))
		})
	})
}

// overhead is what DaemonSets request on a pool's new node: the least, and the most.
type overhead struct{ least, most cluster.Resources }

func (s *Scaler) overheadOf(p *Pool) overhead {
	s.derive(p)
	return p.overhead
}

// derive works out a pool's DaemonSets and the machines that it is known to have.
func (s *Scaler) derive(p *Pool) {
	if p.derived {
		return
	}
	p.derived, p.seen = true, s.seenMachines(p)
	for _, d := range s.DaemonSets.all() {
		if s.Budget.Spend(d.Template.Size()) && d.mayRunIn(p) {
			p.daemons, p.overhead.most = append(p.daemons, d), p.overhead.most.Add(d.Info.Requests, 1)
			if d.alwaysRunsIn(p) {
				p.overhead.least = p.overhead.least.Add(d.Info.Requests, 1)
			}
		}
	}
}
