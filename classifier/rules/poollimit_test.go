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

func TestPoolLimit(t *testing.T) {
	full := func(s *Scenario, options ...PoolOption) *cluster.NodePool {
		general := s.NodePool("general", options...)
		s.PoolNode(general, "3500m")
		s.PoolNode(general, "3500m")
		return general
	}
	group := func(s *Scenario, group cluster.NodeGroup) {
		s.Add(Node("gke-prod-general-1a2b3c4d-x7k2", Label("cloud.google.com/gke-nodepool", "general"), Zone("europe-west1-b")))
		s.Occupy("gke-prod-general-1a2b3c4d-x7k2", "cpu", "3500m")
		group.Name = "https://www.googleapis.com/compute/v1/projects/p/zones/europe-west1-b/instanceGroups/gke-prod-general-1a2b3c4d-grp"
		s.NodeGroups(group)
	}
	Check(t, []Case{{
		Name: "a pool has reached its limit",
		Build: func(s *Scenario) {
			full(s, PoolLimit("cpu", "8")).WrittenLimits = map[corev1.ResourceName]cluster.WrittenQuantity{"cpu": "8"}
			s.NodePool("batch", PoolTaint("workload=batch:NoSchedule"))
			s.Web(Request("cpu", "2"))
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: cpu from 8 to 12"},
		Says: []string{"limit of 8 cpu, with 8 in use", `{\"limits\":{\"cpu\":8}}`}, Never: []string{"tolerations"},
	}, {
		Name: "every limit is raised far enough for every replica",
		Build: func(s *Scenario) {
			full(s, PoolLimit("cpu", "12"), PoolLimit("memory", "48Gi"), PoolLimit("nodes", "20"))
			s.Deploy(Deployment("shop", "web", Replicas(3), Request("cpu", "3")), Unschedulable, Unschedulable, Unschedulable)
			s.Options.Now = Created.Add(time.Second)
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: cpu from 12 to 20 and memory from 48Gi to 80Gi"},
	}, {
		Name: "a raised limit allows for other Pending pods",
		Build: func(s *Scenario) {
			full(s, PoolLimit("cpu", "8"))
			s.Rival("early", -time.Minute, Request("cpu", "3"))
			s.Web(Request("cpu", "3"))
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: cpu from 8 to 16"}, Says: []string{`"rivals":1`},
	}, {
		Name: "a toleration is not enough for a pool at its limit",
		Build: func(s *Scenario) {
			s.NodePool("batch", PoolTaint("workload=batch:NoSchedule"), PoolLimit("cpu", "0"))
			s.Web(Request("cpu", "1"))
		},
		Cause: event.CauseTaint, Verified: []string{"Raise the limits of the pool batch: cpu from 0 to 2, and tolerate workload=batch:NoSchedule"},
	}, {
		Name: "the nodes keep the cause where more than room is missing",
		Build: func(s *Scenario) {
			node := s.PoolNode(s.NodePool("general", PoolLimit("nodes", "1")), "")
			s.Deploy(Deployment("shop", "web", Replicas(2), AntiAffinity("web", corev1.LabelHostname)), node.Name, Unschedulable)
		},
		Cause: event.CausePodAffinity, Verified: []string{"Raise the limits of the pool general: nodes from 1 to 2"},
		Workarounds: []string{
			"Make the anti-affinity on kubernetes.io/hostname preferred instead of required, and switch to the Recreate strategy, which stops the old pods first",
		},
		Says: []string{"no node is added, as the pool general has reached its limit"},
	}, {
		Name: "Karpenter blames instance types where only small ones are left in a limit",
		Build: func(s *Scenario) {
			full(s, PoolLimit("cpu", "10"))
			s.Web(Request("cpu", "1200m"))
			s.KarpenterRefuses("no instance type has enough resources, requirements=karpenter.sh/nodepool In [general]")
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: cpu from 10 to 12"},
	}, {
		Name: "a limit on memory counts the machines that the pool allows",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires("karpenter.k8s.aws/instance-category", "In", "r"), PoolLimit("memory", "0"))
			s.Deploy(Deployment("shop", "web", Replicas(2), Request("cpu", "1800m")), Unschedulable, Unschedulable)
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: memory from 0 to 32Gi"},
	}, {
		Name: "the size of a GPU family that was never seen is not known",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires(InstanceFamily, "In", "p4d"), PoolLimit("cpu", "0"))
			s.Web()
		},
		Cause: event.CausePoolLimit, Says: []string{"may be too little"},
	}, {
		Name: "a limit that may be too tight is raised with the toleration",
		Build: func(s *Scenario) {
			s.NodePool("batch", PoolTaint("workload=batch:NoSchedule"), PoolLimit("cpu", "4"))
			s.Deploy(Deployment("shop", "web", Replicas(3), Request("cpu", "1")), Unschedulable, Unschedulable, Unschedulable)
		},
		Cause: event.CauseTaint, Verified: []string{"Raise the limits of the pool batch: cpu from 4 to 6, and tolerate workload=batch:NoSchedule"},
	}, {
		Name: "a status that is not kept current is not taken at its word",
		Build: func(s *Scenario) {
			group(s, cluster.NodeGroup{Target: 1, Registered: 1, MaxSize: 1})
			s.Web(Request("cpu", "3"))
			s.At(time.Hour)
		},
		Cause: event.CausePoolLimit, Says: []string{"has written no status since", "Check that cluster-autoscaler is running"},
	}, {
		Name: "a pool's status has yet to count its newest nodes",
		Build: func(s *Scenario) {
			full(s, PoolLimit("cpu", "8")).Used = nil
			s.Web(Request("cpu", "2"))
		},
		Cause: event.CausePoolLimit, Verified: []string{"Raise the limits of the pool general: cpu from 8 to 12"},
	}, {
		Name: "a static pool does not grow",
		Build: func(s *Scenario) {
			full(s, func(p *cluster.NodePool) { p.Replicas = new(int64(2)) })
			s.Web(Request("cpu", "2"))
		},
		Cause: event.CausePoolLimit, First: "Scale the pool general from 2 to 3 nodes",
	}, {
		Name: "a node group is at its maximum",
		Build: func(s *Scenario) {
			group(s, cluster.NodeGroup{Target: 1, Registered: 1, MaxSize: 1})
			s.Deploy(Deployment("shop", "web", Replicas(2), Request("cpu", "3")), Unschedulable, Unschedulable)
		},
		Cause: event.CausePoolLimit, First: "Raise the maximum of the pool general from 1 to 3 nodes", Says: []string{`"nodes":2,"pool":"general"`},
	}, {
		Name: "cluster-autoscaler has a limit on the whole cluster",
		Build: func(s *Scenario) {
			group(s, cluster.NodeGroup{Target: 1, Registered: 1, MaxSize: 5})
			s.Web(Request("cpu", "3"))
			s.Says("cluster-autoscaler", cluster.ReasonNotTriggerScaleUp, "pod didn't trigger scale-up: 1 max cluster cpu limit reached", 0)
		},
		Cause: event.CausePoolLimit, First: "Raise cluster-autoscaler's limits on the whole cluster",
	}})
}
