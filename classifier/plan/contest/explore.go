package contest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

const (
	// maxExploredPods and maxExploredMoves say which contests are small enough to try every order: the latter counts
	// the nodes that each entrant could land on. maxExploredStates ends the attempt.
	maxExploredPods   = 12
	maxExploredMoves  = 24
	maxExploredStates = 5000
)

// Worst is the end that leaves an Entrant the fewest pods on nodes, and the moves that lead there.
type Worst struct {
	Placed int
	Moves  []Move
}

// exploration tries every order of the pods, and every node for each.
type exploration struct {
	*Contest
	gradual bool
	seen    map[string]bool
	placed  []int
	worst   []Worst
}

// Explore is exact where Judge errs on the safe side, and gives each Entrant's Worst. It gives nil for a contest that is
// large, or has preemption or scarce devices and volumes.
//
// gradual is for pods that leave their old nodes one by one. Those that are still there can satisfy the spread or the
// affinity of a pod that moves early, so a move is then held to neither.
func (c *Contest) Explore(gradual bool) []Worst {
	if c.pods > maxExploredPods {
		return nil
	}
	x, moves := exploration{Contest: c, gradual: gradual, seen: map[string]bool{}, placed: make([]int, len(c.entrants))}, 0
	for _, e := range c.entrants {
		exposure := e.evaluator.Exposure()
		if moves += len(exposure.Reach()); moves > maxExploredMoves || e.scarce || e.evaluator.Preemptor().Tries() || exposure.Unknown() != nil {
			return nil
		}
		x.worst = append(x.worst, Worst{Placed: e.Count})
	}
	if !x.from(c.view, nil) {
		return nil
	}
	return x.worst
}

// from is false once there are too many states.
func (x *exploration) from(view *cluster.View, moves []Move) bool {
	state := fmt.Sprint(slices.SortedFunc(slices.Values(moves), func(a, b Move) int { return cmp.Or(a.Entrant-b.Entrant, cmp.Compare(a.Node, b.Node)) }))
	if x.seen[state] {
		return true
	}
	x.seen[state] = true
	ended := true
	for i, e := range x.entrants {
		if x.placed[i] == e.Count {
			continue
		}
		evaluator := fit.NewSnapshot(view, new(fit.Budget)).Evaluator(e.Pod)
		nodes := evaluator.Fitting(maxExploredMoves)
		if ended = ended && nodes == nil; x.gradual {
			nodes = nil
			for _, node := range evaluator.Exposure().Reach() {
				nodes = append(nodes, node.Name)
			}
		}
		for _, node := range nodes {
			next := view.Overlay()
			// No real pod's name has a tilde.
			next.Put(&cluster.Pod{PodInfo: e.Pod.PodInfo, Name: "~" + strconv.Itoa(len(moves)), Node: node})
			x.placed[i]++
			if len(x.seen) > maxExploredStates || !x.from(next, append(slices.Clip(moves), Move{i, node})) {
				return false
			}
			x.placed[i]--
		}
	}
	for i, placed := range x.placed {
		if ended && placed < x.worst[i].Placed {
			x.worst[i] = Worst{placed, moves}
		}
	}
	return true
}
