package fit

import (
	"cmp"
	"slices"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/schedmsg"
)

// podClaims is the PreFilter of the scheduler's volume plugins. It looks a pod's claims up, finds those that rule the
// whole pod out, and sorts the others for the volume filters.
type podClaims struct {
	snapshot *Snapshot
	storage  *storage
	// failures is in the order in which the scheduler would find them.
	failures     []*Failure
	missingKinds []string

	// found has each claim that exists, once.
	found []*cluster.Claim
	bound []boundClaim
	// delayed are bound only once the scheduler has chosen a node.
	delayed []*cluster.Claim
}

type boundClaim struct {
	claim  *cluster.Claim
	volume *cluster.Volume
}

const (
	// lostClaimRejectedEarly is when VolumeBinding began to reject a Lost claim along with missing and deleted ones.
	lostClaimRejectedEarly cluster.Version = 23
	// missingClaimRejectedFirst is when the scheduler began to look for every claim before it checks any.
	missingClaimRejectedFirst cluster.Version = 27
)

func volumeFailure(filter Filter, reason schedmsg.Reason, claim *cluster.Claim) *Failure {
	return &Failure{Filter: filter, Cause: event.CausePVC, Reason: reason, Subject: claim.Name, Claim: claim}
}

func resolveClaims(snapshot *Snapshot, pod *cluster.PodInfo) *podClaims {
	c := &podClaims{snapshot: snapshot, storage: &snapshot.storage}
	seen := map[string]bool{}
	for _, name := range pod.Claims {
		if seen[name] || !snapshot.budget.Spend(stepsPerPod) {
			continue
		}
		seen[name] = true
		if claim := c.storage.claim(pod.Namespace, name); claim != nil {
			c.add(claim)
		} else {
			missing := &cluster.Claim{Namespace: pod.Namespace, Name: name}
			c.rejectIfKnown(cluster.KindClaim, schedmsg.ReasonClaimMissing, missing)
		}
	}
	slices.SortStableFunc(c.failures, func(a, b *Failure) int { return cmp.Compare(c.rank(a), c.rank(b)) })
	return c
}

func (c *podClaims) add(claim *cluster.Claim) {
	c.found = append(c.found, claim)
	class, volume := c.storage.class(claim), c.storage.volume(claim.Volume)
	switch {
	case claim.Lost:
		c.reject(schedmsg.ReasonVolumeMissing, claim)
	case claim.Deleting:
		c.reject(schedmsg.ReasonClaimDeleting, claim)
	case claim.Bound && claim.Volume == "":
		// The Snapshot has bound it to a volume that is yet to be provisioned, wherever the pod goes.
	case claim.Bound && volume == nil:
		c.rejectIfKnown(cluster.KindVolume, schedmsg.ReasonVolumeMissing, claim)
	case claim.Bound:
		c.bound = append(c.bound, boundClaim{claim, volume})
	case class == nil && claim.Class != nil && *claim.Class != "":
		c.rejectIfKnown(cluster.KindStorageClass, schedmsg.ReasonUnboundImmediateClaim, claim)
	case class == nil || !class.WaitsForPod || claim.Volume != "":
		c.reject(schedmsg.ReasonUnboundImmediateClaim, claim)
	case !Provisions(class) && !c.storage.knowsAll(cluster.KindVolume):
		c.missingKinds = append(c.missingKinds, cluster.KindVolume)
	case reportsCapacity(c.snapshot.view, class) && !c.storage.knowsAll(cluster.KindStorageCapacity):
		c.missingKinds, c.delayed = append(c.missingKinds, cluster.KindStorageCapacity), append(c.delayed, claim)
	default:
		c.delayed = append(c.delayed, claim)
	}
}

func (c *podClaims) reject(reason schedmsg.Reason, claim *cluster.Claim) {
	c.failures = append(c.failures, volumeFailure(FilterWholePod, reason, claim))
}

// rejectIfKnown is for an object that is not in the view, which proves something only if the view has all of its kind.
func (c *podClaims) rejectIfKnown(kind string, reason schedmsg.Reason, claim *cluster.Claim) {
	if c.storage.knowsAll(kind) || kind == cluster.KindClaim && claim.Name == c.storage.absent.Claim {
		c.reject(reason, claim)
	} else {
		c.missingKinds = append(c.missingKinds, kind)
	}
}

// rank orders failures by the step at which the scheduler finds them.
func (c *podClaims) rank(failure *Failure) int {
	view := c.snapshot.view
	switch {
	case failure.Reason == schedmsg.ReasonClaimMissing && view.AtLeast(missingClaimRejectedFirst):
		return 0
	case failure.Reason == schedmsg.ReasonUnboundImmediateClaim:
		return 2
	case failure.Reason == schedmsg.ReasonVolumeMissing && (!failure.Claim.Lost || !view.AtLeast(lostClaimRejectedEarly)):
		return 3
	default:
		return 1
	}
}
