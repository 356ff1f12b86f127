package fakeslack_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/unpend/unpend/test/fakeslack"
)

var user = fakeslack.User{ID: "U1", Name: "oncall"}

func acknowledge() slack.Block {
	return slack.NewActionBlock("", slack.NewButtonBlockElement("ack", "incident-1", slack.NewTextBlockObject(slack.PlainTextType, "Acknowledge", false, false)))
}

func served(t *testing.T) *fakeslack.Slack {
	s, err := fakeslack.Start("ops")
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func connect(t *testing.T, s *fakeslack.Slack) *socketmode.Client {
	app := socketmode.New(slack.New(fakeslack.BotToken, slack.OptionAPIURL(s.APIURL()), slack.OptionAppLevelToken(fakeslack.AppToken)))
	go func() { _ = app.RunContext(t.Context()) }()
	next(t, app, socketmode.EventTypeHello)
	return app
}

func next(t *testing.T, app *socketmode.Client, kind socketmode.EventType) socketmode.Event {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case event := <-app.Events:
			if event.Type == kind {
				return event
			}
		case <-timeout:
			t.Fatalf("no %s event", kind)
		}
	}
}

// answerCommands acks each slash command with the app's name and the command's text.
func answerCommands(ctx context.Context, app *socketmode.Client, name string) {
	for ctx.Err() == nil {
		select {
		case event := <-app.Events:
			if command, ok := event.Data.(slack.SlashCommand); ok {
				_ = app.AckCtx(ctx, event.Request.EnvelopeID, map[string]string{"text": name + " " + command.Text})
			}
		case <-ctx.Done():
		}
	}
}

func TestAPressReachesTheAppAndItsResponseURLWorksFiveTimes(t *testing.T) {
	s := served(t)
	app := connect(t, s)
	ts := post(t, &app.Client, slack.MsgOptionBlocks(acknowledge()))
	pressed := make(chan error)
	go func() { pressed <- s.Press(t.Context(), user, s.Messages("ops")[0], "Acknowledge") }()

	event := next(t, app, socketmode.EventTypeInteractive)
	must(t, app.AckCtx(t.Context(), event.Request.EnvelopeID, nil))
	must(t, <-pressed)
	click := event.Data.(slack.InteractionCallback)
	equal(t, []string{click.User.ID, click.Channel.ID, click.Container.MessageTs, click.ActionCallback.BlockActions[0].Value},
		[]string{"U1", s.ChannelID("ops"), ts, "incident-1"})

	must(t, slack.PostWebhook(click.ResponseURL, &slack.WebhookMessage{Text: "replaced", ReplaceOriginal: true}))
	for range 5 {
		_ = slack.PostWebhook(click.ResponseURL, &slack.WebhookMessage{Text: "noted"})
	}
	equal(t, s.Messages("ops")[0].PlainText(), "replaced")
	equal(t, len(s.Ephemeral("ops")), 4)
	equal(t, s.Calls(fakeslack.ResponseURL)[5].Outcome, "used_url")
}

func TestACommandGoesToAnyConnectionAndGivesTheAcksAnswer(t *testing.T) {
	s := served(t)
	go answerCommands(t.Context(), connect(t, s), "first")
	go answerCommands(t.Context(), connect(t, s), "second")
	seen := map[string]bool{}
	for range 64 {
		answer, err := s.Command(t.Context(), user, "ops", "/unpend shop/web")
		must(t, err)
		equal(t, answer.OnlyFor, "U1")
		seen[answer.Text] = true
	}
	equal(t, seen, map[string]bool{"first shop/web": true, "second shop/web": true})
}

func TestACommandFailsWithoutAConnectionOrAnAck(t *testing.T) {
	t.Parallel()
	s := served(t)
	if _, err := s.Command(t.Context(), user, "ops", "/unpend"); !errors.Is(err, fakeslack.ErrNotConnected) {
		t.Errorf("with no app: %v", err)
	}
	connect(t, s)
	if _, err := s.Command(t.Context(), user, "ops", "/unpend"); !errors.Is(err, fakeslack.ErrNoAck) {
		t.Errorf("with a silent app: %v", err)
	}
}

func TestTheAppAsksForANewURLAfterADisconnect(t *testing.T) {
	s := served(t)
	app := connect(t, s)
	s.Disconnect("refresh_requested")
	next(t, app, socketmode.EventTypeHello)
	equal(t, s.Sockets(), 1)
	equal(t, len(s.Calls("apps.connections.open")), 2)
}
