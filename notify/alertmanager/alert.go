// Package alertmanager fires open incidents in Prometheus Alertmanager, which passes them on to pagers, chats and mail.
//
// Alertmanager keeps no alert for long, so there is nothing to send exactly once. Each server is told how things stand,
// as often as that changes and every minute besides.
package alertmanager

import (
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/state"
)

const (
	// alertName is the same for every incident.
	alertName = "UnpendWorkloadStuck"
	// lifetime is how long an alert fires without being sent again. It outlasts an outage of unpend or NATS, after which
	// a resolved alert would page a second time.
	lifetime = time.Hour
)

// alert is one in the form of Alertmanager's API.
type alert struct {
	Labels      labels      `json:"labels"`
	Annotations annotations `json:"annotations"`
	StartsAt    time.Time   `json:"startsAt"`
	// EndsAt is zero while it fires, until it is sent.
	EndsAt time.Time `json:"endsAt"`
}

// labels are an alert's identity.
type labels struct {
	AlertName string         `json:"alertname"`
	Cluster   string         `json:"cluster,omitempty"`
	Namespace string         `json:"namespace,omitempty"`
	Kind      string         `json:"kind,omitempty"`
	Workload  string         `json:"workload,omitempty"`
	Cause     event.Cause    `json:"cause,omitempty"`
	Severity  event.Severity `json:"severity,omitempty"`
	Pool      string         `json:"pool,omitempty"`
	MustAct   event.Role     `json:"must_act,omitempty"`
}

type annotations struct {
	Summary     string `json:"summary"`
	Description string `json:"description,omitempty"`
	Fix         string `json:"fix,omitempty"`
	RunbookURL  string `json:"runbook_url,omitempty"`
	Incident    string `json:"incident"`
}

func (a alert) firing() bool { return a.EndsAt.IsZero() }

func (a alert) equal(b alert) bool {
	return a.Labels == b.Labels && a.Annotations == b.Annotations && a.StartsAt.Equal(b.StartsAt) && a.EndsAt.Equal(b.EndsAt)
}

// supersedes takes another with the same labels.
func (a alert) supersedes(b alert) bool {
	if a.firing() != b.firing() {
		return a.firing()
	}
	return a.StartsAt.After(b.StartsAt)
}

// at gives the alert as it is sent. The cluster's clock may be ahead, and Alertmanager refuses an end before the start.
func (a alert) at(now time.Time) alert {
	if a.firing() {
		a.EndsAt = now.Add(lifetime)
	}
	a.StartsAt = slices.MinFunc([]time.Time{a.StartsAt, a.EndsAt, now}, time.Time.Compare)
	return a
}

// alertsOf gives what an incident fires as, and what it has fired as so recently that Alertmanager may still hold it.
func alertsOf(r *state.Record, cfg *config.Config) (all []alert) {
	data := *r.Incident
	d := data.Diagnosis
	add := func(page state.Page, text annotations) {
		text.Incident = data.Incident.ID
		all = append(all, alert{Annotations: text, StartsAt: page.StartsAt, EndsAt: page.EndsAt, Labels: labels{
			AlertName: alertName, Cluster: data.Incident.Cluster, Namespace: d.Namespace, Kind: d.Workload.Kind, Workload: d.Workload.Name,
			Cause: page.Cause, Severity: page.Severity, Pool: page.Pool, MustAct: page.MustAct,
		}})
	}
	for _, page := range r.Pages.Past {
		if time.Since(page.EndsAt) < lifetime {
			add(page, annotations{Summary: message.PastSummaryOf(data)})
		}
	}
	if !r.Ended() {
		summary := message.SummaryOf(data)
		text := annotations{Summary: summary.Headline, Description: summary.Description, Fix: summary.Fix}
		if links := route.Runbooks(cfg, data); len(links) > 0 {
			text.RunbookURL = links[0].URL
		}
		add(r.CurrentPage(), text)
	}
	return all
}
