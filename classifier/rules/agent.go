package rules

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// describeAgent is for a start-up taint that stays, or a device that does not appear. pool may be empty.
func describeAgent(in *Input, a *scaleup.Agent, pool string) Finding {
	node := "a new node of the pool " + pool
	if pool == "" {
		node = a.Node.Name
	}
	found := Finding{Key: string(a.Device), Obstacle: "a shortage of " + string(a.Device)}
	symptom, duty := node+" does not offer its "+string(a.Device), "advertise it"
	if a.Taint != nil {
		shown := event.Taint{Key: a.Taint.Key, Effect: string(a.Taint.Effect)}.String()
		found.Key, found.Obstacle = shown, "the taint "+shown
		symptom, duty = node+" keeps the start-up taint "+a.Taint.Key, "remove it"
	}
	if a.Daemon == nil || a.Node == nil {
		found.Detail = symptom + ", and no DaemonSet looks like the agent that should " + duty
		if a.Node == nil {
			found.Detail = node + " would keep the start-up taint " + a.Taint.Key + ", as no DaemonSet could run there to remove it"
		}
		if a.Daemon != nil {
			found.Detail += parenthesized(a.Daemon.Name + " looks like the one")
		}
		found.Advice = advice("install-agent", event.ActionRepair, event.RoleAdmin, "Install or repair the agent that should "+duty, "",
			remedy.Kubectl("", "get", "daemonsets", "-A"))
	} else {
		var why string
		why, found.Advice = whyNoAgent(in, a)
		found.Brief = Brief{Headline: symptom, Rest: "the DaemonSet " + a.Daemon.Namespace + "/" + a.Daemon.Name + ", which should " + duty + ", " + why}
		found.Detail = symptom + ": " + found.Brief.Rest
		found.Notes = []string{"No object says which agent that is. unpend goes by the DaemonSets' names and tolerations."}
	}
	if a.Taint != nil {
		found.Advice[0].Warning = words.Sentences(found.Advice[0].Warning, "Do not tolerate or remove "+a.Taint.Key+": the node is not ready for pods.")
	}
	return found
}

func whyNoAgent(in *Input, a *scaleup.Agent) (string, []event.Fix) {
	d := a.Daemon
	repair := func(title string, command ...string) []event.Fix {
		return advice("repair-agent", event.ActionRepair, event.RoleAdmin, title, "", remedy.Kubectl(d.Namespace, command...))
	}
	switch pod := a.Pod; {
	case a.Unselected != nil:
		return "has no pod there, as it selects " + a.Unselected.String(),
			repair("Give the pool "+a.Unselected.String()+", or widen the selector of "+d.Name, "describe", "daemonset", d.Name)
	case a.Untolerated != nil:
		return letAgentTolerate(in, a)
	case pod == nil:
		return "has no pod there", repair("Find out why "+d.Name+" has no pod there", "describe", "daemonset", d.Name)
	case pod.Waiting != nil:
		return "has a pod for it that is Pending too" + quoted(hideValues(in, pod.Waiting.Message)), repair("Free the Pending pod of "+d.Name, "describe", "pod", pod.Name)
	case !pod.Ready:
		state := ""
		if pod.Fault != nil {
			state = parenthesized(pod.Fault.Reason)
		}
		return "has a pod there that is not Ready" + state, repair("Repair the pod of "+d.Name+" on "+a.Node.Name, "describe", "pod", pod.Name)
	default:
		return "runs there and has not done so", repair("Read the log of "+d.Name+" on "+a.Node.Name, "logs", pod.Name)
	}
}

// hideValues drops a scheduler's message, which may have the values of taints, if the config hides those.
func hideValues(in *Input, message string) string {
	if in.Taints.HidesValues() {
		return ""
	}
	first, _, _ := strings.Cut(message, ". ")
	return first
}

// letAgentTolerate is not verified: that the DaemonSet is the agent is a guess.
func letAgentTolerate(in *Input, a *scaleup.Agent) (string, []event.Fix) {
	const path = "/spec/template/spec/tolerations"
	// The patch appends, so that it shows none of the values that are there.
	var add, remove []remedy.Operation
	var names []string
	present := len(a.Daemon.Template.Template().Spec.Tolerations)
	if present == 0 {
		add = []remedy.Operation{{Op: "add", Path: path, Value: remedy.Encode([]corev1.Toleration{})}}
	}
	for _, taint := range a.Untolerated {
		at := path + "/" + strconv.Itoa(present)
		names = append(names, in.Taints.Show(taint).String())
		add = append(add, remedy.Operation{Op: "add", Path: path + "/-", Value: remedy.Encode(toleration(in, taint))})
		remove = append(remove, remedy.Operation{Op: "test", Path: at + "/key", Value: remedy.Encode(taint.Key)}, remedy.Operation{Op: "remove", Path: at})
	}
	steps := remedy.JSONPatchSteps(a.Daemon.Key(), add, remove)
	fix := remedy.Advice("let-agent-tolerate", event.ActionRepair, event.RoleAdmin, "Let the DaemonSet "+a.Daemon.Name+" tolerate "+words.And(names), "",
		steps.Commands...)
	fix.Undo, fix.Patches, fix.Warning = steps.Undo, steps.Patches, "This restarts its pods on every node."
	return "has no pod there, as it does not tolerate " + words.And(names), []event.Fix{fix}
}
