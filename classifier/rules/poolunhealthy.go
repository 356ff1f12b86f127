package rules

import (
	"cmp"
	"path"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
)

// poolUnhealthyRule is for a pool that would take the pod, and cannot deliver a node.
type poolUnhealthyRule struct{}

var _ poolRule = poolUnhealthyRule{}

func (poolUnhealthyRule) cause() event.Cause { return event.CausePoolUnhealthy }

func (poolUnhealthyRule) reasons() reasons { return nil }

func (poolUnhealthyRule) describePool(_ *Input, f PoolFailure) Finding {
	found := Finding{Key: f.Pool.Name, Obstacle: "the unhealthy pool " + f.Pool.Name}
	commands := []string{inspectPool(f.Pool)}
	if f.Claim != nil {
		commands = []string{remedy.Kubectl("", "describe", "nodeclaim", f.Claim.Name)}
	}
	repair := func(id remedy.AdviceID, title, detail string) {
		found.Advice = advice(id, event.ActionRepair, event.RoleAdmin, title, detail, commands...)
	}
	switch {
	case f.Reason == scaleup.NotReady && f.Pool.Model == nil:
		return describeNotReady(f)
	case f.Reason == scaleup.NotReady:
		found.Detail = "cluster-autoscaler does not grow " + f.its() + ", as too many nodes of the " +
			map[bool]string{true: "cluster", false: "pool"}[f.Subject == "cluster"] + " are not ready"
		repair("repair-group-nodes", "Repair or delete the nodes that are not ready", "")
	case f.Reason == scaleup.NotLaunching && f.Claim != nil:
		culprit := "the pool " + f.Claim.Pool
		found.Key, found.Obstacle = f.Claim.Pool, "the unhealthy pool "+f.Claim.Pool
		found.Detail = "a machine of " + culprit + " does not launch"
		if f.Claim.Pool != f.Pool.Name {
			found.Detail += ", and until it does Karpenter starts none in any pool"
		}
		found.Detail += quoted(f.Quote)
		repair("repair-launch", "Remove what keeps "+culprit+" from launching, or take that pool out of use",
			"Deleting the NodeClaim does not help: Karpenter makes another.")
	case f.Reason == scaleup.NotLaunching && f.Pool.Model != nil:
		found.Detail = "cluster-autoscaler has backed off from " + f.its() + " after a failed scale-up" + quoted(f.Quote)
		repair("repair-launch", "Find out why the cloud adds no machine to the node group "+path.Base(f.Pool.Group.Name),
			"It is often a quota, or a zone that is out of machines. cluster-autoscaler tries again after 5 to 30 minutes.")
	case f.Subject == "capacity":
		found.Detail = "the cloud has no machines for " + f.its() + quoted(f.Quote)
		found.Advice = advice("widen-pool", event.ActionChangePool, event.RoleAdmin,
			"Allow more instance types, zones or capacity types in "+f.its(), "Karpenter keeps trying meanwhile.", commands...)
	case f.Subject == "launch":
		found.Detail = "the machines of " + f.its() + " do not launch" + quoted(f.Quote)
		repair("repair-launch", "Remove what keeps "+f.its()+" from launching", "")
	case f.Reason == scaleup.NotJoining:
		found.Detail = "the machines of " + f.its() + " launch, but do not register as working nodes" + quoted(f.Quote)
		if f.Claim != nil || f.Pool.Model != nil {
			found.Detail = "a machine of " + f.its() + " has been starting" + since(f.Since) + ", and has yet to register as a working node" + quoted(f.Quote)
		}
		repair("repair-registration", "Find out why the machines of "+f.its()+" do not join the cluster",
			"Read a machine's console or its kubelet's log. It is often the node's role, the route to the API server, or the image.")
	case f.Reason == scaleup.NotOffered:
		found.Detail, found.Notes = "Karpenter finds no machine that meets the requirements of "+f.its()+quoted(f.Quote), catalogueNote(f)
		found.Advice = advice("widen-pool", event.ActionChangePool, event.RoleAdmin, "Check the requirements of "+f.its()+" against what the cloud offers", "", commands...)
	default:
		return describeIdle(f)
	}
	return found
}

func describeNotReady(f PoolFailure) Finding {
	class, c := f.Pool.Class, f.Condition
	named := "its " + cmp.Or(class.Kind, "node class") + " " + class.Name
	found := Finding{Key: f.Pool.Name, Obstacle: "the unhealthy pool " + f.Pool.Name}
	title, command := "Repair the "+strings.TrimPrefix(named, "its "), remedy.Kubectl("", "describe", strings.ToLower(class.Kind)+"."+class.Group, class.Name)
	unused := "Karpenter does not use " + f.its()
	switch {
	case c.Reason == "NodeClassNotFound":
		found.Detail = unused + ": " + named + " does not exist"
		title, command = "Create the "+strings.TrimPrefix(named, "its ")+", or correct the pool's nodeClassRef", remedy.Kubectl("", "get", strings.ToLower(class.Kind)+"."+class.Group)
	case c.Type == cluster.ConditionNodeClassReady:
		found.Detail = unused + ": " + named + " is not ready" + parenthesized(cmp.Or(c.Message, c.Reason))
	case c.Type == "":
		found.Detail = "Karpenter has not looked at " + f.its() + ", which has no status"
		title, command = "Check that Karpenter is running, and serves "+named, inspectPool(f.Pool)
	default:
		found.Detail = unused + ", which is not ready" + parenthesized(cmp.Or(c.Message, c.Reason))
		title, command = "Correct "+f.its(), inspectPool(f.Pool)
	}
	found.Advice = advice("repair-pool", event.ActionRepair, event.RoleAdmin, title, "", command)
	return found
}

func parenthesized(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// describeIdle is for a pool that nothing in the API holds back.
func describeIdle(f PoolFailure) Finding {
	autoscaler := f.Pool.Autoscaler()
	found := Finding{
		Key: "idle", Obstacle: "an autoscaler that adds no node",
		Detail: f.its() + " would take the pod, but " + autoscaler + " has not asked for a node",
		Advice: checkAutoscaler(f.Pool),
	}
	switch {
	case f.Since != 0:
		found.Detail = f.its() + " would take the pod, but cluster-autoscaler has written no status" + since(f.Since)
	case f.Subject != "refused" && f.Pool.Model != nil:
		found.Advice[0].Title = "Read cluster-autoscaler's log for why it passes the pod over"
	case f.Subject == "refused":
		found.Key, found.Obstacle = f.Pool.Name, "the unhealthy pool "+f.Pool.Name
		found.Detail = "a node like " + f.Pool.Model.Name + " would take the pod, but cluster-autoscaler says that " + f.its() + " would not"
		found.Advice = advice("check-group-template", event.ActionInvestigate, event.RoleAdmin,
			"Compare the node group of "+f.its()+" with what the pod asks for",
			"For a group without nodes, cluster-autoscaler goes by the cloud's template, which may lack labels or resources that its nodes have.",
			inspectPool(f.Pool))
	}
	return found
}

func checkAutoscaler(pool *scaleup.Pool) []event.Fix {
	return advice("check-autoscaler", event.ActionInvestigate, event.RoleAdmin, "Check that "+pool.Autoscaler()+" is running, and read its log", "",
		inspectPool(pool))
}
