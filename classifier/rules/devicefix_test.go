package rules_test

import (
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

// withDevices gives gpu-1 two devices, on different NUMA nodes, and worker-1 none.
func withDevices(s *Scenario, options ...Option) *resourcev1.ResourceSlice {
	for _, kind := range []string{cluster.KindDeviceClass, cluster.KindResourceSlice, cluster.KindResourceClaim, cluster.KindResourceClaimTemplate} {
		s.View.Coverage[kind] = cluster.Complete
	}
	slice := Slice("gpu-1", "gpu-1", "H100", 0, 1)
	s.Add(Node("gpu-1", options...), Node("worker-1"), DeviceClass(), slice)
	return slice
}

func asking(wants Wants) func(*Scenario) {
	return func(s *Scenario) {
		withDevices(s)
		s.Add(ClaimTemplate("shop", "gpus", wants))
		s.Web(DevicesFrom("gpus"))
	}
}

func TestDeviceFaults(t *testing.T) {
	const inCopy = " in a copy of the template gpus, and use that"
	Check(t, []Case{{
		Name: "a misspelt claim template is not the scheduler's fault",
		Build: func(s *Scenario) {
			withDevices(s)
			s.Add(ClaimTemplate("shop", "single-gpu", Wants{}))
			s.Deploy(Deployment("shop", "web", DevicesFrom("singel-gpu")), Untried)
		},
		Cause: event.CauseDevice, Verified: []string{"Correct singel-gpu to single-gpu"}, Never: []string{"kube-scheduler"},
	}, {
		Name: "nor are claims that cannot be read",
		Build: func(s *Scenario) {
			s.Add(Node("gpu-1"))
			s.Deploy(Deployment("shop", "web", DevicesOf("shared")), Untried)
		},
		Cause: event.CauseDevice, Says: []string{"could not be checked"}, Never: []string{"kube-scheduler"},
	}, {
		Name: "nor is a claim that was never made",
		Build: func(s *Scenario) {
			withDevices(s)
			s.Add(ClaimTemplate("shop", "gpus", Wants{}))
			s.Deploy(Deployment("shop", "web", DevicesFrom("gpus")), Untried)
		},
		Cause: event.CauseDevice, Says: []string{"FailedResourceClaimCreation"},
	}, {
		Name: "nothing is verified while a selector fails on another node",
		Build: func(s *Scenario) {
			asking(Wants{Where: `model == "h100"`})(s)
			bare := Slice("worker-1", "worker-1", "L4", 0)
			delete(bare.Spec.Devices[0].Attributes, "model")
			s.Add(bare)
		},
		Cause: event.CauseDevice, Says: []string{"the scheduler gives up on the pod"},
	}, {
		Name: "nor is a gang that is not complete",
		Build: func(s *Scenario) {
			s.Add(Node("gpu-1"))
			s.Deploy(Deployment("shop", "web", PodSpec(func(spec *corev1.PodSpec) {
				spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: new("training")}
			})), Untried)
		},
		Cause: event.CauseOther, Says: []string{"PodGroup training"}, Never: []string{"kube-scheduler"},
	}, {
		Name: "a misspelt device class is corrected", Build: asking(Wants{Class: "gpu.exampel.com"}),
		Cause: event.CauseDevice, Verified: []string{"Correct gpu.exampel.com to gpu.example.com" + inCopy},
	}, {
		Name: "a selector's value is corrected against the devices", Build: asking(Wants{Where: `model == "h100"`}),
		Cause: event.CauseDevice, Verified: []string{"Correct h100 to H100" + inCopy}, Says: []string{"they have model H100", "gpus-2"},
	}, {
		Name: "so is an attribute that no device has", Build: asking(Wants{Where: `modell == "H100"`}),
		Cause: event.CauseDevice, Verified: []string{"Correct modell to model" + inCopy}, Says: []string{"no such key: modell"},
	}, {
		Name: "another model of device is no typo", Build: asking(Wants{Where: `model == "A100"`}),
		Cause: event.CauseDevice, First: "Ask for what the devices have", Says: []string{"they have model H100"},
	}, {
		Name: "no node has that many devices", Build: asking(Wants{Count: 3}),
		Cause: event.CauseDevice, Says: []string{"asks for 3 devices", "at most 2"},
	}, {
		Name: "no two devices meet the constraint", Build: asking(Wants{Count: 2, Same: "numa"}),
		Cause: event.CauseDevice, Says: []string{"share one gpu.example.com/numa", "numa 0, 1"},
	}, {
		Name: "no slice has a device for a request for all",
		Build: func(s *Scenario) {
			asking(Wants{All: true})(s)
			s.View.Delete(cluster.Key{Kind: cluster.KindResourceSlice, Name: "gpu-1"})
		},
		Cause: event.CauseDevice, Says: []string{"all devices", "no ResourceSlice has one"},
	}, {
		Name: "the devices have a taint",
		Build: func(s *Scenario) {
			slice := withDevices(s)
			slice.Spec.Devices[0].Taints = []resourcev1.DeviceTaint{{Key: "example.com/faulty", Effect: resourcev1.DeviceTaintEffectNoSchedule}}
			s.Add(slice, ClaimTemplate("shop", "gpus", Wants{Count: 2}))
			s.Web(DevicesFrom("gpus"))
		},
		Cause: event.CauseDevice, Says: []string{"have the taint example.com/faulty:NoSchedule"},
	}, {
		Name: "another team holds a device",
		Build: func(s *Scenario) {
			s.Add(ResourceClaim("other", "theirs", Wants{}, Holding(withDevices(s), "on-gpu-1")), ClaimTemplate("shop", "gpus", Wants{Count: 2}))
			s.Occupy("gpu-1", "cpu", "1")
			s.Web(DevicesFrom("gpus"))
		},
		Cause: event.CauseDevice, First: "Add 1 node like gpu-1", Says: []string{"held by a pod in the namespace other"}, Never: []string{"on-gpu-1"},
	}, {
		Name: "the old pod holds a device that the new one needs",
		Build: func(s *Scenario) {
			s.Add(ResourceClaim("shop", "old", Wants{}, Holding(withDevices(s), "web-first-0")), ClaimTemplate("shop", "gpus", Wants{Count: 2}))
			s.Deploy(Deployment("shop", "web"), "gpu-1")
			s.Web(DevicesFrom("gpus"))
		},
		Cause: event.CauseDevice, Verified: []string{"Let the rollout make room with maxUnavailable: 1"}, Says: []string{"own old pod web-first-0"},
	}, {
		Name: "a shared claim keeps the pod on its node",
		Build: func(s *Scenario) {
			s.Add(ResourceClaim("shop", "shared", Wants{}, Holding(withDevices(s), "first")))
			s.AddPod(Pod("shop", "first", Request("cpu", "4")), "gpu-1")
			s.Web(DevicesOf("shared"), Request("cpu", "1"))
		},
		Cause: event.CauseResource, Says: []string{"worker-1 cannot reach"},
	}, {
		Name: "a pod keeps the claim from a template that was replaced",
		Build: func(s *Scenario) {
			asking(Wants{})(s)
			s.Add(ResourceClaim("shop", "made", Wants{Count: 3}))
			s.Put(s.Pods[0], Edit(func(pod *corev1.Pod) {
				pod.Status.ResourceClaimStatuses = []corev1.PodResourceClaimStatus{{Name: "gpu-0", ResourceClaimName: new("made")}}
			}))
		},
		Cause: event.CauseDevice, Verified: []string{"Delete the stuck pods, so that their replacements get claims from the current gpus"},
	}, {
		Name: "a pod's home follows its devices",
		Build: func(s *Scenario) {
			withDevices(s, Taint("accelerator=true:NoSchedule"))
			s.Add(Node("db-1", Taint(DatabaseTaint)), ClaimTemplate("shop", "gpus", Wants{}))
			s.Deploy(Deployment("shop", "web", DevicesFrom("gpus"), Replicas(2)), Unschedulable, Unschedulable)
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate accelerator=true:NoSchedule"}, Never: []string{TolerateDatabase},
	}, {
		Name: "a toleration is not verified for more replicas than there are devices",
		Build: func(s *Scenario) {
			withDevices(s, Taint("accelerator=true:NoSchedule"))
			s.Add(ClaimTemplate("shop", "gpus", Wants{Count: 2}))
			s.Deploy(Deployment("shop", "web", DevicesFrom("gpus"), Replicas(2)), Unschedulable, Unschedulable)
		},
		Cause: event.CauseTaint, Says: []string{"not enough for more than 1 of the 2"},
	}, {
		Name: "a device class serves an extended resource",
		Build: func(s *Scenario) {
			withDevices(s, Taint("accelerator=true:NoSchedule"))
			s.Add(DeviceClass(Edit(func(c *resourcev1.DeviceClass) { c.Spec.ExtendedResourceName = new("example.com/gpu") })))
			s.Web(Request("example.com/gpu", "2"))
		},
		Cause: event.CauseTaint, Verified: []string{"Tolerate accelerator=true:NoSchedule"}, Never: []string{"plugin"},
	}, {
		Name: "or may, where the classes cannot be read",
		Build: func(s *Scenario) {
			s.View.Minor = 36
			s.Add(Node("gpu-1"))
			s.Web(Request("example.com/gpu", "1"))
		},
		Cause: event.CauseResource, Says: []string{"A DeviceClass may serve example.com/gpu"},
	}})
}

func TestCompilingSelectorsCountsTowardsTheLimit(t *testing.T) {
	s := NewScenario()
	withDevices(s)
	template := ClaimTemplate("shop", "gpus", Wants{})
	request := template.Spec.Spec.Devices.Requests[0].Exactly
	for i := range 32 {
		expression := strings.Repeat("true && ", 1000) + strconv.Itoa(i) + " < 0"
		request.Selectors = append(request.Selectors, resourcev1.DeviceSelector{CEL: &resourcev1.CELDeviceSelector{Expression: expression}})
	}
	s.Add(template)
	s.Web(DevicesFrom("gpus"))
	if got := s.Diagnose(t); !strings.Contains(strings.Join(got.Unchecked, ""), OutOfSteps) {
		t.Errorf("it did not stop: %s", got.Summary)
	}
}
