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
	for name, want := range map[string]int64{"m6i.large": 2, "xlarge": 4, "c7g.12xlarge": 48, "t3.micro": 0, "Standard_D8s_v5": 8, "m5.metal": -1} {
		if got, known := cpusByName(name); known != (want >= 0) || known && got != want {
			t.Errorf("%s has %d CPUs (known: %t), want %d", name, got, known, want)
		}
	}
	for name, want := range map[string]bool{"g5": true, "p": true, "inf2.xlarge": true, "Standard_NC6s_v3": true, "m6g": false, "c": false, "i4i": false, "D": false} {
		if acceleratorModel.MatchString(name) != want {
			t.Errorf("%s has accelerators: want %t", name, want)
		}
	}
}
