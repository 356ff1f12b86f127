package scaleup

import (
	"regexp"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/cluster"
)

// Word is what one autoscaler has said of a workload's stuck pods. It does not write an event for every pod, and
// repeats one only after minutes, so it can be missing or out of date.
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

func authorOf(e *cluster.Event) string {
	switch {
	case strings.HasSuffix(e.Reason, "ScaleUp"):
		return ClusterAutoscaler
	case FromKarpenter(e), e.Reason == cluster.ReasonNominated:
		return Karpenter
	default:
		return ""
	}
}

// listen reads the events of some pods. A cluster can have both autoscalers, and one's refusal does not bind the other.
func listen(view *cluster.View, pods []*cluster.Pod) (karpenter, groups Word) {
	for _, pod := range pods {
		var ofKarpenter, ofGroups *cluster.Event
		for _, e := range view.Events(pod.Key(), pod.UID) {
			switch authorOf(e) {
			case Karpenter:
				ofKarpenter = e
			case ClusterAutoscaler:
				ofGroups = e
			}
		}
		karpenter.hear(ofKarpenter)
		groups.hear(ofGroups)
	}
	return karpenter, groups
}

// hear takes the last word on one pod, which may be nil.
func (w *Word) hear(e *cluster.Event) {
	if e == nil {
		return
	}
	if w.Latest == nil || e.Last >= w.Latest.Last {
		w.Autoscaler, w.Latest = authorOf(e), e
	}
	if refuses(e) && (w.Refusal == nil || e.Last >= w.Refusal.Last) {
		w.Refusal = e
	}
}

// WordOf gives what one autoscaler has said.
func (s *Scaler) WordOf(autoscaler string) Word {
	if autoscaler == ClusterAutoscaler {
		return s.groups.word
	}
	return s.karpenter.word
}

// Word prefers the autoscaler that promises a node, and then Karpenter, whose refusals say more.
func (s *Scaler) Word() Word {
	if s.karpenter.word.Latest == nil || s.groups.word.Promises() && !s.karpenter.word.Promises() {
		return s.groups.word
	}
	return s.karpenter.word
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

func (in *Input) promised(word Word) *Coming {
	if !word.Promises() {
		return nil
	}
	coming := &Coming{Autoscaler: word.Autoscaler, Requested: true, Due: word.Latest.Last.Time().Add(in.Patience)}
	if word.Latest.Last == 0 {
		coming.Due = time.Time{}
	} else if !in.Now.Before(coming.Due) {
		return nil
	}
	return coming
}
