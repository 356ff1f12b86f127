package plan

import (
	"reflect"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/diagnosistest"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
	"github.com/unpend/unpend/test/scene"
)

var now = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func newScene(all ...Object) *scene.Scene {
	s := scene.New(func() time.Time { return now })
	for _, kind := range []string{
		cluster.KindPod, cluster.KindNode, cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass,
		cluster.KindQuota, cluster.KindLimitRange, cluster.KindPriorityClass,
	} {
		s.View.Coverage[kind] = cluster.Complete
	}
	for _, object := range all {
		s.Put(object)
	}
	return s
}

func input(manifest ...Object) Input {
	var in Input
	for _, object := range manifest {
		in.Objects = append(in.Objects, object)
	}
	return in
}

func apply(s *scene.Scene, manifest ...Object) Result {
	return Check(s.View, input(manifest...), classifier.Options{Now: now})
}

// causeOf is empty if nothing would be stuck.
func causeOf(result Result) event.Cause {
	for _, verdict := range result.Verdicts {
		if verdict.Stuck {
			return verdict.Diagnosis.Cause
		}
	}
	return ""
}

func TestCheckChangesNeitherTheViewNorTheObjects(t *testing.T) {
	old := Pod("shop", "old", OnNode("a"), Request("cpu", "1"))
	s, web := newScene(Node("a"), old), Deployment("shop", "web", Request("cpu", "3"))
	written := web.DeepCopy()
	for range 2 {
		result := apply(s, web, Pod("shop", "old"), DaemonSet("shop", "agent"),
			Quota("shop", "few", map[string]string{"pods": "3"}))
		if result.Problem() {
			t.Fatalf("got %+v", result)
		}
	}
	if pods := s.View.Node("a").Pods; len(pods) != 1 || pods[0].Requests.Get(corev1.ResourceCPU) != 1000 {
		t.Errorf("the node now has the pods %+v", pods)
	}
	for _, kind := range []string{cluster.KindQuota, cluster.KindDaemonSet} {
		for object := range s.View.All(kind) {
			t.Errorf("the view now has %v", object.Key())
		}
	}
	if !reflect.DeepEqual(web, written) {
		t.Errorf("the Deployment is now %+v", web)
	}
}

func TestWorkloadsMustFitTogether(t *testing.T) {
	big := Request("cpu", "3")
	for _, c := range []struct {
		name     string
		manifest []Object
		stuck    []string
	}{
		{"the first takes the room", []Object{Deployment("shop", "a", big), Deployment("shop", "b", big)}, []string{"b"}},
		{"a DaemonSet goes first", []Object{Deployment("shop", "a", big), DaemonSet("shop", "b", big)}, []string{"a"}},
		{"a Job goes last", []Object{Job("shop", "a", big), Deployment("shop", "b", big)}, []string{"a"}},
		{"Jobs take nothing from each other", []Object{Job("shop", "a", big), CronJob("shop", "b", big)}, nil},
		{"the later of one name counts", []Object{Deployment("shop", "a", big, Replicas(2)),
			Deployment("shop", "a", big)}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stuck []string
			for _, verdict := range apply(newScene(Node("a")), c.manifest...).Verdicts {
				if verdict.Stuck {
					stuck = append(stuck, verdict.Workload.Name)
				}
			}
			if !slices.Equal(stuck, c.stuck) {
				t.Errorf("stuck: %v, want %v", stuck, c.stuck)
			}
		})
	}
}

func TestTheLiveTemplateShowsWhetherThereIsARollout(t *testing.T) {
	// The node has no room for a surge.
	web := Deployment("shop", "web", Request("cpu", "3"))
	live := web.DeepCopy()
	setDefaults(live)
	otherImage := live.Spec.Template.DeepCopy()
	otherImage.Spec.Containers[0].Image = "example.com/app:0"
	for _, c := range []struct {
		name     string
		live     *corev1.PodTemplateSpec
		stuck    bool
		warnings int
	}{
		{"the same", &live.Spec.Template, false, 0},
		{"another image", otherImage, true, 0},
		{"unknown", nil, false, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(Node("a"))
			set := s.Revise(live, "old")
			s.Spawn(set, set.Spec.Template, s.Bound("a"))
			in := input(web)
			in.LiveTemplates = map[cluster.Key]*corev1.PodTemplateSpec{{Namespace: "shop", Kind: cluster.KindDeployment,
				Name: "web"}: c.live}
			got := Check(s.View, in, classifier.Options{Now: now}).Verdicts[0]
			if got.Stuck != c.stuck || len(got.Warnings) != c.warnings {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAClaimWithoutAClassGetsTheNewestDefault(t *testing.T) {
	class := func(name string, age time.Duration) Object {
		return StorageClass(name, Annotation("storageclass.kubernetes.io/is-default-class", "true"),
			Edit(func(c *storagev1.StorageClass) {
				if age > 0 {
					c.CreationTimestamp = metav1.NewTime(now.Add(-age))
				}
			}))
	}
	for _, c := range []struct {
		name             string
		cluster, applied []Object
		want             string
	}{
		{"the newest is first by name", []Object{class("a", time.Hour), class("b", 2*time.Hour)}, nil, "a"},
		{"the newest is last by name", []Object{class("a", 2*time.Hour), class("b", time.Hour)}, nil, "b"},
		{"of two as new, the first by name", []Object{class("a", time.Hour), class("b", time.Hour)}, nil, "a"},
		{"one that the manifest creates is the newest", []Object{class("b", time.Hour)}, []Object{class("a", 0)}, "a"},
		{"one that it applies again keeps its age", []Object{class("a", time.Hour), class("b", 2*time.Hour)},
			[]Object{class("b", 0)}, "a"},
		{"and stays the newest if it was", []Object{class("a", time.Hour), class("b", 2*time.Hour)},
			[]Object{class("a", 0)}, "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, claim := newScene(c.cluster...), Claim("shop", "data", "")
			claim.Spec.StorageClassName = nil
			_, records := sortObjects(input(append(c.applied, claim)...).Objects)
			applySupportingObjects(s.View, records, newGate(s.View, Input{}))
			if got := *s.View.Claim("shop", "data").Class; got != c.want {
				t.Errorf("the claim gets the class %s, want %s", got, c.want)
			}
		})
	}
}

func TestAnOldPodIsRefundedOnlyToTheQuotasThatCountedIt(t *testing.T) {
	// full has room for one pod, and counts one.
	full := func(scope corev1.ResourceQuotaScope, classes ...string) Object {
		return Quota("shop", "few", map[string]string{"pods": "1"}, Edit(func(q *corev1.ResourceQuota) {
			selector := corev1.ScopedResourceSelectorRequirement{ScopeName: scope,
				Operator: corev1.ScopeSelectorOpExists, Values: classes}
			if classes != nil {
				selector.Operator = corev1.ScopeSelectorOpIn
			}
			q.Spec.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{selector}}
			q.Status.Used = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
		}))
	}
	nothing, cpu := func(Object) {}, Request("cpu", "1")
	high := PodSpec(func(spec *corev1.PodSpec) { spec.PriorityClassName, spec.Priority = "high", new(int32(1000)) })
	deadline := PodSpec(func(spec *corev1.PodSpec) { spec.ActiveDeadlineSeconds = new(int64(60)) })
	recreate := Edit(func(d *appsv1.Deployment) { d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType })
	deployment := func(s *scene.Scene, before, after Option) Object {
		set := s.Revise(Deployment("shop", "web", recreate, before), "old")
		s.Spawn(set, set.Spec.Template, s.Bound("a"))
		return Deployment("shop", "web", recreate, after, PodLabel("version", "2"))
	}
	job := func(s *scene.Scene, before, after Option) Object {
		old := Job("shop", "web", before)
		s.Put(old)
		s.Spawn(old, old.Spec.Template, s.Bound("a"))
		return Job("shop", "web", after)
	}
	for _, c := range []struct {
		name          string
		quota         Object
		replace       func(s *scene.Scene, before, after Option) Object
		before, after Option
		// beside is the pod of another workload in the manifest, if there is one.
		beside Option
		want   event.Cause
	}{
		{"a rollout into a priority class", full(corev1.ResourceQuotaScopePriorityClass, "high"), deployment, nothing,
			high, nil, event.CauseQuota},
		{"a rollout within it", full(corev1.ResourceQuotaScopePriorityClass, "high"), deployment, high, high, nil, ""},
		{"a rollout out of it leaves room", full(corev1.ResourceQuotaScopePriorityClass, "high"), deployment, high,
			nothing, high, ""},
		{"a rollout that starts to request", full(corev1.ResourceQuotaScopeNotBestEffort), deployment, nothing, cpu,
			nil, event.CauseQuota},
		{"a rollout that goes on requesting", full(corev1.ResourceQuotaScopeNotBestEffort), deployment, cpu, cpu, nil, ""},
		{"a rollout without a deadline", full(corev1.ResourceQuotaScopeNotTerminating), deployment, nothing, nothing, nil, ""},
		{"a Job that gets a deadline", full(corev1.ResourceQuotaScopeTerminating), job, nothing, deadline, nil,
			event.CauseQuota},
		{"a Job that keeps its deadline", full(corev1.ResourceQuotaScopeTerminating), job, deadline, deadline, nil, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(Node("a"), c.quota, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "high"},
				Value: 1000})
			manifest := []Object{c.replace(s, c.before, c.after)}
			if c.beside != nil {
				manifest = append(manifest, Pod("shop", "other", c.beside))
			}
			if got := causeOf(apply(s, manifest...)); got != c.want {
				t.Errorf("the cause is %q, want %q", got, c.want)
			}
		})
	}
}

func TestANewScopedQuotaCountsThePodsWithinIt(t *testing.T) {
	for running, want := range map[string]event.Cause{"1": event.CauseQuota, "0": ""} {
		quota := Quota("shop", "few", map[string]string{"pods": "1"})
		quota.Spec.Scopes = []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotBestEffort}
		s := newScene(Node("a"), Pod("shop", "old", OnNode("a"), Request("cpu", running)))
		if got := causeOf(apply(s, quota, Pod("shop", "web", Request("cpu", "1")))); got != want {
			t.Errorf("beside a pod that requests %s cpu, the cause is %q, want %q", running, got, want)
		}
	}
}

func TestSeverityIsThatOfTheStalledRollout(t *testing.T) {
	recreate := Edit(func(d *appsv1.Deployment) {
		d.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	})
	for want, manifest := range map[event.Severity]Object{
		event.SeverityInfo:     Deployment("shop", "web", Request("cpu", "5")),
		event.SeverityCritical: Deployment("shop", "web", Request("cpu", "5"), recreate),
		event.SeverityWarning:  Deployment("shop", "new", Request("cpu", "3"), Replicas(2)),
	} {
		s := diagnosistest.NewScenario()
		s.Add(Node("a"))
		s.Deploy(Deployment("shop", "web"), "a")
		s.Put(s.Pods[0], s.Ready())
		if got := apply(s.Scene, manifest).Verdicts[0].Diagnosis.Severity; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANamespacesSelectorIsNotPassedOverInSilence(t *testing.T) {
	s := newScene(Node("a", Label("tier", "gold")),
		Namespace("shop", Annotation("scheduler.alpha.kubernetes.io/node-selector", "tier=gold")))
	result := apply(s, Deployment("shop", "web"), Deployment("shop", "api", NodeSelector("tier", "gold")))
	if web, api := result.Verdicts[0].Warnings, result.Verdicts[1].Warnings; len(web) != 1 || len(api) != 0 {
		t.Errorf("got the warnings %q and %q", web, api)
	}
}
