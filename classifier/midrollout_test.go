package classifier_test

import (
	"testing"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestRivalsDuringARollout(t *testing.T) {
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
	}})
}
