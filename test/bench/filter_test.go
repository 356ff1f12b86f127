//go:build linux

package main

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/bench/fleet"
	"github.com/unpend/unpend/test/lab"
)

func TestFilteredNamespacesRaiseNoIncidentButStillFillTheNodes(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := (&bench{dir: t.TempDir(), shrink: 1}).startReplay(fleet.Size{Nodes: 10, Pods: 300})
	must(err)
	defer r.Close()
	// No running pod is in team-20, so the nodes would be empty if the filter hid the others.
	d, err := startDaemon(t.Context(), r.kubeconfig, "namespaces: {include: [team-20]}")
	must(err)
	defer d.close()

	r.Put(r.size.Stuck(19, event.CauseResource, 1, metav1.Now()).Objects...)
	must(lab.Until(t.Context(), "the workload of team-19 to be passed over", func() bool {
		count, _ := d.metric(t.Context(), `unpend_alerts_suppressed_total{reason="namespace-excluded"}`)
		return count > 0
	}))
	r.Put(r.size.Stuck(20, event.CauseResource, 1, metav1.Now()).Objects...)
	_, err = d.await(t.Context(), event.Classified, 1)
	must(err)
	first, err := d.events("")[0].decoded()
	must(err)
	if got := first.Data.Diagnosis; got.Namespace != "team-20" || !strings.Contains(got.Summary, "the most is 7 on") {
		t.Errorf("the first event is about %s: %s; want team-20, on nodes with 7 CPUs free", got.Namespace, got.Summary)
	}
}
