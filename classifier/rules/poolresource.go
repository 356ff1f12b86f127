package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/remedy"
	"github.com/unpend/unpend/classifier/words"
)

func (resourceRule) describePool(in *Input, f PoolFailure) Finding {
	requests := "the pod requests " + f.Request.String() + " " + f.Subject
	found := Finding{Key: f.Subject, Obstacle: "a shortage of " + f.Subject, Notes: catalogueNote(f)}
	if f.Reason == scaleup.NoDevice {
		found.Detail = requests + ", and " + f.its() + " has no machines with that"
		found.Advice = advice("add-pool-with-resource", event.ActionAddCapacity, event.RoleAdmin, "Add a pool with "+f.Subject, "", inspectPool(f.Pool))
		if meant, typo := words.Meant(f.Subject, resourceNames(in)); typo {
			found.suggest(meant + " was meant")
			found.Advice = advice("correct-resource-name", event.ActionCorrect, event.RoleTeam, "Correct "+f.Subject+" to "+meant, "")
		}
		return found
	}
	if f.Overhead.Value > 0 {
		requests += " beside the DaemonSets' " + f.Overhead.String()
	}
	found.Detail = requests + ", and Karpenter finds no machine that large for " + f.its()
	if !f.Inferred && f.Most.Value == 0 {
		found.Detail = requests + ", more than any machine has"
	} else if !f.Inferred {
		found.Detail = fmt.Sprintf("%s, too much for the largest machine of %s (%s %s)", requests, f.its(), f.Most, f.Subject)
	}
	if f.Most.Value > 0 {
		found.Shortage = &event.Shortage{Resource: f.Subject, Requested: f.Request.String(), Free: roomIn(f.Failure, f.Pool).String(), Total: f.Most.String()}
	}
	found.Advice = advice("allow-larger-machines", event.ActionChangePool, event.RoleAdmin, "Allow larger machines in "+f.its()+", or add a pool of them",
		"A machine must have more than the pod and the DaemonSets request, as the kubelet keeps some for itself.", inspectPool(f.Pool))
	if selected, only := onlyMachineType(in.Workload.StuckSpec()); only {
		found.Advice = advice("select-larger-machine", event.ActionCorrect, event.RoleTeam, "Select a larger machine type than "+selected,
			"The pod allows only that type, which cannot hold it even when empty.")
	}
	return found
}

// roomIn gives what the pool's largest machine has for a pod. A label gives its whole size, of which the system keeps a part.
func roomIn(f *scaleup.Failure, pool *scaleup.Pool) cluster.Amount {
	room := f.Most
	if pool.Model == nil {
		room = scaleup.Allocatable(room)
	}
	room.Value = max(0, room.Value-f.Overhead.Value)
	return room
}

func (resourceRule) poolChanges(in *Input, a remedy.Attempt, v *scaleup.Verdict) []remedy.Change {
	f := v.Lead()
	if f.Reason != scaleup.TooLarge || !slices.Contains(a.Home.Pools.Own, v) {
		return nil
	}
	if corrected := correctUnits(in, a, f.Request.Name); corrected != nil || f.Most.Value == 0 {
		return corrected
	}
	return lowerTo(in, a, cluster.Resources{roomIn(f, v.Pool)})
}

// poolCouldHold reports whether a pool at home may have a machine that is large enough.
func poolCouldHold(a remedy.Attempt) bool {
	return slices.ContainsFunc(a.Home.Pools.Own, func(v *scaleup.Verdict) bool { return !v.Has(scaleup.TooLarge) })
}

func resourcesOf(failures []*fit.Failure) (names []corev1.ResourceName) {
	for _, f := range failures {
		if f.Cause == event.CauseResource {
			names = append(names, corev1.ResourceName(f.Subject))
		}
	}
	return names
}

func (hostPortRule) describePool(_ *Input, f PoolFailure) Finding {
	holder := "the DaemonSet " + f.Daemon.Namespace + "/" + f.Daemon.Name
	return Finding{
		Key: f.Subject, Obstacle: "host port " + f.Subject,
		Detail: holder + " takes host port " + f.Subject + " on every node of " + f.its() + ", so a new one would not help",
		Advice: advice("drop-host-port", event.ActionInvestigate, event.RoleTeam, "Use another port than "+f.Subject+", or keep "+holder+" out of a pool",
			"A node can give a port to one pod only. With hostNetwork, every container port is a host port."),
	}
}
