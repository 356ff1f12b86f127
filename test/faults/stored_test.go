//go:build unix

package faults

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

// Each folder in testdata holds a data directory that a release wrote, and what Slack showed then. None may change.
const (
	storedData  = "data"
	storedSlack = "slack.json"
	// placeholder keeps an empty directory in git.
	placeholder = ".gitkeep"
)

type savedSlack struct {
	WrittenAt time.Time      `json:"writtenAt"`
	Messages  []savedMessage `json:"messages"`
}

type savedMessage struct {
	Channel string `json:"channel"`
	fakeslack.Message
}

// storedFixture is an installation with an incident in each state that a store can hold.
type storedFixture struct {
	*installation
	unopened, stuck, stalled, unposted, unconfirmed *workload
	storm                                           []*workload
}

const stormTeam = 0

func newStoredFixture(t *testing.T) storedFixture {
	t.Helper()
	s := storedFixture{installation: newInstallation(t, "stored", 0)}
	load := func(name string, team int, end stage) *workload {
		return &workload{namespace: s.name, name: name, team: team, stages: []stage{end}}
	}
	s.unopened, s.stuck, s.stalled = load("unopened", 1, deleted), load("stuck", 1, fixed), load("stalled", 2, deleted)
	s.unposted, s.unconfirmed = load("unposted", 3, fixed), load("unconfirmed", 4, fixed)
	s.unopened.shortLived = true
	s.workloads = []*workload{s.unopened, s.stuck, s.stalled, s.unposted, s.unconfirmed}
	for _, name := range []string{"storm-a", "storm-b", "storm-c"} {
		s.storm = append(s.storm, load(name, stormTeam, deleted))
	}
	must(t, s.daemons[0].Configure(strings.NewReplacer(
		fmt.Sprint("workloads: ", stormThreshold()), "workloads: 3, window: 3s", "nats: {", "nats: {retention: {maxAge: 36500d}, ",
	).Replace(s.config)))
	return s
}

func TestTheIncidentsInAnEarlierReleasesStoreAreFinished(t *testing.T) {
	t.Parallel()
	if *writeStore != "" {
		t.Run("writing", func(t *testing.T) { newStoredFixture(t).write(filepath.Join("testdata", *writeStore)) })
	}
	folders, err := os.ReadDir("testdata")
	if err != nil || len(folders) == 0 {
		t.Fatalf("there is no store in testdata: %v", err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			s, ctx := newStoredFixture(t), t.Context()
			s.restore(filepath.Join("testdata", folder.Name()))
			// These two are still stuck. The others have been deleted meanwhile.
			for _, load := range []*workload{s.stuck, s.unposted} {
				must(t, load.create(ctx, s.lab))
				t.Cleanup(func() { s.remove(load) })
				_, err := s.lab.AwaitPods(ctx, s.name, load.name, 1, lab.Unschedulable)
				must(t, err)
			}
			must(t, s.daemons[0].Start(ctx))
			s.awaitAlerts(0, s.unposted)
			s.finish(s.stuck, s.unposted)
			s.filter = s.withoutStorm
			s.verify(ctx)
			must(t, lab.Until(ctx, "the storm's one message to be closed with one reply", func() bool {
				parents := s.slack.Messages(teamChannel(stormTeam))
				return len(parents) == 1 && !tagOf(parents[0].Metadata).Open && len(s.slack.FollowUps(parents[0])) == 1
			}))
		})
	}
}

func (s storedFixture) withoutStorm(h *history) {
	h.events = slices.DeleteFunc(h.events, func(e rig.Received) bool { return e.Data.Routing.Labels["team"] == teamChannel(stormTeam) })
	h.messages = slices.DeleteFunc(h.messages, func(m fakeslack.Message) bool { return m.ChannelName == teamChannel(stormTeam) })
}

func (s storedFixture) restore(folder string) {
	t, dataDir := s.t, s.daemons[0].DataDir
	text, err := os.ReadFile(filepath.Join(folder, storedSlack))
	must(t, err)
	var saved savedSlack
	must(t, json.Unmarshal(text, &saved))
	for _, m := range saved.Messages {
		must(t, s.slack.Restore(m.Channel, m.Message))
	}
	must(t, os.CopyFS(dataDir, os.DirFS(filepath.Join(folder, storedData))))
	must(t, filepath.WalkDir(dataDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == placeholder {
			return os.Remove(path)
		}
		return err
	}))
	shiftTimes(t, dataDir, time.Since(saved.WrittenAt).Truncate(time.Second))
}

var timestamp = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)"`)

// shiftTimes makes the records as young as when they were written: unpend gives up on those that are months old.
// It edits their text, so it knows nothing of their format.
func shiftTimes(t *testing.T, dataDir string, by time.Duration) {
	t.Helper()
	store, err := bus.Open(t.Context(), config.NATS{DataDir: dataDir}, slog.New(slog.DiscardHandler))
	must(t, err)
	defer store.Close()
	for _, bucket := range []*bus.Bucket{store.Incidents(), store.Notifications()} {
		type held struct {
			value    []byte
			revision uint64
		}
		records := map[string]held{}
		must(t, bucket.Each(t.Context(), "", func(key string, value []byte, revision uint64) error {
			records[key] = held{value, revision}
			return nil
		}))
		for key, record := range records {
			_, err := bucket.Put(t.Context(), key, timestamp.ReplaceAllFunc(record.value, func(text []byte) []byte {
				var at time.Time
				if at.UnmarshalJSON(text) != nil || at.IsZero() {
					return text
				}
				return []byte(`"` + at.Add(by).Format(time.RFC3339Nano) + `"`)
			}), record.revision)
			must(t, err)
		}
	}
}

func (s storedFixture) awaitEvent(kind event.Kind, load *workload) {
	s.t.Helper()
	must(s.t, lab.Until(s.t.Context(), string(kind)+" for "+load.name, func() bool { return s.hasSeen(load.name, kind) }))
}
