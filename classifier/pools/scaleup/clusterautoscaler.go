package scaleup

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

// clusterAutoscaler is what its status and its events show of it.
type clusterAutoscaler struct {
	*Input
	word   Word
	memory *Memory
	// strangers are the groups that are scaling up, and of which no node is known.
	strangers []*cluster.NodeGroup
}

func (ca *clusterAutoscaler) status() *cluster.AutoscalerStatus {
	if status := cluster.Find[*cluster.AutoscalerStatus](ca.View, cluster.AutoscalerStatusKey()); status != nil && status.Unreadable == "" {
		return status
	}
	return nil
}

func (ca *clusterAutoscaler) silentSince() cluster.Timestamp {
	if status := ca.status(); status != nil && status.Stale(ca.Now) {
		return status.Updated
	}
	return 0
}

func (ca *clusterAutoscaler) groupFault(p *Pool) *Failure {
	switch status := ca.status(); {
	case p.Group == nil:
		return nil
	case status != nil && status.Halted:
		return unhealthy(NotReady, "cluster")
	case p.Group.ScaleUp == cluster.ScaleUpBackoff:
		fault := unhealthy(NotLaunching, "back-off")
		fault.Since, fault.Quote = p.Group.Since, p.Group.Error
		return fault
	case p.Group.Unhealthy:
		return unhealthy(NotReady, "nodes")
	default:
		return nil
	}
}

// scalingUp is false for a scale-up that the autoscaler had already counted on when it refused a pod.
func (ca *clusterAutoscaler) scalingUp(group *cluster.NodeGroup) bool {
	return group != nil && group.ScaleUp == cluster.ScaleUpInProgress && ca.silentSince() == 0 && !ca.word.refusedSince(group.Since)
}

// groupDue allows for a busy group, which is scaling up for longer than any one of its nodes takes.
func (ca *clusterAutoscaler) groupDue(group *cluster.NodeGroup, stuckSince time.Time) time.Time {
	return later(group.Since.Time(), stuckSince).Add(ca.Patience)
}

var scaleUpOfGroup = regexp.MustCompile(`\{(\S+) (\d{1,9})->(\d{1,9}) \(max: (\d{1,9})\)\}`)

// announced reads the groups of a TriggeredScaleUp event.
func announced(e *cluster.Event) (groups []cluster.NodeGroup) {
	for _, match := range scaleUpOfGroup.FindAllStringSubmatch(e.Message, -1) {
		from, _ := strconv.Atoi(match[2])
		to, _ := strconv.Atoi(match[3])
		most, _ := strconv.Atoi(match[4])
		groups = append(groups, cluster.NodeGroup{
			Name: match[1], Registered: from, Target: to, MaxSize: most, ScaleUp: cluster.ScaleUpInProgress, Since: e.Last,
		})
	}
	return groups
}

func named(name string) func(cluster.NodeGroup) bool {
	return func(g cluster.NodeGroup) bool { return g.Name == name }
}

// groupsFromEvents gives the scale-ups that were recently announced for pods which still wait.
func (ca *clusterAutoscaler) groupsFromEvents() []cluster.NodeGroup {
	events := slices.DeleteFunc(ca.View.ScaleEvents(cluster.ReasonTriggeredScaleUp), func(e *cluster.Event) bool {
		pod := cluster.Find[*cluster.Pod](ca.View, e.Target)
		return pod == nil || pod.Waiting == nil || ca.Now.Sub(e.Last.Time()) > ca.Patience
	})
	slices.SortFunc(events, func(a, b *cluster.Event) int { return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Name, b.Name)) })
	var groups []cluster.NodeGroup
	read := map[string]bool{}
	for _, e := range events {
		if read[e.Message] {
			continue
		}
		read[e.Message] = true
		for _, group := range announced(e) {
			if !slices.ContainsFunc(groups, named(group.Name)) {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// mayStillScale is false if the status shows that the scale-up which was announced for the pod has ended.
func (ca *clusterAutoscaler) mayStillScale() bool {
	status, e := ca.status(), ca.word.Latest
	return status == nil || slices.ContainsFunc(announced(e), func(group cluster.NodeGroup) bool {
		at := slices.IndexFunc(status.Groups, named(group.Name))
		return at < 0 || ca.scalingUp(&status.Groups[at]) ||
			status.Groups[at].ScaleUp != cluster.ScaleUpBackoff && ca.Now.Sub(e.Last.Time()) < reaction
	})
}

// hearsay is for a node of which nothing is known but that it is coming.
func (ca *clusterAutoscaler) hearsay(stuck *fit.Evaluator, since time.Time) *Coming {
	if coming := ca.promised(ca.word); coming != nil && ca.mayStillScale() {
		return coming
	}
	// It says nothing of a pod that fits a node which is on its way, and refuses any other.
	if ca.strangers == nil || ca.word.Refusal != nil || stuck.Pod.Priority < expendablePriority {
		return nil
	}
	d, possible := newDemand(stuck)
	for _, group := range ca.strangers {
		if due := ca.groupDue(group, since); possible && ca.scalingUp(group) && ca.Now.Before(due) && d.allows(ca.labelsOf(group)) {
			return &Coming{Autoscaler: ClusterAutoscaler, Requested: true, Due: due}
		}
	}
	return nil
}

// labelsOf gives some labels of a group of which no node is known: what a pod that it is scaling up for selects.
func (ca *clusterAutoscaler) labelsOf(group *cluster.NodeGroup) []corev1.NodeSelectorRequirement {
	var latest *cluster.Event
	var spec cluster.Spec
	for _, e := range ca.View.ScaleEvents(cluster.ReasonTriggeredScaleUp) {
		pod := cluster.Find[*cluster.Pod](ca.View, e.Target)
		if pod != nil && !pod.Spec.IsZero() && slices.ContainsFunc(announced(e), named(group.Name)) &&
			(latest == nil || cmp.Or(cmp.Compare(e.Last, latest.Last), cmp.Compare(e.Name, latest.Name)) > 0) {
			latest, spec = e, pod.Spec
		}
	}
	if latest == nil || !ca.Budget.Spend(spec.Size()*fit.StepsPerSpecByte) {
		return nil
	}
	return selectorOf(&spec.Template().Spec)
}
