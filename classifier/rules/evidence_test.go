package rules

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
)

// Open incidents store these digests. If one changes, an upgrade reports an edit that nobody made.
func TestSpecDigestsArePinned(t *testing.T) {
	spec := &corev1.PodSpec{
		NodeSelector: map[string]string{"pool": "db"}, SchedulerName: "batch",
		Affinity:                  &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{}},
		TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: "zone"}},
		Containers: []corev1.Container{{Ports: []corev1.ContainerPort{{HostPort: 80,
			Protocol: corev1.ProtocolTCP}}}},
	}
	got := map[event.Cause]string{}
	for _, cause := range event.Causes() {
		if digest := specDigest(cause, spec); digest != "" {
			got[cause] = digest
		}
	}
	want := map[event.Cause]string{
		"selector":        "5d675e935a766c49",
		"pod-affinity":    "f78c4ebb3b76774d",
		"topology-spread": "59f79fc69cb34d21",
		"device":          "161a1bfffa621be8",
		"host-port":       "ae602402d9159c07",
		"scheduler":       "a7dc273e08558f38",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
