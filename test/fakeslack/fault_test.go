package fakeslack_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"

	"github.com/unpend/unpend/test/fakeslack"
)

func retryAfter(err error) time.Duration {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return limited.RetryAfter
	}
	return 0
}

func outcomes(s *fakeslack.Slack) (all []string) {
	for _, call := range s.Calls() {
		all = append(all, call.Outcome)
	}
	return all
}

func TestAFaultFailsOneCallBeforeOrAfterItIsStored(t *testing.T) {
	for outcome, fault := range map[string]fakeslack.Fault{
		"HTTP 503":       {Status: 503},
		"ratelimited":    {Status: 429, RetryAfter: time.Second},
		"internal_error": {Error: "internal_error"},
		"garbled":        {Body: "<html>"},
		"hang":           {Hang: true},
		"reset":          {Reset: true},
	} {
		t.Run(outcome, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, api, _ := workspace()
				for stored := range 2 {
					fault.Stored = stored == 1
					s.Inject(fault)
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					if _, _, err := api.PostMessageContext(ctx, "#ops", text("hello")); err == nil {
						t.Error("the post succeeded")
					}
					cancel()
					equal(t, len(s.Messages("ops")), stored)
				}
				post(t, api, text("hello"))
				equal(t, outcomes(s), []string{outcome, outcome, fakeslack.OK})
			})
		})
	}
}

func TestAResetDropsARealConnection(t *testing.T) {
	s, err := fakeslack.Start("ops")
	must(t, err)
	defer s.Close()
	s.Inject(fakeslack.Fault{Reset: true, Stored: true})
	if _, _, err := slack.New(fakeslack.BotToken, slack.OptionAPIURL(s.APIURL())).PostMessage("#ops", text("hello")); err == nil {
		t.Error("the post succeeded")
	}
	equal(t, len(s.Messages("ops")), 1)
}

func TestAFaultHitsOnlyItsMethodAndChannel(t *testing.T) {
	s, api, id := workspace()
	s.SetChannel(fakeslack.Channel{Name: "other"})
	ts := post(t, api, text("hello"))
	remove := s.Inject(fakeslack.Fault{Method: "chat.postMessage", Channel: "#ops", Status: 500, Times: fakeslack.Forever})
	for _, channel := range []string{id, "other", "ops"} {
		_, _, _ = api.PostMessage(channel, text("hello"))
	}
	_, _, _, _ = api.UpdateMessage(id, ts, text("edited"))
	remove()
	post(t, api, text("hello"))
	s.ChooseFaults(func(call fakeslack.Call) *fakeslack.Fault { return &fakeslack.Fault{Error: call.Args.Get("text")} })
	_, _, _ = api.PostMessage(id, text("chosen"))
	equal(t, outcomes(s), []string{"ok", "HTTP 500", "ok", "HTTP 500", "ok", "ok", "chosen"})
}

func TestAPostCanShowUpAfterItsCallerHasLooked(t *testing.T) {
	for name, fault := range map[string]fakeslack.Fault{
		"stored late":  {Delay: time.Minute},
		"visible late": {Hang: true, Stored: true, VisibleAfter: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, api, id := workspace()
				s.Inject(fault)
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				if _, _, err := api.PostMessageContext(ctx, id, text("hello")); !errors.Is(err, context.DeadlineExceeded) {
					t.Fatalf("got %v, want a time-out", err)
				}
				for want := range 2 {
					history, err := api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: id})
					must(t, err)
					equal(t, len(history.Messages), want)
					time.Sleep(time.Minute)
				}
			})
		})
	}
}

func TestRatesCountPostsByChannelAndUpdatesTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, api, id := workspace()
		s.SetChannel(fakeslack.Channel{Name: "other"})
		s.SetLimits(fakeslack.Limits{Rates: true})
		for range 3 {
			post(t, api, text("burst"))
		}
		_, _, err := api.PostMessage(id, text("too many"))
		equal(t, retryAfter(err), 3*time.Second)
		other, otherTS, err := api.PostMessage("other", text("fine"))
		must(t, err)

		for range 50 {
			_, _, _, err = api.UpdateMessage(other, otherTS, text("edited"))
			must(t, err)
		}
		_, _, _, err = api.UpdateMessage(id, s.Messages("ops")[0].TS, text("edited"))
		equal(t, retryAfter(err), time.Minute)

		time.Sleep(3 * time.Second)
		for range 100 {
			post(t, api, text("paced"))
			time.Sleep(time.Second)
		}
	})
}
