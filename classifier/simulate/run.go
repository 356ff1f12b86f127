package simulate

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// MaxPods is the most pods that one simulation creates.
const MaxPods = 20_000

// What a simulation's own work costs, in the steps of a fit.Budget.
const (
	// stepsPerItem is for visiting one pod, node, volume or line of a quota.
	stepsPerItem   = 10
	stepsPerNewPod = 100
	// stepsPerOverlayNode is for each node of an overlay, whose node indexes are built again.
	stepsPerOverlayNode = 50
	// stepsPerEdit is for putting or deleting one object.
	stepsPerEdit = 200
)

// controller is the simulated controller of one kind of workload.
type controller interface {
	// sync creates, deletes and schedules pods until nothing more can be done.
	sync() syncResult
}

type syncResult struct {
	// wanted is how many pods should have a node at the end.
	wanted int
	// halted means that the controller does not do what the change asks for.
	halted bool
}

// Run simulates a change. Where the scheduler's choice of nodes could matter, it must work for each order.
func (w *Workload) Run(change Change) Outcome {
	state := change.apply(w)
	orders := []fit.Order{fit.RoundRobin, fit.FirstFit, fit.LastFit}
	if len(change.AddNodes) > 0 {
		// Simulated nodes sort last, so this finds them without a pass over the full ones.
		slices.Reverse(orders)
	}
	outcome := w.runInOrder(state, change, orders[0])
	if !outcome.Placed || outcome.Wanted < 2 || outcome.lastPlaced == nil || !outcome.lastPlaced.OrderMatters() {
		return outcome
	}
	for _, order := range orders[1:] {
		other := w.runInOrder(state, change, order)
		if !other.Placed {
			return other
		}
		outcome.Slow = outcome.Slow || other.Slow
	}
	return outcome
}

func (w *Workload) runInOrder(state initialState, change Change, order fit.Order) Outcome {
	snapshot := fit.NewSnapshot(state.view, w.Budget, state.editedNodes...)
	next := w.nextPod(state, change)
	usage := newQuotaUsage(state.view, w.Namespace, newScopeMatcher(state.view, w.decode), w.Budget)
	pods := &podControl{
		budget: w.Budget, namePrefix: w.Objects.Key.Name + "-new-", usage: usage,
		scheduler: &scheduler{
			snapshot: snapshot, order: order, budget: w.Budget, decode: w.decode, own: w.owns,
			absentScheduler: w.AbsentScheduler, ignoreGates: w.Planned,
		},
		admission: &admission{
			pod: next, info: w.InfoOf(next), invalid: cmp.Or(w.Refusal, Validate(state.view, next)),
			claimTemplates: change.claimTemplates(w), volumes: w.ownVolumes(w.templateAfter(change)), snapshot: snapshot, budget: w.Budget,
			quota: &quotaAdmission{
				lines: usage.linesCounting(next), injected: w.InjectedResources, unlimited: change.LiftQuota, budget: w.Budget,
			},
		},
	}
	pods.adopt(state.pods, state.lost)
	existing := len(pods.all)
	result := w.newController(pods, change, len(state.view.Nodes())).sync()
	if pods.reachedMax || result.wanted-existing > MaxPods {
		w.WantsTooMany = result.wanted
	}
	return newOutcome(pods, result)
}

func (w *Workload) newController(pods *podControl, change Change, nodes int) controller {
	wanted := max(len(pods.all), w.Objects.Wanted())
	if w.Controller == nil {
		return unmanagedController{pods: pods, wanted: wanted, replaceStuck: change.ReplaceStuck}
	}
	owner := w.Controller
	if change.Replicas > 0 {
		owner, wanted = new(*owner), change.Replicas
		owner.Wanted = wanted
	}
	rollout := *cmp.Or(change.Rollout, w.Controller.Rollout, &cluster.Rollout{})
	templateChanged := change.Edit != nil || w.Controller.Unobserved
	needsUpdate := func(pod *simPod) bool {
		switch {
		case pod.origin == nil, rollout.Strategy == string(appsv1.OnDeleteStatefulSetStrategyType):
			return false
		case change.Rollback != nil:
			return !change.Rollback.Made(pod.origin)
		default:
			return templateChanged || w.Outdated(pod.origin)
		}
	}
	switch kind := w.Controller.Kind; {
	case kind == cluster.KindDeployment:
		c := deploymentController{pods: pods, deployment: owner, rollout: rollout, replicaSets: w.Objects.Owners[1:]}
		if change.Rollback != nil {
			c.upToDate = w.View.Controller(w.Namespace, cluster.Ref{Kind: cluster.KindReplicaSet, Name: change.Rollback.Name})
		} else if !templateChanged {
			c.upToDate = w.Objects.CurrentReplicaSet(w.Controller)
		}
		return c
	case kind == cluster.KindStatefulSet:
		return statefulSetController{
			pods: pods, set: owner, rollout: rollout, needsUpdate: needsUpdate, replaceStuck: change.ReplaceStuck,
		}
	case kind == cluster.KindDaemonSet:
		w.Budget.Spend(nodes * stepsPerItem)
		return daemonSetController{pods: pods, rollout: rollout, needsUpdate: needsUpdate, replaceStuck: change.ReplaceStuck}
	case kind == cluster.KindCronJob && (change.ReplaceStuck || w.Planned):
		return cronJobController{pods: pods, podsPerRun: w.Controller.Wanted, stuckRuns: w.StuckRuns()}
	default:
		return replicaController{pods: pods, wanted: wanted, replaceStuck: change.ReplaceStuck}
	}
}
