package message

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
)

// hostNames shortens ip-10-0-1-5.eu-west-1.compute.internal to ip-10-0-1-5 in prose. Commands and Details keep the whole.
type hostNames struct{ replacer *strings.Replacer }

// newHostNames leaves alone an address, and nodes that only their domains tell apart.
func newHostNames(nodes []string) hostNames {
	// The longest come first, as one name may begin with another.
	nodes = slices.Compact(slices.SortedFunc(slices.Values(nodes), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }))
	sharing := map[string]int{}
	for _, node := range nodes {
		host, _, _ := strings.Cut(node, ".")
		sharing[host]++
	}
	var pairs []string
	for _, node := range nodes {
		if host, _, _ := strings.Cut(node, "."); host != node && sharing[host] == 1 && strings.Trim(host, "0123456789") != "" {
			pairs = append(pairs, node, host)
		}
	}
	if pairs == nil {
		return hostNames{}
	}
	return hostNames{strings.NewReplacer(pairs...)}
}

func hostsOf(d event.Diagnosis) hostNames {
	var nodes []string
	for _, group := range d.NodeGroups {
		nodes = append(nodes, group.Nodes...)
	}
	for _, blocker := range d.Blockers {
		nodes = append(nodes, blocker.Nodes...)
	}
	for _, fix := range firstOf(d.Fixes, 1) {
		if nodes = append(nodes, fix.Nodes...); fix.Capacity != nil {
			nodes = append(nodes, fix.Capacity.Like)
		}
	}
	if d.Change != nil && d.Change.Object.Kind == "Node" {
		nodes = append(nodes, d.Change.Object.Name)
	}
	return newHostNames(nodes)
}

func (h hostNames) shorten(text string) string {
	if h.replacer == nil {
		return text
	}
	return h.replacer.Replace(text)
}

// shortenAll changes only prose.
func (h hostNames) shortenAll(doc Document) Document {
	if h.replacer == nil {
		return doc
	}
	doc = slices.Clone(doc)
	for i := range doc {
		doc[i].Line = slices.Clone(doc[i].Line)
		for j, span := range doc[i].Line {
			if span.Style == Plain || span.Style == Bold {
				doc[i].Line[j].Text = h.shorten(span.Text)
			}
		}
	}
	return doc
}
