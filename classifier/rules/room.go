package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// makeRoomAdvice is for a pod that can go to no other node.
func makeRoomAdvice(node *cluster.NodeInfo, request cluster.Amount, room room) []event.Fix {
	if room.size.Value < request.Value {
		return advice("outgrown-node", event.ActionInvestigate, event.RoleAdmin, "Resize "+node.Name+", or find out why the pod asks for so much",
			"The pod is tied to that node, so a new one would not help.")
	}
	missing := cluster.Amount{Name: request.Name, Value: max(1, request.Value-cluster.NewResourceReader(request.Name).Free(node))}
	title := fmt.Sprintf("Free %s %s on %s", missing, request.Name, node.Name)
	if request.Name == corev1.ResourcePods {
		title = "Free " + words.Count(int(missing.Value), "pod slot") + " on " + node.Name
	}
	return advice("make-room", event.ActionInvestigate, event.RoleAdmin, title,
		"The pod is tied to that node, so a new one would not help. Move a pod that can run elsewhere.",
		remedy.Kubectl("", "describe", "node", node.Name))
}

// lackOnlyRoom gives the nodes with the failure that lack nothing but room, or else the closest ones.
func lackOnlyRoom(f NodeFailure) []*cluster.NodeInfo {
	notAboutRoom := func(other *fit.Failure) bool { return other.Cause != f.Cause || other.Ineligible }
	var nodes []*cluster.NodeInfo
	for _, group := range f.Report.Groups {
		if slices.Contains(group.Failures, f.Failure) && !slices.ContainsFunc(group.Failures, notAboutRoom) {
			nodes = append(nodes, group.Nodes...)
		}
	}
	if nodes == nil {
		nodes, _ = f.closest()
	}
	return nodes
}

// room is what some nodes have of one resource.
type room struct {
	largest, freest *cluster.NodeInfo
	// size is the largest's, and totalFree is over all of them.
	size, mostFree, totalFree cluster.Amount
}

func measureRoom(name corev1.ResourceName, nodes []*cluster.NodeInfo) room {
	reader := cluster.NewResourceReader(name)
	largest, freest, total := nodes[0], nodes[0], int64(0)
	for _, node := range nodes {
		if reader.Size(node) > reader.Size(largest) {
			largest = node
		}
		if reader.Free(node) > reader.Free(freest) {
			freest = node
		}
		total = cluster.Sum(total, reader.Free(node))
	}
	amount := func(value int64) cluster.Amount { return cluster.Amount{Name: name, Value: value} }
	return room{largest, freest, amount(reader.Size(largest)), amount(reader.Free(freest)), amount(total)}
}

// describe tells a pod that is too big for any node from nodes that are full, or whose free room is in pieces.
func (r room) describe(in *Input, request cluster.Amount, nodes []*cluster.NodeInfo) string {
	these, most := in.Pools.Describe(nodes), r.mostFree.String()+" on "+r.freest.Name
	if in.Pools.Pool(r.freest.Node) != "" {
		most = r.mostFree.String()
	} else if len(nodes) > 1 && r.totalFree.Value > 0 && r.mostFree.Value < request.Value {
		these = words.Count(len(nodes), "node")
	}
	switch {
	case r.size.Value < request.Value && len(nodes) == 1:
		return fmt.Sprintf("more than %s has at all (%s %s)", these, r.size, request.Name)
	case r.size.Value < request.Value && in.Pools.Pool(r.largest.Node) != "":
		return fmt.Sprintf("more than any of %s has at all (at most %s)", these, r.size)
	case r.size.Value < request.Value:
		return fmt.Sprintf("more than any node that it could use has at all (the largest, %s, has %s)", r.largest.Name, r.size)
	case r.mostFree.Value >= request.Value:
		return "and the room on " + these + " is being kept for a pod of at least its priority"
	case r.totalFree.Value == 0:
		return "and " + these + words.Pick(len(nodes), " has", " have") + " none free"
	case len(nodes) == 1:
		return "and " + these + " has only " + r.mostFree.String() + " free"
	case r.totalFree.Value >= request.Value:
		return fmt.Sprintf("and no one node has that much free: the most is %s, of %s in total over %s", most, r.totalFree, these)
	default:
		return fmt.Sprintf("and %s are full: the most free is %s, of %s in total", these, most, r.totalFree)
	}
}
