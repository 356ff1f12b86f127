//go:build integrations && unix

package integrations

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab/karpenter"
)

// tryFix pastes a verified fix or workaround and then its undo, and names what held.
func tryFix(ctx context.Context, s *site, c *scenario, fix event.Fix) (observed []string, err error) {
	before, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	if err := leavesPoolNodes(fix, before); err != nil {
		return nil, err
	}
	original, err := paste(ctx, s, c, nil)
	if err != nil {
		return nil, err
	}
	changed, err := paste(ctx, s, c, fix.Commands)
	if err != nil {
		return nil, err
	}
	if tolerates(changed.Pod, startupTaint) {
		return nil, errors.New("it tolerates a start-up taint")
	}
	after, err := s.awaitRollout(ctx, c)
	if err != nil {
		return nil, err
	}
	launched := after.launchedSince(before)
	if err := onlyIn(fix.Pools, launched); err != nil {
		return nil, err
	}
	observed = []string{fixWorked, fmt.Sprint("verified fix: ", fix.Actions)}
	if len(launched) > 0 {
		observed = append(observed, fixUsedPool)
	}
	if len(fix.Undo) == 0 {
		return observed, nil
	}
	restored, err := paste(ctx, s, c, fix.Undo)
	if err != nil {
		return nil, fmt.Errorf("its undo fails: %w", err)
	}
	diff := cmp.Diff(original, restored, cmpopts.EquateEmpty())
	return append(observed, undoWorked), errorUnless(diff == "", "its undo does not restore the objects (-before +after):\n%s", diff)
}

// leavesPoolNodes fails a change to a node that a pool owns, as it dies with that node.
func leavesPoolNodes(fix event.Fix, now state) error {
	for _, node := range now.nodes {
		pool := node.Labels[karpenter.LabelPool]
		if pool != "" && slices.ContainsFunc(fix.Patches, func(p event.Patch) bool {
			return p.Target.Kind == cluster.KindNode && p.Target.Name == node.Name
		}) {
			return fmt.Errorf("it changes the node %s, which the pool %s owns", node.Name, pool)
		}
	}
	return nil
}

// settings is what a fix may change, and its undo must restore.
type settings struct {
	Pod   corev1.PodSpec
	Pools []karpenter.NodePoolSpec
}

// paste runs commands in a shell, as a person would, and gives the settings after them.
func paste(ctx context.Context, s *site, c *scenario, commands []string) (settings, error) {
	for _, command := range commands {
		bounded, cancel := context.WithTimeout(ctx, *patience)
		_, err := s.lab.Shell(bounded, command)
		err = errors.Join(err, bounded.Err())
		cancel()
		if err != nil {
			return settings{}, err
		}
	}
	rollout, rolloutErr := s.rollout(ctx, c)
	pools, err := s.karpenter.Pools(ctx)
	now := settings{Pod: rollout.spec}
	for _, pool := range pools {
		now.Pools = append(now.Pools, pool.Spec)
	}
	return now, errors.Join(rolloutErr, err)
}
