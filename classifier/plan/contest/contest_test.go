package contest_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/contest"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
	"github.com/unpend/unpend/test/seeded"
)

// instance is a small random cluster, and the pods that want its nodes.
type instance struct {
	view     *cluster.View
	entrants []contest.Entrant
}

var apps = []string{"web", "db", "cache"}

func newInstance(r seeded.Rand) instance {
	in, trimmer := instance{view: cluster.NewView()}, &cluster.Trimmer{}
	put := func(object Object) {
		record, _ := trimmer.Trim(object)
		in.view.Put(record)
	}
	nodes := r.Between(2, 4)
	for i := range nodes {
		node := Node(fmt.Sprint("n", i), Allocatable("cpu", seeded.Pick(r, "2", "3", "4", "6")), Allocatable("memory", seeded.Pick(r, "4Gi", "8Gi")))
		if r.Chance(90) {
			Zone(seeded.Pick(r, "a", "b", "c"))(node)
		}
		if r.Chance(10) {
			Cordoned()(node)
		}
		put(node)
	}
	for i := range r.Between(0, 3) {
		put(Pod("shop", fmt.Sprint("resident-", i), OnNode(fmt.Sprint("n", r.IntN(nodes))), PodLabel("app", seeded.Pick(r, apps...)), Request("cpu", "1")))
	}
	for i := range r.Between(1, 3) {
		app, key := seeded.Pick(r, apps...), func() string { return seeded.Pick(r, corev1.LabelHostname, corev1.LabelTopologyZone) }
		pod := Pod("shop", fmt.Sprint("new-", i), PodLabel("app", app), Request("cpu", seeded.Pick(r, "500m", "1", "1500m", "2")), Request("memory", seeded.Pick(r, "1Gi", "3Gi")))
		for range seeded.Pick(r, 0, 0, 1, 1, 2) {
			peer := seeded.Pick(r, app, app, seeded.Pick(r, apps...))
			seeded.Pick(r, Spread(peer, key()), Spread(peer, key()), AntiAffinity(peer, key()), following(peer, key()), HostPort(80),
				NodeSelector(corev1.LabelTopologyZone, "a"))(pod)
		}
		in.entrants = append(in.entrants, contest.Entrant{Pod: fit.Pod{PodInfo: cluster.NewPodInfo(pod), Spec: &pod.Spec}, Count: r.Between(1, 2+1/(i+1))})
	}
	return in
}

func following(app, key string) Option {
	return PodSpec(func(spec *corev1.PodSpec) {
		spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
			TopologyKey: key, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}},
		}}}}
	})
}

func TestWhatIsAssuredHoldsInEveryOrder(t *testing.T) {
	var sure, shown, stranded int
	for number := range uint64(1000) {
		in := newInstance(seeded.New(1, number))
		judge := contest.New(in.view, in.entrants)
		// A gradual one can end in every way that another can.
		for i, worst := range judge.Explore(number%2 == 0) {
			assured, fewest := judge.Judge(i).Assured, worst.Placed
			if assured > fewest {
				t.Errorf("instance %d: %d pods of entrant %d are assured, and some order places %d", number, assured, i, fewest)
			}
			switch count := in.entrants[i].Count; {
			case fewest < count:
				stranded++
			case assured == count:
				sure, shown = sure+1, shown+1
			default:
				sure++
			}
		}
	}
	t.Logf("%d entrants can be stranded; of %d that cannot, that was shown for %d", stranded, sure, shown)
	if stranded < 500 || shown*100 < sure*85 {
		t.Error("too few instances are hard, or too many that are safe could not be shown to be")
	}
}

func TestSumsDecideAmongManyNodes(t *testing.T) {
	view, trimmer := cluster.NewView(), &cluster.Trimmer{}
	for i := range 100 {
		record, _ := trimmer.Trim(Node(fmt.Sprint("n", i), Allocatable("cpu", "4"), Allocatable("memory", "16Gi")))
		view.Put(record)
	}
	entrant := func(count int, cpu, memory string) contest.Entrant {
		pod := Pod("shop", "web", Request("cpu", cpu), Request("memory", memory))
		return contest.Entrant{Pod: fit.Pod{PodInfo: cluster.NewPodInfo(pod), Spec: &pod.Spec}, Count: count}
	}
	for name, c := range map[string]struct {
		entrants []contest.Entrant
		assured  int
	}{
		"like pods fill the nodes exactly":                 {[]contest.Entrant{entrant(400, "1", "1Gi")}, 400},
		"and no further":                                   {[]contest.Entrant{entrant(401, "1", "1Gi")}, 400},
		"a small pod on each node keeps a large one off":   {[]contest.Entrant{entrant(1, "4", "1Gi"), entrant(100, "100m", "1Gi")}, 0},
		"one fewer leaves it a node":                       {[]contest.Entrant{entrant(1, "4", "1Gi"), entrant(99, "100m", "1Gi")}, 1},
		"one large pod does not make the small ones large": {[]contest.Entrant{entrant(1, "1", "4Gi"), entrant(1, "4", "16Gi"), entrant(500, "500m", "2Gi")}, 1},
	} {
		if got := contest.New(view, c.entrants).Judge(0).Assured; got != c.assured {
			t.Errorf("%s: %d are assured, want %d", name, got, c.assured)
		}
	}
}

func TestExploringKnowsTheOthersOwnRules(t *testing.T) {
	view, trimmer := cluster.NewView(), &cluster.Trimmer{}
	for _, node := range []Object{Node("a", Allocatable("cpu", "3")), Node("closed", Cordoned())} {
		record, _ := trimmer.Trim(node)
		view.Put(record)
	}
	entrant := func(count int, app string, options ...Option) contest.Entrant {
		pod := Pod("shop", app, append(options, Request("cpu", "1500m"))...)
		return contest.Entrant{Pod: fit.Pod{PodInfo: cluster.NewPodInfo(pod), Spec: &pod.Spec}, Count: count}
	}
	for name, c := range map[string]struct {
		rule    Option
		gradual bool
		placed  int
	}{
		"a host port keeps the second rival out":             {HostPort(80), true, 1},
		"so does a spread that counts the cordoned node":     {Spread("rival", corev1.LabelHostname), false, 1},
		"but not while an old pod may still be on that node": {Spread("rival", corev1.LabelHostname), true, 0},
	} {
		judge := contest.New(view, []contest.Entrant{entrant(1, "web"), entrant(2, "rival", c.rule)})
		if worst := judge.Explore(c.gradual); worst == nil || worst[0].Placed != c.placed || judge.Judge(0).Assured != 0 {
			t.Errorf("%s: got %+v, want %d placed at worst, and none assured without exploring", name, worst, c.placed)
		}
	}
}
