package cluster

import "sync"

// NodeLabel reads one label of many nodes. Each node's own map is several cache misses away, which would be most
// of the cost of a diagnosis on a large cluster.
type NodeLabel struct {
	key string
	// values is by the position of a host.
	values []labelValue
}

type labelValue struct {
	node *Node
	// value is nil for a node without the label. Nodes share one for each value.
	value *string
}

// Of gives the label's value, and whether the host has it. The host may be a copy with another Node.
func (l NodeLabel) Of(host *Host) (string, bool) {
	if at := host.position; at < len(l.values) && l.values[at].node == host.Node {
		if value := l.values[at].value; value != nil {
			return *value, true
		}
		return "", false
	}
	value, found := host.Labels[l.key]
	return value, found
}

// maxNodeLabels bounds what is kept, as any pod may ask for any key.
const maxNodeLabels = 32

// nodeLabels keeps the labels that were asked for until a node changes. It has a lock because readers fill it.
type nodeLabels struct {
	mu    sync.Mutex
	byKey map[string]NodeLabel
}

// NodeLabel gives the reader of one label.
func (v *View) NodeLabel(key string) NodeLabel {
	kept := &v.hosts.labels
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if label, known := kept.byKey[key]; known {
		return label
	}
	label := NodeLabel{key, make([]labelValue, len(v.hosts.sorted))}
	shared := map[string]*string{}
	for at, host := range v.hosts.sorted {
		label.values[at].node = host.Node
		if value, found := host.Labels[key]; found {
			if shared[value] == nil {
				shared[value] = new(value)
			}
			label.values[at].value = shared[value]
		}
	}
	if kept.byKey == nil || len(kept.byKey) == maxNodeLabels {
		kept.byKey = map[string]NodeLabel{}
	}
	kept.byKey[key] = label
	return label
}
