package message_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
)

var since = time.Date(2026, time.March, 3, 9, 30, 0, 0, time.UTC)

const (
	goldenDiagnoses = "../../classifier/testdata/"
	taintedNode     = goldenDiagnoses + "the-tainted-node-that-the-selector-asks-for-is-the-cause.yaml"
)

// goldenDiagnosis reads a diagnosis that the classifier really gave.
func goldenDiagnosis(file string) event.Diagnosis {
	var d event.Diagnosis
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &d)
	}
	if err != nil {
		panic(err)
	}
	return d
}

// incidentOf gives an incident whose counts agree with the diagnosis.
func incidentOf(d event.Diagnosis) event.Data {
	pods := event.PodCounts{Wanted: d.PendingPods, Stuck: d.PendingPods}
	switch {
	case d.Severity == event.SeverityInfo:
		pods.Wanted, pods.Ready = 2, 2
	case d.Severity == event.SeverityWarning && d.Workload.Kind == "Deployment":
		pods.Wanted, pods.Ready = pods.Stuck+2, 2
	}
	return event.Data{Incident: event.Incident{Cluster: "prod", State: event.StateStuck, Since: since, Pods: pods}, Diagnosis: d}
}

func typical() (event.Data, message.Context) {
	return incidentOf(goldenDiagnosis(taintedNode)), message.Context{
		Mentions: []string{"S012AB3CD"}, ButtonValue: "incident.prod.1/0", SnoozeFor: 24 * time.Hour,
		Links: []message.Runbook{{Title: "Runbook", URL: "https://wiki.example/taint?a=1&b=2"}},
	}
}

// filled has text(n) in every string that can come from the cluster, where n is the longest that it can be.
func filled(text func(longest int) string) (event.Data, message.Context) {
	data, c := typical()
	repeat := func(n, longest int) (list []string) {
		for range n {
			list = append(list, text(longest))
		}
		return list
	}
	d := &data.Diagnosis
	data.Incident.Cluster, data.Incident.Ending, data.Incident.FixedBy = text(63), text(40), repeat(10, 400)
	data.Incident.Fault = &event.Fault{Pod: text(253), Container: text(63), Reason: text(128), Message: text(32768)}
	d.Namespace, d.Workload = text(63), event.Workload{Kind: text(63), Name: text(253)}
	d.Summary, d.Headline, d.Why, d.Obstacle, d.SchedulerMessage = text(2000), text(2000), text(2000), text(420), text(32768)
	d.NodeGroups = slices.Repeat([]event.NodeGroup{{NodeCount: 1, Pool: text(63), Failures: []event.Failure{{Subject: text(400)}}}}, 20)
	d.Notes, d.Unchecked, d.Autoscaler = repeat(20, 1000), repeat(20, 1000), &event.Autoscaler{Name: text(20), Message: text(1024)}
	d.Blockers = nil
	for range 50 {
		d.Blockers = append(d.Blockers, event.Blocker{
			Cause: event.CauseTaint, NodeCount: 5000, Nodes: repeat(event.MaxNames, 253), Detail: text(600),
			Taint: &event.Taint{Key: text(317), Value: text(63), Effect: "NoSchedule"},
		})
	}
	fix := event.Fix{
		Title: text(420), Detail: text(1000), Warning: text(1000), Verified: true,
		YAML: text(700), Commands: repeat(2, 900), Undo: repeat(2, 900),
	}
	d.Fixes = []event.Fix{fix, fix, fix, fix, fix}
	d.Workarounds = []event.Fix{fix, fix, fix, fix, fix}
	d.Change = &event.Change{Summary: text(2000), By: text(128), At: since}
	c.Notes = repeat(3, 200)
	return data, c
}

func largest() (event.Data, message.Context) {
	return filled(func(longest int) string { return strings.Repeat("x", longest) })
}

// everyKind builds each kind of message from one incident.
func everyKind(data event.Data, c message.Context, workloads int) map[string]message.Message {
	in := func(state event.State, outcome event.Outcome) event.Data {
		changed := data
		incident := &changed.Incident
		incident.State, incident.Outcome, incident.EndedAt = state, outcome, since.Add(252*time.Second)
		if incident.Fault == nil {
			incident.FixedBy, incident.Ending = []string{"a toleration for dedicated was added"}, "rolled back"
			incident.Fault = &event.Fault{Pod: "web-574fd47b8-g9wwl", Container: "app", Reason: "ImagePullBackOff",
				Message: `Back-off pulling image "web:v2"`}
		}
		return changed
	}
	stormOf := func(obstacle string, states ...event.Data) message.Storm {
		s := message.Storm{Cluster: data.Incident.Cluster, Obstacle: obstacle}
		for i := range workloads {
			item := message.ItemOf(states[i%len(states)])
			item.Workload.Name = fmt.Sprintf("%s-%d", item.Workload.Name, i)
			s.Members = append(s.Members, item)
		}
		return s
	}
	ready, removed := in(event.StateResolved, event.OutcomeReady), in(event.StateResolved, event.OutcomeRemoved)
	storm := stormOf(data.Diagnosis.Obstacle, data, data, in(event.StateScheduled, ""), ready)
	sample := data
	sample.Diagnosis.Workload = storm.Members[0].Workload
	storm.Sample, storm.Earlier = &sample, 2
	trickle, lull, adopted := storm, stormOf(data.Diagnosis.Obstacle, removed), stormOf(data.Diagnosis.Obstacle, ready)
	trickle.Others, lull.Recurring, adopted.Adopted = storm.Members[:2], true, true
	oldHeadline := message.Incident(data, c).Brief.Headline.String()
	again := c
	again.Earlier = message.Earlier{EndedAt: since.Add(-3 * time.Minute)}
	acked := c
	acked.Ack = message.Ack{AcknowledgedBy: "U0ONCALL1", AcknowledgedAt: since.Add(time.Hour), SnoozedBy: "U0ONCALL1",
		SnoozedUntil: since.Add(25 * time.Hour)}
	return map[string]message.Message{
		"alert":              message.Incident(data, c).Brief,
		"alert-scheduled":    message.Incident(in(event.StateScheduled, ""), acked).Brief,
		"alert-stalled":      message.Incident(in(event.StateStalled, ""), c).Brief,
		"alert-resolved":     message.Incident(ready, c).Brief,
		"alert-removed":      message.Incident(removed, c).Brief,
		"reply-new-cause":    message.NewCause(data, c).Brief,
		"reply-now-down":     message.NowWorse(data, c),
		"reply-now-yours":    message.NowYours(data, c).Brief,
		"alert-details":      message.Incident(data, c).Details,
		"alert-whole":        message.Incident(data, c).Whole(),
		"alert-again":        message.Incident(data, again).Brief,
		"storm-details":      storm.Alert(c).Details,
		"storm-now-down":     storm.NowDown(c),
		"reply-reminder":     message.Reminder(data, since.Add(4*time.Hour), c),
		"reply-stalled":      message.Stalled(in(event.StateStalled, ""), acked),
		"reply-ready":        message.Ending(ready),
		"reply-completed":    message.Ending(in(event.StateResolved, event.OutcomeCompleted)),
		"reply-removed":      message.Ending(removed),
		"storm":              storm.Alert(c).Brief,
		"storm-trickle":      trickle.Alert(c).Brief,
		"storm-lull":         lull.Alert(c).Brief,
		"storm-adopted-ends": adopted.Ending(),
		"orphan-ready":       message.Rechecked(ready, oldHeadline),
		"orphan-removed":     message.Rechecked(removed, oldHeadline),
		"orphan-stalled":     message.Rechecked(in(event.StateStalled, ""), ""),
		"orphan-superseded":  message.Superseded(data, oldHeadline),
		"orphan-storm":       message.StormLost(data.Incident.Cluster, storm.Alert(c).Brief.Headline.String()),
		"storm-backlog":      stormOf("", data).Alert(c).Brief,
		"storm-closed":       stormOf(data.Diagnosis.Obstacle, ready, removed).Alert(c).Whole(),
		"storm-growth":       storm.Growth(),
		"storm-reminder":     storm.Reminder(since.Add(4*time.Hour), c),
		"storm-recovered":    stormOf(data.Diagnosis.Obstacle, ready).Ending(),
		"storm-mixed-ends":   stormOf(data.Diagnosis.Obstacle, ready, removed).Ending(),
		"listing":            responder.Listing(stormOf("", data, in(event.StateStalled, "")).Members, "for this channel"),
		"listing-empty":      responder.Listing(nil, "for this channel"),
		"usage":              responder.Usage(),
	}
}

var responder = message.Responder{Command: "/unpend", Clusters: []string{"prod"}}
