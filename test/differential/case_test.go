package differential

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/objects"
)

const (
	// shellShare is the percentage of cases whose fixes are pasted into a shell. kubectl is slow to start.
	shellShare = 6
	// maxBuilds stops a case whose fixes differ from build to build, as the scheduler breaks ties at random.
	maxBuilds = 6
	// shortCapacityShare is the percentage of a short run's cases that get the nodes that they ask for. Each waits out
	// the scheduler's back-off.
	shortCapacityShare = 12
)

// runCase builds a case once for each verified fix or workaround, and for its capacity. The runner can go on after a disagreement.
func (r *runner) runCase(ctx context.Context, number int) (disagreement, broken error) {
	g := newGenerator(*seed, shellStream, number, r.minor)
	shell, addsNodes := g.Chance(shellShare), g.Chance(shortCapacityShare) || *cases != defaultCases
	var tried []string
	for build, more := 0, true; more && build < maxBuilds; build++ {
		s := newScenario(newGenerator(*seed, caseStream, number, r.minor), r.testCluster, number, r.newName("case"))
		if err := r.prepare(ctx, s); err != nil {
			return nil, err
		}
		offers, err := r.diagnose(ctx, s)
		if err == nil {
			err = r.checkOffers(ctx, s, offers)
		}
		if build == 0 {
			r.coverage.Add(append(s.observed, "cases", "cases: "+s.key.Kind)...)
		}
		offers = filter(offers, func(o offer) bool {
			return (o.Verified || o.isWholeCapacity() && addsNodes) && !slices.Contains(tried, o.Title)
		})
		if more = len(offers) > 1; err == nil && len(offers) > 0 {
			tried, err = append(tried, offers[0].Title), r.try(ctx, s, offers[0], shell)
		}
		if err != nil {
			return fmt.Errorf("%w\n%s", err, r.describe(s)), r.clear(ctx, s)
		}
		if err := r.clear(ctx, s); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// diagnose lets a case settle, checks our verdict on it, and gives its fixes and workarounds.
func (r *runner) diagnose(ctx context.Context, s *scenario) (offers []offer, err error) {
	start := r.launch
	if s.key.Kind == cluster.KindPod {
		start = r.comparePod
	}
	if err := start(ctx, s); err != nil {
		return nil, err
	}
	if err := r.renewOverlooked(ctx, s); err != nil {
		return nil, err
	}
	if s.rivals > 0 {
		if err := r.cache.await(ctx, func() error { return r.settled(s) }); err != nil {
			return nil, err
		}
		if err := r.addRivals(ctx, s); err != nil {
			return nil, err
		}
	}
	err = r.cache.await(ctx, func() error {
		if err := r.settled(s); err != nil {
			return err
		}
		if s.key.Kind != cluster.KindPod {
			if err := r.compareWorkload(s); err != nil {
				return err
			}
		}
		diagnosis, stuck := classifier.Diagnose(r.cache.view, cluster.WorkloadKey(s.key),
			classifier.Options{Now: time.Now(), SkipGracePeriod: true})
		if offers = offersOf(diagnosis); !stuck {
			return r.scheduled(s)
		}
		return errorUnless(len(diagnosis.Fixes) > 0, "the diagnosis has neither a fix nor advice: %s", diagnosis.Summary)
	})
	return offers, err
}

func (r *runner) try(ctx context.Context, s *scenario, o offer, shell bool) error {
	apply := r.applyPatches
	if shell && o.Capacity == nil {
		apply = r.applyCommands
	}
	var before string
	r.cache.read(func() { before = r.placements(s) })
	s.observed, r.stale.pods = nil, true
	r.stale.nodes = slices.ContainsFunc(o.Patches, func(p event.Patch) bool { return p.Target.Kind == cluster.KindNode })
	if err := apply(ctx, s, o.Fix); err != nil {
		return fmt.Errorf("the %s %q does not work: %w\n%s\nPods before the fix:\n%s",
			o.noun(), o.Title, err, strings.Join(o.Commands, "\n"), before)
	}
	r.coverage.Add(slices.Concat(s.observed, changesIn(o.Fix), successes(o, s.key.Kind))...)
	return nil
}

func (r *runner) placements(s *scenario) string {
	var lines []string
	for _, pod := range r.progress(s).pods {
		lines = append(lines, fmt.Sprintf("  %s (%s): %s%s", pod.Name, pod.Spec.Containers[0].Image, pod.Spec.NodeName,
			schedulerMessage(pod)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// describe gives a case as YAML, without the fixtures.
func (r *runner) describe(s *scenario) string {
	var text strings.Builder
	r.cache.read(func() { fmt.Fprintf(&text, "Pods now:\n%s\n", r.placements(s)) })
	add := func(comment string, object objects.Object) {
		encoded, err := yaml.Marshal(object)
		fmt.Fprintf(&text, "--- # %s\n%s", comment, encoded)
		if err != nil {
			text.WriteString(err.Error())
		}
	}
	add("the workload", s.workload)
	if s.update != nil {
		updated := s.workload.DeepCopyObject().(objects.Object)
		*templateOf(updated) = *s.update
		add("its update", updated)
	}
	if s.scaledFrom > 0 {
		fmt.Fprintf(&text, "# It is then scaled up to %d replicas.\n", s.replicas)
	}
	for _, rival := range s.rivalPods {
		add("a rival", rival)
	}
	for _, object := range s.supporting {
		add("its setting", object)
	}
	for _, node := range r.testCluster.nodes {
		add("a node", node)
	}
	for _, n := range r.testCluster.existing {
		pod, comment := n.pod.DeepCopy(), "an existing pod"
		if n.status != nil {
			pod.Status = *n.status
		} else if n.terminating {
			comment = "a terminating pod"
		}
		add(comment, pod)
	}
	return text.String()
}
