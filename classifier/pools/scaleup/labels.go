package scaleup

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// The API groups of node classes, which are also the domains of their providers' labels.
const (
	providerAWS      = "karpenter.k8s.aws"
	providerAutoMode = "eks.amazonaws.com"
	providerAzure    = "karpenter.azure.com"
	providerKWOK     = "karpenter.kwok.sh"
)

// The capacity types.
const (
	OnDemand = "on-demand"
	spot     = "spot"
	reserved = "reserved"
)

// canonical gives the key that an older or a disk driver's key stands for.
func (p *Pool) canonical(key string) string {
	switch key {
	case "beta.kubernetes.io/os":
		return corev1.LabelOSStable
	case "beta.kubernetes.io/arch":
		return corev1.LabelArchStable
	case corev1.LabelInstanceType:
		return corev1.LabelInstanceTypeStable
	case corev1.LabelFailureDomainBetaRegion:
		return corev1.LabelTopologyRegion
	case corev1.LabelFailureDomainBetaZone:
		return corev1.LabelTopologyZone
	}
	// The kwok provider has no disks.
	if fit.IsZoneLabel(key) && p.Class.Group != providerKWOK && (strings.Contains(key, ".csi.") || key == "topology.gke.io/zone") {
		return corev1.LabelTopologyZone
	}
	return key
}

// onEveryMachine reports whether Karpenter gives every node a canonical label, whatever the provider.
func onEveryMachine(key string) bool {
	switch key {
	case corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable, corev1.LabelArchStable,
		corev1.LabelOSStable, cluster.LabelCapacityType:
		return true
	default:
		return false
	}
}

// WellKnown reports whether the cloud's catalogue gives a label its values, so that a pool need not declare it.
// Providers compile their lists in, so those are recognised by their names.
func (p *Pool) WellKnown(key string) bool {
	if p.Model != nil {
		return false
	}
	key = p.canonical(key)
	domain, name, _ := strings.Cut(key, "/")
	switch {
	case onEveryMachine(key), key == corev1.LabelWindowsBuild:
		return true
	case domain == p.Class.Group && (strings.HasPrefix(name, "instance-") || strings.HasPrefix(name, "sku-") ||
		strings.HasPrefix(name, "capacity-reservation")):
		return true
	case p.Class.Group == providerAzure:
		return domain == "kubernetes.azure.com" && name != "agentpool"
	default:
		return key == "topology.k8s.aws/zone-id" && (p.Class.Group == providerAWS || p.Class.Group == providerAutoMode)
	}
}

// describesOffering reports whether a well-known label says where and how a machine is bought, and not what it is like.
func describesOffering(key string) bool {
	return key == corev1.LabelTopologyZone || key == corev1.LabelTopologyRegion || key == cluster.LabelCapacityType ||
		strings.HasSuffix(key, "/zone-id")
}

// namesModels reports whether a label's values are instance types, or families of them.
func namesModels(key string) bool {
	_, name, _ := strings.Cut(key, "/")
	switch name {
	case "instance-type", "instance-family", "instance-category", "sku-name", "sku-family", "sku-series":
		return true
	default:
		return false
	}
}

// acceleratorModel matches the types, families and categories that have GPUs or the like on AWS, Azure and Google Cloud.
var acceleratorModel = regexp.MustCompile(`(?i)^(?:(?:g|p|inf|trn|dl|vt|n)$|(?:gr?|p|inf|trn|dl|vt)\d|a[2-4](?:-|$)|(?:standard_)?n[cdgv])|gpu`)
