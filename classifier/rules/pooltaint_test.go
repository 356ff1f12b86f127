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

func TestPoolTaint(t *testing.T) {
	const batch = "workload=batch:NoSchedule"
	Check(t, []Case{{
		Name: "a pool at zero has the matching taint",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			s.NodePool("batch", PoolLabel("workload", "batch"), PoolTaint(batch))
			s.Web(Request("cpu", "500m"), NodeSelector("workload", "batch"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate " + batch},
		Says:  []string{"the pool batch would start a node, but the pod does not tolerate its taint " + batch, `"pools":["batch"]`},
		Never: []string{"kubectl label", "~"},
	}, {
		Name: "a cluster has no nodes and one tainted pool",
		Build: func(s *Scenario) {
			s.NodePool("services", PoolTaint("tier=services:NoSchedule"))
			s.Web(Request("cpu", "500m"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate tier=services:NoSchedule"}, Never: []string{"no-nodes"},
	}, {
		Name: "a pod larger than any machine that a pool has had gets no verified toleration",
		Build: func(s *Scenario) {
			s.NodePool("batch", PoolTaint(batch))
			s.Web(Request("cpu", "6"))
		},
		Cause: event.CauseTaint, First: "Tolerate " + batch, Says: []string{"No machine that holds 6 cpu has been seen in the pool batch"},
	}, {
		Name: "a machine that a pool has had verifies a large pod",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("batch", PoolTaint(batch)), "3")
			s.Web(Request("cpu", "3"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate " + batch}, Never: []string{"kubectl taint"},
	}, {
		Name: "a GPU pod belongs in the GPU pool at zero",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", Requires(InstanceFamily, "In", "m6i")), "500m")
			s.NodePool("accelerated", Requires(InstanceFamily, "In", "g5"), PoolTaint("nvidia.com/gpu=true:NoSchedule"))
			s.Web(Request("nvidia.com/gpu", "1"))
		},
		Cause: event.CauseTaint, First: "Tolerate nvidia.com/gpu=true:NoSchedule",
	}, {
		Name: "no pod is sent to a GPU pool or a system pool that it does not ask for",
		Build: func(s *Scenario) {
			s.NodePool("accelerated", Requires(InstanceFamily, "In", "g5"), PoolTaint("dedicated=ml:NoSchedule"))
			s.NodePool("system", PoolTaint("CriticalAddonsOnly:NoSchedule"))
			s.Web()
		},
		Cause: event.CauseTaint, First: "Add a pool that the pod can use", Never: []string{"tolerations"},
	}, {
		Name: "a near miss shows which pool is meant",
		Build: func(s *Scenario) {
			s.Add(Node("db-1", Taint(DatabaseTaint)))
			s.NodePool("batch", PoolTaint(batch))
			s.NodePool("web", PoolTaint("tier=frontend:NoSchedule"))
			s.Web(Toleration("workload=batch:NoExecute"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate " + batch},
	}, {
		Name: "a start-up taint is listed as a lasting one",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), DaemonSet("kube-system", "efs-csi-node", Toleration("efs.csi.aws.com/agent-not-ready:NoExecute")))
			s.Occupy("worker-1", "cpu", "3800m")
			s.NodePool("general", PoolTaint("efs.csi.aws.com/agent-not-ready:NoExecute"))
			s.Web(Request("cpu", "1"))
		},
		Cause:    event.CauseTaint,
		Verified: []string{"Move efs.csi.aws.com/agent-not-ready:NoExecute to the startupTaints of the pool general"}, Never: []string{"tolerations"},
	}, {
		Name: "a toleration is not verified while no agent could run in the pool",
		Build: func(s *Scenario) {
			s.Add(DaemonSet("kube-system", "secrets-agent"))
			s.NodePool("batch", PoolTaint(batch), StartupTaint("example.com/secrets-pending:NoSchedule"))
			s.Web()
		},
		Cause: event.CauseTaint, First: "Tolerate " + batch, Says: []string{"secrets-agent"},
	}, {
		Name: "a pod that keeps off Karpenter's nodes is judged by the others",
		Build: func(s *Scenario) {
			s.Add(Node("db-1", Taint(DatabaseTaint)))
			s.NodePool("general")
			s.Web(Affinity(cluster.LabelNodePool, corev1.NodeSelectorOpDoesNotExist))
		},
		Cause: event.CauseTaint, Verified: []string{TolerateDatabase},
	}, {
		Name: "a node group at zero is judged from memory",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", InPool("general")))
			s.Remember("batch", 72*time.Hour, Label("workload", "batch"), Taint(batch))
			s.NodeGroups(cluster.NodeGroup{Name: "eks-batch-0ac5b6e4-1d2f-3a4b-5c6d-7e8f9a0b1c2d", MaxSize: 5})
			s.Web(Request("cpu", "3"), NodeSelector("workload", "batch"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate " + batch}, Says: []string{"from memory", "2026-02-27"},
	}, {
		Name: "a remembered node group that no longer exists is not offered",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", InPool("general")))
			s.Remember("batch", 72*time.Hour, Label("workload", "batch"), Taint(batch))
			s.NodeGroups(cluster.NodeGroup{Name: "general", Target: 1, Registered: 1, MaxSize: 5})
			s.Web(NodeSelector("workload", "batch"))
		},
		Cause: event.CauseSelector, Never: []string{"tolerations", "from memory"},
	}})
}
