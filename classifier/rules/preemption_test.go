package rules_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestPreemption(t *testing.T) {
	urgent := PriorityClass("urgent", 1000)
	// daemonBehind has a DaemonSet's pod wait for worker-1, which a Deployment's pod fills.
	daemonBehind := func(s *Scenario, options ...Option) {
		s.Add(Node("worker-1", Label("agent", "yes")), Node("worker-2"))
		filler := Deployment("shop", "filler", append(options, Request("cpu", "4"))...)
		s.Deploy(filler, "worker-1")
		set := DaemonSet("shop", "agent", Request("cpu", "1"), NodeSelector("agent", "yes"),
			Edit(func(d *appsv1.DaemonSet) { d.Status.DesiredNumberScheduled = 1 }))
		s.Put(set)
		s.AddPods(set, set.Spec.Template, "agent", []string{Unschedulable}, AffinityIn("metadata.name", "worker-1"))
	}
	Check(t, []Case{{
		Name: "a toleration works through preemption, and says whom that evicts",
		Build: func(s *Scenario) {
			s.Add(urgent, Node("db-1", Taint(DatabaseTaint)), DisruptionBudget("other", "keep-reports", "reports"))
			s.Occupy("db-1", "cpu", "4", PodLabel("app", "reports"))
			s.Web(Priority(urgent), Request("cpu", "2"))
		},
		Cause: event.CauseTaint, Verified: []string{TolerateDatabase},
		Says:  []string{`"impact":"eviction"`, "evicts a pod in the namespace other from db-1", "breaks the disruption budget other/keep-reports"},
		Never: []string{"on-db-1"},
	}, {
		Name: "a budget steers the scheduler to a victim of higher priority",
		Build: func(s *Scenario) {
			s.Add(urgent, Node("db-1", Taint(DatabaseTaint)), Node("db-2", Taint(DatabaseTaint)), DisruptionBudget("shop", "keep-reports", "reports"))
			s.View.Coverage[cluster.KindDisruptionBudget] = cluster.Complete
			s.AddPod(Pod("shop", "reports", PodLabel("app", "reports"), Request("cpu", "4")), "db-1")
			s.AddPod(Pod("shop", "large", Priority(PriorityClass("middling", 500)), Request("cpu", "3")), "db-2")
			s.AddPod(Pod("shop", "small", Request("cpu", "1")), "db-2")
			s.Web(Priority(urgent), Request("cpu", "2"))
		},
		Cause: event.CauseTaint, Verified: []string{TolerateDatabase}, Says: []string{"evicts the pod large from db-2."},
	}, {
		Name: "a class that preempts is a workaround for one that never does",
		Build: func(s *Scenario) {
			polite := PriorityClass("polite", 1000, Edit(func(c *schedulingv1.PriorityClass) { c.PreemptionPolicy = new(corev1.PreemptNever) }))
			s.Add(urgent, polite, PriorityClass("system-node-critical", 2_000_001_000), Node("worker-1"))
			s.Occupy("worker-1", "cpu", "4")
			s.Web(Priority(polite), Request("cpu", "2"))
		},
		Cause: event.CauseResource, Workarounds: []string{"Give the pods the priority class urgent (1000)"}, Never: []string{"system-node-critical"},
	}, {
		Name: "a DaemonSet's pod gets a priority over pods that can move", Build: func(s *Scenario) { daemonBehind(s) },
		Cause: event.CauseResource, Verified: []string{"Create the priority class tied-to-node (1000), and give it to the pods"},
	}, {
		Name: "but not over pods that have nowhere to go", Build: func(s *Scenario) { daemonBehind(s, NodeSelector("agent", "yes")) },
		Cause: event.CauseResource, Never: []string{"priority class"},
	}, {
		Name: "nor if on another node it would evict a pod that nothing replaces",
		Build: func(s *Scenario) {
			daemonBehind(s)
			s.Add(Node("worker-3", Label("agent", "yes")))
			s.Occupy("worker-3", "cpu", "4")
			second := s.Pods[1].DeepCopy()
			second.Name = "agent-1"
			AffinityIn("metadata.name", "worker-3")(second)
			s.AddPod(second, Unschedulable)
		},
		Cause: event.CauseResource, Never: []string{"priority class"},
	}, {
		Name: "a nominated pod is told whom it waits for, and until when",
		Build: func(s *Scenario) {
			s.Add(Node("worker-1"))
			slow := Pod("shop", "slow", Request("cpu", "4"))
			slow.DeletionTimestamp = new(metav1.NewTime(Created.AddDate(0, 0, 1)))
			s.AddPod(slow, "worker-1")
			s.Web(Priority(urgent), Request("cpu", "2"))
			s.Put(s.Pods[1], Edit(func(pod *corev1.Pod) { pod.Status.NominatedNodeName = "worker-1" }))
		},
		Cause: event.CauseResource, Says: []string{"Wait for the pod slow to stop", "ends at 2026-03-03 09:00 UTC"},
	}, {
		Name: "a budget that holds a drain up is named",
		Build: func(s *Scenario) {
			s.View.Coverage[cluster.KindDisruptionBudget] = cluster.Complete
			s.Add(Node("worker-1", Cordoned()), DisruptionBudget("other", "quorum", "search"), DisruptionBudget("other", "idle", "absent"))
			s.Occupy("worker-1", "cpu", "1", PodLabel("app", "search"))
			s.Web()
		},
		Cause: event.CauseCordon, Verified: []string{"Uncordon worker-1"}, Says: []string{"budget other/quorum allows no eviction"}, Never: []string{"idle"},
	}})
}
