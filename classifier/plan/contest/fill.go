package contest

import (
	"math"
	"slices"
	"strconv"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

const (
	// maxSearchedNodes is the most hosts for which placements are tried out one by one. Above it, only sums count.
	maxSearchedNodes = 64
	// maxSearchSteps bounds one search, and maxContestSteps all those of a contest.
	maxSearchSteps  = 50_000
	maxContestSteps = 2_000_000
)

// filling asks whether some pods can leave too little for the target on some nodes.
type filling struct {
	*proof
	hosts  []host
	takers []taker
	// spare is how many of the hosts they may leave as they are.
	spare int
	// scale is, for each dimension that the target requests, what it takes on average to fill a host. A weight is an
	// amount in those units, which makes the dimensions comparable.
	scale []float64
}

type host struct {
	*cluster.NodeInfo
	free vector
	// weight is the least that fills it.
	weight float64
}

// taker is pods of one entrant.
type taker struct {
	*entrant
	pods   int
	weight float64
}

// canFill is false only if the fillers and some siblings cannot fill all but spare of the nodes.
func (p *proof) canFill(nodes []*cluster.NodeInfo, spare, siblings int) bool {
	if !p.siblingsFill {
		siblings = 0
	}
	switch toFill := len(nodes) - spare; {
	case toFill <= 0:
		return true
	case toFill > p.fillerPods+siblings:
		return false
	}
	f := &filling{proof: p, spare: spare}
	if p.target.scarce && siblings > 0 && !f.holdScarce(nodes, siblings) {
		// Each sibling may then use a node up.
		return p.canFill(nodes, spare+siblings, 0)
	}
	f.addHosts(nodes)
	f.addTakers(nodes, siblings)
	return !f.tooFew() && !f.tooLight() && (len(nodes) > maxSearchedNodes || f.search(siblings == p.target.Count-1))
}

// holdScarce reports whether each node has the devices and volumes for all siblings and the target.
func (f *filling) holdScarce(nodes []*cluster.NodeInfo, siblings int) bool {
	return len(nodes) <= maxSearchedNodes && !slices.ContainsFunc(nodes, func(node *cluster.NodeInfo) bool {
		evaluator := fit.NewSnapshot(f.contest.view, new(fit.Budget)).Evaluator(f.target.Pod)
		for i := range siblings + 1 {
			if evaluator.PlaceOn(node.Name, strconv.Itoa(i)) == nil {
				return true
			}
		}
		return false
	})
}

func (f *filling) addHosts(nodes []*cluster.NodeInfo) {
	space, wanted := f.contest.space, f.target.requests
	f.hosts, f.scale = make([]host, len(nodes)), make([]float64, len(wanted))
	for i, node := range nodes {
		h := host{NodeInfo: node, free: space.freeOn(node), weight: math.Inf(1)}
		if f.preempting {
			h.free = slices.Clone(h.free)
			for _, victim := range f.target.evaluator.Preemptor().Outranked(node) {
				h.free.add(space.requestsOf(victim.PodInfo), 1)
			}
		}
		for d := range wanted {
			f.scale[d] += float64(f.toFill(h, d)) / float64(len(nodes))
		}
		f.hosts[i] = h
	}
	for i := range f.hosts {
		for d, amount := range wanted {
			if h := &f.hosts[i]; amount > 0 {
				h.weight = min(h.weight, float64(f.toFill(*h, d))/f.scale[d])
			}
		}
	}
}

// toFill is how much of one dimension the others must take for the target not to fit. It fits as the node is.
func (f *filling) toFill(h host, dimension int) int64 {
	return max(1, h.free[dimension]-f.target.requests[dimension]+1)
}

func (f *filling) addTakers(nodes []*cluster.NodeInfo, siblings int) {
	set, heaviest := newNodeSet(f.contest.view, nodes), 0.0
	for _, h := range f.hosts {
		heaviest = max(heaviest, h.weight)
	}
	f.takers = make([]taker, 0, len(f.fillers)+1)
	add := func(e *entrant, pods int) {
		t := taker{entrant: e, pods: pods}
		for d, amount := range f.target.requests {
			if amount > 0 {
				t.weight = max(t.weight, float64(e.requests[d])/f.scale[d])
			}
		}
		// However large a pod is, it fills only one node.
		t.weight = min(t.weight, heaviest)
		f.takers = append(f.takers, t)
	}
	for _, e := range f.fillers {
		if f.contest.reachOf(e).overlaps(set) {
			add(e, e.Count)
		}
	}
	if siblings > 0 {
		add(f.target, siblings)
	}
}

// tooFew takes every pod to be as large as the largest.
func (f *filling) tooFew() bool {
	largest, pods := make(vector, len(f.scale)), 0
	for _, t := range f.takers {
		pods += t.pods
		for d, amount := range t.requests {
			largest[d] = max(largest[d], amount)
		}
	}
	return f.cheapest(func(h host) float64 {
		fewest := math.Inf(1)
		for d, amount := range f.target.requests {
			if amount > 0 && largest[d] > 0 {
				fewest = min(fewest, float64((f.toFill(h, d)-1)/largest[d]+1))
			}
		}
		return fewest
	}) > float64(pods)
}

// tooLight takes the pods to be divisible at will.
func (f *filling) tooLight() bool {
	return outweighs(f.cheapest(func(h host) float64 { return h.weight }), f.weight())
}

func (f *filling) weight() (total float64) {
	for _, t := range f.takers {
		total += t.weight * float64(t.pods)
	}
	return total
}

// outweighs allows for rounding.
func outweighs(a, b float64) bool { return a > b*(1+1e-9) }

// cheapest sums a cost over the hosts that must be filled, if the dearest are the ones spared.
func (f *filling) cheapest(cost func(host) float64) (sum float64) {
	costs := make([]float64, len(f.hosts))
	for i, h := range f.hosts {
		costs[i] = cost(h)
	}
	if f.spare > 0 {
		slices.Sort(costs)
	}
	for _, each := range costs[:len(costs)-f.spare] {
		sum += each
	}
	return sum
}
