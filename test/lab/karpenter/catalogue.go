package karpenter

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// GPU is the device that the family gpu has.
const GPU corev1.ResourceName = "nvidia.com/gpu"

// Every instance type is on offer in each of these.
var (
	Zones         = []string{"zone-a", "zone-b", "zone-c"}
	CapacityTypes = []string{"on-demand", "spot"}
)

// InstanceType is a machine that the cloud has. kwok keeps 100m and 10Mi of each from the pods.
type InstanceType struct {
	Name, Family, Arch  string
	CPU, MemoryGi, GPUs int64
	price               int64
}

// Catalogue lists the instance types, which every pool shares.
var Catalogue = newCatalogue()

func newCatalogue() (all []InstanceType) {
	families := []struct {
		name, arch                string
		memoryPerCPU, pricePerCPU int64
		smallest, gpusPerFourCPUs int64
	}{
		{"gp", "amd64", 4, 10, 2, 0}, {"arm", "arm64", 4, 8, 2, 0}, {"mem", "amd64", 8, 13, 2, 0}, {"gpu", "amd64", 4, 50, 4, 1},
	}
	for _, f := range families {
		for i, size := range []string{"large", "xlarge", "2xlarge", "4xlarge"} {
			if cpu := int64(2) << i; cpu >= f.smallest {
				all = append(all, InstanceType{
					Name: f.name + "." + size, Family: f.name, Arch: f.arch,
					CPU: cpu, MemoryGi: cpu * f.memoryPerCPU, GPUs: cpu / 4 * f.gpusPerFourCPUs, price: cpu * f.pricePerCPU,
				})
			}
		}
	}
	return all
}

// TypeOf gives the instance type that a node's or a launched claim's labels name.
func TypeOf(labels map[string]string) (InstanceType, bool) {
	at := slices.IndexFunc(Catalogue, func(t InstanceType) bool { return t.Name == labels[corev1.LabelInstanceTypeStable] })
	if at < 0 {
		return InstanceType{}, false
	}
	return Catalogue[at], true
}

// Labels gives the well-known labels of such a machine.
func (t InstanceType) Labels(zone, capacityType string) map[string]string {
	return map[string]string{
		corev1.LabelInstanceTypeStable: t.Name, corev1.LabelArchStable: t.Arch, corev1.LabelOSStable: "linux",
		corev1.LabelTopologyZone: zone, LabelCapacityType: capacityType, LabelFamily: t.Family,
		LabelCPU: strconv.FormatInt(t.CPU, 10),
	}
}

func (t InstanceType) capacity() corev1.ResourceList {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewQuantity(t.CPU, resource.DecimalSI),
		corev1.ResourceMemory:           *resource.NewQuantity(t.MemoryGi<<30, resource.BinarySI),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		corev1.ResourcePods:             resource.MustParse("110"),
	}
	if t.GPUs > 0 {
		capacity[GPU] = *resource.NewQuantity(t.GPUs, resource.DecimalSI)
	}
	return capacity
}

// writeCatalogue writes the file that kwok reads. It launches the cheapest offering that a claim allows.
func writeCatalogue(path string) error {
	type offering struct {
		Price        int64
		Requirements []Requirement
	}
	type entry struct {
		Name             string              `json:"name"`
		Architecture     string              `json:"architecture"`
		OperatingSystems []corev1.OSName     `json:"operatingSystems"`
		Resources        corev1.ResourceList `json:"resources"`
		Offerings        []offering          `json:"offerings"`
	}
	factors := map[string]int64{"on-demand": 5, "spot": 2}
	var entries []entry
	for _, t := range Catalogue {
		e := entry{Name: t.Name, Architecture: t.Arch, OperatingSystems: []corev1.OSName{corev1.Linux}, Resources: t.capacity()}
		for _, zone := range Zones {
			for _, capacityType := range CapacityTypes {
				e.Offerings = append(e.Offerings, offering{t.price * factors[capacityType], []Requirement{
					Require(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, zone),
					Require(LabelCapacityType, corev1.NodeSelectorOpIn, capacityType),
				}})
			}
		}
		entries = append(entries, e)
	}
	text, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
