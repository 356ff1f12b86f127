package rig

import (
	"fmt"
	"os"

	"github.com/knadh/koanf/maps"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/test/fakeslack"
)

// DefaultChannel is the daemon's slack.channel.
const DefaultChannel = "platform"

// Configure replaces the config file, by a rename, with this YAML merged over the rig's own settings: the cluster
// "lab", the addresses, and noise of pendingFor 1s, resolveAfter 1s and a storm window of 1s.
func (d *Daemon) Configure(overlay string) error {
	base := fmt.Sprintf("cluster: lab\nnoise: {pendingFor: 1s, resolveAfter: 1s, storm: {window: 1s}}\nhttp: {listen: %q}\n", d.httpPort.Address())
	if n := d.options.NATS; n != nil {
		base += fmt.Sprintf("nats: {url: %q, replicas: %d}\n", n.URL(), len(n.nodes))
	} else {
		base += fmt.Sprintf("nats: {listen: %q, dataDir: %q}\n", d.natsPort.Address(), d.DataDir)
	}
	if s := d.options.Slack; s != nil {
		base += fmt.Sprintf("slack: {channel: %q, apiURL: %q}\n", "#"+DefaultChannel, s.APIURL())
	}

	settings := map[string]any{}
	for _, text := range []string{base, overlay} {
		var layer map[string]any
		if err := yaml.UnmarshalStrict([]byte(text), &layer); err != nil {
			return fmt.Errorf("the daemon's config: %w", err)
		}
		maps.Merge(layer, settings)
	}
	merged, err := yaml.Marshal(settings)
	if err != nil {
		return err
	}
	if err := os.WriteFile(d.ConfigPath+".new", merged, 0o600); err != nil {
		return err
	}
	return os.Rename(d.ConfigPath+".new", d.ConfigPath)
}

// Env gives the daemon's environment. With it and ConfigPath, Run runs commands such as doctor on the same set-up.
func (d *Daemon) Env() []string {
	o, env := d.options, os.Environ()
	if o.Lab != nil {
		env = o.Lab.Env()
	}
	env = isolate(env)
	if o.Kubeconfig != "" {
		env = append(env, "KUBECONFIG="+o.Kubeconfig)
	}
	if o.Slack != nil {
		env = append(env, "SLACK_BOT_TOKEN="+fakeslack.BotToken)
	}
	if o.SocketMode {
		env = append(env, "SLACK_APP_TOKEN="+fakeslack.AppToken)
	}
	return append(env, o.Env...)
}
