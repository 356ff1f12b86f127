package notify

import (
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
)

// trim drops the parts of an event that no message shows.
func trim(data event.Data) *event.Data {
	data.Incident.Phases = nil
	d := &data.Diagnosis
	d.NodeGroups, d.Pods = d.NodeGroups[:min(len(d.NodeGroups), message.MaxNodeGroups)], nil
	d.Blockers = slices.Clone(d.Blockers)
	for i := range d.Blockers {
		d.Blockers[i].Shortage, d.Blockers[i].AddedBy = nil, nil
	}
	d.Fixes, d.Workarounds = forPeople(d.Fixes, 1+message.MaxAlternatives), forPeople(d.Workarounds, message.MaxAlternatives)
	if change := d.Change; change != nil {
		d.Change = new(*change)
		d.Change.Fields = nil
	}
	return &data
}

// forPeople keeps the first few fixes, without what is there for programs.
func forPeople(fixes []event.Fix, few int) []event.Fix {
	fixes = slices.Clone(fixes[:min(len(fixes), few)])
	for i := range fixes {
		fixes[i].Patches, fixes[i].Fingerprint = nil, ""
	}
	return fixes
}
