package fit

import (
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/message"
	"github.com/unpend/unpend/watcher/cluster"
)

// spread is the scheduler's PodTopologySpread.
type spread struct {
	filters     *filters
	namespace   string
	constraints []*constraint
}

type constraint struct {
	*corev1.TopologySpreadConstraint
	topology *cluster.NodeLabel
	selector labels.Selector
	// self is 1 if the pod itself would count.
	self int
	// pods has an entry for every domain that counts, empty ones too.
	pods map[string]int
	// fewest caches the least of pods. It is negative when it must be found again.
	fewest             int
	skewed, unlabelled *Failure
}

func newSpread(f *filters, pod Pod) *spread {
	s := &spread{filters: f, namespace: pod.Namespace}
	for i := range pod.Spec.TopologySpreadConstraints {
		if from := &pod.Spec.TopologySpreadConstraints[i]; from.WhenUnsatisfiable == corev1.DoNotSchedule {
			s.constraints = append(s.constraints, newConstraint(from, pod.Labels, f.world.view))
		}
	}
	for _, c := range s.constraints {
		for host := range s.representatives() {
			domain, _ := c.topology.Of(host)
			if _, known := c.pods[domain]; !known && s.counts(c, host) {
				c.pods[domain] = 0
			}
		}
		for other := range f.world.placed(f.world.view.PeersIn(s.namespace), func(p *cluster.Profile) bool {
			return s.selects(c, p)
		}) {
			s.tally(c, other, 1)
		}
	}
	return s
}

// representatives yields enough of the nodes to find every domain that counts.
func (s *spread) representatives() iter.Seq[*cluster.Host] {
	world, standings := s.filters.world, s.filters.standings
	if world.hasEditedNodes || standings.selector.mentioned != nil ||
		slices.ContainsFunc(s.constraints, func(c *constraint) bool { return !standings.holdsForClass(c.skewed) }) {
		return world.Hosts()
	}
	return slices.Values(standings.alike.Samples)
}

func newConstraint(from *corev1.TopologySpreadConstraint, podLabels cluster.Labels, view *cluster.View) *constraint {
	skewed := Failure{
		Filter: FilterSpread, Cause: event.CauseTopologySpread, Reason: message.ReasonSpread,
		Subject: from.TopologyKey, Spread: from,
	}
	unlabelled := skewed
	unlabelled.Reason = message.ReasonSpreadMissingLabel
	c := &constraint{
		TopologySpreadConstraint: from, topology: view.NodeLabel(from.TopologyKey), selector: parseSelector(from.LabelSelector),
		pods: map[string]int{}, fewest: -1, skewed: &skewed, unlabelled: &unlabelled,
	}
	for _, key := range from.MatchLabelKeys {
		if value, found := podLabels.Lookup(key); found {
			if requirement, err := labels.NewRequirement(key, selection.Equals, []string{value}); err == nil {
				c.selector = c.selector.Add(*requirement)
			}
		}
	}
	if c.selector.Matches(podLabels) {
		c.self = 1
	}
	// Since 1.27 an empty selector counts no other pod, though it still matches the pod itself.
	if c.selector.Empty() && since(view.Minor, 27) {
		c.selector = labels.Nothing()
	}
	return c
}

func parseSelector(from *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(from)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// counts reports whether a node and its pods count for a constraint.
func (s *spread) counts(c *constraint, host *cluster.Host) bool {
	for _, each := range s.constraints {
		if _, labelled := each.topology.Of(host); !labelled {
			return false
		}
	}
	standings := s.filters.standings
	return (ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore || standings.of(host).selected) &&
		(ptr.Deref(c.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor || !standings.taints.blocks(host.Node))
}

func (s *spread) selects(c *constraint, pod *cluster.Profile) bool {
	return pod.Namespace == s.namespace && c.selector.Matches(pod.Labels)
}

func (s *spread) tally(c *constraint, pod *cluster.Pod, delta int) {
	if host := s.filters.world.Host(pod.Node); !pod.Deleting && s.counts(c, host) {
		domain, _ := c.topology.Of(host)
		c.pods[domain] += delta
		c.fewest = -1
	}
}

func (s *spread) count(pod *cluster.Pod, delta int) {
	for _, c := range s.constraints {
		if s.selects(c, pod.Profile) {
			s.tally(c, pod, delta)
		}
	}
}

func (c *constraint) globalMinimum() int {
	if len(c.pods) < int(ptr.Deref(c.MinDomains, 1)) {
		return 0
	}
	if c.fewest < 0 {
		c.fewest = math.MaxInt32
		for _, pods := range c.pods {
			if c.fewest = min(c.fewest, pods); c.fewest == 0 {
				break
			}
		}
	}
	return c.fewest
}

func (s *spread) check(out []*Failure, host *cluster.Host) []*Failure {
	for _, c := range s.constraints {
		domain, labelled := c.topology.Of(host)
		if !labelled {
			out = append(out, c.unlabelled)
		} else if c.pods[domain]+c.self-c.globalMinimum() > int(c.MaxSkew) {
			out = append(out, c.skewed)
		}
	}
	return out
}

// Domains gives, for a failure of topology spread, the number of matching pods in each domain that counts.
func (j *Judge) Domains(failure *Failure) map[string]int {
	at := slices.IndexFunc(j.spread.constraints, func(c *constraint) bool { return c.TopologySpreadConstraint == failure.Spread })
	return j.spread.constraints[at].pods
}
