package differential

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/unpend/unpend/test/objects"
)

func newPort(d dice) corev1.ContainerPort {
	port := pick[int32](d, 80, 80, 80, 53)
	return corev1.ContainerPort{
		ContainerPort: port, HostPort: port, HostIP: pick(d, "", "", "0.0.0.0", "192.0.2.1", "192.0.2.2"),
		Protocol: pick(d, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolTCP, corev1.ProtocolUDP),
	}
}

func (p *draft) hostPort() {
	port := newPort(p.dice)
	if p.pod.Spec.HostNetwork = p.chance(20); p.pod.Spec.HostNetwork {
		port.HostPort = 0
	}
	p.pod.Spec.Containers[0].Ports = []corev1.ContainerPort{port}
}

func (p *draft) cpu() {
	set := pick(p.dice, objects.Request, objects.Request, objects.Request, objects.Limit)
	p.pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{}
	set("cpu", pick(p.dice, "750m", "1", "1500m", "1750m", "2", "2500m", "3", "3750m", "5"))(p.pod)
}

func (p *draft) memory() {
	objects.Request("memory", pick(p.dice, "2Gi", "3Gi", "4Gi", "6Gi", "7G", "9Gi"))(p.pod)
	if p.chance(30) {
		objects.Request("ephemeral-storage", pick(p.dice, "6Gi", "10Gi", "15Gi", "25Gi"))(p.pod)
	}
}

func (p *draft) extendedResource() {
	if p.chance(70) {
		objects.Limit(gpu, pick(p.dice, "1", "1", "2"))(p.pod)
		return
	}
	objects.Request("memory", "256Mi")(p.pod)
	objects.Limit("hugepages-2Mi", pick(p.dice, "32Mi", "128Mi"))(p.pod)
}

func addInitContainer(d dice, spec *corev1.PodSpec) {
	c := corev1.Container{Name: "init-" + strconv.Itoa(len(spec.InitContainers)), Image: "example.com/init:1"}
	c.Resources.Requests = amounts(corev1.ResourceCPU, pick(d, "250m", "500m", "1", "2", "3"))
	if d.since(29, 50) {
		c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	}
	if d.chance(15) && !spec.HostNetwork {
		c.Ports = []corev1.ContainerPort{newPort(d)}
	}
	spec.InitContainers = append(spec.InitContainers, c)
}

func (p *draft) moreContainers() {
	spec := &p.pod.Spec
	for range p.between(1, 3) {
		addInitContainer(p.dice, spec)
	}
	if p.chance(50) {
		spec.Containers = append(spec.Containers, corev1.Container{
			Name: "proxy-" + strconv.Itoa(len(spec.Containers)), Image: "example.com/proxy:1",
			Resources: corev1.ResourceRequirements{Requests: amounts(corev1.ResourceCPU, pick(p.dice, "250m", "1"))},
		})
	}
}

func (p *draft) overhead() {
	p.cpu()
	p.pod.Spec.RuntimeClassName = new(sandbox)
}

// podLevel comes after all other traits, as the pod may not ask for less than its containers.
func (p *draft) podLevel() {
	total := resourcehelper.PodRequests(p.pod, resourcehelper.PodResourcesOptions{})[corev1.ResourceCPU]
	total.Add(*p.pod.Spec.Containers[0].Resources.Limits.Cpu())
	total.Add(resource.MustParse(pick(p.dice, "500m", "1500m", "3")))
	list := corev1.ResourceList{corev1.ResourceCPU: total}
	p.pod.Spec.Resources = pick(p.dice, &corev1.ResourceRequirements{Requests: list}, &corev1.ResourceRequirements{Limits: list})
}

func (p *draft) mount(claims ...string) {
	// The shared claims are out of reach from a namespace that was made for a quota.
	if p.pod.Namespace != home {
		return
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(p.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim }) {
			objects.Mount(claim)(p.pod)
		}
	}
}

func (p *draft) brokenClaim() {
	for range pick(p.dice, 1, 1, 2) {
		p.mount(pick(p.dice, missingClaim, unboundClaim, lostClaim, deletingClaim))
	}
}

func (p *draft) affineClaim()   { p.mount(pick(p.dice, affineClaims...)) }
func (p *draft) labelledClaim() { p.mount(pick(p.dice, labelledClaims...)) }
func (p *draft) manyClaims()    { p.mount(plainClaims[:p.between(1, 3)]...) }

func (p *draft) exclusiveClaim() {
	if p.minor >= exclusiveSince {
		p.mount(exclusiveClaim)
	}
}

func (p *draft) waitingClaim() {
	for range pick(p.dice, 1, 1, 2) {
		claim := objects.Claim(p.pod.Namespace, p.pod.Name+"-"+strconv.Itoa(len(p.setting)), localClass)
		claim.Spec.Resources.Requests = amounts(corev1.ResourceStorage, pick(p.dice, "1Gi", "2Gi"))
		p.setting = append(p.setting, claim)
		objects.Mount(claim.Name)(p.pod)
	}
	p.localVolumes(p.between(0, 3))
}

func (p *draft) localVolumes(count int) {
	for range count {
		reach := objects.ReachableFrom(corev1.LabelHostname, pick(p.dice, p.nodes...).Name)
		if p.chance(30) {
			reach = objects.ReachableFrom(corev1.LabelTopologyZone, pick(p.dice, zones...))
		}
		volume := objects.Volume(p.pod.Name+"-"+strconv.Itoa(len(p.setting)), localClass, reach)
		volume.Spec.Capacity = amounts(corev1.ResourceStorage, pick(p.dice, "1Gi", "2Gi", "4Gi"))
		if p.chance(10) {
			volume.Spec.AccessModes[0] = corev1.ReadOnlyMany
		}
		p.setting = append(p.setting, volume)
	}
}
