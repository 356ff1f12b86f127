package scaleup

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// usage is what the planned machines take of a pool's limits. Karpenter packs pods that wait together onto larger
// machines, so only the least proves that a limit is reached, and only the likely that it is not.
type usage struct {
	least, likely cluster.Resources
	// packs means that one more pod may need no further machine.
	packs bool
}

func (l *Launch) usage() usage {
	u := usage{likely: l.Takes(l.Machines), packs: l.packs}
	if u.least = cluster.Resources(nil).Add(l.verdict.choice.least, int64(l.Machines)); l.packs {
		u.least = cluster.Resources(nil).Add(l.requests, int64(l.pods)).Add(oneNode, 1)
	}
	return u
}

func usages(launches []*Launch) map[*Pool]usage {
	all := map[*Pool]usage{}
	for _, l := range launches {
		sum, more := all[l.Pool], l.usage()
		all[l.Pool] = usage{sum.least.Add(more.least, 1), sum.likely.Add(more.likely, 1), sum.packs || more.packs}
	}
	return all
}

// over gives the first limit that a capacity would exceed, on top of what is in use and planned.
func (p *Pool) over(planned, capacity cluster.Resources) (cluster.Amount, bool) {
	at := slices.IndexFunc(p.Limits, func(limit cluster.Amount) bool {
		return capacity.Get(limit.Name) > limit.Value-cluster.Sum(p.Used.Get(limit.Name), planned.Get(limit.Name))
	})
	if at < 0 || p.unlimited {
		return cluster.Amount{}, false
	}
	return p.Limits[at], true
}

// outOfLimits is a quick test: not even the pod's own requests would be within them.
func (p *Pool) outOfLimits(requests cluster.Resources, planned usage) bool {
	_, byRequests := p.over(planned.least, requests)
	_, byNodes := p.over(planned.least, oneNode)
	return byRequests || byNodes && !planned.packs
}

// checkLimits gives a failure, or else perhaps a doubt.
func (p *Pool) checkLimits(c machineChoice, requests cluster.Resources, planned usage) (failure, doubt *Failure) {
	atLimit := func(limit cluster.Amount) *Failure {
		return &Failure{
			Reason: AtLimit, Cause: event.CausePoolLimit, Subject: string(limit.Name), Most: limit,
			Request: cluster.Amount{Name: limit.Name, Value: c.machine.Capacity.Get(limit.Name)},
		}
	}
	least, likely := c.least, c.machine.Capacity
	if planned.packs {
		least = requests
	}
	if limit, over := p.over(planned.least, least); over {
		return atLimit(limit), nil
	}
	if c.witness != nil {
		if _, over := p.over(planned.likely, c.witness.Capacity); !over || !c.ordinary {
			likely = c.witness.Capacity
		}
	}
	if limit, over := p.over(planned.likely, likely); over {
		return nil, atLimit(limit)
	}
	for _, limit := range p.Limits {
		if c.unsized && limit.Name == corev1.ResourceCPU && (p.unlimited || limit.Value-p.Used.Get(limit.Name) < largestAccelerated) {
			return nil, atLimit(limit)
		}
	}
	return nil, nil
}

// largestAccelerated is the CPUs of a GPU family that has no smaller size.
const largestAccelerated = 192 * milli
