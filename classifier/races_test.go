package classifier_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

// In each of these, the controller or the scheduler has a choice, and the obvious fix works for only one side of it.
func TestRaces(t *testing.T) {
	Check(t, []Case{{
		Name: "a rollout may stop the old pods of one zone first",
		Build: func(s *Scenario) {
			s.Add(Node("worker-a", Zone("a"), Allocatable("cpu", "1")), Node("worker-b", Zone("b"), Allocatable("cpu", "2")))
			web := func() *appsv1.Deployment {
				return Deployment("shop", "web", Replicas(3), Request("cpu", "1"), Spread("web", corev1.LabelTopologyZone),
					PodSpec(func(spec *corev1.PodSpec) {
						spec.TopologySpreadConstraints[0].MatchLabelKeys = []string{appsv1.DefaultDeploymentUniqueLabelKey}
					}))
			}
			s.Deploy(web(), "worker-b", "worker-a", "worker-b")
			s.Deploy(web(), Unschedulable)
		},
		Cause: event.CauseResource, Verified: []string{"Switch to the Recreate strategy, which stops the old pods first"},
	}, {
		Name: "old pods that wait for a peer take the room of the new ones",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", Allocatable("pods", "2"), Label("pool", "web")), Node("worker-2"))
			s.AddPod(Pod("shop", "peer", PodLabel("app", "web"), AntiAffinity("web", corev1.LabelHostname)), "worker-2")
			web := Deployment("shop", "web", Replicas(2), NodeSelector("pool", "web"), besideItsOwn)
			s.Deploy(web, Unschedulable, Unschedulable)
			web.Spec.Strategy.RollingUpdate.MaxSurge = new(intstr.FromString("100%"))
			s.Put(web)
		},
		Cause: event.CausePodAffinity,
		Workarounds: []string{"Make the pod affinity on kubernetes.io/hostname preferred instead of required, " +
			"and let the rollout make room with maxUnavailable: 1"},
	}, {
		Name:  "a pod with a second anti-affinity is not woken when the old one goes",
		Build: twoAntiAffinities,
		Cause: event.CausePodAffinity, Says: []string{`"title":"Let the rollout make room`, "may wait five minutes"},
		Workarounds: []string{"Make the anti-affinity on kubernetes.io/hostname preferred instead of required, " +
			"and switch to the Recreate strategy, which stops the old pods first"},
	}, {
		Name:  "an older scheduler wakes it all the same",
		Build: func(s *Scenario) { s.View.Minor = 31; twoAntiAffinities(s) },
		Cause: event.CausePodAffinity, Verified: []string{"Let the rollout make room with maxUnavailable: 1"},
	}, {
		Name: "a full node makes the scheduler wake it",
		Build: func(s *Scenario) {
			s.Add(Node("worker-2", Allocatable("pods", "0")))
			twoAntiAffinities(s)
		},
		Cause: event.CauseResource, Verified: []string{"Let the rollout make room with maxUnavailable: 1"},
	}, {
		Name: "a new run is tried before the old run has stopped",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			cronJob := CronJob("shop", "web")
			s.Add(cronJob)
			s.AddJob(Job("shop", "web-1", OwnedBy(cronJob), Replicas(2), PodLabel("app", "web"),
				AntiAffinity("web", corev1.LabelHostname)),
				"worker-1", Unschedulable)
		},
		Cause: event.CausePodAffinity, Says: []string{"Replace the stuck pods", "may wait five minutes"},
	}, {
		Name: "a DaemonSet does not stop the old pod that keeps a new one off another node",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", Zone("a")), Node("worker-2", Zone("a")))
			set := DaemonSet("shop", "web", AntiAffinity("web", corev1.LabelTopologyZone))
			s.Add(set)
			s.AddPods(set, set.Spec.Template, "web-a", []string{"worker-1"})
			s.AddPods(set, set.Spec.Template, "web-b", []string{Unschedulable}, AffinityIn("metadata.name", "worker-2"),
				AntiAffinity("web", corev1.LabelTopologyZone))
		},
		Cause: event.CausePodAffinity,
	}, {
		Name: "a StatefulSet gets its new template before the node opens",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", Cordoned()))
			set := StatefulSet("shop", "web", Replicas(2), Request("cpu", "4"))
			s.Add(set)
			s.AddPods(set, set.Spec.Template, "web", []string{Unschedulable})
		},
		Cause: event.CauseCordon, Workarounds: []string{"Uncordon worker-1, and lower the cpu request from 4 to 2"},
		Says: []string{`--wait=false","kubectl uncordon worker-1"]`},
	}, {
		Name: "a DaemonSet needs quota for every node before it rolls",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), Node("worker-2"), Quota("shop", "compute", map[string]string{"requests.cpu": "2"},
				Edit(func(q *corev1.ResourceQuota) { q.Status.Used = Amounts("requests.cpu", "2") })))
			s.Occupy("worker-1", "cpu", "3")
			set := DaemonSet("shop", "web", Request("cpu", "2"))
			s.Add(set)
			s.AddPods(set, set.Spec.Template, "web", []string{Unschedulable}, AffinityIn("metadata.name", "worker-1"))
		},
		Cause: event.CauseResource, Workarounds: []string{"Raise the quota compute to requests.cpu=3, and lower the cpu request from 2 to 1"},
		Says: []string{`"commands":["kubectl -n shop patch daemonset`, "annotate daemonset web"},
	}})
}

var besideItsOwn = PodSpec(func(spec *corev1.PodSpec) {
	spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}},
		}},
	}}
})

func twoAntiAffinities(s *Scenario) {
	s.Add(Node("worker-1"))
	apart := []Option{AntiAffinity("web", corev1.LabelHostname), PodSpec(func(spec *corev1.PodSpec) {
		terms := &spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, corev1.PodAffinityTerm{
			TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
		})
	})}
	s.Deploy(Deployment("shop", "web", apart...), "worker-1")
	s.Web(apart...)
}

// The controller creates a Deployment's first pods before it writes its status.
func TestANewDeploymentWithoutAStatusIsNotRolling(t *testing.T) {
	s := NewScenario()
	s.Add(Node("worker-1", InPool("general")))
	web := Deployment("shop", "web", Request("memory", "20Gi"))
	web.Generation = 1
	s.Deploy(web, Unschedulable)
	if got := s.Diagnose(t); len(got.Fixes) == 0 || !strings.HasPrefix(got.Fixes[0].Title, "Add 1 node ") {
		t.Errorf("want one node for one replica, got %+v", got.Fixes)
	}
}
