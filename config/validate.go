package config

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
)

var (
	roles       = []string{string(RoleAll), string(RoleWatcher), string(RoleNotifier)}
	logLevels   = []string{"debug", "info", "warn", "error"}
	logFormats  = []string{"text", "json"}
	severities  = []string{"critical", "warning", "info"}
	tolerations = []string{"never", "warn", "freely"}
	// causes repeats event.Causes, because this package imports nothing of ours.
	// TestTheCausesAreThoseOfTheEvents keeps the two equal.
	causes = []string{
		"taint", "cordon", "node-unhealthy", "selector", "resource", "pvc", "pod-affinity", "topology-spread",
		"host-port", "device", "pool-limit", "pool-unhealthy", "quota", "rejected", "gated", "scheduler", "no-nodes", "other",
	}

	clusterForm = regexp.MustCompile(`^[a-z0-9-]{1,63}$`)
	// objectPattern is for the names of pools and priority classes, which may have capitals, dots and underscores.
	objectPattern = regexp.MustCompile(`^[\w.*?\[\]^-]+$`)
	taintKeyForm  = regexp.MustCompile(`^(?:[\w./-]+\*?|\*)$`)
	placeholder   = regexp.MustCompile(`\{(?:cluster|namespace|kind|name|cause)\}`)
	// Other braces are fine: a dashboard's URL may hold JSON.
	misspeltPlaceholder = regexp.MustCompile(`\{\w+\}`)
)

func validate(cfg *Config, where origins) error {
	c := &validator{origins: where}
	c.require(clusterForm.MatchString(cfg.Cluster), "cluster",
		"%q cannot be part of a NATS subject; use up to 63 lower-case letters, digits and -", cfg.Cluster)
	c.oneOf("role", string(cfg.Role), roles)
	c.namePatterns("namespaces.include", cfg.Namespaces.Include)
	c.namePatterns("namespaces.exclude", cfg.Namespaces.Exclude)
	c.noise(cfg.Noise)
	for i, route := range cfg.Routes {
		c.route(entry("routes", i), route)
	}
	c.knownTaints(cfg.Taints.Known)
	c.advice(cfg.Advice)
	c.slack(cfg.Slack)
	c.alertmanager(cfg.Alertmanager)
	c.web(cfg.Web)
	c.require(cfg.History.KeepFor == 0 || cfg.History.KeepFor >= time.Hour, "history.keepFor", "use 1h or more, or 0 to record no history")
	c.require(cfg.History.MaxBytes >= 1<<20, "history.maxBytes", "this holds too few incidents; use 1Mi or more")
	c.nats(cfg.NATS)
	c.sharedNATS(cfg)
	c.listenAddress("http.listen", cfg.HTTP.Listen, "127.0.0.1:9464, or :9464 for every interface")
	c.oneOf("log.level", cfg.Log.Level, logLevels)
	c.oneOf("log.format", cfg.Log.Format, logFormats)
	return c.err
}

func (c *validator) noise(noise Noise) {
	c.require(noise.Storm.Workloads >= 2, "noise.storm.workloads",
		"a storm takes at least 2 workloads; to have no storms, set a number that is never reached")
	for i, label := range noise.Siblings.Labels {
		c.require(len(content.IsLabelKey(label)) == 0, entry("noise.siblings.labels", i),
			"%q is not a label's key; give the key with no value, like dag_id or tekton.dev/pipeline", label)
	}
	for i, override := range noise.Overrides {
		key := entry("noise.overrides", i)
		c.match(key+".match", override.Match)
		c.schedule(key, override)
		c.require(override.PendingFor != nil || override.AutoscalerGrace != nil || override.ResolveAfter != nil ||
			override.StalledAfter != nil || override.RemindEvery != nil || override.Mute != nil,
			key, "this override changes nothing; set pendingFor, mute or another threshold beside its match")
	}
}

func (c *validator) knownTaints(known []KnownTaint) {
	for i, taint := range known {
		key := entry("taints.known", i)
		c.require(taintKeyForm.MatchString(taint.Key), key+".key",
			"%q is not a taint's key; give the key with no value or effect, or a prefix followed by *", taint.Key)
		c.require(len(content.IsLabelValue(taint.Value)) == 0, key+".value",
			"no taint can have the value %q; give an exact value with no effect, or leave it out to match any", taint.Value)
		if taint.Value != "" {
			first := slices.IndexFunc(known, func(k KnownTaint) bool { return k.Matches(taint.Key, taint.Value) })
			c.require(first >= i, key+".value",
				"%s matches this taint too, and the first match wins; move this entry above it", entry("taints.known", first))
		}
		c.require(taint.Tolerate != "", key+".tolerate",
			"this is missing; set it to one of %s", strings.Join(tolerations, ", "))
		c.oneOf(key+".tolerate", taint.Tolerate, tolerations)
	}
}

func (c *validator) route(key string, route Route) {
	c.match(key+".match", route.Match)
	c.routeChannel(key+".channel", route.Channel)
	c.routeChannel(key+".adminChannel", route.AdminChannel)
	c.mention(key+".mention", route.Mention)
	c.mention(key+".adminMention", route.AdminMention)
	c.require(route.AdminMention == "" || route.AdminChannel != "", key+".adminMention",
		"this needs adminChannel beside it; name the channel in which the admins are to be mentioned")
	c.require(route.Channel+route.WebhookURLFile+route.Mention+route.AdminChannel != "", key,
		"this route does nothing; set channel, webhookURLFile, mention or adminChannel beside its match")
	c.require(route.Channel == "" || route.WebhookURLFile == "", key+".channel",
		"a webhook posts to its own channel; keep either channel or webhookURLFile")
}

func (c *validator) mention(key, text string) {
	mentions, _ := ParseMentions(text)
	c.require(text == "" || mentions != nil, key,
		"Slack cannot notify %q; give up to %d user or group IDs, such as S012AB3CD, or here or channel", text, MaxMentions)
}

func (c *validator) objectPatterns(key string, patterns []string) {
	for i, pattern := range patterns {
		c.require(objectPattern.MatchString(pattern) && isPattern(pattern), entry(key, i),
			`%q can match no name; give one name, with * and ? as wildcards, as in "batch-*"`, pattern)
	}
}

func (c *validator) match(key string, match Match) {
	c.namePatterns(key+".clusters", match.Clusters)
	c.namePatterns(key+".namespaces", match.Namespaces)
	for i, cause := range match.Causes {
		c.oneOf(entry(key+".causes", i), cause, causes)
	}
	for i, severity := range match.Severities {
		c.oneOf(entry(key+".severities", i), severity, severities)
	}
	for i, kind := range match.Kinds {
		c.require(kindForm.MatchString(kind), entry(key+".kinds", i), "%q is not a kind; write it as a manifest does, such as Job or Pod", kind)
	}
	c.objectPatterns(key+".priorityClasses", match.PriorityClasses)
	c.objectPatterns(key+".pools", match.Pools)
	for _, label := range slices.Sorted(maps.Keys(match.Labels)) {
		labelKey, value := key+".labels."+printable(label), match.Labels[label]
		c.require(len(content.IsLabelKey(label)) == 0, labelKey,
			"this is not a label's key; write it like team or app.kubernetes.io/name")
		c.require(len(content.IsLabelValue(value)) == 0, labelKey,
			"no label can have the value %q; give an exact value, with no wildcard", value)
	}
}

func (c *validator) slack(slack Slack) {
	c.channel("slack.channel", slack.Channel)
	c.require(isWebAddress(slack.APIURL), "slack.apiURL", "this is not a URL; write it like https://slack.com/api/")
	c.require(slack.SnoozeFor > 0, "slack.snoozeFor", "a snooze must last; write it like 4h or 1d")
	for i, pattern := range slack.AllowedChannels {
		c.require(pattern != "" && isPattern(pattern) && !strings.ContainsAny(pattern, " ,"), entry("slack.allowedChannels", i),
			`%q can match no channel; give one name, with * and ? as wildcards, as in "#team-*"`, pattern)
	}
	for i, link := range slack.Links {
		key := entry("slack.links", i)
		c.match(key+".match", link.Match)
		c.require(link.Title != "", key+".title", "this is missing; give the text to show, such as Runbook")
		filled := placeholder.ReplaceAllString(link.URL, "x")
		c.require(!misspeltPlaceholder.MatchString(filled), key+".url",
			"%s is no placeholder; use {cluster}, {namespace}, {kind}, {name} or {cause}", misspeltPlaceholder.FindString(filled))
		c.require(isWebAddress(filled), key+".url", "this is not a URL; start it with https://")
	}
}

func (c *validator) alertmanager(a Alertmanager) {
	for _, address := range a.Addresses() {
		// The address may hold a password, so no message quotes it.
		parsed, err := url.Parse(address)
		c.require(isWebAddress(address), "alertmanager.url", "this is not a URL; write it like http://alertmanager.monitoring:9093")
		c.require(err != nil || !strings.Contains(parsed.Path, "/api/v"), "alertmanager.url",
			"unpend adds /api/v2/alerts itself; give the address at which Alertmanager's own page is")
	}
	c.require((a.TLS.CertFile == "") == (a.TLS.KeyFile == ""), "alertmanager.tls.certFile",
		"a certificate and its key go together; set both certFile and keyFile")
}
