package lab_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
)

type bench struct {
	*testing.T
	*lab.Lab
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) create(all ...objects.Object) {
	b.Helper()
	b.must(b.Create(b.Context(), all...))
}

func (b bench) shell(commandLine string) {
	b.Helper()
	_, err := b.Shell(b.Context(), commandLine)
	b.must(err)
}

// prints waits until a command's output is want.
func (b bench) prints(commandLine, want string) {
	b.Helper()
	b.must(lab.Eventually(b.Context(), func() error {
		got, err := b.Shell(b.Context(), commandLine)
		if err == nil && strings.TrimSpace(got) != want {
			return fmt.Errorf("%s printed %q, want %q", commandLine, got, want)
		}
		return err
	}))
}

func (b bench) await(app string, count int, state func(*corev1.Pod) bool) {
	b.Helper()
	_, err := b.AwaitPods(b.Context(), "shop", app, count, state)
	b.must(err)
}

func TestAWholeLab(t *testing.T) {
	l, err := lab.Start(t.Context(), lab.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	for _, c := range []struct {
		name string
		test func(bench)
	}{
		{"a pasted fix frees a stuck Deployment", pastedFix},
		{"every kind of workload gets its pods", everyKind},
		{"a cordon comes and goes with its taint", cordon},
		{"an annotated pod is not Ready until the annotation goes", faults},
		{"users have only the rights that they were granted", rights},
		{"components can be stopped and resumed", restarts},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := bench{t, l}
			b.create(objects.Node("worker-1"))
			c.test(b)
			b.must(l.Wipe(t.Context()))
			b.prints("kubectl get nodes,pods,deployments,pv -A -o name; kubectl get namespace shop --ignore-not-found", "")
		})
	}
}

func pastedFix(b bench) {
	b.create(objects.Node("db-1", objects.Taint("dedicated=database:NoSchedule"), objects.Label("role", "db")),
		objects.Deployment("shop", "web", objects.Replicas(2), objects.NodeSelector("role", "db")))
	b.await("web", 2, lab.Unschedulable)
	b.shell(`kubectl -n shop patch deployment web -p '{"spec":{"template":{"spec":{"tolerations":[{"key":"dedicated","operator":"Exists"}]}}}}'`)
	b.await("web", 2, lab.Ready)
	b.shell("kubectl -n shop delete deployment web")
	b.prints("kubectl -n shop get pods -o name", "")
	if _, err := b.Shell(b.Context(), "kubectl get node nope | cat"); err == nil || !strings.Contains(err.Error(), "not found") {
		b.Errorf("a failing command gave %v", err)
	}
}

func everyKind(b bench) {
	b.create(objects.StorageClass("disk", objects.WaitForFirstConsumer()),
		objects.Volume("data", "disk", objects.ReachableFrom(corev1.LabelHostname, "worker-1")), objects.Claim("shop", "data", "disk"),
		objects.Quota("other", "quota", map[string]string{"pods": "1"}), objects.CronJob("other", "cron"),
		objects.StatefulSet("shop", "db", objects.Mount("data"), objects.Request("cpu", "1"), objects.Limit("memory", "1Gi")),
		objects.DaemonSet("shop", "agent", objects.HostPort(9100), objects.Toleration("any:NoSchedule")),
		objects.ReplicaSet("shop", "set", objects.AntiAffinity("set", corev1.LabelHostname), objects.Spread("set", corev1.LabelHostname)),
		objects.Job("shop", "short"), objects.Job("shop", "long", lab.KeepRunning()))
	for _, app := range []string{"db", "agent", "set", "long"} {
		b.await(app, 1, lab.Ready)
	}
	b.prints("kubectl -n shop get jobs -o jsonpath='{range .items[*]}{.metadata.name}={.status.succeeded} {end}'", "long= short=1")
}

func cordon(b bench) {
	const taints = "kubectl get node worker-1 -o jsonpath='{.spec.taints[*].key}'"
	b.shell("kubectl cordon worker-1")
	b.prints(taints, corev1.TaintNodeUnschedulable)
	b.shell("kubectl uncordon worker-1")
	b.prints(taints, "")
}

func faults(b bench) {
	for _, fault := range []lab.Fault{lab.ImagePullBackOff, lab.CrashLoopBackOff, lab.FailedMount, lab.Unhealthy} {
		b.create(objects.Pod("shop", strings.ToLower(string(fault)), lab.Waiting(fault), objects.PodLabel("app", "faulty")))
	}
	b.prints("kubectl -n shop get pods --no-headers | awk '{print $2, $3}'", "0/1 CrashLoopBackOff\n0/1 ContainerCreating\n0/1 ImagePullBackOff\n0/1 Running")
	b.prints(`kubectl -n shop get events --field-selector source=kubelet -o jsonpath='{range .items[*]}{.reason}{"\n"}{end}' | sort`, "FailedMount\nUnhealthy")
	b.shell("kubectl -n shop annotate pods --all " + lab.WaitingAnnotation + "-")
	b.await("faulty", 4, lab.Ready)
}

func rights(b bench) {
	user, err := b.UserKubeconfig("tenant")
	b.must(err)
	account, err := b.ServiceAccountKubeconfig(b.Context(), "shop", "reader")
	b.must(err)
	listPods := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}}
	b.must(b.Grant(b.Context(), "tenant", "shop", listPods))
	b.must(b.Grant(b.Context(), "system:serviceaccount:shop:reader", "", listPods))
	const ask = `for what in "pods -n shop" "pods -A" "nodes -A"; do kubectl --kubeconfig %s auth can-i list $what || true; done`
	b.prints(fmt.Sprintf(ask, user), "yes\nno\nno")
	b.prints(fmt.Sprintf(ask, account), "yes\nyes\nno")
}

func restarts(b bench) {
	b.Stop(lab.Scheduler)
	b.must(b.Apply(b.Context(), "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}"))
	b.create(objects.Pod("shop", "web"))
	b.Stop(lab.APIServer)
	if _, err := b.Client.ServerVersion(); err == nil {
		b.Error("a stopped API server answered")
	}
	b.must(b.Resume(b.Context(), lab.APIServer))
	b.prints("kubectl -n shop get pod web -o jsonpath='{.status.phase}{.spec.nodeName}'", "Pending")
	b.must(b.Resume(b.Context(), lab.Scheduler))
	b.await("web", 1, lab.Ready)

	quitter, err := os.FindProcess(b.PID(lab.Scheduler))
	b.must(err)
	b.must(quitter.Kill())
	b.create(objects.Pod("shop", "later"))
	b.await("later", 1, lab.Ready)
}

func TestAComponentThatFailsToStartIsReportedAndLeavesNoFiles(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	_, err := lab.Start(t.Context(), lab.Options{Flags: map[lab.Component][]string{lab.APIServer: {"--no-such-flag"}}})
	if err == nil || !strings.Contains(err.Error(), "unknown flag: --no-such-flag") {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAWaitThatRunsOutSaysWhatFor(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := lab.Until(ctx, "the alert", func() bool { return false }); err == nil || !strings.Contains(err.Error(), "waiting for the alert") {
		t.Errorf("got %v", err)
	}
}

func TestWithoutKubeletsAndControllersOnlyTheSchedulerActs(t *testing.T) {
	l, err := lab.Start(t.Context(), lab.Options{NoKubelet: true, NoControllers: true})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	b := bench{t, l}
	b.create(objects.Node("worker-1"), objects.Deployment("shop", "web"), objects.Pod("shop", "bare"))
	b.prints("kubectl -n shop get pods -o jsonpath='{.items[*].status.phase} {.items[*].spec.nodeName}'", "Pending worker-1")
	b.must(l.Wipe(t.Context()))
	b.create(objects.Node("worker-1"), objects.Pod("shop", "bare"))
}
