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

// karpenter is what its claims, conditions and events show of it.
type karpenter struct {
	*Input
	word Word
	// starting are the claims that are not initialized.
	starting []*cluster.NodeClaim
}

// unusable is why Karpenter leaves a pool out of every decision, or nil.
func (k *karpenter) unusable(p *Pool) *Failure {
	if p.Model != nil {
		return nil
	}
	if ready := p.Conditions.Get(cluster.ConditionReady); ready.Status != corev1.ConditionTrue &&
		(ready.Status == corev1.ConditionFalse || p.Created != 0 && k.Now.Sub(p.Created.Time()) > reaction) {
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

// launchFault is for a claim without a machine. Karpenter makes no decision for any pool while there is one.
func (k *karpenter) launchFault(claim *cluster.NodeClaim) *Failure {
	launched := claim.Conditions.Get(cluster.ConditionLaunched)
	failed := launched.Status != corev1.ConditionTrue && launched.Reason != "" && launched.Reason != "AwaitingReconciliation"
	if claim.Launched || claim.Deleting || !failed && k.Now.Sub(claim.Created.Time()) < launchTime {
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
func (k *karpenter) registrationFault(p *Pool) *Failure {
	c := p.Conditions.Get(cluster.ConditionRegistrationHealthy)
	if c.Status != corev1.ConditionFalse || c.Since != 0 && k.newestNode(p) > c.Since {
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
func (in *Input) newestNode(p *Pool) (newest cluster.Timestamp) {
	number := 1 + slices.Index(in.PoolLabel.Values(), p.Name)
	for _, node := range in.View.Nodes() {
		if number > 0 && in.PoolLabel.Number(node) == number {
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

// recentEvent gives the newest one about a pool or one of its claims, or nil.
func (k *karpenter) recentEvent(p *Pool, reason string) (latest *cluster.Event) {
	for _, e := range k.View.ScaleEvents(reason) {
		name := e.Target.Name
		if e.Target.Kind == cluster.KindNodeClaim {
			name = name[:max(0, strings.LastIndex(name, "-"))]
		}
		if name == p.Name && k.Now.Sub(e.Last.Time()) < eventAge && e.Last >= p.Edited &&
			(latest == nil || cmp.Or(cmp.Compare(e.Last, latest.Last), cmp.Compare(e.Name, latest.Name)) > 0) {
			latest = e
		}
	}
	return latest
}

// stockFault is for a pool whose claims the cloud has turned down for lack of machines.
func (k *karpenter) stockFault(p *Pool) *Failure {
	e := k.recentEvent(p, cluster.ReasonInsufficientCapacity)
	if e == nil {
		return nil
	}
	fault := unhealthy(NotLaunching, "capacity")
	_, reason, _ := strings.Cut(e.Message, " event: ")
	fault.Quote = cmp.Or(reason, e.Message)
	return fault
}

// settling is how long after it has registered a node may still be what Karpenter counts on.
const settling = 3 * time.Minute

// expectsExistingNode reports whether Karpenter still counts on a node that has long been there. It repeats that every two minutes.
func (k *karpenter) expectsExistingNode() bool {
	node := k.View.Node(k.word.NominatedNode())
	return node != nil && k.Now.Sub(node.Created.Time()) > settling && k.Now.Sub(k.word.Latest.Last.Time()) < settling &&
		!slices.ContainsFunc(k.starting, func(claim *cluster.NodeClaim) bool { return k.launchFault(claim) != nil })
}

// recount adds the machines that a pool's status does not show yet. Karpenter writes that only every five seconds, and
// not at all while a claim is waiting to launch.
func (k *karpenter) recount(pools []*Pool) {
	if len(pools) == 0 {
		return
	}
	label := k.View.NodeLabel(cluster.LabelNodePool)
	counts := label.Count(k.View.Nodes())
	unregistered := func(claim *cluster.NodeClaim) bool { return claim.Launched && !claim.Deleting && claim.Node == "" }
	for _, claim := range k.starting {
		if unregistered(claim) {
			counts[claim.Pool]++
		}
	}
	for _, p := range pools {
		if counts[p.Name] <= p.Nodes() || p.Limits == nil && p.Nodes() > 0 || !k.Budget.Spend(len(k.View.Nodes())) {
			continue
		}
		var used cluster.Resources
		for _, node := range k.View.Nodes() {
			if name, _ := label.Of(node); name == p.Name && !slices.ContainsFunc(node.Taints, isDisrupted) {
				used = used.Add(node.Capacity, 1).Add(oneNode, 1)
			}
		}
		for _, claim := range k.starting {
			if claim.Pool == p.Name && unregistered(claim) {
				used = used.Add(claim.Capacity, 1).Add(oneNode, 1)
			}
		}
		p.NodePool = new(*p.NodePool)
		p.Used = slices.Clone(p.Used)
		for _, amount := range used {
			amount.Value = max(0, amount.Value-p.Used.Get(amount.Name))
			p.Used = p.Used.Add(cluster.Resources{amount}, 1)
		}
	}
}

// isDisrupted marks a node that Karpenter is taking away, and no longer counts.
func isDisrupted(taint corev1.Taint) bool { return taint.Key == "karpenter.sh/disrupted" }
