package fit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// volumeBinding is the scheduler's VolumeBinding.
type volumeBinding struct {
	storage *storage
	// bound has a failure for each bound claim, for the nodes that its volume does not reach.
	bound []*Failure
	// delayed is sorted by size, as the scheduler matches the smallest claim first.
	delayed []delayedClaim
}

// delayedClaim is a claim of a WaitForFirstConsumer class that has no volume yet.
type delayedClaim struct {
	claim      *cluster.Claim
	class      *cluster.StorageClass
	candidates []*cluster.Volume
	failure    *Failure
	// capacity is nil unless the class's driver reports it. full is the failure for a node with too little.
	capacity *classCapacity
	full     *Failure
}

func newVolumeBinding(claims *podClaims) checker {
	b := &volumeBinding{storage: claims.storage}
	for _, bound := range claims.bound {
		failure := volumeFailure(FilterVolumeBinding, schedmsg.ReasonVolumeNodeAffinity, bound.claim)
		failure.Volume, failure.Ineligible = bound.volume, true
		b.bound = append(b.bound, failure)
	}
	for _, claim := range claims.delayed {
		failure := volumeFailure(FilterVolumeBinding, schedmsg.ReasonNoVolumeToBind, claim)
		failure.Ineligible = true
		delayed := delayedClaim{claim: claim, class: b.storage.class(claim), candidates: b.storage.matching(claim), failure: failure}
		if delayed.capacity = b.storage.capacityOf(delayed.class); delayed.capacity != nil {
			delayed.full = volumeFailure(FilterVolumeBinding, schedmsg.ReasonStorageCapacity, claim)
		}
		b.delayed = append(b.delayed, delayed)
	}
	slices.SortStableFunc(b.delayed, func(x, y delayedClaim) int { return cmp.Compare(x.claim.Size, y.claim.Size) })
	return b
}

func (b *volumeBinding) skip() bool { return len(b.bound)+len(b.delayed) == 0 }

func (b *volumeBinding) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	b.storage.budget.Spend(len(b.delayed) * stepsPerMatch)
	for _, failure := range b.bound {
		if !b.storage.reaches(failure.Volume, node.Node) {
			out = append(out, failure)
		}
	}
	var chosen []*cluster.Volume
	// The scheduler stops at the first claim that cannot be provisioned, so it never gives both reasons.
	failed := false
	for i := range b.delayed {
		delayed := &b.delayed[i]
		switch volume := b.existingVolume(delayed, node.Node, chosen); {
		case volume != nil:
			chosen = append(chosen, volume)
		case !delayed.canProvision(node.Node):
			out, failed = append(out, delayed.failure), true
		case !failed && delayed.capacity != nil && delayed.capacity.largest(node.Node) < delayed.claim.Size:
			return append(out, delayed.full)
		}
	}
	return out
}

// existingVolume gives the volume that a claim would get on a node, or nil. A claim with a selected node gets none, as
// its volume is being provisioned.
func (b *volumeBinding) existingVolume(d *delayedClaim, node *cluster.Node, taken []*cluster.Volume) *cluster.Volume {
	if d.claim.SelectedNode != "" {
		return nil
	}
	for _, volume := range d.candidates {
		if !b.storage.budget.Spend(len(taken) / scannedPerStep) {
			break
		}
		if !slices.Contains(taken, volume) && b.storage.reaches(volume, node) {
			return volume
		}
	}
	return nil
}

func (d *delayedClaim) canProvision(node *cluster.Node) bool {
	selected := d.claim.SelectedNode
	return (selected == "" || selected == node.Name) && Provisions(d.class) && allowsTopology(d.class, node)
}

// allowsTopology reports whether a class may provision a volume for a node.
func allowsTopology(class *cluster.StorageClass, node *cluster.Node) bool {
	return len(class.Topologies) == 0 || slices.ContainsFunc(class.Topologies, func(term corev1.TopologySelectorTerm) bool {
		for _, e := range term.MatchLabelExpressions {
			if value, labelled := node.Labels[e.Key]; !labelled || !slices.Contains(e.Values, value) {
				return false
			}
		}
		return len(term.MatchLabelExpressions) > 0
	})
}

// reserve binds the delayed claims once the pod has a node.
func (b *volumeBinding) reserve(_ *cluster.Pod, node *cluster.NodeInfo) {
	var chosen []*cluster.Volume
	for i := range b.delayed {
		claim := b.delayed[i].claim
		volume := b.existingVolume(&b.delayed[i], node.Node, chosen)
		if volume != nil {
			chosen = append(chosen, volume)
		}
		if volume != nil || slices.Contains(claim.Modes, corev1.ReadWriteMany) {
			b.storage.bind(claim, volume)
			continue
		}
		// Only the provisioner knows how far the new volume reaches, so assume that it is this node alone.
		selected := *claim
		selected.SelectedNode = node.Name
		b.storage.put(&selected)
	}
}
