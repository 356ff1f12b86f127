package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/rig"
	"github.com/unpend/unpend/test/story"
)

func runWith(t *testing.T, env map[string]string) (shown string, err error) {
	t.Helper()
	screen, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	err = run(t.Context(), screen, func(name string) string { return env[name] }, false)
	text, _ := os.ReadFile(screen.Name())
	t.Logf("%s\nerror: %v", text, err)
	return string(text), err
}

func inSlack(t *testing.T, token string) (*fakeslack.Slack, map[string]string) {
	t.Helper()
	slack, err := fakeslack.Start(rig.DefaultChannel)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(slack.Close)
	return slack, map[string]string{"SLACK_BOT_TOKEN": token, "SLACK_CHANNEL": "#" + rig.DefaultChannel,
		"UNPEND_SLACK_API_URL": slack.APIURL()}
}

func TestTheDemoShowsEachAlertThenItsFixThenItsFollowUp(t *testing.T) {
	t.Parallel()
	rest, err := runWith(t, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, storyCase := range story.Cases() {
		for _, next := range []string{storyCase.Description, "✗ " + storyCase.Namespace, storyCase.Blocker,
			"$ kubectl", "✓ Resolved: Deployment " + storyCase.Namespace} {
			var found bool
			if _, rest, found = strings.Cut(rest, next); !found {
				t.Fatalf("%q is missing, or out of order", next)
			}
		}
	}
}

func TestWithATokenTheDemoLeavesResolvedThreadsInSlack(t *testing.T) {
	t.Parallel()
	slack, env := inSlack(t, fakeslack.BotToken)
	shown, err := runWith(t, env)
	if err != nil || strings.Contains(shown, fakeslack.BotToken) {
		t.Fatalf("it failed, or showed the token: %v", err)
	}
	alerts := slack.Messages(rig.DefaultChannel)
	if len(alerts) != len(story.Cases()) {
		t.Errorf("the channel has %d alerts", len(alerts))
	}
	for _, alert := range alerts {
		if replies := len(slack.FollowUps(alert)); replies != 1 || !strings.Contains(alert.Text, "Resolved") {
			t.Errorf("%d replies to: %s", replies, alert.Text)
		}
	}
}

func TestTheDemoFailsWhenSlackRejectsItsMessages(t *testing.T) {
	t.Parallel()
	_, env := inSlack(t, "xoxb-wrong")
	if _, err := runWith(t, env); err == nil || !strings.Contains(err.Error(), "SLACK_BOT_TOKEN") ||
		strings.Contains(err.Error(), "xoxb-wrong") {
		t.Errorf("a wrong token gives: %v", err)
	}
	delete(env, "SLACK_CHANNEL")
	if _, err := runWith(t, env); err == nil || !strings.Contains(err.Error(), "SLACK_CHANNEL") {
		t.Errorf("a token with no channel gives: %v", err)
	}
}
