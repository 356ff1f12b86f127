package dump

import (
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

// builtInNamespaces is how many every cluster has. A tool that saves a list for each namespace saves that many at least.
const builtInNamespaces = 4

// evidence is what files show of how much of a cluster they hold. A snapshot says so itself, and its file is left out.
type evidence struct {
	// files has, by file, the namespaces in which each kind occurs.
	files map[string]map[string]sets.Set[string]
	// commands has what each List holds. kubectl get prints one, which spans namespaces only with -A.
	commands map[Position]*command
	// lists counts the lists of each kind, empty ones too.
	lists map[string]int
	// running has the namespaces in which a controller says that it has pods.
	running sets.Set[string]
	// unreadable has the names of the files that were passed over, and of their folders: "pods" for pods/shop.json.
	unreadable sets.Set[string]
}

type command struct{ kinds, namespaces sets.Set[string] }

func newEvidence() evidence {
	return evidence{map[string]map[string]sets.Set[string]{}, map[Position]*command{}, map[string]int{}, sets.New[string](), sets.New[string]()}
}

func (e evidence) addList(kind string) { e.lists[strings.TrimSuffix(kind, "List")]++ }

func (e evidence) addUnreadable(file string) {
	e.unreadable.Insert(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), filepath.Base(filepath.Dir(file)))
}

func (e evidence) add(object Object, namespace string) {
	file := object.Position.File
	if e.files[file] == nil {
		e.files[file] = map[string]sets.Set[string]{}
	}
	if e.files[file][object.Kind] == nil {
		e.files[file][object.Kind] = sets.New[string]()
	}
	e.files[file][object.Kind].Insert(namespace)
	if object.Position.Item > 0 && namespace != "" {
		if e.commands[object.list] == nil {
			e.commands[object.list] = &command{sets.New[string](), sets.New[string]()}
		}
		e.commands[object.list].kinds.Insert(object.Kind)
		e.commands[object.list].namespaces.Insert(namespace)
	}
	var hasPods bool
	switch owner := object.Typed.(type) {
	case *appsv1.Deployment:
		hasPods = owner.Status.ReadyReplicas > 0
	case *appsv1.StatefulSet:
		hasPods = owner.Status.ReadyReplicas > 0
	case *appsv1.DaemonSet:
		hasPods = owner.Status.NumberReady > 0
	}
	if hasPods {
		e.running.Insert(namespace)
	}
}

// setCoverage takes a kind that occurs for complete, unless it may be that of some namespaces only, or other objects
// show that some of it is missing.
func (e evidence) setCoverage(view *cluster.View, hasSnapshot bool) {
	found := map[string]sets.Set[string]{}
	for _, inFile := range e.files {
		for kind, namespaces := range inFile {
			found[kind] = namespaces.Union(found[kind])
		}
	}
	// kubectl cluster-info dump saves kube-system beside the current namespace, so that one proves nothing.
	withPods := sets.New(slices.Collect(view.PodNamespaces())...)
	ownPods := withPods.Clone().Delete(metav1.NamespaceSystem)
	for _, kind := range kinds.All() {
		namespaces := found[kind.Name]
		if namespaces == nil && hasSnapshot {
			continue
		}
		whole := !kind.Namespaced || kind.Only != cluster.Key{} || e.spansNamespaces(kind.Name, namespaces)
		switch kind.Name {
		case cluster.KindPod:
			whole = whole && withPods.IsSuperset(e.running)
		default:
			whole = (whole || namespaces.IsSuperset(ownPods)) && !lacksMounted(view, kind.Name)
		}
		coverage := cluster.Unsure
		if whole && namespaces != nil && !e.unreadable.Has(kind.Resource) {
			coverage = cluster.Complete
		}
		view.Coverage[kind.Name] = max(view.Coverage[kind.Name], coverage)
	}
	view.Presumed = !hasSnapshot
}

func (e evidence) spansNamespaces(kind string, namespaces sets.Set[string]) bool {
	for _, c := range e.commands {
		if c.kinds.Has(kind) && len(c.namespaces) > 1 {
			return true
		}
	}
	return e.lists[kind] >= builtInNamespaces || len(namespaces.Clone().Delete(metav1.NamespaceSystem)) > 1
}

// lacksMounted reports whether a Ready pod uses a claim or a volume that the view lacks.
func lacksMounted(view *cluster.View, kind string) bool {
	if kind != cluster.KindClaim && kind != cluster.KindVolume {
		return false
	}
	for object := range view.All(cluster.KindPod) {
		pod := object.(*cluster.Pod)
		for _, name := range pod.Claims {
			claim := view.Claim(pod.Namespace, name)
			if pod.Ready && (claim == nil && kind == cluster.KindClaim ||
				claim != nil && kind == cluster.KindVolume && !claim.Lost && view.VolumeOf(pod.Namespace, name) == nil) {
				return true
			}
		}
	}
	return false
}
