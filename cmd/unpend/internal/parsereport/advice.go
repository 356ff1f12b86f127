package parsereport

import (
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/message"
)

type advice struct{ meaning, next string }

// adviceFor never suggests tolerating a taint that guards the control plane or reports a node's state.
func adviceFor(c message.Clause) advice {
	switch {
	case c.Reason != message.ReasonTaint:
		return adviceByReason[c.Reason]
	case c.Cause == event.CauseCordon:
		return adviceByReason[message.ReasonUnschedulable]
	case c.Cause == event.CauseNodeUnhealthy:
		return adviceByReason[message.ReasonNodeCondition]
	case c.Taint == nil:
		return advice{
			"The message does not say which taint. It may reserve the nodes, guard the control plane, or report a fault.",
			"read the taints in kubectl describe nodes before you tolerate any.",
		}
	case c.Taint.Key == "node-role.kubernetes.io/control-plane", c.Taint.Key == "node-role.kubernetes.io/master":
		return advice{
			"These are control-plane nodes, which are not meant for workloads.",
			"look at why the other nodes do not fit. If there are none, add a worker.",
		}
	case isLifeCycleTaint(c.Taint.Key):
		return advice{
			"The nodes are starting up or being removed. Do not tolerate this taint.",
			"wait. If it stays, check the agent or controller that should remove it.",
		}
	default:
		return adviceByReason[message.ReasonTaint]
	}
}

func isLifeCycleTaint(key string) bool {
	for _, mark := range []string{
		"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "karpenter.sh/", "readiness.k8s.io/", "not-ready",
		"ClusterAutoscaler", "cluster-autoscaler.kubernetes.io/", "termination", "uninitialized", "NodeWithImpairedVolumes",
	} {
		if strings.Contains(key, mark) {
			return true
		}
	}
	return false
}

var preemptionMeanings = map[message.Preemption]string{
	message.PreemptionNotHelpful: "Evicting other pods would not help, so a higher priority changes nothing.",
	message.PreemptionNoVictims:  "The scheduler found no pod of lower priority to evict.",
	message.PreemptionNever:      "The pod's priority class has preemptionPolicy Never, so nothing is evicted for it.",
	message.PreemptionUnderWay:   "Other pods are being evicted to make room. The pod should start once they have stopped.",
}
