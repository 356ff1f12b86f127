package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
)

func (r resourceRule) explain(clause schedmsg.Clause, _ taints.Table) Explanation {
	if clause.Reason != schedmsg.ReasonInsufficientResource || !cluster.IsExtended(corev1.ResourceName(clause.Resource)) {
		return r.reasons()[clause.Reason].explanation()
	}
	return Explanation{
		Meaning: "These nodes have no free " + clause.Resource + ": they have no such device, all are in use, or the device plugin does not offer them under that name.",
		Next:    "see which nodes offer " + clause.Resource + ", and which pods have it",
		How:     "Compare Capacity, Allocatable and Allocated resources in `kubectl describe node`.",
	}
}

// describeAbsent is for a resource of which some nodes have none at all.
func describeAbsent(in *Input, f NodeFailure, requests string, found *Finding) {
	name := corev1.ResourceName(f.Subject)
	found.Detail = requests + ", and " + words.Pick(len(f.Nodes), "this node has", "these nodes have") + " none at all"
	found.Summary = requests + ", which no node that it could use has at all"
	found.Advice = advice("add-node-with-resource", event.ActionAddCapacity, event.RoleAdmin, "Add a node with "+f.Subject, "")
	if !f.IsCause {
		return
	}
	nodes := otherwiseEligible(f.Report, f.Failure)
	switch other, offering := otherName(in, name, nodes); {
	case offering != nil:
		found.Mistaken = true
		found.Summary = requests + ", but " + in.Pools.Describe(offering) + words.Pick(len(offering), " offers ", " offer ") + string(other) + " instead"
		found.Advice = advice("correct-resource-name", event.ActionCorrect, event.RoleTeam, "Ask for "+string(other)+" instead of "+f.Subject, "")
	case other != "":
		found.Mistaken = true
		found.suggest(string(other) + " was meant")
		found.Advice = advice("correct-resource-name", event.ActionCorrect, event.RoleTeam, "Correct "+f.Subject+" to "+string(other), "")
	default:
		if equipped := withDevice(name, nodes); equipped != nil {
			describeUnoffered(in, name, equipped, found)
		} else if cluster.IsExtended(name) {
			found.Notes = append(found.Notes, "No node that the pod could use lists "+f.Subject+", or has a taint or a label for it. If one has the device, its device plugin has never run there.")
		}
	}
}

// otherwiseEligible gives the nodes that only this failure makes ineligible.
func otherwiseEligible(report *fit.Report, failure *fit.Failure) (nodes []*cluster.NodeInfo) {
	for _, group := range report.Groups {
		if slices.Contains(group.Failures, failure) &&
			!slices.ContainsFunc(group.Failures, func(other *fit.Failure) bool { return other.Ineligible && other != failure }) {
			nodes = append(nodes, group.Nodes...)
		}
	}
	return nodes
}

// migProfile matches the end of a name such as nvidia.com/mig-3g.40gb.
var migProfile = regexp.MustCompile(`/mig-\d+g\.(\d+)gb`)

// otherName gives the name under which some of the nodes offer shares of the device, with those nodes. Failing that it
// gives, with no nodes, a name that this one is probably a misspelling of.
func otherName(in *Input, name corev1.ResourceName, nodes []*cluster.NodeInfo) (other corev1.ResourceName, offering []*cluster.NodeInfo) {
	domain, device, _ := strings.Cut(string(name), "/")
	// A share of the whole device comes before the largest partition.
	size := func(offered corev1.ResourceName) int {
		if offered == name+".shared" {
			return math.MaxInt
		}
		if profile := migProfile.FindStringSubmatch(string(offered)); profile != nil && device == "gpu" && strings.HasPrefix(string(offered), domain+"/") {
			gigabytes, _ := strconv.Atoi(profile[1])
			return gigabytes
		}
		return 0
	}
	all := resourceNames(in)
	for _, offered := range all {
		if offered := corev1.ResourceName(offered); size(offered) > size(other) {
			have := slices.DeleteFunc(slices.Clone(nodes), func(node *cluster.NodeInfo) bool { return node.Allocatable.Get(offered) == 0 })
			if len(have) > 0 {
				other, offering = offered, have
			}
		}
	}
	if meant, typo := words.Meant(string(name), all); typo && other == "" && !slices.Contains(all, string(name)) {
		return corev1.ResourceName(meant), nil
	}
	return other, offering
}

func resourceNames(in *Input) []string {
	var names []string
	for _, node := range in.View.Nodes() {
		for _, amount := range node.Allocatable {
			if !slices.Contains(names, string(amount.Name)) {
				names = append(names, string(amount.Name))
			}
		}
	}
	return names
}

// workloadChanges asks for a device by the name that the nodes have for it.
func (resourceRule) workloadChanges(in *Input, a remedy.Attempt) []remedy.Change {
	if a.Report == nil || len(a.Home.Groups)+len(a.Home.Pools.Own) > 0 || a.Plan.Has(remedy.CorrectResource) {
		return nil
	}
	lead := a.Report.Lead()
	if lead == nil || lead.Cause != event.CauseResource || !lead.Ineligible || !cluster.IsExtended(corev1.ResourceName(lead.Subject)) {
		return nil
	}
	name := corev1.ResourceName(lead.Subject)
	other, offering := otherName(in, name, otherwiseEligible(a.Report, lead))
	if other == "" {
		return nil
	}
	c := remedy.Change{
		Kind: remedy.CorrectResource, Actions: []event.Action{event.ActionCorrect}, Subjects: []string{lead.Subject, string(other)},
		Disruption: remedy.Slight, Needed: true, Title: "correct " + lead.Subject + " to " + string(other),
		EditSpec: func(spec *corev1.PodSpec) {
			for _, container := range simulate.Containers(spec) {
				for _, list := range []corev1.ResourceList{container.Resources.Requests, container.Resources.Limits} {
					if quantity, asked := list[name]; asked {
						list[other] = quantity
						delete(list, name)
					}
				}
			}
		},
	}
	if offering == nil {
		return []remedy.Change{c}
	}
	c.Title, c.Disruption = "ask for "+string(other)+" instead of "+lead.Subject, remedy.Notable
	c.Warning = "That is a share of a device: other pods use its time and its memory too."
	if migProfile.MatchString(string(other)) {
		c.Workaround, c.Needed, c.Warning = true, false, "That is a partition of a GPU, with only part of its memory and its cores."
	}
	return []remedy.Change{c}
}

// unoffered gives the node's capacity of a resource that it lists with none allocatable.
func unoffered(node *cluster.NodeInfo, name corev1.ResourceName) (capacity int64, listed bool) {
	return cluster.Resources(node.Unoffered).Get(name), slices.ContainsFunc(node.Unoffered, func(a cluster.Amount) bool { return a.Name == name })
}

// withDevice gives those of the nodes that list the resource, or are tainted or labelled for it.
func withDevice(name corev1.ResourceName, nodes []*cluster.NodeInfo) (equipped []*cluster.NodeInfo) {
	present := string(name) + ".present"
	for _, node := range nodes {
		if _, listed := unoffered(node, name); listed || node.Labels[present] == "true" ||
			slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return taint.Key == string(name) }) {
			equipped = append(equipped, node)
		}
	}
	return equipped
}

// describeUnoffered is for nodes that seem to have a device, and offer none.
func describeUnoffered(in *Input, name corev1.ResourceName, nodes []*cluster.NodeInfo, found *Finding) {
	node, these := nodes[0], in.Pools.Describe(nodes)
	symptom := these + words.Pick(len(nodes), " offers no ", " offer no ") + string(name)
	why := "a taint or a label says that the device is there, but no device plugin has advertised it"
	switch capacity, listed := unoffered(node, name); {
	case capacity > 0:
		why = fmt.Sprintf("the device plugin advertises 0 of the %d on %s: it has stopped, or finds them unhealthy", capacity, node.Name)
	case listed:
		why = "it advertises 0, as a node does once its device plugin has stopped"
	}
	steps := advice("repair-device-plugin", event.ActionRepair, event.RoleAdmin, "Check the device plugin for "+string(name)+" on "+these,
		"On a new node, the driver can take minutes to install.", remedy.Kubectl("", "describe", "node", node.Name))
	if agent := in.Scaler.DaemonSets.DeviceAgent(node, name); agent.Daemon != nil {
		found.Notes = append(found.Notes, words.Capitalize(why)+".", "No object says which DaemonSet is the plugin. unpend goes by their names.")
		why, steps = whyNoAgent(in, agent)
		why = "its device plugin, the DaemonSet " + agent.Daemon.Namespace + "/" + agent.Daemon.Name + ", " + why
		if labeller := in.Scaler.DaemonSets.Labeller(node); agent.Unselected != nil && labeller.Untolerated != nil {
			var kept string
			kept, steps = whyNoAgent(in, labeller)
			why += "; " + labeller.Daemon.Name + ", which probably sets that label, " + kept
		}
	}
	found.Summary, found.Brief = symptom+": "+why, Brief{Headline: symptom, Rest: why}
	found.Advice = slices.Concat(steps, found.Advice)
}

// usersOf gives one aside on the pods that have the nodes' devices, or none.
func usersOf(in *Input, name corev1.ResourceName, nodes []*cluster.NodeInfo) []string {
	var users []*cluster.Pod
	for _, node := range nodes {
		if !in.Budget.Spend(len(node.Pods)) {
			return nil
		}
		for _, pod := range node.Pods {
			if pod.Requests.Get(name) > 0 {
				users = append(users, pod)
			}
		}
	}
	if users == nil {
		return nil
	}
	return []string{"it is in use by " + in.podNames(users)}
}
