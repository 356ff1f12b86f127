package rules

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

// BypassedClaim is for a pod that names its node, with a claim that only the scheduler would bind.
func BypassedClaim(in *Input, pod *cluster.Pod, claim *cluster.Claim) (Finding, []remedy.Change) {
	found := aboutClaim(claim)
	found.Brief = Brief{
		Headline: "its nodeName bypasses the scheduler, so the claim " + claim.Name + " is never bound",
		Rest:     "its class " + *claim.Class + " has volumeBindingMode: WaitForFirstConsumer, which leaves that to the scheduler",
	}
	found.Detail = found.Brief.Headline + ": " + found.Brief.Rest
	node := in.View.Node(pod.Node)
	host := pod.Node
	if node != nil {
		host = cmp.Or(node.Labels[corev1.LabelHostname], host)
	}
	title := "replace nodeName with the nodeSelector " + corev1.LabelHostname + "=" + host
	found.Advice = advice("select-by-hostname", event.ActionCorrect, event.RoleTeam, words.Capitalize(title), "Then delete the pod that has the nodeName.")
	// Only a Deployment replaces a pod that is on a node and never becomes Ready.
	if in.Workload.Kind() != cluster.KindDeployment || in.Workload.Template().Spec.NodeName == "" {
		return found, nil
	}
	c := remedy.Change{
		Kind: remedy.ChangeSelector, Actions: []event.Action{event.ActionCorrect}, Subjects: []string{"nodeName"}, Disruption: remedy.Slight, Needed: true, Title: title,
		EditSpec: func(spec *corev1.PodSpec) {
			spec.NodeName, spec.NodeSelector = "", labels.Merge(spec.NodeSelector, labels.Set{corev1.LabelHostname: host})
		},
	}
	qualifyProvisioning(in, &c, classOf(in, claim), claim)
	c.Doubt = words.Sentences(c.Doubt, "The simulation takes a pod on a node to be running, so it cannot vouch for the rollout past these.")
	return found, []remedy.Change{c}
}
