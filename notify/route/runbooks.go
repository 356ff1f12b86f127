package route

import (
	"net/url"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
)

// Runbooks gives the config's links that match the incident, with their placeholders filled in.
func Runbooks(cfg *config.Config, data event.Data) (links []message.Runbook) {
	for _, link := range cfg.Slack.Links {
		if link.Match.Matches(Subject(data)) {
			links = append(links, message.Runbook{Title: link.Title, URL: expand(link.URL, data)})
		}
	}
	return links
}

// Links gives an incident's runbooks, and then its place on the page.
func Links(cfg *config.Config, data event.Data) []message.Runbook {
	return withPage(Runbooks(cfg, data), cfg, "incident", url.Values{"cluster": {data.Incident.Cluster}, "id": {data.Incident.ID}})
}

// StormLinks is Links for a message about many, of which data is one.
func StormLinks(cfg *config.Config, data event.Data) []message.Runbook {
	return withPage(Runbooks(cfg, data), cfg, "", url.Values{"cluster": {data.Incident.Cluster}})
}

func withPage(links []message.Runbook, cfg *config.Config, path string, query url.Values) []message.Runbook {
	if cfg.Web.ExternalURL == "" {
		return links
	}
	page := message.Runbook{Title: "Open in unpend", URL: strings.TrimSuffix(cfg.Web.ExternalURL, "/") + "/" + path + "?" + query.Encode()}
	return append(links[:min(len(links), message.MaxLinks-1)], page)
}

func expand(template string, data event.Data) string {
	// This escaping is safe in a path and in a query alike.
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	d := data.Diagnosis
	return strings.NewReplacer(
		"{cluster}", escape(data.Incident.Cluster),
		"{namespace}", escape(d.Namespace),
		"{cause}", escape(string(d.Cause)),
		"{kind}", escape(d.Workload.Kind),
		"{name}", escape(d.Workload.Name),
	).Replace(template)
}
