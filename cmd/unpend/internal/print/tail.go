package print

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/terminal/escape"
)

// Tail prints the events and incidents that its filters select, one to a line. An empty filter selects all.
type Tail struct {
	Out   io.Writer
	JSON  bool
	Match config.Match
	Kinds []string
	// Config routes the open incidents.
	Config *config.Config
}

// Event prints one event. As JSON that is the body as it came, with any fields of a later release.
func (t Tail) Event(e event.Event, body []byte) error {
	if !t.selects(e.Data) || len(t.Kinds) > 0 && !slices.Contains(t.Kinds, string(e.Kind())) {
		return nil
	}
	if t.JSON {
		return t.printJSON(json.RawMessage(body))
	}
	return t.printText(e.Time, string(e.Kind()), e.Data, incidentStatus(e.Data))
}

// Incident prints an open incident, with the time that it began.
func (t Tail) Incident(data event.Data) error {
	if !t.selects(data) {
		return nil
	}
	age, channel := max(0, time.Since(data.Incident.Since)), route.Choose(t.Config, data)[0].Destination.String()
	if t.JSON {
		return t.printJSON(struct {
			event.Data
			AgeSeconds int64          `json:"ageSeconds"`
			Severity   event.Severity `json:"severity,omitempty"`
			Channel    string         `json:"channel"`
		}{data, int64(age.Seconds()), data.Severity(), channel})
	}
	if data.Incident.OpenedAt.IsZero() {
		channel += " (not told)"
	}
	facts := []string{message.Elapsed(age), cmp.Or(string(data.Severity()), "-"), channel, incidentStatus(data)}
	return t.printText(data.Incident.Since, string(data.Incident.State), data, strings.Join(facts, "  "))
}

func (t Tail) selects(data event.Data) bool { return t.Match.Matches(route.Subject(data)) }

func (t Tail) printJSON(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(t.Out, escape.Text(line.String()))
	return err
}

func (t Tail) printText(at time.Time, step string, data event.Data, status string) error {
	diagnosis := data.Diagnosis
	line := fmt.Sprintf("%s  %-10s  %s  %s/%s  %s  %s", at.UTC().Format(time.RFC3339), step,
		data.Incident.Cluster, diagnosis.Namespace, diagnosis.Workload, diagnosis.Cause, status)
	_, err := fmt.Fprintln(t.Out, escape.Line(line))
	return err
}

func incidentStatus(data event.Data) string {
	incident := data.Incident
	took := incident.EndedAt.Sub(incident.Since).Round(time.Second)
	ready := fmt.Sprintf("%d/%d Ready", incident.Pods.Ready, incident.Pods.Wanted)
	switch {
	case incident.Outcome == event.OutcomeRemoved:
		return fmt.Sprintf("removed after %s: %s", took, incident.Ending)
	case incident.Outcome != "":
		return strings.Join(append([]string{fmt.Sprintf("%s after %s", incident.Outcome, took)}, incident.FixedBy...), "; ")
	case incident.Fault != nil:
		return fmt.Sprintf("%s: %s in pod %s", ready, incident.Fault.Reason, incident.Fault.Pod)
	case incident.State == event.StateScheduled:
		return ready
	default:
		return fmt.Sprintf("%d stuck, %s: %s", incident.Pods.Stuck, ready, data.Diagnosis.Summary)
	}
}
