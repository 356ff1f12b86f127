package whatif

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/words"
)

// evictions is the eviction API's answer to a drain.
type evictions struct {
	// held has the pods that stay on their nodes, and budgets why.
	held    map[*cluster.Pod]bool
	budgets []Budget
	// paced has the pods that a budget lets go only as fast as their replacements become Ready.
	paced map[*cluster.DisruptionBudget][]*cluster.Pod
}

func askBudgets(view *cluster.View, s Scenario) *evictions {
	e := &evictions{held: map[*cluster.Pod]bool{}, paced: map[*cluster.DisruptionBudget][]*cluster.Pod{}}
	if s.Verb != Drain {
		return e
	}
	snapshot := fit.NewSnapshot(view, new(fit.Budget))
	for _, node := range s.Nodes {
		for _, pod := range node.Pods {
			switch guards := snapshot.Guards(pod); {
			case guards == nil || !s.evicts(pod):
			case len(guards) > 1:
				for _, budget := range guards {
					e.hold(budget, false, "another budget selects the same pods, and the eviction API refuses a pod that has two", pod)
				}
			case guards[0].Allowed <= 0:
				e.hold(guards[0], false, "it allows no disruption now", pod)
			default:
				e.paced[guards[0]] = append(e.paced[guards[0]], pod)
			}
		}
	}
	return e
}

func (e *evictions) hold(budget *cluster.DisruptionBudget, may bool, why string, pods ...*cluster.Pod) {
	entry := Budget{Namespace: budget.Namespace, Name: budget.Name, May: may, Why: why}
	at, known := slices.BinarySearchFunc(e.budgets, entry, func(a, b Budget) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if !known {
		e.budgets = slices.Insert(e.budgets, at, entry)
	}
	e.budgets[at].Pods += len(pods)
	for _, pod := range pods {
		e.held[pod] = e.held[pod] || !may
	}
}

// stall adds the budgets that are used up by pods which do not come back. It reports whether that keeps more pods on
// their nodes.
func (e *evictions) stall(x *assessment) (more bool) {
	// certain has an entry for each pod that may not come back.
	certain := map[*cluster.Pod]bool{}
	for _, lost := range x.lost {
		certain[lost.pod] = true
	}
	for _, f := range x.findings {
		for _, pod := range f.pods {
			certain[pod] = f.certain
		}
	}
	outranked := outrankedUnder(x)
	for budget, pods := range e.paced {
		var gone, atRisk []*cluster.Pod
		for _, pod := range slices.SortedFunc(slices.Values(pods), byName) {
			sure, risky := certain[pod]
			if sure {
				gone = append(gone, pod)
			}
			if risky {
				atRisk = append(atRisk, pod)
			}
		}
		why := "it allows " + words.Count(budget.Allowed, "disruption") + ", which " + words.Pick(budget.Allowed, "a pod that does", "pods that do") + " not come back "
		switch {
		case len(gone) > budget.Allowed:
			more = true
			e.hold(budget, false, why+"would use up", gone[budget.Allowed:]...)
		// Of replicas, those that get no node are the last. Among other pods they may be the first to go.
		case len(atRisk) > budget.Allowed || len(atRisk) == budget.Allowed && len(alike(pods)) > 1:
			e.hold(budget, true, why+"may use up", pods[budget.Allowed:]...)
		case outranked[budget] > 0 && outranked[budget]+len(atRisk) >= budget.Allowed:
			e.hold(budget, true, "pods that are preempted on other nodes may use it up", pods...)
		}
	}
	return more
}

// outrankedUnder counts each budget's pods that could be preempted, if some workload may then be left without a node.
func outrankedUnder(x *assessment) map[*cluster.DisruptionBudget]int {
	if len(x.findings) == 0 {
		return nil
	}
	counts, seen := map[*cluster.DisruptionBudget]int{}, map[*cluster.Pod]bool{}
	snapshot := fit.NewSnapshot(x.replacements.view, new(fit.Budget))
	for _, verdict := range x.verdicts {
		for _, pod := range verdict.Outranks {
			if !seen[pod] {
				seen[pod] = true
				for _, budget := range snapshot.Guards(pod) {
					counts[budget]++
				}
			}
		}
	}
	return counts
}
