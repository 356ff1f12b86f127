package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
)

const (
	hookAnnotation   = "helm.sh/hook"
	weightAnnotation = "helm.sh/hook-weight"
)

// helmStages gives the objects in the groups in which Helm creates them: each hook that comes before the release, the
// release, and each hook that comes after. Hooks that neither an install nor an upgrade runs get a note instead.
func helmStages(view *cluster.View, objects []runtime.Object) (stages [][]runtime.Object, leftOut []string) {
	var release, hooks []runtime.Object
	upgrade := false
	for _, object := range objects {
		if metaOf(object).GetAnnotations()[hookAnnotation] != "" {
			hooks = append(hooks, object)
			continue
		}
		if w, isWorkload := AsWorkload(object); isWorkload && view.Get(w.Key()) != nil {
			upgrade = true
		}
		release = append(release, object)
	}
	slices.SortStableFunc(hooks, func(a, b runtime.Object) int {
		_, aRuns := AsWorkload(a)
		_, bRuns := AsWorkload(b)
		return cmp.Or(cmp.Compare(weightOf(a), weightOf(b)), cmp.Compare(metaOf(a).GetName(), metaOf(b).GetName()), fit.TrueFirst(bRuns, aRuns))
	})
	var after [][]runtime.Object
	for _, hook := range hooks {
		written := metaOf(hook).GetAnnotations()[hookAnnotation]
		events := strings.Split(strings.ToLower(strings.ReplaceAll(written, " ", "")), ",")
		on := func(wanted ...string) bool {
			return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(wanted, event) })
		}
		w, isWorkload := AsWorkload(hook)
		switch {
		case upgrade && on("pre-upgrade"), !upgrade && on("pre-install"):
			stages = append(stages, []runtime.Object{hook})
		// Before a first upgrade, the release is there.
		case on("pre-upgrade", "post-upgrade"), !upgrade && on("post-install"):
			after = append(after, []runtime.Object{hook})
		case isWorkload:
			operation := map[bool]string{false: "installing", true: "upgrading"}[upgrade]
			leftOut = append(leftOut, fmt.Sprintf("%s/%s is a Helm hook (%.60s) that %s the release does not run.", w.Kind, w.Meta.Name, written, operation))
		}
	}
	return slices.Concat(stages, [][]runtime.Object{release}, after), leftOut
}

// weightOf takes what is no number for zero, as Helm does.
func weightOf(hook runtime.Object) int {
	weight, _ := strconv.Atoi(metaOf(hook).GetAnnotations()[weightAnnotation])
	return weight
}

func metaOf(object runtime.Object) metav1.Object { return object.(metav1.Object) }

func keyOf(object runtime.Object) cluster.Key {
	return cluster.Key{Namespace: metaOf(object).GetNamespace(), Kind: object.GetObjectKind().GroupVersionKind().Kind, Name: metaOf(object).GetName()}
}

// OnlyTests reports whether the workload is a hook that nothing but helm test runs.
func (w Workload) OnlyTests() bool {
	return !slices.ContainsFunc(strings.Split(w.Meta.Annotations[hookAnnotation], ","), func(event string) bool { return !strings.HasPrefix(strings.TrimSpace(event), "test") })
}
