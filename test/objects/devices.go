package objects

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DeviceDriver publishes every slice, and is the name of the class of its devices.
const DeviceDriver = "gpu.example.com"

// DeviceClass gives the class of DeviceDriver's devices.
func DeviceClass(options ...Option) *resourcev1.DeviceClass {
	class := &resourcev1.DeviceClass{Spec: resourcev1.DeviceClassSpec{Selectors: deviceSelectors(`device.driver == "` + DeviceDriver + `"`)}}
	return build(class, resourcev1.SchemeGroupVersion.WithKind("DeviceClass"), "", DeviceDriver, options)
}

func deviceSelectors(expression string) []resourcev1.DeviceSelector {
	return []resourcev1.DeviceSelector{{CEL: &resourcev1.CELDeviceSelector{Expression: expression}}}
}

// Slice gives a node a pool of that name, with a device of one model for each NUMA node that is listed: gpu-0, gpu-1 and so on.
func Slice(name, node, model string, numa ...int64) *resourcev1.ResourceSlice {
	slice := &resourcev1.ResourceSlice{Spec: resourcev1.ResourceSliceSpec{
		Driver: DeviceDriver, NodeName: &node, Pool: resourcev1.ResourcePool{Name: name, Generation: 1, ResourceSliceCount: 1},
	}}
	for i, at := range numa {
		slice.Spec.Devices = append(slice.Spec.Devices, resourcev1.Device{
			Name:       "gpu-" + strconv.Itoa(i),
			Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{"model": {StringValue: &model}, "numa": {IntValue: &at}},
		})
	}
	return build(slice, resourcev1.SchemeGroupVersion.WithKind("ResourceSlice"), "", name, nil)
}

// Wants is a claim of one request.
type Wants struct {
	// Class is DeviceDriver unless it is given, and Count 1. All takes the place of Count.
	Class string
	Count int64
	All   bool
	// Where is a selector, after the name of the driver's attributes: model == "H100".
	Where string
	// Same is an attribute that the devices must share.
	Same string
}

func (w Wants) spec() (spec resourcev1.ResourceClaimSpec) {
	request := &resourcev1.ExactDeviceRequest{DeviceClassName: cmp.Or(w.Class, DeviceDriver), Count: w.Count}
	if w.All {
		request.AllocationMode, request.Count = resourcev1.DeviceAllocationModeAll, 0
	}
	if w.Where != "" {
		request.Selectors = deviceSelectors(`device.attributes["` + DeviceDriver + `"].` + w.Where)
	}
	if w.Same != "" {
		spec.Devices.Constraints = []resourcev1.DeviceConstraint{{MatchAttribute: new(resourcev1.FullyQualifiedName(DeviceDriver + "/" + w.Same))}}
	}
	spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "gpu", Exactly: request}}
	return spec
}

// ClaimTemplate gives a ResourceClaimTemplate.
func ClaimTemplate(namespace, name string, wants Wants) *resourcev1.ResourceClaimTemplate {
	template := &resourcev1.ResourceClaimTemplate{Spec: resourcev1.ResourceClaimTemplateSpec{Spec: wants.spec()}}
	return build(template, resourcev1.SchemeGroupVersion.WithKind("ResourceClaimTemplate"), namespace, name, nil)
}

// ResourceClaim gives one that is not allocated.
func ResourceClaim(namespace, name string, wants Wants, options ...Option) *resourcev1.ResourceClaim {
	return build(&resourcev1.ResourceClaim{Spec: wants.spec()}, resourcev1.SchemeGroupVersion.WithKind("ResourceClaim"), namespace, name, options)
}

// Holding allocates a slice's first device to a claim, for a pod.
func Holding(slice *resourcev1.ResourceSlice, pod string) Option {
	return Edit(func(c *resourcev1.ResourceClaim) {
		onNode := corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{*slice.Spec.NodeName}}
		c.Status.Allocation = &resourcev1.AllocationResult{
			NodeSelector: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{onNode}}}},
		}
		c.Status.Allocation.Devices.Results = []resourcev1.DeviceRequestAllocationResult{{Request: "gpu", Driver: DeviceDriver, Pool: slice.Name, Device: "gpu-0"}}
		c.Status.ReservedFor = []resourcev1.ResourceClaimConsumerReference{{Resource: "pods", Name: pod}}
	})
}

// DevicesFrom gives a pod a claim of its own from a template.
func DevicesFrom(template string) Option {
	return PodSpec(func(s *corev1.PodSpec) {
		s.ResourceClaims = append(s.ResourceClaims, corev1.PodResourceClaim{Name: "gpu-" + strconv.Itoa(len(s.ResourceClaims)), ResourceClaimTemplateName: &template})
	})
}

// DevicesOf has a pod use a claim that exists.
func DevicesOf(claim string) Option {
	return PodSpec(func(s *corev1.PodSpec) {
		s.ResourceClaims = append(s.ResourceClaims, corev1.PodResourceClaim{Name: "gpu-" + strconv.Itoa(len(s.ResourceClaims)), ResourceClaimName: &claim})
	})
}
