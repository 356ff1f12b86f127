package notify

import (
	"fmt"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// incident publishes what the watcher would.
type incident struct {
	h *harness
	event.Data
}

// stuck gives a workload that got stuck behind a taint a minute ago, and of which nothing has been published.
func (h *harness) stuck(name string) *incident {
	since := time.Now().Add(-time.Minute)
	return &incident{h, event.Data{
		Incident: event.Incident{
			ID: fmt.Sprintf("%s-%d", name, since.Unix()), Cluster: "default", State: event.StateStuck, Since: since,
			Pods: event.PodCounts{Wanted: 3, Stuck: 3},
		},
		Diagnosis: event.Diagnosis{
			Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: name},
			Cause: event.CauseTaint, GroupKey: "taint/dedicated", Obstacle: "the taint dedicated=database:NoSchedule",
			Summary: "db-1 would fit, but for its taint dedicated=database:NoSchedule",
			Fixes: []event.Fix{{
				Title: "Tolerate it", AppliedBy: event.RoleTeam, Verified: true,
				YAML: "tolerations:\n- key: dedicated", Commands: []string{"kubectl -n shop patch deployment " + name},
			}},
		},
	}}
}

// cordoned opens count workloads behind one cordon, with a gap after each.
func (h *harness) cordoned(count int, gap time.Duration) (all []*incident) {
	for i := range count {
		all = append(all, h.stuck(fmt.Sprintf("svc-%04d", i)).behindCordon().open())
		time.Sleep(gap)
	}
	return all
}

func (i *incident) behindCordon() *incident {
	d := &i.Diagnosis
	d.Cause, d.GroupKey, d.Obstacle, d.Summary = event.CauseCordon, "cordon/pool", "the cordon on pool-1", "pool-1 is cordoned"
	d.Fixes = []event.Fix{{
		Title: "Uncordon pool-1", AppliedBy: event.RoleAdmin, Verified: true, Commands: []string{"kubectl uncordon pool-1"},
	}}
	return i
}

func (i *incident) behindCordonOn(node string) *incident {
	d := &i.behindCordon().Diagnosis
	d.Obstacle = "the cordon on " + node
	d.Fixes[0].Title, d.Fixes[0].Commands = "Uncordon "+node, []string{"kubectl uncordon " + node}
	d.NodeGroups = []event.NodeGroup{{
		NodeCount: 1, Nodes: []string{node}, Failures: []event.Failure{{Cause: event.CauseCordon}},
	}}
	return i
}

func (i *incident) to(channel string) *incident {
	i.Routing.Channel = channel
	return i
}

func (i *incident) emit(kind event.Kind) *incident {
	i.Incident.Sequence++
	i.h.publish(event.New(kind, time.Now(), i.Data))
	i.Incident.PreviousCause = ""
	return i
}

func (i *incident) open() *incident {
	i.emit(event.Classified)
	i.Incident.OpenedAt = time.Now()
	return i.emit(event.Opened)
}

func (i *incident) runOutOf(resource string) *incident {
	d, previous := &i.Diagnosis, i.Diagnosis.Cause
	d.Cause, d.GroupKey = event.CauseResource, "resource/"+resource
	d.Obstacle, d.Summary = "a lack of "+resource, "no node has enough "+resource
	d.Fixes = []event.Fix{{Title: "Ask for less " + resource, AppliedBy: event.RoleTeam}}
	for _, kind := range []event.Kind{event.Classified, event.Updated} {
		i.Incident.PreviousCause = previous
		i.emit(kind)
	}
	return i
}

func (i *incident) count(ready, stuck int) *incident {
	i.Incident.State, i.Incident.Pods = event.StateStuck, event.PodCounts{Wanted: ready + stuck, Ready: ready, Stuck: stuck}
	return i.emit(event.Updated)
}

func (i *incident) schedule() *incident {
	i.Incident.State = event.StateScheduled
	return i.emit(event.Scheduled)
}

func (i *incident) stall() *incident {
	i.Incident.State = event.StateStalled
	i.Incident.Fault = &event.Fault{Pod: "web-1", Container: "app", Reason: "ImagePullBackOff"}
	return i.emit(event.Stalled)
}

func (i *incident) end(outcome event.Outcome) *incident {
	i.Incident.State, i.Incident.Outcome, i.Incident.EndedAt = event.StateResolved, outcome, time.Now()
	return i.emit(event.Resolved)
}

func (i *incident) recover() *incident { return i.end(event.OutcomeReady) }

// again gives the incident as a watcher that has lost its store would find it, with the same ID or a new one.
func (i *incident) again(idSuffix string) *incident {
	found := *i
	found.Incident.ID, found.Incident.Sequence, found.Incident.OpenedAt = i.Incident.ID+idSuffix, 0, time.Time{}
	return &found
}

// at gives the incident a severity, and the pods to go with it. It publishes nothing.
func (i *incident) at(severity event.Severity) *incident {
	i.Diagnosis.Severity = severity
	i.Incident.Pods = map[event.Severity]event.PodCounts{
		event.SeverityCritical: {Wanted: 3, Stuck: 3}, event.SeverityWarning: {Wanted: 3, Ready: 2, Stuck: 1},
		event.SeverityInfo: {Wanted: 3, Ready: 3, Stuck: 1},
	}[severity]
	return i
}
