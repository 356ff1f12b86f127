package fit

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
)

type parsedBudget struct {
	*cluster.DisruptionBudget
	pods labels.Selector
}

func (s *Snapshot) budgetsIn(namespace string) []parsedBudget {
	parsed, known := s.budgets[namespace]
	if known {
		return parsed
	}
	for _, budget := range cluster.List[*cluster.DisruptionBudget](s.view, cluster.KindDisruptionBudget, namespace) {
		s.budget.Spend(budget.Selector.Size() * StepsPerSpecByte)
		parsed = append(parsed, parsedBudget{budget, parseSelector(budget.Selector)})
	}
	if s.budgets == nil {
		s.budgets = map[string][]parsedBudget{}
	}
	s.budgets[namespace] = parsed
	return parsed
}

// brokenBudgets gives, for each pod, the budgets that deleting it after those before it would break. It follows the
// scheduler, to which an empty selector matches nothing.
func (s *Snapshot) brokenBudgets(pods []*cluster.Pod) map[*cluster.Pod][]*cluster.DisruptionBudget {
	broken, spent := map[*cluster.Pod][]*cluster.DisruptionBudget{}, map[*cluster.DisruptionBudget]int{}
	for _, pod := range pods {
		for _, b := range s.budgetsIn(pod.Namespace) {
			if !s.budget.Spend(stepsPerMatch) || len(pod.Labels) == 0 || b.pods.Empty() || !b.pods.Matches(pod.Labels) || slices.Contains(b.Disrupted, pod.Name) {
				continue
			}
			if spent[b.DisruptionBudget]++; spent[b.DisruptionBudget] > b.Allowed {
				broken[pod] = append(broken[pod], b.DisruptionBudget)
			}
		}
	}
	return broken
}

// Guards gives the budgets that the eviction API asks about a pod. It asks none about one that is pending or terminating.
func (s *Snapshot) Guards(pod *cluster.Pod) (guards []*cluster.DisruptionBudget) {
	if !s.budget.Spend(stepsPerLookup) || pod.Pending && !pod.Ready || pod.Deleting {
		return nil
	}
	for _, b := range s.budgetsIn(pod.Namespace) {
		if s.budget.Spend(stepsPerMatch) && b.pods.Matches(pod.Labels) {
			guards = append(guards, b.DisruptionBudget)
		}
	}
	// A pod with two is refused, Ready or not.
	if len(guards) == 1 && !pod.Ready && guards[0].EvictsUnready {
		return nil
	}
	return guards
}

// HoldsDrain gives the budgets that allow no eviction of some pod which a drain of the node must evict.
func (s *Snapshot) HoldsDrain(node *cluster.NodeInfo) (holding []*cluster.DisruptionBudget) {
	for _, pod := range node.Pods {
		for _, b := range s.Guards(pod) {
			if !pod.OnEveryNode() && b.Allowed <= 0 && !slices.Contains(holding, b) {
				holding = append(holding, b)
			}
		}
	}
	return holding
}
