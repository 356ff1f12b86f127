package scaleup

import (
	"testing"

	"github.com/unpend/unpend/classifier/cluster"
)

func TestAGroupIsTiedToItsPoolByName(t *testing.T) {
	models := map[string][]model{}
	for pool, node := range map[string]string{
		"batch": "ip-10-0-0-1", "batch-spot": "ip-10-0-0-2", "user": "aks-user-12345678-vmss000000",
		"a-long-pool-name": "gke-production-clus-a-long-pool-n-1a2b3c4d-x7k2",
	} {
		models[pool] = []model{{node: &cluster.Node{Name: node}}}
	}
	const gke = "https://www.googleapis.com/compute/v1/projects/p/zones/europe-west1-b/instanceGroups/"
	for group, want := range map[string][2]string{
		"batch": {"batch"},
		"eks-batch-spot-0ac5b6e4-1d2f-3a4b-5c6d-7e8f9a0b1c2d":  {"batch-spot"},
		"eksctl-prod-nodegroup-batch-NodeGroup-1A2B3C4D5E6F":   {"batch"},
		"aks-user-12345678-vmss":                               {"user"},
		"MachineDeployment/default/batch":                      {"batch"},
		"batch.prod.example.com":                               {"batch"},
		"batch-spot-20260105":                                  {"batch-spot"},
		gke + "gke-prod-batch-spot-9f8e7d6c-grp":               {"batch-spot", "europe-west1-b"},
		gke + "gke-production-clus-a-long-pool-n-1a2b3c4d-grp": {"a-long-pool-name", "europe-west1-b"},
		"something-else":                                       {},
	} {
		if got := tieOf(group, models); [2]string{got.pool, got.zone} != want {
			t.Errorf("%s is taken for %q in %q, want %q", group, got.pool, got.zone, want)
		}
	}
}

func TestAGroupWhoseNameMerelyBeginsWithAPoolsIsNotTakenForIt(t *testing.T) {
	models := map[string][]model{"batch": {{node: &cluster.Node{}}}}
	for _, sibling := range []string{"batch", "batch-20260105"} {
		ties := tieGroups([]cluster.NodeGroup{{Name: sibling, Registered: 2}, {Name: "batch-gpu"}}, models)
		if ties[0].pool != "batch" || ties[1].pool != "" {
			t.Errorf("beside %s the ties are %+v", sibling, ties)
		}
	}
}
