package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// deviceRule is for the devices that a pod claims through DRA.
type deviceRule struct{}

var _ interface {
	nodeRule
	workloadFixer
	specRule
	releaseRule
} = deviceRule{}

func (deviceRule) cause() event.Cause { return event.CauseDevice }

func (deviceRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonDevice: {
			meaning:  "A device that the pod claims cannot be allocated.",
			next:     "check the pod's ResourceClaims, their device classes, and that the driver publishes ResourceSlices",
			how:      "See `kubectl get resourceclaims,deviceclasses,resourceslices`.",
			modelled: true,
			needs:    []string{cluster.KindDeviceClass, cluster.KindResourceSlice},
		},
		schedmsg.ReasonDeviceAllocating: {
			meaning: "A device for the pod is still being allocated.",
			next:    "read the ResourceClaim's status and the device driver's log",
			how:     "See `kubectl describe resourceclaim`.",
		},
	}
}

// nameOfClaim gives a noun phrase for what the pod names.
func nameOfClaim(claim *fit.DeviceClaim) string {
	if claim.Extended != "" {
		return "the request for " + string(claim.Extended)
	}
	return "the " + claim.Source.Kind + " " + claim.Source.Name
}

func (deviceRule) describe(in *Input, f NodeFailure) Finding {
	why, source := f.Device, f.Device.Claim.Source
	its := nameOfClaim(why.Claim)
	found := Finding{
		Key: "claim/" + source.Namespace + "/" + source.Name, Obstacle: "the " + source.Kind + " " + strings.TrimPrefix(source.Namespace+"/"+source.Name, "/"),
		Advice: advice("change-device-claim", event.ActionCorrect, event.RoleTeam, "Ask for what the devices have",
			"Neither a claim nor a template can be changed: make one under a new name, and point the pods at it.", remedy.Kubectl("", "get", "resourceslices", "-o", "yaml")),
	}
	switch why.Fault {
	case fit.SourceMissing:
		found.Detail = its + " does not exist in the namespace " + source.Namespace
		found.Notes = []string{"The scheduler does not look at a pod until its claims exist, and says nothing meanwhile."}
		found.Advice = advice("create-device-claim", event.ActionCorrect, event.RoleTeam, "Create "+its+", or correct its name in the pod", "",
			remedy.Kubectl(source.Namespace, "get", "resourceclaims,resourceclaimtemplates"))
		if meant, typo := words.Meant(source.Name, objectNames(in.View, source.Kind, source.Namespace)); typo {
			found.suggest(meant + " was meant")
		}
	case fit.ClaimDeleting:
		found.Detail = its + " has a claim that is being deleted"
		found.Advice = advice("recreate-device-claim", event.ActionWait, event.RoleTeam, "Let the deletion finish, then create the claim or the pod again", "")
	case fit.ClassMissing:
		found.Key, found.Obstacle = "class/"+why.Class, "the missing device class "+why.Class
		found.Detail = its + " names the device class " + why.Class + ", which does not exist" + alternatives(in.View, cluster.KindDeviceClass, why.Class)
		found.Advice = advice("install-device-class", event.ActionRepair, event.RoleAdmin, "Install the driver that brings the class "+why.Class+", or have the claim name another", "",
			remedy.Kubectl("", "get", "deviceclasses"))
	case fit.AllocatedElsewhere:
		found.Detail = its + " is in use, with devices that " + in.Pools.Describe(f.Nodes) + " cannot reach"
		found.Advice = advice("claim-for-each-pod", event.ActionCorrect, event.RoleTeam, "Give each pod a claim of its own, from a template",
			"Pods that share a claim must run where its devices are.", remedy.Kubectl(source.Namespace, "describe", "resourceclaim", source.Name))
	case fit.AllocatorError:
		found.Detail = "the allocator refuses " + its + ": " + why.Error
	default:
		describeDevices(in, f, &found)
	}
	return found
}

// describeDevices is for the faults that the scheduler has one wording for.
func describeDevices(in *Input, f NodeFailure, found *Finding) {
	why, nodes := f.Device, f.Nodes
	if f.IsCause {
		nodes = otherwiseEligible(f.Report, f.Failure)
	}
	if len(nodes) == 0 {
		nodes = f.Nodes
	}
	its, these := nameOfClaim(why.Claim), in.Pools.Describe(nodes)
	asks := its + " asks for " + words.Count(int(why.Wanted), "device") + " of the class " + why.Class
	if why.Wanted == 0 {
		asks = its + " asks for all devices of the class " + why.Class
	}
	values := func() fit.DeviceValues { return f.Report.Evaluator.Snapshot().DeviceValues(why.Class, nodes) }
	shortage := func(title string) {
		found.Key, found.Obstacle = "class/"+why.Class, "a shortage of devices of the class "+why.Class
		found.Advice = advice("add-devices", event.ActionAddCapacity, event.RoleAdmin, title, "")
	}
	switch why.Fault {
	case fit.NoDevices:
		found.Detail = asks + ", and no ResourceSlice has one for " + these
		shortage("Add a node with devices of the class " + why.Class)
		found.Advice = slices.Concat(advice("check-device-driver", event.ActionRepair, event.RoleAdmin, "Check that the driver of "+why.Class+" runs on a node with such a device",
			"A driver that runs publishes a ResourceSlice.", remedy.Kubectl("", "get", "resourceslices")), found.Advice)
	case fit.NoneSelected, fit.SelectorError:
		headline, rest := "no device on "+these+" passes the selector of "+its, "it asks for "+oneLine(why.Selector)
		if why.Fault == fit.SelectorError {
			headline, rest = "the selector of "+its+" fails on the devices of "+these, rest+", which gives: "+oneLine(why.Error)
		}
		rest += ", and they have " + valuesRead(why.Selector, values())
		found.Detail, found.Brief, found.Mistaken = headline+": "+rest, Brief{Headline: headline, Rest: rest}, true
	case fit.TooFewDevices:
		found.Detail = fmt.Sprintf("%s, and too few on %s qualify (at most %d of that class on one node)", asks, these, values().Most)
		shortage("Add a node with " + words.Count(int(why.Wanted), "such device") + ", or ask for fewer")
	case fit.DevicesTainted:
		found.Detail = asks + ", and those on " + these + " have the taint " + why.Taint.String()
		found.Key, found.Obstacle = "taint/"+why.Taint.Key, "the device taint "+why.Taint.Key
		found.Advice = advice("read-device-taint", event.ActionInvestigate, event.RoleAdmin, "Find out why the devices have the taint "+why.Taint.Key,
			"A driver taints a device that is unhealthy or under maintenance. A toleration goes into the claim's request, not into the pod.",
			remedy.Kubectl("", "get", "resourceslices", "-o", "yaml"))
	case fit.DevicesTaken:
		found.Detail = asks + ", and too many of those on " + these + " are in use"
		if f.BlockingPod != nil {
			found.Asides = []string{"one is held by " + in.podName(f.BlockingPod)}
		}
		shortage("Add a node with such devices, or stop a pod that holds one")
		found.Notes = []string{"The scheduler preempts no pod for its devices, so a higher priority does not help."}
	case fit.NoneMatch, fit.NoneDistinct:
		relation := "share one "
		if why.Fault == fit.NoneDistinct {
			relation = "differ in "
		}
		headline := its + " needs devices that " + relation + why.Attribute
		rest := "no free ones on " + these + " do: they have " + listValues(why.Attribute, values().Attributes[why.Attribute])
		found.Detail, found.Brief = headline+", and "+rest, Brief{Headline: headline, Rest: rest}
		found.Advice[0].Title = "Drop the constraint on " + why.Attribute + ", or ask for fewer devices"
	default:
		found.Detail = "the requests of " + its + " cannot all be met on " + these + ": they compete for a device, or for its partitions or shares"
	}
}

// oneLine makes a selector or an error fit a sentence.
func oneLine(text string) string {
	const longest = 200
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(text), " "))
}

func (deviceRule) name(_ *Input, f *fit.Failure) string {
	return "the devices for " + nameOfClaim(f.Device.Claim)
}

// fixable is true only if the devices may be held by the workload's own pod, which a rollout stops.
func (deviceRule) fixable(in *Input, f *fit.Failure) bool { return !f.Ineligible && in.HasPodsOnNodes }

func (deviceRule) fields(_ *Input, spec *corev1.PodSpec) fields {
	found := fields{}
	for _, claim := range spec.ResourceClaims {
		found["resourceClaims["+claim.Name+"]"] = ptr.Deref(cmp.Or(claim.ResourceClaimName, claim.ResourceClaimTemplateName), "")
	}
	return found
}

func (deviceRule) specDigest(spec *corev1.PodSpec) string { return Digest(spec.ResourceClaims) }

func (deviceRule) specChange() string { return "the pod's resourceClaims were changed" }

// UnreadClaims is for a pod that no scheduler has looked at, and whose ResourceClaims the view cannot show.
func UnreadClaims(in *Input) Finding {
	return Finding{
		Cause: event.CauseDevice, Key: in.ownKey(), Obstacle: "the ResourceClaims of " + in.ownKey(),
		Detail: "the scheduler has not looked at the pod, which it does only once the pod's ResourceClaims exist",
		Advice: advice("check-device-claims", event.ActionInvestigate, event.RoleTeam, "Check that the claims and templates which the pod names exist", "",
			remedy.Kubectl(in.Key.Namespace, "get", "resourceclaims,resourceclaimtemplates")),
	}
}

// UnmadeClaim is for a pod whose template exists, and has not given it a claim.
func UnmadeClaim(in *Input, template string) Finding {
	return Finding{
		Cause: event.CauseDevice, Key: "claim/" + in.Key.Namespace + "/" + template, Obstacle: "the ResourceClaimTemplate " + in.Key.Namespace + "/" + template,
		Detail: "no claim has been made for the pod from the ResourceClaimTemplate " + template + ", and the scheduler waits for that",
		Advice: advice("read-claim-creation", event.ActionInvestigate, event.RoleTeam, "Look for a FailedResourceClaimCreation event on the pod",
			"A quota or a webhook may refuse the claim. With no such event, ask an admin about kube-controller-manager.",
			remedy.Kubectl(in.Key.Namespace, "describe", "pod", in.Workload.Sample.Name)),
	}
}
