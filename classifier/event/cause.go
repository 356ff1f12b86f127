package event

// Cause is the kind of obstacle that keeps a pod from a node. Later releases may add causes.
type Cause string

// The causes.
const (
	CauseTaint          Cause = "taint"
	CauseCordon         Cause = "cordon"
	CauseNodeUnhealthy  Cause = "node-unhealthy"
	CauseSelector       Cause = "selector"
	CauseResource       Cause = "resource"
	CausePVC            Cause = "pvc"
	CausePodAffinity    Cause = "pod-affinity"
	CauseTopologySpread Cause = "topology-spread"
	CauseHostPort       Cause = "host-port"
	CauseDevice         Cause = "device"
	CausePoolLimit      Cause = "pool-limit"
	CausePoolUnhealthy  Cause = "pool-unhealthy"
	CauseQuota          Cause = "quota"
	CauseRejected       Cause = "rejected"
	CauseGated          Cause = "gated"
	CauseScheduler      Cause = "scheduler"
	CauseNoNodes        Cause = "no-nodes"
	CauseOther          Cause = "other"
)

// Causes lists every cause that this release gives.
func Causes() []Cause {
	return []Cause{
		CauseTaint, CauseCordon, CauseNodeUnhealthy, CauseSelector, CauseResource, CausePVC,
		CausePodAffinity, CauseTopologySpread, CauseHostPort, CauseDevice, CausePoolLimit, CausePoolUnhealthy,
		CauseQuota, CauseRejected, CauseGated, CauseScheduler, CauseNoNodes, CauseOther,
	}
}

// TaintCause tells a cordon and a node's ill health, which Kubernetes both expresses as taints, from other taints.
func TaintCause(key string) Cause {
	switch key {
	case "node.kubernetes.io/unschedulable":
		return CauseCordon
	case "node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable",
		"node.kubernetes.io/memory-pressure", "node.kubernetes.io/disk-pressure", "node.kubernetes.io/pid-pressure",
		"node.kubernetes.io/network-unavailable", "node.kubernetes.io/out-of-service":
		return CauseNodeUnhealthy
	default:
		return CauseTaint
	}
}
