package differential

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/seeded"
)

const defaultWhatifCases = 25

var whatifCases = flag.Int("whatif-cases", defaultWhatifCases, "how many cases of whatif to run")

func TestWhatifAgreesWithDoingIt(t *testing.T) {
	t.Setenv("GOGC", "400")
	var coverage seeded.Coverage
	var next, disagreements atomic.Int64
	var runners sync.WaitGroup
	for range *labs {
		runners.Go(func() {
			ctx, cancel := context.WithCancel(klog.NewContext(t.Context(), klog.New(nil)))
			defer cancel()
			r, err := newRunner(ctx, &coverage, true)
			if err != nil {
				t.Error(err)
				return
			}
			defer r.close()
			for done := int(next.Add(1)); done <= *whatifCases && disagreements.Load() < maxDisagreements; done = int(next.Add(1)) {
				number := *first + done - 1
				disagreement, broken := r.runWhatif(ctx, number)
				if disagreement != nil {
					disagreements.Add(1)
					t.Errorf("case %d (make differential-whatif SEED=%d FIRST=%d CASES=1 LABS=1): %v", number, *seed, number, disagreement)
				}
				if broken != nil {
					t.Errorf("the lab broke down in case %d: %v", number, broken)
					return
				}
			}
		})
	}
	runners.Wait()
	t.Logf("seed %d, %d disagreements\n%s", *seed, disagreements.Load(), &coverage)
	if unseen := coverage.Missing(replacedAsForeseen, strandedAsForeseen); *whatifCases >= defaultWhatifCases && len(unseen) > 0 {
		t.Errorf("no case came across %q", unseen)
	}
}

const (
	replacedAsForeseen = "workload: displaced, and placed as foreseen"
	strandedAsForeseen = "workload: Pending as foreseen"
)

// trial is one case of whatif: some workloads on a cluster, and what is done to its nodes.
type trial struct {
	workloads []*scenario
	// whole has those of them that had all their pods beforehand. The others only compete.
	whole    []*scenario
	verb     whatif.Verb
	edit     whatif.Edit
	nodes    []string
	foreseen whatif.Result
	before   string
}

// runWhatif foresees, does it, and compares. The runner can go on after a disagreement.
func (r *runner) runWhatif(ctx context.Context, number int) (disagreement, broken error) {
	g, c := newGenerator(*seed, whatifStream, number, r.minor), &trial{}
	if err := r.loadCluster(ctx, newRoomyCluster(g)); err != nil {
		return nil, err
	}
	if err := r.populate(ctx, g, c); err != nil {
		return nil, err
	}
	r.cache.read(func() {
		r.choose(g, c)
		view := r.cache.view
		s := whatif.Scenario{Verb: c.verb, Edit: c.edit}
		for _, name := range c.nodes {
			s.Nodes = append(s.Nodes, view.Node(name))
		}
		c.foreseen, c.before = whatif.New(view, classifier.Options{Now: time.Now()}).Foresee(s), r.allPlacements(c)
	})
	r.coverage.Add("cases", "cases: "+string(c.verb), "verdict: "+string(c.foreseen.Verdict))
	if err := r.doAndCompare(ctx, c); err != nil {
		disagreement = fmt.Errorf("%w\n%s", err, r.describeTrial(c))
	}
	return disagreement, r.clearTrial(ctx, c)
}

func (r *runner) doAndCompare(ctx context.Context, c *trial) error {
	var uids sets.Set[types.UID]
	r.cache.read(func() { uids = r.podUIDs() })
	holding, err := r.do(ctx, c)
	if err != nil {
		return err
	}
	for _, budget := range c.foreseen.Budgets {
		if !budget.May && !holding.Has(budget.Name) {
			return fmt.Errorf("the budget %s has not held the drain up", budget.Name)
		}
	}
	for name := range holding {
		if !slices.ContainsFunc(c.foreseen.Budgets, func(b whatif.Budget) bool { return b.Name == name }) {
			return fmt.Errorf("the budget %s holds the drain up", name)
		}
		r.coverage.Add("budget: holds the drain up as foreseen")
	}
	if err := r.compareOutcome(ctx, c, c.foreseen.Diagnoses, uids); err != nil || c.foreseen.Verdict.Problem() || c.verb == whatif.Lose {
		return err
	}
	r.cache.read(func() { uids = r.podUIDs() })
	if restarted, err := r.restartMisplaced(ctx, c); err != nil || !restarted {
		return err
	}
	r.coverage.Add("cases: with a restart")
	if err := r.compareOutcome(ctx, c, c.foreseen.Latent, uids); err != nil {
		return fmt.Errorf("after a restart, %w", err)
	}
	return nil
}

func (r *runner) podUIDs() sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, pod := range r.cache.objects[cluster.KindPod] {
		uids.Insert(pod.GetUID())
	}
	return uids
}

// compareOutcome waits until every workload is as foreseen. The pods with the UIDs were there before.
func (r *runner) compareOutcome(ctx context.Context, c *trial, diagnoses []whatif.Diagnosis, uids sets.Set[types.UID]) error {
	var observed []string
	check := func() error {
		observed = nil
		if err := r.allSettled(c); err != nil {
			return err
		}
		for _, s := range c.whole {
			at := slices.IndexFunc(diagnoses, func(d whatif.Diagnosis) bool { return d.Workload.Name == s.key.Name })
			switch err := r.scheduled(s); {
			case at >= 0 && diagnoses[at].May:
				observed = append(observed, fmt.Sprintf("workload: may be Pending, and is: %t", err != nil))
			case at >= 0 && err == nil:
				return fmt.Errorf("%s has all its pods, and we said that it would not", s.key.Name)
			case at >= 0:
				observed = append(observed, strandedAsForeseen)
			case err != nil && c.excuses(s):
				observed = append(observed, "workload: Pending, in a case that is not safe")
			case err != nil:
				return fmt.Errorf("we did not foresee that %w", err)
			case slices.ContainsFunc(r.progress(s).pods, func(pod *corev1.Pod) bool { return !uids.Has(pod.UID) }):
				observed = append(observed, replacedAsForeseen)
			}
		}
		return nil
	}
	err := r.awaitRenewing(ctx, c, check)
	if err == nil {
		r.coverage.Add(observed...)
	}
	return err
}

// awaitRenewing deletes the Pending pods now and then while it waits. The scheduler can overlook that a pod's obstacle
// or victim has gone, until its periodic retry, and a new pod gets a fresh verdict.
func (r *runner) awaitRenewing(ctx context.Context, c *trial, check func() error) (err error) {
	for deadline := time.Now().Add(*stepTimeout / 2); time.Now().Before(deadline); {
		short, cancel := context.WithTimeout(ctx, 5*time.Second)
		err = r.cache.await(short, check)
		if cancel(); err == nil {
			return nil
		}
		if failed := r.deletePods(ctx, c, func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" }); failed != nil {
			return failed
		}
	}
	return err
}

// excuses reports whether whatif has said that it cannot name every workload: which pods are preempted may be open.
func (c *trial) excuses(s *scenario) bool {
	return len(c.foreseen.Diagnoses)+len(c.foreseen.Latent) > 0 && slices.ContainsFunc(c.workloads, func(other *scenario) bool {
		return priorityRank(other) > priorityRank(s)
	})
}

func (r *runner) allSettled(c *trial) error {
	for _, s := range c.workloads {
		if err := r.settled(s); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) allPlacements(c *trial) string {
	var lines []string
	for _, s := range c.workloads {
		lines = append(lines, r.placements(s))
	}
	return strings.Join(lines, "\n")
}

func (r *runner) describeTrial(c *trial) string {
	foreseen := c.foreseen
	text := fmt.Sprintf("%s %q %+v: %s, budgets %+v, lost %d\n", c.verb, c.nodes, c.edit, foreseen.Verdict, foreseen.Budgets, len(foreseen.Lost))
	for _, d := range slices.Concat(foreseen.Diagnoses, foreseen.Latent) {
		text += fmt.Sprintf("  %s (may: %t): %s\n", d.Workload, d.May, d.Summary)
	}
	all := &scenario{key: c.workloads[0].key, workload: c.workloads[0].workload, supporting: c.workloads[0].supporting}
	for _, s := range c.workloads[1:] {
		all.supporting = slices.Concat(all.supporting, s.supporting, []objects.Object{s.workload})
	}
	r.cache.read(func() { text += "Pods before:\n" + c.before + "\nPods after:\n" + r.allPlacements(c) + "\n" })
	return text + r.describe(all)
}

func (r *runner) clearTrial(ctx context.Context, c *trial) (err error) {
	nodes := r.testCluster.nodes
	// No node needs putting back, as the next case brings its own.
	r.testCluster.nodes = nil
	for _, s := range c.workloads {
		err = errors.Join(err, r.api.remove(ctx, s.key, 0))
	}
	for _, s := range c.workloads {
		err = errors.Join(err, r.clear(ctx, s))
	}
	r.testCluster.nodes = nodes
	return err
}
