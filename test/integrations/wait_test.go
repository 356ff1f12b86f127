//go:build integrations && unix

package integrations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollEvery = 200 * time.Millisecond
	// refusalsNeeded is two, since the first pass may have begun before the last change.
	refusalsNeeded = 2
	// idlePasses is how often Karpenter may count on a node that the scheduler does not use, before that is the outcome.
	idlePasses = 15
	// maxClaims is more than any case needs. Karpenter goes on launching for a pod that the scheduler keeps off the new nodes.
	maxClaims = 18
)

// await calls check until it gives nil, and gives its last error when patience runs out.
func await(ctx context.Context, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollEvery, *patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("after %s, %w", *patience, last)
	}
	return nil
}

// outcome is a state in which Karpenter has had its turn.
type outcome struct {
	state
	// refused means that some pods are Pending, and Karpenter has turned down each of them.
	refused bool
	// endless means that it keeps launching nodes that the pods do not get.
	endless bool
}

// settle waits until every pod has a node, or Karpenter's log shows that it will do no more for them.
func (s *site) settle(ctx context.Context) (o outcome, err error) {
	var placements string
	var mark int
	err = await(ctx, func() (err error) {
		// The log is read first, so that the state has the claims of the passes that are counted.
		decisions, err := s.karpenter.Log.Since(mark)
		if err != nil {
			return err
		}
		if o.state, err = s.read(ctx); err != nil {
			return err
		}
		if o.endless = len(o.claims) > maxClaims; o.endless {
			return nil
		}
		if err := o.busy(); err != nil {
			placements = ""
			return err
		}
		pending := o.pending()
		o.refused = len(pending) > 0 &&
			!slices.ContainsFunc(pending, func(pod *corev1.Pod) bool { return decisions.Refusals(pod.Name) < refusalsNeeded })
		if now := o.placements(); len(pending) > 0 && now != placements {
			placements = now
			if mark, err = s.karpenter.Log.Mark(); err != nil {
				return err
			}
		} else if len(pending) == 0 || o.refused || decisions.Passes >= idlePasses {
			return nil
		}
		return errors.Join(errors.New("the pods await Karpenter's decision"), s.karpenter.Nudge(ctx, pending[0]))
	})
	return o, err
}

// awaitRollout waits until the workload has all its replicas on nodes.
func (s *site) awaitRollout(ctx context.Context, c *scenario) (now state, err error) {
	err = await(ctx, func() error {
		rollout, err := s.rollout(ctx, c)
		if err != nil {
			return err
		}
		if now, err = s.read(ctx); err != nil {
			return err
		}
		if err := now.busy(); err != nil {
			return err
		}
		if pending := now.pending(); len(pending) > 0 {
			return errors.Join(fmt.Errorf("%d pods have no node", len(pending)), s.karpenter.Nudge(ctx, pending[0]))
		}
		return errorUnless(rollout.done, "the rollout has not ended")
	})
	return now, err
}

func errorUnless(holds bool, format string, arguments ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, arguments...)
}
