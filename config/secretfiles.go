package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

// secretVariables gives, for a key that names a secret's file, the variable that takes precedence over it.
var secretVariables = map[string]string{
	"slack.botTokenFile":   "SLACK_BOT_TOKEN",
	"slack.appTokenFile":   "SLACK_APP_TOKEN",
	"slack.webhookURLFile": "SLACK_WEBHOOK_URL",
	"nats.tokenFile":       "NATS_TOKEN",

	"alertmanager.passwordFile": "ALERTMANAGER_PASSWORD",
	"alertmanager.tokenFile":    "ALERTMANAGER_TOKEN",
	"web.passwordFile":          "WEB_PASSWORD",
}

var plainFileName = regexp.MustCompile(`^[\w~./-]+\.[a-z]{2,5}$|^[~.]+/`)

// fileSetting is a key that names a file.
type fileSetting struct {
	path string
	name *string
	// secret is nil for a file that its user reads itself.
	secret *Secret
	// validate says what is wrong with the secret, without quoting it.
	validate func(secret string) string
}

func fileSettings(c *Config) []fileSetting {
	settings := []fileSetting{
		{"slack.botTokenFile", &c.Slack.BotTokenFile, &c.Slack.BotToken, botTokenProblem},
		{"slack.appTokenFile", &c.Slack.AppTokenFile, &c.Slack.AppToken, appTokenProblem},
		{"slack.webhookURLFile", &c.Slack.WebhookURLFile, &c.Slack.WebhookURL, webhookProblem},
		{path: "nats.tokenFile", name: &c.NATS.TokenFile, secret: &c.NATS.Token},
		{path: "nats.credsFile", name: &c.NATS.CredsFile},
		{path: "nats.nkeyFile", name: &c.NATS.NKeyFile},
		{path: "nats.tls.caFile", name: &c.NATS.TLS.CAFile},
		{path: "nats.tls.certFile", name: &c.NATS.TLS.CertFile},
		{path: "nats.tls.keyFile", name: &c.NATS.TLS.KeyFile},
		{path: "alertmanager.passwordFile", name: &c.Alertmanager.PasswordFile, secret: &c.Alertmanager.Password},
		{"alertmanager.tokenFile", &c.Alertmanager.TokenFile, &c.Alertmanager.Token, func(string) string { return "" }},
		{path: "web.passwordFile", name: &c.Web.PasswordFile, secret: &c.Web.Password},
		{path: "alertmanager.tls.caFile", name: &c.Alertmanager.TLS.CAFile},
		{path: "alertmanager.tls.certFile", name: &c.Alertmanager.TLS.CertFile},
		{path: "alertmanager.tls.keyFile", name: &c.Alertmanager.TLS.KeyFile},
	}
	for i := range c.Routes {
		route := &c.Routes[i]
		path := fmt.Sprintf("routes[%d].webhookURLFile", i)
		settings = append(settings, fileSetting{path, &route.WebhookURLFile, &route.WebhookURL, webhookProblem})
	}
	for i := range c.NATS.Subscribers {
		login := &c.NATS.Subscribers[i]
		path := fmt.Sprintf("nats.subscribers[%d].passwordFile", i)
		settings = append(settings, fileSetting{path: path, name: &login.PasswordFile, secret: &login.Password})
	}
	return settings
}

// readSecrets fills in the secrets, and makes every file's name absolute.
func (l *loader) readSecrets(c *Config) error {
	c.NATS.DataDir = l.absolute("nats.dataDir", c.NATS.DataDir)
	// A watcher can share its file with a notifier without being given the secrets of Slack and Alertmanager.
	notifies := !l.source.SkipSlackSecrets && cmp.Or(l.running, c).Role != RoleWatcher
	variables := l.source.variables()
	for _, setting := range fileSettings(c) {
		written := *setting.name
		*setting.name = l.absolute(setting.path, written)
		forPage := setting.path == "web.passwordFile" && !l.source.SkipSlackSecrets
		if !notifies && !forPage && !strings.HasPrefix(setting.path, "nats.") {
			continue
		}
		if err := l.readSecret(setting, written, variables); err != nil {
			return err
		}
	}
	switch {
	case c.Slack.BotToken != "" && c.Slack.Channel == "":
		return l.origins.errorf("slack.channel", `there is a bot token but no default channel; `+
			`set one, such as "#alerts", in the file or with --slack-channel`)
	case c.Slack.AppToken != "" && c.Slack.BotToken == "":
		return l.origins.errorf("slack.botTokenFile",
			"an app token does nothing without a bot token; set this or SLACK_BOT_TOKEN")
	case notifies && (c.Alertmanager.User == "") != (c.Alertmanager.Password == ""):
		return l.origins.errorf("alertmanager.user",
			"a user and a password go together; set this, and alertmanager.passwordFile or ALERTMANAGER_PASSWORD")
	case c.Alertmanager.Password != "" && c.Alertmanager.Token != "":
		return l.origins.errorf("alertmanager.user", "there is both a password and a token; keep one of them")
	case !l.source.SkipSlackSecrets && c.Web.Unguarded():
		return l.origins.errorf("web.listen", "other machines could read every team's incidents there; "+
			"set web.passwordFile or WEB_PASSWORD, set web.behindProxy if a proxy does the login, or listen on 127.0.0.1")
	}
	return nil
}

func (l *loader) readSecret(setting fileSetting, written string, variables map[string]string) error {
	variable := secretVariables[setting.path]
	if value := variables[variable]; variable != "" && value != "" {
		*setting.secret = Secret(value)
		if problem := setting.problem(); problem != "" {
			return fmt.Errorf("%s %s", variable, problem)
		}
		return nil
	}
	if written == "" {
		return nil
	}
	text, err := l.files.read(*setting.name)
	if err != nil {
		// Show the name only if it looks like a path: a bare word may be the secret itself.
		shown := "the file"
		if filepath.IsAbs(written) || plainFileName.MatchString(written) {
			shown = *setting.name
		}
		return l.origins.errorf(setting.path, "cannot read %s: %w; give the name of a file that exists", shown, err)
	}
	if setting.secret == nil {
		return nil
	}
	*setting.secret = Secret(strings.TrimSpace(text))
	if problem := setting.problem(); problem != "" {
		return l.origins.errorf(setting.path, "%s %s", *setting.name, problem)
	}
	return nil
}

func (s fileSetting) problem() string {
	switch {
	case *s.secret == "":
		return "is empty; put the secret in it"
	case s.validate == nil:
		return ""
	case strings.ContainsFunc(s.secret.Reveal(), unicode.IsSpace), strings.ContainsAny(s.secret.Reveal(), `"'`):
		return "holds spaces, quotes or several lines; give the secret alone"
	default:
		return s.validate(s.secret.Reveal())
	}
}

func botTokenProblem(token string) string {
	if !strings.HasPrefix(token, "xox") {
		return "is not a bot token; copy the one that starts with xoxb- from the Slack app's OAuth & Permissions page"
	}
	return ""
}

func appTokenProblem(token string) string {
	if !strings.HasPrefix(token, "xapp-") {
		return "is not an app-level token; copy the one that starts with xapp- from the Slack app's Basic Information page"
	}
	return ""
}

func webhookProblem(address string) string {
	if !isWebAddress(address) {
		return "is not a URL; copy it whole, with its https://, from the Slack app's Incoming Webhooks page"
	}
	return ""
}

// absolute resolves a name from the config file against that file's directory, and others against the working directory.
func (l *loader) absolute(path, name string) string {
	if name == "" {
		return ""
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		return filepath.Join(home, name[1:])
	}
	if !filepath.IsAbs(name) && l.origins[path].inFile {
		name = filepath.Join(filepath.Dir(l.source.File()), name)
	}
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}
