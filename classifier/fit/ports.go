package fit

import (
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/message"
	"github.com/unpend/unpend/watcher/cluster"
)

// ports is the scheduler's NodePorts.
type ports struct {
	namespace string
	wanted    []*Failure
}

func newPorts(pod Pod) ports {
	p := ports{namespace: pod.Namespace}
	for _, port := range pod.HostPorts {
		p.wanted = append(p.wanted, &Failure{
			Filter: FilterPorts, Cause: event.CauseHostPort, Reason: message.ReasonPorts, Subject: port.String(), Port: port,
		})
	}
	return p
}

func (p *ports) check(out []*Failure, host *cluster.Host) []*Failure {
	for _, failure := range p.wanted {
		wanted, taken := failure.Port, false
		for _, pod := range host.Holders {
			if slices.ContainsFunc(pod.HostPorts, func(held cluster.HostPort) bool {
				return held.Port == wanted.Port && held.Protocol == wanted.Protocol &&
					(held.IP == "" || wanted.IP == "" || held.IP == wanted.IP)
			}) {
				failure.blame(pod, p.namespace)
				taken = true
			}
		}
		if taken {
			out = append(out, failure)
		}
	}
	return out
}
