package rules_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestExtendedResources(t *testing.T) {
	const gpu = "nvidia.com/gpu"
	on := func(options ...Option) func(*Scenario) {
		return func(s *Scenario) {
			s.Add(Node("worker-1"), Node("gpu-1", options...))
			s.Web(Request(gpu, "1"), Limit(gpu, "1"), Toleration(gpu))
		}
	}
	Check(t, []Case{{
		Name: "time-slicing has renamed the GPU", Build: on(Allocatable(gpu, "0"), Allocatable(gpu+".shared", "4")),
		Cause: event.CauseResource, Verified: []string{"Ask for nvidia.com/gpu.shared instead of nvidia.com/gpu"}, Never: []string{"plugin"},
	}, {
		Name: "a partition is only a workaround", Build: on(Allocatable("nvidia.com/mig-1g.10gb", "3"), Allocatable("nvidia.com/mig-3g.40gb", "1")),
		Cause: event.CauseResource, Workarounds: []string{"Ask for nvidia.com/mig-3g.40gb instead of nvidia.com/gpu"},
	}, {
		Name:  "the node advertises none of its GPUs",
		Build: on(Allocatable(gpu, "0"), Edit(func(node *corev1.Node) { node.Status.Capacity = Amounts(gpu, "8") })),
		Cause: event.CauseResource, Says: []string{"advertises 0 of the 8"},
	}, {
		Name: "the device plugin waits for a labeller that a taint keeps out",
		Build: func(s *Scenario) {
			on(Taint(gpu + "=true:NoSchedule"))(s)
			s.Add(DaemonSet("gpus", "node-feature-discovery"), DaemonSet("gpus", "nvidia-device-plugin", NodeSelector("has-gpu", "true"), Toleration(gpu)))
		},
		Cause: event.CauseResource, First: "Let the DaemonSet node-feature-discovery tolerate nvidia.com/gpu=true:NoSchedule", Says: []string{"selects has-gpu=true"},
	}, {
		Name: "those who use the GPUs are named",
		Build: func(s *Scenario) {
			on(Allocatable(gpu, "2"))(s)
			s.Occupy("gpu-1", gpu, "1")
			s.AddPod(Pod("shop", "trainer", Request(gpu, "1")), "gpu-1")
		},
		Cause: event.CauseResource, Says: []string{"in use by a pod in the namespace other and the pod trainer"}, Never: []string{"plugin", "on-gpu-1"},
	}})
}

func TestAMessageAboutADeviceGetsDeviceAdvice(t *testing.T) {
	for resource, want := range map[string]string{"nvidia.com/gpu": "device plugin", "cpu": "Requests count"} {
		clause := schedmsg.Parse("0/1 nodes are available: 1 Insufficient " + resource + ".").Clauses[0]
		if got := rules.Explain(clause).Meaning; !strings.Contains(got, want) {
			t.Errorf("%s: %q", resource, got)
		}
	}
}
