//go:build integrations && unix

package integrations

import (
	"errors"
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/classifier/remedy"
)

func promisesNodes(v plan.Verdict) bool { return !v.Stuck && !v.NotChecked && len(v.Warnings) == 0 }

// judgeVerdict holds what check said beforehand against what came of the workload, and names what held.
func judgeVerdict(c *scenario, v plan.Verdict, before state, after outcome) (string, error) {
	launched, placed := after.launchedSince(before), c.replicas-len(after.pending())
	switch {
	case v.Stuck && after.anyStalled() && blamesStart(*v.Diagnosis):
		return "stuck as said: behind a start-up taint", errorUnless(placed < c.replicas, "check said stuck, but every replica got a node")
	case v.Stuck && foretellsUselessNode(*v.Diagnosis):
		// Karpenter launches a node unless one that exists has room.
		return "stuck as said: Karpenter misread the pod", errorUnless((len(launched) > 0 || len(before.nodes) > 0) && placed < c.replicas,
			"check said that Karpenter counts on a node in vain, but it launched in %q, and %d replicas got a node", launched, placed)
	case v.Stuck && v.Diagnosis.PendingPods >= c.replicas:
		return launchedNothing, errorUnless(len(launched) == 0 && placed == 0,
			"check said that no replica gets a node, but %d did, and Karpenter launched in %q", placed, launched)
	case v.Stuck:
		return judgePartlyStuck(c, v, placed)
	case !promisesNodes(v) && placed == c.replicas:
		return "the API cannot tell: served", nil
	case !promisesNodes(v):
		return "the API cannot tell: stuck", nil
	}
	if err := onlyIn(v.Pools, launched); err != nil {
		return "", fmt.Errorf("check passed the workload, but %w", err)
	}
	switch {
	case after.endless:
		return "", errors.New("check passed the workload, but Karpenter keeps launching nodes that its pods do not get")
	case placed < c.replicas:
		// Only the node shows that its agent does not come.
		return "a pool can: Karpenter used one that was named, but its start-up taint stays", nil
	case len(launched) == 0:
		return "a node can: Karpenter launched nothing", nil
	case len(v.Pools) == 1:
		return usedNamedPool, nil
	default:
		return "a pool can: Karpenter used some of several named", nil
	}
}

// blamesStart reports whether a diagnosis is of a node that is launched and then never gets ready.
func blamesStart(d event.Diagnosis) bool {
	return d.Cause == event.CausePoolUnhealthy ||
		slices.ContainsFunc(d.Blockers, func(b event.Blocker) bool { return b.Taint != nil && b.Taint.Key == startupTaint.Key })
}

func foretellsUselessNode(d event.Diagnosis) bool {
	contradiction := remedy.Advice("resolve-contradiction", "", "", "", "").Fingerprint
	return slices.ContainsFunc(d.Fixes, func(fix event.Fix) bool { return fix.Fingerprint == contradiction })
}

func judgePartlyStuck(c *scenario, v plan.Verdict, placed int) (string, error) {
	// Under a limit, unpend counts on the smallest machines, and Karpenter may fit more pods on a large one.
	if placed > c.replicas-v.Diagnosis.PendingPods && c.hasLimits() {
		return "partly stuck: Karpenter placed more under a limit", nil
	}
	return "partly stuck as said", errorUnless(placed < c.replicas,
		"check said that %d replicas would be stuck, but all got nodes", v.Diagnosis.PendingPods)
}

func onlyIn(named, launched []string) error {
	unnamed := slices.ContainsFunc(launched, func(pool string) bool { return !slices.Contains(named, pool) })
	return errorUnless(!unnamed, "it named the pools %q, and Karpenter launched in %q", named, launched)
}
