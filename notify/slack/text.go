package slack

import (
	"regexp"
	"slices"
	"strings"

	slackapi "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/sink"
)

const (
	// maxTextBytes keeps below the 4,000 characters that chat.update takes.
	maxTextBytes = 3900
	// maxHeadlineBytes leaves room for the mentions.
	maxHeadlineBytes = 3000
)

// content is a message as Slack takes it. When there are blocks, text is what a notification shows and
// all that a screen reader reads.
func content(post sink.Post) (text string, blocks []slackapi.Block) {
	m := post.Message
	if !post.Plain {
		// The text is made from what the blocks kept, so it has no link or mention that they lack.
		m = m.Fit(func(m message.Message) bool { return fitsInBlocks(m, post.Tag.Version) })
		blocks = blocksOf(m, post.Tag.Version)
	}
	return plainText(m), blocks
}

func headline(m message.Message) string {
	text := escapeLine(m.Headline)
	if name := emoji[m.Tone]; name != "" {
		text = ":" + name + ": " + text
	}
	if len(text) > maxHeadlineBytes {
		text = cutMarkup.ReplaceAllString(strings.ToValidUTF8(text[:maxHeadlineBytes], ""), "") + "…"
	}
	for _, mention := range m.Mentions {
		text += " " + mentionText(mention)
	}
	return text
}

var (
	// cutMarkup matches an entity or a link that has lost its end.
	cutMarkup = regexp.MustCompile(`(&[a-z]*|<[^>]*)$`)
	// decoration matches the emoji and the mentions that headline puts around the words.
	decoration = regexp.MustCompile(`^:[a-z_]+: |( <[!@][^<>]*>)+$`)
	// linked matches <target> and <target|label>, which Slack also writes itself around what looks like an address.
	linked   = regexp.MustCompile(`<(?:[^<>|]*\|)?([^<>]*)>`)
	unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "\u2060", "", "`", "")
)

// headlineOf undoes headline, on the text of a message as Slack has stored it.
func headlineOf(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return unescape.Replace(linked.ReplaceAllString(decoration.ReplaceAllString(line, ""), "$1"))
}

// plainText is the whole message without blocks.
func plainText(m message.Message) string {
	// A backtick could close the code block, and a URL would become a link. Code must not be altered to prevent that.
	unsafe := func(b message.Block) bool { return b.Kind == message.Code && inert.Replace(b.Body) != b.Body }
	parts := textParts(m.Fit(func(m message.Message) bool {
		return !slices.ContainsFunc(m.Blocks, unsafe) && len(strings.Join(textParts(m), "\n")) <= maxTextBytes
	}))
	// What is still too long loses whole blocks, as a cut could fall inside a link or a command.
	text, omitted := parts[0], ""
	for _, part := range parts[1:] {
		if len(text)+len("\n")+len(part) > maxTextBytes {
			omitted = "\n…"
			continue
		}
		text += "\n" + part
	}
	return text + omitted
}

// textParts gives the headline, and then each block.
func textParts(m message.Message) []string {
	lines := []string{headline(m)}
	for _, block := range m.Blocks {
		line := escapeLine(block.Line)
		switch block.Kind {
		case message.Paragraph:
		case message.Heading:
			line = "\n" + line
		case message.Bullet:
			line = "• " + line
		case message.Quote:
			line = "\n" + line + ": " + escape(block.Body)
		case message.Code:
			line = strings.TrimPrefix(line+"\n```\n"+slackutilsx.EscapeMessage(block.Body)+"\n```", "\n")
		}
		lines = append(lines, line)
	}
	return lines
}

func escapeLine(line message.Line) string {
	var out strings.Builder
	for _, span := range line {
		switch span.Style {
		case message.Monospace:
			out.WriteString("`" + escape(span.Text) + "`")
		case message.Link:
			out.WriteString("<" + slackutilsx.EscapeMessage(span.URL) + "|" + escape(span.Text) + ">")
		case message.Person:
			out.WriteString(mentionText(span.Text))
		default:
			out.WriteString(escape(span.Text))
		}
	}
	return out.String()
}

// inert also breaks bare URLs with a word joiner, since Slack links them in text.
var inert = strings.NewReplacer("`", "'", "://", ":\u2060//", "www.", "www\u2060.")

func escape(text string) string { return inert.Replace(slackutilsx.EscapeMessage(text)) }

func mentionText(mention string) string {
	switch {
	case mention == "here" || mention == "channel":
		return "<!" + mention + ">"
	case strings.HasPrefix(mention, "S"):
		return "<!subteam^" + escape(mention) + ">"
	default:
		return "<@" + escape(mention) + ">"
	}
}
