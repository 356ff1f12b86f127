package classifier_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
)

func TestZonesOfOldNodes(t *testing.T) {
	Check(t, []Case{{
		Name: "a new node gets the zone label that its model has only in the beta form",
		Build: func(s *Scenario) {
			bound := Edit(func(c *corev1.PersistentVolumeClaim) { c.Spec.VolumeName, c.Status.Phase = "disk", corev1.ClaimBound })
			s.Add(Node("elm", Label(corev1.LabelFailureDomainBetaZone, "north")), Volume("disk", "", Zone("north")), Claim("shop", "data", "", bound))
			s.Web(Mount("data"))
		},
		Cause: event.CausePVC, Says: []string{`"labels":{"topology.kubernetes.io/zone":"north"}`},
	}})
}
