package plan

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	dt "github.com/unpend/unpend/test/diagnosistest"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func prefers(key, value string) Option {
	return PodSpec(func(spec *corev1.PodSpec) {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: "In", Values: []string{value}}}}
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 1, Preference: term}},
		}}
	})
}

func TestCheckNamesThePoolThatWouldServe(t *testing.T) {
	type pools map[string][]dt.PoolOption
	for _, c := range []struct {
		name     string
		pools    pools
		workload []Option
		want     []string
		// warns is in the only warning. Without it there is none.
		warns      string
		stuck      event.Cause
		notChecked bool
	}{
		{name: "the heaviest", pools: pools{"a": {dt.Weight(5)}, "b": nil}, want: []string{"a"}},
		{name: "the last in the alphabet", pools: pools{"a": nil, "b": nil}, want: []string{"b"}},
		{name: "not one that is not ready", pools: pools{"a": nil, "b": {dt.Failing(cluster.ConditionNodeClassReady, "", "")}}, want: []string{"a"}},
		{name: "PreferNoSchedule last", pools: pools{"a": nil, "b": {dt.Weight(5), dt.PoolTaint("x:PreferNoSchedule")}}, want: []string{"a"}},
		{name: "PreferNoSchedule if it must", pools: pools{"b": {dt.PoolTaint("x:PreferNoSchedule")}}, want: []string{"b"}},
		{name: "a preference first", pools: pools{"a": {dt.PoolLabel("disk", "ssd")}, "b": nil}, workload: []Option{prefers("disk", "ssd")}, want: []string{"a"}},
		{name: "a preference is given up", pools: pools{"b": nil}, workload: []Option{prefers("disk", "ssd")}, want: []string{"b"}},
		{
			name: "a preference against a requirement", pools: pools{"a": {dt.PoolLabel("disk", "hdd")}, "b": nil},
			workload: []Option{prefers("disk", "ssd"), NodeSelector("disk", "hdd")}, stuck: event.CauseSelector,
		},
		{
			name: "a preference against the required pool", pools: pools{"a": nil, "b": nil},
			workload: []Option{prefers(cluster.LabelNodePool, "b"), NodeSelector(cluster.LabelNodePool, "a")}, stuck: event.CauseSelector,
		},
		{name: "a label that the pod chooses", pools: pools{"a": {dt.Requires("team", "Exists")}}, workload: []Option{NodeSelector("team", "x")}, want: []string{"a"}},
		{name: "a label that the pod avoids", pools: pools{"a": nil}, workload: []Option{dt.Affinity("team", "NotIn", "x")}, want: []string{"a"}},
		{name: "a range", pools: pools{"a": {dt.Requires("tier", "Gte", "3")}}, workload: []Option{dt.Affinity("tier", "Lt", "4")}, want: []string{"a"}},
		{name: "ranges that do not meet", pools: pools{"a": {dt.Requires("tier", "Gt", "3")}}, workload: []Option{dt.Affinity("tier", "Lt", "4")}, stuck: event.CauseSelector},
		{name: "a beta label", pools: pools{"a": {dt.Zones("zone-a")}}, workload: []Option{NodeSelector(corev1.LabelFailureDomainBetaZone, "zone-a")}, want: []string{"a"}},
		{
			name: "a limit spills over", pools: pools{"a": nil, "b": {dt.PoolLimit("nodes", "1")}},
			workload: []Option{Replicas(3), AntiAffinity("web", corev1.LabelHostname)}, want: []string{"b", "a"},
		},
		{name: "a limit holds some", pools: pools{"a": {dt.PoolLimit("cpu", "4")}}, workload: []Option{Replicas(5), Request("cpu", "1")}, stuck: event.CausePoolLimit},
		{
			name: "a limit holds them if they are packed", pools: pools{"a": {dt.PoolLimit("cpu", "100")}},
			workload: []Option{Replicas(60), Request("cpu", "1")}, want: []string{"a"}, warns: "may be too little",
		},
		{
			name: "a lean type", pools: pools{"a": {dt.Requires(corev1.LabelInstanceTypeStable, "In", "c6i.large")}},
			workload: []Option{Request("memory", "4Gi")}, want: []string{"a"}, warns: "4Gi memory", notChecked: true,
		},
		{name: "a small type", pools: pools{"a": {dt.Requires(corev1.LabelInstanceTypeStable, "In", "t3.medium")}}, want: []string{"a"}},
		{name: "reserved capacity", pools: pools{"a": {dt.Requires(cluster.LabelCapacityType, "In", "reserved")}}, want: []string{"a"}, warns: "reserved"},
		{
			name: "a spread takes two pools", pools: pools{"a": {dt.Zones("zone-a")}, "b": {dt.Zones("zone-b")}},
			workload: []Option{Replicas(4), Spread("web", corev1.LabelTopologyZone)}, want: []string{"b", "a"},
		},
		{name: "a spread over zones that no object names", pools: pools{"a": nil}, workload: []Option{Replicas(9), Spread("web", corev1.LabelTopologyZone)}, want: []string{"a"}},
		{name: "thousands of replicas", pools: pools{"a": nil}, workload: []Option{Replicas(3000), Request("cpu", "1")}, want: []string{"a"}},
		{name: "a large pod", pools: pools{"a": nil}, workload: []Option{Request("cpu", "30")}, want: []string{"a"}, warns: "No machine that holds 30 cpu"},
		{name: "a pod beyond the usual sizes", pools: pools{"a": nil}, workload: []Option{Request("cpu", "500")}, want: []string{"a"}, warns: "500 cpu", notChecked: true},
		{name: "a GPU of which there is no sign", pools: pools{"a": nil}, workload: []Option{Request("nvidia.com/gpu", "1")}, want: []string{"a"}, warns: "nvidia.com/gpu", notChecked: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := dt.NewScenario()
			for name, options := range c.pools {
				s.NodePool(name, options...)
			}
			result := apply(s.Scene, Deployment("shop", "web", c.workload...))
			got := result.Verdicts[0]
			if causeOf(result) != c.stuck || got.NotChecked != c.notChecked || !slices.Equal(got.Pools, c.want) || len(got.Nodes) > 0 {
				t.Errorf("got %+v with the cause %q, want the pools %v", got, causeOf(result), c.want)
			}
			if warnings := strings.Join(got.Warnings, " "); !strings.Contains(warnings, c.warns) || (warnings == "") != (c.warns == "") {
				t.Errorf("the warnings are %q, want %q", warnings, c.warns)
			}
		})
	}
}

func TestWorkloadsShareAPoolsLimit(t *testing.T) {
	s := dt.NewScenario()
	s.NodePool("general", dt.PoolLimit("cpu", "2"))
	result := apply(s.Scene, Deployment("shop", "api", Request("cpu", "1500m")), Deployment("shop", "web", Request("cpu", "1500m")))
	if result.Verdicts[0].Stuck || causeOf(result) != event.CausePoolLimit {
		t.Errorf("got %+v, want only the second stuck at the limit", result.Verdicts)
	}
}

func TestAPoolInTheManifestApplies(t *testing.T) {
	s := dt.NewScenario()
	general := s.NodePool("general", dt.PoolLimit("cpu", "4"))
	s.PoolNode(general, "4")
	for limit, want := range map[string]event.Cause{"4": event.CausePoolLimit, "8": ""} {
		in := input(Deployment("shop", "web", Request("cpu", "1")))
		in.Pools = []*cluster.NodePool{dt.NewScenario().NodePool("general", dt.PoolLimit("cpu", limit))}
		if got := causeOf(Check(s.View, in, s.Options)); got != want {
			t.Errorf("with a limit of %s the cause is %q, want %q", limit, got, want)
		}
	}
}

func TestEachReplicaGetsANodeInItsVolumesZone(t *testing.T) {
	s := dt.NewScenario()
	s.NodePool("general", dt.Zones("zone-a", "zone-b", "zone-c"), dt.PoolLimit("nodes", "3"))
	for i, zone := range []string{"zone-a", "zone-b", "zone-c"} {
		s.BoundClaim("data-db-"+string(rune('0'+i)), corev1.LabelTopologyZone, zone)
	}
	result := apply(s.Scene, StatefulSet("shop", "db", Replicas(3), Request("cpu", "1500m"), Edit(func(set *appsv1.StatefulSet) {
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*Claim("", "data", "")}
	})))
	if got := result.Verdicts[0]; got.Stuck || !slices.Equal(got.Pools, []string{"general"}) {
		t.Errorf("got %+v, want three nodes of general to do", got)
	}
}

func TestWorkloadsShareANodeGroup(t *testing.T) {
	s := dt.NewScenario()
	s.Add(Node("worker-1", dt.InPool("general")))
	s.Occupy("worker-1", "cpu", "4")
	s.NodeGroups(cluster.NodeGroup{Name: "general", Target: 1, Registered: 1, MaxSize: 4})
	result := apply(s.Scene, Deployment("shop", "a", Replicas(3), Request("cpu", "3")),
		Deployment("shop", "b", Request("cpu", "500m")), Deployment("shop", "c", Request("cpu", "2")))
	if got := result.Verdicts; got[0].Stuck || !slices.Equal(got[1].Pools, []string{"general"}) || causeOf(result) != event.CausePoolLimit {
		t.Errorf("got %+v, want the small pod beside the first three, and no room for the last", got)
	}
}
