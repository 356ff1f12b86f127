package scaleup

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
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

// unusable is why Karpenter leaves a pool out of every decision, or nil.
func (s *Scaler) unusable(p *Pool) *Failure {
	if p.Model != nil {
		return nil
	}
	if ready := p.Conditions.Get(cluster.ConditionReady); ready.Status != corev1.ConditionTrue &&
		(ready.Status == corev1.ConditionFalse || p.Created != 0 && s.Now.Sub(p.Created.Time()) > reaction) {
		failure := unhealthy(NotReady, "not ready")
		failure.Condition = ready
		for _, name := range []string{cluster.ConditionNodeClassReady, cluster.ConditionValidationSucceeded} {
			if c := p.Conditions.Get(name); c.Status == corev1.ConditionFalse || c.Status == corev1.ConditionUnknown && ready.Status != corev1.ConditionFalse {
				failure.Condition = c
			}
		}
		return failure
	}
	if p.Replicas != nil && !p.unlimited {
		return &Failure{Reason: Static, Cause: event.CausePoolLimit, Subject: "replicas"}
	}
	return nil
}

// undelivering is why a pool that is in use gives no node, or nil.
func (s *Scaler) undelivering(p *Pool) *Failure {
	if p.Model != nil {
		return s.groupFault(p)
	}
	for _, claim := range s.starting {
		if fault := s.launchFault(claim); fault != nil {
			return fault
		}
	}
	return s.registrationFault(p)
}

// launchFault is for a claim without a machine. Karpenter makes no decision for any pool while there is one.
func (s *Scaler) launchFault(claim *cluster.NodeClaim) *Failure {
	launched := claim.Conditions.Get(cluster.ConditionLaunched)
	failed := launched.Status != corev1.ConditionTrue && launched.Reason != "" && launched.Reason != "AwaitingReconciliation"
	if claim.Launched || claim.Deleting || !failed && s.Now.Sub(claim.Created.Time()) < launchTime {
		return nil
	}
	fault := unhealthy(NotLaunching, "launch")
	if fault.Claim = claim; failed {
		fault.Quote = quote(launched)
	}
	return fault
}

// registrationFault is Karpenter's own conclusion from the last claims, after which it goes on using the pool. It takes
// several successes to withdraw it, where one shows that the fault has been mended.
func (s *Scaler) registrationFault(p *Pool) *Failure {
	c := p.Conditions.Get(cluster.ConditionRegistrationHealthy)
	if c.Status != corev1.ConditionFalse || c.Since != 0 && s.newestNode(p) > c.Since {
		return nil
	}
	fault := unhealthy(NotJoining, "registration")
	if c.Reason != "RegistrationFailed" {
		fault.Subject = "launch"
	}
	fault.Since, fault.Quote = c.Since, quote(c)
	return fault
}

// newestNode gives when the pool's youngest node registered, and zero if it has none.
func (s *Scaler) newestNode(p *Pool) (newest cluster.Timestamp) {
	number := 1 + slices.Index(s.PoolLabel.Values(), p.Name)
	for _, node := range s.View.Nodes() {
		if number > 0 && s.PoolLabel.Number(node) == number {
			newest = max(newest, node.Created)
		}
	}
	return newest
}

func quote(c cluster.Condition) string {
	if c.Message == "" || c.Reason == "" || strings.Contains(c.Message, c.Reason) {
		return cmp.Or(c.Message, c.Reason)
	}
	return words.Sentences(c.Reason+":", c.Message)
}

func (s *Scaler) groupFault(p *Pool) *Failure {
	switch status := s.status(); {
	case p.Group == nil:
		return nil
	case status != nil && status.Halted:
		return unhealthy(NotReady, "cluster")
	case p.Group.ScaleUp == cluster.ScaleUpBackoff:
		fault := unhealthy(NotLaunching, "back-off")
		fault.Since, fault.Quote = p.Group.Since, p.Group.Error
		return fault
	case p.Group.Unhealthy:
		return unhealthy(NotReady, "nodes")
	default:
		return nil
	}
}

// recentEvent gives the newest one about a pool or one of its claims, or nil.
func (s *Scaler) recentEvent(p *Pool, reason string) (latest *cluster.Event) {
	for _, e := range s.View.ScaleEvents(reason) {
		name := e.Target.Name
		if e.Target.Kind == cluster.KindNodeClaim {
			name = name[:max(0, strings.LastIndex(name, "-"))]
		}
		if name == p.Name && s.Now.Sub(e.Last.Time()) < eventAge && e.Last >= p.Edited &&
			(latest == nil || cmp.Or(cmp.Compare(e.Last, latest.Last), cmp.Compare(e.Name, latest.Name)) > 0) {
			latest = e
		}
	}
	return latest
}

// stockFault is for a pool whose claims the cloud has turned down for lack of machines.
func (s *Scaler) stockFault(p *Pool) *Failure {
	e := s.recentEvent(p, cluster.ReasonInsufficientCapacity)
	if e == nil {
		return nil
	}
	fault := unhealthy(NotLaunching, "capacity")
	_, reason, _ := strings.Cut(e.Message, " event: ")
	fault.Quote = cmp.Or(reason, e.Message)
	return fault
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
	if e := s.recentEvent(p, cluster.ReasonNoCompatibleTypes); e != nil {
		doubt := unhealthy(NotOffered, "requirements")
		doubt.Quote, doubt.Blind = e.Message, true
		return doubt
	}
	return cmp.Or(s.stockFault(p), s.doubtAgents(p))
}
