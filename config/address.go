package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxMentions is how many people and groups one alert may notify.
const MaxMentions = 5

var (
	// IsChannel checks the length, because {1,80} with these Unicode classes would compile to megabytes.
	channelForm = regexp.MustCompile(`^[\p{L}\p{M}\p{N}._-]+$`)
	// mentionForm takes an ID bare, after @, or as Slack writes it in a message.
	mentionForm = regexp.MustCompile(`^(?:@|<@|<!subteam\^|<!)?([UWS][A-Z0-9]{6,20}|here|channel)>?$`)
)

// IsChannel reports whether text could be a Slack channel's ID, or its name with or without the #.
func IsChannel(text string) bool {
	const longestName = 80
	name := strings.TrimPrefix(text, "#")
	return channelForm.MatchString(name) && utf8.RuneCountInString(name) <= longestName
}

// ParseMentions gives the IDs, "here" and "channel" in a list separated by commas or spaces.
// It fails if any entry is invalid.
func ParseMentions(text string) (mentions []string, ok bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		match := mentionForm.FindStringSubmatch(word)
		if match == nil || len(mentions) == MaxMentions {
			return nil, false
		}
		mentions = append(mentions, match[1])
	}
	return mentions, true
}

// WithoutLogin gives a valid URL as it may be shown.
func WithoutLogin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User = nil
	return parsed.String()
}

// PublicServers gives a list of NATS addresses without their logins, and whether it has some and all are valid.
func PublicServers(list string) (string, bool) {
	var public []string
	for server := range strings.SplitSeq(list, ",") {
		server = strings.TrimSpace(server)
		if server == "" {
			continue
		}
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(server)
		// An @ after the host is the end of a password that holds a bare / or #.
		if err != nil || parsed.Hostname() == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") ||
			!slices.Contains([]string{"nats", "tls", "ws", "wss"}, parsed.Scheme) {
			return "", false
		}
		public = append(public, parsed.Scheme+"://"+parsed.Host+parsed.EscapedPath())
	}
	return strings.Join(public, ","), public != nil
}
