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

func TestAgent(t *testing.T) {
	const startup, payments = "example.com/secrets-pending=true:NoSchedule", "team=payments:NoSchedule"
	starting := func(s *Scenario, agent ...Option) *corev1.Node {
		s.Add(DaemonSet("vault", "secrets-agent", agent...), DaemonSet("logs", "shipper", Toleration(payments)))
		pool := s.NodePool("payments", PoolTaint(payments), StartupTaint(startup))
		s.Web(Toleration(payments))
		return s.Register(pool, s.Launch(pool, 0))
	}
	Check(t, []Case{{
		Name:  "the agent does not tolerate the pool's taint",
		Build: func(s *Scenario) { starting(s, Toleration(startup)) },
		Cause: event.CauseTaint, First: "Let the DaemonSet secrets-agent tolerate " + payments, Never: []string{"patch deployment", "kubectl taint"},
	}, {
		Name: "the agent selects other nodes",
		Build: func(s *Scenario) {
			starting(s, Toleration(startup), Toleration(payments), NodeSelector("vault", "yes"))
		},
		Cause: event.CauseTaint, Says: []string{"has no pod there, as it selects vault=yes"},
	}, {
		Name:  "an agent that can run is awaited",
		Build: func(s *Scenario) { starting(s, Toleration(startup), Toleration(payments)) },
		Cause: event.CauseTaint, First: "Wait: a node of the pool payments is starting",
	}, {
		Name: "the agent crashes",
		Build: func(s *Scenario) {
			node := starting(s, Toleration(startup), Toleration(payments))
			s.Put(Pod("vault", "secrets-agent-x", OwnedBy(DaemonSet("vault", "secrets-agent"))), s.Bound(node.Name), s.Unready("CrashLoopBackOff"))
		},
		Cause: event.CauseTaint, Says: []string{"has a pod there that is not Ready (CrashLoopBackOff)"},
	}, {
		Name: "no DaemonSet could take a start-up taint off",
		Build: func(s *Scenario) {
			s.View.Coverage[cluster.KindDaemonSet] = cluster.Complete
			pool := s.NodePool("general", StartupTaint(startup))
			s.Register(pool, s.Launch(pool, 0))
			s.Web()
		},
		Cause: event.CauseTaint, First: "Install or repair the agent that should remove it",
	}, {
		Name: "a device never appears",
		Build: func(s *Scenario) {
			s.Add(DaemonSet("kube-system", "nvidia-device-plugin"))
			pool := s.NodePool("accelerated", PoolTaint("dedicated=ml:NoSchedule"))
			claim := s.Launch(pool, 0, Allocatable("nvidia.com/gpu", "1"))
			s.Register(pool, claim)
			s.Web(Toleration("dedicated=ml:NoSchedule"), Request("nvidia.com/gpu", "1"))
		},
		Cause: event.CauseResource, First: "Let the DaemonSet nvidia-device-plugin tolerate dedicated=ml:NoSchedule",
	}, {
		Name: "a device never appears in a node group that is remembered with it",
		Build: func(s *Scenario) {
			s.Add(DaemonSet("kube-system", "nvidia-device-plugin"), Node("gpu-1", InPool("gpu"), Taint("dedicated=ml:NoSchedule")))
			s.Remember("gpu", time.Hour, Taint("dedicated=ml:NoSchedule"), Allocatable("nvidia.com/gpu", "1"))
			s.Web(Toleration("dedicated=ml:NoSchedule"), Request("nvidia.com/gpu", "1"))
			s.At(20 * time.Minute)
			s.NodeGroups(cluster.NodeGroup{Name: "gpu", Target: 1, Registered: 1, MaxSize: 2})
		},
		Cause: event.CauseResource, First: "Let the DaemonSet nvidia-device-plugin tolerate dedicated=ml:NoSchedule",
	}, {
		Name: "a start-up taint stays on a node of no pool",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", Taint("node.cilium.io/agent-not-ready:NoSchedule")), DaemonSet("kube-system", "cilium"))
			s.Web()
		},
		Cause: event.CauseTaint, First: "Let the DaemonSet cilium tolerate node.cilium.io/agent-not-ready:NoSchedule",
	}})
}
