package message_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/slack"
	"github.com/unpend/unpend/notify/terminal"
	"github.com/unpend/unpend/test/diagnosistest"
	"github.com/unpend/unpend/test/fakeslack"
)

// inSlack posts and then edits, so the message must pass the limits of both.
func inSlack(t *testing.T, m message.Message, plain bool) fakeslack.Message {
	t.Helper()
	workspace, cfg := fakeslack.New("shop"), config.Default()
	cfg.Slack.BotToken, cfg.Slack.APIURL = fakeslack.BotToken, workspace.APIURL()
	client := slack.NewClient(slack.Options{
		Config: func() *config.Config { return cfg }, Transport: workspace.Client().Transport,
	})
	post := sink.Post{To: route.Destination{Channel: "#shop"}, Message: m, Plain: plain, Tag: sink.Tag{Version: "1"}}
	receipt, err := client.Post(t.Context(), post)
	if err == nil {
		post.Tag.Version = "2"
		err = client.Edit(t.Context(), receipt.Ref, post)
	}
	if err != nil {
		t.Fatalf("Slack refuses it (plain: %v): %v", plain, err)
	}
	return workspace.Messages("shop")[0]
}

func onTerminal(t *testing.T, m message.Message) string {
	t.Helper()
	var out bytes.Buffer
	if _, err := terminal.New(&out).Post(t.Context(), sink.Post{Message: m}); err != nil {
		t.Fatal(err)
	}
	_, afterClock, _ := strings.Cut(out.String(), " ")
	return afterClock
}

func TestGoldenMessages(t *testing.T) {
	data, c := typical()
	for name, m := range everyKind(data, c, 4) {
		t.Run(name, func(t *testing.T) {
			got := fmt.Sprintf("-- terminal --\n%s\n-- plain text --\n%s\n\n-- blocks --\n%s\n", onTerminal(t, m),
				inSlack(t, m, true).Text,
				strings.ReplaceAll(string(inSlack(t, m, false).Blocks), `{"type":"rich_text_`, "\n"+`{"type":"rich_text_`))
			diagnosistest.Golden(t, filepath.Join("testdata", name+".golden"), got)
		})
	}
}

func TestEveryKindFitsWith5000NodesAndTheLongestNames(t *testing.T) {
	for _, letter := range []string{"x", "&", "😀"} {
		data, c := filled(func(longest int) string { return strings.Repeat(letter, longest) })
		for name, m := range everyKind(data, c, 40) {
			t.Run(letter+" "+name, func(t *testing.T) {
				inSlack(t, m, false)
				inSlack(t, m, true)
			})
		}
	}
}

func TestTheLargestDetailsKeepTheWarningAndTheCommand(t *testing.T) {
	data, c := largest()
	data.Diagnosis.Fixes[0].Commands = []string{strings.Repeat("y", 1800)}
	text := inSlack(t, message.Incident(data, c).Details, false).PlainText()
	for _, want := range []string{"Warning: ", data.Diagnosis.Fixes[0].Commands[0]} {
		if !strings.Contains(text, want) {
			t.Errorf("no %.20q in:\n%s", want, text)
		}
	}
}

func TestACommandIsWholeOrAbsent(t *testing.T) {
	for name, c := range map[string]struct {
		command           string
		inBlocks, inPlain bool
	}{
		"quotes and markup stay":          {`kubectl patch -p '{"a":"*b* _c_ ~d~ :smile: <e> &amp;"}' && true`, true, true},
		"a URL cannot be plain text":      {"kubectl apply -f https://f.example", true, false},
		"a long one is split and rejoins": {"kubectl " + strings.Repeat("é", 3200) + "!", true, false},
		"backticks cannot be plain text":  {"kubectl '```'", true, false},
		"a huge one is left out":          {"kubectl " + strings.Repeat("a", 20000), false, false},
		"a control code is left out":      {"kubectl \x1b[2J", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			data, context := typical()
			data.Diagnosis.Fixes[0].Commands, data.Diagnosis.Fixes[0].Undo = []string{c.command}, nil
			for plain, whole := range map[bool]bool{false: c.inBlocks, true: c.inPlain} {
				text := inSlack(t, message.Incident(data, context).Whole(), plain).PlainText()
				absent := !strings.Contains(text, "kubectl") && strings.Contains(text, "The command cannot be shown whole here")
				if whole && !strings.Contains(text, c.command) || !whole && !absent || !strings.Contains(text, "tolerations:") {
					t.Errorf("plain: %v, want whole: %v, got:\n%s", plain, whole, text)
				}
			}
		})
	}
}

func TestTextFromTheClusterStaysText(t *testing.T) {
	for _, text := range []string{
		"<!channel> @here <@U0EVIL123> #general <https://evil.example|click> https://evil.example www.evil.example",
		"``` <!here> https://evil.example ```",
		"\x1b[2J\x07\u009b31m\u202e\r\nfake\xff",
	} {
		data, c := filled(func(int) string { return text })
		c.Mentions, c.Links = nil, nil
		for name, m := range everyKind(data, c, 4) {
			for _, plain := range []bool{false, true} {
				live := slices.DeleteFunc(inSlack(t, m, plain).Live(), func(live string) bool { return live == "@U0ONCALL1" })
				if len(live) > 0 {
					t.Errorf("%s (plain: %v) makes %q live", name, plain, live)
				}
			}
			printed := onTerminal(t, m)
			if strings.ContainsFunc(printed, func(r rune) bool {
				return r != '\n' && (unicode.IsControl(r) ||
					r == '\u202e')
			}) || strings.Contains(printed, "\nfake") {
				t.Errorf("%s prints %q", name, printed)
			}
		}
	}
}

// A digest of this JSON is a post's version. If it changed, an upgrade would edit every open alert.
func TestTheJSONOfAMessageHasNoEmptyFields(t *testing.T) {
	m := message.Message{
		Tone: message.ToneBad, Headline: message.Line{{Text: "a"}},
		Blocks: message.Document{{}, {Kind: message.Code, Body: "b", DropPriority: 1}},
	}
	want := `{"tone":"stuck","headline":[{"text":"a"}],"blocks":[{},{"kind":"code","body":"b","spare":1}]}`
	if got, err := json.Marshal(m); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
