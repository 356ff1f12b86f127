package scaleup

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/taints"
)

// machineChoice is the machine that a pool would start for a pod.
type machineChoice struct {
	// machine is the smallest likely one. Small machines waste the most of a limit, so counting them errs on the safe side.
	machine Machine
	// room is what it has for our pods.
	room cluster.Resources
	// least is a capacity that no machine for the pod is below.
	least cluster.Resources
	// witness is the smallest machine that was seen and would do. It is nil if there is none.
	witness *Machine
	// unsized means that even the smallest machine may be far larger than that.
	unsized bool
	// ordinary means that any catalogue has a machine for the pod.
	ordinary bool
	// doubt is nil if such a machine surely exists.
	doubt *Failure
}

// noMachine is for a verdict that has not got as far. Most do not, and a choice is large.
var noMachine machineChoice

// chooseMachine gives a failure instead where the API proves that the pool has no machine for the requests.
func (s *Scaler) chooseMachine(p *Pool, sets labelSets, requests cluster.Resources) (machineChoice, *Failure) {
	daemons := s.overheadOf(p)
	need := slices.Clone(requests).Add(daemons.most, 1)
	tooLarge := func(name corev1.ResourceName, most int64) *Failure {
		return &Failure{
			Reason: TooLarge, Cause: event.CauseResource, Subject: string(name), Request: cluster.Amount{Name: name, Value: requests.Get(name)},
			Overhead: cluster.Amount{Name: name, Value: daemons.least.Get(name)}, Most: cluster.Amount{Name: name, Value: most},
		}
	}
	var c machineChoice
	if at := slices.IndexFunc(p.seen, func(m Machine) bool { return m.Allocatable.Covers(need) && m.isOfType(p, sets) }); at >= 0 {
		c.witness = &p.seen[at]
	}
	if p.Model != nil {
		c.machine, c.least = p.seen[0], oneNode
		if name, short := exceeding(need, p.Model.Allocatable); short {
			return c, tooLarge(name, p.Model.Allocatable.Get(name))
		}
		c.room = slices.Clone(c.machine.Allocatable).Add(daemons.most, -1)
		return c, nil
	}

	z, least := p.sizes(sets), slices.Clone(requests).Add(daemons.least, 1)
	cpus, possible := z.fewestCPUs(least.Get(corev1.ResourceCPU))
	switch {
	case !possible:
		return c, tooLarge(corev1.ResourceCPU, z.mostCPUs()*milli)
	case least.Get(corev1.ResourceMemory) >= z.mostMemory:
		return c, tooLarge(corev1.ResourceMemory, z.mostMemory)
	}
	if largest, known := p.largestListed(sets); known && !slices.ContainsFunc(p.seen, func(m Machine) bool {
		return m.Allocatable.Covers(least) && m.isOfType(p, sets)
	}) {
		if name, short := exceeding(least, largest.Allocatable); short && !isDevice(name) {
			return c, tooLarge(name, largest.Capacity.Get(name))
		}
	}
	c.least = least.Add(oneNode, 1).Add(cluster.Resources{
		{Name: corev1.ResourceCPU, Value: cpus*milli - least.Get(corev1.ResourceCPU)},
		{Name: corev1.ResourceMemory, Value: max(1, z.leastMemory-least.Get(corev1.ResourceMemory))},
	}, 1)

	assumed, usual := z.assume(need)
	_, special := exceeding(requests, ordinary)
	c.ordinary, c.unsized = usual && !special, c.witness == nil && p.hasAccelerators(sets)
	switch {
	case c.witness != nil && (!usual || slices.ContainsFunc(requests, func(a cluster.Amount) bool { return isDevice(a.Name) }) ||
		c.witness.Capacity.Get(corev1.ResourceCPU) <= assumed.Capacity.Get(corev1.ResourceCPU)):
		c.machine = *c.witness
	case usual:
		c.machine = assumed
	default:
		c.machine = Machine{Capacity: c.least, Allocatable: need}
	}
	c.room = slices.Clone(c.machine.Allocatable).Add(daemons.most, -1)
	if c.witness == nil && !c.ordinary {
		c.doubt = tooLarge(scarcest(requests), 0)
		if c.doubt.Request.Name == corev1.ResourceCPU {
			c.doubt.Most.Value = z.mostCPUs() * milli
		}
		// Past the usual sizes, the figure is more likely a mistake than a machine.
		c.doubt.Blind = !usual
	}
	return c, nil
}

// largestListed is known only if the pool lists its instance types, and has had a node of each.
func (p *Pool) largestListed(sets labelSets) (largest Machine, known bool) {
	listed := p.left(sets, corev1.LabelInstanceTypeStable)
	for _, name := range listed.values {
		if !slices.ContainsFunc(p.seen, func(m Machine) bool { return m.Labels[corev1.LabelInstanceTypeStable] == name }) {
			return largest, false
		}
	}
	for _, m := range p.seen {
		if !listed.open && m.isOfType(p, sets) {
			largest, known = m, true
		}
	}
	return largest, known
}

// exceeding gives the first resource of which more is wanted than there is.
func exceeding(wanted, available cluster.Resources) (corev1.ResourceName, bool) {
	for _, amount := range wanted {
		if amount.Value > available.Get(amount.Name) {
			return amount.Name, true
		}
	}
	return "", false
}

// scarcest gives the request that is furthest beyond the ordinary.
func scarcest(requests cluster.Resources) corev1.ResourceName {
	share := func(a cluster.Amount) float64 {
		if a.Name == corev1.ResourcePods {
			return 0
		}
		return float64(a.Value) / float64(ordinary.Get(a.Name))
	}
	return slices.MaxFunc(requests, func(a, b cluster.Amount) int { return cmp.Compare(share(a), share(b)) }).Name
}

// checkDevices gives a failure for a device that the pool lacks, or else a doubt about one that it has not been seen with.
func (s *Scaler) checkDevices(p *Pool, sets labelSets, requests cluster.Resources) (failure, doubt *Failure) {
	for _, request := range requests {
		if !isDevice(request.Name) {
			continue
		}
		s.derive(p)
		if slices.ContainsFunc(p.seen, func(m Machine) bool { return m.Allocatable.Get(request.Name) > 0 && m.isOfType(p, sets) }) {
			continue
		}
		lacks := &Failure{Reason: NoDevice, Cause: event.CauseResource, Subject: string(request.Name), Ineligible: true, Request: request}
		lacks.Blind = !p.expectsDevice(sets, request.Name)
		if p.Model != nil || taints.IsAccelerator(request.Name) && lacks.Blind && p.listsModels(sets) {
			return lacks, nil
		}
		doubt = lacks
	}
	return nil, doubt
}
