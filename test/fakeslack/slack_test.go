package fakeslack_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/slack-go/slack"

	"github.com/unpend/unpend/test/fakeslack"
)

func client(s *fakeslack.Slack, token string) *slack.Client {
	return slack.New(token, slack.OptionAPIURL(s.APIURL()), slack.OptionHTTPClient(s.Client()))
}

// workspace gives a workspace, its bot's client, and the ID of its one channel, #ops.
func workspace() (*fakeslack.Slack, *slack.Client, string) {
	s := fakeslack.New("ops")
	return s, client(s, fakeslack.BotToken), s.ChannelID("ops")
}

func text(s string) slack.MsgOption { return slack.MsgOptionText(s, false) }

func section(s string) slack.Block {
	return slack.NewSectionBlock(&slack.TextBlockObject{Type: slack.MarkdownType, Text: s}, nil, nil)
}

func tag(eventType string, payload map[string]any) slack.MsgOption {
	return slack.MsgOptionMetadata(slack.SlackMetadata{EventType: eventType, EventPayload: payload})
}

func post(t *testing.T, api *slack.Client, options ...slack.MsgOption) string {
	t.Helper()
	_, ts, err := api.PostMessage("#ops", options...)
	must(t, err)
	return ts
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func code(err error) string {
	if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return refusal.Err
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func texts(messages []slack.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func TestAPostByNameGivesTheIDAndARisingTimestamp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, api, id := workspace()
		channel, first, err := api.PostMessage("ops", text("one"))
		must(t, err)
		equal(t, channel, id)
		if second := post(t, api, text("two")); second <= first || !regexp.MustCompile(`^\d+\.\d{6}$`).MatchString(second) {
			t.Errorf("timestamps %s, then %s", first, second)
		}
		_, _, _, err = api.UpdateMessage("#ops", first, text("edited"))
		equal(t, code(err), "channel_not_found")
	})
}

func TestWhoMayPostWhere(t *testing.T) {
	s, _, id := workspace()
	s.SetChannel(fakeslack.Channel{Name: "elsewhere", WithoutBot: true})
	s.SetChannel(fakeslack.Channel{Name: "old", Archived: true})
	private := s.SetChannel(fakeslack.Channel{Name: "private", Private: true})
	secret := s.SetChannel(fakeslack.Channel{Name: "secret", Private: true, WithoutBot: true})
	s.SetToken("xoxb-public", "chat:write", "chat:write.public")
	s.SetToken("xoxb-reader", "channels:read")
	for name, c := range map[string]struct{ token, channel, want string }{
		"no token":                         {"", id, "not_authed"},
		"an unknown token":                 {"xoxb-other", id, "invalid_auth"},
		"the app token":                    {fakeslack.AppToken, id, "not_allowed_token_type"},
		"a token without chat:write":       {"xoxb-reader", id, "missing_scope"},
		"an unknown channel":               {fakeslack.BotToken, "#nope", "channel_not_found"},
		"a channel without the bot":        {fakeslack.BotToken, "#elsewhere", "not_in_channel"},
		"the same with chat:write.public":  {"xoxb-public", "#elsewhere", ""},
		"an archived channel":              {fakeslack.BotToken, "#old", "is_archived"},
		"a private channel by name":        {fakeslack.BotToken, "#private", "channel_not_found"},
		"a private channel by ID":          {fakeslack.BotToken, private, ""},
		"a private channel, without a bot": {"xoxb-public", secret, "channel_not_found"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := client(s, c.token).PostMessage(c.channel, text("hello"))
			equal(t, code(err), c.want)
		})
	}
	equal(t, len(s.All()), 2)
}

func TestAuthTestNamesTheBotAndItsScopesUntilTheTokenIsRevoked(t *testing.T) {
	s, api, _ := workspace()
	s.SetToken(fakeslack.BotToken, "chat:write", "commands")
	restore := s.Revoke(fakeslack.BotToken)
	_, err := api.AuthTest()
	equal(t, code(err), "token_revoked")
	restore()
	who, err := api.AuthTest()
	must(t, err)
	equal(t, who.BotID, fakeslack.BotID)
	equal(t, who.Header.Get("X-OAuth-Scopes"), "chat:write,commands")
}

func TestWhatAnUpdateKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		update []slack.MsgOption
		want   string
	}{
		"text alone removes the blocks":     {[]slack.MsgOption{text("new")}, "new\nattached"},
		"blocks replace blocks":             {[]slack.MsgOption{text("new"), slack.MsgOptionBlocks(section("next"))}, "next\nattached"},
		"an empty list clears the blocks":   {[]slack.MsgOption{slack.MsgOptionBlocks()}, "old\nattached"},
		"an empty list clears attachments":  {[]slack.MsgOption{slack.MsgOptionAttachments([]slack.Attachment{}...)}, "block"},
		"4,000 characters of text are fine": {[]slack.MsgOption{text(strings.Repeat("x", 4000))}, strings.Repeat("x", 4000) + "\nattached"},
	} {
		t.Run(name, func(t *testing.T) {
			s, api, id := workspace()
			ts := post(t, api, text("old"), slack.MsgOptionBlocks(section("block")),
				slack.MsgOptionAttachments(slack.Attachment{Text: "attached"}), tag("kept", map[string]any{"id": 1}))
			_, _, _, err := api.UpdateMessage(id, ts, c.update...)
			must(t, err)
			m := s.Messages("ops")[0]
			equal(t, m.PlainText(), c.want)
			equal(t, m.Metadata.EventType, "kept")
			equal(t, m.Edits, 1)
		})
	}
}

func TestARefusedUpdateChangesNothing(t *testing.T) {
	s, api, id := workspace()
	ts := post(t, api, text("old"))
	other := s.PostAsOtherApp("ops", "theirs", fakeslack.Metadata{})
	for want, c := range map[string]struct {
		ts     string
		update slack.MsgOption
	}{
		"msg_too_long":                     {ts, text(strings.Repeat("x", 4001))},
		"invalid_blocks":                   {ts, slack.MsgOptionBlocks(section(""))},
		"message_not_found":                {"1.000001", text("new")},
		"cant_update_message":              {other.TS, text("new")},
		"no_dual_broadcast_content_update": {ts, slack.MsgOptionCompose(text("new"), slack.MsgOptionBroadcast())},
	} {
		_, _, _, err := api.UpdateMessage(id, c.ts, c.update)
		equal(t, code(err), want)
	}
	equal(t, s.Messages("ops")[0].Text, "old")
}

func TestBadMetadataIsDroppedAndThePostGoesThrough(t *testing.T) {
	s, api, _ := workspace()
	post(t, api, text("dotted"), tag("unpend.incident", map[string]any{"id": "a"}))
	post(t, api, text("deep"), tag("incident", map[string]any{"a": map[string]any{"b": map[string]any{}}}))
	post(t, api, text("flat"), tag("incident", map[string]any{"a": []any{map[string]any{"b": 1}}}))
	var types []string
	for _, m := range s.Messages("ops") {
		types = append(types, m.Metadata.EventType)
	}
	equal(t, types, []string{"", "", "incident"})
}

func TestHistoryHidesRepliesAndPayloads(t *testing.T) {
	s, api, id := workspace()
	parent := post(t, api, text("parent"), tag("incident", map[string]any{"id": "a"}))
	post(t, api, text("reply"), slack.MsgOptionTS(parent))
	post(t, api, text("later"))

	history, err := api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: id})
	must(t, err)
	equal(t, texts(history.Messages), []string{"later", "parent"})
	equal(t, history.Messages[1].Metadata, slack.SlackMetadata{EventType: "incident"})

	thread, _, _, err := api.GetConversationReplies(&slack.GetConversationRepliesParameters{ChannelID: id, Timestamp: parent, IncludeAllMetadata: true})
	must(t, err)
	equal(t, texts(thread), []string{"parent", "reply"})
	equal(t, thread[0].Metadata.EventPayload, map[string]any{"id": "a"})
	equal(t, s.Messages("ops")[0].Metadata.EventPayload, json.RawMessage(`{"id":"a"}`))
	equal(t, s.Replies(s.Messages("ops")[0])[0].Text, "reply")

	s.SetChannel(fakeslack.Channel{Name: "ops", WithoutBot: true})
	_, err = api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: id})
	equal(t, code(err), "not_in_channel")
	s.SetToken(fakeslack.BotToken, "chat:write")
	_, err = api.GetConversationHistory(&slack.GetConversationHistoryParameters{ChannelID: id})
	equal(t, code(err), "missing_scope")
}

func TestShortPages(t *testing.T) {
	s, api, id := workspace()
	var stamps []string
	for i := range 5 {
		stamps = append(stamps, post(t, api, text(fmt.Sprint(i))))
	}
	s.SetLimits(fakeslack.Limits{PageSize: 2})
	for name, c := range map[string]struct {
		query slack.GetConversationHistoryParameters
		want  [][]string
	}{
		"go back from the newest":      {slack.GetConversationHistoryParameters{}, [][]string{{"4", "3"}, {"2", "1"}, {"0"}}},
		"go forward from oldest alone": {slack.GetConversationHistoryParameters{Oldest: stamps[0]}, [][]string{{"2", "1"}, {"4", "3"}}},
		"include their bounds if asked": {
			slack.GetConversationHistoryParameters{Oldest: stamps[1], Latest: stamps[2], Inclusive: true}, [][]string{{"2", "1"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var pages [][]string
			c.query.ChannelID, c.query.Limit = id, 200
			for more := true; more; {
				page, err := api.GetConversationHistory(&c.query)
				must(t, err)
				pages = append(pages, texts(page.Messages))
				more, c.query.Cursor = page.HasMore, page.ResponseMetaData.NextCursor
			}
			equal(t, pages, c.want)
		})
	}
}

func TestScarceHistoryGivesFifteenMessagesAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, api, id := workspace()
		for range 20 {
			post(t, api, text("hello"))
		}
		s.SetLimits(fakeslack.Limits{ScarceHistory: true})
		query := &slack.GetConversationHistoryParameters{ChannelID: id, Limit: 200}
		page, err := api.GetConversationHistory(query)
		must(t, err)
		equal(t, len(page.Messages), 15)
		time.Sleep(20 * time.Second)
		_, err = api.GetConversationHistory(query)
		equal(t, retryAfter(err), 40*time.Second)
	})
}

func TestAReplyToADeletedParentBecomesAMessage(t *testing.T) {
	s, api, _ := workspace()
	parent := post(t, api, text("parent"))
	s.Delete(s.Messages("ops")[0])
	_, _, reply, err := api.PostMessageWithResponseContext(t.Context(), "#ops", text("reply"), slack.MsgOptionTS(parent))
	must(t, err)
	equal(t, reply.ThreadTimestamp, "")
	equal(t, s.Messages("ops")[0].Text, "reply")
}

func TestChannelsAreListedAsFarAsTheBotCanSeeThem(t *testing.T) {
	s, api, _ := workspace()
	outside := s.SetChannel(fakeslack.Channel{Name: "outside", WithoutBot: true})
	s.SetChannel(fakeslack.Channel{Name: "private", Private: true})
	s.SetChannel(fakeslack.Channel{Name: "secret", Private: true, WithoutBot: true})
	channels, _, err := api.GetConversations(&slack.GetConversationsParameters{Types: []string{"public_channel", "private_channel"}})
	must(t, err)
	member := map[string]bool{}
	for _, c := range channels {
		member[c.Name] = c.IsMember
	}
	equal(t, member, map[string]bool{"ops": true, "outside": false, "private": true})

	s.SetToken(fakeslack.BotToken, "channels:join", "channels:read")
	_, _, _, err = api.JoinConversation(outside)
	must(t, err)
	info, err := api.GetConversationInfo(&slack.GetConversationInfoInput{ChannelID: outside})
	must(t, err)
	equal(t, info.IsMember, true)
}

func TestWebhooks(t *testing.T) {
	s, _, _ := workspace()
	url := s.WebhookURL("ops")
	send := func(url string, message *slack.WebhookMessage) int {
		failure, _ := errors.AsType[slack.StatusCodeError](slack.PostWebhookCustomHTTP(url, s.Client(), message))
		return failure.Code
	}
	hello := &slack.WebhookMessage{Text: "hello"}
	equal(t, send(url, hello), 0)
	equal(t, send(url+"x", hello), 404)
	equal(t, send(url, &slack.WebhookMessage{}), 400)
	s.SetChannel(fakeslack.Channel{Name: "ops", Archived: true})
	equal(t, send(url, hello), 410)
	equal(t, outcomes(s), []string{"ok", "no_service", "no_text", "channel_is_archived"})
	equal(t, len(s.Messages("ops")), 1)
}
