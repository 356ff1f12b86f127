package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
)

// Overview sums up several diagnoses by their obstacle. It goes last, where it is still on the screen.
func (p *Page) Overview(diagnoses []event.Diagnosis) {
	if len(diagnoses) < 2 {
		return
	}
	type obstacle struct {
		name      string
		workloads []string
	}
	var obstacles []*obstacle
	byKey := map[string]*obstacle{}
	for _, d := range diagnoses {
		if byKey[d.GroupKey] == nil {
			byKey[d.GroupKey] = &obstacle{name: cmp.Or(d.Obstacle, string(d.Cause))}
			obstacles = append(obstacles, byKey[d.GroupKey])
		}
		byKey[d.GroupKey].workloads = append(byKey[d.GroupKey].workloads, d.Namespace+"/"+d.Workload.String())
	}
	slices.SortStableFunc(obstacles, func(a, b *obstacle) int { return cmp.Compare(len(b.workloads), len(a.workloads)) })
	var items []string
	for _, o := range obstacles {
		items = append(items, o.name+": "+some(o.workloads, len(o.workloads), namesInProse))
	}
	p.rule()
	p.list(fmt.Sprintf("In all, %d workloads and %s", len(diagnoses), words.Count(len(obstacles), "obstacle")), items)
}
