package rules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// podAffinityRule is for the pod's required affinity and anti-affinity to other pods, and their anti-affinity to it.
type podAffinityRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	specRule
	releaseRule
} = podAffinityRule{}

func (podAffinityRule) cause() event.Cause { return event.CausePodAffinity }

func (podAffinityRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonPodAffinity: {
			meaning:  "The pod must run near certain other pods, and none runs near these nodes.",
			next:     "check that those pods are running, and that the rule's labels and namespaces match them",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonPodAntiAffinity: {
			meaning:  "The pod must keep away from pods that run on or near these nodes, often its own replicas.",
			next:     "add nodes, make the rule preferred, or let a rollout stop an old pod first (maxUnavailable: 1)",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonExistingAntiAffinity: {
			meaning:  "A pod that is already there has an anti-affinity rule against this one.",
			next:     "find that pod, and narrow its rule or use other nodes",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonPodAffinityAny: {
			meaning:  "A pod affinity or anti-affinity rule fails on these nodes. Another clause may say which.",
			next:     "check the required rules under the pod's spec.affinity",
			modelled: true,
		},
	}
}

func (podAffinityRule) describe(in *Input, f NodeFailure) Finding {
	pods := "pods with " + metav1.FormatLabelSelector(f.Term.LabelSelector)
	domain := words.Domain(f.Subject)
	found := Finding{Key: in.ownKey(), Obstacle: "the pod affinity of " + in.ownKey()}
	switch f.Reason {
	case schedmsg.ReasonPodAffinity:
		found.Detail = "the pod must share a " + domain + " with " + pods +
			", and none is running in a namespace that the rule covers"
		if f.BlockingPod != nil {
			found.Detail = "the pod must share a " + domain + " with " + pods + ", such as " + in.podName(f.BlockingPod) +
				" on " + f.BlockingPod.Node + ", which rules out " + in.Pools.Describe(f.Nodes)
		}
		found.Advice = advice("start-affine-pods", event.ActionInvestigate, event.RoleTeam, "Start the pods that it must be beside, or correct the rule",
			"A rule covers only the pod's own namespace unless it names others, and only nodes that have the label "+f.Subject+".")
		found.KeepAdvice = f.BlockingPod == nil
		if f.IsCause && f.BlockingPod != nil {
			explainAnchor(in, f, &found)
		} else if f.IsCause {
			explainAwaitedAnchor(in, f, &found)
		}
	case schedmsg.ReasonPodAntiAffinity:
		found.Detail = "by its anti-affinity, the pod may not share a " + domain + " with " + pods +
			", which rules out " + in.Pools.Describe(f.Nodes) + " (" + in.podName(f.BlockingPod) + " is on " + f.BlockingPod.Node + ")"
		found.Advice = advice("add-domains", event.ActionAddCapacity, event.RoleAdmin,
			"Give each replica a "+domain+" of its own, or run fewer replicas", "")
		if f.Home.Tied {
			found.Advice = advice("move-avoided-pod", event.ActionInvestigate, event.RoleTeam,
				"Move "+in.podName(f.BlockingPod)+", or loosen the rule", "The pod is tied to its node, so a new one would not help.")
		} else if f.IsCause && fit.IsZoneLabel(f.Subject) && heldInZone(f) {
			found.Summary = "the pod's volume keeps it in a zone that its anti-affinity rules out, because " + pods + " run there"
			found.Advice = advice("move-avoided-pod", event.ActionInvestigate, event.RoleTeam,
				"Move the pod that it avoids to another zone, or loosen the rule",
				"The volume cannot leave its zone, so a new node would not help.")
		}
		if f.IsCause {
			nameStrangers(in, f, &found)
		}
		if found.Summary == "" {
			found.Brief = Brief{
				Headline: "its anti-affinity rules out each " + domain + " that has " + pods,
				Rest:     in.podName(f.BlockingPod) + " is on " + f.BlockingPod.Node,
			}
		}
	default:
		found.Key, found.Obstacle = otherAntiAffinity(in, f.BlockingPod)
		if f.IsCause {
			closest, _ := f.closest()
			f.Failure = f.Report.Evaluator.NarrowAntiAffinity(f.Failure, closest)
			_, found.Obstacle = otherAntiAffinity(in, f.BlockingPod)
			pods = "pods with " + metav1.FormatLabelSelector(f.Term.LabelSelector)
		}
		found.Detail = in.podName(f.BlockingPod) + " on " + f.BlockingPod.Node + " has an anti-affinity that keeps " + pods +
			" out of its " + domain + ", which rules out " + in.Pools.Describe(f.Nodes)
		found.Advice = advice("narrow-other-anti-affinity", event.ActionInvestigate, event.RoleTeam,
			"Ask that pod's owner to narrow its anti-affinity",
			"The rule is the neighbour's, so no change to this pod's affinity helps.")
	}
	if f.Reason != schedmsg.ReasonExistingAntiAffinity && in.Workload.Mutations().PodAffinity {
		found.AddedBy = &event.Admission{Kind: event.AdmissionWebhook}
		found.Advice = append(found.Advice, webhookAdvice("a rule about "+pods)...)
	}
	return found
}

// explainAnchor says why the pod cannot join the one that it must be beside.
func explainAnchor(in *Input, f NodeFailure, found *Finding) {
	anchor := in.View.Node(f.BlockingPod.Node)
	at := slices.IndexFunc(f.Report.Groups, func(group *fit.Group) bool { return group.Holds(anchor) })
	if at < 0 || f.Report.Groups[at].Lead() == nil || slices.Contains(f.Report.Groups[at].Failures, f.Failure) {
		return
	}
	found.Summary = "the pod must share a " + words.Domain(f.Subject) + " with " + in.podName(f.BlockingPod) + " on " + anchor.Name +
		", but " + Name(in, f.Report.Groups[at].Lead()) + " rules that node out"
	found.Advice = advice("move-anchor", event.ActionInvestigate, event.RoleTeam,
		"Run "+in.podName(f.BlockingPod)+" on a node that both can use", "")
}

// explainAwaitedAnchor is for a rule that is right, and whose pods are Pending too.
func explainAwaitedAnchor(in *Input, f NodeFailure, found *Finding) {
	anchor := f.Report.Evaluator.AwaitedAnchor()
	if anchor == nil {
		return
	}
	found.Summary = "the pod must share a " + words.Domain(f.Subject) + " with " + in.podName(anchor) + ", which has no node either"
	found.Advice = advice("schedule-anchor", event.ActionInvestigate, event.RoleTeam, "Get "+in.podName(anchor)+" scheduled first", "")
	if anchor.Namespace == in.Key.Namespace {
		found.Advice[0].Commands = []string{remedy.Kubectl(anchor.Namespace, "describe", "pod", anchor.Name)}
	}
}

// heldInZone reports whether a volume keeps the pod in zones, and its whole home there has the failure.
func heldInZone(f NodeFailure) bool {
	zonal := func(other *fit.Failure) bool {
		return other.Ineligible && other.Volume != nil && fit.ZoneLabels(other.Volume) != nil
	}
	return slices.ContainsFunc(f.Report.Failures(), zonal) &&
		!slices.ContainsFunc(f.Home.Groups, func(group *fit.Group) bool { return !slices.Contains(group.Failures, f.Failure) })
}

// nameStrangers is for a rule that keeps replicas apart, and that matches other workloads' pods as well.
func nameStrangers(in *Input, f NodeFailure, found *Finding) {
	closest, _ := f.closest()
	matched, matchesSelf := f.Report.Evaluator.Avoided(f.Failure, closest)
	if !matchesSelf || !in.Budget.Spend(len(matched)*stepsPerTypo) {
		return
	}
	const few = 4
	topology := in.View.NodeLabel(f.Subject)
	domainOf := func(pod *cluster.Pod) string { domain, _ := topology.Of(in.View.Node(pod.Node)); return domain }
	ownDomains := map[string]bool{}
	strangers := slices.DeleteFunc(matched, func(pod *cluster.Pod) bool {
		owner, _ := in.View.WorkloadOf(pod)
		own := owner == in.Key || pod.Created == 0
		ownDomains[domainOf(pod)] = ownDomains[domainOf(pod)] || own
		return own
	})
	// A stranger beside a replica takes no place away.
	strangers = slices.DeleteFunc(strangers, func(pod *cluster.Pod) bool { return ownDomains[domainOf(pod)] })
	if len(strangers) == 0 {
		return
	}
	var names []string
	for _, pod := range strangers[:min(len(strangers), few)] {
		names = append(names, strings.TrimPrefix(in.podName(pod), "the pod "))
	}
	selector := metav1.FormatLabelSelector(f.Term.LabelSelector)
	found.Summary = "the pod's anti-affinity to pods with " + selector + " also matches " + words.Some(names, len(strangers), few) +
		", which " + words.Pick(len(strangers), "is", "are") + " not of this workload and " + words.Pick(len(strangers), "takes", "take") +
		" the " + words.Domain(f.Subject) + "s that it could use"
	found.Advice = slices.Concat(advice("narrow-anti-affinity", event.ActionCorrect, event.RoleTeam,
		"Narrow the anti-affinity to the pods that must be kept apart",
		"Add a label that only those have to its labelSelector, or take "+selector+" off the others. If it is meant to match them, add nodes.",
		remedy.Kubectl(in.Key.Namespace, "get", "pods", "-l", selector, "-o", "wide", "--show-labels")), found.Advice)
}

// otherAntiAffinity names the workload of a pod whose anti-affinity is in the way.
func otherAntiAffinity(in *Input, pod *cluster.Pod) (key, obstacle string) {
	owner, _ := in.View.WorkloadOf(pod)
	if owner.Namespace != in.Key.Namespace {
		return "repelled/" + owner.Namespace, "the anti-affinity of a pod in " + owner.Namespace
	}
	return owner.String(), "the anti-affinity of " + owner.String()
}

func (podAffinityRule) name(_ *Input, f *fit.Failure) string { return "pod affinity on " + f.Subject }

func (podAffinityRule) fixable(*Input, *fit.Failure) bool { return true }

// nodeChanges turns the required terms on one topology key into preferred ones.
func (podAffinityRule) nodeChanges(_ *Input, _ remedy.Attempt, group *fit.Group) []remedy.Change {
	return relaxAffinity(group.Lead())
}

func relaxAffinity(failure *fit.Failure) []remedy.Change {
	anti := failure.Reason == schedmsg.ReasonPodAntiAffinity
	c := remedy.Change{
		Kind: remedy.RelaxAffinity, Subjects: []string{string(failure.Reason), failure.Subject}, Disruption: remedy.Heavy,
		Actions: []event.Action{event.ActionRelaxPlacement}, Workaround: true,
		Title:   "make the anti-affinity on " + failure.Subject + " preferred instead of required",
		Warning: "Pods that were kept apart may then share a " + words.Domain(failure.Subject) + ", and fail together.",
	}
	switch {
	case failure.Reason == schedmsg.ReasonExistingAntiAffinity:
		return nil
	case !anti:
		c.Title = "make the pod affinity on " + failure.Subject + " preferred instead of required"
		c.Warning = "The pods may then run away from those that they were meant to be beside."
	}
	relax := func(required *[]corev1.PodAffinityTerm, preferred *[]corev1.WeightedPodAffinityTerm) {
		*required = slices.DeleteFunc(*required, func(term corev1.PodAffinityTerm) bool {
			if term.TopologyKey == failure.Subject {
				*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
			}
			return term.TopologyKey == failure.Subject
		})
	}
	c.EditSpec = func(spec *corev1.PodSpec) {
		switch affinity := ptr.Deref(spec.Affinity, corev1.Affinity{}); {
		case anti && affinity.PodAntiAffinity != nil:
			relax(&affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
				&affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		case !anti && affinity.PodAffinity != nil:
			relax(&affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
				&affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		}
	}
	return []remedy.Change{c}
}

func (podAffinityRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	describe := func(terms []corev1.PodAffinityTerm) string {
		var all []string
		for _, term := range terms {
			all = append(all, metav1.FormatLabelSelector(term.LabelSelector)+" by "+term.TopologyKey)
		}
		return strings.Join(all, "; ")
	}
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return fields{
		"podAffinity":     describe(ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution),
		"podAntiAffinity": describe(ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution),
	}
}

func (podAffinityRule) specDigest(spec *corev1.PodSpec) string {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return Digest(affinity.PodAffinity, affinity.PodAntiAffinity)
}

func (podAffinityRule) specChange() string { return "the pod affinity rules were changed" }
