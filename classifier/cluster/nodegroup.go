package cluster

// AutoscalerStatusKey names the ConfigMap in which cluster-autoscaler reports. It is the only one that is read.
func AutoscalerStatusKey() Key { return Key{"kube-system", KindConfigMap, "cluster-autoscaler-status"} }

// AnnotationScaleUpDelay tells cluster-autoscaler to leave a new pod alone for a while.
const AnnotationScaleUpDelay = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay"

// AutoscalerStatus is cluster-autoscaler's report.
type AutoscalerStatus struct {
	// Updated is when it was written, which a running autoscaler does every ten seconds. Zero means unknown.
	Updated Timestamp
	// Halted means that so many nodes are unready that it scales nothing.
	Halted bool
	Groups []NodeGroup
	// Unreadable is why the text could not be parsed, and empty if it could.
	Unreadable string
}

// Key implements Object.
func (*AutoscalerStatus) Key() Key { return AutoscalerStatusKey() }

// NodeGroup is a set of like machines that cluster-autoscaler resizes. Its labels and taints are known only to the cloud.
type NodeGroup struct {
	// Name is the cloud's, which is seldom the value of the nodes' pool label.
	Name string
	// Target is how many machines the cloud has been asked for, and Registered how many of them are nodes.
	Target, Registered, MaxSize int
	// Unhealthy means that too many of its nodes are unready for it to be scaled up.
	Unhealthy bool
	ScaleUp   ScaleUpStatus
	// Since is when ScaleUp last changed.
	Since Timestamp
	// Error is the cloud's reason for a back-off. The format before 1.30 has none.
	Error string
}

// ScaleUpStatus is in cluster-autoscaler's words.
type ScaleUpStatus string

// The statuses that matter.
const (
	ScaleUpInProgress ScaleUpStatus = "InProgress"
	ScaleUpBackoff    ScaleUpStatus = "Backoff"
)
