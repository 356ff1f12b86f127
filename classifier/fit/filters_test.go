package fit_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/schedmsg"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

const (
	zoneKey     = corev1.LabelTopologyZone
	hostnameKey = corev1.LabelHostname
)

// failure is the part of a fit.Failure that the cases compare.
type failure struct {
	Filter      fit.Filter
	Cause       event.Cause
	Reason      schedmsg.Reason
	Subject     string
	Ineligible  bool
	BlockingPod string
}

func (f failure) by(pod string) failure {
	f.BlockingPod = pod
	return f
}

func (f failure) ineligible() failure {
	f.Ineligible = true
	return f
}

// byNode leaves out the nodes that fit.
type byNode map[string][]failure

// filterCase evaluates the pod shop/web, which has the label app=web.
type filterCase struct {
	name    string
	version int
	pod     []Option
	objects []Object
	// unread are the kinds that the view lacks.
	unread []string

	want             byNode
	wantPreFilter    []failure
	wantMissingKinds []string
}

func viewOf(objects ...Object) *cluster.View {
	view, trimmer := cluster.NewView(), &cluster.Trimmer{}
	for _, kind := range []string{cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass} {
		view.Coverage[kind] = cluster.Complete
	}
	for _, object := range objects {
		record, _ := trimmer.Trim(object.DeepCopyObject())
		view.Put(record)
	}
	return view
}

func webPod(options ...Option) fit.Pod {
	pod := Pod("shop", "web", options...)
	return fit.Pod{PodInfo: cluster.NewPodInfo(pod), Spec: &pod.Spec}
}

func evaluatorFor(view *cluster.View, pod ...Option) *fit.Evaluator {
	return fit.NewSnapshot(view, new(fit.Budget)).Evaluator(webPod(pod...))
}

// running gives a pod of the namespace shop on a node.
func running(name, node string, options ...Option) Object {
	return Pod("shop", name, append(options, OnNode(node))...)
}

func app(name string) Option { return PodLabel("app", name) }

func finished() Option { return Edit(func(p *corev1.Pod) { p.Status.Phase = corev1.PodSucceeded }) }

func deleting() Option { return func(o Object) { o.SetDeletionTimestamp(&metav1.Time{}) } }

func summarize(t *testing.T, failures []*fit.Failure) []failure {
	t.Helper()
	var all []failure
	for i, f := range failures {
		if !slices.Contains(f.Filter.Causes(), f.Cause) {
			t.Errorf("%v gives the cause %s, which its row lacks", f.Filter, f.Cause)
		}
		if i > 0 && failures[i-1].Filter.Compare(f.Filter) > 0 {
			t.Errorf("%v comes before %v", failures[i-1].Filter, f.Filter)
		}
		all = append(all, failure{
			Filter: f.Filter, Cause: f.Cause, Reason: f.Reason, Subject: f.Subject, Ineligible: f.Ineligible,
		})
		if f.BlockingPod != nil {
			all[i].BlockingPod = f.BlockingPod.Name
		}
	}
	return all
}

func runFilterCases(t *testing.T, cases []filterCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			view := viewOf(c.objects...)
			view.Minor = c.version
			for _, kind := range c.unread {
				view.Coverage[kind] = cluster.Missing
			}
			evaluator := evaluatorFor(view, c.pod...)
			report := evaluator.Report()
			if len(report.Groups) == 0 {
				t.Fatal("no node was evaluated")
			}
			got := byNode{}
			var fitting []string
			for _, group := range report.Groups {
				for _, node := range group.Nodes {
					if len(group.Failures) > 0 {
						got[node.Name] = summarize(t, group.Failures)
					} else if len(report.PreFilterFailures) == 0 {
						fitting = append(fitting, node.Name)
					}
				}
			}
			slices.Sort(fitting)
			expect(t, "failures", c.want, got)
			expect(t, "failures of the whole pod", c.wantPreFilter, summarize(t, report.PreFilterFailures))
			expect(t, "missing kinds", c.wantMissingKinds, report.MissingKinds)
			expect(t, "nodes that the search finds", fitting, evaluator.Fitting(len(view.Nodes())))
		})
	}
}

func expect[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestFiltersAreInTheSchedulersOrder(t *testing.T) {
	var got []string
	for _, filter := range fit.Filters() {
		got = append(got, filter.String())
	}
	expect(t, "filters", []string{
		"PreFilter", "NodeAffinity (PreFilter)", "NodeUnschedulable", "TaintToleration", "NodeAffinity", "NodePorts",
		"NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding", "VolumeZone", "PodTopologySpread",
		"InterPodAffinity", "DynamicResources",
	}, got)
}

func TestFilterProperties(t *testing.T) {
	having := func(property func(fit.Filter) bool) []fit.Filter {
		return slices.DeleteFunc(fit.Filters(), func(f fit.Filter) bool { return !property(f) })
	}
	expect(t, "Static",
		[]fit.Filter{fit.FilterWholePod, fit.FilterNodeNames, fit.FilterCordon, fit.FilterTaints, fit.FilterSelector},
		having(fit.Filter.Static))
	expect(t, "ReadsTaints", []fit.Filter{fit.FilterCordon, fit.FilterTaints}, having(fit.Filter.ReadsTaints))
	expect(t, "SeveralReasons",
		[]fit.Filter{fit.FilterResources, fit.FilterVolumeBinding}, having(fit.Filter.SeveralReasons))
}
