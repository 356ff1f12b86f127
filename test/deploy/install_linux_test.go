package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

const quick = "noise: {pendingFor: 1s, resolveAfter: 1s, storm: {window: 1s}}"

// bareCluster is one tainted control-plane node, with no StorageClass.
func bareCluster(t *testing.T) *lab.Lab {
	t.Helper()
	l := sharedLab.Empty(t)
	// Lab.Wipe does not delete these kinds, and Helm keeps its releases in Secrets.
	shell(t, l, `kubectl -n unpend delete secrets --all
kubectl delete -A -l app.kubernetes.io/name=unpend cm,svc,sa,pdb,netpol,role,rolebinding,clusterrole,clusterrolebinding`)
	must(t, l.Create(t.Context(), objects.Node("control-plane", objects.ControlPlane())))
	return l
}

func helmInstall(t *testing.T, l *lab.Lab, values string) (notes string) {
	t.Helper()
	namespace, err := os.ReadFile(checkout + "/deploy/manifests/namespace.yaml")
	must(t, err)
	must(t, l.Apply(t.Context(), string(namespace)))
	file := filepath.Join(t.TempDir(), "values.yaml")
	must(t, os.WriteFile(file, []byte(values), 0o600))
	return run(t, "", l.Env(), tool(t, "helm"), "upgrade", "--install", "unpend", chart, "--namespace", "unpend", "--values", file)
}

// stickAndFix gets a workload stuck behind a taint, pastes the fix that NATS carries, and waits for the recovery.
func stickAndFix(t *testing.T, l *lab.Lab, natsURL string) {
	t.Helper()
	events, err := rig.Subscribe(natsURL)
	must(t, err)
	defer events.Close()
	stickWorkload(t, l)
	opened, err := events.Await(t.Context(), event.Opened, "shop", "web")
	must(t, err)
	fix := opened.Data.Diagnosis.Fixes[0]
	if !fix.Verified {
		t.Fatalf("the fix is not verified: %+v", fix)
	}
	shell(t, l, strings.Join(fix.Commands, "\n"))
	resolved, err := events.Await(t.Context(), event.Resolved, "shop", "web")
	must(t, err)
	if outcome := resolved.Data.Incident.Outcome; outcome != event.OutcomeReady {
		t.Errorf("the outcome is %s", outcome)
	}
}

func awaitAlertAndRecovery(t *testing.T, slack *fakeslack.Slack) {
	t.Helper()
	must(t, lab.Until(t.Context(), "an alert with a reply", func() bool {
		alerts := slack.Messages("platform")
		return len(alerts) > 0 && len(slack.FollowUps(alerts[0])) > 0
	}))
	alerts := slack.Messages("platform")
	if len(alerts) != 1 {
		t.Errorf("the channel has %d alerts", len(alerts))
	}
	expectPhrases(t, alerts[0].PlainText(), "shop/web")
}

func TestTheChartInstallsOnABareClusterAndItsPodAlertsAndResolves(t *testing.T) {
	l, slack := bareCluster(t), startSlack(t)
	notes := helmInstall(t, l, fmt.Sprintf("config: {%s, slack: {channel: '#platform', apiURL: %q}}", quick, slack.APIURL()))
	expectPhrases(t, notes, "kubectl -n unpend exec deploy/unpend -- unpend doctor")
	shell(t, l, "kubectl -n unpend create secret generic unpend --from-literal=SLACK_BOT_TOKEN="+fakeslack.BotToken)
	if _, err := l.Shell(t.Context(), "kubectl -n unpend run lax --image=none"); err == nil ||
		!strings.Contains(err.Error(), "restricted") {
		t.Fatalf("the namespace does not enforce Pod Security: %v", err)
	}

	pod := runPod(t, l, awaitOurPods(t, l, 1)[0])
	stickAndFix(t, l, "nats://"+pod.nats)
	awaitAlertAndRecovery(t, slack)
	if log := pod.log(); strings.Contains(log, "cannot check") || strings.Contains(log, "ERR") {
		t.Error("the daemon complains")
	}
	expectPhrases(t, pod.exec(t, "version"), "unpend "+imageVersion+",")
	expectPhrases(t, pod.exec(t, "doctor", "--test-alert"), "is running and ready", "sent to #platform", "No problems.")
}

func TestWithoutAnOptionalPermissionTheDaemonSaysSoAndCarriesOn(t *testing.T) {
	l := bareCluster(t)
	helmInstall(t, l, "rbac: {omit: [storageclasses, leases]}\nconfig: {"+quick+"}")
	pod := runPod(t, l, awaitOurPods(t, l, 1)[0])
	stickAndFix(t, l, "nats://"+pod.nats)
	expectPhrases(t, pod.log(), "cannot check how claims get their volumes", "cannot check whether kube-scheduler is running")
	expectPhrases(t, pod.exec(t, "doctor"), "No problems, 2 warnings.")
}

func TestAnUpgradeToReplicasOnExternalNATSSendsOneAlertAndCanBeUndone(t *testing.T) {
	l, slack := bareCluster(t), startSlack(t)
	nats := startNATS(t)
	helmInstall(t, l, "")
	shell(t, l, "kubectl -n unpend create secret generic tokens --from-literal=bot-token="+fakeslack.BotToken)
	helmInstall(t, l, fmt.Sprintf(`
replicas: 2
existingSecret: tokens
networkPolicy: {enabled: true}
config:
  cluster: lab
  %s
  nats: {url: %q}
  slack: {channel: "#platform", apiURL: %q, botTokenFile: /etc/unpend/secrets/bot-token}`, quick, nats.URL(), slack.APIURL()))
	shell(t, l, "kubectl -n unpend rollout status deploy/unpend --timeout=2m")
	pods := awaitOurPods(t, l, 2)
	first, second := runPod(t, l, pods[0]), runPod(t, l, pods[1])
	stickAndFix(t, l, nats.URL())
	awaitAlertAndRecovery(t, slack)
	expectPhrases(t, first.log(), "leading")
	expectPhrases(t, second.log(), "standing by")
	expectPhrases(t, second.exec(t, "doctor"), "may get, update leases.coordination.k8s.io named unpend in unpend", "No problems.")
	expectPhrases(t, shell(t, l, "kubectl -n unpend get pdb,networkpolicy -o name"),
		"poddisruptionbudget.policy/unpend", "networkpolicy.networking.k8s.io/unpend")

	must(t, l.Create(t.Context(), objects.Volume("disk", "local")))
	helmInstall(t, l, "persistence: {enabled: true, storageClass: local}")
	shell(t, l, "kubectl -n unpend rollout status deploy/unpend --timeout=3m")
	if pod := awaitOurPods(t, l, 1)[0]; pod.Spec.Volumes[2].PersistentVolumeClaim == nil {
		t.Errorf("the store is on %+v", pod.Spec.Volumes[2])
	}
}

func TestThePlainManifestsInstallWithTheOverlayInTheDocs(t *testing.T) {
	l, overlay := bareCluster(t), t.TempDir()
	manual, err := os.ReadFile(checkout + "/docs/install.md")
	must(t, err)
	_, example, _ := strings.Cut(string(manual), "# kustomization.yaml")
	example, _, _ = strings.Cut(example, "```")
	copyTree(t, checkout+"/deploy/manifests", overlay+"/unpend/deploy/manifests")
	must(t, os.WriteFile(overlay+"/kustomization.yaml", []byte("#"+example), 0o600))
	must(t, os.WriteFile(overlay+"/unpend.yaml", []byte("cluster: overlaid\n"), 0o600))
	shell(t, l, "kubectl apply -k "+overlay)

	scheduled := awaitOurPods(t, l, 1)[0]
	expectPhrases(t, scheduled.Spec.Containers[0].Image, "REGISTRY/unpend:")
	pod := runPod(t, l, scheduled)
	expectPhrases(t, pod.exec(t, "config", "print"), "cluster: overlaid")
	expectPhrases(t, pod.exec(t, "doctor"), "No problems.")
}

func TestTheImageRunsWithOnlyAKubeconfigAndItsOwnDefaults(t *testing.T) {
	l, c, address := sharedLab.Empty(t), newContainer(t), freeAddress(t)
	kubeconfig, err := os.ReadFile(l.Kubeconfig)
	must(t, err)
	c.write(t, "/kubeconfig", kubeconfig)
	c.makeReadOnly(t, c.image.volumes...)
	c.env = append(c.env, "KUBECONFIG=/kubeconfig", "UNPEND_HTTP_LISTEN="+address, "UNPEND_NATS_LISTEN="+freeAddress(t))
	c.awaitPage(t, "http://"+address+"/readyz", c.start(t, c.image.command...))
}
