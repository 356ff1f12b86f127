package fit

import (
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// spread is the scheduler's PodTopologySpread.
type spread struct {
	snapshot    *Snapshot
	static      *staticFilters
	namespace   string
	constraints []*constraint
	// anySkew is set while an Exposure looks for nodes.
	anySkew bool
}

type constraint struct {
	*corev1.TopologySpreadConstraint
	topology *cluster.NodeLabel
	selector labelSelector
	// self is 1 if the pod itself would count.
	self int
	// pods has an entry for every domain that counts, empty ones too.
	pods map[string]int
	// fewest is the least value in pods. domainsWith counts the domains with each value, and is nil until it is needed.
	fewest             int
	domainsWith        map[int]int
	skewed, unlabelled *Failure
}

// emptySelectorCountsNoPods is when an empty labelSelector stopped counting other pods. It still matches the pod itself.
// https://github.com/kubernetes/kubernetes/pull/116607
const emptySelectorCountsNoPods cluster.Version = 27

func newSpread(in *sharedInput) checker {
	snapshot, pod := in.snapshot, in.pod
	s := &spread{snapshot: snapshot, static: in.static, namespace: pod.Namespace}
	for i := range pod.Spec.TopologySpreadConstraints {
		if from := &pod.Spec.TopologySpreadConstraints[i]; from.WhenUnsatisfiable == corev1.DoNotSchedule &&
			snapshot.budget.Spend(len(from.MatchLabelKeys)*len(pod.Labels)/scannedPerStep) {
			s.constraints = append(s.constraints, newConstraint(from, pod.Labels, snapshot))
		}
	}
	if len(s.constraints) == 0 {
		return s
	}
	snapshot.counters = append(snapshot.counters, s)
	representatives := s.representatives()
	for _, c := range s.constraints {
		for node := range representatives {
			if !snapshot.budget.Spend(1) {
				return s
			}
			domain, _ := c.topology.Of(node)
			if _, known := c.pods[domain]; !known && s.includes(c, node) {
				snapshot.budget.Spend(stepsPerFailure)
				c.pods[domain] = 0
			}
		}
		for other := range snapshot.placed(snapshot.view.ReplicaGroupsIn(s.namespace), func(p *cluster.PodInfo) bool {
			return s.selects(c, p)
		}) {
			s.tally(c, other, 1)
		}
	}
	return s
}

// representatives yields enough of the nodes to find every domain that counts.
func (s *spread) representatives() iter.Seq[*cluster.NodeInfo] {
	unclassified := func(c *constraint) bool { return !s.static.classifiesBy(c.TopologyKey) }
	if s.snapshot.edited != nil || s.static.dependsOnNames() || slices.ContainsFunc(s.constraints, unclassified) {
		return s.snapshot.Nodes()
	}
	return slices.Values(s.static.classes.Samples)
}

func newConstraint(from *corev1.TopologySpreadConstraint, podLabels cluster.Labels, snapshot *Snapshot) *constraint {
	skewed := Failure{
		Filter: FilterSpread, Cause: event.CauseTopologySpread, Reason: schedmsg.ReasonSpread,
		Subject: from.TopologyKey, Spread: from,
	}
	unlabelled := skewed
	unlabelled.Reason = schedmsg.ReasonSpreadMissingLabel
	c := &constraint{
		TopologySpreadConstraint: from, topology: snapshot.view.NodeLabel(from.TopologyKey),
		pods: map[string]int{}, skewed: &skewed, unlabelled: &unlabelled,
	}
	var own []labels.Requirement
	for _, key := range from.MatchLabelKeys {
		if value, found := podLabels.Lookup(key); found {
			if requirement, err := labels.NewRequirement(key, selection.Equals, []string{value}); err == nil {
				own = append(own, *requirement)
			}
		}
	}
	c.selector = newLabelSelector(parseSelector(from.LabelSelector).Add(own...), snapshot.budget)
	if c.selector.matches(podLabels) {
		c.self = 1
	}
	if c.selector.parsed.Empty() && snapshot.view.AtLeast(emptySelectorCountsNoPods) {
		c.selector.parsed = labels.Nothing()
	}
	return c
}

// includes reports whether a node and its pods count for a constraint.
func (s *spread) includes(c *constraint, node *cluster.NodeInfo) bool {
	if !s.snapshot.budget.Spend(len(s.constraints)) {
		return false
	}
	for _, each := range s.constraints {
		if _, labelled := each.topology.Of(node); !labelled {
			return false
		}
	}
	return (ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore || s.static.of(node).selected) &&
		(ptr.Deref(c.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor || !s.static.taints.blocks(node.Node))
}

func (s *spread) selects(c *constraint, pod *cluster.PodInfo) bool {
	return pod.Namespace == s.namespace && c.selector.matches(pod.Labels)
}

func (s *spread) tally(c *constraint, pod *cluster.Pod, delta int) {
	if node := s.snapshot.Node(pod.Node); !pod.Deleting && s.includes(c, node) {
		domain, _ := c.topology.Of(node)
		c.add(domain, delta)
	}
}

// add counts one pod more or less, and keeps fewest right without a pass over the domains.
func (c *constraint) add(domain string, delta int) {
	before, known := c.pods[domain]
	after := before + delta
	c.pods[domain] = after
	if !known || c.domainsWith == nil {
		c.domainsWith = nil
		return
	}
	c.domainsWith[before]--
	c.domainsWith[after]++
	if after < c.fewest || c.domainsWith[c.fewest] == 0 {
		c.fewest = after
	}
}

// count implements counter.
func (s *spread) count(pod *cluster.Pod, delta int) {
	s.snapshot.budget.Spend(len(s.constraints))
	for _, c := range s.constraints {
		if s.selects(c, pod.PodInfo) {
			s.tally(c, pod, delta)
		}
	}
}

func (c *constraint) globalMinimum() int {
	if len(c.pods) < int(ptr.Deref(c.MinDomains, 1)) {
		return 0
	}
	if c.domainsWith == nil {
		c.fewest, c.domainsWith = math.MaxInt32, map[int]int{}
		for _, pods := range c.pods {
			c.fewest = min(c.fewest, pods)
			c.domainsWith[pods]++
		}
	}
	return c.fewest
}

func (s *spread) skip() bool { return len(s.constraints) == 0 }

func (s *spread) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	for _, c := range s.constraints {
		domain, labelled := c.topology.Of(node)
		if !labelled {
			out = append(out, c.unlabelled)
		} else if !s.anySkew && c.pods[domain]+c.self-c.globalMinimum() > int(c.MaxSkew) {
			out = append(out, c.skewed)
		}
	}
	return out
}

// Domains gives, for a failure of topology spread, the number of matching pods in each domain that counts.
func (e *Evaluator) Domains(failure *Failure) map[string]int {
	constraints := e.filters.spread.constraints
	at := slices.IndexFunc(constraints, func(c *constraint) bool { return c.TopologySpreadConstraint == failure.Spread })
	return constraints[at].pods
}
