package scaleup

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// topology is a pod's spreads and affinities as an autoscaler sees them. It counts the pods that are planned.
type topology struct {
	scaler *Scaler
	pod    fit.Pod
	// rules leaves out those by host name, as every new node is a domain of its own.
	rules []*topologyRule
	// perNode is the most replicas that one node may have, and zero for any number.
	perNode int
	// together is set if all replicas must be on one node.
	together *fit.Failure
}

type topologyRule struct {
	fit.Topology
	// poolOf has a pool for each domain that Karpenter counts. anyZone means that some pool lists no zones.
	poolOf  map[string]*Pool
	anyZone bool
}

// usualZones is how many a region is taken to have where no object names them all.
const usualZones = 3

func unknownZone(number int) string { return simulatedPrefix + "zone-" + strconv.Itoa(number) }

func isUnknownZone(zone string) bool { return strings.HasPrefix(zone, simulatedPrefix) }

// newTopology gives false for a pod that must be beside one that runs.
func newTopology(s *Scaler, e *fit.Evaluator) (*topology, bool) {
	t := &topology{scaler: s, pod: e.Pod}
	atMost := func(pods int) { t.perNode = min(cmp.Or(t.perNode, pods), pods) }
	if len(e.Pod.HostPorts) > 0 {
		atMost(1)
	}
	for _, rule := range e.Topologies() {
		switch f := rule.Failure; {
		case f.Subject != corev1.LabelHostname:
			rule.Pods = maps.Clone(rule.Pods)
			t.rules = append(t.rules, &topologyRule{Topology: rule})
		case f.Reason == schedmsg.ReasonPodAffinity && (!rule.CountsItself || len(rule.Pods) > 0):
			return nil, false
		case f.Reason == schedmsg.ReasonPodAffinity:
			t.together = f
		case !rule.CountsItself:
		case f.Spread != nil:
			atMost(int(max(1, f.Spread.MaxSkew)))
		default:
			atMost(1)
		}
	}
	return t, true
}

// place narrows the labels to one domain for each rule. It takes what the pod itself requires.
func (t *topology) place(p *Pool, sets labelSets, required []*fit.Requirement) (placed labelSets, failure, doubt *Failure) {
	for _, rule := range t.rules {
		f, key := rule.Failure, p.canonical(rule.Failure.Subject)
		fails := &Failure{Reason: NoDomain, Cause: f.Cause, Subject: f.Subject, Of: f}
		domains := t.domains(rule, p, sets, key)
		if domains == nil && f.Term != nil && f.Reason != schedmsg.ReasonPodAffinity && p.Model != nil {
			// A node without the label is in no domain, and so shares none.
			continue
		}
		floor := t.floor(rule, p, key, required, fails)
		domains = slices.DeleteFunc(domains, func(domain string) bool { return !rule.admits(domain, floor) })
		if len(domains) == 0 {
			return sets, fails, nil
		}
		// Karpenter breaks a tie by chance. A domain without nodes is the worse draw: the scheduler then counts one more.
		isNew := func(domain string) bool {
			_, counted := rule.Pods[domain]
			return f.Spread != nil && p.Model == nil && !counted
		}
		domain := slices.MinFunc(domains, func(a, b string) int {
			return cmp.Or(cmp.Compare(rule.Pods[a], rule.Pods[b]), fit.TrueFirst(isNew(a), isNew(b)))
		})
		sets = sets.with(key, oneOf(domain))
		if rule.guesses(p, key, domain) {
			fails.Domain, fails.DomainOf, doubt = "", nil, fails
		}
	}
	return sets, nil, doubt
}

// guesses reports whether a choice rests on how many zones the region has.
func (r *topologyRule) guesses(p *Pool, key, domain string) bool {
	spread := r.Failure.Spread
	if isUnknownZone(domain) {
		return spread == nil && r.Failure.Reason != schedmsg.ReasonPodAffinity && len(r.Pods) > 0 || spread != nil && spread.MinDomains != nil
	}
	allowed, _ := p.allows(key)
	return spread != nil && r.anyZone && !allowed.open && len(r.poolOf) < usualZones && r.Pods[domain] >= int(spread.MaxSkew)
}

// domains gives those that a new node of the pool can be in, sorted.
func (t *topology) domains(rule *topologyRule, p *Pool, sets labelSets, key string) []string {
	if _, declared := p.allows(key); !declared && !p.WellKnown(key) {
		return nil
	}
	left := p.left(sets, key)
	if key == cluster.LabelCapacityType {
		left = left.intersect(oneOf(OnDemand, spot))
	}
	if !left.open {
		return slices.Sorted(slices.Values(left.values))
	}
	t.survey(rule, key)
	known := slices.Sorted(maps.Keys(rule.poolOf))
	for number := len(known); number < usualZones && key == corev1.LabelTopologyZone || number == 0; number++ {
		known = append(known, unknownZone(number))
	}
	return slices.DeleteFunc(known, func(domain string) bool { return !left.has(domain) })
}

// survey finds the domains of all of Karpenter's usable pools, which it counts whether or not they have nodes.
func (t *topology) survey(rule *topologyRule, key string) {
	if rule.poolOf != nil {
		return
	}
	rule.poolOf = map[string]*Pool{}
	honorsTaints := rule.Failure.Spread != nil && ptr.Deref(rule.Failure.Spread.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor
	untolerated := func(taint corev1.Taint) bool { return !fit.Tolerates(t.pod.Spec.Tolerations, &taint) }
	var open []*Pool
	for _, p := range t.scaler.Pools {
		if !t.scaler.Budget.Spend(stepsPerRequirement*len(p.Requirements)) || p.Model != nil || t.scaler.karpenter.unusable(p) != nil ||
			honorsTaints && slices.ContainsFunc(p.Taints, untolerated) {
			continue
		}
		allowed, _ := p.allows(key)
		if allowed.open && p.WellKnown(key) {
			open = append(open, p)
		}
		for _, domain := range allowed.values {
			if !allowed.open && (key != cluster.LabelCapacityType || domain != reserved) {
				rule.poolOf[domain] = cmp.Or(rule.poolOf[domain], p)
			}
		}
	}
	rule.anyZone = open != nil && key == corev1.LabelTopologyZone
	for _, p := range open {
		allowed, _ := p.allows(key)
		for _, domain := range t.scaler.LabelValues(key) {
			if allowed.has(domain) {
				rule.poolOf[domain] = cmp.Or(rule.poolOf[domain], p)
			}
		}
	}
}

// floor gives the pods in a spread's emptiest domain, which it notes in the failure. cluster-autoscaler, like the
// scheduler, counts only the domains of nodes.
func (t *topology) floor(rule *topologyRule, p *Pool, key string, required []*fit.Requirement, failure *Failure) int {
	spread := rule.Failure.Spread
	if spread == nil {
		return 0
	}
	selected, domains := anyValue, slices.Collect(maps.Keys(rule.Pods))
	for _, r := range required {
		if p.canonical(r.Key) == key {
			selected = selected.intersect(newValueSet(r.NodeSelectorRequirement))
		}
	}
	if p.Model == nil {
		t.survey(rule, key)
		domains = slices.AppendSeq(domains, maps.Keys(rule.poolOf))
	}
	slices.Sort(domains)
	domains = slices.DeleteFunc(slices.Compact(domains), func(domain string) bool { return !selected.has(domain) })
	t.scaler.Budget.Spend(stepsPerRequirement * len(domains))
	if len(domains) < int(ptr.Deref(spread.MinDomains, 1)) {
		return 0
	}
	floor := math.MaxInt
	for _, domain := range domains {
		if rule.Pods[domain] < floor {
			floor, failure.Domain, failure.DomainOf = rule.Pods[domain], domain, rule.poolOf[domain]
		}
	}
	if isUnknownZone(failure.Domain) {
		failure.Domain = ""
	}
	return floor
}

func (r *topologyRule) admits(domain string, floor int) bool {
	switch pods := r.Pods[domain]; {
	case r.Failure.Spread != nil && r.CountsItself:
		return pods+1-floor <= int(r.Failure.Spread.MaxSkew)
	case r.Failure.Spread != nil:
		return pods-floor <= int(r.Failure.Spread.MaxSkew)
	case r.Failure.Reason == schedmsg.ReasonPodAffinity:
		return pods > 0 || r.CountsItself && len(r.Pods) == 0
	default:
		return pods == 0
	}
}

// record counts a pod on a node with the labels that place gave.
func (t *topology) record(p *Pool, sets labelSets) {
	for _, rule := range t.rules {
		if domain, placed := sets.get(p.canonical(rule.Failure.Subject)); placed && rule.CountsItself {
			rule.Pods[domain.pick("")]++
		}
	}
}
