package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
)

// Provisioning finds a claim for which the scheduler has chosen a node, and now waits for a volume. The scheduler
// reports nothing on the pod meanwhile, for up to ten minutes.
func Provisioning(in *Input) (Finding, bool) {
	for _, name := range in.Workload.Sample.Claims {
		if claim := in.View.Claim(in.Key.Namespace, name); claim != nil && !claim.Bound && fit.Provisions(classOf(in, claim)) &&
			(claim.SelectedNode != "" || in.View.LatestEvent(claim.Key(), claim.UID, cluster.ReasonProvisioningFailed) != nil) {
			return unprovisioned(in, claim), true
		}
	}
	return Finding{}, false
}

func unprovisioned(in *Input, claim *cluster.Claim) Finding {
	class := classOf(in, claim)
	found := Finding{Cause: event.CausePVC, Key: "provisioner/" + class.Provisioner,
		Obstacle: "the provisioner " + class.Provisioner}
	waits := "the claim " + claim.Name + " waits for a volume of the class " + class.Name + ", and its provisioner " +
		class.Provisioner
	failure := in.View.LatestEvent(claim.Key(), claim.UID, cluster.ReasonProvisioningFailed)
	if driver, absent := absentDriver(in, class); absent && failure == nil {
		found.Detail = "the claim " + claim.Name + " has the class " + class.Name + ", which needs the CSI driver " + driver + ", and no node has that"
		found.Advice = advice("install-driver", event.ActionRepair, event.RoleAdmin, "Install the CSI driver "+driver, "", remedy.Kubectl("", "get", "csidrivers,csinodes"))
		return found
	}
	if failure == nil {
		found.Detail = waits + " has not answered"
		found.Advice = advice("check-provisioner", event.ActionRepair, event.RoleAdmin, "Check that "+class.Provisioner+" is installed and running",
			"A provisioner that works reports on the claim within seconds.",
			remedy.Kubectl("", "get", "csidrivers"), describeClaim(claim))
		return found
	}
	found.Detail = waits + " fails: " + failure.Message
	if len(failure.Message) > maxQuote {
		found.Summary = waits + " fails"
	}
	found.Advice = advice("repair-provisioner", event.ActionRepair, event.RoleAdmin, "Mend what the provisioner reports", failure.Message,
		describeClaim(claim))
	return found
}

// migrated has the CSI driver that serves each in-tree provisioner, and the version from which nothing else does by default.
var migrated = map[string]struct {
	driver string
	since  cluster.Version
}{
	"kubernetes.io/cinder":          {"cinder.csi.openstack.org", 21},
	"kubernetes.io/aws-ebs":         {"ebs.csi.aws.com", 23},
	"kubernetes.io/azure-disk":      {"disk.csi.azure.com", 23},
	"kubernetes.io/gce-pd":          {"pd.csi.storage.gke.io", 23},
	"kubernetes.io/azure-file":      {"file.csi.azure.com", 24},
	"kubernetes.io/vsphere-volume":  {"csi.vsphere.vmware.com", 25},
	"kubernetes.io/portworx-volume": {"pxd.portworx.com", 31},
}

// absentDriver gives the CSI driver that a class needs, and whether no node has it. Some provisioners are no CSI drivers,
// and appear on no node although they work.
func absentDriver(in *Input, class *cluster.StorageClass) (driver string, absent bool) {
	driver = class.Provisioner
	if to, inTree := migrated[driver]; inTree && in.View.AtLeast(to.since) {
		driver = to.driver
	}
	isCSI := driver != class.Provisioner || slices.Contains(strings.Split(driver, "."), "csi")
	if !isCSI || in.View.Coverage[cluster.KindCSINode] != cluster.Complete || len(in.View.Nodes()) == 0 {
		return driver, false
	}
	for object := range in.View.All(cluster.KindCSINode) {
		if slices.Contains(object.(*cluster.CSINode).Drivers, driver) {
			return driver, false
		}
	}
	return driver, true
}

// driverNotes says which of the classes could make no volume.
func driverNotes(in *Input, classes []*cluster.StorageClass) (notes []string) {
	for _, class := range classes[:min(len(classes), MaxRows)] {
		if driver, absent := absentDriver(in, class); absent && len(notes) < 3 {
			notes = append(notes, "The class "+class.Name+" would not help: it needs the CSI driver "+driver+", which no node has.")
		}
	}
	return notes
}

// lacksCapacity is for nodes for which the driver reports too little room.
func lacksCapacity(in *Input, f NodeFailure) Finding {
	class, nodes := classOf(in, f.Claim), f.Nodes
	if f.IsCause {
		nodes, _ = f.closest()
	}
	size := func(bytes int64) string { return cluster.Amount{Name: corev1.ResourceStorage, Value: bytes}.String() }
	reports := "no capacity at all"
	if largest := f.Report.Evaluator.Snapshot().LargestVolume(class, nodes); largest != fit.NoCapacity {
		reports = "a capacity of at most " + size(largest)
	}
	return Finding{
		Key: "capacity/" + class.Name, Obstacle: "a shortage of storage of the class " + class.Name,
		Detail: fmt.Sprintf("the claim %s needs %s of the class %s, whose driver reports %s for %s", f.Claim.Name, size(f.Claim.Size), class.Name, reports, in.Pools.Describe(nodes)),
		Advice: advice("add-storage", event.ActionChangeStorage, event.RoleAdmin, "Free or add storage for the class "+class.Name,
			"If there is room, "+class.Provisioner+" reports it wrongly: read its log. The claim can be made smaller only by creating it again.",
			remedy.Kubectl("", "get", "csistoragecapacities", "-A", "-o", "custom-columns=CLASS:.storageClassName,CAPACITY:.capacity,NODES:.nodeTopology.matchLabels")),
	}
}
