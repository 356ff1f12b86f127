package event_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/contract"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func least() event.Data {
	return event.Data{
		Incident: event.Incident{ID: "0a1b", Cluster: "prod", Sequence: 2, State: event.StateStuck, Since: noon},
		Diagnosis: event.Diagnosis{
			Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: "web"}, Cause: event.CauseTaint,
			Fixes: []event.Fix{{AppliedBy: event.RoleTeam}},
		},
	}
}

func encode(t *testing.T, value any) string {
	t.Helper()
	body, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestAnEventIsNamedAfterItsIncident(t *testing.T) {
	e := event.New(event.Classified, noon.In(time.FixedZone("east", 3600)), least())
	got := []string{e.ID, e.Source, e.Type, e.Subject, e.NATSSubject(), string(e.Kind()), e.Time.Format(time.RFC3339)}
	want := []string{
		"0a1b-2", "/unpend/prod", "unpend.incident.classified", "shop/Deployment/web",
		"unpend.v1.prod.classified.taint.shop.0a1b", "classified", "2026-03-01T12:00:00Z",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoTextAddsTokensOrWildcardsToASubject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a.*> \r\n\x00é")))
		data := least()
		data.Incident.Cluster, data.Incident.ID = text.Draw(t, "cluster"), text.Draw(t, "id")
		data.Diagnosis.Namespace, data.Diagnosis.Cause = text.Draw(t, "namespace"), event.Cause(text.Draw(t, "cause"))
		subject := event.New(event.Opened, noon, data).NATSSubject()
		if len(strings.FieldsFunc(subject, func(r rune) bool { return r == '.' })) != 7 || strings.Count(subject, ".") != 6 ||
			strings.ContainsAny(subject, "*> \r\n\x00") {
			t.Fatalf("the subject is %q", subject)
		}
	})
}

func TestEmptyListsAreNeverNull(t *testing.T) {
	e := event.New(event.Classified, noon, least())
	contract.Check(t, e)
	if body := encode(t, e); strings.Contains(body, "null") || !strings.Contains(body, `"verified":false`) {
		t.Error(body)
	}
}

// fill sets every field, so that one added to the types and not to the schema is noticed.
func fill(v reflect.Value) {
	samples := []any{
		noon, event.CauseTaint, event.StateResolved, event.OutcomeRemoved, event.RoleAdmin, event.PatchMerge,
		event.SeverityCritical, event.ManagerHelm, event.AdmissionSidecar, event.ActionTolerate, event.ImpactRestart,
		json.RawMessage(`{}`), map[string]string{"team": "shop"}, map[string]int{"eu-west-1b": 2}, "text", 1, int32(1), true,
	}
	for _, sample := range samples {
		if reflect.TypeOf(sample) == v.Type() {
			v.Set(reflect.ValueOf(sample))
			return
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	default:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func TestEveryFieldIsInTheSchemaAndSurvivesARoundTrip(t *testing.T) {
	var data event.Data
	fill(reflect.ValueOf(&data).Elem())
	e := event.New(event.Resolved, noon, data)
	contract.Check(t, e)
	var back event.Event
	if err := json.Unmarshal([]byte(encode(t, e)), &back); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(e, back); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCauseIsInTheSchema(t *testing.T) {
	for _, cause := range event.Causes() {
		data := least()
		data.Diagnosis.Cause = cause
		contract.Check(t, event.New(event.Classified, noon, data))
	}
}

func TestEveryActionIsInTheSchema(t *testing.T) {
	data := least()
	data.Diagnosis.Fixes[0].Actions = event.Actions()
	contract.Check(t, event.New(event.Classified, noon, data))
}

func TestTheContractRefuses(t *testing.T) {
	good := encode(t, event.New(event.Classified, noon, least()))
	for name, change := range map[string][2]string{
		"a null list":                   {`"pods":[]`, `"pods":null`},
		"a fix that omits verified":     {`"verified":false,`, ``},
		"a field that is not described": {`"pendingPods"`, `"extra":1,"pendingPods"`},
		"an unknown cause":              {`"taint"`, `"weather"`},
		"an id of another sequence":     {`0a1b-2`, `0a1b-3`},
		"a time without a zone":         {`12:00:00Z`, `12:00:00`},
		"an end without an outcome":     {`"stuck",`, `"resolved",`},
		"an opening without its time":   {`classified`, `opened`},
	} {
		t.Run(name, func(t *testing.T) {
			if contract.Validate([]byte(strings.Replace(good, change[0], change[1], 1))) == nil {
				t.Error("it passed")
			}
		})
	}
}

func TestTaintsPrintAsKubectlTakesThemAndKnowTheirCause(t *testing.T) {
	for want, c := range map[string]struct {
		taint event.Taint
		cause event.Cause
	}{
		"dedicated=db:NoSchedule": {event.Taint{Key: "dedicated", Value: "db", Effect: "NoSchedule"},
			event.CauseTaint},
		"node.kubernetes.io/not-ready:NoExecute": {event.Taint{Key: "node.kubernetes.io/not-ready", Effect: "NoExecute"},
			event.CauseNodeUnhealthy},
		"node.kubernetes.io/unschedulable": {event.Taint{Key: "node.kubernetes.io/unschedulable"}, event.CauseCordon},
	} {
		if got, cause := c.taint.String(), event.TaintCause(c.taint.Key); got != want || cause != c.cause {
			t.Errorf("got %s of cause %s, want %s of cause %s", got, cause, want, c.cause)
		}
	}
}
