package classifier_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestANodeIsAwaitedOnlyWhileItIsComing(t *testing.T) {
	fullGroup := func(s *Scenario) {
		s.Add(Node("worker-1", InPool("general"), Edit(func(n *corev1.Node) { n.CreationTimestamp.Time = Created.Add(-time.Hour) })))
		s.Occupy("worker-1", "cpu", "3900m")
	}
	scalingUp := cluster.NodeGroup{Name: "general", Target: 2, Registered: 1, MaxSize: 5, ScaleUp: cluster.ScaleUpInProgress, Since: Stamp(-time.Minute)}
	const triggered = "pod triggered scale-up: [{eks-general-0ac5b6e4-1d2f-3a4b-5c6d-7e8f9a0b1c2d 1->2 (max: 5)}]"
	forAnotherPod := func(s *Scenario) {
		fullGroup(s)
		s.Rival("early", -time.Minute, Request("cpu", "1"))
		s.Says("cluster-autoscaler", cluster.ReasonTriggeredScaleUp, triggered, -time.Minute)
	}
	unknownGroup := func(team string) func(*Scenario) {
		return func(s *Scenario) {
			fullGroup(s)
			s.Rival("early", -time.Minute, NodeSelector("team", "batch"))
			s.Says("cluster-autoscaler", cluster.ReasonTriggeredScaleUp, "pod triggered scale-up: [{large 0->1 (max: 5)}]", -time.Minute)
			s.Web(NodeSelector("team", team))
		}
	}
	young := func(options ...Option) func(*Scenario) {
		return func(s *Scenario) {
			fullGroup(s)
			s.Add(Node("worker-2", append(options, InPool("general"))...))
			s.Web(Request("cpu", "1"))
		}
	}
	for _, c := range []struct {
		name  string
		build func(*Scenario)
		// until is after the scenario's start, and zero if no node is coming.
		until time.Duration
	}{
		{"a claim without an event", func(s *Scenario) {
			s.Launch(s.NodePool("general"), 5*time.Second)
			s.Web(Request("cpu", "1"))
		}, 8*time.Minute + 5*time.Second},
		{"a claim that the pod does not fit", func(s *Scenario) {
			s.Launch(s.NodePool("general", PoolLimit("cpu", "4")), 5*time.Second)
			s.Web(Request("cpu", "5"))
		}, 0},
		{"a claim that Karpenter has promised to other pods", func(s *Scenario) {
			s.Launch(s.NodePool("general", PoolLimit("cpu", "4")), 5*time.Second)
			s.Web(Request("cpu", "1"))
			s.KarpenterRefuses("all available instance types exceed limits for nodepool (NodePool=general)")
		}, 0},
		{"a claim that came after a refusal", func(s *Scenario) {
			s.Launch(s.NodePool("general"), 30*time.Second)
			s.Web(Request("cpu", "1"))
			s.KarpenterRefuses("all available instance types exceed limits for nodepool (NodePool=general)")
		}, 8*time.Minute + 30*time.Second},
		{"a claim that is being deleted", func(s *Scenario) {
			s.Launch(s.NodePool("general"), 5*time.Second).Deleting = true
			s.Web()
			s.Says("karpenter", cluster.ReasonNominated, "Pod should schedule on: nodeclaim/general-00000", 5*time.Second)
		}, 0},
		{"a pool that has just been edited", func(s *Scenario) {
			s.NodePool("general").Edited = Stamp(50 * time.Second)
			s.Web()
			s.KarpenterRefuses("all available instance types exceed limits for nodepool (NodePool=general)")
		}, 95 * time.Second},
		{"a claim that cluster-autoscaler knows nothing of", func(s *Scenario) {
			s.Launch(s.NodePool("general"), 0)
			s.Web()
			s.Says("cluster-autoscaler", cluster.ReasonNotTriggerScaleUp, "pod didn't trigger scale-up: 1 max node group size reached", 10*time.Second)
		}, 8 * time.Minute},
		{"a claim of a pool that has had a node since it last failed", func(s *Scenario) {
			general := s.NodePool("general", Failing(cluster.ConditionRegistrationHealthy, "RegistrationFailed", ""))
			general.Conditions[1].Since = Stamp(-72 * time.Hour)
			s.PoolNode(general, "4")
			s.Launch(general, 0)
			s.Web(Request("cpu", "1"))
		}, 8 * time.Minute},
		{"a GPU node that its operator has yet to label", func(s *Scenario) {
			s.Add(DaemonSet("gpu", "nvidia-device-plugin", NodeSelector("nvidia.com/gpu.deploy.device-plugin", "true")),
				DaemonSet("kube-system", "neuron-device-plugin", NodeSelector(corev1.LabelInstanceTypeStable, "inf2.xlarge")))
			gpu := s.NodePool("gpu")
			s.Register(gpu, s.Launch(gpu, 0, Allocatable("nvidia.com/gpu", "1")))
			s.Web(Request("nvidia.com/gpu", "1"))
		}, 8 * time.Minute},
		{"a group's node that has yet to advertise the GPU that its last one had", func(s *Scenario) {
			s.Add(Node("gpu-1", InPool("gpu")))
			s.Remember("gpu", time.Hour, Allocatable("nvidia.com/gpu", "1"))
			s.NodeGroups(cluster.NodeGroup{Name: "gpu", Target: 1, Registered: 1, MaxSize: 1})
			s.Web(Request("nvidia.com/gpu", "1"))
		}, 4 * time.Minute},
		{"a group of two zones that is scaling up", func(s *Scenario) {
			s.Remember("general", time.Hour, Zone("zone-a"))
			s.Remember("general", time.Hour, Zone("zone-b"))
			s.NodeGroups(scalingUp)
			s.Web(NodeSelector(corev1.LabelTopologyZone, "zone-b"))
		}, 8 * time.Minute},
		{"a pod that tells cluster-autoscaler to take its time", func(s *Scenario) {
			fullGroup(s)
			s.NodeGroups(cluster.NodeGroup{Name: "general", Target: 1, Registered: 1, MaxSize: 5})
			s.Admitted(Annotation(cluster.AnnotationScaleUpDelay, "120s"), Request("cpu", "1"))
		}, 165 * time.Second},
		{"a nomination where claims cannot be read", func(s *Scenario) {
			fullGroup(s)
			s.Web(Request("cpu", "1"))
			s.Says("eks-auto-mode/compute", cluster.ReasonNominated, "Pod should schedule on: nodeclaim/general-x7k2p", 0)
		}, 8 * time.Minute},
		{"a nomination of an existing node", func(s *Scenario) {
			node := s.PoolNode(s.NodePool("general"), "3900m")
			s.Web(Request("cpu", "1"))
			s.Says("karpenter", cluster.ReasonNominated, "Pod should schedule on: nodeclaim/general-x7k2p, node/"+node.Name, 0)
			s.Options.Now = Created.Add(time.Second)
		}, 0},
		{"a group that is scaling up", func(s *Scenario) {
			fullGroup(s)
			s.NodeGroups(scalingUp)
			s.Web(Request("cpu", "1"))
		}, 8 * time.Minute},
		{"a group that is scaling up with nodes too small", func(s *Scenario) {
			fullGroup(s)
			s.NodeGroups(scalingUp)
			s.Web(Request("cpu", "5"))
		}, 0},
		{"a status that nobody writes any more", func(s *Scenario) {
			fullGroup(s)
			s.NodeGroups(scalingUp).Updated = Stamp(-time.Hour)
			s.Web(Request("cpu", "1"))
		}, 0},
		{"a group of which no node is known", func(s *Scenario) {
			s.NodeGroups(scalingUp)
			s.Web(NodeSelector("workload", "batch"))
		}, 8 * time.Minute},
		{"a scale-up for another pod", func(s *Scenario) {
			forAnotherPod(s)
			s.Web(Request("cpu", "1"))
		}, 8 * time.Minute},
		{"a scale-up for another pod, and a refusal of ours", func(s *Scenario) {
			forAnotherPod(s)
			s.Web(Request("cpu", "1"))
			s.Says("cluster-autoscaler", cluster.ReasonNotTriggerScaleUp, "pod didn't trigger scale-up: 1 max node group size reached", 0)
		}, 0},
		{"a scale-up of an unknown group, for a pod that selects what ours does", unknownGroup("batch"), 8 * time.Minute},
		{"a scale-up of an unknown group, for a pod that selects what ours rules out", unknownGroup("search"), 0},
		{"a young node that is not Ready yet", young(NotReady()), 4 * time.Minute},
		{"a young node that is reserved", young(NotReady(), Taint(DatabaseTaint)), 0},
		{"a young node that has been Ready", young(NotReady(), Edit(func(n *corev1.Node) {
			n.Status.Conditions[0].LastTransitionTime.Time = Created.Add(50 * time.Second)
		})), 0},
		{"a pod on Fargate", func(s *Scenario) {
			s.Deploy(Deployment("shop", "web", PodSpec(func(spec *corev1.PodSpec) { spec.SchedulerName = "fargate-scheduler" })), Untried)
		}, 8 * time.Minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := NewScenario()
			c.build(s)
			got := s.Diagnose(t)
			coming := got.Autoscaler != nil && got.Autoscaler.NodeComing
			onlyWaits := len(got.Fixes)+len(got.Workarounds) == 1 && got.Fixes[0].Actions[0] == event.ActionWait
			if coming != (c.until > 0) || onlyWaits != coming {
				t.Fatalf("a node is coming: %t; %s; %+v", coming, got.Summary, got.Fixes)
			}
			if !coming {
				return
			}
			if due := Created.Add(c.until); !got.Autoscaler.ExpectedBy.Equal(due) {
				t.Errorf("it is expected by %v, want %v", got.Autoscaler.ExpectedBy, due)
			}
			s.Options.Now = got.Autoscaler.ExpectedBy
			if late := s.Diagnose(t); late.Autoscaler != nil && late.Autoscaler.NodeComing {
				t.Errorf("it is still awaited once it is overdue: %s", late.Summary)
			}
		})
	}
}
