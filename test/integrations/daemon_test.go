//go:build integrations && unix

package integrations

import (
	"slices"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/lab/karpenter"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestTheDaemonIsQuietWhileAMachineBootsAndAlertsOnAPoolAtItsLimit(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	s, err := newSite(ctx)
	must(err)
	t.Cleanup(s.close)
	_, err = s.build(ctx, &scenario{pools: []karpenter.Pool{{Name: "general"}, {Name: "batch", Limits: limitOf("cpu", "0")}}})
	must(err)
	r := rig.Start(t, rig.Options{Lab: s.lab, Config: "noise: {pendingFor: 5s}"})
	inPool := func(name, pool string) objects.Object {
		return objects.Deployment(namespace, name, objects.Request("cpu", "500m"), objects.NodeSelector(karpenter.LabelPool, pool))
	}

	s.karpenter.Cloud.Slow.Store(true)
	must(s.lab.Create(ctx, inPool("web", "general")))
	must(await(ctx, func() error {
		claims, err := s.karpenter.Claims(ctx)
		return errorUnless(len(claims) == 1, "there are %d claims (%v)", len(claims), err)
	}))
	_, err = r.Events.Await(ctx, event.Classified, namespace, "web")
	must(err)

	// This one is stuck later, so its alert shows that the first one's was due.
	must(s.lab.Create(ctx, inPool("report", "batch")))
	opened, err := r.Events.Await(ctx, event.Opened, namespace, "report")
	must(err)
	diagnosis := opened.Data.Diagnosis
	if diagnosis.Cause != event.CausePoolLimit || !diagnosis.Fixes[0].Verified {
		t.Fatalf("want pool-limit with a verified fix, got %+v", diagnosis)
	}
	must(lab.Until(ctx, "the alert", func() bool { return len(r.Slack.Messages(rig.DefaultChannel)) > 0 }))

	s.karpenter.Cloud.Slow.Store(false)
	for _, command := range diagnosis.Fixes[0].Commands {
		_, err := s.lab.Shell(ctx, command)
		must(err)
	}
	for _, name := range []string{"web", "report"} {
		_, err = r.Events.Await(ctx, event.Resolved, namespace, name)
		must(err)
	}
	if slices.ContainsFunc(r.Events.Of(namespace, "web"), func(e rig.Received) bool { return e.Kind() == event.Opened }) {
		t.Error("web got an alert while its machine was booting")
	}
}
