package fakeslack_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"github.com/unpend/unpend/test/fakeslack"
)

func refusalCode(err error) string {
	if refusal, ok := errors.AsType[*fakeslack.Refusal](err); ok {
		return refusal.Code
	}
	return code(err)
}

func times(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

func TestEachLimitHoldsExactly(t *testing.T) {
	const plain = `{"type":"plain_text","text":"x"}`
	const button = `{"type":"button","text":` + plain + `}`
	for name, c := range map[string]struct {
		limit int
		// blocks has %s for that many of item, or of the letter x.
		blocks, item string
	}{
		"blocks":           {50, `%s`, `{"type":"divider"}`},
		"section text":     {3000, `{"type":"section","text":{"type":"mrkdwn","text":"%s"}}`, ""},
		"fields":           {10, `{"type":"section","fields":[%s]}`, plain},
		"field text":       {2000, `{"type":"section","fields":[{"type":"mrkdwn","text":"%s"}]}`, ""},
		"header":           {150, `{"type":"header","text":{"type":"plain_text","text":"%s"}}`, ""},
		"context elements": {10, `{"type":"context","elements":[%s]}`, plain},
		"actions elements": {25, `{"type":"actions","elements":[%s]}`, button},
		"button text":      {75, `{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"%s"}}]}`, ""},
		"button value":     {2000, `{"type":"actions","elements":[{"type":"button","text":` + plain + `,"value":"%s"}]}`, ""},
		"button URL":       {3000, `{"type":"actions","elements":[{"type":"button","text":` + plain + `,"url":"%s"}]}`, ""},
		"action_id":        {255, `{"type":"actions","elements":[{"type":"button","text":` + plain + `,"action_id":"%s"}]}`, ""},
		"block_id":         {255, `{"type":"divider","block_id":"%s"}`, ""},
		"markdown":         {12000, `{"type":"markdown","text":"%s"}`, ""},
		"all text":         {11340, `{"type":"rich_text","elements":[{"type":"rich_text_quote","elements":[{"type":"text","text":"%s"}]}]}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			validate := func(n int) error {
				filling := strings.Repeat("x", n)
				if c.item != "" {
					filling = times(n, c.item)
				}
				return fakeslack.ValidateBlocks(fmt.Appendf(nil, "["+c.blocks+"]", filling))
			}
			must(t, validate(c.limit))
			if validate(c.limit+1) == nil {
				t.Error("one more was accepted")
			}
		})
	}
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	const button = `{"type":"button","action_id":"a","text":{"type":"plain_text","text":"x"}}`
	for name, c := range map[string]struct{ message, want string }{
		"nothing to show":      {`{"blocks":[]}`, "no_text"},
		"blocks are no list":   {`{"blocks":{}}`, "invalid_blocks_format"},
		"an unknown block":     {`{"blocks":[{"type":"banner"}]}`, "invalid_blocks"},
		"an empty section":     {`{"blocks":[{"type":"section"}]}`, "invalid_blocks"},
		"an empty context":     {`{"blocks":[{"type":"context","elements":[]}]}`, "invalid_blocks"},
		"a mrkdwn header":      {`{"blocks":[{"type":"header","text":{"type":"mrkdwn","text":"x"}}]}`, "invalid_blocks"},
		"emoji on mrkdwn":      {`{"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"x","emoji":false}}]}`, "invalid_blocks"},
		"a block_id twice":     {`{"blocks":[` + times(2, `{"type":"divider","block_id":"a"}`) + `]}`, "invalid_blocks"},
		"an action_id twice":   {`{"blocks":[{"type":"actions","elements":[` + times(2, button) + `]}]}`, "invalid_blocks"},
		"bare rich text":       {`{"blocks":[{"type":"rich_text","elements":[{"type":"text","text":"x"}]}]}`, "invalid_blocks"},
		"empty rich text":      {`{"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":""}]}]}]}`, "invalid_blocks"},
		"a colour by name":     {`{"attachments":[{"color":"danger","blocks":[{"type":"divider"}]}]}`, "invalid_attachments"},
		"text beside blocks":   {`{"attachments":[{"text":"x","blocks":[{"type":"divider"}]}]}`, "invalid_attachments"},
		"a bad attached block": {`{"attachments":[{"blocks":[{"type":"section"}]}]}`, "invalid_attachments"},
		"101 attachments":      {`{"attachments":[` + times(101, `{"text":"x"}`) + `]}`, "too_many_attachments"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, refusalCode(fakeslack.Validate([]byte(c.message))), c.want) })
	}
}

func TestAMessageBuiltWithTheLibraryReadsAsPlainText(t *testing.T) {
	s, api, _ := workspace()
	span := func(text string) slack.RichTextSectionElement { return slack.NewRichTextSectionTextElement(text, nil) }
	post(t, api, text("fallback"), slack.MsgOptionBlocks(
		slack.NewHeaderBlock(slack.NewTextBlockObject(slack.PlainTextType, "Stuck", false, false)),
		slack.NewSectionBlock(slack.NewTextBlockObject(slack.MarkdownType, "<!subteam^S1> a &lt; b <https://example.com|runbook>", false, true), nil, nil),
		slack.NewRichTextBlock("",
			slack.NewRichTextList(slack.RTEListOrdered, 0, slack.NewRichTextSection(span("one "), slack.NewRichTextSectionUserElement("U1", nil))),
			&slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: []slack.RichTextSectionElement{span("a &lt; <!here>")}},
		),
	), slack.MsgOptionAttachments(slack.Attachment{Color: "#e01e5a", Blocks: slack.Blocks{BlockSet: []slack.Block{acknowledge()}}}))
	m := s.Messages("ops")[0]
	equal(t, m.PlainText(), "Stuck\n@S1 a < b runbook\n1. one @U1\n```\na &lt; <!here>\n```\n[Acknowledge]")
	equal(t, m.Live(), []string{"@S1", "https://example.com", "@U1"})
}

func TestBareNamesAreLiveUnlessVerbatim(t *testing.T) {
	for verbatim, want := range map[bool][]string{false: {"@channel", "@here", "https://example.com"}, true: {"@channel"}} {
		blocks := fmt.Sprintf(`[{"type":"section","text":{"type":"mrkdwn","verbatim":%t,"text":"<!channel> @here https://example.com"}}]`, verbatim)
		equal(t, fakeslack.Content{Text: "@everyone", Blocks: json.RawMessage(blocks)}.Live(), want)
	}
}
