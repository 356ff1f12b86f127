package incident_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/scene"
)

const dedicated = "dedicated=database:NoSchedule"

var zero = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// timeline drives Decide as the loop does: after each change, and whenever it asks for another evaluation.
type timeline struct {
	*scene.Scene
	t      *testing.T
	now    time.Time
	config *config.Config
	key    cluster.WorkloadKey
	// adjust changes the stand-in diagnosis.
	adjust func(*event.Diagnosis)
	// forgetful restarts the process before every change, so that only what was stored is left.
	forgetful bool

	namespace *corev1.Namespace
	node      *corev1.Node
	web       *appsv1.Deployment
	set       *appsv1.ReplicaSet
	pods      []*corev1.Pod

	record   *incident.Record
	stored   []byte
	writes   int
	decision incident.Decision
	events   []event.Event
	checked  int
}

func newTimeline(t *testing.T) *timeline {
	tl := &timeline{
		t: t, now: zero, config: config.Default(), adjust: func(*event.Diagnosis) {},
		key:       cluster.WorkloadKey{Namespace: "shop", Kind: "Deployment", Name: "web"},
		namespace: objects.Namespace("shop"), node: objects.Node("db-1", objects.Taint(dedicated)),
	}
	tl.Scene = scene.New(func() time.Time { return tl.now })
	tl.Put(tl.namespace)
	tl.Put(tl.node)
	return tl
}

// play runs each scenario twice, since a restart must change nothing.
func play(t *testing.T, scenarios map[string]func(*timeline)) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) { scenario(newTimeline(t)) })
		t.Run(name+", through restarts", func(t *testing.T) {
			tl := newTimeline(t)
			tl.forgetful = true
			scenario(tl)
		})
	}
}

// deploy creates the Deployment with all its pods stuck.
func (tl *timeline) deploy(replicas int32, options ...objects.Option) {
	tl.web = objects.Deployment("shop", "web", append(options, objects.Replicas(replicas))...)
	tl.set = tl.Revise(tl.web, "v1")
	for range replicas {
		tl.pods = append(tl.pods, tl.spawn(tl.Refused()))
	}
}

// open deploys, and goes on to two minutes, past the opening.
func (tl *timeline) open(replicas int32, options ...objects.Option) {
	tl.t.Helper()
	tl.deploy(replicas, options...)
	tl.expect("2m", "0s classified", "1m0s opened")
}

func (tl *timeline) spawn(options ...objects.Option) *corev1.Pod {
	return tl.Spawn(tl.set, tl.set.Spec.Template, options...)
}

func (tl *timeline) start(pods ...*corev1.Pod) {
	for _, pod := range pods {
		tl.Put(pod, tl.Bound("db-1"), tl.Ready())
	}
}

func (tl *timeline) blame(cause event.Cause, nodes ...string) {
	tl.adjust = func(d *event.Diagnosis) {
		d.Cause, d.GroupKey = cause, string(cause)
		d.Blockers = []event.Blocker{{Cause: cause, NodeCount: len(nodes), Nodes: nodes[:min(len(nodes), event.MaxNames)]}}
	}
}

func (tl *timeline) evaluate() {
	tl.decision = incident.Decide(incident.Input{
		Now: tl.now, Config: tl.config, View: tl.View, Key: tl.key, Record: tl.record,
		Diagnose: func(view *cluster.View, key cluster.WorkloadKey, options classifier.Options) (event.Diagnosis, bool) {
			diagnosis, stuck := scene.Diagnose(view, key, options)
			tl.adjust(&diagnosis)
			return diagnosis, stuck
		},
	})
	tl.record = tl.decision.Record
	if !tl.decision.Store {
		return
	}
	for _, e := range tl.record.Events() {
		contract.Check(tl.t, e)
		if n := len(tl.events); n > 0 && tl.last().Incident.ID == e.Data.Incident.ID &&
			e.Data.Incident.Sequence != tl.last().Incident.Sequence+1 {
			tl.t.Errorf("event %s follows %s", e.ID, tl.events[n-1].ID)
		}
		tl.events = append(tl.events, e)
		tl.checkReplay(e.Data)
	}
	tl.record.Outbox = nil
	if tl.record.Incident.State == event.StateResolved {
		tl.record = nil
	}
	tl.stored, _ = json.Marshal(tl.record)
	tl.writes++
}

// checkReplay holds every scenario to this: under the settings that ran, a backtest opens what was opened, and as early.
func (tl *timeline) checkReplay(data event.Data) {
	if len(data.Incident.Phases) == 0 || !tl.config.Namespaces.Allows(tl.key.Namespace) {
		return
	}
	if at, _, _ := incident.Replay(tl.config, data); !at.Equal(data.Incident.OpenedAt) {
		tl.t.Errorf("it was opened at %s, and a replay of %+v says %s", data.Incident.OpenedAt, data.Incident.Phases, at)
	}
}

// expect lets time pass, and compares the events since the last call, as "time kind", with those wanted.
func (tl *timeline) expect(length string, want ...string) {
	tl.t.Helper()
	span, err := time.ParseDuration(length)
	if err != nil {
		tl.t.Fatal(err)
	}
	if tl.forgetful && tl.stored != nil {
		tl.record = nil
		if err := json.Unmarshal(tl.stored, &tl.record); err != nil {
			tl.t.Fatal(err)
		}
	}
	end := tl.now.Add(span)
	for tl.evaluate(); !tl.decision.RequeueAt.IsZero() && !tl.decision.RequeueAt.After(end); tl.evaluate() {
		tl.now = tl.decision.RequeueAt
	}
	tl.now = end

	var got []string
	for _, e := range tl.events[tl.checked:] {
		line, state := fmt.Sprint(e.Time.Sub(zero), " ", e.Kind()), e.Data.Incident
		switch {
		case state.PreviousCause != "":
			line += fmt.Sprintf(" %s to %s", state.PreviousCause, e.Data.Diagnosis.Cause)
		case e.Kind() == event.Stalled:
			line += " " + state.Fault.Reason
		case state.Ending != "":
			line += fmt.Sprintf(" %s: %s", state.Outcome, state.Ending)
		case state.Outcome != "":
			line += " " + string(state.Outcome)
		}
		got = append(got, line)
	}
	tl.checked = len(tl.events)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tl.t.Fatalf("events until %s (-want +got):\n%s", tl.now.Sub(zero), diff)
	}
}

func (tl *timeline) last() event.Data { return tl.events[len(tl.events)-1].Data }

func (tl *timeline) equal(got, want any) {
	tl.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tl.t.Errorf("(-want +got):\n%s", diff)
	}
}

func (tl *timeline) quiet(want incident.Reason) {
	tl.t.Helper()
	tl.equal(tl.decision.Quiet, want)
}
