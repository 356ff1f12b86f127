package route

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

const defaultWebhook = "SLACK_WEBHOOK_URL"

var channelID = regexp.MustCompile(`^[CG][A-Z0-9]{6,20}$`)

// Destination is a channel, an incoming webhook or, when it is zero, the terminal.
type Destination struct {
	// Channel is an ID, or a lower-case name after #.
	Channel string `json:"channel,omitempty"`
	// Webhook names the setting or file that holds the URL. It is never the URL, which is a secret.
	Webhook string `json:"webhook,omitempty"`
}

// IsChannel reports whether the destination is a channel.
func (d Destination) IsChannel() bool { return d.Channel != "" }

// IsWebhook reports whether the destination is an incoming webhook.
func (d Destination) IsWebhook() bool { return d.Webhook != "" }

// IsTerminal reports whether the destination is the terminal.
func (d Destination) IsTerminal() bool { return d == Destination{} }

// String implements fmt.Stringer.
func (d Destination) String() string {
	switch {
	case d.IsChannel():
		return d.Channel
	case d.IsWebhook():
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

// ofRoute gives a route's destination. It reports false if there is none, or if it is a channel and there is no token.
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

// annotatedChannel checks a workload's annotation. It gives a destination, or the reason for rejecting it, or neither.
func annotatedChannel(cfg *config.Config, text string) (_ Destination, rejection string) {
	if text == "" || !hasToken(cfg) {
		return Destination{}, ""
	}
	named, rejection := allowedChannel(cfg, text)
	if rejection != "" {
		rejection = "The annotation " + event.AnnotationChannel + " was ignored: " + rejection
	}
	return named, rejection
}

// expanded gives a route's channel for one workload, or the reason for rejecting it. It gives neither if the workload
// lacks a label of the template.
func expanded(cfg *config.Config, template string, subject config.Subject) (_ Destination, rejection string) {
	switch text, complete := config.ExpandChannel(template, subject); {
	case !config.IsTemplate(template):
		return channel(template), ""
	case !complete:
		return Destination{}, ""
	default:
		return allowedChannel(cfg, text)
	}
}

// allowedChannel is for a name that tenants have a say in.
func allowedChannel(cfg *config.Config, text string) (_ Destination, rejection string) {
	named := channel(text)
	if !config.IsChannel(named.Channel) {
		return Destination{}, "it is not a channel's name or ID."
	}
	allows := func(pattern string) bool { return matchesChannel(pattern, named.Channel) }
	if len(cfg.Slack.AllowedChannels) > 0 && !slices.ContainsFunc(cfg.Slack.AllowedChannels, allows) {
		return Destination{}, "slack.allowedChannels does not allow " + named.Channel + "."
	}
	return named, ""
}

func matchesChannel(pattern, channel string) bool {
	// Patterns are for names: c* must not admit every ID.
	if channelID.MatchString(channel) {
		return pattern == channel || pattern == "*"
	}
	bare := func(name string) string { return strings.ToLower(strings.TrimPrefix(name, "#")) }
	matched, err := path.Match(bare(pattern), bare(channel))
	return err == nil && matched
}
