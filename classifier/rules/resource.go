package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// resourceRule is for requests that do not fit what nodes have left, pod slots and extended resources included.
type resourceRule struct{}

var _ interface {
	nodeRule
	nodeFixer
	workloadFixer
	clauseExplainer
	releaseRule
	recoveryRule
} = resourceRule{}

func (resourceRule) cause() event.Cause { return event.CauseResource }

func (resourceRule) reasons() reasons {
	return reasons{
		schedmsg.ReasonInsufficientResource: {
			meaning:  "The pod requests more than is left on these nodes. Requests count, not usage.",
			next:     "lower the pod's requests, or add a node",
			how:      "Compare them with Allocated resources in `kubectl describe node`.",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonTooManyPods: {
			meaning:  "The nodes run as many pods as they allow.",
			next:     "add a node, or raise the kubelet's maxPods where the network has addresses to spare",
			modelled: true,
			needs:    []string{cluster.KindPod},
		},
		schedmsg.ReasonNoInstanceType: {
			meaning: "No machine type that the pool allows can hold the pod and the DaemonSets beside it.",
			next:    "lower the pod's requests, or allow larger machines in the pool",
		},
	}
}

func (resourceRule) describe(in *Input, f NodeFailure) Finding {
	name := corev1.ResourceName(f.Subject)
	request := cluster.Amount{Name: name, Value: f.Report.Evaluator.Pod.Requests.Get(name)}
	requests := "the pod requests " + request.String() + " " + f.Subject
	found := Finding{Key: f.Subject, Obstacle: "a shortage of " + f.Subject}
	nodes := f.Nodes
	if f.IsCause {
		nodes = lackOnlyRoom(f)
	}
	room := measureRoom(name, nodes)
	found.Shortage = &event.Shortage{
		Resource: f.Subject, Requested: request.String(), Free: room.mostFree.String(), Total: room.size.String(),
	}
	switch {
	case f.Ineligible:
		describeAbsent(in, f, requests, &found)
		return found
	case request.Value == 0:
		found.Detail = fmt.Sprintf("the pods on %s request more %s than there is, and before 1.27 the scheduler "+
			"then refuses even a pod that requests none", in.Pools.Describe(nodes), name)
		found.Advice = advice("relieve-overcommitted-node", event.ActionAddCapacity, event.RoleAdmin, "Add a node, or move pods off "+nodes[0].Name,
			"A node gets that full when it shrinks, or when pods are put on it without the scheduler.",
			remedy.Kubectl("", "describe", "node", nodes[0].Name))
		return found
	case name == corev1.ResourcePods:
		found.Obstacle = "a shortage of pod slots"
		full := fmt.Sprintf(" as many pods as %s (%d on %s)", words.Pick(len(nodes), "it may", "they may"), nodes[0].Allocatable.Get(name), nodes[0].Name)
		found.Detail = words.Pick(len(nodes), "this node runs", "these nodes run") + full
		found.Summary = in.Pools.Describe(nodes) + words.Pick(len(nodes), " runs", " run") + full
		found.Advice = advice("add-pod-slots", event.ActionAddCapacity, event.RoleAdmin, "Add a node, or raise the kubelet's maxPods",
			"On some clouds the limit follows from the instance type's network addresses.")
	default:
		found.Detail = requests + ", " + room.describe(in, request, nodes)
		found.Advice = advice("add-node-or-make-room", event.ActionAddCapacity, event.RoleAdmin, "Add a node, or make room on one",
			"Nodes are filled by what pods request, not by what they use: look for requests far above usage, or scale something down.",
			remedy.Kubectl("", "describe", "node", nodes[0].Name))
		if room.size.Value < request.Value {
			found.Advice = advice("add-larger-node", event.ActionAddCapacity, event.RoleAdmin,
				"Add a node with more than "+request.String()+" "+f.Subject, "")
		}
	}
	if !f.IsCause {
		return found
	}
	if f.Home.Tied {
		found.Advice = makeRoomAdvice(nodes[0], request, room)
		if others := len(in.Workload.Unscheduled()) - 1; others > 0 && in.Workload.Kind() == cluster.KindDaemonSet {
			found.Advice[0].Warning = "That frees one pod. The DaemonSet's pods are also stuck on " + words.Count(others, "other node") + "."
		}
	}
	outgrown := room.size.Value < request.Value && (name == corev1.ResourceCPU || name == corev1.ResourceMemory)
	if selected, only := onlyMachineType(f.Report.Evaluator.Pod.Spec); only && outgrown && !f.Home.Tied {
		found.Mistaken = true
		found.Advice = advice("select-larger-machine", event.ActionCorrect, event.RoleTeam, "Select a larger machine type than "+selected,
			"The pod allows only that type, which cannot hold it even when empty, so a new node would not help.",
			remedy.Kubectl("", "get", "nodes", "-L", corev1.LabelInstanceTypeStable))
	}
	if anchor := f.Report.Evaluator.Anchor(corev1.LabelHostname); anchor != nil && f.Report.Groups[0].Holds(in.View.Node(anchor.Node)) {
		found.Asides = append(found.Asides, "its affinity keeps it beside "+in.podName(anchor))
	} else if anchor := f.Report.Evaluator.Anchor(corev1.LabelTopologyZone); anchor != nil {
		found.Asides = append(found.Asides, "its affinity keeps it in the zone of "+in.podName(anchor))
	}
	if cluster.IsExtended(name) && room.size.Value >= request.Value {
		found.Asides = append(found.Asides, usersOf(in, name, nodes)...)
	}
	explainRequest(in, f.Report.Evaluator.Pod, request, room, &found)
	if len(Victims(in)) == 0 {
		found.Notes = append(found.Notes, priorityNote(in, f.Report.Evaluator.Pod, nodes)...)
	}
	return found
}

// onlyMachineType gives the instance type that a pod selects, if it allows no other.
func onlyMachineType(spec *corev1.PodSpec) (string, bool) {
	required := fit.RequiredNodeAffinity(spec)
	for _, key := range []string{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType} {
		if value := spec.NodeSelector[key]; value != "" {
			return value, true
		}
		if required == nil || len(required.NodeSelectorTerms) != 1 {
			continue
		}
		for _, r := range required.NodeSelectorTerms[0].MatchExpressions {
			if r.Key == key && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
				return r.Values[0], true
			}
		}
	}
	return "", false
}

// Lead gives the failure that is the cause. Among resources, one that the closest nodes lack even when empty comes before
// one of which they are merely short.
func Lead(report *fit.Report) *fit.Failure {
	lead := report.Lead()
	if lead == nil || lead.Cause != event.CauseResource || lead.Ineligible || len(report.Groups[0].Failures) == 1 {
		return lead
	}
	for _, failure := range report.Groups[0].Failures[:min(len(report.Groups[0].Failures), MaxRows)] {
		name := corev1.ResourceName(failure.Subject)
		if failure.Cause == event.CauseResource &&
			measureRoom(name, report.Groups[0].Nodes).size.Value < report.Evaluator.Pod.Requests.Get(name) {
			return failure
		}
	}
	return lead
}

// requestNotes says which container drives a request. That is nil if the request is the whole pod's.
func requestNotes(pod fit.Pod, request cluster.Amount) (notes []string, driver *corev1.Container) {
	name := request.Name
	amount := func(list corev1.ResourceList) cluster.Amount { return cluster.NewAmount(name, list[name]) }
	if overhead := amount(pod.Spec.Overhead); overhead.Value > 0 {
		notes = append(notes, fmt.Sprintf("The request includes %s %s of overhead from the pod's RuntimeClass.", overhead, name))
	}
	if pod.Spec.Resources != nil && amount(pod.Spec.Resources.Requests).Value > 0 {
		return append(notes, "The request is set for the pod as a whole, in spec.resources."), nil
	}
	containers := simulate.Containers(pod.Spec)
	if len(containers) == 0 || name == corev1.ResourcePods {
		return notes, nil
	}
	largest := func(among []*corev1.Container) *corev1.Container {
		return slices.MaxFunc(among, func(a, b *corev1.Container) int {
			return cmp.Compare(amount(a.Resources.Requests).Value, amount(b.Resources.Requests).Value)
		})
	}
	var longRunning, initOnly []*corev1.Container
	together := amount(pod.Spec.Overhead).Value
	for i, container := range containers {
		if i < len(pod.Spec.InitContainers) && !cluster.IsSidecar(container) {
			initOnly = append(initOnly, container)
		} else {
			longRunning, together = append(longRunning, container), together+amount(container.Resources.Requests).Value
		}
	}
	if together < request.Value && initOnly != nil {
		driver = largest(initOnly)
		notes = append(notes, fmt.Sprintf("The init container %s drives the request with its %s %s: the pod holds that much for as long as it runs.",
			driver.Name, amount(driver.Resources.Requests), name))
	} else {
		driver = largest(append(longRunning, containers[0]))
		if len(longRunning) > 1 {
			notes = append(notes, fmt.Sprintf("The request is the sum over %d containers. The largest is %s, with %s.",
				len(longRunning), driver.Name, amount(driver.Resources.Requests)))
		}
	}
	return notes, driver
}

// explainRequest says where a request came from if nobody wrote it, and sends the advice there.
func explainRequest(in *Input, pod fit.Pod, request cluster.Amount, room room, found *Finding) {
	var driver *corev1.Container
	found.Notes, driver = requestNotes(pod, request)
	if driver == nil {
		return
	}
	name, mutations := request.Name, in.Workload.Mutations()
	origin := mutations.Request(driver, name)
	// A smaller container is to blame only if the pod would fit without it.
	for _, container := range simulate.Containers(pod.Spec) {
		own := cluster.NewAmount(name, container.Resources.Requests[name]).Value
		if other := mutations.Request(container, name); origin.By == nil && other.Imposed() && request.Value-own <= room.mostFree.Value {
			driver, origin = container, other
		}
	}
	found.AddedBy = origin.By
	own := cluster.NewAmount(name, driver.Resources.Requests[name])
	nobodyWrote := fmt.Sprintf("Nobody wrote the %s request of container %s: ", name, driver.Name)
	var there []event.Fix
	switch {
	case origin.FromLimit && !slices.Contains(remedy.Overcommittable, name):
		// A limit is the usual way to ask for a device.
	case origin.FromLimit:
		found.Notes = append(found.Notes, nobodyWrote+"a limit without a request is also the request.")
	case origin.By == nil:
	case origin.Defaulted():
		found.Notes = append(found.Notes, nobodyWrote+"it is the default of "+origin.By.String()+".")
	case origin.By.Kind == event.AdmissionSidecar:
		found.Asides = append(found.Asides, fmt.Sprintf("%s of the request is for %s", own, origin.By))
		there = advice("shrink-sidecar", event.ActionChangeAdmission, event.RoleTeam,
			fmt.Sprintf("Lower the %s request of %s where it is injected", name, driver.Name),
			"It is not in the template. Most injectors take an annotation on the pod for that.")
	case origin.By.Kind == event.AdmissionAutoscaler:
		found.Asides = append(found.Asides, origin.By.String()+" set that request")
		there = capAutoscaler(in, *origin.By, driver, cluster.Amount{Name: name, Value: room.largest.EmptyRoom().Get(name) - request.Value + own.Value}, own)
	default:
		found.Asides = append(found.Asides, origin.By.String()+" set that request")
		there = webhookAdvice(fmt.Sprintf("a request of %s %s", own, name))
	}
	// On nodes that are merely full the request may well be right, and another node is the fix.
	if room.size.Value < request.Value {
		found.Advice = slices.Concat(there, found.Advice)
	} else {
		found.Advice = slices.Concat(found.Advice, there)
	}
}

func (resourceRule) name(_ *Input, f *fit.Failure) string {
	if corev1.ResourceName(f.Subject) == corev1.ResourcePods {
		return "too few free pod slots"
	}
	return "too little free " + f.Subject
}

// fixable is false for a node that has none of the resource at all.
func (resourceRule) fixable(_ *Input, f *fit.Failure) bool { return !f.Ineligible }

// stepsPerRoom is the cost of sharing out one node's room, in the steps of a fit.Budget.
const stepsPerRoom = 16

func (resourceRule) nodeChanges(in *Input, a remedy.Attempt, group *fit.Group) []remedy.Change {
	return slices.Concat(lowerToFit(in, a, group), raisePriority(in, a, group))
}

// wrongUnits has, for a resource, the unit that was written, the one that was meant, and the least count of them that
// shows the mistake: 500 for 500m, and 512Gi for 512Mi.
var wrongUnits = map[corev1.ResourceName]struct{ written, meant, least int64 }{
	corev1.ResourceCPU:    {1000, 1, 100},
	corev1.ResourceMemory: {1 << 30, 1 << 20, 128},
}

func (resourceRule) fields(_ *Input, spec *corev1.PodSpec) fields { return resourceFields(spec, false) }

// fixedBy credits a lower request only if the earlier one would not have fitted where the pods are now.
func (resourceRule) fixedBy(r *recovery, b PastBlocker) []string {
	changes := loweredRequests(r, func(before cluster.Amount, cut int64) bool {
		reader := cluster.NewResourceReader(before.Name)
		return slices.ContainsFunc(r.nodes, func(node *cluster.NodeInfo) bool {
			return float64(reader.Free(node)) < float64(cut)*float64(r.landed[node.Name])
		})
	})
	if freed := r.onceBlocked(b); len(changes) == 0 && len(freed) > 0 {
		return []string{"room came free on " + theNodes(freed)}
	}
	return changes
}

func loweredRequests(r *recovery, mattered func(before cluster.Amount, cut int64) bool) []string {
	var changes []string
	for _, before := range r.before.Requests {
		now := cluster.Amount{Name: before.Name, Value: r.pod.Requests.Get(before.Name)}
		if now.Value < before.Value && mattered(before, before.Value-now.Value) {
			changes = append(changes, fmt.Sprintf("the %s request was lowered from %s to %s", before.Name, before, now))
		}
	}
	return changes
}
