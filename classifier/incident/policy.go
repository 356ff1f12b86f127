package incident

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

const (
	annotationMute       = "unpend.dev/mute"
	annotationPendingFor = "unpend.dev/pending-for"
)

// Policy is when people hear of one workload.
type Policy struct {
	config.Thresholds
	// Silenced is set when they never do.
	Silenced Reason
	// BadAnnotations has a sentence for each annotation that is ignored.
	BadAnnotations []string
}

// PolicyFor gives the settings, overlaid by the overrides and then by the annotations. The workload need not be stuck.
func PolicyFor(settings *config.Config, view *cluster.View, key cluster.WorkloadKey, data event.Data, now time.Time) Policy {
	limits, bad := thresholdsOf(settings, view, view.Workload(key), data, now)
	return Policy{Thresholds: limits, Silenced: silenced(data.Diagnosis, limits), BadAnnotations: bad.Sentences()}
}

// BadAnnotation is an annotation whose value cannot be parsed.
type BadAnnotation struct {
	Key, Value string
	// On names the object that has it.
	On string
}

// BadAnnotations is those of one workload.
type BadAnnotations []BadAnnotation

// Sentences says of each annotation that it is ignored, and why.
func (all BadAnnotations) Sentences() []string {
	var sentences []string
	for _, bad := range all {
		want := "a duration with its unit, such as 90s, 15m or 1d"
		if bad.Key == annotationMute {
			want = `"true" or "false"`
		}
		sentences = append(sentences,
			fmt.Sprintf("The annotation %s=%.40q on %s is ignored: it must be %s.", bad.Key, bad.Value, bad.On, want))
	}
	return sentences
}

func thresholdsOf(
	settings *config.Config, view *cluster.View, workload cluster.Workload, data event.Data, now time.Time,
) (limits config.Thresholds, bad BadAnnotations) {
	// The workload may have no diagnosis to name it.
	data.Diagnosis.Namespace, data.Diagnosis.Workload.Kind = workload.Key.Namespace, workload.Key.Kind
	annotated, bad := annotationsOf(view, workload)
	return annotated.over(settings.Noise.For(subjectOf(settings.Cluster, data), now)), bad
}

func subjectOf(clusterName string, data event.Data) config.Subject {
	d := data.Diagnosis
	return config.Subject{
		Cluster: clusterName, Namespace: d.Namespace, Kind: d.Workload.Kind, Labels: data.Routing.Labels,
		Cause: string(d.Cause), Severity: string(data.Severity()), Pool: d.Pool, PriorityClass: d.PriorityClass,
	}
}

// noiseAnnotations has the nearest valid value of each, or nothing.
type noiseAnnotations struct{ mute, pendingFor string }

func annotationsOf(view *cluster.View, workload cluster.Workload) (a noiseAnnotations, bad BadAnnotations) {
	for _, layer := range slices.Backward(view.Layers(workload)) {
		if text := annotation(layer, annotationMute); text != "" {
			if _, err := strconv.ParseBool(text); err == nil {
				a.mute = text
			} else {
				bad = append(bad, BadAnnotation{annotationMute, text, layer.Name})
			}
		}
		if text := annotation(layer, annotationPendingFor); text != "" {
			if pendingFor, err := config.ParseDuration(text); err == nil {
				a.pendingFor = pendingFor.String()
			} else {
				bad = append(bad, BadAnnotation{annotationPendingFor, text, layer.Name})
			}
		}
	}
	return a, bad
}

func (a noiseAnnotations) over(limits config.Thresholds) config.Thresholds {
	if mute, err := strconv.ParseBool(a.mute); err == nil {
		limits.Mute = &mute
	}
	if pendingFor, err := time.ParseDuration(a.pendingFor); err == nil {
		limits.PendingFor = pendingFor
	}
	return limits
}
