package plan

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/words"
)

// gate is what the API server checks before the scheduler gets a say, beyond what a simulation does for each pod.
type gate struct {
	// before is the cluster as it is.
	before *cluster.View
	in     Input
	// created has the objects of the stages so far, and written those of all.
	created, written map[cluster.Key]bool
	// counted is how many objects have been added under each line of a quota.
	counted map[quotaLine]int64

	refusals  []Refusal
	unchecked []string
}

func newGate(view *cluster.View, in Input) *gate {
	g := &gate{before: view, in: in, created: map[cluster.Key]bool{}, written: map[cluster.Key]bool{}, counted: map[quotaLine]int64{}}
	for _, object := range in.Objects {
		g.written[keyOf(object)] = true
	}
	return g
}

func (g *gate) refuse(key cluster.Key, format string, arguments ...any) {
	g.refusals = append(g.refusals, Refusal{key, fmt.Sprintf(format, arguments...)})
}

// enter notes a stage's objects, and looks for their namespaces. Each namespace is reported once.
func (g *gate) enter(stage []runtime.Object) {
	for _, object := range stage {
		g.created[keyOf(object)] = true
	}
	for _, object := range stage {
		key := keyOf(object)
		name, namespaceKey := key.Namespace, cluster.Key{Kind: cluster.KindNamespace, Name: key.Namespace}
		existing := g.before.Namespace(name)
		switch {
		case name == "" || existing == nil && g.created[namespaceKey] || existing != nil && !existing.Deleting:
			continue
		case existing != nil:
			g.refuse(key, "Its namespace %s is being deleted.", name)
		case g.before.Coverage[cluster.KindNamespace] != cluster.Complete:
			if !g.showsNamespace(name) {
				g.unchecked = append(g.unchecked, "Nothing shows that the namespace "+name+" exists.")
			}
		case name == g.in.Namespace || g.before.Presumed:
			// helm install --create-namespace would make it, and a dump may lack it.
			g.unchecked = append(g.unchecked, "The namespace "+name+" is neither in the cluster nor in the manifest, so something must create it first"+g.nearestNamespace(name)+".")
		default:
			g.refuse(key, "Its namespace %s is neither in the cluster nor in the manifest%s.", name, g.nearestNamespace(name))
		}
		g.created[namespaceKey] = existing == nil
	}
}

func (g *gate) showsNamespace(name string) bool {
	return name == metav1.NamespaceDefault || name == metav1.NamespaceSystem || slices.Contains(slices.Collect(g.before.PodNamespaces()), name)
}

func (g *gate) nearestNamespace(name string) string {
	var names []string
	for _, namespace := range cluster.List[*cluster.Namespace](g.before, cluster.KindNamespace, "") {
		names = append(names, namespace.Name)
	}
	if meant, typo := words.Meant(name, names); typo {
		return ": probably " + meant + " was meant"
	}
	return ""
}

// podRefusal gives nil unless the ServiceAccount or the Pod Security plugin would reject a workload's pods.
func (g *gate) podRefusal(view *cluster.View, w Workload) *simulate.AdmissionError {
	return cmp.Or(g.missingAccount(w), g.insecure(view, w))
}

// Account gives the ServiceAccount that the pods name. It gives false for the one that every namespace has.
func (w Workload) Account() (cluster.Key, bool) {
	name := cmp.Or(w.Spec.ServiceAccountName, w.Spec.DeprecatedServiceAccount)
	return cluster.Key{Namespace: w.Meta.Namespace, Kind: cluster.KindServiceAccount, Name: name}, name != "" && name != "default"
}

func (g *gate) missingAccount(w Workload) *simulate.AdmissionError {
	account, named := w.Account()
	exists, known := g.in.Accounts[account]
	newNamespace := g.before.Namespace(account.Namespace) == nil && g.before.Coverage[cluster.KindNamespace] == cluster.Complete && !g.before.Presumed
	switch {
	case !named || exists || g.created[account]:
		return nil
	case !known && !newNamespace:
		g.unchecked = append(g.unchecked, fmt.Sprintf("The ServiceAccount %s/%s is not %s, and could not be looked up. Without it, no pod is created.",
			account.Namespace, account.Name, map[bool]string{false: "in the manifest", true: "created before the hook that uses it"}[g.written[account]]))
		return nil
	}
	refusal := &simulate.AdmissionError{Reason: schedmsg.ReasonServiceAccountMissing, Name: account.Name, Detail: "the service account " + account.Name + " does not exist"}
	if g.written[account] {
		refusal.Reason, refusal.Detail = schedmsg.ReasonRefused, refusal.Detail+" yet, as Helm runs this hook first; make the account a hook of a lower weight"
	}
	return refusal
}

var podSecurity = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // The library's own checks are valid.
	return evaluator
})

// insecure goes by the namespace's labels. The API server's own defaults and exemptions are in no object.
func (g *gate) insecure(view *cluster.View, w Workload) *simulate.AdmissionError {
	namespace := view.Namespace(w.Meta.Namespace)
	level := podsecurity.LevelVersion{Level: podsecurity.LevelBaseline, Version: podsecurity.LatestVersion()}
	if namespace != nil {
		open := podsecurity.LevelVersion{Level: podsecurity.LevelPrivileged, Version: podsecurity.LatestVersion()}
		// The plugin takes a label that does not parse for the strictest value, and so does this.
		enforced, _ := podsecurity.PolicyToEvaluate(namespace.Labels.Map(), podsecurity.Policy{Enforce: open, Audit: open, Warn: open})
		level = enforced.Enforce
	}
	shown := level.String()
	if server := podsecurity.MajorMinorVersion(1, view.Minor); view.Minor > 0 && server.Older(level.Version) {
		level.Version = server
	}
	result := policy.AggregateCheckResults(podSecurity().EvaluatePod(level, w.podMeta, w.Spec))
	switch {
	case result.Allowed:
		return nil
	case namespace == nil && view.Coverage[cluster.KindNamespace] == cluster.Complete:
		return nil
	case namespace == nil:
		g.unchecked = append(g.unchecked, fmt.Sprintf("The Pod Security level of %s could not be read. Any but privileged refuses the pods of %s/%s: %s.",
			w.Meta.Namespace, w.Kind, w.Meta.Name, result.ForbiddenReason()))
		return nil
	}
	return &simulate.AdmissionError{Reason: schedmsg.ReasonPodSecurity, Name: shown, Detail: "it violates the level " + shown + ": " + result.ForbiddenDetail()}
}

// admitsClaim charges the quotas for a new claim, or refuses it.
func (g *gate) admitsClaim(view *cluster.View, claim *cluster.Claim) bool {
	rejected := simulate.AdmitClaim(view, *claim)
	switch {
	case rejected == nil:
		return true
	case rejected.Shortfalls == nil:
		g.refuse(claim.Key(), "The LimitRange %s refuses it: %s.", rejected.Name, rejected.Detail)
	case view.Coverage[cluster.KindClaim] != cluster.Complete:
		g.unchecked = append(g.unchecked, "The quota "+rejected.Name+" has no room for the claim "+claim.Name+", unless that exists already.")
		return true
	default:
		short := rejected.Shortfalls[0]
		g.refuse(claim.Key(), "The quota %s allows %s of %s, with %s in use, and it needs %s.", rejected.Name, short.Hard, short.Name, short.Used, short.Requested)
	}
	return false
}
