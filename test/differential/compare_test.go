package differential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/test/objects"
)

func (r *runner) report(pod *corev1.Pod) *fit.Report {
	spec := cluster.NewSpec(&pod.ObjectMeta, &pod.Spec).Template().Spec
	return fit.NewSnapshot(r.cache.view, new(fit.Budget)).Evaluator(fit.Pod{PodInfo: cluster.NewPodInfo(pod),
		Spec: &spec}).Report()
}

// narrowsByVolume reports whether the scheduler looks only at the node that a bound volume names by its hostname.
func (r *runner) narrowsByVolume() bool {
	return r.minor >= volumeNarrowsNodesSince && r.minor < countedSince
}

// histogram counts the nodes that this version's scheduler would evaluate.
func (r *runner) histogram(report *fit.Report) map[fit.Bin]int {
	if r.minor == countsEveryFilterIn && len(report.PreFilterFailures) == 0 {
		return everyFilter(report)
	}
	if r.minor < volumePreFilterSince && len(report.PreFilterFailures) > 0 &&
		report.PreFilterFailures[0].Reason == schedmsg.ReasonVolumeMissing {
		return missingVolumeByNode(report).Histogram()
	}
	pod := report.Evaluator.Pod
	for _, name := range pod.Claims {
		claim := r.cache.view.Claim(pod.Namespace, name)
		if claim == nil || !r.narrowsByVolume() {
			continue
		}
		volume := cluster.Find[*cluster.Volume](r.cache.view, cluster.Key{Kind: cluster.KindVolume, Name: claim.Volume})
		if volume == nil {
			continue
		}
		if node, named := strings.CutPrefix(fit.Location(volume), corev1.LabelHostname+"="); named {
			return report.Evaluator.Replica(nil, node).Report().Histogram()
		}
	}
	return report.Histogram()
}

// missingVolumeByNode gives the report as an old scheduler would, which meets a missing volume only in each node's
// volume filter. That goes through the bound claims in order, and stops at the first that fails.
func missingVolumeByNode(report *fit.Report) *fit.Report {
	missing, claims := *report.PreFilterFailures[0], report.Evaluator.Pod.Claims
	missing.Filter = fit.FilterVolumeBinding
	byNode := &fit.Report{Evaluator: report.Evaluator}
	for _, group := range report.Groups {
		failures := slices.DeleteFunc(slices.Clone(group.Failures), func(f *fit.Failure) bool {
			return f.Filter.Compare(fit.FilterVolumeBinding) > 0 ||
				f.Reason == schedmsg.ReasonVolumeNodeAffinity &&
					slices.Index(claims, f.Subject) > slices.Index(claims, missing.Subject)
		})
		if !slices.ContainsFunc(failures, func(f *fit.Failure) bool { return f.Reason == schedmsg.ReasonVolumeNodeAffinity }) {
			failures = append(failures, &missing)
		}
		byNode.Groups = append(byNode.Groups, &fit.Group{Nodes: group.Nodes, Failures: failures})
	}
	return byNode
}

// everyFilter counts as 1.25.3 does, which goes on after a node's first failing filter.
func everyFilter(report *fit.Report) map[fit.Bin]int {
	bins := map[fit.Bin]int{}
	for _, group := range report.Groups {
		counted := map[fit.Bin]bool{}
		for i, failure := range group.Failures {
			if failure.Filter == fit.FilterNodeNames {
				break
			}
			several := failure.Filter.SeveralReasons()
			bin := fit.BinOf(schedmsg.Clause{Reason: failure.Reason, Resource: failure.Subject})
			if !counted[bin] && (several || i == 0 || group.Failures[i-1].Filter != failure.Filter) {
				counted[bin] = true
				bins[bin] += len(group.Nodes)
			}
		}
	}
	return bins
}

// comparePod compares our verdict on a bare pod with the scheduler's first attempt.
func (r *runner) comparePod(ctx context.Context, s *scenario) error {
	// Binding the pod changes the view, so evaluate it first, as admission would store it.
	admitted, err := send(ctx, r.api.request("POST", s.key).Param("dryRun", "All").Body(s.workload))
	if err != nil {
		return err
	}
	pod := admitted.(*corev1.Pod)
	if pod.Spec.SchedulerName != corev1.DefaultSchedulerName {
		return r.create(ctx, s.workload)
	}
	var ours map[fit.Bin]int
	var fitting, victims []string
	var preemptions []*fit.Preemption
	var aborts bool
	r.cache.read(func() {
		report := r.report(pod)
		if victims, aborts = r.victimsLeft(s), report.Evaluator.AbortsOnDevices(); !report.Fits() {
			preemptions = report.Evaluator.Preemptor().Candidates()
		}
		if ours = r.histogram(report); report.Fits() {
			for _, group := range report.Groups {
				for _, host := range group.Nodes {
					if len(group.Failures) == 0 {
						fitting = append(fitting, host.Name)
					}
				}
			}
		}
	})
	stale := r.stale.pods
	r.stale.pods = true
	if pod, err = r.submit(ctx, s.workload.(*corev1.Pod)); err != nil {
		return err
	}
	if aborts || abortedOnDevices(pod) {
		s.observed = append(s.observed, "verdict: an error of the allocator")
		return errorUnless(aborts && abortedOnDevices(pod), "we expect an error of the allocator: %t, and the scheduler: %q", aborts, schedulerMessage(pod))
	}
	if preemptions != nil {
		return r.comparePreemption(ctx, s, preemptions, victims)
	}
	if pod.Status.NominatedNodeName != "" && pod.Spec.NodeName == "" {
		return fmt.Errorf("the scheduler preempts on %s, and we find no victims", pod.Status.NominatedNodeName)
	}
	if node := pod.Spec.NodeName; node != "" {
		s.observed = append(s.observed, "verdict: bound")
		return errorUnless(slices.Contains(fitting, node),
			"the scheduler bound the pod to %s, and we say that it fits %q: %v", node, fitting, ours)
	}
	if fitting != nil {
		return fmt.Errorf("we say that the pod fits %q, and the scheduler: %s", fitting, schedulerMessage(pod))
	}
	r.stale.pods = stale
	return r.sameCounts(s, ours, schedulerMessage(pod))
}

// compareWorkload compares our verdict on a settled workload with the scheduler's.
func (r *runner) compareWorkload(s *scenario) error {
	s.observed = nil
	for _, pod := range r.progress(s).pods {
		if schedulerMessage(pod) == "" {
			continue
		}
		report := r.report(pod)
		if abortedOnDevices(pod) && report.Evaluator.AbortsOnDevices() {
			continue
		}
		if report.Fits() {
			return fmt.Errorf("we say that %s fits %s, and the scheduler: %s", pod.Name, report.Groups[0].Nodes[0].Name,
				schedulerMessage(pod))
		}
		if candidates := report.Evaluator.Preemptor().Candidates(); candidates != nil {
			return fmt.Errorf("we say that %s preempts on %s, and the scheduler: %s", pod.Name, candidates[0].Node.Name, schedulerMessage(pod))
		}
		// A preemption, too, leaves other pods' messages out of date.
		if len(s.observed) == 0 && s.update == nil && messagesStayCurrent(s.workload) && len(r.victimsLeft(s)) == s.victims() {
			if err := r.sameCounts(s, r.histogram(report), schedulerMessage(pod)); err != nil {
				return err
			}
		}
	}
	return nil
}

// messagesStayCurrent reports whether no pod of a new workload can be bound after another was found unschedulable,
// which would leave that pod's message out of date.
func messagesStayCurrent(workload objects.Object) bool {
	switch w := workload.(type) {
	case *appsv1.StatefulSet:
		return len(w.Spec.VolumeClaimTemplates) == 0
	case *appsv1.DaemonSet:
		return w.Spec.Template.Spec.Affinity == nil
	default:
		return true
	}
}

// sameCounts allows only for how versions word the same verdict.
func (r *runner) sameCounts(s *scenario, ours map[fit.Bin]int, text string) error {
	if r.narrowsByVolume() && (strings.Contains(text, "nodeinfo not found") ||
		strings.Contains(text, "didn't satisfy plugin")) {
		// The volume's node is gone, or is not the one that the pod or another volume names.
		s.observed = append(s.observed, "verdict: refused, with no counts to compare")
		return nil
	}
	said, theirs := schedmsg.Parse(text), map[fit.Bin]int{}
	for _, clause := range said.Clauses {
		// Up to 1.21, this one counts a node a second time.
		if clause.Reason != schedmsg.ReasonPodAffinityAny {
			// From 1.26, a PreFilter failure has no count.
			theirs[fit.BinOf(clause)] += cmp.Or(clause.NodeCount, said.TotalNodes)
		}
	}
	ours = maps.Clone(ours)
	excluded := fit.Bin{Reason: schedmsg.ReasonPrefilterExcluded}
	switch {
	case r.minor < prefilterSince:
		// The nodes that the pod does not name fail one of the first three filters.
		for _, reason := range []schedmsg.Reason{schedmsg.ReasonUnschedulable, schedmsg.ReasonTaint,
			schedmsg.ReasonNodeAffinity} {
			bin := fit.Bin{Reason: reason}
			if moved := min(ours[excluded], theirs[bin]-ours[bin]); moved > 0 {
				ours[bin], ours[excluded] = ours[bin]+moved, ours[excluded]-moved
			}
		}
		maps.DeleteFunc(ours, func(_ fit.Bin, count int) bool { return count == 0 })
	case r.minor < countedSince && theirs[excluded] == 0:
		delete(ours, excluded)
	}
	if !maps.Equal(ours, theirs) {
		return fmt.Errorf("we count %v, and the scheduler %v: %s", ours, theirs, text)
	}
	s.observed = append(s.observed, "verdict: refused, with the same counts")
	for bin := range theirs {
		s.observed = append(s.observed, "reason: "+string(bin.Reason))
	}
	return nil
}

// renewOverlooked replaces a Deployment's pods that an old pod's anti-affinity kept out. The scheduler can miss that the old pod
// has gone, and its verdict on them then stays out of date for five minutes.
func (r *runner) renewOverlooked(ctx context.Context, s *scenario) error {
	if s.key.Kind != cluster.KindDeployment || s.update == nil {
		return nil
	}
	var overlooked []cluster.Key
	err := r.cache.await(ctx, func() error {
		overlooked = nil
		for _, pod := range r.progress(s).pods {
			if schedmsg.Parse(schedulerMessage(pod)).Has(schedmsg.ReasonExistingAntiAffinity) && r.report(pod).Fits() {
				overlooked = append(overlooked, keyOf(pod))
			}
		}
		return r.settled(s)
	})
	return errors.Join(err, r.remove(ctx, overlooked...))
}
