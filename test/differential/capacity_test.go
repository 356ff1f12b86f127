package differential

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

// newNodes gives the nodes that a capacity asks for, as an admin would read it.
func newNodes(c event.Capacity, like *corev1.Node, prefix string) (nodes []*corev1.Node, err error) {
	perZone := c.Zones
	if perZone == nil {
		perZone = map[string]int{c.Zone: c.Nodes}
	}
	for _, zone := range slices.Sorted(maps.Keys(perZone)) {
		for range perZone[zone] {
			nodes = append(nodes, copyNode(c, like, prefix+"-"+strconv.Itoa(len(nodes)), zone))
		}
	}
	return nodes, errorUnless(len(nodes) == c.Nodes, "it asks for %d nodes, and its zones for %v", c.Nodes, c.Zones)
}

func copyNode(c event.Capacity, like *corev1.Node, name, zone string) *corev1.Node {
	node := objects.Node(name)
	node.Labels, node.Status.Allocatable = maps.Clone(like.Labels), like.Status.Allocatable.DeepCopy()
	node.Spec.Taints = filter(like.Spec.Taints, func(taint corev1.Taint) bool { return lasting(taint.Key) })
	node.Labels[corev1.LabelHostname] = name
	if c.Pool == "" {
		delete(node.Labels, poolLabel)
	}
	maps.Copy(node.Labels, c.Labels)
	stable, beta := like.Labels[corev1.LabelTopologyZone], like.Labels[corev1.LabelFailureDomainBetaZone]
	if zone != "" && zone != cmp.Or(stable, beta) {
		node.Labels[corev1.LabelTopologyZone] = zone
	}
	if beta != "" {
		node.Labels[corev1.LabelFailureDomainBetaZone] = cmp.Or(zone, stable, beta)
	}
	for resource, amount := range c.Allocatable {
		objects.Allocatable(resource, amount)(node)
	}
	node.Status.Capacity = node.Status.Allocatable
	return node
}

// addNodes creates the nodes of a capacity, each with the attach limits of its model.
func (r *runner) addNodes(ctx context.Context, s *scenario, c event.Capacity) error {
	var like *corev1.Node
	var drivers *storagev1.CSINode
	r.cache.read(func() {
		like, _ = r.cache.get(cluster.Key{Kind: cluster.KindNode, Name: c.Like}).(*corev1.Node)
		drivers, _ = r.cache.get(cluster.Key{Kind: cluster.KindCSINode, Name: c.Like}).(*storagev1.CSINode)
	})
	nodes, err := newNodes(c, like, r.newName("new"))
	if err != nil {
		return err
	}
	r.stale.nodes = true
	for _, node := range nodes {
		added := []objects.Object{node}
		if drivers != nil {
			added = []objects.Object{&storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: node.Name}, Spec: drivers.Spec}, node}
		}
		added = slices.Concat(devicesFor(s, c.Like, node.Name), added)
		for _, object := range added {
			s.extras = append(s.extras, keyOf(object))
		}
		if err := r.create(ctx, added...); err != nil {
			return fmt.Errorf("adding a node: %w", err)
		}
	}
	return nil
}
