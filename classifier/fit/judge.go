package fit

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/watcher/cluster"
)

// Pod is a pod to be judged, as the API server would store it.
type Pod struct {
	*cluster.Profile
	Spec *corev1.PodSpec
	// Own reports whether a nominated pod is this one, or otherwise no rival for its node. It may be nil.
	Own func(*cluster.Pod) bool
}

// Judge holds one pod against the nodes of a World, and follows the World as pods come and go.
type Judge struct {
	Pod Pod
	// only is the one node that counts, for a DaemonSet's pod.
	only string
	*filters
	volumes *volumes
	// hopeless is set when no node took the pod, and hopelessAt is the World's count of moves then.
	hopeless   bool
	hopelessAt int
}

// filters is the part of a Judge that like pods share.
type filters struct {
	world     *World
	taints    taints
	selector  selector
	ports     ports
	resources resources
	spread    *spread
	affinity  *affinity
	// open remembers, by a host's position, the verdict of the filters that no pod's coming or going can change.
	open   []verdict
	cursor int
	// scratch spares an allocation for each node.
	scratch []*Failure
}

type verdict int8

const (
	unjudged verdict = iota
	passed
	failed
)

// Judge works out what the filters need to know of a pod.
func (w *World) Judge(pod Pod) *Judge {
	f := &filters{
		world:     w,
		taints:    taints{tolerations: pod.Spec.Tolerations},
		selector:  newSelector(w.view, pod.Spec),
		ports:     newPorts(pod),
		resources: newResources(w, pod),
	}
	f.spread, f.affinity = newSpread(f, pod), newAffinity(w, pod)
	w.counters = append(w.counters, f.spread, f.affinity)
	judge := &Judge{Pod: pod, filters: f}
	if pod.Owner.Kind == cluster.KindDaemonSet {
		judge.only = PinnedNode(pod.Spec)
	}
	return judge
}

// Replica gives a judge for a pod that differs only in its claims, or in the one node that it is for.
func (j *Judge) Replica(claims []string, only string) *Judge {
	replica := &Judge{Pod: j.Pod, only: only, filters: j.filters}
	if len(claims) > 0 {
		profile := *j.Pod.Profile
		profile.Claims, replica.Pod.Profile = claims, &profile
	}
	return replica
}

// World gives the world that the pod is held against.
func (j *Judge) World() *World { return j.world }

// Only gives the node that a DaemonSet's pod is for, and is empty for any other pod.
func (j *Judge) Only() string { return j.only }

// scope gives the nodes that count, and the position of the first in the World.
func (j *Judge) scope() ([]*cluster.Host, int) {
	if j.only == "" {
		return j.world.hosts, 0
	}
	if j.world.Host(j.only) == nil {
		return nil, 0
	}
	at := j.world.position(j.only)
	return j.world.hosts[at : at+1], at
}

// nodeFailures appends what is wrong with the node itself.
func (f *filters) nodeFailures(out []*Failure, host *cluster.Host) []*Failure {
	out = f.selector.checkName(out, host.Node)
	out = f.taints.check(out, host.Node)
	return f.selector.check(out, host)
}

// loadFailures appends what is wrong given the pods that are there.
func (j *Judge) loadFailures(out []*Failure, host *cluster.Host) []*Failure {
	out = j.roomFailures(out, host)
	out = j.spread.check(out, host)
	return j.affinity.check(out, host)
}

func (j *Judge) roomFailures(out []*Failure, host *cluster.Host) []*Failure {
	out = j.ports.check(out, host)
	out = j.resources.check(out, host)
	return j.volumes.check(out, host)
}

func (j *Judge) fits(position int) bool {
	host := j.world.hosts[position]
	// Where these apply they refuse most nodes, and they read least of each.
	if j.scratch = j.affinity.check(j.spread.check(j.scratch[:0], host), host); len(j.scratch) > 0 {
		return false
	}
	if j.open == nil {
		j.open = make([]verdict, len(j.world.hosts))
	}
	if j.open[position] == unjudged {
		j.open[position] = passed
		if j.scratch = j.nodeFailures(j.scratch[:0], host); len(j.scratch) > 0 {
			j.open[position] = failed
		}
	}
	if j.open[position] == failed {
		return false
	}
	j.scratch = j.roomFailures(j.scratch[:0], host)
	return len(j.scratch) == 0
}

// prepare looks the claims up afresh, as a replica that was placed meanwhile may have bound them.
// It reports whether any node could take the pod.
func (j *Judge) prepare() bool {
	j.volumes = newVolumes(j.world, j.Pod)
	return len(j.volumes.refusals) == 0 && j.selector.conflict == nil
}

// NodeFailures gives what a node's taints, cordon and labels alone hold against a pod spec.
func NodeFailures(view *cluster.View, spec *corev1.PodSpec) func(*cluster.Host) []*Failure {
	f := &filters{taints: taints{tolerations: spec.Tolerations}, selector: newSelector(view, spec)}
	return func(host *cluster.Host) []*Failure { return f.nodeFailures(nil, host) }
}
