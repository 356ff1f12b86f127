package remedy

import (
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// maxDeleted is the most objects that one command deletes, as it names each.
const maxDeleted = 40

// workloadUpdate is how a change to the pod spec reaches the pods.
type workloadUpdate struct {
	steps   Steps
	yaml    string
	detail  string
	warning string
	// manual means that no command of ours brings the change about.
	manual bool
}

func manualUpdate(instruction string) workloadUpdate {
	return workloadUpdate{manual: true, detail: instruction}
}

// needsPodsDeleted reports whether the stuck pods must be deleted for a plan to reach them.
func needsPodsDeleted(w *simulate.Workload, p Plan) bool {
	if !p.editsSpec() {
		return p.Has(ReplacePods)
	}
	return leavesPendingPods(w)
}

// leavesPendingPods reports whether the controller does not replace a Pending pod when its template changes.
func leavesPendingPods(w *simulate.Workload) bool {
	switch w.Kind() {
	case cluster.KindDeployment:
		return false
	case cluster.KindDaemonSet:
		return w.Controller.Rollout.Strategy == string(appsv1.OnDeleteDaemonSetStrategyType)
	default:
		return true
	}
}

// needsRecreate reports whether a plan changes what Kubernetes does not let anyone change in place.
func needsRecreate(w *simulate.Workload, p Plan) bool {
	beyondTolerations := slices.ContainsFunc(p, func(c Change) bool { return c.EditSpec != nil && c.Kind != Tolerate })
	return !w.Planned && (w.Kind() == cluster.KindJob && p.editsSpec() || w.Kind() == cluster.KindPod && beyondTolerations)
}

// updateWorkload gives false for a change to something that is not in the template, such as what a webhook injects.
func updateWorkload(w *simulate.Workload, from origin, p Plan) (workloadUpdate, bool) {
	before := new(w.Template().Spec)
	if w.Controller == nil {
		before.Tolerations = withoutDefaultTolerations(slices.Clone(before.Tolerations))
	}
	after := before.DeepCopy()
	for _, c := range p {
		if c.EditSpec == nil {
			continue
		}
		was := cluster.NewSpec(&metav1.ObjectMeta{}, after)
		c.EditSpec(after)
		if cluster.NewSpec(&metav1.ObjectMeta{}, after) == was {
			return workloadUpdate{}, false
		}
	}
	inSpec := specPatch(before, after, needsRecreate(w, p))
	change := inSpec.at(specPath(w.Kind()))
	if p.Has(ChangeRollout) {
		change = change.and(strategyPatch(w.Controller.Rollout, p.Get(ChangeRollout).Rollout))
	}
	if w.Kind() == cluster.KindStatefulSet && w.Controller.Rollout.NoPartition && len(w.Unscheduled()) > 0 {
		change = change.and(mergePatch([]byte("{}"), []byte(`{"rollingUpdate":{"partition":0}}`), "spec", "updateStrategy"))
	}

	var update workloadUpdate
	switch {
	case change.empty():
		update = deleteStuckPods(w, p)
	case w.Planned:
		// There is nothing to patch yet: the change goes into the manifest.
		update = deleteStuckPods(w, p)
		update.steps.Patches = slices.Concat(patchSteps(w.Controller.Key(), change.patchType(), change.body, nil).Patches,
			update.steps.Patches)
	case from.owner.Kind != "":
		return from.inOwner(inSpec), true
	case needsRecreate(w, p):
		update = recreate(w, change)
	case w.Controller == nil:
		update = addTolerations(w, after.Tolerations[len(before.Tolerations):])
	default:
		update = deleteStuckPods(w, p)
		update.steps = patchSteps(w.Controller.Key(), change.patchType(), change.body, change.undo).Then(update.steps)
	}
	update.yaml = change.yaml()
	return update, true
}

func deleteStuckPods(w *simulate.Workload, p Plan) workloadUpdate {
	if !needsPodsDeleted(w, p) || w.Planned && len(w.Unscheduled()) == 0 {
		return workloadUpdate{}
	}
	if w.Kind() == cluster.KindCronJob {
		return rerun(w)
	}
	update := deletePendingPods(w)
	if !p.editsSpec() && !update.manual {
		update.detail = ""
	}
	return update
}

func deletePendingPods(w *simulate.Workload) workloadUpdate {
	steps, few := DeletePodsSteps(w.Namespace, w.Unscheduled())
	if !few {
		return manualUpdate("Then delete the Pending pods, which their " + w.Kind() + " does not replace by itself.")
	}
	update := workloadUpdate{steps: steps}
	if names := cluster.PodNames(w.Unscheduled()); len(names) > 0 {
		update.detail = "A " + w.Kind() + " does not replace a Pending pod by itself, so " +
			words.Some(names, len(names), 3) + " must be deleted."
	}
	return update
}

// rerun replaces a CronJob's stuck runs, whose templates cannot be changed.
func rerun(w *simulate.Workload) workloadUpdate {
	runs := w.StuckRuns()
	if len(runs) == 0 || len(runs) > maxDeleted {
		return manualUpdate("Then delete the stuck Jobs, which keep the template that they started with.")
	}
	const maxJobName = 63
	name := strings.TrimSuffix(runs[len(runs)-1], "-rerun")
	name = strings.TrimRight(name[:min(len(name), maxJobName-len("-rerun"))], "-.") + "-rerun"
	start := Steps{
		Commands: []string{Kubectl(w.Namespace, "create", "job", name, "--from=cronjob/"+w.Controller.Name)},
		Patches:  []event.Patch{{Target: Target(w.Controller.Key()), Type: event.PatchRun}},
	}
	return workloadUpdate{
		steps: deleteSteps(w.Namespace, cluster.KindJob, runs).Then(start),
		warning: "A Job keeps the template that it started with, so this deletes the stuck " +
			words.Pick(len(runs), "run", "runs") + " and starts a new one now. That cannot be undone.",
	}
}

// addTolerations patches a bare pod in place. No other scheduling field of a pod can be changed.
func addTolerations(w *simulate.Workload, added []corev1.Toleration) workloadUpdate {
	operations := []Operation{{Op: "add", Path: "/spec/tolerations", Value: Encode(added)}}
	if len(w.Template().Spec.Tolerations) > 0 {
		operations = nil
		for _, toleration := range added {
			operations = append(operations, Operation{Op: "add", Path: "/spec/tolerations/-", Value: Encode(toleration)})
		}
	}
	return workloadUpdate{
		steps:   patchSteps(w.Sample.Key(), event.PatchJSON, Encode(operations), nil),
		warning: "There is no undo: a toleration cannot be taken off a pod, short of recreating it.",
	}
}

// jobIdentity removes what ties a Job's copy to the original's UID, so that the API server generates it anew.
const jobIdentity = `{"spec":{"selector":null,"template":{"metadata":{"labels":` +
	`{"batch.kubernetes.io/controller-uid":null,"controller-uid":null}}}}}`

// recreate replaces a bare pod or a Job with a changed copy.
func recreate(w *simulate.Workload, change patch) workloadUpdate {
	key, what := cluster.Key(w.Objects.Key), "A pod's spec"
	if w.Kind() == cluster.KindJob {
		what = "A Job's template"
		change = change.and(patch{body: []byte(jobIdentity), undo: []byte(jobIdentity), shown: []byte("{}")})
	} else {
		// By then the pod has a node, and a copy that kept it would bypass the scheduler.
		change.undo = must(jsonpatch.MergeMergePatches(change.undo, Nest([]byte("null"), "spec", "nodeName")))
	}
	if !safeToRecreate(w) {
		return manualUpdate(what + " cannot be changed: put this in its manifest, delete it and create it again.")
	}
	command := func(body json.RawMessage) []string {
		return []string{strings.Join([]string{
			Kubectl(key.Namespace, "get", strings.ToLower(key.Kind), key.Name, "-o", "json"),
			Kubectl("", "patch", "--local", "-f", "-", "-p", string(body), "-o", "json"),
			Kubectl("", "replace", "--force", "-f", "-"),
		}, " | ")}
	}
	return workloadUpdate{
		steps: Steps{
			Commands: command(change.body), Undo: command(change.undo),
			Patches: []event.Patch{{Target: Target(key), Type: event.PatchRecreate, Body: change.body}},
		},
		warning: what + " cannot be changed, so this deletes the " + strings.ToLower(key.Kind) + " and creates a changed copy.",
	}
}

// safeToRecreate reports whether deleting the object loses no work, and the copy is sure to be accepted.
func safeToRecreate(w *simulate.Workload) bool {
	template := w.Template()
	spec := &template.Spec
	if w.Kind() == cluster.KindJob {
		return !slices.ContainsFunc(w.Objects.Pods, func(p *cluster.Pod) bool { return p.Node != "" }) &&
			(template.Labels["controller-uid"] != "" || template.Labels["batch.kubernetes.io/controller-uid"] != "")
	}
	// A quota still counts the deleted pod for a moment, and label keys are merged into a pod's selectors only once.
	return len(cluster.List[*cluster.Quota](w.View, cluster.KindQuota, w.Namespace)) == 0 &&
		!slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) &&
		!slices.ContainsFunc(spec.TopologySpreadConstraints,
			func(c corev1.TopologySpreadConstraint) bool { return c.MatchLabelKeys != nil }) &&
		!slices.ContainsFunc(fit.RequiredPodTerms(spec), func(t corev1.PodAffinityTerm) bool {
			return t.MatchLabelKeys != nil || t.MismatchLabelKeys != nil
		})
}
