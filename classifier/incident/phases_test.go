package incident_test

import (
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/objects"
)

func TestReplay(t *testing.T) {
	// ends frees the pods, and gives how long after the start other settings would have alerted.
	ends := func(tl *timeline, change func(*config.Noise)) string {
		tl.start(tl.pods...)
		for tl.evaluate(); tl.record != nil; tl.evaluate() {
			tl.now = tl.decision.RequeueAt
		}
		proposed := config.Default()
		change(&proposed.Noise)
		if at, _, opened := incident.Replay(proposed, tl.last()); opened {
			return at.Sub(zero).String()
		}
		return "never"
	}
	nodeComing := func(tl *timeline) {
		tl.deploy(1)
		tl.expect("10s", "0s classified")
		tl.adjust = func(d *event.Diagnosis) { d.Autoscaler = &event.Autoscaler{Name: "Karpenter", NodeComing: true} }
		tl.expect("3m")
	}
	play(t, map[string]func(*timeline){
		"a longer wait alerts later": func(tl *timeline) {
			tl.open(1)
			tl.equal(ends(tl, func(n *config.Noise) { n.PendingFor = 90 * time.Second }), "1m30s")
		},
		"or never": func(tl *timeline) {
			tl.open(1)
			tl.equal(ends(tl, func(n *config.Noise) { n.PendingFor = 2 * time.Minute }), "never")
		},
		"a node on its way, of which no event told, still holds back": func(tl *timeline) {
			nodeComing(tl)
			tl.equal(ends(tl, func(n *config.Noise) { n.PendingFor = 30 * time.Second }), "never")
		},
		"until a shorter grace ends": func(tl *timeline) {
			nodeComing(tl)
			tl.equal(ends(tl, func(n *config.Noise) { n.AutoscalerGrace = 2 * time.Minute }), "2m0s")
		},
		"an annotation wins over the proposal": func(tl *timeline) {
			tl.deploy(1, objects.Annotation("unpend.dev/pending-for", "100s"))
			tl.expect("2m", "0s classified", "1m40s opened")
			tl.equal(ends(tl, func(n *config.Noise) { n.PendingFor = time.Hour }), "1m40s")
		},
		"an incident that has flapped keeps the stretch in which it alerted": func(tl *timeline) {
			tl.deploy(1)
			tl.expect("0s", "0s classified")
			for i := range 2 * event.MaxPhases {
				tl.adjust = func(d *event.Diagnosis) { d.Preempting = i%2 == 0 }
				tl.expect("1s")
			}
			tl.expect("5m", "1m0s opened")
			tl.equal(ends(tl, func(n *config.Noise) { n.PendingFor = 4 * time.Minute }), "4m0s")
			tl.equal(len(tl.last().Incident.Phases), event.MaxPhases)
		},
	})
}

func TestALongRolloutReplaysAsItsLongestWait(t *testing.T) {
	var rollout event.Data
	now := zero
	for pod := range 200 {
		rollout.Incident.Phases = event.AppendPhase(rollout.Incident.Phases, event.Phase{At: now, Stuck: true, Cause: event.CauseResource, WaitFrom: now})
		if now = now.Add(20 * time.Second); pod == 70 {
			now = now.Add(25 * time.Second)
		}
	}
	rollout.Incident.Phases, rollout.Incident.EndedAt = event.AppendPhase(rollout.Incident.Phases, event.Phase{At: now}), now
	for pendingFor, want := range map[time.Duration]bool{44 * time.Second: true, 46 * time.Second: false} {
		settings := config.Default()
		settings.Noise.PendingFor = pendingFor
		if _, _, opened := incident.Replay(settings, rollout); opened != want {
			t.Errorf("with pendingFor %s, opened is %t", pendingFor, opened)
		}
	}
}
