package scaleup

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

const (
	// reaction is how long an autoscaler may take to act on a pod or a pool. Both look every ten seconds.
	reaction = 45 * time.Second
	// launchTime is how long a cloud may take to answer a request for a machine.
	launchTime = 2 * time.Minute
	// eventAge is how long an event about a pool or a claim still holds. Karpenter repeats them sooner.
	eventAge = 5 * time.Minute
)

func unhealthy(reason Reason, subject string) *Failure {
	return &Failure{Reason: reason, Cause: event.CausePoolUnhealthy, Subject: subject}
}

// undelivering is why a pool that is in use gives no node, or nil.
func (s *Scaler) undelivering(p *Pool) *Failure {
	if p.Model != nil {
		return s.groups.groupFault(p)
	}
	for _, claim := range s.karpenter.starting {
		if fault := s.karpenter.launchFault(claim); fault != nil {
			return fault
		}
	}
	return s.karpenter.registrationFault(p)
}

// doubtStanding is for what may keep any new node of a pool from taking pods.
func (s *Scaler) doubtStanding(p *Pool) *Failure {
	switch {
	case p.Model != nil && (p.Group == nil || s.SilentSince() != 0):
		doubt := unhealthy(Idle, "idle")
		doubt.Since, doubt.Blind = s.SilentSince(), s.SilentSince() != 0
		return doubt
	case p.Replicas != nil:
		return &Failure{Reason: Static, Cause: event.CausePoolLimit, Subject: "replicas"}
	}
	if e := s.karpenter.recentEvent(p, cluster.ReasonNoCompatibleTypes); e != nil {
		doubt := unhealthy(NotOffered, "requirements")
		doubt.Quote, doubt.Blind = e.Message, true
		return doubt
	}
	return cmp.Or(s.karpenter.stockFault(p), s.doubtAgents(p))
}

// doubtAgents is for a start-up taint that no DaemonSet could take off the pool's next node.
func (s *Scaler) doubtAgents(p *Pool) *Failure {
	for i := range p.StartupTaints {
		taint := &p.StartupTaints[i]
		s.derive(p)
		candidates := s.DaemonSets.likeliest(taint.Key, false)
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(p.daemons, func(d *Daemon) bool {
			return fit.Tolerates(d.Spec.Tolerations, taint) && (candidates == nil || slices.Contains(candidates, d))
		}) {
			agent := &Agent{Taint: taint}
			if candidates != nil {
				agent.Daemon = candidates[0]
			}
			return agent.failure()
		}
	}
	return nil
}
