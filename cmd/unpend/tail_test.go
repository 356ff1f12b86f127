package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/test/contract"
)

func tailInto(ctx context.Context, out io.Writer, args ...string) error {
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	root := newRootCommand()
	root.SetOut(out)
	root.SetErr(out)
	root.SetArgs(append([]string{"tail"}, args...))
	return root.ExecuteContext(ctx)
}

// tailedBus holds the events, and gives the config file of the unpend that would run it.
func tailedBus(t *testing.T, events ...event.Event) (b *bus.Bus, configFile string) {
	b, dir := bustest.Open(t, bustest.WithSubscriber(t, "robot", "s3cret")), t.TempDir()
	for name, text := range map[string]string{
		"password": "s3cret\r\n",
		"unpend.yaml": "nats: {listen: '" + strings.TrimPrefix(b.URL(),
			"nats://") + "', subscribers: [{user: robot, passwordFile: '" +
			filepath.Join(dir, "password") + "'}]}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, e := range events {
		if err := b.Publish(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	return b, filepath.Join(dir, "unpend.yaml")
}

// tailLines runs tail until it prints as many lines as wanted, since the mirror follows a moment behind.
func tailLines(t *testing.T, want int, args ...string) []string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		var out strings.Builder
		if err := tailInto(t.Context(), &out, args...); err != nil {
			t.Fatal(err)
		}
		if strings.Count(out.String(), "\n") >= want || time.Now().After(deadline) {
			return strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
		}
	}
}

func TestTailReplaysAndFilters(t *testing.T) {
	_, file := tailedBus(t, bustest.Event(event.Opened, "web"), bustest.Event(event.Scheduled, "web"),
		bustest.Event(event.Stalled, "web"), bustest.Event(event.Resolved, "web"))
	all := []string{
		"2026-03-01T12:01:00Z  opened      lab  shop/Deployment/web  cordon  2 stuck, 0/2 Ready: db-1 is cordoned",
		"2026-03-01T12:04:00Z  scheduled   lab  shop/Deployment/web  cordon  0/2 Ready",
		"2026-03-01T12:05:00Z  stalled     lab  shop/Deployment/web  cordon  0/2 Ready: ImagePullBackOff in pod web-1",
		"2026-03-01T12:06:00Z  resolved    lab  shop/Deployment/web  cordon  ready after 6m0s; node db-1 was uncordoned",
	}
	tailLines(t, len(all), "--config", file, "--follow=false")
	for flags, want := range map[string][]string{
		"--replay":   all,
		"--since 1d": all,
		"--since 0s": {},
		"-n sh* --cluster lab --cause cordon,pvc --event opened,resolved": {all[0], all[3]},
		"-n other":        {},
		"--cluster other": {},
		"--cause taint":   {},
	} {
		got := tailLines(t, len(want), append(strings.Fields(flags), "--config", file, "--follow=false")...)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", flags, diff)
		}
	}
}

func TestTailPutsNoControlCodeOnTheTerminal(t *testing.T) {
	e := bustest.Event(event.Opened, "web")
	e.Data.Diagnosis.Summary = "\x1b[2J\u009b31m\u202e\u2028\x7f\U000e0041\r\nforged line"
	b, file := tailedBus(t, e)
	if _, err := bus.NewRecords[incident.Record](b.Incidents(), incident.Format).Put(t.Context(), bus.Key(e.Subject), incident.Resume(e), 0); err != nil {
		t.Fatal(err)
	}
	printed := map[string]string{}
	for _, flags := range []string{"--follow=false", "--follow=false -o json", "--open", "--open -o json"} {
		lines := tailLines(t, 1, append(strings.Fields(flags), "--config", file)...)
		if len(lines) != 1 || !strings.Contains(lines[0], `\u202e`) ||
			strings.ContainsFunc(lines[0], func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Fatalf("%s: %q", flags, lines)
		}
		printed[flags] = lines[0]
	}
	body := []byte(printed["--follow=false -o json"])
	if err := contract.Validate(body); err != nil {
		t.Error(err)
	}
	var back event.Event
	if err := json.Unmarshal(body, &back); err != nil || back.Data.Diagnosis.Summary != e.Data.Diagnosis.Summary {
		t.Errorf("the summary reads back as %q, %v", back.Data.Diagnosis.Summary, err)
	}
}

func TestTailNeedsNoneOfSlacksSecrets(t *testing.T) {
	_, file := tailedBus(t, bustest.Event(event.Opened, "web"))
	nats, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), "app-token"), []byte("xapp-1"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLACK_BOT_TOKEN", "xoxb-1")
	for _, slack := range []string{
		"slack: {channel: alerts, appTokenFile: app-token}",
		"slack: {channel: alerts, botTokenFile: absent}",
		"routes: [{webhookURLFile: absent}]",
	} {
		t.Run(slack, func(t *testing.T) {
			if err := os.WriteFile(file, []byte(string(nats)+"\n"+slack), 0o600); err != nil {
				t.Fatal(err)
			}
			if lines := tailLines(t, 1, "--config", file, "--follow=false"); len(lines) != 1 {
				t.Errorf("got %q", lines)
			}
		})
	}
}

func TestTailListsOpenIncidents(t *testing.T) {
	b, file := tailedBus(t)
	records := bus.NewRecords[incident.Record](b.Incidents(), incident.Format)
	for _, e := range []event.Event{bustest.Event(event.Resolved, "api"), bustest.Event(event.Opened, "web")} {
		if _, err := records.Put(t.Context(), bus.Key(e.Subject), incident.Resume(e), 0); err != nil {
			t.Fatal(err)
		}
	}
	got := tailLines(t, 1, "--open", "--nats-url", b.URL(), "--user", "robot", "--password-file",
		filepath.Join(filepath.Dir(file), "password"))
	want := regexp.MustCompile(`^2026-03-01T12:00:00Z  stuck       lab  shop/Deployment/web  cordon  \d+d( \d+h)?  -  the terminal  2 stuck, 0/2 Ready: db-1 is cordoned$`)
	if len(got) != 1 || !want.MatchString(got[0]) {
		t.Errorf("got %q", got)
	}
}

func TestTailFollowsUntilItIsStopped(t *testing.T) {
	for name, replay := range map[string]bool{"live, with no login": false, "after a replay": true} {
		t.Run(name, func(t *testing.T) {
			b, file := tailedBus(t, bustest.Event(event.Classified, "web"))
			args, first := []string{"--nats-url", b.URL()}, "Waiting for events"
			if replay {
				args, first = []string{"--config", file, "--replay"}, "classified"
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			printed, out := io.Pipe()
			go func() { out.CloseWithError(tailInto(ctx, out, args...)) }()
			lines := bufio.NewScanner(printed)
			if !lines.Scan() || !strings.Contains(lines.Text(), first) {
				t.Fatalf("got %q, %v", lines.Text(), lines.Err())
			}
			if err := b.Publish(ctx, bustest.Event(event.Opened, "web")); err != nil {
				t.Fatal(err)
			}
			if !lines.Scan() || !strings.Contains(lines.Text(), "opened") {
				t.Fatalf("got %q, %v", lines.Text(), lines.Err())
			}
			if stop(); lines.Scan() || lines.Err() != nil {
				t.Errorf("after the stop: %q, %v", lines.Text(), lines.Err())
			}
		})
	}
}

func TestTailSaysWhatIsWrong(t *testing.T) {
	b, _ := tailedBus(t)
	for flags, want := range map[string]string{
		"--replay":         "need one from nats.subscribers",
		"--open":           "need one from nats.subscribers",
		"--since 30":       "--since",
		"--event open":     "use any of classified opened",
		"--cause taints":   "use any of taint cordon",
		"-n [":             "not a name or a pattern",
		"-o yaml":          "use text or json",
		"--open --replay":  "leave out --replay",
		"--user robot":     "give both",
		"--config no.yaml": "cannot read the config file",
	} {
		if err := tailInto(t.Context(), io.Discard, append(strings.Fields(flags), "--nats-url", b.URL())...); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", flags, err)
		}
	}
}
