package plan

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/test/diagnosistest"
	. "github.com/unpend/unpend/test/objects" //nolint:revive // The builders are the vocabulary of every case.
)

func opaque(kind, name string, options ...Option) Object {
	object := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}, ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	for _, option := range options {
		option(object)
	}
	return object
}

func hook(events, weight string) Option {
	return func(object Object) {
		object.SetAnnotations(map[string]string{hookAnnotation: events, weightAnnotation: weight})
	}
}

func TestWhatTheAPIServerAndHelmDecide(t *testing.T) {
	account := PodSpec(func(spec *corev1.PodSpec) { spec.ServiceAccountName = "robot" })
	used := func(name, hard, amount string) Object {
		return Quota("shop", "limits", map[string]string{name: hard}, Edit(func(q *corev1.ResourceQuota) { q.Status.Used = diagnosistest.Amounts(name, amount) }))
	}
	sizes := diagnosistest.LimitRange(corev1.LimitRangeItem{})
	sizes.Spec.Limits = []corev1.LimitRangeItem{{Type: corev1.LimitTypePersistentVolumeClaim, Min: diagnosistest.Amounts("storage", "1Ti")}}
	enforcing := func(level string) Object {
		return Namespace("shop", Label("pod-security.kubernetes.io/enforce", level))
	}
	for name, c := range map[string]struct {
		cluster, manifest []Object
		// says is in a refusal, a stuck workload's summary or a note. problem is the exit status.
		says    string
		problem bool
	}{
		"restricted refuses a plain pod":      {[]Object{enforcing("restricted")}, []Object{Deployment("shop", "web")}, "runAsNonRoot", true},
		"the manifest's own label counts":     {[]Object{enforcing("restricted")}, []Object{enforcing("baseline"), Deployment("shop", "web")}, "", false},
		"an account that the manifest brings": {nil, []Object{Deployment("shop", "web", account), opaque("ServiceAccount", "robot")}, "", false},
		"one that nothing does":               {nil, []Object{Deployment("shop", "web", account)}, "service account robot", true},
		"a hook runs before the release's account": {
			nil, []Object{opaque("ServiceAccount", "robot"), Job("shop", "migrate", account, hook("pre-install", ""))}, "Helm runs this hook first", true,
		},
		"unless that is a hook of lower weight": {
			nil, []Object{Job("shop", "migrate", account, hook("pre-install", "")), opaque("ServiceAccount", "robot", hook("pre-install", "-5"))}, "", false,
		},
		"a hook has the room before the release takes it": {
			nil, []Object{Deployment("shop", "web", Request("cpu", "3")), Job("shop", "migrate", Request("cpu", "3"), hook("pre-install,pre-upgrade", ""))}, "", false,
		},
		"one that comes after does not": {
			nil, []Object{Job("shop", "seed", Request("cpu", "3"), hook("post-install", "")), Deployment("shop", "web", Request("cpu", "3"))}, "requests 3 cpu", true,
		},
		"hooks run one at a time": {
			nil, []Object{Pod("shop", "a", Request("cpu", "3"), hook("pre-install", "")), Pod("shop", "b", Request("cpu", "3"), hook("pre-install", ""))}, "", false,
		},
		"an upgrade runs no install hook": {
			[]Object{Deployment("shop", "web")}, []Object{Deployment("shop", "web"), Job("shop", "seed", Request("cpu", "9"), hook("post-install", ""))}, "upgrading the release does not run", false,
		},
		"a test is never run":  {nil, []Object{Pod("shop", "probe", Request("cpu", "9"), hook("test-success", ""))}, "does not run", false},
		"a claim over a quota": {[]Object{used("persistentvolumeclaims", "1", "1")}, []Object{Claim("shop", "data", "disk")}, "allows 1 of persistentvolumeclaims", true},
		"a claim that exists costs nothing": {
			[]Object{used("persistentvolumeclaims", "1", "1"), Claim("shop", "data", "disk")}, []Object{Claim("shop", "data", "disk")}, "", false,
		},
		"a claim under a LimitRange's minimum": {[]Object{sizes}, []Object{Claim("shop", "data", "disk")}, "the minimum is 1Ti", true},
		"so is a StatefulSet's": {[]Object{sizes}, []Object{StatefulSet("shop", "db", Edit(func(set *appsv1.StatefulSet) {
			set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*Claim("", "data", "disk")}
		}))}, "refuses a claim: the claim data-db-0", true},
		"one Deployment too many":    {[]Object{used("count/deployments.apps", "2", "2")}, []Object{Deployment("shop", "web")}, "count/deployments.apps", true},
		"no room for its ReplicaSet": {[]Object{used("count/replicasets.apps", "2", "2")}, []Object{Deployment("shop", "web")}, "count/replicasets.apps", true},
		"a Service that may exist":   {[]Object{used("services", "1", "1")}, []Object{opaque("Service", "a")}, "only if some of them exist", false},
		"more Services than could":   {[]Object{used("services", "1", "1")}, []Object{opaque("Service", "a"), opaque("Service", "b")}, "the manifest adds 2", true},
		"a namespace that is going away": {
			[]Object{Namespace("shop", func(o Object) { o.SetDeletionTimestamp(&metav1.Time{}) })}, []Object{opaque("Service", "a")}, "is being deleted", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, in := newScene(append([]Object{Node("n1", Allocatable("cpu", "4")), Namespace("shop")}, c.cluster...)...), input(c.manifest...)
			s.View.Coverage[cluster.KindNamespace] = cluster.Complete
			in.Accounts = map[cluster.Key]bool{{Namespace: "shop", Kind: cluster.KindServiceAccount, Name: "robot"}: false}
			result := Check(s.View, in, classifier.Options{Now: now})
			said := result.Unchecked
			for _, refusal := range result.Refusals {
				said = append(said, refusal.Why)
			}
			for _, verdict := range result.Verdicts {
				if verdict.Stuck {
					said = append(said, verdict.Diagnosis.Summary)
				}
			}
			if all := strings.Join(said, "\n"); result.Problem() != c.problem || !strings.Contains(all, c.says) || c.says == "" && all != "" {
				t.Errorf("a problem: %t, and it says %q; want %t and %q", result.Problem(), all, c.problem, c.says)
			}
		})
	}
}
