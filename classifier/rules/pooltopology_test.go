package rules_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestPoolTopology(t *testing.T) {
	twoZones := func(s *Scenario, options ...Option) {
		general := s.NodePool("general", Zones("zone-a", "zone-b"))
		a, b := s.PoolNode(general, ""), s.PoolNode(general, "", Zone("zone-b"))
		s.Deploy(Deployment("shop", "web", append(options, Replicas(3), Request("cpu", "2100m"))...), a.Name, b.Name, Unschedulable)
	}
	Check(t, []Case{{
		Name: "another pool's zone counts in the spread",
		Build: func(s *Scenario) {
			s.NodePool("archive", Zones("zone-c"), PoolTaint("dedicated=archive:NoSchedule"))
			twoZones(s, Spread("web", corev1.LabelTopologyZone))
		},
		Cause: event.CauseTopologySpread, Says: []string{"Karpenter counts zone-c because the pool archive has it"},
		Verified: []string{"Set nodeTaintsPolicy: Honor on the spread over topology.kubernetes.io/zone", "Let the pool general use zone-c"},
	}, {
		Name: "a limit is raised for a node in each zone, though one in the full node's zone would take every replica",
		Build: func(s *Scenario) {
			s.PoolNode(s.NodePool("general", PoolLimit("cpu", "4"), PoolTaint("workload=web:NoSchedule"),
				Requires(corev1.LabelInstanceTypeStable, "In", "m6i.xlarge")), "3900m")
			s.Deploy(Deployment("shop", "web", Replicas(3), Request("cpu", "500m"), Spread("web", corev1.LabelTopologyZone)),
				Unschedulable, Unschedulable, Unschedulable)
		},
		Cause: event.CauseTaint, Verified: []string{"Raise the limits of the pool general: cpu from 4 to 16, and tolerate workload=web:NoSchedule"},
	}, {
		Name:  "anti-affinity has used up the pool's zones",
		Build: func(s *Scenario) { twoZones(s, AntiAffinity("web", corev1.LabelTopologyZone)) },
		Cause: event.CausePodAffinity, Says: []string{"every zone that the pool general has"},
		Workarounds: []string{
			"Make the anti-affinity on topology.kubernetes.io/zone preferred instead of required, and switch to the Recreate strategy, which stops the old pods first",
		},
	}})
}
