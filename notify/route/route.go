// Package route chooses where an incident's alert goes, and says why. It does no I/O.
package route

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Target is one destination for an incident's alert, and whom to mention there.
type Target struct {
	Destination Destination `json:"destination"`
	// Mentions holds user IDs, user group IDs, "here" or "channel".
	Mentions []string `json:"mentions,omitempty"`
	// Reason says what chose the destination: "routes[2] matches".
	Reason string `json:"reason"`
	// Notes say which annotations and routes were ignored. The alert shows them.
	Notes []string `json:"notes,omitempty"`
	// AdminCopy marks a target that is there only for the admins.
	AdminCopy bool `json:"adminCopy,omitempty"`
	// Admins is set on each of an incident's targets while the next step is an admin's, and a route has an adminChannel.
	Admins *Admins `json:"admins,omitempty"`
}

// Choose gives the owning team's target and then, if they are told elsewhere, the admins'.
func Choose(cfg *config.Config, data event.Data) []Target {
	team := forTeam(cfg, data)
	admins, reason := adminsOf(cfg, data)
	if team.Admins = admins; !team.HandedOver() {
		return []Target{team}
	}
	return []Target{team, {Destination: admins.Channel, Reason: reason, AdminCopy: true, Admins: admins}}
}

// Default gives the target of the alerts that no route or annotation sends elsewhere, or whose own channel is broken.
func Default(cfg *config.Config) Target {
	switch {
	case hasToken(cfg) && cfg.Slack.Channel != "":
		return Target{Destination: channel(cfg.Slack.Channel), Reason: "slack.channel is the default"}
	case cfg.Slack.WebhookURL != "":
		return Target{Destination: Destination{Webhook: defaultWebhook}, Reason: "SLACK_WEBHOOK_URL is the default"}
	case hasToken(cfg):
		return Target{Reason: "slack.channel is not set"}
	default:
		return Target{Reason: "neither SLACK_BOT_TOKEN nor SLACK_WEBHOOK_URL is set"}
	}
}

// Named gives the teams' destinations that the config names: the default, and the routes' own but for templates.
func Named(cfg *config.Config) []Destination {
	named := []Destination{Default(cfg).Destination}
	for i := range cfg.Routes {
		if destination, has := ofRoute(cfg, i); has && !config.IsTemplate(destination.Channel) {
			named = append(named, destination)
		}
	}
	return named
}

// Subject gives the facts of an incident that a match in the config is tested against.
func Subject(data event.Data) config.Subject {
	return config.Subject{
		Cluster:   data.Incident.Cluster,
		Namespace: data.Diagnosis.Namespace,
		Cause:     string(data.Diagnosis.Cause),
		Labels:    data.Routing.Labels,

		Severity: string(data.Severity()), Kind: data.Diagnosis.Workload.Kind,
		PriorityClass: data.Diagnosis.PriorityClass, Pool: data.Diagnosis.Pool,
	}
}

func forTeam(cfg *config.Config, data event.Data) Target {
	target := Default(cfg)
	annotated, rejection := annotatedChannel(cfg, data.Routing.Channel)
	if rejection != "" {
		target.Notes = append(target.Notes, rejection)
	}
	var mention string
	for i, r := range cfg.Routes {
		if !r.Match.Matches(Subject(data)) {
			continue
		}
		destination, hasDestination := ofRoute(cfg, i)
		if hasDestination && config.IsTemplate(r.Channel) {
			destination, rejection = expanded(cfg, r.Channel, Subject(data))
			if rejection != "" && annotated == (Destination{}) {
				target.Notes = append(target.Notes, fmt.Sprintf("routes[%d] was passed over: %s", i, rejection))
			}
			if !destination.IsChannel() {
				continue
			}
		}
		// A route's mention belongs with its channel, so it does not follow an annotation elsewhere.
		if !hasDestination || annotated == (Destination{}) || annotated == destination {
			mention = cmp.Or(mention, r.Mention)
		}
		if hasDestination {
			target.Destination, target.Reason = destination, fmt.Sprintf("routes[%d] matches", i)
			break
		}
	}
	if annotated != (Destination{}) {
		target.Destination, target.Reason = annotated, "the annotation "+event.AnnotationChannel+" names it"
	}

	target.Mentions, _ = config.ParseMentions(mention)
	if data.Routing.Mention != "" {
		mentions, ok := config.ParseMentions(data.Routing.Mention)
		if ok && !slices.ContainsFunc(mentions, isBroadcast) {
			target.Mentions = mentions
		} else {
			target.Notes = append(target.Notes, fmt.Sprintf(
				"The mention annotation was ignored: it takes up to %d user or group IDs, such as S012AB3CD.", config.MaxMentions))
		}
	}
	return target
}

func isBroadcast(mention string) bool { return mention == "here" || mention == "channel" }

func hasToken(cfg *config.Config) bool { return cfg.Slack.BotToken != "" }
