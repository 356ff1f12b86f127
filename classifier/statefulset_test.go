package classifier_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/test/diagnosistest"
	"github.com/unpend/unpend/test/objects"
)

func TestAStatefulSetThatStopsAllItsPodsAtOnceHasDowntime(t *testing.T) {
	rolling := func(unavailable string) appsv1.StatefulSetUpdateStrategy {
		return appsv1.StatefulSetUpdateStrategy{RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{MaxUnavailable: new(intstr.Parse(unavailable))}}
	}
	for _, c := range []struct {
		strategy appsv1.StatefulSetUpdateStrategy
		downtime bool
	}{{rolling("1"), false}, {rolling("100%"), true}, {appsv1.StatefulSetUpdateStrategy{Type: appsv1.RecreateStatefulSetStrategyType}, true}} {
		s := diagnosistest.NewScenario()
		set := objects.StatefulSet("shop", "web", objects.Replicas(2))
		set.Spec.UpdateStrategy = c.strategy
		s.Add(objects.Node("worker-1"), set)
		s.AddPods(set, set.Spec.Template, "web", []string{"worker-1", "worker-1"})
		workload := s.View.Workload(cluster.WorkloadKey{Namespace: "shop", Kind: cluster.KindStatefulSet, Name: "web"})
		got := simulate.NewWorkload(s.View, workload, nil, workload.Top, new(fit.Budget)).Run(simulate.Change{Edit: func(*corev1.PodSpec) {}})
		if !got.Placed || got.Restarts != 2 || got.Downtime != c.downtime {
			t.Errorf("%+v: placed %t, %d restarts, downtime %t", c.strategy, got.Placed, got.Restarts, got.Downtime)
		}
	}
}
