//go:build integrations && unix

package integrations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/test/seeded"
)

const (
	// maxBuilds stops a case whose fixes differ from build to build, as kwok chooses among zones at random.
	maxBuilds = 6
	// longAfter is when a node that still has its start-up taint is plainly not coming.
	longAfter = 30 * time.Minute
)

// trial holds unpend's answers on one case against what Karpenter does.
type trial struct {
	site     *site
	scenario *scenario
	coverage *seeded.Coverage

	// The rest is of the latest build, as far as it got.
	checked, explained *reading
	verdict            plan.Verdict
	diagnosis          event.Diagnosis
}

// run builds the case once for each verified fix or workaround. It leaves the last build in place.
func (t *trial) run(ctx context.Context) error {
	t.coverage.Add("cases")
	var tried []string
	for build := range maxBuilds {
		observed, err := t.start(ctx)
		if err != nil {
			return err
		}
		if build == 0 {
			t.coverage.Add(observed...)
		}
		untried := slices.DeleteFunc(slices.Concat(t.diagnosis.Fixes, t.diagnosis.Workarounds), func(fix event.Fix) bool {
			return !fix.Verified || slices.Contains(tried, fix.Title)
		})
		if len(untried) == 0 {
			return nil
		}
		if build == 0 {
			t.coverage.Add("stuck: has a verified fix or workaround")
		}
		fix := untried[0]
		tried = append(tried, fix.Title)
		if observed, err = tryFix(ctx, t.site, t.scenario, fix); err != nil {
			return fmt.Errorf("the verified %q: %w", fix.Title, err)
		}
		t.coverage.Add(observed...)
		if len(untried) == 1 || build == maxBuilds-1 {
			break
		}
		if err := t.site.karpenter.Wipe(ctx); err != nil {
			return err
		}
	}
	return nil
}

// start builds the case, asks before and after it creates the workload, and judges both answers.
func (t *trial) start(ctx context.Context) (observed []string, err error) {
	t.checked, t.explained, t.diagnosis = nil, nil, event.Diagnosis{}
	before, err := t.site.build(ctx, t.scenario)
	if err != nil {
		return nil, fmt.Errorf("building the cluster: %w", err)
	}
	if t.checked, err = newReading(ctx, t.site, time.Now()); err != nil {
		return nil, err
	}
	t.verdict = t.checked.check(t.scenario)
	if err := t.site.submit(ctx, t.scenario.replicas, t.scenario.workload); err != nil {
		return nil, err
	}
	after, err := t.site.settle(ctx)
	if err == nil && promisesNodes(t.verdict) && len(after.pending()) > 0 && !after.anyStalled() && !after.endless {
		// A slow scheduler is no disagreement.
		if after.state, err = t.site.awaitRollout(ctx, t.scenario); err != nil {
			err = fmt.Errorf("check passed the workload, but %w", err)
		}
	}
	if err != nil {
		return nil, err
	}
	held, err := judgeVerdict(t.scenario, t.verdict, before, after)
	if err != nil || len(after.pending()) == 0 {
		return []string{held}, err
	}
	if after.endless {
		return []string{held, "stuck: Karpenter launches without end"}, nil
	}
	observed, err = t.explain(ctx, after)
	return append(observed, held), err
}

func (t *trial) explain(ctx context.Context, after outcome) (observed []string, err error) {
	if err := await(ctx, func() error { return t.site.usageCounted(ctx) }); err != nil {
		return nil, err
	}
	now := time.Now()
	if after.anyStalled() {
		now = now.Add(longAfter)
	}
	if t.explained, err = newReading(ctx, t.site, now); err != nil {
		return nil, err
	}
	var stuck bool
	if t.diagnosis, stuck = t.explained.explain(t.scenario); !stuck {
		return nil, errors.New("the workload is stuck, and has no diagnosis")
	}
	observed = []string{"stuck", "stuck: " + string(t.diagnosis.Cause)}
	switch coming := t.diagnosis.Autoscaler != nil && t.diagnosis.Autoscaler.NodeComing; {
	case after.anyStalled():
		return append(observed, "a start-up taint stays: no node is said to be coming"),
			errorUnless(!coming, "a node is said to be coming, %s after it got a start-up taint that stays", longAfter)
	case after.refused:
		return append(observed, noNodeComing), errorUnless(!coming, "a node is said to be coming, but Karpenter has refused the pods")
	default:
		return append(observed, "stuck: Karpenter counts on a node that the scheduler refuses"), nil
	}
}
