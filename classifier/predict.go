package classifier

import (
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// Prediction is what would become of a workload.
type Prediction struct {
	// Diagnosis is nil if no replica was found to be stuck.
	Diagnosis *event.Diagnosis
	// Limits is set if the simulation was cut short before it found one, so that nothing is known. It says by which limits.
	Limits   []string
	Replicas int
	// Nodes names some that would take its pods.
	Nodes []string
	// Pools names those that would start nodes for it. Doubt says what the API cannot show of those nodes, and Blind
	// means that nothing in the cluster suggests that the cloud has them.
	Pools []string
	Doubt string
	Blind bool
	// Unchecked says what the prediction could not take into account.
	Unchecked []string
	// Halts means that no pod lacks room, and yet the rollout would not get to its end.
	Halts bool
	// Slow means that its pods would wait for the scheduler's periodic retry.
	Slow bool
	// Evicts is a sentence on the pods that would be preempted for it, and is empty if none would.
	Evicts string
	// Effects is set when every replica would get a node.
	Effects simulate.Effects
}

// Predict simulates a controller that is about to be applied, over whatever pods of it the view has. Its Unobserved
// says whether its template is a new one. A bare pod is given as a controller of the kind Pod.
// refusal is nil unless the API server is known to reject its pods.
func Predict(view *cluster.View, controller *cluster.Owner, refusal *simulate.AdmissionError, options Options) Prediction {
	key := cluster.WorkloadKey(controller.Key())
	workload := view.Workload(key)
	below := slices.DeleteFunc(workload.Owners, func(owner *cluster.Owner) bool { return owner == workload.Top })
	workload.Top, workload.Owners = controller, slices.Insert(below, 0, controller)

	in := newInput(workload, &simulate.Workload{
		View: view, Namespace: key.Namespace, Controller: controller, Objects: workload, Planned: true, Refusal: refusal, Budget: new(options.Budget),
	}, nil, options)
	out := newDraft(in)
	start := in.Workload.Run(simulate.Change{})
	report := start.Verdict()
	noteMissingObjects(in, out, report)
	prediction := Prediction{Replicas: start.Wanted, Unchecked: out.Unchecked}
	growth := in.Scaler.Grow(in.Workload, simulate.Change{}, start)
	if growth.Outcome.Stuck == nil {
		start = growth.Outcome
	}
	out.PendingPods = growth.Outcome.Unplaced
	switch {
	case in.Budget.Exhausted(), start.CutShort && (start.Stuck == nil || report.Fits()):
		prediction.Limits = limitsReached(in)
		return prediction
	case start.Placed:
		prediction.Nodes, prediction.Effects, prediction.Slow = slices.DeleteFunc(start.Nodes(), scaleup.Simulated), start.Effects(), start.Slow
		_, prediction.Evicts = rules.Evictions(in, start)
		prediction.Effects.Put = slices.Concat(in.Scaler.Records(growth), prediction.Effects.Put)
		prediction.Pools, prediction.Doubt, prediction.Blind = poolsOf(in, growth), rules.Doubt(in, growth), growth.Doubt != nil && growth.Doubt.Blind
		if start.AbortsOnDevices() {
			prediction.Doubt = words.Sentences(prediction.Doubt, simulate.AbortWarning)
		}
		return prediction
	case start.Stuck != nil && !report.Fits():
		diagnoser{in: in, out: out}.blocked(report, start, report)
	case start.Rejected != nil:
		concludeRejected(in, out, rules.CreateFailure(in, schedmsg.Message{}, start.Rejected), start)
	default:
		prediction.Halts = true
		return prediction
	}
	out.finish()
	// What counts is the pods that are left once the rollout has stalled.
	out.Severity = severity(in.Workload, growth.Outcome.Pods, start.Wanted)
	prediction.Diagnosis = &out.Diagnosis
	return prediction
}

// poolsOf also names those of the nodes that would be started for an earlier workload, where this one finds room.
func poolsOf(in *rules.Input, growth scaleup.Growth) []string {
	names := growth.Pools
	for _, pod := range growth.Outcome.Pods {
		if node := in.View.Node(pod.Node); node != nil && scaleup.Simulated(node.Name) && !slices.Contains(names, in.Pools.Pool(node.Node)) {
			names = append(names, in.Pools.Pool(node.Node))
		}
	}
	return names
}
