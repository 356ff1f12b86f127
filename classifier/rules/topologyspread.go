package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// topologySpreadRule is for a spread constraint with whenUnsatisfiable: DoNotSchedule.
type topologySpreadRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	specRule
	releaseRule
} = topologySpreadRule{}

func (topologySpreadRule) cause() event.Cause { return event.CauseTopologySpread }

func (topologySpreadRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonSpread: {
			meaning:  "A pod on these nodes would spread the replicas more unevenly than maxSkew allows.",
			next:     "make room in the emptiest zone",
			how:      "If its nodes are tainted, set nodeTaintsPolicy: Honor.",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonSpreadMissingLabel: {
			meaning:  "The nodes lack the label that a spread constraint names as its topologyKey.",
			next:     "compare the topologyKey with the nodes' labels",
			how:      "`kubectl get nodes --show-labels` shows them.",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
	}
}

func (topologySpreadRule) describe(in *Input, f NodeFailure) Finding {
	found := Finding{Key: in.ownKey(), Obstacle: "the topology spread of " + in.ownKey()}
	if in.Workload.Mutations().Spread {
		found.AddedBy = &event.Admission{Kind: event.AdmissionWebhook}
	}
	if f.Reason == schedmsg.ReasonSpreadMissingLabel {
		found.Key, found.Obstacle = "unlabelled/"+f.Subject, "nodes without the label "+f.Subject
		found.Detail = "the pod is spread over " + f.Subject + ", a label that " + in.Pools.Describe(f.Nodes) +
			words.Pick(len(f.Nodes), " lacks", " lack")
		found.Advice = advice("spread-over-existing-label", event.ActionCorrect, event.RoleTeam,
			"Spread over a label that the nodes have, or add nodes that have "+f.Subject, "",
			remedy.Kubectl("", "get", "nodes", "-L", f.Subject))
		return found
	}
	pods := f.Report.Evaluator.Domains(f.Failure)
	domains := slices.SortedFunc(maps.Keys(pods),
		func(a, b string) int { return cmp.Or(cmp.Compare(pods[a], pods[b]), cmp.Compare(a, b)) })
	const few = 4
	var counts []string
	for _, domain := range domains[:min(len(domains), few)] {
		counts = append(counts, fmt.Sprintf("%d in %s", pods[domain], domain))
	}
	found.Detail = fmt.Sprintf("another pod on %s would exceed maxSkew %d over %s (there are %s)",
		in.Pools.Describe(f.Nodes), f.Spread.MaxSkew, f.Subject, words.Some(counts, len(domains), few))
	found.Advice = advice("add-room-in-domain", event.ActionAddCapacity, event.RoleAdmin,
		"Add room in the "+words.Domain(f.Subject)+" that has the fewest pods", "")
	if least := f.Spread.MinDomains; least != nil && int(*least) > len(domains) {
		found.Notes = []string{fmt.Sprintf("minDomains is %d and there are only %d, so the emptiest counts as having no pods.", *least, len(domains))}
		domain := words.Domain(f.Subject)
		found.Advice = advice("add-domains", event.ActionAddCapacity, event.RoleAdmin,
			"Bring the number of "+domain+"s that the pods can use up to "+strconv.Itoa(int(*least)),
			"More room in the "+domain+"s that exist would not help.")
	} else if f.IsCause && len(domains) > 0 {
		found.Notes = emptiestDomainNote(in, f, domains[0])
	}
	if found.AddedBy != nil {
		found.Advice = append(found.Advice, webhookAdvice("a spread over "+f.Subject)...)
	}
	return found
}

// emptiestDomainNote says why the pod does not go where the spread wants it.
func emptiestDomainNote(in *Input, f NodeFailure, domain string) []string {
	topology := in.View.NodeLabel(f.Subject)
	for _, group := range f.Report.Groups {
		at := slices.IndexFunc(group.Nodes, func(n *cluster.NodeInfo) bool {
			value, _ := topology.Of(n)
			return value == domain
		})
		if at < 0 || slices.Contains(group.Failures, f.Failure) || group.Lead() == nil {
			continue
		}
		note := fmt.Sprintf("The pod should go to %s=%s, but %s there is ruled out by %s.",
			f.Subject, domain, group.Nodes[at].Name, Name(in, group.Lead()))
		if group.Lead().Taint != nil || group.Lead().Cause == event.CauseCordon {
			note += " Tainted nodes count as domains unless the constraint has nodeTaintsPolicy: Honor."
		}
		return []string{note}
	}
	return nil
}

func (topologySpreadRule) name(_ *Input, f *fit.Failure) string {
	return "the spread over " + f.Subject
}

func (topologySpreadRule) fixable(*Input, *fit.Failure) bool { return true }

// nodeTaintsPolicyAdded is the version from which nodeTaintsPolicy is on by default:
// https://github.com/kubernetes/enhancements/tree/master/keps/sig-scheduling/3094-pod-topology-spread-considering-taints
const nodeTaintsPolicyAdded cluster.Version = 26

func (topologySpreadRule) nodeChanges(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	tainted := slices.ContainsFunc(a.Report.Groups, func(g *fit.Group) bool {
		return in.Budget.Spend(len(g.Failures)) &&
			slices.ContainsFunc(g.Failures, func(f *fit.Failure) bool { return f.Filter.ReadsTaints() })
	})
	return relaxSpread(in, a, group.Lead(), tainted)
}

// relaxSpread stops tainted nodes from counting as empty domains and, failing that, makes the spread a preference.
func relaxSpread(in *Input, a remedy.Attempt, failure *fit.Failure, tainted bool) []remedy.Change {
	key := failure.Subject
	each := func(edit func(*corev1.TopologySpreadConstraint)) func(*corev1.PodSpec) {
		return func(spec *corev1.PodSpec) {
			for i := range spec.TopologySpreadConstraints {
				if c := &spec.TopologySpreadConstraints[i]; c.TopologyKey == key && c.WhenUnsatisfiable == corev1.DoNotSchedule {
					edit(c)
				}
			}
		}
	}
	var changes []remedy.Change
	if tainted && ptr.Deref(failure.Spread.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor &&
		in.View.AtLeast(nodeTaintsPolicyAdded) && !a.Plan.Has(remedy.RelaxSpread) {
		changes = append(changes, remedy.Change{
			Kind: remedy.RelaxSpread, Subjects: []string{key, "nodeTaintsPolicy"}, Disruption: remedy.Modest,
			Actions:  []event.Action{event.ActionRelaxPlacement},
			Title:    "set nodeTaintsPolicy: Honor on the spread over " + key,
			Detail:   "Nodes that the pods cannot use then no longer count as empty domains.",
			EditSpec: each(func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor) }),
		})
	}
	// The API server allows one constraint for each pair of key and whenUnsatisfiable.
	if !slices.ContainsFunc(a.Report.Evaluator.Pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.TopologyKey == key && c.WhenUnsatisfiable == corev1.ScheduleAnyway
	}) {
		changes = append(changes, remedy.Change{
			Kind: remedy.RelaxSpread, Subjects: []string{key, "whenUnsatisfiable"}, Disruption: remedy.Heavy,
			Actions: []event.Action{event.ActionRelaxPlacement}, Workaround: true,
			Title:   "set whenUnsatisfiable: ScheduleAnyway on the spread over " + key,
			Warning: "The spread becomes a preference, so the pods may end up together in one " + words.Domain(key) + ".",
			EditSpec: each(func(c *corev1.TopologySpreadConstraint) {
				c.WhenUnsatisfiable, c.MinDomains = corev1.ScheduleAnyway, nil
			}),
		})
	}
	return changes
}

func (topologySpreadRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	found := fields{}
	for _, c := range spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}
		text := fmt.Sprintf("maxSkew %d", c.MaxSkew)
		if c.MinDomains != nil {
			text += fmt.Sprintf(", minDomains %d", *c.MinDomains)
		}
		if c.NodeTaintsPolicy != nil {
			text += ", nodeTaintsPolicy " + string(*c.NodeTaintsPolicy)
		}
		found["topologySpreadConstraints["+c.TopologyKey+"]"] = text
	}
	return found
}

func (topologySpreadRule) specDigest(spec *corev1.PodSpec) string {
	return Digest(spec.TopologySpreadConstraints)
}

func (topologySpreadRule) specChange() string { return "the spread constraints were changed" }
