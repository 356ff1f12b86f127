package route

import (
	"regexp"
	"strings"
	"unicode"
)

const maxMentions = 5

// mentionForm takes an ID bare, after @, or as Slack writes it in a message.
var mentionForm = regexp.MustCompile(`^(?:@|<@|<!subteam\^|<!)?([UWS][A-Z0-9]{6,20}|here|channel)>?$`)

// parseMentions reads a list separated by commas or spaces. One bad entry spoils it.
func parseMentions(text string) (mentions []string, ok bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		match := mentionForm.FindStringSubmatch(word)
		if match == nil || len(mentions) == maxMentions {
			return nil, false
		}
		mentions = append(mentions, match[1])
	}
	return mentions, true
}

func isBroadcast(mention string) bool { return mention == "here" || mention == "channel" }
