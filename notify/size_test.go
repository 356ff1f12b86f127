package notify

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	incidents "github.com/unpend/unpend/classifier/incident"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/state"
	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/scene"
)

// maxRecordBytes is what the limits in state must keep a record within. NATS takes 1 MiB by default.
const maxRecordBytes = 640 << 10

// maxIncidentBytes is the same for the watcher's record of an incident.
const maxIncidentBytes = 256 << 10

var sizeSeeds = flag.Int("size-seeds", 12, "how many workloads TestAWorkloadOfAnySizeFits tries")

// longKey is as long as the key of a label or a taint can be.
func longKey(i int) string {
	return strings.Repeat(strings.Repeat("a", 61)+".", 4) + "io/" + fmt.Sprintf("k%062d", i)
}

// traits are the ways in which a pod can be large. Each adds up to about n times 400 bytes to it.
var traits = []func(pod *corev1.Pod, n int){
	func(pod *corev1.Pod, n int) {
		for i := range n {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: longKey(i), Value: strings.Repeat("v", 63)})
		}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			objects.Label(longKey(i), strings.Repeat("v", 63))(pod)
		}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			objects.NodeSelector(longKey(i), strings.Repeat("v", 63))(pod)
		}
	},
	func(pod *corev1.Pod, n int) {
		term := corev1.NodeSelectorRequirement{Key: "pool", Operator: corev1.NodeSelectorOpIn}
		for i := range 6 * n {
			term.Values = append(term.Values, fmt.Sprintf("p%062d", i))
		}
		terms := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{term}}}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
		}}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			objects.Request(longKey(i), "1")(pod)
		}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: fmt.Sprintf("c%062d", i)})
		}
		objects.Request("cpu", "5")(pod)
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			objects.Mount(fmt.Sprintf("c%062d", i))(pod)
		}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			objects.Spread("big", longKey(i))(pod)
		}
	},
	func(pod *corev1.Pod, n int) {
		for i := range n {
			pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: longKey(i)})
		}
	},
	// Kubernetes checks neither the length nor the letters of these.
	func(pod *corev1.Pod, n int) { objects.Mount(strings.Repeat("<", 400*n))(pod) },
	func(pod *corev1.Pod, n int) { pod.Spec.SchedulerName = strings.Repeat("<", 400*n) },
	func(pod *corev1.Pod, n int) {
		name := strings.Repeat("<", 200*n)
		pod.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: "example.com/v1", Kind: name, Name: name, Controller: new(true),
		}}
	},
}

// bigPod shares the 1.5 MiB that etcd allows between the seed's own trait and up to two others.
func bigPod(seed uint64, random *rand.Rand) *corev1.Pod {
	pod := objects.Pod("shop", "big", objects.Label("team", "shop"), objects.Annotation("unpend.dev/mute", "false"))
	room := 3600
	for _, trait := range append([]int{int(seed) % len(traits)}, random.Perm(len(traits))[:random.IntN(3)]...) {
		n := 1 + random.IntN(room)
		traits[trait](pod, n)
		room = max(1, room-n)
	}
	return pod
}

// pipeline takes one workload from the view to the notifier, as the watcher would.
type pipeline struct {
	*harness
	*scene.Scene
	key       cluster.WorkloadKey
	record    *incidents.Record
	shortened bool
}

func (p *pipeline) reconcile() {
	decision := incidents.Decide(incidents.Input{
		Now: time.Now(), Config: p.settings.Load(), View: p.View, Key: p.key, Record: p.record, Diagnose: classifier.Diagnose,
	})
	p.record = decision.Record
	if !decision.Store {
		return
	}
	if stored, _ := json.Marshal(p.record); len(stored) > maxIncidentBytes {
		p.Errorf("the watcher's record has %d bytes", len(stored))
	}
	if p.record.Workload() != p.key {
		p.Error("the record no longer names its workload")
	}
	for _, e := range p.record.Events() {
		if body, _ := json.Marshal(e); len(body) > event.MaxBytes {
			p.Errorf("the %s event has %d bytes", e.Kind(), len(body))
		}
		contract.Check(p.T, e)
		p.shortened = p.shortened || e.Data.Diagnosis.Shortened
		p.publish(e)
	}
	for i, fix := range p.record.Diagnosis.Fixes {
		if current := decision.Current; current != nil && len(p.record.Outbox) > 0 && !fix.CommandsOmitted &&
			!slices.Equal(fix.Commands, current.Fixes[i].Commands) {
			p.Errorf("the commands of %.80q were altered", fix.Title)
		}
	}
	p.record.Outbox = nil
}

func (h *harness) largestRecord() (size int) {
	h.bucket.mu.Lock()
	defer h.bucket.mu.Unlock()
	for _, held := range h.bucket.values {
		size = max(size, len(held.value))
	}
	return size
}

func TestAWorkloadOfAnySizeFits(t *testing.T) {
	shortened := 0
	for seed := range uint64(*sizeSeeds) {
		timeline(t, fmt.Sprint("seed ", seed), func(h *harness) {
			h.configure(func(c *config.Config) {
				c.Routes = []config.Route{{Match: config.Match{Labels: map[string]string{"team": "shop"}}, Channel: "shop"}}
			})
			p, random := &pipeline{harness: h, Scene: scene.New(time.Now)}, rand.New(rand.NewPCG(seed, 0))
			for _, kind := range []string{cluster.KindNode, cluster.KindPod, cluster.KindClaim} {
				p.View.Coverage[kind] = cluster.Complete
			}
			node, pod := objects.Node("db-1", objects.Taint("dedicated=database:NoSchedule")), bigPod(seed, random)
			p.Put(node)
			p.Put(pod, p.Refused())
			p.key, _ = p.View.WorkloadOf(cluster.Find[*cluster.Pod](p.View,
				cluster.Key{Namespace: "shop", Kind: cluster.KindPod, Name: pod.Name}))
			reconcileTwice := func() {
				for range 2 {
					h.pass(2 * time.Minute)
					p.reconcile()
				}
				h.pass(settled)
				if size := h.largestRecord(); size > maxRecordBytes {
					h.Errorf("the notifier's record has %d bytes", size)
				}
			}
			reconcileTwice()
			h.wantText(h.only("shop").Text, "_circle: shop/")
			// Replies pile up while Slack is away.
			restore := h.slack.Revoke(fakeslack.BotToken)
			node.Spec.Taints, node.Spec.Unschedulable = nil, true
			p.Put(node)
			reconcileTwice()
			p.Put(pod, p.Bound("db-1"), p.Unready("ImagePullBackOff"))
			pod.Status.ContainerStatuses[0].State.Waiting.Message = strings.Repeat("<", 1<<random.IntN(20))
			p.Put(pod)
			h.pass(time.Hour)
			reconcileTwice()
			p.Delete(pod)
			reconcileTwice()
			restore()
			h.pass(5 * time.Minute)
			h.wantText(h.only("shop").Text, "Closed: ")
			if p.shortened {
				shortened++
			}
		})
	}
	if shortened < *sizeSeeds/2 {
		t.Errorf("only %d of %d workloads had to be shortened: the test proves little", shortened, *sizeSeeds)
	}
}

func (i *incident) oversize() *incident {
	// Events that were published share the list.
	i.Diagnosis.Fixes = slices.Clone(i.Diagnosis.Fixes)
	i.Diagnosis.Fixes[0].Commands = []string{"kubectl patch " + strings.Repeat("x", 400_000)}
	return i
}

func TestOversizedAlerts(t *testing.T) {
	timeline(t, "the alert says where to get a command that is too long, and shows none of it", func(h *harness) {
		h.stuck("web").oversize().open()
		h.pass(settled)
		h.wantText(h.only("platform").PlainText(), "Tolerate it", "The command cannot be shown whole here",
			"unpend explain -n shop Deployment/web", "!kubectl patch")
	})
	timeline(t, "a record stays within its bound with every thread and a full queue of the longest replies", func(h *harness) {
		h.slack.Revoke(fakeslack.BotToken)
		web := h.stuck("web").open()
		for i := range state.MaxThreads + 2*state.MaxQueueBytes/state.MaxReplyBytes {
			long := strings.Repeat("<", 1000)
			d := &web.to(fmt.Sprint("team-", i)).Diagnosis
			d.Summary, d.GroupKey, d.Notes = long, strings.Repeat("<", 650), slices.Repeat([]string{long}, 14)
			d.Fixes = []event.Fix{{Title: long, Warning: long, Commands: []string{strings.Repeat("x", 9000)}}}
			web.Incident.PreviousCause = event.CauseCordon
			web.emit(event.Updated)
			h.pass(settled)
		}
		if size := h.largestRecord(); size > maxRecordBytes || size < maxRecordBytes/2 {
			h.Errorf("the record has %d bytes", size)
		}
	})
	timeline(t, "a record that an earlier release filled to NATS' limit is finished", func(h *harness) {
		web := h.stuck("web").open()
		h.pass(settled)
		_, err := h.notifier.store.Update(h.Context(), "incident.default."+web.Incident.ID, func(r *state.Record) state.Action {
			huge := message.NewCause(web.oversize().Data, message.Context{}).Whole()
			r.Threads[0].Replies = []state.Reply{{ID: "a", Kind: state.KindNewCause, Message: huge}}
			r.Incident = &web.Data
			return state.Write
		})
		if err != nil {
			h.Fatal(err)
		}
		h.bucket.setLimit(h.largestRecord())
		h.pass(settled)
		web.recover()
		h.pass(settled)
		h.wantReplies(h.only("platform"), "new reason", "is Ready")
	})
	timeline(t, "a record that cannot be written any more is set aside, and its channel goes on", func(h *harness) {
		// An ID cannot be shortened.
		big := h.stuck("big")
		big.Incident.ID = strings.Repeat("a", 3000)
		big.open()
		h.pass(time.Second)
		h.bucket.setLimit(h.largestRecord() - 1000)
		h.stuck("web").open()
		h.pass(time.Minute)
		h.wantText(h.only("platform").Text, "shop/web")
		h.wantMetric(1, "unpend_set_aside_total", "notifier")
		h.wantText(h.log.String(), "setting aside an alert")
	})
}
