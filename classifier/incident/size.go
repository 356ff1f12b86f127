package incident

import (
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
)

// maxStepBytes bounds each step of an outbox, so that a record with its event and evidence stays within 256 KiB.
const maxStepBytes = 16 << 10

// Shortest gives the least of the record that still makes an alert, for a store that refuses the whole.
// The incident's ending then cannot say what fixed it.
func (r Record) Shortest() Record {
	r.Memory.Evidence = rules.Evidence{Blockers: []rules.PastBlocker{{Cause: r.Diagnosis.Cause}}}
	r.Memory.Phases = nil
	return r.shortened(0)
}

func (r Record) shortened(limit int) Record {
	r.Data, r.Outbox = r.Shorten(limit), slices.Clone(r.Outbox)
	for i, step := range r.Outbox {
		// Nothing else in a step comes from the cluster.
		if step.Incident.Fault != nil || len(step.Incident.FixedBy) > 0 {
			r.Outbox[i].Incident = event.Data{Incident: step.Incident}.Shorten(min(limit, maxStepBytes)).Incident
		}
	}
	return r
}
