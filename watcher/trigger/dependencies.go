package trigger

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
)

// dependencies are what a followed workload depends on besides its own pods, owners and events.
type dependencies struct {
	// stuck is false once all its pods have nodes.
	stuck bool
	// countsPods is set when a stuck pod has pod affinity, anti-affinity or spread.
	countsPods bool
	// claims are those of the pods that are not Ready.
	claims []string
}

func newDependencies(view *cluster.View, key cluster.WorkloadKey) *dependencies {
	needs := &dependencies{stuck: classifier.Stuck(view, key, time.Now()).Count() > 0}
	decoded := map[cluster.Spec]bool{{}: true}
	for _, pod := range view.Workload(key).Pods {
		if !pod.Ready && pod.Active() {
			needs.claims = append(needs.claims, pod.Claims...)
		}
		if !unscheduled(pod) {
			continue
		}
		needs.stuck = true
		if !needs.countsPods && !decoded[pod.Spec] {
			decoded[pod.Spec] = true
			needs.countsPods = countsPods(&pod.Spec.Template().Spec)
		}
	}
	return needs
}

func countsPods(spec *corev1.PodSpec) bool {
	return len(spec.TopologySpreadConstraints) > 0 ||
		spec.Affinity != nil && (spec.Affinity.PodAffinity != nil || spec.Affinity.PodAntiAffinity != nil)
}

// changes sums up what has happened since the last Flush, so that a thousand changes cost one pass over the
// followed workloads.
type changes struct {
	// placement is a change to a node, to the room on one, or to a class that any pod may use.
	placement bool
	// scaling is a change to the nodes that are coming, or could. It is also one of placement.
	scaling bool
	// labels is a change to the labels of a placed pod or of a namespace, which affinity and spread select by.
	labels bool
	// storage is a change to a volume, a class, a driver or its capacity.
	storage bool
	// named holds the namespaces and claims that changed, and the claims that got an event.
	named map[cluster.Key]bool
	// policies holds the namespaces where a quota or a LimitRange changed.
	policies map[string]bool
}

func (c *changes) none() bool {
	return !c.placement && !c.labels && !c.storage && len(c.named) == 0 && len(c.policies) == 0
}

// affectsDirectly reports whether something that the workload itself names has changed.
func (c *changes) affectsDirectly(key cluster.WorkloadKey, needs *dependencies) bool {
	return c.named[cluster.Key{Kind: cluster.KindNamespace, Name: key.Namespace}] ||
		slices.ContainsFunc(needs.claims, func(claim string) bool {
			return c.named[cluster.Key{Namespace: key.Namespace, Kind: cluster.KindClaim, Name: claim}]
		})
}

// mayAlterDiagnosis reports whether the workload's diagnosis could have changed.
func (c *changes) mayAlterDiagnosis(key cluster.WorkloadKey, needs *dependencies) bool {
	return needs.stuck && (c.placement || c.policies[key.Namespace] ||
		c.labels && needs.countsPods || c.storage && len(needs.claims) > 0)
}

func (c *changes) add(before, after cluster.Object) {
	if changesScaling(before, after, time.Now()) {
		c.scaling, c.placement = true, true
		return
	}
	switch record := cmp.Or(after, before).(type) {
	case *cluster.Pod:
		old, _ := before.(*cluster.Pod)
		pod, _ := after.(*cluster.Pod)
		c.addPod(old, pod)
	case *cluster.Owner:
		// A DaemonSet's pods take room on a new node, and lift its start-up taints. Any other owner matters only to its
		// own workload, which Observe enqueues.
		old, _ := before.(*cluster.Owner)
		if record.Kind == cluster.KindDaemonSet && (old == nil || after == nil || old.Template != record.Template) {
			c.placement = true
		}
	case *cluster.Revision:
		// Its owner changes with it.
	case *cluster.NodeClaim, *cluster.AutoscalerStatus:
		// They matter only where they change the scaling.
	case *cluster.Lease:
		// It is renewed every two seconds, which matters only if the scheduler has come or gone.
		old, _ := before.(*cluster.Lease)
		if old == nil || after == nil || record.Renewed.Time().Sub(old.Renewed.Time()) > old.Duration {
			c.placement = true
		}
	case *cluster.Volume, *cluster.StorageClass, *cluster.CSINode, *cluster.CSIDriver, *cluster.StorageCapacity:
		c.storage = true
	case *cluster.DisruptionBudget:
		// Its status follows every pod that it covers. What matters is whether it allows a disruption.
		old, _ := before.(*cluster.DisruptionBudget)
		c.placement = c.placement || old == nil || after == nil || (old.Allowed > 0) != (record.Allowed > 0)
	case *cluster.Namespace:
		c.labels = true
		c.named = with(c.named, record.Key())
	case *cluster.Claim:
		c.named = with(c.named, record.Key())
	case *cluster.Event:
		if after != nil && record.Target.Kind == cluster.KindClaim {
			c.named = with(c.named, record.Target)
		}
	case *cluster.Quota, *cluster.LimitRange:
		c.policies = with(c.policies, record.Key().Namespace)
	default:
		// Pools' last nodes, PriorityClasses, RuntimeClasses, devices and custom kinds can matter to any stuck pod.
		c.placement = true
	}
}

func (c *changes) addPod(before, after *cluster.Pod) {
	was, is := nodeOf(before), nodeOf(after)
	switch {
	case was != is:
		c.placement = true
	case is == "":
	case before.UID != after.UID || before.Deleting != after.Deleting || !slices.Equal(before.Requests, after.Requests):
		c.placement = true
	case !slices.Equal(before.Labels, after.Labels):
		c.labels = true
	}
}

// nodeOf gives the node that a pod is on, or is nominated for.
func nodeOf(pod *cluster.Pod) string {
	switch {
	case pod == nil || pod.Finished():
		return ""
	case pod.Waiting != nil:
		return pod.Waiting.Nominated
	default:
		return pod.Node
	}
}

func with[K comparable](set map[K]bool, key K) map[K]bool {
	if set == nil {
		set = map[K]bool{}
	}
	set[key] = true
	return set
}
