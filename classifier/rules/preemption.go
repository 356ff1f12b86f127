package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// systemPriority is where the classes of the cluster's own pods start. Every node has such pods.
const systemPriority = 2_000_000_000

// priorityNote says why preemption does not make room, where priorities play any part.
func priorityNote(in *Input, pod fit.Pod, nodes []*cluster.NodeInfo) []string {
	onNodes := func(wanted func(priority int32) bool) bool {
		// Most clusters have no such pod anywhere, which spares going through the nodes' pods.
		return slices.ContainsFunc(slices.Collect(in.View.Priorities()), wanted) &&
			slices.ContainsFunc(nodes, func(n *cluster.NodeInfo) bool {
				return slices.ContainsFunc(n.Pods, func(other *cluster.Pod) bool { return wanted(other.Priority) })
			})
	}
	class := "The pod has no priority class"
	if pod.Spec.PriorityClassName != "" {
		class = fmt.Sprintf("The pod's priority class is %s (%d)", pod.Spec.PriorityClassName, pod.Priority)
	}
	switch policy := pod.Spec.PreemptionPolicy; {
	case policy != nil && *policy == corev1.PreemptNever:
		return []string{class + ", with preemptionPolicy: Never, so it evicts nothing."}
	case onNodes(func(other int32) bool { return other < pod.Priority }):
		return []string{class + ". The scheduler evicts pods of lower priority only where that makes it fit, and has found no such node."}
	case pod.Spec.PriorityClassName != "",
		onNodes(func(other int32) bool { return other > pod.Priority && other < systemPriority }):
		return []string{class + ". Preemption does not help: no pod on these nodes has a lower priority."}
	default:
		return nil
	}
}

// ExplainPreemption says what the preemption part of the scheduler's message means. It is empty if there is none.
func ExplainPreemption(verdict schedmsg.Preemption) string {
	return map[schedmsg.Preemption]string{
		schedmsg.PreemptionNotHelpful: "Evicting other pods would not help, so a higher priority changes nothing.",
		schedmsg.PreemptionNoVictims:  "The scheduler found no pod of lower priority to evict.",
		schedmsg.PreemptionNever:      "The pod's priority class has preemptionPolicy Never, so nothing is evicted for it.",
		schedmsg.PreemptionUnderWay:   "Other pods are being evicted to make room. The pod should start once they have stopped.",
	}[verdict]
}

// Victims gives the pods that the scheduler has deleted for the sample pod, and that are still stopping. The slowest is first.
func Victims(in *Input) []*cluster.Pod {
	pod := in.Workload.Sample
	if pod == nil || in.View.Node(pod.Waiting.Nominated) == nil {
		return nil
	}
	// A nomination alone proves nothing, as it also announces a binding.
	victims := slices.DeleteFunc(slices.Clone(in.View.Node(pod.Waiting.Nominated).Pods),
		func(other *cluster.Pod) bool { return !other.Deleting || other.Priority >= pod.Priority })
	slices.SortFunc(victims, func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(b.StopsBy, a.StopsBy), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return victims
}

// AwaitVictims is the advice while the scheduler makes room on a node.
func AwaitVictims(in *Input, victims []*cluster.Pod) []event.Fix {
	last := victims[0]
	ends := "Its grace period ends at "
	if last.StopsBy.Time().Before(in.Now) {
		ends = "Its grace period ended at "
	}
	if len(victims) > 1 {
		ends = "It is the last of " + words.Count(len(victims), "victim") + ". " + ends
	}
	return advice("await-preemption", event.ActionWait, event.RoleTeam, "Wait for "+in.podName(last)+" to stop: the scheduler has preempted it on "+last.Node,
		ends+last.StopsBy.Time().Format("2006-01-02 15:04 UTC")+". If it stays Terminating after that, look at its finalizers and the node's kubelet.",
		remedy.Kubectl("", "get", "pods", "-A", "--field-selector", "spec.nodeName="+last.Node))
}

// AwaitPreemption is the advice where the simulation makes room without any change, and the scheduler has yet to.
func AwaitPreemption(in *Input, start simulate.Outcome) []event.Fix {
	_, sentence := Evictions(in, start)
	return advice("await-retry", event.ActionWait, event.RoleTeam, "Wait for the scheduler's next try, in which it should make room",
		words.Sentences(sentence, "That can take five minutes. If nothing happens, this scheduler has preemption turned off."))
}

// Evictions names the pods that a simulation preempted, and gives a sentence on them. Both are empty if there are none.
func Evictions(in *Input, outcome simulate.Outcome) (named []event.Victim, sentence string) {
	victims := outcome.Victims()
	if len(victims) == 0 {
		return nil, ""
	}
	var nodes, broken []string
	for _, preemption := range outcome.Preemptions {
		nodes = append(nodes, preemption.Node.Name)
		broken = append(broken, budgetNames(in, preemption.Broken)...)
	}
	for _, pod := range victims[:min(len(victims), event.MaxNames)] {
		victim := event.Victim{Namespace: pod.Namespace, Node: pod.Node}
		if pod.Namespace == in.Key.Namespace || in.ShowOtherNamespaces {
			victim.Name = pod.Name
		}
		named = append(named, victim)
	}
	nodes, broken = sets.List(sets.New(nodes...)), sets.List(sets.New(broken...))
	sentence = "The scheduler then evicts " + in.podNames(victims) + " from " + words.Some(nodes, len(nodes), 2)
	switch {
	case len(broken) > 0:
		sentence += ", and breaks the disruption " + words.Pick(len(broken), "budget ", "budgets ") + words.Some(broken, len(broken), 2)
	case in.View.Coverage[cluster.KindDisruptionBudget] == cluster.Missing:
		sentence += ", unless a disruption budget, which could not be read, steers it to others"
	}
	return named, sentence + "."
}

func budgetNames(in *Input, budgets []*cluster.DisruptionBudget) (names []string) {
	for _, budget := range budgets {
		names = append(names, strings.TrimPrefix(budget.Namespace+"/"+budget.Name, in.Key.Namespace+"/"))
	}
	return names
}
