package classifier

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/rules"
)

// noteMissingObjects says what the view lacks for this pod.
func noteMissingObjects(in *rules.Input, out *draft, report *fit.Report) {
	coverage, workload := in.View.Coverage, in.Workload
	switch coverage[cluster.KindPod] {
	case cluster.Missing:
		out.noteUnverifiable("Other namespaces' pods could not be read, so the nodes may be fuller than they look, and no fix is verified.",
			cluster.KindPod)
	case cluster.Unsure:
		out.noteUnchecked("The dump has the pods of one namespace at most. If there are others, the nodes are fuller than they look.",
			cluster.KindPod)
	case cluster.Complete:
	}
	if len(report.MissingKinds) > 0 {
		out.noteUnverifiable("The pod's volumes could not be checked, so no fix is verified.",
			cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass)
	}
	if len(report.Evaluator.Pod.Spec.ResourceClaims) > 0 {
		out.noteUnverifiable("The pod has ResourceClaims, which unpend does not model, so no fix is verified.")
	}
	if pod := workload.Sample; workload.Controller == nil && pod.Owner.Kind != "" && !pod.Owner.Custom {
		out.noteUnchecked("The pod's "+pod.Owner.Kind+" or its owner could not be read, so there is no command for its template.",
			slices.Compact([]string{pod.Owner.Kind, in.Key.Kind})...)
	}
	if workload.Sample != nil && workload.Drifted(workload.Sample) {
		out.noteUnverifiable("The pod differs from the template of its " + workload.Kind() + ", which has been edited since. " +
			"If a webhook made the difference, a new pod will have it too, so no fix is verified.")
	}
	noteMissingPools(in, out)
	quotas, ranges := coverage[cluster.KindQuota], coverage[cluster.KindLimitRange]
	if quotas == cluster.Missing || ranges == cluster.Missing {
		out.noteUnverifiable("Quotas and LimitRanges could not be read, so no fix is verified.", cluster.KindQuota,
			cluster.KindLimitRange)
	} else if quotas == cluster.Unsure && ranges == cluster.Unsure {
		out.noteUnchecked("The dump has no quota or LimitRange. If the namespace has one, it may refuse new pods.",
			cluster.KindQuota, cluster.KindLimitRange)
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
