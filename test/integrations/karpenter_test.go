//go:build integrations && unix

package integrations

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/unpend/unpend/test/seeded"
)

const (
	defaultCases = 20
	// maxExtraCases is how far a short run goes on to exercise every claim.
	maxExtraCases = 40
	// maxDisagreements ends a run that has shown enough.
	maxDisagreements = 20
)

var (
	cases    = flag.Int("cases", defaultCases, "how many cases to run")
	first    = flag.Int("first", 0, "the number of the first case")
	seed     = flag.Uint64("seed", 1, "the seed of the cases")
	labs     = flag.Int("labs", 3, "how many control planes share the work")
	limit    = flag.Duration("limit", 24*time.Hour, "start no new case after this long, and report what has run")
	patience = flag.Duration("patience", time.Minute, "how long to wait for any one step")
)

// The outcomes that show a claim at work. A run of the default size or more must have each.
const (
	launchedNothing = "no pool can: Karpenter launched nothing"
	usedNamedPool   = "a pool can: Karpenter used the one pool named"
	fixWorked       = "verified fix: every replica got a node"
	fixUsedPool     = "verified fix: Karpenter used a pool that it named"
	undoWorked      = "verified fix: the undo restored the objects"
	noNodeComing    = "refused by Karpenter: no node is said to be coming"
)

// run is the state that the labs share.
type run struct {
	*testing.T
	until         time.Time
	coverage      seeded.Coverage
	taken         atomic.Int64
	disagreements atomic.Int64
}

func TestVerdictsAndFixesAgreeWithKarpenter(t *testing.T) {
	// The control plane inherits this, and spends far less of its time collecting garbage.
	t.Setenv("GOGC", "400")
	began := time.Now()
	r := &run{T: t, until: began.Add(*limit)}
	var workers sync.WaitGroup
	for range min(*labs, *cases) {
		workers.Go(func() {
			if err := r.work(); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	t.Logf("seed %d, %d disagreements in %s\n%s", *seed, r.disagreements.Load(), time.Since(began).Round(time.Second), &r.coverage)
	if unseen := r.uncovered(); len(unseen) > 0 {
		t.Errorf("no case came across %q", unseen)
	}
}

func (r *run) uncovered() []string {
	if *cases < defaultCases {
		return nil
	}
	return r.coverage.Missing(launchedNothing, usedNamedPool, fixWorked, fixUsedPool, undoWorked, noNodeComing)
}

// next gives the number of a case that no lab has taken.
func (r *run) next() (number int, more bool) {
	at := int(r.taken.Add(1) - 1)
	wanted := at < *cases || at < *cases+maxExtraCases && len(r.uncovered()) > 0
	return *first + at, wanted && r.disagreements.Load() < maxDisagreements && time.Now().Before(r.until)
}

func (r *run) work() error {
	ctx := r.Context()
	s, err := newSite(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	for number, more := r.next(); more; number, more = r.next() {
		name := fmt.Sprintf("case %d (make test-integrations SEED=%d FIRST=%d CASES=1)", number, *seed, number)
		t := &trial{site: s, scenario: newScenario(*seed, number), coverage: &r.coverage}
		if err := t.run(ctx); err != nil {
			r.disagreements.Add(1)
			r.Errorf("%s: %v\n%s", name, err, t.report(ctx, r.ArtifactDir(), fmt.Sprintf("seed-%d-case-%d", *seed, number)))
		}
		if err := s.karpenter.Wipe(ctx); err != nil {
			return fmt.Errorf("the lab broke down after %s: %w", name, err)
		}
	}
	return nil
}
