package web_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/web"
)

type site struct {
	testing.TB
	bus     *bus.Bus
	config  *config.Config
	handler http.Handler
}

func newSite(t testing.TB) *site {
	s := &site{TB: t, bus: bustest.New(t), config: config.Default()}
	s.config.Web.Listen = "127.0.0.1:8080"
	s.restart()
	return s
}

func (s *site) restart() {
	s.handler = web.NewHandler(web.Options{
		Bus: s.bus, Config: func() *config.Config { return s.config }, Logger: slog.New(slog.DiscardHandler),
		Describe: func(d event.Diagnosis) message.Document {
			return message.Incident(event.Data{Diagnosis: d}, message.Context{}).Whole().Blocks
		},
	})
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) store(e event.Event) {
	records, key := bus.NewRecords[event.Data](s.bus.Incidents(), 1), bus.Key(e.Data.Incident.ID)
	_, revision, err := records.Get(s.Context(), key)
	s.must(err)
	_, err = records.Put(s.Context(), key, e.Data, revision)
	s.must(err)
}

func (s *site) end(e event.Event) {
	s.must(history.NewStore(s.bus.Reader()).Append(s.Context(), "lab", e.Data.Incident.ID, history.Summarize(s.config, e, nil)))
}

func (s *site) get(path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	s.handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "http://localhost:8080"+path, nil))
	return answer
}

// expect wants the phrases in their order.
func (s *site) expect(path string, status int, phrases ...string) string {
	s.Helper()
	answer := s.get(path)
	rest, found := answer.Body.String(), answer.Code == status
	for _, phrase := range phrases {
		var has bool
		_, rest, has = strings.Cut(rest, phrase)
		found = found && has
	}
	if !found {
		s.Errorf("%s: want %d and %q, got %d and\n%s", path, status, phrases, answer.Code, answer.Body)
	}
	return answer.Body.String()
}

func TestOnlyTheRightReaderGetsAnAnswer(t *testing.T) {
	s := newSite(t)
	local, open := config.Web{Listen: "127.0.0.1:8080"}, config.Web{Listen: ":8080", Password: "s3cret"}
	for name, c := range map[string]struct {
		settings               config.Web
		method, host, password string
		want                   int
	}{
		"localhost":                     {local, "GET", "localhost:9000", "", 200},
		"an IPv6 loopback":              {local, "GET", "[::1]:8080", "", 200},
		"another name for this machine": {local, "GET", "localhost.example.com:8080", "", 421},
		"the external host":             {config.Web{Listen: local.Listen, ExternalURL: "https://Unpend.example.com/x"}, "GET", "unpend.example.com", "", 200},
		"a write":                       {local, "POST", "localhost", "", 405},
		"no password":                   {open, "GET", "unpend", "", 401},
		"a wrong one":                   {open, "GET", "unpend", "s3cre", 401},
		"the right one":                 {open, "GET", "unpend", "s3cret", 200},
		"a proxy":                       {config.Web{Listen: ":8080", BehindProxy: true}, "GET", "unpend", "", 200},
		"a password that was taken out": {config.Web{Listen: ":8080"}, "GET", "unpend", "", 403},
	} {
		for _, path := range []string{"/", "/history", "/page.js"} {
			s.config.Web = c.settings
			request, answer := httptest.NewRequest(c.method, "http://"+c.host+path, nil), httptest.NewRecorder()
			request.SetBasicAuth("anyone", c.password)
			s.handler.ServeHTTP(answer, request)
			if policy := answer.Header().Get("Content-Security-Policy"); answer.Code != c.want || !strings.HasPrefix(policy, "default-src 'none'") {
				t.Errorf("%s, %s: got %d under the policy %q, want %d", name, path, answer.Code, policy, c.want)
			}
		}
	}
}

func TestNowHasTheWorstObstacleFirstAndFollowsChanges(t *testing.T) {
	s := newSite(t)
	s.expect("/", 200, "Nothing is stuck")
	for number := range 60 {
		e := bustest.Numbered(event.Opened, number, time.Now())
		if e.Data.Diagnosis.Severity = event.SeverityWarning; number == 13 {
			e.Data.Diagnosis.Severity = event.SeverityCritical
		}
		s.store(e)
	}
	first := s.expect("/", 200, "60 open incidents, 1 critical", "Behind the pod-affinity", "8 workloads", "team-13/app-13", "Behind the taint", "Page 1 of 2")
	rows := regexp.MustCompile(`team-\d+/app-\d+`)
	all := append(rows.FindAllString(first, -1), rows.FindAllString(s.expect("/?page=99", 200, "Page 2 of 2"), -1)...)
	if distinct := slices.Compact(slices.Sorted(slices.Values(all))); len(all) != 60 || len(distinct) != 60 {
		t.Errorf("the pages list %q", all)
	}
	s.expect("/?namespace=team-13&cause=pod-affinity&cluster=lab&severity=critical", 200, "1 open incident, 1 critical")
	s.expect("/?cluster=other", 200, `value="other" selected`, "Nothing matches")
	s.store(bustest.Numbered(event.Resolved, 13, time.Now()))
	s.expect("/", 200, "59 open incidents<")
}

func TestAnAlertsLinkLeadsToItsIncidentForAsLongAsHistoryIsKept(t *testing.T) {
	s := newSite(t)
	s.config.Web.ExternalURL = "https://example.com/unpend/"
	linkOf := func(e event.Event) string {
		return strings.TrimPrefix(route.Links(s.config, e.Data)[0].URL, "https://example.com/unpend")
	}
	opened := bustest.Event(event.Opened, "web")
	s.expect(linkOf(opened), 404, "There is no such incident")
	s.store(opened)
	s.must(s.bus.Publish(t.Context(), opened))
	s.expect(linkOf(opened), 200, "data-live", "0 of 2 Ready", "Uncordon db-1", "Timeline", "Got stuck", "Alerted")

	resolved := bustest.Event(event.Resolved, "web")
	s.store(resolved)
	s.must(s.bus.Publish(t.Context(), resolved))
	s.expect(linkOf(opened), 200, "node db-1 was uncordoned", "last diagnosis", "Alerted", "Ended as ready")

	expired := bustest.Numbered(event.Resolved, 1, time.Now().Add(-time.Hour))
	s.must(s.bus.ProvisionHistory(t.Context(), s.config.History))
	s.end(expired)
	s.expect(linkOf(expired), 200, "ended after 6m", "events have expired", "Got stuck", "Alerted", "Ended as ready")
}

func TestHistoryChartsTimeOnTheDayThatItWasSpent(t *testing.T) {
	s := newSite(t)
	s.expect("/history", 200, "No ended incidents")
	s.must(s.bus.ProvisionHistory(t.Context(), s.config.History))
	midnight := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -2)
	s.end(bustest.Numbered(event.Resolved, 0, midnight.Add(-2*time.Minute)))
	s.expect("/history?by=label:team", 200, midnight.AddDate(0, 0, -1).Format("2 Jan")+", taint: 2m", midnight.Format("2 Jan")+", taint: 4m",
		"1 incident ended", ">team-0<", "team-0/app-0")
	s.expect("/history?since=1d", 200, "No ended incidents")
	s.expect("/history?since=9999d", 400, "up to 400 days")
	s.expect("/history?by=colour", 400, "label:KEY")
}

func TestTextFromTheClusterStaysText(t *testing.T) {
	s, text := newSite(t), "<b id=x>\"\u202e"
	e := bustest.Numbered(event.Opened, 0, time.Now())
	d := &e.Data.Diagnosis
	d.Namespace, d.Workload.Name, d.Obstacle, d.Summary, d.Pool, d.Fixes[0].Commands = text, text, text, text, text, []string{"echo <b id=x>"}
	s.store(e)
	s.must(s.bus.ProvisionHistory(t.Context(), s.config.History))
	e.Data.Incident.EndedAt = time.Now()
	s.end(e)
	for _, path := range []string{"/", "/incident?cluster=lab&id=" + e.Data.Incident.ID, "/history?by=pool", "/?cause=%3Cb+id=x%3E", "/history?by=label:%3Cb%3E"} {
		if page := s.expect(path, 200, "&lt;b id=x&gt;"); strings.Contains(page, "<b id=x>") || strings.Contains(regexp.MustCompile(`value="[^"]*"`).ReplaceAllString(page, ""), "\u202e") {
			t.Errorf("%s has it raw:\n%s", path, page)
		}
	}
}

func TestAnOutageDoesNotLookLikeQuiet(t *testing.T) {
	s := newSite(t)
	s.expect("/", 200)
	s.bus.Close()
	for _, path := range []string{"/", "/history", "/incident?cluster=lab&id=1"} {
		s.expect(path, 503, "Cannot read the incidents")
	}
}
