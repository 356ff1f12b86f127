package event

import (
	"strconv"
	"strings"
	"time"
)

// Names on NATS.
const (
	// Stream is the JetStream stream that holds every event.
	Stream = "UNPEND"
	// SubjectPrefix starts every subject: unpend.v1.<cluster>.<kind>.<cause>.<namespace>.<incident id>.
	SubjectPrefix = "unpend.v1"
	// ContentType is each message's Content-Type header, which marks a structured CloudEvent.
	ContentType = "application/cloudevents+json"

	typePrefix = "unpend.incident."
)

// Kind is a step in the life of an incident. Later releases may add kinds.
type Kind string

// The kinds.
const (
	// Classified comes at once, and when the cause changes. No threshold or mute holds it back.
	Classified Kind = "classified"
	// Opened means that people should hear of the incident.
	Opened Kind = "opened"
	// Updated means that the cause, the fix or a pod count of an opened incident changed,
	// or that any incident is stuck again after its pods had nodes.
	Updated Kind = "updated"
	// Reminder means that an opened incident is still stuck.
	Reminder Kind = "reminder"
	// Scheduled means that the pods have nodes but are not Ready yet.
	Scheduled Kind = "scheduled"
	// Stalled means that the pods have had nodes for a while and are still not Ready.
	Stalled Kind = "stalled"
	// Resolved ends every incident.
	Resolved Kind = "resolved"
)

// Kinds lists every kind that this release publishes.
func Kinds() []Kind {
	return []Kind{Classified, Opened, Updated, Reminder, Scheduled, Stalled, Resolved}
}

// State is where an incident stands.
type State string

// The states.
const (
	StateStuck     State = "stuck"
	StateScheduled State = "scheduled"
	StateStalled   State = "stalled"
	StateResolved  State = "resolved"
)

// Outcome is how an incident ended.
type Outcome string

// The outcomes.
const (
	OutcomeReady     Outcome = "ready"
	OutcomeCompleted Outcome = "completed"
	// OutcomeRemoved is no recovery: the workload was deleted, scaled away or rolled back.
	OutcomeRemoved Outcome = "removed"
)

// Event is a CloudEvents 1.0 event in structured JSON. Each one holds the incident's whole state.
type Event struct {
	SpecVersion string `json:"specversion"`
	// ID equals the message's Nats-Msg-Id header.
	ID     string `json:"id"`
	Source string `json:"source"`
	Type   string `json:"type"`
	// Subject is CloudEvents' subject, namespace/Kind/name. For the one on NATS, see NATSSubject.
	Subject         string    `json:"subject"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`
	Data            Data      `json:"data"`
}

// Data is an event's payload.
type Data struct {
	Incident Incident `json:"incident"`
	// Diagnosis is the current one. Once the pods have nodes, it is the last one.
	Diagnosis Diagnosis `json:"diagnosis"`
	Routing   Routing   `json:"routing"`
}

// Severity is the diagnosis', unless a workload that was down has stalled with some of its pods Ready.
func (d Data) Severity() Severity {
	if d.Diagnosis.Severity == SeverityCritical && d.Incident.State == StateStalled && d.Incident.Pods.Ready > 0 {
		return SeverityWarning
	}
	return d.Diagnosis.Severity
}

// MustAct says who has the next step. A pod that has a node and is not Ready is its team's.
func (d Data) MustAct() Role {
	if fixes := d.Diagnosis.Fixes; d.Incident.State != StateStalled && len(fixes) > 0 && fixes[0].AppliedBy == RoleAdmin {
		return RoleAdmin
	}
	return RoleTeam
}

// IsRecovering reports whether the obstacle is on its way out: the pods have nodes, fit now, or wait for a new node.
func (d Data) IsRecovering() bool {
	a := d.Diagnosis.Autoscaler
	return d.Incident.State == StateScheduled || d.Incident.State == StateStuck && (d.Diagnosis.FitsNow || a != nil && a.NodeComing)
}

// Incident is one period during which one workload is stuck.
type Incident struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster"`
	// ClusterID tells clusters of the same name apart. It is absent where unpend cannot read namespaces.
	ClusterID string `json:"clusterId,omitempty"`
	// Sequence numbers the incident's events from 1, without gaps.
	Sequence int   `json:"sequence"`
	State    State `json:"state"`
	// Since is when the workload got stuck.
	Since time.Time `json:"since"`
	// OpenedAt is the time of the opened event. It is zero for an incident that people never heard of.
	OpenedAt time.Time `json:"openedAt,omitzero"`
	// EndedAt is when the pods became Ready, finished or went away.
	EndedAt time.Time `json:"endedAt,omitzero"`
	Outcome Outcome   `json:"outcome,omitempty"`
	// Ending says in a few words how a removed workload went: "deleted", "scaled to zero", "rolled back".
	Ending string    `json:"ending,omitempty"`
	Pods   PodCounts `json:"pods"`
	// PreviousCause is set on the events that announce a new cause.
	PreviousCause Cause `json:"previousCause,omitempty"`
	// Fault is why a stalled workload is not Ready.
	Fault *Fault `json:"fault,omitempty"`
	// FixedBy lists the changes that freed the pods, where they could be seen: "node worker-1 was uncordoned".
	FixedBy List[string] `json:"fixedBy"`
	// Phases is set on the resolved event, unless an earlier release saw the incident begin.
	Phases List[Phase] `json:"phases,omitempty"`
}

// PodCounts counts a workload's pods.
type PodCounts struct {
	Wanted int `json:"wanted"`
	Ready  int `json:"ready"`
	Stuck  int `json:"stuck"`
}

// Fault is what keeps a pod that has a node from becoming Ready.
type Fault struct {
	Pod       string `json:"pod"`
	Container string `json:"container,omitempty"`
	// Reason is Kubernetes' own, such as ImagePullBackOff, FailedMount, CrashLoopBackOff or Unhealthy.
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

// Routing holds what a notifier far from the cluster needs to choose a channel.
type Routing struct {
	// Labels are the namespace's, overlaid by the workload's and then the pod's.
	Labels map[string]string `json:"labels,omitempty"`
	// Channel and Mention come from annotations, which tenants write: they are unchecked.
	Channel string `json:"channel,omitempty"`
	Mention string `json:"mention,omitempty"`
}

// New wraps data as an event. Its ID follows from the incident and its sequence, so a repeat has the same one.
func New(kind Kind, at time.Time, data Data) Event {
	return Event{
		SpecVersion:     "1.0",
		ID:              data.Incident.ID + "-" + strconv.Itoa(data.Incident.Sequence),
		Source:          "/unpend/" + data.Incident.Cluster,
		Type:            typePrefix + string(kind),
		Subject:         data.Diagnosis.Namespace + "/" + data.Diagnosis.Workload.String(),
		Time:            at.UTC(),
		DataContentType: "application/json",
		Data:            data,
	}
}

// Kind gives the last part of the event's type.
func (e Event) Kind() Kind { return Kind(strings.TrimPrefix(e.Type, typePrefix)) }

// NATSSubject gives the subject that the event is published on. It always has seven tokens.
func (e Event) NATSSubject() string {
	return strings.Join([]string{
		SubjectPrefix, token(e.Data.Incident.Cluster), token(string(e.Kind())), token(string(e.Data.Diagnosis.Cause)),
		token(e.Data.Diagnosis.Namespace), token(e.Data.Incident.ID),
	}, ".")
}

// token keeps text from adding tokens or wildcards to a subject.
func token(text string) string {
	if text == "" {
		return "_"
	}
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, text)
}
