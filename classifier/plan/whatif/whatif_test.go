package whatif_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan/whatif"
	. "github.com/unpend/unpend/test/diagnosistest" //nolint:revive // The builders are the vocabulary of every case.
	. "github.com/unpend/unpend/test/objects"       //nolint:revive // The builders are the vocabulary of every case.
	"github.com/unpend/unpend/watcher/kinds"
)

// world is a cluster of nodes with 4 CPUs each.
type world struct{ *Scenario }

func newWorld() world {
	w := world{NewScenario()}
	w.KeepSpecs()
	for _, kind := range kinds.All() {
		w.View.Coverage[kind.Name] = cluster.Complete
	}
	return w
}

func (w world) nodes(zone string, names ...string) {
	for _, name := range names {
		w.Add(Node(name, Zone(zone), Allocatable("cpu", "4")))
	}
}

// deploy takes the nodes of its pods, between spaces.
func (w world) deploy(name, cpu, nodes string, options ...Option) {
	w.ReplicaSet = nil
	w.Deploy(Deployment("shop", name, append(options, Replicas(int32(len(strings.Fields(nodes)))), Request("cpu", cpu))...), strings.Fields(nodes)...)
}

func (w world) own(owner Object, template corev1.PodTemplateSpec, nodes string, options ...Option) {
	w.Add(owner)
	w.AddPods(owner, template, owner.GetName(), strings.Fields(nodes), options...)
}

// budget covers the pods of web.
func (w world) budget(name string, allowed int32) {
	budget := DisruptionBudget("shop", name, "web")
	budget.Status.DisruptionsAllowed = allowed
	w.Add(budget)
}

// ask takes a question as the command line has it, with one node: "taint n1 a=b:NoSchedule". A loss can be of "zone=a".
func (w world) ask(t *testing.T, question string) whatif.Result {
	t.Helper()
	parts := strings.Fields(question)
	s := whatif.Scenario{Verb: whatif.Verb(parts[0])}
	if zone, whole := strings.CutPrefix(parts[1], "zone="); whole {
		s.DownZone = zone
	}
	for _, node := range w.View.Nodes() {
		if node.Name == parts[1] || s.DownZone != "" && node.Labels[corev1.LabelTopologyZone] == s.DownZone {
			s.Nodes = append(s.Nodes, node)
		}
	}
	var err error
	if parse := map[whatif.Verb]func(string) (whatif.Edit, error){whatif.Taint: whatif.ParseTaint, whatif.Label: whatif.ParseLabel}[s.Verb]; parse != nil {
		s.Edit, err = parse(parts[2])
	}
	if err != nil || s.Nodes == nil {
		t.Fatalf("%q: %v", question, err)
	}
	return whatif.New(w.View, w.Options).Foresee(s)
}

// outline gives a result in a few words for each thing that it lists.
func outline(r whatif.Result) string {
	parts := []string{string(r.Verdict)}
	may := map[bool]string{true: "?"}
	for _, d := range r.Diagnoses {
		parts = append(parts, fmt.Sprintf("%s%s %d %s", d.Workload.Name, may[d.May], d.PendingPods, d.Cause))
	}
	for _, d := range r.Latent {
		parts = append(parts, fmt.Sprintf("latent %s%s %s", d.Workload.Name, may[d.May], d.Cause))
	}
	for _, b := range r.Budgets {
		parts = append(parts, fmt.Sprintf("budget %s%s %d", b.Name, may[b.May], b.Pods))
	}
	for _, pod := range r.Lost {
		parts = append(parts, "lost "+pod.Name)
	}
	for _, pod := range r.Preempted {
		parts = append(parts, "preempted "+pod.Name)
	}
	for _, workload := range r.UntilDeleted {
		parts = append(parts, "until deleted "+workload.Workload.Name)
	}
	for _, growth := range r.Pools {
		parts = append(parts, fmt.Sprintf("pool %s +%d", growth.Pool, growth.Nodes))
	}
	if r.Needed != nil {
		parts = append(parts, fmt.Sprintf("needs %d", r.Needed.Nodes))
	}
	return strings.Join(parts, "; ")
}

func highPriority() Option { return Priority(PriorityClass("p9", 9)) }

func TestForesee(t *testing.T) {
	zone, host := corev1.LabelTopologyZone, corev1.LabelHostname
	for name, c := range map[string]struct {
		build          func(world)
		question, want string
	}{
		"room to the last CPU": {func(w world) {
			w.nodes("a", "n1", "n2", "n3")
			w.deploy("web", "2", "n1 n1 n2 n3")
		}, "drain n1", "safe"},
		"one pod too many": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "2", "n1 n1 n2")
		}, "drain n1", "fails; web 1 resource; needs 1"},
		"small pods can break up the room of a large one": {func(w world) {
			w.nodes("a", "n1", "n2", "n3")
			w.deploy("small", "500m", "n1 n1")
			w.deploy("large", "3", "n1")
			w.deploy("steady", "1", "n2 n3")
		}, "drain n1", "may-fail; large? 1 resource; needs 1"},
		"two workloads want the room for one": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("api", "2", "n1 n2")
			w.deploy("web", "2", "n1")
		}, "lose n1", "may-fail; web? 1 resource; api? 1 resource; needs 1"},
		"priority decides between them": {func(w world) {
			w.Add(PriorityClass("p9", 9))
			w.nodes("a", "n1", "n2")
			w.deploy("api", "2", "n1 n2", highPriority())
			w.deploy("web", "2", "n1")
		}, "lose n1", "fails; web 1 resource; needs 1"},
		"a victim of preemption gets no node": {func(w world) {
			w.Add(PriorityClass("p9", 9))
			w.nodes("a", "n1", "n2")
			w.deploy("api", "3", "n1", highPriority())
			w.deploy("batch", "3", "n2")
		}, "drain n1", "fails; batch 1 resource; preempted batch-first-0; needs 1"},
		"a victim of preemption gets a smaller node": {func(w world) {
			w.Add(PriorityClass("p9", 9), Node("small", Allocatable("cpu", "2")))
			w.nodes("a", "n1", "n2")
			w.deploy("api", "3", "n1", highPriority())
			w.deploy("batch", "2", "n2")
		}, "drain n1", "caution; preempted batch-first-0"},
		"a spread counts the cordoned node": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "1", "n1 n2", Spread("web", host))
		}, "drain n1", "fails; web 1 cordon; needs 1"},
		"and a lost zone until its nodes are deleted": {func(w world) {
			w.nodes("a", "n1")
			w.nodes("b", "n2")
			w.deploy("web", "1", "n1 n2", Spread("web", zone))
		}, "lose zone=a", "caution; until deleted web"},
		"no node helps a quorum that needs three zones": {func(w world) {
			w.nodes("a", "n1")
			w.nodes("b", "n2")
			w.deploy("quorum", "1", "n1 n2", AntiAffinity("quorum", zone))
		}, "lose zone=a", "fails; quorum 1 pod-affinity"},
		"a volume stays in its zone": {func(w world) {
			w.nodes("a", "n1")
			w.nodes("b", "n2")
			w.BoundClaim("data", zone, "a")
			w.deploy("db", "1", "n1", Mount("data"))
		}, "drain n1", "fails; db 1 cordon; needs 1"},
		"a pod follows the one that it must be beside": {func(w world) {
			w.nodes("a", "n1", "n2", "n3")
			w.deploy("cache", "1", "n1")
			w.deploy("web", "1", "n1", PodSpec(func(spec *corev1.PodSpec) {
				spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
					TopologyKey: host, LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "cache"}},
				}}}}
			}))
		}, "drain n1", "safe"},
		"a budget keeps a pod that has nowhere to go": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "1", "n1")
			w.budget("keep", 0)
		}, "drain n1", "fails; latent web cordon; budget keep 1; needs 1"},
		"a budget paces a drain and lets it end": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "1", "n1 n1 n1")
			w.budget("pace", 1)
		}, "drain n1", "safe"},
		"a stuck replacement uses a budget up": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "1", "n1 n1 n1")
			w.budget("pace", 1)
		}, "drain n1", "fails; web 1 cordon; budget pace 2; needs 1"},
		"so may a pod that is preempted elsewhere": {func(w world) {
			w.Add(PriorityClass("p9", 9))
			w.nodes("a", "n1", "n2")
			w.deploy("api", "3", "n1", highPriority())
			w.deploy("web", "1", "n1 n2 n2")
			w.budget("pace", 2)
		}, "drain n1", "may-fail; web? 2 resource; budget pace? 1; preempted web-first-2; needs 1"},
		"two budgets on one pod": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "1", "n1")
			w.budget("first", 1)
			w.budget("second", 1)
		}, "drain n1", "fails; budget first 1; budget second 1"},
		"a loss asks no budget": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "1", "n1")
			w.budget("keep", 0)
		}, "lose n1", "safe"},
		"NoSchedule bites at a restart": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "1", "n1")
			w.deploy("agent", "1", "n1", Toleration("x=y:NoSchedule"))
		}, "taint n1 x=y:NoSchedule", "caution; latent web taint; needs 1"},
		"NoExecute bites at once": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "1", "n1")
			w.deploy("agent", "1", "n1", Toleration("x=y:NoExecute"))
		}, "taint n1 x=y:NoExecute", "fails; web 1 taint; needs 1"},
		"a lost label bites at a restart": {func(w world) {
			w.Add(Node("n1", Label("disk", "ssd")), Node("n2"))
			w.deploy("db", "1", "n1", NodeSelector("disk", "ssd"))
			w.deploy("web", "1", "n1")
		}, "label n1 disk-", "caution; latent db selector; needs 1"},
		"a DaemonSet leaves with a label": {func(w world) {
			w.Add(Node("n1", Label("disk", "ssd")))
			set := DaemonSet("shop", "agent", NodeSelector("disk", "ssd"))
			w.own(set, set.Spec.Template, "n1")
		}, "label n1 disk-", "caution; lost agent-0"},
		"and comes with one, to a full node": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "4", "n1")
			w.Add(DaemonSet("shop", "agent", NodeSelector("disk", "ssd"), Request("cpu", "1")))
		}, "label n1 disk=ssd", "fails; agent 1 resource"},
		"what nothing recreates": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.AddPod(Pod("shop", "bare"), "n1")
			job := Job("shop", "once", Edit(func(j *batchv1.Job) { j.Spec.BackoffLimit = new(int32(0)) }))
			w.own(job, job.Spec.Template, "n1")
			patient := Job("shop", "patient")
			w.own(patient, patient.Spec.Template, "n1")
			w.deploy("pinned", "1", "n1", OnNode("n1"))
			daemons := DaemonSet("shop", "agent")
			w.own(daemons, daemons.Spec.Template, "n1 n2")
		}, "lose n1", "caution; lost bare; lost once-0; lost pinned-first-0"},
		"a StatefulSet waits for an earlier pod": {func(w world) {
			w.nodes("a", "n1", "n2")
			set := StatefulSet("shop", "db", Replicas(2))
			w.own(set, set.Spec.Template, "n2 n1")
			w.Put(w.Pods[0], w.Unready("CrashLoopBackOff"))
		}, "drain n1", "caution; lost db-1"},
		"a StatefulSet's pod comes back from a template that does not fit": {func(w world) {
			w.nodes("a", "n1", "n2")
			set := StatefulSet("shop", "db")
			old := *set.Spec.Template.DeepCopy()
			Request("cpu", "8")(set)
			set.Status.UpdateRevision, set.Spec.UpdateStrategy.Type = "new", appsv1.OnDeleteStatefulSetStrategyType
			w.own(set, old, "n1", Label(appsv1.ControllerRevisionHashLabelKey, "old"))
		}, "drain n1", "fails; db 1 resource"},
		"a webhook's selector holds for the replacement too": {func(w world) {
			w.Add(Node("n1", Label("disk", "ssd")), Node("n2"))
			set := ReplicaSet("shop", "web")
			w.own(set, set.Spec.Template, "n1", NodeSelector("disk", "ssd"))
		}, "drain n1", "fails; web 1 cordon; needs 1"},
		"a quota that was lowered refuses the replacement": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.deploy("web", "1", "n1 n2")
			w.Add(Quota("shop", "tight", map[string]string{"pods": "1"}, Edit(func(q *corev1.ResourceQuota) { q.Status.Used = Amounts("pods", "2") })))
		}, "drain n1", "fails; web 1 quota"},
		"a pool makes room": {func(w world) {
			node := w.PoolNode(w.NodePool("general"), "")
			w.deploy("web", "1", node.Name+" "+node.Name)
		}, "drain ip-10-0-0-1", "safe; pool general +1"},
		"not beyond its limit, which counts a drained node": {func(w world) {
			w.deploy("web", "1", w.PoolNode(w.NodePool("general", PoolLimit("cpu", "4")), "").Name)
		}, "drain ip-10-0-0-1", "fails; web 1 pool-limit; needs 1"},
		"but no lost one": {func(w world) {
			w.deploy("web", "1", w.PoolNode(w.NodePool("general", PoolLimit("cpu", "4")), "").Name)
		}, "lose ip-10-0-0-1", "safe; pool general +1"},
		"and not in a zone that is down": {func(w world) {
			pool := w.NodePool("general", Zones("a", "b"))
			w.BoundClaim("data", zone, "a")
			w.deploy("db", "1", w.PoolNode(pool, "", Zone("a")).Name, Mount("data"))
			w.deploy("web", "1", "ip-10-0-0-1")
		}, "lose zone=a", "fails; db 1 pvc; pool general +1"},
		"a node group comes back from zero": {func(w world) {
			w.Add(Node("n1", InPool("batch"), Allocatable("cpu", "4")))
			w.NodeGroups(cluster.NodeGroup{Name: "batch", Target: 1, Registered: 1, MaxSize: 1})
			w.deploy("web", "1", "n1")
		}, "lose n1", "safe; pool batch +1"},
		"devices that were freed with their node are no help": {func(w world) {
			w.nodes("a", "n1", "n2")
			slice := Slice("n1", "n1", "A100", 0)
			w.Add(DeviceClass(), slice, ClaimTemplate("shop", "gpu", Wants{}), ResourceClaim("shop", "held", Wants{}, Holding(slice, "train-first-0")))
			w.deploy("train", "1", "n1", DevicesFrom("gpu"))
		}, "drain n1", "fails; train 1 cordon; needs 1"},
		"a pod that tolerates the cordon may come back": {func(w world) {
			w.nodes("a", "n1")
			w.deploy("web", "1", "n1", Toleration(corev1.TaintNodeUnschedulable+":NoSchedule"))
		}, "drain n1", "caution"},
		"or land on a dead node": {func(w world) {
			w.Add(Node("n1"), Node("dead", Taint(corev1.TaintNodeUnreachable+":NoSchedule")))
			w.deploy("web", "1", "n1", Toleration(corev1.TaintNodeUnreachable+":NoSchedule"))
		}, "lose n1", "caution"},
		"an idle CronJob is latent": {func(w world) {
			w.Add(Node("n1", Label("disk", "ssd")), Node("n2"), CronJob("shop", "backup", NodeSelector("disk", "ssd")), CronJob("shop", "report"))
		}, "label n1 disk-", "caution; latent backup selector; needs 1"},
		"an unready pod does not hide that the next one is latent": {func(w world) {
			w.nodes("a", "n1")
			w.Add(Node("n2", Taint("old=yes:NoSchedule")))
			set := StatefulSet("shop", "db", Replicas(2))
			w.own(set, set.Spec.Template, "n2 n1")
			w.Put(w.Pods[0], w.Unready("CrashLoopBackOff"))
		}, "taint n1 x=y:NoSchedule", "caution; latent db taint; needs 1"},
		"the kubelet refuses a pinned pod whose label has gone": {func(w world) {
			w.Add(Node("n1", Label("disk", "ssd")))
			w.deploy("pinned", "1", "n1", OnNode("n1"), NodeSelector("disk", "ssd"))
		}, "label n1 disk-", "caution; lost pinned-first-0"},
		"NoExecute takes a DaemonSet's pod that outlived an older taint": {func(w world) {
			w.Add(Node("n1", Taint("old=yes:NoSchedule")))
			set := DaemonSet("shop", "agent")
			w.own(set, set.Spec.Template, "n1")
		}, "taint n1 x=y:NoExecute", "caution; lost agent-0"},
		"a drain leaves a static pod": {func(w world) {
			w.nodes("a", "n1")
			w.AddPod(Pod("shop", "vip-n1", Edit(func(pod *corev1.Pod) {
				pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: cluster.KindNode, Name: "n1", Controller: new(true)}}
			})), "n1")
		}, "drain n1", "safe"},
		"a replacement gets today's default request": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.Add(&corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "defaults"}, Spec: corev1.LimitRangeSpec{
				Limits: []corev1.LimitRangeItem{{Type: corev1.LimitTypeContainer, DefaultRequest: Amounts("cpu", "5")}},
			}})
			set := ReplicaSet("shop", "web")
			w.own(set, set.Spec.Template, "n1", Request("cpu", "100m"), Annotation(cluster.AnnotationLimitRanger, "LimitRanger plugin set: cpu request for container app"))
		}, "lose n1", "fails; web 1 resource"},
		"a lost node shows that its pool has such a machine": {func(w world) {
			w.deploy("web", "1", w.PoolNode(w.NodePool("general"), "", Zone("a")).Name, NodeSelector(zone, "a"))
		}, "lose ip-10-0-0-1", "safe; pool general +1"},
		"volumes that a dump lacks are not safe": {func(w world) {
			w.nodes("a", "n1", "n2")
			w.View.Coverage[cluster.KindClaim] = cluster.Unsure
			w.deploy("db", "1", "n1", Mount("data"))
		}, "drain n1", "may-fail; db? 1 other"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			c.build(w)
			result := w.ask(t, c.question)
			if got := outline(result); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			for _, d := range slices.Concat(result.Diagnoses, result.Latent) {
				if len(d.Fixes) == 0 || d.Summary == "" || slices.Contains(d.Fixes[0].Actions, event.ActionUncordon) {
					t.Errorf("the diagnosis of %s lacks a summary, or a fix other than not to drain", d.Workload)
				}
				t.Logf("%s: %s => %s", d.Workload, d.Summary, d.Fixes[0].Title)
			}
			if again := outline(w.ask(t, c.question)); again != outline(result) {
				t.Errorf("the first answer changed the view: then got %s", again)
			}
		})
	}
}

func TestASurveyHasTheWorstFirst(t *testing.T) {
	w := newWorld()
	w.nodes("a", "idle", "pet")
	w.Add(Node("ssd", Zone("b"), Label("disk", "ssd")))
	w.AddPod(Pod("shop", "bare"), "pet")
	w.deploy("db", "1", "ssd ssd", NodeSelector("disk", "ssd"))
	rows := func(s *whatif.Survey) (all []string) {
		for _, row := range s.Rows {
			all = append(all, fmt.Sprint(row.Name, " ", row.Verdict, " ", row.PendingPods))
		}
		return all
	}
	forecaster := whatif.New(w.View, w.Options)
	if got, want := rows(forecaster.EachZone()), []string{"b fails 2", "a caution 0"}; !slices.Equal(got, want) {
		t.Errorf("zones: got %q, want %q", got, want)
	}
	survey := forecaster.EachNode()
	if got, want := rows(survey), []string{"ssd fails 2", "pet caution 0", "idle safe 0"}; !slices.Equal(got, want) || survey.Verdict != whatif.Fails {
		t.Errorf("nodes: got %q, want %q", got, want)
	}
	if survey.Diagnose(); len(survey.Diagnoses) != 1 || survey.Diagnoses[0].Cause != event.CauseSelector {
		t.Errorf("got the diagnoses %+v", survey.Diagnoses)
	}
	steps := 0
	forecaster.Progress = func(string, int, int) bool { steps++; return false }
	if forecaster.EachNode(); steps != 1 {
		t.Errorf("a survey that was stopped went on for %d steps", steps)
	}
}
