package trigger

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/watcher/kinds"
	"github.com/unpend/unpend/watcher/kinds/kindstest"
)

// harness gives an Enqueuer the test's objects, as the watcher would. It is for use in a synctest bubble.
type harness struct {
	*Enqueuer
	t       *testing.T
	mu      sync.Mutex
	view    *cluster.View
	trimmer cluster.Trimmer
}

func start(t *testing.T, initial ...runtime.Object) *harness {
	h := &harness{Enqueuer: New(), t: t, view: cluster.NewView()}
	h.put(initial...)
	if h.Queue().Len() > 0 {
		t.Fatal("a workload was enqueued before the view was complete")
	}
	h.withView(h.Resync)
	go wait.Until(func() { h.withView(h.Flush) }, FlushInterval, t.Context().Done())
	go h.DrainBacklog(t.Context(), func() int32 { return 0 })
	t.Cleanup(h.Queue().ShutDown)
	return h
}

func (h *harness) withView(use func(*cluster.View)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	use(h.view)
}

func (h *harness) put(objects ...runtime.Object) {
	for _, object := range objects {
		kind, _ := kinds.Of(object)
		record, _ := kind.Trim(&h.trimmer, object)
		h.putRecord(record)
	}
}

func (h *harness) putRecord(record cluster.Object) {
	h.withView(func(view *cluster.View) {
		if before, changed := view.Put(record); changed {
			h.Observe(view, before, record)
		}
	})
}

// drain empties the queue for a time, and gives what was on it as Kind/name.
func (h *harness) drain(period time.Duration) []string {
	var enqueued []string
	for end := time.Now().Add(period); ; time.Sleep(time.Millisecond) {
		for queue := h.Queue(); queue.Len() > 0; {
			key, _ := queue.Get()
			queue.Done(key)
			enqueued = append(enqueued, key.Kind+"/"+key.Name)
		}
		if !time.Now().Before(end) {
			return enqueued
		}
	}
}

func (h *harness) expect(within time.Duration, want ...string) {
	h.t.Helper()
	if got := slices.Compact(slices.Sorted(slices.Values(h.drain(within)))); !slices.Equal(got, want) {
		h.t.Fatalf("enqueued within %s: %v, want %v", within, got, want)
	}
}

func barePod(name string) cluster.WorkloadKey {
	return cluster.WorkloadKey{Namespace: "shop", Kind: cluster.KindPod, Name: name}
}

func newPod(name string, options ...objects.Option) *corev1.Pod {
	pod := objects.Pod("shop", name, options...)
	pod.CreationTimestamp = metav1.Now()
	return pod
}

func unschedulablePod(name string, options ...objects.Option) *corev1.Pod {
	pod := newPod(name, options...)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
		Reason: "Unschedulable"}}
	return pod
}

func readyPod(name string, options ...objects.Option) *corev1.Pod {
	pod := newPod(name, append(options, objects.OnNode("a"))...)
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	return pod
}

func newEvent(kind, name, reason string) *corev1.Event {
	return &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: "shop", Name: name + "." + reason},
		InvolvedObject: corev1.ObjectReference{Namespace: "shop", Kind: kind, Name: name},
		Reason:         reason, Message: "no", LastTimestamp: metav1.Now(),
	}
}

func schedulerLease(renewed time.Duration) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: "kube-system", Name: "kube-scheduler"},
		Spec: coordinationv1.LeaseSpec{
			LeaseDurationSeconds: new(int32(15)), RenewTime: &metav1.MicroTime{Time: time.Unix(1e9, 0).Add(renewed)},
		},
	}
}

func TestWhatGetsStuckIsEnqueued(t *testing.T) {
	cronJob := objects.CronJob("shop", "report")
	job := objects.Job("shop", "report-1", objects.OwnedBy(cronJob))
	for name, scenario := range map[string]func(*harness){
		"a pod, as soon as its condition appears": func(h *harness) {
			h.put(newPod("web"))
			h.expect(0)
			h.put(unschedulablePod("web"))
			h.expect(0, "Pod/web")
		},
		"not a pod that gets a node": func(h *harness) {
			h.put(newPod("web"), readyPod("web"))
			h.expect(time.Minute)
		},
		"a pod that no scheduler has tried, after 30 seconds": func(h *harness) {
			h.put(newPod("web"))
			h.expect(29 * time.Second)
			h.expect(2*time.Second, "Pod/web")
		},
		"a pod whose scheduler writes only an event": func(h *harness) {
			h.put(newPod("web"))
			h.expect(5 * time.Second)
			h.put(newEvent(cluster.KindPod, "web", cluster.ReasonFailedScheduling))
			h.expect(time.Second, "Pod/web")
		},
		"nothing for an event that the objects contradict": func(h *harness) {
			h.put(newPod("web", objects.OnNode("a")), newEvent(cluster.KindPod, "web", cluster.ReasonFailedScheduling),
				objects.StatefulSet("shop", "db", objects.Replicas(0)), newEvent(cluster.KindStatefulSet, "db",
					cluster.ReasonFailedCreate))
			h.expect(time.Minute)
		},
		"the CronJob, when the pod comes before its Job": func(h *harness) {
			h.put(cronJob, unschedulablePod("report-1-x", objects.OwnedBy(job)))
			h.expect(time.Second)
			h.put(job)
			h.expect(5*time.Second, "CronJob/report")
		},
		"the Job, when it never comes": func(h *harness) {
			h.put(unschedulablePod("report-1-x", objects.OwnedBy(job)))
			h.expect(3*time.Second, "Job/report-1")
		},
		"a controller that may not create pods": func(h *harness) {
			h.put(objects.StatefulSet("shop", "db"))
			h.expect(time.Second)
			h.put(newEvent(cluster.KindStatefulSet, "db", cluster.ReasonFailedCreate))
			h.expect(0, "StatefulSet/db")
		},
		"a ReplicaSet with stuck pods, when it is orphaned": func(h *harness) {
			deployment := objects.Deployment("shop", "web")
			owned := objects.ReplicaSet("shop", "web-1", objects.OwnedBy(deployment))
			h.put(deployment, owned, unschedulablePod("web-1-x", objects.OwnedBy(owned)))
			h.expect(0, "Deployment/web")
			h.Follow(cluster.WorkloadKey{Namespace: "shop", Kind: cluster.KindDeployment, Name: "web"})
			h.drain(time.Second)
			h.put(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-1"}})
			h.expect(0, "Deployment/web", "ReplicaSet/web-1")
		},
		"what got stuck on a standby, when it resumes": func(h *harness) {
			h.SetPaused(true)
			h.put(unschedulablePod("web"), unschedulablePod("brief"), readyPod("brief"))
			h.expect(time.Second)
			h.SetPaused(false)
			h.withView(h.Resync)
			h.expect(0, "Pod/web")
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { scenario(start(t)) }) })
	}
}

func TestAFollowedWorkloadIsEnqueuedOnlyForWhatCouldMatterToIt(t *testing.T) {
	widget, err := kindstest.AddWidgets(t).DecodeJSON([]byte(kindstest.WidgetJSON("a", "1")))
	if err != nil {
		t.Fatal(err)
	}
	stuck := []string{"Pod/claiming", "Pod/plain", "Pod/spread"}
	for name, c := range map[string]struct {
		change runtime.Object
		want   []string
	}{
		"a node as it was":            {objects.Node("a"), nil},
		"a node with a new taint":     {objects.Node("a", objects.Taint("x=y:NoSchedule")), stuck},
		"a custom resource":           {widget, stuck},
		"another workload's owner":    {objects.Deployment("shop", "web"), nil},
		"room taken":                  {readyPod("second"), stuck},
		"another request":             {readyPod("other", objects.Request("cpu", "3")), stuck},
		"another pod turning unready": {newPod("other", objects.OnNode("a")), nil},
		"another pod's labels":        {readyPod("other", objects.PodLabel("tier", "1")), []string{"Pod/spread"}},
		"its claim":                   {objects.Claim("shop", "data", "fast"), []string{"Pod/claiming"}},
		"another claim":               {objects.Claim("shop", "logs", "fast"), nil},
		"an event about its claim": {newEvent(cluster.KindClaim, "data", cluster.ReasonProvisioningFailed),
			[]string{"Pod/claiming"}},
		"a volume":                     {objects.Volume("disk", "fast"), []string{"Pod/claiming"}},
		"a storage class":              {objects.StorageClass("fast"), []string{"Pod/claiming"}},
		"a quota in its namespace":     {objects.Quota("shop", "cap", map[string]string{"pods": "1"}), stuck},
		"a quota in another namespace": {objects.Quota("blog", "cap", map[string]string{"pods": "1"}), nil},
		"its namespace":                {objects.Namespace("shop"), append(slices.Clone(stuck), "Pod/starting")},
		"an event about its pod":       {newEvent(cluster.KindPod, "starting", cluster.ReasonUnhealthy), []string{"Pod/starting"}},
		"its pod turning Ready":        {readyPod("starting"), []string{"Pod/starting"}},
		"the scheduler's heartbeat":    {schedulerLease(2 * time.Second), nil},
		"the scheduler's return":       {schedulerLease(time.Hour), stuck},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := start(t, objects.Node("a"), schedulerLease(0), readyPod("other"), newPod("starting", objects.OnNode("a")),
					unschedulablePod("plain"), unschedulablePod("claiming", objects.Mount("data")),
					unschedulablePod("spread", objects.Spread("web", corev1.LabelHostname)), unschedulablePod("forgotten"))
				h.expect(0, "Pod/claiming", "Pod/forgotten", "Pod/plain", "Pod/spread")
				for _, name := range []string{"plain", "claiming", "spread", "starting", "forgotten"} {
					h.Follow(barePod(name))
				}
				h.Forget(barePod("forgotten"))
				h.drain(time.Second)
				h.put(c.change)
				h.expect(time.Second, c.want...)
			})
		})
	}
}

func TestChurnIsCoalescedAndDoesNotHoldUpANewlyStuckPod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const incidents, seconds = 500, 60
		h := start(t)
		for i := range incidents {
			h.put(unschedulablePod(fmt.Sprint("stuck-", i)))
			h.Follow(barePod(fmt.Sprint("stuck-", i)))
		}
		h.drain(0)
		var enqueued []string
		for update := range 200 * seconds {
			h.put(readyPod(fmt.Sprint("busy-", update)))
			enqueued = append(enqueued, h.drain(5*time.Millisecond)...)
		}
		// At 2 ms each, a hundred reconciles a second would be a fifth of a core.
		if len(enqueued) > 50*seconds {
			t.Errorf("%d reconciles in %d seconds", len(enqueued), seconds)
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(enqueued)))); distinct != incidents {
			t.Errorf("%d of %d incidents were enqueued", distinct, incidents)
		}

		// Even if the loop has been busy for a while.
		time.Sleep(5 * time.Second)
		h.put(unschedulablePod("new"))
		if ahead := slices.Index(h.drain(0), "Pod/new"); ahead < 0 || ahead > 1 {
			t.Errorf("the new pod is at %d in the queue", ahead)
		}
	})
}

func TestCostlyDiagnosesSlowTheBacklog(t *testing.T) {
	for cost, perSecond := range map[time.Duration]float64{0: 40, 10 * time.Millisecond: 2, time.Minute: 0.5} {
		synctest.Test(t, func(t *testing.T) {
			h := start(t)
			for i := range backlogBurst + 1000 {
				h.put(unschedulablePod(fmt.Sprint("stuck-", i)))
				h.Follow(barePod(fmt.Sprint("stuck-", i)))
				h.Diagnosed(cost)
			}
			h.drain(time.Second)
			h.put(objects.Node("new"))
			h.drain(5 * time.Second)
			if got := float64(len(h.drain(10*time.Second))) / 10; got < 0.7*perSecond || got > 1.3*perSecond {
				t.Errorf("at %s each, %g workloads left the backlog each second, want %g", cost, got, perSecond)
			}
		})
	}
}

func TestTheBacklogDoesNotFillEveryWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t)
		for i := range 50 {
			h.put(unschedulablePod(fmt.Sprint("stuck-", i)))
			h.Follow(barePod(fmt.Sprint("stuck-", i)))
		}
		h.drain(0)
		var taken atomic.Int32
		for range 50 {
			go func() {
				h.Queue().Get()
				taken.Add(1)
			}()
		}
		h.put(objects.Node("new"))
		time.Sleep(time.Minute)
		if got := taken.Load(); got < 1 || got > 3 {
			t.Errorf("%d reconciles from the backlog are running at once", got)
		}
	})
}

func TestResyncEnqueuesWhatIsStuckOrFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t, unschedulablePod("stuck"), readyPod("fine"))
		h.Follow(barePod("gone"))
		h.drain(time.Second)
		h.withView(h.Resync)
		h.expect(0, "Pod/gone", "Pod/stuck")
	})
}

func TestSlowReconcilesDoNotStallTheBacklog(t *testing.T) {
	q := newQueue()
	defer q.ShutDown()
	for _, name := range []string{"a", "b"} {
		q.Add(barePod(name))
		q.Get()
	}
	if !q.busy(0) || q.busy(2) {
		t.Errorf("busy is %v with two quick reconciles, and %v with two slow ones", q.busy(0), q.busy(2))
	}
}
