package plan

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
)

// plannedWorkload is one workload on its way into the view.
type plannedWorkload struct {
	Workload
	controller *cluster.Owner
	// invalid says why the API server would reject the workload itself.
	invalid []string
	// refusal is why it would reject the pods, where the view does not show that.
	refusal *simulate.AdmissionError
	// mayRoll means that the template could have changed in what a snapshot does not keep, such as its image.
	mayRoll   bool
	verdict   Verdict
	unchecked []string
}

// controllerOf gives a workload's record, as a controller with a new template. A bare pod gets one of the kind Pod.
func controllerOf(w Workload, record cluster.Object) *cluster.Owner {
	controller, isOwner := record.(*cluster.Owner)
	if !isOwner {
		controller = &cluster.Owner{
			Namespace: w.Meta.Namespace, Kind: cluster.KindPod, Name: w.Meta.Name, Wanted: 1,
			Template: cluster.NewSpec(w.podMeta, w.Spec),
		}
	}
	controller.Unobserved = true
	return controller
}

// replaceExisting takes over from the view's workload of the same name, if there is one.
// Live is that one's whole template, or nil.
func (w *plannedWorkload) replaceExisting(view *cluster.View, live *corev1.PodTemplateSpec) {
	if w.invalid != nil {
		return
	}
	if w.runsToCompletion() || w.Kind == cluster.KindPod {
		// These do not roll: the old pods are gone before the new ones come.
		deleteWorkload(view, view.Workload(cluster.WorkloadKey(w.Key())))
		return
	}
	existing := cluster.Find[*cluster.Owner](view, w.Key())
	if existing == nil {
		return
	}
	if w.omitsReplicas {
		w.controller.Wanted = existing.Wanted
	}
	if existing.Template == w.controller.Template && (live == nil || sameTemplate(w.Template(), live)) {
		w.controller.Unobserved, w.controller.Revision = existing.Unobserved, existing.Revision
		w.mayRoll = live == nil
	}
}

func deleteWorkload(view *cluster.View, workload cluster.Workload) {
	editor := simulate.NewEditor(view, new(fit.Budget))
	for _, pod := range workload.Pods {
		editor.Delete(pod.Key())
	}
	for _, owner := range workload.Owners {
		editor.Delete(owner.Key())
	}
}

// giveUp says that the workload may or may not be scheduled.
func (w *plannedWorkload) giveUp(why ...string) {
	v := &w.verdict
	v.inconclusive, v.NotChecked, v.Warnings = true, true, why
	v.Stuck, v.Diagnosis = false, nil
}

// place gives the workload its verdict. If its pods fit and are there to stay, they are added to the view.
func (w *plannedWorkload) place(view *cluster.View, options classifier.Options) {
	w.verdict = Verdict{
		Namespace: w.Meta.Namespace, Workload: event.Workload{Kind: w.Kind, Name: w.Meta.Name}, Replicas: w.controller.Wanted,
	}
	if w.invalid != nil {
		w.giveUp(w.invalid...)
		return
	}
	if w.Spec.NodeName != "" {
		w.verdict.NotChecked = true
		w.verdict.Warnings = []string{"Its nodeName passes the scheduler by, so it was not checked."}
		if w.refusal != nil {
			w.giveUp("The API server would refuse its pods: " + w.refusal.Detail + ".")
		}
		return
	}
	if w.Kind == cluster.KindDaemonSet {
		view.Put(w.controller)
		w.verdict.NodesWithoutPod = classifier.NodesWithoutPod(view, cluster.WorkloadKey(w.Key()), options)
	}
	prediction := classifier.Predict(view, w.controller, w.refusal, options)
	w.verdict.Replicas, w.verdict.Nodes = prediction.Replicas, prediction.Nodes
	switch {
	case prediction.Diagnosis != nil:
		w.verdict.Stuck, w.verdict.Diagnosis = true, prediction.Diagnosis
	case prediction.Limits != nil:
		w.giveUp(prediction.Limits...)
	case prediction.Blind:
		w.giveUp(prediction.Doubt)
		w.verdict.Pools = prediction.Pools
	default:
		w.verdict.Pools, w.verdict.Partial = prediction.Pools, view.Coverage[cluster.KindPod] != cluster.Complete
		w.unchecked, w.verdict.Warnings = prediction.Unchecked, w.warnings(view, prediction, options)
		if !w.runsToCompletion() {
			prediction.Effects.Apply(view)
		}
	}
}

// warnings is for a workload whose pods fit.
func (w *plannedWorkload) warnings(view *cluster.View, prediction classifier.Prediction, options classifier.Options) []string {
	var warnings []string
	if len(w.Spec.SchedulingGates) > 0 {
		warnings = append(warnings, "Its pods stay Pending until their scheduling gates are removed.")
	}
	if w.Spec.SchedulerName != corev1.DefaultSchedulerName {
		warnings = append(warnings, "It names the scheduler "+w.Spec.SchedulerName+", which must be running. "+
			"It was judged by the default one's rules.")
	}
	if selector, annotation := view.Namespace(w.Meta.Namespace).NodeSelector(); len(selector) > 0 &&
		!selector.AsSelector().Matches(labels.Set(w.Spec.NodeSelector)) {
		warnings = append(warnings, "Its namespace has the node selector "+selector.String()+" ("+annotation+"), which was not applied. "+
			"If the cluster enforces it, add it to the manifest's nodeSelector and check again.")
	}
	if w.refusal != nil {
		warnings = append(warnings, "It needs no new pod now, and the API server would refuse the next: "+w.refusal.Detail+".")
	} else if w.mayRoll {
		rolling := *w.controller
		rolling.Unobserved = true
		const ifRolling = "A snapshot does not show whether the image or the environment changes. If either does, "
		if rollout := classifier.Predict(view, &rolling, w.refusal, options); rollout.Diagnosis != nil {
			warnings = append(warnings, ifRolling+"the rollout stalls: "+rollout.Diagnosis.Summary+".")
		} else if rollout.Limits != nil {
			warnings = append(warnings, ifRolling+"there is a rollout, which was not checked. "+strings.Join(rollout.Limits, " "))
		}
	}
	if prediction.Doubt != "" {
		warnings = append(warnings, prediction.Doubt)
	}
	if prediction.Halts {
		warnings = append(warnings, "Its rollout would not finish by itself, as it is paused or partitioned.")
	}
	if prediction.Evicts != "" {
		warnings = append(warnings, prediction.Evicts)
	}
	if prediction.Slow {
		warnings = append(warnings, simulate.SlowWarning)
	}
	return warnings
}
