package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// pvcRule is for claims that are missing or unbound, and volumes that nodes cannot reach or attach.
type pvcRule struct{}

var _ interface {
	nodeRule
	workloadFixer
	releaseRule
	objectRule
} = pvcRule{}

func (pvcRule) cause() event.Cause { return event.CausePVC }

func (pvcRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonClaimMissing: {
			meaning:  "The pod mounts a claim that is not in its namespace.",
			next:     "create the claim, or correct claimName",
			how:      "See `kubectl get pvc`.",
			modelled: true,
			needs:    []string{cluster.KindClaim},
		},
		schedmsg.ReasonClaimDeleting: {
			meaning:  "The pod mounts a claim that is being deleted.",
			next:     "find the pods that still hold the claim",
			how:      "See Used By in `kubectl describe pvc CLAIM`.",
			modelled: true,
			needs:    []string{cluster.KindClaim},
		},
		schedmsg.ReasonUnboundImmediateClaim: {
			meaning:  "One of the pod's claims has no volume yet.",
			next:     "read the claim's events",
			how:      "`kubectl describe pvc CLAIM` gives the reason, often a missing storage class or a provisioner's error.",
			modelled: true,
			needs:    []string{cluster.KindClaim},
		},
		schedmsg.ReasonEphemeralClaimPending: {
			meaning:  "The claim for the pod's ephemeral volume has not been created yet.",
			next:     "look for a FailedBinding event on the pod",
			how:      "`kubectl describe pod` shows its events.",
			modelled: true,
		},
		schedmsg.ReasonReadWriteOncePod: {
			meaning:  "Another pod uses a claim that only one pod may use.",
			next:     "stop that pod",
			how:      "For a Deployment, use the Recreate strategy.",
			modelled: true,
			needs:    []string{cluster.KindClaim},
		},
		schedmsg.ReasonVolumeNodeAffinity: {
			meaning:  "The pod's volume is tied to another zone or node.",
			next:     "make room where the volume is",
			how:      "`kubectl describe pv VOLUME` shows its Node Affinity.",
			modelled: true,
			needs:    []string{cluster.KindClaim, cluster.KindVolume},
		},
		schedmsg.ReasonVolumeZone: {
			meaning:  "The pod's volume is in another zone.",
			next:     "make room in the volume's zone",
			how:      "`kubectl get pv --show-labels` shows it.",
			modelled: true,
			needs:    []string{cluster.KindClaim, cluster.KindVolume},
		},
		schedmsg.ReasonNoVolumeToBind: {
			meaning:  "No free volume on these nodes matches the claim, and its class creates none.",
			next:     "compare the claim's class, size and access modes with those of the volumes",
			how:      "See `kubectl get pv`.",
			modelled: true,
			needs:    []string{cluster.KindClaim, cluster.KindVolume},
		},
		schedmsg.ReasonVolumeMissing: {
			meaning:  "The claim is bound to a volume that no longer exists.",
			next:     "restore the PersistentVolume",
			how:      "A new claim also frees the pod, but starts with no data.",
			modelled: true,
			needs:    []string{cluster.KindClaim, cluster.KindVolume},
		},
		// Not modelled: we count only claims, and the scheduler also counts lingering attachments.
		schedmsg.ReasonVolumeLimit: {
			meaning: "The nodes have as many volumes attached as they can take.",
			next:    "add a node, or use a machine type that takes more volumes",
		},
		schedmsg.ReasonDiskConflict: {
			meaning: "Another pod on these nodes mounts the same disk.",
			next:    "give each pod a disk of its own",
		},
		schedmsg.ReasonCSIDriverMissing: {
			meaning: "The volume's storage driver does not run on these nodes.",
			next:    "check the driver's DaemonSet",
			how:     "`kubectl get csinode` shows where it runs.",
		},
		schedmsg.ReasonStorageCapacity: {
			meaning:  "The storage driver has too little space for the claim on these nodes.",
			next:     "ask for less storage, or add some",
			how:      "See `kubectl get csistoragecapacities -A`.",
			modelled: true,
			needs:    []string{cluster.KindClaim, cluster.KindCSIDriver, cluster.KindStorageCapacity},
		},
		schedmsg.ReasonVolumeBindFailed: {
			meaning: "A node was chosen, but the volume was not provisioned or bound.",
			next:    "read the provisioner's error",
			how:     "`kubectl describe pvc CLAIM` shows it.",
		},
		schedmsg.ReasonVolumeOther: {
			meaning: "One of the pod's volumes is in the way.",
			next:    "read the events of the pod's claims",
			how:     "Run `kubectl describe pvc` on each.",
		},
	}
}

func (pvcRule) describe(in *Input, f NodeFailure) Finding {
	claim := f.Claim
	found := aboutClaim(claim)
	its := "the claim " + claim.Name
	switch f.Reason {
	case schedmsg.ReasonClaimMissing:
		found.Detail = its + " does not exist in the namespace " + claim.Namespace
		found.Advice = advice("create-claim", event.ActionChangeStorage, event.RoleTeam,
			"Create the claim "+claim.Name+", or correct the pod's claimName", "",
			remedy.Kubectl(claim.Namespace, "get", "pvc"))
		if meant, typo := words.Meant(claim.Name, objectNames(in.View, cluster.KindClaim, claim.Namespace)); typo {
			found.Detail += ": probably " + meant + " was meant"
		}
	case schedmsg.ReasonClaimDeleting:
		found.Detail = its + " is being deleted"
		found.Advice = advice("recreate-deleted-claim", event.ActionWait, event.RoleTeam, "Let the deletion finish, then create the claim again",
			"It waits for every pod that uses the claim, and cannot be called off.", describeClaim(claim))
		if volume := in.View.VolumeOf(claim.Namespace, claim.Name); volume != nil {
			found.Advice = slices.Concat(retainFirst(volume), found.Advice)
		} else {
			found.Advice[0].Warning = "With the reclaim policy Delete, the data goes with the claim. To keep it, set its volume to Retain first."
		}
	case schedmsg.ReasonVolumeMissing:
		found.Detail = its + " is bound to the volume " + claim.Volume + ", which no longer exists"
		found.Advice = advice("restore-volume", event.ActionChangeStorage, event.RoleAdmin,
			"Restore the volume "+claim.Volume+", or recreate the claim to start with an empty one", "",
			describeClaim(claim))
	case schedmsg.ReasonUnboundImmediateClaim:
		return unbound(in, claim)
	case schedmsg.ReasonNoVolumeToBind:
		return unbindable(in, claim)
	case schedmsg.ReasonStorageCapacity:
		return lacksCapacity(in, f)
	case schedmsg.ReasonReadWriteOncePod:
		found.Detail = its + " is ReadWriteOncePod, and " + in.podName(f.BlockingPod) + " has it"
		found.Advice = advice("release-single-pod-claim", event.ActionInvestigate, event.RoleTeam,
			"Stop the pod that has the claim, or give each pod a claim of its own", "")
	case schedmsg.ReasonVolumeLimit:
		limit, _ := fit.AttachLimit(in.View, f.Nodes[0].Name, f.Subject)
		found.Key, found.Obstacle = "attach-limit/"+f.Subject, "the attach limit of "+f.Subject
		full := fmt.Sprintf(" cannot attach another volume of %s for %s (the limit on %s is %d)", f.Subject, its, f.Nodes[0].Name, limit)
		found.Detail, found.Summary = words.Pick(len(f.Nodes), "this node", "these nodes")+full, in.Pools.Describe(f.Nodes)+full
		found.Advice = advice("add-attach-slots", event.ActionAddCapacity, event.RoleAdmin, "Add a node, or move pods with volumes off one",
			"The limit usually follows from the instance type.")
	default:
		return unreachable(in, f)
	}
	return found
}

func aboutClaim(claim *cluster.Claim) Finding {
	return Finding{
		Cause: event.CausePVC, Key: "claim/" + claim.Namespace + "/" + claim.Name,
		Obstacle: "the claim " + claim.Namespace + "/" + claim.Name,
	}
}

func describeClaim(claim *cluster.Claim) string {
	return remedy.Kubectl(claim.Namespace, "describe", "pvc", claim.Name)
}

// retainFirst comes before any advice that could lead to deleting a claim. It gives none for a volume that is kept anyway.
func retainFirst(volume *cluster.Volume) []event.Fix {
	if !volume.Erased {
		return nil
	}
	steps := remedy.OneWayPatchSteps(volume.Key(), remedy.Nest(remedy.Encode(corev1.PersistentVolumeReclaimRetain), "spec", "persistentVolumeReclaimPolicy"))
	fix := remedy.Advice("retain-volume", event.ActionChangeStorage, event.RoleAdmin, "First set the volume "+volume.Name+" to Retain, to keep its data",
		"As it is, its data is erased when its claim or the volume is deleted. This alone does not free the pod.", steps.Commands...)
	fix.Patches = steps.Patches
	return []event.Fix{fix}
}

// unreachable is for a bound volume that some nodes cannot reach.
func unreachable(in *Input, f NodeFailure) Finding {
	place := fit.Location(f.Volume)
	found := Finding{
		Key: "at/" + place, Obstacle: "the lack of a node with " + place,
		Detail: "the claim " + f.Claim.Name + " has the volume " + f.Volume.Name + ", which only nodes with " + place +
			" can reach",
		Advice: advice("add-node-for-volume", event.ActionAddCapacity, event.RoleAdmin, "Add a node with "+place,
			"A volume cannot move. If that node or zone is gone for good, restore the data into a new claim."),
	}
	if f.Home.Tied {
		found.Advice = advice("restore-node-for-volume", event.ActionRepair, event.RoleAdmin, "Bring the node with "+place+" back into use",
			"The volume is on that node, so a new one would not help. If it is gone for good, restore the data into a new claim.")
	}
	if len(f.Nodes) == len(in.View.Nodes()) {
		found.Summary = found.Detail + ", and there is no such node"
		if f.Home.Tied {
			found.Advice[0].Detail += " If it only has a new name, make the volume and the claim again for that name: a volume's nodeAffinity cannot be changed."
			found.Advice = slices.Concat(retainFirst(f.Volume), found.Advice)
		}
		return found
	}
	// Look for a second volume that rules out every group of nodes that reaches this one.
	reaching, failing := 0, map[*fit.Failure]int{}
	for _, group := range f.Report.Groups {
		if !slices.Contains(group.Failures, f.Failure) {
			if reaching == 0 && group.Lead() != nil {
				found.Summary = found.Detail + ", and " + Name(in, group.Lead()) + " rules those out"
			}
			reaching++
			for _, failure := range group.Failures {
				failing[failure]++
				if r := failure.Requirement; r != nil && fit.IsZoneLabel(r.Key) && reaching == 1 && fit.ZoneLabels(f.Volume) != nil {
					found.Advice = advice("allow-zone-of-volume", event.ActionCorrect, event.RoleTeam,
						"Change the requirement "+failure.Subject+" to allow the zone of the volume",
						"No node can meet both, and a volume cannot move. To change zones, restore the data into a new claim.")
				}
			}
		}
	}
	for _, other := range f.Report.Failures() {
		if other.Volume != nil && other.Volume != f.Volume && failing[other] == reaching && fit.Location(other.Volume) != place {
			found.Key, found.Obstacle = aboutClaim(f.Claim).Key, aboutClaim(f.Claim).Obstacle
			found.Summary = fmt.Sprintf("the pod's volumes are in different places, and no node reaches both: %s needs %s, and %s needs %s",
				f.Claim.Name, place, other.Claim.Name, fit.Location(other.Volume))
			found.Advice = advice("move-volumes-together", event.ActionChangeStorage, event.RoleTeam,
				"Move the data of one claim into a new one beside the other",
				"A class with volumeBindingMode: WaitForFirstConsumer keeps a pod's new volumes together.")
			break
		}
	}
	return found
}

func (pvcRule) name(_ *Input, f *fit.Failure) string { return "the claim " + f.Claim.Name }

// fixable is true only if the volume or the attachment may be held by the workload's own pod, which a rollout stops.
func (pvcRule) fixable(in *Input, f *fit.Failure) bool { return !f.Ineligible && in.HasPodsOnNodes }

func (pvcRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	found := fields{}
	for _, volume := range spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			found["volumes["+volume.Name+"].claimName"] = volume.PersistentVolumeClaim.ClaimName
		}
	}
	return found
}

// maxClaimName is the longest that a claim's name can be. A pod may ask for a longer one.
const maxClaimName = 253

func (pvcRule) recordObjects(e *Evidence, stuck Stuck) {
	if stuck.Pod == nil {
		return
	}
	e.Claims = slices.DeleteFunc(slices.Clone(stuck.Pod.Claims), func(name string) bool {
		return len(name) > maxClaimName || isBound(stuck.View.Claim(stuck.Pod.Namespace, name))
	})
	e.Claims = e.Claims[:min(len(e.Claims), maxEvidence)]
}

func (pvcRule) objectChanges(r *recovery) []string {
	var changes []string
	for _, name := range r.before.Claims {
		if isBound(r.View.Claim(r.pod.Namespace, name)) {
			changes = append(changes, "claim "+name+" was bound")
		}
	}
	return changes
}

func isBound(claim *cluster.Claim) bool { return claim != nil && claim.Bound }
