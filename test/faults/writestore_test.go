//go:build unix

package faults

import (
	"context"
	"encoding/json"
	"flag"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
)

var writeStore = flag.String("write-store", "", "adds a store written by this checkout to testdata, under this name")

// write brings each incident to its state, and saves the store.
func (s storedFixture) write(folder string) {
	t, ctx, daemon := s.t, s.t.Context(), s.daemons[0]
	if _, err := os.Stat(folder); err == nil {
		t.Fatalf("%s exists, and later releases must go on reading it: choose another name", folder)
	}
	must(t, daemon.Start(ctx))
	s.slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Channel: teamChannel(s.unposted.team),
		Status: http.StatusInternalServerError, Times: fakeslack.Forever})
	for _, load := range append(s.storm, s.workloads...) {
		var options []objects.Option
		if load == s.unopened {
			options = append(options, objects.PodAnnotation("unpend.dev/pending-for", "1h"))
		}
		must(t, load.create(ctx, s.lab, options...))
		defer s.remove(load)
	}
	posts := func(team, want int) {
		t.Helper()
		must(t, lab.Until(ctx, "the posts in "+teamChannel(team), func() bool {
			parents := s.slack.Messages(teamChannel(team))
			return len(parents) == 1 && 1+len(s.slack.FollowUps(parents[0])) == want
		}))
	}
	s.awaitEvent(event.Classified, s.unopened)
	s.awaitEvent(event.Opened, s.unposted)
	s.awaitAlerts(0, s.stuck, s.stalled, s.unconfirmed)
	posts(stormTeam, 1)
	must(t, s.stalled.applyStage(ctx, s.lab, stalled))
	posts(s.stalled.team, 2)
	// Slack stores this ending, and unpend never learns of it.
	s.slack.Inject(fakeslack.Fault{Method: "chat.postMessage", Channel: teamChannel(s.unconfirmed.team), Hang: true,
		Stored: true})
	s.finish(s.unconfirmed)
	posts(s.unconfirmed.team, 2)
	must(t, daemon.Stop(ctx))
	s.save(folder)
}

func (s storedFixture) save(folder string) {
	saved := savedSlack{WrittenAt: time.Now().UTC()}
	for _, m := range s.slack.All() {
		saved.Messages = append(saved.Messages, savedMessage{m.ChannelName, m})
	}
	text, err := json.Marshal(saved)
	must(s.t, err)
	must(s.t, os.CopyFS(filepath.Join(folder, storedData), os.DirFS(s.daemons[0].DataDir)))
	must(s.t, os.WriteFile(filepath.Join(folder, storedSlack), append(text, '\n'), 0o600))
	must(s.t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(path); err == nil && entry.IsDir() && len(inside) == 0 {
			return os.WriteFile(filepath.Join(path, placeholder), nil, 0o600)
		}
		return err
	}))
}

// remove deletes a workload, so that the namespace is empty for the next store.
func (s storedFixture) remove(load *workload) {
	ctx := context.WithoutCancel(s.t.Context())
	must(s.t, load.applyStage(ctx, s.lab, deleted))
	_, err := s.lab.AwaitPods(ctx, s.name, load.name, 0, func(*corev1.Pod) bool { return true })
	must(s.t, err)
}
