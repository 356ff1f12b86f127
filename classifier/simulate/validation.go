package simulate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// AdmissionError is the API server declining to create a pod.
type AdmissionError struct {
	Reason schedmsg.Reason
	// Name is the quota's, the LimitRange's or the class's.
	Name string
	// Detail says what is wrong, without a full stop. It is empty for an exceeded quota.
	Detail string
	// Shortfalls is set for an exceeded quota.
	Shortfalls []Shortfall
	// OfClaim means that a LimitRange refuses one of its claims, and not the pod itself.
	OfClaim bool
}

// Validate gives the reason why the API server would reject a pod however much room its quotas have, or nil.
func Validate(view *cluster.View, pod *corev1.Pod) *AdmissionError {
	if rejected := missingClass(view, &pod.Spec); rejected != nil {
		return rejected
	}
	for _, limitRange := range cluster.List[*cluster.LimitRange](view, cluster.KindLimitRange, pod.Namespace) {
		for _, item := range limitRange.Limits {
			if detail := limitRangeViolation(item, pod); detail != "" {
				return &AdmissionError{Reason: schedmsg.ReasonLimitRange, Name: limitRange.Name, Detail: detail}
			}
		}
	}
	for _, container := range Containers(&pod.Spec) {
		for _, name := range sortedNames(container.Resources.Limits) {
			request, limit := container.Resources.Requests[name], container.Resources.Limits[name]
			if request.Cmp(limit) > 0 {
				return &AdmissionError{Reason: schedmsg.ReasonInvalidPod, Detail: fmt.Sprintf(
					"container %s requests %s of %s, which is more than its limit of %s", container.Name, &request,
					name, &limit)}
			}
		}
	}
	return missingRequests(view, pod)
}

// validateClaim holds a claim's size against the LimitRanges.
func validateClaim(view *cluster.View, claim *cluster.Claim) *AdmissionError {
	size := cluster.Amount{Name: corev1.ResourceStorage, Value: claim.Size}.Quantity()
	for _, limitRange := range cluster.List[*cluster.LimitRange](view, cluster.KindLimitRange, claim.Namespace) {
		for _, item := range limitRange.Limits {
			if item.Type != corev1.LimitTypePersistentVolumeClaim {
				continue
			}
			bound, least, most := "", item.Min[corev1.ResourceStorage], item.Max[corev1.ResourceStorage]
			if size.Cmp(least) < 0 {
				bound = "the minimum is " + least.String()
			} else if !most.IsZero() && size.Cmp(most) > 0 {
				bound = "the maximum is " + most.String()
			}
			if bound != "" {
				return &AdmissionError{Reason: schedmsg.ReasonLimitRange, Name: limitRange.Name, OfClaim: true,
					Detail: fmt.Sprintf("the claim %s requests %s of storage, and %s", claim.Name, &size, bound)}
			}
		}
	}
	return nil
}

func missingClass(view *cluster.View, spec *corev1.PodSpec) *AdmissionError {
	missing := func(kind, name string) bool {
		return view.Coverage[kind] == cluster.Complete && view.Get(cluster.Key{Kind: kind, Name: name}) == nil
	}
	// The API server creates the system- classes itself.
	name := spec.PriorityClassName
	if name != "" && !strings.HasPrefix(name, "system-") && missing(cluster.KindPriorityClass, name) {
		return &AdmissionError{Reason: schedmsg.ReasonPriorityClassMissing, Name: name}
	}
	if name := spec.RuntimeClassName; name != nil && missing(cluster.KindRuntimeClass, *name) {
		return &AdmissionError{Reason: schedmsg.ReasonRuntimeClassMissing, Name: *name}
	}
	return nil
}

func limitRangeViolation(item corev1.LimitRangeItem, pod *corev1.Pod) string {
	if item.Type == corev1.LimitTypePod {
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		return boundsViolation(item, "the pod", resourcehelper.PodRequests(pod, options),
			resourcehelper.PodLimits(pod, options))
	}
	for _, container := range Containers(&pod.Spec) {
		detail := boundsViolation(item, "container "+container.Name, container.Resources.Requests, container.Resources.Limits)
		if item.Type == corev1.LimitTypeContainer && detail != "" {
			return detail
		}
	}
	return ""
}

func boundsViolation(item corev1.LimitRangeItem, who string, requests, limits corev1.ResourceList) string {
	for _, name := range sortedNames(item.Min) {
		if least, request := item.Min[name], requests[name]; request.Cmp(least) < 0 {
			return fmt.Sprintf("%s requests %s of %s, and the minimum is %s", who, &request, name, &least)
		}
	}
	for _, name := range sortedNames(item.Max) {
		most, request := item.Max[name], requests[name]
		switch limit, limited := limits[name]; {
		case !limited:
			return fmt.Sprintf("%s has no %s limit, and needs one of at most %s", who, name, &most)
		case limit.Cmp(most) > 0:
			return fmt.Sprintf("%s has a %s limit of %s, and the maximum is %s", who, name, &limit, &most)
		case request.Cmp(most) > 0:
			return fmt.Sprintf("%s requests %s of %s, and the maximum is %s", who, &request, name, &most)
		}
	}
	for _, name := range sortedNames(item.MaxLimitRequestRatio) {
		ratio, request, limit := item.MaxLimitRequestRatio[name], requests[name], limits[name]
		if request.IsZero() || limit.IsZero() ||
			float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()) {
			return fmt.Sprintf("%s has a %s request of %s and a limit of %s, and needs both, with a ratio of at most %s",
				who, name, &request, &limit, &ratio)
		}
	}
	return ""
}

// missingRequests finds a quota on CPU or memory for which some container sets no value.
func missingRequests(view *cluster.View, pod *corev1.Pod) *AdmissionError {
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		return nil
	}
	for _, quota := range cluster.List[*cluster.Quota](view, cluster.KindQuota, pod.Namespace) {
		var lacking []string
		for _, name := range sortedNames(quota.Hard) {
			base, ofLimits := podResource(name)
			if base != corev1.ResourceCPU && base != corev1.ResourceMemory {
				continue
			}
			if slices.ContainsFunc(Containers(&pod.Spec), func(c *corev1.Container) bool {
				_, requested := c.Resources.Requests[base]
				_, limited := c.Resources.Limits[base]
				return ofLimits && !limited || !ofLimits && !requested
			}) {
				lacking = append(lacking, string(name))
			}
		}
		if len(lacking) > 0 && traitsOf(&pod.Spec).within(quota) {
			return &AdmissionError{Reason: schedmsg.ReasonQuotaNeedsRequests, Name: quota.Name,
				Detail: "every container must set " + strings.Join(lacking, ", ")}
		}
	}
	return nil
}

func sortedNames(list map[corev1.ResourceName]resource.Quantity) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}
