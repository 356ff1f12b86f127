package scaleup

import (
	"regexp"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
)

// Word is what the autoscalers have said of a workload's stuck pods. They do not write an event for every pod, and
// repeat one only after minutes, so it can be missing or out of date.
type Word struct {
	// Autoscaler wrote Latest. Both are empty if there is no event.
	Autoscaler string
	Latest     *cluster.Event
	// Refusal is the newest event that is the last word on its pod, and says that no node will come.
	Refusal *cluster.Event
}

// FromKarpenter tells its FailedScheduling events from the scheduler's. Managed Karpenters report under other names.
func FromKarpenter(e *cluster.Event) bool {
	return strings.Contains(e.Reporter, "karpenter") || e.Reporter == "eks-auto-mode/compute" ||
		strings.HasPrefix(e.Message, "Failed to schedule pod, ")
}

// Listen reads the events of some pods.
func Listen(view *cluster.View, pods []*cluster.Pod) Word {
	var word Word
	for _, pod := range pods {
		var last *cluster.Event
		for _, e := range view.Events(pod.Key(), pod.UID) {
			if FromKarpenter(e) || e.Reason == cluster.ReasonNominated || strings.HasSuffix(e.Reason, "ScaleUp") {
				last = e
			}
		}
		if last == nil {
			continue
		}
		if word.Latest == nil || last.Last >= word.Latest.Last {
			word.Latest = last
		}
		if refuses(last) && (word.Refusal == nil || last.Last >= word.Refusal.Last) {
			word.Refusal = last
		}
	}
	if word.Latest != nil {
		word.Autoscaler = Karpenter
		if strings.HasSuffix(word.Latest.Reason, "ScaleUp") {
			word.Autoscaler = ClusterAutoscaler
		}
	}
	return word
}

func refuses(e *cluster.Event) bool {
	return e.Reason != cluster.ReasonTriggeredScaleUp && e.Reason != cluster.ReasonNominated
}

var nominatedNode = regexp.MustCompile(`\bnode/([\w.-]+)`)

// NominatedNode names the existing node on which Karpenter expects the pod, and so starts none for it.
func (w Word) NominatedNode() string {
	if w.Latest != nil && w.Latest.Reason == cluster.ReasonNominated {
		if match := nominatedNode.FindStringSubmatch(w.Latest.Message); match != nil {
			return match[1]
		}
	}
	return ""
}

// Promises reports whether the last word on every pod that has one is that a new node is coming.
func (w Word) Promises() bool { return w.Latest != nil && w.Refusal == nil && w.NominatedNode() == "" }

// samePass is how far apart the timestamps of one pass of an autoscaler can be, in seconds.
const samePass = 2

// refusedSince reports whether a pod was refused when something that began at a time was already known.
func (w Word) refusedSince(began cluster.Timestamp) bool {
	return w.Refusal != nil && w.Refusal.Last+samePass >= began
}
