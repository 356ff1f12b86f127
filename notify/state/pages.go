package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// maxPastPages bounds the label sets that an incident remembers having had.
const maxPastPages = 8

// Pages are the label sets of one incident. To Alertmanager each is another alert, which must be resolved by its labels.
type Pages struct {
	// Current is zero once the incident has ended, and in a record of an earlier release.
	Current Page   `json:"current,omitzero"`
	Past    []Page `json:"past,omitempty"`
}

// Page is a time during which an incident had the same labels.
type Page struct {
	PageLabels
	StartsAt time.Time `json:"startsAt"`
	EndsAt   time.Time `json:"endsAt,omitzero"`
}

// PageLabels are the labels that can change while an incident is open.
type PageLabels struct {
	Cause    event.Cause    `json:"cause"`
	Severity event.Severity `json:"severity"`
	Pool     string         `json:"pool,omitempty"`
	MustAct  event.Role     `json:"mustAct"`
}

func pageLabelsOf(data event.Data) PageLabels {
	// The watchers of earlier releases give no severity.
	return PageLabels{data.Diagnosis.Cause, cmp.Or(data.Severity(), event.SeverityWarning), data.Diagnosis.Pool, data.MustAct()}
}

// CurrentPage is for an incident that has not ended.
func (r *Record) CurrentPage() Page {
	if !r.Pages.Current.StartsAt.IsZero() {
		return r.Pages.Current
	}
	return Page{PageLabels: pageLabelsOf(*r.Incident), StartsAt: r.Incident.Incident.Since}
}

// TurnPage takes the incident's next state, before that is put in the record.
func (r *Record) TurnPage(next event.Data, now time.Time) {
	current := Page{PageLabels: pageLabelsOf(next), StartsAt: next.Incident.Since}
	labels := current.PageLabels
	if r.Incident != nil {
		current = r.CurrentPage()
	}
	// The steps of a recovery must not page anybody again.
	if next.IsRecovering() {
		labels.Cause, labels.Pool, labels.MustAct = current.Cause, current.Pool, current.MustAct
	}
	// Nor must an upgrade, before which no diagnosis had a pool.
	if withoutPool := (PageLabels{labels.Cause, labels.Severity, "", labels.MustAct}); withoutPool == current.PageLabels {
		labels = withoutPool
	}
	ended := next.Incident.State == event.StateResolved
	if r.Pages.Current = current; labels == current.PageLabels && !ended {
		return
	}
	current.EndsAt = now
	past := r.Pages.Past[max(0, len(r.Pages.Past)+1-maxPastPages):]
	r.Pages = Pages{Past: append(slices.Clip(past), current)}
	if !ended {
		r.Pages.Current = Page{PageLabels: labels, StartsAt: now}
	}
}
