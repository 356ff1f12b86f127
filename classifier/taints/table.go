// Package taints knows what well-known taints mean, which may be tolerated, and how tolerations miss them.
package taints

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Policy says whether a fix may tolerate a taint.
type Policy int

// The policies.
const (
	// Freely is for a taint that a cluster's admins made up. Only such a taint may also be removed.
	Freely Policy = iota
	// WithWarning is for a pool that takes any pod that can live with its terms.
	WithWarning
	// IfAsked is for nodes with a special job, and a pod that asks for just those nodes.
	IfAsked
	// Never is for a taint that reports a node's condition or life cycle.
	Never
)

// Known is what there is to say of a taint.
type Known struct {
	// Key is a taint's key, or a prefix followed by *.
	Key    string
	Policy Policy
	// Meaning completes "The taint means that".
	Meaning string
	// Instead is what to do rather than tolerate the taint.
	Instead string
	// Warning goes with its toleration.
	Warning string
}

const (
	waitForAgent   = "Wait for the node's agent to start. If the taint stays, repair that agent's DaemonSet."
	waitForAnother = "Wait for the node that replaces it, or add one."
	startingUp     = "the node is still starting up"
	goingAway      = "the node is about to go away"
	controlPlane   = "the node is kept for the control plane"
	addWorker      = "Add a worker node."
	crowdsAPI      = "The pod will compete with the API server and etcd for the node, which can slow the whole cluster."
	spotNode       = "the node is a spot instance"
	spotWarning    = "Spot nodes are reclaimed at short notice, so the pod must stand being interrupted."
	requestDevice  = "Request the device if the pod needs it. Otherwise add ordinary nodes."
	takesDevice    = "The pod will take CPU and memory from a node that is paid for its devices."
)

// builtIn is searched in order, so a prefix follows the keys that it would match.
var builtIn = []Known{
	{corev1.TaintNodeNotReady, Never, "the node's kubelet reports that it is not ready", "Repair the node: look at its kubelet, container runtime and network plugin.", ""},
	{corev1.TaintNodeUnreachable, Never, "the node has stopped reporting to the API server", "Check that the machine is up and that its kubelet can reach the API server, or replace it.", ""},
	{corev1.TaintNodeNetworkUnavailable, Never, "the node's network is not set up", "Repair the network plugin or the cloud routes of the node.", ""},
	{corev1.TaintNodeMemoryPressure, Never, "the node is short of memory", "Find the pods that use far more memory than they request, or add memory.", ""},
	{corev1.TaintNodeDiskPressure, Never, "the node is short of disk space or inodes", "Free disk space on the node (images, logs, emptyDir volumes), or grow its disk.", ""},
	{corev1.TaintNodePIDPressure, Never, "the node is short of process IDs", "Find the pod that is leaking processes.", ""},
	{corev1.TaintNodeUnschedulable, Never, "the node is cordoned", "Uncordon the node once its maintenance is over.", ""},
	{corev1.TaintNodeOutOfService, Never, "an admin has declared the node down", "Bring the machine back, or replace it.", ""},
	{"node.kubernetes.io/*", Never, "Kubernetes reports a problem with the node", "Repair or replace the node.", ""},
	{"node.cloudprovider.kubernetes.io/uninitialized", Never, "the cloud controller manager has not set the node up", "Check that the cloud controller manager runs and can reach the provider.", ""},
	{"node.cloudprovider.kubernetes.io/*", Never, "the machine is shut down", "Start the machine, or replace it.", ""},
	{"ToBeDeletedByClusterAutoscaler", Never, "the cluster autoscaler is removing the node", waitForAnother, ""},
	{"startup-taint.cluster-autoscaler.kubernetes.io/*", Never, startingUp, waitForAgent, ""},
	{"ignore-taint.cluster-autoscaler.kubernetes.io/*", Never, startingUp, waitForAgent, ""},
	{"status-taint.cluster-autoscaler.kubernetes.io/*", Never, "the node is unusable for now", "Wait for whatever set the taint to remove it.", ""},
	{"karpenter.sh/unregistered", Never, "Karpenter has not finished setting the node up", "Wait. If the taint stays, read Karpenter's log.", ""},
	{"karpenter.sh/*", Never, "Karpenter is taking the node out of service", waitForAnother, ""},
	{"cloud.google.com/impending-node-termination", Never, goingAway, waitForAnother, ""},
	{"aws-node-termination-handler/*", Never, goingAway, waitForAnother, ""},
	{"node.cluster.x-k8s.io/uninitialized", Never, startingUp, "Wait. If the taint stays, read the log of Cluster API's machine controller.", ""},
	{"NodeWithImpairedVolumes", Never, "volumes are stuck attaching to the node", "Reboot or replace the node.", ""},
	{"readiness.k8s.io/*", Never, startingUp, waitForAgent, ""},
	{"eks.amazonaws.com/compute-type", Never, "the node is a Fargate node, which holds a single pod", "Make the pod match a Fargate profile and recreate it, or add ordinary nodes.", ""},
	{"node-role.kubernetes.io/control-plane", IfAsked, controlPlane, addWorker, crowdsAPI},
	{"node-role.kubernetes.io/master", IfAsked, controlPlane, addWorker, crowdsAPI},
	{"node-role.kubernetes.io/controlplane", IfAsked, controlPlane, addWorker, crowdsAPI},
	{"node-role.kubernetes.io/etcd", IfAsked, controlPlane, addWorker, crowdsAPI},
	{"node-role.kubernetes.io/infra", IfAsked, "the node is kept for routers, registries and monitoring", addWorker, "Infra nodes are not meant for applications."},
	{"CriticalAddonsOnly", IfAsked, "the node is kept for the cluster's own add-ons", "Add a node pool for applications.", "The pod will compete with the cluster's DNS and other add-ons."},
	{"virtual-kubelet.io/provider", IfAsked, "the node is a virtual one that runs pods at another provider", addWorker, "The pod will run at that provider, with its limits and prices."},
	{"nvidia.com/gpu", IfAsked, "the node is kept for pods that use its GPUs", requestDevice, takesDevice},
	{"amd.com/gpu", IfAsked, "the node is kept for pods that use its GPUs", requestDevice, takesDevice},
	{"aws.amazon.com/neuron*", IfAsked, "the node is kept for pods that use its accelerators", requestDevice, takesDevice},
	{"sandbox.gke.io/runtime", IfAsked, "the node runs sandboxed pods only", "Set the pod's runtimeClassName, or add ordinary nodes.", "Setting runtimeClassName adds this toleration by itself."},
	{"kubernetes.io/arch", WithWarning, "the node has another processor architecture than most", "", "The pod's images must be built for that architecture."},
	{"kubernetes.azure.com/scalesetpriority", WithWarning, spotNode, "", spotWarning},
	{"cloud.google.com/gke-spot", WithWarning, spotNode, "", spotWarning},
	{"cloud.google.com/gke-preemptible", WithWarning, spotNode, "", spotWarning},
}

// Table is the built-in knowledge, extended by the config.
type Table struct{ config config.Taints }

// NewTable gives the table for a config.
func NewTable(settings config.Taints) Table { return Table{settings} }

// Lookup gives what is known of a taint. One that is not known may be tolerated freely, and has no meaning.
func (t Table) Lookup(taint *corev1.Taint) Known {
	known := lookupBuiltIn(taint)
	for _, entry := range t.config.Known {
		if !matches(entry.Key, taint.Key) {
			continue
		}
		own := Known{Key: entry.Key, Meaning: entry.Meaning}
		// No setting makes it right to put a pod on a node that is down or going away.
		switch {
		case entry.Tolerate == "never" || known.Policy == Never:
			own.Policy, own.Instead = Never, cmp.Or(entry.Advice, known.Instead)
		case entry.Tolerate == "warn":
			own.Policy, own.Warning = WithWarning, entry.Advice
		}
		return own
	}
	return known
}

func lookupBuiltIn(taint *corev1.Taint) Known {
	for _, known := range builtIn {
		if matches(known.Key, taint.Key) {
			return known
		}
	}
	// Agents of many makers follow these patterns.
	switch key := strings.ToLower(taint.Key); {
	case strings.HasSuffix(key, "not-ready"), strings.HasSuffix(key, "uninitialized"):
		return Known{taint.Key, Never, startingUp, waitForAgent, ""}
	case strings.Contains(key, "spot") || strings.EqualFold(taint.Value, "spot"):
		return Known{taint.Key, WithWarning, spotNode, "", spotWarning}
	case strings.EqualFold(taint.Value, "windows") && (key == "os" || strings.HasSuffix(key, "/os")):
		return Known{taint.Key, IfAsked, "the node runs Windows", "Add a Linux node.", "The pod's images must be built for Windows."}
	default:
		return Known{Key: taint.Key}
	}
}

func matches(pattern, key string) bool {
	prefix, isPrefix := strings.CutSuffix(pattern, "*")
	return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
}

// HidesValues reports whether taint values must stay out of all output.
func (t Table) HidesValues() bool { return t.config.HideValues }

// Show gives a taint as it may be shown.
func (t Table) Show(taint *corev1.Taint) event.Taint {
	shown := event.Taint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)}
	if t.HidesValues() {
		shown.Value = ""
	}
	return shown
}
