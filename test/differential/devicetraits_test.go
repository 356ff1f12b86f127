package differential

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

const deviceModel = "H100"

// claimsDevices gives some nodes devices, and the pod a claim or a template for them.
func (p *podBuilder) claimsDevices() {
	if p.minor < draSince || len(p.pod.Spec.ResourceClaims) > 0 {
		return
	}
	name := func() string { return p.pod.Name + "-" + strconv.Itoa(len(p.supporting)) }
	for _, node := range p.nodes {
		if p.Chance(65) {
			numa := seeded.Pick(p.generator, []int64{0}, []int64{0, 1}, []int64{0, 0}, []int64{0, 1, 1})
			p.supporting = append(p.supporting, objects.Slice(name(), node.Name, seeded.Pick(p.generator, deviceModel, deviceModel, "L4"), numa...))
		}
	}
	wants := objects.Wants{
		Count: seeded.Pick[int64](p.generator, 1, 1, 1, 2, 3), All: p.Chance(10), Same: seeded.Pick(p.generator, "", "", "numa"),
		Where: seeded.Pick(p.generator, "", "", `model == "`+deviceModel+`"`, `model == "`+strings.ToLower(deviceModel)+`"`, "numa > 0"),
	}
	if p.Chance(8) {
		wants.Class = "gpu.exampel.com"
	}
	source := name() + "-devices"
	if p.Chance(20) {
		p.supporting = append(p.supporting, objects.ResourceClaim(p.pod.Namespace, source, wants))
		objects.DevicesOf(source)(p.pod)
		return
	}
	p.supporting = append(p.supporting, objects.ClaimTemplate(p.pod.Namespace, source, wants))
	objects.DevicesFrom(source)(p.pod)
}

// equippedNodes names the nodes with a device that the case's claim selects. It is nil for a pod without one.
func equippedNodes(s *scenario, spec *corev1.PodSpec) (nodes map[string]bool) {
	if len(spec.ResourceClaims) == 0 {
		return nil
	}
	var selectors []resourcev1.DeviceSelector
	for _, object := range s.supporting {
		switch o := object.(type) {
		case *resourcev1.ResourceClaim:
			selectors = o.Spec.Devices.Requests[0].Exactly.Selectors
		case *resourcev1.ResourceClaimTemplate:
			selectors = o.Spec.Spec.Devices.Requests[0].Exactly.Selectors
		}
	}
	// A misspelt model counts as the one that was meant.
	selects := func(d resourcev1.Device) bool {
		switch {
		case selectors == nil:
			return true
		case strings.Contains(selectors[0].CEL.Expression, "numa"):
			return *d.Attributes["numa"].IntValue > 0
		default:
			return *d.Attributes["model"].StringValue == deviceModel
		}
	}
	nodes = map[string]bool{}
	for _, object := range s.supporting {
		if slice, isSlice := object.(*resourcev1.ResourceSlice); isSlice {
			nodes[*slice.Spec.NodeName] = slices.ContainsFunc(slice.Spec.Devices, selects)
		}
	}
	return nodes
}

// devicesFor gives a new node the slices of its model.
func devicesFor(s *scenario, like, node string) (copies []objects.Object) {
	for _, object := range s.supporting {
		if slice, isSlice := object.(*resourcev1.ResourceSlice); isSlice && *slice.Spec.NodeName == like {
			slice = slice.DeepCopy()
			slice.Name, slice.Spec.Pool.Name, slice.Spec.NodeName = node, node, &node
			copies = append(copies, slice)
		}
	}
	return copies
}

// abortedOnDevices is for a message that has no counts, as an error on one node ends the attempt.
func abortedOnDevices(pod *corev1.Pod) bool {
	return strings.HasPrefix(schedulerMessage(pod), `running "DynamicResources" filter plugin`)
}
