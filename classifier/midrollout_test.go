package classifier_test

import (
	"testing"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestWhatARolloutCanUpset(t *testing.T) {
	Check(t, []Case{{
		Name: "rivals may take the room of each pod that a StatefulSet replaces",
		Build: func(s *Scenario) {
			set := StatefulSet("shop", "web", Replicas(5), Request("cpu", "1500m"))
			s.Add(set, Node("ash", Allocatable("cpu", "3900m")), Node("birch", Allocatable("cpu", "1")),
				Node("elm", Allocatable("cpu", "1")), Node("fir", Allocatable("cpu", "3900m")))
			s.AddPods(set, set.Spec.Template, "web", []string{"fir", "fir", "ash", "ash", Unschedulable})
			s.Rival("first", 1, Request("cpu", "1500m"))
			s.Rival("second", 1, Request("cpu", "1500m"))
		},
		Cause: event.CauseResource, Says: []string{"Lower the cpu request", "room that an old pod gives up"},
	}, {
		Name: "a new node does not vouch for the scheduler of the next template",
		Build: func(s *Scenario) {
			set := StatefulSet("shop", "web", Replicas(2), Request("cpu", "3"))
			old := *set.Spec.Template.DeepCopy()
			set.Spec.Template.Spec.SchedulerName, set.Status.UpdateRevision = "batch", "new"
			s.Add(set, Node("ash", Allocatable("cpu", "4")))
			s.AddPods(set, old, "web", []string{"ash", Unschedulable}, Label("controller-revision-hash", "old"))
		},
		Cause: event.CauseResource, Says: []string{"the scheduler batch, which has placed none"}, Never: []string{"Add 1 node"},
	}})
}
