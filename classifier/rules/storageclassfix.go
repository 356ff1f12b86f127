package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// defaultClassForWaitingClaims is when a claim without a class began to get one that is made the default later.
const defaultClassForWaitingClaims cluster.Version = 26

// changeClass is for a claim with no class, with one that does not exist, or that opts out of all. A class that only
// volumes have is left alone, as the claim's data may be on one of them.
func changeClass(in *Input, claim *cluster.Claim) []remedy.Change {
	class := likelyClass(in, claim)
	claims := stuckClaims(in, func(other *cluster.Claim) bool { return ptr.Equal(other.Class, claim.Class) })
	if class == nil || !slices.Contains(claims, claim) || claim.Class != nil && hasVolumesOf(in, *claim.Class) || claim.ClassInAnnotation || isEphemeral(in, claim) ||
		in.View.Coverage[cluster.KindStorageClass] != cluster.Complete {
		return nil
	}
	var changed []cluster.Object
	var steps remedy.Steps
	for _, each := range claims {
		copied := *each
		copied.Class, changed, steps = &class.Name, append(changed, &copied), steps.Then(setClassSteps(each, class))
	}
	if class.WaitsForPod {
		steps = steps.Then(wake(claims))
	}
	c := storageChange("give "+claimNames(claims)+" the storage class "+class.Name, "storageClassName", class.Name)
	c.OwnObject, c.Steps, c.Simulate = true, steps, putting(changed...)
	c.Warning = "A claim's class can be set only once, so there is no undo."
	if claim.Class != nil {
		c.Title = "recreate " + claimNames(claims) + " with the storage class " + class.Name
		c.Warning = "This deletes and creates " + words.Pick(len(claims), "the claim", "each claim") + ", but only while it is unbound and so holds no data. There is no undo."
	}
	qualifyProvisioning(in, &c, class, claim)
	if limitsClass(in, class) {
		c.Doubt = words.Sentences(c.Doubt, "A quota limits the class "+class.Name+", and may refuse the claim.")
	}
	changes := markDefault(in, c, claim, class)
	if isFromTemplate(in, claim) {
		// An operator would put its StatefulSet back as it was.
		if in.Workload.Controller.Parent.Kind != "" {
			return changes
		}
		c = replaceSet(in, c, claim, class)
	}
	if asked := ptr.Deref(claim.Class, ""); asked != "" && !words.IsTypo(asked, class.Name) {
		c.Workaround, c.Needed = true, false
		c.Warning = words.Sentences("The volume then lacks whatever "+asked+" was chosen for, such as speed or encryption.", c.Warning)
	}
	return append(changes, c)
}

// likelyClass gives the class that was meant, else the default, else the one that most claims have. It is nil if nothing
// tells several apart.
func likelyClass(in *Input, claim *cluster.Claim) *cluster.StorageClass {
	classes := cluster.List[*cluster.StorageClass](in.View, cluster.KindStorageClass, "")
	meant, _ := words.Meant(ptr.Deref(claim.Class, ""), objectNames(in.View, cluster.KindStorageClass, ""))
	meant = cmp.Or(meant, ptr.Deref(fit.DefaultClass(in.View), ""))
	if at := slices.IndexFunc(classes, func(class *cluster.StorageClass) bool { return class.Name == meant }); at >= 0 {
		return classes[at]
	}
	classes = slices.DeleteFunc(classes, func(class *cluster.StorageClass) bool { _, absent := absentDriver(in, class); return absent })
	used := map[string]int{}
	for object := range in.View.All(cluster.KindClaim) {
		if other := object.(*cluster.Claim); in.Budget.Spend(1) && other.Bound {
			used[ptr.Deref(other.Class, "")]++
		}
	}
	slices.SortStableFunc(classes, func(a, b *cluster.StorageClass) int { return cmp.Compare(used[b.Name], used[a.Name]) })
	if len(classes) == 0 || len(classes) > 1 && used[classes[0].Name] == used[classes[1].Name] {
		return nil
	}
	return classes[0]
}

func setClassSteps(claim *cluster.Claim, class *cluster.StorageClass) remedy.Steps {
	if claim.Class == nil {
		return remedy.OneWayPatchSteps(claim.Key(), remedy.Nest(remedy.Encode(class.Name), "spec", "storageClassName"))
	}
	// The claim may have been bound by the time that somebody pastes this.
	return remedy.ReplaceSteps(claim.Key(),
		remedy.Operation{Op: "test", Path: "/status/phase", Value: remedy.Encode(corev1.ClaimPending)},
		remedy.Operation{Op: "replace", Path: "/spec/storageClassName", Value: remedy.Encode(class.Name)})
}

// isEphemeral is for a claim that lives and dies with its pod.
func isEphemeral(in *Input, claim *cluster.Claim) bool {
	return slices.ContainsFunc(in.Workload.StuckSpec().Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil && strings.HasSuffix(claim.Name, "-"+v.Name) })
}

func limitsClass(in *Input, class *cluster.StorageClass) bool {
	for _, quota := range cluster.List[*cluster.Quota](in.View, cluster.KindQuota, in.Key.Namespace) {
		for name := range quota.Hard {
			if strings.HasPrefix(string(name), class.Name+".storageclass.") {
				return true
			}
		}
	}
	return false
}

// markDefault still sets the class of the stuck claims, which the controller would do only later, and wake no pod for.
func markDefault(in *Input, inPlace remedy.Change, claim *cluster.Claim, class *cluster.StorageClass) []remedy.Change {
	if claim.Class != nil || fit.DefaultClass(in.View) != nil {
		return nil
	}
	c, marked := inPlace, *class
	c.Kind, c.OwnObject, c.Disruption, c.Title = remedy.SetDefaultClass, false, remedy.Sweeping, "make "+class.Name+" the default storage class"
	c.Warning = "Every new claim without a class then gets it. A claim that has got it keeps it after the undo."
	if in.View.AtLeast(defaultClassForWaitingClaims) {
		c.Warning = "Every claim without a class then gets it, in all namespaces, and keeps it after the undo."
	}
	mark := remedy.MergePatchSteps(class.Key(), []byte("{}"), []byte(`{"storageclass.kubernetes.io/is-default-class":"true"}`), "metadata", "annotations")
	marked.Default, c.Steps = true, mark.Then(inPlace.Steps)
	c.Simulate = func(change *simulate.Change) {
		inPlace.Simulate(change)
		change.Put = append(change.Put, &marked)
	}
	return []remedy.Change{c}
}

// isFromTemplate reports whether a StatefulSet made the claim as it is.
func isFromTemplate(in *Input, claim *cluster.Claim) bool {
	set := in.Workload.Controller
	return set != nil && slices.ContainsFunc(set.ClaimTemplates, func(template *cluster.Claim) bool {
		return strings.HasPrefix(claim.Name, template.Name+"-"+set.Name+"-") && ptr.Equal(template.Class, claim.Class)
	})
}

// replaceSet mends a StatefulSet's claim templates before its claims, or each new replica would be stuck as well.
func replaceSet(in *Input, c remedy.Change, claim *cluster.Claim, class *cluster.StorageClass) remedy.Change {
	set := in.Workload.Controller
	templates := slices.Clone(set.ClaimTemplates)
	var patch []remedy.Operation
	for i, template := range templates {
		if ptr.Equal(template.Class, claim.Class) {
			templates[i] = new(*template)
			templates[i].Class = &class.Name
			patch = append(patch, remedy.Operation{Op: "add", Path: fmt.Sprintf("/spec/volumeClaimTemplates/%d/spec/storageClassName", i), Value: remedy.Encode(class.Name)})
		}
	}
	ofClaims := c.Simulate
	c.Title = "set storageClassName: " + class.Name + " in the volumeClaimTemplates, and in the unbound claims"
	c.Warning = "This deletes and creates the StatefulSet, whose pods keep running, and touches no bound claim. " +
		"There is no undo, but the old one is saved in " + remedy.BackupOf(set.Key()) + "."
	c.Detail = words.Sentences("The templates cannot be changed in place, and a deleted claim would only come back as it was.", c.Detail)
	c.Steps = remedy.ReplaceSteps(set.Key(), patch...).Then(c.Steps)
	c.Simulate = func(change *simulate.Change) {
		ofClaims(change)
		change.ClaimTemplates = templates
	}
	return c
}
