package whatif

import (
	"bytes"
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/config"
)

// diagnose gives the usual diagnosis where a play shows the pods stuck, and else an outline.
func diagnose(f *finding, x *assessment, s Scenario) Diagnosis {
	if f.witness == nil && !f.certain {
		return outline(f, x)
	}
	view := cmp.Or(f.witness, x.bestPlay()).view
	options := x.options
	if s.DownZone != "" {
		// A volume's nodes would have to be in that zone, so counting them is wasted work.
		ban := config.Ban{Actions: []string{string(event.ActionAddCapacity)}, Match: config.Match{Causes: []string{string(event.CausePVC)}}}
		options.Advice.Never = append(slices.Clip(options.Advice.Never), ban)
	}
	found, stuck := classifier.Diagnose(view, f.key, options)
	if f.refused {
		found, stuck = classifier.DiagnoseRefusal(view, f.key, view.Controller(f.key.Namespace, f.pods[0].Owner), x.options)
	}
	if !stuck || found.FitsNow {
		return outline(f, x)
	}
	switch {
	case s.Verb == Drain:
		found = pastTheDrain(found, view, s, x.options)
	case s.DownZone != "":
		found.Fixes, found.Workarounds = outsideZone(found.Fixes, s.DownZone), outsideZone(found.Workarounds, s.DownZone)
		tied := found.Cause == event.CauseSelector && selectsOnly(x.specOf(f.key), s, x.replacements.view)
		if tied {
			found.Summary = "the pod's node selector or affinity allows only nodes in the zone " + s.DownZone
		}
		if len(found.Fixes) == 0 || found.Cause == event.CausePVC || tied && !found.Fixes[0].Verified {
			found.Fixes = []event.Fix{remedy.Advice("leave-zone", event.ActionInvestigate, event.RoleTeam, "Let it do without the zone "+s.DownZone,
				"These pods come back only with the zone. Replicas and data in other zones keep the workload up meanwhile.")}
		}
	}
	// Nothing has changed yet, and no autoscaler has been asked.
	found.Change, found.Autoscaler = nil, nil
	return Diagnosis{found, !f.certain}
}

// pastTheDrain is for someone who knows that the nodes are cordoned, and means them to be. Where the other nodes would
// do if they had room, it is about those.
func pastTheDrain(found event.Diagnosis, view *cluster.View, s Scenario, options classifier.Options) event.Diagnosis {
	if found.Cause == event.CauseCordon {
		without := view.Overlay()
		editor := simulate.NewEditor(without, new(fit.Budget))
		for _, node := range slices.Backward(s.Nodes) {
			editor.Delete(node.Key())
		}
		crowded := []event.Cause{event.CauseResource, event.CauseHostPort, event.CausePodAffinity, event.CausePoolLimit, event.CausePoolUnhealthy}
		key := cluster.WorkloadKey{Namespace: found.Namespace, Kind: found.Workload.Kind, Name: found.Workload.Name}
		if other, stuck := classifier.Diagnose(without, key, options); stuck && !other.FitsNow && slices.Contains(crowded, other.Cause) &&
			!slices.Contains(other.Fixes[0].Actions, event.ActionWait) {
			return other
		}
	}
	undoesIt := func(fix event.Fix) bool {
		if fix.Patches == nil {
			return found.Cause == event.CauseCordon && !slices.Contains(fix.Actions, event.ActionAddCapacity)
		}
		return slices.Contains(fix.Actions, event.ActionUncordon) && slices.ContainsFunc(fix.Patches, func(patch event.Patch) bool {
			return slices.ContainsFunc(s.Nodes, func(node *cluster.NodeInfo) bool { return node.Name == patch.Target.Name })
		})
	}
	found.Workarounds = slices.DeleteFunc(found.Workarounds, undoesIt)
	if found.Fixes = slices.DeleteFunc(found.Fixes, undoesIt); len(found.Fixes) == 0 {
		found.Fixes = []event.Fix{remedy.Advice("plan-the-gap", event.ActionWait, event.RoleAdmin, "Give these pods another node first, or plan for them to be down",
			"Of the nodes that exist, only a drained one can take them.")}
	}
	return found
}

// selectsOnly reports whether a spec, which may be nil, selects no node but the scenario's.
func selectsOnly(spec *corev1.PodSpec, s Scenario, before *cluster.View) bool {
	if spec == nil {
		return false
	}
	placement := fit.NewPlacement(spec)
	return !slices.ContainsFunc(before.Nodes(), func(node *cluster.NodeInfo) bool {
		return placement.Selects(node.Node) && !slices.Contains(s.Nodes, node)
	})
}

func (a *aftermath) specOf(key cluster.WorkloadKey) *corev1.PodSpec {
	if at := slices.IndexFunc(a.batches, func(b *batch) bool { return b.key == key && !b.waiting }); at >= 0 {
		return a.batches[at].pod.Spec
	}
	return nil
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
	next := remedy.Advice("make-room", event.ActionAddCapacity, event.RoleAdmin, "Add nodes beforehand, or change fewer at a time", "")
	if f.unknown {
		next = remedy.Advice("ask-again", event.ActionInvestigate, event.RoleAdmin, "Ask again, of the live cluster or of a snapshot that has those", "")
	}
	names := cluster.PodNames(f.pods)
	return Diagnosis{May: !f.certain, Diagnosis: event.Diagnosis{
		Namespace: f.key.Namespace, Workload: workloadOf(f.key).Workload, Pods: names[:min(len(names), event.MaxNames)], PendingPods: len(names),
		Cause: cause, Severity: event.SeverityWarning, GroupKey: string(cause), Obstacle: "other pods that need a node", Summary: summary,
		TotalNodes: len(x.view.Nodes()),
		Fixes:      []event.Fix{next},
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
