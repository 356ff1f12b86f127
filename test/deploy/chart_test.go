package deploy

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/unpend/unpend/watcher/kinds"
)

const externalNATS = "config: {cluster: lab, nats: {url: 'nats://nats.invalid:4222'}}\n"

// manifests holds each object as JSON, by Kind/name.
type manifests map[string]string

func parseManifests(t *testing.T, text string) manifests {
	t.Helper()
	all := manifests{}
	for document := range strings.SplitSeq("\n"+text, "\n---\n") {
		data, err := yaml.YAMLToJSONStrict([]byte(document))
		must(t, err)
		var object metav1.PartialObjectMetadata
		must(t, json.Unmarshal(data, &object))
		if object.Kind != "" {
			all[object.Kind+"/"+object.Name] = string(data)
		}
	}
	return all
}

func decode[T any](t *testing.T, all manifests, key string) (object T) {
	t.Helper()
	if all[key] == "" {
		t.Fatalf("no %s among %v", key, slices.Sorted(maps.Keys(all)))
	}
	must(t, json.Unmarshal([]byte(all[key]), &object))
	return object
}

func helmTemplate(t *testing.T, values string, flags ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), tool(t, "helm"), "template", "unpend", chart, "--namespace", "unpend", "--values", "-")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Stdin, cmd.Env = strings.NewReader(values), append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func render(t *testing.T, values string, flags ...string) manifests {
	t.Helper()
	output, err := helmTemplate(t, values, flags...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return parseManifests(t, output)
}

func TestThePlainManifestsAreWhatTheChartGives(t *testing.T) {
	run(t, "", nil, tool(t, "helm"), "lint", "--strict", chart)
	saved, err := os.ReadFile(checkout + "/deploy/manifests/unpend.yaml")
	must(t, err)
	if diff := cmp.Diff(render(t, ""), parseManifests(t, string(saved))); diff != "" {
		t.Errorf("run make manifests (-chart +saved):\n%s", diff)
	}
}

// permissions lists all that the roles allow, as "verb group/resource namespace/name".
func permissions(t *testing.T, all manifests) (allowed []string) {
	t.Helper()
	for key := range all {
		if !strings.Contains(key, "Role/") {
			continue
		}
		role := decode[rbacv1.Role](t, all, key)
		for _, rule := range role.Rules {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					allowed = append(allowed,
						verb+" "+strings.Join(rule.APIGroups, ",")+"/"+resource+" "+role.Namespace+"/"+strings.Join(rule.ResourceNames, ","))
				}
			}
		}
	}
	return slices.Sorted(slices.Values(allowed))
}

func TestRBACAllowsWhatTheWatcherReadsAndOurLeaseAndNoMore(t *testing.T) {
	var reads, requiredReads, optional []string
	for _, kind := range kinds.All() {
		what := kind.Group + "/" + kind.Resource + " " + kind.Only.Namespace + "/" + kind.Only.Name
		reads = append(reads, "list "+what, "watch "+what)
		if kind.Required {
			requiredReads = append(requiredReads, "list "+what, "watch "+what)
		} else {
			optional = append(optional, kind.Resource)
		}
		if kind.Resource == "secrets" || kind.Resource == "configmaps" && kind.Only.Name == "" {
			t.Errorf("the watcher reads %s", kind.Resource)
		}
	}
	const leases = " coordination.k8s.io/leases unpend/"
	lease := []string{"create" + leases, "get" + leases + "unpend", "update" + leases + "unpend"}
	for name, c := range map[string]struct {
		values string
		want   []string
	}{
		"by default it only reads":           {"", reads},
		"with external NATS it has a Lease":  {externalNATS, slices.Concat(reads, lease)},
		"a notifier has only its Lease":      {strings.Replace(externalNATS, "{", "{role: notifier, ", 1), lease},
		"every optional kind can be omitted": {"rbac: {omit: [" + strings.Join(optional, ",") + "]}", requiredReads},
		"roles can be left to the admin":     {externalNATS + "rbac: {create: false}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(slices.Sorted(slices.Values(c.want)), permissions(t, render(t, c.values))); diff != "" {
				t.Errorf("(-want +chart):\n%s", diff)
			}
		})
	}
}

func TestTheChartRefusesValuesThatCannotWork(t *testing.T) {
	for name, c := range map[string]struct{ values, want string }{
		"a misspelt value":                 {"replicaCount: 2", "replicaCount"},
		"a misspelt section of the config": {"config: {slak: {}}", "slak"},
		"replicas with a store each":       {"replicas: 2", "set config.nats.url"},
		"shared NATS with no cluster name": {"config: {nats: {url: 'nats://nats.invalid'}}", "set config.cluster"},
		"half a pipeline with no NATS":     {"config: {role: watcher}", "set config.nats.url"},
		"a volume that nothing would use":  {externalNATS + "persistence: {enabled: true}", "turn persistence off"},
		"a claim that is not turned on":    {"persistence: {existingClaim: mine}", "persistence.enabled"},
		"an address that probes would miss": {
			"config: {http: {listen: ':80'}}", "remove them from config",
		},
		"a token in the ConfigMap":    {"config: {slack: {botToken: xoxb-1}}", "existingSecret"},
		"a password in the ConfigMap": {"config: {cluster: a, nats: {url: 'nats://u:p@nats.invalid'}}", "UNPEND_NATS_URL"},
		"a page that no Service has":  {"config: {web: {listen: ':8080'}}", "set web.enabled"},
		"no right to read pods":       {"rbac: {omit: [pods]}", "omit"},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := helmTemplate(t, c.values)
			if err == nil {
				t.Fatal("the chart took it")
			}
			expectPhrases(t, output, c.want)
		})
	}
}

func TestEverySectionOfTheConfigPassesTheChartsSchema(t *testing.T) {
	var schema struct{ Properties map[string]json.RawMessage }
	data, err := os.ReadFile(checkout + "/docs/config.schema.json")
	must(t, err)
	must(t, json.Unmarshal(data, &schema))
	render(t, "config: {"+strings.Join(slices.Collect(maps.Keys(schema.Properties)), ": '', ")+": ''}")
}

func TestOnlyAKeyThatNeedsARestartReplacesThePod(t *testing.T) {
	pod := func(values string) corev1.PodTemplateSpec {
		return decode[appsv1.Deployment](t, render(t, values), "Deployment/unpend").Spec.Template
	}
	before := pod("")
	if diff := cmp.Diff(before, pod("config: {slack: {channel: '#a'}, noise: {pendingFor: 2m}, log: {level: debug}}")); diff != "" {
		t.Errorf("keys that reload changed the pod:\n%s", diff)
	}
	if cmp.Equal(before, pod("config: {cluster: other}")) {
		t.Error("a new cluster name would not take effect")
	}
}

func TestNoEmptyDirKeepsTheAutoscalerFromRemovingTheNode(t *testing.T) {
	for values, want := range map[string]string{
		"": "data", "podAnnotations: {team: platform}": "data", externalNATS: "", "persistence: {enabled: true}": "",
	} {
		pod := decode[appsv1.Deployment](t, render(t, values), "Deployment/unpend").Spec.Template
		var local []string
		for _, volume := range pod.Spec.Volumes {
			if volume.EmptyDir != nil {
				local = append(local, volume.Name)
			}
		}
		evictable := pod.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"]
		if strings.Join(local, ",") != want || evictable != want {
			t.Errorf("with %q, the emptyDirs are %v, and %q may be evicted", values, local, evictable)
		}
	}
}

func TestOnOpenShiftTheNamespacesOwnIDsAreUsed(t *testing.T) {
	for values, user := range map[string]*int64{"": nil, "podSecurityContext: {runAsUser: 1000680000}": new(int64(1000680000))} {
		got := decode[appsv1.Deployment](t, render(t, values, "--api-versions", "security.openshift.io/v1"), "Deployment/unpend")
		want := &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: user, FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		}
		if diff := cmp.Diff(want, got.Spec.Template.Spec.SecurityContext); diff != "" {
			t.Errorf("with %q (-want +chart):\n%s", values, diff)
		}
	}
}

func TestTheMonitorAndThePolicyLeadToThePodsPorts(t *testing.T) {
	all := render(t, `
serviceMonitor: {enabled: true, labels: {release: monitoring}}
prometheusRule: {enabled: true}
networkPolicy: {enabled: true, webFrom: [{podSelector: {}}]}
web: {enabled: true}
config: {nats: {subscribers: [{user: bot, passwordFile: /etc/unpend/secrets/bot}]}}`)
	pod, service := decode[appsv1.Deployment](t, all, "Deployment/unpend").Spec.Template, decode[corev1.Service](t, all,
		"Service/unpend")
	policy := decode[networkingv1.NetworkPolicy](t, all, "NetworkPolicy/unpend").Spec
	monitor := decode[struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Selector  metav1.LabelSelector
			Endpoints []struct {
				Port        string
				HonorLabels bool
			}
		}
	}](t, all, "ServiceMonitor/unpend")

	if !maps.Equal(monitor.Spec.Selector.MatchLabels, service.Labels) || !maps.Equal(service.Spec.Selector, pod.Labels) ||
		!maps.Equal(policy.PodSelector.MatchLabels, pod.Labels) || monitor.Metadata.Labels["release"] != "monitoring" {
		t.Errorf("the labels do not lead from the monitor and the policy to the pod: %v", all)
	}
	if endpoint := monitor.Spec.Endpoints[0]; endpoint.Port != service.Spec.Ports[0].Name || !endpoint.HonorLabels {
		t.Errorf("the monitor scrapes %+v", endpoint)
	}
	for i, name := range []string{"http", "nats", "web"} {
		if pod.Spec.Containers[0].Ports[i].Name != name || service.Spec.Ports[i].TargetPort.StrVal != name ||
			policy.Ingress[i].Ports[0].Port.StrVal != name {
			t.Errorf("the port %s is not in each of the pod, the Service and the policy", name)
		}
	}
	rules := decode[struct{ Spec ruleFile }](t, all, "PrometheusRule/unpend")
	if diff := cmp.Diff(shippedRules(t), rules.Spec); diff != "" {
		t.Errorf("the PrometheusRule is not the rules file:\n%s", diff)
	}
}

func TestThePageWaitsForItsPasswordUnlessItHasAnotherGuard(t *testing.T) {
	for web, want := range map[string]bool{"{}": false, "{behindProxy: true}": true, "{passwordFile: /etc/unpend/secrets/page}": true} {
		env := decode[appsv1.Deployment](t, render(t, "web: {enabled: true}\nconfig: {web: "+web+"}"), "Deployment/unpend").Spec.Template.Spec.Containers[0].Env
		at := slices.IndexFunc(env, func(v corev1.EnvVar) bool { return v.Name == "WEB_PASSWORD" })
		if at < 0 || *env[at].ValueFrom.SecretKeyRef.Optional != want {
			t.Errorf("with %s, got %v", web, env)
		}
	}
}
