package fit

import (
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
	hosts, first := j.scope()
	if j.affinity.startsItsOwnGroup() {
		return j.inTightestDomain()
	}
	for step := range hosts {
		at := step
		switch order {
		case RoundRobin:
			at = (j.cursor + step) % len(hosts)
		case LastFit:
			at = len(hosts) - 1 - step
		case FirstFit:
		}
		if j.fits(first + at) {
			j.cursor = at + 1
			return hosts[at]
		}
	}
	return nil
}

// inTightestDomain assumes the worst for a pod that its replicas must follow: the domain with the least room.
func (j *Judge) inTightestDomain() *cluster.Host {
	hosts, first := j.scope()
	key := j.affinity.wanted[0].topologyKey
	room := map[string]int{}
	var fitting []*cluster.Host
	for at, host := range hosts {
		if j.fits(first + at) {
			room[host.Labels[key]] += Copies(host, j.Pod.Requests)
			fitting = append(fitting, host)
		}
	}
	var tightest *cluster.Host
	for _, host := range fitting {
		if tightest == nil || room[host.Labels[key]] < room[tightest.Labels[key]] {
			tightest = host
		}
	}
	return tightest
}

// Fitting names up to limit nodes that would take the pod now.
func (j *Judge) Fitting(limit int) []string {
	var names []string
	hosts, first := j.scope()
	for at, possible := 0, j.prepare(); possible && at < len(hosts) && len(names) < limit; at++ {
		if j.fits(first + at) {
			names = append(names, hosts[at].Name)
		}
	}
	return names
}

// Copies counts how many pods of one size a node has room for.
func Copies(host *cluster.Host, requests cluster.Resources) int {
	copies := int64(math.MaxInt32)
	for _, request := range requests {
		copies = min(copies, Free(host, request.Name)/request.Value)
	}
	return int(copies)
}
