package classifier

import (
	"cmp"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/config"
)

// leastPatience is how long a healthy node may need to start, however short the configured grace.
const leastPatience = 8 * time.Minute

// patience ends a little before the grace, so that the first alert can already say that the node is overdue.
func patience(grace time.Duration) time.Duration { return max(leastPatience, grace-time.Minute) }

// NewScaler gives a view's autoscalers, for pods that they have not heard of.
func NewScaler(view *cluster.View, options Options) *scaleup.Scaler {
	return newScaler(view, new(options.Budget), config.Subject{Cluster: options.Cluster}, nil, options)
}

func newScaler(view *cluster.View, budget *fit.Budget, match config.Subject, stuck []*cluster.Pod, options Options) *scaleup.Scaler {
	return scaleup.New(scaleup.Input{
		View: view, Budget: budget, Now: options.Now, Taints: taints.NewTable(options.Taints), Stuck: stuck,
		PoolLabel: pools.NewIndex(view, options.Advice.PoolLabels).Label(), Patience: patience(options.Noise.For(match, options.Now).AutoscalerGrace),
	})
}

// autoscalerOf gives nil if no autoscaler has spoken, and no node is coming. coming may be nil.
func autoscalerOf(in *rules.Input, coming *scaleup.Coming) *event.Autoscaler {
	word := in.Scaler.Word()
	switch {
	case coming != nil:
		a := &event.Autoscaler{Name: coming.Autoscaler, NodeComing: true, Pools: coming.Pools, ExpectedBy: coming.Due}
		if word.Promises() && word.Autoscaler == coming.Autoscaler {
			a.Message = word.Latest.Message
		}
		return a
	case word.Latest != nil:
		return &event.Autoscaler{Name: word.Autoscaler, Message: hideTaintValues(in.Taints, cmp.Or(word.Refusal, word.Latest).Message)}
	default:
		return nil
	}
}

// awaitNode keeps the cause, which is what holds the nodes that exist, and leaves waiting as the only advice.
func awaitNode(lead rules.Finding, coming *scaleup.Coming) rules.Finding {
	node := "a node"
	if len(coming.Pools) > 0 {
		node += " of the " + words.Pick(len(coming.Pools), "pool ", "pools ") + words.Some(coming.Pools, len(coming.Pools), 3)
	}
	state := node + " is starting"
	if !coming.Requested {
		state = coming.Autoscaler + " is about to start " + node
	}
	lead.Reword(state)
	lead.Asides, lead.Notes = []string{"until then, " + lead.Detail}, nil
	lead.Advice = []event.Fix{remedy.Advice("await-node", event.ActionWait, event.RoleTeam, "Wait: "+state, "That usually takes one to four minutes.")}
	return lead
}

// fargateScheduler starts a machine for each pod, and says nothing of the pod meanwhile.
const fargateScheduler = "fargate-scheduler"

// fargateStart is for a pod of Fargate's that has no verdict.
func fargateStart(in *rules.Input, since time.Time) (rules.Finding, *scaleup.Coming) {
	found := rules.Finding{
		Cause: event.CauseScheduler, Key: fargateScheduler, Obstacle: "Fargate",
		Detail: "Fargate has not given the pod a machine",
		Advice: []event.Fix{remedy.Advice("check-fargate", event.ActionInvestigate, event.RoleAdmin, "Check the pod's Fargate profile",
			"Its subnets need free addresses and a route to the API server, and the account needs quota for Fargate.",
			remedy.Kubectl(in.Key.Namespace, "describe", "pod", in.Workload.Sample.Name))},
	}
	coming := &scaleup.Coming{Autoscaler: "Fargate", Requested: true, Due: since.Add(in.Scaler.Patience)}
	if !in.Now.Before(coming.Due) {
		return found, nil
	}
	found = awaitNode(found, coming)
	found.Reword("Fargate is starting a machine for the pod")
	return found, coming
}
