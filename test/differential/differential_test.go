// Package differential compares unpend with the real scheduler and controllers, on seeded random cases.
package differential

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/klog/v2"

	"github.com/unpend/unpend/test/seeded"
)

const (
	casesPerCluster = 20
	defaultCases    = 300
	// maxExtraCases is how far a short run goes on to meet a rare reason.
	maxExtraCases = 1000
	// maxDisagreements ends a run that has shown enough.
	maxDisagreements = 20
)

var (
	cases       = flag.Int("cases", defaultCases, "how many cases to run")
	first       = flag.Int("first", 0, "the number of the first case")
	seed        = flag.Uint64("seed", 1, "the seed of the clusters and the cases")
	noPods      = flag.Bool("no-pods", false, "pass over the cases that are bare pods")
	labs        = flag.Int("labs", 1, "how many control planes share the work")
	limit       = flag.Duration("limit", 24*time.Hour, "start no new cluster after this long, and report what has run")
	stepTimeout = flag.Duration("patience", time.Minute, "how long to wait for any one step")
)

// run is the state that the runners share.
type run struct {
	*testing.T
	until         time.Time
	coverage      seeded.Coverage
	nextCluster   atomic.Int64
	disagreements atomic.Int64
	minor         atomic.Int64
}

func TestVerdictsAndFixesAgreeWithKubernetes(t *testing.T) {
	// The control plane inherits this, and spends far less of its time collecting garbage.
	t.Setenv("GOGC", "400")
	r := &run{T: t, until: time.Now().Add(*limit)}
	r.nextCluster.Store(int64(*first / casesPerCluster))
	var runners sync.WaitGroup
	for range *labs {
		runners.Go(func() {
			if err := r.work(); err != nil {
				t.Error(err)
			}
		})
	}
	runners.Wait()
	t.Logf("seed %d, %d disagreements\n%s", *seed, r.disagreements.Load(), &r.coverage)
	if unseen := r.uncovered(); len(unseen) > 0 {
		t.Errorf("no case came across %q", unseen)
	}
}

// uncovered lists what a run of the default size or more has yet to cover.
func (r *run) uncovered() []string {
	if *cases < defaultCases || *noPods || time.Now().After(r.until) {
		return nil
	}
	return r.coverage.Missing(mustCover(int(r.minor.Load()))...)
}

// work takes one cluster after another, and runs its cases.
func (r *run) work() error {
	// Cancel the watches first, so that they log no errors as the lab closes.
	ctx, cancel := context.WithCancel(klog.NewContext(r.Context(), klog.New(nil)))
	defer cancel()
	b, err := newRunner(ctx, &r.coverage, false)
	if err != nil {
		return err
	}
	defer b.close()
	r.minor.Store(int64(b.minor))
	for r.disagreements.Load() < maxDisagreements && time.Now().Before(r.until) {
		at := int(r.nextCluster.Add(1) - 1)
		from, to := max(at*casesPerCluster, *first), min((at+1)*casesPerCluster, *first+*cases)
		if from >= to && from < *first+maxExtraCases && len(r.uncovered()) > 0 {
			r.Logf("going on from case %d, for %q", from, r.uncovered())
			to = from + casesPerCluster
		}
		if from >= to {
			break
		}
		if err := b.loadCluster(ctx, newTestCluster(newGenerator(*seed, clusterStream, at, b.minor))); err != nil {
			return fmt.Errorf("building the cluster of case %d: %w", from, err)
		}
		for number := from; number < to; number++ {
			if *noPods && number%workloadEvery != 0 {
				continue
			}
			rerun := fmt.Sprintf("make differential SEED=%d FIRST=%d CASES=1 LABS=1 VERSION=%s", *seed, number, b.lab.Version)
			disagreement, broken := b.runCase(ctx, number)
			if disagreement != nil {
				r.disagreements.Add(1)
				r.Errorf("case %d (%s): %v", number, rerun, disagreement)
			}
			if broken != nil {
				return fmt.Errorf("the lab broke down in case %d (%s): %w", number, rerun, broken)
			}
		}
		if to%500 == 0 {
			r.Logf("reached case %d at %s", to, time.Now().Format(time.TimeOnly))
		}
	}
	return nil
}
