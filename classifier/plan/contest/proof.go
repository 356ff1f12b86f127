package contest

import (
	"maps"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// maxLimits bounds the nesting of domains. A pod with more rules than this is never sure.
const maxLimits = 4

// proof shows that the others cannot close all hosts of one entrant. Its own other pods are its siblings.
type proof struct {
	contest *Contest
	target  *entrant
	// preempting takes the pods of lower priority to be in nobody's way.
	preempting bool
	// fillers are the other entrants that are in its way only by what they take of a node.
	fillers    []*entrant
	fillerPods int
	// closers can each close one host at a stroke.
	closers crowd
	// siblingsFill is false if a sibling closes its node, or more.
	siblingsFill bool
	limits       []limit
	// crowding has the moves that filled some hosts, when all siblings took part.
	crowding []Move
}

// crowd is the pods that count against some rule.
type crowd struct {
	others   int
	siblings bool
}

func (c crowd) with(siblings int) int {
	if c.siblings {
		return c.others + siblings
	}
	return c.others
}

func (c *crowd) add(e, target *entrant) {
	if e == target {
		c.siblings = true
	} else {
		c.others += e.Count
	}
}

// limit is a rule by which a crowd can close whole domains. Without a skew it is an anti-affinity, and one pod is enough.
type limit struct {
	key   string
	skew  *fit.Skew
	crowd crowd
}

// odds is what the others have left to close some nodes with.
type odds struct {
	// limits are those that are yet to be taken into account.
	limits   []limit
	siblings int
	// closed is how many of the nodes they can close, besides what the closers do.
	closed int
}

func newProof(c *Contest, target *entrant, preempting bool) *proof {
	p := &proof{contest: c, target: target, preempting: preempting}
	exposure := target.evaluator.Exposure()
	for _, skew := range exposure.Skews() {
		p.limits = append(p.limits, limit{key: skew.TopologyKey, skew: &skew})
	}
	skews := len(p.limits)
	p.fillers = make([]*entrant, 0, len(c.entrants))
	for _, e := range c.entrants {
		if preempting && e.Pod.Priority < target.Pod.Priority {
			continue
		}
		for i := range p.limits[:skews] {
			if p.limits[i].skew.Counts(e.Pod.PodInfo) {
				p.limits[i].crowd.add(e, target)
			}
		}
		keys := exposure.RepelledBy(e.Pod.PodInfo)
		for _, key := range keys {
			p.repelled(key).add(e, target)
		}
		switch {
		case keys != nil && !p.hasUnlabelled(keys):
		case e == target:
			p.siblingsFill = true
		case e.scarce && target.scarce:
			p.closers.add(e, target)
		default:
			p.fillers, p.fillerPods = append(p.fillers, e), p.fillerPods+e.Count
		}
	}
	// Wide domains come first, as a host lies within one.
	slices.SortStableFunc(p.limits, func(a, b limit) int {
		return fit.TrueFirst(b.key == corev1.LabelHostname, a.key == corev1.LabelHostname)
	})
	return p
}

func (p *proof) repelled(key string) *crowd {
	if key == corev1.LabelHostname {
		return &p.closers
	}
	at := slices.IndexFunc(p.limits, func(l limit) bool { return l.key == key && l.skew == nil })
	if at < 0 {
		at, p.limits = len(p.limits), append(p.limits, limit{key: key})
	}
	return &p.limits[at].crowd
}

// hasUnlabelled reports whether some node is in no domain of the keys, so that the two pods could share it.
func (p *proof) hasUnlabelled(keys []string) bool {
	view := p.contest.view
	return !slices.Contains(keys, corev1.LabelHostname) && slices.ContainsFunc(view.Nodes(), func(node *cluster.NodeInfo) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { _, has := node.Labels[key]; return has })
	})
}

// assured counts the target's pods that surely get one of the hosts.
func (p *proof) assured(hosts []*cluster.NodeInfo) int {
	if len(p.limits) > maxLimits {
		return 0
	}
	return holdsFor(p.target.Count, func(siblings int) bool {
		left := odds{limits: p.limits, siblings: siblings}
		if p.target.evaluator.Exposure().LacksAnchor() {
			return p.canFollow(hosts, left)
		}
		return p.staysOpen(hosts, left)
	})
}

// holdsFor gives the most pods, up to a count, of which the last still gets a node after its siblings.
func holdsFor(count int, holds func(siblings int) bool) int {
	if holds(count - 1) {
		return count
	}
	return sort.Search(count-1, func(siblings int) bool { return !holds(siblings) })
}

// canFollow is for a pod whose affinity only other entrants meet. It needs room wherever one of them may land.
func (p *proof) canFollow(hosts []*cluster.NodeInfo, left odds) bool {
	c, exposure := p.contest, p.target.evaluator.Exposure()
	byDomain, open := map[string][]*cluster.NodeInfo{}, map[string]bool{}
	for _, node := range hosts {
		byDomain[exposure.FollowedDomain(node)] = append(byDomain[exposure.FollowedDomain(node)], node)
	}
	anchored := false
	for _, anchor := range c.entrants {
		if !exposure.Follows(anchor.Pod.PodInfo) {
			continue
		}
		if anchor == p.target {
			// The first of a group may go anywhere.
			if anchored = anchored || p.staysOpen(hosts, left); left.siblings == 0 {
				continue
			}
		} else {
			anchored = anchored || c.Judge(anchor.position).Assured > 0
		}
		for _, node := range c.view.Nodes() {
			if domain := exposure.FollowedDomain(node); c.reachOf(anchor).has(node) && !open[domain] {
				if open[domain] = p.staysOpen(byDomain[domain], left); !open[domain] {
					return false
				}
			}
		}
	}
	return anchored
}

// staysOpen reports whether one of the nodes surely takes the pod in the end.
func (p *proof) staysOpen(nodes []*cluster.NodeInfo, left odds) bool {
	if len(nodes) == 0 {
		return false
	}
	if len(left.limits) == 0 {
		return !p.canFill(nodes, left.closed+p.closers.with(left.siblings), left.siblings)
	}
	l := left.limits[0]
	left.limits = left.limits[1:]
	switch {
	case l.skew == nil:
		return p.outnumbers(nodes, l, left)
	case l.key == corev1.LabelHostname:
		return p.hasHostWithinSkew(nodes, l, left) || len(nodes) <= maxSearchedNodes && p.hasDomainWithinSkew(nodes, l, left)
	default:
		return p.hasDomainWithinSkew(nodes, l, left)
	}
}

func (p *proof) domains(nodes []*cluster.NodeInfo, key string) (byDomain map[string][]*cluster.NodeInfo, unlabelled []*cluster.NodeInfo) {
	label := p.contest.view.NodeLabel(key)
	byNumber := make([][]*cluster.NodeInfo, 1+len(label.Values()))
	for _, node := range nodes {
		byNumber[label.Number(node)] = append(byNumber[label.Number(node)], node)
	}
	byDomain = map[string][]*cluster.NodeInfo{}
	for i, domain := range label.Values() {
		if byNumber[1+i] != nil {
			byDomain[domain] = byNumber[1+i]
		}
	}
	return byDomain, byNumber[0]
}

// outnumbers reports whether more domains have room than there are pods to repel ours from them.
func (p *proof) outnumbers(nodes []*cluster.NodeInfo, l limit, left odds) bool {
	repelling := l.crowd.with(left.siblings)
	if repelling == 0 {
		return p.staysOpen(nodes, left)
	}
	byDomain, unlabelled := p.domains(nodes, l.key)
	for _, domain := range slices.Sorted(maps.Keys(byDomain)) {
		if p.staysOpen(byDomain[domain], left) {
			if repelling--; repelling < 0 {
				return true
			}
		}
	}
	return p.staysOpen(unlabelled, left)
}

// hasDomainWithinSkew counts the pods that it takes to close every domain, by filling it or by its skew. The emptiest
// one is never skewed, so the skew closes others only once some domain is full.
func (p *proof) hasDomainWithinSkew(nodes []*cluster.NodeInfo, l limit, left odds) bool {
	const endless = math.MaxInt32
	byDomain, _ := p.domains(nodes, l.key)
	room, floor := map[string]int{}, endless
	for _, domain := range slices.Sorted(maps.Keys(l.skew.Pods)) {
		switch held := holdsFor(left.siblings+1, func(siblings int) bool {
			return p.staysOpen(byDomain[domain], odds{left.limits, siblings, left.closed})
		}); {
		case held > left.siblings:
			room[domain] = endless
		case l.crowd.siblings:
			room[domain] = held
		}
		floor = min(floor, l.skew.Pods[domain]+room[domain])
	}
	if l.skew.TooFewDomains {
		floor = 0
	}
	needed := 0
	for domain := range l.skew.Pods {
		needed += min(room[domain], l.podsToSkew(domain, floor))
	}
	return needed > l.crowd.with(left.siblings)
}

// hasHostWithinSkew takes the global minimum to stay as it is, and counts the hosts that the crowd can close then.
func (p *proof) hasHostWithinSkew(nodes []*cluster.NodeInfo, l limit, left odds) bool {
	floor, label := math.MaxInt32, p.contest.view.NodeLabel(l.key)
	for _, pods := range l.skew.Pods {
		floor = min(floor, pods)
	}
	if l.skew.TooFewDomains {
		floor = 0
	}
	var within []*cluster.NodeInfo
	var costs []int
	for _, node := range nodes {
		host, _ := label.Of(node)
		if cost := l.podsToSkew(host, floor); cost > 0 {
			within, costs = append(within, node), append(costs, cost)
		}
	}
	slices.Sort(costs)
	for pods := l.crowd.with(left.siblings); len(costs) > 0 && costs[0] <= pods; costs = costs[1:] {
		pods, left.closed = pods-costs[0], left.closed+1
	}
	return p.staysOpen(within, left)
}

// podsToSkew is how many more pods a domain needs to be closed to ours, at a global minimum.
func (l limit) podsToSkew(domain string, floor int) int {
	return max(0, floor+l.skew.Max-l.skew.Self+1-l.skew.Pods[domain])
}

// cause is the likeliest reason why a proof failed.
func (p *proof) cause(hosts []*cluster.NodeInfo) event.Cause {
	switch {
	case p.canFill(hosts, 0, p.target.Count-1):
		return event.CauseResource
	case slices.ContainsFunc(p.limits, func(l limit) bool { return l.skew != nil }):
		return event.CauseTopologySpread
	case len(p.target.Pod.HostPorts) > 0:
		return event.CauseHostPort
	case len(p.target.evaluator.DeviceClaims()) > 0:
		return event.CauseDevice
	case p.target.scarce:
		return event.CausePVC
	default:
		return event.CausePodAffinity
	}
}
