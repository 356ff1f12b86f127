package rules

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/home"
	"github.com/unpend/unpend/classifier/pools"
	"github.com/unpend/unpend/classifier/pools/scaleup"
	"github.com/unpend/unpend/classifier/simulate"
	"github.com/unpend/unpend/classifier/taints"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/config"
)

// Bounds on what a rule goes through.
const (
	// MaxRows is the most blockers, groups of nodes or taints that a diagnosis lists.
	MaxRows = 20
	// maxListed is the most taints or requirements in one change, and the most values that are searched for a typo.
	maxListed = 100
	// maxQuote is the most of another program's text that fits in a summary.
	maxQuote = 160
	// stepsPerTypo is the cost of comparing two names, in the steps of a fit.Budget.
	stepsPerTypo = 20
)

// Input is the stuck workload and its cluster. Rules only read it, apart from spending the Budget.
type Input struct {
	View   *cluster.View
	Key    cluster.WorkloadKey
	Budget *fit.Budget
	// Workload is the part of it that the stuck pod's template governs.
	Workload *simulate.Workload
	// BackingOff lists the controllers that failed to create pods.
	BackingOff []*cluster.Owner
	// HasPodsOnNodes means that a rollout would free what the workload's own pods hold.
	HasPodsOnNodes bool

	Now                 time.Time
	Taints              taints.Table
	ShowOtherNamespaces bool
	Advice              config.Advice
	// Match is what the config's matches are held against, apart from the cause.
	Match  config.Subject
	Pools  pools.Index
	Scaler *scaleup.Scaler
	Tenant home.Tenant
}

// Subject gives a failure's subject as it may be shown.
func (in *Input) Subject(f *fit.Failure) string {
	if f.Taint != nil {
		return in.Taints.Show(f.Taint).String()
	}
	return f.Subject
}

// ownKey is the group key of an obstacle that lies in the workload's own spec, and so holds no other workload.
func (in *Input) ownKey() string {
	return in.Key.Namespace + "/" + event.Workload{Kind: in.Key.Kind, Name: in.Key.Name}.String()
}

// podName names a pod that is in the way. One team's alert does not name another's pods.
func (in *Input) podName(pod *cluster.Pod) string {
	switch {
	case pod.Namespace != in.Key.Namespace && in.ShowOtherNamespaces:
		return "the pod " + pod.Namespace + "/" + pod.Name
	case pod.Namespace != in.Key.Namespace:
		return "a pod in the namespace " + pod.Namespace
	case pod.Created == 0:
		return "another replica"
	case !in.Workload.Objects.Has(pod):
		return "the pod " + pod.Name
	case in.Workload.Outdated(pod):
		return "the workload's own old pod " + pod.Name
	default:
		return "the workload's own pod " + pod.Name
	}
}

// podNames is podName for several. Another team's are counted by namespace.
func (in *Input) podNames(pods []*cluster.Pod) string {
	const few = 3
	var names []string
	count := map[string]int{}
	for _, pod := range pods {
		name := in.podName(pod)
		if count[name]++; count[name] == 1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for i, name := range names {
		if count[name] > 1 {
			names[i] = name + " (" + strconv.Itoa(count[name]) + " of them)"
		}
	}
	return words.Some(names, len(names), few)
}

func objectNames(view *cluster.View, kind, namespace string) []string {
	var names []string
	for _, object := range cluster.List[cluster.Object](view, kind, namespace) {
		names = append(names, object.Key().Name)
	}
	return names
}

// alternatives continues a sentence about a missing cluster-wide object: with a likely typo, or those that exist.
func alternatives(view *cluster.View, kind, missing string) string {
	names := slices.DeleteFunc(objectNames(view, kind, ""), func(name string) bool { return strings.HasPrefix(name, "system-") })
	if meant, typo := words.Meant(missing, names); typo {
		return ": probably " + meant + " was meant"
	}
	if len(names) == 0 {
		return ""
	}
	return " (there " + words.Pick(len(names), "is ", "are ") + words.Some(names, len(names), 6) + ")"
}
