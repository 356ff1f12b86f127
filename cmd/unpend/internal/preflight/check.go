package preflight

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/watcher/cluster"
	"github.com/unpend/unpend/watcher/dump"
)

// Result is the answer for a whole manifest.
type Result struct {
	// Diagnoses has an entry for each workload that would be stuck.
	Diagnoses event.List[event.Diagnosis] `json:"diagnoses"`
	Workloads event.List[Verdict]         `json:"workloads"`
	Misplaced event.List[Misplaced]       `json:"misplaced"`
	// Unchecked says what could not be taken into account.
	Unchecked event.List[string] `json:"unchecked"`
}

// Verdict is the answer for one workload.
type Verdict struct {
	Namespace string         `json:"namespace"`
	Workload  event.Workload `json:"workload"`
	Stuck     bool           `json:"stuck"`
	Replicas  int            `json:"replicas"`
	// Nodes names some that would take its pods.
	Nodes event.List[string] `json:"nodes"`
	// NodesWithoutPod is for a DaemonSet.
	NodesWithoutPod event.List[event.Blocker] `json:"nodesWithoutPod"`
	Warnings        event.List[string]        `json:"warnings"`
}

// Problem reports whether applying the manifest would leave something stuck, or not do what it says.
func (r Result) Problem() bool { return len(r.Diagnoses) > 0 || len(r.Misplaced) > 0 }

// Check applies the manifest to the view, which it changes. Objects without a namespace get the given one.
func (m *Manifest) Check(view *cluster.View, namespace string, options classifier.Options) Result {
	var result Result
	var trimmer cluster.Trimmer
	var surroundings []cluster.Object
	var planned []*plan
	for _, object := range m.objects {
		if object.Typed == nil {
			result.Unchecked = append(result.Unchecked, customWorkload(object)...)
			continue
		}
		fillIn(object, namespace)
		record, kept := trimmer.Trim(object.Typed)
		if w, isWorkload := asWorkload(object.Typed); isWorkload {
			result.Misplaced = append(result.Misplaced, misplaced(object, w)...)
			// Of two objects with one name, the later is what stays applied.
			planned = slices.DeleteFunc(planned, func(p *plan) bool { return p.key() == w.key() })
			planned = append(planned, &plan{workload: w, record: record})
		} else if kept {
			surroundings = append(surroundings, record)
		}
	}
	applySurroundings(view, surroundings)
	for _, p := range planned {
		p.prepare(view, m.live[cluster.Key{Kind: p.kind, Name: p.meta.Name}][p.meta.Namespace])
	}
	settle(view, planned, options)
	for _, p := range planned {
		if result.Workloads = append(result.Workloads, p.verdict); p.verdict.Stuck {
			result.Diagnoses = append(result.Diagnoses, *p.diagnosis)
		}
		for _, gap := range p.unchecked {
			if !slices.Contains(result.Unchecked, gap) {
				result.Unchecked = append(result.Unchecked, gap)
			}
		}
	}
	return result
}

// settle places the workloads one after another, so that together they must fit. One that is stuck is tried again
// once others have their nodes, as it may want to be beside them.
func settle(view *cluster.View, planned []*plan, options classifier.Options) {
	waiting := slices.Clone(planned)
	// A Job's pods come and go, so they must fit beside all that stays, and take nothing from it.
	slices.SortStableFunc(waiting, func(a, b *plan) int { return cmp.Compare(a.turn(), b.turn()) })
	for before := 0; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(p *plan) bool { return p.predict(view, options) })
	}
}

func customWorkload(object dump.Object) []string {
	var shape struct {
		Metadata struct{ Name string }
		Spec     struct {
			Template struct {
				Spec struct{ Containers []corev1.Container }
			}
		}
	}
	if json.Unmarshal(object.JSON, &shape) != nil || len(shape.Spec.Template.Spec.Containers) == 0 {
		return nil
	}
	return []string{object.Kind + "/" + shape.Metadata.Name + " is a custom resource, whose pods only its own controller can foresee."}
}
