package slack

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/unpend/unpend/notify/message"
)

const (
	// maxBlocksBytes keeps below the undocumented limit on all blocks together.
	// Refusals have been seen from 11,341 characters up.
	maxBlocksBytes = 11000
	// maxElementRunes keeps below 3,000 even if Slack counts UTF-16 units.
	maxElementRunes = 1400
)

var emoji = map[message.Tone]string{
	message.ToneBad:     "red_circle",
	message.ToneWarning: "large_orange_circle",
	message.ToneInfo:    "large_blue_circle",
	message.ToneCaution: "hourglass_flowing_sand",
	message.ToneGood:    "white_check_mark",
	message.ToneNeutral: "white_circle",
}

// markup matches the start of a mention or link.
var markup = regexp.MustCompile(`<([!@#]|[a-zA-Z][a-zA-Z0-9+.-]*:)`)

func fitsInBlocks(m message.Message, version string) bool {
	encoded, err := json.Marshal(blocksOf(m, version))
	return err == nil && len(encoded) <= maxBlocksBytes
}

// blocksOf uses rich text throughout: its text elements are literal, so a command reaches the clipboard
// as it was written. Version makes the block IDs new on each edit, as Slack asks.
func blocksOf(m message.Message, version string) []slackapi.Block {
	var head []slackapi.RichTextSectionElement
	if name := emoji[m.Tone]; name != "" {
		head = append(head, slackapi.NewRichTextSectionEmojiElement(name, 0, nil), literal(" ", nil))
	}
	head = append(head, elementsOf(m.Headline)...)
	for _, mention := range m.Mentions {
		head = append(head, literal(" ", nil), mentionElement(mention))
	}
	parts := []slackapi.RichTextElement{slackapi.NewRichTextSection(head...)}
	for _, block := range m.Blocks {
		parts = appendBlock(parts, block)
	}
	blocks := []slackapi.Block{slackapi.NewRichTextBlock("text-"+version, parts...)}

	var buttons []slackapi.BlockElement
	for _, button := range m.Buttons {
		label := slackapi.NewTextBlockObject(slackapi.PlainTextType, button.Label, false, false)
		buttons = append(buttons, slackapi.NewButtonBlockElement(string(button.Action), button.Value, label))
	}
	if buttons != nil {
		blocks = append(blocks, slackapi.NewActionBlock("buttons-"+version, buttons...))
	}
	return blocks
}

func appendBlock(parts []slackapi.RichTextElement, block message.Block) []slackapi.RichTextElement {
	line := elementsOf(block.Line)
	last := parts[len(parts)-1]
	if len(line) > 0 && block.Kind == message.Bullet {
		if list, ok := last.(*slackapi.RichTextList); ok {
			list.Elements = append(list.Elements, slackapi.NewRichTextSection(line...))
			return parts
		}
		return append(parts, slackapi.NewRichTextList(slackapi.RTEListBullet, 0, slackapi.NewRichTextSection(line...)))
	}

	if len(line) > 0 {
		// Lines share a section, since clients differ on whether two sections start on separate lines.
		section, continues := last.(*slackapi.RichTextSection)
		gap := "\n"
		if !continues {
			section, gap = slackapi.NewRichTextSection(), ""
			parts = append(parts, section)
		}
		if block.Kind == message.Heading || block.Kind == message.Quote {
			gap += "\n"
		}
		if gap != "" {
			section.Elements = append(section.Elements, literal(gap, nil))
		}
		section.Elements = append(section.Elements, line...)
	}
	switch block.Kind {
	case message.Code:
		code := &slackapi.RichTextPreformatted{Type: slackapi.RTEPreformatted}
		for piece := range slices.Chunk([]rune(block.Body), maxElementRunes) {
			code.Elements = append(code.Elements, literal(string(piece), nil))
		}
		return append(parts, code)
	case message.Quote:
		quoted := elementsOf(message.Line{{Text: block.Body}})
		return append(parts, &slackapi.RichTextQuote{Type: slackapi.RTEQuote, Elements: quoted})
	default:
		return parts
	}
}

func elementsOf(line message.Line) []slackapi.RichTextSectionElement {
	var elements []slackapi.RichTextSectionElement
	for _, span := range line {
		if span.Text == "" {
			continue
		}
		// Slack does not promise in writing that rich text is inert, so prose gets a second guard.
		text := markup.ReplaceAllString(span.Text, "‹$1")
		var element slackapi.RichTextSectionElement
		switch span.Style {
		case message.Bold:
			element = literal(text, &slackapi.RichTextSectionTextStyle{Bold: true})
		case message.Monospace:
			element = literal(text, &slackapi.RichTextSectionTextStyle{Code: true})
		case message.Link:
			element = slackapi.NewRichTextSectionLinkElement(span.URL, text, nil)
		case message.Time:
			element = slackapi.NewRichTextSectionDateElement(span.At.Unix(), "{date_short_pretty} {time}", nil, &text)
		case message.Person:
			element = mentionElement(text)
		default:
			element = literal(text, nil)
		}
		elements = append(elements, element)
	}
	return elements
}

func literal(text string, style *slackapi.RichTextSectionTextStyle) slackapi.RichTextSectionElement {
	return slackapi.NewRichTextSectionTextElement(text, style)
}

func mentionElement(mention string) slackapi.RichTextSectionElement {
	switch {
	case mention == "here" || mention == "channel":
		return slackapi.NewRichTextSectionBroadcastElement(mention)
	case strings.HasPrefix(mention, "S"):
		return slackapi.NewRichTextSectionUserGroupElement(mention)
	default:
		return slackapi.NewRichTextSectionUserElement(mention, nil)
	}
}
