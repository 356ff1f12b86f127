package whatif

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// Survey answers whether the cluster can lose any one node, or any one zone.
type Survey struct {
	// Verdict is the worst of the Rows, which are sorted worst first.
	Verdict Verdict         `json:"verdict"`
	Rows    event.List[Row] `json:"rows"`
	// Diagnoses has each workload once, as its worst row leaves it. Latent and Budgets are always empty.
	Diagnoses event.List[Diagnosis] `json:"diagnoses"`
	Latent    event.List[Diagnosis] `json:"latent"`
	Budgets   event.List[Budget]    `json:"budgets"`
	Unchecked event.List[string]    `json:"unchecked"`

	forecaster *Forecaster
}

// Row is the loss of one node or zone.
type Row struct {
	Name      string  `json:"name"`
	Nodes     int     `json:"nodes"`
	Verdict   Verdict `json:"verdict"`
	Displaced int     `json:"displaced"`
	// PendingPods sums those of Pending.
	PendingPods  int                  `json:"pendingPods"`
	Pending      event.List[Pending]  `json:"pending"`
	UntilDeleted event.List[Workload] `json:"untilDeleted"`
	// Lost and Preempted count pods.
	Lost      int `json:"lost"`
	Preempted int `json:"preempted"`
	// Pools names those that would start nodes if the room ran out.
	Pools event.List[string] `json:"pools"`

	scenario Scenario
}

// Pending is a workload that a loss leaves Pending.
type Pending struct {
	Workload
	Pods  int         `json:"pods"`
	Cause event.Cause `json:"cause"`
	May   bool        `json:"may"`
}

// EachNode loses one node at a time.
func (f *Forecaster) EachNode() *Survey {
	var rows []Row
	for _, node := range f.view.Nodes() {
		rows = append(rows, Row{Name: node.Name, scenario: Scenario{Verb: Lose, Nodes: []*cluster.NodeInfo{node}}})
	}
	return f.survey("Losing each node", rows)
}

// EachZone loses one zone at a time. Nodes that are in none stay.
func (f *Forecaster) EachZone() *Survey {
	var rows []Row
	zones := Zones(f.view)
	for _, zone := range slices.Sorted(slices.Values(zones.Values())) {
		nodes := slices.DeleteFunc(slices.Clone(f.view.Nodes()), func(node *cluster.NodeInfo) bool {
			of, _ := zones.Of(node)
			return of != zone
		})
		rows = append(rows, Row{Name: zone, scenario: Scenario{Verb: Lose, Nodes: nodes, DownZone: zone}})
	}
	return f.survey("Losing each zone", rows)
}

func (f *Forecaster) survey(step string, rows []Row) *Survey {
	s := &Survey{Verdict: Safe, Rows: rows, forecaster: f}
	for i := range rows {
		if f.Progress.stopped(step, i, len(rows)) {
			return s
		}
		for _, note := range f.fill(&rows[i]) {
			if !slices.Contains(s.Unchecked, note) && len(s.Unchecked) < event.MaxNames {
				s.Unchecked = append(s.Unchecked, note)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(b.Verdict.Compare(a.Verdict), cmp.Compare(b.PendingPods, a.PendingPods), cmp.Compare(len(b.UntilDeleted), len(a.UntilDeleted)), cmp.Compare(b.Lost, a.Lost))
	})
	if len(rows) > 0 {
		s.Verdict = rows[0].Verdict
	}
	return s
}

// fill gives what could not be checked.
func (f *Forecaster) fill(row *Row) []string {
	x := assess(f.disrupt(row.scenario, nil), f.options, nil)
	r := f.outline(x, row.scenario)
	for _, found := range x.findings {
		d := outline(found, x)
		r.Diagnoses, row.PendingPods = append(r.Diagnoses, d), row.PendingPods+d.PendingPods
		row.Pending = append(row.Pending, Pending{workloadOf(found.key), d.PendingPods, d.Cause, d.May})
	}
	slices.SortStableFunc(row.Pending, func(a, b Pending) int { return cmp.Or(fit.TrueFirst(b.May, a.May), cmp.Compare(b.Pods, a.Pods)) })
	r.conclude()
	row.Nodes, row.Verdict, row.Displaced, row.UntilDeleted = len(row.scenario.Nodes), r.Verdict, r.Displaced, r.UntilDeleted
	row.Lost, row.Preempted, row.Pools = len(r.Lost), len(r.Preempted), slices.Compact(slices.Sorted(slices.Values(x.pools)))
	return r.Unchecked
}

// Diagnose fills in Diagnoses. It plays the rows out again, as keeping the state of each would take too much memory.
func (s *Survey) Diagnose() {
	f, done := s.forecaster, map[Workload]bool{}
	for i, row := range s.Rows {
		if f.Progress.stopped("Diagnosing", i, len(s.Rows)) {
			return
		}
		if !slices.ContainsFunc(row.Pending, func(p Pending) bool { return !done[p.Workload] }) {
			continue
		}
		x := assess(f.disrupt(row.scenario, nil), f.options, nil)
		for _, found := range x.findings {
			if !done[workloadOf(found.key)] {
				done[workloadOf(found.key)], s.Diagnoses = true, append(s.Diagnoses, diagnose(found, x, row.scenario))
			}
		}
	}
}
