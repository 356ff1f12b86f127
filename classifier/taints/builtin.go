package taints

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

const (
	startingUp   = "the node is still starting up"
	goingAway    = "the node is about to go away"
	disrupted    = "Karpenter is taking the node out of service"
	maintenance  = "the node is being drained for maintenance"
	controlPlane = "the node is kept for the control plane"
	crowdsAPI    = "The pod will compete with the API server and etcd for the node, which can slow the whole cluster."
)

func wait(step, more string) Advice  { return Advice{step, more, event.ActionWait} }
func repair(step string) Advice      { return Advice{step, "", event.ActionRepair} }
func addCapacity(step string) Advice { return Advice{step, "", event.ActionAddCapacity} }

var (
	waitForAgent       = wait("Wait for the node's agent to start", "If the taint stays, repair that agent's DaemonSet.")
	waitForAnother     = wait("Wait for the node that replaces it, or add one", "")
	waitForMaintenance = wait("Wait for the maintenance to end, or add a node", "")
	waitForKarpenter   = wait("Wait", "If the taint stays, read Karpenter's log.")
	addWorker          = addCapacity("Add a worker node")
	addApplicationPool = addCapacity("Add a node pool for applications")
)

// transient is a taint that reports a condition or a life cycle.
func transient(key, meaning string, instead Advice) Known {
	return Known{Key: key, Policy: Never, Meaning: meaning, Instead: instead, listed: true, transient: true}
}

// atStart marks a taint that a new node has until Kubernetes, its cloud or its autoscaler has set it up.
func atStart(known Known) Known {
	known.startsUp = true
	return known
}

// agentTaint keeps pods off a new node until an agent on it is ready.
func agentTaint(key string) Known {
	known := atStart(transient(key, startingUp, waitForAgent))
	known.needsAgent = true
	return known
}

// reserved is a taint that keeps nodes for a special job.
func reserved(key, meaning string, instead Advice, warning string) Known {
	return Known{Key: key, Policy: IfAsked, Meaning: meaning, Instead: instead, Warning: warning, listed: true}
}

func device(key, devices string) Known {
	known := reserved(key, "the node is kept for pods that use its "+devices,
		Advice{"Request the device if the pod needs it", "Otherwise add ordinary nodes.", event.ActionCorrect},
		"The pod will take CPU and memory from a node that is paid for its devices.")
	known.accelerator = true
	return known
}

// IsAccelerator reports whether a resource is a well-known GPU or the like. Their nodes' taints have its name as their key.
func IsAccelerator(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && lookupBuiltIn(&corev1.Taint{Key: string(name)}).accelerator
}

func spot(key string) Known {
	return Known{
		Key: key, Policy: WithWarning, Meaning: "the node is a spot instance", listed: true,
		Instead: addCapacity("Add nodes that are not spot instances"),
		Warning: "Spot nodes are reclaimed at short notice, so the pod must stand being interrupted.",
	}
}

// builtIn has a prefix only where the prefix's owner gives every key under it one meaning. People put lasting taints of
// their own under node.kubernetes.io/ and karpenter.sh/.
var builtIn = []Known{
	atStart(transient(corev1.TaintNodeNotReady, "the node's kubelet reports that it is not ready",
		repair("Repair the node: look at its kubelet, container runtime and network plugin"))),
	transient(corev1.TaintNodeUnreachable, "the node has stopped reporting to the API server",
		repair("Check that the machine is up and that its kubelet can reach the API server, or replace it")),
	atStart(transient(corev1.TaintNodeNetworkUnavailable, "the node's network is not set up",
		repair("Repair the network plugin or the cloud routes of the node"))),
	transient(corev1.TaintNodeMemoryPressure, "the node is short of memory",
		repair("Find the pods that use far more memory than they request, or add memory")),
	transient(corev1.TaintNodeDiskPressure, "the node is short of disk space or inodes",
		repair("Free disk space on the node (images, logs, emptyDir volumes), or grow its disk")),
	transient(corev1.TaintNodePIDPressure, "the node is short of process IDs", repair("Find the pod that is leaking processes")),
	transient(corev1.TaintNodeUnschedulable, "the node is cordoned",
		Advice{Step: "Uncordon the node once its maintenance is over", Action: event.ActionUncordon}),
	transient(corev1.TaintNodeOutOfService, "an admin has declared the node down", repair("Bring the machine back, or replace it")),
	atStart(transient("node.cloudprovider.kubernetes.io/uninitialized", "the cloud controller manager has not set the node up",
		repair("Check that the cloud controller manager runs and can reach the provider"))),
	transient("node.cloudprovider.kubernetes.io/shutdown", "the machine is shut down", repair("Start the machine, or replace it")),
	agentTaint("readiness.k8s.io/*"),

	// Autoscalers.
	transient("ToBeDeletedByClusterAutoscaler", "the cluster autoscaler is removing the node", waitForAnother),
	transient("DeletionCandidateOfClusterAutoscaler", "the cluster autoscaler may soon remove the node", waitForAnother),
	agentTaint("startup-taint.cluster-autoscaler.kubernetes.io/*"),
	agentTaint("ignore-taint.cluster-autoscaler.kubernetes.io/*"),
	transient("status-taint.cluster-autoscaler.kubernetes.io/*", "the node is unusable for now",
		wait("Wait for whatever set the taint to remove it", "")),
	atStart(transient("karpenter.sh/unregistered", "Karpenter has not finished setting the node up", waitForKarpenter)),
	transient("karpenter.sh/rebooting", "Karpenter is rebooting the node", waitForKarpenter),
	transient("karpenter.sh/disrupted", disrupted, waitForAnother),
	transient("karpenter.sh/disruption", disrupted, waitForAnother), // Its key before v1.
	transient("autoscaling.cast.ai/draining", "CAST AI is draining the node", waitForAnother),
	atStart(transient("node.cluster.x-k8s.io/uninitialized", startingUp,
		wait("Wait", "If the taint stays, read the log of Cluster API's machine controller."))),

	// Clouds, and tools that drain nodes.
	transient("aws-node-termination-handler/*", goingAway, waitForAnother),
	transient("NodeWithImpairedVolumes", "volumes are stuck attaching to the node", repair("Reboot or replace the node")),
	transient("sagemaker.amazonaws.com/node-health-status", "SageMaker HyperPod is checking the node, or has found it faulty",
		wait("Wait for HyperPod to pass, reboot or replace the node", "If the taint stays, replace the node yourself.")),
	transient("remediator.kubernetes.azure.com/unschedulable", "AKS is repairing the node, or draining it for a spot eviction",
		wait("Wait for AKS to repair or replace the node, or add one", "")),
	transient("cloud.google.com/impending-node-termination", goingAway, waitForAnother),
	transient("cloud.google.com/gke-quick-remove", "GKE made the node to start the cluster, and will remove it", waitForAnother),
	transient("node.gke.io/balloon-pod-resize", "GKE is resizing the node", wait("Wait for the resize to end", "")),
	transient("medik8s.io/drain", maintenance, waitForMaintenance),
	transient("kubevirt.io/drain", maintenance, waitForMaintenance),

	// Lasting taints.
	reserved("node-role.kubernetes.io/control-plane", controlPlane, addWorker, crowdsAPI),
	reserved("node-role.kubernetes.io/master", controlPlane, addWorker, crowdsAPI),
	reserved("node-role.kubernetes.io/controlplane", controlPlane, addWorker, crowdsAPI),
	reserved("node-role.kubernetes.io/etcd", controlPlane, addWorker, crowdsAPI),
	reserved("node-role.kubernetes.io/infra", "the node is kept for routers, registries and monitoring",
		addWorker, "Infra nodes are not meant for applications."),
	reserved("CriticalAddonsOnly", "the node is kept for the cluster's own add-ons",
		addApplicationPool, "The pod will compete with the cluster's DNS and other add-ons."),
	reserved("components.gke.io/gke-managed-components", "the node is kept for GKE's own add-ons",
		addApplicationPool, "The pod will compete with the cluster's DNS and other add-ons."),
	reserved("karpenter.sh/controller", "the node is kept for Karpenter's own controller",
		addApplicationPool, "The pod will compete with Karpenter, without which the cluster cannot grow."),
	reserved("sandbox.gke.io/runtime", "the node runs sandboxed pods only",
		Advice{Step: "Set the pod's runtimeClassName, or add ordinary nodes", Action: event.ActionCorrect},
		"Setting runtimeClassName adds this toleration by itself."),
	device("nvidia.com/gpu", "GPUs"),
	device("amd.com/gpu", "GPUs"),
	device("google.com/tpu", "TPUs"),
	device("aws.amazon.com/neuron", "accelerators"),
	device("aws.amazon.com/neuroncore", "accelerators"),
	device("aws.amazon.com/neurondevice", "accelerators"),
	spot("kubernetes.azure.com/scalesetpriority"),
	spot("cloud.google.com/gke-spot"),
	spot("cloud.google.com/gke-preemptible"),
	{
		Key: "kubernetes.io/arch", Policy: WithWarning, Meaning: "the node has another processor architecture than most",
		Instead: addCapacity("Add nodes of the architecture that the pod's images are built for"),
		Warning: "The pod's images must be built for that architecture.", listed: true,
	},
	{
		Key: "virtual-kubelet.io/provider", Policy: IfAsked, Meaning: "the node is a virtual one that runs pods at another provider",
		Instead: addWorker, Warning: "The pod will run at that provider, with its limits and prices.", listed: true, virtual: true,
	},
}

var fargate = Known{
	Key: "eks.amazonaws.com/compute-type", Policy: Never, Meaning: "the node is a Fargate node, which holds a single pod",
	Instead: Advice{Step: "Make the pod match a Fargate profile and recreate it, or add ordinary nodes", Action: event.ActionCorrect},
	listed:  true, virtual: true,
}

func lookupBuiltIn(taint *corev1.Taint) Known {
	for i := range builtIn {
		if (config.KnownTaint{Key: builtIn[i].Key}).Matches(taint.Key, taint.Value) {
			return builtIn[i]
		}
	}
	// Many makers use the same names, each under its own domain.
	name := taint.Key[strings.LastIndex(taint.Key, "/")+1:]
	switch {
	case name == "not-ready", name == "agent-not-ready", name == "uninitialized":
		return agentTaint(taint.Key)
	case strings.EqualFold(name, "spot") && taint.Value != "false", strings.EqualFold(taint.Value, "spot"):
		return spot(taint.Key)
	case strings.EqualFold(name, "os") && strings.EqualFold(taint.Value, "windows"):
		return reserved(taint.Key, "the node runs Windows", addCapacity("Add a Linux node"),
			"The pod's images must be built for Windows.")
	// EKS has other compute types, which are machines. The value is empty where only a key is looked up.
	case taint.Key == fargate.Key && (taint.Value == "fargate" || taint.Value == ""):
		return fargate
	default:
		return Known{Key: taint.Key}
	}
}
