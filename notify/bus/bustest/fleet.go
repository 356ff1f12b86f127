package bustest

import (
	"fmt"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// Numbered is Event for one of many workloads, which differ in cause, severity, namespace and age.
func Numbered(kind event.Kind, number int, since time.Time) event.Event {
	e := Event(kind, fmt.Sprint("app-", number))
	incident, d := &e.Data.Incident, &e.Data.Diagnosis
	shift := since.Sub(incident.Since)
	for _, at := range []*time.Time{&incident.Since, &incident.OpenedAt, &incident.EndedAt} {
		if !at.IsZero() {
			*at = at.Add(shift)
		}
	}
	d.Namespace, d.Cause, d.Severity = fmt.Sprint("team-", number%40), event.Causes()[number%7], event.Severities()[number%3]
	d.GroupKey, d.Obstacle = string(d.Cause), "the "+string(d.Cause)
	e.Data.Routing.Labels = map[string]string{"team": d.Namespace, "app.kubernetes.io/name": d.Workload.Name}
	return event.New(kind, e.Time.Add(shift), e.Data)
}
