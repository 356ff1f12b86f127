package classifier

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/simulate"
)

// noteMissingObjects says what the view lacks for this pod.
func noteMissingObjects(in *rules.Input, out *draft, report *fit.Report) {
	coverage, workload := in.View.Coverage, in.Workload
	switch coverage[cluster.KindPod] {
	case cluster.Missing:
		out.noteUnverifiable("Other namespaces' pods could not be read, so the nodes may be fuller than they look, and no fix is verified.",
			cluster.KindPod)
	case cluster.Unsure:
		out.noteUnverifiable("The dump may lack the pods of other namespaces, so the nodes may be fuller than they look, and no fix is verified.",
			cluster.KindPod)
	case cluster.Complete:
	}
	noteMissingStorage(out, report)
	noteMissingDevices(in, out, report)
	noteUnmodelled(in, out, report.Evaluator.Pod.Spec)
	if pod := workload.Sample; workload.Controller == nil && pod.Owner.Kind != "" && !pod.Owner.Custom {
		out.noteUnchecked("The pod's "+pod.Owner.Kind+" or its owner could not be read, so there is no command for its template.",
			slices.Compact([]string{pod.Owner.Kind, in.Key.Kind})...)
	}
	if workload.Sample != nil && workload.Drifted(workload.Sample) {
		out.noteUnverifiable("The pod differs from the template of its " + workload.Kind() + ", which has been edited since. " +
			"If a webhook made the difference, a new pod will have it too, so no fix is verified.")
	}
	if workload.Sample != nil && workload.Controller != nil && workload.Outdated(workload.Sample) {
		noteUnprovenScheduler(workload, out)
	}
	noteMissingPools(in, out)
	quotas, ranges := coverage[cluster.KindQuota], coverage[cluster.KindLimitRange]
	if quotas == cluster.Missing || ranges == cluster.Missing {
		out.noteUnverifiable("Quotas and LimitRanges could not be read, so no fix is verified.", cluster.KindQuota,
			cluster.KindLimitRange)
	} else if quotas == cluster.Unsure && ranges == cluster.Unsure {
		out.noteUnchecked("The dump may lack quotas and LimitRanges. If the namespace has one, it may refuse new pods.",
			cluster.KindQuota, cluster.KindLimitRange)
	}
}

var deviceKinds = []string{cluster.KindDeviceClass, cluster.KindResourceSlice, cluster.KindResourceClaim, cluster.KindResourceClaimTemplate}

func isDeviceKind(kind string) bool { return slices.Contains(deviceKinds, kind) }

func noteMissingStorage(out *draft, report *fit.Report) {
	missing := slices.DeleteFunc(slices.Clone(report.MissingKinds), isDeviceKind)
	if len(missing) == 0 {
		return
	}
	kinds := []string{cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass}
	if slices.Contains(missing, cluster.KindStorageCapacity) {
		kinds = append(kinds, cluster.KindStorageCapacity)
	}
	out.noteUnverifiable("The pod's volumes could not be checked, so no fix is verified.", kinds...)
}

// deviceTaintRules is when they became stable, and so are on.
const deviceTaintRules cluster.Version = 37

func noteMissingDevices(in *rules.Input, out *draft, report *fit.Report) {
	switch {
	case slices.ContainsFunc(report.MissingKinds, isDeviceKind):
		out.noteUnverifiable("The devices that the pod claims through DRA could not be checked, so no fix is verified.", deviceKinds...)
	case len(report.Evaluator.DeviceClaims()) > 0 && in.View.KnownAtLeast(deviceTaintRules):
		out.noteUnchecked("DeviceTaintRules are not read, so a device may have a taint that its slice does not show.")
	}
	if lead := report.Lead(); lead != nil && lead.Cause == event.CauseResource && lead.Ineligible && fit.MayBeServedByClass(in.View, corev1.ResourceName(lead.Subject)) {
		out.noteUnchecked("A DeviceClass may serve "+lead.Subject+" through DRA, and those could not be read.", deviceKinds...)
	}
}

// declaredFeatures is when the scheduler began to keep a pod off a kubelet that lacks a feature which it needs.
const declaredFeatures cluster.Version = 36

// noteUnmodelled is for what newer schedulers check, and unpend does not.
func noteUnmodelled(in *rules.Input, out *draft, spec *corev1.PodSpec) {
	if spec.SchedulingGroup != nil {
		out.noteUnverifiable("The pod is scheduled together with its PodGroup, which unpend does not model, so no fix is verified.")
	}
	nodes := in.View.Nodes()
	if in.View.KnownAtLeast(declaredFeatures) &&
		slices.ContainsFunc(nodes, func(node *cluster.NodeInfo) bool { return node.Features != nodes[0].Features }) {
		out.noteUnchecked("The nodes declare different kubelet features. Whether the pod needs one of those was not checked.")
	}
}

// noteMissingPools says nothing where there is no sign of Karpenter.
func noteMissingPools(in *rules.Input, out *draft) {
	view := in.View
	pools, claims := view.Coverage[cluster.KindNodePool], view.Coverage[cluster.KindNodeClaim]
	switch {
	case pools != cluster.Complete && (in.Scaler.WordOf(scaleup.Karpenter).Latest != nil || len(view.NodeLabel(cluster.LabelNodePool).Values()) > 0):
		out.noteUnchecked("Karpenter's pools could not be read, so only the nodes that exist were judged.", cluster.KindNodePool, cluster.KindNodeClaim)
	case pools == cluster.Complete && claims == cluster.Missing && len(in.Scaler.Pools) > 0:
		out.noteUnchecked("Karpenter's NodeClaims could not be read, so a node may be starting, or failing to.", cluster.KindNodeClaim)
	}
}

// howToSupply gives the command that lists the kinds, or nothing for none.
func howToSupply(kinds []string) string {
	if len(kinds) == 0 {
		return ""
	}
	var resources []string
	for _, kind := range kinds {
		plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
		resources = append(resources, plural.Resource)
	}
	return "`kubectl get " + strings.Join(resources, ",") + " -A -o yaml` would supply them."
}

// noteUnprovenScheduler is for a template that names a custom scheduler, when no pod shows whether that one runs.
func noteUnprovenScheduler(w *simulate.Workload, out *draft) {
	name := cmp.Or(w.Template().Spec.SchedulerName, corev1.DefaultSchedulerName)
	if name != corev1.DefaultSchedulerName && (w.Sample == nil || w.Sample.Waiting.Scheduler != name) &&
		!slices.ContainsFunc(w.Objects.Pods, func(p *cluster.Pod) bool { return p.Node != "" && !w.Outdated(p) }) {
		out.noteUnverifiable("The pods name the scheduler " + name + ", which has placed none of them. So no fix is verified.")
	}
}
