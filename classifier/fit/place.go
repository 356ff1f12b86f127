package fit

import (
	"iter"
	"math"

	"github.com/unpend/unpend/watcher/cluster"
)

// Order is a way to choose among nodes that fit. The scheduler's scores are not modelled, so where the choice can
// matter, a caller tries them all.
type Order int

// The orders.
const (
	RoundRobin Order = iota
	FirstFit
	LastFit
)

// OrderMatters reports whether the nodes that earlier replicas take can decide if later ones fit.
func (j *Judge) OrderMatters() bool {
	return len(j.spread.constraints) > 0 || len(j.affinity.wanted) > 0 || len(j.affinity.avoided) > 0 ||
		len(j.Pod.Claims) > 0
}

// Place puts the pod on a node that fits and gives its record there, or nil if no node fits.
func (j *Judge) Place(name string, order Order) *cluster.Pod {
	if !j.prepare() || j.hopeless && j.hopelessAt == j.world.moves() {
		return nil
	}
	host := j.choose(order)
	if host == nil {
		// A claim can change the verdict without any pod's coming or going.
		j.hopeless, j.hopelessAt = len(j.Pod.Claims) == 0, j.world.moves()
		return nil
	}
	j.volumes.bind(host.Node)
	pod := &cluster.Pod{Profile: j.Pod.Profile, Name: name, Node: host.Name, Ready: true}
	j.world.add(pod)
	return pod
}

func (j *Judge) choose(order Order) *cluster.Host {
	if j.affinity.startsItsOwnGroup() {
		return j.inTightestDomain()
	}
	for host := range j.fitting(order) {
		j.cursor = host.Position() + 1
		return host
	}
	return nil
}

// inTightestDomain assumes the worst for a pod that its replicas must follow: the domain with the least room.
func (j *Judge) inTightestDomain() *cluster.Host {
	topology := j.affinity.wanted[0].topology
	room := map[string]int{}
	var fitting []*cluster.Host
	for host := range j.fitting(FirstFit) {
		domain, _ := topology.Of(host)
		room[domain] += j.Copies(host)
		fitting = append(fitting, host)
	}
	var tightest *cluster.Host
	least := math.MaxInt
	for _, host := range fitting {
		if domain, _ := topology.Of(host); room[domain] < least {
			tightest, least = host, room[domain]
		}
	}
	return tightest
}

// fitting yields the nodes that would take the pod. The World must not change meanwhile.
func (j *Judge) fitting(order Order) iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		first, count := j.scope()
		at, step := first, 1
		if order == LastFit {
			at, step = first+count-1, -1
		} else if order == RoundRobin && count > 1 {
			at = j.cursor
		}
		alike := j.standings.alike
		j.closed = append(j.closed[:0], make([]bool, len(alike.Samples))...)
		for ; count > 0; at, count = at+step, count-1 {
			if at == len(j.world.hosts) {
				at = 0
			}
			own := j.world.owns(at)
			if !own && j.closed[alike.At(at)] {
				continue
			}
			host := j.world.at(at)
			if fits, noneAlike := j.fits(host); fits && !yield(host) {
				return
			} else if noneAlike && !own {
				j.closed[alike.At(at)] = true
			}
		}
	}
}

// Fitting names up to limit nodes that would take the pod now.
func (j *Judge) Fitting(limit int) []string {
	if !j.prepare() {
		return nil
	}
	var names []string
	for host := range j.fitting(FirstFit) {
		if names = append(names, host.Name); len(names) == limit {
			break
		}
	}
	return names
}
