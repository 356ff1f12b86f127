package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/route"
)

// destination is somewhere that an alert can go, or an annotation that routing refuses.
type destination struct {
	to        route.Destination
	rejection string
}

// origins are the settings and the objects that name a destination.
type origins struct {
	named []string
	// replica is one pod of a controller. It is shown only if there is no other origin, since people edit the template.
	replica string
}

func (o *origins) String() string {
	if len(o.named) == 0 {
		return o.replica
	}
	return words.Some(o.named, len(o.named), 3)
}

// destinations are in the order in which they were found, with the default first. Each one comes from package route,
// so that doctor checks what the daemon would use.
type destinations struct {
	config  *config.Config
	order   []destination
	origins map[destination]*origins
	// configured counts those that the config names in full, which come first.
	configured int
}

func configuredDestinations(cfg *config.Config) *destinations {
	d := &destinations{config: cfg, origins: map[destination]*origins{}}
	d.add(destination{to: route.Default(cfg).Destination}, "the default")
	for i, r := range cfg.Routes {
		alone := *cfg
		alone.Routes = []config.Route{{Channel: r.Channel, WebhookURL: r.WebhookURL, WebhookURLFile: r.WebhookURLFile}}
		if r.WebhookURL != "" || r.Channel != "" && cfg.Slack.BotToken != "" && !config.IsTemplate(r.Channel) {
			d.add(destination{to: route.Choose(&alone, event.Data{})[0].Destination}, fmt.Sprintf("routes[%d]", i))
		}
		if r.AdminChannel != "" && cfg.Slack.BotToken != "" && !config.IsTemplate(r.AdminChannel) {
			d.add(destination{to: d.channel(r.AdminChannel)}, fmt.Sprintf("routes[%d].adminChannel", i))
		}
	}
	d.configured = len(d.order)
	return d
}

func (d *destinations) channel(name string) route.Destination {
	named := *d.config
	named.Slack.Channel = name
	return route.Default(&named).Destination
}

func (d *destinations) originsOf(at destination) *origins {
	if d.origins[at] == nil {
		d.order = append(d.order, at)
		d.origins[at] = &origins{}
	}
	return d.origins[at]
}

func (d *destinations) add(at destination, origin string) {
	// An object and its template may both name the channel. They are added one after the other.
	from := d.originsOf(at)
	if len(from.named) == 0 || from.named[len(from.named)-1] != origin {
		from.named = append(from.named, origin)
	}
}

func (d *destinations) addAnnotation(channel, object string, replica bool) {
	target := route.Choose(d.config, event.Data{Routing: event.Routing{Channel: channel}})[0]
	at := destination{to: target.Destination}
	if len(target.Notes) > 0 {
		at = destination{rejection: target.Notes[0]}
	}
	if replica {
		d.originsOf(at).replica = object
	} else {
		d.add(at, object)
	}
}

// addTemplates adds the channels that templates give a namespace. Its workloads' labels may give others.
func (d *destinations) addTemplates(namespace string, labels map[string]string) {
	data := event.Data{
		Incident: event.Incident{Cluster: d.config.Cluster}, Routing: event.Routing{Labels: labels},
		Diagnosis: event.Diagnosis{Namespace: namespace, Fixes: []event.Fix{{AppliedBy: event.RoleAdmin}}},
	}
	for _, target := range route.Choose(d.config, data) {
		if at := (destination{to: target.Destination}); !slices.Contains(d.order[:d.configured], at) {
			d.add(at, "Namespace "+namespace)
		}
		for _, rejection := range target.Notes {
			d.add(destination{rejection: rejection}, "Namespace "+namespace)
		}
	}
}

// check looks each channel up in Slack. The workspace is nil if there is no bot token that works.
func (d *destinations) check(ctx context.Context, s *section, slackWorkspace *workspace) {
	for _, at := range d.order {
		name := fmt.Sprintf("%s (%s)", at.to, d.origins[at])
		switch {
		case at.rejection != "":
			s.problem("%s: %s", d.origins[at], at.rejection)
			s.hint("Correct the annotation or the label, or allow its channel in slack.allowedChannels.")
		case at.to.IsWebhook():
			s.note("%s can be checked only by posting: use `--test-alert --to all`", name)
		case at.to.IsTerminal():
			s.ok("%s", name)
		case slackWorkspace == nil:
			s.note("%s cannot be checked until the bot token works", name)
		default:
			slackWorkspace.checkChannel(ctx, s, at.to.Channel, name)
		}
	}
	for i, r := range d.config.Routes {
		if d.config.Slack.BotToken == "" && (r.AdminChannel != "" || r.Channel != "" && r.WebhookURL == "") {
			s.problem("routes[%d] names a channel, which gets nothing without a bot token", i)
			s.hint("Set SLACK_BOT_TOKEN, or give the route a webhookURLFile.")
		}
		if config.IsTemplate(r.Channel + r.AdminChannel) {
			s.note("routes[%d] has a template, whose channels were checked only for the namespaces' own names and labels", i)
		}
	}
}
