package rules_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestPoolResource(t *testing.T) {
	Check(t, []Case{{
		Name: "DaemonSets leave too little of the largest machine",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), DaemonSet("logs", "shipper", Request("cpu", "600m")),
				DaemonSet("logs", "elsewhere", Request("cpu", "2"), NodeSelector("team", "other")))
			s.NodePool("general", Requires(InstanceCPU, "Lt", "9"))
			s.Web(Request("cpu", "7500m"))
		},
		Cause: event.CauseResource, First: "Allow larger machines in the pool general, or add a pool of them",
		Workarounds: []string{"Lower the cpu request from 7500m to 4"},
		Says:        []string{"7500m cpu beside the DaemonSets' 600m", "(8 cpu)"},
	}, {
		Name: "only Karpenter knows that no machine is that large",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.Web(Request("cpu", "40"))
			s.Says("eks-auto-mode/compute", cluster.ReasonFailedScheduling, "no instance type has enough resources", 0)
		},
		Cause: event.CauseResource, Says: []string{"Karpenter finds no machine that large", `"name":"Karpenter"`},
	}, {
		Name: "a unit is corrected in a cluster without nodes",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.Web(Request("cpu", "500"))
			s.KarpenterRefuses("no instance type has enough resources")
		},
		Cause: event.CauseResource, Verified: []string{"Correct the cpu request from 500 to 500m"},
	}, {
		Name: "the only type that a pool lists has been seen to be too small",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", Requires(corev1.LabelInstanceTypeStable, "In", "m6i.xlarge")), "", Allocatable("memory", "3Gi"))
			s.Web(Request("memory", "4Gi"))
		},
		Cause: event.CauseResource, Workarounds: []string{"Lower the memory request from 4Gi to 3Gi"},
	}, {
		Name: "a remembered group that may be gone does not outrank the nodes at home",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", InPool("general-v2")))
			s.Occupy("worker-1", "cpu", "4")
			s.Remember("general-v1", 20*24*time.Hour)
			s.Web(Request("cpu", "1"))
			s.Says("cluster-autoscaler", cluster.ReasonNotTriggerScaleUp, "pod didn't trigger scale-up: 1 max node group size reached", 0)
		},
		Cause: event.CauseResource, First: "Add 1 node to the pool general-v2",
	}, {
		Name: "no pool has the device",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires("karpenter.k8s.aws/instance-category", "In", "c", "m", "r"))
			s.Web(Request("nvidia.com/gpu", "1"))
		},
		Cause: event.CauseResource, First: "Add a pool with nvidia.com/gpu",
	}, {
		Name: "a DaemonSet has the host port on every new node",
		Build: func(s *Scenario) {
			s.Add(DaemonSet("monitoring", "node-exporter", HostPort(9100)))
			s.NodePool("general")
			s.Web(HostPort(9100))
		},
		Cause: event.CauseHostPort, Says: []string{"monitoring/node-exporter"},
	}, {
		Name: "no autoscaler adds a node for a DaemonSet",
		Build: func(s *Scenario) {
			node := s.PoolNode(s.NodePool("general"), "3900m")
			set := DaemonSet("shop", "web", Request("cpu", "500m"))
			s.Add(set)
			s.AddPods(set, set.Spec.Template, "web", []string{Unschedulable}, AffinityIn("metadata.name", node.Name))
		},
		Cause: event.CauseResource, First: "Free 400m cpu on ip-10-0-0-1", Never: []string{"newNode", "autoscaler"},
	}})
}
