package cluster

import "slices"

// NodeLabel reads one label of many nodes. It is valid until the View changes.
type NodeLabel struct {
	// keys has more than one entry where the value is that of the first which a node has.
	keys []string
	// numbers has, by a node's position, an index into values. Zero is for a node without the label.
	numbers []int32
	values  []string
}

func newNodeLabel(nodes []*NodeInfo, keys []string) *NodeLabel {
	label, numberOf := &NodeLabel{keys, make([]int32, len(nodes)), []string{""}}, map[string]int32{}
	for at, node := range nodes {
		value, found := label.In(node.Labels)
		if !found {
			continue
		}
		if numberOf[value] == 0 {
			numberOf[value], label.values = int32(len(label.values)), append(label.values, value)
		}
		label.numbers[at] = numberOf[value]
	}
	return label
}

// extended gives a reader that also covers nodes which were appended.
func (l *NodeLabel) extended(appended []*NodeInfo) *NodeLabel {
	label := &NodeLabel{l.keys, slices.Grow(slices.Clip(l.numbers), len(appended)), slices.Clip(l.values)}
	for _, node := range appended {
		number := 0
		if value, found := l.In(node.Labels); found {
			number = 1 + slices.Index(label.Values(), value)
			if number == 0 {
				number, label.values = len(label.values), append(label.values, value)
			}
		}
		label.numbers = append(label.numbers, int32(number))
	}
	return label
}

// In gives the label's value among the labels of a node that need not be in the view.
func (l *NodeLabel) In(labels map[string]string) (value string, found bool) {
	for _, key := range l.keys {
		if value, found := labels[key]; found {
			return value, true
		}
	}
	return "", false
}

// Of gives the label's value, and whether the node has it.
func (l *NodeLabel) Of(node *NodeInfo) (value string, found bool) {
	if node.edited {
		return l.In(node.Labels)
	}
	number := l.numbers[node.position]
	return l.values[number], number > 0
}

// Number is equal for nodes with the same value. It does not follow an edit made by WithNode.
func (l *NodeLabel) Number(node *NodeInfo) int { return int(l.numbers[node.position]) }

// Total counts all nodes that have a value.
func (l *NodeLabel) Total(value string) (count int) {
	wanted := int32(1 + slices.Index(l.Values(), value))
	for _, number := range l.numbers {
		if number == wanted && wanted > 0 {
			count++
		}
	}
	return count
}

// Values gives each value that some node has. The slice belongs to the View.
func (l *NodeLabel) Values() []string { return l.values[1:] }

// Count gives the number of the given nodes that have each value.
func (l *NodeLabel) Count(nodes []*NodeInfo) map[string]int {
	counts, byNumber := make(map[string]int, min(len(nodes), len(l.values))), make([]int, len(l.values))
	for _, node := range nodes {
		if !node.edited {
			byNumber[l.numbers[node.position]]++
		} else if value, found := l.Of(node); found {
			counts[value]++
		}
	}
	for number, count := range byNumber {
		if number > 0 && count > 0 {
			counts[l.values[number]] += count
		}
	}
	return counts
}

// Tally sums up one label of some nodes.
type Tally struct {
	// Values has the commonest few of the Distinct values, in that order.
	Values   []string
	Distinct int
	// Nodes counts those that have the label.
	Nodes int
}

// Commonest does not follow an edit made by WithNode.
func (l *NodeLabel) Commonest(nodes []*NodeInfo, few int) (t Tally) {
	if len(l.values) == 1 {
		return t
	}
	counts := make([]int, len(l.values))
	for _, node := range nodes {
		counts[l.numbers[node.position]]++
	}
	t.Nodes = len(nodes) - counts[0]
	var best []int
	for number := 1; number < len(counts); number++ {
		if counts[number] == 0 {
			continue
		}
		t.Distinct++
		at := len(best)
		for at > 0 && (counts[number] > counts[best[at-1]] || counts[number] == counts[best[at-1]] && l.values[number] < l.values[best[at-1]]) {
			at--
		}
		best = slices.Insert(best, at, number)[:min(len(best)+1, few)]
	}
	for _, number := range best {
		t.Values = append(t.Values, l.values[number])
	}
	return t
}
