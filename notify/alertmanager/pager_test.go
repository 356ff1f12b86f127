package alertmanager

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/state"
)

// feed gives a Pager the records that the notifier would make of one workload's incidents.
type feed struct {
	*testing.T
	pager  *Pager
	sender *sender
	data   event.Data
	record *state.Record
}

func play(t *testing.T, name string, story func(*feed)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			pager := NewPager(config.Default, slog.New(slog.DiscardHandler), nil)
			f := &feed{T: t, pager: pager, sender: newSender(pager, "http://alertmanager.invalid")}
			f.open("first")
			f.wantDue("firing cordon critical admin")
			story(f)
		})
	})
}

func (f *feed) open(id string) {
	f.record, f.data = &state.Record{}, event.Data{
		Incident: event.Incident{ID: id, State: event.StateStuck, Since: time.Now()},
		Diagnosis: event.Diagnosis{
			Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: "web"}, Cause: event.CauseCordon,
			Severity: event.SeverityCritical, Fixes: []event.Fix{{AppliedBy: event.RoleAdmin}},
		},
	}
	f.announce()
}

func (f *feed) announce() {
	time.Sleep(time.Second)
	f.record.TurnPage(f.data, time.Now())
	f.record.Incident = new(f.data)
	f.pager.Follow(f.data.Incident.ID, f.record)
}

// wantDue then counts those as sent.
func (f *feed) wantDue(want ...string) {
	f.Helper()
	alerts, _ := f.pager.current()
	var got []string
	for _, a := range f.sender.due(alerts) {
		f.sender.sent[a.Labels] = a
		status := "resolved"
		if a.at(time.Now()).EndsAt.After(time.Now()) {
			status = "firing"
		}
		got = append(got, fmt.Sprint(status, " ", a.Labels.Cause, " ", a.Labels.Severity, " ", a.Labels.MustAct))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		f.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsSent(t *testing.T) {
	play(t, "an open incident is sent again every minute, and its ending once", func(f *feed) {
		f.wantDue()
		time.Sleep(resendEvery)
		f.wantDue("firing cordon critical admin")
		f.data.Incident.State = event.StateResolved
		f.announce()
		f.wantDue("resolved cordon critical admin")
		time.Sleep(resendEvery)
		f.wantDue()
	})
	play(t, "new labels resolve the old alert, after a restart too", func(f *feed) {
		f.data.Diagnosis.Severity = event.SeverityWarning
		f.announce()
		f.sender = newSender(f.pager, f.sender.address)
		f.wantDue("firing cordon warning admin", "resolved cordon critical admin")
	})
	play(t, "a recovery's steps page nobody, and a stall is the team's", func(f *feed) {
		d := &f.data.Diagnosis
		d.Cause, d.Autoscaler, d.Fixes = event.CauseResource, &event.Autoscaler{NodeComing: true}, []event.Fix{{AppliedBy: event.RoleTeam}}
		f.announce()
		f.wantDue("firing cordon critical admin")
		f.data.Incident.State = event.StateScheduled
		f.announce()
		f.wantDue("firing cordon critical admin")
		f.data.Incident.State = event.StateStalled
		f.announce()
		f.wantDue("firing resource critical team", "resolved cordon critical admin")
	})
	play(t, "learning the pool pages nobody", func(f *feed) {
		f.data.Diagnosis.Pool = "general"
		f.announce()
		f.wantDue()
	})
	play(t, "the last incident's ending does not resolve the next", func(f *feed) {
		f.data.Incident.State = event.StateResolved
		f.announce()
		f.open("second")
		f.wantDue("firing cordon critical admin")
	})
	play(t, "an ending is forgotten once the alert would have expired", func(f *feed) {
		f.data.Incident.State = event.StateResolved
		f.announce()
		time.Sleep(lifetime)
		f.pager.Follow("first", f.record)
		f.wantDue()
	})
}

func TestCheckFollowsNoRedirectAndShowsNoSecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved/api/v2/alerts" {
			http.Redirect(w, r, "/login", http.StatusFound)
		} else if r.URL.Path != "/login" {
			http.Error(w, r.Header.Get("Authorization"), http.StatusForbidden)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{"/moved/": "HTTP 302 Found", "": "HTTP 403 Forbidden"} {
		if err := Check(t.Context(), config.Alertmanager{Token: "secret"}, server.URL+path); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
