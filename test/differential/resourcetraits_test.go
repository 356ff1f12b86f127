package differential

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

func newPort(g generator) corev1.ContainerPort {
	port := seeded.Pick[int32](g, 80, 80, 80, 53)
	return corev1.ContainerPort{
		ContainerPort: port, HostPort: port, HostIP: seeded.Pick(g, "", "", "0.0.0.0", "192.0.2.1", "192.0.2.2"),
		Protocol: seeded.Pick(g, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP),
	}
}

func (p *podBuilder) hostPort() {
	port := newPort(p.generator)
	if p.pod.Spec.HostNetwork = p.Chance(20); p.pod.Spec.HostNetwork {
		port.HostPort = 0
	}
	p.pod.Spec.Containers[0].Ports = []corev1.ContainerPort{port}
}

func (p *podBuilder) cpu() {
	set := seeded.Pick(p.generator, objects.Request, objects.Request, objects.Request, objects.Limit)
	p.pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{}
	set("cpu", seeded.Pick(p.generator, "750m", "1", "1500m", "1750m", "2", "2500m", "3", "3750m", "5"))(p.pod)
}

func (p *podBuilder) memory() {
	objects.Request("memory", seeded.Pick(p.generator, "2Gi", "3Gi", "4Gi", "6Gi", "7G", "9Gi"))(p.pod)
	if p.Chance(30) {
		objects.Request("ephemeral-storage", seeded.Pick(p.generator, "6Gi", "10Gi", "15Gi", "25Gi"))(p.pod)
	}
}

func (p *podBuilder) extendedResource() {
	if p.Chance(70) {
		objects.Limit(gpu, seeded.Pick(p.generator, "1", "1", "2"))(p.pod)
		return
	}
	objects.Request("memory", "256Mi")(p.pod)
	objects.Limit("hugepages-2Mi", seeded.Pick(p.generator, "32Mi", "128Mi"))(p.pod)
}

func addInitContainer(g generator, spec *corev1.PodSpec) {
	c := corev1.Container{Name: "init-" + strconv.Itoa(len(spec.InitContainers)), Image: "example.com/init:1"}
	c.Resources.Requests = amounts(corev1.ResourceCPU, seeded.Pick(g, "250m", "500m", "1", "2", "3"))
	if g.since(sidecarsSince, 50) {
		c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	}
	if g.Chance(15) && !spec.HostNetwork {
		c.Ports = []corev1.ContainerPort{newPort(g)}
	}
	spec.InitContainers = append(spec.InitContainers, c)
}

func (p *podBuilder) moreContainers() {
	spec := &p.pod.Spec
	for range p.Between(1, 3) {
		addInitContainer(p.generator, spec)
	}
	if p.Chance(50) {
		spec.Containers = append(spec.Containers, corev1.Container{
			Name: "proxy-" + strconv.Itoa(len(spec.Containers)), Image: "example.com/proxy:1",
			Resources: corev1.ResourceRequirements{Requests: amounts(corev1.ResourceCPU, seeded.Pick(p.generator, "250m", "1"))},
		})
	}
}

func (p *podBuilder) overhead() {
	p.cpu()
	p.pod.Spec.RuntimeClassName = new(sandbox)
}

// podLevel comes after all other traits, as the pod may not ask for less than its containers.
func (p *podBuilder) podLevel() {
	total := resourcehelper.PodRequests(p.pod, resourcehelper.PodResourcesOptions{})[corev1.ResourceCPU]
	total.Add(*p.pod.Spec.Containers[0].Resources.Limits.Cpu())
	total.Add(resource.MustParse(seeded.Pick(p.generator, "500m", "1500m", "3")))
	list := corev1.ResourceList{corev1.ResourceCPU: total}
	p.pod.Spec.Resources = seeded.Pick(p.generator, &corev1.ResourceRequirements{Requests: list},
		&corev1.ResourceRequirements{Limits: list})
}

func (p *podBuilder) mount(claims ...string) {
	// A case with a quota has its own namespace, and cannot mount the shared claims.
	if p.pod.Namespace != caseNamespace {
		return
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(p.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim }) {
			objects.Mount(claim)(p.pod)
		}
	}
}

func (p *podBuilder) brokenClaim() {
	for range seeded.Pick(p.generator, 1, 1, 2) {
		p.mount(seeded.Pick(p.generator, missingClaim, unboundClaim, lostClaim, deletingClaim))
	}
}

func (p *podBuilder) affineClaim()   { p.mount(seeded.Pick(p.generator, affineClaims...)) }
func (p *podBuilder) labelledClaim() { p.mount(seeded.Pick(p.generator, labelledClaims...)) }
func (p *podBuilder) manyClaims()    { p.mount(plainClaims[:p.Between(1, 3)]...) }

func (p *podBuilder) exclusiveClaim() {
	if p.minor >= exclusiveSince {
		p.mount(exclusiveClaim)
	}
}

func (p *podBuilder) waitingClaim() {
	for range seeded.Pick(p.generator, 1, 1, 2) {
		claim := objects.Claim(p.pod.Namespace, p.pod.Name+"-"+strconv.Itoa(len(p.supporting)), localClass)
		claim.Spec.Resources.Requests = amounts(corev1.ResourceStorage, seeded.Pick(p.generator, "1Gi", "2Gi"))
		p.supporting = append(p.supporting, claim)
		objects.Mount(claim.Name)(p.pod)
	}
	p.localVolumes(p.Between(0, 3))
}

func (p *podBuilder) localVolumes(count int) {
	for range count {
		reach := objects.ReachableFrom(corev1.LabelHostname, seeded.Pick(p.generator, p.nodes...).Name)
		if p.Chance(30) {
			reach = objects.ReachableFrom(corev1.LabelTopologyZone, seeded.Pick(p.generator, zones...))
		}
		volume := objects.Volume(p.pod.Name+"-"+strconv.Itoa(len(p.supporting)), localClass, reach)
		volume.Spec.Capacity = amounts(corev1.ResourceStorage, seeded.Pick(p.generator, "1Gi", "2Gi", "4Gi"))
		if p.Chance(10) {
			volume.Spec.AccessModes[0] = corev1.ReadOnlyMany
		}
		p.supporting = append(p.supporting, volume)
	}
}
