package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// volumeUse is the scheduler's VolumeRestrictions: a ReadWriteOncePod claim that another pod has fails every node.
type volumeUse struct {
	budget   *Budget
	failures []*Failure
}

func newVolumeUse(claims *podClaims) checker {
	snapshot := claims.snapshot
	u := &volumeUse{budget: snapshot.budget}
	for _, claim := range claims.found {
		if !slices.Contains(claim.Modes, corev1.ReadWriteOncePod) {
			continue
		}
		mounts := func(pod *cluster.PodInfo) bool {
			return pod.Namespace == claim.Namespace && u.budget.Spend(len(pod.Claims)/scannedPerStep) &&
				slices.Contains(pod.Claims, claim.Name)
		}
		failure := volumeFailure(FilterVolumeUse, schedmsg.ReasonReadWriteOncePod, claim)
		for user := range snapshot.placed(snapshot.view.ReplicaGroupsIn(claim.Namespace), mounts) {
			failure.noteBlockingPod(user, claim.Namespace)
		}
		if failure.BlockingPod != nil {
			u.failures = append(u.failures, failure)
		}
	}
	return u
}

func (u *volumeUse) skip() bool { return len(u.failures) == 0 }

func (u *volumeUse) check(out []*Failure, node *cluster.NodeInfo) []*Failure {
	u.budget.Spend(len(u.failures))
	for _, failure := range u.failures {
		// The node may be a copy that the user has been taken off.
		if user := failure.BlockingPod; user.Node != node.Name || slices.Contains(node.PodsWithClaims, user) {
			out = append(out, failure)
		}
	}
	return out
}
