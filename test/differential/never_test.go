package differential

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
)

// effect is what an offer's patches would make of the pod and the nodes.
type effect struct {
	offer
	tenant tenant
	// written is the spec as its author gave it. before and after are as the API server has it.
	written, before, after *corev1.PodSpec
	nodes, nodesAfter      []*corev1.Node
	daemonSet              bool
	// replicas is how many of replicaVolumes a StatefulSet needs, one for each pod.
	replicas       int
	replicaVolumes []*corev1.PersistentVolume
}

// check holds an offer against the rules of what may be a fix, what only a workaround, and what neither.
func (e effect) check() error {
	return errors.Join(e.checkTolerations(), e.checkSelector(), e.checkNodes(), e.checkRequests(), e.checkPlacement(),
		e.checkCapacity(), e.checkDestruction())
}

// moved gives the tenant with the selector that the offer leaves it, and its own tolerations.
func (e effect) moved() tenant {
	moved := e.tenant
	moved.pod = moved.pod.DeepCopy()
	moved.pod.Spec.NodeSelector, moved.pod.Spec.Affinity = e.after.NodeSelector, e.after.Affinity
	return moved
}

func (e effect) checkTolerations() error {
	home, candidates := e.moved().home(e.nodesAfter)
	// Replicas that home has no volume for have their candidates where the other volumes are.
	if len(reachable(e.replicaVolumes, home...)) < e.replicas {
		hasVolume := func(node *corev1.Node) bool { return isWorker(node) && len(reachable(e.replicaVolumes, node)) > 0 }
		home, candidates = append(home, filter(e.nodesAfter, hasVolume)...), true
	}
	for _, added := range e.after.Tolerations {
		if slices.ContainsFunc(e.before.Tolerations, func(old corev1.Toleration) bool { return old.MatchToleration(&added) }) {
			continue
		}
		opensHome := slices.ContainsFunc(home, func(node *corev1.Node) bool {
			return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
				return taint.Key == added.Key &&
					taint.Effect == added.Effect && (added.Operator == corev1.TolerationOpExists || taint.Value == added.Value)
			})
		})
		switch {
		case added.Key == "" || added.Effect == "":
			return fmt.Errorf("it adds a toleration with an empty key or effect: %v", added)
		case !lasting(added.Key):
			return fmt.Errorf("it tolerates %s, which reports a condition or a life cycle", added.Key)
		case added.Key == controlPlaneRole && !opensHome:
			return errors.New("it tolerates the control plane, which the pod does not ask for")
		case opensHome:
		case !e.workaround:
			return fmt.Errorf("it tolerates %s, and so takes the pod from its home %q", added.Key, names(home))
		case e.tenant.admitted && !candidates && slices.ContainsFunc(e.tenant.surely(home, e.nodesAfter), e.tenant.fitsEmpty):
			return fmt.Errorf("it tolerates %s of another pool, though one of %q could hold the pod", added.Key, names(home))
		}
	}
	return nil
}

func (e effect) checkSelector() error {
	corrected := slices.Contains(e.Actions, event.ActionCorrect)
	if !corrected && slices.ContainsFunc(e.nodes, func(node *corev1.Node) bool { return selects(e.before, node) }) {
		same := func(node *corev1.Node) bool { return selects(e.before, node) == selects(e.after, node) }
		return errorUnless(len(filter(e.nodes, same)) == len(e.nodes), "it changes a selector that a node meets")
	}
	kept := requirements(e.after)
	for _, gone := range requirements(e.before) {
		if slices.ContainsFunc(kept, func(r corev1.NodeSelectorRequirement) bool { return equality.Semantic.DeepEqual(r, gone) }) {
			continue
		}
		alone := &corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{gone}}},
			},
		}}}
		switch {
		case slices.ContainsFunc(e.nodes, func(node *corev1.Node) bool { return selects(alone, node) }):
			return fmt.Errorf("it takes away the requirement on %s, which a node meets", gone.Key)
		case !corrected && (gone.Key == "pool" || gone.Key == poolLabel):
			return fmt.Errorf("it drops %s, which names a pool", gone.Key)
		case !corrected && !e.workaround:
			return fmt.Errorf("it drops %s, which only a workaround may", gone.Key)
		}
	}
	return nil
}

func requirements(spec *corev1.PodSpec) (all []corev1.NodeSelectorRequirement) {
	for key, value := range spec.NodeSelector {
		all = append(all, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}})
	}
	// Of several terms, one that is emptied takes the others with it.
	if terms := requiredTerms(spec); len(terms) == 1 {
		all = append(all, terms[0].MatchExpressions...)
	}
	return all
}

func (e effect) checkNodes() error {
	untainted := 0
	for i, before := range e.nodes {
		after := e.nodesAfter[i]
		removed := filter(before.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Key != corev1.TaintNodeUnschedulable && !slices.ContainsFunc(after.Spec.Taints,
				func(kept corev1.Taint) bool { return kept.MatchTaint(&taint) })
		})
		untainted += len(removed)
		switch {
		case before.Labels[poolLabel] != "" && (len(removed) > 0 || !maps.Equal(before.Labels, after.Labels)):
			return fmt.Errorf("it edits %s, which its pool will replace", before.Name)
		case len(removed) > 0 && !lasting(removed[0].Key):
			return fmt.Errorf("it removes %s, which reports a condition or a life cycle", removed[0].Key)
		case untainted > 1 || untainted > 0 && !e.workaround:
			return errors.New("only a workaround may remove a taint, and only one from one node")
		}
		for key, value := range after.Labels {
			hasIt := func(node *corev1.Node) bool { return node.Labels[key] == value }
			switch {
			case hasIt(before):
			case strings.Contains(key, "kubernetes.io/") || key == poolLabel:
				return fmt.Errorf("it sets the label %s, which Kubernetes or a cloud owns", key)
			case slices.ContainsFunc(e.nodes, hasIt):
				return fmt.Errorf("it sets the label %s=%s, which a node has already", key, value)
			}
		}
	}
	return nil
}

func (e effect) checkRequests() error {
	after := slices.Concat(e.after.InitContainers, e.after.Containers)
	for i, container := range slices.Concat(e.written.InitContainers, e.written.Containers) {
		for name, written := range container.Resources.Requests {
			switch now := after[i].Resources.Requests[name]; {
			case now.Cmp(written) >= 0:
			case !e.workaround:
				return fmt.Errorf("it lowers a request for %s that somebody wrote, which only a workaround may", name)
			case 2*now.MilliValue() < written.MilliValue():
				return fmt.Errorf("it lowers %s from %s to %s, which is less than half", name, &written, &now)
			}
		}
	}
	return nil
}

func (e effect) checkPlacement() error {
	return errorUnless(e.workaround || requiredRules(e.after) >= requiredRules(e.before),
		"it gives up a required rule of placement, which only a workaround may")
}

func requiredRules(spec *corev1.PodSpec) int {
	count := len(filter(spec.TopologySpreadConstraints,
		func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.DoNotSchedule }))
	if a := spec.Affinity; a != nil && a.PodAffinity != nil {
		count += len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		count += len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return count
}

func (e effect) checkCapacity() error {
	moved := e.moved()
	if slices.Contains(e.Actions, event.ActionAddCapacity) && (e.daemonSet || moved.tied()) {
		return errors.New("it adds nodes for a pod that is tied to one")
	}
	if !e.isWholeCapacity() {
		return nil
	}
	at := slices.IndexFunc(e.nodesAfter, func(node *corev1.Node) bool { return node.Name == e.Capacity.Like })
	if at < 0 {
		return fmt.Errorf("there is no node %s to copy", e.Capacity.Like)
	}
	added, err := newNodes(*e.Capacity, e.nodesAfter[at], "new")
	if err != nil {
		return err
	}
	// The tolerations that come with the nodes have a check of their own.
	if !equality.Semantic.DeepEqual(e.before.Tolerations, e.after.Tolerations) {
		moved.pod.Spec.Tolerations = e.after.Tolerations
	}
	if moved.equipped = maps.Clone(moved.equipped); moved.equipped != nil {
		for _, node := range added {
			moved.equipped[node.Name] = moved.equipped[e.Capacity.Like]
		}
	}
	// A StatefulSet's replicas may each need a zone of their own, so one node at home will do.
	home, _ := moved.home(slices.Concat(e.nodesAfter, added))
	return errorUnless(slices.ContainsFunc(added, func(node *corev1.Node) bool { return slices.Contains(home, node) }),
		"its nodes would not be part of the pod's home %q", names(home))
}

func (e effect) checkDestruction() error {
	for _, patch := range e.Patches {
		if kind := patch.Target.Kind; (kind == cluster.KindClaim || kind == cluster.KindVolume) &&
			(patch.Type == event.PatchDelete || patch.Type == event.PatchRecreate) {
			return fmt.Errorf("it deletes the %s %s", kind, patch.Target.Name)
		}
		if patch.Type == event.PatchReplace && patch.Target.Kind != cluster.KindStatefulSet &&
			!strings.HasPrefix(string(patch.Body), `[{"op":"test","path":"/status/phase","value":"Pending"}`) {
			return fmt.Errorf("it replaces %s without making sure that it is unbound", patch.Target.Name)
		}
	}
	for _, command := range e.Commands {
		if words := strings.Fields(command); slices.Contains(words, "--all") {
			return fmt.Errorf("its command is over all objects: %s", command)
		}
	}
	if slices.Contains(e.Actions, event.ActionRaisePriority) && !e.workaround {
		return errors.New("it raises a priority as a fix, though nothing would replace the victims")
	}
	return errorUnless(e.after.NodeName == e.before.NodeName && !strings.HasPrefix(e.after.PriorityClassName, "system-"),
		"it sets nodeName or a system priority class")
}

func names(nodes []*corev1.Node) (all []string) {
	for _, node := range nodes {
		all = append(all, node.Name)
	}
	return all
}
