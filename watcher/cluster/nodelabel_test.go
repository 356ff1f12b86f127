package cluster

import "testing"

func TestANodeLabelAgreesWithTheNodesWhateverChanges(t *testing.T) {
	view := NewView()
	node := func(name, pool string) *Node { return &Node{Name: name, Labels: map[string]string{"pool": pool}} }
	view.Put(node("b", "batch"))
	view.Put(&Node{Name: "c"})
	early := view.NodeLabel("pool")
	view.Put(node("a", ""))
	view.Put(node("d", "gpu"))
	view.Delete(Key{Kind: KindNode, Name: "b"})
	relabelled := *view.Host("d")
	relabelled.Node = node("d", "general")

	for _, label := range []NodeLabel{early, view.NodeLabel("pool")} {
		for _, host := range append([]*Host{&relabelled}, view.Hosts()...) {
			want, wantFound := host.Labels["pool"]
			if got, found := label.Of(host); got != want || found != wantFound {
				t.Errorf("%s: got %q, %t, want %q, %t", host.Name, got, found, want, wantFound)
			}
		}
	}
}
