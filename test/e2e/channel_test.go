//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

// workspace gives a Slack with the default channel and these.
func workspace(t *testing.T, channels ...string) *fakeslack.Slack {
	t.Helper()
	slack, err := fakeslack.Start(append(channels, rig.DefaultChannel)...)
	must(t, err)
	t.Cleanup(slack.Close)
	return slack
}

func firstLine(m fakeslack.Message) string {
	line, _, _ := strings.Cut(m.PlainText(), "\n")
	return line
}

func transcript(messages []fakeslack.Message) string {
	var text strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&text, "\n#%s %s\n", m.ChannelName, m.PlainText())
	}
	return text.String()
}

// messagesAbout gives the messages and replies, in all channels, whose first line names a workload as namespace/name.
func messagesAbout(slack *fakeslack.Slack, workload string) []fakeslack.Message {
	return slices.DeleteFunc(slack.News(), func(m fakeslack.Message) bool {
		return !strings.Contains(firstLine(m),
			" "+workload+" ")
	})
}

func lacking(text string, parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.Contains(text, part) })
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	if missing := lacking(text, parts); len(missing) > 0 {
		t.Errorf("want %q in:\n%s", missing, text)
	}
}

// awaitAmong waits for a message that has all these parts.
func awaitAmong(t *testing.T, messages func() []fakeslack.Message, parts ...string) (found fakeslack.Message) {
	t.Helper()
	must(t, lab.Eventually(t.Context(), func() error {
		all := messages()
		for _, found = range all {
			if len(lacking(found.PlainText(), parts)) == 0 {
				return nil
			}
		}
		return fmt.Errorf("no message has %q among:%s", parts, transcript(all))
	}))
	t.Log(transcript([]fakeslack.Message{found}))
	return found
}

func awaitMessage(t *testing.T, slack *fakeslack.Slack, channel string, parts ...string) fakeslack.Message {
	t.Helper()
	return awaitAmong(t, func() []fakeslack.Message { return slack.Messages(channel) }, parts...)
}

func awaitReply(t *testing.T, slack *fakeslack.Slack, alert fakeslack.Message, parts ...string) fakeslack.Message {
	t.Helper()
	return awaitAmong(t, func() []fakeslack.Message { return slack.FollowUps(alert) }, parts...)
}

// awaitDetails waits until an alert's Details have these parts.
func awaitDetails(t *testing.T, slack *fakeslack.Slack, alert fakeslack.Message, parts ...string) {
	t.Helper()
	awaitAmong(t, func() []fakeslack.Message { return slack.Replies(alert) }, append(parts, "Details")...)
}

// awaitEdit waits until the alert itself has these parts.
func awaitEdit(t *testing.T, slack *fakeslack.Slack, alert fakeslack.Message, parts ...string) fakeslack.Message {
	t.Helper()
	return awaitAmong(t, func() []fakeslack.Message {
		return slices.DeleteFunc(slack.Messages(alert.ChannelID), func(m fakeslack.Message) bool { return m.TS != alert.TS })
	}, parts...)
}

func wantMessages(t *testing.T, messages []fakeslack.Message, count int) {
	t.Helper()
	if len(messages) != count {
		t.Errorf("want %d messages, got %d:%s", count, len(messages), transcript(messages))
	}
}

// paste runs the commands of an alert's fix, as a reader would copy them.
func paste(t *testing.T, l *lab.Lab, alert fakeslack.Message) {
	t.Helper()
	// The commands are the last of its code blocks.
	parts := strings.Split(alert.PlainText(), "```")
	if len(parts) < 3 {
		t.Fatalf("there is nothing to paste in:\n%s", alert.PlainText())
	}
	shell(t, l, parts[len(parts)-2])
}

func shell(t *testing.T, l *lab.Lab, commands ...string) {
	t.Helper()
	_, err := l.Shell(t.Context(), strings.Join(commands, "\n"))
	must(t, err)
}

func awaitEvent(t *testing.T, r *rig.Rig, kind event.Kind, namespace, name string) event.Data {
	t.Helper()
	received, err := r.Events.Await(t.Context(), kind, namespace, name)
	must(t, err)
	return received.Data
}

// countKinds also checks each event against the contract.
func countKinds(t *testing.T, events []rig.Received) map[event.Kind]int {
	t.Helper()
	counts := map[event.Kind]int{}
	for _, e := range events {
		counts[e.Kind()]++
		if err := contract.Validate(e.Message.Data); err != nil {
			t.Errorf("%s breaks the contract: %v", e.Message.Subject, err)
		}
		if id := e.Message.Header.Get("Nats-Msg-Id"); id != e.ID || e.Message.Subject != e.NATSSubject() {
			t.Errorf("the event %s came as %s on %s", e.ID, id, e.Message.Subject)
		}
	}
	return counts
}

// concurrently runs scenarios at once, and returns when all have ended. They mostly wait, so unlike t.Parallel it does
// not limit them to the number of cores.
func concurrently(t *testing.T, scenarios map[string]func(*testing.T)) {
	t.Helper()
	var running sync.WaitGroup
	for name, scenario := range scenarios {
		running.Go(func() { t.Run(name, scenario) })
	}
	running.Wait()
}
