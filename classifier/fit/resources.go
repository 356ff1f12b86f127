package fit

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/message"
	"github.com/unpend/unpend/watcher/cluster"
)

// resources is the scheduler's NodeResourcesFit.
type resources struct {
	requests []request
	// promised is the room that the scheduler is making, by node, for pods that this one may not pass.
	promised map[string]cluster.Resources
}

type request struct {
	cluster.Amount
	short *Failure
	// absent is for a node that has none of an extended resource. It is nil for the ordinary resources.
	absent *Failure
}

func newResources(w *World, pod Pod) resources {
	var r resources
	for _, amount := range pod.Requests {
		short := Failure{
			Filter: FilterResources, Cause: event.CauseResource, Reason: message.ReasonInsufficientResource,
			Subject: string(amount.Name),
		}
		if amount.Name == corev1.ResourcePods {
			short.Reason = message.ReasonTooManyPods
		}
		entry := request{Amount: amount, short: &short}
		if strings.Contains(short.Subject, "/") || strings.HasPrefix(short.Subject, corev1.ResourceHugePagesPrefix) {
			absent := short
			absent.NotMeant, entry.absent = true, &absent
		}
		r.requests = append(r.requests, entry)
	}
	for rival := range w.view.Nominated() {
		if rival.Priority >= pod.Priority && (pod.Own == nil || !pod.Own(rival)) {
			if r.promised == nil {
				r.promised = map[string]cluster.Resources{}
			}
			r.promised[rival.Waiting.Nominated] = r.promised[rival.Waiting.Nominated].Add(rival.Requests, 1)
		}
	}
	return r
}

func (r *resources) check(out []*Failure, host *cluster.Host) []*Failure {
	promised := r.promised[host.Name]
	for i := range r.requests {
		wanted := &r.requests[i]
		allocatable := host.Allocatable.Get(wanted.Name)
		switch {
		case allocatable == 0 && wanted.absent != nil:
			out = append(out, wanted.absent)
		case wanted.Value > allocatable-host.Used.Get(wanted.Name)-promised.Get(wanted.Name):
			out = append(out, wanted.short)
		}
	}
	return out
}

// Free gives how much of a resource a node has that no pod has requested.
func Free(host *cluster.Host, name corev1.ResourceName) int64 {
	return max(0, host.Allocatable.Get(name)-host.Used.Get(name))
}
