package plan

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/unpend/unpend/classifier/cluster"
)

// quotaLine is one resource of one quota.
type quotaLine struct {
	quota cluster.Key
	name  corev1.ResourceName
}

// count holds a stage against the quotas on numbers of objects. Those on pods and claims are the simulation's.
func (g *gate) count(view *cluster.View, stage []runtime.Object, workloads []*plannedWorkload) {
	for _, object := range stage {
		key, kind := keyOf(object), object.GetObjectKind().GroupVersionKind()
		if key.Kind != cluster.KindPod && key.Kind != cluster.KindClaim && g.before.Get(key) == nil {
			// A view holds only one ConfigMap and one Lease.
			_, opaque := object.(*metav1.PartialObjectMetadata)
			g.add(view, key, kind, !opaque && key.Kind != cluster.KindLease && g.before.Coverage[key.Kind] == cluster.Complete)
		}
	}
	for _, w := range workloads {
		if w.Kind == cluster.KindDeployment && w.controller.Unobserved {
			g.add(view, w.Key(), appsv1.SchemeGroupVersion.WithKind(cluster.KindReplicaSet), true)
		}
		if w.Kind == cluster.KindCronJob {
			g.noteJobQuota(view, w.Key())
		}
	}
}

// noteJobQuota refuses nothing, as Jobs come and go before a CronJob runs.
func (g *gate) noteJobQuota(view *cluster.View, cronJob cluster.Key) {
	const jobs = "count/jobs.batch"
	for _, quota := range cluster.List[*cluster.Quota](view, cluster.KindQuota, cronJob.Namespace) {
		if hard, limited := quota.Hard[jobs]; limited && hard.Cmp(quota.Used[jobs]) <= 0 {
			g.unchecked = append(g.unchecked, fmt.Sprintf("The quota %s allows %s of %s and has none left. CronJob/%s does not run until it has.", quota.Name, &hard, jobs, cronJob.Name))
		}
	}
}

// add counts one object of a kind. Unless it is surely new, the quota may have counted it already.
func (g *gate) add(view *cluster.View, key cluster.Key, kind schema.GroupVersionKind, surelyNew bool) {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	if strings.HasSuffix(kind.Kind, "ay") || strings.HasSuffix(kind.Kind, "ey") {
		// The guess is "gatewaies".
		plural.Resource = strings.ToLower(kind.Kind) + "s"
	}
	names := []corev1.ResourceName{corev1.ResourceName("count/" + plural.GroupResource().String())}
	if kind.Group == "" {
		names = append(names, corev1.ResourceName(plural.Resource))
	}
	for _, quota := range cluster.List[*cluster.Quota](view, cluster.KindQuota, key.Namespace) {
		_, ports := quota.Hard[corev1.ResourceServicesNodePorts]
		if _, balancers := quota.Hard[corev1.ResourceServicesLoadBalancers]; (ports || balancers) && plural.Resource == "services" {
			g.unchecked = append(g.unchecked, "The quota "+quota.Name+" limits node ports or load balancers, and the Services were not held against that.")
		}
		for _, name := range names {
			hard, limited := quota.Hard[name]
			if !limited || quota.Key() == key {
				continue
			}
			line, used := quotaLine{quota.Key(), name}, quota.Used[name]
			g.counted[line]++
			switch added := g.counted[line]; {
			case used.Value()+added <= hard.Value():
			case surelyNew || added > hard.Value():
				g.refuse(key, "The quota %s allows %s of %s, with %s in use, and the manifest adds %d up to here.", quota.Name, &hard, name, &used, added)
			default:
				g.unchecked = append(g.unchecked, fmt.Sprintf("The quota %s allows %s of %s, with %s in use. It has room for the manifest's only if some of them exist already.",
					quota.Name, &hard, name, &used))
			}
		}
	}
}
