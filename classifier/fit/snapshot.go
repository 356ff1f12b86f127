package fit

import (
	"iter"

	"github.com/unpend/unpend/classifier/cluster"
)

// Snapshot is a view as the scheduler sees it while it places pods: it gains and loses pods, and binds claims.
// The view itself is only read.
type Snapshot struct {
	view   *cluster.View
	budget *Budget
	nodes  []*cluster.NodeInfo
	// changed holds the Snapshot's own copies of nodes, by position. isChanged saves a map lookup for each node.
	changed   map[int]*cluster.NodeInfo
	isChanged []bool
	// edited marks, by position, the nodes that were replaced. It is nil if none was.
	edited  []bool
	added   []*cluster.Pod
	removed map[*cluster.Pod]bool
	storage storage
	// devices and budgets are nil until a pod needs them.
	devices *inventory
	budgets map[string][]parsedBudget
	// counters are told of every pod that comes or goes, so that no evaluator has to count again.
	counters []counter
}

// counter keeps a tally of the pods on nodes.
type counter interface {
	count(pod *cluster.Pod, delta int)
}

// NewSnapshot starts from the view as it is. Each given node replaces the one of its name, which is cheaper than doing
// so in an overlay, or is added if there is none.
func NewSnapshot(view *cluster.View, budget *Budget, nodes ...*cluster.Node) *Snapshot {
	view = withNewNodes(view, budget, nodes)
	s := &Snapshot{view: view, budget: budget, nodes: view.Nodes(), storage: storage{view: view, budget: budget}}
	if len(nodes) > 0 {
		s.edited = make([]bool, len(s.nodes))
	}
	for _, node := range nodes {
		inView := view.Node(node.Name)
		s.edited[inView.Position()] = true
		s.replace(inView.WithNode(node))
	}
	return s
}

// withNewNodes gives an overlay with those of the nodes that the view lacks, or the view itself if it has them all.
func withNewNodes(base *cluster.View, budget *Budget, nodes []*cluster.Node) *cluster.View {
	view := base
	for _, node := range nodes {
		if view.Node(node.Name) != nil {
			continue
		}
		if view == base {
			view = base.Overlay()
		}
		budget.Spend(len(view.Nodes()) * stepsPerIndexed)
		view.Put(node)
	}
	return view
}

// View gives the view that the snapshot started from.
func (s *Snapshot) View() *cluster.View { return s.view }

// Nodes yields the nodes, sorted by name.
func (s *Snapshot) Nodes() iter.Seq[*cluster.NodeInfo] {
	return func(yield func(*cluster.NodeInfo) bool) {
		for position := range s.nodes {
			if !yield(s.at(position)) {
				return
			}
		}
	}
}

// Node gives one node, or nil.
func (s *Snapshot) Node(name string) *cluster.NodeInfo {
	if node := s.view.Node(name); node != nil {
		return s.at(node.Position())
	}
	return nil
}

func (s *Snapshot) at(position int) *cluster.NodeInfo {
	if s.isChanged != nil && s.isChanged[position] {
		return s.changed[position]
	}
	return s.nodes[position]
}

// span gives the positions of the nodes that count for a pod: all of them, or the one that it is pinned to.
func (s *Snapshot) span(pinnedNode string) (first, count int) {
	if pinnedNode == "" {
		return 0, len(s.nodes)
	}
	if node := s.Node(pinnedNode); node != nil {
		return node.Position(), 1
	}
	return 0, 0
}

// replace puts a changed copy in the place of a node.
func (s *Snapshot) replace(node *cluster.NodeInfo) {
	s.budget.Spend(copySteps(node))
	if s.changed == nil {
		s.changed, s.isChanged = map[int]*cluster.NodeInfo{}, make([]bool, len(s.nodes))
	}
	s.changed[node.Position()], s.isChanged[node.Position()] = node, true
}

// copySteps is the cost of a changed copy of a node.
func copySteps(node *cluster.NodeInfo) int {
	return stepsPerPod + len(node.Pods)/2 + len(node.Ports) + len(node.Used)
}

func (s *Snapshot) add(pod *cluster.Pod) {
	s.budget.Spend(len(pod.HostPorts)*stepsPerHostPort + len(pod.Requests)*stepsPerLookup)
	s.replace(s.Node(pod.Node).With(pod))
	s.added = append(s.added, pod)
	s.count(pod, 1)
}

func (s *Snapshot) count(pod *cluster.Pod, delta int) {
	for _, c := range s.counters {
		if s.budget.Spend(1) {
			c.count(pod, delta)
		}
	}
}

// Remove takes a pod off its node.
func (s *Snapshot) Remove(pod *cluster.Pod) {
	if !s.isPlaced(pod) {
		return
	}
	s.replace(s.Node(pod.Node).Without(pod))
	if s.removed == nil {
		s.removed = map[*cluster.Pod]bool{}
	}
	s.removed[pod] = true
	s.count(pod, -1)
}

// generation changes whenever a pod comes or goes.
func (s *Snapshot) generation() int { return len(s.added) + len(s.removed) }

// isPlaced reports whether a pod is on a node of this snapshot.
func (s *Snapshot) isPlaced(pod *cluster.Pod) bool {
	return pod.Node != "" && !pod.Finished() && !s.removed[pod] && s.view.Node(pod.Node) != nil
}

// placed yields the pods on nodes whose PodInfo is wanted. It looks among the given groups and the added pods.
func (s *Snapshot) placed(
	among iter.Seq[*cluster.ReplicaGroup], wanted func(*cluster.PodInfo) bool,
) iter.Seq[*cluster.Pod] {
	return func(yield func(*cluster.Pod) bool) {
		for group := range among {
			if !s.budget.Spend(2) {
				return
			}
			if !wanted(group.PodInfo) {
				continue
			}
			for _, pod := range group.Pods {
				if !s.budget.Spend(2) || s.isPlaced(pod) && !yield(pod) {
					return
				}
			}
		}
		for _, pod := range s.added {
			if !s.budget.Spend(2) || s.isPlaced(pod) && wanted(pod.PodInfo) && !yield(pod) {
				return
			}
		}
	}
}
