package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/simulate"
)

const (
	// highestUserPriority is the most that a PriorityClass of ours may have.
	highestUserPriority = 1_000_000_000
	// priorityStep leaves room for classes between a new one and its victims'.
	priorityStep = 1000
	// tiedClass is the name of the class that a fix creates.
	tiedClass = "tied-to-node"
	// maxClassesTried bounds the search for the lowest class that is enough.
	maxClassesTried = 3
)

// raisePriority lets the scheduler make room. That is a fix only for a pod that can go nowhere else, behind pods that can.
func raisePriority(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	pod := a.Report.Evaluator.Pod
	onlyRoom := !slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool { return f.Cause != event.CauseResource })
	if !onlyRoom || !a.Home.Has(group) || a.Plan.Has(remedy.RaisePriority) ||
		group.Nodes[0].Labels["eks.amazonaws.com/compute-type"] == "fargate" {
		return nil
	}
	tied := in.Workload.Kind() == cluster.KindDaemonSet || tiedByVolume(in, pod.PodInfo)
	for _, class := range higherClasses(in, pod) {
		if victims := victimsAt(a, class.Value); victims != nil {
			return []remedy.Change{usePriorityClass(in, class, tied && canAllMove(in, victims))}
		}
	}
	class := &cluster.PriorityClass{Name: tiedClass}
	if !tied || in.View.Coverage[cluster.KindPriorityClass] == cluster.Missing || in.View.Get(class.Key()) != nil {
		return nil
	}
	victims := victimsAt(a, highestUserPriority)
	if victims == nil || !canAllMove(in, victims) {
		return nil
	}
	class.Value = min(max(victims[0].Priority, 0)+priorityStep, highestUserPriority)
	c := usePriorityClass(in, class, true)
	c.Title = fmt.Sprintf("create the priority class %s (%d), and give it to the pods", class.Name, class.Value)
	c.Steps, c.Prerequisite = remedy.CreatePriorityClassSteps(class), true
	c.Simulate = putting(class)
	return []remedy.Change{c}
}

// higherClasses gives the lowest few that would let the pod preempt some that it cannot now.
func higherClasses(in *Input, pod fit.Pod) []*cluster.PriorityClass {
	never := ptr.Deref(pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever
	priorities := slices.Collect(in.View.Priorities())
	classes := slices.DeleteFunc(cluster.List[*cluster.PriorityClass](in.View, cluster.KindPriorityClass, ""), func(class *cluster.PriorityClass) bool {
		gains := func(other int32) bool { return other < class.Value && (never || other >= pod.Priority) }
		return class.NeverPreempts || class.Value > highestUserPriority || class.Value < pod.Priority || !slices.ContainsFunc(priorities, gains)
	})
	slices.SortStableFunc(classes, func(a, b *cluster.PriorityClass) int { return cmp.Compare(a.Value, b.Value) })
	return classes[:min(len(classes), maxClassesTried)]
}

// victimsAt gives whom the stuck pod would preempt at a priority. It is nil if that would not help, or would take a host port.
func victimsAt(a remedy.Attempt, priority int32) []*cluster.Pod {
	candidates := a.Report.Evaluator.Preemptor().AtPriority(priority).Candidates()
	if candidates == nil {
		return nil
	}
	holdsPort := func(victim *cluster.Pod) bool { return len(victim.HostPorts) > 0 }
	if len(a.Report.Evaluator.Pod.HostPorts) > 0 && slices.ContainsFunc(candidates[0].Victims, holdsPort) {
		return nil
	}
	return candidates[0].Victims
}

func usePriorityClass(in *Input, class *cluster.PriorityClass, isFix bool) remedy.Change {
	c := remedy.Change{
		Kind: remedy.RaisePriority, Actions: []event.Action{event.ActionRaisePriority}, Subjects: []string{class.Name},
		Title: fmt.Sprintf("give the pods the priority class %s (%d)", class.Name, class.Value), Disruption: remedy.Notable,
		Detail: "They are tied to their node, and the pods in their way can run on another.",
		Allows: func(o simulate.Outcome) bool { return !isFix || canAllMove(in, o.Victims()) },
		EditSpec: func(spec *corev1.PodSpec) {
			spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = class.Name, nil, nil
		},
	}
	if !isFix {
		c.Workaround, c.Disruption, c.Detail = true, remedy.Sweeping, ""
		c.Warning = "The pods then outrank others for good: ask whoever owns the class."
	}
	return c
}

func tiedByVolume(in *Input, pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(pod.Claims, func(claim string) bool {
		volume := in.View.VolumeOf(pod.Namespace, claim)
		return volume != nil && home.NamesNodes(volume.Affinity)
	})
}

// canAllMove reports whether each victim has a controller that replaces it, and another node has room for the replacement.
func canAllMove(in *Input, victims []*cluster.Pod) bool {
	snapshot := fit.NewSnapshot(in.View, in.Budget)
	return !slices.ContainsFunc(victims, func(victim *cluster.Pod) bool {
		key, _ := in.View.WorkloadOf(victim)
		w := simulate.NewWorkload(in.View, in.View.Workload(key), nil, in.View.Controller(victim.Namespace, victim.Owner), in.Budget)
		if w.Controller == nil || victim.OnEveryNode() || victim.Owner.Kind == cluster.KindJob {
			return true
		}
		spec := &w.NextPod(nil).Spec
		moved := snapshot.Evaluator(fit.Pod{PodInfo: victim.PodInfo, Spec: spec})
		return moved.PlaceAwayFrom(victim.Node, victim.Name) == nil
	})
}
