package config

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
)

// channelPlaceholder matches {cluster}, {namespace} and {label:KEY}.
var channelPlaceholder = regexp.MustCompile(`\{(cluster|namespace|label:[^{}]*)\}`)

// IsTemplate reports whether a route's channel depends on the workload.
func IsTemplate(channel string) bool { return strings.Contains(channel, "{") }

// ExpandChannel fills in a template. It gives false if the subject lacks one of its labels.
func ExpandChannel(template string, s Subject) (channel string, complete bool) {
	complete = true
	channel = channelPlaceholder.ReplaceAllStringFunc(template, func(placeholder string) string {
		name := strings.Trim(placeholder, "{}")
		value := s.Namespace
		if key, isLabel := strings.CutPrefix(name, "label:"); isLabel {
			value = s.Labels[key]
		} else if name == "cluster" {
			value = s.Cluster
		}
		complete = complete && value != ""
		return value
	})
	return channel, complete
}

// routeChannel takes a template too.
func (c *validator) routeChannel(key, channel string) {
	if !strings.ContainsAny(channel, "{}") {
		c.channel(key, channel)
		return
	}
	for _, match := range channelPlaceholder.FindAllStringSubmatch(channel, -1) {
		label, isLabel := strings.CutPrefix(match[1], "label:")
		c.require(!isLabel || len(content.IsLabelKey(label)) == 0, key, "%q is not a label's key; write it like {label:team}", label)
	}
	c.require(IsChannel(channelPlaceholder.ReplaceAllString(channel, "x")), key,
		`%q gives no channel; use {namespace}, {cluster} or {label:KEY} in a name, as in "#team-{label:team}"`, channel)
}
