package web

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// nowView is the open incidents.
type nowView struct {
	Filters []choice
	// Open counts all, and Selected those that pass the filters.
	Open, Selected, Critical int
	Obstacles                []*obstacle
	Pager                    pager
}

// obstacle is what some workloads of one cluster are behind.
type obstacle struct {
	Title, Cluster string
	// Workloads counts those on other pages too.
	Workloads int
	Shown     []*openIncident

	worst *openIncident
	key   string
}

var nowFilters = []struct {
	name    string
	valueOf func(*openIncident) string
}{
	{"cluster", func(o *openIncident) string { return o.Cluster }},
	{"namespace", func(o *openIncident) string { return o.Namespace }},
	{"cause", func(o *openIncident) string { return string(o.Cause) }},
	{"severity", func(o *openIncident) string { return string(o.Severity) }},
}

func (s *site) now(ctx context.Context, query url.Values) (view, error) {
	all, err := s.open.all(ctx)
	if err != nil {
		return view{}, err
	}
	v, selected := &nowView{Open: len(all)}, slices.Collect(maps.Values(all))
	for _, filter := range nowFilters {
		chosen := query.Get(filter.name)
		values := map[string]bool{chosen: true}
		for _, o := range all {
			values[filter.valueOf(o)] = true
		}
		delete(values, "")
		v.Filters = append(v.Filters, choice{filter.name, words.Capitalize(filter.name), chosen, slices.Sorted(maps.Keys(values)), true})
		selected = slices.DeleteFunc(selected, func(o *openIncident) bool { return chosen != "" && filter.valueOf(o) != chosen })
	}
	v.arrange(selected, query)
	return view{Title: "Now: " + strconv.Itoa(v.Selected) + " open", Live: true, Now: v}, nil
}

// arrange puts first the obstacles with the worst workload, then those with the most, and then the oldest.
func (v *nowView) arrange(selected []*openIncident, query url.Values) {
	slices.SortFunc(selected, func(a, b *openIncident) int {
		return cmp.Or(urgency(b)-urgency(a), a.Since.Compare(b.Since), cmp.Compare(a.key, b.key))
	})
	byKey, behind := map[string]*obstacle{}, map[*openIncident]*obstacle{}
	for _, o := range selected {
		key, title := o.GroupKey, "Behind "+cmp.Or(o.Obstacle, string(o.Cause))
		if o.State != event.StateStuck {
			key, title = string(o.State), map[bool]string{false: "Starting on their nodes", true: "On nodes, and still not Ready"}[o.State == event.StateStalled]
		}
		if key = o.Cluster + "/" + key; byKey[key] == nil {
			byKey[key] = &obstacle{Title: title, Cluster: o.Cluster, worst: o, key: key}
		}
		behind[o] = byKey[key]
		if behind[o].Workloads++; o.Severity == event.SeverityCritical {
			v.Critical++
		}
	}
	slices.SortStableFunc(selected, func(x, y *openIncident) int {
		a, b := behind[x], behind[y]
		return cmp.Or(urgency(b.worst)-urgency(a.worst), b.Workloads-a.Workloads, a.worst.Since.Compare(b.worst.Since), cmp.Compare(a.key, b.key))
	})
	v.Selected = len(selected)
	selected, v.Pager = paged(selected, query)
	for _, o := range selected {
		if behind[o].Shown == nil {
			v.Obstacles = append(v.Obstacles, behind[o])
		}
		behind[o].Shown = append(behind[o].Shown, o)
	}
}

// urgency is lowest for pods that are starting. An earlier release gave no severity.
func urgency(o *openIncident) int {
	if o.State == event.StateScheduled {
		return -1
	}
	return slices.Index([]event.Severity{event.SeverityInfo, event.SeverityWarning, event.SeverityCritical}, cmp.Or(o.Severity, event.SeverityWarning))
}
