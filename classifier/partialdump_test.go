package classifier_test

import (
	"testing"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestNothingIsAssertedOfWhatADumpMayLack(t *testing.T) {
	dump := func(s *Scenario, message string, unsure ...string) {
		s.View.Presumed, s.SchedulerMessage = true, message
		for _, kind := range unsure {
			s.View.Coverage[kind] = cluster.Unsure
		}
	}
	Check(t, []Case{{
		Name: "a dump without claims does not show that an unbound one is missing",
		Build: func(s *Scenario) {
			dump(s, "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.", cluster.KindClaim)
			s.Add(Node("n1"))
			s.Web(Mount("data"))
		},
		Cause: event.CausePVC, Says: []string{"kubectl get persistentvolumeclaims"}, Never: []string{"does not exist"},
	}, {
		Name: "the scheduler vouches only for the missing claim that it names",
		Build: func(s *Scenario) {
			dump(s, `0/1 nodes are available: persistentvolumeclaim "logs" not found.`, cluster.KindClaim)
			s.Add(Node("n1"))
			s.Web(Mount("data"), Mount("logs"))
		},
		Cause: event.CausePVC, Says: []string{"the claim logs does not exist"}, Never: []string{"the claim data"},
	}, {
		Name: "room that a dump shows is no proof against the scheduler",
		Build: func(s *Scenario) {
			dump(s, "0/1 nodes are available: 1 Insufficient cpu.")
			s.Add(Node("n1"))
			s.Web(Request("cpu", "1"))
		},
		Cause: event.CauseResource, Says: []string{"The dump may lack objects of other namespaces"}, Never: []string{"fitsNow"},
	}, {
		Name: "no fix is verified beside pods that may be unseen",
		Build: func(s *Scenario) {
			dump(s, "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.", cluster.KindPod)
			s.Add(Node("n1"))
			s.Web(NodeSelector("disk", "ssd"))
		},
		Cause: event.CauseSelector, First: "Label n1 with disk=ssd",
	}, {
		Name: "nor on fewer nodes than the scheduler counted",
		Build: func(s *Scenario) {
			dump(s, "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector.")
			s.Add(Node("n1"))
			s.Web(NodeSelector("disk", "ssd"))
		},
		Cause: event.CauseSelector, Says: []string{"counted 3 nodes, and the dump has 1"},
	}})
}
