package rules

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// maxClaims is the most claims that one fix changes.
const maxClaims = 10

// workloadChanges never deletes a bound claim or a volume.
func (pvcRule) workloadChanges(in *Input, a remedy.Attempt) []remedy.Change {
	if a.Report == nil || a.Plan.Has(remedy.ChangeStorage) || a.Plan.Has(remedy.SetDefaultClass) || in.Workload.Planned {
		return nil
	}
	lead := a.Report.Lead()
	if lead == nil || lead.Reason != schedmsg.ReasonUnboundImmediateClaim && lead.Reason != schedmsg.ReasonNoVolumeToBind {
		return nil
	}
	// A claim that only the simulation has made is in no view.
	claim := in.View.Claim(lead.Claim.Namespace, lead.Claim.Name)
	if claim == nil || claim.Bound {
		return nil
	}
	class := classOf(in, claim)
	switch {
	case claim.Volume != "" || class != nil && !fit.Provisions(class):
		return reuseReleased(in, claim)
	case class == nil:
		return slices.Concat(reuseReleased(in, claim), changeClass(in, claim))
	case claim.SelectedNode != "":
		return dropSelectedNode(in, claim, class)
	case lead.Reason == schedmsg.ReasonNoVolumeToBind && len(a.Home.Groups)+len(a.Home.Pools.Own) == 0:
		return widenTopologies(in, a, claim, class)
	default:
		return nil
	}
}

func storageChange(title string, subjects ...string) remedy.Change {
	return remedy.Change{
		Kind: remedy.ChangeStorage, Actions: []event.Action{event.ActionChangeStorage}, Subjects: subjects,
		Disruption: remedy.Modest, Needed: true, Title: title,
	}
}

func putting(objects ...cluster.Object) func(*simulate.Change) {
	return func(change *simulate.Change) { change.Put = append(change.Put, objects...) }
}

// stuckClaims gives the unbound claims of the stuck pods that are like one of them. It is nil if there are too many.
func stuckClaims(in *Input, like func(*cluster.Claim) bool) (claims []*cluster.Claim) {
	for _, pod := range in.Workload.Unscheduled() {
		for _, name := range pod.Claims {
			claim := in.View.Claim(pod.Namespace, name)
			if !in.Budget.Spend(maxClaims) || claim == nil || claim.Bound || claim.Deleting || claim.Volume != "" || !like(claim) || slices.Contains(claims, claim) {
				continue
			}
			if claims = append(claims, claim); len(claims) > maxClaims {
				return nil
			}
		}
	}
	return claims
}

func claimNames(claims []*cluster.Claim) string {
	var names []string
	for _, claim := range claims {
		names = append(names, claim.Name)
	}
	return words.Pick(len(names), "the claim ", "the claims ") + words.Some(names, len(names), 2)
}

// wake has the scheduler try the claims' pods again. It retries at once when a claim changes, but may then still read the old
// one from another cache, and nothing else follows while a claim waits for its pod.
func wake(claims []*cluster.Claim) (steps remedy.Steps) {
	for _, claim := range claims {
		steps = steps.Then(remedy.TouchSteps(claim.Key()))
	}
	return steps
}

// qualifyProvisioning says what the simulation takes on trust of a class's provisioner.
func qualifyProvisioning(in *Input, c *remedy.Change, class *cluster.StorageClass, claim *cluster.Claim) {
	if !fit.Provisions(class) {
		return
	}
	c.Detail = words.Sentences(c.Detail, "The provisioner "+class.Provisioner+" must still deliver the volume.")
	served := claim.Selector == nil && !claim.Block && slices.Equal(claim.Modes, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce})
	// No CSI driver's name has a slash, and of any other provisioner the API shows only the volumes that it has made.
	driver, absent := absentDriver(in, class)
	known := !strings.Contains(driver, "/")
	for object := range in.View.All(cluster.KindVolume) {
		volume := object.(*cluster.Volume)
		known = known || volume.Class == class.Name
		served = served || claim.Selector == nil && volume.Class == class.Name && volume.Block == claim.Block && sets.New(volume.Modes...).HasAll(claim.Modes...)
	}
	switch {
	case absent:
		c.Doubt = "No node has the CSI driver " + driver + ", which the class needs."
	case !known:
		c.Doubt = "The class " + class.Name + " has no volume yet, so nothing shows that its provisioner runs."
	case !served:
		c.Doubt = "No volume shows that the class " + class.Name + " can serve the claim's access modes, volume mode and selector."
	}
}

// reuseReleased keeps a Released volume for the claim. Unless the claim names it or had it before, the data is somebody else's.
func reuseReleased(in *Input, claim *cluster.Claim) []remedy.Change {
	var found []*cluster.Volume
	for _, volume := range cluster.List[*cluster.Volume](in.View, cluster.KindVolume, "") {
		kept := *volume
		kept.Phase, kept.Claim, kept.ClaimUID = corev1.VolumeAvailable, claim.Key(), 0
		mayHave := volume.Name == claim.Volume || claim.Volume == "" && volume.Claim.Namespace == claim.Namespace
		if mayHave && volume.Phase == corev1.VolumeReleased && !volume.Erased && volume.Class == ptr.Deref(claim.Class, "") &&
			fit.Mismatch(&kept, claim) == "" {
			found = append(found, volume)
		}
	}
	if own := slices.DeleteFunc(slices.Clone(found), func(v *cluster.Volume) bool { return v.Claim != claim.Key() }); len(own) > 0 {
		found = own
	}
	if found == nil {
		return nil
	}
	chosen := found[0]
	c := storageChange("point the claimRef of the Released volume "+chosen.Name+" at the claim "+claim.Name, "claimRef", chosen.Name)
	c.Warning = "The pod then gets the data of " + lastClaim(in, chosen, claim) + ". Binding it cannot be undone."
	if chosen.Claim != claim.Key() && (claim.Volume == "" || chosen.Claim.Namespace != claim.Namespace) {
		c.Workaround, c.Needed, c.Disruption = true, false, remedy.Heavy
	}
	if len(found) > 1 {
		var names []string
		for _, volume := range found {
			names = append(names, volume.Name)
		}
		c.Doubt = "First find out which of " + words.Some(names, len(names), 4) + " has the right data: each would do."
	}
	// Another claim may have the volume by the time that somebody pastes this.
	c.Steps = remedy.GuardedPatchSteps(chosen.Key(),
		remedy.Operation{Op: "test", Path: "/status/phase", Value: remedy.Encode(corev1.VolumeReleased)},
		remedy.Operation{Op: "replace", Path: "/spec/claimRef", Value: remedy.Encode(corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name})})
	volume, bound := *chosen, *claim
	volume.Phase, volume.Claim, volume.ClaimUID, bound.Bound, bound.Volume = corev1.VolumeBound, claim.Key(), claim.UID, true, chosen.Name
	c.Simulate, c.PerNodeVolumes = putting(&volume, &bound), claim.Volume == "" && fit.WaitsForPod(in.View, claim)
	return []remedy.Change{c}
}

func dropSelectedNode(in *Input, claim *cluster.Claim, class *cluster.StorageClass) []remedy.Change {
	claims := stuckClaims(in, func(other *cluster.Claim) bool {
		return other.SelectedNode != "" && in.View.Node(other.SelectedNode) == nil
	})
	if !slices.Contains(claims, claim) {
		return nil
	}
	c := storageChange("let the scheduler choose a node again for "+claimNames(claims), "selected-node")
	c.OwnObject, c.PerNodeVolumes, c.Warning = true, true, "There is no undo, as the scheduler then writes its new choice."
	var changed []cluster.Object
	for _, each := range claims {
		free := *each
		free.SelectedNode, changed = "", append(changed, &free)
		c.Steps = c.Steps.Then(remedy.OneWayPatchSteps(each.Key(), remedy.Nest([]byte("null"), "metadata", "annotations", "volume.kubernetes.io/selected-node")))
	}
	c.Steps, c.Simulate = c.Steps.Then(wake(claims)), putting(changed...)
	qualifyProvisioning(in, &c, class, claim)
	return []remedy.Change{c}
}

// widenTopologies adds the place of the closest node that the pod would be at home on.
func widenTopologies(in *Input, a remedy.Attempt, claim *cluster.Claim, class *cluster.StorageClass) []remedy.Change {
	lead := a.Report.Lead()
	at := slices.IndexFunc(a.Report.Groups, func(group *fit.Group) bool {
		return a.Home.Welcomes(group) && !slices.ContainsFunc(group.Failures, func(f *fit.Failure) bool { return f.Ineligible && f.Reason != lead.Reason })
	})
	if at < 0 || len(class.Topologies) == 0 {
		return nil
	}
	var term corev1.TopologySelectorTerm
	var place []string
	for _, e := range class.Topologies[0].MatchLabelExpressions {
		value, labelled := a.Report.Groups[at].Nodes[0].Labels[e.Key]
		if !labelled {
			return nil
		}
		term.MatchLabelExpressions = append(term.MatchLabelExpressions, corev1.TopologySelectorLabelRequirement{Key: e.Key, Values: []string{value}})
		place = append(place, e.Key+"="+value)
	}
	c := storageChange("add "+words.And(place)+" to the allowedTopologies of the class "+class.Name, "allowedTopologies", class.Name)
	c.Disruption, c.Warning = remedy.Notable, "Every new claim of the class may then get its volume there: check that the storage reaches that far."
	last := "/allowedTopologies/" + strconv.Itoa(len(class.Topologies))
	c.Steps = remedy.JSONPatchSteps(class.Key(), []remedy.Operation{{Op: "add", Path: "/allowedTopologies/-", Value: remedy.Encode(term)}},
		[]remedy.Operation{{Op: "test", Path: last, Value: remedy.Encode(term)}, {Op: "remove", Path: last}})
	widened := *class
	widened.Topologies = append(slices.Clone(class.Topologies), term)
	c.Simulate, c.PerNodeVolumes = putting(&widened), true
	qualifyProvisioning(in, &c, class, claim)
	return []remedy.Change{c}
}
