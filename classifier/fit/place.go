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
	first, count := j.scope()
	for step := range count {
		at := step
		switch order {
		case RoundRobin:
			if at += j.cursor; at >= count {
				at %= count
			}
		case LastFit:
			at = count - 1 - step
		case FirstFit:
		}
		if host := j.world.at(first + at); j.fits(host) {
			j.cursor = at + 1
			return host
		}
	}
	return nil
}

// inTightestDomain assumes the worst for a pod that its replicas must follow: the domain with the least room.
func (j *Judge) inTightestDomain() *cluster.Host {
	topology := j.affinity.wanted[0].topology
	room := map[string]int{}
	var fitting []*cluster.Host
	for host := range j.fitting() {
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

func (j *Judge) fitting() iter.Seq[*cluster.Host] {
	return func(yield func(*cluster.Host) bool) {
		first, count := j.scope()
		for at := first; at < first+count; at++ {
			if host := j.world.at(at); j.fits(host) && !yield(host) {
				return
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
	for host := range j.fitting() {
		if names = append(names, host.Name); len(names) == limit {
			break
		}
	}
	return names
}
