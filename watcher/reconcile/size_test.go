package reconcile_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/test/scene"
	"github.com/unpend/unpend/watcher/reconcile"
)

func withCommandOf(size int) func(*daemon, *reconcile.Options) {
	return func(_ *daemon, options *reconcile.Options) {
		options.Diagnose = func(view *cluster.View, key cluster.WorkloadKey,
			options classifier.Options) (event.Diagnosis, bool) {
			diagnosis, stuck := scene.Diagnose(view, key, options)
			diagnosis.Fixes[0].Commands = []string{strings.Repeat("x", size)}
			return diagnosis, stuck
		}
	}
}

func (r *rig) wantShortened() {
	r.t.Helper()
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, e := range r.events {
		if !e.Data.Diagnosis.Fixes[0].CommandsOmitted {
			r.t.Errorf("the %s event is not shortened", e.Kind())
		}
	}
}

// smallStore refuses a record over 16 KiB with the real server's error.
type smallStore struct{ link }

func (s smallStore) Put(ctx context.Context, key string, record incident.Record, revision uint64) (uint64, error) {
	if encoded, _ := json.Marshal(record); len(encoded) > 16<<10 {
		return s.bus.Incidents().Put(ctx, key, make([]byte, 2<<20), revision)
	}
	return s.link.Put(ctx, key, record, revision)
}

func TestADiagnosisThatNATSWouldRefuseIsPublishedShortened(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]func(*daemon, *reconcile.Options){
		"any NATS": {withCommandOf(2 << 20)},
		"this one": {withCommandOf(64 << 10), func(d *daemon,
			options *reconcile.Options) {
			options.Store = smallStore{link{d}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.newDaemon(options...).start()
			pod := r.stick("web")
			r.expect("web", event.Classified, event.Opened)
			r.free(pod)
			r.expect("web", event.Classified, event.Opened, event.Resolved)
			r.wantShortened()
		})
	}
}

func TestAnEarlierReleasesOversizedOutboxIsPublished(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	pod := r.stick("web")
	record := *incident.Decide(incident.Input{Now: time.Now(), Config: r.settings.Load(), View: r.View, Key: keyOf(pod),
		Diagnose: scene.Diagnose}).Record
	// That release kept no phases.
	record.Memory.Phases = nil
	record.Diagnosis.Fixes[0].Commands = []string{strings.Repeat("x", 1<<20-2000)}
	if _, err := r.records.Put(t.Context(), "lab.shop.Pod.web", record, 0); err != nil {
		t.Fatal(err)
	}
	r.free(pod)
	r.newDaemon().start()
	r.expect("web", event.Classified, event.Opened, event.Resolved)
	r.wantShortened()
}
