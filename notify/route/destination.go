package route

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/unpend/unpend/config"
)

const (
	channelAnnotation = "unpend.dev/slack-channel"
	defaultWebhook    = "SLACK_WEBHOOK_URL"
)

var channelID = regexp.MustCompile(`^[CG][A-Z0-9]{6,20}$`)

// Destination is a Slack channel, an incoming webhook or, when it is zero, the terminal.
type Destination struct {
	// Channel is an ID, or a lower-case name after #.
	Channel string `json:"channel,omitempty"`
	// Webhook names the setting or file that holds the URL. It is never the URL, which is a secret.
	Webhook string `json:"webhook,omitempty"`
}

// String implements fmt.Stringer.
func (d Destination) String() string {
	switch {
	case d.Channel != "":
		return d.Channel
	case d.Webhook != "":
		return "the webhook in " + d.Webhook
	default:
		return "the terminal"
	}
}

// WebhookURL gives a webhook's URL, or nothing when the config no longer has it.
func WebhookURL(cfg *config.Config, d Destination) config.Secret {
	if d.Webhook == defaultWebhook {
		return cfg.Slack.WebhookURL
	}
	for i, r := range cfg.Routes {
		if own, _ := ofRoute(cfg, i); own == d {
			return r.WebhookURL
		}
	}
	return ""
}

// ofRoute reports false for a route that names no destination that the credentials can reach.
func ofRoute(cfg *config.Config, index int) (Destination, bool) {
	switch r := cfg.Routes[index]; {
	case r.WebhookURL != "":
		return Destination{Webhook: cmp.Or(r.WebhookURLFile, fmt.Sprintf("routes[%d]", index))}, true
	case r.Channel != "" && hasToken(cfg):
		return channel(r.Channel), true
	default:
		return Destination{}, false
	}
}

func channel(text string) Destination {
	text = strings.TrimSpace(text)
	if channelID.MatchString(text) {
		return Destination{Channel: text}
	}
	return Destination{Channel: "#" + strings.ToLower(strings.TrimPrefix(text, "#"))}
}

// annotatedChannel checks what a tenant wrote. It gives a destination, or the reason for refusing it, or neither.
func annotatedChannel(cfg *config.Config, text string) (_ Destination, refusal string) {
	if text == "" || !hasToken(cfg) {
		return Destination{}, ""
	}
	named := channel(text)
	if !config.IsChannel(named.Channel) {
		return Destination{}, "The annotation " + channelAnnotation + " was ignored: it is not a channel's name or ID."
	}
	allows := func(pattern string) bool {
		matched, err := path.Match(strings.ToLower(strings.TrimPrefix(pattern, "#")), strings.ToLower(strings.TrimPrefix(named.Channel, "#")))
		// Patterns are for names: c* must not admit every ID.
		if channelID.MatchString(named.Channel) {
			return pattern == named.Channel || pattern == "*"
		}
		return err == nil && matched
	}
	if len(cfg.Slack.AllowedChannels) > 0 && !slices.ContainsFunc(cfg.Slack.AllowedChannels, allows) {
		return Destination{}, fmt.Sprintf("The annotation %s was ignored: slack.allowedChannels does not allow %s.", channelAnnotation, named)
	}
	return named, ""
}
