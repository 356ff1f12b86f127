package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
)

// incidentView is one incident, open or ended.
type incidentView struct {
	Headline string
	Tone     message.Tone
	Facts    []fact
	// Past says that the Body is no longer current.
	Past     string
	Body     message.Document
	Timeline []moment
}

type fact struct{ Name, Value string }

type moment struct {
	At   time.Time
	What string
}

func (s *site) incident(ctx context.Context, query url.Values) (view, error) {
	cluster, id := query.Get("cluster"), query.Get("id")
	gone := problem{http.StatusNotFound, "There is no such incident. It may have ended longer ago than history is kept."}
	if cluster == "" || id == "" || len(cluster+id) > 200 {
		return view{}, gone
	}
	events, err := s.Bus.EventsOf(ctx, cluster, id, history.MaxEvents)
	if err != nil {
		return view{}, err
	}
	data, found, err := s.latest(ctx, cluster, id, events)
	if err != nil {
		return view{}, err
	}
	if found {
		v := s.whole(data, events)
		return view{Title: v.Headline, Live: data.Incident.State != event.StateResolved, Incident: v}, nil
	}
	entries, err := s.ended.all(ctx)
	if err != nil {
		return view{}, err
	}
	at := slices.IndexFunc(entries, func(e history.Entry) bool { return e.ID == id && e.Cluster == cluster })
	if at < 0 {
		return view{}, gone
	}
	summary, err := s.ended.store.Get(ctx, entries[at].Position)
	v := summarized(summary)
	return view{Title: v.Headline, Incident: v}, err
}

// latest prefers an open incident's record, which outlasts its events.
func (s *site) latest(ctx context.Context, cluster, id string, events []event.Event) (_ event.Data, found bool, _ error) {
	open, err := s.open.all(ctx)
	if err != nil {
		return event.Data{}, false, err
	}
	for _, o := range open {
		if o.ID == id && o.Cluster == cluster {
			if data, _, err := s.open.records.Get(ctx, o.key); err != nil || data.Incident.ID == id {
				return data, err == nil, err
			}
		}
	}
	if len(events) == 0 {
		return event.Data{}, false, nil
	}
	last, err := s.Bus.Latest(ctx, events[0])
	return last.Data, err == nil && last.ID != "", err
}

func (s *site) whole(data event.Data, events []event.Event) *incidentView {
	incident, d, brief := data.Incident, data.Diagnosis, message.Incident(data, message.Context{}).Brief
	v := &incidentView{Headline: brief.Headline.String(), Tone: brief.Tone, Body: s.Describe(d), Timeline: []moment{{incident.Since, "Got stuck"}}}
	v.note("Workload", history.Name(incident.Cluster, d.Namespace, d.Workload))
	v.note("Cause", string(d.Cause))
	v.note("Pool", d.Pool)
	if incident.State != event.StateResolved {
		v.note("Severity", string(data.Severity()))
		v.note("Pods", readiness(incident.Pods))
		v.note("Open for", message.Elapsed(time.Since(incident.Since)))
	}
	v.noteAlert(route.Choose(s.Config(), data)[0].Destination.String(), incident.OpenedAt)
	v.note("Freed by", strings.Join(incident.FixedBy, "; "))
	if fault := incident.Fault; fault != nil {
		v.note("Not Ready", strings.TrimSuffix(fault.Reason+" in pod "+fault.Pod+": "+fault.Message, ": "))
	}
	if incident.State != event.StateStuck {
		v.Past = "No pod is stuck any more. This was the last diagnosis."
	}
	for _, e := range events {
		v.Timeline = append(v.Timeline, moment{e.Time, happened(e)})
	}
	if len(events) == history.MaxEvents {
		v.Timeline[len(events)].What += ". Later events are not listed"
	}
	return v
}

func (v *incidentView) note(name, value string) {
	if value != "" {
		v.Facts = append(v.Facts, fact{name, value})
	}
}

func (v *incidentView) noteAlert(channel string, openedAt time.Time) {
	if openedAt.IsZero() {
		channel += ", not alerted"
	}
	v.note("Channel", channel)
}

func readiness(pods event.PodCounts) string {
	return fmt.Sprintf("%d of %d Ready, %d stuck", pods.Ready, pods.Wanted, pods.Stuck)
}

func happened(e event.Event) string {
	incident := e.Data.Incident
	switch e.Kind() {
	case event.Classified:
		return "Diagnosed: " + e.Data.Diagnosis.Summary
	case event.Opened:
		return "Alerted"
	case event.Updated:
		return "Updated: " + readiness(incident.Pods)
	case event.Reminder:
		return "Reminded"
	case event.Scheduled:
		return "The pods got nodes"
	case event.Stalled:
		return "Still not Ready: " + readiness(incident.Pods)
	case event.Resolved:
		return ended(incident.Outcome, incident.Ending)
	default:
		return string(e.Kind())
	}
}

func ended(outcome event.Outcome, how string) string {
	return strings.TrimSuffix("Ended as "+string(outcome)+": "+how, ": ")
}

// summarized is for an incident whose events have expired.
func summarized(s history.Summary) *incidentView {
	v := &incidentView{
		Headline: history.Name(s.Cluster, s.Namespace, s.Workload) + " ended after " + message.Elapsed(s.EndedAt.Sub(s.Since)),
		Past:     "Its events have expired, and its fixes with them. This is its summary.", Timeline: []moment{{s.Since, "Got stuck"}},
	}
	v.note("Was behind", s.Obstacle)
	v.noteAlert(s.Channel, s.OpenedAt)
	v.note("Freed by", strings.Join(s.FixedBy, "; "))
	for _, phase := range s.Phases {
		what := "No pod was stuck"
		if phase.Stuck {
			what = "Stuck: " + words.Sentences(string(phase.Severity), string(phase.Cause))
		}
		if what != v.Timeline[len(v.Timeline)-1].What && phase.At.Before(s.EndedAt) {
			v.Timeline = append(v.Timeline, moment{phase.At, what})
		}
	}
	if !s.OpenedAt.IsZero() {
		v.Timeline = append(v.Timeline, moment{s.OpenedAt, "Alerted"})
	}
	v.Timeline = append(v.Timeline, moment{s.EndedAt, ended(s.Outcome, s.Ending)})
	slices.SortStableFunc(v.Timeline, func(a, b moment) int { return a.At.Compare(b.At) })
	return v
}
