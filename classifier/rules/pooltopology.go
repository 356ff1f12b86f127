package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

func (topologySpreadRule) describePool(in *Input, f PoolFailure) Finding {
	domain := words.Domain(f.Subject)
	found := Finding{
		Key: in.ownKey(), Obstacle: "the topology spread of " + in.ownKey(), Notes: catalogueNote(f),
		Detail: fmt.Sprintf("a new node in any %s of %s would exceed maxSkew %d", domain, f.its(), f.Of.Spread.MaxSkew),
		Advice: advice("add-pool-in-domain", event.ActionAddCapacity, event.RoleAdmin, "Let a pool that the pod can use reach another "+domain, "",
			inspectPool(f.Pool)),
	}
	switch {
	case f.Pool.Offer(f.Subject) == "" && !f.Pool.WellKnown(f.Subject):
		found.Detail = "the pod is spread over " + f.Subject + ", a label that " + f.its() + " does not define"
		found.Advice = advice("spread-over-existing-label", event.ActionCorrect, event.RoleTeam, "Spread over a label that "+f.its()+" has", "", inspectPool(f.Pool))
	case f.Domain != "":
		found.Detail = "the spread wants the next pod in " + f.Domain + ", and " + offer(f.Pool, f.Subject)
		found.Advice[0].Title = "Let a pool that the pod can use reach " + f.Domain
		if f.DomainOf != nil {
			found.Asides = []string{"Karpenter counts " + f.Domain + " because the pool " + f.DomainOf.Name + " has it"}
		}
	}
	return found
}

func (topologySpreadRule) poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	f := v.Lead()
	tainted := slices.ContainsFunc(a.Home.Pools.Closest, func(other *scaleup.Verdict) bool { return other.Has(scaleup.Untolerated) }) ||
		f.DomainOf != nil && len(f.DomainOf.Taints) > 0
	changes := relaxSpread(in, a, f.Of, tainted)
	if f.Domain != "" && fit.IsZoneLabel(f.Subject) {
		changes = append(changes, widen(in, a, v.Pool, corev1.NodeSelectorRequirement{Key: f.Subject, Operator: corev1.NodeSelectorOpIn, Values: []string{f.Domain}})...)
	}
	return changes
}

func (podAffinityRule) describePool(in *Input, f PoolFailure) Finding {
	domain := words.Domain(f.Subject)
	found := Finding{
		Key: in.ownKey(), Obstacle: "the pod affinity of " + in.ownKey(), Notes: catalogueNote(f),
		Detail: "anti-affinity keeps the pod out of every " + domain + " that " + f.its() + " has",
		Advice: advice("add-pool-in-domain", event.ActionAddCapacity, event.RoleAdmin, "Let a pool that the pod can use reach another "+domain, "",
			inspectPool(f.Pool)),
	}
	if f.Of.Reason == schedmsg.ReasonPodAffinity {
		found.Detail = "the pods that its affinity asks for are in no " + domain + " that " + f.its() + " has"
		found.Advice = advice("start-wanted-pods", event.ActionInvestigate, event.RoleTeam, "Check that the pods which it must be near are running, and where", "")
	}
	return found
}

func (podAffinityRule) poolChanges(_ *Input, _ remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	return relaxAffinity(v.Lead().Of)
}
