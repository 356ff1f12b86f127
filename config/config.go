// Package config reads unpend's settings: flags over the environment over a file over the defaults.
package config

import (
	"slices"
	"strings"
	"time"
)

// Config is every setting. Treat a loaded one as read-only: a reload makes a new one.
type Config struct {
	Cluster string `koanf:"cluster"`
	Role    Role   `koanf:"role"`
	// Namespaces limits which workloads become incidents. The whole cluster is watched regardless.
	Namespaces     Namespaces     `koanf:"namespaces"`
	Noise          Noise          `koanf:"noise"`
	Routes         []Route        `koanf:"routes"`
	Taints         Taints         `koanf:"taints"`
	Advice         Advice         `koanf:"advice"`
	Slack          Slack          `koanf:"slack"`
	Alertmanager   Alertmanager   `koanf:"alertmanager"`
	Web            Web            `koanf:"web"`
	History        History        `koanf:"history"`
	NATS           NATS           `koanf:"nats"`
	LeaderElection LeaderElection `koanf:"leaderElection"`
	HTTP           HTTP           `koanf:"http"`
	Log            Log            `koanf:"log"`
}

// Role says which half of the pipeline a process runs.
type Role string

// The roles.
const (
	RoleAll      Role = "all"
	RoleWatcher  Role = "watcher"
	RoleNotifier Role = "notifier"
)

// Namespaces holds name patterns. An empty Include means all.
type Namespaces struct {
	Include []string `koanf:"include"`
	Exclude []string `koanf:"exclude"`
}

// Noise says when an incident is announced, repeated and resolved.
type Noise struct {
	PendingFor      time.Duration `koanf:"pendingFor"`
	AutoscalerGrace time.Duration `koanf:"autoscalerGrace"`
	ResolveAfter    time.Duration `koanf:"resolveAfter"`
	StalledAfter    time.Duration `koanf:"stalledAfter"`
	RemindEvery     time.Duration `koanf:"remindEvery"`
	Storm           Storm         `koanf:"storm"`
	Siblings        Siblings      `koanf:"siblings"`
	Overrides       []Override    `koanf:"overrides"`
}

// Storm says how many workloads with the same blocker become one message.
type Storm struct {
	Workloads int           `koanf:"workloads"`
	Window    time.Duration `koanf:"window"`
}

// Siblings says which bare pods, Jobs and custom resources share a message, besides those with one generateName.
type Siblings struct {
	// Labels are keys, of which the first that a workload has counts.
	Labels []string `koanf:"labels"`
}

// Override changes the thresholds of the workloads that it matches. A nil field changes nothing.
type Override struct {
	Match           Match          `koanf:"match"`
	PendingFor      *time.Duration `koanf:"pendingFor"`
	AutoscalerGrace *time.Duration `koanf:"autoscalerGrace"`
	ResolveAfter    *time.Duration `koanf:"resolveAfter"`
	StalledAfter    *time.Duration `koanf:"stalledAfter"`
	RemindEvery     *time.Duration `koanf:"remindEvery"`
	Mute            *bool          `koanf:"mute"`
	// During and Until limit when it applies.
	During Hours    `koanf:"during"`
	Until  Deadline `koanf:"until"`
}

// Route sends the alerts that it matches to a channel or to an incoming webhook.
type Route struct {
	Match Match `koanf:"match"`
	// Channel and AdminChannel may be templates.
	Channel string `koanf:"channel"`
	Mention string `koanf:"mention"`
	// AdminChannel gets the alerts whose first fix is an admin's.
	AdminChannel   string `koanf:"adminChannel"`
	AdminMention   string `koanf:"adminMention"`
	WebhookURLFile string `koanf:"webhookURLFile"`
	WebhookURL     Secret `koanf:"-"`
}

// Taints says how taints are shown and which may be tolerated.
type Taints struct {
	// HideValues keeps taint values out of events and alerts.
	HideValues bool         `koanf:"hideValues"`
	Known      []KnownTaint `koanf:"known"`
}

// KnownTaint adds to the built-in table of taints, and takes precedence over it.
type KnownTaint struct {
	// Key is a taint key, or a prefix followed by *.
	Key string `koanf:"key"`
	// Value limits the entry to taints with that value. Empty matches any.
	Value   string `koanf:"value"`
	Meaning string `koanf:"meaning"`
	// Advice is what to do instead of tolerating the taint, or the warning on its toleration.
	Advice string `koanf:"advice"`
	// Tolerate is never, warn or freely.
	Tolerate string `koanf:"tolerate"`
}

// Slack says where alerts go. With no token and no webhook, they go to the terminal.
type Slack struct {
	Channel string `koanf:"channel"`
	APIURL  string `koanf:"apiURL"`
	// AllowedChannels holds patterns for the channels that annotations and templates may name. Empty allows all.
	AllowedChannels []string      `koanf:"allowedChannels"`
	SnoozeFor       time.Duration `koanf:"snoozeFor"`
	Links           []Link        `koanf:"links"`

	BotTokenFile   string `koanf:"botTokenFile"`
	AppTokenFile   string `koanf:"appTokenFile"`
	WebhookURLFile string `koanf:"webhookURLFile"`
	BotToken       Secret `koanf:"-"`
	AppToken       Secret `koanf:"-"`
	WebhookURL     Secret `koanf:"-"`
}

// Link is a runbook or dashboard shown on the alerts that it matches.
type Link struct {
	Match Match  `koanf:"match"`
	Title string `koanf:"title"`
	// URL may hold {cluster}, {namespace}, {kind}, {name} and {cause}.
	URL string `koanf:"url"`
}

// Alertmanager says where open incidents fire. It is off without a URL.
type Alertmanager struct {
	// URL has each member of a cluster of Alertmanagers.
	URL          []string `koanf:"url"`
	User         string   `koanf:"user"`
	PasswordFile string   `koanf:"passwordFile"`
	TokenFile    string   `koanf:"tokenFile"`
	Password     Secret   `koanf:"-"`
	Token        Secret   `koanf:"-"`
	TLS          TLS      `koanf:"tls"`
}

// Addresses gives each URL once. One entry may hold several, separated by commas, as nats.url does.
func (a Alertmanager) Addresses() []string {
	all := strings.FieldsFunc(strings.Join(a.URL, ","), func(r rune) bool { return r == ',' || r == ' ' })
	slices.Sort(all)
	return slices.Compact(all)
}

// History bounds the summaries of ended incidents. With a KeepFor of zero, none are recorded.
type History struct {
	KeepFor  time.Duration `koanf:"keepFor"`
	MaxBytes ByteSize      `koanf:"maxBytes"`
}

// NATS says where events and state are kept. An empty URL runs the embedded server.
type NATS struct {
	URL string `koanf:"url"`
	// Domain is the JetStream domain to use through the server at URL, as when that is a leaf node.
	Domain    string    `koanf:"domain"`
	Listen    string    `koanf:"listen"`
	DataDir   string    `koanf:"dataDir"`
	Replicas  int       `koanf:"replicas"`
	Retention Retention `koanf:"retention"`
	// BucketMaxBytes is the size of each bucket in an account that requires one.
	BucketMaxBytes ByteSize `koanf:"bucketMaxBytes"`
	// Subscribers may replay from the embedded server, and connect to it from other machines.
	Subscribers []Subscriber `koanf:"subscribers"`

	CredsFile string `koanf:"credsFile"`
	NKeyFile  string `koanf:"nkeyFile"`
	TokenFile string `koanf:"tokenFile"`
	Token     Secret `koanf:"-"`
	TLS       TLS    `koanf:"tls"`
}

// Retention bounds the event stream.
type Retention struct {
	MaxAge   time.Duration `koanf:"maxAge"`
	MaxBytes ByteSize      `koanf:"maxBytes"`
}

// ByteSize is a size that is written as Kubernetes writes it, such as 512Mi.
type ByteSize int64

// Subscriber is a login to the embedded server.
type Subscriber struct {
	User         string `koanf:"user"`
	PasswordFile string `koanf:"passwordFile"`
	Password     Secret `koanf:"-"`
}

// TLS names certificate files: the client's for an external server, the server's for the embedded one.
type TLS struct {
	CAFile   string `koanf:"caFile"`
	CertFile string `koanf:"certFile"`
	KeyFile  string `koanf:"keyFile"`
}

// LeaderElection lets several replicas share one external NATS, with one leader.
type LeaderElection struct {
	Enabled bool `koanf:"enabled"`
	// Namespace holds the Lease. Empty means the pod's own, or the kubeconfig's.
	Namespace string `koanf:"namespace"`
	Name      string `koanf:"name"`
}

// HTTP says where /healthz, /readyz and /metrics are served.
type HTTP struct {
	Listen string `koanf:"listen"`
}

// Log says what is logged, and how.
type Log struct {
	Level  string `koanf:"level"`
	Format string `koanf:"format"`
}

// Default gives the settings that apply when nothing is set.
func Default() *Config {
	return &Config{
		Cluster: "default",
		Role:    RoleAll,
		Noise: Noise{
			PendingFor:      time.Minute,
			AutoscalerGrace: 10 * time.Minute,
			ResolveAfter:    15 * time.Second,
			StalledAfter:    5 * time.Minute,
			RemindEvery:     4 * time.Hour,
			Storm:           Storm{Workloads: 10, Window: 15 * time.Second},
			Siblings: Siblings{Labels: []string{
				"actions.github.com/scale-set-name", "runner-deployment-name", "project.runner.gitlab.com/id", "jenkins/label",
				"spark-app-name", "spark-app-selector",
				"workflows.argoproj.io/cron-workflow", "workflows.argoproj.io/workflow-template",
				"tekton.dev/pipeline", "tekton.dev/task", "dag_id",
			}},
		},
		Slack: Slack{APIURL: "https://slack.com/api/", SnoozeFor: 24 * time.Hour},
		NATS: NATS{
			Listen:         "127.0.0.1:4222",
			Replicas:       1,
			Retention:      Retention{MaxAge: 7 * 24 * time.Hour, MaxBytes: 256 << 20},
			BucketMaxBytes: 64 << 20,
		},
		History:        History{KeepFor: 90 * 24 * time.Hour, MaxBytes: 128 << 20},
		LeaderElection: LeaderElection{Name: "unpend"},
		HTTP:           HTTP{Listen: "127.0.0.1:9464"},
		Log:            Log{Level: "info", Format: "text"},
	}
}
