package classifier

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/config"
)

// Diagnose says why a workload is stuck and what frees it. It gives false for one that is not stuck.
func Diagnose(view *cluster.View, key cluster.WorkloadKey, options Options) (event.Diagnosis, bool) {
	workload := view.Workload(key)
	state := pendingState(view, workload, options)
	if state.Count() == 0 {
		return event.Diagnosis{}, false
	}
	if state.Count() == len(state.Bypassing) {
		return diagnoseBypass(view, workload, state, options), true
	}
	pod, failure := representative(view, workload, state)
	in := newInput(workload, simulate.NewWorkload(view, workload, pod, failure.Owner, new(options.Budget)), state.Pods, options)
	for _, each := range state.CreateFailures {
		in.BackingOff = append(in.BackingOff, each.Owner)
	}
	out := draftFor(in, state, state.Pods)
	if pod == nil {
		out.SchedulerMessage = hideTaintValues(in.Taints, failure.Message)
		diagnoseCreateFailure(in, out, schedmsg.Parse(out.SchedulerMessage))
	} else {
		out.SchedulerMessage = hideTaintValues(in.Taints, schedulerMessage(view, pod))
		out.Autoscaler = autoscalerOf(in, in.Scaler.Promised())
		diagnoser{in, out, schedmsg.Parse(out.SchedulerMessage)}.diagnose()
		if len(state.CreateFailures) > 0 {
			out.addBlocker(rules.CreateFailure(in, schedmsg.Parse(state.CreateFailures[0].Message), nil))
		}
	}
	out.finish()
	return out.Diagnosis, true
}

// draftFor starts a diagnosis that names the first few of some pods.
func draftFor(in *rules.Input, state PendingState, pods []*cluster.Pod) *draft {
	out := newDraft(in)
	out.PendingPods, out.since, out.Pods = state.Count(), state.Since, cluster.PodNames(pods[:min(len(pods), event.MaxNames)])
	return out
}

func newInput(whole cluster.Workload, part *simulate.Workload, stuck []*cluster.Pod, options Options) *rules.Input {
	view, key := part.View, whole.Key
	labels := cluster.MergedLabels(view.Layers(whole))
	index := pools.NewIndex(view, options.Advice.PoolLabels)
	match := config.Subject{
		Cluster: options.Cluster, Namespace: key.Namespace, Kind: key.Kind, Labels: labels,
		Severity: string(severity(part, whole.Pods, whole.Wanted())),
	}
	if knowsItsPods(part) {
		match.PriorityClass = part.StuckSpec().PriorityClassName
	}
	scaler := newScaler(view, part.Budget, match, stuck, options)
	table := scaler.Taints
	in := &rules.Input{
		View: view, Key: key, Budget: part.Budget, Workload: part,
		HasPodsOnNodes: slices.ContainsFunc(part.Objects.Pods, func(p *cluster.Pod) bool { return p.Node != "" }),
		Now:            options.Now, Taints: table, ShowOtherNamespaces: options.ShowOtherNamespaces,
		Advice: options.Advice, Match: match, Pools: index, Scaler: scaler,
		Tenant: home.Tenant{
			View: view, Taints: table, Budget: part.Budget, Now: options.Now, Pools: scaler.Pools,
			Namespace: key.Namespace, Team: labels[home.TeamLabel],
		},
	}
	switch {
	case part.Planned:
		in.Tenant.Created = cluster.Timestamp(options.Now.Unix())
	case part.Controller != nil:
		in.Tenant.Created = part.Controller.Created
	case part.Sample != nil:
		in.Tenant.Created = part.Sample.Created
	}
	return in
}

// representative picks the pod or else the create failure to diagnose. It prefers those of the current template,
// and then a pod that a scheduler has tried.
func representative(view *cluster.View, workload cluster.Workload, state PendingState) (*cluster.Pod, CreateFailure) {
	const tried, current = 1, 2
	var chosen *cluster.Pod
	best := -1
	for _, pod := range state.Pods {
		score := 0
		if !workload.Outdated(pod) {
			score += current
		}
		if !pod.Waiting.Gated && HasVerdict(view, pod) {
			score += tried
		}
		if score > best {
			chosen, best = pod, score
		}
		if best == current+tried {
			break
		}
	}
	if len(state.CreateFailures) == 0 || best >= current {
		return chosen, CreateFailure{}
	}
	return nil, slices.MaxFunc(state.CreateFailures, func(a, b CreateFailure) int {
		return cmp.Or(cmp.Compare(a.Owner.RevisionNumber, b.Owner.RevisionNumber), cmp.Compare(a.Owner.Created, b.Owner.Created))
	})
}
