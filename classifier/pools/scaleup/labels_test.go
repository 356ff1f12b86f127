package scaleup

import (
	"testing"

	"github.com/unpend/unpend/classifier/cluster"
)

func TestEachProviderHasItsOwnWellKnownLabels(t *testing.T) {
	for _, c := range []struct {
		provider, key string
		want          bool
	}{
		{providerAWS, "karpenter.k8s.aws/instance-cpu", true},
		{providerAWS, "topology.ebs.csi.aws.com/zone", true},
		{providerAWS, "eks.amazonaws.com/instance-cpu", false},
		{providerAWS, "eks.amazonaws.com/nodegroup", false},
		{providerAutoMode, "eks.amazonaws.com/instance-cpu", true},
		{providerAutoMode, "karpenter.k8s.aws/instance-cpu", false},
		{providerAzure, "karpenter.azure.com/sku-family", true},
		{providerAzure, "kubernetes.azure.com/agentpool", false},
		{providerKWOK, "beta.kubernetes.io/arch", true},
		{providerKWOK, "topology.ebs.csi.aws.com/zone", false},
	} {
		pool := &Pool{NodePool: &cluster.NodePool{}}
		if pool.Class.Group = c.provider; pool.WellKnown(c.key) != c.want {
			t.Errorf("%s is well known to %s: want %t", c.key, c.provider, c.want)
		}
	}
}

func TestNamesOfInstanceTypes(t *testing.T) {
	for name, want := range map[string]shape{
		"c6i.large": {2, 4 * gi}, "xlarge": {4, 16 * gi}, "r7g.12xlarge": {48, 384 * gi}, "t3.micro": {2, gi}, "m7g.medium": {1, 4 * gi},
		"Standard_D8s_v5": {8, 32 * gi}, "m5.metal": {},
	} {
		if got, known := shapeByName(name); got != want || known != (want != shape{}) {
			t.Errorf("%s is %+v (known: %t), want %+v", name, got, known, want)
		}
	}
	for name, want := range map[string]bool{"g5": true, "p": true, "inf2.xlarge": true, "Standard_NC6s_v3": true, "m6g": false, "c": false, "i4i": false, "D": false} {
		if acceleratorModel.MatchString(name) != want {
			t.Errorf("%s has accelerators: want %t", name, want)
		}
	}
}
