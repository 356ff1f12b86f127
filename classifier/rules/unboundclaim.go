package rules

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

func classOf(in *Input, claim *cluster.Claim) *cluster.StorageClass {
	return cluster.Find[*cluster.StorageClass](in.View,
		cluster.Key{Kind: cluster.KindStorageClass, Name: ptr.Deref(claim.Class, "")})
}

// unbound says why a claim that should be bound at once is not.
func unbound(in *Input, claim *cluster.Claim) Finding {
	found, class := aboutClaim(claim), classOf(in, claim)
	its := "the claim " + claim.Name
	classes := cluster.List[*cluster.StorageClass](in.View, cluster.KindStorageClass, "")
	switch name := ptr.Deref(claim.Class, ""); {
	case claim.Volume != "":
		found.Detail = its + " asks for the volume " + claim.Volume + ", which " + whyNotThatVolume(in, claim)
		found.Advice = advice("free-named-volume", event.ActionChangeStorage, event.RoleAdmin,
			"Make the volume "+claim.Volume+" available to the claim", "", describeClaim(claim))
	case claim.Class != nil && name == "" && !hasVolumesOf(in, ""):
		found.Detail = its + ` has storageClassName: "", which opts out of ` + defaultInWords(in) + ", and " + holderOf(in, cluster.KindVolume) + " has no volume without a class"
		found.Advice = recreateAdvice(in, claim)
	case name != "" && class == nil && in.View.Coverage[cluster.KindStorageClass] != cluster.Complete:
		found.Detail = its + " is not bound, and its storage class " + name + " is not in the dump"
		found.Advice = advice("read-claim-events", event.ActionInvestigate, event.RoleTeam, "Read the claim's events", "", describeClaim(claim))
	case name != "" && class == nil:
		found.Key, found.Obstacle = "class/"+name, "the missing storage class "+name
		found.Detail = its + " names the storage class " + name + ", which does not exist" +
			alternatives(in.View, cluster.KindStorageClass, name)
		found.Notes = volumeNotes(in, claim)
		found.Advice = slices.Concat(
			recreateAdvice(in, claim),
			advice("create-class", event.ActionChangeStorage, event.RoleAdmin, "Create the storage class "+name, ""))
	case claim.Class == nil && !slices.ContainsFunc(classes, func(c *cluster.StorageClass) bool { return c.Default }):
		found.Key, found.Obstacle = "no-default-class", "the lack of a default storage class"
		found.Detail = its + " names no storage class, and " + holderOf(in, cluster.KindStorageClass) + " has no default one" +
			alternatives(in.View, cluster.KindStorageClass, "")
		found.Notes = slices.Concat(volumeNotes(in, claim), driverNotes(in, classes))
		found.Advice = slices.Concat(
			advice("name-a-class", event.ActionChangeStorage, event.RoleTeam, "Set a storageClassName on the claim",
				"An unbound claim without one takes it in place.", remedy.Kubectl("", "get", "storageclass")),
			advice("set-default-class", event.ActionChangeStorage, event.RoleAdmin, "Make a storage class the default",
				"Annotate it with storageclass.kubernetes.io/is-default-class=true. From Kubernetes 1.26, waiting claims then get it."))
	case fit.Provisions(class):
		return unprovisioned(in, claim)
	default:
		return unbindable(in, claim)
	}
	if isFromTemplate(in, claim) && claim.Volume == "" {
		found.Asides = append(found.Asides, "it comes from the StatefulSet's volumeClaimTemplates")
	}
	return found
}

func whyNotThatVolume(in *Input, claim *cluster.Claim) string {
	switch volume := cluster.Find[*cluster.Volume](in.View, cluster.Key{Kind: cluster.KindVolume, Name: claim.Volume}); {
	case volume == nil && in.View.Coverage[cluster.KindVolume] == cluster.Complete:
		return "does not exist"
	case volume == nil:
		return "it is not bound to"
	case volume.Class != ptr.Deref(claim.Class, ""):
		return "has another storage class"
	case volume.Phase == corev1.VolumeReleased:
		return "is Released: its claimRef still names " + lastClaim(in, volume, claim)
	default:
		return cmp.Or(fit.Mismatch(volume, claim), "it is not bound to yet")
	}
}

// unbindable is for a claim that no existing volume serves, and no provisioner will.
func unbindable(in *Input, claim *cluster.Claim) Finding {
	found, class := aboutClaim(claim), classOf(in, claim)
	its := "the claim " + claim.Name
	switch {
	case claim.SelectedNode != "":
		found.Detail = its + " is being provisioned for the node " + claim.SelectedNode + ", and so can go nowhere else"
		if in.View.Node(claim.SelectedNode) == nil {
			found.Detail = its + " was to be provisioned for the node " + claim.SelectedNode + ", which is gone"
		}
		found.Advice = advice("drop-selected-node", event.ActionChangeStorage, event.RoleTeam, "If that node is gone, let the scheduler choose again", "",
			remedy.Kubectl(claim.Namespace, "annotate", "pvc", claim.Name, "volume.kubernetes.io/selected-node-"))
	case fit.Provisions(class):
		var places []string
		for _, term := range class.Topologies {
			for _, e := range term.MatchLabelExpressions {
				places = append(places, e.Key+" in ("+strings.Join(e.Values, ", ")+")")
			}
		}
		found.Key, found.Obstacle = "class/"+class.Name, "the allowedTopologies of the storage class "+class.Name
		found.Detail = its + " has the storage class " + class.Name + ", which makes volumes only for nodes with " +
			words.And(places)
		found.Advice = advice("add-node-in-topology", event.ActionAddCapacity, event.RoleAdmin,
			"Add a node there, or recreate the claim with another storage class", "")
	default:
		wants := cluster.Amount{Name: corev1.ResourceStorage, Value: claim.Size}.String()
		for _, mode := range claim.Modes {
			wants += ", " + string(mode)
		}
		if class != nil {
			wants += ", class " + class.Name
		}
		found.Detail = "no free volume serves " + its + " (" + wants + "), and no provisioner makes one"
		found.Notes = volumeNotes(in, claim)
		found.Advice = advice("create-volume", event.ActionChangeStorage, event.RoleAdmin,
			"Create a volume for the claim ("+wants+") on a node that the pod can use", "",
			remedy.Kubectl("", "get", "pv"))
	}
	return found
}

// volumeNotes says why the unbound volumes of the claim's class do not serve it.
func volumeNotes(in *Input, claim *cluster.Claim) []string {
	var notes []string
	for _, volume := range cluster.List[*cluster.Volume](in.View, cluster.KindVolume, "") {
		if volume.Class != ptr.Deref(claim.Class, "") || volume.Phase == corev1.VolumeBound || len(notes) == 3 {
			continue
		}
		if why := fit.Mismatch(volume, claim); why != "" {
			notes = append(notes, "The volume "+volume.Name+" "+why+".")
		} else if place := fit.Location(volume); place != "" {
			notes = append(notes, "The volume "+volume.Name+" would serve, but only on nodes with "+place+".")
		}
	}
	return notes
}

// holderOf is the subject of a sentence that says that some object of a kind is not there.
func holderOf(in *Input, kind string) string {
	if in.View.Coverage[kind] == cluster.Complete {
		return "the cluster"
	}
	return "the dump"
}

// hasVolumesOf is true if that is not known.
func hasVolumesOf(in *Input, class string) bool {
	for object := range in.View.All(cluster.KindVolume) {
		if object.(*cluster.Volume).Class == class {
			return true
		}
	}
	return in.View.Coverage[cluster.KindVolume] == cluster.Missing
}

func defaultInWords(in *Input) string {
	if name := fit.DefaultClass(in.View); name != nil {
		return "the default class " + *name
	}
	return "every storage class"
}

// lastClaim names the claim whose data a Released volume has.
func lastClaim(in *Input, volume *cluster.Volume, claim *cluster.Claim) string {
	switch last := volume.Claim; {
	case last == claim.Key():
		return "an earlier claim called " + last.Name
	case last.Namespace == claim.Namespace || in.ShowOtherNamespaces:
		return "the claim " + last.Namespace + "/" + last.Name
	default:
		return "a claim in the namespace " + last.Namespace
	}
}

// recreateAdvice is for a claim whose class is wrong, where no other is evidently right.
func recreateAdvice(in *Input, claim *cluster.Claim) []event.Fix {
	title, how := "Recreate the claim with a storage class that exists",
		"A claim's class cannot be changed, so delete the claim and create it again. It is unbound, so it holds no data."
	if isFromTemplate(in, claim) {
		title, how = "Correct the class in the StatefulSet's volumeClaimTemplates",
			"They cannot be changed, and a deleted claim only comes back. Delete the StatefulSet with --cascade=orphan, which keeps its pods, "+
				"then its unbound claims and its Pending pods, and create it again."
	}
	return advice("use-existing-class", event.ActionChangeStorage, event.RoleTeam, title, how, remedy.Kubectl("", "get", "storageclass"))
}
