package whatif

import (
	"bytes"
	"slices"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
)

// diagnose gives the usual diagnosis where a play shows the pods stuck, and else an outline.
func diagnose(f *finding, x *assessment, s Scenario) Diagnosis {
	if f.witness == nil {
		return outline(f, x)
	}
	view := f.witness.view
	found, stuck := classifier.Diagnose(view, f.key, x.options)
	if f.refused {
		found, stuck = classifier.DiagnoseRefusal(view, f.key, view.Controller(f.key.Namespace, f.pods[0].Owner), x.options)
	}
	if !stuck || found.FitsNow {
		return outline(f, x)
	}
	// Nothing has changed yet, and no autoscaler has been asked.
	found.Change, found.Autoscaler = nil, nil
	if s.DownZone != "" {
		found.Fixes, found.Workarounds = outsideZone(found.Fixes, s.DownZone), outsideZone(found.Workarounds, s.DownZone)
	}
	if len(found.Fixes) == 0 {
		found.Fixes = []event.Fix{remedy.Advice("leave-zone", event.ActionInvestigate, event.RoleTeam, "Let it do without the zone "+s.DownZone,
			"These pods come back only with the zone. Replicas and data in other zones keep the workload up meanwhile.")}
	}
	return Diagnosis{found, !f.certain}
}

// outsideZone leaves out the fixes that need a node in a zone, or that edit the rule by which whatif keeps pools out of it.
func outsideZone(fixes []event.Fix, zone string) []event.Fix {
	return slices.DeleteFunc(fixes, func(fix event.Fix) bool {
		if c := fix.Capacity; c != nil {
			return c.Zone == zone || c.Zones[zone] > 0
		}
		return slices.ContainsFunc(fix.Patches, func(patch event.Patch) bool {
			return patch.Target.Kind == cluster.KindNodePool && bytes.Contains(patch.Body, []byte("requirements"))
		})
	})
}

// outline has the cause, and no search for fixes.
func outline(f *finding, x *assessment) Diagnosis {
	cause, summary := f.cause, f.doubt
	switch {
	case f.refused:
		cause, summary = event.CauseRejected, "the API server would refuse its new pods"
	case f.witness != nil:
		cause, summary = f.witness.causeOf(f.key), "its new pods get no node"
	}
	names := cluster.PodNames(f.pods)
	return Diagnosis{May: !f.certain, Diagnosis: event.Diagnosis{
		Namespace: f.key.Namespace, Workload: workloadOf(f.key).Workload, Pods: names[:min(len(names), event.MaxNames)], PendingPods: len(names),
		Cause: cause, Severity: event.SeverityWarning, GroupKey: string(cause), Obstacle: "other pods that need a node", Summary: summary,
		TotalNodes: len(x.view.Nodes()),
		Fixes:      []event.Fix{remedy.Advice("make-room", event.ActionAddCapacity, event.RoleAdmin, "Add nodes beforehand, or change fewer at a time", "")},
	}}
}

// causeOf gives what holds a stranded workload off its closest nodes.
func (p *play) causeOf(key cluster.WorkloadKey) event.Cause {
	at := slices.IndexFunc(p.batches, func(b *batch) bool { return b.key == key && !b.waiting && len(p.left[b]) > 0 })
	if lead := fit.NewSnapshot(p.view, new(fit.Budget)).Evaluator(p.batches[at].pod).Report().Lead(); lead != nil {
		return lead.Cause
	}
	return event.CauseNoNodes
}
