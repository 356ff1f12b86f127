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

func TestPoolUnhealthy(t *testing.T) {
	Check(t, []Case{{
		Name: "a node class is not ready",
		Build: func(s *Scenario) {
			s.Add(Node("system-1", Taint("CriticalAddonsOnly=true:NoSchedule")))
			s.NodePool("general", Failing(cluster.ConditionNodeClassReady, "UnhealthyDependents", "SubnetsReady=False"))
			s.Web()
		},
		Cause: event.CausePoolUnhealthy, First: "Repair the EC2NodeClass default", Says: []string{"SubnetsReady=False"},
	}, {
		Name: "a node class is missing",
		Build: func(s *Scenario) {
			s.NodePool("general", Failing(cluster.ConditionNodeClassReady, "NodeClassNotFound", "NodeClass not found on cluster"))
			s.Web()
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"its EC2NodeClass default does not exist"},
	}, {
		Name: "a pool whose machines never join keeps the next pool from its turn",
		Build: func(s *Scenario) {
			s.NodePool("fallback")
			s.NodePool("general", Weight(10), Failing(cluster.ConditionRegistrationHealthy, "RegistrationFailed", "Failed to register node"))
			s.Web()
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"the machines of the pool general launch, but do not register"},
	}, {
		Name: "a new claim of a pool whose machines never join is not awaited",
		Build: func(s *Scenario) {
			s.Launch(s.NodePool("general", Failing(cluster.ConditionRegistrationHealthy, "RegistrationFailed", "Failed to register node")), 10*time.Second)
			s.Web()
			s.Says("karpenter", cluster.ReasonNominated, "Pod should schedule on: nodeclaim/general-00000", 10*time.Second)
		},
		Cause: event.CausePoolUnhealthy, Says: []string{`"nodeComing":false`},
	}, {
		Name: "a machine is overdue",
		Build: func(s *Scenario) {
			s.Launch(s.NodePool("general"), 0)
			s.Web()
			s.At(10 * time.Minute)
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"has been starting since 2026-03-02 09:00 UTC"},
	}, {
		Name: "one claim that cannot launch stalls every pool",
		Build: func(s *Scenario) {
			s.NodePool("general")
			claim := s.Launch(s.NodePool("ledger", PoolTaint("dedicated=ledger:NoSchedule")), 0)
			claim.Launched, claim.Conditions = false, cluster.Conditions{{
				Type: cluster.ConditionLaunched, Status: corev1.ConditionUnknown, Reason: "VCPULimitExceeded", Message: "You have requested more vCPU capacity than your limit",
			}}
			s.Web()
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"pool-unhealthy/ledger", "starts none in any pool: VCPULimitExceeded"},
	}, {
		Name: "a nomination does not hide a claim that cannot launch",
		Build: func(s *Scenario) {
			general := s.NodePool("general")
			node, claim := s.PoolNode(general, "4"), s.Launch(general, 0)
			claim.Launched, claim.Conditions = false, cluster.Conditions{{Type: cluster.ConditionLaunched, Reason: "Unauthorized"}}
			s.Web(Request("cpu", "1"))
			s.Says("karpenter", cluster.ReasonNominated, "Pod should schedule on: node/"+node.Name, 0)
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"does not launch: Unauthorized"},
	}, {
		Name: "the cloud has no machines",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.View.Put(&cluster.Event{
				Namespace: "default", Name: "e", Target: cluster.Key{Kind: cluster.KindNodeClaim, Name: "general-x7k2p"}, Last: Stamp(30 * time.Second),
				Reason: cluster.ReasonInsufficientCapacity, Message: "NodeClaim general-x7k2p event: InsufficientInstanceCapacity in zone-a",
			})
			s.Web()
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"the cloud has no machines for the pool general: InsufficientInstanceCapacity in zone-a"},
	}, {
		Name: "Karpenter does nothing",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general"), "3900m")
			s.Web(Request("cpu", "1"))
		},
		Cause: event.CausePoolUnhealthy, First: "Check that Karpenter is running, and read its log",
	}, {
		Name: "a node group is in back-off",
		Build: func(s *Scenario) {
			s.Add(Node("aks-user-12345678-vmss000000", Label("kubernetes.azure.com/agentpool", "user")))
			s.Occupy("aks-user-12345678-vmss000000", "cpu", "3900m")
			s.NodeGroups(cluster.NodeGroup{Name: "aks-user-12345678-vmss", Target: 1, Registered: 1, MaxSize: 5, ScaleUp: cluster.ScaleUpBackoff, Error: "OutOfResource: quota"})
			s.Web(Request("cpu", "1"))
			s.Says("cluster-autoscaler", cluster.ReasonTriggeredScaleUp, "pod triggered scale-up: [{aks-user-12345678-vmss 1->2 (max: 5)}]", 0)
		},
		Cause: event.CausePoolUnhealthy, Says: []string{"OutOfResource: quota", `"nodeComing":false`},
	}})
}
