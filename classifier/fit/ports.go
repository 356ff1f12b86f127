package fit

import (
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/message"
	"github.com/unpend/unpend/watcher/cluster"
)

// ports is the scheduler's NodePorts. It has a failure for each port that the pod wants.
type ports []*Failure

func newPorts(pod Pod) ports {
	var p ports
	for _, port := range pod.HostPorts {
		p = append(p, &Failure{
			Filter: FilterPorts, Cause: event.CauseHostPort, Reason: message.ReasonPorts, Subject: port.String(), Port: port,
		})
	}
	return p
}

func (p ports) check(out []*Failure, host *cluster.Host) []*Failure {
	for _, failure := range p {
		if slices.ContainsFunc(host.Ports, func(held cluster.HeldPort) bool { return clash(held.HostPort, failure.Port) }) {
			out = append(out, failure)
		}
	}
	return out
}

func clash(a, b cluster.HostPort) bool {
	return a.Port == b.Port && a.Protocol == b.Protocol && (a.IP == "" || b.IP == "" || a.IP == b.IP)
}

// PortHolder gives a pod that has taken a port on a node, one of the given namespace if it can.
func PortHolder(host *cluster.Host, port cluster.HostPort, namespace string) *cluster.Pod {
	var taken Failure
	for _, held := range host.Ports {
		if clash(held.HostPort, port) {
			taken.blame(held.By, namespace)
		}
	}
	return taken.Neighbour
}
