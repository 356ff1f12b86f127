package history_test

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/test/contract"
)

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(history.Group{}, history.Shift{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// summary was stuck for so many seconds, alerted if that was over 60, and was Ready 10 later.
func summary(name, team string, cause event.Cause, seconds int) history.Summary {
	freed := start.Add(time.Duration(seconds) * time.Second)
	s := history.Summary{
		ID: fmt.Sprint(name, seconds), Cluster: "lab", Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: name},
		Routing: event.Routing{Labels: map[string]string{"team": team, "subteam": "x"}}, Since: start, EndedAt: freed.Add(10 * time.Second), Outcome: event.OutcomeReady,
		Phases: []event.Phase{{At: start, Stuck: true, Cause: cause, Severity: event.SeverityCritical, MustAct: event.RoleTeam, WaitFrom: start}, {At: freed}},
	}
	if seconds > 60 {
		s.OpenedAt = start.Add(time.Minute)
	}
	return s
}

func TestTheStoredFormatIsPinned(t *testing.T) {
	contract.CheckStored[history.Summary](t, "testdata/format-1*.json")
}

// record runs a recorder until the store has so many entries.
func record(t *testing.T, b *bus.Bus, cfg *config.Config, want int) (entries []history.Entry) {
	t.Helper()
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	running.Go(func() {
		(&history.Recorder{Bus: b, Config: func() *config.Config { return cfg }, Logger: slog.New(slog.DiscardHandler)}).Run(ctx)
	})
	ledger := history.NewLedger(history.NewStore(b.Reader()))
	must(t, wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(ctx context.Context) (_ bool, err error) {
		entries, err = ledger.Entries(ctx)
		return len(entries) >= want, err
	}))
	return entries
}

func TestEventsOfAnEarlierReleaseFillTheHistoryOnce(t *testing.T) {
	b, cfg := bustest.New(t), config.Default()
	cfg.History.KeepFor = 100 * 365 * 24 * time.Hour
	for _, kind := range []event.Kind{event.Classified, event.Opened, event.Scheduled, event.Resolved} {
		must(t, b.Publish(t.Context(), bustest.Event(kind, "web")))
	}
	must(t, b.Publish(t.Context(), bustest.Event(event.Opened, "open")))
	first := record(t, b, cfg, 1)[0]
	equal(t, fmt.Sprintln(first.Workload, first.Cause, first.Channel, first.Stuck, first.Alerted), "Deployment/web cordon the terminal 4m0s true\n")

	// Of this one, all but the last event have expired.
	must(t, b.Publish(t.Context(), bustest.Event(event.Resolved, "api")))
	entries := record(t, b, cfg, 2)
	equal(t, fmt.Sprintln(len(entries), entries[1].Workload, entries[1].Stuck), "2 Deployment/api 6m0s\n")
	s, err := history.NewStore(b.Reader()).Get(t.Context(), first.Position)
	must(t, err)
	equal(t, fmt.Sprintln(s.Estimated, s.FixedBy), "true [node db-1 was uncordoned]\n")
}

func TestALedgerFollowsAStoreThatIsBoundedInSize(t *testing.T) {
	b, ctx := bustest.New(t), t.Context()
	must(t, b.ProvisionHistory(ctx, config.History{KeepFor: time.Hour, MaxBytes: 8 << 10}))
	store := history.NewStore(b.Reader())
	ledger := history.NewLedger(store)
	for i := range 60 {
		s := summary("web", "a", event.CauseTaint, i)
		must(t, store.Append(ctx, "lab", s.ID, s))
		// This is a repeat that came too late for NATS to drop it.
		must(t, store.Append(ctx, "lab", s.ID+"-again", s))
		entries, err := ledger.Entries(ctx)
		must(t, err)
		if last := len(entries) - 1; last > 10 || entries[last].ID != s.ID || last > 0 && entries[last-1].ID == s.ID {
			t.Fatalf("after %d summaries, got %+v", i+1, entries)
		}
	}
	must(t, bus.NewHistory[string](b.Reader(), history.Format+1).Append(ctx, "lab", "newer", "?"))
	must(t, store.Append(ctx, "lab", "next", summary("api", "a", event.CauseTaint, 1)))
	if entries, err := ledger.Entries(ctx); err != nil || entries[len(entries)-1].ID != "api1" {
		t.Errorf("after a later release's summary, got %v and %v", entries, err)
	}
}

func TestReport(t *testing.T) {
	b, ctx := bustest.New(t), t.Context()
	must(t, b.ProvisionHistory(ctx, config.Default().History))
	store := history.NewStore(b.Reader())
	removed, changed := summary("old", "", event.CausePVC, 500), summary("db", "b", event.CausePVC, 300)
	removed.Outcome, removed.Cluster = event.OutcomeRemoved, "edge"
	changed.Phases = []event.Phase{changed.Phases[0], {At: start.Add(time.Minute), Stuck: true, Cause: event.CauseTaint}, changed.Phases[1]}
	for _, s := range []history.Summary{summary("web", "a", event.CauseTaint, 20), summary("web", "a", event.CauseTaint, 90), changed, removed} {
		must(t, store.Append(ctx, s.Cluster, s.ID, s))
	}
	entries, err := history.NewLedger(store).Entries(ctx)
	must(t, err)
	report := func(by string, filter history.Filter) history.Report {
		grouping, err := history.ParseGrouping(by)
		must(t, err)
		return history.NewReport(entries, filter, grouping)
	}
	keys := func(r history.Report) (text string) {
		for _, g := range r.Groups {
			text += fmt.Sprint(g.Key, "=", g.Incidents, " ")
		}
		return text
	}
	byCause := report("cause", history.Filter{})
	equal(t, byCause.Groups, []history.Group{
		{Key: "pvc", Incidents: 1, Alerted: 1, StuckSeconds: 500},
		{Key: "taint", Incidents: 3, Alerted: 2, StuckSeconds: 410, Recovered: 3, MedianRecoverySeconds: 100, P90RecoverySeconds: 310},
	})
	equal(t, byCause.Repeats, []history.Repeat{{
		Cluster: "lab", Namespace: "shop", Workload: event.Workload{Kind: "Deployment", Name: "web"}, Incidents: 2, StuckSeconds: 110, Cause: event.CauseTaint,
	}})
	equal(t, keys(report("label:team", history.Filter{})), "=1 b=1 a=2 ")
	equal(t, keys(report("cluster", history.Filter{From: start.Add(2 * time.Minute)})), "edge=1 lab=1 ")
	equal(t, keys(report("namespace", history.Filter{Clusters: []string{"l*"}})), "shop=3 ")
}

func TestBacktest(t *testing.T) {
	current, proposed := config.Default(), config.Default()
	for _, cfg := range []*config.Config{current, proposed} {
		cfg.Slack.BotToken, cfg.Slack.Channel = config.AssumedSecret, "#all"
	}
	proposed.Noise.PendingFor = 2 * time.Minute
	storage := config.Match{Causes: []string{"pvc"}}
	proposed.Noise.Overrides = []config.Override{{Match: storage, PendingFor: new(10 * time.Second)}}
	proposed.Routes = []config.Route{{Match: storage, Channel: "#storage", Mention: "here"}}
	fixed := summary("api", "a", event.CauseTaint, 200)
	fixed.FixedBy = []string{"a toleration was added"}

	scaled := summary("web", "a", event.CauseTaint, 90)
	scaled.FixedBy = []string{"node n2 was added"}
	coming := scaled.Phases[0]
	coming.At, coming.NodeComing = start.Add(70*time.Second), true
	scaled.Phases = []event.Phase{scaled.Phases[0], coming, {At: start.Add(90 * time.Second)}}

	b := history.NewBacktest(current, proposed, incident.Replay, history.Filter{})
	for _, s := range []history.Summary{
		summary("blip", "a", event.CauseTaint, 20), scaled, fixed, fixed,
		summary("db", "b", event.CausePVC, 30), summary("db", "b", event.CausePVC, 900),
	} {
		b.Add(s)
	}
	must(t, b.Finish(t.Context()))
	equal(t, b.Current.Channels, []history.ChannelNoise{{Channel: "#all", Alerts: 3}, {Channel: "#storage"}})
	equal(t, b.Proposed.Channels, []history.ChannelNoise{{Channel: "#all", Alerts: 1}, {Channel: "#storage", Alerts: 2, Mentions: 2}})
	equal(t, fmt.Sprintln(b.Incidents, b.Differing, len(b.Missed), b.Missed[0].ID, len(b.New), b.New[0].ID), "5 0 1 web90 1 db30\n")
	equal(t, []history.Shift{b.Later, b.Sooner}, []history.Shift{{Incidents: 1, MedianSeconds: 60, MostSeconds: 60}, {Incidents: 1, MedianSeconds: 50, MostSeconds: 50}})
	equal(t, fmt.Sprint(b.Endings), "[{60 2 2} {120 3 3} {300 4 3} {600 4 3}]")
}

func TestABacktestCountsTheMessagesThatAlertsShare(t *testing.T) {
	// behind gives workloads behind one obstacle, some time apart, that are each stuck for ten minutes.
	behind := func(count int, apart time.Duration, change func(int, *history.Summary)) (all []history.Summary) {
		for i := range count {
			s, since := summary(fmt.Sprint("app-", i), "a", event.CauseTaint, 600), start.Add(time.Duration(i)*apart)
			s.Since, s.EndedAt = since, since.Add(10*time.Minute)
			s.Phases[0].At, s.Phases[0].WaitFrom, s.Phases[0].GroupKey, s.Phases[1].At = since, since, "taint/a", s.EndedAt
			change(i, &s)
			all = append(all, s)
		}
		return all
	}
	asIs := func(int, *history.Summary) {}
	for name, c := range map[string]struct {
		incidents []history.Summary
		// The proposed config makes a storm of 3, where the current one takes 10.
		current, proposed string
	}{
		"a storm":                       {behind(12, time.Second, asIs), "[{#all 1 1}]", "[{#all 1 1}]"},
		"too few for one":               {behind(5, time.Second, asIs), "[{#all 5 5}]", "[{#all 1 1}]"},
		"one that gathers slowly":       {behind(12, time.Minute, asIs), "[{#all 10 10}]", "[{#all 3 3}]"},
		"hours apart, which makes none": {behind(12, 2*time.Hour, asIs), "[{#all 12 12}]", "[{#all 12 12}]"},
		"siblings": {behind(5, time.Second, func(i int, s *history.Summary) {
			s.Workload = event.Workload{Kind: "Pod", Name: fmt.Sprint("runner-bcdf", 4+i)}
		}), "[{#all 1 1}]", "[{#all 1 1}]"},
		"the admins, once for an obstacle": {behind(5, time.Minute, func(_ int, s *history.Summary) {
			s.Phases[0].MustAct, s.Phases[0].Severity = event.RoleAdmin, event.SeverityWarning
		}), "[{#admins 1 1} {#all 5 0}]", "[{#admins 1 1} {#all 3 0}]"},
	} {
		t.Run(name, func(t *testing.T) {
			current := config.Default()
			current.Slack.BotToken, current.Slack.Channel = config.AssumedSecret, "#all"
			current.Routes = []config.Route{{Mention: "here", AdminChannel: "#admins", AdminMention: "here"}}
			proposed := new(*current)
			proposed.Noise.Storm.Workloads = 3
			b := history.NewBacktest(current, proposed, incident.Replay, history.Filter{})
			for _, s := range c.incidents {
				b.Add(s)
			}
			must(t, b.Finish(t.Context()))
			equal(t, fmt.Sprint(b.Current.Channels, b.Proposed.Channels), c.current+" "+c.proposed)
		})
	}
}

// BenchmarkBacktest has 100,000 incidents of 5,000 workloads in 90 days, which all alert in one of 40 channels.
func BenchmarkBacktest(b *testing.B) {
	cfg := config.Default()
	cfg.Slack.BotToken, cfg.Slack.Channel, cfg.Routes = config.AssumedSecret, "#all", []config.Route{{Channel: "#{namespace}"}}
	for b.Loop() {
		backtest := history.NewBacktest(cfg, cfg, incident.Replay, history.Filter{})
		for number := range 100_000 {
			s := history.Summarize(cfg, bustest.Numbered(event.Resolved, number%5000, start.Add(time.Duration(number)*77*time.Second)), nil)
			s.ID = fmt.Sprint(number)
			backtest.Add(s)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		b.ReportMetric(float64(stats.HeapAlloc)/(1<<20), "MiB-held")
		if err := backtest.Finish(b.Context()); err != nil || backtest.Current.Alerts == 0 {
			b.Fatal(err)
		}
	}
}
