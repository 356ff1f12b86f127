package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/history"
	"github.com/unpend/unpend/notify/message"
)

// historyView is the ended incidents.
type historyView struct {
	Filters []choice
	// Off means that this unpend records none.
	Off    bool
	Chart  *chart
	Report message.Document
	Ended  []endedIncident
	Pager  pager
}

type endedIncident struct{ *history.Entry }

// Link leads to its page.
func (e endedIncident) Link() string { return incidentLink(e.Cluster, e.ID) }

// At is when it ended.
func (e endedIncident) At() time.Time { return time.Unix(e.EndedAt, 0) }

func (s *site) history(ctx context.Context, query url.Values) (view, error) {
	since, now := cmp.Or(query.Get("since"), "30d"), time.Now()
	age, err := config.ParseDuration(since)
	if err != nil || age <= 0 || age > maxDays*day {
		return view{}, problem{http.StatusBadRequest, "since must be a duration of up to 400 days, such as 30d."}
	}
	by, err := history.ParseGrouping(cmp.Or(query.Get("by"), "cause"))
	if err != nil {
		return view{}, problem{http.StatusBadRequest, words.AsSentence(err.Error())}
	}
	entries, err := s.ended.all(ctx)
	if err != nil {
		return view{}, err
	}
	filter := history.Filter{From: now.Add(-age), Clusters: strings.Fields(query.Get("cluster")), Namespaces: strings.Fields(query.Get("namespace"))}
	clusters, namespaces := map[string]bool{}, map[string]bool{}
	var selected []endedIncident
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		if clusters[e.Cluster], namespaces[e.Namespace] = true, true; filter.Selects(e) {
			selected = append(selected, endedIncident{e})
		}
	}
	v := &historyView{Off: s.Config().History.KeepFor == 0, Report: history.NewReport(entries, filter, by).Document(), Filters: []choice{
		choiceOf("since", "Last", since, []string{"1d", "7d", "30d", "90d"}, false),
		choiceOf("by", "Rows", by.Name, history.Groupings(), false),
		choiceOf("cluster", "Cluster", query.Get("cluster"), slices.Sorted(maps.Keys(clusters)), true),
		choiceOf("namespace", "Namespace", query.Get("namespace"), slices.Sorted(maps.Keys(namespaces)), true),
	}}
	v.Chart = newChart(selected, filter.From, now)
	v.Ended, v.Pager = paged(selected, query)
	return view{Title: "History", History: v}, nil
}

// choiceOf also offers what the URL has, which may be a pattern or a label.
func choiceOf(name, label, chosen string, values []string, optional bool) choice {
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	return choice{name, label, chosen, values, optional}
}
