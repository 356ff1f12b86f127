package fit

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// resources is the scheduler's NodeResourcesFit.
type resources struct {
	requests []request
	// unrequested holds what an old scheduler checks although the pod requests none of it.
	unrequested []request
	// nominated has, by node, the requests of nominated pods of the same or a higher priority, which count as placed.
	nominated map[string]cluster.Resources
}

type request struct {
	cluster.Amount
	reader cluster.ResourceReader
	short  *Failure
	// absent is for a node that has none of an extended resource. It is nil for the ordinary resources.
	absent *Failure
	// byClass means that a DeviceClass serves the resource on the nodes that list none.
	byClass bool
}

// overcommitIgnoresUnrequested is when the scheduler stopped rejecting a node for an overcommitted resource that the
// pod does not request: https://github.com/kubernetes/kubernetes/pull/116408
const overcommitIgnoresUnrequested cluster.Version = 27

func newRequest(amount cluster.Amount) request {
	short := Failure{
		Filter: FilterResources, Cause: event.CauseResource, Reason: schedmsg.ReasonInsufficientResource,
		Subject: string(amount.Name),
	}
	if amount.Name == corev1.ResourcePods {
		short.Reason = schedmsg.ReasonTooManyPods
	}
	entry := request{Amount: amount, reader: cluster.NewResourceReader(amount.Name), short: &short}
	if strings.Contains(short.Subject, "/") || strings.HasPrefix(short.Subject, corev1.ResourceHugePagesPrefix) {
		absent := short
		absent.Ineligible, entry.absent = true, &absent
	}
	return entry
}

func (r *request) delegated(node *cluster.NodeInfo) bool {
	return r.byClass && r.reader.Size(node) == 0
}

func newResources(in *sharedInput) checker {
	r, snapshot, pod := &resources{}, in.snapshot, in.pod
	for _, amount := range pod.Requests {
		entry := newRequest(amount)
		entry.byClass = ServingClass(snapshot.view, amount.Name) != nil
		r.requests = append(r.requests, entry)
	}
	// Every pod requests a slot, and one that requests nothing else is checked for nothing else.
	if !snapshot.view.AtLeast(overcommitIgnoresUnrequested) && len(pod.Requests) > 1 {
		for _, name := range []corev1.ResourceName{
			corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage,
		} {
			if pod.Requests.Get(name) == 0 {
				r.unrequested = append(r.unrequested, newRequest(cluster.Amount{Name: name}))
			}
		}
	}
	for other := range snapshot.view.Nominated() {
		if !snapshot.budget.Spend(stepsPerLookup * len(other.Requests)) {
			break
		}
		if other.Priority >= pod.Priority && (pod.Own == nil || !pod.Own(other)) {
			if r.nominated == nil {
				r.nominated = map[string]cluster.Resources{}
			}
			r.nominated[other.Waiting.Nominated] = r.nominated[other.Waiting.Nominated].Add(other.Requests, 1)
		}
	}
	return r
}

// steps is the cost of one node. An extended resource has to be searched for.
func (r *resources) steps() int {
	steps := 1
	for i := range r.requests {
		if r.requests[i].absent != nil {
			steps += stepsPerMatch
		}
	}
	return steps + len(r.requests)/2
}

// skip is false, as every pod requests a slot.
func (r *resources) skip() bool { return false }

func (r *resources) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	var nominated cluster.Resources
	if r.nominated != nil {
		nominated = r.nominated[node.Name]
	}
	for i := range r.requests {
		switch wanted := &r.requests[i]; {
		case wanted.Value+nominated.Get(wanted.Name) <= wanted.reader.Free(node), wanted.delegated(node):
		case wanted.absent != nil && wanted.reader.Size(node) == 0:
			out = append(out, wanted.absent)
		default:
			out = append(out, wanted.short)
		}
	}
	for i := range r.unrequested {
		if none := &r.unrequested[i]; node.Used.Get(none.Name)+nominated.Get(none.Name) > none.reader.Size(node) {
			out = append(out, none.short)
		}
	}
	return out
}

// lacks reports whether a node is short of something. It is the quickest way to rule a full node out.
func (r *resources) lacks(node *cluster.NodeInfo) bool {
	for i := range r.requests {
		if wanted := &r.requests[i]; wanted.Value > wanted.reader.Free(node) && !wanted.delegated(node) {
			return true
		}
	}
	return false
}

// ReplicasThatFit counts how many replicas of the pod a node has the resources for.
func (e *Evaluator) ReplicasThatFit(node *cluster.NodeInfo) int {
	return e.filters.resources.replicasThatFit(node)
}

func (r *resources) replicasThatFit(node *cluster.NodeInfo) int {
	replicas := int64(math.MaxInt32)
	for _, wanted := range r.requests {
		if !wanted.delegated(node) {
			replicas = min(replicas, wanted.reader.Free(node)/wanted.Value)
		}
	}
	return int(replicas)
}
