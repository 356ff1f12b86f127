package scaleup

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// refusal is why an autoscaler starts no node in a pool whose objects accept the pod. It is nil while it still may.
func (s *Scaler) refusal(v *Verdict, overdue bool) *Failure {
	p := v.Pool
	// An event is not written again when its text changes, so one from before an edit says nothing.
	word := s.WordOf(p.Autoscaler()).Refusal
	refused := word != nil && word.Last >= max(p.Created, p.Edited)
	if !refused && !overdue {
		return nil
	}
	var failure *Failure
	if v.Doubt != nil && v.Doubt.Reason != Idle && (v.Doubt.Reason != NoAgent || overdue) {
		failure = new(*v.Doubt)
	}
	if refused && (failure == nil || failure.Reason != AtLimit) {
		failure = cmp.Or(s.karpenter.stockFault(p), fromMessage(word.Message, v, failure))
	}
	if failure == nil && overdue {
		failure = unhealthy(Idle, "idle")
		if p.Model != nil {
			failure.Since = s.SilentSince()
		}
	}
	if failure != nil {
		failure.Inferred = true
	}
	return failure
}

// fromMessage reads the clauses that may be about the pool and that no object could have shown. It prefers our own
// doubt, which says more, unless the autoscaler names a limit.
func fromMessage(message string, v *Verdict, doubt *Failure) *Failure {
	// skipped means that some group was not even tried, for a reason that the status would show if it still held.
	p, skipped := v.Pool, false
	for _, clause := range schedmsg.Parse(message).Clauses {
		text := clause.Text
		named := strings.Contains(text, "NodePool="+p.Name+")") || strings.Contains(text, "nodepool In ["+p.Name+"]") || clause.Name == p.Name
		unnamed := !strings.Contains(text, "NodePool=") && !strings.Contains(text, "nodepool In [") && clause.Name == ""
		var failure *Failure
		switch {
		case !named && !unnamed:
			continue
		case p.Model != nil && (strings.Contains(text, "max cluster") || strings.Contains(text, "max total") || strings.Contains(text, "exceeded quota")):
			failure = &Failure{Reason: AtLimit, Cause: event.CausePoolLimit, Subject: "cluster"}
		case p.Model != nil:
			skipped = skipped || clause.Reason == schedmsg.ReasonPoolLimit || clause.Reason == schedmsg.ReasonScaleUpFailed
			continue
		case clause.Reason == schedmsg.ReasonPoolLimit && p.Limits != nil:
			failure = p.tightestLimit()
		case doubt != nil:
			continue
		case clause.Reason == schedmsg.ReasonNoInstanceType && p.Limits != nil && (v.choice.ordinary || v.choice.witness != nil):
			// With only small types left within a limit, Karpenter blames the types.
			failure = p.tightestLimit()
		case strings.Contains(text, "no instance type"), strings.Contains(text, "minValues"), strings.Contains(text, "filtered out"):
			failure = unhealthy(NotOffered, "requirements")
		default:
			continue
		}
		failure.Quote, _, _ = strings.Cut(text, ", requirements=")
		return failure
	}
	if doubt == nil && p.Model != nil && !skipped {
		return unhealthy(Idle, "refused")
	}
	return doubt
}

func (p *Pool) tightestLimit() *Failure {
	share := func(limit cluster.Amount) float64 {
		return float64(p.Used.Get(limit.Name)) / float64(max(1, limit.Value))
	}
	limit := slices.MaxFunc(p.Limits, func(a, b cluster.Amount) int { return cmp.Compare(share(a), share(b)) })
	return &Failure{Reason: AtLimit, Cause: event.CausePoolLimit, Subject: string(limit.Name), Most: limit, Request: cluster.Amount{Name: limit.Name}}
}

// asksAlike reports whether a pool that has no machine for one pod has none for the other.
func asksAlike(a, b fit.Pod) bool {
	return a.PodInfo != nil && slices.Equal(a.Requests, b.Requests) && maps.Equal(a.Spec.NodeSelector, b.Spec.NodeSelector) &&
		reflect.DeepEqual(fit.RequiredNodeAffinity(a.Spec), fit.RequiredNodeAffinity(b.Spec))
}
