package scaleup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
)

// Agent is the DaemonSet that should take a start-up taint off a node, or advertise a device on it. No object says
// which that is, so it is told by its name and its tolerations.
type Agent struct {
	// Node is nil for the agent of a pool's next node.
	Node *cluster.NodeInfo
	// Taint is nil for a device.
	Taint  *corev1.Taint
	Device corev1.ResourceName
	// Daemon is nil if no DaemonSet looks like the one.
	Daemon *Daemon

	// Untolerated and Unselected say why it makes no pod for the node.
	Untolerated []*corev1.Taint
	Unselected  *fit.Requirement
	// Pod is its pod for the node, which may be Pending.
	Pod *cluster.Pod
}

// Barred reports whether the DaemonSet will never run on the node as things are.
func (a *Agent) Barred() bool {
	return a.Untolerated != nil || a.Unselected != nil && !discovered.MatchString(a.Unselected.Key)
}

// discovered matches the labels that feature discovery and GPU operators put on a node after it has joined.
var discovered = regexp.MustCompile(`^(?:[^/]+\.)?(?:feature\.node\.kubernetes\.io|nvidia\.com|amd\.com)/`)

// Failing reports whether its pod cannot start there. A device plugin may crash for as long as its driver is being installed.
func (a *Agent) Failing() bool {
	pod := a.Pod
	return pod != nil && (pod.Waiting != nil && pod.Waiting.Reason != "" ||
		a.Taint != nil && pod.Fault != nil && pod.Fault.Reason == cluster.ReasonCrashLoop)
}

// commonWords are in too many names of taints, devices and DaemonSets to tie one to another.
var commonWords = []string{
	"agent", "node", "nodes", "not", "ready", "pending", "startup", "taint", "ignore", "uninitialized", "readiness",
	"com", "org", "k8s", "kubernetes", "csi", "aws", "azure", "cluster", "autoscaler", "example", "daemonset",
}

func wordsOf(name string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("./-_", r) }),
		func(word string) bool { return len(word) < 3 || slices.Contains(commonWords, word) })
}

// likeness is zero for a DaemonSet that has nothing to do with a taint's key or a device's name.
func (d *Daemon) likeness(key string, device bool) (score int) {
	own := wordsOf(d.Name)
	if slices.ContainsFunc(wordsOf(key), func(word string) bool { return slices.Contains(own, word) }) {
		score += 2
	}
	if device {
		// Each maker has a plugin of its own, and other DaemonSets beside it.
		anyMaker := !slices.ContainsFunc(own, func(word string) bool { return word != "device" && word != "plugin" })
		if strings.Contains(d.Name, "plugin") && (score > 0 || anyMaker) {
			return score + 1
		}
		return 0
	}
	if slices.ContainsFunc(d.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == key }) {
		score++
	}
	return score
}

// likeliest gives the DaemonSets with the highest likeness.
func (ds *DaemonSets) likeliest(key string, device bool) (found []*Daemon) {
	best := 1
	for _, d := range ds.all() {
		if score := d.likeness(key, device); score > best {
			best, found = score, []*Daemon{d}
		} else if score == best {
			found = append(found, d)
		}
	}
	return found
}

// TaintAgent finds what should take a start-up taint off a node.
func (ds *DaemonSets) TaintAgent(node *cluster.NodeInfo, taint *corev1.Taint) *Agent {
	return ds.agentOn(Agent{Node: node, Taint: taint}, ds.likeliest(taint.Key, false))
}

// DeviceAgent finds what should advertise a device on a node.
func (ds *DaemonSets) DeviceAgent(node *cluster.NodeInfo, device corev1.ResourceName) *Agent {
	return ds.agentOn(Agent{Node: node, Device: device}, ds.likeliest(string(device), true))
}

// labellers matches the names of DaemonSets that label a node with what hardware it has.
var labellers = regexp.MustCompile(`feature|labell?er|\bnfd\b`)

// Labeller finds what should give a node the labels by which a device plugin selects it.
func (ds *DaemonSets) Labeller(node *cluster.NodeInfo) *Agent {
	return ds.agentOn(Agent{Node: node}, slices.DeleteFunc(slices.Clone(ds.all()), func(d *Daemon) bool { return !labellers.MatchString(d.Name) }))
}

// agentOn prefers the candidate that comes closest to running there, as one for Windows often stands beside one for Linux.
func (ds *DaemonSets) agentOn(blank Agent, candidates []*Daemon) *Agent {
	var agents []*Agent
	failures := fit.NewSnapshot(ds.View, ds.Budget).NodeFailures
	for _, d := range candidates {
		a := blank
		a.Daemon, a.Pod = d, ds.podFor(d, a.Node)
		for _, f := range failures(d.Spec)(a.Node) {
			switch {
			case a.Pod != nil:
			case f.Requirement != nil:
				a.Unselected = cmp.Or(a.Unselected, f.Requirement)
			// The other taints of a starting node go by themselves.
			case f.Taint != nil && (ds.Taints.Lookup(f.Taint).Lasting() || a.Taint != nil && f.Taint.MatchTaint(a.Taint)):
				a.Untolerated = append(a.Untolerated, f.Taint)
			}
		}
		agents = append(agents, &a)
	}
	if agents == nil {
		return &blank
	}
	distance := func(a *Agent) int {
		if a.Unselected != nil {
			return len(a.Node.Taints) + 1
		}
		return len(a.Untolerated)
	}
	return slices.MinFunc(agents, func(a, b *Agent) int { return cmp.Compare(distance(a), distance(b)) })
}

func (ds *DaemonSets) podFor(d *Daemon, node *cluster.NodeInfo) *cluster.Pod {
	owned := func(pod *cluster.Pod) bool {
		return pod.Namespace == d.Namespace && pod.Owner.Kind == cluster.KindDaemonSet && pod.Owner.Name == d.Name
	}
	if at := slices.IndexFunc(node.Pods, owned); at >= 0 {
		return node.Pods[at]
	}
	for pod := range ds.View.Unscheduled() {
		if ds.Budget.Spend(1) && owned(pod) && fit.PinnedNode(&pod.Spec.Template().Spec) == node.Name {
			return pod
		}
	}
	return nil
}

func (a *Agent) failure() *Failure {
	if a.Taint == nil {
		return &Failure{Reason: NoAgent, Cause: event.CauseResource, Subject: string(a.Device), Agent: a}
	}
	return &Failure{Reason: NoAgent, Cause: event.CauseTaint, Subject: a.Taint.Key, Taint: a.Taint, Agent: a}
}

// nothingRunsOn reports whether no DaemonSet at all gets past a node's start-up taint and its lasting ones.
func (ds *DaemonSets) nothingRunsOn(node *cluster.NodeInfo, startup *corev1.Taint) bool {
	barriers := slices.DeleteFunc(slices.Clone(node.Taints), func(t corev1.Taint) bool { return !t.MatchTaint(startup) && !ds.Taints.Lookup(&t).Lasting() })
	return ds.View.Coverage[cluster.KindDaemonSet] != cluster.Missing &&
		!slices.ContainsFunc(ds.all(), func(d *Daemon) bool { return d.untolerated(barriers) == nil })
}
