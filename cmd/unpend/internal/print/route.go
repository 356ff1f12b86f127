package print

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/terminal"
)

// RouteTest is one workload for unpend config route. Its diagnosis has no fixes if the cause is only supposed.
type RouteTest struct {
	Data   event.Data
	Policy incident.Policy
	// At is the time whose overrides apply.
	At time.Time
}

// Routes prints where each workload's alert would go, when, and why.
func Routes(out io.Writer, cfg *config.Config, tests []RouteTest) error {
	var doc message.Document
	for _, test := range tests {
		addRouteTest(&doc, *cfg, test)
	}
	return terminal.Print(out, doc)
}

func addRouteTest(doc *message.Document, cfg config.Config, test RouteTest) {
	notes := slices.Clone(test.Policy.BadAnnotations)
	// People try a config on their own machines, which lack the daemon's secrets.
	if cfg.Slack.Channel != "" && cfg.Slack.BotToken == "" && cfg.Slack.WebhookURL == "" {
		cfg.Slack.BotToken = config.AssumedSecret
		notes = append(notes, "SLACK_BOT_TOKEN is not set here. This assumes that the daemon has it.")
	}
	notes = append(notes, passedOver(&cfg, test.Data.Diagnosis)...)
	if at := test.Policy.ChangesAt; !at.IsZero() {
		notes = append(notes, "An override that matches it begins or ends at "+at.Format(time.RFC3339)+". Try other times with --at.")
	}
	doc.Heading(message.ToneNone, routeHeading(test.Data.Diagnosis))
	doc.Gap()

	overridden := cfg.Noise.For(route.Subject(test.Data), test.At)
	label := "Goes to"
	if why := whySilenced(&cfg, test, overridden); why != "" {
		addRouteField(doc, message.ToneCaution, "No alert", why)
		label = "Would go to"
	}
	notes = append(notes, addDestinations(doc, &cfg, test.Data, label)...)
	addThresholds(doc, cfg.Noise, overridden, test.Policy)
	doc.Gap()
	for _, note := range notes {
		doc.Paragraph(message.ToneCaution, 0, note)
	}
}

func addRouteField(doc *message.Document, tone message.Tone, label, text string) {
	const labelWidth = len("autoscalerGrace  ")
	doc.Add(message.Block{
		Kind: message.Field, Tone: tone, Label: label, LabelWidth: labelWidth, Line: message.Line{{Text: text}},
	})
}

func routeHeading(d event.Diagnosis) string {
	heading := "A workload in " + d.Namespace
	if d.Workload.Name != "" {
		heading = d.Workload.Kind + " " + d.Namespace + "/" + d.Workload.Name
	}
	if d.Cause != "" {
		heading += ", with the cause " + string(d.Cause)
	}
	return heading
}

// passedOver names the facts that the config matches on, and that are not known of a workload which is not stuck.
func passedOver(cfg *config.Config, d event.Diagnosis) (notes []string) {
	var all config.Match
	add := func(m config.Match) {
		all.Causes, all.Severities = append(all.Causes, m.Causes...), append(all.Severities, m.Severities...)
		all.Pools, all.PriorityClasses = append(all.Pools, m.Pools...), append(all.PriorityClasses, m.PriorityClasses...)
		all.Kinds = append(all.Kinds, m.Kinds...)
	}
	for _, r := range cfg.Routes {
		add(r.Match)
	}
	for _, o := range cfg.Noise.Overrides {
		add(o.Match)
	}
	for _, fact := range []struct {
		name, key, value string
		wanted           []string
	}{
		{"cause", "causes", string(d.Cause), all.Causes},
		{"severity", "severities", string(d.Severity), all.Severities},
		{"kind", "kinds", d.Workload.Kind, all.Kinds},
		{"pool", "pools", d.Pool, all.Pools},
		{"priority class", "priorityClasses", d.PriorityClass, all.PriorityClasses},
	} {
		if fact.value == "" && len(fact.wanted) > 0 && len(d.Fixes) == 0 {
			notes = append(notes, fmt.Sprintf("It has no %s now, so the entries that match on %s were passed over. Try them with --%s.",
				fact.name, fact.key, strings.ReplaceAll(fact.name, " ", "-")))
		}
	}
	return notes
}

// whySilenced is empty for a workload that would get an alert.
func whySilenced(cfg *config.Config, test RouteTest, overridden config.Thresholds) string {
	switch {
	case !cfg.Namespaces.Allows(test.Data.Diagnosis.Namespace):
		return "namespaces.include or namespaces.exclude leaves its namespace out"
	case test.Policy.Silenced == incident.ReasonGated:
		return "gated pods are quiet unless mute is set to false"
	case test.Policy.Silenced == incident.ReasonPlaceholder:
		return "pods of negative priority are quiet unless mute is set to false"
	case test.Policy.Silenced == "":
		return ""
	case overridden.Mute != nil && *overridden.Mute:
		return "noise.overrides mutes it"
	default:
		return "the annotation unpend.dev/mute mutes it"
	}
}

// addDestinations adds the channels and the mentions, and returns the notes that routing has about them.
func addDestinations(doc *message.Document, cfg *config.Config, data event.Data, label string) (notes []string) {
	supposed := len(data.Diagnosis.Fixes) == 0
	if supposed {
		// An admin's fix makes routing show the admin channel too.
		data.Diagnosis.Fixes = []event.Fix{{AppliedBy: event.RoleAdmin}}
	}
	for _, target := range route.Choose(cfg, data) {
		switch to := target.Destination.String(); {
		case target.AdminCopy && supposed:
			addRouteField(doc, message.ToneNone, "Admins", to+", if the first fix is an admin's")
		case target.AdminCopy:
			addRouteField(doc, message.ToneNone, "Admins", to+": "+target.Reason)
		default:
			addRouteField(doc, message.ToneGood, label, to+": "+target.Reason)
		}
		if len(target.Mentions) > 0 {
			mentions := strings.Join(target.Mentions, ", ")
			if target.Admins != nil {
				mentions += "; while it is with the admins, only if it is critical"
			}
			addRouteField(doc, message.ToneNone, "Mentions", mentions)
		}
		if target.ForAdmins() && len(target.Admins.Mentions) > 0 {
			addRouteField(doc, message.ToneNone, "Admin mentions", strings.Join(target.Admins.Mentions, ", "))
		}
		notes = append(notes, target.Notes...)
	}
	return notes
}

// addThresholds gives each threshold with its source: noise, then noise.overrides, then an annotation.
func addThresholds(doc *message.Document, noise config.Noise, overridden config.Thresholds, final incident.Policy) {
	add := func(key string, general, overridden, final time.Duration) {
		text := config.FormatDuration(final)
		if final != overridden {
			text += ", from an annotation"
		} else if final != general {
			text += ", from noise.overrides"
		}
		addRouteField(doc, message.ToneNone, key, text)
	}
	add("pendingFor", noise.PendingFor, overridden.PendingFor, final.PendingFor)
	add("autoscalerGrace", noise.AutoscalerGrace, overridden.AutoscalerGrace, final.AutoscalerGrace)
	add("resolveAfter", noise.ResolveAfter, overridden.ResolveAfter, final.ResolveAfter)
	add("stalledAfter", noise.StalledAfter, overridden.StalledAfter, final.StalledAfter)
	add("remindEvery", noise.RemindEvery, overridden.RemindEvery, final.RemindEvery)
}
