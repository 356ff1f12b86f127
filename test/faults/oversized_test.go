//go:build unix

package faults

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

// The first release published oversized events, and then could not store a second one in the same record.
func TestDeliveryResumesAfterAnOversizedEventBlockedIt(t *testing.T) {
	t.Parallel()
	w, ctx := newInstallation(t, "jammed", 1), t.Context()
	daemon, js := w.daemons[0], connect(t, w.nats.URL())
	must(t, daemon.Start(ctx))
	publish := func(e event.Event) {
		e.Data.Diagnosis.Fixes[0].Commands = []string{"kubectl patch " + strings.Repeat("x", 600_000)}
		e.Time = time.Now()
		body, err := json.Marshal(e)
		must(t, err)
		_, err = js.Publish(ctx, e.NATSSubject(), body)
		must(t, err)
	}
	publish(bustest.Event(event.Opened, "big"))
	must(t, lab.Until(ctx, "the shortened alert", func() bool { return len(w.slack.Messages(rig.DefaultChannel)) == 1 }))
	daemon.Kill()
	update := bustest.Event(event.Updated, "big")
	update.Data.Incident.PreviousCause = event.CauseTaint
	publish(update)
	_, err := js.Publish(ctx, event.SubjectPrefix+".lab.opened.taint.shop.garbage", []byte("no event"))
	must(t, err)

	must(t, daemon.Start(ctx))
	innocent := w.createStuck("innocent", deleted)
	w.awaitAlerts(0, innocent)
	w.finish(innocent)
	must(t, lab.Until(ctx, "the shortened reply", func() bool {
		return slices.ContainsFunc(w.slack.FollowUps(w.slack.Messages(rig.DefaultChannel)[0]), func(m fakeslack.Message) bool {
			return strings.Contains(m.PlainText(), "The command cannot be shown whole")
		})
	}))
	if !hasMetric(ctx, daemon, `unpend_set_aside_total{by="notifier"} 1`) {
		t.Errorf("the message that is no event was not counted:\n%s", tail(daemon.Log()))
	}
}
