package rules_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func priority(class string, value int32) Option {
	return PodSpec(func(spec *corev1.PodSpec) { spec.PriorityClassName, spec.Priority = class, &value })
}

func TestResource(t *testing.T) {
	Check(t, []Case{{
		Name: "free memory in pieces is told from full nodes",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), Node("worker-2"))
			s.Occupy("worker-1", "memory", "13Gi")
			s.Occupy("worker-2", "memory", "14Gi")
			s.Web(Request("memory", "4Gi"))
		},
		Cause: event.CauseResource, Workarounds: []string{"Lower the memory request from 4Gi to 3Gi"}, Says: []string{"3Gi on worker-1, of 5Gi in total"},
	}, {
		Name:  "a request is not lowered below half",
		Build: func(s *Scenario) { s.Add(Node("worker-1"), Node("worker-2")); s.Web(Request("cpu", "9")) },
		Cause: event.CauseResource, Says: []string{"more than any node that it could use has at all"},
	}, {
		Name: "an init container that drives the request is the one lowered",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			s.Web(Request("cpu", "1"), PodSpec(func(spec *corev1.PodSpec) {
				proxy := Container("proxy", "cpu", "500m")
				proxy.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
				spec.InitContainers = []corev1.Container{proxy, Container("migrate", "cpu", "5")}
			}))
		},
		Cause: event.CauseResource, Workarounds: []string{"Lower the cpu request from 5500m to 4"},
		Says: []string{"init container migrate drives", "cpu: 3500m"}, Never: []string{"name: app", "name: proxy"},
	}, {
		Name: "a LimitRange that supplied the request is named",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), LimitRange(corev1.LimitRangeItem{DefaultRequest: Amounts("cpu", "6")}))
			s.Web()
			s.Put(s.Pods[0], Request("cpu", "6"))
		},
		Cause: event.CauseResource, Verified: []string{"Lower the cpu request from 6 to 4"}, Says: []string{"default of the LimitRange defaults"},
	}, {
		Name: "a request is not lowered below what a LimitRange allows",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), LimitRange(corev1.LimitRangeItem{Min: Amounts("cpu", "5")}))
			s.Web(Limit("cpu", "6"))
			s.Put(s.Pods[0], Request("cpu", "6"))
		},
		Cause: event.CauseResource, Says: []string{"a limit without a request"},
	}, {
		Name: "running replicas shrink too and make room",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			s.Deploy(Deployment("shop", "web", Replicas(2), Request("cpu", "3")), "worker-1", Unschedulable)
		},
		Cause:       event.CauseResource,
		Workarounds: []string{"Lower the cpu request from 3 to 2, and switch to the Recreate strategy, which stops the old pods first"},
		Says:        []string{"downtime"},
	}, {
		Name: "a priority that is too low to preempt is named",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			s.Occupy("worker-1", "cpu", "4", priority("high", 1000))
			s.Web(Request("cpu", "1"), priority("low", 10))
		},
		Cause: event.CauseResource, Says: []string{"class is low (10). Preemption does not help"},
	}, {
		Name: "preemption under way is waited for",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			s.Occupy("worker-1", "cpu", "2", Edit(func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.NewTime(Created)) }))
			s.Web(Request("cpu", "3"), priority("high", 1000))
			s.Put(s.Pods[1], Edit(func(p *corev1.Pod) { p.Status.NominatedNodeName = "worker-1" }))
		},
		Cause: event.CauseResource, Says: []string{`"preempting":true`},
	}, {
		Name: "a resource that no node has rules them all out",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1", Allocatable("nvidia.com/gpu", "1")), Node("db-1", Taint(DatabaseTaint)))
			s.Web(Request("nvida.com/gpu", "1"))
		},
		Cause: event.CauseResource, Says: []string{"probably nvidia.com/gpu"}, Verified: []string{"Correct nvida.com/gpu to nvidia.com/gpu"},
	}, {
		Name: "an old scheduler refuses a node that is overcommitted in what the pod does not request",
		Build: func(s *Scenario) {
			s.View.Minor = 26
			s.Add(Node("worker-1", Allocatable("memory", "4Gi")))
			s.Occupy("worker-1", "memory", "5Gi")
			s.Web(Request("cpu", "100m"))
		},
		Cause: event.CauseResource, Says: []string{"request more memory than there is", "Add 1 node like worker-1"},
	}, {
		Name: "a DaemonSet pod is judged on its own node",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"), Node("worker-2"))
			s.Occupy("worker-2", "cpu", "3600m")
			set := DaemonSet("shop", "web", Request("cpu", "500m"))
			s.Add(set)
			s.AddPods(set, set.Spec.Template, "web-a", []string{"worker-1"})
			s.AddPods(set, set.Spec.Template, "web-b", []string{Unschedulable}, AffinityIn("metadata.name", "worker-2"))
		},
		Cause: event.CauseResource, Workarounds: []string{"Lower the cpu request from 500m to 400m"}, Says: []string{"worker-2 has only 400m free"},
	}, {
		Name: "a Deployment whose status lags is not said to be rolling out",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			web := Deployment("shop", "web", Replicas(2), Request("cpu", "4"))
			web.Generation, web.Status.ObservedGeneration = 2, 1
			s.Deploy(web, "worker-1", Unschedulable)
		},
		Cause: event.CauseResource, Never: []string{"rollout is under way"},
		Workarounds: []string{"Lower the cpu request from 4 to 2, and switch to the Recreate strategy, which stops the old pods first"},
	}, {
		Name: "room on one node is not the whole fix for a DaemonSet that is stuck on two",
		Build: func(s *Scenario) {
			set := DaemonSet("shop", "web", Request("cpu", "500m"))
			s.Add(set)
			for _, node := range []string{"worker-1", "worker-2"} {
				s.Add(Node(node))
				s.Occupy(node, "cpu", "4")
				s.AddPods(set, set.Spec.Template, "web-"+node, []string{Unschedulable}, AffinityIn("metadata.name", node))
			}
		},
		Cause: event.CauseResource, Says: []string{"also stuck on 1 other node"},
	}})
}
