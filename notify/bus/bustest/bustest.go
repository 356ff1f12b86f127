// Package bustest gives tests a real, embedded bus.
package bustest

import (
	"encoding/hex"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
)

// Settings are the defaults with a new data directory and no port. For a free port, set Listen to 127.0.0.1:0
// and ask the bus for its URL.
func Settings(t testing.TB) config.NATS {
	settings := config.Default().NATS
	settings.Listen, settings.DataDir = "", t.TempDir()
	return settings
}

// WithSubscriber is Settings with a free port and one login.
func WithSubscriber(t testing.TB, user, password string) config.NATS {
	settings := Settings(t)
	settings.Listen, settings.Subscribers = "127.0.0.1:0", []config.Subscriber{{User: user, Password: config.Secret(password)}}
	return settings
}

// New opens a bus with Settings.
func New(t testing.TB) *bus.Bus {
	t.Helper()
	return Open(t, Settings(t))
}

// Open opens a bus that closes with the test. For a restart, close it earlier and open the same settings again.
func Open(t testing.TB, settings config.NATS) *bus.Bus {
	t.Helper()
	b, err := bus.Open(t.Context(), settings, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// Event is a step in the incident of a Deployment in the namespace shop, which a cordon holds.
// Its sequence is the kind's place in event.Kinds, and each step takes a minute.
func Event(kind event.Kind, workload string) event.Event {
	since := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	step := slices.Index(event.Kinds(), kind)
	at := since.Add(time.Duration(step) * time.Minute)
	incident := event.Incident{
		ID: hex.EncodeToString([]byte(workload)), Cluster: "lab", Sequence: step + 1, State: event.StateStuck, Since: since,
		Pods: event.PodCounts{Wanted: 2, Stuck: 2},
	}
	if kind != event.Classified {
		incident.OpenedAt = since.Add(time.Minute)
	}
	switch kind {
	case event.Scheduled:
		incident.State = event.StateScheduled
	case event.Stalled:
		incident.State, incident.Fault = event.StateStalled, &event.Fault{Pod: workload + "-1", Reason: "ImagePullBackOff"}
	case event.Resolved:
		incident.State, incident.Outcome, incident.EndedAt = event.StateResolved, event.OutcomeReady, at
		incident.FixedBy = []string{"node db-1 was uncordoned"}
	}
	return event.New(kind, at, event.Data{Incident: incident, Diagnosis: event.Diagnosis{
		Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: workload},
		Cause: event.CauseCordon, Summary: "db-1 is cordoned",
		Fixes: []event.Fix{{Title: "Uncordon db-1", AppliedBy: event.RoleAdmin, Verified: true, Patches: []event.Patch{{
			Target: event.Target{APIVersion: "v1", Kind: "Node", Name: "db-1"},
			Type:   event.PatchMerge, Body: []byte(`{"spec":{"unschedulable":false}}`),
		}}}},
	}})
}
