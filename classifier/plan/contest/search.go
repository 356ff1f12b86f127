package contest

import (
	"cmp"
	"slices"
)

// search tries placements out, host by host.
type search struct {
	*filling
	shapes []*shape
	moves  []placed
	steps  int
}

// shape is the pods that take the same, and can land on the same hosts.
type shape struct {
	taker
	// members has an entrant for each pod.
	members []*entrant
	// lands has a bit for each host.
	lands uint64
	// preempts means that it may land where it does not fit.
	preempts bool
}

type placed struct {
	shape *shape
	node  string
}

// search is false only if no placement fills the hosts. With keep, it notes the one that it finds.
func (f *filling) search(keep bool) bool {
	if f.contest.searched > maxContestSteps {
		return true
	}
	// The hardest host comes first, as it is the likeliest to end the search.
	slices.SortStableFunc(f.hosts, func(a, b host) int { return cmp.Compare(b.weight, a.weight) })
	s := &search{filling: f}
	s.addShapes()
	found := s.from(0, f.spare, f.weight())
	f.contest.searched += s.steps
	if found && keep {
		used := map[*shape]int{}
		for _, move := range s.moves {
			f.crowding = append(f.crowding, Move{move.shape.members[used[move.shape]].position, move.node})
			used[move.shape]++
		}
	}
	return found
}

func (s *search) addShapes() {
	for _, t := range s.takers {
		next := &shape{taker: t, preempts: t.evaluator.Preemptor().Tries()}
		for i, h := range s.hosts {
			if s.contest.reachOf(t.entrant).has(h.NodeInfo) {
				next.lands |= 1 << i
			}
		}
		s.steps += len(s.hosts) + len(s.shapes)
		at := slices.IndexFunc(s.shapes, func(other *shape) bool {
			return other.lands == next.lands && other.preempts == next.preempts && slices.Equal(other.requests, next.requests)
		})
		if at < 0 {
			at, s.shapes = len(s.shapes), append(s.shapes, next)
		}
		found := s.shapes[at]
		found.members = append(found.members, slices.Repeat([]*entrant{t.entrant}, t.pods)...)
		found.pods = len(found.members)
	}
	slices.SortStableFunc(s.shapes, func(a, b *shape) int { return cmp.Compare(b.weight, a.weight) })
}

// from fills the hosts from a position on, with pods of some weight in all. It is true too once it is out of steps.
func (s *search) from(at, spare int, weight float64) bool {
	if at+spare >= len(s.hosts) {
		return true
	}
	needed := 0.0
	for _, h := range s.hosts[at+spare:] {
		needed += h.weight
	}
	if outweighs(needed, weight+1e-9) {
		return false
	}
	return spare > 0 && s.from(at+1, spare-1, weight) || s.fill(at, spare, weight, make(vector, len(s.scale)), 0)
}

// fill adds pods to one host, of the shapes from first on, until the target no longer fits.
func (s *search) fill(at, spare int, weight float64, taken vector, first int) bool {
	h := s.hosts[at]
	for d, amount := range s.target.requests {
		if amount > 0 && taken[d] >= s.toFill(h, d) {
			return s.from(at+1, spare, weight)
		}
	}
	for i, next := range s.shapes[first:] {
		if s.steps++; s.steps > maxSearchSteps {
			return true
		}
		if next.pods == 0 || next.lands&(1<<at) == 0 || !next.preempts && !fits(next.requests, taken, h.free) {
			continue
		}
		next.pods, s.moves = next.pods-1, append(s.moves, placed{next, h.Name})
		taken.add(next.requests, 1)
		if s.fill(at, spare, weight-next.weight, taken, first+i) {
			return true
		}
		taken.add(next.requests, -1)
		next.pods, s.moves = next.pods+1, s.moves[:len(s.moves)-1]
	}
	return false
}

// fits leaves the attachments out, as a node may have more of them than it seems to.
func fits(requests, taken, free vector) bool {
	for d := attachments + 1; d < len(requests); d++ {
		if requests[d] > 0 && taken[d]+requests[d] > free[d] {
			return false
		}
	}
	return true
}
