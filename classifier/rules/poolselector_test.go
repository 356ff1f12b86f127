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

func TestPoolSelector(t *testing.T) {
	Check(t, []Case{{
		Name: "a selector misspells the label of a pool at zero",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", PoolLabel("team", "shared")), "500m")
			s.NodePool("analysts", PoolLabel("team", "analytics"))
			s.Web(NodeSelector("team", "anlytics"))
		},
		Cause: event.CauseSelector, Verified: []string{"Correct team=anlytics to team=analytics"}, Says: []string{"as in the pool analysts"},
	}, {
		Name: "a corrected selector also needs the pool's taint tolerated",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.NodePool("analysts", PoolLabel("team", "analytics"), PoolTaint("team=analytics:NoSchedule"))
			s.Web(NodeSelector("team", "anlytics"))
		},
		Cause: event.CauseSelector, Verified: []string{"Correct team=anlytics to team=analytics, and tolerate team=analytics:NoSchedule"},
	}, {
		Name: "a label that no pool defines goes on the pool and not on its node",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general"), "500m")
			s.Web(NodeSelector("role", "frontend"))
		},
		Cause: event.CauseSelector, Verified: []string{"Give the pool general the label role=frontend"},
		Workarounds: []string{"Drop the requirement role=frontend"},
		Says:        []string{"replaces the pool's 1 node", `"impact":"eviction"`}, Never: []string{"kubectl label"},
	}, {
		Name: "a label that an agent adds after boot gets the pod no new node",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general"), "3500m", Label("disk", "ssd"))
			s.Web(Request("cpu", "1"), NodeSelector("disk", "ssd"))
		},
		Cause: event.CauseResource, Verified: []string{"Give the pool general the label disk=ssd"},
		Workarounds: []string{"Lower the cpu request from 1 to 500m"}, Says: []string{"does not define the label disk"}, Never: []string{"Add 1 node"},
	}, {
		Name: "a built-in pool of EKS Auto Mode cannot be edited",
		Build: func(s *Scenario) {
			s.NodePool("general-purpose", func(p *cluster.NodePool) { p.Class.Group, p.Class.Kind = "eks.amazonaws.com", "NodeClass" })
			s.Web(NodeSelector("role", "frontend"), NodeSelector("eks.amazonaws.com/compute-type", "auto"))
		},
		Cause: event.CauseSelector, First: "Add a pool that offers role=frontend", Workarounds: []string{"Drop the requirement role=frontend"},
		Never: []string{"patch nodepool"},
	}, {
		Name: "a capacity type is spelled as in a node group",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", Requires(cluster.LabelCapacityType, "In", "spot", "on-demand")), "500m")
			s.Web(NodeSelector(cluster.LabelCapacityType, "ON_DEMAND"))
		},
		Cause:    event.CauseSelector,
		Verified: []string{"Correct karpenter.sh/capacity-type=ON_DEMAND to karpenter.sh/capacity-type=on-demand"},
	}, {
		Name: "an on-demand pod is not sent to spot",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", Requires(cluster.LabelCapacityType, "In", "spot")), "500m")
			s.Web(NodeSelector(cluster.LabelCapacityType, "on-demand"))
		},
		Cause: event.CauseSelector, Verified: []string{"Let the pool general use on-demand"}, Never: []string{"Drop the"},
	}, {
		Name: "a pool of on-demand nodes is not opened to spot",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires(cluster.LabelCapacityType, "In", "on-demand"))
			s.Web(NodeSelector(cluster.LabelCapacityType, "spot"))
		},
		Cause: event.CauseSelector, First: "Add a pool that offers karpenter.sh/capacity-type=spot",
	}, {
		Name: "a pod pins one type where the pool wants three",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires(corev1.LabelInstanceTypeStable, "Exists"), func(p *cluster.NodePool) { p.Requirements[0].MinValues = 3 })
			s.Web(NodeSelector(corev1.LabelInstanceTypeStable, "m6i.2xlarge"))
		},
		Cause: event.CauseSelector, Says: []string{"the pool general has minValues 3"},
	}, {
		Name: "only Karpenter knows that the catalogue lacks a type",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.Web(NodeSelector(InstanceFamily, "m9z"))
			s.KarpenterRefuses("no instance type met all requirements, requirements=karpenter.sh/nodepool In [general]")
		},
		Cause: event.CauseSelector, Workarounds: []string{"Drop the requirement " + InstanceFamily + "=m9z"},
		Says: []string{"Karpenter finds no such machine", "The API does not show", "no instance type met"},
	}, {
		Name: "Karpenter ignores a pod that avoids a host by name",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.Web(Affinity(corev1.LabelHostname, corev1.NodeSelectorOpNotIn, "ip-10-0-0-1"))
		},
		Cause: event.CauseSelector, First: "Select nodes by a label, not by name",
	}, {
		Name: "Karpenter takes a contradiction for a label that must be absent",
		Build: func(s *Scenario) {
			s.NodePool("search", PoolLabel("team", "search"))
			s.NodePool("general")
			s.Web(NodeSelector("team", "search"), AffinityIn("team", "analytics"))
		},
		Cause: event.CauseSelector, First: "Make the pod's nodeSelector and node affinity agree on team", Says: []string{"counts on a node without that label"},
	}, {
		Name: "Karpenter starts a node for a contradiction in a pool that lets the label be absent",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires("team", "NotIn", "search"))
			s.Web(NodeSelector("team", "shop"), AffinityIn("team", "analytics"))
		},
		Cause: event.CauseSelector, First: "Make the pod's nodeSelector and node affinity agree on team",
	}, {
		Name: "Karpenter overlooks an Exists beside a NotIn, in a pool without the label",
		Build: func(s *Scenario) {
			s.NodePool("general", Requires("tier", "DoesNotExist"))
			s.Web(Term(Expression("tier", "Exists"), Expression("tier", "NotIn", "gold")))
		},
		Cause: event.CauseSelector, First: "Ask for tier with In, and the values that the pod accepts",
	}, {
		Name: "Karpenter counts on a node that exists for a contradiction, and asks no pool",
		Build: func(s *Scenario) {
			s.NodePool("general", PoolLabel("tier", "gold"))
			s.Add(Node("worker-1"))
			s.Web(NodeSelector("tier", "gold"), Term(Expression("tier", "DoesNotExist")), Term(Expression("disk", "NotIn", "hdd")))
		},
		Cause: event.CauseSelector, First: "Make the pod's nodeSelector and node affinity agree on tier",
	}, {
		Name: "Karpenter ignores a pod whose first term leaves no pool",
		Build: func(s *Scenario) {
			s.NodePool("apps")
			s.NodePool("batch")
			s.Web(NodeSelector(cluster.LabelNodePool, "apps"), Term(Expression(cluster.LabelNodePool, "In", "batch")), Term(Expression("tier", "NotIn", "gold")))
		},
		Cause: event.CauseSelector, First: "Put the term that asks for karpenter.sh/nodepool=batch last",
	}, {
		Name: "Karpenter ignores a pod that prefers to be in no pool",
		Build: func(s *Scenario) {
			s.NodePool("general")
			s.Web(PodSpec(func(spec *corev1.PodSpec) {
				spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{
					Weight: 1, Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{Expression(cluster.LabelNodePool, "DoesNotExist")}},
				}}}}
			}))
		},
		Cause: event.CauseSelector, Says: []string{"Remove the preference for", "Karpenter ignores it"},
	}, {
		Name: "a volume is outside the pool's zones",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", Zones("zone-a", "zone-b")), "500m")
			s.BoundClaim("data", "topology.ebs.csi.aws.com/zone", "zone-c")
			s.Web(Mount("data"))
		},
		Cause: event.CausePVC, First: "Let the pool general use zone-c", Says: []string{"zone-a, zone-b", "check that it has a subnet there"},
	}, {
		Name: "a zone that the node class has used is verified",
		Build: func(s *Scenario) {
			s.NodePool("general", Zones("zone-a", "zone-b"))
			s.PoolNode(s.NodePool("archive", PoolTaint("dedicated=archive:NoSchedule")), "", Zone("zone-c"))
			s.BoundClaim("data", corev1.LabelTopologyZone, "zone-c")
			s.Web(Mount("data"))
		},
		Cause: event.CausePVC, Verified: []string{"Let the pool general use zone-c"}, Never: []string{"tolerations"},
	}})
}

func TestKarpenterCanServeAPodThatItMisreads(t *testing.T) {
	for name, terms := range map[string][]Option{
		"it makes up a value for Exists beside NotIn": {Term(Expression("tier", "NotIn", "gold"), Expression("tier", "Exists"))},
		"its node for a contradiction meets another term": {
			Term(Expression("rank", "Lt", "3"), Expression("rank", "Gt", "4")), Term(Expression(corev1.LabelTopologyZone, "In", "zone-a")),
		},
	} {
		s := NewScenario()
		s.NodePool("general", Zones("zone-a"))
		s.Web(terms...)
		s.Options.Now = s.At(10 * time.Second)
		if got := s.Diagnose(t).Autoscaler; got == nil || !got.NodeComing {
			t.Errorf("%s: autoscaler %+v; want a node to be coming", name, got)
		}
	}
}
